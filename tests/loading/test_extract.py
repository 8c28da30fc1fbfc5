import asyncio
import traceback
from urllib.parse import urlsplit

import pytest

from ractgraph.errors import RactgraphError
from ractgraph.loading.extract import extract
from ractgraph.loading.extract.typed import Landing
from ractgraph.loading.records import Wanted
from ractgraph.loading.stage import literal, quoted
from ractgraph.sources import ReadOptions, read_schema
from tests.databases import execute, mariadb_url, postgres_url  # noqa: F401
from tests.loading.extracting import database, stage, staged, stored, texts  # noqa: F401

# ruff: noqa: F811

NAME = """a "b" %s `c` :d É'"""
TEXTS = ["", None, "\\.", "\\N", 'a,"b"\r\nc', "\ufeffx ", "😀", "NULL"]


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
        CREATE TABLE address (land varchar(4), n int,
            FOREIGN KEY (land, n) REFERENCES city (land, n));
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


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_a_database_and_a_data_file_give_one_table_each(stage, database, tmp_path):
    source, run = database
    run("CREATE TABLE a (id int); INSERT INTO a VALUES (1); CREATE TABLE b AS SELECT 2 AS id")
    (path := tmp_path / "b.csv").write_text("id,amount\n3,4\n")
    a, b = read_schema(source).tables[0], read_schema(path).tables[0]
    wanted = [Wanted(a, ["id"], "a"), Wanted(b, ["id"], "b")]
    extract(stage, [source, path], wanted, ReadOptions())
    assert stage.rows("FROM a, b") == [(1, 3)]
