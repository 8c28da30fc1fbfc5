"""A Parquet file as one table."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.parquet

from ractgraph.errors import RactgraphError
from ractgraph.model.schema import Column, Table
from ractgraph.model.types import ARROW
from ractgraph.sources.draft import Draft, ReadOptions
from ractgraph.sources.frames import sql_type
from ractgraph.sources.keys.checked import add_checked_keys
from ractgraph.sources.rows import as_texts, sample_positions, spread
from ractgraph.sources.text import reading

_ROW_GROUPS = 16
_BATCH_ROWS = 4096


def read_parquet(path: Path, name: str, options: ReadOptions) -> Draft:
    with _opened(path) as file:
        return _read(file, name, options)


def all_batches(path: Path, names: Collection[str]) -> Iterator[Any]:
    """At least one Arrow table, with those of the columns that the file has, and maybe others."""
    with _opened(path) as file:
        starts = [f"{name.casefold()}." for name in names]
        fields = [
            field
            for field in file.schema_arrow.names
            if any(start.startswith(f"{field.casefold()}.") for start in starts)
        ]
        yield _flat(file.schema_arrow.empty_table())
        for batch in file.iter_batches(_BATCH_ROWS, columns=fields, use_threads=False):
            yield _flat(pyarrow.Table.from_batches([batch]))


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with reading(path), path.open("rb") as stream:
            yield pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
    except pyarrow.ArrowException as error:
        cause = str(error).splitlines()[0].rstrip(".")
        raise RactgraphError(f"Can't read {path} as Parquet: {cause}. Export it again.") from None


def _read(file: Any, name: str, options: ReadOptions) -> Draft:
    rows = _flat(_sample(file) if options.samples else file.schema_arrow.empty_table())
    draft = Draft(Table(name=name, columns=[], rows=file.metadata.num_rows), is_data=True)
    for field, values in zip(rows.schema, rows.columns, strict=True):
        if not field.name.startswith("__index_level_"):  # pandas' row numbers
            is_coded = pyarrow.types.is_dictionary(field.type)
            declared = sql_type(str(field.type.value_type if is_coded else field.type))
            draft.table.columns.append(
                Column(name=field.name, type=declared, dialect=ARROW, nullable=field.nullable)
            )
            if options.samples:
                draft.values[field.name] = as_texts(_listed(values))
    if options.samples and options.infer_keys:

        def all_cells(name: str) -> list[Any]:
            found = _flat(file.read([name], use_threads=False))
            return _listed(found[name]) if found.column_names.count(name) == 1 else []

        add_checked_keys(draft, None if len(rows) == draft.table.rows else all_cells)
    return draft


def _flat(rows: Any) -> Any:
    while any(pyarrow.types.is_struct(field.type) for field in rows.schema):
        rows = rows.flatten()
    return rows


def _listed(values: Any) -> list[Any]:
    if pyarrow.types.is_dictionary(values.type):
        values = values.cast(values.type.value_type)
    is_moment = pyarrow.types.is_temporal(values.type) and not pyarrow.types.is_duration(
        values.type
    )
    if is_moment:  # some are beyond Python's
        values = values.cast(pyarrow.string())
    return list(values.to_pylist())


def _sample(file: Any) -> Any:
    """Rows from row groups all over the file, holding one small batch at a time."""
    groups = spread(list(range(file.num_row_groups)), _ROW_GROUPS)
    wanted = sample_positions(sum(file.metadata.row_group(group).num_rows for group in groups))
    taken, start = [], 0
    for batch in file.iter_batches(_BATCH_ROWS, groups) if wanted else []:
        if here := [at - start for at in wanted if start <= at < start + len(batch)]:
            taken.append(batch.take(here))
        start += len(batch)
    return pyarrow.Table.from_batches(taken, file.schema_arrow)
