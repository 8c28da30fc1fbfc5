"""What the tests of extraction share."""

import sqlite3
from contextlib import closing

import duckdb
import pytest

from ractgraph.loading.extract import extract
from ractgraph.loading.records import Wanted
from ractgraph.loading.stage import staging
from ractgraph.model.schema import Column, Table
from ractgraph.settings import Settings
from ractgraph.sources import ReadOptions, read_schema
from tests.databases import execute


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
