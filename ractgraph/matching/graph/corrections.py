"""What people's decisions teach about the pairs that resemble the decided ones.

Where the scorer was wrong about a pair, it is likely wrong in the same way about others with the
same tables, names or keys. Each such group gets a correction: a random effect in a logistic model.
"""

import numpy as np

from ractgraph.matching.graph.pairing import Pairing
from ractgraph.matching.graph.scorer import KINDS
from ractgraph.matching.problem import Indices
from ractgraph.matching.sparse import group_sum
from ractgraph.matching.table_model.network import sigmoid

_SWEEPS = 12


def _groups(pairing: Pairing) -> list[tuple[float, Indices]]:
    """Ways to group the pairs, each with the variance of its corrections. -1 is no group."""
    a, b, i, j = pairing.a, pairing.b, pairing.i, pairing.j
    keys = (a.entities[i] >= 0) & (b.entities[j] >= 0)
    accepted = pairing.columns.verdicts == 1
    # Whether this mapping gives a column several matches shows in the rivals of accepted pairs.
    rivals = [np.bincount(end, accepted)[end] > accepted for end in (i, j)]
    return [
        (0.05, np.zeros_like(i)),
        (2, pairing.cells),
        (4, a.name_ids[i] << 32 | b.name_ids[j]),
        (5, np.where(keys, a.entities[i] << 32 | b.entities[j], -1)),
        *((0.5, names) for names in (a.name_ids[i], b.name_ids[j])),
        *((0.3, hosts) for hosts in (a.hosts[i], b.hosts[j])),
        *((1.5, rival - 1) for rival in rivals),
    ]


def learn_from_decisions(pairing: Pairing) -> None:
    level, decided = pairing.columns, pairing.decided
    if not len(decided):
        return
    groups = [
        (variance, np.unique(codes, return_inverse=True)[1], codes >= 0)
        for variance, codes in _groups(pairing)
    ]
    effects = [np.zeros(members.max() + 1, np.float32) for _, members, _ in groups]
    odds, verdicts = level.odds[decided].clip(-6, 6), level.verdicts[decided]
    for _ in range(_SWEEPS):
        for effect, (variance, members, valid) in zip(effects, groups, strict=True):
            own, counts, belief = members[decided], valid[decided], sigmoid(odds)
            slope = variance * group_sum(own, (verdicts - belief) * counts, len(effect)) - effect
            # A bound on the curvature in place of the curvature, so that no step overshoots.
            step = slope / (variance * group_sum(own, 0.25 * counts, len(effect)) + 1)
            effect += step
            odds += step[own]
    for effect, (_, members, _) in zip(effects, groups, strict=True):
        level.odds += effect[members]
        level.evidence[:, KINDS.index("others")] += effect[members]
