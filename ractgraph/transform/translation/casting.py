"""Columns, and casts. A cast to a whole number rounds, except in SQLite, where it cuts."""

import math
import re
from dataclasses import replace
from datetime import datetime

from sqlglot import exp

from ractgraph.model.types import ColumnType, read_type
from ractgraph.transform.translation.numbers import (
    MOST_DIGITS,
    as_double,
    check_digits,
    decimal,
    rounded,
    truncated,
)
from ractgraph.transform.translation.values import (
    BIGINT,
    BOOLEAN,
    DATE,
    DOUBLE,
    INT,
    MIDNIGHT,
    NULL,
    PADDED,
    TEXT,
    TIMESTAMP,
    Rules,
    Translator,
    Value,
    call,
)

rules = Rules()

_MOMENT = re.compile(r"[1-9]\d{3}-\d\d-\d\d( \d\d:\d\d:\d\d)?")
_OWN_RULES = re.compile(r"(?i)citext|money|smallmoney|year|bit\b|.*\b(?:collate|zerofill)\b")
_PADDED = re.compile(r"(?i)(?:n?char|character|bpchar)\s*\(")


@rules.of(exp.Column, parts="this table db")
def _column(t: Translator, node: exp.Column) -> Value | None:
    if not t.expression.binds(node):
        return None
    column = t.expression.column(node).column
    type_ = column.parsed_type
    if _OWN_RULES.match(column.type):
        type_ = type_._replace(certain=False)
    elif _PADDED.match(column.type) and type_.width > 1:
        type_ = PADDED
    elif type_.family == "decimal" and column.dialect == "sqlite":  # which ignores a declared size
        type_ = decimal(math.inf, math.inf)
    return Value(t.writer.sql(node), type_, fixed_scale=True)


@rules.of(exp.Cast, parts="this to")
def _cast(t: Translator, node: exp.Cast) -> Value | None:
    value, to = t(node.this), Value("", read_type(node.to.sql(t.source), t.source))
    if value.type == NULL and to.kind != "other":
        return Value("NULL", to.type)
    if to.kind == "text":
        return _to_text(t, value, node.to, to.type)
    if to.kind == "number" and value.kind == "text":
        return _parsed_number(t, value, to.type)
    if to.kind == "number":
        return _to_number(t, value, to.type)
    if to.kind in ("date", "timestamp") and t.source != "sqlite":
        return _to_moment(t, value, to.type)
    if to.kind == "boolean" and value.is_integer and t.source in ("postgres", "duckdb"):
        return Value(f"{value} <> 0", BOOLEAN, False)
    return None


def as_text(t: Translator, value: Value) -> Value | None:
    """None for floats, booleans and timestamps, which each database spells in its own way."""
    if value.kind == "text":
        return value
    sql, scale = value.sql, value.type.scale
    if value.kind == "number" and value.type.family == "decimal":
        if not value.fixed_scale or scale >= MOST_DIGITS or t.source == "sqlite":
            return None
        check_digits(t, value.type)
        if t.target == "sqlite":
            return Value(printed(str(value), scale), TEXT)
        if t.source == "duckdb" and value.type.width <= 0:  # which writes .5
            return None
        sql = f"CAST({sql} AS DECIMAL({MOST_DIGITS}, {scale:.0f}))"
    elif not (value.is_integer or value.kind == "date"):
        return None
    return Value(f"CAST({sql} AS {t.pick('TEXT', mysql='CHAR')})", TEXT)


def printed(number: str, places: float) -> str:
    """In SQLite, which would write 18.50 as 18.5."""
    return f"CASE WHEN {number} IS NOT NULL THEN PRINTF('%.{places:.0f}f', {number} + 0.0) END"


def moment_from(t: Translator, text: Value, type_: ColumnType) -> Value | None:
    """The date or timestamp that a literal such as '2024-02-29' stands for."""
    found = _MOMENT.fullmatch(text.string or "")
    if not found or (found[1] and type_.family == "date"):
        return None
    try:
        moment = datetime.fromisoformat(found[0])
    except ValueError:
        return None
    name, literal = ("DATE", found[0]) if type_.family == "date" else ("TIMESTAMP", str(moment))
    sql = t.pick(f"{name} '{literal}'", sqlite=f"'{literal}'")
    return Value(sql, DATE if name == "DATE" else TIMESTAMP if found[1] else MIDNIGHT)


def as_timestamp(t: Translator, value: Value) -> Value:
    if value.kind == "timestamp":
        return value
    sql = f"CAST({value.sql} AS {t.pick('TIMESTAMP', mysql='DATETIME')})"
    return Value(t.pick(sql, sqlite=call("DATETIME", value)), MIDNIGHT)


def as_date(t: Translator, value: Value) -> Value:
    if value.kind == "date":
        return value
    return Value(t.pick(f"CAST({value.sql} AS DATE)", sqlite=call("SUBSTR", value, 1, 10)), DATE)


def _to_text(t: Translator, value: Value, named: exp.DataType, to: ColumnType) -> Value | None:
    """PostgreSQL and MySQL cut a text to the length of the type. PostgreSQL's CHAR pads it too."""
    if not (text := as_text(t, value)) or (t.source == "postgres" and not _is_varying(named)):
        return None
    # As a column, a bare CHAR has one character. In MySQL's CAST it has any number.
    if named.expressions and to.width < math.inf and t.source in ("postgres", "mysql"):
        return Value(call("SUBSTR", text, 1, f"{to.width:.0f}"), TEXT)
    return replace(text, string=None)


def _is_varying(named: exp.DataType) -> bool:
    return named.this in (exp.DataType.Type.VARCHAR, exp.DataType.Type.TEXT)


def _to_number(t: Translator, value: Value, to: ColumnType) -> Value | None:
    if value.kind == "boolean" and to.family == "integer":
        return Value(f"CASE WHEN {value} THEN 1 WHEN NOT {value} THEN 0 END", INT)
    if value.kind != "number" or not to.signed:
        return None
    if to == DOUBLE:
        return as_double(t, value)
    if value.type == DOUBLE:
        return None
    if to.family == "integer":
        if value.type.scale:
            value = truncated(t, value) if t.source == "sqlite" else rounded(t, value, 0)
        width = min(value.type.width, to.width)
        return Value(_as_whole(t, value), BIGINT._replace(width=width, bits=to.bits))
    if t.source == "sqlite":
        return None
    if to.scale == math.inf:  # PostgreSQL's bare NUMERIC holds any number as it is
        return replace(value, type=decimal(value.type.width, value.type.scale), least=None)
    if to.width + to.scale > MOST_DIGITS:
        return None
    value = rounded(t, value, int(to.scale))
    if t.source == "mysql" and value.type.width > to.width:
        t.doubt("MySQL's CAST makes the largest number that fits of one that is too large")
    # MySQL would do so here too, and SQLite has no such type.
    sql = t.pick(f"CAST({value.sql} AS {_decimal_name(to)})", mysql=str(value), sqlite=str(value))
    return Value(sql, decimal(min(value.type.width, to.width), to.scale), fixed_scale=True)


def _parsed_number(t: Translator, text: Value, to: ColumnType) -> Value:
    t.doubt("databases differ on which texts are numbers, and on how many digits they keep")
    if to.family == "integer":
        if (t.source, t.target) == ("postgres", "duckdb"):  # which would round '1.5', not refuse it
            text = Value(call("REGEXP_REPLACE", text, "'[.eExX_]'", "'?'"), TEXT)
        return Value(_as_whole(t, text), to)
    if to == DOUBLE or t.target == "sqlite":
        sql = as_double(t, text).sql
        has_places = to.family == "decimal" and to.scale < math.inf
        return Value(call("ROUND", sql, f"{to.scale:.0f}") if has_places else sql, to)
    size = decimal(MOST_DIGITS - 18, 18) if to.scale == math.inf else to
    return Value(f"CAST({text.sql} AS {_decimal_name(size)})", to)


def _as_whole(t: Translator, value: Value) -> str:
    return f"CAST({value.sql} AS {t.pick('BIGINT', mysql='SIGNED', sqlite='INTEGER')})"


def _decimal_name(type_: ColumnType) -> str:
    return f"DECIMAL({type_.width + type_.scale:.0f}, {type_.scale:.0f})"


def _to_moment(t: Translator, value: Value, to: ColumnType) -> Value | None:
    if value.string is not None:
        return moment_from(t, value, to)
    if value.kind not in ("date", "timestamp"):
        return None
    if to.family == "date":
        return as_date(t, value)
    return as_timestamp(t, value) if value.type.scale <= to.scale else None
