"""Reads tables, keys, comments and sample rows from SQL dumps and migrations, in any dialect."""

import shlex
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TextIO

from ractgraph.errors import RactgraphError
from ractgraph.plumbing.progress import track
from ractgraph.sources.draft import Draft, ReadOptions
from ractgraph.sources.sql.dialects import (
    Dialect,
    mixes_utf8_and_bytes,
    recognise,
    recognise_warehouse,
)
from ractgraph.sources.sql.drafts import make_drafts
from ractgraph.sources.sql.files import in_running_order
from ractgraph.sources.sql.lexer import CHUNK, Lexer, check_size
from ractgraph.sources.sql.script import Scripts
from ractgraph.sources.text import open_text, reading

__all__ = ["read_sql", "run_scripts"]


def read_sql(paths: Sequence[Path], options: ReadOptions) -> list[Draft]:
    """The tables that these scripts leave, when run in turn. Migrations run in version order."""
    scripts = Scripts(options.samples)
    run_scripts(scripts, paths, options.encoding)
    drafts = make_drafts(scripts.catalog, scripts.rows)
    if not drafts:
        raise _no_tables(paths, scripts)
    return drafts


def run_scripts(
    scripts: Scripts,
    paths: Sequence[Path],
    encoding: str | None,
    opener: Callable[[Path, str | None], TextIO] = open_text,
    lexer: type[Lexer] = Lexer,
) -> None:
    for path in paths:
        with reading(path):
            check_size(str(path), path.stat().st_size)
    files = in_running_order(paths)
    dialect, warehouse = Dialect(), ""
    for path, is_migration in track(files, "Reading SQL", len(files)):
        with opener(path, encoding or _own_encoding(path)) as stream, reading(path):
            head = stream.read(CHUNK)
            if head.startswith("PGDMP"):
                raise RactgraphError(
                    f"{path} is a pg_dump archive, not SQL.",
                    shlex.join(["pg_restore", "--file", "dump.sql", str(path)]),
                )
            before, dialect = dialect, recognise(head.replace("\r", ""), otherwise=dialect)
            goes_on = is_migration or before.name in ("", dialect.name)
            warehouse = recognise_warehouse(head) or (warehouse if goes_on else "")
            scripts.read(lexer(head, stream, dialect, str(path)), is_migration, warehouse)
    scripts.finish()


def _own_encoding(path: Path) -> str | None:
    with open_text(path, "latin_1") as stream, reading(path):
        return "utf_8" if mixes_utf8_and_bytes(stream.read(CHUNK)) else None


def _no_tables(paths: Sequence[Path], scripts: Scripts) -> RactgraphError:
    where = ", ".join(map(str, paths[:3])) + (" and the other files" if len(paths) > 3 else "")
    if scripts.catalog.tables and all(table.dropped for table in scripts.catalog.tables):
        return RactgraphError(
            f"No tables are left at the end of {where}. Leave out the part that drops them."
        )
    return RactgraphError(
        f"No table definitions were found in {where}. "
        "If this is a dump of rows only, add the file with the CREATE TABLE statements."
    )
