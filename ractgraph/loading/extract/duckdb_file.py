"""A DuckDB file, through a connection of its own, since the stage reaches no file."""

from collections.abc import Iterator

import duckdb
import pyarrow as pa

from ractgraph.loading.extract.snapshots import Listed, Snapshot
from ractgraph.loading.stage import quoted
from ractgraph.sources.duckdb_file import _CONFIG

_TABLES = """SELECT table_catalog, table_schema, table_name FROM information_schema.tables
    WHERE table_catalog = current_database()"""
_NESTED = ("list", "array", "struct", "map")


class DuckDBFile(Snapshot):
    def connect(self) -> None:
        # A process's connections to one file must be opened with the same settings.
        self.driver = self.stack.enter_context(duckdb.connect(self.source, True, _CONFIG))
        # With no temporary folder, no row is spilled beside the file.
        self.driver.execute("""SET memory_limit = '128MB'; SET temp_directory = '';
            SET TimeZone = 'UTC'; SET enable_progress_bar = false; BEGIN""")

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
