"""The pairs of tables under consideration, and how joins lead from one pair to another."""

from dataclasses import dataclass

import numpy as np

from ractgraph.matching.graph.layout import Layout
from ractgraph.matching.problem import Floats, Indices
from ractgraph.matching.sparse import find, group_max, ranges

Moves = tuple[Indices, Indices]  # from each of these pairs, to that of a parent table

_MOST_PARENTS = 12


def _parents(layout: Layout, tables: Indices) -> tuple[Indices, Indices]:
    starts = np.searchsorted(layout.children, np.arange(layout.table_count + 1))
    stops = np.minimum(starts[1:], starts[:-1] + _MOST_PARENTS)
    owners, joins = ranges(starts[tables], stops[tables])
    return owners, layout.parents[joins]


@dataclass
class Grid:
    """Moves run only from child to parent, so that a hub table never multiplies their number."""

    width: int
    keys: Indices
    s: Indices
    t: Indices
    source_moves: Moves
    target_moves: Moves
    joint_moves: Moves

    def locate(self, s: Indices, t: Indices) -> Indices:
        return np.where((s >= 0) & (t >= 0), find(self.keys, s * self.width + t), -1)

    def upward(self, values: Floats) -> Floats:
        """For each pair, the best value of those where one of its tables gives way to a child."""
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
    width = b.table_count
    keys = np.unique(s * width + t)
    s, t = np.divmod(keys, width)

    def moves(start: Indices, s: Indices, t: Indices) -> Moves:
        to = find(keys, s * width + t)
        return start[to >= 0], to[to >= 0]

    from_a, a_parents = _parents(a, s)
    from_b, b_parents = _parents(b, t)
    from_both, both_parents = _parents(b, t[from_a])
    return Grid(
        width,
        keys,
        s,
        t,
        moves(from_a, a_parents, t[from_a]),
        moves(from_b, s[from_b], b_parents),
        moves(from_a[from_both], a_parents[from_both], both_parents),
    )
