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
    rows = """INSERT INTO towns VALUES (1, 'Bern'), (2, 'Graz');
    INSERT INTO deals VALUES (7, 10, 1, 2, 99); INSERT INTO payments VALUES (7, 3), (7, 4);"""
    assert loaded(graph, tmp_path, new + rows) == [(7, 20, 7, "Graz")]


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


def loaded(graph, tmp_path, script):
    ractgraph.export_sql(graph, tmp_path / "out.sql", "s", "t", dialect="sqlite")
    database = sqlite3.connect(":memory:")
    database.executescript(script)
    return database.execute((tmp_path / "out.sql").read_text()).fetchall()


@pytest.mark.parametrize(
    "paid",
    [
        "(SELECT SUM(fee) FROM legs JOIN tolls USING (road) WHERE legs.trip = trips.id)",
        "(SELECT SUM(fee) FROM legs j JOIN tolls t ON t.road = j.road WHERE j.trip = trips.id)",
        "(SELECT SUM(t.fee) FROM legs, (SELECT *, 1 AS n FROM tolls) t"
        " WHERE t.n = 1 AND t.road = legs.road AND legs.trip = trips.id)",
        "(WITH t AS (SELECT * FROM tolls) SELECT SUM(t.fee) FROM legs JOIN t"
        " ON t.road = legs.road WHERE legs.trip = trips.id)",
    ],
)
def test_a_subquery_reads_the_same_cells_after_renames(graph, ingest, tmp_path, paid):
    legs = "CREATE TABLE legs (id int, trip int, road int);"
    ingest(f"CREATE TABLE trips (id int); {legs} CREATE TABLE tolls (road int, fee int);")
    ractgraph.accept(graph, "s.trips", "t.sales")
    ractgraph.map_column(graph, "t.sales.paid", "s", expr=paid)
    assert ractgraph.orphaned_decisions(graph) == []

    tolls = "CREATE TABLE tolls (code int, cents int, road int, fee int);"
    ingest(new := f"CREATE TABLE j (id int); {legs} {tolls}")
    for names in [("trips", "j"), ("tolls.road", "tolls.code"), ("tolls.fee", "tolls.cents")]:
        ractgraph.rename(graph, *(f"s.{name}" for name in names))
    rows = """INSERT INTO j VALUES (7); INSERT INTO legs VALUES (1, 7, 2), (8, 8, 3);
    INSERT INTO tolls VALUES (2, 40, 3, 0), (3, 500, 2, 0);"""
    assert loaded(graph, tmp_path, new + rows) == [(None, None, 40, None)]


def test_two_objects_trade_names(graph, ingest, tmp_path):
    ingest(ddl := "CREATE TABLE a (id int, x int, y int); CREATE TABLE b (id int, x int, y int);")
    ractgraph.accept(graph, "s.a", "t.sales")
    ractgraph.accept(graph, "s.a.x", "t.sales.id")
    ractgraph.accept(graph, "s.a.y", "t.sales.net")
    paid = "(SELECT MAX(b.x) FROM b WHERE b.id <> a.id) - a.y"
    ractgraph.map_column(graph, "t.sales.paid", "s", expr=paid)
    ractgraph.add_unique_key(graph, "s.a.x")
    with pytest.raises(ConfirmationNeeded, match="--swap"):
        ractgraph.rename(graph, "s.a.x", "s.a.y")
    with pytest.raises(RactgraphError, match="two columns"):
        ractgraph.rename(graph, "s.a.x", "s.b", swap=True)

    ractgraph.rename(graph, "s.a.x", "s.a.y", swap=True)
    ractgraph.rename(graph, "s.a", "s.b", swap=True)
    rows = "INSERT INTO b VALUES (1, 2, 3); INSERT INTO a VALUES (4, 50, 60);"
    assert loaded(graph, tmp_path, ddl + rows) == [(3, 2, 48, None)]
    assert [k.columns for k in ractgraph.unique_keys(graph, "s") if not k.inferred] == [["s.b.y"]]


def test_choosing_other_tables_moves_no_decision_to_a_namesake(graph, ingest, tmp_path):
    def choose(**chosen):
        options = ractgraph.ReadOptions(reset=("include", "exclude"), **chosen)
        ractgraph.ingest(graph, "s", tmp_path / "s.sql", options=options, yes=True)
        return accepted(graph)

    ingest("CREATE TABLE orders (total int); CREATE TABLE old.orders (total int);")
    choose(exclude=("old.*",))
    ractgraph.accept(graph, "s.orders.total", "t.sales.net")
    assert choose(include=("old.*",)) == []
    assert choose(exclude=("old.*",)) == ["s.orders.total"]
    assert choose(include=("old.*",)) == []
    assert choose() == ["s.orders.total"]


def test_a_schema_asks_before_it_takes_the_name_of_a_removed_one(graph, ingest):
    ingest(ddl := "CREATE TABLE orders (total int);")
    ractgraph.accept(graph, "s.orders.total", "t.sales.net")
    ractgraph.remove(graph, "s", yes=True)
    ingest(ddl, "other")
    with pytest.raises(ConfirmationNeeded, match=r"s\.sql.*other\.sql"):
        ractgraph.rename(graph, "other", "s")
    ractgraph.rename(graph, "other", "s", yes=True)
    assert accepted(graph) == ["s.orders.total"]


def test_a_subquery_never_falls_back_on_a_column_of_the_outer_table(graph, ingest):
    ddl = "CREATE TABLE orders (id int PRIMARY KEY, state int); CREATE TABLE lines (sale int{});"
    ingest(ddl.format(", state int"))
    ractgraph.accept(graph, "s.orders", "t.sales")
    paid = "(SELECT COUNT(*) FROM lines WHERE sale = orders.id AND state = 1)"
    ractgraph.map_column(graph, "t.sales.paid", "s", expr=paid)
    ingest(ddl.format(""))
    assert [q.uid for q in ractgraph.coverage(graph, "s", "t").questions] == ["t.sales.paid"]


def test_a_subquery_tells_its_table_from_one_of_that_name_in_another_namespace(
    graph, ingest, tmp_path
):
    ddl = "CREATE TABLE live.o (id int PRIMARY KEY); CREATE TABLE old.o (id int);"
    ingest(ddl)
    ractgraph.accept(graph, "s.live.o", "t.sales")
    paid = "(SELECT COUNT(*) FROM old.o WHERE old.o.id = live.o.id)"
    ractgraph.map_column(graph, "t.sales.paid", "s", expr=paid)
    ractgraph.export_sql(graph, tmp_path / "out.sql", "s", "t", dialect="sqlite")
    database = sqlite3.connect(":memory:")
    database.executescript(
        f"""ATTACH ':memory:' AS live; ATTACH ':memory:' AS old; {ddl}
        INSERT INTO live.o VALUES (1); INSERT INTO old.o VALUES (1), (2);"""
    )
    assert database.execute((tmp_path / "out.sql").read_text()).fetchall() == [
        (None, None, 1, None)
    ]
