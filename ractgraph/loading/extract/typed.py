"""Rows into tables of the stage, each column in its declared type if all its values keep there.

A value that its type spells in another way, or can't hold, leaves its text in a column beside it.
So only those few need a closer look, and a column can go back to the text that it came as.
"""

import math
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Executor, Future
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress

import pyarrow as pa

from ractgraph.errors import RactgraphError
from ractgraph.loading.extract.snapshots import BATCH_BYTES
from ractgraph.loading.records import Wanted
from ractgraph.loading.stage import Stage, literal, quoted
from ractgraph.model.schema import Column
from ractgraph.model.types import ColumnType, read_type

_MOST_DIGITS = 38
_WHOLE = r"-?(0|[1-9]\d*)"  # 007 is a code
_DATE = r"\d{4}-\d\d-\d\d"
_TIME = r"([01]?\d|2[0-3]):\d\d(:\d\d(\.\d{1,6}0*)?)?"
# Of the texts that DuckDB can cast to a type, those of which it loses nothing.
_EXACT = {
    "INTEGER": rf"{_WHOLE}(\.0*)?",
    "BIGINT": rf"{_WHOLE}(\.0*)?",
    "DOUBLE": r"(?i)-?((0|[1-9]\d*)?(\.\d*)?(e[-+]?\d+)?|inf|infinity|nan)",
    "BOOLEAN": r"\w+",
    "DATE": rf"{_DATE}([ T]00:00(:00(\.0+)?)?)?",
    "TIME": _TIME,
    "TIMESTAMP": rf"{_DATE}([ T]{_TIME})?",
    "TIMESTAMPTZ": rf"{_DATE}[ T]{_TIME}(Z|[-+]\d\d(:?\d\d)?)",
}
# Other databases compute in 64 bits whatever the column, and DuckDB would overflow.
_NARROW_INTEGERS = ("postgres", "tsql", "duckdb")


@dataclass(eq=False)
class _Column:
    name: str  # quoted, as `odd` is
    odd: str
    declared: ColumnType
    type: str
    has_odd: bool = False

    @property
    def is_cast(self) -> bool:
        return self.type not in ("VARCHAR", "BLOB")


class Landing:
    def __init__(self, stage: Stage, wanted: Sequence[Wanted], worker: Executor) -> None:
        """`worker` inserts one batch while the next is read. Until `finish`, the stage is its."""
        self._stage, self._worker = stage, worker
        self._inserting: Future[None] | None = None
        self._tables = {each.staged: _columns(stage, each) for each in wanted}
        # Small batches wait for each other, since each INSERT has its price.
        self._waiting: dict[str, list[pa.Table]] = {}
        self._bytes = 0
        for table, columns in self._tables.items():
            listed = ", ".join(f"{column.name} {column.type}" for column in columns)
            stage.db.execute(f"CREATE TABLE {table} ({listed})")

    def add(self, wanted: Wanted, rows: pa.Table) -> None:
        """`rows` has the wanted columns under their stored names, in any of Arrow's types."""
        rows = (
            rows.select(wanted.columns)
            if wanted.columns
            else pa.table({"row": pa.nulls(len(rows))})
        )
        waiting = self._waiting.get(wanted.staged)
        if self._bytes > BATCH_BYTES or (waiting and waiting[0].schema != rows.schema):
            self._flush()
        self._waiting.setdefault(wanted.staged, []).append(rows)
        self._bytes += rows.get_total_buffer_size() + len(rows)

    def finish(self) -> None:
        self._flush()
        self._wait()
        for table, columns in self._tables.items():
            for column in columns:
                if column.has_odd:
                    if column.is_cast and self._stage.count(f"{table} WHERE {_is_changed(column)}"):
                        self._retype(table, column, "VARCHAR", _text(column))
                    self._stage.db.execute(f"ALTER TABLE {table} DROP {column.odd}")
                if column.type == "VARCHAR" and _may_be_wider(column.declared):
                    self._fit_number(table, column)

    def _flush(self) -> None:
        self._wait()
        self._inserting = self._worker.submit(self._insert, self._waiting)
        self._waiting, self._bytes = {}, 0

    def _wait(self) -> None:
        if self._inserting:
            self._inserting.result()

    def _insert(self, waiting: dict[str, list[pa.Table]]) -> None:
        db = self._stage.db
        for table, batches in waiting.items():
            rows, columns = pa.concat_tables(batches).combine_chunks(), self._tables[table]
            arrays, cells, odd = {}, {}, {}
            for i, (column, values) in enumerate(zip(columns, rows.columns, strict=True)):
                arrays[f"v{i}"] = values = _readable(values, column)
                if _is_binary(values.type) and column.type != "BLOB":  # bytes that are no text
                    self._retype(table, column, "BLOB", f"encode({_text(column)})")
                text = f"to_json(v{i})" if pa.types.is_nested(values.type) else f"v{i}"
                cells[column.name] = text = f"{text}::VARCHAR"
                if column.type == "BLOB":
                    cells[column.name] = f"v{i}" if _is_binary(values.type) else f"encode({text})"
                elif column.is_cast:
                    cells[column.name] = cast = f"TRY_CAST({text} AS {column.type})"
                    odd[column] = f"nullif({text}, {cast}::VARCHAR)"
            db.register("arriving", pa.table(arrays))
            self._make_room(table, odd)
            cells |= {column.odd: sql for column, sql in odd.items() if column.has_odd}
            listed = ", ".join(cells.values())
            db.execute(f"INSERT INTO {table} ({', '.join(cells)}) SELECT {listed} FROM arriving")
            db.unregister("arriving")

    def _make_room(self, table: str, odd: dict[_Column, str]) -> None:
        """Only once a column has an odd text: even one of NULLs would double the cost."""
        if plain := [column for column in odd if not column.has_odd]:
            counts = ", ".join(f"count({odd[column]})" for column in plain)
            (found,) = self._stage.rows(f"SELECT {counts} FROM arriving")
            for column in compress(plain, found):
                self._stage.db.execute(f"ALTER TABLE {table} ADD {column.odd} VARCHAR")
                column.has_odd = True

    def _retype(self, table: str, column: _Column, type_: str, value: str) -> None:
        self._stage.db.execute(
            f"ALTER TABLE {table} ALTER {column.name} TYPE {type_} USING {value}"
        )
        column.type = type_

    def _fit_number(self, table: str, column: _Column) -> None:
        """Gives numbers of no declared size, or of too large a one, the digits that they need."""
        name, plain = column.name, literal(rf"{_WHOLE}(\.\d*)?|-?\.\d+")
        are_numbers, width, scale = self._stage.rows(f"""
            SELECT coalesce(bool_and(regexp_full_match({name}, {plain})), true),
                coalesce(max(length(ltrim(split_part({name}, '.', 1), '-0'))), 0),
                coalesce(max(length(rtrim(split_part({name}, '.', 2), '0'))), 0) FROM {table}""")[0]
        if column.declared.family == "integer":
            are_numbers, type_ = are_numbers and not scale, "HUGEINT"
        else:
            type_ = f"DECIMAL({max(width + scale, 18)}, {scale})"
        if are_numbers and width + scale <= _MOST_DIGITS and scale <= _scale(column.declared):
            self._retype(table, column, type_, f"{name}::{type_}")


def declared_type(column: Column) -> ColumnType:
    return read_type(column.base_type or column.type, column.dialect)


def _columns(stage: Stage, wanted: Wanted) -> list[_Column]:
    for name, count in Counter(name.encode().lower() for name in wanted.columns).items():
        if count > 1:
            raise RactgraphError(
                f"The table {wanted.table.name} has columns whose names differ only in letter case "
                f"({name.decode()}). Use one of them, or rename the other."
            )
    stored = {column.name: column for column in wanted.table.columns}
    return [
        _Column(quoted(c.name), quoted(stage.name("\todd")), declared_type(c), _stage_type(c))
        for c in [stored[name] for name in wanted.columns] or [Column(name="row")]
    ]


def _stage_type(column: Column) -> str:
    type_ = declared_type(column)
    match type_.family:
        case "binary" if type_.certain:
            return "BLOB"
        case "spatial" if column.dialect == "mysql":
            return "BLOB"
        case "integer":
            is_narrow = 0 < type_.bits < 32 and column.dialect in _NARROW_INTEGERS
            return "INTEGER" if is_narrow else "BIGINT"
        case "decimal" if 0 < (digits := max(type_.width, 0) + _scale(type_)) <= _MOST_DIGITS:
            return f"DECIMAL({digits:.0f}, {_scale(type_):.0f})"
        case "float" if not _may_be_wider(type_):
            return "DOUBLE"
        case "timestamp":
            return "TIMESTAMPTZ" if type_.zoned else "TIMESTAMP"
        case "boolean" | "date" | "time" if not type_.zoned:
            return type_.family.upper()
    return "VARCHAR"


def _scale(type_: ColumnType) -> float:
    return math.inf if type_.family == "float" else max(type_.scale, 0)


def _may_be_wider(type_: ColumnType) -> bool:
    """Oracle's FLOAT is a decimal, with more digits than a double has."""
    return type_.exact or (type_.family == "float" and type_.width > 15)


def _text(column: _Column) -> str:
    own = f"{column.name}::VARCHAR"
    return f"coalesce({column.odd}, {own})" if column.has_odd else own


def _is_changed(column: _Column) -> str:
    pattern = _EXACT.get(column.type) or (
        rf"-?(0|[1-9]\d*)?(\.\d{{0,{_scale(column.declared):.0f}}}0*)?"
    )
    lost = f"{column.name} IS NULL OR NOT regexp_full_match({column.odd}, {literal(pattern)})"
    if column.type == "DOUBLE":  # 1e999 and 1e-999
        lost += f" OR abs({column.name}) IN (0, 'inf') AND {column.odd} ~ '[^eE]*[1-9].*'"
    return f"{column.odd} IS NOT NULL AND ({lost})"


def _is_binary(type_: pa.DataType) -> bool:
    return "binary" in str(type_) and not pa.types.is_nested(type_)


def _readable(values: pa.ChunkedArray, column: _Column) -> pa.ChunkedArray:
    """In a type of which DuckDB keeps all, and as text if bytes are that."""
    if pa.types.is_dictionary(values.type):
        values = values.cast(values.type.value_type)
    type_ = values.type
    if _is_binary(type_) and column.type != "BLOB":
        with suppress(pa.ArrowInvalid):
            return values.cast(pa.string())
    elif pa.types.is_timestamp(type_) and type_.unit == "ns":
        return values.cast(pa.timestamp("ns", type_.tz and "UTC")).cast(pa.string())
    elif pa.types.is_time64(type_) or pa.types.is_decimal256(type_) or pa.types.is_float16(type_):
        return values.cast(pa.string())
    elif pa.types.is_duration(type_):
        try:
            return values.cast(pa.duration("us"))
        except pa.ArrowInvalid:
            raise RactgraphError(
                f"The column {column.name} has durations finer than microseconds. Round them."
            ) from None
    return values
