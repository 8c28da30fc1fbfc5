"""A DuckDB file, through a connection of its own, since the stage reaches no file."""

from collections.abc import Iterator
from typing import Any

import duckdb
import pyarrow as pa

from ractgraph.loading.extract.snapshots import Listed, Snapshot
from ractgraph.loading.stage import quoted

_CONFIG: dict[str, Any] = {
    "threads": 1,
    "memory_limit": "128MB",
    "temp_directory": "",  # no row may be spilled beside the file
    "autoinstall_known_extensions": False,
}
_TABLES = """SELECT table_catalog, table_schema, table_name FROM information_schema.tables
    WHERE table_catalog = current_database()"""
_NESTED = ("list", "array", "struct", "map")


class DuckDBFile(Snapshot):
    def connect(self) -> None:
        try:
            self.driver = duckdb.connect(self.source, read_only=True, config=_CONFIG)
        except duckdb.ConnectionException:  # this process has it open, to write to it
            self.driver = duckdb.connect(self.source)
        self.stack.callback(self.driver.close)
        self.driver.execute("SET SESSION TimeZone = 'UTC'; BEGIN TRANSACTION READ ONLY")

    def tables(self) -> list[Listed]:
        rows = self.driver.execute(_TABLES).fetchall()
        self._names = {Listed(self, *row[1:]): ".".join(map(quoted, row)) for row in rows}
        return list(self._names)

    def columns(self, table: Listed) -> list[str]:
        return list(self.driver.sql(f"FROM {self._names[table]}").columns)

    def batches(self, table: Listed, columns: list[str]) -> Iterator[pa.Table]:
        rows = self.driver.sql(f"FROM {self._names[table]}")
        types = dict(zip(rows.columns, rows.types, strict=True))
        cells = ", ".join(_cell(quoted(name), types[name].id) for name in columns)
        for batch in rows.select(cells or "NULL::VARCHAR").to_arrow_reader(2048):
            yield pa.table(batch)


def _cell(name: str, kind: str) -> str:
    if kind in _NESTED:
        return f"to_json({name})::VARCHAR"
    return name if kind == "blob" else f"{name}::VARCHAR"
