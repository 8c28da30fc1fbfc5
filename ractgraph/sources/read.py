"""The whole way from what a user has to a Schema."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec

from pydantic import ValidationError

from ractgraph.errors import RactgraphError
from ractgraph.schema import Schema, Table
from ractgraph.settings import Settings
from ractgraph.sources.describe import describe, sketch_key
from ractgraph.sources.draft import Draft, ReadOptions, check_size
from ractgraph.sources.locate import File, Source, default_name, find_files, origin
from ractgraph.sources.urls import file_of, is_url

log = logging.getLogger(__name__)


def read_schema(
    *sources: Source,
    name: str | None = None,
    options: ReadOptions = ReadOptions(),  # noqa: B008 - it is frozen
    settings: Settings | None = None,
) -> Schema:
    """One schema from files, folders, database URLs and data frames, with its samples masked."""
    if not sources:
        raise RactgraphError("No source is given. Name a file, a folder or a database URL.")
    where = "; ".join(sorted(set(map(origin, sources))))
    key = cache(lambda: sketch_key((settings or Settings()).home))
    described, columns = [], 0
    for draft in _drafts(sources, options):  # one at a time: raw values don't pile up
        if options.wants(draft.table.namespace, draft.table.name):
            check_size(columns := columns + len(draft.table.columns))
            described.append(describe(draft, key() if draft.values else b""))
    tables = _without_dangling_keys(_merged(described))
    if not tables:
        filtered = (
            " that --include and --exclude leave" if options.include or options.exclude else ""
        )
        raise RactgraphError(f"{where} has no tables{filtered}.")
    try:
        schema = Schema(name=name or default_name(sources[0]), origin=where, tables=tables)
    except ValidationError as error:
        cause = error.errors(include_input=False)[0]["msg"].removeprefix("Value error, ")
        raise RactgraphError(f"{where}: {cause}. Correct the source.") from None
    if options.infer_keys and find_spec("ractgraph.sources.keys"):
        from ractgraph.sources.keys import infer_keys

        infer_keys(schema.tables)
    return schema


def _drafts(sources: Iterable[Source], options: ReadOptions) -> Iterator[Draft]:
    files: dict[object, File] = {}
    for source in sources:
        if not isinstance(source, str | os.PathLike):
            from ractgraph.sources.frames import read_frames

            yield from read_frames(source, options)
        elif is_url(source) and not file_of(str(source)):
            from ractgraph.sources.database import read_database

            yield from read_database(str(source), options)
        else:
            path = (is_url(source) and file_of(str(source))) or source
            files |= {file.path.resolve(): file for file in find_files(path, options.encoding)}

    from ractgraph.sources.files import read_files

    yield from read_files(list(files.values()), options)


def _merged(tables: list[Table]) -> list[Table]:
    """Where one source declares a table and a data file holds its rows, they become one."""
    by_name = defaultdict(list)
    for table in tables:
        by_name[table.name.casefold()].append(table)
    absorbed = set()
    for namesakes in by_name.values():
        if len(namesakes) == 2:
            declared, data = sorted(namesakes, key=lambda table: table.rows is not None)
            if data.namespace in (None, declared.namespace) and _fill(declared, data):
                absorbed.add(id(data))
    return [table for table in tables if id(table) not in absorbed]


def _fill(declared: Table, data: Table) -> bool:
    if declared.rows or data.rows is None:
        return False
    found = {column.name.casefold(): column for column in data.columns}
    if not found.keys() <= {column.name.casefold() for column in declared.columns}:
        return False
    declared.rows = data.rows
    for column in declared.columns:
        if (seen := found.get(column.name.casefold())) and (seen.masked or not column.masked):
            column.samples, column.masked, column.profile = seen.samples, seen.masked, seen.profile
    return True


def _without_dangling_keys(tables: list[Table]) -> list[Table]:
    """Keys to tables that were filtered out, or that the database doesn't show this user."""
    present = {(table.namespace, table.name) for table in tables}
    for table in tables:
        kept = [key for key in table.foreign_keys if (key.ref_namespace, key.ref_table) in present]
        if len(kept) < len(table.foreign_keys):
            lost = sorted({key.ref_table for key in table.foreign_keys if key not in kept})
            log.info("Left out the keys from %s to %s: not read.", table.name, ", ".join(lost))
            table.foreign_keys = kept
    return tables
