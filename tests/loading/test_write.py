"""Rows reach each of the four databases as they are, all of them or none."""

import os
import pickle
import signal
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit

import pyarrow
import pytest

from ractgraph.errors import RactgraphError
from ractgraph.loading.write import opened
from tests.databases import mariadb_url, postgres_url  # noqa: F401
from tests.loading.writing import (  # noqa: F401
    CHILDREN,
    FAMILY,
    HELD,
    PARENTS,
    SECRET,
    only,
    stage,
    target,
    trigger,
)


def test_parents_go_first_and_defaults_apply(target):
    target.run(FAMILY)
    told = []
    target.load(told.append, child=CHILDREN, parent=PARENTS)
    assert told == [[0, 1]]
    assert target.run("SELECT * FROM parent ORDER BY id") == [
        *HELD,
        (2, "p0", "new"),
        (3, "p1", "new"),
    ]
    assert target.run("SELECT * FROM child ORDER BY id") == [(1, 1), (2, 2), (3, 3)]


def test_odd_values_and_names_arrive_as_they_are(target):
    texts = [
        "",
        None,
        "\\.",
        "\\N",
        "NULL",
        "a\tb\nc\r\n\\.\n",
        "\\",
        "'\"",
        "%s ?",
        "é😀 ",
        "x" * 200_000,
    ]
    texts += ["a\0b"] * (target.kind != "postgres")
    blobs = [None if text is None else text.encode() + b"\xff\0" * bool(text) for text in texts]
    target.stage.db.register("odd", pyarrow.table({"n": range(len(texts)), "t": texts, "b": blobs}))
    text, blob = {"postgres": ("text", "bytea"), "mariadb": ("longtext", "longblob")}.get(
        target.kind, ("text", "blob")
    )
    name, column = 'Ta"b`le %s :é', '"Co""l %(x)s {0} \'"'
    table = '"' + name.replace('"', '""') + '"'
    target.run(f"CREATE TABLE {table} (n int, {column} {text}, b {blob})")
    target.load(**{name: f"SELECT n, t AS {column}, b FROM odd"})
    assert target.run(f"SELECT * FROM {table} ORDER BY n") == list(
        zip(range(99), texts, blobs, strict=False)
    )


def test_truths_moments_and_numbers(target):
    moment = {"postgres": "timestamptz", "mariadb": "timestamp(6) NULL"}.get(
        target.kind, "timestamp"
    )
    target.run(
        f"CREATE TABLE t (yes boolean, flag int, f double precision, big bigint, m {moment})"
    )
    target.load(
        t="""SELECT true AS yes, false AS flag, 0.1::DOUBLE + 0.2 AS f,
        9223372036854775807 AS big, TIMESTAMPTZ '2020-01-02 05:04:05.25+02' AS m"""
    )
    [(*plain, moment)] = target.run("SELECT * FROM t")
    assert plain == [True, 0, 0.1 + 0.2, 2**63 - 1]
    moment = datetime.fromisoformat(str(moment))
    assert moment.replace(tzinfo=moment.tzinfo or UTC) == datetime(2020, 1, 2, 3, 4, 5, 250000, UTC)


def test_a_row_that_breaks_a_constraint_undoes_all(target):
    target.run(FAMILY)
    for table, queries, words in [
        ("child", {"parent": PARENTS, "child": "SELECT 1 AS id, 77 AS parent_id"}, "foreign key"),
        ("child", {"parent": PARENTS, "child": "SELECT -1 AS id, 1 AS parent_id"}, "constraint"),
        ("parent", {"parent": f"SELECT 9 AS id, '{SECRET}' AS name"}, "unique|duplicate"),
    ]:
        said = target.refusal(**queries)
        assert table in said and any(word in said.lower() for word in words.split("|")), said
        assert "77" not in said.replace(str(target.place).rpartition("@")[2], "")
    assert target.run("SELECT * FROM parent") == HELD


def test_begun_can_call_the_load_off(target):
    target.run(FAMILY)

    def begun(counts):
        raise RactgraphError("Loaded before.")

    assert target.refusal(begun=begun, parent=PARENTS) == "Loaded before."
    assert target.run("SELECT * FROM parent") == HELD


def test_rows_may_come_before_their_parent_row(target):
    target.run("""CREATE TABLE node (id int PRIMARY KEY, up int,
        FOREIGN KEY (up) REFERENCES node (id)); INSERT INTO node VALUES (9, NULL)""")
    rows = [(1, 2), (2, 3), (3, 4 if target.kind == "duckdb" else 1), (4, 9), (5, None)]
    values = f"FROM (VALUES {str(rows)[1:-1].replace('None', 'NULL')}) v(id, up)"
    assert "foreign key" in target.refusal(node=f"{values} UNION SELECT 6, 7").lower()
    target.load(node=values)
    assert target.run("SELECT * FROM node ORDER BY id") == [*rows, (9, None)]


@only("postgres", "mariadb", "sqlite")
def test_a_circle_of_required_keys_needs_no_owner(target):
    key = "FOREIGN KEY (b_id) REFERENCES b (id)"
    target.run(f"""
        CREATE TABLE a (id int PRIMARY KEY, b_id int NOT NULL
            {f", {key}" * (target.kind == "sqlite")});
        CREATE TABLE b (id int PRIMARY KEY, a_id int NOT NULL,
            FOREIGN KEY (a_id) REFERENCES a (id));
        {f"ALTER TABLE a ADD {key}" * (target.kind != "sqlite")}""")
    grants = {
        "postgres": "GRANT SELECT, INSERT, UPDATE ON a, b TO {0}",
        "mariadb": "GRANT SELECT, INSERT ON * TO {0}",
    }.get(target.kind)
    login = grants and target.user(grants)
    for a, b in [(2, 8), (8, 1)]:
        said = target.refusal(login=login, a=f"SELECT 1 id, {a} b_id", b=f"SELECT 2 id, {b} a_id")
        assert "foreign key" in said
    target.load(login=login, a="SELECT 1 id, 2 b_id", b="SELECT 2 id, 1 a_id")
    assert target.run("SELECT * FROM a, b") == [(1, 2, 2, 1)]


@only("mariadb", "sqlite")
def test_an_old_orphan_neither_blocks_nor_hides_a_new_one(target):
    target.run(f"""{"SET foreign_key_checks = 0;" * (target.kind == "mariadb")}
        CREATE TABLE node (id int PRIMARY KEY, up int, FOREIGN KEY (up) REFERENCES node (id));
        INSERT INTO node VALUES (1, 50), (2, 60)""")
    assert "no parent" in target.refusal(node="SELECT 50 AS id, 70 AS up")
    target.load(node="SELECT 50 AS id, 1 AS up")


def test_sequences_end_past_the_highest_key_and_never_go_back(target):
    drawn = """CREATE SEQUENCE {0}_ids START WITH {1};
        CREATE TABLE {0} (n int, id int DEFAULT nextval({2}));"""
    kinds = {
        "postgres": [
            "CREATE TABLE {0} (n int, id int GENERATED ALWAYS AS IDENTITY (START {1}));",
            "CREATE TABLE {0} (n int, id serial); ALTER SEQUENCE {0}_id_seq RESTART {1};",
            drawn.replace("{2}", "'{0}_ids'"),
        ],
        "mariadb": [
            "CREATE TABLE {0} (n int, id int AUTO_INCREMENT PRIMARY KEY) AUTO_INCREMENT {1};",
            drawn.replace("{2}", "{0}_ids"),
        ],
        "sqlite": [
            "CREATE TABLE {0} (n int, id integer PRIMARY KEY AUTOINCREMENT);"
            "INSERT INTO sqlite_sequence VALUES ('{0}', {1} - 1);"
        ],
        "duckdb": [drawn.replace("{2}", "'{0}_ids'")],
    }[target.kind]
    tables = {f"t{n}_{start}": (ddl, start) for n, ddl in enumerate(kinds) for start in (1, 40, 99)}
    target.run("".join(ddl.format(name, start) for name, (ddl, start) in tables.items()))
    target.load(**dict.fromkeys(tables, "SELECT unnest([0, 40]) AS id"))
    target.run("".join(f"INSERT INTO {name} (n) VALUES (1);" for name in tables))
    for name, (_, start) in tables.items():
        assert target.run(f"SELECT id FROM {name} ORDER BY id") == [(0,), (40,), (max(start, 41),)]


def test_a_generated_column_or_a_view_is_an_obstacle(target):
    stored = "STORED" * (target.kind != "duckdb")
    target.run(f"""CREATE TABLE t (a int, b int GENERATED ALWAYS AS (a + 1) {stored});
        CREATE VIEW v AS SELECT a FROM t""")
    batches = target.batches({"t": "SELECT 1 a, 2 b", "v": "SELECT 1 a"})
    with opened(target.place, 5) as database:
        computed, view = database.obstacles(batches)
        assert database.counts([batches[0].table]) == [0]
    assert computed.startswith("t.b is computed") and "no ordinary table" in view
    target.load(t="SELECT 1 a")


def test_a_trigger_may_add_rows_but_not_change_old_ones(target):
    target.run(f"{FAMILY} CREATE TABLE log (n int); INSERT INTO log VALUES (0)")
    emptying = "TRUNCATE log" if target.kind == "postgres" else "DELETE FROM log"
    for statement in ("UPDATE parent SET state = 'x'", emptying, "UPDATE log SET n = 1"):
        trigger(target, statement)
        assert "a trigger changed" in target.refusal(parent=PARENTS, child=CHILDREN)
    trigger(target, "INSERT INTO parent (id) SELECT max(id) + 1 FROM parent")
    assert "parent gained" in target.refusal(parent=PARENTS, child=CHILDREN)
    assert target.run("SELECT * FROM parent, log") == [(*HELD[0], 0)]
    trigger(target, "INSERT INTO log VALUES (1)")
    target.load(parent=PARENTS, child=CHILDREN)


@only("postgres", "mariadb", "sqlite")
def test_a_trigger_may_finish_the_new_row(target):
    target.run(f"{FAMILY} ALTER TABLE child ADD stamp int; INSERT INTO child VALUES (9, 1, 0)")
    if target.kind == "mariadb":
        trigger(target, "SET new.stamp = 1", "BEFORE")
    else:
        trigger(target, "UPDATE child SET stamp = 1 WHERE id = new.id")
    target.load(parent=PARENTS, child=CHILDREN)
    assert target.run("SELECT stamp FROM child ORDER BY id") == [(1,), (1,), (1,), (0,)]


@only("postgres", "mariadb", "sqlite")
def test_other_loads_and_writers_wait(target):
    target.run(FAMILY)

    def begun(counts):
        assert "--timeout" in target.refusal(timeout=0.1, child="SELECT 7 id, 1 parent_id")
        if target.kind != "sqlite":
            impatient = (
                "lock_timeout = 50" if target.kind == "postgres" else "innodb_lock_wait_timeout = 0"
            )
            for write in ("INSERT INTO child VALUES (8, 1)", "UPDATE parent SET state = 'x'"):
                with pytest.raises(Exception, match=r"(?i)lock.*timeout"):
                    target.run(f"SET {impatient}; {write}")

    target.load(begun, parent=PARENTS, child=CHILDREN)


KILLED = """
import os, pickle, signal, sys
from ractgraph.loading.stage import staging
from ractgraph.loading.write import opened
from ractgraph.settings import Settings

place, batch = pickle.load(sys.stdin.buffer)
with staging(Settings()) as stage, opened(place, 5) as database:
    stage.db.execute(f"CREATE TABLE {batch.staged} AS SELECT repeat('x', 999) t FROM range(5000)")
    database._advance_sequences = lambda batch: os.kill(os.getpid(), signal.SIGKILL)
    database.write(stage, [batch], lambda counts: None)
"""


@only("sqlite")
def test_a_killed_load_is_rolled_back_when_the_file_is_opened(target, tmp_path):
    target.run("CREATE TABLE t (t text)")
    [batch] = target.batches({"t": "SELECT 'x' t"})
    batch.count = 5000
    done = subprocess.run(
        [sys.executable, "-c", KILLED],
        input=pickle.dumps((target.place, batch)),
        env={
            **os.environ,
            "PYTHONPATH": str(Path(__file__).parents[2]),
            "RACTGRAPH_HOME": str(tmp_path),
        },
    )
    assert done.returncode == -signal.SIGKILL and target.place.stat().st_size > 10**6
    with opened(target.place, 5) as database:
        assert database.counts([batch.table]) == [0]


@only("postgres", "mariadb")
def test_a_reader_is_told_what_it_lacks_and_sees_the_same_identity(target):
    target.run(FAMILY)
    login = target.user("GRANT SELECT ON parent TO {0}")
    batches = target.batches({"parent": PARENTS})
    scheme = {"postgres": "postgres+psycopg2:", "mariadb": "mariadb:"}[target.kind]
    respelled = scheme + login.partition(":")[2].replace("127.0.0.1", "localhost")
    with opened(target.place, 5) as owner, opened(respelled, 5) as reader:
        assert owner.identity == reader.identity and owner.obstacles(batches) == []
        assert urlsplit(target.place).password not in owner.name + owner.identity
        assert reader.counts([batches[0].table]) == [1]
        assert "INSERT" in reader.obstacles(batches)[-1]
    assert "Can't reach" in target.refusal(login=login.replace(":pw@", f":{SECRET}@"))


@only("sqlite", "duckdb")
def test_a_file_is_only_read_until_it_is_written(target):
    target.run(FAMILY)
    content, link = target.place.read_bytes(), target.place.with_name("link")
    link.symlink_to(target.place)
    with opened(target.place, 5) as one, opened(f"{target.kind}:///{link}", 5) as other:
        assert one.identity == other.identity
        assert one.obstacles(target.batches({"parent": PARENTS})) == []
    assert target.place.read_bytes() == content


def test_only_databases_are_opened(tmp_path):
    (tmp_path / "a.sql").write_text("CREATE TABLE t (a int)")
    for place in ("new.db", "a.sql", "", f"me:{SECRET}@db"):
        with pytest.raises(RactgraphError, match="Give a") as caught, opened(tmp_path / place, 1):
            pass
        assert SECRET not in str(caught.value)
    assert [path.name for path in tmp_path.iterdir()] == ["a.sql"]
