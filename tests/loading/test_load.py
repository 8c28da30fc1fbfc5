"""`check` and `load` as a program calls them. SEEDS=200 tries more random targets."""

import os
import random
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

import ractgraph
from ractgraph.model.records import Decision
from ractgraph.review.verdicts import take_step
from tests.databases import execute, postgres_url  # noqa: F401
from tests.loading.random_tables import connected, new_place, new_target, random_row, random_tables
from tests.loading.random_values import DIALECTS
from tests.support import QUICK
from tests.transform.builders import quoted

QUIET = ractgraph.ReadOptions(samples=False, infer_keys=False)
SHOP = """
CREATE TABLE people (id integer PRIMARY KEY, name varchar(20) NOT NULL);
CREATE TABLE sales (id integer PRIMARY KEY, buyer int NOT NULL, FOREIGN KEY (buyer) REFERENCES people (id));
"""  # noqa: E501


def sqlite(path, script):
    with closing(sqlite3.connect(path)) as db:
        *before, last = script.split(";")
        db.executescript(";".join(before))
        with db:
            return db.execute(last).fetchall()


def accept_namesakes(graph, source, target):
    ractgraph.ingest(graph, "s", source, options=QUIET)
    ractgraph.ingest(graph, "t", target, options=QUIET)
    uids = ractgraph.mapping(graph, "s", "t").source.column_uids()
    pairs = [Decision(source_uid=uid, target_uid=f"t{uid[1:]}", verdict="accepted") for uid in uids]
    take_step(graph, lambda *_: pairs)


@pytest.fixture
def shop(graph, tmp_path):
    source, target = tmp_path / "s.db", tmp_path / "t.db"
    sqlite(source, f"{SHOP} INSERT INTO people VALUES (1, 'a'); INSERT INTO sales VALUES (7, 1)")
    sqlite(target, SHOP)
    accept_namesakes(graph, source, target)
    return source, target


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 1))))
def test_check_names_a_row_just_if_the_target_would_refuse_it(seed, dialect, graph, tmp_path):
    rng = random.Random(f"load {seed} {dialect}")
    tables = random_tables(rng, dialect)
    with new_target(dialect, tmp_path, tables) as real:
        place = real.place
    taken, refused = {table.name: [] for table in tables}, []
    with new_target(dialect, tmp_path, tables) as twin:
        for table in tables * 4:
            row = random_row(rng, table, twin)
            if twin.takes(table, row):
                taken[table.name].append(row)
            elif not refused:  # among the rows that the target had when it refused this one
                refused = table, {n: [*own, *[row] * (n == table.name)] for n, own in taken.items()}
        expected = [twin.rows(table) for table in tables]

    def source_of(rows):
        with connected("sqlite", new_place("sqlite", tmp_path)) as source:
            for table in tables:
                names = ['"{}" text'.format(c.name.replace('"', '""')) for c in table.filled]
                source.run(f'CREATE TABLE "{table.name}" ({", ".join(names)})')
                for row in rows[table.name]:
                    slots = ", ".join("?" * len(row))
                    source.run(f'INSERT INTO "{table.name}" VALUES ({slots})', [*row.values()])
        return source.place

    accept_namesakes(graph, sound := source_of(taken), place)
    for table in tables:
        ractgraph.accept(graph, f's."{table.name}"', f't."{table.name}"')
    for question in ractgraph.coverage(graph, "s", "t").questions:
        assert "which is not filled" in question.text  # a key that only its default fills
        for uid in (question.uid, *question.also):
            ractgraph.map_column(graph, uid, "s", expr=uid.removeprefix("t."))
    if refused:
        report = ractgraph.check(graph, "s", "t", source_of(refused[1]), place)
        named = {(finding.table, finding.count) for finding in report.findings}
        assert named == {(f't."{refused[0].name}"', 1)} or "some rows" in " ".join(report.notes)
    assert ractgraph.check(graph, "s", "t", sound, place).findings == []
    ractgraph.load(graph, "s", "t", sound, place, yes=True)
    with connected(dialect, place) as real:
        assert [real.rows(table) for table in tables] == expected


def test_a_load_needs_consent_and_is_recorded(graph, shop):
    _, target = shop
    before = target.read_bytes()
    assert [(t.rows_in, t.rows_out) for t in ractgraph.check(graph, "s", "t").tables] == [
        (1, 1)
    ] * 2
    with pytest.raises(ractgraph.ConfirmationNeeded, match="2 rows"):
        ractgraph.load(graph, "s", "t", into=target, confirm=lambda report: False)
    assert target.read_bytes() == before and not ractgraph.list_loads(graph)
    ractgraph.load(graph, "s", "t", into=target, confirm=lambda report: report.ok)
    (record,) = ractgraph.list_loads(graph)
    assert (record.status, [table.rows for table in record.tables]) == ("done", [1, 1])
    assert sqlite(target, "SELECT * FROM sales") == [(7, 1)]


def test_a_load_is_not_repeated_by_accident(graph, shop):
    source, target = shop
    ractgraph.map_targets(
        graph, ["t.people.id", "t.sales.id"], "s", ractgraph.MapAnswer(new_keys=True)
    )
    ractgraph.load(graph, "s", "t", source, target, yes=True)
    assert [f.kind for f in ractgraph.check(graph, "s", "t", into=target).findings] == ["repeat"]
    with pytest.raises(ractgraph.RactgraphError, match="--again"):
        ractgraph.load(graph, "s", "t", source, f"sqlite:///{target}", yes=True)
    ractgraph.load(graph, "s", "t", source, target, yes=True, again=True)
    assert sqlite(target, "SELECT * FROM sales") == [(1, 1), (2, 2)]
    sqlite(target, "DELETE FROM sales; DELETE FROM people")
    ractgraph.load(graph, "s", "t", source, target, yes=True)
    assert sqlite(target, "SELECT * FROM sales") == [(1, 1)]


def test_a_load_uses_no_suggestion(graph, shop):
    _, target = shop
    ractgraph.clear(graph, "s.people.name", "t.people.name")
    ractgraph.match(graph, "s", "t", target="t", options=QUICK)
    assert ractgraph.check(graph, "s", "t", suggested=True).ok
    with pytest.raises(ractgraph.LoadRefused) as refused:
        ractgraph.load(graph, "s", "t", into=target, yes=True)
    assert [finding.columns for finding in refused.value.report.findings] == [["t.people.name"]]
    assert "only a suggested match" in refused.value.report.notes[0]


def test_patterns_pass_over_what_a_person_has_filled(graph, shop):
    ractgraph.clear(graph, "s.people.name", "t.people.name")
    made = ractgraph.map_targets(graph, ["t.p*.*"], "s", ractgraph.MapAnswer(none=True))
    assert [decision.target_uid for decision in made] == ["t.people.name"]
    assert len(ractgraph.map_targets(graph, ["t.*.*"], "s", clear=True)) == 1
    with pytest.raises(ractgraph.RactgraphError, match="No table or column fits"):
        ractgraph.map_targets(graph, ["t.x*"], "s", ractgraph.MapAnswer(none=True))


def test_rules_follow_a_rename(graph, shop):
    ractgraph.map_table(graph, "t.sales", "s", where="buyer > 1", from_table="sales")
    ractgraph.rename(graph, "s", "old")
    assert [table.rows_out for table in ractgraph.check(graph, "old", "t").tables] == [1, 0]
    assert not ractgraph.orphaned_decisions(graph)


def test_a_load_that_is_killed_as_it_writes_leaves_nothing(graph, settings, postgres_url, tmp_path):  # noqa: F811
    """`scripts/kill_loads.py` tries 20 moments in each database."""
    source = tmp_path / "s.db"
    sqlite(source, f"{SHOP} INSERT INTO people VALUES (1, 'a'); INSERT INTO sales VALUES (7, 1)")
    slow = """
        CREATE FUNCTION wait() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN PERFORM pg_sleep(1.5); RETURN NEW; END';
        CREATE TRIGGER slowly BEFORE INSERT ON sales FOR EACH ROW EXECUTE FUNCTION wait()"""
    execute(postgres_url, SHOP + slow)
    accept_namesakes(graph, source, postgres_url)
    command = [sys.executable, "-m", "ractgraph", "load", "s", "t", "--into", postgres_url, "--yes"]
    stages = settings.home / "stages"
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while not execute(
            postgres_url, "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
        ):
            assert process.poll() is None
        (stage,) = filter(os.path.isdir, stages.iterdir())
        assert stage.stat().st_mode & 0o077 == 0
        process.send_signal(signal.SIGKILL)
    assert execute(postgres_url, "SELECT * FROM people") == []
    deadline = time.monotonic() + 30
    while stage.exists():
        assert time.monotonic() < deadline
    ractgraph.load(graph, "s", "t", into=postgres_url, yes=True)
    assert execute(postgres_url, "SELECT * FROM sales") == [(7, 1)]
    assert [record.status for record in ractgraph.list_loads(graph)] == ["started", "done"]


@pytest.mark.parametrize("dialect", ["sqlite", "duckdb"])
def test_odd_names_stay_names_under_every_rule(dialect, graph, tmp_path):
    places = [new_place(dialect, tmp_path) for _ in "st"]
    parent, child, key, code = map(quoted, ('"; DROP TABLE t; --', "{{ 6 * 7 }}", "old", "*/ 1 /*"))
    for place in places:
        with connected(dialect, place) as database:
            database.run(f"CREATE TABLE {parent} ({key} int PRIMARY KEY, {code} text)")
            database.run(f"CREATE TABLE {child} (value int REFERENCES {parent} ({key}), r int)")
            if place is places[0]:
                database.run(f"INSERT INTO {parent} VALUES (5, 'it''s'), (6, 'gone')")
                database.run(f"INSERT INTO {child} VALUES (5, 1), (5, 1), (6, 1)")
    accept_namesakes(graph, *places)
    ractgraph.map_table(graph, f"t.{parent}", "s", where=f"{code} <> 'gone'")
    ractgraph.map_table(graph, f"t.{child}", "s", distinct=True)
    ractgraph.map_column(graph, f"t.{parent}.old", "s", new_keys=True)
    ractgraph.map_column(graph, f"t.{parent}.{code}", "s", values={"it's": "a'); --\\"})
    ractgraph.map_column(graph, f"t.{child}.value", "s", orphans="drop")
    ractgraph.load(graph, "s", "t", *places, yes=True)
    with connected(dialect, places[1]) as database:
        found = [database.run(f"SELECT * FROM {table}") for table in (parent, child)]
    assert found == [[(1, "a'); --\\")], [(1, 1)]]
