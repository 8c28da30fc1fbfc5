import asyncio
import sqlite3
import traceback
from contextlib import closing
from urllib.parse import urlsplit

import duckdb
import pytest

from ractgraph.errors import RactgraphError
from ractgraph.loading.extract import extract
from ractgraph.loading.extract.typed import Landing
from ractgraph.loading.records import Wanted
from ractgraph.loading.stage import literal, quoted, staging
from ractgraph.model.schema import Column, Table
from ractgraph.settings import Settings
from ractgraph.sources import ReadOptions, read_schema
from tests.databases import execute, mariadb_url, postgres_url  # noqa: F401

# ruff: noqa: F811

NAME = """a "b" %s `c` :d É'"""
TEXTS = ["", None, "\\.", "\\N", 'a,"b"\r\nc', "\ufeffx ", "😀", "NULL"]


@pytest.fixture
def stage(tmp_path):
    with staging(Settings(home=tmp_path / "home")) as stage:
        yield stage


@pytest.fixture(params=["postgres", "mariadb", "sqlite", "duckdb"])
def database(request, tmp_path):
    """A source, and a way to run a script with standard quotes in it."""
    if request.param in ("postgres", "mariadb"):
        url = request.getfixturevalue(f"{request.param}_url")
        mode = "SET sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES';" * (request.param == "mariadb")
        return url, lambda script: execute(url, mode + script)
    path = tmp_path / f"shop.{request.param}"

    def run(script):
        if request.param == "duckdb":
            with duckdb.connect(path) as db:
                return db.execute(script)
        with closing(sqlite3.connect(path)) as db:
            return db.executescript(f"PRAGMA journal_mode = wal; {script}")

    return path, run


def stored(name, *columns, namespace=None):
    columns = [Column(name=column) for column in columns]
    return Table(name=name, namespace=namespace, columns=columns)


def staged(stage, source, *tables, **options):
    """Each table's name in the stage. With no tables, all that the source has."""
    tables = tables or read_schema(source, options=ReadOptions(samples=False)).tables
    wanted = [Wanted(t, [c.name for c in t.columns], stage.name("source")) for t in tables]
    extract(stage, [source], wanted, ReadOptions(**options))
    return {each.table.name: each.staged for each in wanted}


def texts(stage, table):
    return stage.rows(f"SELECT COLUMNS(*)::VARCHAR FROM {table} ORDER BY ALL")


def check_cells(stage, source, run, cases):
    """A case is a declared type, a value, and the type and text that it has in the stage."""
    columns = ", ".join(f"c{i} {case[0]}" for i, case in enumerate(cases))
    run(f"CREATE TABLE t ({columns}); INSERT INTO t VALUES ({', '.join(c[1] for c in cases)})")
    table = staged(stage, source)["t"]
    found = zip(cases, stage.types(table).values(), texts(stage, table)[0], strict=True)
    assert [(*case[:2], type_, text) for case, type_, text in found] == cases


def test_names_and_texts_arrive_as_they_are(stage, database):
    source, run = database
    cells = ["NULL" if text is None else literal(text) for text in TEXTS]
    rows = ", ".join(f"({i}, {cell})" for i, cell in enumerate(cells))
    run(f"""CREATE TABLE {quoted(NAME)} (id int, {quoted(NAME)} text); CREATE TABLE empty (id int);
        INSERT INTO {quoted(NAME)} VALUES {rows}""")
    table = stored(NAME, "ID", NAME, namespace="dbo")
    wanted = [
        Wanted(table, [NAME, "ID"], "both_columns"),
        Wanted(table, [NAME], "one"),
        Wanted(table, [], "none"),
        Wanted(stored("EMPTY", "id"), ["id"], "empty"),
    ]
    extract(stage, [source], wanted, ReadOptions())
    assert stage.rows("FROM both_columns") == [(text, str(i)) for i, text in enumerate(TEXTS)]
    assert list(stage.types("both_columns")) == [NAME, "ID"]
    assert stage.rows("FROM one") == [(text,) for text in TEXTS]
    assert stage.rows('SELECT "row" FROM none') == [(None,)] * len(TEXTS)
    assert stage.rows("FROM empty") == []

    with pytest.raises(RactgraphError, match="tables weren't found: x, y\\."):
        staged(stage, source, stored("x", "id"), stored("empty", "id"), stored("y", "id"))
    with pytest.raises(RactgraphError, match=r"columns weren't found: empty.a, empty.b\."):
        staged(stage, source, stored("empty", "a", "id", "b"))


@pytest.mark.parametrize("database", ["postgres", "mariadb", "sqlite"], indirect=True)
def test_all_tables_come_from_one_snapshot(stage, database, monkeypatch):
    source, run = database
    run("CREATE TABLE a (id int); CREATE TABLE b (id int); INSERT INTO a VALUES (1)")
    add = Landing.add
    monkeypatch.setattr(
        Landing, "add", lambda *given: (add(*given), run("INSERT INTO b VALUES (1)"))
    )
    assert [stage.count(table) for table in staged(stage, source).values()] == [1, 0]


def test_many_batches_lose_no_row(stage, database, monkeypatch):
    for module in ("snapshots", "postgres", "typed"):
        monkeypatch.setattr(f"ractgraph.loading.extract.{module}.BATCH_BYTES", 20_000)
    source, run = database
    rows = [(i, f"line\n{i}") for i in range(5000)]
    values = ", ".join(f"({i}, '{text}')" for i, text in rows)
    run(f"CREATE TABLE t (id int, body text); INSERT INTO t VALUES {values}")
    assert stage.rows(f"FROM {staged(stage, source)['t']} ORDER BY id") == rows


def test_postgres_values_whatever_the_servers_settings(stage, postgres_url):
    for setting in (
        "DateStyle = 'German'",
        "TimeZone = 'Asia/Tokyo'",
        "extra_float_digits = -5",
        "bytea_output = 'escape'",
        "IntervalStyle = 'sql_standard'",
    ):
        execute(postgres_url, f"ALTER DATABASE {urlsplit(postgres_url).path[1:]} SET {setting}")
    execute(postgres_url, "CREATE DOMAIN picture AS bytea; CREATE DOMAIN age AS smallint")
    zoned = "TIMESTAMP WITH TIME ZONE"
    cases = [
        ("age", "7", "INTEGER", "7"),
        ("bigint", str(2**63 - 1), "BIGINT", str(2**63 - 1)),
        ("numeric", "1.250", "DECIMAL(18,2)", "1.25"),
        ("numeric", "1e40", "VARCHAR", str(10**40)),
        ("numeric(5,2)", "'NaN'", "VARCHAR", "NaN"),
        ("money", "1234.5", "DECIMAL(19,2)", "1234.50"),
        ("float8", "0.30000000000000004", "DOUBLE", "0.30000000000000004"),
        ("real", "'-Infinity'", "DOUBLE", "-inf"),
        ("boolean", "false", "BOOLEAN", "false"),
        ("char(4)", "'ab'", "VARCHAR", "ab"),
        ("date", "'2020-01-02'", "DATE", "2020-01-02"),
        ("date", "'0044-03-15 BC'", "VARCHAR", "0044-03-15 BC"),
        ("timestamp", "'infinity'", "TIMESTAMP", "infinity"),
        ("timestamptz", "'2020-01-02 03:04:05.5+02'", zoned, "2020-01-02 01:04:05.5+00"),
        ("timetz", "'03:04+02'", "VARCHAR", "03:04:00+02"),
        ("interval", "'1 month 2 hours'", "VARCHAR", "1 mon 02:00:00"),
        ("picture", "'\\x00ff'", "BLOB", "\\x00\\xFF"),
        ("bytea", "''", "BLOB", ""),
        ("bytea", "NULL", "BLOB", None),
        ("int[]", "'{1,NULL}'", "VARCHAR", "{1,NULL}"),
        ("jsonb", """'{"a":1}'""", "VARCHAR", '{"a": 1}'),
    ]
    check_cells(stage, postgres_url, lambda script: execute(postgres_url, script), cases)


def test_mariadb_values_whatever_the_urls_settings(stage, mariadb_url):
    cases = [
        ("tinyint(1)", "2", "BIGINT", "2"),
        ("bigint unsigned", str(2**64 - 1), "HUGEINT", str(2**64 - 1)),
        ("int(5) zerofill", "42", "BIGINT", "42"),
        ("decimal(6,2) zerofill", "1.5", "DECIMAL(6,2)", "1.50"),
        ("decimal(65,30)", "1.5", "DECIMAL(18,1)", "1.5"),
        ("year", "0", "BIGINT", "0"),
        ("float", "16777215", "DOUBLE", "16777215.0"),
        ("float", "0.1", "DOUBLE", "0.1"),
        ("float(12,2)", "1234.56", "DOUBLE", "1234.56"),
        ("double", "0.30000000000000004", "DOUBLE", "0.30000000000000004"),
        ("bit(1)", "1", "BOOLEAN", "true"),
        ("bit(64)", str(2**64 - 1), "VARCHAR", str(2**64 - 1)),
        ("date", "'0000-00-00'", "VARCHAR", "0000-00-00"),
        ("datetime(6)", "'2020-01-02 03:04:05.5'", "TIMESTAMP", "2020-01-02 03:04:05.5"),
        ("timestamp", "'2020-01-02 03:04:05'", "TIMESTAMP", "2020-01-02 01:04:05"),
        ("time", "'-01:00:00'", "VARCHAR", "-01:00:00"),
        ("time", "'838:59:59'", "VARCHAR", "838:59:59"),
        ("varbinary(4)", "x'00ff'", "BLOB", "\\x00\\xFF"),
        ("varchar(4) CHARACTER SET latin1", "'€é'", "VARCHAR", "€é"),
        ("text", "concat('😀', char(0))", "VARCHAR", "😀\0"),
        ("set('a','b')", "'b,a'", "VARCHAR", "a,b"),
    ]
    url = f"{mariadb_url}?charset=latin1&init_command=SET time_zone='-05:00'"
    check_cells(stage, url, lambda s: execute(mariadb_url, f"SET time_zone = '+02:00'; {s}"), cases)


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_sqlite_values_of_any_kind(stage, database):
    cases = [
        ("int", "'many'", "VARCHAR", "many"),
        ("int", "1.5", "VARCHAR", "1.5"),
        ("int", str(2**63 - 1), "BIGINT", str(2**63 - 1)),
        ("real", "0.30000000000000004", "DOUBLE", "0.30000000000000004"),
        ("decimal(5,2)", "19.99", "DECIMAL(5,2)", "19.99"),
        ("boolean", "1", "BOOLEAN", "true"),
        ("datetime", "1600000000", "VARCHAR", "1600000000"),
        ("", "x'ff'", "BLOB", "\\xFF"),
        ("text", "CAST(x'e9' AS text)", "BLOB", "\\xE9"),
    ]
    check_cells(stage, *database, cases)


@pytest.mark.parametrize("database", ["duckdb"], indirect=True)
def test_duckdb_values(stage, database):
    nanoseconds = "2020-01-02 03:04:05.123456789"
    cases = [
        ("hugeint", str(10**30), "HUGEINT", str(10**30)),
        ("float", "0.1", "DOUBLE", "0.1"),
        ("timestamp_ns", f"'{nanoseconds}'", "VARCHAR", nanoseconds),
        ("blob", "'\\xFF'", "BLOB", "\\xFF"),
        ("varchar[]", "['a, b']", "VARCHAR", '["a, b"]'),
        ("struct(a int)", "{a: 1}", "VARCHAR", '{"a":1}'),
    ]
    check_cells(stage, *database, cases)


def test_namespaces_are_not_guessed(stage, postgres_url):
    execute(
        postgres_url,
        """CREATE SCHEMA a; CREATE SCHEMA b; CREATE TABLE a.t AS SELECT 'a' AS v;
        CREATE TABLE b.t AS SELECT 'b' AS v; CREATE TABLE a.only_a AS SELECT 'a' AS v""",
    )
    assert texts(stage, staged(stage, postgres_url, stored("T", "v", namespace="B"))["T"]) == [
        ("b",)
    ]
    assert stage.count(staged(stage, postgres_url, stored("only_a", "v"))["only_a"]) == 1
    for tables, message in (
        ([stored("t", "v")], "any of a.t, b.t"),
        ([stored("only_a", "v", namespace="b")], "weren't found"),
        ([stored("only_a", "v", namespace=name) for name in "xy"], "schema has several"),
    ):
        with pytest.raises(RactgraphError, match=message):
            staged(stage, postgres_url, *tables)


def test_inherited_and_partitioned_rows_come_once(stage, postgres_url):
    execute(
        postgres_url,
        """CREATE TABLE a (id int); CREATE TABLE b () INHERITS (a); CREATE TABLE c () INHERITS (b);
        INSERT INTO a VALUES (1); INSERT INTO b VALUES (2); INSERT INTO c VALUES (3);
        CREATE TABLE p (id int) PARTITION BY LIST (id); CREATE TABLE p1 PARTITION OF p DEFAULT;
        INSERT INTO p VALUES (4)""",
    )
    for expected in ({"a": "1", "b": "2", "c": "3", "p": "4"}, {"a": "1", "b": "23"}, {"a": "123"}):
        tables = staged(stage, postgres_url, *(stored(name, "id") for name in expected))
        found = {name: "".join(v for (v,) in texts(stage, it)) for name, it in tables.items()}
        assert found == expected


def test_rows_that_are_hidden_from_the_user_are_refused(stage, postgres_url):
    user = f"reader_{urlsplit(postgres_url).path[1:]}"
    execute(
        postgres_url,
        f"""CREATE USER {user} PASSWORD 'secret'; CREATE TABLE closed (id int);
        CREATE TABLE t AS SELECT 1 AS id; GRANT SELECT ON t TO {user};
        ALTER TABLE t ENABLE ROW LEVEL SECURITY""",
    )
    url = f"postgresql://{user}:secret@{postgres_url.partition('@')[2]}"
    with pytest.raises(RactgraphError, match=r"public.t in .* row-level security"):
        staged(stage, url, stored("t", "id"))
    with pytest.raises(RactgraphError, match="may not read it"):
        staged(stage, url, stored("closed", "id"))


def test_errors_hold_no_value_and_no_password(stage, postgres_url):
    execute(
        postgres_url,
        "CREATE TABLE t AS SELECT 'private' AS a; CREATE VIEW v AS SELECT a::int FROM t",
    )
    password = urlsplit(postgres_url).password
    for url in (postgres_url, postgres_url.replace(password, f"{password}x")):
        with pytest.raises(RactgraphError, match="Can't read") as caught:
            staged(stage, url, stored("v", "a"))
        shown = "".join(traceback.format_exception(caught.value))
        assert password not in shown and "private" not in shown


@pytest.mark.parametrize(
    ("server", "sleep"), [("postgres_url", "pg_sleep(0.3)::text"), ("mariadb_url", "sleep(0.3)")]
)
def test_the_timeout_does_not_cut_a_read_off(stage, request, server, sleep):
    url = request.getfixturevalue(server)
    execute(url, f"CREATE VIEW slow AS SELECT {sleep} AS a")
    table = staged(stage, url, stored("slow", "a"), timeout=0.1)["slow"]
    assert texts(stage, table) in ([("",)], [("0",)])


def test_mariadb_is_read_quickly_through_a_socket_and_in_a_notebook(stage, mariadb_url, caplog):
    caplog.set_level("INFO", "ractgraph")
    name = urlsplit(mariadb_url).path[1:]
    [(socket,)] = execute(
        mariadb_url,
        f"""CREATE TABLE t ENGINE = MyISAM AS SELECT 1 AS id;
        GRANT SELECT ON t TO {name}@localhost IDENTIFIED BY 'p@ss'; SELECT @@socket""",
    )

    async def cell():
        return staged(stage, f"mysql://{name}:p@ss@/{name}?unix_socket={socket}", stored("t", "id"))

    assert texts(stage, asyncio.run(cell())["t"]) == [("1",)]
    assert caplog.messages == ["The engine of t keeps no snapshot: see that nobody writes to it."]


def test_references_are_respelled_where_the_source_ignores_case(stage, mariadb_url):
    execute(
        mariadb_url,
        """CREATE TABLE land (code varchar(4) PRIMARY KEY);
        CREATE TABLE city (land varchar(4) REFERENCES land (code), n int, PRIMARY KEY (land, n));
        CREATE TABLE address (land varchar(4), n int, FOREIGN KEY (land, n) REFERENCES city (land, n));
        INSERT INTO land VALUES ('DE'); INSERT INTO city VALUES ('de ', 1);
        SET foreign_key_checks = 0; INSERT INTO address VALUES ('De', 1), ('dE', 2), (NULL, 1)""",
    )
    tables = staged(stage, mariadb_url)
    assert texts(stage, tables["city"]) == [("DE", "1")]
    assert texts(stage, tables["address"]) == [("DE", "1"), ("dE", "2"), (None, "1")]


def test_a_read_that_is_broken_off_ends_its_connection(stage, postgres_url, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("ractgraph.loading.extract.postgres.BATCH_BYTES", 100)
    monkeypatch.setattr(Landing, "add", interrupt)
    execute(postgres_url, "CREATE TABLE t AS SELECT generate_series(1, 1000) AS id")
    with pytest.raises(KeyboardInterrupt):
        staged(stage, postgres_url, stored("t", "id"))
    execute(postgres_url, "SET lock_timeout = '20s'; DROP TABLE t")
