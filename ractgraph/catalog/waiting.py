"""The names under which decisions wait while their table is away, and their way back.

In a schema with one namespace, `live.orders` and `archive.orders` would both be `shop.orders`. So
the decisions on a table that leaves wait under its full name, `shop.live.orders`.
"""

from collections.abc import Collection, Iterable

from ractgraph.errors import RactgraphError
from ractgraph.model.changes import NO_NAMESPACE, Changes, TableName, pair_tables, pair_up
from ractgraph.model.schema import Schema, make_uid, split_uid
from ractgraph.store import Transaction, names


def places(
    decided: Iterable[str], old: Schema | None, new: Schema, changes: Changes, reselected: bool
) -> dict[str, str]:
    """Where each decided uid of this schema belongs, once `new` has replaced `old`."""
    before = dict(zip(old.table_uids(), old.table_positions(), strict=True)) if old else {}
    readings = {uid: _readings(uid, before) for uid in sorted(decided)}
    removed = set(changes.removed)
    kept = {name: changes.moved.get(uid, uid) for uid, name in before.items() if uid not in removed}
    away = {table for found in readings.values() for table, _ in found} - set(before.values())
    tables = _returning(sorted(away, key=repr), new, changes, reselected) | kept

    present = {*new.table_uids(), *new.column_uids()}
    found = {}
    for uid, options in readings.items():
        homes = [make_uid(*split_uid(tables[t]), *column) for t, column in options if t in tables]
        if uid in changes.moved or homes:
            found[uid] = changes.moved.get(uid) or max(homes, key=present.__contains__)
            continue
        (namespace, table), column = options[0]
        is_taken = make_uid(new.name, table) in present
        if namespace or is_taken:
            found[uid] = make_uid(new.name, namespace or NO_NAMESPACE, table, *column)
    gone = [uid for uid in found if found[uid] not in present]
    for i, j in pair_up([found[uid] for uid in gone], changes.added, str.casefold):
        found[gone[i]] = changes.added[j]  # a column is back in another letter case
    return found


def full_names(decided: Iterable[str], schema: Schema) -> dict[str, str]:
    """Where the decided uids of a schema wait once it is removed, if not where they are."""
    tables = dict(zip(schema.table_uids(), schema.table_positions(), strict=True))
    return {
        uid: make_uid(schema.name, namespace, table, *column)
        for uid in decided
        for (namespace, table), column in _readings(uid, tables)[:1]
        if namespace
    }


def decided_name(tx: Transaction, typed: str, decided: Collection[str]) -> str | None:
    """The uid as typed, if it or something under it is decided. Else its one full name that is."""
    parts = split_uid(typed)
    spaces = set()
    for other in map(split_uid, decided):
        if other[: len(parts)] == parts:
            return make_uid(*parts)
        if len(parts) > 1 and other[:1] + other[2 : len(parts) + 1] == parts:
            spaces.add(other[1])
    full = sorted(make_uid(parts[0], space, *parts[1:]) for space in spaces)
    waiting = [uid for uid in full if not names.existing(tx, [uid])]
    if len(waiting) > 1:
        raise RactgraphError(f"{typed} can be {waiting[0]} or {waiting[1]}. Write which.")
    return waiting[0] if waiting else None


def _readings(uid: str, tables: dict[str, TableName]) -> list[tuple[TableName, list[str]]]:
    """Its table, and any column. Unless `tables` tells, `a.b` may be a column or a table."""
    schema, *parts = split_uid(uid)
    for end in (len(parts), len(parts) - 1):
        if table := tables.get(make_uid(schema, *parts[:end])):
            return [(table, parts[end:])]
    bare = [((None, parts[0]), parts[1:])] if len(parts) < 3 else []
    return [*bare, *([((parts[0], parts[1]), parts[2:])] if len(parts) > 1 else [])]


def _returning(
    away: list[TableName], new: Schema, changes: Changes, reselected: bool
) -> dict[TableName, str]:
    added = set(changes.added)
    named = zip(new.table_uids(), new.table_positions(), strict=True)
    come = {name: uid for uid, name in named if uid in added}
    uids = list(come.values())
    return {away[i]: uids[j] for i, j in pair_tables(away, list(come), reselected)}
