"""A batch's rows as a target reads them. DuckDB spells them, so Python touches no row."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import Any

import duckdb
import pyarrow

from ractgraph.loading.records import Batch
from ractgraph.loading.stage import Stage, quoted
from ractgraph.loading.write.database import Refused, label
from ractgraph.model.schema import Column
from ractgraph.plumbing.progress import track

CHUNK_BYTES = 1 << 22
ZONED = "TIMESTAMP WITH TIME ZONE"

# From a staged column's quoted name, its type in the stage, and the target's column, to SQL.
Spell = Callable[[str, str, Column], str]


def spelled(stage: Stage, batch: Batch, spell: Spell) -> list[str]:
    types, columns = stage.types(batch.staged), {c.name: c for c in batch.table.columns}
    return [spell(quoted(name), types[name], columns[name]) for name in batch.columns]


def text(value: str, type_: str, column: Column, zones: bool = False) -> str:
    """Every database reads 1 as true. One without `zones` gets moments in UTC."""
    if type_ == "BOOLEAN" and column.parsed_type.family not in ("text", "json"):
        value += "::INTEGER"
    elif type_ == ZONED and not zones:
        value += "::TIMESTAMP"
    return f"{value}::VARCHAR"


def chunks(stage: Stage, batch: Batch, cells: list[str]) -> Iterator[Any]:
    """Arrow record batches. The stage can run nothing else until the last has been taken."""
    try:
        rows = _rows_a_chunk(stage, batch)
        query = f"SELECT {', '.join(cells)} FROM {batch.staged}"
        reader = stage.db.sql(query).to_arrow_reader(rows)
        yield from track(reader, f"Writing {label(batch.table)}", -(-batch.count // rows))
    except (duckdb.Error, pyarrow.ArrowException, OSError) as error:
        raise Refused(f"its staged rows can't be read ({type(error).__name__})") from None


def _rows_a_chunk(stage: Stage, batch: Batch) -> int:
    types = stage.types(batch.staged)
    sizes = {"VARCHAR": "strlen", "JSON": "strlen", "BLOB": "octet_length"}
    means = [
        f"coalesce(avg({sizes[types[name]]}({quoted(name)})), 0)"
        for name in batch.columns
        if types[name] in sizes
    ]
    variable = sum(stage.rows(f"SELECT {', '.join(means)} FROM {batch.staged}")[0]) if means else 0
    return int(CHUNK_BYTES // (variable + 16 * len(batch.columns))) + 1


def lines(stage: Stage, batch: Batch, line: str, size: int) -> Iterator[memoryview]:
    """The text that `line` gives each row, run together in pieces of at most `size` bytes.

    A row is never split, so a longer one makes a piece of its own.
    """
    for chunk in chunks(stage, batch, [line]):
        texts = chunk.column(0).cast(pyarrow.large_string())
        _, offsets, data = texts.buffers()
        starts = memoryview(offsets).cast("B").cast("q")[texts.offset :]
        row = 0
        while row < len(texts):
            end = max(bisect_right(starts, starts[row] + size, row, len(texts) + 1) - 1, row + 1)
            yield memoryview(data).cast("B")[starts[row] : starts[end]]
            row = end
