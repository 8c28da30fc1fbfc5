import json
import subprocess
import sys

import pytest

import ractgraph
from ractgraph import RactgraphError
from tests.support import ERP, QUICK, QUICK_FLAGS, SHOP, dictionary, everything

HEADER = "source_schema,source_table,source_column,target_schema,target_table,target_column,kind\n"


def test_eval_splits_by_kind_and_leaves_the_graph_alone(graph, tmp_path):
    files = dictionary(tmp_path, "shop", SHOP), dictionary(tmp_path, "erp", ERP)
    ractgraph.match(graph, *files, options=QUICK)
    before = everything(graph)
    (tmp_path / "matches.csv").write_text(
        HEADER + "shop,customers,email,erp,client,email_address,direct\n"
        "shop,orders,total,erp,client,town,contextual\n"
    )
    found = ractgraph.evaluate(graph, tmp_path, QUICK, seeds=2)
    assert (found.mean["hit@1"], found.mean["recall@10"], found.deviation["mrr"]) == (0.5, 1, 0)
    assert [found.by_kind[kind]["hit@1"] for kind in ("direct", "contextual")] == [1, 0]
    assert everything(graph) == before

    (tmp_path / "matches.csv").write_text(HEADER + "shop,orders,gone,erp,client,town,\n")
    with pytest.raises(RactgraphError, match="line 2"):
        ractgraph.evaluate(graph, tmp_path, QUICK)


@pytest.mark.parametrize("name", ["retail", "imdb-sakila"])
def test_eval_agrees_with_the_reference_scorer(cli, shared, tmp_path, name):
    scenario = shared / "data/scenarios" / name
    ours = json.loads(cli("eval", scenario, *QUICK_FLAGS, "--json").stdout)["mean"]
    cli("match", *(f for f in scenario.glob("*.csv") if f.stem != "matches"), *QUICK_FLAGS)
    candidates, tables = tmp_path / "candidates.csv", tmp_path / "tables.csv"
    cli("export", "candidates", "--out", candidates)
    cli("export", "tables", "--out", tables)
    scorer = [sys.executable, shared / "tools/score.py", scenario, candidates, "--tables", tables]
    theirs = json.loads(subprocess.run(scorer, capture_output=True, check=True).stdout)
    assert {metric: round(ours[metric], 3) for metric in theirs} == theirs


def test_the_shipped_scorer_keeps_its_floor_on_a_real_scenario(graph, shared):
    """A guard against changes to the evidence, not a measure: the scorer has seen this domain."""
    figures = ractgraph.evaluate(graph, shared / "data" / "scenarios" / "retail").mean
    assert figures["mrr"] >= 0.89 and figures["f1"] >= 0.65
