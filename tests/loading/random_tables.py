"""Random target tables, rows with boundary values, and a real database's verdict on each row.

tables = random_tables(rng, "mysql")
with new_target("mysql", folder, tables) as database:
    row = random_row(rng, tables[0], database)     # texts, by column
    database.takes(tables[0], row)                 # and keeps it, if it stores it unchanged
"""

import secrets
import sqlite3
from contextlib import closing, contextmanager
from dataclasses import dataclass, field

import duckdb

from ractgraph.loading.stage import literal, quoted
from tests import databases
from tests.loading.random_values import KINDS, WORDS, Kind, binary, whole

_ID = Kind("int", "INT", whole, [], [])
_NAMES = ["a", "Order", "two words", 'q"q', "100%", "é:x", "v1", "select", "k0"]


@dataclass
class RandomColumn:
    name: str
    kind: Kind
    required: bool = False
    default: str | None = None
    filled: bool = True
    parent: tuple[str, str] | None = None


@dataclass
class RandomTable:
    """Its first column is the primary key `id`. A column `ahead` closes a circle of keys."""

    name: str
    columns: list[RandomColumn]
    constraints: list[str] = field(default_factory=list)
    afterwards: list[str] = field(default_factory=list)

    @property
    def filled(self):
        return [column for column in self.columns if column.filled]


def random_tables(rng, dialect):
    kinds, tables = [kind for kind in KINDS if kind.type(dialect) != "-"], []
    for place in range(rng.randint(1, 3)):
        table = RandomTable(f"T {place}", [RandomColumn("id", _ID, required=True)])
        for name in rng.sample(_NAMES, rng.randint(1, 3)):
            column = RandomColumn(name, kind := rng.choice(kinds), rng.random() < 0.3)
            if kind.in_keys and kind.staged != "BLOB" and rng.random() < 0.2:
                column.default, column.filled = rng.choice(kind.usual), rng.random() < 0.3
            if kind.checks and rng.random() < 0.5:
                table.constraints.append(f"CHECK ({rng.choice(kind.checks).format(quoted(name))})")
            table.columns.append(column)
        _add_keys(rng, dialect, table, tables)
        tables.append(table)
    if dialect != "duckdb" and rng.random() < 0.4:
        tables[0].columns.append(RandomColumn("ahead", _ID))
        key = f'FOREIGN KEY (ahead) REFERENCES "{tables[-1].name}" (id)'
        if dialect == "sqlite":
            tables[0].constraints.append(key)
        else:
            tables[-1].afterwards.append(f'ALTER TABLE "T 0" ADD {key}')
    return tables


def _add_keys(rng, dialect, table, earlier):
    able = [column for column in table.columns[1:] if column.kind.in_keys]
    key = rng.sample(able, min(len(able), rng.randint(0, 2)))
    names = [quoted(column.name) for column in key]
    index = f'CREATE UNIQUE INDEX "u {table.name}" ON "{table.name}"'
    is_text = key and key[0].kind.usual is WORDS
    match rng.randrange(5) if key else None, dialect:
        case 0, "postgres" | "sqlite":
            table.afterwards.append(f"{index} ({', '.join(names)}) WHERE id > 2")
        case 1, "postgres":
            table.constraints.append(f"UNIQUE NULLS NOT DISTINCT ({', '.join(names)})")
        case 2, "mysql" if is_text:
            table.afterwards.append(f"{index} ({names[0]}(1))")
        case 2, _ if is_text:
            table.afterwards.append(f"{index} (lower({names[0]}))")
        case int(), _:
            table.constraints.append(f"UNIQUE ({', '.join(names)})")
    for parent in rng.sample([*earlier, table], rng.randint(0, min(2, len(earlier) + 1))):
        unique = [c for c in parent.columns if f"UNIQUE ({quoted(c.name)})" in parent.constraints]
        to = rng.choice(unique if unique and parent is not table else parent.columns[:1])
        name = f"to {parent.name}"
        table.columns.append(RandomColumn(name, to.kind, parent=(parent.name, to.name)))
        reference = f'REFERENCES "{parent.name}" ({quoted(to.name)})'
        table.constraints.append(f'FOREIGN KEY ("{name}") {reference}')


def random_row(rng, table, database):
    """Mostly one that `database` takes. It leaves `ahead` NULL."""
    ids = [row[0] for row in database.rows(table)]
    last = max(ids, default=0)
    row = {"id": str(last if rng.random() < 0.05 else last + 1)}
    for column in table.filled[1:]:
        kind, chance = column.kind, rng.random()
        if column.name == "ahead" or chance < 0.15:
            row[column.name] = None
        elif kind is _ID:
            there = [str(n) for (n,) in database.run(f'SELECT id FROM "{column.parent[0]}"')]
            row[column.name] = "99" if chance > 0.92 else rng.choice(sorted(there) or [None])
        else:
            row[column.name] = rng.choice(kind.odd if chance < 0.45 else kind.usual)
    return row


def as_query(rng, table, rows):
    """For the stage. A column comes as text, or at times in a type if all its values are usual."""
    cells = []
    for column in table.filled:
        values = [row[column.name] for row in rows]
        texts = ("NULL" if v is None else f"decode(from_hex('{v.encode().hex()}'))" for v in values)
        is_usual = column.kind is _ID or {*values} <= {*column.kind.usual, None}
        type_ = column.kind.staged if is_usual and rng.random() < 0.5 else "VARCHAR"
        cells.append(f"unnest([{', '.join(texts)}]::VARCHAR[])::{type_} AS {quoted(column.name)}")
    return f"SELECT {', '.join(cells)}"


def expected(table, row):
    """As `Database.rows` gives it."""
    values = ((column.kind.read, row[column.name]) for column in table.filled)
    return tuple(None if value is None else read(value) for read, value in values)


class Database:
    def __init__(self, dialect, place, connection):
        self.dialect, self.place, self._connection = dialect, place, connection

    def run(self, sql, values=None):
        cursor = self._connection if self.dialect == "duckdb" else self._connection.cursor()
        if values and self.dialect in ("postgres", "mysql"):
            sql = sql.replace("%", "%%").replace("?", "%s")
        cursor.execute(sql, *([values] if values else []))
        return cursor.fetchall() if cursor.description else []

    def rows(self, table, where="true"):
        names = [column.name for column in table.filled]
        listed = ", ".join(map(quoted, names))
        found = self.run(f'SELECT {listed} FROM "{table.name}" WHERE {where} ORDER BY id')
        return [expected(table, dict(zip(names, row, strict=True))) for row in found]

    def takes(self, table, row):
        """Whether a plain INSERT stores it unchanged. If not, it isn't there afterwards."""
        values = [
            binary(value) if value is not None and column.kind.read is binary else value
            for column in table.filled
            for value in [row[column.name]]
        ]
        names, slots = ", ".join(quoted(c.name) for c in table.filled), ", ".join("?" * len(row))
        try:
            self.run(f'INSERT INTO "{table.name}" ({names}) VALUES ({slots})', values)
        except Exception:
            return False
        try:
            if self.rows(table, f"id = {row['id']}") == [expected(table, row)]:
                return True
        except (ValueError, ArithmeticError, KeyError):  # SQLite stores anything
            pass
        self.run(f'DELETE FROM "{table.name}" WHERE id = {row["id"]}')
        return False


def new_place(dialect, folder):
    """The URL or the file of an empty database."""
    if dialect in ("sqlite", "duckdb"):
        return folder / f"{secrets.token_hex(4)}.{dialect}"
    server = databases.postgres_server if dialect == "postgres" else databases.mariadb_server
    return databases.new_database(databases._running(server))


@contextmanager
def connected(dialect, place):
    """All four read names in double quotes, and work in UTC."""
    if dialect == "sqlite":
        connection = sqlite3.connect(place, isolation_level=None)
    else:
        connection = duckdb.connect(place) if dialect == "duckdb" else databases._connect(place)
    with closing(connection):
        database = Database(dialect, place, connection)
        database.run({
            "mysql": "SET sql_mode = 'TRADITIONAL,ANSI_QUOTES', time_zone = '+00:00'",
            "sqlite": "PRAGMA foreign_keys = ON",
        }.get(dialect, "SET TimeZone = 'UTC'"))  # fmt: skip
        yield database


@contextmanager
def new_target(dialect, folder, tables):
    with connected(dialect, new_place(dialect, folder)) as database:
        if dialect in ("postgres", "duckdb"):
            database.run("CREATE TYPE mood AS ENUM ('ok', 'it''s')")
        for table in tables:
            parts = [*(_declared(c, dialect) for c in table.columns), "PRIMARY KEY (id)"]
            database.run(f'CREATE TABLE "{table.name}" ({", ".join(parts + table.constraints)})')
            for statement in table.afterwards:
                database.run(statement)
        yield database


def _declared(column, dialect):
    default = "" if column.default is None else f" DEFAULT {literal(column.default)}"
    null = " NOT NULL" if column.required else " NULL" * (column.kind.type(dialect) == "timestamp")
    return f"{quoted(column.name)} {column.kind.type(dialect)}{null}{default}"
