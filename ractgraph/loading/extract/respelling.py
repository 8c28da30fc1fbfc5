"""Numbers and dates of data files into the standard spelling, where a whole column tells how."""

import re
from collections.abc import Callable, Sequence
from itertools import filterfalse

from ractgraph.loading.extract.typed import declared_type
from ractgraph.model.schema import Column
from ractgraph.model.types import MOMENTS, NUMBERS
from ractgraph.sources.spelling import date_readings, number_readings

Cells = Sequence[str | None]

_GAPS = {"", "null", "\\n", "na", "n/a", "#n/a", "none", "nat", "nan"}
# These mean the same under any spelling. 1.234 does not.
_SETTLED_NUMBER = re.compile(r"-?(?:\d+(?:\.(?:\d\d?|\d{4,}))?|(?:0|\d{4,})\.\d{3})")
_SETTLED_DATE = re.compile(r"\d{4}-\d\d-\d\d(?: \d\d:\d\d:\d\d(?:\.\d+)?(?:[-+]\d\d(?::\d\d)?)?)?")
_SETTLED_OTHER = re.compile(r"\d(?:.*\d)?|true|false")
_NEGATIVE = re.compile(r"\((.+)\)|(.+)-|\u2212(.+)")  # as accountants and typesetters write it
_PLAIN = re.compile(r"-?\d+\.\d+")


def is_text(column: Column) -> bool:
    type_ = declared_type(column)
    return not type_.certain or type_.family not in (*NUMBERS, *MOMENTS, "boolean", "uuid")


class Speller:
    """There are two spellings to choose from: point or comma, and day or month first.

    `has_numbers`: the file stores numbers as such, so that 1.234 may be one that is meant so.
    """

    def __init__(self, column: Column, has_numbers: bool) -> None:
        family = declared_type(column).family
        self._has_numbers = has_numbers
        self.has_doubtful_point = False  # 1.234 was passed on, and will count as a fraction
        self._gaps = _GAPS - {"nan"} if family == "float" else _GAPS
        self._read: Callable[[str], tuple[str | None, str | None]] = lambda _: (None, None)
        self._is_settled = _SETTLED_OTHER.fullmatch
        if family in NUMBERS:
            self._read, self._is_settled = self._numbers, _SETTLED_NUMBER.fullmatch
        elif family in ("date", "timestamp"):
            self._read, self._is_settled = date_readings, _SETTLED_DATE.fullmatch
        self._possible = {0, 1}

    def see(self, cells: Cells) -> None:
        """A value that fits just one spelling rules out the other."""
        for cell in filterfalse(str.isdigit, filter(None, set(cells))):
            if fitting := {i for i, reading in enumerate(self._read(cell.strip())) if reading}:
                self._possible &= fitting

    def respelled(self, cells: Cells, see_all: Callable[[], None]) -> Cells:
        """`see_all` shows it the whole column, which few files make necessary."""
        changes: dict[str | None, str | None] = {}
        for cell in filterfalse(self._is_settled, {cell for cell in cells if cell is not None}):
            readings = self._read(text := cell.strip())
            if len(found := set(readings)) > 1:
                see_all()
                found = {readings[i] for i in self._possible}
                self.has_doubtful_point |= len(found) != 1 and bool(_PLAIN.fullmatch(text))
            standard = found.pop() if len(found) == 1 else None
            changes[cell] = None if text.lower() in self._gaps else standard or text
        return [changes.get(cell, cell) for cell in cells] if changes else cells

    def _numbers(self, text: str) -> tuple[str | None, str | None]:
        if negative := _NEGATIVE.fullmatch(text):
            text = "-" + "".join(negative.groups(""))
        point, comma = number_readings(text)
        return point, None if self._has_numbers and _PLAIN.fullmatch(text) else comma
