"""All rows of the wanted tables, from wherever they are, into the stage."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from ractgraph.errors import RactgraphError
from ractgraph.loading.extract.finding import find
from ractgraph.loading.extract.respell import respell_references
from ractgraph.loading.extract.snapshots import open_snapshot
from ractgraph.loading.extract.typed import Landing
from ractgraph.loading.records import Wanted
from ractgraph.loading.stage import Stage
from ractgraph.model.types import OF_DATA
from ractgraph.plumbing.garbage import collecting_seldom
from ractgraph.plumbing.progress import counting
from ractgraph.sources.draft import ReadOptions
from ractgraph.sources.formats import DUCKDB, SQLITE
from ractgraph.sources.locate import File, Source, find_files
from ractgraph.sources.urls import file_of, is_url


def extract(
    stage: Stage, sources: Sequence[Source], wanted: Sequence[Wanted], options: ReadOptions
) -> None:
    """Makes each `Wanted.staged`. The tables of one database come from one snapshot of it."""
    with ThreadPoolExecutor(1) as worker, collecting_seldom():
        _read(Landing(stage, wanted, worker), sources, wanted, options)
    respell_references(stage, wanted)


def _read(
    landing: Landing, sources: Sequence[Source], wanted: Sequence[Wanted], options: ReadOptions
) -> None:
    databases, others = _sorted(sources, options)
    # A table that was read from a data file is not its namesake in a database beside it.
    sought = [w for w in wanted if not (others and w.table.columns[0].dialect in OF_DATA)]
    with ExitStack() as stack:
        snapshots = [stack.enter_context(open_snapshot(d, options.timeout)) for d in databases]
        parts = find(sought, [table for each in snapshots for table in each.listed])
        found = [part.wanted for part in parts]
        if not others:
            _refuse_missing(wanted, found)
        for snapshot in snapshots:
            own = [part for part in parts if part.table.snapshot is snapshot]
            tables = snapshot.read([(part.table, part.columns) for part in own])
            for (each, table, _), batches in zip(own, tables, strict=True):
                with counting(f"Reading {table.name}", each.table.rows) as advance:
                    for rows in batches:
                        landing.add(each, rows.rename_columns(each.columns or ["row"]))
                        advance(len(rows))
    if rest := _without(wanted, found):
        from ractgraph.loading.extract.data_files import read_rows

        _refuse_missing(rest, list(read_rows(others, rest, options, landing.add)))
    landing.finish()


def _sorted(
    sources: Sequence[Source], options: ReadOptions
) -> tuple[list[str | File], list[Source]]:
    """Databases, and the sources that hold anything else. A folder may give to both."""
    databases: dict[str | Path, str | File] = {}
    others: list[Source] = []
    for source in sources:
        if not isinstance(source, str | os.PathLike):
            others.append(source)
        elif is_url(source) and not file_of(str(source)):
            databases[str(source)] = str(source)
        else:
            path = (is_url(source) and file_of(str(source))) or source
            files = find_files(path, options.encoding)
            databases |= {f.path.resolve(): f for f in files if f.format in (SQLITE, DUCKDB)}
            if any(file.format not in (SQLITE, DUCKDB) for file in files):
                others.append(source)
    return list(databases.values()), others


def _without(wanted: Sequence[Wanted], found: list[Wanted]) -> list[Wanted]:
    done = {each.staged for each in found}
    return [each for each in wanted if each.staged not in done]


def _refuse_missing(wanted: Sequence[Wanted], found: list[Wanted]) -> None:
    if names := dict.fromkeys(each.table.name for each in _without(wanted, found)):
        raise RactgraphError(
            f"These tables weren't found: {', '.join(names)}. Name the database or the files that "
            "hold their rows, and check that this user may read them."
        )
