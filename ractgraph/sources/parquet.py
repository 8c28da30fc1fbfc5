"""A Parquet file as one table."""

from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.parquet

from ractgraph.errors import RactgraphError
from ractgraph.model.schema import Column, Table
from ractgraph.model.types import MOMENTS, read_type
from ractgraph.sources.draft import Draft, ReadOptions
from ractgraph.sources.frames import sql_type
from ractgraph.sources.rows import as_texts, sample_positions, spread
from ractgraph.sources.text import reading

_ROW_GROUPS = 16
_BATCH_ROWS = 4096


def read_parquet(path: Path, name: str, options: ReadOptions) -> Draft:
    try:
        with reading(path), path.open("rb") as stream:
            file = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            rows = _sample(file) if options.samples else file.schema_arrow.empty_table()
    except pyarrow.ArrowException as error:
        cause = str(error).splitlines()[0].rstrip(".")
        raise RactgraphError(f"Can't read {path} as Parquet: {cause}. Export it again.") from None
    while any(pyarrow.types.is_struct(field.type) for field in rows.schema):
        rows = rows.flatten()
    draft = Draft(Table(name=name, columns=[], rows=file.metadata.num_rows), is_data=True)
    for field, values in zip(rows.schema, rows.columns, strict=True):
        if not field.name.startswith("__index_level_"):  # pandas' row numbers
            if pyarrow.types.is_dictionary(field.type):
                values = values.cast(field.type.value_type)
            declared = sql_type(str(values.type))
            draft.table.columns.append(
                Column(name=field.name, type=declared, nullable=field.nullable)
            )
            if options.samples:
                temporal = read_type(declared).family in MOMENTS  # some are beyond Python's
                listed = (values.cast(pyarrow.string()) if temporal else values).to_pylist()
                draft.values[field.name] = as_texts(listed)
    return draft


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
