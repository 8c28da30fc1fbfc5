import sqlite3
import sys
from contextlib import closing
from urllib.parse import urlsplit

import duckdb
import psycopg
import pytest
from sqlalchemy import text
from sqlalchemy.exc import DBAPIError

from ractgraph.errors import RactgraphError
from ractgraph.sources.database.connect import make_engine
from tests.databases import execute, mariadb_url, postgres_url  # noqa: F401

SHOP = """
CREATE TABLE buyers (id integer PRIMARY KEY, email varchar(80) NOT NULL UNIQUE, city varchar(40));
CREATE TABLE orders (
    region integer, id integer, buyer integer, total numeric(9,2) DEFAULT 0,
    PRIMARY KEY (region, id), FOREIGN KEY (buyer) REFERENCES buyers (id));
CREATE TABLE items (
    order_id integer, order_region integer, sku varchar(9), UNIQUE (order_id, sku),
    FOREIGN KEY (order_region, order_id) REFERENCES orders (region, id));
CREATE VIEW cities AS SELECT DISTINCT city FROM buyers;
INSERT INTO buyers VALUES (1, 'ada@example.org', 'Zürich'), (2, 'bo@example.org', NULL);
INSERT INTO orders VALUES (1, 1, 1, 12.25);
"""
DIGITS = "(" + " UNION ALL ".join(f"SELECT {n} AS d" for n in range(10)) + ")"
THIRTY_THOUSAND = f"""SELECT a.d + 10 * b.d + 100 * c.d + 1000 * e.d + 10000 * f.d
    FROM {DIGITS} a, {DIGITS} b, {DIGITS} c, {DIGITS} e, {DIGITS} f WHERE f.d < 3 ORDER BY 1"""


@pytest.fixture(params=["postgres", "mariadb", "sqlite", "duckdb"])
def load(request, tmp_path):
    """Runs a script in an empty database of each kind, and returns the source."""

    def load(script):
        path = tmp_path / "shop.db"
        if request.param == "sqlite":
            with closing(sqlite3.connect(path)) as database:
                database.executescript(script)
        elif request.param == "duckdb":
            with duckdb.connect(path) as database:
                database.execute(script)
        else:
            execute(path := request.getfixturevalue(f"{request.param}_url"), script)
        return path

    return load


@pytest.fixture(params=["postgres", "mariadb"])
def server_url(request):
    return request.getfixturevalue(f"{request.param}_url")


def logged_in_as(url, login):
    return f"{url.partition('//')[0]}//{login}@{url.rpartition('@')[2]}"


def test_structure_keys_and_masked_values(load, read):
    source = load(SHOP)
    schema = read(source, allow=("total",))
    buyers, items, orders = schema.tables
    assert schema.table_labels() == ["buyers", "items", "orders"]
    assert (orders.primary_key, items.unique_keys) == (["region", "id"], [["order_id", "sku"]])
    assert [(k.columns, k.ref_table, k.ref_columns) for k in items.foreign_keys] == [
        (["order_region", "order_id"], "orders", ["region", "id"])
    ]
    _, email, city = buyers.columns
    assert (email.unique, email.nullable, email.samples) == (True, False, ["a@a.a"])
    assert (city.samples, city.profile.nulls, city.has_default) == (["Zürich"], 1, False)
    total = orders.columns[3]
    assert (total.samples, total.has_default, "(9,2)" in total.type) == (["12.25"], True, True)
    assert (buyers.rows, items.rows) == (2, 0)

    assert read(source, views=True).tables[1].columns[0].samples == ["Zürich"]
    filtered = read(source, include=("ORD*", "items"), exclude=("item?",))
    assert [(t.name, t.foreign_keys) for t in filtered.tables] == [("orders", [])]
    assert not any(c.samples or c.profile for c in read(source, samples=False).columns())


@pytest.mark.parametrize("key", ["PRIMARY KEY", ""])
def test_samples_span_a_large_table_and_repeat(load, read, key):
    source = load(f"CREATE TABLE big (n integer {key}); INSERT INTO big {THIRTY_THOUSAND};")
    schema = read(source)
    profile = schema.columns()[0].profile
    assert profile.count == 1000
    assert profile.minimum < 1000 and profile.maximum > 29_000 and 13_000 < profile.mean < 17_000
    assert read(source) == schema


def test_a_forbidden_table_keeps_its_structure(server_url, read, caplog):
    user = "u" + server_url[-8:]
    if server_url.startswith("postgres"):
        grants = f"CREATE USER {user} PASSWORD 'p@ss/w?rd'; GRANT SELECT ON orders TO {user}"
    else:
        grants = f"""CREATE USER {user} IDENTIFIED BY 'p@ss/w?rd'; GRANT SELECT ON orders TO {user};
            GRANT REFERENCES ON buyers TO {user}; GRANT SELECT (sku) ON items TO {user}"""
    execute(server_url, SHOP + grants)
    schema = read(logged_in_as(server_url, f"{user}:p@ss/w?rd"))
    buyers, items, orders = schema.tables
    assert [(c.name, c.samples) for c in buyers.columns] == [
        ("id", []),
        ("email", []),
        ("city", []),
    ]
    assert items.columns[-1].name == "sku"
    assert orders.columns[3].samples == ["12.25"]
    assert "No samples of buyers: this user may not read it" in caplog.text
    assert "w?rd" not in schema.model_dump_json() + caplog.text
    assert schema.origin == read(server_url).origin


def test_a_wrong_password_or_parameter_is_one_line_without_the_password(server_url, read):
    for url in (logged_in_as(server_url, "tester:hunter2"), f"{server_url}?nonsense=1"):
        with pytest.raises(RactgraphError, match=r"^Can't read \w+://127[^\n]+$") as raised:
            read(url)
        assert urlsplit(url).password not in str(raised.value)


def test_the_connection_can_not_write(server_url):
    execute(server_url, SHOP)
    with make_engine(server_url, 5).connect() as connection:
        for _ in range(2):
            with pytest.raises(DBAPIError, match=r"(?i)read.only"):
                connection.execute(text("DELETE FROM items"))
            connection.rollback()


def test_a_locked_table_times_out_and_the_rest_is_read(postgres_url, read, caplog):  # noqa: F811
    execute(postgres_url, "CREATE TABLE a (n int); CREATE TABLE b AS SELECT 7 AS n")
    with psycopg.connect(postgres_url) as other:
        other.execute("LOCK TABLE a")
        schema = read(postgres_url, timeout=1.5)
    assert [column.samples for column in schema.columns()] == [[], ["7"]]
    assert "No samples of a: the query took longer than --timeout" in caplog.text


def test_postgres_namespaces_partitions_comments_and_odd_values(postgres_url, read):  # noqa: F811
    execute(
        postgres_url,
        """CREATE SCHEMA "Sales"; CREATE TABLE empty ();
        CREATE TABLE events (id int PRIMARY KEY, until date, "5%: a""b" point, photo bytea)
            PARTITION BY RANGE (id);
        CREATE TABLE events_1 PARTITION OF events FOR VALUES FROM (0) TO (10);
        CREATE TABLE "Sales"."order" (event int REFERENCES events);
        COMMENT ON TABLE events IS 'What happened'; COMMENT ON COLUMN events.id IS 'Its number';
        INSERT INTO events VALUES (1, 'infinity', '(1,2)', 'abc')""",
    )
    schema = read(postgres_url)
    order, events = schema.tables
    assert schema.table_labels() == ["Sales.order", "public.events"]
    assert [(k.ref_namespace, k.ref_table) for k in order.foreign_keys] == [("public", "events")]
    assert (events.description, events.columns[0].description) == ("What happened", "Its number")
    assert [(c.type, c.samples) for c in events.columns[1:]] == [
        ("date", ["infinity"]),
        ("point", ["(1,2)"]),
        ("bytea", []),
    ]


def test_sqlite_keys_as_typed_and_the_file_is_untouched(tmp_path, read):
    path = tmp_path / "my shop?.sqlite"
    with closing(sqlite3.connect(path)) as database:
        database.executescript(
            """CREATE TABLE Buyers (Id STRING PRIMARY KEY) WITHOUT ROWID;
            CREATE TABLE orders (a REFERENCES buyers, b REFERENCES BUYERS (ID), c REFERENCES x)"""
        )
    before = path.read_bytes()
    buyers, orders = read(path).tables
    assert buyers.columns[0].type == "STRING"
    keys = {(*k.columns, k.ref_table, *k.ref_columns) for k in orders.foreign_keys}
    assert keys == {("a", "Buyers", "Id"), ("b", "Buyers", "Id")}
    assert path.read_bytes() == before
    assert read(f"sqlite:///{tmp_path}/my shop%3F.sqlite") == read(path)
    with pytest.raises(RactgraphError, match="no file"):
        read(f"sqlite:///{tmp_path}/absent.db")
    assert not (tmp_path / "absent.db").exists()


def test_sqlite_virtual_tables_and_broken_views(tmp_path, read, caplog):
    with closing(sqlite3.connect(tmp_path / "a.db")) as database:
        database.executescript(
            """CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES ('tea');
            CREATE VIEW broken AS SELECT * FROM gone"""
        )
    (notes,) = read(tmp_path / "a.db", views=True).tables
    assert [(c.name, c.samples) for c in notes.columns] == [("body", ["tea"])]
    assert "Can't read any column of broken" in caplog.text


def test_a_missing_driver_gives_the_install_line(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "oracledb", None)
    with pytest.raises(RactgraphError, match="pip install oracledb"):
        read("oracle://scott:tiger@127.0.0.1/shop")
    with pytest.raises(RactgraphError, match="pip install snowflake-sqlalchemy"):
        read("snowflake://scott:tiger@127.0.0.1/shop")


def unique(table):
    return [c.name for c in table.columns if c.unique] + table.unique_keys


def test_a_unique_index_counts_unless_it_is_on_an_expression(load, read):
    script = """CREATE TABLE t (a int, b int, c int, d int);
        CREATE UNIQUE INDEX one ON t (a); CREATE UNIQUE INDEX two ON t (b, c);
        CREATE INDEX plain ON t (d);"""
    assert unique(read(load(script)).tables[0]) == ["a", ["b", "c"]]


@pytest.mark.parametrize("load", ["postgres", "sqlite"], indirect=True)
def test_a_partial_index_counts_only_if_it_leaves_out_nulls_alone(load, read):
    source = load(
        """CREATE TABLE t (a int, "B b" int, c int, d int, e int, f int);
        CREATE UNIQUE INDEX i1 ON t (a) WHERE c > 0;
        CREATE UNIQUE INDEX i2 ON t ("B b") WHERE "B b" IS NOT NULL;
        CREATE UNIQUE INDEX i3 ON t (c)WHERE(a > 0);
        CREATE UNIQUE INDEX i4 ON t (d) WHERE d IS NOT NULL
            AND a > 0;
        CREATE UNIQUE INDEX i5 ON t (e, abs(f));"""
    )
    assert unique(read(source).tables[0]) == ["B b"]


def test_duckdb_indexes_on_odd_names_and_expressions(tmp_path, read):
    with duckdb.connect(tmp_path / "a.duckdb") as database:
        database.execute(
            """CREATE TABLE t (a int, "B, b" int, c int, d int);
            CREATE UNIQUE INDEX i1 ON t ("B, b"); CREATE UNIQUE INDEX i2 ON t (c, (a + d))"""
        )
    assert unique(read(tmp_path / "a.duckdb").tables[0]) == ["B, b"]


def test_postgres_invalid_indexes_and_inherited_tables(postgres_url, read):  # noqa: F811
    execute(
        postgres_url,
        """CREATE TABLE boats (id int PRIMARY KEY, tag int UNIQUE);
        CREATE TABLE ferries (UNIQUE (tag)) INHERITS (boats);
        CREATE TABLE logs (id int PRIMARY KEY) PARTITION BY RANGE (id);
        CREATE TABLE logs_1 PARTITION OF logs DEFAULT;
        CREATE TABLE twice AS SELECT 1 AS n UNION ALL SELECT 1""",
    )
    with pytest.raises(psycopg.errors.UniqueViolation):
        execute(postgres_url, "CREATE UNIQUE INDEX CONCURRENTLY ON twice (n)")
    assert [
        (t.primary_key, t.primary_key_inferred, unique(t)) for t in read(postgres_url).tables
    ] == [
        (["id"], True, []),
        ([], False, ["tag"]),
        (["id"], False, []),
        ([], False, []),
    ]
