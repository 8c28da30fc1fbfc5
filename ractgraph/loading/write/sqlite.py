"""A SQLite file."""

import os
import re
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ractgraph.loading.records import Batch
from ractgraph.loading.stage import Stage, literal, quoted
from ractgraph.loading.write import database, spelling
from ractgraph.loading.write.database import Database, Refused, Step, label, listed
from ractgraph.model.schema import Column, Table

_TABLES = "SELECT name, sql FROM main.sqlite_master WHERE type = 'table' AND rootpage > 0"
_WRITING = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)
# A column with no type converts nothing. Digits that no number of SQLite's holds stay text.
_NUMBER = """CASE WHEN length(trim(replace({0}, '.', ''), '-0')) <= 15
    OR CAST(CAST({0} AS INTEGER) AS TEXT) = {0} THEN CAST({0} AS NUMERIC) ELSE {0} END"""


class SQLite(Database):
    error = sqlite3.Error

    @contextmanager
    def _connect(self, writing: bool) -> Iterator[Any]:
        path = Path(self._place).resolve()
        # Only one who may write can finish the rollback of a load that was killed.
        mode = "rw" if writing or Path(f"{path}-journal").exists() else "ro"
        uri = f"{path.as_uri()}?mode={mode}"
        with closing(sqlite3.connect(uri, self._timeout, isolation_level=None, uri=True)) as db:
            db.text_factory = lambda data: data.decode(errors="replace")
            # Keys are checked at the end: deferred ones would scan a table for each new parent.
            db.execute("PRAGMA foreign_keys = OFF")
            db.execute("SELECT count(*) FROM sqlite_master").fetchall()
            yield db

    def _name(self, table: Table) -> str:
        return f"main.{quoted(table.name)}"

    def _obstacles(self, batches: Sequence[Batch]) -> Iterator[str]:
        path = Path(self._place).resolve()
        if not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
            yield "This user may not write the file, or the journal beside it."
        if self._run("PRAGMA journal_mode")[0][0] in ("off", "memory"):
            yield "SQLite keeps no journal on disk, so it can't roll back. Use a build that does."
        tables = dict(self._run(_TABLES))
        for batch in batches:
            if batch.table.name not in tables:
                yield database.no_table(batch.table)
                continue
            name = literal(batch.table.name)
            computed = self._run(f"SELECT name FROM pragma_table_xinfo({name}) WHERE hidden")
            if found := database.generated(batch, (column for (column,) in computed)):
                yield from found
                continue
            try:
                self._written_by_triggers(batch)
                self._run(f"EXPLAIN PRAGMA foreign_key_check({name})")
            except sqlite3.OperationalError as error:  # a key to no unique column; no such function
                yield f"SQLite can't check what goes into {label(batch.table)}: {error}."

    def _written_by_triggers(self, batch: Batch) -> set[str]:
        """SQLite tells as it compiles the insert."""
        written: set[str] = set()
        ordinary = dict(self._run(_TABLES))

        def note(action: int, table: Any, _: Any, __: Any, trigger: str | None) -> int:
            if trigger and action in _WRITING and table in ordinary:
                written.add(table)
            return sqlite3.SQLITE_OK

        self._db.set_authorizer(note)
        try:
            columns, nulls = listed(batch.columns), ", ".join(["NULL"] * len(batch.columns))
            self._run(f"EXPLAIN INSERT INTO {self._name(batch.table)} ({columns}) VALUES ({nulls})")
        finally:
            self._db.set_authorizer(None)
        return written

    def _lock(self, tables: list[Table]) -> None:
        self._run("BEGIN IMMEDIATE")

    def _fill(self, stage: Stage, steps: list[Step]) -> None:
        indirect = {name for batch, _ in steps for name in self._written_by_triggers(batch)}
        written = sorted(indirect | {batch.table.name for batch, _ in steps})
        held = self._orphans(written)
        with self._keeping(Table(name=name, columns=[]) for name in sorted(indirect)):
            for batch, _ in steps:
                self._insert(stage, batch)
        for table, _, parent, _ in self._orphans(written) - held:
            raise Refused(f"the foreign key from {table} to {parent} has no parent row")

    def _orphans(self, tables: list[str]) -> Counter[tuple[Any, ...]]:
        """Rows that were there may be orphans already."""
        checks = (f"PRAGMA main.foreign_key_check({literal(name)})" for name in tables)
        return Counter(row for check in checks for row in self._run(check))

    def _insert(self, stage: Stage, batch: Batch) -> None:
        self._at = batch.table
        types, slots = stage.types(batch.staged), []
        for place, name in enumerate(batch.columns, 1):
            column = next(column for column in batch.table.columns if column.name == name)
            is_long = re.fullmatch(r"DECIMAL\S*\)|U?HUGEINT|UBIGINT|BIGNUM", types[name])
            is_untyped = column.type.upper() in ("", "ANY", "BLOB")
            slots.append((_NUMBER if is_long and is_untyped else "{}").format(f"?{place}"))
            if types[name] in ("FLOAT", "DOUBLE") and not _is_text(column):
                nans = f"{batch.staged} WHERE isnan({quoted(name)})"
                if stage.count(nans):
                    raise Refused(f"SQLite would store NULL for a NaN in {name}")
        # OR ABORT overrules the table's REPLACE or IGNORE, but also its triggers' own.
        lenient = re.search(r"(?i)\bCONFLICT\b", dict(self._run(_TABLES))[batch.table.name])
        insert = f"""INSERT {"OR ABORT" if lenient else ""} INTO {self._name(batch.table)}
            ({listed(batch.columns)}) VALUES ({", ".join(slots)})"""
        for chunk in spelling.chunks(stage, batch, spelling.spelled(stage, batch, _cell)):
            self._db.executemany(insert, zip(*(c.to_pylist() for c in chunk.columns), strict=True))

    def _advance_sequences(self, batch: Batch) -> None:
        """AUTOINCREMENT follows by itself."""

    def _cause(self, error: sqlite3.Error) -> str:
        kind = getattr(error, "sqlite_errorname", type(error).__name__)
        if kind.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            return database.BUSY
        if kind == "SQLITE_CONSTRAINT_TRIGGER":
            return "a trigger raised an error"
        # Only a function that fails on a row may quote it.
        return "a function failed on a row" if self._at and kind == "SQLITE_ERROR" else str(error)


def _is_text(column: Column) -> bool:
    """By SQLite's rule of affinity."""
    return bool(re.search("(?i)CHAR|CLOB|TEXT", column.type)) and "INT" not in column.type.upper()


def _cell(value: str, type_: str, column: Column) -> str:
    """Numbers go as numbers: SQLite can be off by a bit when it reads one from text."""
    if type_ == "BLOB":
        return value
    if not _is_text(column):
        if re.fullmatch("BOOLEAN|BIGINT|U?(TINYINT|SMALLINT|INTEGER)", type_):
            return f"{value}::BIGINT"
        if type_ in ("FLOAT", "DOUBLE"):
            return f"{value}::VARCHAR::DOUBLE"
    return spelling.text(value, type_, column)
