"""Rows reach each of the four databases as they are, all of them or none."""

import os
import pickle
import signal
import sqlite3
import subprocess
import sys
import traceback
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit

import duckdb
import pyarrow
import pytest

from ractgraph.errors import RactgraphError
from ractgraph.loading.records import Batch
from ractgraph.loading.stage import staging
from ractgraph.loading.write import opened, postgres
from ractgraph.settings import Settings
from ractgraph.sources.database import read_database
from ractgraph.sources.draft import ReadOptions
from ractgraph.sources.duckdb_file import read_duckdb
from tests import databases
from tests.databases import mariadb_url, postgres_url  # noqa: F401

SECRET = "s3cret"


class Target:
    def __init__(self, kind, place, stage):
        self.kind, self.place, self.stage = kind, place, stage
        self.tables = {}

    def run(self, script):
        if "CREATE TABLE" in script:
            self.tables = {}
        if self.kind == "duckdb":
            with duckdb.connect(self.place) as db:
                return db.execute(script).fetchall()
        if self.kind == "sqlite":
            with closing(sqlite3.connect(self.place, isolation_level=None)) as db:
                return (db.executescript if ";" in script else db.execute)(script).fetchall()
        modes = "SET sql_mode = 'ANSI_QUOTES', time_zone = '+00:00';" * (self.kind == "mariadb")
        return databases.execute(self.place, modes + script)

    def batches(self, queries):
        if not self.tables:
            read = read_duckdb if self.kind == "duckdb" else read_database
            drafts = read(self.place, ReadOptions(samples=False, views=True))
            self.tables = {draft.table.name: draft.table for draft in drafts}
        batches = []
        for name, query in queries.items():
            staged = self.stage.name("batch")
            self.stage.db.execute(f"CREATE TABLE {staged} AS {query}")
            columns = list(self.stage.types(staged))
            batches.append(Batch(self.tables[name], staged, columns, self.stage.count(staged)))
        return batches

    def load(self, begun=lambda counts: None, login=None, timeout=5, **queries):
        batches = self.batches(queries)
        with opened(login or self.place, timeout) as database:
            database.write(self.stage, batches, begun)

    def refusal(self, **arguments):
        with pytest.raises(RactgraphError) as caught:
            self.load(**arguments)
        chain = traceback.format_exception(caught.value.with_traceback(None))
        assert SECRET not in "".join(chain)
        return str(caught.value)

    def user(self, grants):
        """The URL of a new user. `grants` names it as {0}."""
        url = urlsplit(self.place)
        name = f"user_{url.path[1:]}"
        login = "PASSWORD" if self.kind == "postgres" else "IDENTIFIED BY"
        self.run(f"CREATE USER {name} {login} 'pw'; {grants.format(name)}")
        return url._replace(netloc=f"{name}:pw@{url.hostname}:{url.port}").geturl()


@pytest.fixture(scope="module")
def stage():
    with staging(Settings()) as stage:
        yield stage


@pytest.fixture(params=["postgres", "mariadb", "sqlite", "duckdb"])
def target(request, tmp_path, stage, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", os.devnull)  # PyMySQL reads them all for each connection
    on_disk = request.param in ("sqlite", "duckdb")
    place = tmp_path / "main.db" if on_disk else request.getfixturevalue(f"{request.param}_url")
    return Target(request.param, place, stage)


def only(*kinds):
    return pytest.mark.parametrize("target", kinds, indirect=True)


FAMILY = """
    CREATE TABLE parent (id int PRIMARY KEY, name varchar(20) UNIQUE,
        state varchar(5) DEFAULT 'new');
    CREATE TABLE child (id int PRIMARY KEY, parent_id int NOT NULL, CHECK (id > 0),
        CONSTRAINT to_parent FOREIGN KEY (parent_id) REFERENCES parent (id));
    INSERT INTO parent VALUES (1, 's3cret', 'old');"""
PARENTS = "SELECT range + 2 AS id, 'p' || range AS name FROM range(2)"
CHILDREN = "SELECT range + 1 AS id, range + 1 AS parent_id FROM range(3)"
HELD = [(1, SECRET, "old")]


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


def trigger(target, statement, timing="AFTER"):
    target.run({
        "postgres": f"""CREATE OR REPLACE FUNCTION f() RETURNS trigger LANGUAGE plpgsql
            AS $$ BEGIN {statement}; RETURN new; END $$;
            CREATE OR REPLACE TRIGGER g {timing} INSERT ON child
            FOR EACH ROW EXECUTE FUNCTION f()""",
        "mariadb": f"""DROP TRIGGER IF EXISTS g;
            CREATE TRIGGER g {timing} INSERT ON child FOR EACH ROW {statement}""",
        "sqlite": f"""DROP TRIGGER IF EXISTS g;
            CREATE TRIGGER g {timing} INSERT ON child BEGIN {statement}; END;""",
        "duckdb": f"""CREATE OR REPLACE TRIGGER g AFTER INSERT ON child
            FOR EACH STATEMENT {statement}""",
    }[target.kind])  # fmt: skip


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


@only("postgres")
def test_keys_that_a_large_load_drops_come_back_as_they_were(target, monkeypatch):
    monkeypatch.setattr(postgres, "MANY_ROWS", 1)
    target.run(f"""{FAMILY} COMMENT ON CONSTRAINT to_parent ON child IS 'it''s \\ 100%';
        ALTER TABLE child ADD CONSTRAINT "Late" FOREIGN KEY (parent_id) REFERENCES parent
            MATCH FULL ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED;
        ALTER TABLE child ADD CONSTRAINT unproven FOREIGN KEY (parent_id) REFERENCES parent
            NOT VALID""")
    keys = """SELECT oid, conname, pg_get_constraintdef(oid), obj_description(oid, 'pg_constraint')
        FROM pg_constraint WHERE contype = 'f' ORDER BY conname"""
    before = target.run(keys)
    assert "foreign key" in target.refusal(child=CHILDREN)
    with databases._connect(target.place) as reader, reader.transaction():
        reader.execute("SELECT FROM parent")
        target.load(child="SELECT 9 id, 1 parent_id")
    assert target.run(keys) == before
    target.load(parent=PARENTS, child=CHILDREN)
    after = target.run(keys)
    assert [key[1:] for key in after] == [key[1:] for key in before]
    assert [key[1] for key in after if key not in before] == ["Late", "to_parent"]


@only("mariadb")
def test_drawing_from_a_sequence_is_no_change_of_old_rows(target):
    target.run("CREATE SEQUENCE s NOCACHE; CREATE TABLE t (id int DEFAULT nextval(s), n int)")
    target.load(t="SELECT range AS n FROM range(2)")
    assert target.run("SELECT * FROM t") == [(1, 0), (2, 1)]


@only("sqlite")
def test_sqlite_feeds_its_text_index_and_refuses_a_key_it_can_not_check(target):
    target.run(f"""{FAMILY} CREATE VIRTUAL TABLE words USING fts5(word);
        CREATE TABLE odd (state text REFERENCES parent (state))""")
    trigger(target, "INSERT INTO words VALUES ('hello')")
    target.load(parent=PARENTS, child=CHILDREN)
    assert target.run("SELECT count(*) FROM words('hello')") == [(3,)]
    assert "SQLite can't check" in target.refusal(odd="SELECT 'old' AS state")


@only("postgres")
def test_a_failed_load_leaves_a_sequence_where_it_was(target):
    target.run("CREATE TABLE t (id serial, n int CHECK (n < 5))")
    assert "t_n_check" in target.refusal(t="SELECT range AS n FROM range(9)")
    assert target.run("SELECT nextval('t_id_seq')") == [(1,)]


@only("postgres")
def test_what_postgres_would_hide_or_not_undo_is_an_obstacle(target):
    target.run(f"""{FAMILY} CREATE FOREIGN DATA WRAPPER w; CREATE SERVER s FOREIGN DATA WRAPPER w;
        CREATE TABLE parted (n int) PARTITION BY LIST (n);
        CREATE FOREIGN TABLE far PARTITION OF parted DEFAULT SERVER s;
        CREATE TABLE ruled (id serial); CREATE RULE r AS ON INSERT TO ruled DO INSTEAD NOTHING;
        ALTER TABLE parent ENABLE ROW LEVEL SECURITY""")
    trigger(target, "INSERT INTO far VALUES (1)")
    login = target.user("GRANT ALL ON ALL TABLES IN SCHEMA public TO {0}")
    said = target.refusal(
        login=login, parent=PARENTS, child=CHILDREN, parted="SELECT 1 n", ruled="SELECT 1 id"
    )
    for words in (
        "Row security",
        "write to far",
        "foreign table",
        "A rule",
        "advance ruled_id_seq",
    ):
        assert words in said


@only("mariadb")
def test_engines_without_rollback_are_obstacles(target):
    target.run(f"""{FAMILY} CREATE TABLE log (n int) ENGINE MyISAM;
        CREATE TABLE a (n int) ENGINE Aria; CREATE PROCEDURE note() INSERT INTO log VALUES (1)""")
    trigger(target, "CALL note()")
    said = target.refusal(log="SELECT 1 n", a="SELECT 1 n", child=CHILDREN)
    assert "log uses MyISAM" in said and "a uses Aria" in said and "may write to log" in said
    login = target.user("GRANT SELECT, INSERT ON * TO {0}")
    assert "may write to log" in target.refusal(login=login, child=CHILDREN)


@only("mariadb")
def test_mysql_changes_no_value_in_silence(target):
    target.run(
        "CREATE TABLE t (d decimal(4, 1), s char(2), e enum('2', '1'), b bit(8), yes bit(1))"
    )
    assert "rounded" in target.refusal(t="SELECT 1.25 AS d")
    assert "too long, column 's'" in target.refusal(t=f"SELECT '{SECRET}' AS s")
    assert "column's type" in target.refusal(t=f"SELECT '{SECRET}' AS d")
    target.load(t="SELECT 1 AS e, 5 AS b, true AS yes")
    assert target.run("SELECT e, b + 0, yes + 0 FROM t") == [("1", 5, 1)]


@only("sqlite")
def test_sqlite_gets_storage_classes_right_and_replaces_nothing(target):
    target.run("""CREATE TABLE loose (i, f, d, long, t, k UNIQUE ON CONFLICT REPLACE);
        CREATE TABLE strict (i integer, a any, t text) STRICT""")
    target.load(
        loose=f"SELECT 1 i, 0.5::DOUBLE f, 1.50 d, 1.000000000000000001 long, '07' t, '{SECRET}' k",
        strict="SELECT '1' i, 2 a, 0.1::DOUBLE + 0.2 t",
    )
    assert "UNIQUE" in target.refusal(loose=f"SELECT '{SECRET}' k")
    assert "NaN" in target.refusal(loose="SELECT 'nan'::DOUBLE f")
    assert target.run("SELECT * FROM loose, strict") == [
        (1, 0.5, 1.5, "1.000000000000000001", "07", SECRET, 1, 2, "0.30000000000000004")
    ]


@only("duckdb")
def test_duckdb_can_not_close_a_ring_of_rows(target):
    target.run("CREATE TABLE node (id int PRIMARY KEY, up int REFERENCES node (id))")
    assert "its own parent" in target.refusal(node="FROM (VALUES (1, 2), (2, 1)) v(id, up)")
