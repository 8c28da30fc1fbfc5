"""CHECK constraints and enums, from scripts and from the databases that ran them."""

import sqlite3
from contextlib import closing

import duckdb
import pytest

from ractgraph.model.allowed import allowed_values
from ractgraph.model.schema import Column, Table
from tests.databases import dump, execute, mariadb_url, postgres_url  # noqa: F401

POSTGRES = r"""
CREATE TYPE glaze AS ENUM ('matt', 'it''s', 'old');
ALTER TYPE glaze ADD VALUE IF NOT EXISTS 'raw' BEFORE 'matt';
ALTER TYPE glaze RENAME VALUE 'old' TO 'a\b';
CREATE TYPE finish AS ENUM ('gone'); DROP TYPE finish;
CREATE TYPE next AS ENUM ('x', 'y'); ALTER TYPE next RENAME TO finish;
CREATE DOMAIN amount AS numeric(9,2) CHECK (VALUE >= 0) CHECK (VALUE <> 13);
ALTER DOMAIN amount DROP CONSTRAINT amount_check1;
CREATE DOMAIN price AS amount;
ALTER DOMAIN price ADD CONSTRAINT low CHECK (value < 100);
CREATE DOMAIN coat AS glaze;
CREATE TABLE pots (
    id bigserial PRIMARY KEY, glaze glaze, inner_coat coat, coats glaze[], finish finish,
    "net: %" price, size varchar(2) CHECK (size IN ('s', 'm')), date date, code text,
    kiln int CHECK (kiln > 0), shelf int CHECK (shelf IN (-1, 2)), spare int,
    CHECK (date::date > DATE '2020-01-01'), CHECK (spare < kiln),
    CONSTRAINT own CHECK (kiln < 50) NO INHERIT
);
ALTER TABLE pots DROP CONSTRAINT pots_kiln_check, DROP COLUMN spare;
ALTER TABLE pots RENAME date TO "Fired";
ALTER TABLE pots ADD CONSTRAINT coded CHECK (code ~ '^\d+$') NOT VALID;
CREATE TABLE cups () INHERITS (pots);
CREATE TABLE bowls (LIKE pots INCLUDING CONSTRAINTS);
CREATE TABLE plates (LIKE pots INCLUDING INDEXES);
"""


def tables(schema):
    return {table.name: table for table in schema.tables}


def allowed(table):
    return {c.name: values for c in table.columns if (values := allowed_values(table, c))}


def test_postgres_its_dump_and_its_script_agree(postgres_url, read, write, caplog):  # noqa: F811
    for statement in POSTGRES.split(";\n")[:-1]:
        execute(postgres_url, statement)
    live = tables(read(postgres_url))
    dumped = tables(read(write("dump.sql", dump(postgres_url, "--schema-only"))))
    scripted = tables(read(write("script.sql", POSTGRES)))
    assert scripted["pots"].checks == [
        "\"Fired\"::date > DATE '2020-01-01'",
        '"net: %" < 100',
        '"net: %" >= 0',
        r"code ~ '^\d+$'",
        "kiln < 50",
        "shelf IN (- 1, 2)",
        "size IN ('s', 'm')",
    ]
    labels = ["raw", "matt", "it's", "a\\b"]
    for found in (live, dumped, scripted):
        counts = {name: len(table.checks) for name, table in found.items()}
        assert counts == {"pots": 7, "cups": 6, "bowls": 7, "plates": 2}
        assert allowed(found["pots"]) == {
            "glaze": labels,
            "inner_coat": labels,
            "finish": ["x", "y"],
            "size": ["s", "m"],
            "shelf": ["-1", "2"],
        }
        assert found["pots"].columns[1].base_type == r"enum('raw','matt','it''s','a\b')"
        for check in found["pots"].checks:
            execute(postgres_url, f"SELECT {check} FROM pots")
    assert live["pots"].checks == dumped["pots"].checks
    assert "left out" not in caplog.text


def test_mariadb_its_dump_and_its_script_agree(mariadb_url, read, write):  # noqa: F811
    script = r"""
        CREATE TABLE pots (
            glaze enum('matt','r\\w'), tags set('a','b'), kiln int CHECK (kiln > 0), notes json,
            `the size` varchar(9) CHECK (`the size` IN ('it''s', "😀", 'a\\b')), low int, high int,
            CHECK (low < 5), CHECK (low <= high)
        ) ENGINE=InnoDB;
        ALTER TABLE pots DROP CONSTRAINT CONSTRAINT_1;
        ALTER TABLE pots MODIFY kiln bigint, CHANGE high top int;
    """
    execute(mariadb_url, script)
    live, dumped, scripted = (
        read(source).tables[0]
        for source in (mariadb_url, write("a.sql", dump(mariadb_url)), write("b.sql", script))
    )
    assert live.checks == dumped.checks
    assert live.checks == [
        "`low` <= `top`",
        r"`the size` in ('it''s', '😀', 'a\\b')",
        "json_valid(`notes`)",
    ]
    assert scripted.checks == [r"`the size` IN ('it''s', '😀', 'a\\b')", "low <= `top`"]
    for table in (live, scripted):
        assert allowed(table) == {"glaze": ["matt", "r\\w"], "the size": ["it's", "😀", "a\\b"]}


def test_sqlite(tmp_path, read):
    with closing(sqlite3.connect(tmp_path / "a.sqlite")) as database:
        database.executescript("""
            CREATE TABLE pots (
                size text CHECK (size IN ("s", ')')) DEFAULT 'CHECK (1)', -- CHECK (2)
                [a b] int, CONSTRAINT x CHECK ([a b] - -1 >= 0));
            ALTER TABLE pots ADD kiln int check(kiln<>3);
        """)
    [table] = read(tmp_path / "a.sqlite").tables
    assert table.checks == ['"a b" - - 1 >= 0', "kiln <> 3", "size IN ('s', ')')"]
    assert allowed(table) == {"size": ["s", ")"]}


def test_duckdb(tmp_path, read):
    with duckdb.connect(tmp_path / "a.duckdb") as database:
        database.execute("""
            CREATE TYPE glaze AS ENUM ('matt', 'it''s');
            CREATE TABLE pots (glaze glaze, coats glaze[], size text CHECK (size IN ('s', 'm')),
                kiln int, CHECK (kiln > 0))
        """)
    [table] = read(tmp_path / "a.duckdb").tables
    assert table.checks == ["kiln > 0", "size IN ('s', 'm')"]
    assert [c.base_type for c in table.columns[:2]] == ["enum('matt','it''s')", None]
    assert allowed(table) == {"glaze": ["matt", "it's"], "size": ["s", "m"]}


@pytest.mark.parametrize(
    ("script", "checks"),
    [
        (
            "CREATE TABLE `t` (a int, CONSTRAINT x CHECK ((`a` > 1)) /*!80016 NOT ENFORCED */,"
            " CHECK (a > 2), CHECK (a > 3), CONSTRAINT y CHECK (a > 4) NOT ENFORCED,"
            " CONSTRAINT z CHECK (a > 5)); ALTER TABLE t DROP CHECK t_chk_1;"
            " ALTER TABLE t ALTER CHECK y ENFORCED, ALTER CHECK z NOT ENFORCED;",
            ["a > 3", "a > 4"],
        ),
        (
            "CREATE TABLE [dbo].[t] ([a] int CHECK (a > 1))\n"
            "ALTER TABLE t WITH NOCHECK ADD CONSTRAINT x CHECK NOT FOR REPLICATION (([a]>(2)))\n"
            "ALTER TABLE t WITH CHECK ADD CONSTRAINT y CHECK (a > 3)\n"
            "ALTER TABLE t NOCHECK CONSTRAINT ALL\nALTER TABLE t CHECK CONSTRAINT x\n",
            ['"a" > (2)'],
        ),
        (
            "CREATE TABLE t (a varchar2(1) CHECK (a > 1), CONSTRAINT x CHECK (a > 2) DISABLE,"
            " CONSTRAINT y CHECK (a > 3) ENABLE NOVALIDATE);"
            " ALTER TABLE t DROP CONSTRAINT SYS_C07;",
            ["a > 3"],
        ),
        (
            "CREATE TABLE t (CHECK (extract(year FROM d) > length(e)), d date, e text, year int,"
            " length int); ALTER TABLE t DROP year, DROP length; ALTER TABLE t RENAME d TO f;",
            ['extract(year FROM "f") > length(e)'],
        ),
    ],
    ids=["mysql", "tsql", "oracle", "namesakes"],
)
def test_only_checks_in_force_are_kept(read, write, script, checks):
    assert read(write("a.sql", script)).tables[0].checks == checks


@pytest.mark.parametrize(
    "condition", ["", "a = x'00'", f"a <> '{'x' * 50_000}'", "NOT (" * 5000 + "a" + ")" * 5000],
    ids=["empty", "binary", "long", "deep"],
)  # fmt: skip
def test_a_check_that_cannot_be_kept_is_named(read, write, caplog, condition):
    [table] = read(write("a.sql", f"CREATE TABLE t (a text CHECK ({condition}) NOT NULL)")).tables
    assert not table.checks and not table.columns[0].nullable
    assert "a CHECK of table t is left out" in caplog.text


@pytest.mark.parametrize(
    ("check", "values"),
    [
        ("C = 'a' OR (c = 'b') OR c IS NULL", ["a", "b"]),
        ("c IS NULL OR c::text = ANY (ARRAY['a'::varchar, 'b']::text[])", ["a", "b"]),
        ("c = N'a' OR c = (1.50)", ["a", "1.50"]),
        ("c = 'a' OR d = 'b'", []),
        ("c = 'a' OR d IS NULL", []),
        ("c = 'a' OR c IS NOT NULL", []),
        ("c NOT IN ('a')", []),
        ("c IN ('a', d)", []),
        ("c IN ('a', NULL)", []),  # which lets every value pass
        ("c <> ALL (ARRAY['a'])", []),
        ("lower(c) IN ('a')", []),
        ("c::char(1) IN ('a')", []),
        ("c IN (", []),
    ],
)
def test_allowed_values(check, values):
    columns = [Column(name="c"), Column(name="d")]
    assert allowed_values(Table(name="t", columns=columns, checks=[check]), columns[0]) == values
