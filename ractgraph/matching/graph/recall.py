"""The evidence of earlier mappings, set against what the pairs have scored so far."""

import numpy as np

from ractgraph.matching.arrays import group_sum
from ractgraph.matching.graph.evidence import Features
from ractgraph.matching.graph.pairing import Pairing

_ODDS_RANGE = -10, 2  # in log-odds, that a precedent may overturn
_SHARE_RANGE = -12, 6
_LEAST_LOG_SHARE = -4


def precedents(pairing: Pairing) -> Features:
    """As `Memory` found them. A close one counts for more, the less the names alone said."""
    features, odds = pairing.columns.features, pairing.columns.odds
    found = {name: values for name, values in features.items() if name.startswith("precedents.")}
    return found | {
        f"{name}_overturns": found[name] * -odds.clip(*_ODDS_RANGE)
        for name in ("precedents.same_whole", "precedents.namesake")
    }


def best_fillers(pairing: Pairing) -> Features:
    """A column that every source has filled is likely filled again, by its best candidate."""
    features, odds = pairing.columns.features, pairing.columns.odds
    filled, table = features["precedents.filled"], features["precedents.table"]
    weights, side = np.exp(odds.clip(*_SHARE_RANGE)), pairing.target_side
    share, share_in_table = (
        weights / group_sum(rivals, weights)[rivals]
        for rivals in ((pairing.i, pairing.j)[side], pairing.in_table[side])
    )
    return {
        "precedents.best": filled * share,
        "precedents.best_in_table": filled * share_in_table * table,
        "precedents.not_behind": filled * np.log(share).clip(min=_LEAST_LOG_SHARE),
        # Where a table has precedents, names alone make nothing certain, or impossible.
        "precedents.less_sure": -table * odds.clip(min=0),
        "precedents.less_doubt": features["precedents.whole"] ** 2 * -odds.clip(_ODDS_RANGE[0], 0),
    }
