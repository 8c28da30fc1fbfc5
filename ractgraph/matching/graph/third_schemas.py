"""Agreement through third schemas: two columns that match the same column elsewhere."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ractgraph.matching.arrays import Floats, Indices, best_of_groups
from ractgraph.matching.graph.evidence import known
from ractgraph.matching.graph.pairing import Level, Pairing
from ractgraph.matching.problem import SchemaPair

_CHOICES = 2  # of each column or table, in each third schema


class _Choices(NamedTuple):
    """Each column's, or table's, best counterparts in one other schema."""

    positions: Indices
    beliefs: Floats


def _choices(own: Indices, other: Indices, count: int, level: Level) -> _Choices:
    belief = level.belief()
    best = best_of_groups(own, belief, count, _CHOICES)
    return _Choices(other[best], np.where(best >= 0, belief[best], 0))


def add_agreement(pairings: dict[SchemaPair, Pairing]) -> None:
    """Give every pair of columns, and of tables, the features `others.*`.

    If `a.zip` and `b.postcode` both match `c.postal_code`, they agree. If each has a match in `c`,
    but not the same one, they are inconsistent.
    """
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
    """The level, the two ends of its pairs, and how many columns or tables each schema has."""
    a, b = pairing.a, pairing.b
    if name == "columns":
        return pairing.columns, pairing.i, pairing.j, (len(a.table_of), len(b.table_of))
    return pairing.tables, pairing.grid.s, pairing.grid.t, (a.table_count, b.table_count)
