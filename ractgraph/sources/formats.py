"""The table of file formats: how each is recognised, and what reads it."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

from ractgraph.sources.draft import Draft, ReadOptions
from ractgraph.sources.grid import WORKBOOK_SUFFIXES


@dataclass(frozen=True)
class Format:
    """A file is recognised by its suffix, then by its first bytes, then by its text."""

    title: str
    suffixes: tuple[str, ...] = ()
    mark: bytes | None = None  # a pattern for its first 16 bytes
    text: str | None = None  # a pattern to find in its first megabyte, with no leading space
    last_resort: tuple[
        str, ...
    ] = ()  # suffixes that mean it, unless the text of an earlier one is found
    # `module:function`, imported on first use. It takes (path, options) and gives Drafts. If
    # `one_table`, it takes (path, the table's name, options) and gives one Draft.
    reader: str | None = None
    one_table: bool = False

    def has_mark(self, start: bytes) -> bool:
        return bool(self.mark and re.match(self.mark, start, re.DOTALL))

    def has_text(self, head: str) -> bool:
        return bool(self.text and re.search(self.text, head))

    def read(self, path: Path, table: str, options: ReadOptions) -> Iterable[Draft]:
        reader: Callable[..., Draft | Iterable[Draft]] = resolve_name(
            f"{__package__}.{self.reader}"
        )
        found = reader(path, table, options) if self.one_table else reader(path, options)
        return [found] if isinstance(found, Draft) else found


# Several files of these two make one whole, so `files.py` has them read together.
SQL = Format(
    "SQL",
    suffixes=(".sql", ".ddl", ".psql", ".pgsql", ".mysql", ".tsql", ".hql"),
    text=r"(?im)^\s*(?:create\s+(?:\w+\s+){0,3}table|alter\s+table|insert\s+into)\s|\APGDMP",
)
GRID = Format(
    "CSV, Excel",
    suffixes=(".csv", ".tsv", ".tab", ".psv", *WORKBOOK_SUFFIXES),
    last_resort=("", ".txt", ".dat", ".data", ".text", ".out", ".export", ".md"),
)
DBT = Format("a dbt manifest", text=r"(?s)\A\{.{0,980}dbt_schema_version", reader="dbt:read_dbt")
JSON = Format(
    "JSON Lines",
    suffixes=(".jsonl", ".ndjson"),
    text=r'\A\[?\s*\{\s*"',
    last_resort=(".json",),
    reader="jsonfile:read_json",
    one_table=True,
)
PARQUET = Format(
    "Parquet",
    suffixes=(".parquet", ".parq", ".pq"),
    mark=rb"PAR1",
    reader="parquet:read_parquet",
    one_table=True,
)
SQLITE = Format("a SQLite file", mark=rb"SQLite format 3", reader="database:read_database")
DUCKDB = Format("a DuckDB file", mark=rb".{8}DUCK", reader="duckdb_file:read_duckdb")

# The first that fits counts.
FORMATS = (DBT, JSON, SQL, GRID, PARQUET, SQLITE, DUCKDB)
