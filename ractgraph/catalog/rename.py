"""Carrying decisions to a new name, and finding those whose column has gone."""

from ractgraph.catalog.carry import carried, under_prefix
from ractgraph.catalog.corrections import corrected
from ractgraph.catalog.ingest import check_name
from ractgraph.errors import RactgraphError, did_you_mean
from ractgraph.model.changes import compare
from ractgraph.model.records import Decision, standing
from ractgraph.model.schema import make_uid, split_uid
from ractgraph.store import Graph, Transaction, decisions, names, runs
from ractgraph.store import schemas as store


def rename(graph: Graph, old: str, new: str) -> list[Decision]:
    """Carry the decisions on a column, table or schema to another, and return them.

    Where `old` is a schema and no schema is called `new`, the schema itself is renamed too.
    """

    def move(tx: Transaction) -> list[Decision]:
        held = standing(decisions.history(tx))
        stored = store.stored(tx)
        old_uid = make_uid(old) if old in stored else make_uid(*split_uid(old))
        if old in stored and new not in stored:
            check_name(new)
            new_uid = make_uid(new)
            _rename_schema(tx, old, new)
        else:
            new_uid = names.resolve(tx, make_uid(new) if new in stored else new).uid
            _check_move(tx, held, old_uid, new_uid)
        following = carried(held, under_prefix(old_uid, new_uid))
        name = split_uid(new_uid)[0]
        held = standing(decisions.settle(tx, following, scope=[make_uid(name)]))
        schema = store.load(tx, name)
        if (fixed := store.in_stored_order(corrected(schema, held))) != schema:
            store.write(tx, schema, fixed, compare(schema, fixed), None)
        return [decision for decision in following if decision.verdict != "cleared"]

    with graph.writer():
        runs.tidy(graph)
        return graph.write(move)


def orphaned_decisions(graph: Graph) -> list[Decision]:
    """The decisions that wait for a column, table or schema that is not in the graph."""

    def read(tx: Transaction) -> list[Decision]:
        held = standing(decisions.history(tx))
        present = names.existing(tx, [uid for d in held for uid in (d.source_uid, d.target_uid)])
        return [d for d in held if not (d.source_uid in present and d.target_uid in present)]

    return graph.read(read)


def _rename_schema(tx: Transaction, old: str, new: str) -> None:
    before = store.load(tx, old)
    after = before.model_copy(update={"name": new})
    store.write(tx, before, after, compare(before, after), None)


def _check_move(tx: Transaction, held: list[Decision], old: str, new: str) -> None:
    uids = {uid for decision in held for uid in (decision.source_uid, decision.target_uid)}
    renamed = {uid: under_prefix(old, new)(uid) for uid in uids}
    moved = {uid: to for uid, to in renamed.items() if to != uid}
    if not moved:
        raise RactgraphError(f"There are no decisions on {old} to carry.{did_you_mean(old, uids)}")
    if not names.existing(tx, list(moved.values())) or _depth_differs(old, new):
        raise RactgraphError(
            f"{new} has nothing that the decisions on {old} could apply to. Rename a column to a "
            "column, a table to a table, or a schema to a schema."
        )
    for decision in held:
        ends = {split_uid(renamed[uid])[0] for uid in (decision.source_uid, decision.target_uid)}
        if len(ends) != len(decision.schemas):
            raise RactgraphError(f"Carrying {old} to {new} would match a schema with itself.")


def _depth_differs(old: str, new: str) -> bool:
    """A namespace adds a part, but only where the schema has gained or lost namespaces."""
    before, after = len(split_uid(old)), len(split_uid(new))
    return before != after and (min(before, after) < 3 or abs(before - after) > 1)
