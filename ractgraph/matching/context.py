"""Evidence from the rest of the two schemas: aligned tables, joins, and rival candidates."""

import numpy as np

from ractgraph.matching.local import Features, both_ways, known
from ractgraph.matching.pairing import Pairing
from ractgraph.matching.sparse import best_other, group_max, group_sum
from ractgraph.problem import Floats, Indices
from ractgraph.ract.network import sigmoid

_NO_RIVAL = -7.0  # log-odds
_RISES = np.linspace(0, 5, 21)
_USUAL_OVERLAP = 10  # past its square, the overlap grows with the root of a schema's size


def log_odds(belief: Floats) -> Floats:
    belief = belief.clip(1e-4, 1 - 1e-3)
    return np.asarray(np.log(belief / (1 - belief)))


def _lead(name: str, ends: tuple[Indices, Indices], values: Floats, floor: float) -> Features:
    return both_ways(name, *(values - best_other(end, values, floor) for end in ends))


def _standing(ends: tuple[Indices, Indices], values: Floats) -> Floats:
    """Above or below the usual for either end, in deviations."""
    usual = sum((group_sum(end, values) / np.bincount(end).clip(min=1))[end] for end in ends) / 2
    return np.asarray((values - usual) / (values.std() + 0.03), np.float32).clip(-3, 4)


def _in_table(pairing: Pairing) -> tuple[Indices, Indices]:
    """Groups of the pairs that share a column on one side and a table on the other."""
    a, b = pairing.a, pairing.b
    codes = (
        pairing.i * b.table_count + b.hosts[pairing.j],
        pairing.j * a.table_count + a.hosts[pairing.i],
    )
    forward, backward = (np.unique(code, return_inverse=True)[1] for code in codes)
    return forward, backward


def shared_columns(pairing: Pairing) -> Features:
    """For pairs of tables: how many of their columns seem to match."""
    grid, belief, count = pairing.grid, pairing.columns.belief(), len(pairing.grid.s)
    plain = ~(pairing.a.foreign[pairing.i] | pairing.b.foreign[pairing.j])
    masses, shares = [], []
    for groups, layout, tables in zip(
        _in_table(pairing), (pairing.a, pairing.b), (grid.s, grid.t), strict=True
    ):
        cells = np.zeros(groups.max() + 1, np.int64)
        cells[groups] = pairing.cells
        mass = group_sum(cells, group_max(groups, belief), count)
        shares.append(np.sqrt(mass / np.diff(layout.starts)[tables], dtype=np.float32))
        masses.append(group_sum(cells, group_max(groups, belief * plain), count))
    mass = np.sqrt(np.minimum(*masses))
    ends, own = (grid.s, grid.t), pairing.tables.features
    return {
        **both_ways("tables.cover", *shares),
        "tables.shared": mass.clip(max=3),
        **_lead("tables.cover_lead", ends, shares[0] + shares[1], 0),
        **_lead("tables.document_lead", ends, own["tables.document"], 0),
        **_lead("tables.about_lead", ends, own["tables.about"], 0),
        "tables.document_standing": _standing(ends, own["tables.document"]),
        "tables.cover_standing": _standing(ends, shares[0] + shares[1]),
    }


def _relatedness(pairing: Pairing, belief: Floats) -> Features:
    """Whether the schemas are about the same things at all."""
    grid = pairing.grid
    overall = [np.full(len(belief), group_max(end, belief).mean()) for end in (grid.s, grid.t)]
    return both_ways("tables.related", *overall)


def _shortfall(
    pairing: Pairing, ends: tuple[Indices, Indices], odds: Floats, share: float
) -> Floats:
    """How far all odds must rise for the smaller schema to have its usual share of counterparts.

    Schemas on one topic have something in common, even where their words hardly agree.
    """
    best = min((group_max(end, odds, floor=-20) for end in ends), key=len)
    usual = share * min(len(best), _USUAL_OVERLAP * len(best) ** 0.5)
    rise = np.interp(usual, sigmoid(best + _RISES[:, None]).sum(1), _RISES)
    return np.full(len(odds), rise * pairing.tables.features["tables.topic"][0], np.float32)


def expectation(pairing: Pairing) -> Features:
    """For pairs of columns."""
    return {
        "tables.shortfall": _shortfall(pairing, (pairing.i, pairing.j), pairing.columns.odds, 0.4)
    }


def neighbours(pairing: Pairing) -> Features:
    """For pairs of tables: whether their parents and their children are aligned too."""
    grid, belief = pairing.grid, pairing.tables.belief()
    child, parent = grid.joint_moves
    found = _lead("tables.lead", (grid.s, grid.t), log_odds(belief), _NO_RIVAL)
    found["tables.shortfall"] = _shortfall(pairing, (grid.s, grid.t), pairing.tables.odds, 0.6)
    roles = {
        "parents": (child, parent, pairing.a.children, pairing.b.children),
        "children": (parent, child, pairing.a.parents, pairing.b.parents),
    }
    for role, (here, there, in_a, in_b) in roles.items():
        x = np.bincount(in_a, minlength=pairing.a.table_count)[grid.s]
        y = np.bincount(in_b, minlength=pairing.b.table_count)[grid.t]
        support = np.minimum(group_sum(here, belief[there], len(belief)), np.minimum(x, y))
        found[f"keys.{role}"] = known(support / np.sqrt(x * y + 1), x * y > 0)
        found[f"keys.best_{role}"] = group_max(here, belief[there], len(belief))
        found[f"keys.{role}_alike"] = ((np.minimum(x, y) + 1) / (np.maximum(x, y) + 1)).astype(
            np.float32
        )
    return found | _relatedness(pairing, belief)


def alignment(pairing: Pairing) -> Features:
    """For pairs of columns: how their tables, and the tables that they identify, are aligned."""
    grid, cells, belief = pairing.grid, pairing.cells, pairing.tables.belief()
    taken = [group_max(end, belief)[end] for end in (grid.s, grid.t)]
    # A table that has no counterpart of its own is the likelier to be a part of its neighbour's.
    free = 1 - np.minimum(*taken)
    lookup = grid.upward(belief)
    detail = grid.downward(belief)
    far = grid.upward(lookup)
    reach = np.maximum.reduce([belief, lookup * free, detail * free, far * free * 0.8])
    x, y = pairing.a.entities[pairing.i], pairing.b.entities[pairing.j]
    entity_cells = grid.locate(x, y)
    keys = (x >= 0) & (y >= 0)
    entity = np.where(entity_cells >= 0, belief[entity_cells], 0)
    by_cell = {
        "tables.aligned": belief,
        "tables.aligned_odds": log_odds(belief),
        "tables.lookup": lookup * free,
        "tables.detail": detail * free,
        "tables.far_lookup": far * free,
        "tables.joined": np.maximum(lookup, detail),
        "tables.reach": log_odds(reach),
        "tables.free": free,
        **_relatedness(pairing, belief),
    }
    for name in (
        "tables.name",
        "tables.shared",
        "tables.poles_fit",
        "tables.cover_most",
        "tables.topic",
    ):
        by_cell[name] = pairing.tables.features[name]
    return {name: values[cells] for name, values in by_cell.items()} | {
        "keys.entity": known(entity, keys),
        "keys.entity_odds": known(log_odds(entity), keys),
        "keys.entity_and_table": known(entity * reach[cells], keys),
    }


def likeness(pairing: Pairing) -> Features:
    """For pairs of columns: their odds whatever their tables, kept for the later steps."""
    return {"name.likeness": pairing.columns.odds.clip(-8, 5)}


def rivals(pairing: Pairing) -> Features:
    """For pairs of columns: their lead over the other candidates of either column."""
    own = pairing.columns.odds.clip(-9, 7)
    belief = pairing.columns.belief()
    odds = log_odds(belief)
    wholes = pairing.wholes()
    concepts = pairing.b.concepts[pairing.j], pairing.a.concepts[pairing.i]

    def lead(groups: Indices, side: int) -> Floats:
        """The parts of one whole are no rivals to each other."""
        whole = wholes[side]
        rival = best_other(groups, odds, _NO_RIVAL)
        if whole.any():
            plain = group_max(groups, np.where(whole, _NO_RIVAL, odds), floor=_NO_RIVAL)
            same_part = np.unique(groups[whole] * 64 + concepts[side][whole], return_inverse=True)[
                1
            ]
            rival[whole] = np.maximum(
                plain[groups[whole]], best_other(same_part, odds[whole], _NO_RIVAL)
            )
        return own - rival

    inside = _in_table(pairing)
    found = both_ways("rivals.lead", lead(pairing.i, 0), lead(pairing.j, 1))
    found |= both_ways("rivals.lead_in_table", lead(inside[0], 0), lead(inside[1], 1))
    plain = belief * ~(pairing.a.foreign[pairing.i] | pairing.b.foreign[pairing.j])
    beside = group_sum(pairing.cells, plain)[pairing.cells] + plain
    beside -= sum(group_sum(groups, plain)[groups] for groups in inside)
    found["tables.beside"] = np.sqrt(beside.clip(0, 9))
    return found
