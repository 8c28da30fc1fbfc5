"""The order in which tables can be loaded: parents first."""

from collections.abc import Collection, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

from ractgraph.model.schema import ForeignKey, Table


class Turn(NamedTuple):
    place: int  # of the table, among those given
    ahead: list[ForeignKey]  # its keys to itself, or to a table that comes later


def parents_first(tables: Sequence[Table], filled: Sequence[Collection[str]]) -> list[Turn]:
    """`filled` has each table's columns that get values. A circle opens at a nullable key."""
    places = {(table.namespace, table.name): place for place, table in enumerate(tables)}
    keys: list[dict[int, list[ForeignKey]]] = [{} for _ in tables]
    for own, table, columns in zip(keys, tables, filled, strict=True):
        for key in table.foreign_keys:
            parent = places.get((key.ref_namespace, key.ref_table))
            if parent is not None and not key.inferred and any(c in columns for c in key.columns):
                own.setdefault(parent, []).append(key)
    ahead = [own.pop(place, []) for place, own in enumerate(keys)]
    while True:
        try:
            order = list(TopologicalSorter(dict(enumerate(keys))).static_order())
        except CycleError as circle:
            parent, child = max(
                pairwise(circle.args[1]),
                key=lambda link: all(can_wait(tables[link[1]], k) for k in keys[link[1]][link[0]]),
            )
            ahead[child] += keys[child].pop(parent)
        else:
            return [Turn(place, ahead[place]) for place in order]


def can_wait(table: Table, key: ForeignKey) -> list[str]:
    """The key's columns that may be NULL at first, and be filled in once the parent is there."""
    free = {c.name for c in table.columns if c.nullable and c.name not in table.primary_key}
    return [name for name in key.columns if name in free]
