import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import ractgraph
from ractgraph.model.records import Decision
from ractgraph.store import decisions
from tests.support import QUICK, ask, pair, record, statuses

EMAIL = pair("shop.customers.email", "erp.client.email_address")


def test_two_matches_and_a_stream_of_decisions_lose_nothing(matched):
    mapping = ractgraph.mapping(matched, "shop", "erp")
    pairs = list(product(mapping.source.column_uids(), mapping.target.column_uids()))[::2]

    def rematch(first_seed):
        with ractgraph.connect(matched.settings) as graph:
            for seed in range(first_seed, first_seed + 4):
                ractgraph.match(graph, options=QUICK.model_copy(update={"seed": seed}))

    with ThreadPoolExecutor() as pool:
        running = [pool.submit(rematch, seed) for seed in (10, 20)]
        for a, b in pairs:
            record(matched, [Decision(source_uid=a, target_uid=b, verdict="accepted")])
        for future in running:
            future.result()
    accepted = {ends for ends, status in statuses(matched).items() if status == "accepted"}
    assert accepted == {pair(a, b) for a, b in pairs}
    assert len(ask(matched, "MATCH ()-[r:CANDIDATE]->() RETURN r.run")) == 1


def test_a_status_that_is_being_set_survives_a_run_that_drops_the_pair(matched):
    nothing = QUICK.model_copy(update={"threshold": 1.0})
    with matched.driver.session() as session, ThreadPoolExecutor() as pool:
        person = session.begin_transaction()
        person.run("MATCH ({name: 'email'})-[m:MATCHES]-() SET m.status = 'accepted'").consume()
        running = pool.submit(ractgraph.match, matched, options=nothing)
        blocked = "SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked' RETURN 1"
        while not (running.done() or ask(matched, blocked)):
            time.sleep(0.05)
        person.commit()
        running.result()
    assert statuses(matched) == {EMAIL: "accepted"}
    assert [d.via for d in matched.read(decisions.history)] == ["cypher"]


def test_the_lock_of_a_killed_writer_frees_itself(graph, files):
    holder = (
        "import time, ractgraph\n"
        "with ractgraph.connect() as graph, graph.writer():\n"
        "    print('held', flush=True); time.sleep(600)"
    )
    with (
        subprocess.Popen([sys.executable, "-c", holder], stdout=subprocess.PIPE) as process,
        ThreadPoolExecutor() as pool,
    ):
        assert process.stdout.readline() == b"held\n"
        waiting = pool.submit(ractgraph.ingest, graph, "shop", files[0])
        time.sleep(1)
        done_early = waiting.done()
        process.kill()
        assert waiting.result().first
    assert not done_early


def test_threads_that_share_a_connection_write_in_turn(graph):
    inside, most = [], []

    def write(n):
        with graph.writer(), graph.writer():
            inside.append(n)
            time.sleep(0.1)
            most.append(len(inside))
            inside.remove(n)

    with ThreadPoolExecutor() as pool:
        list(pool.map(write, range(4)))
    assert most == [1, 1, 1, 1]


def test_matches_on_a_shared_connection_leave_one_whole_run(matched):
    def rematch(seed):
        return ractgraph.match(matched, options=QUICK.model_copy(update={"seed": seed})).run

    with ThreadPoolExecutor() as pool:
        edges = {run.id: run.edges for run in pool.map(rematch, range(1, 5))}
    left = "MATCH ()-[r:CANDIDATE|PREDICTED_TABLE|MATCHES]->() RETURN r.run, count(r)"
    [(run, count)] = ask(matched, left)
    assert edges[run] == count
