"""Finds the wanted tables among dumps, data files and frames, and hands on all their rows."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any
from urllib.parse import unquote

import pyarrow as pa

from ractgraph.errors import RactgraphError
from ractgraph.loading.extract.batches import (
    Sink,
    as_table,
    missing_column,
    spelling_of,
    two_sources,
)
from ractgraph.loading.extract.dumps import Dump
from ractgraph.loading.extract.file_rows import (
    Piece,
    frame_pieces,
    grid_pieces,
    json_pieces,
    parquet_pieces,
)
from ractgraph.loading.extract.respelling import Speller, is_text
from ractgraph.loading.records import Wanted
from ractgraph.model.schema import DEFAULT_NAMESPACES, Table
from ractgraph.plumbing.garbage import collecting_seldom
from ractgraph.plumbing.progress import counting
from ractgraph.sources.dictionary import Dictionary
from ractgraph.sources.draft import ReadOptions
from ractgraph.sources.files import data_grids, grouped, partition_values
from ractgraph.sources.formats import GRID, JSON, PARQUET, SQL
from ractgraph.sources.grid import WORKBOOK_SUFFIXES
from ractgraph.sources.locate import File, Source, find_files
from ractgraph.sources.sql.catalog import Definition
from ractgraph.sources.urls import file_of, is_url

log = logging.getLogger(__name__)

_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


@dataclass(eq=False)
class _Offer:
    """A table that a source has."""

    namespace: str | None
    name: str
    where: str
    parts: Sequence[Callable[[Wanted], Iterator[Piece]]] = ()
    is_csv: bool = False
    definition: Definition | None = None  # in a dump


@collecting_seldom()
def read_rows(
    sources: Sequence[Source], wanted: Sequence[Wanted], options: ReadOptions, sink: Sink
) -> list[Wanted]:
    """Returns those that it found. `sink` gets their rows in batches, and none for an empty one."""
    files: dict[object, File] = {}
    offers: list[_Offer] = []
    for source in sources:
        if not isinstance(source, str | os.PathLike):
            offers += _frames(source, wanted)
        elif path := file_of(str(source)) if is_url(source) else source:
            files |= {file.path.resolve(): file for file in find_files(path, options.encoding)}
    offers += _files([*files.values()], wanted, options)
    scripts = [file.path for file in files.values() if file.format is SQL]
    dump = Dump(scripts, options.encoding) if scripts else None
    empty: list[_Offer] = []  # these yield to a data file, as in ingest
    for table, namespace in dump.tables.items() if dump else ():
        offer = _Offer(namespace, table.name.name, table.context.place, definition=table)
        if dump and any(_is_named(each.table, offer) for each in wanted):
            (offers if dump.fills(table) else empty).append(offer)
    chosen = [(w, found) for w in wanted if (found := _choose(w.table, offers, empty))]
    claims: dict[_Offer, Table] = {}
    for each, offer in chosen:
        first = claims.setdefault(offer, each.table)
        if (first.namespace, first.name) != (each.table.namespace, each.table.name):
            raise RactgraphError(
                f"{offer.where} has one table {offer.name} where the schema has several. "
                "Ingest the schema from the source that holds the rows."
            )
    if dump and (dumped := [(w, offer.definition) for w, offer in chosen if offer.definition]):
        if not dump.has_rows:
            raise RactgraphError(
                f"{dumped[0][1].context.file} has no rows, so nothing gives those of "
                f"{dumped[0][0].table.name}. Name a database, a dump or data files with --from."
            )
        with counting("Reading the dump", None) as advance:

            def counted(each: Wanted, rows: pa.Table) -> None:
                sink(each, rows)
                advance(len(rows))

            dump.read(dumped, counted)
    for each, offer in chosen:
        if offer.parts:
            _copy(each, offer, sink)
    return [each for each, _ in chosen]


def _is_named(table: Table, offer: _Offer) -> bool:
    names = table.name, f"{table.namespace}.{table.name}"
    return offer.name.casefold() in map(str.casefold, names)


def _choose(table: Table, offers: list[_Offer], empty: list[_Offer]) -> _Offer | None:
    """A namespace decides among namesakes, and so does the case of a name in a dump."""
    home, named = _home(table.namespace), [o for o in offers + empty if _is_named(table, o)]
    dumped = [o for o in named if o.definition and (not home or _home(o.namespace) in ("", home))]
    dumped = [o for o in dumped if _home(o.namespace) == home] or dumped
    dumped = [o for o in dumped if o.name == table.name] or dumped
    files = [o for o in named if not o.definition]
    files = [o for o in files if table.namespace and o.namespace == table.namespace] or files
    found = files + [o for o in dumped if not (files and o in empty)]
    if len(found) > 1:
        raise two_sources(found[0].where, found[1].where, table.name)
    return found[0] if found else None


def _home(namespace: str | None) -> str:
    folded = (namespace or "").lower()
    return "" if folded in DEFAULT_NAMESPACES else folded


def _frames(source: Any, wanted: Sequence[Wanted]) -> Iterator[_Offer]:
    """A frame on its own has no name, and stands for the only table that is wanted."""
    names = {each.table.name for each in wanted}
    alone = {names.pop(): source} if len(names) == 1 else {}
    for name, frame in (source if isinstance(source, Mapping) else alone).items():
        yield _Offer(None, str(name), f"the frame {name}", [partial(frame_pieces, frame)])


def _files(files: list[File], wanted: Sequence[Wanted], options: ReadOptions) -> Iterator[_Offer]:
    # The options are those of the schema, which may have come from other files.
    read_as = options.read_as if options.read_as == "data" else None
    options = replace(options, read_as=read_as, include=(), exclude=())
    for namespace, parts in grouped([f for f in files if f.format in (GRID, JSON, PARQUET)]):
        first = parts[0]
        where = first.path.parent if first.is_part else first.path
        is_workbook = first.path.suffix.lower() in WORKBOOK_SUFFIXES
        is_csv = first.format is GRID and not is_workbook
        offer, names = _Offer(namespace, first.table, str(where), is_csv=is_csv), [first.table]
        if not is_workbook and not any(_is_named(each.table, offer) for each in wanted):
            continue
        if any((folder / "_delta_log").is_dir() for folder in first.path.parents):
            raise RactgraphError(
                f"{where} is in a Delta table, whose files also hold deleted rows. Export it."
            )
        if first.format is GRID:
            names = [name for _, name in data_grids(first, Dictionary(options), options)]
        for name in names:
            readers = [partial(_pieces, part, name, options) for part in parts]
            yield replace(offer, name=name, parts=readers)


def _pieces(file: File, name: str, options: ReadOptions, wanted: Wanted) -> Iterator[Piece]:
    if file.format is GRID:
        grids = data_grids(file, Dictionary(options), options, exact=True)
        pieces = (p for grid, own in grids if own == name for p in grid_pieces(grid, wanted))
    elif file.format is JSON:
        pieces = (piece for piece in json_pieces(file.path, options.encoding, wanted))
    else:
        pieces = (piece for piece in parquet_pieces(file.path, wanted))
    folders = partition_values(file) if file.is_part else {}
    for piece in pieces:
        for column in wanted.columns:
            if column not in piece.columns and (key := spelling_of(column, folders)):
                value = None if folders[key] == _NO_PARTITION else unquote(folders[key])
                piece.columns[column] = [value] * piece.size
        yield piece


def _copy(wanted: Wanted, offer: _Offer, sink: Sink) -> None:
    """A column that only some parts have is NULL in the others, as ingest describes it."""
    columns = [c for c in wanted.table.columns if c.name in wanted.columns and not is_text(c)]
    spellers = {column.name: Speller(column, not offer.is_csv) for column in columns}

    def pieces() -> Iterator[Piece]:
        return (piece for part in offer.parts for piece in part(wanted))

    @cache
    def see_all() -> None:
        for piece in pieces():
            for name, speller in spellers.items():
                if isinstance(cells := piece.columns.get(name), list):
                    speller.see(cells)

    def array(name: str, piece: Piece) -> Any:
        if (cells := piece.columns.get(name)) is None:
            return pa.nulls(piece.size, pa.string())
        if not isinstance(cells, list):
            return cells
        try:
            return pa.array(
                spellers[name].respelled(cells, see_all) if name in spellers else cells, pa.string()
            )
        except UnicodeError:
            raise RactgraphError(
                f"{offer.where} has bytes in the column {name} that aren't text in its encoding. "
                "Save it as UTF-8, or ingest it with --encoding."
            ) from None

    absent = dict.fromkeys(wanted.columns)
    with counting(f"Reading {offer.name}", wanted.table.rows) as advance:
        for piece in pieces():
            absent = {name: None for name in absent if name not in piece.columns}
            if absent and offer.is_csv and len(offer.parts) == 1:
                break
            if piece.size:
                sink(
                    wanted, as_table(wanted, [array(n, piece) for n in wanted.columns], piece.size)
                )
                advance(piece.size)
    if absent:
        raise missing_column(offer.where, next(iter(absent)))
    for name in (name for name, speller in spellers.items() if speller.has_doubtful_point):
        log.warning(
            "%s: the point of %s in numbers such as 1.234 is read as a decimal point.",
            offer.where,
            name,
        )
