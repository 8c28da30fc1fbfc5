"""Rows from all over a table, the same ones each time, without reading a large table whole."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import sqlalchemy as sql

from ractgraph.model.schema import Column
from ractgraph.model.types import LOOSE, Family
from ractgraph.sources.database.reflect import Relation
from ractgraph.sources.draft import MAX_VALUE_LENGTH, SAMPLE_ROWS, Draft
from ractgraph.sources.rows import by_column, sample_rows

_READ_WHOLE = 5 * SAMPLE_ROWS
_COUNTED = 200_000  # above this, the catalogue's estimate will do
_SCANNED = 20 * SAMPLE_ROWS  # the most rows that one query returns
_PROBES = 100
_CHECKED = 1_000_000  # the most rows of a SQLite table whose types are checked
_SIZED: dict[Family | None, str] = {"integer": "decimal", "text": "varchar"}


def sample(connection: sql.Connection, relation: Relation, draft: Draft) -> None:
    table = draft.table
    names = [column.name for column in table.columns if not column.parsed_type.opaque]
    source = sql.table(table.name, schema=table.namespace)
    if not relation.is_view:
        count = sql.select(sql.func.count()).select_from(source)
        estimate = relation.estimated_rows
        table.rows = estimate if estimate > _COUNTED else connection.scalar(count)
    if names:
        cells = [_shortened(connection.dialect.name, name) for name in names]
        rows, _ = sample_rows(_rows(connection, relation, source, sql.select(*cells)))
        draft.values = by_column(names, rows)
    if connection.dialect.name == "sqlite":
        _mark_loose_types(connection, relation, source)


def _mark_loose_types(
    connection: sql.Connection, relation: Relation, source: sql.TableClause
) -> None:
    """SQLite stores any value in any column, so only its rows can show that a type holds."""
    table = relation.table
    tests = [(column, test) for column in table.columns if (test := _misfit(column)) is not None]
    for column, _ in tests:
        if table.primary_key != [column.name] or column.type.upper() != "INTEGER":  # the row id
            column.dialect = LOOSE
    if table.rows is None or table.rows > _CHECKED:
        return

    def largest(values: Iterable[sql.ColumnElement[Any]]) -> Sequence[Any]:
        query = sql.select(*map(sql.func.max, values)).select_from(source)
        return connection.execute(query).one() if len(query.selected_columns) else ()

    for (column, _), misfits in zip(tests, largest(test for _, test in tests), strict=True):
        column.dialect = LOOSE if misfits else "sqlite"
    sized = [c for c in table.columns if c.dialect != LOOSE and c.parsed_type.family in _SIZED]
    lengths = largest(sql.func.length(sql.column(column.name)) for column in sized)
    for column, length in zip(sized, lengths, strict=True):
        if length:
            column.seen_type = f"{_SIZED[column.parsed_type.family]}({length})"


def _misfit(column: Column) -> sql.ColumnElement[bool] | None:
    """Whether a value is more than its column's type allows. None where any value fits."""
    type_, func = column.parsed_type, sql.func
    value: sql.ColumnElement[Any] = sql.column(column.name)
    if type_.family == "integer":
        return func.typeof(value).not_in(["integer", "null"])
    if type_.family == "decimal" and type_.scale < math.inf:
        rounded = func.round(value, int(type_.scale)) != value
        return sql.or_(rounded, func.abs(value + 0.0) >= 10.0 ** min(type_.width, 300))
    if type_.family == "date":
        return func.datetime(value).is_distinct_from(func.datetime(value, "start of day"))
    if type_.family in ("text", "binary") and type_.width < math.inf:
        return func.length(value) > min(int(type_.width), 2**31)
    return None


def _shortened(dialect: str, name: str) -> sql.ColumnElement[Any]:
    """As text where the server can: a driver would fail on dates such as `infinity`."""
    column: sql.ColumnElement[Any] = sql.column(name)
    if dialect == "postgresql":
        column = sql.cast(column, sql.Text)
    if dialect in ("postgresql", "mysql", "mariadb", "sqlite"):
        return sql.func.substr(column, 1, MAX_VALUE_LENGTH)
    return column


def _rows(
    connection: sql.Connection, relation: Relation, source: sql.TableClause, cells: sql.Select[Any]
) -> Iterator[Sequence[Any]]:
    dialect, rows = connection.dialect.name, relation.table.rows or 0
    query = cells.select_from(source)
    if rows > _READ_WHOLE and dialect == "postgresql":
        # By row where a scan is cheap; else by page, and more rows to make up for their likeness.
        method, wanted = ("bernoulli", 2) if rows <= _COUNTED else ("system", 10)
        percent = sql.text(f"{100 * wanted * SAMPLE_ROWS / rows:.12f}")
        drawn = source.tablesample(getattr(sql.func, method)(percent), seed=sql.text("0"))
        query = cells.select_from(drawn)
    elif rows > _READ_WHOLE and (probed := _probe(connection, relation, source, query)):
        yield from probed
        return
    elif rows > _READ_WHOLE and dialect in ("mysql", "mariadb"):
        query = query.where(sql.func.rand(0) < 2 * SAMPLE_ROWS / rows)
    with connection.execute(query.limit(_SCANNED)) as result:
        yield from result


def _probe(
    connection: sql.Connection, relation: Relation, source: sql.TableClause, query: sql.Select[Any]
) -> list[Sequence[Any]]:
    """A few rows from each stretch of a numeric key. Nothing, where its values are too uneven."""
    table = relation.table
    leading = [c for c in table.columns if c.name in table.primary_key[:1] and c.parsed_type.whole]
    if not leading and connection.dialect.name != "sqlite":
        return []
    key: sql.ColumnElement[int] = (
        sql.column(leading[0].name) if leading else sql.literal_column("rowid")
    )
    try:
        low, high = (
            connection.scalar(sql.select(end(key)).select_from(source))
            for end in (sql.func.min, sql.func.max)
        )
    except sql.exc.OperationalError:  # a SQLite table WITHOUT ROWID
        return []
    if not isinstance(low, int) or not isinstance(high, int):
        return []
    step = (high - low) // _PROBES + 1
    rows: list[Sequence[Any]] = []
    for start in range(low, high + 1, step):
        stretch = query.where(key.between(start, min(start + step - 1, high))).order_by(key)
        rows += connection.execute(stretch.limit(SAMPLE_ROWS // _PROBES))
    return rows if 2 * len(rows) >= SAMPLE_ROWS else []
