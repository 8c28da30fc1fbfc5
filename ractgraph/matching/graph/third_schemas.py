"""Agreement through third schemas: two columns that match the same column elsewhere."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ractgraph.matching.graph.evidence import known
from ractgraph.matching.graph.pairing import Level, Pairing
from ractgraph.matching.problem import Floats, Indices, SchemaPair
from ractgraph.matching.sparse import top

_CHOICES = 2


class _Choices(NamedTuple):
    """Each column's, or table's, best counterparts in one other schema."""

    positions: Indices
    beliefs: Floats


def _choices(own: Indices, other: Indices, count: int, level: Level) -> _Choices:
    belief = level.belief()
    best = top(own, belief, count, _CHOICES)
    return _Choices(other[best], np.where(best >= 0, belief[best], 0))


def add_agreement(pairings: dict[SchemaPair, Pairing]) -> None:
    for name in ("columns", "tables"):
        chosen: dict[str, dict[str, _Choices]] = defaultdict(dict)
        parts = {pair: _level(pairing, name) for pair, pairing in pairings.items()}
        for (a, b), (level, x, y, counts) in parts.items():
            if len(pairings) > 1:
                chosen[a][b] = _choices(x, y, counts[0], level)
                chosen[b][a] = _choices(y, x, counts[1], level)
        for (a, b), (level, x, y, _) in parts.items():
            thirds = sorted(chosen[a].keys() & chosen[b].keys())
            agree, differ = np.zeros((2, len(x)), np.float32)
            for third in thirds:
                left, right = chosen[a][third], chosen[b][third]
                same = left.positions[x][:, :, None] == right.positions[y][:, None, :]
                both = np.sqrt(left.beliefs[x][:, :, None] * right.beliefs[y][:, None, :])
                shared = (both * same).max((1, 2))
                agree = np.maximum(agree, shared)
                differ += np.maximum(left.beliefs[x, 0], right.beliefs[y, 0]) - shared
            any_third = np.full(len(x), bool(thirds))
            level.features["others.agree"] = known(agree, any_third)
            level.features["others.consistent"] = known(-differ / max(1, len(thirds)), any_third)


def _level(pairing: Pairing, name: str) -> tuple[Level, Indices, Indices, tuple[int, int]]:
    a, b = pairing.a, pairing.b
    if name == "columns":
        return pairing.columns, pairing.i, pairing.j, (len(a.hosts), len(b.hosts))
    return pairing.tables, pairing.grid.s, pairing.grid.t, (a.table_count, b.table_count)
