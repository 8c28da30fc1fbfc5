"""pandas and Polars frames as tables. Neither library is imported: the caller has done that."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ractgraph.errors import RactgraphError
from ractgraph.model.schema import Column, Table
from ractgraph.sources.datafile import dialect_of_values, type_of, unique_names
from ractgraph.sources.draft import Draft, ReadOptions
from ractgraph.sources.rows import as_texts, sample_positions

_INTEGERS = {8: "tinyint", 16: "smallint", 32: "integer", 64: "bigint"}
_SQL_TYPES = {
    **{f"int{bits}": name for bits, name in _INTEGERS.items()},
    **{f"uint{bits}": f"{name} unsigned" for bits, name in _INTEGERS.items()},
    r"float(16|32)?(\[|$)|halffloat": "real",
    r"float|double": "double",
    r"bool": "boolean",
    r"(datetime(64)?|timestamp)\[\w+, |datetime\(.*time_zone='": "timestamp with time zone",
    r"datetime|timestamp": "timestamp",
    r"date": "date",
    r"timedelta|duration": "interval",
    r"time": "time",
    r"(large_)?(str|utf8)|categor|enum": "text",
    r"(large_|fixed_size_)?binary": "binary",
    r"(large_|fixed_size_)?list|array": "array",
    r"struct|map": "json",
}


def read_frames(source: object, name: str, options: ReadOptions) -> Iterator[Draft]:
    for table, frame in source.items() if isinstance(source, Mapping) else [(name, source)]:
        yield _read(str(table), frame, options)


def sql_type(dtype: str) -> str:
    """The SQL name of an Arrow, NumPy or Polars type; nothing for one that only values tell."""
    dtype = dtype.lower()
    if dtype.startswith("decimal"):
        size = re.findall(r"\d+", dtype.partition("(")[2])
        return f"decimal({','.join(size)})" if size else "decimal"
    return next((name for pattern, name in _SQL_TYPES.items() if re.match(pattern, dtype)), "")


def _read(name: str, frame: Any, options: ReadOptions) -> Draft:
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        rows = frame.iloc[sample_positions(len(frame)) if options.samples else []]
        named = [level for level in rows.index.names if level and level not in rows.columns]
        rows = rows.reset_index(named) if named else rows
        series = [column for _, column in rows.items()]
        cells = [s.astype(object).where(s.notna(), None).tolist() for s in series]
    elif hasattr(frame, "get_columns"):
        series = (
            frame[sample_positions(len(frame))] if options.samples else frame[:0]
        ).get_columns()
        cells = [s.to_list() for s in series]
    else:
        raise RactgraphError(
            f"Can't read a source of the type {type(frame).__name__}. Give a path, a URL, a pandas "
            "or Polars DataFrame, or a mapping of table names to DataFrames."
        )
    labels = [
        ".".join(map(str, s.name)) if isinstance(s.name, tuple) else str(s.name) for s in series
    ]
    draft = Draft(Table(name=name, columns=[], rows=len(frame)), is_data=True)
    for label, column, listed in zip(unique_names(labels, name), series, cells, strict=True):
        values = as_texts(listed)
        found = Column(name=label, type=sql_type(str(column.dtype)))
        if not found.type:
            found.type = type_of(dict.fromkeys(filter(None, values)))
            found.dialect = dialect_of_values(len(values), len(frame))
        draft.table.columns.append(found)
        if options.samples:
            draft.values[label] = values
    return draft
