"""The columns, and small sets of them, in which no two of a data file's rows agree."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache
from itertools import combinations, islice
from math import prod
from typing import Any

from ractgraph.model.schema import Column
from ractgraph.model.words import split_name
from ractgraph.sources.draft import Draft
from ractgraph.sources.guarantees import add_unique_key
from ractgraph.sources.keys.names import key_name
from ractgraph.sources.spelling import comparable

MAX_CHECKED_VALUES = 1_000_000  # that a table's checks may read beyond its sample

_LEADING = 6  # keys stand at a table's start, or are named as keys
_MOST_PARTS = 10  # columns that are tried as parts of a key
_LONGEST_KEY = 5
_MOST_KEYS = 12  # of several columns
_FIRST_ROWS = 64

Cells = Callable[[str], Sequence[Any]]


def add_checked_keys(draft: Draft, all_cells: Cells | None = None) -> None:
    """`all_cells` gives a column's every row. Without it, the draft's values must be all rows."""
    table = draft.table
    sampled = max(map(len, draft.values.values()), default=0)
    if not sampled or (all_cells is None and sampled != table.rows):
        return
    fit = [
        column
        for column in table.columns
        if _may_be_a_key(column) and len(draft.values.get(column.name, ())) == sampled
    ]
    likeliest = fit[:_LEADING] + sorted(fit[_LEADING:], key=_is_unlike_a_key)
    distinct = {column.name: len(set(draft.values[column.name])) for column in likeliest}
    checker = _Checker(draft, all_cells)
    for column in sorted(likeliest, key=_is_unlike_a_key):
        gaps = draft.values[column.name].count(None)
        may_be = gaps < sampled == distinct[column.name] + max(gaps - 1, 0)
        column.unique = may_be and checker.is_unique([column.name])

    parts = [c.name for c in likeliest if distinct[c.name] > 1 and not c.unique][:_MOST_PARTS]
    found: list[set[str]] = []
    for names in _sets_of(parts):
        is_possible = prod(map(distinct.__getitem__, names)) >= sampled
        if is_possible and not any(key < {*names} for key in found) and checker.is_unique(names):
            found.append({*names})
            add_unique_key(table, [column.name for column in fit if column.name in names])
            if len(found) == _MOST_KEYS:
                return


class _Checker:
    """What the sample doesn't rule out is checked on all rows, while the allowance lasts."""

    def __init__(self, draft: Draft, all_cells: Cells | None) -> None:
        columns = {column.name: column for column in draft.table.columns}
        self._sample = cache(lambda name: _alike(columns[name], draft.values[name]))
        self._load = all_cells and (lambda name: _alike(columns[name], all_cells(name)))
        self._loaded: dict[str, list[Hashable]] = {}
        self._rows = draft.table.rows or 0
        self._allowance = MAX_CHECKED_VALUES

    def is_unique(self, names: Sequence[str]) -> bool:
        if _rows_to_a_repeat([*map(self._sample, names)]):
            return False
        if not self._load:
            return True
        new = [name for name in names if name not in self._loaded]
        if self._allowance < self._rows * max(len(new), 1):
            return False
        self._loaded |= {name: self._load(name) for name in new}
        columns = [self._loaded[name] for name in names]
        repeat = _rows_to_a_repeat(columns)
        self._allowance -= max(self._rows * len(new), repeat or self._rows)
        return not repeat and min(map(len, columns)) >= self._rows


def _may_be_a_key(column: Column) -> bool:
    type_ = column.parsed_type
    return type_.whole or type_.family in ("text", "uuid", "date", "timestamp")


def _is_unlike_a_key(column: Column) -> bool:
    return not key_name(split_name(column.name)).ending


def _sets_of(names: list[str]) -> Iterator[tuple[str, ...]]:
    """Those of the first names first, and each after its subsets.

    >>> ["".join(names) for names in _sets_of(["a", "b", "c"])]
    ['ab', 'ac', 'bc', 'abc']
    """
    for last, name in enumerate(names):
        for size in range(1, _LONGEST_KEY):
            yield from ((*others, name) for others in combinations(names[:last], size))


def _alike(column: Column, cells: Sequence[Any]) -> list[Hashable]:
    """As a database may compare them: 1.0 equals 1, and in MySQL `a ` equals `A`."""
    if column.parsed_type.family == "text":
        return [cell if cell is None else str(cell).strip().casefold() for cell in cells]
    return [cell if not isinstance(cell, str) else cell and _plain(cell) for cell in cells]


def _plain(cell: str) -> str:
    return cell if cell.isdigit() and cell[0] != "0" else comparable(cell)


def _rows_to_a_repeat(columns: list[list[Hashable]]) -> int:
    """0 if there is none. Gaps join nothing, but would make a key of any sparse set of columns."""
    if len(columns) == 1:
        columns = [[cell for cell in columns[0] if cell is not None]]
    rows = zip(*columns, strict=False)
    seen: set[tuple[Hashable, ...]] = set()
    count = 0
    while some := list(islice(rows, count + _FIRST_ROWS)):  # most sets fail early
        seen.update(some)
        if len(seen) < (count := count + len(some)):
            return count
    return 0
