import json

import pytest

import ractgraph
from ractgraph import RactgraphError

DDL = """CREATE TABLE people (id int PRIMARY KEY, code text);
CREATE TABLE badges (person int REFERENCES people, site int, colour text);"""


@pytest.fixture
def source(graph, tmp_path):
    (tmp_path / "s.sql").write_text(DDL)
    ractgraph.ingest(graph, "s", tmp_path / "s.sql")
    return tmp_path / "s.sql"


def listed(graph):
    found = ractgraph.unique_keys(graph, "s")
    return [(" ".join(uid.split(".")[-1] for uid in key.columns), key.primary) for key in found]


def test_declared_keys_outlast_an_ingest_and_travel_in_a_history(cli, graph, source, tmp_path):
    cli("keys", "primary", "s.people.code")
    cli("keys", "unique", "s.badges.person", "S.Badges.site")
    expected = [("code", True), ("id", False), ("person site", False)]
    assert listed(graph) == expected
    assert len(json.loads(cli("keys", "list", "s", "--unique", "--json").stdout)) == 3
    assert ractgraph.ingest(graph, "s", source).changed == []
    assert listed(graph) == expected

    ractgraph.export_decisions(graph, tmp_path / "history.jsonl")
    graph.write(lambda tx: tx.run_text("MATCH (n) DETACH DELETE n", {}))
    ractgraph.ingest(graph, "s", source)
    ractgraph.import_decisions(graph, tmp_path / "history.jsonl")
    assert listed(graph) == expected
    cli("keys", "unique", "s.badges.site", "s.badges.person", "--drop")
    assert listed(graph) == expected[:2]


def test_a_declared_key_gives_a_join_and_a_dropped_one_takes_it_back(graph, source, tmp_path):
    (tmp_path / "t.sql").write_text("CREATE TABLE staff (id int, colour text);")
    ractgraph.ingest(graph, "t", tmp_path / "t.sql")
    for a, b in ("people", ""), ("people.id", ".id"), ("badges.colour", ".colour"):
        ractgraph.accept(graph, f"s.{a}", f"t.staff{b}")

    def asked():
        return [question.uid for question in ractgraph.coverage(graph, "s", "t").questions]

    assert asked() == ["t.staff.colour"]
    ractgraph.add_unique_key(graph, "s.badges.person")
    assert asked() == []
    ractgraph.drop_unique_key(graph, "s.badges.person")
    assert asked() == ["t.staff.colour"]


def test_a_key_that_cannot_be_changes_nothing(graph, source):
    for columns in ([], ["s.people.id", "s.badges.site"], ["s.people.code"] * 2):
        with pytest.raises(RactgraphError, match="columns of one table"):
            ractgraph.add_unique_key(graph, columns)
    with pytest.raises(RactgraphError, match="no primary or unique key"):
        ractgraph.drop_unique_key(graph, "s.people.code")
    assert ractgraph.list_decisions(graph) == []
