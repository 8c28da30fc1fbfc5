"""Rows of any origin into a draft's values."""

import json
import math
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time
from decimal import Decimal
from itertools import chain, count, islice
from operator import itemgetter
from typing import Any, Generic, TypeVar

from ractgraph.sources.draft import SAMPLE_ROWS

T = TypeVar("T")

MAX_HELD_BYTES = 50_000_000  # of the rows that are kept at hand, to check all of them

_LOT, _NUMBER = itemgetter(0), itemgetter(1)


class Numeral(str):
    """A number as it was written, without quotes. It keeps digits that a float would lose."""

    __slots__ = ()


@dataclass
class Reservoir(Generic[T]):
    """A uniform sample of rows that come in turn. It names the one it wants, so readers leap."""

    held: list[tuple[float, int, T]] = field(default_factory=list)  # a random lot, number and row
    rate: float = 1.0  # every row whose lot is below this is held
    wanted: int = 0  # the number of the next row to add

    def add(self, row: T, chance: random.Random, size: int) -> list[T]:
        """Hold the wanted row. Returns those that make way."""
        self.held.append(((chance.random() or 0.5) * self.rate, self.wanted, row))
        evicted = self.trim(size) if len(self.held) > size * 1.25 else []
        self.wanted += 1
        if self.rate < 1:
            self.wanted += int(math.log(1 - chance.random()) / math.log1p(-self.rate))
        return evicted

    def trim(self, size: int) -> list[T]:
        """Keep the rows with the lowest lots, and return the others."""
        if len(self.held) <= size:
            return []
        self.held.sort(key=_LOT)
        self.held, evicted = self.held[:size], self.held[size:]
        self.rate = evicted[0][0]
        return [row for _, _, row in evicted]


def draw(parts: Sequence[Reservoir[T]], size: int) -> list[T]:
    """One sample from those of a table's parts, in the rows' order."""
    rate = min(part.rate for part in parts)
    drawn = sorted((held for part in parts for held in part.held if held[0] < rate), key=_LOT)
    return [row for _, _, row in sorted(drawn[:size], key=_NUMBER)]


def sample_rows(rows: Iterable[T], size: int = SAMPLE_ROWS) -> tuple[list[T], int]:
    """A uniform sample in the rows' order, the same every time, and how many rows there were."""
    reservoir: Reservoir[T] = Reservoir()
    chance, counter, passed = random.Random(0), count(1), 0
    numbered = zip(rows, counter, strict=False)
    while drawn := next(islice(numbered, reservoir.wanted - passed, None), None):
        row, passed = drawn
        reservoir.add(row, chance, size)
    return draw([reservoir], size), next(counter) - 1


def hold(rows: Iterable[T], size: Callable[[T], int]) -> tuple[Iterator[T], list[T] | None]:
    """The same rows to go through and, unless they take too much memory, a list of them all."""
    rows, held, room = iter(rows), [], MAX_HELD_BYTES
    for row in rows:
        held.append(row)
        if (room := room - size(row)) < 0:
            return chain(iter(held), rows), None
    return iter(held), held


def sample_positions(rows: int) -> list[int]:
    """Which rows to take, where any row can be reached directly."""
    return sorted(random.Random(0).sample(range(rows), min(rows, SAMPLE_ROWS)))


def spread(items: list[T], most: int) -> list[T]:
    """At even steps from the first to the last."""
    return items if len(items) <= most else [items[i * len(items) // most] for i in range(most)]


def by_column(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> dict[str, list[str | None]]:
    return dict(zip(names, map(as_texts, zip(*rows, strict=False)), strict=False))


def as_texts(values: Iterable[object]) -> list[str | None]:
    return [as_text(value) for value in values if not isinstance(value, bytes | memoryview)]


def as_text(value: object) -> str | None:
    """A value as a person would read it."""
    match value:
        case None | str():
            return value
        case bool():
            return str(value).lower()
        case float() if not math.isfinite(value):
            return None
        case float():
            return format(Decimal(f"{value:.15g}" if abs(value) < 1e15 else f"{value:.0f}"), "f")
        case Decimal():
            return format(value, "f") if value.is_finite() else None
        case datetime() if value.time() == time() and not value.tzinfo:
            return value.date().isoformat()
        case dict() | list() | tuple():
            return json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
    return str(value)
