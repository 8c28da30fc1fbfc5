"""Checked rows go into PostgreSQL, MySQL, MariaDB, SQLite or DuckDB: all of them, or none."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name

from ractgraph.errors import RactgraphError
from ractgraph.loading.write.database import Database
from ractgraph.sources.formats import DUCKDB, SQLITE
from ractgraph.sources.locate import local_path
from ractgraph.sources.urls import file_of, is_url, parts

__all__ = ["Database", "opened"]

_SERVERS = {
    **dict.fromkeys(("postgresql", "postgres"), "postgres:Postgres"),
    **dict.fromkeys(("mysql", "mariadb"), "mysql:MySQL"),
}
_FILES = {SQLITE: "sqlite:SQLite", DUCKDB: "duck:DuckDB"}
_POSSIBLE = "Give a postgresql://, mysql:// or mariadb:// URL, or a SQLite or DuckDB file."


@contextmanager
def opened(database: str | Path, timeout: float) -> Iterator[Database]:
    """`timeout` bounds each wait for a connection or a lock, but not the work itself."""
    given = str(database)
    place: str | Path
    if is_url(database) and not file_of(given):
        # Whatever driver the URL names, ours does the writing.
        scheme = parts(given)["scheme"].lower().partition("+")[0]
        if not (kind := _SERVERS.get(scheme)):
            raise RactgraphError(f"Rows can't be loaded into {scheme}://. {_POSSIBLE}")
        place = f"{scheme}://{given.partition('://')[2]}"
    else:
        place = local_path((is_url(database) and file_of(given)) or given)
        kind = _kind_of_file(place)
    yield resolve_name(f"{__name__}.{kind}")(place, timeout)


def _kind_of_file(path: Path) -> str:
    shown = "The database" if "@" in str(path) or "=" in str(path) else path  # a mistyped login
    try:
        if not path.is_file():
            raise RactgraphError(f"{shown} is no file. {_POSSIBLE} Its tables must exist.")
        with path.open("rb") as file:
            start = file.read(16)
    except OSError as error:
        raise RactgraphError(f"{shown} can't be read: {error.strerror}.") from None
    for known, kind in _FILES.items():
        if known.has_mark(start):
            return kind
    raise RactgraphError(f"{shown} is no database. {_POSSIBLE}")
