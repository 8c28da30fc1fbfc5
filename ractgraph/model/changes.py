"""How a schema differs from its earlier version."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from pydantic import BaseModel, Field

from ractgraph.model.schema import DEFAULT_NAMESPACES, Column, Schema, Table, make_uid

T = TypeVar("T")
TableName = tuple[str | None, str]  # its namespace, and its name

# Decisions on a table without a namespace may wait under this one.
NO_NAMESPACE = "default"


class Changes(BaseModel):
    """Uids of tables and columns."""

    name: str
    tables: int
    columns: int
    inferred_keys: int
    first: bool
    added: list[str] = Field(default_factory=list)
    removed: list[str] = Field(default_factory=list)
    changed: list[str] = Field(default_factory=list)  # in definition; values do not count
    moved: dict[str, str] = Field(default_factory=dict)  # old uid to new


def pair_up(
    old: Sequence[T], new: Sequence[T], *keys: Callable[[T], Hashable]
) -> list[tuple[int, int]]:
    """Pair positions by each key in turn, wherever one unpaired item on each side has it."""
    pairs: list[tuple[int, int]] = []
    for key in keys:
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, items in enumerate((old, new)):
            taken = {pair[side] for pair in pairs}
            for position, item in enumerate(items):
                if position not in taken:
                    groups[key(item)][side].append(position)
        pairs += [(a[0], b[0]) for a, b in groups.values() if len(a) == len(b) == 1]
    return pairs


def pair_tables(
    old: Sequence[TableName], new: Sequence[TableName], reselected: bool = False
) -> list[tuple[int, int]]:
    """The positions of the same tables. A table may gain or lose a namespace, but not swap it.

    `reselected`: other tables of the source were chosen, so `archive.a` is not what `a` became.

    >>> pair_tables([(None, "a"), ("live", "b")], [("archive", "b"), ("live", "A")])
    [(0, 1)]
    """
    pairs = pair_up(old, new, lambda t: t, lambda t: ((t[0] or "").casefold(), t[1].casefold()))
    paired = {i for i, _ in pairs}
    return pairs + [
        (i, j)
        for i, j in pair_up(old, new, lambda table: table[1].casefold())
        if i not in paired
        for spaces in [(old[i][0], new[j][0])]
        if all(map(_is_default_namespace, spaces)) or (None in spaces and not reselected)
    ]


def _is_default_namespace(namespace: str | None) -> bool:
    return namespace is None or namespace.lower() in (*DEFAULT_NAMESPACES, NO_NAMESPACE)


def compare(old: Schema | None, new: Schema, reselected: bool = False) -> Changes:
    """Tables pair as in `pair_tables`; columns by exact name, then in any letter case."""
    changes = Changes(
        name=new.name,
        tables=len(new.tables),
        columns=len(new.columns()),
        inferred_keys=sum(key.inferred for table in new.tables for key in table.foreign_keys),
        first=old is None,
    )
    kept: dict[str, str] = {}
    if old:
        old_uids, new_uids = old.table_uids(), new.table_uids()
        names = list(old.table_positions()), list(new.table_positions())
        for i, j in pair_tables(*names, reselected):
            before, after = old.tables[i], new.tables[j]
            kept[old_uids[i]] = new_uids[j]
            if _table_definition(before) != _table_definition(after):
                changes.changed.append(new_uids[j])
            for k, n in pair_up(
                before.columns, after.columns, lambda c: c.name, lambda c: c.name.casefold()
            ):
                uid = f"{new_uids[j]}.{make_uid(after.columns[n].name)}"
                kept[f"{old_uids[i]}.{make_uid(before.columns[k].name)}"] = uid
                if _column_definition(before.columns[k]) != _column_definition(after.columns[n]):
                    changes.changed.append(uid)
        changes.removed = [uid for uid in old_uids + old.column_uids() if uid not in kept]
        changes.moved = {before: after for before, after in kept.items() if before != after}
    paired = set(kept.values())
    changes.added = [uid for uid in new.table_uids() + new.column_uids() if uid not in paired]
    return changes


def _table_definition(table: Table) -> object:
    keys = {repr(key).casefold() for key in table.foreign_keys}
    unique = repr((table.primary_key, table.unique_keys)).casefold()
    return table.description, unique, keys, set(table.checks)


def _column_definition(column: Column) -> object:
    return column.type, column.base_type, column.nullable, column.unique, column.description
