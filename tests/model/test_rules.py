"""Which pairs a decision rules out: the rule, and every other form of it, on random decisions."""

from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

import ractgraph
from ractgraph import MatchOptions, RactgraphError, Schema, Settings
from ractgraph.matching.encoding.runtimes import SMALL_ENCODER
from ractgraph.matching.methods import matcher
from ractgraph.matching.problem import Problem
from ractgraph.matching.resources import Resources
from ractgraph.model.records import standing
from ractgraph.model.rules import Rulings
from ractgraph.store import decisions, queries
from tests.support import decision, record
from tests.world import cypher, load, publish, statuses, table

TABLES = {
    "l": [table("people", "email city"), table("orders", "total")],
    "r": [table("client", "email_address"), table("sale", "town amount")],
}
SCHEMAS = {name: Schema(name=name, tables=tables) for name, tables in TABLES.items()}
LEFT, RIGHT = (schema.column_uids() for schema in SCHEMAS.values())
PAIRS = list(product(LEFT, RIGHT))

left_ends, right_ends = (
    st.sampled_from([*schema.column_uids(), *schema.table_uids()]) for schema in SCHEMAS.values()
)
ends = st.tuples(left_ends, right_ends).flatmap(st.permutations)
no_matches = st.sampled_from([*product(LEFT, "r"), *product(RIGHT, "l")])
verdicts = st.sampled_from(["accepted", "rejected", "rejected", "cleared"])
histories = st.lists(
    st.builds(lambda pair, verdict: decision(*pair, verdict), ends, verdicts)
    | st.builds(lambda pair: decision(*pair, "no_match"), no_matches),
    min_size=1,
    max_size=6,
)
on_a_graph = settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])


def ruled_out(history):
    rulings = Rulings(history)
    return {pair for pair in PAIRS if rulings.ruling_out(*pair)}


def start_afresh(graph, suggested, candidates=None):
    cypher(graph, "MATCH (n) DETACH DELETE n")
    load(graph, **TABLES)
    publish(graph, suggested, candidates)


@given(histories)
def test_the_rule(history):
    latest = {frozenset((d.source_uid, d.target_uid)): d.verdict for d in history}

    def covers(pair_of_ends, pair):
        return all(any(f"{uid}.".startswith(f"{end}.") for uid in pair) for end in pair_of_ends)

    assert ruled_out(history) == {
        pair
        for pair in PAIRS
        if latest.get(frozenset(pair)) != "accepted"
        and any(covers(e, pair) and v in ("rejected", "no_match") for e, v in latest.items())
    }


@given(histories)
def test_the_methods_arrays_follow_it_both_ways(history):
    feedback = Problem(SCHEMAS, [], {}, standing(history)).feedback
    i, j = np.indices((len(LEFT), len(RIGHT))).reshape(2, -1)
    for flags in (feedback["l", "r"].ruled_out(i, j), feedback["r", "l"].ruled_out(j, i)):
        assert {pair for pair, flag in zip(PAIRS, flags, strict=True) if flag} == ruled_out(history)


@pytest.mark.parametrize("method", ["graph", "hybrid", "cosine"])
@settings(max_examples=25)
@given(histories)
@example([decision("l.people.email", "r.sale", "accepted")])
def test_every_method_suggests_open_pairs_only_and_zeroes_no_other(method, history):
    options = MatchOptions(method=method, encoder=SMALL_ENCODER, threshold=0)
    views = {name: [(0,), (1,)] for name in SCHEMAS}
    problem = Problem(SCHEMAS, list(permutations(SCHEMAS)), views, standing(history))
    outcome = matcher(options).run(problem, options, Resources(Settings()))
    suggested = {(LEFT[s.source], RIGHT[s.target]) for s in outcome.suggestions["l", "r"]}
    closed = ruled_out(history)
    assert not suggested & closed
    assert suggested or len(closed) == len(PAIRS)
    ranking = outcome.rankings["l", "r"]
    zeroed = {
        (LEFT[i], RIGHT[ranking.columns[i, n]]) for i, n in np.argwhere(ranking.column_scores == 0)
    }
    assert zeroed <= closed


@on_a_graph
@given(histories)
def test_the_stored_edges_and_import_follow_it(graph, tmp_path, history):
    start_afresh(graph, dict.fromkeys(PAIRS, 0.7))
    record(graph, history)
    closed = ruled_out(graph.read(decisions.history))
    assert set(statuses(graph)) == set(map(frozenset, set(PAIRS) - closed))

    def is_refused(pairs):
        rows = [f"{a},{b}\n".replace(".", ",") for a, b in pairs]
        header = ",".join(
            map("_".join, product(("source", "target"), ("schema", "table", "column")))
        )
        (tmp_path / "mapping.csv").write_text("".join([f"{header}\n", *rows]))
        try:
            ractgraph.import_decisions(graph, tmp_path / "mapping.csv")
        except RactgraphError as error:
            return "has decided" in str(error)
        return False

    assert all(is_refused([pair]) for pair in sorted(closed))
    assert len(closed) == len(PAIRS) or not is_refused(sorted(set(PAIRS) - closed))


@on_a_graph
@given(st.lists(st.tuples(ends, st.sampled_from(["accept", "reject"])), min_size=1, max_size=4))
@example([(("l.people", "r.client"), "reject"), (("l.people", "r.client"), "accept")])
def test_the_library_queries_rule_out_at_once_and_the_next_read_restores(graph, steps):
    start_afresh(graph, dict.fromkeys(PAIRS, 0.7))
    history, ever_closed = [], set()
    for (a, b), name in steps:
        cypher(graph, queries.text(f"library/{name}"), a=a, b=b, by=None, note=None)
        history.append(decision(a, b, f"{name}ed"))
        ever_closed |= ruled_out(history)
        shown = {tuple(sorted(pair)) for pair in statuses(graph)}
        assert set(PAIRS) - ever_closed <= shown <= set(PAIRS) - ruled_out(history)
    found = ractgraph.matches(graph, "l", "r")
    assert {(m.source_uid, m.target_uid) for m in found} == set(PAIRS) - ruled_out(history)


@on_a_graph
@given(histories, st.permutations(RIGHT))
def test_the_queue_asks_about_a_best_candidate_only_where_it_is_open(graph, history, partners):
    best = set(zip(LEFT, partners, strict=True))
    start_afresh(graph, {}, dict.fromkeys(best, 0.4))
    record(graph, history)
    matched = set().union(*statuses(graph))
    queue, asked = ractgraph.ReviewQueue(graph, "l", "r"), set()
    while queue.card:
        asked.add((queue.card.column.uid, queue.card.asked.column.uid))
        queue.skip()
    closed = ruled_out(graph.read(decisions.history))
    assert asked == {pair for pair in best - closed if pair[0] not in matched}
