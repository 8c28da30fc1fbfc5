"""Carrying decisions to a new name, and finding those whose column has gone."""

from collections.abc import Collection

from ractgraph.catalog.carry import carried, under_prefix
from ractgraph.catalog.corrections import correct_stored
from ractgraph.catalog.ingest import change_of_origin, check_name
from ractgraph.catalog.mentions import Renaming, mentions, renamed
from ractgraph.catalog.waiting import decided_name
from ractgraph.errors import ConfirmationNeeded, RactgraphError, did_you_mean
from ractgraph.model.changes import compare
from ractgraph.model.records import Decision, standing
from ractgraph.model.schema import is_under, make_uid, split_uid
from ractgraph.store import Graph, Transaction, decisions, loads, names, runs
from ractgraph.store import schemas as store


def rename(
    graph: Graph, old: str, new: str, *, swap: bool = False, yes: bool = False
) -> list[Decision]:
    """Carry the decisions on a column, table, namespace or schema to another, and return them.

    Where `old` is a schema and no schema is called `new`, the schema itself is renamed too.
    With `swap`, the two have traded names. Raises ConfirmationNeeded, unless `yes`, where the
    decisions would mix with those of another object.
    """

    def move(tx: Transaction) -> list[Decision]:
        held = standing(decisions.history(tx))
        stored = store.stored(tx)
        if swap:
            old_uid, new_uid = _checked_swap(tx, old, new)
        elif old in stored and new not in stored:
            check_name(new)
            old_uid, new_uid = make_uid(old), make_uid(new)
            _rename_schema(tx, old, new, yes)
        else:
            typed = (make_uid(name) if name in stored else name for name in (old, new))
            uids = {uid for decision in held for uid in mentions(decision)}
            old_uid, new_uid = _checked_move(tx, held, uids, *typed)
            if not yes:
                _ask_before_mixing(tx, uids, old_uid, new_uid)
        if len(gone := split_uid(old_uid)) == 1 and gone[0] not in store.stored(tx):
            loads.follow_rename(tx, gone[0], split_uid(new_uid)[0])
        following = carried(held, (_swapping if swap else under_prefix)(old_uid, new_uid))
        scope = [make_uid(split_uid(new_uid)[0])]
        correct_stored(tx, held, standing(decisions.settle(tx, following, scope=scope)))
        return [decision for decision in following if decision.verdict != "cleared"]

    with graph.writer():
        runs.tidy(graph)
        return graph.write(move)


def orphaned_decisions(graph: Graph) -> list[Decision]:
    """The decisions that wait for a column, table or schema that is not in the graph."""

    def read(tx: Transaction) -> list[Decision]:
        held = [(decision, mentions(decision)) for decision in standing(decisions.history(tx))]
        present = names.existing(tx, list({uid for _, uids in held for uid in uids}))
        return [d for d, uids in held if _waits(d, uids, {uid for uid in uids if uid in present})]

    return graph.read(read)


def _waits(decision: Decision, mentioned: set[str], present: set[str]) -> bool:
    missing = mentioned - present
    if decision.topic != "map" or missing & {decision.source_uid, decision.target_uid}:
        return bool(missing)
    # A subquery's column without a table is mentioned for each table that it might be in.
    found = {split_uid(uid)[-1] for uid in present - {decision.target_uid}}
    return any(split_uid(uid)[-1] not in found for uid in missing)


def _rename_schema(tx: Transaction, old: str, new: str, yes: bool) -> None:
    before = store.load(tx, old)
    after = before.model_copy(update={"name": new})
    if not yes and (change := change_of_origin(tx, after)):  # a removed schema had that name
        raise ConfirmationNeeded(change)
    store.write(tx, before, after, compare(before, after), None)


def _checked_swap(tx: Transaction, a: str, b: str) -> tuple[str, str]:
    (one, kind), (other, other_kind) = _destination(tx, a), _destination(tx, b)
    if kind != other_kind or one == other or split_uid(one)[0] != split_uid(other)[0]:
        raise RactgraphError("Swap two columns, two tables or two namespaces of one schema.")
    return one, other


def _swapping(a: str, b: str) -> Renaming:
    there, back = under_prefix(a, b), under_prefix(b, a)
    return lambda uid: back(uid) if there(uid) == uid else there(uid)


def _ask_before_mixing(tx: Transaction, uids: set[str], old: str, new: str) -> None:
    """Half of a swap would leave no way to tell the two objects' decisions apart."""
    is_here = names.existing(tx, [old]).get(old) in ("table", "column")
    if is_here and any(is_under(uid, new) for uid in uids):
        raise ConfirmationNeeded(
            f"{old} is still there, and {new} has decisions of its own, which would mix with the "
            "carried ones. If the two have traded names, use --swap."
        )


def _checked_move(
    tx: Transaction, held: list[Decision], uids: set[str], old: str, new: str
) -> tuple[str, str]:
    """From names as they were typed to the old uid and the new one. `held` mention `uids`."""
    new_uid, new_kind = _destination(tx, new)
    old_uid = decided_name(tx, old, uids)
    if old_uid is None or old_uid == new_uid:
        raise RactgraphError(f"There are no decisions on {old} to carry.{did_you_mean(old, uids)}")
    move = under_prefix(old_uid, new_uid)
    moved = {uid: move(uid) for uid in uids if move(uid) != uid}
    if new_kind not in _kinds(tx, old_uid, moved) or not names.existing(tx, list(moved.values())):
        raise RactgraphError(
            f"{new} has nothing that the decisions on {old} could apply to. Rename a column to a "
            "column, a table to a table, or a schema to a schema."
        )
    for decision in held:
        if len(renamed(decision, move).schemas) != len(decision.schemas):
            raise RactgraphError(f"Carrying {old} to {new} would match a schema with itself.")
    return old_uid, new_uid


def _destination(tx: Transaction, typed: str) -> tuple[str, str]:
    """The uid and its kind. A schema's only namespace is no part of its uids."""
    parts = split_uid(typed)
    if len(parts) == 2 and not names.existing(tx, [make_uid(*parts)]):
        schema = store.find(tx, parts[0])
        spaces = {table.namespace for table in schema.tables} if schema else set()
        if parts[1] in spaces:
            return make_uid(*parts[: 2 if len(spaces) > 1 else 1]), "namespace"
    return names.resolve(tx, typed)


def _kinds(tx: Transaction, uid: str, decided: Collection[str]) -> tuple[str, ...]:
    """What a uid may be, though it may have left the graph. `decided` are it and those under it."""
    parts = split_uid(uid)
    owner = make_uid(*parts[:-1])
    present = names.existing(tx, [uid, owner])
    depth = max(len(split_uid(other)) for other in decided)
    if uid in present:
        return (present[uid],)
    if len(parts) == 1:
        return ("schema",)
    if len(parts) == 2:
        return ("namespace",) if depth > 3 else ("table", "namespace")
    if present.get(owner) == "table" or len(parts) > 3:
        return ("column",)
    return ("table",) if depth > 3 else ("table", "column")
