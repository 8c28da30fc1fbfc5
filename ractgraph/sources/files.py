"""Each file to its reader. Readers load on need, since some are slow to import."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from ractgraph.model.schema import Column
from ractgraph.model.types import NUMBERS, SAMPLED
from ractgraph.plumbing.progress import track
from ractgraph.sources.datafile import read_data
from ractgraph.sources.dictionary import Dictionary
from ractgraph.sources.draft import SAMPLE_ROWS, Draft, ReadOptions
from ractgraph.sources.formats import GRID, PARQUET, SQL
from ractgraph.sources.grid import Grid, clean_name, read_grids
from ractgraph.sources.headings import is_dictionary, is_dictionary_header
from ractgraph.sources.keys.checked import add_checked_keys
from ractgraph.sources.locate import File
from ractgraph.sources.rows import spread

log = logging.getLogger(__name__)

_MAX_PARTS = 32


def read_files(files: list[File], options: ReadOptions) -> Iterator[Draft]:
    if scripts := [file.path for file in files if file.format is SQL]:
        from ractgraph.sources.sql import read_sql

        yield from read_sql(scripts, options)

    groups, dictionary = grouped(files), Dictionary(options)
    for namespace, parts in track(groups, "Reading files", len(groups)):
        chosen = spread(parts, _MAX_PARTS)
        # What is unique in one part may come again in the next.
        each = replace(options, infer_keys=False) if len(parts) > 1 else options
        drafts = (draft for part in chosen for draft in _read(part, dictionary, each))
        for draft in _joined(list(drafts), parts, options) if parts[0].is_part else drafts:
            if draft.is_data:
                draft.table.namespace = namespace
            yield draft
    yield from dictionary.drafts()


def grouped(files: list[File]) -> list[tuple[str | None, list[File]]]:
    """Each file that isn't SQL, or all the parts of one table, with the namespace of its data."""
    groups = defaultdict(list)
    for file in files:
        if file.format is not SQL:
            groups[(file.folder, file.table) if file.is_part else file.path].append(file)
    # Folders become namespaces only where tables of one name need them.
    names = Counter(parts[0].table for parts in groups.values())
    nested = any(times > 1 for times in names.values())
    return [
        ((parts[0].folder or parts[0].path.parent.name) if nested else None, parts)
        for parts in groups.values()
    ]


def partition_values(file: File) -> dict[str, str]:
    """What folders such as `year=2024` say of all the rows in a part."""
    pairs = (folder.partition("=") for folder in file.path.parent.parts)
    return {name: value for name, _, value in pairs if value}


def _read(file: File, dictionary: Dictionary, options: ReadOptions) -> Iterator[Draft]:
    if file.format is GRID:
        for grid, name in data_grids(file, dictionary, options):
            yield read_data(grid, name, options)
    elif not file.format.one_table or options.wants(file.folder, file.table):
        yield from file.format.read(file.path, file.table, options)


def data_grids(
    file: File, dictionary: Dictionary, options: ReadOptions, exact: bool = False
) -> Iterator[tuple[Grid, str]]:
    """The grids that hold rows, each with its table's name. Lists of columns go to `dictionary`."""
    is_header = None if options.read_as == "data" else is_dictionary_header
    sheets: list[Grid] = []
    listed = False
    for grid in read_grids(file.path, options.encoding, is_header, exact):
        if (
            grid.sheet is not None
            and options.read_as == "dictionary"
            and not is_dictionary_header(grid.header)
        ):
            sheets.append(grid)
        elif is_dictionary(grid, options):
            dictionary.add(grid)
            listed = True
        elif grid.sheet is not None:
            sheets.append(grid)
        elif options.wants(file.folder, file.table):
            yield grid, file.table
    tables = [grid for grid in sheets if grid.preview or sum(map(bool, grid.header)) > 1]
    if len(tables) > 1:  # beside real tables, a single column of sentences is a cover sheet
        tables = [grid for grid in tables if not _is_prose(grid)] or tables
    for grid in sheets:
        if listed and dictionary.add_table_list(grid):
            continue
        if listed or (tables and grid not in tables):
            log.info("Passed over %s, which holds no table of this schema.", grid.where())
        elif options.read_as == "dictionary":
            dictionary.add(grid)
        else:
            alone = len(tables) <= 1 and grid.has_default_name()
            yield grid, file.table if alone else clean_name(grid.sheet or "")


def _is_prose(grid: Grid) -> bool:
    cells = [cell for cell in grid.header if cell]
    return len(cells) == 1 and " " in cells[0] and len(grid.preview) < 20


def _joined(drafts: list[Draft], parts: list[File], options: ReadOptions) -> list[Draft]:
    """One table from the parts that were read, with the columns that their folders name."""
    if not drafts:
        return []
    versions = defaultdict(list)
    for column in (column for draft in drafts for column in draft.table.columns):
        versions[column.name].append(column)
    columns = {name: _widest(found, len(drafts)) for name, found in versions.items()}
    values = {
        name: spread([v for draft in drafts for v in draft.values.get(name, [])], SAMPLE_ROWS)
        for name in columns
        if any(draft.values for draft in drafts)
    }
    sampled, declared = bool(values), set(columns)
    for part in spread(parts, SAMPLE_ROWS):
        for name, value in partition_values(part).items():
            if name not in declared:
                columns[name] = Column(name=name)
                if sampled:
                    values.setdefault(name, []).append(value)
    for column in columns.values() if len(drafts) != len(parts) else ():
        if parts[0].format is not PARQUET:
            column.dialect = SAMPLED  # its type is that of some parts
    rows = sum(draft.table.rows or 0 for draft in drafts) * len(parts) // len(drafts)
    table = drafts[0].table.model_copy(
        update={"columns": [*columns.values()], "rows": rows or None}
    )
    if options.infer_keys and len(drafts) == len(parts) > 1 and rows <= SAMPLE_ROWS:
        add_checked_keys(Draft(table, {name: values.get(name, []) for name in declared}))
    return [Draft(table, values, is_data=True)]


def _widest(versions: list[Column], parts: int) -> Column:
    """A column as several parts have it, with a type that holds the values of them all."""
    typed = [column for column in versions if column.type] or versions
    families = {column.parsed_type.family for column in typed}
    widest = max(typed, key=_breadth).model_copy()
    if len(families) > 1 and not (families <= {*NUMBERS} or families == {"date", "timestamp"}):
        widest.type = "text"
    elif len({c.parsed_type for c in typed}) > 1 and "decimal" in families:
        widest.type = "decimal"
    if any(column.dialect == SAMPLED for column in versions):
        widest.dialect = SAMPLED
    if parts > 1:
        widest.seen_type, widest.has_gaps = None, any(c.has_gaps for c in versions) or None
    widest.nullable = len(versions) < parts or any(column.nullable for column in versions)
    return widest


def _breadth(column: Column) -> tuple[bool, bool, bool, float, float]:
    type_ = column.parsed_type
    return (
        type_.family == "float",
        type_.family == "timestamp",
        type_.zoned,
        type_.scale,
        type_.width,
    )
