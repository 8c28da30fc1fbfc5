"""The pairs of tables under consideration, and how joins lead from one pair to another."""

from dataclasses import dataclass

import numpy as np

from ractgraph.matching.arrays import Floats, Indices, find, group_max, pair_key, ranges, split_key
from ractgraph.matching.graph.layout import Layout

Moves = tuple[Indices, Indices]  # from each of these pairs, to that of a parent table

_MOST_PARENTS = 12


def _parents(layout: Layout, tables: Indices) -> tuple[Indices, Indices]:
    """Each parent of each of these tables, after the position of its child in `tables`."""
    starts = np.searchsorted(layout.children, np.arange(layout.table_count + 1))
    stops = np.minimum(starts[1:], starts[:-1] + _MOST_PARENTS)
    owners, joins = ranges(starts[tables], stops[tables])
    return owners, layout.parents[joins]


@dataclass
class Grid:
    """Moves run only from child to parent, so that a hub table never multiplies their number."""

    keys: Indices  # sorted
    s: Indices  # with `t`, the pairs of tables
    t: Indices
    source_moves: Moves  # s gives way to a parent, and t stays
    target_moves: Moves  # the reverse
    joint_moves: Moves  # both give way

    def locate(self, s: Indices, t: Indices) -> Indices:
        """Each pair's cell, or -1."""
        return np.where((s >= 0) & (t >= 0), find(self.keys, pair_key(s, t)), -1)

    def upward(self, values: Floats) -> Floats:
        """For each pair, the best value of those where one of its tables gives way to a child.

        If `orders` references `cities`, then (cities, sale) gets the value of (orders, sale).
        """
        ends = (self.source_moves, self.target_moves)
        return np.maximum(*(group_max(to, values[start], len(values)) for start, to in ends))

    def chained(self, values: Floats, joins: int) -> Floats:
        """The same, where one table gives way to a descendant and the other stays."""
        best = np.zeros_like(values)
        for start, to in (self.source_moves, self.target_moves):
            reached = values
            for _ in range(joins):
                reached = group_max(to, reached[start], len(values))
                best = np.maximum(best, reached)
        return best

    def downward(self, values: Floats) -> Floats:
        """The same, where one gives way to a parent."""
        ends = (self.source_moves, self.target_moves)
        return np.maximum(*(group_max(start, values[to], len(values)) for start, to in ends))


def make_grid(a: Layout, b: Layout, s: Indices, t: Indices) -> Grid:
    keys = np.unique(pair_key(s, t))
    s, t = split_key(keys)

    def moves(start: Indices, s: Indices, t: Indices) -> Moves:
        to = find(keys, pair_key(s, t))
        return start[to >= 0], to[to >= 0]

    from_a, a_parents = _parents(a, s)
    from_b, b_parents = _parents(b, t)
    from_both, both_parents = _parents(b, t[from_a])
    return Grid(
        keys,
        s,
        t,
        moves(from_a, a_parents, t[from_a]),
        moves(from_b, s[from_b], b_parents),
        moves(from_a[from_both], a_parents[from_both], both_parents),
    )
