import json
import re
from itertools import combinations
from pathlib import Path
from zipfile import ZipFile

import pytest

from ractgraph import RactgraphError, review
from ractgraph.model.schema import split_uid
from ractgraph.review.lineage import lineage_of
from ractgraph.store import queries
from ractgraph.store.library import library, query
from scripts import build_library
from tests.store.test_loads import a_load, record
from tests.world import SUGGESTED, cypher, load, odd, publish, set_status, table, table_of, trade

MAIL = "shop.people.mail", "erp.client.email"
FAX = "shop.people.mail", "erp.client.fax"


def raw(graph, name, **parameters):
    return cypher(graph, queries.text(f"library/{name}"), **parameters)


def drawn(graph, name, kind, **parameters):
    """The edges of one type in a graph form."""
    cells = [cell for row in query(graph, name, **parameters) for cell in row.values()]
    lines = [edge for cell in cells for edge in (cell if isinstance(cell, list) else [cell])]
    return {(e["from"], e["to"]) for e in lines if isinstance(e, dict) and e["type"] == kind}


@pytest.fixture
def run(graph):
    return trade(graph)


def test_each_query_declares_its_parameters_and_has_a_test():
    tests = Path(__file__).read_text(encoding="utf-8")
    for name, entry in library().items():
        code = re.sub(r"//.*", "", entry.cypher)
        assert set(re.findall(r"\$(\w+)", code)) == {p.name for p in entry.parameters}
        assert entry.title and entry.description and "apoc" not in code
        assert f'"{name}"' in tests


def test_the_queries_that_share_parts_are_built_from_their_templates():
    files = build_library.built()
    assert len(files) > 10
    for file, text in files.items():
        assert file.read_text(encoding="utf-8") == text, "Run: python -m scripts.build_library"


def test_review_queue(graph, run):
    set_status(graph, "erp.client.email", "mart.dim.address", "accepted")
    first, *rest = raw(graph, "review_queue")
    assert first == (*MAIL, 0.55, ["text", "text"], ["mail 1"], ["email 1"], "They look alike.")
    assert [row[2] for row in rest] == [0.7, 0.75, 0.8, 0.9, 0.95]
    assert drawn(graph, "review_queue_graph", "MATCHES") == {row[:2] for row in (first, *rest)}


def state(graph):
    found = cypher(
        graph, "MATCH (a)-[m:MATCHES|DISMISSED]->(b) RETURN a.uid, b.uid, type(m), m{.*}"
    )
    made = cypher(graph, "MATCH (d:Ractgraph:Decision) RETURN d{.*} ORDER BY d.at")
    for (decision,) in made:
        assert decision.pop("uid") == "#decision:" + decision.pop("id")
        assert decision.pop("at").tzinfo and decision.pop("via")
    return {row[:3]: row[3] | {"run": "run" in row[3]} for row in found}, made


@pytest.mark.parametrize(
    "steps",
    [
        [("accept", MAIL), ("reject", MAIL[::-1]), ("accept", MAIL)],
        [("accept", FAX), ("reject", FAX), ("accept", ("erp.sale.id", "shop.lines.id"))],
        [("reject", FAX), ("accept", FAX), ("reject", ("erp.client", "shop.people"))],
        [
            ("reject", ("erp.client", MAIL[0])),
            ("accept", MAIL),
            ("accept", ("shop.lines", "mart.dim")),
        ],
    ],
)
def test_accept_and_reject_equal_the_commands_at_once(graph, steps):
    states = []
    for in_cypher in (True, False):
        cypher(graph, "MATCH (n) DETACH DELETE n")
        trade(graph)
        for name, (a, b) in steps:
            if in_cypher:
                rows = raw(graph, name, a=a, b=b, by=graph.user, note=" why ")
                assert rows == [(a, b, f"{name}ed")]
            else:
                getattr(review, name)(graph, a, b, "why")
            states.append(state(graph))
        query(graph, "run_history")
        assert state(graph) == states[-1]
    assert states[: len(steps)] == states[len(steps) :]


def test_a_status_set_between_two_queries_is_recorded(graph):
    trade(graph)
    for _ in range(2):
        assert query(graph, "decision_history") == []
    set_status(graph, *MAIL, "accepted")
    assert [row["verdict"] for row in query(graph, "decision_history")] == ["accepted"]


def test_a_mistaken_accept_says_so_and_records_nothing(graph, run):
    for a, b, words in [
        ("x", MAIL[1], "a names"),
        (MAIL[0], "erp", "b names"),
        (*FAX[:1] * 2, "one"),
    ]:
        assert words in raw(graph, "accept", a=a, b=b, by="", note="")[0][2]
    with pytest.raises(RactgraphError, match="one schema"):
        query(graph, "reject", a=MAIL[0], b="shop.people.id")
    assert raw(graph, "decision_history") == []


def test_a_decision_is_later_than_one_from_a_clock_that_runs_ahead(graph, run):
    review.accept(graph, *MAIL)
    cypher(graph, "MATCH (d:Decision) SET d.at = d.at + duration('P1D')")
    raw(graph, "reject", a=MAIL[0], b=MAIL[1], by="kim", note="")
    assert [d.verdict for d in review.list_decisions(graph)] == ["rejected"]
    assert raw(graph, "decision_history")[0][1:] == (
        "kim",
        "rejected",
        *MAIL,
        None,
        "match",
        "cypher",
    )


def test_rankings_are_those_of_the_current_run(graph, run):
    stale = """MATCH (a:Column {uid: $a}), (b:Column {uid: 'erp.sale.id'})<-[:HAS_COLUMN]-(t)
               CREATE (a)-[:CANDIDATE {run: 'x', rank: 1}]->(b),
                      (a)-[:PREDICTED_TABLE {run: 'x'}]->(t)"""
    cypher(graph, stale, a=MAIL[0])
    assert raw(graph, "candidates", column=MAIL[0]) == [
        ("erp", 1, MAIL[1], 0.55, "suggested", "text", ["email 1"]),
        ("erp", 2, FAX[1], 0.3, None, "text", ["fax 1"]),
    ]
    assert drawn(graph, "candidates_graph", "CANDIDATE", column=MAIL[0]) == {MAIL, FAX}
    assert raw(graph, "predicted_tables", column=MAIL[0]) == [("erp", 1, "erp.client", 0.55, None)]


def test_table_overview(graph, run):
    review.accept(graph, "shop.orders.placed", "erp.sale.day")
    assert raw(graph, "table_overview", table="shop.orders") == [
        ("id", "text", True, [], [], []),
        ("buyer", "text", False, ["shop.people.id"], [], []),
        ("total", "text", False, [], [], ["erp.sale.amount"]),
        ("placed", "text", False, [], ["erp.sale.day"], []),
    ]
    assert drawn(graph, "table_overview_graph", "MATCHES", table="shop.orders") == {
        ("shop.orders.placed", "erp.sale.day"),
        ("shop.orders.total", "erp.sale.amount"),
    }


def test_views_and_join_paths(graph, run):
    assert raw(graph, "views", schema="erp") == [
        (["erp.client"], [], 4),
        (["erp.client", "erp.sale"], ["(client) -> client(id)"], 8),
        (["erp.sale"], [], 4),
    ]
    assert drawn(graph, "views_graph", "REFERENCES", schema="erp") == {("erp.sale", "erp.client")}
    tables = ["shop.lines", "shop.orders", "shop.people"]
    keys = ["lines (sale) -> orders(id)", "orders (buyer) -> people(id)"]
    ends = {"table": tables[0], "other_table": tables[2]}
    assert raw(graph, "join_path", **ends) == [(tables, keys, True, False)]
    assert raw(graph, "join_path", table=tables[2], other_table=tables[0])[0][2] is False
    assert raw(graph, "join_path", table=tables[0], other_table=tables[0]) == []
    assert drawn(graph, "join_path_graph", "REFERENCES", **ends) == {
        tuple(tables[:2]),
        tuple(tables[1:]),
    }


def test_lineage_follows_keys_and_matches_and_marks_unreviewed_hops(graph, run, cli):
    review.accept(graph, "shop.people.id", "erp.client.id")
    assert [row[:5] + row[6:7] for row in raw(graph, "lineage", column="shop.orders.buyer")] == [
        (1, "shop.orders.buyer", "shop.people.id", "references", "declared", True),
        (2, "shop.people.id", "erp.client.id", "matches", "accepted", True),
        (3, "erp.client.id", "mart.dim.id", "matches", "suggested", False),
        (3, "erp.client.id", "erp.sale.client", "referenced by", "declared", True),
    ]
    assert drawn(graph, "lineage_graph", "MATCHES", column="shop.orders.buyer") == {
        ("shop.people.id", "erp.client.id"),
        ("erp.client.id", "mart.dim.id"),
    }
    assert cli("lineage", "shop.people.id").stdout.splitlines() == [
        "shop.people.id",
        "├── matches erp.client.id  (accepted)",
        "│   ├── matches mart.dim.id  (unreviewed: suggested 0.95)",
        "│   └── referenced by erp.sale.client",
        "└── referenced by shop.orders.buyer",
    ]


def test_lineage_stops_at_parts_rejections_and_a_schema_already_visited(graph, run):
    def reached(column):
        return [row[2] for row in raw(graph, "lineage", column=column)]

    assert reached("shop.people.name") == ["erp.client.title"]
    review.accept(graph, "mart.dim.address", "shop.people.name")
    assert reached("erp.client.email") == ["mart.dim.address", MAIL[0], "shop.people.name"]
    assert reached(MAIL[0]) == [MAIL[1], "mart.dim.address"]
    review.reject(graph, MAIL[0], "mart.dim.address")
    assert reached(MAIL[0]) == [MAIL[1]]
    set_status(graph, *MAIL, " Rejected")
    assert reached(MAIL[0]) == []


def test_lineage_is_bounded_among_hubs_and_many_schemas(graph):
    spokes = [table(f"t{i}", "id hub", hub="hub") for i in range(120)]
    others = {f"s{i}": [table("hub", "id")] for i in range(1, 8)}
    load(graph, s0=[table("hub", "id"), *spokes], **others)
    hubs = [f"s{i}.hub.id" for i in range(8)]
    for a, b in combinations(hubs, 2):
        raw(graph, "accept", a=a, b=b, by="", note="")
    tree = lineage_of(graph, hubs[0])
    assert not tree.complete and len(tree.children) == 100
    assert [child.column for child in tree.children[:7]] == hubs[1:]
    assert not any(child.children for child in tree.children)


def test_impact(graph, run):
    review.accept(graph, "erp.client.id", "shop.orders.buyer")
    set_status(graph, *MAIL, "rejected")
    assert raw(graph, "impact", table="shop.people") == [
        ("key breaks", "shop.orders.buyer", "id", "declared", []),
        ("loses a match", "erp.client.id", "id", "suggested", ["shop.orders.buyer"]),
        ("loses a match", "erp.client.title", "name", "suggested", []),
    ]
    broken = drawn(graph, "impact_graph", "REFERENCES", table="shop.people")
    assert broken == {("shop.orders.buyer", "shop.people.id")}
    assert len(drawn(graph, "impact_graph", "MATCHES", table="shop.people")) == 2


def test_concept_clusters(graph, run):
    review.accept(graph, "shop.orders.total", "erp.sale.amount")
    assert raw(graph, "concept_clusters") == [
        ("erp.client.email", 3, ["mart.dim.address", MAIL[0]], False),
        ("erp.client.id", 3, ["mart.dim.id", "shop.people.id"], False),
        ("erp.client.title", 2, ["shop.people.name"], False),
        ("erp.sale.amount", 2, ["shop.orders.total"], True),
    ]
    same = set(SUGGESTED) - {("erp.client.title", "mart.dim.label")}
    assert drawn(graph, "concept_clusters_graph", "MATCHES") == same


def test_conflicts(graph, run):
    assert raw(graph, "conflicts") == []
    for pair in (MAIL, FAX, (MAIL[1], "mart.dim.address")):
        review.accept(graph, *pair)
    review.reject(graph, MAIL[0], "mart.dim.address")
    review.reject(graph, "mart.dim", MAIL[1])
    set_status(graph, "shop.orders.total", "erp.sale.amount", "maybe")
    assert raw(graph, "conflicts") == [
        ("accepted in a rejected table", MAIL[1], ["mart.dim.address"]),
        ("accepted with both columns of a rejected pair", MAIL[1], ["mart.dim.address", MAIL[0]]),
        ("matches several columns of one table", MAIL[0], [MAIL[1], FAX[1]]),
        ("unknown status: maybe", "shop.orders.total", ["erp.sale.amount"]),
    ]


def test_unmapped_columns(graph, run):
    review.no_match(graph, "erp.client.fax", "mart")
    set_status(graph, "erp.client.id", "mart.dim.id", "rejected")
    assert raw(graph, "unmapped_columns", source="erp", target="mart")[:4] == [
        ("mart.dim.id", "text", True, False),
        ("erp.client.id", "text", True, False),
        ("erp.client.fax", "text", False, True),
        ("erp.sale.id", "text", True, False),
    ]


def test_run_history(graph, run):
    later = publish(graph, {})
    rows = query(graph, "run_history")
    assert [(row["id"], len(row["current_for"])) for row in rows] == [(later.id, 6), (run.id, 0)]
    assert (rows[0]["method"], rows[0]["schemas"]) == ("cosine", ["erp", "mart", "shop"])


def test_load_history(graph):
    first, later = a_load(day=1, status="done"), a_load(day=2)
    record(graph, later, first)
    rows = query(graph, "load_history")
    assert [(row["id"], row["status"]) for row in rows] == [
        (later.id, "started"),
        (first.id, "done"),
    ]
    assert (rows[0]["started"], rows[0]["rows"]) == ("2020-01-02T00:00:00Z", 7)


def arguments(entry, a, b):
    values = {"a": a, "b": b, "column": a, "table": table_of(a), "other_table": table_of(b)}
    values |= {"schema": split_uid(a)[0], "source": split_uid(a)[0], "target": split_uid(b)[0]}
    return {p.name: values.get(p.name, a) for p in entry.parameters}


def test_queries_on_one_column_or_table_seek(graph, run):
    def operators(plan):
        yield plan["operatorType"], plan["args"].get("Details", "")
        for child in plan.get("children", []):
            yield from operators(child)

    # Statistics taken between two tests, of an empty database, make a scan look free.
    cypher(graph, "CALL db.prepareForReplanning()")
    for name, entry in library().items():
        given = arguments(entry, *MAIL)
        if given.keys() & {"a", "column", "table"}:
            plan = graph.driver.execute_query(f"EXPLAIN {entry.cypher}", given).summary.plan
            scans = [details for kind, details in operators(plan) if "Scan" in kind]
            assert all("Decision" in scan for scan in scans), name


def test_another_tools_nodes_are_left_out(graph, run):
    reading = {
        n: arguments(e, *MAIL) for n, e in library().items() if n not in ("accept", "reject")
    }
    before = {name: query(graph, name, **given) for name, given in reading.items()}
    foreign = """
        MATCH (ours:Column {uid: $a})<-[:HAS_COLUMN]-(table)
        CREATE (:Schema {name: 'shop'})-[:HAS_TABLE]->(t:Table {uid: table.uid})
               -[:HAS_COLUMN]->(c:Column {uid: $a, schema: 'erp', table: 'x'}),
               (c)-[:MATCHES {status: 'suggested', score: 0.5}]->(ours), (c)-[:REFERENCES]->(ours),
               (t)-[:REFERENCES]->(table), (:Run {state: 'done'}), (:Decision {topic: 'match'})"""
    cypher(graph, foreign, a=MAIL[0])
    assert {name: query(graph, name, **given) for name, given in reading.items()} == before


def test_odd_names_stay_text_in_every_query(graph, cli):
    pairs = odd(graph)
    nodes = cypher(graph, "MATCH (n) WHERE NOT n:Decision RETURN count(n)")
    for a, b in pairs:
        found = {n: query(graph, n, **arguments(e, a, b)) for n, e in library().items()}
        assert found["candidates"][0]["candidate"] == b
        assert found["reject"] == [{"a": a, "b": b, "outcome": "rejected"}]
        assert {"column": b} in [{"column": row["column"]} for row in found["unmapped_columns"]]
        review.accept(graph, a, b)
        assert lineage_of(graph, a).children[0].column == b
    assert cypher(graph, "MATCH (n) WHERE NOT n:Decision RETURN count(n)") == nodes
    shown = cli("query", "table_overview", "--param", f"table={table_of(a)}").stdout
    assert "[red]" in shown and "back`tick" in shown and "\x1b" not in shown


def test_the_query_command(graph, run, cli, tmp_path):
    assert [entry["name"] for entry in json.loads(cli("query", "--json").stdout)] == list(library())
    done = cli("query", "predicted-tables", "--param", "column=SHOP.people.mail", "--json")
    assert json.loads(done.stdout)[0]["table"] == "erp.client"
    cli("query", "--favourites", tmp_path / "library.zip")
    with ZipFile(tmp_path / "library.zip") as archive:
        assert archive.read("ractgraph/lineage.cypher").decode() == library()["lineage"].cypher
    for name, given, words in [
        ("linage", {}, "Did you mean lineage"),
        ("../store/format", {}, "There is no query"),
        ("lineage", {}, "add --param column="),
        ("lineage", {"colum": "x"}, "it takes column"),
        ("lineage", {"column": "shop.people"}, "name a column"),
        ("views", {"schema": "shp"}, "Did you mean shop"),
    ]:
        with pytest.raises(RactgraphError, match=words):
            query(graph, name, **given)
