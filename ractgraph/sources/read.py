"""The whole way from what a user has to a Schema."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from pydantic import ValidationError

from ractgraph.errors import RactgraphError
from ractgraph.model.schema import Column, Schema, Table
from ractgraph.model.types import telling_dialect
from ractgraph.plumbing.garbage import collecting_seldom
from ractgraph.settings import Settings
from ractgraph.sources.describe import describe, sketch_key
from ractgraph.sources.draft import Draft, ReadOptions, check_size
from ractgraph.sources.locate import File, Source, default_name, find_files
from ractgraph.sources.origins import origin_of
from ractgraph.sources.urls import file_of, is_url

log = logging.getLogger(__name__)


@collecting_seldom()
def read_schema(
    *sources: Source,
    name: str | None = None,
    options: ReadOptions = ReadOptions(),  # noqa: B008 - it is frozen
    settings: Settings | None = None,
) -> Schema:
    """One schema from files, folders, database URLs and data frames, with its samples masked."""
    if not sources:
        raise RactgraphError("No source is given. Name a file, a folder or a database URL.")
    where = origin_of(sources)
    name = name or default_name(sources[0])
    key = cache(lambda: sketch_key((settings or Settings()).home))
    described, data, columns = [], [], 0
    for draft in _drafts(sources, name, options):  # one at a time: raw values don't pile up
        if options.wants(draft.table.namespace, draft.table.name):
            check_size(columns := columns + len(draft.table.columns))
            described.append(describe(draft, key() if draft.values else b"", options))
            data += described[-1:] if draft.is_data else []
    tables = _without_dangling_keys(_merged(described, data))
    _infer_dialect(tables)
    if not tables:
        filtered = (
            " that --include and --exclude leave" if options.include or options.exclude else ""
        )
        raise RactgraphError(f"{where} has no tables{filtered}.")
    try:
        schema = Schema(name=name, origin=where, tables=tables)
    except ValidationError as error:
        cause = error.errors(include_input=False)[0]["msg"].removeprefix("Value error, ")
        raise RactgraphError(f"{where}: {cause}. Correct the source.") from None
    if options.infer_keys:
        from ractgraph.sources.keys import infer_keys

        infer_keys(schema.tables)
    return schema


def _drafts(sources: Iterable[Source], name: str, options: ReadOptions) -> Iterator[Draft]:
    files: dict[object, File] = {}
    for source in sources:
        if not isinstance(source, str | os.PathLike):
            from ractgraph.sources.frames import read_frames

            yield from read_frames(source, name, options)
        elif is_url(source) and not file_of(str(source)):
            from ractgraph.sources.database import read_database

            yield from read_database(str(source), options)
        else:
            path = (is_url(source) and file_of(str(source))) or source
            files |= {file.path.resolve(): file for file in find_files(path, options.encoding)}

    from ractgraph.sources.files import read_files

    yield from read_files(list(files.values()), options)


def _infer_dialect(tables: list[Table]) -> None:
    """A dictionary names no database, but beside a VARCHAR2, a DATE is Oracle's."""
    unknown = [column for table in tables for column in table.columns if not column.dialect]
    if dialect := telling_dialect({column.type for column in unknown}):
        for column in unknown:
            column.dialect = dialect


def _merged(tables: list[Table], data: list[Table]) -> list[Table]:
    """Where one source declares a table and a data file holds its rows, they become one."""
    absorbed, data_ids = set(), set(map(id, data))
    declared = defaultdict(list)
    for table in tables:
        if id(table) not in data_ids:
            declared[table.name.casefold()].append(table)
    for rows in data:
        namesakes = declared[rows.name.casefold()]
        if len(namesakes) == 1 and _fill(namesakes[0], rows):
            absorbed.add(id(rows))
    return [table for table in tables if id(table) not in absorbed]


def _fill(declared: Table, data: Table) -> bool:
    found = {column.name.casefold(): column for column in data.columns}
    if not found.keys() <= {column.name.casefold() for column in declared.columns}:
        return False
    declared.rows = data.rows or declared.rows
    for column in declared.columns:
        seen = found.get(column.name.casefold())
        if seen and _tells_more(seen, column):
            column.samples, column.masked, column.profile = seen.samples, seen.masked, seen.profile
    return True


def _tells_more(seen: Column, declared: Column) -> bool:
    """What the declaration gave away about a column outranks what its rows seem to be."""
    if declared.masked in (None, "other"):
        return bool(seen.masked or seen.profile)
    return declared.masked != "secret" and seen.masked not in (None, "other")


def _without_dangling_keys(tables: list[Table]) -> list[Table]:
    """Keys to tables that were filtered out, or that the database doesn't show this user."""
    present = {(table.namespace, table.name) for table in tables}
    lost: set[str] = set()
    for table in tables:
        kept = [key for key in table.foreign_keys if (key.ref_namespace, key.ref_table) in present]
        # PostgreSQL repeats a key for each partition of the table that it leads to.
        linked = [key.columns for key in kept]
        lost |= {key.ref_table for key in table.foreign_keys if key.columns not in linked}
        table.foreign_keys = kept
    if lost:
        log.info("Left out the keys to tables that weren't read: %s.", ", ".join(sorted(lost)[:10]))
    return tables
