"""Evidence from the alignment of tables, by their columns and along their joins."""

import numpy as np

from ractgraph.matching.graph.evidence import Features, both_ways, known
from ractgraph.matching.graph.pairing import Pairing
from ractgraph.matching.graph.rivalry import NO_RIVAL, log_odds
from ractgraph.matching.problem import Floats, Indices
from ractgraph.matching.sparse import best_other, group_max, group_sum


def _lead(name: str, ends: tuple[Indices, Indices], values: Floats, floor: float) -> Features:
    return both_ways(name, *(values - best_other(end, values, floor) for end in ends))


def _standing(ends: tuple[Indices, Indices], values: Floats) -> Floats:
    """Above or below the usual for either end, in deviations."""
    usual = sum((group_sum(end, values) / np.bincount(end).clip(min=1))[end] for end in ends) / 2
    return np.asarray((values - usual) / (values.std() + 0.03), np.float32).clip(-3, 4)


def shared_columns(pairing: Pairing) -> Features:
    """For pairs of tables: how many of their columns seem to match."""
    grid, belief, count = pairing.grid, pairing.columns.belief(), len(pairing.grid.s)
    plain = ~(pairing.a.foreign[pairing.i] | pairing.b.foreign[pairing.j])
    masses, shares = [], []
    for groups, layout, tables in zip(
        pairing.in_table, (pairing.a, pairing.b), (grid.s, grid.t), strict=True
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
        **_lead("tables.centred_lead", ends, own["tables.centred"], 0),
        "tables.document_standing": _standing(ends, own["tables.document"]),
        "tables.cover_standing": _standing(ends, shares[0] + shares[1]),
    }


def neighbours(pairing: Pairing) -> Features:
    """For pairs of tables: whether their parents and their children are aligned too."""
    grid, belief = pairing.grid, pairing.tables.belief()
    child, parent = grid.joint_moves
    found = _lead("tables.lead", (grid.s, grid.t), log_odds(belief), NO_RIVAL)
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
    return found


def of_tables(pairing: Pairing) -> Features:
    """For pairs of columns: how their tables, and the tables that they identify, are aligned."""
    grid, cells, belief = pairing.grid, pairing.cells, pairing.tables.belief()
    taken = [group_max(end, belief)[end] for end in (grid.s, grid.t)]
    # A table that has no counterpart of its own is the likelier to be a part of its neighbour's.
    free = 1 - np.minimum(*taken)
    lookup = grid.upward(belief)
    detail = grid.downward(belief)
    far = grid.upward(lookup)
    far = np.maximum(far, 0.8 * grid.upward(far))
    reach = np.maximum.reduce([belief, lookup * free, detail * free, far * free * 0.8])
    x, y = pairing.a.entities[pairing.i], pairing.b.entities[pairing.j]
    entity_cells = grid.locate(x, y)
    keys = (x >= 0) & (y >= 0)
    entity = np.where(entity_cells >= 0, belief[entity_cells], 0)
    by_cell = {
        "tables.aligned": belief,
        "tables.aligned_odds": log_odds(belief),
        **both_ways("tables.aligned_lead", belief - taken[0], belief - taken[1]),
        "tables.lookup": lookup * free,
        "tables.detail": detail * free,
        "tables.far_lookup": far * free,
        "tables.chain": grid.chained(belief, 3),
        "tables.joined": np.maximum(lookup, detail),
        "tables.reach": log_odds(reach),
    }
    for name in (
        "tables.name",
        "tables.shared",
        "tables.poles_fit",
        "tables.cover_most",
        "tables.topic",
        "tables.about",
        "tables.centred",
    ):
        by_cell[name] = pairing.tables.features[name]
    return {name: values[cells] for name, values in by_cell.items()} | {
        "keys.entity": known(entity, keys),
        "keys.entity_odds": known(log_odds(entity), keys),
        "keys.entity_and_table": known(entity * reach[cells], keys),
    }
