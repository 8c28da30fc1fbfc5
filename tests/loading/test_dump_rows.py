"""A dump gives the rows that its database gives, or is refused."""

import gzip
import random
import sqlite3
import subprocess
from contextlib import closing

import pytest

from ractgraph.errors import RactgraphError
from ractgraph.loading.extract import batches, extract
from ractgraph.loading.extract.data_files import read_rows
from ractgraph.loading.records import Wanted
from ractgraph.loading.stage import staging
from ractgraph.settings import Settings
from ractgraph.sources import ReadOptions, read_schema
from ractgraph.sources.sql import lexer
from tests.databases import dump, execute, mariadb_url, postgres_url  # noqa: F401

PIECES = [*"ab'\"\\\n\r\t%_,;()$ é😀\x1a\x08", "NULL", "\\N", "\\.", "\r\n", "--", "/*", "\\x41"]
SCHEMA_ONLY = ReadOptions(samples=False, infer_keys=False)


def awkward(count, pieces=PIECES):
    """Rows of an id, a text and bytes."""
    chance = random.Random(0)
    texts = [None, "", "NULL", "\\.", "x" * 3000, "a\nUPDATE t SET s = 1;\nGO\n"]
    texts += ["".join(chance.choices(pieces, k=chance.randrange(8))) for _ in range(count)]
    blobs = [None, b"", bytes(range(256))] + [chance.randbytes(chance.randrange(9)) for _ in texts]
    return list(zip(range(len(texts)), texts, blobs, strict=False))


def staged(tables, source, home):
    wanted = [Wanted(t, [c.name for c in t.columns], f"t{i}") for i, t in enumerate(tables)]
    with staging(Settings(home=home)) as stage:
        extract(stage, [source], wanted, ReadOptions())
        return {
            each.table.name: stage.rows(
                f"SELECT COLUMNS(*)::VARCHAR FROM {each.staged} ORDER BY ALL"
            )
            for each in wanted
        }


def rows_of(*paths, columns=None, schema=None):
    [table] = [
        t for t in read_schema(schema or paths[0], options=SCHEMA_ONLY).tables if t.name == "t"
    ]
    names = [column.name for column in table.columns] if columns is None else columns
    found, wanted = [], Wanted(table, names, "t")
    assert read_rows(paths, [wanted], ReadOptions(), lambda _, rows: found.append(rows)) == [wanted]
    return [tuple(row.values()) for rows in found for row in rows.to_pylist()]


@pytest.fixture
def script(tmp_path):
    def write(text, name="dump.sql"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    """So that rows cross the ends of chunks and batches."""
    monkeypatch.setattr("ractgraph.sources.sql.CHUNK", 4000)
    monkeypatch.setattr(lexer, "CHUNK", 4000)
    monkeypatch.setattr(lexer, "LOOKAHEAD", 2100)
    monkeypatch.setattr(batches, "BATCH_SIZE", 20_000)


def test_mariadb_dumps_equal_the_database(mariadb_url, script, tmp_path):  # noqa: F811
    rows = awkward(150, [*PIECES, "\0"])
    values = ",".join(
        f"({n}, {'NULL' if s is None else f'x{s.encode().hex()!r}'}, "
        f"{'NULL' if b is None else f'x{b.hex()!r}'})"
        for n, s, b in rows
    )
    execute(
        mariadb_url,
        f"""CREATE TABLE t (id int PRIMARY KEY, s text, b blob); INSERT INTO t VALUES {values};
        CREATE TABLE `odd %` (id int AUTO_INCREMENT PRIMARY KEY, flag bit(1), bits bit(12),
            d decimal(30,12), f float, g double, at datetime(6), e enum('a','b''c'), j json,
            z int(5) ZEROFILL DEFAULT 42, c char(4), twice int AS (bits * 2), y year);
        INSERT INTO `odd %` (flag, bits, d, f, g, at, e, j, c, y) VALUES
            (1, 2599, -123456789012345678.000000000001, 0.1, 1e-30, '2020-01-31 10:00:00.5',
                'b''c', '{{"a": "\\\\""}}', 'a ', 2020),
            (0, 49, 0, NULL, 1.5e300, '0000-00-00', NULL, NULL, '', NULL);
        CREATE TABLE nothing (id int);
        CREATE TRIGGER later BEFORE INSERT ON t FOR EACH ROW UPDATE nothing SET id = 1""",
    )
    tables = read_schema(mariadb_url, options=SCHEMA_ONLY).tables
    expected = staged(tables, mariadb_url, tmp_path)
    for flags in ([], ["--hex-blob", "--replace", "-c"], ["--skip-extended-insert"]):
        path = script(gzip.compress(dump(mariadb_url, *flags)), "dump.sql.gz")
        assert rows_of(path) == [(str(n), s, b) for n, s, b in rows]
        assert staged(tables, path, tmp_path) == expected


def test_postgres_dumps_equal_the_database(postgres_url, script, tmp_path):  # noqa: F811
    rows = awkward(150)
    values = ",".join(
        f"({n}, convert_from(decode({'NULL' if s is None else repr(s.encode().hex())}, 'hex'), "
        f"'utf8'), decode({'NULL' if b is None else repr(b.hex())}, 'hex'))"
        for n, s, b in rows
    )
    execute(
        postgres_url,
        f"""CREATE TABLE t (id serial PRIMARY KEY, s text, b bytea); INSERT INTO t VALUES {values};
        CREATE SCHEMA other; CREATE TABLE other."Odd %" (
            id int GENERATED ALWAYS AS IDENTITY, flag bool, bits bit(3), n numeric, f real,
            at timestamptz, list text[], j jsonb, c char(4), m money, span interval);
        INSERT INTO other."Odd %" VALUES
            (DEFAULT, true, B'101', -1e-20, 'NaN', '2020-01-31 10:00+02', '{{"a b",NULL}}',
                '{{"a": "\\""}}', 'a', -1234.5, '1 day'),
            (DEFAULT, false, NULL, 5, 0.1, 'infinity', '{{}}', 'null', '', 0, NULL);
        CREATE TABLE whole (n int, s text) PARTITION BY RANGE (n);
        CREATE TABLE low PARTITION OF whole FOR VALUES FROM (0) TO (9);
        CREATE TABLE high (s text, n int); ALTER TABLE whole ATTACH PARTITION high DEFAULT;
        INSERT INTO whole VALUES (1, 'a'), (10, 'b');
        CREATE TABLE parent (n int); CREATE TABLE heir (s text) INHERITS (parent);
        INSERT INTO parent VALUES (1); INSERT INTO heir VALUES (2, 'b')""",
    )
    tables = read_schema(script(dump(postgres_url)), options=SCHEMA_ONLY).tables
    without_heir = [table for table in tables if table.name != "heir"]
    for wanted, flags in (
        (tables, []),
        (without_heir, ["--inserts", "--on-conflict-do-nothing"]),
        (tables, ["--column-inserts", "--rows-per-insert=7"]),
    ):
        path = script(dump(postgres_url, *flags))
        assert rows_of(path) == [(str(n), s, b) for n, s, b in rows]
        assert staged(wanted, path, tmp_path) == staged(wanted, postgres_url, tmp_path)
    data = script(dump(postgres_url, "--data-only"), "data.sql")
    assert rows_of(data, schema=path) == rows_of(path)
    assert rows_of(data, ddl := script(dump(postgres_url, "-s"), "ddl.sql"), schema=ddl) == rows_of(
        path
    )
    with pytest.raises(RactgraphError, match=r"Both .* hold the table t"):
        rows_of(path, data)


def test_sqlite_dumps_equal_the_database(script, tmp_path):
    rows = awkward(150)
    with closing(sqlite3.connect(tmp_path / "a.db")) as db, db:
        db.execute("CREATE TABLE t (id integer PRIMARY KEY AUTOINCREMENT, s text, b blob)")
        db.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)
    try:
        text = subprocess.check_output(["sqlite3", tmp_path / "a.db", ".dump"])
    except FileNotFoundError:
        pytest.skip("needs sqlite3")
    assert rows_of(script(text)) == [(str(n), s, b) for n, s, b in rows]


WRITTEN = {
    "postgresql": r"""SET standard_conforming_strings = on;
        CREATE TABLE t (id int, s text, b bytea, d numeric(5,2), day date, flag boolean);
        INSERT INTO t VALUES (0, 'gone'); TRUNCATE t;
        INSERT INTO t (s, id) VALUES (E'\303\251\x41\u00e9\'\\\t', 1), ($a$it's\n$a$, 2), -- (9, 9)
            (U&'\0041\+01F600', 3), ('a' || chr(10) || 'b'::text, 4), (007.50, 5), (N'NULL', 6);
        INSERT INTO t VALUES (7, NULL::text, 'a\000\\b', 1.235, DATE '2020-01-31', TRUE),
            (- 8, '', decode('00ff', 'hex'), CAST('-2.5' AS numeric), '2020/1/2', 'f');
        INSERT INTO t VALUES (9);""",
    "mysql": r"""CREATE TABLE t (id int, s text, b blob, d decimal(5,2), at datetime, flag bool,
            bits bit(8)) ENGINE=InnoDB;
        INSERT INTO t (s, id) VALUES ('\0\%\_\x41\f\Z''\"', 1), ("it's ""a"" \n", 2), (0x41, 3),
            (_utf8mb4'é', 4), (CONCAT('a', 'b'), 5);
        INSERT INTO t SET id = 6, b = _binary 'a\0', bits = b'101', flag = TRUE, d = -1.235;
        INSERT t VALUE (7, N'NULL', X'00FF', '3', '2020/1/2 3:04', FALSE, '1');""",
}


@pytest.mark.parametrize("server", ["postgres_url", "mariadb_url"])
def test_written_scripts_equal_what_they_restore(server, request, script, tmp_path):
    url = request.getfixturevalue(server)
    execute(url, text := WRITTEN[url.partition(":")[0]])
    tables = read_schema(url, options=SCHEMA_ONLY).tables
    assert staged(tables, script(text), tmp_path)["t"] == staged(tables, url, tmp_path)["t"]


def test_tsql_keeps_its_line_breaks(script):
    text = """IF OBJECT_ID('t') IS NOT NULL DROP TABLE t
CREATE TABLE [dbo].[t] ([id] int IDENTITY(1,1), [s] nvarchar(max), [b] varbinary(9), [at] datetime,
    [d] decimal(9,2))
GO
SET IDENTITY_INSERT [dbo].[t] ON
INSERT [dbo].[t] ([id], [s], [b], [at], [d]) VALUES (1, N'é''\\
x', 0x00FF, CAST(N'2020-01-31T10:00:00.123' AS DateTime), CAST(-1.50 AS Decimal(9, 2)))
INSERT [dbo].[t] ([id], [s]) VALUES (2, N'a' + CHAR(10) + N'b')
SET IDENTITY_INSERT [dbo].[t] OFF
GO
"""
    assert rows_of(script(text.replace("\n", "\r\n").encode("utf-16"))) == [
        ("1", "é'\\\r\nx", b"\0\xff", "2020-01-31T10:00:00.123", "-1.50"),
        ("2", "a\nb", None, None, None),
    ]


def test_copy_in_other_formats(script):
    text = """CREATE TABLE t (a text, b text);
COPY t (b, a) FROM stdin WITH (FORMAT csv, HEADER);
b,a
"x,""
y",
"",NULL
\\.
COPY t FROM stdin WITH DELIMITER '|' NULL '';
a\\|b\\101|
\\.
"""
    expected = [(None, 'x,"\ny'), ("NULL", ""), ("a|bA", None)]
    assert rows_of(script(text)) == expected
    assert rows_of(script(text), columns=[]) == [(None,)] * 3


def test_a_dump_names_its_code_page(script):
    text = "SET NAMES cp1251; CREATE TABLE t (s text) ENGINE=InnoDB; INSERT INTO t VALUES ('Мир');"
    assert rows_of(script(text.encode("cp1251"))) == [("Мир",)]


START = """CREATE TABLE p (id int PRIMARY KEY, name text) ENGINE=InnoDB;
CREATE TABLE t (id int NOT NULL AUTO_INCREMENT, s text, n int DEFAULT 5, p int REFERENCES p (id));
INSERT INTO p VALUES (1, 'a'); INSERT INTO t VALUES (1, 'secret', 1, 1);
"""


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("UPDATE t SET s = 'secret' WHERE id = 1;", "column t.s is changed by this UPDATE"),
        ("UPDATE p JOIN t x ON x.p = p.id SET x.n = 2;", "column t.n is changed"),
        ("UPDATE p SET id = 2;", "column t.p is changed"),
        ("DELETE FROM t WHERE id = 1;", "table t is changed by this DELETE"),
        ("DELETE FROM t LIMIT 1;", "loses rows"),
        ("DELETE FROM p;", "loses rows"),
        ("INSERT INTO t SELECT * FROM t;", "from a query"),
        ("LOAD DATA INFILE 'x' INTO TABLE t;", "another file"),
        ("MERGE INTO t USING p ON true WHEN MATCHED THEN DELETE;", "from a query"),
        ("INSERT INTO t VALUES (2, NOW(), 1, 1);", "t.s is computed"),
        ("INSERT INTO t VALUES (2, 'secret', 1 + 1, 1);", "t.n is computed"),
        ("INSERT INTO t VALUES (2, 'a' || 'b', 1, 1);", "t.s is computed"),
        ("INSERT INTO t VALUES (2, '', CAST(1.5 AS int), 1);", "t.n is computed"),
        ("INSERT INTO t VALUES (2, '', DEFAULT, 1);", "t.n is computed"),
        ("INSERT INTO t VALUES (2, X'zz', 1, 1);", "t.s is no valid literal"),
        ("INSERT INTO t VALUES (NULL, '', 1, 1);", "t.id is left to the database"),
        ("INSERT INTO t VALUES (0, '', 1, 1);", "t.id is left to the database"),
        ("INSERT INTO t (id) VALUES (2);", "leaves t.n to the database"),
        ("INSERT INTO t VALUES (2, 'secret');", "doesn't fit"),
        ("INSERT IGNORE INTO t VALUES (1, '', 1, 1);", "replace or yield"),
        ("REPLACE INTO t VALUES (1, '', 1, 1);", "replace or yield"),
        ("INSERT INTO t VALUES (1, '', 1, 1) ON DUPLICATE KEY UPDATE n = 2;", "replace or yield"),
        ("ALTER TABLE t ADD m int DEFAULT 1; ALTER TABLE t ALTER m DROP DEFAULT;", "column t.m"),
        ("ALTER TABLE t MODIFY s int;", "column t.s is changed by this ALTER"),
        ("CALL fill();", "what this runs"),
        ("source more.sql", "what this runs"),
        ("ROLLBACK;", "ROLLBACK"),
        ("INSERT INTO t VALUES (2, '', 1, 1),", "break off"),
        ("INSERT INTO t VALUES (2, '', 1, 1) x (3, '', 1, 1);", "break off"),
        ("INSERT INTO t VALUES (2, '', 1", "never closes"),
        ("INSERT INTO t VALUES (2, 'secret", "never closes"),
        ("COPY t FROM stdin;\n2\t\t1\t1\n", "cut short"),
        (
            "CREATE TRIGGER x AFTER INSERT ON p FOR EACH ROW DELETE FROM t;\n"
            "INSERT INTO p VALUES (2, 'b');",
            "this trigger",
        ),
    ],
)
def test_rows_that_only_running_would_tell_are_refused(script, statement, cause):
    with pytest.raises(RactgraphError, match=rf"dump.sql, line 4: .*{cause}.*Restore") as caught:
        rows_of(script(START + statement))
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE p SET name = NOW(); UPDATE t SET n = 2 WHERE s = 'a';",
        "INSERT IGNORE INTO p SELECT 2, 'b'; GRANT UPDATE, DELETE ON t TO x;",
        "ALTER TABLE t ADD m int DEFAULT 1, MODIFY s longtext, RENAME COLUMN n TO o;",
        "DELETE FROM t; INSERT INTO t (s, id, n) VALUES ('secret', 1, RAND());",
        "DROP TABLE t; CREATE TABLE u (s text, id int); UPDATE u SET s = 1;"
        "INSERT INTO u VALUES ('secret', 1); RENAME TABLE u TO t;",
    ],
)
def test_what_leaves_the_wanted_columns_alone_is_no_obstacle(script, statement):
    assert rows_of(script(START + statement), columns=["id", "s"]) == [("1", "secret")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("-- MySQL dump 10.13\n" + START, "cut short"),
        ("BEGIN TRANSACTION; CREATE TABLE `t` (s); INSERT INTO t VALUES ('\\n');", "backslash"),
        ("CREATE TABLE t (s text);", "has no rows.*--from"),
        ("CREATE TABLE t (s text);\nINSERT INTO t VALUES ('a'),\n('a\\nb');", "line 3.*backslash"),
        ("CREATE TABLE t (s text, n int);\nCOPY t FROM stdin;\na\t1\nb\n\\.\n", "line 4.*fit"),
        ("CREATE TABLE t (n int)\nGO\nIF 1 = 2\nINSERT t VALUES (1)\nGO", "line 4.*after an IF"),
        ("CREATE TABLE t (j jsonb); DO $$ BEGIN INSERT INTO t VALUES ('1'); END $$;", "block"),
        (
            START.replace("text", "text, b blob /*! SET NAMES utf8 ` blob */", 1)
            .replace("'a'", "'a', 1")
            .encode()
            .replace(b"secret", b"\xff"),
            "t.s isn't text",
        ),
    ],
)
def test_other_refusals(script, text, cause):
    with pytest.raises(RactgraphError, match=cause):
        rows_of(script(text))


def test_a_dump_that_replaces_another_is_refused(script):
    with pytest.raises(RactgraphError, match=r"Both .* hold the table t"):
        rows_of(script(START, "a.sql"), script("DROP TABLE t, p;" + START, "b.sql"))


def test_a_table_without_rows_is_found_and_empty(script):
    assert rows_of(script(START.rpartition("INSERT")[0])) == []
