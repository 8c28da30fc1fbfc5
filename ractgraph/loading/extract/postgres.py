"""PostgreSQL, through COPY."""

import math
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.csv

from ractgraph.loading.extract.snapshots import BATCH_BYTES, Listed, Snapshot
from ractgraph.loading.stage import quoted

# For the transaction only. Whatever the role or the server prefers, values keep one spelling.
_SETTINGS = {
    "TimeZone": "UTC",
    "DateStyle": "ISO, YMD",
    "IntervalStyle": "postgres",
    "extra_float_digits": "3",
    "bytea_output": "hex",
    "client_encoding": "UTF8",
    "row_security": "off",  # a query fails where a policy would hide rows from it
    "synchronize_seqscans": "off",
    "idle_in_transaction_session_timeout": "0",
    "transaction_timeout": "0",
}
_SET = "SELECT set_config(name, %s, true) FROM pg_settings WHERE name = %s"
_TABLES = """SELECT nspname, relname, c.oid
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^(pg_|information_schema$)'"""
_COLUMNS = (
    "SELECT attname FROM pg_attribute WHERE attrelid = %s AND attnum > 0 AND NOT attisdropped"
)
_HEIRS = """WITH RECURSIVE heirs(id, is_read) AS (
        SELECT %s::oid, false UNION SELECT inhrelid, inhrelid = ANY(%s::oid[])
        FROM pg_inherits JOIN heirs ON inhparent = id AND NOT is_read)
    SELECT id FROM heirs WHERE is_read"""
_BYTEA, _MONEY, _PADDED = 17, 790, 1042
_CASTS = {_MONEY: "::numeric", _PADDED: "::text"}


class Postgres(Snapshot):
    def begin(self) -> None:
        self.connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        settings = _SETTINGS | {"lock_timeout": str(math.ceil(self.timeout * 1000))}
        for name, value in settings.items():
            self.driver.execute(_SET, (value, name), prepare=False)

    def tables(self) -> list[Listed]:
        rows = self.driver.execute(_TABLES)
        self._ids = {Listed(self, namespace, name): id_ for namespace, name, id_ in rows}
        return list(self._ids)

    def columns(self, table: Listed) -> list[str]:
        return [
            name for (name,) in self.driver.execute(_COLUMNS, [self._ids[table]], prepare=False)
        ]

    def hold(self, tables: list[Listed]) -> None:
        """A lock keeps TRUNCATE away, which would empty a table in this snapshot too."""
        self._held = [self._ids[table] for table in tables]
        for table in tables:
            with self._explaining(table):
                self.driver.execute(f"SELECT FROM {_name(table)} LIMIT 0")

    def batches(self, table: Listed, columns: list[str]) -> Iterator[pa.Table]:
        cells, source = [*map(quoted, columns)] or ["NULL"], self._own_rows(table)
        described = self.driver.execute(f"SELECT {', '.join(cells)} FROM {source} LIMIT 0")
        types = [column.type_code for column in described.description]  # a domain gives its base
        listed = ", ".join(c + _CASTS.get(t, "") for c, t in zip(cells, types, strict=True))
        statement = f"COPY (SELECT {listed} FROM {source}) TO STDOUT (FORMAT csv, FORCE_QUOTE *)"
        lines = bytearray()
        with self.driver.cursor().copy(statement) as copy:
            for line in copy:
                lines += line
                if len(lines) > BATCH_BYTES:
                    yield _parsed(lines, types)
                    lines = bytearray()
        if lines:
            yield _parsed(lines, types)

    def _own_rows(self, table: Listed) -> str:
        """A table has the rows of its heirs and partitions, but for those that are read apart."""
        heirs = self.driver.execute(_HEIRS, (self._ids[table], self._held), prepare=False)
        if not (apart := ", ".join(str(id_) for (id_,) in heirs)):
            return _name(table)
        return f"""{_name(table)} WHERE tableoid NOT IN (WITH RECURSIVE apart(id) AS (
            SELECT unnest(ARRAY[{apart}]::oid[])
            UNION SELECT inhrelid FROM pg_inherits JOIN apart ON inhparent = id) TABLE apart)"""


def _name(table: Listed) -> str:
    return f"{quoted(table.namespace or '')}.{quoted(table.name)}"


def _parsed(lines: bytearray, types: list[int]) -> pa.Table:
    names = [str(i) for i in range(len(types))]
    rows = pyarrow.csv.read_csv(
        pa.py_buffer(lines),
        pyarrow.csv.ReadOptions(column_names=names, block_size=len(lines) + 1, use_threads=False),
        pyarrow.csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.binary()),
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    )
    for i, type_ in enumerate(types):
        if type_ == _BYTEA:
            values = [text and bytes.fromhex(text[2:].decode()) for text in rows[i].to_pylist()]
            rows = rows.set_column(i, names[i], pa.array(values, pa.binary()))
    return rows
