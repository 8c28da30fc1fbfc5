"""The rows of a workbook that someone has struck through. Its cells' text doesn't show that."""

import re
from collections.abc import Collection
from contextlib import closing
from pathlib import Path
from zipfile import BadZipFile, ZipFile

_STRIKING_FONT = re.compile(rb'<(?:\w+:)?strike\b(?! val="(?:0|false)")')


def struck_rows(path: Path, sheet: str, positions: Collection[int]) -> set[int]:
    """The numbers of the rows in which a cell at one of these positions is struck through."""
    try:
        with ZipFile(path) as archive:
            styles = archive.read("xl/styles.xml")
    except (BadZipFile, KeyError):  # another format than .xlsx
        return set()
    if not _STRIKING_FONT.search(styles):  # reading each cell's font is slow
        return set()
    from openpyxl import load_workbook

    with closing(load_workbook(path, read_only=True)) as book:
        book[sheet].reset_dimensions()  # some programs state them wrongly
        return {
            cell.row
            for row in book[sheet].iter_rows()
            for position, cell in enumerate(row)
            if position in positions and cell.value is not None and cell.font.strike
        }
