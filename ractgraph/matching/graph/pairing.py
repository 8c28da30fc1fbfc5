"""Two schemas being matched: the shortlisted pairs, their evidence, and the odds so far."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ractgraph.matching.graph import shortlist
from ractgraph.matching.graph.evidence import (
    Features,
    both_ways,
    column_features,
    holds_part,
    table_features,
)
from ractgraph.matching.graph.grid import Grid, make_grid
from ractgraph.matching.graph.holistic import Forecast
from ractgraph.matching.graph.layout import Flags, Layout
from ractgraph.matching.graph.schema_features import Side
from ractgraph.matching.problem import Feedback, Floats, Indices
from ractgraph.matching.similarity import cosines
from ractgraph.matching.sparse import find
from ractgraph.matching.table_model.network import sigmoid

_ALL_TABLE_PAIRS = 20_000


class Task(NamedTuple):
    a: Side
    b: Side
    forecasts: tuple[Forecast, Forecast]  # from a to b, and back
    feedback: tuple[Feedback, Feedback]
    wanted: int  # candidates a column


@dataclass
class Level:
    """What is known of the pairs of columns, or of those of tables."""

    features: Features
    verdicts: Floats  # a person's: 1, 0, or NaN where there is none
    odds: Floats  # the scorer's log-odds
    evidence: Floats = field(default_factory=lambda: np.zeros((1, 1), np.float32))  # by kind

    def belief(self) -> Floats:
        return np.where(np.isnan(self.verdicts), sigmoid(self.odds), self.verdicts)


@dataclass
class Pairing:
    a: Layout
    b: Layout
    i: Indices  # the pairs of columns, sorted
    j: Indices
    cells: Indices  # for each, the pair of its tables in `grid`
    grid: Grid
    columns: Level
    tables: Level
    decided: Indices  # the pairs of columns that a person has decided themselves

    def wholes(self) -> tuple[Flags, Flags]:
        """Where a's column may hold b's as a part, and the reverse."""
        return holds_part(self.a, self.b, self.i, self.j), holds_part(
            self.b, self.a, self.j, self.i
        )

    @cached_property
    def in_table(self) -> tuple[Indices, Indices]:
        """Groups of the pairs that share a column on one side and a table on the other."""
        codes = self.i << 32 | self.b.hosts[self.j], self.j << 32 | self.a.hosts[self.i]
        forward, backward = (np.unique(code, return_inverse=True)[1] for code in codes)
        return forward, backward


def _ends(decided: dict[tuple[int, int], bool]) -> tuple[Indices, Indices]:
    ends = np.array(list(decided), np.int64).reshape(-1, 2)
    return ends[:, 0], ends[:, 1]


def _steered(feedback: Feedback, hosts: Indices, other_hosts: Indices) -> list[tuple[int, int]]:
    """The tables that people have paired, or whose columns they have."""
    found = [pair for pair, accepted in feedback.tables.items() if accepted]
    found += [(hosts[i], t) for (i, t), accepted in feedback.column_tables.items() if accepted]
    found += [
        (hosts[i], other_hosts[j]) for (i, j), accepted in feedback.columns.items() if accepted
    ]
    return sorted(set(found))


def begin(task: Task) -> Pairing:
    a, b, feedback = task.a.layout, task.b.layout, task.feedback
    forward, backward = (forecast.standardised() for forecast in task.forecasts)
    there = shortlist.one_way(
        task.a, task.b, forward, task.wanted, _steered(feedback[0], a.hosts, b.hosts)
    )
    back = shortlist.one_way(
        task.b, task.a, backward, task.wanted, _steered(feedback[1], b.hosts, a.hosts)
    )
    ends = (there, back[::-1], _ends(feedback[0].columns))
    i, j = np.divmod(
        np.unique(np.concatenate([x * len(b.hosts) + y for x, y in ends])), len(b.hosts)
    )
    s, t = a.hosts[i], b.hosts[j]
    if a.table_count * b.table_count <= _ALL_TABLE_PAIRS:
        grid = make_grid(a, b, *np.indices((a.table_count, b.table_count)).reshape(2, -1))
    else:
        grid = make_grid(a, b, s, t)
    cells = grid.locate(s, t)

    columns = column_features(task.a, task.b, i, j)
    tables = table_features(task.a, task.b, grid.s, grid.t)
    columns |= both_ways(
        "model.host",
        cosines(forward.columns, forward.tables, i, t),
        cosines(backward.columns, backward.tables, j, s),
    )
    tables |= both_ways(
        "model.table",
        cosines(_by_table(forward.columns, a), forward.tables, grid.s, grid.t),
        cosines(_by_table(backward.columns, b), backward.tables, grid.t, grid.s),
    )
    levels = [
        Level(features, np.full(count, np.nan, np.float32), np.zeros(count, np.float32))
        for features, count in ((columns, len(i)), (tables, len(grid.s)))
    ]
    x, y = _ends(feedback[0].columns)
    pairing = Pairing(a, b, i, j, cells, grid, levels[0], levels[1], find(i << 32 | j, x << 32 | y))
    _record(pairing, feedback)
    return pairing


def _by_table(vectors: Floats, layout: Layout) -> Floats:
    widths = np.diff(layout.starts).astype(np.float32)
    return np.asarray(np.add.reduceat(vectors, layout.starts[:-1]) / widths[:, None])


def _record(pairing: Pairing, feedback: tuple[Feedback, Feedback]) -> None:
    """Wider decisions first, so that one on the pair itself has the last word."""
    columns, tables = pairing.columns.verdicts, pairing.tables.verdicts
    cells = pairing.grid.locate(*_ends(feedback[0].tables))
    tables[cells[cells >= 0]] = np.array(list(feedback[0].tables.values()))[cells >= 0]
    columns[tables[pairing.cells] == 0] = 0
    ends = (pairing.i, pairing.b.hosts[pairing.j]), (pairing.j, pairing.a.hosts[pairing.i])
    for decided, (own, other) in zip(feedback, ends, strict=True):
        columns[np.isin(own, list(decided.unmatched))] = 0
        width = pairing.a.table_count + pairing.b.table_count
        verdicts = np.array(list(decided.column_tables.values()), bool)
        column, table = _ends(decided.column_tables)
        named, codes = own * width + other, column * width + table
        columns[np.isin(named, codes[~verdicts])] = 0
        columns[np.isin(own, column[verdicts]) & ~np.isin(named, codes[verdicts])] = 0
    columns[pairing.decided] = list(feedback[0].columns.values())
