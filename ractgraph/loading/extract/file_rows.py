"""All the rows of one data file or frame. Each reader gives at least one batch, even if empty."""

import json
import logging
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from ractgraph.errors import RactgraphError
from ractgraph.loading.extract.batches import BATCH_SIZE, CELL_SIZE, missing_column, spelling_of
from ractgraph.loading.extract.respelling import is_text
from ractgraph.loading.records import Wanted
from ractgraph.model.types import OF_DATA
from ractgraph.sources.datafile import is_data, is_totals, is_units, unique_names
from ractgraph.sources.frames import all_series, listed
from ractgraph.sources.grid import QUOTED_EMPTY, Grid, tidy
from ractgraph.sources.jsonfile import all_records
from ractgraph.sources.parquet import all_batches
from ractgraph.sources.rows import Numeral, as_text

log = logging.getLogger(__name__)

_FRAME_ROWS = 50_000


class Piece(NamedTuple):
    size: int  # in rows
    columns: dict[str, Any]  # the wanted ones that are there, as lists of texts or Arrow arrays


def grid_pieces(grid: Grid, wanted: Wanted) -> Iterator[Piece]:
    stored = {column.name: column for column in wanted.table.columns}
    header, start, cells = grid.header, grid.header_row + 1, grid.cells
    is_known = 2 * sum(bool(spelling_of(cell, stored)) for cell in header) > len(header)
    if not is_known and is_data(header, grid.preview):
        header, start, cells = [""] * len(header), start - 1, chain([grid.header_cells], cells)
        if grid.titles:
            log.warning("%s is taken as the first row of data.", _where(grid, start))
    names = unique_names([cell or f"column{i + 1}" for i, cell in enumerate(header)], grid.where())
    own = {name: names.index(found) for name in stored if (found := spelling_of(name, names))}
    if not own:
        raise missing_column(grid.where(), [*wanted.columns, *stored][0])
    places = {name: own[name] for name in wanted.columns if name in own}
    # In `id, name` and in a table with rules, the spaces belong to the separator.
    spaced = [cell[0] == " " for cell in grid.header_cells[1:] if cell]
    is_padded = grid.sheet is None and any(spaced) and all(spaced)

    def piece(rows: list[list[str]]) -> Piece:
        columns = {}
        for name, i in places.items():
            values = [row[i] for row in rows]
            values = [cell and cell.strip() for cell in values] if is_padded else values
            columns[name] = [cell if cell or cell is QUOTED_EMPTY else None for cell in values]
        return Piece(len(rows), columns)

    yield piece([])
    typed = {i for name, i in own.items() if not is_text(stored[name])}
    rows, room = [], BATCH_SIZE
    for row in _data_rows(grid, header, enumerate(cells, start), typed, is_padded):
        rows.append(row)
        if (room := room - len("".join(row)) - CELL_SIZE * len(row)) < 0:
            yield piece(rows)
            rows, room = [], BATCH_SIZE
    yield piece(rows)


def _data_rows(
    grid: Grid,
    header: list[str],
    rows: Iterator[tuple[int, list[str]]],
    typed: set[int],
    is_padded: bool,
) -> Iterator[list[str]]:
    """Leaves out what ingest does: rules, repeated headers, and rows of units or of totals."""
    width, last, last_number, count = len(header), None, 0, 0
    least = max((i + 1 for i, cell in enumerate(header) if cell), default=width)
    has_rules = is_padded and grid.separator == "|"
    repeated = grid.header_cells if least > 1 and any(header) else None
    for number, row in rows:
        if not any(row) and not (width == len(row) == 1 and row[0] is QUOTED_EMPTY):
            continue
        may_be_rule = width > 1 and (has_rules or not count) and "-" not in map(str.strip, row)
        if (len(row) != width or may_be_rule) and not tidy(row):
            continue
        if len(row) != width:
            if len(row) < least or any(map(str.strip, row[width:])):
                raise RactgraphError(
                    f"{_where(grid, number)} has {len(row)} cells, but the header has {width}. "
                    "Put quotes round a value that holds the separator, and delete any notes."
                )
            row = row[:width] + [""] * (width - len(row))
        if row == repeated:
            log.warning("%s repeats the header, and is left out.", _where(grid, number))
        elif not count and any(row[i] for i in typed) and is_units(tidy(row)):
            log.warning("%s holds units, and is left out.", _where(grid, number))
        else:
            if last:
                yield last
            last, last_number, count = row, number, count + 1
    if last and count > 1 and typed and is_totals(cells := tidy(last, width)):
        label = next(i for i, cell in enumerate(cells) if cell)
        if not any(cell for i, cell in enumerate(cells) if i != label and i not in typed):
            if label not in typed and all(cells):
                raise RactgraphError(
                    f"{_where(grid, last_number)} may hold totals or data. "
                    "Delete it, or move it up if it is data."
                )
            log.warning("%s holds totals, and is left out.", _where(grid, last_number))
            return
    if last:
        yield last


def _where(grid: Grid, number: int) -> str:
    return grid.where(number) if grid.sheet else f"{grid.path}, line {number}"


def json_pieces(path: Path, encoding: str | None, wanted: Wanted) -> Iterator[Piece]:
    rows: list[list[str | None]] = []
    seen: dict[str, int] = {}  # the columns that some record has had
    room, whole = BATCH_SIZE, {name.casefold() for name in wanted.columns}
    stored = {column.name for column in wanted.table.columns}
    # Under a declared type, a string is more likely a document than a document that is a string.
    is_json = {c.name for c in wanted.table.columns if c.type == "json" and c.dialect in OF_DATA}

    def piece() -> Piece:
        return Piece(len(rows), {name: [row[i] for row in rows] for name, i in seen.items()})

    for record in all_records(path, encoding, whole):
        rows.append(row := [])
        for i, name in enumerate(wanted.columns):
            key = name if name in record else spelling_of(name, record.keys() - stored)
            value = _inside(record, name) if key is None else record[key]
            if key is not None or value is not None:
                seen[name] = i
            is_plain = value is None or (isinstance(value, str) and name not in is_json)
            row.append(value if is_plain else _as_json(value))
        if (room := room - sum(map(len, filter(None, row))) - CELL_SIZE * (len(row) + 1)) < 0:
            yield piece()
            rows, room = [], BATCH_SIZE
    yield piece() if rows or seen else Piece(0, {name: [] for name in wanted.columns})


def _inside(record: dict[str, Any], name: str) -> Any:
    """`to.city` where `to` stayed whole, as it does when one of its keys is no name."""
    for key, value in record.items():
        if isinstance(value, dict) and name.startswith(f"{key}."):
            rest = name[len(key) + 1 :]
            return value[rest] if rest in value else _inside(value, rest)
    return None


def _as_json(value: object) -> str:
    """With each number as it was written."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_as_json(k)}: {_as_json(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_as_json, value)) + "]"
    return value if isinstance(value, Numeral) else json.dumps(value, ensure_ascii=False)


def parquet_pieces(path: Path, wanted: Wanted) -> Iterator[Piece]:
    for rows in all_batches(path, wanted.columns):
        found = {name: spelling_of(name, rows.column_names) for name in wanted.columns}
        yield Piece(len(rows), {name: rows[own] for name, own in found.items() if own})


def frame_pieces(frame: Any, wanted: Wanted) -> Iterator[Piece]:
    series = all_series(wanted.table.name, frame)
    found = {name: series[own] for name in wanted.columns if (own := spelling_of(name, series))}
    for start in range(0, len(frame) or 1, _FRAME_ROWS):
        end = min(start + _FRAME_ROWS, len(frame))
        parts = {name: getattr(s, "iloc", s)[start:end] for name, s in found.items()}
        yield Piece(end - start, {name: _from_series(part) for name, part in parts.items()})


def _from_series(series: Any) -> Any:
    """Texts come as a list, so that numbers and dates among them get the standard spelling."""
    if str(series.dtype).lower() != "object":
        return series.to_arrow() if hasattr(series, "to_arrow") else pa.array(series)
    values = listed(series)
    if any(isinstance(value, bytes) for value in values):
        return pa.array([v if isinstance(v, bytes) else as_text(v) for v in values], pa.binary())
    return [repr(float(v)) if isinstance(v, float) else as_text(v) for v in values]
