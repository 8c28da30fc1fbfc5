"""What people's decisions teach about the pairs that they leave open.

Each feature is 0 for a pair that no decision has anything to do with.
"""

from collections.abc import Callable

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
)
from ractgraph.matching.graph.alignment import LONGEST_CHAIN
from ractgraph.matching.graph.evidence import Features
from ractgraph.matching.graph.pairing import Pairing
from ractgraph.matching.graph.rivalry import log_odds
from ractgraph.matching.table_model.network import sigmoid

_DOUBT = 1  # added to a group's number of decisions, so that one of them teaches half
# These get many decisions, whose errors must cancel out where the scores were right on average.
_WIDE_GROUPS = ("all", "tables", "table", "second_matches")
_MOST_TELLING = 256  # of the decisions, that are compared with every pair by their names
_NEARNESS = 3  # a cosine to this power is how far one name's lesson holds for another
_SUREST_AGAINST = -10  # log-odds
_MOST_BY_PLACEMENT = 0.9  # to name a column's table is not to name its match


def _in_group(ids: Indices, decided: Indices, lessons: Floats) -> Floats:
    """For each pair, the sums of the lessons of the decided pairs in its group. -1 is no group."""
    taught, groups = np.unique(ids[decided], return_inverse=True)
    sums = np.array([group_sum(groups, row) for row in lessons]) * (taught >= 0)
    return np.asarray(np.pad(sums, ((0, 0), (0, 1)))[:, find(taught, ids)])


def like_pairs(pairing: Pairing) -> Features:
    """Where the scorer was wrong about a pair, it is likely as wrong about those that are like it.

    If `orders.note ~ sale.memo` scored 0.1 and was accepted, then other pairs of `orders` and
    `sale` gain, and so does `note ~ memo` in any tables. Each group of pairs gets one correction,
    from the mean error of its decided pairs.
    """
    a, b, i, j, decided = pairing.a, pairing.b, pairing.i, pairing.j, pairing.decided
    both_keys = (a.identifies[i] >= 0) & (b.identifies[j] >= 0)
    accepted = pairing.columns.verdicts == 1
    groups = {
        "all": [np.zeros_like(i)],
        "tables": [pairing.cells],
        "names": [pair_key(a.name_ids[i], b.name_ids[j])],
        "keys": [np.where(both_keys, pair_key(a.identifies[i], b.identifies[j]), -1)],
        "name": [a.name_ids[i], b.name_ids[j]],
        "table": [a.table_of[i], b.table_of[j]],
        "column": [i, j],
        "column_and_table": list(pairing.in_table),
        # Whether this mapping gives a column several matches shows in accepted pairs' rivals.
        "second_matches": [np.where(np.bincount(e, accepted)[e] > accepted, 0, -1) for e in (i, j)],
    }
    verdicts, before = pairing.columns.verdicts[decided], pairing.before.columns.odds
    errors = verdicts - sigmoid(before[decided])
    lessons = np.array([errors.clip(min=0), errors.clip(max=0), np.ones_like(errors)])
    sums = {
        name: [_in_group(ids, decided, lessons) for ids in ways] for name, ways in groups.items()
    }
    sums["near_names"] = [_by_names(pairing, lessons)]
    found = {}
    for name, ways in sums.items():
        up, down = np.sum([own[:2] / (_DOUBT + own[2]) for own in ways], axis=0)
        if name in _WIDE_GROUPS:
            found[f"others.{name}"] = up + down
            continue
        found[f"others.{name}_up"], found[f"others.{name}_down"] = up, down
        # A lesson counts for more where the scorer is surer of the opposite.
        found[f"others.{name}_far_up"] = up * -before.clip(_SUREST_AGAINST, 0)
        found[f"others.{name}_far_down"] = down * before.clip(min=0)
    return found


def _by_names(pairing: Pairing, lessons: Floats) -> Floats:
    """For each pair, the sums of the decided pairs' lessons, as far as their names are alike."""
    telling = np.argsort(lessons[1] - lessons[0], kind="stable")[:_MOST_TELLING]
    x, y = (
        (names @ names[end[pairing.decided[telling]]].T).clip(min=0) ** _NEARNESS
        for names, end in zip(pairing.names, (pairing.i, pairing.j), strict=True)
    )
    return np.array([cosines(x * row[telling], y, pairing.i, pairing.j) for row in lessons])


def _has(ids: Indices, members: Flags) -> Floats:
    """For each pair, whether its group has a member other than itself."""
    return np.asarray(np.bincount(ids, members)[ids] > members, np.float32)


def taken(pairing: Pairing) -> Features:
    """Whether their columns, or their tables, have an accepted counterpart already."""
    accepted = pairing.columns.verdicts == 1
    ends, inside = (pairing.i, pairing.j), pairing.in_table
    found = {
        "others.column_free": -_has(ends[0], accepted) - _has(ends[1], accepted),
        "others.column_free_in_table": -_has(inside[0], accepted) - _has(inside[1], accepted),
    }
    return found | {name: values[pairing.cells] for name, values in of_tables(pairing).items()}


def of_tables(pairing: Pairing) -> Features:
    """For pairs of tables: the decisions on their columns."""
    grid, verdicts, count = pairing.grid, pairing.columns.verdicts, len(pairing.grid.s)
    plain = pairing.without_foreign_keys
    matches = np.log1p(group_sum(pairing.cells, (verdicts == 1) * (1 + plain) / 2, count))
    belief = sigmoid(pairing.before.columns.odds)
    refused = group_sum(pairing.cells, (verdicts == 0) * belief, count)
    refused /= _DOUBT + group_sum(pairing.cells, belief, count)
    ends = grid.s, grid.t
    return {
        "others.tables_with_matches": matches * sigmoid(-pairing.before.tables.odds),
        "others.tables_not_refuted": -refused * (matches == 0),
        "others.tables_not_outdone": (matches == 0) * -sum(group_max(e, matches)[e] for e in ends),
    }


def agreement(pairing: Pairing) -> Features:
    return {"agree": pairing.columns.features["others.agree"]}


def change_in(gather: Callable[[Pairing], Features], kind: str) -> Callable[[Pairing], Features]:
    """How far some evidence has moved from what it was before the corrections began."""

    def changes(pairing: Pairing) -> Features:
        before = gather(pairing.before)
        return {
            f"{kind}.{name}_change": np.nan_to_num(values - before[name])
            for name, values in gather(pairing).items()
        }

    return changes


def outside_accepted_tables(pairing: Pairing) -> Floats:
    """For each pair of columns, 1 if a person has given one of its tables another counterpart.

    It is 0 where joins lead from the accepted pair to this one, as to a lookup table.
    """
    grid, paired = pairing.grid, (pairing.tables.verdicts == 1).astype(np.float32)
    if not paired.any():
        return np.zeros(len(pairing.cells), np.float32)
    has_partner = np.maximum(*(group_max(end, paired)[end] for end in (grid.s, grid.t)))
    reached = np.max([paired, grid.chained(paired, LONGEST_CHAIN), grid.downward(paired)], axis=0)
    return np.asarray(has_partner * (1 - reached))[pairing.cells]


def favour_accepted_tables(pairing: Pairing) -> None:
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
            level.shift("others", gain.clip(min=0) * np.isin(pair_key(*ends), pair_key(*accepted)))
