"""Each file to its reader. Readers load on need, since some are slow to import."""

import logging
from collections.abc import Iterator

from ractgraph.progress import track
from ractgraph.sources.datafile import read_data
from ractgraph.sources.dictionary import Dictionary
from ractgraph.sources.draft import Draft, ReadOptions
from ractgraph.sources.grid import read_grids
from ractgraph.sources.headings import is_dictionary, is_dictionary_header
from ractgraph.sources.locate import File

log = logging.getLogger(__name__)


def read_files(files: list[File], options: ReadOptions) -> Iterator[Draft]:
    if scripts := [file.path for file in files if file.kind == "sql"]:
        from ractgraph.sources.sql import read_sql

        yield from read_sql(scripts, options)
    dictionary = Dictionary(options)
    others = [file for file in files if file.kind != "sql"]
    for file in track(others, "Reading files", len(others)):
        yield from _read_grids(file, dictionary, options)
    yield from dictionary.drafts()


def _read_grids(file: File, dictionary: Dictionary, options: ReadOptions) -> Iterator[Draft]:
    is_header = None if options.read_as == "data" else is_dictionary_header
    for grid in read_grids(file.path, options.encoding, is_header):
        if is_dictionary(grid, options):
            dictionary.add(grid)
        else:
            yield read_data(grid, file.table, options)
