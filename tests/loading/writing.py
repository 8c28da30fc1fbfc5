"""A target in each of the four databases, and batches to write into it."""

import os
import sqlite3
import traceback
from contextlib import closing
from urllib.parse import urlsplit

import duckdb
import pytest

from ractgraph.errors import RactgraphError
from ractgraph.loading.records import Batch
from ractgraph.loading.stage import staging
from ractgraph.loading.write import opened
from ractgraph.settings import Settings
from ractgraph.sources.database import read_database
from ractgraph.sources.draft import ReadOptions
from ractgraph.sources.duckdb_file import read_duckdb
from tests import databases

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
