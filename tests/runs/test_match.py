import shutil
import threading

import pytest

import ractgraph
from ractgraph import MatchOptions, RactgraphError
from ractgraph.matching.encoding.runtimes import SMALL_ENCODER
from ractgraph.overlap import containment, keep_comparable_sketches
from ractgraph.runs.demo import FOLDER
from ractgraph.store import runs
from tests.support import ERP, QUICK, SHOP, ask, dictionary, everything, pair, scores, statuses

RACT = MatchOptions(method="ract", encoder=SMALL_ENCODER, epochs=3, folds=2)


def directions(graph, edge):
    return ask(graph, f"MATCH (a)-[:{edge}]->(b) RETURN a.schema, b.schema")


def test_match_writes_rankings_matches_and_a_run(matched):
    assert (
        statuses(matched)[pair("shop.customers.email", "erp.client.email_address")] == "suggested"
    )
    both = {("shop", "erp"), ("erp", "shop")}
    assert directions(matched, "CANDIDATE") == directions(matched, "PREDICTED_TABLE") == both
    ranks = ask(matched, "MATCH ({uid: 'shop.orders.total'})-[r:CANDIDATE]->() RETURN r.rank")
    assert ranks == {(rank,) for rank in range(1, 7)}
    assert ask(matched, "MATCH (r:Run) RETURN r.method, r.encoder, r.state") == {
        ("cosine", SMALL_ENCODER, "done")
    }


@pytest.mark.parametrize("options", [RACT, MatchOptions()], ids=lambda options: options.method)
def test_a_second_run_gives_the_same_scores_and_duplicates_nothing(graph, files, options):
    ractgraph.match(graph, *files, options=options)
    first = scores(graph)
    assert ractgraph.match(graph, *reversed(files), options=options).reused
    for cache in ("embeddings", "models"):
        shutil.rmtree(graph.settings.home / cache)
    ask(graph, "MATCH ()-[r:CANDIDATE]->() WITH r LIMIT 1 DELETE r")
    assert not ractgraph.match(graph, *files, options=options).reused
    assert scores(graph) == first


def test_a_large_run_is_staged_and_lands_the_same(matched, monkeypatch):
    first = scores(matched)
    monkeypatch.setattr(runs, "_EDGES_IN_ONE_TRANSACTION", 0)
    monkeypatch.setattr(runs, "_EDGES_PER_BATCH", 12)
    assert not ractgraph.match(matched, options=QUICK.model_copy(update={"seed": 1})).reused
    assert scores(matched) == first


def test_an_interrupted_run_is_never_read_and_is_cleared_away(matched, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    before, candidates = everything(matched), ractgraph.candidates(matched)
    with monkeypatch.context() as patch:
        patch.setattr(runs, "_EDGES_IN_ONE_TRANSACTION", 0)
        patch.setattr(runs, "_swap", interrupt)
        with pytest.raises(KeyboardInterrupt):
            ractgraph.match(matched, options=RACT)
    assert everything(matched) != before
    assert ractgraph.candidates(matched) == candidates
    assert ractgraph.match(matched, options=QUICK).reused
    assert everything(matched) == before


def test_a_run_replaces_only_the_pairs_that_it_covers(matched, tmp_path):
    first = ractgraph.matches(matched, "shop", "erp")
    ractgraph.match(matched, dictionary(tmp_path, "crm", SHOP), target="erp", options=QUICK)
    assert ractgraph.matches(matched, "shop", "erp") == first
    assert directions(matched, "CANDIDATE") == {("shop", "erp"), ("erp", "shop"), ("crm", "erp")}
    ractgraph.match(matched, "shop", target="erp", options=QUICK)
    assert directions(matched, "CANDIDATE") == {("shop", "erp"), ("crm", "erp")}


def test_train_writes_tables_and_leaves_a_match_alone(matched, tmp_path):
    before = scores(matched)
    ractgraph.ingest(matched, "crm", dictionary(tmp_path, "crm", ERP))
    ractgraph.train(matched, options=RACT)
    added = [row for row in scores(matched) if row not in before]
    assert len(scores(matched)) == len(before) + len(added)
    assert {row[1] for row in added} == {"PREDICTED_TABLE"}
    assert all(0 <= p.probability <= 1 for p in ractgraph.predicted_tables(matched, "crm"))


@pytest.mark.parametrize("method", ["graph", "ract", "rematch", "cosine"])
def test_one_column_tables_without_keys_match(graph, tmp_path, method):
    a = dictionary(tmp_path, "a", {"person": ["email"]})
    b = dictionary(tmp_path, "b", {"person": ["email"], "ship": ["tonnage"]})
    options = MatchOptions(method=method, encoder=SMALL_ENCODER, epochs=2)
    found = ractgraph.match(graph, a, b, options=options).matches
    assert [(m.source_uid, m.target_uid) for m in found] == [("a.person.email", "b.person.email")]


def test_a_name_of_another_origin_is_refused_before_any_write(matched, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    others = [dictionary(tmp_path / "elsewhere", name, ERP) for name in ("new", "shop")]
    before = everything(matched)
    with pytest.raises(RactgraphError, match="NAME=SOURCE"):
        ractgraph.match(matched, *others, options=QUICK)
    assert everything(matched) == before
    result = ractgraph.match(matched, "shop", f"second={others[1]}", options=QUICK)
    assert result.run.schemas == ["second", "shop"]


def test_sketches_under_another_key_count_as_unknown(settings, tmp_path, caplog):
    elsewhere = settings.model_copy(update={"home": tmp_path})
    homes = {"a": settings, "b": settings, "c": elsewhere}
    schemas = [ractgraph.read_schema(FOLDER / "shop.csv", name=n, settings=homes[n]) for n in homes]
    keep_comparable_sketches(schemas)
    a, b, c = (schema.columns()[1].profile for schema in schemas)
    assert (containment(a, b), containment(a, c)) == (1, None)
    assert "c was ingested under another sketch.key" in caplog.text


def test_twenty_schemas_match_at_once(graph, tmp_path):
    files = [dictionary(tmp_path, f"s{n}", (SHOP, ERP)[n % 2]) for n in range(20)]
    found = ractgraph.match(graph, *files).matches
    assert len({(m.source_schema, m.target_schema) for m in found}) == 190


def test_too_many_columns_are_refused(graph, files, monkeypatch):
    monkeypatch.setattr("ractgraph.runs.pipeline.MAX_COLUMNS", 11)
    with pytest.raises(RactgraphError, match="12 columns"):
        ractgraph.match(graph, *files, options=QUICK)
    assert everything(graph) == []


def test_damaged_caches_are_made_again(graph, files):
    ractgraph.match(graph, *files, options=RACT)
    first = scores(graph)
    for file in [*graph.settings.home.glob("embeddings/*"), *graph.settings.home.glob("models/*")]:
        file.write_bytes(b"damaged" * 5000)
    ask(graph, "MATCH ()-[r:CANDIDATE]->() DELETE r")
    ractgraph.match(graph, options=RACT)
    assert scores(graph) == first


def test_explain_gives_weights_and_the_runner_up(graph, files):
    ractgraph.match(graph, *files)
    (found,) = ractgraph.explain(graph, "SHOP.customers.email")
    assert (found.target_uid, found.status) == ("erp.client.email_address", "suggested")
    assert found.evidence[0].weight > 0
    assert found.runner_up_score < found.score
    with pytest.raises(RactgraphError, match=r"Did you mean shop\.customers\.email"):
        ractgraph.explain(graph, "shop.customers.emial")


def test_the_worker_rematches_after_a_decision_in_cypher(matched):
    stop = threading.Event()
    timer = threading.Timer(120, stop.set)
    timer.start()
    ask(matched, "MATCH ({name: 'email'})-[m:MATCHES]-() SET m.status = 'rejected'")
    result = next(ractgraph.watch(matched, stop))
    timer.cancel()
    assert result.run.method == "cosine"
    assert statuses(matched)[pair("shop.customers.email", "erp.client.email_address")] == "rejected"


def test_a_cluster_gives_the_same_results(graph, files, tmp_path):
    from distributed import LocalCluster

    ractgraph.match(graph, *files)
    local = scores(graph)
    ask(graph, "MATCH ()-[r:CANDIDATE]->() DELETE r")
    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster:
        changed = {"scheduler": cluster.scheduler_address, "home": tmp_path / "empty"}
        with ractgraph.connect(graph.settings.model_copy(update=changed)) as remote:
            assert not ractgraph.match(remote).reused
        assert cluster.scheduler.n_tasks > 0
    assert scores(graph) == local
