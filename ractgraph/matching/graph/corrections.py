"""What people's decisions teach about the pairs that they leave open."""

from typing import NamedTuple

import numpy as np

from ractgraph.matching.arrays import Floats, Indices, chance_of_any, group_sum, pair_key
from ractgraph.matching.graph.pairing import Level, Pairing
from ractgraph.matching.graph.rivalry import log_odds
from ractgraph.matching.graph.scorer import KINDS
from ractgraph.matching.table_model.network import sigmoid

_SWEEPS = 12
_SUREST_ODDS = 6  # a scorer that was surer, and wrong, teaches no more than this
_GREATEST_CURVATURE = 0.25  # of the logistic loss; with it, no step overshoots
_MOST_BY_PLACEMENT = 0.9  # to name a column's table is not to name its match


class Group(NamedTuple):
    """A way to group the pairs of columns."""

    name: str
    variance: float  # of its corrections, in log-odds: how far one decision may move a group
    ids: Indices  # for each pair; -1 is no group


def learn_from_decisions(pairing: Pairing) -> None:
    if len(pairing.decided):
        _correct_like_pairs(pairing)
    _favour_accepted_tables(pairing)


def _groups(pairing: Pairing) -> list[Group]:
    a, b, i, j = pairing.a, pairing.b, pairing.i, pairing.j
    both_keys = (a.identifies[i] >= 0) & (b.identifies[j] >= 0)
    identified = np.where(both_keys, pair_key(a.identifies[i], b.identifies[j]), -1)
    accepted = pairing.columns.verdicts == 1
    # Whether this mapping gives a column several matches shows in the rivals of accepted pairs.
    rival_in_a, rival_in_b = (np.bincount(end, accepted)[end] > accepted for end in (i, j))
    return [
        Group("all pairs", variance=0.05, ids=np.zeros_like(i)),
        Group("same tables", variance=2, ids=pairing.cells),
        Group("same names", variance=4, ids=pair_key(a.name_ids[i], b.name_ids[j])),
        Group("keys of the same tables", variance=5, ids=identified),
        Group("same name in a", variance=0.5, ids=a.name_ids[i]),
        Group("same name in b", variance=0.5, ids=b.name_ids[j]),
        Group("same table in a", variance=0.3, ids=a.table_of[i]),
        Group("same table in b", variance=0.3, ids=b.table_of[j]),
        Group("second matches in a", variance=1.5, ids=np.where(rival_in_a, 0, -1)),
        Group("second matches in b", variance=1.5, ids=np.where(rival_in_b, 0, -1)),
    ]


def _correct_like_pairs(pairing: Pairing) -> None:
    """Where the scorer was wrong about a pair, it is likely as wrong about those that are like it.

    If `orders.note ~ sale.memo` scored 0.1 and was accepted, then other pairs of `orders` and
    `sale` gain, and so does `note ~ memo` in any tables. Each group gets one correction: a random
    effect in a logistic model, fitted to the decided pairs.
    """
    level, decided, groups = pairing.columns, pairing.decided, _groups(pairing)
    members = [np.unique(group.ids, return_inverse=True)[1] for group in groups]
    effects = [np.zeros(numbers.max() + 1, np.float32) for numbers in members]
    odds = level.odds[decided].clip(-_SUREST_ODDS, _SUREST_ODDS)
    for _ in range(_SWEEPS):
        for group, numbers, effect in zip(groups, members, effects, strict=True):
            own, counts = numbers[decided], group.ids[decided] >= 0
            errors = (level.verdicts[decided] - sigmoid(odds)) * counts
            slope = group.variance * group_sum(own, errors, len(effect)) - effect
            curvature = group_sum(own, _GREATEST_CURVATURE * counts, len(effect))
            step = slope / (group.variance * curvature + 1)
            effect += step
            odds += step[own]
    for numbers, effect in zip(members, effects, strict=True):
        _shift(level, effect[numbers])


def _favour_accepted_tables(pairing: Pairing) -> None:
    """A column that is accepted with a table has a match there, so its chances there scale up.

    Candidates at 0.10 and 0.05 become 0.69 and 0.34. Those in other tables keep their scores.
    """
    a, b, i, j, level = pairing.a, pairing.b, pairing.i, pairing.j, pairing.columns
    ways = (
        (pairing.feedback.accepted("column", "table"), (i, b.table_of[j])),
        (pairing.feedback.accepted("table", "column"), (a.table_of[i], j)),
    )
    for way, (accepted, ends) in enumerate(ways):
        if len(accepted[0]):
            belief, groups = level.belief(), pairing.in_table[way]
            given = belief / chance_of_any(groups, belief)[groups].clip(min=1e-6)
            gain = log_odds(given.clip(max=_MOST_BY_PLACEMENT)) - log_odds(belief)
            _shift(level, gain.clip(min=0) * np.isin(pair_key(*ends), pair_key(*accepted)))


def _shift(level: Level, change: Floats) -> None:
    level.odds += change
    level.evidence[:, KINDS.index("others")] += change
