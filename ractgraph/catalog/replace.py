"""Putting a schema in the place of its stored version, and taking its decisions along."""

import json
from dataclasses import asdict

from ractgraph.catalog.carry import carried, moving
from ractgraph.catalog.corrections import corrected
from ractgraph.catalog.mentions import decided_uids
from ractgraph.catalog.waiting import full_names, places
from ractgraph.errors import ConfirmationNeeded, RactgraphError
from ractgraph.model.changes import Changes, compare
from ractgraph.model.records import Decision, standing
from ractgraph.model.schema import Schema, make_uid, split_uid
from ractgraph.sources import ReadOptions
from ractgraph.store import Transaction, decisions
from ractgraph.store import schemas as store
from ractgraph.store.schemas import StoredSchema


def replace_schema(
    tx: Transaction, schema: Schema, options: ReadOptions, yes: bool
) -> tuple[Schema, Changes]:
    old = store.find(tx, schema.name)
    earlier = options_of(store.stored(tx).get(schema.name))
    reselected = old is not None and (earlier.include, earlier.exclude) != (
        options.include,
        options.exclude,
    )
    changes = compare(old, schema, reselected)
    uids = [*schema.table_uids(), *schema.column_uids()]
    present = {make_uid(schema.name), *uids}
    if len(present) <= len(uids):
        raise RactgraphError(
            f"In {schema.name}, a table without a namespace has the name of a namespace, so two "
            "uids would be equal. Leave one out with --exclude."
        )
    # Edges that are about to go may carry a status set by hand.
    held = standing(decisions.settle(tx, scope=changes.removed))
    if not yes:
        ask_first(held, changes.removed)
    decided = decided_uids(held, schema.name)
    following = carried(held, moving(places(decided, old, schema, changes, reselected)))

    schema = store.in_stored_order(corrected(schema, standing(held + following)))
    changes = compare(old, schema, reselected)
    if schema != old or options != earlier:
        store.write(tx, old, schema, changes, json.dumps(asdict(options)))
        decisions.settle(tx, following, scope=decided & present)
    return schema, changes


def set_aside(tx: Transaction, held: list[Decision], removed: Schema) -> None:
    """Keep a removed schema's decisions from tables of the same names in other namespaces."""
    waiting = full_names(decided_uids(held, removed.name), removed)
    decisions.settle(tx, carried(held, moving(waiting)))


def ask_first(held: list[Decision], going: list[str]) -> None:
    decided = decided_uids(held, split_uid(going[0])[0]) if going else set()
    if affected := [uid for uid in going if uid in decided]:
        more = f" and {len(affected) - 3} more" if len(affected) > 3 else ""
        raise ConfirmationNeeded(
            f"There are decisions on {', '.join(affected[:3])}{more}, which would leave the graph. "
            "The decisions are kept, and apply again if the names come back."
        )


def options_of(stored: StoredSchema | None) -> ReadOptions:
    """The options that a schema was last read with."""
    return ReadOptions(**json.loads((stored and stored.read_options) or "{}"))
