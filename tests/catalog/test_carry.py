"""Decisions follow a name with all their parts, and follow nothing else."""

import sqlite3

import pytest

import ractgraph
from ractgraph import ConfirmationNeeded, RactgraphError
from ractgraph.catalog.stored_sql import with_new_names
from ractgraph.model.changes import pair_tables

SALES = "CREATE TABLE sales (id int, net int, paid int, town text);"


@pytest.fixture
def ingest(graph, tmp_path):
    def ingest(text, name="s", yes=True):
        (tmp_path / f"{name}.sql").write_text(text)
        return ractgraph.ingest(graph, name, tmp_path / f"{name}.sql", yes=yes)

    ingest(SALES, "t")
    return ingest


def accepted(graph):
    return [m.source_uid for m in ractgraph.matches(graph, "s", "t")]


def test_map_answers_follow_renamed_columns_and_tables(graph, ingest, tmp_path):
    def ddl(orders, price, ship, amount, extra=""):
        return f"""CREATE TABLE towns (id int PRIMARY KEY, name text);
        CREATE TABLE {orders} (id int PRIMARY KEY, {price} int, bill int REFERENCES towns,
          {ship} int REFERENCES towns {extra});
        CREATE TABLE payments (sale int REFERENCES {orders}, {amount} int);"""

    ingest(ddl("orders", "price", "ship", "amount"))
    ractgraph.accept(graph, "s.orders", "t.sales")
    ractgraph.accept(graph, "s.orders.id", "t.sales.id")
    ractgraph.accept(graph, "s.towns.name", "t.sales.town")
    ractgraph.map_column(graph, "t.sales.net", "s", expr="price * 2")
    paid = (
        "(SELECT SUM(amount) FROM payments p JOIN towns ON 1 = towns.id WHERE p.sale = orders.id)"
    )
    ractgraph.map_column(graph, "t.sales.paid", "s", expr=paid)
    ractgraph.map_column(graph, "t.sales.town", "s", via="orders.ship")
    assert ractgraph.orphaned_decisions(graph) == []
    with pytest.raises(ConfirmationNeeded, match=r"s\.payments\.amount"):
        ingest(ddl("orders", "price", "ship", "sum_paid"), yes=False)

    ingest(new := ddl("deals", "net_price", "ship_to", "sum_paid", ", price int"))
    ractgraph.rename(graph, "s.orders", "s.deals")
    assert {d.target_uid for d in ractgraph.orphaned_decisions(graph)} == {
        "t.sales.paid",
        "t.sales.town",
    }
    ractgraph.rename(graph, "s.deals.price", "s.deals.net_price")
    ractgraph.rename(graph, "s.deals.ship", "s.deals.ship_to")
    ractgraph.rename(graph, "s.payments.amount", "s.payments.sum_paid")
    ractgraph.export_sql(graph, tmp_path / "out.sql", "s", "t", dialect="sqlite")
    database = sqlite3.connect(":memory:")
    database.executescript(
        f"""{new} INSERT INTO towns VALUES (1, 'Bern'), (2, 'Graz');
        INSERT INTO deals VALUES (7, 10, 1, 2, 99); INSERT INTO payments VALUES (7, 3), (7, 4);"""
    )
    assert database.execute((tmp_path / "out.sql").read_text()).fetchall() == [(7, 20, 7, "Graz")]


def test_a_derived_table_keeps_the_name_that_its_reader_uses():
    text = '(SELECT MAX(d.a) FROM (SELECT "t"."a" FROM "t" AS "t") AS d)'
    found = with_new_names(text, "postgres", lambda parts: [p.replace("a", "b") for p in parts])
    assert found == '(SELECT MAX(d.a) FROM (SELECT "t"."b" AS "a" FROM "t" AS "t") AS d)'


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        (None, "app", True),
        ("app", None, True),
        ("dbo", "public", True),
        ("App", "app", True),
        ("app", "old", False),
        ("public", "old", False),
    ],
)
def test_a_table_may_gain_or_lose_a_namespace_but_not_swap_it(old, new, is_same):
    assert bool(pair_tables([(old, "orders")], [(new, "orders")])) == is_same


def test_another_namespace_gets_decisions_only_through_rename(graph, ingest):
    ingest("CREATE TABLE dev.orders (total int);")
    ractgraph.accept(graph, "s.orders.total", "t.sales.net")
    with pytest.raises(ConfirmationNeeded):
        ingest("CREATE TABLE prod.orders (total int);", yes=False)
    ingest("CREATE TABLE prod.orders (total int);")
    assert accepted(graph) == []
    assert [d.source_uid for d in ractgraph.orphaned_decisions(graph)] == ["s.dev.orders.total"]
    with pytest.raises(RactgraphError, match="table to a table"):
        ractgraph.rename(graph, "s.dev.orders", "s.orders.total")
    ractgraph.rename(graph, "s.dev", "s.prod")
    assert accepted(graph) == ["s.orders.total"]


def test_a_table_without_a_namespace_is_not_mistaken_for_one_that_takes_its_uid(graph, ingest):
    both = "CREATE TABLE orders (total int); CREATE TABLE old.orders (total int);"
    ingest(both)
    [own] = [
        uid for uid in ractgraph.mapping(graph, "s", "t").source.column_uids() if "old" not in uid
    ]
    ractgraph.accept(graph, own, "t.sales.net")
    ingest("CREATE TABLE old.orders (total int);")
    assert accepted(graph) == []
    ingest(both)
    assert accepted(graph) == [own]


def test_a_waiting_decision_is_cleared_by_the_name_that_it_had(graph, ingest):
    ingest("CREATE TABLE public.orders (total int); CREATE TABLE public.other (id int);")
    ractgraph.accept(graph, "s.orders.total", "t.sales.net")
    ingest("CREATE TABLE public.other (id int);")
    ractgraph.clear(graph, "s.orders.total", "t.sales.net")
    assert ractgraph.list_decisions(graph) == []
