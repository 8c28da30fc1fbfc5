"""The private DuckDB database in which rows are transformed and checked."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

from ractgraph.settings import Settings


class Stage:
    """It reaches no network, and no file outside `folder`. Its time zone is UTC."""

    def __init__(self, db: duckdb.DuckDBPyConnection, folder: Path) -> None:
        self.db, self.folder = db, folder
        self._names = 0

    def name(self, stem: str) -> str:
        """For a new table, such as `held_7`. It needs no quotes."""
        self._names += 1
        return f"{stem}_{self._names}"

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self.db.execute(sql).fetchall()

    def count(self, relation: str) -> int:
        return int(self.rows(f"SELECT count(*) FROM {relation}")[0][0])

    def types(self, relation: str) -> dict[str, str]:
        """DuckDB's type of each column."""
        return {name: type_ for name, type_, *_ in self.rows(f"DESCRIBE SELECT * FROM {relation}")}


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


@contextmanager
def staging(settings: Settings) -> Iterator[Stage]:
    with TemporaryDirectory() as folder, duckdb.connect(Path(folder, "stage.duckdb")) as db:
        db.execute(f"""
            SET TimeZone = 'UTC'; SET memory_limit = '256MB';
            SET autoinstall_known_extensions = false; SET autoload_known_extensions = false;
            SET allowed_directories = [{literal(folder)}]; SET enable_external_access = false;
            SET lock_configuration = true""")
        yield Stage(db, Path(folder))
