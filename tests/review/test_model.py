"""Random ways of deciding, against a dictionary that simply remembers the last verdict."""

from itertools import product

from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from ractgraph import RactgraphError, review
from ractgraph.store import decisions, queries
from tests.world import cypher, edges, load, publish, set_status, table

PAIRS = list(product(["l.t.a", "l.t.b"], ["r.u.a", "r.v.b"]))
WIDE = [("l.t", "r.u"), ("l.t.a", "r.v")]
NO_MATCH = [("l.t.a", "r"), ("r.u.a", "l")]
BETWEEN = "MATCH (a:Ractgraph {uid: $a}), (b:Ractgraph {uid: $b})"

pairs, verdicts = st.sampled_from(PAIRS), st.sampled_from(["accepted", "rejected"])
anything = st.sampled_from(PAIRS + WIDE)
actions = st.one_of(
    st.tuples(st.just("api"), anything, verdicts),
    st.tuples(st.just("api"), st.sampled_from(NO_MATCH), st.just("no_match")),
    st.tuples(st.just("api"), st.sampled_from(PAIRS + WIDE + NO_MATCH), st.just("cleared")),
    st.tuples(st.just("library"), anything, verdicts),
    st.tuples(st.just("by_hand"), pairs, verdicts | st.sampled_from(["suggested", "maybe"])),
    st.tuples(st.just("duplicate"), pairs, verdicts),
    st.tuples(st.just("delete"), pairs),
    st.tuples(st.just("rematch"), st.sets(pairs)),
    st.tuples(st.just("undo")),
    st.tuples(st.just("check")),
)


def above(uid):
    parts = uid.split(".")
    return [".".join(parts[:end]) for end in range(1, len(parts) + 1)]


class Model:
    """Changes made in Cypher stay unsettled until the next command, as they do in real use."""

    def __init__(self, graph):
        self.graph = graph
        self.held, self.said, self.steps, self.known = {}, [], [], set()
        self.unknown, self.unsettled = set(), set()
        self.rematch(PAIRS[:3])

    def remember(self, pair, verdict):
        self.said.append((frozenset(pair), verdict))
        self.held[frozenset(pair)] = verdict
        if verdict == "accepted":
            for uid, other in (pair, pair[::-1]):
                if self.held.get(frozenset((uid, other[0]))) == "no_match":
                    self.held[frozenset((uid, other[0]))] = "cleared"

    def touch(self, pair):
        """Of two hand edits to one edge, Neo4j itself keeps only the second."""
        if pair in self.unsettled:
            self.check()

    def status(self, pair):
        return next((status for *ends, _, status in edges(self.graph) if ends == list(pair)), None)

    def api(self, pair, verdict):
        before = dict(self.held)
        try:
            step = review.decide(self.graph, *pair, verdict)
        except RactgraphError:
            accepted = [p for p, v in self.held.items() if v == "accepted" and pair[0] in p]
            nothing = self.held.get(frozenset(pair), "cleared") == "cleared"
            assert (verdict == "no_match" and accepted) or (verdict == "cleared" and nothing)
            return
        self.remember(pair, verdict)
        self.unknown.discard(pair)
        changed = {p for p in self.held if self.held[p] != before.get(p)} | {frozenset(pair)}
        self.steps.append((step, [(p, before.get(p, "cleared"), self.held[p]) for p in changed]))

    def undo(self):
        if self.steps:
            step, changes = self.steps.pop()
            review.undo(self.graph, step)
            due = [(p, before) for p, before, after in changes if self.held[p] == after]
            for pair, before in sorted(due, key=lambda change: change[1] == "no_match"):
                self.remember(tuple(pair), before)
                self.unknown.discard(tuple(sorted(pair)))

    def library(self, pair, verdict):
        text = queries.text(f"library/{verdict.removesuffix('ed')}")
        cypher(self.graph, text, a=pair[1], b=pair[0], by=None, note=None)
        self.remember(pair, verdict)
        self.unknown.discard(pair)

    def by_hand(self, pair, status):
        self.touch(pair)
        if self.status(pair) is None:
            return
        set_status(self.graph, *pair, status)
        self.unsettled.add(pair)
        self.unknown.discard(pair)
        verdict = "cleared" if status == "suggested" else status
        if status == "maybe":
            self.unknown.add(pair)
        elif verdict != self.held.get(frozenset(pair), "cleared"):
            self.remember(pair, verdict)

    def duplicate(self, pair, verdict):
        self.touch(pair)
        if pair not in self.unknown:
            create = f"{BETWEEN} CREATE (b)-[:MATCHES {{status: $status}}]->(a)"
            cypher(self.graph, create, a=pair[0], b=pair[1], status=verdict)
            self.unsettled.add(pair)
            self.remember(pair, verdict)

    def delete(self, pair):
        self.touch(pair)
        cypher(
            self.graph,
            f"{BETWEEN} MATCH (a)-[m:MATCHES|DISMISSED]-(b) DELETE m",
            a=pair[0],
            b=pair[1],
        )
        self.unknown.discard(pair)
        self.intact.discard(pair)

    def rematch(self, suggested):
        publish(self.graph, dict.fromkeys(suggested, 0.7))
        self.suggested = set(suggested)
        # Clearing a pair that was accepted before this run leaves no suggestion till the next.
        self.intact = {p for p in suggested if self.held.get(frozenset(p)) != "accepted"}
        self.intact -= self.unknown

    def check(self):
        self.unsettled.clear()
        history = self.graph.read(decisions.history)
        made = [(frozenset((d.source_uid, d.target_uid)), d.verdict) for d in history]
        assert dict(made) == self.held
        assert all(made.count(said) >= self.said.count(said) for said in self.said)
        assert self.known <= {d.id for d in history}
        self.known = {d.id for d in history}
        found = edges(self.graph)
        for pair in PAIRS:
            own = [(kind, status) for *ends, kind, status in found if ends == list(pair)]
            verdict = self.held.get(frozenset(pair), "cleared")
            wider = {self.held.get(frozenset(p)) for p in product(*map(above, pair))}
            if pair in self.unknown:
                assert [status for _, status in own] == ["maybe"]
            elif verdict != "cleared":
                assert own == [("MATCHES" if verdict == "accepted" else "DISMISSED", verdict)]
            elif pair not in self.suggested:
                assert own == []
            elif own or pair in self.intact:
                kind = "DISMISSED" if wider & {"rejected", "no_match"} else "MATCHES"
                assert own == [(kind, "suggested")]


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(actions, min_size=6, max_size=20))
@example([("api", PAIRS[3], "rejected"), ("undo",)])
def test_no_decision_is_lost_and_matches_agree(graph, steps):
    cypher(graph, "MATCH (n) DETACH DELETE n")
    load(graph, l=[table("t", "a b")], r=[table("u", "a"), table("v", "b")])
    model = Model(graph)
    for name, *arguments in steps:
        getattr(model, name)(*arguments)
    model.check()
