"""Rows that Python has parsed, into Arrow tables of a bounded size."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pyarrow as pa

from ractgraph.errors import RactgraphError
from ractgraph.loading.records import Wanted

Sink = Callable[[Wanted, pa.Table], None]

BATCH_SIZE = 4 << 20  # bytes of memory, roughly
CELL_SIZE = 64  # beside its text


class Batcher:
    """One budget for all tables, as a dump may fill them in turns."""

    def __init__(self, sink: Sink) -> None:
        self._sink, self._room = sink, BATCH_SIZE
        self._rows: dict[int, tuple[Wanted, list[Sequence[Any]]]] = {}

    def add(self, wanted: Wanted, row: Sequence[Any], characters: int) -> None:
        if not (waiting := self._rows.get(id(wanted))):
            waiting = self._rows[id(wanted)] = wanted, []
        waiting[1].append(row)
        self._room -= characters + CELL_SIZE * (len(row) + 1)
        if self._room < 0:
            self.flush()

    def flush(self) -> None:
        for wanted, rows in self._rows.values():
            columns = [_array(values) for values in zip(*rows, strict=True)]
            self._sink(wanted, as_table(wanted, columns, len(rows)))
        self._rows, self._room = {}, BATCH_SIZE


def as_table(wanted: Wanted, columns: list[Any], count: int) -> pa.Table:
    return pa.table(columns or [pa.nulls(count, pa.string())], names=wanted.columns or ["row"])


def spelling_of(name: str, present: Iterable[str]) -> str | None:
    """The name itself, or the only one that differs from it just in case."""
    alike = [other for other in present if other.casefold() == name.casefold()]
    return name if name in alike else alike[0] if len(alike) == 1 else None


def missing_column(owner: object, name: str) -> RactgraphError:
    return RactgraphError(
        f"{owner} has no column {name}. Name the right source with --from, or ingest it again."
    )


def two_sources(first: str, second: str, table: str) -> RactgraphError:
    return RactgraphError(
        f"Both {first} and {second} hold the table {table}. Name only one of them with --from."
    )


def _array(values: Sequence[Any]) -> pa.Array:
    return pa.array(values, pa.binary() if bytes in set(map(type, values)) else pa.string())
