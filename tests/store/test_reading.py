"""A read sees one state of the graph, with hand edits recorded, and locks only where it must."""

import re
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

import ractgraph
from ractgraph.store import runs
from tests.world import cypher, load, publish, set_status, table, trade

TABLES, WIDTH = 10, 20
MAIL = "shop.people.mail", "erp.client.email"
HOLD_COMMIT_LOCK = "MATCH (graph:Meta {uid: '#graph'}) SET graph._lock = true"


def shifted(shift, score):
    """Suggests each column with the one that lies `shift` places further in the other schema."""
    return {
        (f"a.t{t}.c{c}", f"b.t{t}.c{(c + shift) % WIDTH}"): score
        for t in range(TABLES)
        for c in range(WIDTH)
    }


def written(export, graph, file):
    export(graph, file, "a", "b")
    return re.sub(r"\s+", " ", file.read_text())


@pytest.mark.parametrize("staged", [False, True], ids=["in one transaction", "staged"])
def test_a_read_beside_the_commits_of_runs_sees_one_of_them(graph, tmp_path, monkeypatch, staged):
    if staged:
        monkeypatch.setattr(runs, "_EDGES_IN_ONE_TRANSACTION", 0)
        monkeypatch.setattr(runs, "_EDGES_PER_BATCH", 200)
    tables = [table(f"t{t}", [f"c{c}" for c in range(WIDTH)]) for t in range(TABLES)]
    load(graph, a=tables, b=tables)
    readers = [
        lambda g: ractgraph.candidates(g),
        lambda g: ractgraph.matches(g),
        lambda g: ractgraph.predicted_tables(g),
        lambda g: ractgraph.query(g, "review_queue"),
        lambda g: written(ractgraph.export_report, g, tmp_path / "report.html"),
    ]
    outcomes = [shifted(0, 0.9), shifted(1, 0.6)]
    states = []
    for suggested in outcomes:
        publish(graph, suggested)
        states.append([read(graph) for read in readers])
    done = Event()

    def keep_reading(chosen):
        """The state that each read saw, or None for a mixture."""
        seen = []
        with ractgraph.connect(graph.settings) as own:
            while not done.is_set():
                for n in chosen:
                    found = readers[n](own)
                    seen.append(next((s for s in (0, 1) if states[s][n] == found), None))
        return seen

    with ThreadPoolExecutor() as pool:
        reading = [pool.submit(keep_reading, chosen) for chosen in ([0], [1, 2, 3], [0, 4])]
        try:
            for suggested in outcomes * 3:
                publish(graph, suggested)
        finally:
            done.set()
    assert {state for future in reading for state in future.result()} == {0, 1}


@pytest.mark.parametrize("fails", [False, True])
def test_work_that_a_commit_cuts_across_is_done_again(graph, fails):
    trade(graph)
    answers = []

    def count_twice(tx):
        before = tx.run("runs/signature")[0]["decisions"]
        if not answers:
            ractgraph.accept(graph, *MAIL)
        answers.append((before, tx.run("runs/signature")[0]["decisions"]))
        if fails and answers[-1] == (0, 1):
            raise KeyError
        return answers[-1]

    assert graph.read(count_twice) == (1, 1)
    assert answers == [(0, 1), (1, 1)]


def test_reading_an_unchanged_graph_takes_no_lock_and_writes_nothing(graph, tmp_path):
    trade(graph)
    ractgraph.accept(graph, *MAIL)
    with graph.driver.session() as session, ThreadPoolExecutor() as pool:
        with session.begin_transaction() as blocker:
            blocker.run(HOLD_COMMIT_LOCK).consume()
            found = pool.submit(ractgraph.mapping, graph, "shop", "erp").result(timeout=20)
            pool.submit(ractgraph.export_matches, graph, tmp_path / "m.xlsx").result(timeout=20)
            blocker.rollback()
        assert [decision.verdict for decision in found.decisions] == ["accepted"]


@pytest.mark.parametrize(
    "read",
    [
        ractgraph.schemas,
        ractgraph.predicted_tables,
        ractgraph.orphaned_decisions,
        ractgraph.browse,
        lambda graph: ractgraph.keys(graph, "shop"),
    ],
)
def test_any_read_records_a_status_that_was_set_by_hand(graph, read):
    trade(graph)
    set_status(graph, *MAIL, "accepted")
    read(graph)
    assert cypher(graph, "MATCH (d:Decision) RETURN d.verdict, d.via") == [("accepted", "cypher")]
