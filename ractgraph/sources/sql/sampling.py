"""Keeps the samples of all a script's tables within one budget of memory."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from ractgraph.model.schema import Column
from ractgraph.sources.draft import SAMPLE_ROWS
from ractgraph.sources.rows import Reservoir, draw
from ractgraph.sources.sql.context import Context
from ractgraph.sources.sql.values import Parser, Values

T = TypeVar("T")

BUDGET_BYTES = 200_000_000
_BYTES_PER_VALUE = 64  # what Python adds to a string's own characters
_BYTES_PER_ROW = 200
_LONG_ROW = 8000  # parsed at once, which drops its binary values and clips its text


class CopyFormat(NamedTuple):
    is_csv: bool
    separator: str
    null: str
    words: frozenset[str]  # of all its options


@dataclass(frozen=True)
class Layout:
    """How to read a statement's rows."""

    parse: Parser
    names: list[str] | None  # None where the statement lists no columns
    columns: list[Column | None] | None  # as they were then; None if the table came later
    context: Context
    copy: CopyFormat | None = None  # None for INSERT


class Row(NamedTuple):
    content: str | Values
    layout: Layout
    size: int


@dataclass
class Sample(Reservoir[Row]):
    count: int = 0
    complete: bool = True  # False once rows came from a query or another file


class Sampler:
    def __init__(self) -> None:
        self.limit = SAMPLE_ROWS
        self._chance = random.Random(0)
        self._samples: dict[int, Sample] = {}
        self._size = 0

    def offer(
        self, sample: Sample, layout: Layout, rows: Sequence[T], read: Callable[[T], str | Values]
    ) -> None:
        """Count a batch of rows, and `read` only those that are drawn."""
        first = sample.count
        sample.count += len(rows)
        self._samples[id(sample)] = sample
        while sample.wanted < sample.count:
            row = _weighed(read(rows[sample.wanted - first]), layout)
            self._size += row.size
            if evicted := sample.add(row, self._chance, self.limit):
                self._free(evicted)
            while self._size > BUDGET_BYTES and self.limit > 1:
                self.limit = self.limit * 4 // 5
                for other in self._samples.values():
                    self._free(other.trim(self.limit))

    def release(self, sample: Sample) -> None:
        self._free(sample.trim(0))

    def draw(self, samples: list[Sample]) -> list[Row]:
        """Empty the samples of one table's parts into one, in the order of the script."""
        rows = draw(samples, self.limit)
        for sample in samples:
            self.release(sample)
        return rows

    def _free(self, rows: list[Row]) -> None:
        self._size -= sum(row.size for row in rows)


def _weighed(content: str | Values, layout: Layout) -> Row:
    if isinstance(content, str) and len(content) > _LONG_ROW:
        content = layout.parse(content)
    if isinstance(content, str):
        width = len(layout.columns or layout.names or ()) or content.count(",") + 1
        size = len(content) + width * _BYTES_PER_VALUE
    else:
        size = sum(len(v) + _BYTES_PER_VALUE for v in content if isinstance(v, str))
    return Row(content, layout, size + _BYTES_PER_ROW)
