"""A DuckDB file. While it is open for writing, no other process can open it."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import duckdb
from sqlglot import exp

from ractgraph.loading.records import Batch
from ractgraph.loading.stage import Stage, literal, quoted
from ractgraph.loading.write import database, spelling
from ractgraph.loading.write.database import Database, Refused, Step, listed
from ractgraph.model.schema import Column, ForeignKey, Table
from ractgraph.sources.duckdb_file import _CONFIG

_OURS = "database_name = current_database()"
_SEQUENCE = f"""SELECT schema_name, increment_by, min_value, max_value, sql FROM duckdb_sequences()
    WHERE {_OURS} AND lower(sequence_name) = lower({{}})
    ORDER BY lower(schema_name) <> lower({{}}), schema_name <> 'main' LIMIT 1"""
# The parts of DuckDB's messages that hold no value.
_TELLING = re.compile(
    r"Constraint Error: (NOT NULL constraint failed: .*|CHECK constraint failed on table .*"
    r"|Violates foreign key constraint|PRIMARY KEY or UNIQUE constraint violation|Duplicate key)"
)


class DuckDB(Database):
    error = duckdb.Error

    @contextmanager
    def _connect(self, writing: bool) -> Iterator[Any]:
        deadline = time.monotonic() + self._timeout
        while True:
            try:
                # Read-only connections of one process must agree on their settings.
                config = {k: v for k, v in _CONFIG.items() if not (writing and k == "threads")}
                db = duckdb.connect(self._place, read_only=not writing, config=config)
                break
            except duckdb.IOException as error:
                if "lock" not in str(error):
                    raise
                if time.monotonic() > deadline:
                    raise Refused(database.BUSY) from None
                time.sleep(0.1)
        with db:
            db.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
            [(self._catalog,)] = db.execute("SELECT current_database()").fetchall()
            yield db

    def _name(self, table: Table) -> str:
        return ".".join(map(quoted, (self._catalog, table.namespace or "main", table.name)))

    def _is(self, table: Table) -> str:
        """Picks it from one of DuckDB's catalogue functions."""
        schema, name = literal(table.namespace or "main"), literal(table.name)
        return f"{_OURS} AND schema_name = {schema} AND table_name = {name}"

    def _obstacles(self, batches: Sequence[Batch]) -> Iterator[str]:
        if not os.access(self._place, os.W_OK):
            yield "This user may not write the file."
        for batch in batches:
            it = self._is(batch.table)
            if not self._run(f"FROM duckdb_tables() WHERE {it}"):
                yield database.no_table(batch.table)
            computed = f"SELECT column_name FROM duckdb_columns() WHERE {it} AND is_generated"
            yield from database.generated(batch, (name for (name,) in self._run(computed)))

    def _lock(self, tables: list[Table]) -> None:
        self._run("BEGIN")

    def _fill(self, stage: Stage, steps: list[Step]) -> None:
        code = " ".join(sql for (sql,) in self._run("SELECT sql FROM duckdb_triggers()"))
        tables = self._run(f"SELECT schema_name, table_name FROM duckdb_tables() WHERE {_OURS}")
        with self._keeping(
            Table(name=name, namespace=schema, columns=[])
            for schema, name in tables
            if database.named_in(code, [name.replace('"', '""')])
        ):
            for batch, ahead in steps:
                self._at = batch.table
                if ahead:  # to its own table: DuckDB can't declare a circle of tables
                    self._insert_by_generation(stage, batch, ahead)
                else:
                    self._insert(stage, batch, self._name(batch.table))

    def _insert(self, stage: Stage, batch: Batch, into: str) -> None:
        cells = spelling.spelled(stage, batch, _cell)
        cells = [f"{cell} AS c{place}" for place, cell in enumerate(cells)]
        for chunk in spelling.chunks(stage, batch, cells):
            self._db.register("ractgraph_chunk", chunk)
            self._run(f"INSERT INTO {into} ({listed(batch.columns)}) FROM ractgraph_chunk")

    def _insert_by_generation(self, stage: Stage, batch: Batch, keys: list[ForeignKey]) -> None:
        """DuckDB finds a row's parent only if an earlier statement brought it.

        Nor can an UPDATE close a ring afterwards, since it counts as a delete and an insert.
        """
        name, columns = self._name(batch.table), listed(batch.columns)
        self._run(f"CREATE TEMP TABLE ractgraph_rest AS SELECT {columns} FROM {name} LIMIT 0")
        self._insert(stage, batch, "ractgraph_rest")
        ready = ["true"]
        for key in keys:
            if {*key.columns, *key.ref_columns} <= {*batch.columns}:
                pairs = zip(key.columns, key.ref_columns, strict=True)
                points = " AND ".join(f"c.{quoted(own)} = p.{quoted(its)}" for own, its in pairs)
                ready.append(f"NOT EXISTS (FROM ractgraph_rest p WHERE {points})")
        generation, left = f"FROM ractgraph_rest c WHERE {' AND '.join(ready)}", batch.count
        while left:
            self._run(f"INSERT INTO {name} ({columns}) {generation}")
            [(taken,)] = self._run(f"DELETE {generation}")
            if not taken:
                raise Refused("DuckDB takes no row that is its own parent or ancestor")
            left -= taken
        self._run("DROP TABLE ractgraph_rest")

    def _advance_sequences(self, batch: Batch) -> None:
        table = batch.table
        for column, default in self._run(f"""SELECT column_name, column_default
                FROM duckdb_columns() WHERE {self._is(table)} AND numeric_precision > 0"""):
            found = re.fullmatch(r"nextval\('(.*)'\)", default or "")
            if not found or column not in batch.columns:
                continue
            named = exp.to_table(found[1].replace("''", "'"), dialect="duckdb")
            near = literal(named.db or table.namespace or "main")
            [(schema, step, low, high, sql)] = self._run(
                _SEQUENCE.format(literal(named.name), near)
            )
            coming = re.findall(r" START (-?\d+)", sql)[-1]  # the value that it gives next
            last, low, high = ("max", coming, high) if step > 0 else ("min", low, coming)
            sequence = literal(".".join(map(quoted, (self._catalog, schema, named.name))))
            self._run(f"""SELECT setval({sequence}, {last}(k)::BIGINT)
                FROM (SELECT {quoted(column)} FROM {self._name(table)}) t(k)
                WHERE k BETWEEN {low} AND {high} HAVING count(*) > 0""")

    def _cause(self, error: duckdb.Error) -> str:
        first = str(error).partition("\n")[0]
        if isinstance(error, duckdb.ConnectionException):
            return "this program has the file open elsewhere"
        if isinstance(error, duckdb.IOException | duckdb.CatalogException):
            return first.rstrip(".")
        found = _TELLING.match(first)
        return found[1] if found else f"DuckDB answered with {type(error).__name__}"


def _cell(value: str, type_: str, column: Column) -> str:
    """Text, since Arrow lacks some of DuckDB's types."""
    return value if type_ in ("BLOB", "BOOLEAN") else f"{value}::VARCHAR"
