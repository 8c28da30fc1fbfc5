"""CSV files and workbooks as people save them: any separator, titles above, empty rows between."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any

from ractgraph.errors import RactgraphError
from ractgraph.sources.rows import as_text
from ractgraph.sources.text import open_text, reading

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MAX_LINE_LENGTH = 1 << 24
MAX_WORKBOOK_BYTES = 200_000_000

HeaderTest = Callable[[list[str]], bool]


class _Quoted(str):
    pass


QUOTED_EMPTY = _Quoted()  # the cell `""`, which an exact grid tells from one with nothing in it

_HEAD_ROWS = 50
_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_END = "\x04end of file"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\r?\n', re.IGNORECASE)
# Rules, code fences and row counts, as SQL clients and Markdown put them round a table.
_DECORATION = re.compile(r"[-+=|: ]*[-=]{3}[-+=|: ]*|```\w*|\(\d+ rows?(?: affected)?\)")
_DEFAULT_SHEET = re.compile(
    r"(?i)(?:sheet|tabelle|feuil(?:le)?|hoja|foglio|planilha|blad|лист) ?1?"
)
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\ufeff]")


@dataclass(eq=False)
class Grid:
    """One CSV file or sheet. Its rows stream: read them once, before the next grid."""

    path: Path
    sheet: str | None
    separator: str | None
    titles: list[list[str]]  # the rows above the header that aren't empty
    header: list[str]
    header_row: int
    header_cells: list[str]  # untidied, for where they turn out to be data
    preview: list[list[str]]  # the first rows below the header
    cells: Iterator[list[str]]  # every row below the header, untidied

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """The rows that hold something, numbered as in a spreadsheet, as wide as the header."""
        for number, cells in enumerate(self.cells, self.header_row + 1):
            if row := tidy(cells, len(self.header)):
                if len(row) > len(self.header):
                    raise RactgraphError(
                        f"{self.where(number)} has {len(row)} cells, but the header has "
                        f"{len(self.header)}. Put quotes round a value that holds the separator."
                    )
                yield number, row

    def has_default_name(self) -> bool:
        """Whether nobody named the sheet, so that the file's name says more."""
        return not self.sheet or bool(_DEFAULT_SHEET.fullmatch(self.sheet))

    def where(self, row: int | None = None) -> str:
        """`book.xlsx, sheet Orders, row 7`, to begin a message with."""
        sheet = f", sheet {self.sheet}" if self.sheet else ""
        return f"{self.path}{sheet}" + (f", row {row}" if row else "")


def read_grids(
    path: str | Path,
    encoding: str | None = None,
    is_header: HeaderTest | None = None,
    exact: bool = False,
) -> Iterator[Grid]:
    """A CSV file's one grid, or a workbook's visible sheets that aren't empty.

    The header is the first row that `is_header` accepts, or else the first that spans the table.
    `exact`: cells keep their spaces and line ends, and a row's number is that of its line.
    """
    path = Path(path)
    is_header = is_header or (lambda _: False)
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        grids = (_grid(path, sheet, None, rows, is_header) for sheet, rows in _sheets(path))
    else:
        parsed = _csv(path, encoding, is_header, exact)
        grids = (_grid(path, None, separator, rows, is_header) for separator, rows in parsed)
    empty = True
    for grid in filter(None, grids):
        empty = False
        yield grid
    if empty:
        raise RactgraphError(f"{path} is empty. Export it again.")


def heading(text: str) -> str:
    """`Table Name`, `TABLE_NAME` and `tableName` all give `tablename`."""
    return _NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFKD", text).casefold())


def find_columns(header: list[str], aliases: Mapping[str, Iterable[str]]) -> dict[str, int]:
    """The position of each field that is there, under the first of its aliases that is."""
    positions = {heading(cell): i for i, cell in reversed(list(enumerate(header)))}
    found = {}
    for field, names in aliases.items():
        if present := next((name for name in map(heading, names) if name in positions), None):
            found[field] = positions.pop(present)
    return found


def clean_name(text: str) -> str:
    """A name as it looks on the screen: on one line, with nothing invisible."""
    if text.isascii() and text.isprintable():
        return text.strip()
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def tidy(cells: list[str], width: int = 0) -> list[str]:
    """Stripped cells, padded to `width`; none for a row that is empty or only decorates."""
    row = list(map(str.strip, cells))
    if not any(row) or _DECORATION.fullmatch("".join(row)):
        return []
    while len(row) > width and not row[-1]:
        row.pop()
    return row + [""] * (width - len(row))


def _grid(
    path: Path,
    sheet: str | None,
    separator: str | None,
    rows: Iterator[list[str]],
    is_header: HeaderTest,
) -> Grid | None:
    head: list[list[str]] = []
    for row in rows:
        head.append(row)
        if len(head) >= _HEAD_ROWS and any(row):
            break
    tidied = [tidy(row) for row in head]
    if not any(tidied):
        return None
    at = next((i for i, row in enumerate(tidied) if row and is_header(row)), None)
    if at is None:
        at = _spanning_row(tidied)
    header = [clean_name(cell) for cell in head[at]]
    return Grid(
        path,
        sheet,
        separator,
        titles=list(filter(None, tidied[:at])),
        header=header,
        header_row=at + 1,
        header_cells=head[at],
        preview=[tidy(row, len(header)) for row in tidied[at + 1 :] if row],
        cells=chain(head[at + 1 :], rows),
    )


def _spanning_row(rows: list[list[str]]) -> int:
    filled = [sum(map(bool, row)) for row in rows]
    fullest = max(filled)
    for i, row in enumerate(rows):
        if filled[i] == fullest or (len(row) == fullest > 1 and all(row[1:])):  # an unnamed index
            return i
        if 2 * filled[i] > fullest and filled[i + 1]:
            is_note = row[0].startswith("#") or row[0].endswith(":")
            numeric = [bool(re.search(r"\b\d", " ".join(below))) for below in rows[i + 1 : i + 3]]
            heads_groups = "" in row and numeric == [False, True]
            if not is_note and not heads_groups:
                return i
    raise AssertionError("some row is the fullest")


def _csv(
    path: Path, encoding: str | None, is_header: HeaderTest, exact: bool
) -> Iterator[tuple[str, Iterator[list[str]]]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    with open_text(path, encoding, exact) as text:
        with reading(path):
            head = text.read(1 << 16) + (rest := text.readline(MAX_LINE_LENGTH))
        if len(rest) == MAX_LINE_LENGTH:
            raise RactgraphError(f"{path} has a line of over {MAX_LINE_LENGTH:,} characters.")
        if head.startswith(("PK\x03\x04", "%PDF")) or head.count("\0") > max(len(head) / 10, 2):
            raise RactgraphError(
                f"{path} isn't text. Give it its right extension, or pass --encoding utf-16-le."
            )
        if declared := _SEPARATOR_LINE.match(head):
            separator, head = declared[1], head[declared.end() - 1 :]
        else:
            separator = _separator(head, is_header)
        lines = chain(io.StringIO(head, newline=""), text)
        yield separator, _csv_rows(path, lines, separator, _parse_exactly if exact else _parse)


def _parse(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ")


def _parse_exactly(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """The same rows, with the spaces and the quoted empty cells that `csv` hides."""
    own, kept = tee(lines)
    reader: Any = _parse(own, separator)
    mark, read = re.escape(separator), 0
    starts = re.compile(rf'(?:{mark}|\A)( *+)(?:(")(?:[^"]++|"")*+)?[^{mark}]*+')
    spaced = separator + " "
    for row in reader:
        more, read = reader.line_num - read - 1, reader.line_num
        text = next(kept) + "".join(islice(kept, more)) if more else next(kept)
        if spaced in text or text[0] == " " or ('""' in text and "" in row):
            found = starts.findall(text if text[0] != separator else "_" + text)
            row = [
                (cell or QUOTED_EMPTY) if quote else spaces + cell
                for cell, (spaces, quote) in zip(row, found, strict=False)
            ]
        yield row
        if more:
            yield from [[]] * more


def _csv_rows(
    path: Path, lines: Iterable[str], separator: str, parse: Callable[..., Iterator[list[str]]]
) -> Iterator[list[str]]:
    # An unclosed quote swallows the rest of a file, and with it this last line.
    number, last = 0, [_END]
    with reading(path):
        try:
            for number, row in enumerate(parse(chain(lines, last), separator), 1):  # noqa: B007
                if row == last:
                    return
                if row and row[-1].endswith(_END):
                    break
                yield row
        except csv.Error:
            number += 1
    raise RactgraphError(f"{path}, row {number} opens a quote that never closes. Close it.")


def _separator(head: str, is_header: HeaderTest) -> str:
    """The one that cuts most rows into the same number of cells. csv.Sniffer trips on titles."""
    scores = {_NO_SEPARATOR: (False, 0, 1)}
    for separator in filter(head.__contains__, _SEPARATORS):
        try:
            rows = list(
                islice(filter(None, _parse(io.StringIO(head, newline=None), separator)), _HEAD_ROWS)
            )
        except csv.Error:
            continue
        if wide := [row for row in rows if len(row) > 1]:
            width, times = Counter(map(len, wide)).most_common(1)[0]
            known = any(map(is_header, wide))
            if known or 3 * len(wide) >= len(rows) or len(rows[0]) == width:
                scores[separator] = (known, times, width)
    return max(scores, key=scores.__getitem__)


def _sheets(path: Path) -> Iterator[tuple[str, Iterator[list[str]]]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        with reading(path), path.open("rb") as file:
            if path.stat().st_size > MAX_WORKBOOK_BYTES:
                raise RactgraphError(
                    f"{path} is over the limit of {MAX_WORKBOOK_BYTES // 10**6} MB for a workbook. "
                    "Save its sheets as CSV."
                )
            book = CalamineWorkbook.from_filelike(file)
        for sheet in book.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet:
                content = book.get_sheet_by_name(sheet.name, load_merged_cells=False)
                rows = content.to_python(skip_empty_area=False)
                yield sheet.name, ([as_text(cell) or "" for cell in row] for row in rows)
    except CalamineError as error:
        raise RactgraphError(
            f"Can't read {path} as a workbook ({error}). Save it anew, unlocked, or as CSV."
        ) from None
