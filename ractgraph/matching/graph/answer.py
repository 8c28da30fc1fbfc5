"""From scored pairs to rankings, suggested matches and aligned tables."""

from collections import defaultdict
from typing import Literal

import numpy as np

from ractgraph.matching.graph.holistic import Forecast
from ractgraph.matching.graph.layout import Flags, Layout
from ractgraph.matching.graph.pairing import Pairing
from ractgraph.matching.graph.scorer import EVIDENCE
from ractgraph.matching.graph.shortlist import nearest
from ractgraph.matching.problem import Alignment, Floats, Indices, Ranking, Suggestion, View
from ractgraph.matching.similarity import cosines
from ractgraph.matching.sparse import find, group_max, group_sum, ranks, top
from ractgraph.matching.table_model.network import sigmoid

TABLES_LISTED = 5
_ALIGNED = 0.5
_FAR_BEHIND = 2.3  # log-odds: a tenth of the odds
_RULED_OUT = -50.0
_NOTABLE = 0.4  # log-odds


def contenders(pairing: Pairing) -> Flags:
    """The pairs that neither of their columns has a far better match than."""
    level, wholes = pairing.columns, pairing.wholes()
    odds = np.where(level.verdicts == 0, _RULED_OUT, level.odds)
    x, y = (group_max(end, odds, floor=_RULED_OUT)[end] - odds for end in (pairing.i, pairing.j))
    near = ((x < _FAR_BEHIND) | wholes[0]) & ((y < _FAR_BEHIND) | wholes[1])
    return np.asarray((near & (level.verdicts != 0)) | (level.verdicts == 1))


def _table_scores(
    own: Indices, hosts: Indices, belief: Floats, forecast: Forecast, count: int
) -> tuple[Indices, Indices, Floats, Floats]:
    """Columns, tables, the chance that the table holds a match, and the holistic model's own."""
    width = len(forecast.tables)
    guessed = nearest(forecast.columns, forecast.tables, count)
    guesses = (np.arange(len(guessed))[:, None] * width + guessed)[guessed >= 0]
    codes = np.union1d(own * width + hosts, guesses)
    groups = find(codes, own * width + hosts)
    missed = group_sum(groups, np.log1p(-belief.clip(max=0.9999)), len(codes))
    columns, tables = np.divmod(codes, width)
    probabilities = sigmoid(cosines(forecast.columns, forecast.tables, columns, tables))
    return columns, tables, 1 - np.exp(missed) * (1 - 0.002 * probabilities), probabilities


def ranking(
    pairing: Pairing, backward: bool, forecast: Forecast, top_k: int, top_t: int | None
) -> tuple[Ranking, Flags]:
    """One direction, and which pairs lie in their source column's `top_t` tables."""
    own, other = (pairing.j, pairing.i) if backward else (pairing.i, pairing.j)
    hosts = (pairing.a if backward else pairing.b).hosts[other]
    count, width = len(forecast.columns), len(forecast.tables)
    belief = pairing.columns.belief()
    listed = min(width, max(TABLES_LISTED, top_t or 0))
    columns, tables, scores, probabilities = _table_scores(own, hosts, belief, forecast, listed)
    best_tables = top(columns, scores, count, listed)
    allowed = np.ones(len(own), bool)
    if top_t:
        allowed = np.isin(
            own * width + hosts, (columns * width + tables)[ranks(columns, scores) < top_t]
        )
    pairs = np.flatnonzero(allowed)
    best = top(own[pairs], belief[pairs], count, min(top_k, other.max() + 1))
    chosen = pairs[best]
    return Ranking(
        columns=np.where(best >= 0, other[chosen], -1),
        column_scores=np.where(best >= 0, belief[chosen], 0),
        tables=np.where(best_tables >= 0, tables[best_tables], -1),
        table_scores=scores[best_tables],
        table_probabilities=probabilities[best_tables],
        evidence=pairing.columns.evidence[chosen],
    ), allowed


def aligned_cells(pairing: Pairing, suggested: Flags) -> Flags:
    """Likely counterparts, and for any other table with matches the one that has most of them."""
    grid, belief = pairing.grid, pairing.tables.belief()
    plain = suggested & ~(pairing.a.foreign[pairing.i] & pairing.b.foreign[pairing.j])
    shared = group_sum(pairing.cells, pairing.columns.belief() * plain, len(belief))
    strength = np.where(shared > 0, belief + 0.02 * shared, 0)
    leads = [(strength > 0) & (ranks(end, strength) == 0) for end in (grid.s, grid.t)]
    likely = (belief >= _ALIGNED) & (leads[0] | leads[1])
    return np.asarray(likely | (leads[0] & leads[1]) | (pairing.tables.verdicts == 1))


class _Joins:
    def __init__(self, layout: Layout) -> None:
        self._near: dict[int, list[int]] = defaultdict(list)
        for child, parent in zip(layout.children.tolist(), layout.parents.tolist(), strict=True):
            self._near[parent].append(child)
            self._near[child].append(parent)
        self._linked = {table: set(near) for table, near in self._near.items()}

    def path(self, starts: list[int], goal: int) -> View | None:
        """The shortest one, of at most three joins. Searching from both ends spares the hubs."""
        around = self._linked.get(goal, set())
        paths: list[View] = [(start, goal) for start in starts if start in around]
        for start in () if paths else starts:
            paths += [(start, via, goal) for via in sorted(self._linked.get(start, set()) & around)]
        for start in () if paths else starts:
            for first in self._near[start]:
                if shared := self._linked[first] & around:
                    return (start, first, min(shared), goal)
        return paths[0] if paths else None


def _reason(evidence: list[float]) -> str:
    order = sorted(range(len(evidence)), key=lambda kind: -evidence[kind])
    pros = [EVIDENCE[kind][1] for kind in sorted(order[:3]) if evidence[kind] > _NOTABLE]
    text = "; ".join(pros or [EVIDENCE[order[0]][1]])
    if evidence[order[-1]] < -_NOTABLE:
        text += f"; but {EVIDENCE[order[-1]][2]}"
    return f"{text[0].upper()}{text[1:]}."


def answer(
    pairing: Pairing, suggested: Flags, names: tuple[str, str]
) -> tuple[list[Suggestion], list[Alignment]]:
    grid, belief = pairing.grid, pairing.columns.belief()
    aligned = aligned_cells(pairing, suggested)
    table_belief = pairing.tables.belief()
    alignments = sorted(
        (
            Alignment(int(grid.s[c]), int(grid.t[c]), float(table_belief[c]))
            for c in np.flatnonzero(aligned)
        ),
        key=lambda alignment: -alignment.score,
    )
    in_b, in_a = defaultdict(list), defaultdict(list)
    for s, t, _ in alignments:
        in_b[s].append(t)
        in_a[t].append(s)
    joins = _Joins(pairing.a), _Joins(pairing.b)
    wholes = pairing.wholes()
    suggestions = []
    for pair in np.flatnonzero(suggested):
        cell = pairing.cells[pair]
        s, t = int(grid.s[cell]), int(grid.t[cell])
        path = None
        if not aligned[cell]:
            ways = (names[1], joins[1].path(in_b[s], t)), (names[0], joins[0].path(in_a[t], s))
            found = [(name, way) for name, way in ways if way]
            path = min(found, key=lambda way: len(way[1]), default=None)
        part: Literal["source", "target"] | None = (
            "target" if wholes[0][pair] else "source" if wholes[1][pair] else None
        )
        suggestions.append(
            Suggestion(
                int(pairing.i[pair]),
                int(pairing.j[pair]),
                float(belief[pair]),
                "direct" if aligned[cell] else "contextual",
                _reason(pairing.columns.evidence[pair].tolist()),
                part,
                path,
            )
        )
    return suggestions, alignments
