"""A domain counts as its base type, and a file's column as what all its rows hold."""

import csv
import sqlite3
from contextlib import closing

import pytest

import ractgraph
from ractgraph import read_schema
from ractgraph.transform.coverage import coverage_of
from ractgraph.transform.plan import make_plan
from tests.databases import execute, postgres_url  # noqa: F401
from tests.transform.builders import answered, mapping, schema, selects

DOMAINS = """
    CREATE DOMAIN public.fare AS numeric(6,2) CHECK (VALUE > 0);
    CREATE DOMAIN "Child Fare" fare NOT NULL;
    CREATE DOMAIN stop AS character varying(30);
    CREATE TABLE trips (a "Child Fare", b public.stop);"""
ALIASES = """
    CREATE TYPE [dbo].[Fare] FROM decimal(6,2) NOT NULL
    GO
    EXEC sp_addtype stop, 'varchar(30)', 'NULL'
    CREATE TABLE trips (a [Fare], b stop)"""


def conflicts(source, columns):
    """Of the source's columns, each copied into the target's column of the same name."""
    target, table = schema("t", z=columns), source.tables[0].name
    matches = [f"{table}.{c.name} z.{c.name}" for c in target.columns()]
    found = coverage_of(make_plan(mapping(source, target, *matches))).conflicts
    return [f"{c.target_uid[4:]} {c.kind}" for c in found]


@pytest.mark.parametrize("kind", ["domains", "aliases", "live"])
def test_a_domain_is_its_base_type(tmp_path, request, kind):
    source = tmp_path / "s.sql"
    source.write_text(ALIASES if kind == "aliases" else DOMAINS)
    if kind == "live":
        execute(source := request.getfixturevalue("postgres_url"), DOMAINS)
    found = read_schema(source, name="s")
    assert conflicts(found, "a:numeric(8,2), b:varchar(30)") == []
    assert conflicts(found, "a:int, b:varchar(29)") == ["a length", "b length"]


def test_a_name_with_two_meanings_stays_unknown(tmp_path):
    (path := tmp_path / "s.sql").write_text(
        "CREATE DOMAIN x.n AS numeric(4,1); CREATE DOMAIN y.n AS int; CREATE TABLE t (a x.n);"
    )
    assert conflicts(read_schema(path, name="s"), "a:int") == ["a type"]


@pytest.mark.parametrize("rows", [3, 5000])
@pytest.mark.parametrize(
    ("last", "expected"),
    [
        ("-8,19.50,Ayr", []),
        ("70000,0.125,Aberdeen", ["a length", "b length", "c length"]),
        (",1,NULL", ["a nullability", "c nullability"]),
    ],
)
def test_a_file_fits_where_all_its_rows_do(tmp_path, rows, last, expected):
    (path := tmp_path / "trips.csv").write_text("a,b,c\n" + "7,2.25,Perth\n" * rows + last)
    target = "a:smallint !, b:numeric(4,2), c:varchar(5) !"
    assert conflicts(read_schema(path, name="s"), target) == expected


def test_a_sqlite_file_fits_where_all_its_rows_do(tmp_path):
    with closing(sqlite3.connect(tmp_path / "s.db")) as database:
        database.executescript(
            "CREATE TABLE t (a integer, b integer, c text, d text, e integer);"
            "INSERT INTO t VALUES (1, 1, 'x', 'x', NULL), (-70000, 3e9, 'four', 'longer', NULL)"
        )
    target = "a:int, b:int, c:varchar(4), d:varchar(4), e:int"
    assert conflicts(read_schema(tmp_path / "s.db"), target) == ["b length", "d length", "e length"]


def test_a_unique_column_with_gaps_joins_and_its_gaps_do_not(tmp_path):
    files = {"cards": "pass,zone\n11,north\n,south\n,north\n", "taps": "id,pass\n1,11\n2,\n3,11\n"}
    with closing(sqlite3.connect(":memory:")) as database:
        for name, text in files.items():
            (tmp_path / f"{name}.csv").write_text(text)
            header, *rows = csv.reader(text.splitlines())  # with '' for a gap, as .import has it
            database.execute(f"CREATE TABLE {name} ({', '.join(header)})")
            database.executemany(f"INSERT INTO {name} VALUES (?, ?)", rows)
        source, target = read_schema(tmp_path, name="s"), schema("t", z="id pk, zone")
        known = mapping(source, target, "taps.id z.id", "cards.zone z.zone")
        known = answered(known, "ractgraph keys add s.taps.pass s.cards.pass")
        assert not make_plan(known).questions()
        found = database.execute(selects(known, "sqlite")[0]).fetchall()
    assert found == [("1", "north"), ("2", None), ("3", "north")]


def test_the_graph_keeps_both(graph, tmp_path):
    (tmp_path / "trips.csv").write_text("a,b\n2.5,Ayr\n10.25,Perth\n")
    (tmp_path / "t.sql").write_text(DOMAINS.replace("public.stop)", "stop NOT NULL)"))
    ractgraph.ingest(graph, "s", tmp_path / "trips.csv")
    ractgraph.ingest(graph, "t", tmp_path / "t.sql")
    for name in "ab":
        ractgraph.accept(graph, f"s.trips.{name}", f"t.trips.{name}")
    assert ractgraph.coverage(graph, "s", "t").complete
