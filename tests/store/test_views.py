import random

import networkx
import pytest

from ractgraph.matching.table_model.augmentation import augment
from ractgraph.model.schema import Column, ForeignKey, Schema, Table
from ractgraph.runs.evaluation.scenario import load_scenario
from ractgraph.store.views import trial_views
from tests.support import everything

# Table 1 of the RACT paper, from depth 2 on.
DIRECTED = {
    "co_oracle": [(16, 156), (18, 192), (18, 192), (18, 192)],
    "classicmodels": [(15, 173), (20, 299), (23, 403), (24, 445)],
    "tpch": [(16, 180), (23, 337), (26, 417), (27, 457)],
    "sakila": [(36, 312), (52, 583), (60, 753), (64, 852)],
}
UNDIRECTED = {
    "co_oracle": [25, 45, 49, 49, 49, 49],
    "classicmodels": [22, 36, 48, 56, 62, 64],
    "tpch": [24, 44, 58, 64, 64, 64],
    "sakila": [55, 101, 145, 187, 211, 221],
}


def test_the_views_are_those_of_the_paper(graph, shared):
    schemas = load_scenario(shared / "data/scenarios/retail").schemas
    for depth in range(2, 6):
        for name, views in trial_views(graph, schemas.values(), "directed", depth).items():
            columns = len(augment([schemas[name]], [views], 0.5))
            assert (len(views), columns) == DIRECTED[name][depth - 2]
    for depth in range(2, 8):
        for name, views in trial_views(graph, schemas.values(), "undirected", depth).items():
            assert len(views) == UNDIRECTED[name][depth - 2]
    assert everything(graph) == []


@pytest.mark.parametrize("seed", range(6))
def test_there_is_one_shortest_path_for_each_pair_in_reach(graph, seed):
    draw = random.Random(seed)
    keys = [(draw.randrange(8), draw.randrange(8)) for _ in range(12)]
    tables = [Table(name=f"t{i}", columns=[Column(name="c")]) for i in range(8)]
    for child, parent in keys:
        key = ForeignKey(columns=["c"], ref_table=f"t{parent}", ref_columns=["c"])
        tables[child].foreign_keys.append(key)
    arrows = networkx.DiGraph(keys)
    arrows.add_nodes_from(range(8))
    walks = {"inverse": arrows, "directed": arrows.reverse(), "undirected": arrows.to_undirected()}
    depth = seed % 4 + 1
    for direction, walk in walks.items():
        views = trial_views(graph, [Schema(name="s", tables=tables)], direction, depth)["s"]
        distances = networkx.all_pairs_shortest_path_length(walk, depth - 1)
        expected = [(a, b, hops) for a, reach in distances for b, hops in reach.items()]
        assert sorted((view[0], view[-1], len(view) - 1) for view in views) == sorted(expected)
        assert all(networkx.is_path(walk, view) for view in views)
