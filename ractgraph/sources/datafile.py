"""A grid of rows as one table, with its types read off the values."""

import logging
import re
from collections.abc import Collection, Iterable
from functools import cache

from ractgraph.model.schema import Column, Table
from ractgraph.model.types import OBSERVED, SAMPLED
from ractgraph.sources.draft import Draft, ReadOptions
from ractgraph.sources.grid import Grid, tidy
from ractgraph.sources.keys.checked import add_checked_keys
from ractgraph.sources.masking.names import THING, hint, words
from ractgraph.sources.masking.values import find_sensitive, has_given_name
from ractgraph.sources.rows import hold, sample_rows
from ractgraph.sources.spelling import is_ambiguous_number, read_values

log = logging.getLogger(__name__)

_INT_DIGITS, _BIGINT_DIGITS = 9, 18  # any number of so many digits fits
_NULLS = {"", "null", "\\n", "nan", "n/a", "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?"}
# These are words or codes among text ("NA" is Namibia), and gaps among numbers and dates.
_GAPS = {"na", "none", "nat", "-", "?", ".", "inf", "-inf", "infinity", "-infinity"}
_TOTAL = re.compile(r"(?i)(?:grand )?(?:totals?|sum|summe|gesamt|totale|totaal):?")
_UNIT = re.compile(r"[\[(].{1,12}[\])]|[$€£¥%]|°.|[kmc]?[mgl]|EUR|USD|GBP|pcs")
_ZONE = re.compile(r":\d\d(?:[.,]\d+)? ?(?:[-+]\d\d(?::?\d\d)?|(?![AP]M)[A-Z][A-Za-z/_]*)$")
_FRACTION = re.compile(r":\d\d[.,](\d*[1-9])")
_DAY = r"\d{4}-\d\d-\d\d"
# How the rows beyond a sample must be written, for its type to be known as theirs too.
_PLAIN = {
    "integer": rf"0|-?[1-9]\d{{0,{_INT_DIGITS - 1}}}",
    "bigint": rf"0|-?[1-9]\d{{0,{_BIGINT_DIGITS - 1}}}",
    "date": _DAY,
    "timestamp": _DAY + r"(?:[ T]\d\d:\d\d(?::\d\d)?)?",
}
_PLAIN_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_CELL_BYTES = 60  # of memory, beside its text
_LEADING_ZERO = re.compile(r"0\d")
_HEADING_WORD = re.compile(
    r"\b(?:id|key|code|name|type|kind|status|date|value|description|comment|note|label|text)s?$"
)
_DATE_NAME = re.compile(r"(?i)date|datum|fecha|[ _](?:on|at|dt)$")


def read_data(grid: Grid, name: str, options: ReadOptions) -> Draft:
    header, width = grid.header, len(grid.header)
    if grid.titles:
        log.info("%s: took row %d as the header.", grid.where(), grid.header_row)
    first = []
    if is_data(header, grid.preview):
        log.warning("%s has no header row, so its columns are numbered.", grid.where())
        first, header = [header], [""] * width
    elif _may_be_data(header, grid.preview):
        log.info("%s: took the first row as the header. If it is data, add one.", grid.where())
    rows, count, held = first + grid.preview, None, None
    if options.samples:
        stream, held = hold(filter(any, grid.cells), _bytes_of)
        rows, count = _sample(grid, stream, first)
    used = [i for i in range(width) if header[i] or any(row[i] for row in rows)]
    names = unique_names([header[i] or f"column{i + 1}" for i in used], grid.where())
    draft = Draft(
        Table(name=name, columns=[Column(name=n) for n in names], rows=count), is_data=True
    )
    if not options.samples:
        return draft
    is_whole, places = len(rows) == count, dict(zip(names, used, strict=True))
    if is_whole or (
        held and any(len(tidy(row, width)) > width for row in held if len(row) > width)
    ):
        held = None
    every = rows if is_whole else first + held if held else []

    @cache
    def all_cells(name: str) -> list[str | None]:
        i = places[name]
        return [row[i].strip() or None if i < len(row) else None for row in every]

    for i, column in zip(used, draft.table.columns, strict=True):
        column.type, values = _typed([row[i] for row in rows], grid, column.name)
        draft.values[column.name] = values
        check_type(column, values, is_whole, all_cells(column.name))
    if options.infer_keys and every:
        add_checked_keys(draft, all_cells)
    return draft


def unique_names(names: list[str], where: str) -> list[str]:
    taken, unique = set(names), dict[str, None]()
    for name in names:
        new, number = name, 1
        while new in unique or (new != name and new in taken):
            number += 1
            new = f"{name}_{number}"
        if new != name:
            log.warning("%s has the column %s again, which is read as %s.", where, name, new)
        unique[new] = None
    return list(unique)


def check_type(
    column: Column, sample: Iterable[str | None], is_whole: bool, cells: Iterable[str | None] = ()
) -> None:
    """Note whether all `cells` fit the type that was read off a sample, and how large they are."""
    declared, distinct = column.type, set(cells)
    gaps = _NULLS if declared == "text" else _NULLS | _GAPS
    filled = [cell for cell in distinct if cell and cell.lower() not in gaps]
    if is_whole:  # one value in ten may be of another kind than its column
        values = dict.fromkeys(filter(None, sample))
        standard = read_values(values).standard if declared in _PLAIN else None
        fits = not standard or len(standard) == len(values)
        numbers = list(values)  # in the standard spelling
    else:
        plain, numbers = _PLAIN.get(declared) if distinct else None, filled
        fits = plain is not None and all(map(re.compile(plain).fullmatch, filled))
    column.dialect = OBSERVED if fits else SAMPLED
    if not filled:
        return
    column.has_gaps = len(filled) < len(distinct)
    if declared == "text":
        column.seen_type = f"varchar({max(map(len, filter(None, distinct)))})"
    elif column.parsed_type.exact and numbers and all(map(_PLAIN_NUMBER.fullmatch, numbers)):
        parts = [cell.lstrip("-").partition(".") for cell in numbers]
        width, scale = max(len(p[0]) for p in parts), max(len(p[2].rstrip("0")) for p in parts)
        column.seen_type = f"decimal({width + scale},{scale})"


def type_of(values: Collection[str]) -> str:
    """The type of a column of distinct values in a file that declares none."""
    kind, _ = read_values(values)
    if kind in ("integer", "decimal") and any(map(_LEADING_ZERO.match, values)):
        return "text"  # postal and other codes
    if kind == "date" and any(":" in value for value in values):
        digits = max((len(found[1]) for v in values if (found := _FRACTION.search(v))), default=0)
        zone = " with time zone" if any(map(_ZONE.search, values)) else ""
        return f"timestamp({digits}){zone}" if digits else f"timestamp{zone}"
    if (
        kind == "integer"
        and (digits := max(sum(map(str.isdigit, v)) for v in values)) > _INT_DIGITS
    ):
        return "bigint" if digits <= _BIGINT_DIGITS else "decimal"
    return "" if not values else "text" if kind == "url" else kind


def _bytes_of(row: list[str]) -> int:
    return _CELL_BYTES * len(row) + len("".join(row))


def _sample(
    grid: Grid, stream: Iterable[list[str]], first: list[list[str]]
) -> tuple[list[list[str]], int]:
    drawn, count = sample_rows(stream)
    width = len(grid.header)
    rows = first + [row for cells in drawn if (row := tidy(cells, width)) and row != grid.header]
    if ragged := sum(len(row) > width for row in rows):
        log.warning(
            "%s: left out %d sampled rows with more cells than the header. "
            "Put quotes round values that hold the separator.",
            grid.where(),
            ragged,
        )
        count += ragged
        rows = [row for row in rows if len(row) == width]
    if len(rows) > 1 and is_units(rows[0]):
        log.info("%s: left out the row of units below the header.", grid.where())
        del rows[0]
    if len(rows) > 1 and is_totals(rows[-1]):
        log.info("%s: left out the row of totals.", grid.where())
        del rows[-1]
    return rows, count - (len(drawn) - len(rows))


def is_units(row: list[str]) -> bool:
    return len(row) > 1 and all(map(_UNIT.fullmatch, filter(None, row)))


def is_totals(row: list[str]) -> bool:
    return bool(_TOTAL.fullmatch(next(filter(None, row), "")))


def is_data(header: list[str], rows: list[list[str]]) -> bool:
    """Whether the first row is one like the others. Its values must not become names."""
    cells = [cell for cell in header if cell]
    if find_sensitive(cells, digests=True) or _has_words_like_those_below(header, rows):
        return True
    alike = 0
    for i, cell in enumerate(header):
        below = {row[i] for row in rows if row[i]}
        kind = read_values(below).kind
        if cell and kind in ("integer", "decimal", "date"):
            if not any(map(str.isdigit, cell)) or read_values([cell]).kind == "text":
                return False
            # Years head the columns of a pivot table, and 0 a column of row numbers.
            is_label = bool(re.fullmatch(r"0|(19|20)\d\d", cell))
            alike += read_values([cell, *below]).kind == kind and not is_label
    return alike > 0 and cells != [str(i) for i in range(len(cells))]


def _has_words_like_those_below(header: list[str], rows: list[list[str]]) -> bool:
    """Whether a cell comes again in its column, or is a person's name above others."""
    if any(map(_is_usual_heading, header)):
        return False
    # Joined files repeat their header, and so do long lists, with a section's title in it.
    rows = [row for row in rows if 2 * sum(map(str.__eq__, row, header)) <= len(header)]
    for i, cell in enumerate(header):
        below = [row[i] for row in rows if row[i]]
        if cell in below or (
            has_given_name(cell) and 2 * sum(map(has_given_name, below)) > len(below)
        ):
            return True
    return False


def _may_be_data(header: list[str], rows: list[list[str]]) -> bool:
    """Among plain words, nothing sets a header apart unless its own words do."""
    columns = ({row[i] for row in rows if row[i]} for i in range(len(header)))
    return not any(map(_is_usual_heading, header)) and all(
        read_values(below).kind == "text" for below in columns
    )


def _is_usual_heading(cell: str) -> bool:
    name = words(cell)
    return bool(hint(cell) or _HEADING_WORD.search(name) or THING.fullmatch(name))


def _typed(cells: list[str], grid: Grid, name: str) -> tuple[str, list[str | None]]:
    """The column's type, and its values in the standard spelling where that is certain."""
    distinct = dict.fromkeys(cell for cell in cells if cell.lower() not in _NULLS)
    filled = dict.fromkeys(cell for cell in distinct if cell.lower() not in _GAPS)
    declared = type_of(filled)
    if declared in ("", "text"):
        return declared, [cell if cell in distinct else None for cell in cells]
    kind, standard = read_values(filled)
    doubt = None
    if kind == "date" and not standard:
        doubt = "dates that can be day first or month first. Write them as 2024-01-31"
    elif grid.separator not in (",", None) and is_ambiguous_number(filled):
        doubt, standard = "numbers such as 1.234 that can be read two ways. Drop the thousands", {}
        declared = "decimal"
    elif kind == "integer" and _DATE_NAME.search(name) and _are_serial_days(standard.values()):
        doubt = "numbers that may be a spreadsheet's dates. Format them as dates"
    if doubt:
        log.warning("%s: the column %s has %s for a full profile.", grid.where(), name, doubt)
    return declared, [standard.get(cell, cell) if cell in filled else None for cell in cells]


def _are_serial_days(numbers: Collection[str]) -> bool:
    return all(10_000 < float(number) < 70_000 for number in numbers)
