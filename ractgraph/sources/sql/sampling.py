"""Keeps an even sample of every table's rows, within one budget of memory for them all."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from ractgraph.schema import Column
from ractgraph.sources.draft import SAMPLE_ROWS
from ractgraph.sources.sql.context import Context
from ractgraph.sources.sql.values import Parser, Values

T = TypeVar("T")

BUDGET_BYTES = 200_000_000
_BYTES_PER_VALUE = 64  # what Python adds to a string's own characters
_BYTES_PER_ROW = 200
_LONG_ROW = 8000  # parsed at once, which drops its binary values and clips its text


@dataclass(frozen=True)
class Layout:
    """How to read a statement's rows."""

    parse: Parser
    names: list[str] | None  # None where the statement lists no columns
    columns: list[Column | None] | None  # as they were then; None if the table came later
    context: Context


class Row(NamedTuple):
    lot: float  # random; the rows with the lowest lots are the sample
    number: int
    content: str | Values
    layout: Layout
    size: int


@dataclass
class Sample:
    rows: list[Row] = field(default_factory=list)
    count: int = 0
    complete: bool = True  # False once rows came from a query or another file
    rate: float = 1.0  # every row whose lot is below this is held
    next_number: int = 0


class Sampler:
    def __init__(self) -> None:
        self.limit = SAMPLE_ROWS
        self._random = random.Random(0).random
        self._held: dict[int, Sample] = {}
        self._size = 0

    def offer(
        self, sample: Sample, layout: Layout, rows: Sequence[T], read: Callable[[T], str | Values]
    ) -> None:
        """Count a batch of rows, and `read` only those that are drawn."""
        first = sample.count
        sample.count += len(rows)
        self._held[id(sample)] = sample
        while sample.next_number < sample.count:
            self._hold(sample, layout, read(rows[sample.next_number - first]))
            if len(sample.rows) > self.limit * 1.25:
                self._trim(sample)
            while self._size > BUDGET_BYTES and self.limit > 1:
                self.limit = self.limit * 4 // 5
                for other in self._held.values():
                    self._trim(other)
            sample.next_number += 1
            if sample.rate < 1:
                sample.next_number += int(math.log(1 - self._random()) / math.log1p(-sample.rate))

    def release(self, sample: Sample) -> None:
        self._size -= sum(row.size for row in sample.rows)
        sample.rows = []

    def draw(self, samples: list[Sample]) -> list[Row]:
        """Empty the samples of one table's parts into one, in the order of the script."""
        rate = min(sample.rate for sample in samples)
        rows = [row for sample in samples for row in sample.rows if row.lot < rate]
        for sample in samples:
            self.release(sample)
        rows.sort(key=_lot)
        return sorted(rows[: self.limit], key=lambda row: row.number)

    def _hold(self, sample: Sample, layout: Layout, content: str | Values) -> None:
        if isinstance(content, str) and len(content) > _LONG_ROW:
            content = layout.parse(content)
        if isinstance(content, str):
            width = len(layout.columns or layout.names or ()) or content.count(",") + 1
            size = len(content) + width * _BYTES_PER_VALUE
        else:
            size = sum(len(v) + _BYTES_PER_VALUE for v in content if isinstance(v, str))
        size += _BYTES_PER_ROW
        lot = (self._random() or 0.5) * sample.rate
        sample.rows.append(Row(lot, sample.next_number, content, layout, size))
        self._size += size

    def _trim(self, sample: Sample) -> None:
        if len(sample.rows) > self.limit:
            sample.rows.sort(key=_lot)
            sample.rate = sample.rows[self.limit].lot
            self._size -= sum(row.size for row in sample.rows[self.limit :])
            del sample.rows[self.limit :]


def _lot(row: Row) -> float:
    return row.lot
