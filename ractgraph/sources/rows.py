"""Rows of any origin into a draft's values."""

import json
import math
import random
from collections import deque
from collections.abc import Iterable, Sequence
from datetime import datetime, time
from decimal import Decimal
from itertools import count, islice
from typing import Any, TypeVar

from ractgraph.sources.draft import SAMPLE_ROWS

T = TypeVar("T")


def sample_rows(rows: Iterable[T], size: int = SAMPLE_ROWS) -> tuple[list[T], int]:
    """A uniform sample in the rows' order, the same every time, and how many rows there were."""
    chance = random.Random(0)
    counter = count()
    numbered = zip(rows, counter, strict=False)
    kept = list(islice(numbered, size))
    weight = 1.0
    while len(kept) == size:  # Li's reservoir: it leaps over rows instead of drawing for each
        weight *= chance.random() ** (1 / size)
        leap = int(math.log(chance.random()) / math.log1p(-weight))
        if not (drawn := deque(islice(numbered, leap, leap + 1))):
            break
        kept[chance.randrange(size)] = drawn[0]
    return [row for row, _ in sorted(kept, key=lambda pair: pair[1])], next(counter)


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
