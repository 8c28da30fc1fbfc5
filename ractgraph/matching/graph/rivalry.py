"""Evidence from a pair's rivals: the other candidates of its two columns."""

import numpy as np

from ractgraph.matching.arrays import (
    Floats,
    Indices,
    best_other,
    distinct_pairs,
    group_max,
    group_sum,
)
from ractgraph.matching.graph.evidence import Features, both_ways
from ractgraph.matching.graph.pairing import Pairing
from ractgraph.matching.table_model.network import sigmoid

NO_RIVAL = -7.0  # log-odds

# Each feature is held to a range, in log-odds unless it says otherwise, so that no extreme decides.
_LIKENESS_RANGE = -8, 5
_LEAD_RANGE = -9, 7
_SHARE_RANGE = -20, 7
_LEAST_LOG_SHARE = -6
_MOST_MATCHES_BESIDE = 9
_MOST_MATCHES_LOST = 4
_BELIEF_RANGE = 1e-4, 1 - 1e-3

_RISES = np.linspace(0, 5, 21)  # those that `shortfall` tries
_USUAL_SHARE = 0.4  # of the smaller schema's columns, that have a counterpart
_USUAL_OVERLAP = 10  # past its square, the overlap grows with the root of a schema's size


def log_odds(belief: Floats) -> Floats:
    belief = belief.clip(*_BELIEF_RANGE)
    return np.asarray(np.log(belief / (1 - belief)))


def _as_rivals(pairing: Pairing) -> Floats:
    """That one match is certain says little against a second: many columns feed several."""
    level = pairing.columns
    return np.where(level.verdicts == 0, 0, sigmoid(level.odds))


def _contests(pairing: Pairing) -> list[Indices]:
    """For either column, the groups of pairs that compete for it: one for each of its parts."""
    parts = pairing.b.concepts[pairing.j], pairing.a.concepts[pairing.i]
    sides = zip((pairing.i, pairing.j), parts, pairing.wholes(), strict=True)
    return [distinct_pairs(end, part * is_whole)[2] for end, part, is_whole in sides]


def likeness(pairing: Pairing) -> Features:
    """Their odds whatever their tables, kept for the later steps."""
    odds = pairing.columns.odds.clip(*_LIKENESS_RANGE)
    leads = (odds - best_other(end, odds, NO_RIVAL) for end in _contests(pairing))
    return {"name.likeness": odds, **both_ways("rivals.likeness_lead", *leads)}


def leads(pairing: Pairing) -> Features:
    """Their lead over the other candidates of either column.

    A pair at log-odds 2, whose columns have rivals at 0 and at 3, leads by 2 and by -1.
    """
    own = pairing.columns.odds.clip(*_LEAD_RANGE)
    belief = pairing.columns.belief()
    odds = log_odds(_as_rivals(pairing))
    wholes = pairing.wholes()
    concepts = pairing.b.concepts[pairing.j], pairing.a.concepts[pairing.i]

    def lead(groups: Indices, side: int) -> Floats:
        """The parts of one whole are no rivals: `name` may match both `first` and `last`."""
        whole = wholes[side]
        rival = best_other(groups, odds, NO_RIVAL)
        if whole.any():
            plain = group_max(groups, np.where(whole, NO_RIVAL, odds), floor=NO_RIVAL)
            same_part = distinct_pairs(groups[whole], concepts[side][whole])[2]
            rival[whole] = np.maximum(
                plain[groups[whole]], best_other(same_part, odds[whole], NO_RIVAL)
            )
        return np.asarray(own - rival)

    inside = pairing.in_table
    found = both_ways("rivals.lead", lead(pairing.i, 0), lead(pairing.j, 1))
    found |= both_ways("rivals.lead_in_table", lead(inside[0], 0), lead(inside[1], 1))
    # How many other columns of the two tables match each other.
    plain = belief * pairing.without_foreign_keys
    beside = group_sum(pairing.cells, plain)[pairing.cells] + plain
    beside -= sum(group_sum(groups, plain)[groups] for groups in inside)
    found["tables.beside"] = np.sqrt(beside.clip(0, _MOST_MATCHES_BESIDE))
    return found


def contest(pairing: Pairing) -> Features:
    """How many like columns of their tables have found a match elsewhere.

    Two tables of people share names and phones without being about the same people.
    """
    belief, alike = _as_rivals(pairing), sigmoid(pairing.columns.features["name.likeness"])
    rival = np.maximum(*(best_other(end, belief) for end in (pairing.i, pairing.j)))
    lost = alike * (rival - belief).clip(min=0)
    others = group_sum(pairing.cells, lost)[pairing.cells] - lost
    return {"tables.uncontested": -np.sqrt(others.clip(0, _MOST_MATCHES_LOST))}


def shares(pairing: Pairing) -> Features:
    """Their share of either column's odds, whatever the scale of those."""
    odds = np.exp(pairing.columns.odds.clip(*_SHARE_RANGE))
    found = (
        np.log(odds / group_sum(end, odds)[end]).clip(min=_LEAST_LOG_SHARE)
        for end in _contests(pairing)
    )
    return both_ways("rivals.share", *found)


def shortfall(pairing: Pairing) -> Features:
    """How far all odds must rise for the smaller schema to have its usual share of counterparts.

    Schemas on one topic have something in common, even where their words hardly agree.
    """
    odds = pairing.columns.odds
    best = min(
        (group_max(end, odds, floor=_SHARE_RANGE[0]) for end in (pairing.i, pairing.j)), key=len
    )
    usual = _USUAL_SHARE * min(len(best), _USUAL_OVERLAP * len(best) ** 0.5)
    rise = np.interp(usual, sigmoid(best + _RISES[:, None]).sum(1), _RISES)
    topic = pairing.tables.features["tables.topic"][0]
    return {"tables.shortfall": np.full(len(odds), rise * topic, np.float32)}


def overlap(pairing: Pairing) -> Features:
    """The share of either schema's columns that seem to have a match.

    Where nearly all do, as in a renamed copy, even a weak best candidate is likely right.
    """
    belief = sigmoid(pairing.columns.odds)
    shares = (group_max(end, belief).mean() for end in (pairing.i, pairing.j))
    return both_ways("tables.overlap", *(np.full(len(belief), s, np.float32) for s in shares))
