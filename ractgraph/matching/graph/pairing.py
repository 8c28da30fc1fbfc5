"""Two schemas being matched: the shortlisted pairs, their evidence, and the odds so far.

Throughout this package, `a` and `b` are the two schemas. `i` and `j` are positions of columns in
them, and `s` and `t` positions of tables. Each pair of tables is a cell of the `Grid`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ractgraph.matching.arrays import (
    Flags,
    Floats,
    Indices,
    cosines,
    distinct_pairs,
    find,
    pair_key,
    split_key,
)
from ractgraph.matching.feedback import Feedback
from ractgraph.matching.graph import shortlist
from ractgraph.matching.graph.evidence import (
    Features,
    both_ways,
    column_features,
    holds_part,
    table_features,
    topic,
)
from ractgraph.matching.graph.grid import Grid, make_grid
from ractgraph.matching.graph.holistic import Forecast
from ractgraph.matching.graph.kinds import KINDS
from ractgraph.matching.graph.layout import Layout
from ractgraph.matching.graph.memory import Memory
from ractgraph.matching.graph.schema_features import SchemaFeatures
from ractgraph.matching.table_model.network import sigmoid

_ALL_TABLE_PAIRS = 20_000  # past this many, only those with a shortlisted pair of columns count


class Task(NamedTuple):
    a: SchemaFeatures
    b: SchemaFeatures
    forecasts: tuple[Forecast, Forecast]  # from a to b, and back
    feedback: tuple[Feedback, Feedback]  # likewise
    wanted: int  # candidates for each column
    memory: Memory | None = None
    empty: tuple[Sequence[int], Sequence[int]] = ((), ())  # tables of a and b with no rows to give


@dataclass
class Level:
    """What is known of the pairs of columns, or of those of tables."""

    features: Features
    verdicts: Floats  # by people's decisions: 1 accepted, 0 ruled out, NaN open
    odds: Floats  # the scorer's log-odds
    evidence: Floats = field(default_factory=lambda: np.zeros((1, 1), np.float32))  # by kind

    @classmethod
    def unscored(cls, features: Features, count: int) -> "Level":
        return cls(features, np.full(count, np.nan, np.float32), np.zeros(count, np.float32))

    def belief(self) -> Floats:
        """The probability of a match: a person's verdict where there is one, else the scorer's."""
        return np.where(np.isnan(self.verdicts), sigmoid(self.odds), self.verdicts)

    def shift(self, kind: str, change: Floats) -> None:
        self.odds += change
        self.evidence[:, KINDS.index(kind)] += change

    def copy(self) -> "Level":
        arrays = self.verdicts, self.odds, self.evidence
        return Level(dict(self.features), *(array.copy() for array in arrays))


@dataclass
class Pairing:
    a: Layout
    b: Layout
    i: Indices  # with `j`, the pairs of columns, sorted
    j: Indices
    cells: Indices  # for each, the pair of its tables in `grid`
    grid: Grid
    columns: Level
    tables: Level
    feedback: Feedback  # from a to b
    names: tuple[Floats, Floats]  # the vectors of a's columns and of b's
    is_empty: Flags  # for each pair of columns: one's table has no rows to give
    target_side: int  # 0 for a and 1 for b: the schema that earlier mappings went to
    _before: "Pairing | None" = None

    @property
    def before(self) -> "Pairing":
        """As it was at the last call of `mark`."""
        return self._before or self

    @property
    def is_reviewed(self) -> bool:
        return bool(self.feedback.verdicts)

    def mark(self) -> None:
        self._before = self.copy()

    def copy(self) -> "Pairing":
        return replace(self, columns=self.columns.copy(), tables=self.tables.copy(), _before=None)

    def wholes(self) -> tuple[Flags, Flags]:
        """Where a's column may hold b's as a part, and the reverse."""
        a, b, i, j = self.a, self.b, self.i, self.j
        return holds_part(a, b, i, j), holds_part(b, a, j, i)

    @cached_property
    def decided(self) -> Indices:
        """The pairs of columns that a person has decided themselves."""
        i, j, _ = self.feedback.decided("column", "column")
        return find(pair_key(self.i, self.j), pair_key(i, j))

    @cached_property
    def without_foreign_keys(self) -> Flags:
        """A foreign key matches for the table that it points to, and says little of its own."""
        return ~(self.a.foreign[self.i] | self.b.foreign[self.j])

    @cached_property
    def in_table(self) -> tuple[Indices, Indices]:
        """Groups of the pairs that share a column on one side and a table on the other."""
        return (
            distinct_pairs(self.i, self.b.table_of[self.j])[2],
            distinct_pairs(self.j, self.a.table_of[self.i])[2],
        )


def begin(task: Task) -> Pairing:
    """Shortlist the pairs, and gather the evidence that each gives by itself."""
    a, b = task.a.layout, task.b.layout
    forward, backward = (forecast.standardised() for forecast in task.forecasts)
    found = [
        shortlist.one_way(task.a, task.b, forward, task.wanted, task.feedback[0]),
        shortlist.one_way(task.b, task.a, backward, task.wanted, task.feedback[1])[::-1],
        task.feedback[0].decided("column", "column")[:2],
    ]
    if task.memory:
        found.append(task.memory.shortlist())
    i, j = split_key(np.unique(np.concatenate([pair_key(*pairs) for pairs in found])))
    s, t = a.table_of[i], b.table_of[j]
    if a.table_count * b.table_count <= _ALL_TABLE_PAIRS:
        grid = make_grid(a, b, *np.indices((a.table_count, b.table_count)).reshape(2, -1))
    else:
        grid = make_grid(a, b, s, t)

    columns = column_features(task.a, task.b, i, j) | both_ways(
        "model.host",
        cosines(forward.columns, forward.tables, i, t),
        cosines(backward.columns, backward.tables, j, s),
    )
    if task.memory:
        columns |= task.memory.features(i, j)
    tables = table_features(task.a, task.b, grid.s, grid.t) | both_ways(
        "model.table",
        cosines(_table_means(forward.columns, a), forward.tables, grid.s, grid.t),
        cosines(_table_means(backward.columns, b), backward.tables, grid.t, grid.s),
    )
    shared_topic = topic(task.a, task.b, i, j, columns["name.meaning"])
    tables["tables.topic"] = np.full(len(grid.s), shared_topic, np.float32)
    levels = Level.unscored(columns, len(i)), Level.unscored(tables, len(grid.s))
    names = task.a.bare, task.b.bare
    is_empty = np.isin(s, task.empty[0]) | np.isin(t, task.empty[1])
    cells = grid.locate(s, t)
    side = 0 if task.memory and task.memory.is_turned else 1
    pairing = Pairing(a, b, i, j, cells, grid, *levels, task.feedback[0], names, is_empty, side)
    _fix_table_verdicts(pairing)
    return pairing


def _table_means(vectors: Floats, layout: Layout) -> Floats:
    widths = layout.widths.astype(np.float32)
    return np.asarray(np.add.reduceat(vectors, layout.starts[:-1]) / widths[:, None])


def _fix_table_verdicts(pairing: Pairing) -> None:
    s, t, is_accepted = pairing.feedback.decided("table", "table")
    cells = pairing.grid.locate(s, t)
    pairing.tables.verdicts[cells[cells >= 0]] = is_accepted[cells >= 0]


def fix_column_verdicts(pairing: Pairing) -> None:
    feedback = pairing.feedback
    pairing.columns.verdicts[feedback.ruled_out(pairing.i, pairing.j)] = 0
    pairing.columns.verdicts[pairing.decided] = feedback.decided("column", "column")[2]
