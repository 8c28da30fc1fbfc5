"""Loading, updating and removing schemas."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from ractgraph.catalog.carry import carried, moving, returning
from ractgraph.catalog.corrections import corrected
from ractgraph.errors import ConfirmationNeeded, RactgraphError
from ractgraph.model.changes import Changes, compare
from ractgraph.model.records import Decision, standing
from ractgraph.model.schema import Schema, make_uid
from ractgraph.plumbing.garbage import collecting_seldom
from ractgraph.sources import ReadOptions, Source, read_schema
from ractgraph.store import Graph, Transaction, decisions, runs
from ractgraph.store import schemas as store
from ractgraph.store.schemas import StoredSchema

MAX_SCHEMA_NAME_LENGTH = 100


@collecting_seldom()
def ingest(
    graph: Graph,
    name: str,
    *sources: Source,
    options: ReadOptions | None = None,
    yes: bool = False,
) -> Changes:
    """Load one schema from its sources, or update it.

    Raises ConfirmationNeeded, unless `yes`, where columns with decisions would go.
    """
    check_name(name)
    options = options or ReadOptions()
    schema = read_schema(*sources, name=name, options=options, settings=graph.settings)
    return save(graph, [(schema, options)], yes)[0][1]


def save(
    graph: Graph, read: Sequence[tuple[Schema, ReadOptions]], yes: bool
) -> list[tuple[Schema, Changes]]:
    """Write all the schemas or none. Returns them as stored, with people's key corrections."""
    with graph.writer():
        runs.tidy(graph)
        return graph.write(lambda tx: [_save(tx, schema, options, yes) for schema, options in read])


def schemas(graph: Graph) -> list[StoredSchema]:
    """The schemas in the graph, by name, each with its origin and size."""
    return list(graph.read(store.stored).values())


def remove(graph: Graph, name: str, yes: bool = False) -> None:
    """Remove a schema and its results. Decisions stay, and come back with it."""

    def drop(tx: Transaction) -> None:
        schema = store.load(tx, name)
        held = standing(decisions.settle(tx, scope=[make_uid(name)]))
        if not yes:
            _ask_first(held, [*schema.table_uids(), *schema.column_uids()])
        store.drop(tx, schema)

    with graph.writer():
        runs.tidy(graph)
        graph.write(drop)


def check_name(name: str) -> None:
    fits = 0 < len(name.strip()) <= len(name) <= MAX_SCHEMA_NAME_LENGTH
    if not fits or name.startswith("#") or not name.isprintable():
        raise RactgraphError(
            f"{name[:120]!r} can't name a schema: use 1 to {MAX_SCHEMA_NAME_LENGTH} printable "
            "characters, not starting with #."
        )


def options_of(stored: StoredSchema) -> ReadOptions:
    """The options that a schema was last read with."""
    values = json.loads(stored.read_options or "{}")
    return ReadOptions(**values | {k: tuple(values.get(k, ())) for k in ("include", "exclude")})


def _save(
    tx: Transaction, schema: Schema, options: ReadOptions, yes: bool
) -> tuple[Schema, Changes]:
    old = store.find(tx, schema.name)
    changes = compare(old, schema)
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
        _ask_first(held, changes.removed)
    own = make_uid(schema.name) + "."
    decided = {uid for d in held for uid in (d.source_uid, d.target_uid) if uid.startswith(own)}
    vanished = decided - present - set(changes.removed) - set(changes.moved)
    following = carried(held, moving(returning(vanished, changes.added) | changes.moved))

    schema = store.in_stored_order(corrected(schema, standing(held + following)))
    changes = compare(old, schema)
    read_options = json.dumps(asdict(options))
    if schema != old or read_options != store.stored(tx)[schema.name].read_options:
        store.write(tx, old, schema, changes, read_options)
        decisions.settle(tx, following, scope=decided & present)
    return schema, changes


def _ask_first(held: list[Decision], going: list[str]) -> None:
    decided = {uid for decision in held for uid in (decision.source_uid, decision.target_uid)}
    if affected := [uid for uid in going if uid in decided]:
        more = f" and {len(affected) - 3} more" if len(affected) > 3 else ""
        raise ConfirmationNeeded(
            f"There are decisions on {', '.join(affected[:3])}{more}, which would leave the graph. "
            "The decisions are kept, and apply again if the names come back."
        )
