"""What can't be read is reported with its file and line, and never with a row's values."""

import gzip

import pytest

from ractgraph.errors import RactgraphError
from ractgraph.sources import ReadOptions
from ractgraph.sources.sql import catalog, lexer, read_sql

GOOD = "CREATE TABLE good (id int, note text);\n"
FAULTS = {
    "CREATE TABLE bad (a int, b decimal(9,2;": "table bad is left out",
    "CREATE TABLE bad (a int,\nCREATE TABLE good (id int, note text)": "bracket never closes",
    "CREATE TABLE bad OF some_type;": "from a type",
    "CREATE TABLE bad LIKE absent;": "no file creates the table absent",
    "CREATE TABLE bad AS SELECT * FROM (SELECT 1) x;": "from a subquery",
    "CREATE TABLE (a int);": "a name is missing",
    f"CREATE TABLE {'x' * 501} (a int);": "over 500 long",
    "CREATE TABLE good (other int);": "replaces the one from",
    "EXEC('CREATE TABLE ' + @name + '(a int)');": "at run time",
    "SET @sql = 'CREATE TABLE bad (a int)';": "inside quotes",
    "SET @sql = 'ALTER TABLE good ADD c int';": "inside quotes",
    "CREATE PROCEDURE up() BEGIN ALTER TABLE good ADD c int; END; CALL up();": "the routine up",
    "CREATE TABLE IDENTIFIER($name) (a int);": "at run time",
    "RENAME TABLE good TO b, b TO good, absent TO c;": "no table absent",
    "ALTER TABLE absent ADD PRIMARY KEY (id);": "no file creates the table absent",
    "ALTER TABLE good ADD PRIMARY KEY (absent);": "no column good.absent",
    "ALTER TABLE good ADD FOREIGN KEY (id) REFERENCES absent (id);": "no table absent",
    "ALTER TABLE good ADD FOREIGN KEY (id) REFERENCES good;": "don't pair",
    "ALTER TABLE good ADD FOREIGN KEY (id) REFERENCES auth.good (id);": "no table auth.good",
    "ALTER TABLE good ADD FOREIGN KEY (id);": "REFERENCES is missing",
    "ALTER TABLE good RENAME COLUMN absent TO b;": "no column good.absent",
    "CREATE PROCEDURE p() BEGIN SELECT 1;": "a routine never ends",
    "INSERT INTO good VALUES (1, 'secret": "never closes",
    "INSERT INTO good VALUES (1, 'secret', 3);": "don't fit",
    "INSERT INTO absent VALUES ('secret');": "no file creates it",
    "COPY good FROM stdin;\n1\tsecret": "cut short",
}


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault[:50])
def test_a_warning_names_the_place(read, caplog, fault):
    assert list(read(GOOD + "-- two\n" + fault)) == ["good"]
    assert any("dump.sql, line 3: " in m and FAULTS[fault] in m for m in caplog.messages)
    assert "secret" not in caplog.text


def test_lines_are_counted_through_bulk_data(read, caplog):
    read(GOOD + "INSERT INTO good VALUES (1, 'a\nb');\n" * 50_000 + "CREATE TABLE bad;")
    assert "line 100002: table bad" in caplog.text


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("", "No table definitions"),
        ("INSERT INTO t VALUES (1);", "add the file with the CREATE TABLE"),
        (GOOD + "DROP TABLE good;", "No tables are left"),
        ("PGDMP\x01\x0e", "pg_restore"),
    ],
)
def test_no_tables_is_an_error(read, script, message):
    with pytest.raises(RactgraphError, match=message):
        read(script)


@pytest.mark.parametrize(
    ("module", "limit", "message"),
    [
        (lexer, "MAX_DUMP_BYTES", "GB of SQL"),
        (lexer, "MAX_STATEMENT_TOKENS", "a statement runs past"),
        (lexer, "MAX_TOKEN_LENGTH", "a value or comment runs past"),
        (catalog, "MAX_COLUMNS", "columns, the most"),
    ],
)
def test_a_limit_is_a_refusal(read, monkeypatch, module, limit, message):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(RactgraphError, match=message):
        read(GOOD)


def test_a_cut_off_archive_is_an_error(tmp_path):
    path = tmp_path / "dump.sql.gz"
    path.write_bytes(gzip.compress((GOOD + " " * 3_000_000).encode())[:-20])
    with pytest.raises(RactgraphError, match="Can't read"):
        read_sql([path], ReadOptions())
