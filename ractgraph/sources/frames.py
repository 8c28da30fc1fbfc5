"""pandas and Polars frames as tables. Neither library is imported: the caller has done that."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ractgraph.errors import RactgraphError
from ractgraph.model.schema import Column, Table
from ractgraph.model.types import ARROW
from ractgraph.sources.datafile import check_type, type_of, unique_names
from ractgraph.sources.draft import Draft, ReadOptions
from ractgraph.sources.keys.checked import add_checked_keys
from ractgraph.sources.rows import as_texts, sample_positions

_INTEGERS = {8: "tinyint", 16: "smallint", 32: "integer", 64: "bigint"}
_SQL_TYPES = {
    **{f"int{bits}": name for bits, name in _INTEGERS.items()},
    **{f"uint{bits}": f"{name} unsigned" for bits, name in _INTEGERS.items()},
    "int128": "hugeint",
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
_UNIT = re.compile(r"[\[']([mun]?s)[\],']")
_UNIT_DIGITS = {"s": 0, "ms": 3, "ns": 9}


def read_frames(source: object, name: str, options: ReadOptions) -> Iterator[Draft]:
    for table, frame in source.items() if isinstance(source, Mapping) else [(name, source)]:
        yield _read(str(table), frame, options)


def sql_type(dtype: str) -> str:
    """The SQL name of an Arrow, NumPy or Polars type; nothing for one that only values tell."""
    dtype = dtype.lower()
    if dtype.startswith("decimal"):
        size = re.findall(r"-?\d+|none", dtype.partition("(")[2])
        return f"decimal({','.join(size)})" if size and "none" not in size else "decimal"
    found = next((name for pattern, name in _SQL_TYPES.items() if re.match(pattern, dtype)), "")
    if found.startswith("time") and (unit := _UNIT.search(dtype)) and unit[1] in _UNIT_DIGITS:
        return re.sub(r"^\w+", rf"\g<0>({_UNIT_DIGITS[unit[1]]})", found)
    return found


def all_series(name: str, frame: Any) -> dict[str, Any]:
    """Each column under the name that it is stored by."""
    if not hasattr(frame, "get_columns") and not (_is_pandas(frame) and hasattr(frame, "columns")):
        raise RactgraphError(
            f"Can't read a source of the type {type(frame).__name__}. Give a path, a URL, a pandas "
            "or Polars DataFrame, or a mapping of table names to DataFrames."
        )
    series = _series(frame)
    labels = [
        ".".join(map(str, s.name)) if isinstance(s.name, tuple) else str(s.name) for s in series
    ]
    return dict(zip(unique_names(labels, name), series, strict=True))


def listed(series: Any) -> list[Any]:
    if _is_pandas(series):
        series = series.astype(object).where(series.notna(), None)
    return list(series.to_list())


def _read(name: str, frame: Any, options: ReadOptions) -> Draft:
    whole = all_series(name, frame)
    positions = sample_positions(len(frame)) if options.samples else []
    draft = Draft(Table(name=name, columns=[], rows=len(frame)), is_data=True)
    is_whole = len(positions) == len(frame)
    for label, column in whole.items():
        drawn = column.iloc[positions] if _is_pandas(column) else column.gather(positions)
        values = as_texts(listed(drawn))
        found = Column(name=label, type=sql_type(str(column.dtype)), dialect=ARROW)
        if not found.type:
            found.type = type_of(dict.fromkeys(filter(None, values)))
            check_type(found, values, is_whole)
        draft.table.columns.append(found)
        if options.samples:
            draft.values[label] = values
    if options.samples and options.infer_keys:
        add_checked_keys(draft, None if is_whole else lambda name: listed(whole[name]))
    return draft


def _is_pandas(frame: Any) -> bool:
    return hasattr(frame, "iloc")


def _series(frame: Any) -> list[Any]:
    if not _is_pandas(frame):
        return list(frame.get_columns())
    named = [level for level in frame.index.names if level and level not in frame.columns]
    return [column for _, column in (frame.reset_index(named) if named else frame).items()]
