"""The same rows in PostgreSQL, MariaDB, DuckDB and SQLite, and results that can be compared."""

import re
import sqlite3
from contextlib import closing
from datetime import date, datetime
from decimal import Decimal

import duckdb
import pytest
from sqlglot import exp

from ractgraph.transform.dialects import writer_for
from tests.databases import connect_to_new, mariadb_server, postgres_server

DIALECTS = "postgres", "mysql", "duckdb", "sqlite"
_TYPES = {
    "mysql": {"timestamp": "datetime(6)"},
    "postgres": {"double": "double precision"},
}
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d(\.\d+)?)?")


class Engine:
    def __init__(self, dialect, connection):
        self.dialect, self.connection, self._tables = dialect, connection, []
        self._cursor = connection if dialect == "duckdb" else connection.cursor()

    def load(self, source, rows):
        """In place of the tables before. Without constraints, so that keys can repeat."""
        while self._tables:
            self._cursor.execute(f"DROP TABLE {self._tables.pop()}")
        types, storage = _TYPES.get(self.dialect, {}), " ENGINE=MyISAM" * (self.dialect == "mysql")
        for table in source.tables:
            columns = ", ".join(f"{c.name} {types.get(c.type, c.type)}" for c in table.columns)
            self._cursor.execute(f"CREATE TABLE {table.name} ({columns}){storage}")
            self._tables.append(table.name)
            values = (", ".join(map(self._literal, row)) for row in rows[table.name])
            self._cursor.execute(f"INSERT INTO {table.name} VALUES ({'), ('.join(values)})")

    def rows(self, sql):
        self._cursor.execute(sql)
        return [tuple(map(comparable, row)) for row in self._cursor.fetchall()]

    def _literal(self, value):
        if isinstance(value, str):
            return writer_for(self.dialect).sql(exp.Literal.string(value))
        return "NULL" if value is None else str(value)


def comparable(value):
    """A number is the float nearest to it, and a date its midnight, however the driver gives it."""
    if isinstance(value, bool | int | float | Decimal):
        return value if isinstance(value, int) else float(value)
    if isinstance(value, date) or (isinstance(value, str) and _TIMESTAMP.fullmatch(value)):
        try:
            return datetime.fromisoformat(str(value)).replace(tzinfo=None)
        except ValueError:
            return value
    return value


@pytest.fixture(scope="module")
def engines():
    unicode = "TEMPLATE template0 LC_CTYPE 'C.UTF-8'"
    with (
        closing(connect_to_new(postgres_server, unicode)) as postgres,
        closing(connect_to_new(mariadb_server)) as mysql,
        closing(duckdb.connect(config={"threads": 1})) as duck,
        closing(sqlite3.connect(":memory:")) as sqlite,
    ):
        connections = postgres, mysql, duck, sqlite
        yield {name: Engine(name, each) for name, each in zip(DIALECTS, connections, strict=True)}
