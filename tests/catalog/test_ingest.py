import pytest

import ractgraph
from ractgraph import ConfirmationNeeded, RactgraphError, ReadOptions
from ractgraph.model.records import Decision
from ractgraph.runs.demo import FOLDER
from ractgraph.runs.fingerprint import fingerprint
from ractgraph.store import decisions, schemas
from tests.support import QUICK, SHOP, ask, dictionary, everything, pair, record, statuses

CITY = pair("shop.customers.city", "erp.client.town")


def accept(graph, a, b):
    record(graph, [Decision(source_uid=a, target_uid=b, verdict="accepted")])


def sql(folder, text):
    path = folder / "schema.sql"
    path.write_text(text, encoding="utf-8")
    return path


def test_a_schema_becomes_tables_columns_and_references(graph, files):
    ractgraph.ingest(graph, "shop", files[0])
    assert ask(graph, "MATCH (a)-[r:REFERENCES]->(b) RETURN a.uid, b.uid, r.inferred") == {
        ("shop.orders", "shop.customers", False),
        ("shop.orders.customer_id", "shop.customers.id", False),
    }
    assert ask(
        graph,
        "MATCH (:Schema)-[:HAS_TABLE]->({name: 'orders'})-[:HAS_COLUMN]->(c:Ractgraph:Column)"
        " RETURN c.name, c.position, c.pk_position",
    ) == {("id", 1, 1), ("customer_id", 2, None), ("total", 3, None)}
    assert ask(graph, "MATCH (n) WHERE NOT n:Ractgraph RETURN n.name") == set()
    assert ask(graph, "MATCH (m:Meta) RETURN m.format") == {(3,)}


def test_a_schema_comes_back_as_it_was_read(graph):
    ractgraph.ingest(graph, "erp", FOLDER / "erp.csv")
    read = ractgraph.read_schema(FOLDER / "erp.csv", settings=graph.settings)
    assert graph.read(lambda tx: schemas.load(tx, "erp")) == schemas.in_stored_order(read)


def test_checks_and_labels_are_stored_and_count_as_changes_but_not_for_a_run(graph, tmp_path):
    def ingest(labels, check):
        text = f"CREATE TYPE glaze AS ENUM ({labels}); CREATE TABLE pot (a int {check}, b glaze);"
        changed = ractgraph.ingest(graph, "kiln", sql(tmp_path, text)).changed
        stored = graph.read(lambda tx: schemas.load(tx, "kiln"))
        digests.add(fingerprint([stored], None, QUICK, []))
        return changed, stored.tables[0].checks, stored.columns()[1].base_type

    digests = set()
    assert ingest("'x'", "CHECK (a>0)") == ([], ["a > 0"], "enum('x')")
    assert ingest("'x'", "CHECK ((a > 0))") == ([], ["a > 0"], "enum('x')")
    assert ingest("'x'", "CHECK (a > 1)") == (["kiln.pot"], ["a > 1"], "enum('x')")
    assert ingest("'x', 'y'", "") == (["kiln.pot", "kiln.pot.b"], [], "enum('x','y')")
    assert len(digests) == 1


def test_parallel_and_composite_keys_stay_apart(graph, tmp_path):
    text = """CREATE TABLE port (a int, b int, PRIMARY KEY (a, b));
    CREATE TABLE trip (p int, q int, r int, s int, FOREIGN KEY (q, p) REFERENCES port (a, b),
      FOREIGN KEY (r, s) REFERENCES port (a, b));"""
    ractgraph.ingest(graph, "sea", sql(tmp_path, text))
    assert [key.columns for key in ractgraph.keys(graph, "sea")] == [
        ["sea.trip.q", "sea.trip.p"],
        ["sea.trip.r", "sea.trip.s"],
    ]
    assert ask(graph, "MATCH (:Table)-[r:REFERENCES]->() RETURN size(r.keys)") == {(2,)}


def test_ingesting_again_keeps_what_users_added(graph, files, tmp_path):
    ractgraph.ingest(graph, "shop", files[0])
    ask(
        graph,
        "MATCH (c {uid: 'shop.orders.total'}), (t {name: 'customers'}), (u {name: 'orders'})"
        " SET c.owner = 'finance' CREATE (c)-[:OWNED_BY]->(:Team), (t)-[:REFERENCES]->(u)",
    )
    changed = {"Customers": ["id*", "phone"], "Orders": ["id*", "TOTAL", "c>Customers.id"]}
    changes = ractgraph.ingest(graph, "shop", dictionary(tmp_path, "shop", changed))
    assert changes.added == ["shop.Customers.phone", "shop.Orders.c"]
    assert changes.removed == [
        f"shop.{c}" for c in ("customers.email", "customers.city", "orders.customer_id")
    ]
    assert ask(graph, "MATCH (c)-[:OWNED_BY]->() RETURN c.uid, c.owner") == {
        ("shop.Orders.TOTAL", "finance")
    }
    assert ask(graph, "MATCH (a)-[:REFERENCES]->(b) RETURN a.uid, b.uid") == {
        ("shop.Customers", "shop.Orders"),
        ("shop.Orders", "shop.Customers"),
        ("shop.Orders.c", "shop.Customers.id"),
    }


def test_decisions_follow_a_table_into_a_namespace(matched, tmp_path):
    accept(matched, *CITY)
    text = "CREATE TABLE crm.Customers (City text); CREATE TABLE sales.orders (total int);"
    ractgraph.ingest(matched, "shop", sql(tmp_path, text), yes=True)
    assert statuses(matched)[pair("shop.crm.Customers.City", "erp.client.town")] == "accepted"
    assert ractgraph.orphaned_decisions(matched) == []


def test_a_decided_column_goes_only_with_consent_and_comes_back_decided(matched, tmp_path):
    ask(matched, "MATCH ({name: 'city'})-[m:MATCHES]-() SET m.status = 'accepted'")
    smaller = dictionary(tmp_path, "shop", SHOP | {"customers": ["id*", "email"]})
    with pytest.raises(ConfirmationNeeded, match=r"shop\.customers\.city"):
        ractgraph.ingest(matched, "shop", smaller)
    assert statuses(matched)[CITY] == "accepted"
    before = everything(matched)
    with pytest.raises(ConfirmationNeeded):
        ractgraph.ingest(matched, "shop", smaller)
    assert everything(matched) == before

    ractgraph.ingest(matched, "shop", smaller, yes=True)
    assert CITY not in statuses(matched)
    assert [d.verdict for d in ractgraph.orphaned_decisions(matched)] == ["accepted"]

    back = dictionary(tmp_path, "shop", SHOP | {"customers": ["id*", "email", "CITY"]})
    ractgraph.ingest(matched, "shop", back)
    assert statuses(matched)[pair("shop.customers.CITY", "erp.client.town")] == "accepted"


def test_rename_carries_decisions_to_another_column(matched, tmp_path):
    accept(matched, *CITY)
    renamed = dictionary(tmp_path, "new", SHOP | {"customers": ["id*", "email", "place"]})
    ractgraph.ingest(matched, "shop", renamed, yes=True)
    with pytest.raises(RactgraphError, match="column to a column"):
        ractgraph.rename(matched, "shop.customers.city", "shop.orders")
    assert len(ractgraph.rename(matched, "shop.customers.city", "shop.customers.place")) == 1
    assert statuses(matched)[pair("shop.customers.place", "erp.client.town")] == "accepted"
    assert ractgraph.orphaned_decisions(matched) == []


def test_a_renamed_schema_keeps_its_results_and_decisions(matched):
    accept(matched, *CITY)
    before = len(ractgraph.candidates(matched)), len(ractgraph.matches(matched))
    ractgraph.rename(matched, "shop", "web shop")
    assert [schema.name for schema in ractgraph.schemas(matched)] == ["erp", "web shop"]
    assert statuses(matched)[pair('"web shop".customers.city', "erp.client.town")] == "accepted"
    assert (len(ractgraph.candidates(matched)), len(ractgraph.matches(matched))) == before
    assert len(ractgraph.keys(matched, "web shop")) == 1


def test_remove_asks_first_and_keeps_decisions(matched, files):
    accept(matched, *CITY)
    with pytest.raises(ConfirmationNeeded):
        ractgraph.remove(matched, "shop")
    ractgraph.remove(matched, "shop", yes=True)
    assert ask(matched, "MATCH (n) WHERE n.uid STARTS WITH 'shop' RETURN n.uid") == set()
    ractgraph.ingest(matched, "shop", files[0])
    assert statuses(matched) == {CITY: "accepted"}


def test_key_corrections_outlast_ingesting_again(graph, tmp_path):
    tables = {
        "customer": ["customer_id*"],
        "store": ["store_id*"],
        "sale": ["sale_id*", "customer_id*", "store_id*", "buyer"],
    }
    source = dictionary(tmp_path, "s", tables)
    assert ractgraph.ingest(graph, "s", source).inferred_keys == 2
    ractgraph.drop_key(graph, "s.sale.store_id")
    ractgraph.confirm_keys(graph, "s")
    ractgraph.add_key(graph, ["s.sale.buyer"], ["s.customer.customer_id"])
    for _ in range(2):
        assert {(k.columns[0], k.inferred) for k in ractgraph.keys(graph, "s")} == {
            ("s.sale.buyer", False),
            ("s.sale.customer_id", False),
        }
        assert ractgraph.ingest(graph, "s", source).changed == []
    with pytest.raises(RactgraphError, match="as many other columns"):
        ractgraph.add_key(graph, ["s.sale.buyer"], [])


def test_matching_a_source_again_keeps_its_rows_out(graph):
    shop, erp = FOLDER / "shop.csv", FOLDER / "erp.csv"
    ractgraph.ingest(graph, "shop", shop, options=ReadOptions(samples=False))
    ractgraph.match(graph, shop, erp, options=QUICK)
    assert ask(graph, "MATCH (c:Column) WHERE c.samples <> [] RETURN c.schema") == {("erp",)}


def test_other_tools_nodes_are_untouched(graph, files):
    ask(
        graph,
        "CREATE (:Table {uid: 'shop.orders', schema: 'shop'})-[:HAS_COLUMN]->"
        "(:Column {uid: 'shop.orders.total'})-[:MATCHES {status: 'accepted'}]->(:Column)",
    )
    before = everything(graph)
    ractgraph.match(graph, *files, options=QUICK)
    ractgraph.remove(graph, "shop")
    assert set(before) <= set(everything(graph))
    assert graph.read(decisions.history) == []
