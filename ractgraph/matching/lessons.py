"""What people's decisions teach about the pairs that resemble the decided ones.

Where the scorer was wrong about a pair, it is likely wrong in the same way about others with the
same tables, names or keys. Each such group gets a correction: a random effect in a logistic model.
"""

import numpy as np

from ractgraph.matching.pairing import Pairing
from ractgraph.matching.scorer import KINDS
from ractgraph.matching.sparse import group_sum
from ractgraph.problem import Indices
from ractgraph.ract.network import sigmoid

_SWEEPS = 12
VARIANCES = {
    "all": 0.1,
    "tables": 2,
    "names": 3,
    "entities": 2,
    "concepts": 0.3,
    "column": 0.5,
    "name_table": 1,
    "column_concept": 1,
    "table": 0.3,
}


def _groups(pairing: Pairing) -> list[tuple[float, Indices]]:
    """Ways to group the pairs, each with the variance of its corrections. -1 is no group."""
    a, b, i, j = pairing.a, pairing.b, pairing.i, pairing.j
    names, hosts = (a.name_ids[i], b.name_ids[j]), (a.hosts[i], b.hosts[j])
    concepts, entities = (a.concepts[i], b.concepts[j]), (a.entities[i], b.entities[j])
    keys = (entities[0] >= 0) & (entities[1] >= 0)
    V = VARIANCES
    return [
        (V["all"], np.zeros_like(i)),
        (V["tables"], pairing.cells),
        (V["names"], names[0] << 32 | names[1]),
        (V["entities"], np.where(keys, entities[0] << 32 | entities[1], -1)),
        (V["concepts"], concepts[0] << 32 | concepts[1]),
        (V["column"], names[0]),
        (V["column"], names[1]),
        (V["name_table"], names[0] << 32 | hosts[1]),
        (V["name_table"], names[1] << 32 | hosts[0]),
        (V["column_concept"], names[0] << 32 | concepts[1]),
        (V["column_concept"], names[1] << 32 | concepts[0]),
        (V["table"], hosts[0]),
        (V["table"], hosts[1]),
    ]


def learn_from_decisions(pairing: Pairing) -> None:
    level, decided = pairing.columns, np.flatnonzero(pairing.columns.judged)
    if not len(decided):
        return
    groups = [
        (v, np.unique(codes, return_inverse=True)[1], codes >= 0) for v, codes in _groups(pairing)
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
    correction = sum(
        effect[members] for effect, (_, members, _) in zip(effects, groups, strict=True)
    )
    level.odds += correction
    level.evidence[:, KINDS.index("others")] += correction
