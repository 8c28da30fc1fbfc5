"""What each released format stored still opens whole.

format_1.json is a graph that commit 281df12 wrote, with what that commit read back from it. It has
every kind of decision, a status set by hand and a library query's decision, both not yet settled.
format_2.json has what that format added: unique keys, composite keys with one first column, a
removed schema, masking by default, and a name and a note that are not yet recorded.
format_3.json has CHECKs, an enum, every row rule and a load.
"""

import json
from pathlib import Path

import pytest

import ractgraph
from ractgraph import KeyAnswer, MapAnswer, RactgraphError
from ractgraph.model.loads import Load
from tests.support import ask

STORED = json.loads((Path(__file__).parent / "format_1.json").read_text())
HISTORY = [json.loads(line) for line in STORED["history"]]


def restore(graph, stored):
    for labels, properties in stored["nodes"]:
        times = "".join(f", n.{k} = datetime(n.{k})" for k in stored["times"] if k in properties)
        ask(graph, f"CREATE (n:{':'.join(labels)}) SET n = $p{times}", p=properties)
    for source, kind, target, properties in stored["edges"]:
        query = f"MATCH (a {{uid: $a}}), (b {{uid: $b}}) CREATE (a)-[r:{kind}]->(b) SET r = $p"
        ask(graph, query, a=source, b=target, p=properties)
    return graph


@pytest.fixture
def stored(graph):
    return restore(graph, STORED)


@pytest.fixture
def opened(stored):
    with ractgraph.connect(stored.settings) as opened:
        yield opened


def assert_is_the_stored_history(decisions):
    for decision, line in zip(decisions, HISTORY, strict=True):
        found = decision.model_dump(mode="json")
        answer = decision.answer and decision.answer.model_dump(mode="json", exclude_defaults=True)
        assert found | {"answer": answer} == line | {"answer": json.loads(line["answer"] or "null")}


def test_format_1_keeps_every_decision(opened):
    *earlier, by_query, by_hand = ractgraph.list_decisions(opened, history=True)
    assert_is_the_stored_history(earlier)
    assert {(d.topic, d.verdict) for d in earlier} == {
        *(("match", verdict) for verdict in ("accepted", "rejected", "no_match", "cleared")),
        *(("key", "accepted"), ("key", "rejected"), ("map", "accepted"), ("map", "cleared")),
    }
    answers = [decision.answer for decision in earlier]
    assert KeyAnswer(columns=["payer"], ref_columns=["id"]) in answers
    assert MapAnswer(via=("orders.payer",)) in answers
    assert (by_query.by, by_query.source_uid) == ("analyst", "shop.orders.id")
    assert {by_hand.source_uid, by_hand.target_uid} == {
        "shop.orders.total",
        "erp.sale.total_amount",
    }


def test_format_1_gives_the_results_and_the_sql_that_it_gave(opened, tmp_path):
    found = ractgraph.matches(opened, "shop", "erp")
    assert [[m.source_uid, m.target_uid, m.score, m.status] for m in found] == STORED["matches"]
    assert len(ractgraph.candidates(opened)) == STORED["candidates"]
    assert ractgraph.explain(opened, "shop.orders.total")[0].evidence
    assert [key.columns for key in ractgraph.keys(opened, "shop")] == [
        ["shop.orders.buyer"],
        ["shop.orders.payer"],
    ]
    ractgraph.export_sql(opened, tmp_path / "load.sql", "shop", "erp")
    assert (tmp_path / "load.sql").read_text().splitlines() == STORED["sql"]


def test_format_1_can_be_matched_again(opened):
    accepted = {(a, b) for a, b, _, status in STORED["matches"] if status == "accepted"}
    assert not ractgraph.match(opened).reused
    found = ractgraph.matches(opened, "shop", "erp")
    assert {(m.source_uid, m.target_uid) for m in found if m.status == "accepted"} == accepted


def test_format_1_names_left_on_edges_sign_no_later_decision(stored):
    accepted = "MATCH (a)-[m:MATCHES {status: 'accepted', settled: 'accepted'}]->(b)"
    (a, b), (c, _), *_ = sorted(ask(stored, f"{accepted} RETURN a.uid, b.uid"))
    ask(stored, f"{accepted} WHERE a.uid = $c SET m.note = 'in no Decision'", c=c)
    ask(
        stored,
        f"{accepted} WHERE a.uid = $a AND b.uid = $b SET m.by = 'kim', m.status = 'rejected'"
        " CREATE (:Ractgraph:Decision {uid: '#decision:1', id: '1', source_uid: $b, target_uid: $a,"
        " verdict: 'accepted', by: 'kim', via: 'cypher', at: datetime('2020-01-01T00:00Z')})",
        a=a,
        b=b,
    )
    with ractgraph.connect(stored.settings) as opened:
        history = ractgraph.list_decisions(opened, history=True)
    last = [d for d in history if {d.source_uid, d.target_uid} == {a, b}][-1]
    assert (last.verdict, last.by) == ("rejected", "unknown")
    assert not any(decision.note == "in no Decision" for decision in history)
    assert ("in no Decision",) in ask(stored, "MATCH ()-[m]->() RETURN m.earlier_note")


def test_format_2_keeps_every_decision_and_gives_the_sql_that_it_gave(graph, tmp_path):
    stored = json.loads((Path(__file__).parent / "format_2.json").read_text())
    with ractgraph.connect(restore(graph, stored).settings) as opened:
        *earlier, by_hand = ractgraph.list_decisions(opened, history=True)
        assert earlier == list(map(ractgraph.Decision.model_validate_json, stored["history"]))
        assert (by_hand.verdict, by_hand.by, by_hand.note) == ("accepted", "analyst", "Checked")
        [waiting] = ractgraph.orphaned_decisions(opened)
        assert waiting.source_uid == "old.dev.client.town"
        assert ask(opened, "MATCH (m:Meta) RETURN m.format") == {(3,)}
        assert (
            len(ractgraph.keys(opened, "shop")) == len(ractgraph.unique_keys(opened, "shop")) == 2
        )
        ractgraph.export_sql(opened, tmp_path / "load.sql", "shop", "erp")
    assert (tmp_path / "load.sql").read_text().splitlines() == stored["sql"]


def test_format_3_keeps_its_rules_and_loads_and_gives_the_sql_that_it_gave(graph, tmp_path):
    stored = json.loads((Path(__file__).parent / "format_3.json").read_text())
    with ractgraph.connect(restore(graph, stored).settings) as opened:
        history = ractgraph.list_decisions(opened, history=True)
        assert history == list(map(ractgraph.Decision.model_validate_json, stored["history"]))
        assert ractgraph.list_loads(opened) == list(map(Load.model_validate_json, stored["loads"]))
        tables = ractgraph.mapping(opened, "shop", "erp").target.tables
        assert [check for table in tables for check in table.checks] == ["id > 0"]
        ractgraph.export_sql(opened, tmp_path / "load.sql", "shop", "erp")
    assert (tmp_path / "load.sql").read_text().splitlines() == stored["sql"]


def test_a_history_file_with_answers_as_text_imports(graph, tmp_path):
    (tmp_path / "history.jsonl").write_text("\n".join(STORED["history"]))
    ractgraph.import_decisions(graph, tmp_path / "history.jsonl")
    assert_is_the_stored_history(ractgraph.list_decisions(graph, history=True))


def test_a_damaged_answer_becomes_a_question_and_closes_nothing(opened):
    ask(opened, "MATCH (d:Decision {target_uid: 'erp.sale.channel'}) SET d.answer = '{oops'")
    [question] = ractgraph.coverage(opened, "shop", "erp").questions
    assert question.uid == "erp.sale.channel" and "can't be read" in question.text


def test_a_newer_format_is_refused(opened):
    ask(opened, "MATCH (m:Meta) SET m.format = 99")
    with pytest.raises(RactgraphError, match="format 99"):
        ractgraph.connect(opened.settings)
