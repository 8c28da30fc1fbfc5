"""Evidence from the alignment of tables, by their columns and along their joins."""

import numpy as np

from ractgraph.matching.arrays import Floats, Indices, best_other, group_max, group_sum
from ractgraph.matching.graph.evidence import Features, both_ways, known
from ractgraph.matching.graph.pairing import Pairing
from ractgraph.matching.graph.rivalry import NO_RIVAL, log_odds

_LEAST_DEVIATION = 0.03  # below it, differences between tables are noise
_STANDING_RANGE = -3, 4
_MOST_SHARED = 3  # the root of a number of matching columns
_FAR_JOIN_DISCOUNT = 0.8
LONGEST_CHAIN = 3  # joins
_PASSED_TO_COLUMNS = (
    *("tables.name", "tables.shared", "tables.poles_fit", "tables.cover_most"),
    *("tables.topic", "tables.about", "tables.centred"),
)


def _lead(name: str, ends: tuple[Indices, Indices], values: Floats, floor: float) -> Features:
    """How far each pair of tables is ahead of the best other pair of either table."""
    return both_ways(name, *(values - best_other(end, values, floor) for end in ends))


def _standing(ends: tuple[Indices, Indices], values: Floats) -> Floats:
    """Above or below the usual for either end, in deviations."""
    usual = sum((group_sum(end, values) / np.bincount(end).clip(min=1))[end] for end in ends) / 2
    return np.asarray((values - usual) / (values.std() + _LEAST_DEVIATION), np.float32).clip(
        *_STANDING_RANGE
    )


def shared_columns(pairing: Pairing) -> Features:
    """For pairs of tables: how many of their columns seem to match.

    Each column counts with its best belief in the other table. If those of a table of four
    columns are 0.9, 0.1, 0 and 0, it is covered to the root of 1/4.
    """
    grid, belief, count = pairing.grid, pairing.columns.belief(), len(pairing.grid.s)
    plain = pairing.without_foreign_keys
    masses, shares = [], []
    for groups, layout, tables in zip(
        pairing.in_table, (pairing.a, pairing.b), (grid.s, grid.t), strict=True
    ):
        cells = np.zeros(groups.max() + 1, np.int64)
        cells[groups] = pairing.cells
        mass = group_sum(cells, group_max(groups, belief), count)
        shares.append(np.sqrt(mass / layout.widths[tables], dtype=np.float32))
        masses.append(group_sum(cells, group_max(groups, belief * plain), count))
    mass = np.sqrt(np.minimum(*masses))
    ends, own = (grid.s, grid.t), pairing.tables.features
    return {
        **both_ways("tables.cover", *shares),
        "tables.shared": mass.clip(max=_MOST_SHARED),
        **_lead("tables.cover_lead", ends, shares[0] + shares[1], 0),
        **_lead("tables.document_lead", ends, own["tables.document"], 0),
        **_lead("tables.about_lead", ends, own["tables.about"], 0),
        **_lead("tables.centred_lead", ends, own["tables.centred"], 0),
        "tables.document_standing": _standing(ends, own["tables.document"]),
        "tables.cover_standing": _standing(ends, shares[0] + shares[1]),
    }


def neighbours(pairing: Pairing) -> Features:
    """For pairs of tables: whether their parents and their children are aligned too.

    (orders, sale) gains if `orders` references `customers`, `sale` references `client`, and those
    two are believed to be counterparts.
    """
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
    """For pairs of columns: how their tables, and the tables that they identify, are aligned.

    `cities.name ~ client.town` lies in no aligned tables. But if `customers` is aligned with
    `client` and references `cities`, then `cities` is a lookup of that pair, and passes it on. A
    detail table does the same from below.
    """
    grid, cells, belief = pairing.grid, pairing.cells, pairing.tables.belief()
    taken = [group_max(end, belief)[end] for end in (grid.s, grid.t)]
    # A table that has no counterpart of its own is the likelier to be a part of its neighbour's.
    free = 1 - np.minimum(*taken)
    lookup = grid.upward(belief)
    detail = grid.downward(belief)
    far = grid.upward(lookup)
    far = np.maximum(far, _FAR_JOIN_DISCOUNT * grid.upward(far))
    reach = np.maximum.reduce(
        [belief, lookup * free, detail * free, far * free * _FAR_JOIN_DISCOUNT]
    )
    x, y = pairing.a.identifies[pairing.i], pairing.b.identifies[pairing.j]
    entity_cells = grid.locate(x, y)
    keys = (x >= 0) & (y >= 0)
    entity = np.where(entity_cells >= 0, belief[entity_cells], 0)
    is_lone = min(pairing.a.table_count, pairing.b.table_count) == 1
    by_cell = {
        "tables.aligned": belief,
        "tables.aligned_odds": log_odds(belief),
        **both_ways("tables.aligned_lead", belief - taken[0], belief - taken[1]),
        "tables.lookup": lookup * free,
        "tables.detail": detail * free,
        "tables.far_lookup": far * free,
        "tables.chain": grid.chained(belief, LONGEST_CHAIN),
        "tables.joined": np.maximum(lookup, detail),
        "tables.reach": log_odds(reach),
        # A lone table has no others to keep things apart in, so it may hold any table's columns.
        "tables.lone": np.full(len(belief), is_lone, np.float32),
    }
    by_cell |= {name: pairing.tables.features[name] for name in _PASSED_TO_COLUMNS}
    return {name: values[cells] for name, values in by_cell.items()} | {
        "keys.entity": known(entity, keys),
        "keys.entity_odds": known(log_odds(entity), keys),
        "keys.entity_and_table": known(entity * reach[cells], keys),
    }
