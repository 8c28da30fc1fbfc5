"""From scored pairs to rankings, suggested matches and aligned tables."""

from collections import defaultdict
from typing import Literal

import numpy as np

from ractgraph.matching.arrays import (
    Flags,
    Floats,
    Indices,
    chance_of_any,
    cosines,
    find,
    group_max,
    group_sum,
    pair_key,
    ranks,
    split_key,
)
from ractgraph.matching.graph.holistic import Forecast
from ractgraph.matching.graph.layout import Layout
from ractgraph.matching.graph.pairing import Pairing
from ractgraph.matching.problem import Alignment, Suggestion, View
from ractgraph.matching.ranking import ColumnScores, Ranked, TableScores, rank, tables_listed
from ractgraph.matching.search import as_pairs, nearest
from ractgraph.matching.table_model.network import sigmoid

_ALIGNED = 0.5  # the belief from which two tables are counterparts
_FAR_BEHIND = 2.3  # log-odds: a tenth of the odds
_BEHIND_IN_TABLE = 1.0  # a column seldom has two matches in one table
_RULED_OUT = -50.0  # log-odds
# In log-odds, what a new suggestion needs above the threshold once all the others are decided.
_MARGIN_AFTER_REVIEW = 1.8
_LATENESS = 4  # halfway through a review, it needs a sixteenth of that
_MODEL_WEIGHT = 0.002  # the holistic model only orders the tables that the columns leave tied
_SHARED_MATCH_WEIGHT = 0.02  # likewise a match, among tables of much the same belief


def contenders(pairing: Pairing) -> Flags:
    """The pairs that neither of their columns has a far better match than.

    Beside a match at 0.95, one at 0.5 is out. A whole keeps all its parts, and an accepted pair
    always stays.
    """
    level, wholes = pairing.columns, pairing.wholes()
    odds = np.where(level.verdicts == 0, _RULED_OUT, level.odds)

    def behind(groups: Indices) -> Floats:
        return group_max(groups, odds, floor=_RULED_OUT)[groups] - odds

    near = np.ones(len(odds), bool)
    for end, in_table, whole in zip((pairing.i, pairing.j), pairing.in_table, wholes, strict=True):
        near &= ((behind(end) < _FAR_BEHIND) & (behind(in_table) < _BEHIND_IN_TABLE)) | whole
    return np.asarray((near & (level.verdicts != 0)) | (level.verdicts == 1))


def suggestible(pairing: Pairing, threshold: float) -> Flags:
    """A pair that only decisions have raised needs a higher score, the further the review is.

    Rejecting a suggestion must not merely bring up the next guess: a review has to end.
    """
    passing: Flags = (pairing.columns.belief() >= threshold) & contenders(pairing)
    if not pairing.is_reviewed:
        return passing
    before = pairing.before
    known = (before.columns.belief() >= threshold) & contenders(before)
    still_open = known & passing & np.isnan(pairing.columns.verdicts)
    progress = 1 - still_open.sum() / known.sum() if known.any() else 0
    is_sure = (
        sigmoid(pairing.columns.odds - _MARGIN_AFTER_REVIEW * progress**_LATENESS) >= threshold
    )
    return np.asarray(passing & (known | is_sure | (pairing.columns.verdicts == 1)))


def _table_scores(
    sources: Indices, tables: Indices, belief: Floats, forecast: Forecast, count: int
) -> TableScores:
    """The chance that a table holds a column's match, from its candidates there.

    Two candidates at 0.5 give their table 0.75. The holistic model's best `count` tables are
    scored too, so that every column has that many.
    """
    guessed = as_pairs(nearest(forecast.columns, forecast.tables, count, may_approximate=True)[0])
    keys = np.union1d(pair_key(sources, tables), pair_key(*guessed))
    by_candidates = chance_of_any(find(keys, pair_key(sources, tables)), belief, len(keys))
    i, t = split_key(keys)
    probabilities = sigmoid(cosines(forecast.columns, forecast.tables, i, t))
    scores = noisy_or(by_candidates, tie_break=_MODEL_WEIGHT * probabilities)
    return TableScores(i, t, scores, probabilities)


def noisy_or(chance: Floats, tie_break: Floats) -> Floats:
    return 1 - (1 - chance) * (1 - tie_break)


def ranking(
    pairing: Pairing, backward: bool, forecast: Forecast, top_k: int, top_t: int | None
) -> Ranked:
    """One direction: from a to b or, if `backward`, from b to a."""
    pairs = ColumnScores(pairing.i, pairing.j, pairing.columns.belief(), pairing.columns.evidence)
    pairs, target = (pairs.turned(), pairing.a) if backward else (pairs, pairing.b)
    tables = _table_scores(
        pairs.sources, target.table_of[pairs.targets], pairs.scores, forecast, tables_listed(top_t)
    )
    return rank(pairs, tables, len(forecast.columns), target.table_of, top_k, top_t)


def aligned_cells(pairing: Pairing, suggested: Flags) -> Flags:
    """Likely counterparts, and for any other table with matches the one that has most of them."""
    grid, belief = pairing.grid, pairing.tables.belief()
    plain = suggested & ~(pairing.a.foreign[pairing.i] & pairing.b.foreign[pairing.j])
    shared = group_sum(pairing.cells, pairing.columns.belief() * plain, len(belief))
    strength = np.where(shared > 0, belief + _SHARED_MATCH_WEIGHT * shared, 0)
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


def answer(
    pairing: Pairing, suggested: Flags, names: tuple[str, str]
) -> tuple[list[Suggestion], list[Alignment]]:
    """A match between tables that aren't aligned is contextual, and gets its join path."""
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
                "",
                part,
                path,
            )
        )
    return suggestions, alignments
