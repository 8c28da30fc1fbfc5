"""Arithmetic. SQLite has no decimals: it holds them as floats, and whole ones as integers."""

import math
import re
from dataclasses import replace
from decimal import Decimal

from sqlglot import exp

from ractgraph.model.types import ColumnType
from ractgraph.transform.translation.values import (
    BIGINT,
    DOUBLE,
    INT,
    Rules,
    Translator,
    Value,
    call,
)

rules = Rules()

_SIGNS = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*"}
_SCALING = (
    exp.Column, exp.Literal, exp.Paren, exp.Mul, exp.Div, exp.Neg, exp.Round, exp.Coalesce,
    exp.Cast, exp.DataType,
)  # fmt: skip
MOST_DIGITS = 38
_MOST_PLACES = 30  # MySQL rounds beyond them
_MYSQL_EXTRA_PLACES = 4  # that a quotient gets


def decimal(width: float, scale: float) -> ColumnType:
    return ColumnType("decimal", width, scale)


def common_number(types: list[ColumnType]) -> ColumnType:
    if DOUBLE in types:
        return DOUBLE
    width, scale = max(t.width for t in types), max(t.scale for t in types)
    if all(t.family == "integer" for t in types):
        return ColumnType("integer", width, scale, max(t.bits for t in types))
    return decimal(width, scale)


def exactly(t: Translator, sql: str, type_: ColumnType, atomic: bool = False) -> Value:
    """In SQLite, 0.1 + 0.2 must be rounded to equal 0.3."""
    if type_.family == "decimal" and t.target == "sqlite":
        check_digits(t, type_)
        if 0 < type_.scale < math.inf:
            return Value(call("ROUND", sql, f"{type_.scale:.0f}"), type_)
    return Value(sql, type_, atomic)


def check_digits(t: Translator, type_: ColumnType) -> None:
    if t.target == "sqlite" and min(type_.width, t.widest) + type_.scale > DOUBLE.width:
        t.doubt(f"a decimal in it may have more than the {DOUBLE.width} digits that SQLite keeps")


def only_scales(tree: exp.Expr) -> bool:
    """Then a result has 15 right digits, whatever the operands' sizes. A difference may not."""
    return all(
        isinstance(node, _SCALING)
        or (isinstance(node, exp.Add | exp.Sub) and exp.Literal.number(1) in node.unnest_operands())
        for node in tree.walk(prune=lambda node: isinstance(node, exp.Column | exp.DataType))
    )


def rounded(t: Translator, value: Value, places: int) -> Value:
    """Half away from zero."""
    width, scale = value.type.width, value.type.scale
    if scale <= places:
        return replace(value, type=decimal(width, places), number=None, least=None)
    sql = call("ROUND", value, places)
    check_digits(t, value.type)
    if t.target == "sqlite" and scale < math.inf:  # as a float, 1.005 is a little less
        shifted = f"ROUND({value} * 1e{scale:.0f})"
        sql = f"(ROUND({shifted} / 1e{scale - places:.0f}) / 1e{places})"
    return Value(sql, decimal(width + 1, places))


def truncated(t: Translator, value: Value) -> Value:
    check_digits(t, value.type)
    sql = t.pick(
        call("TRUNC", value),
        mysql=call("TRUNCATE", value, 0),
        sqlite=f"CAST({value.sql} AS INTEGER)",
    )
    return Value(sql, decimal(value.type.width, 0))


def with_scale(t: Translator, value: Value, scale: float) -> Value:
    """Beside a number of 38 digits, such as a sum, DuckDB rounds others to that one's places."""
    is_wide = t.expression.tree.find(exp.Sum) or value.type.width + scale > MOST_DIGITS
    if t.source == "duckdb" and is_wide:
        t.doubt("DuckDB rounds numbers that it mixes with a wide one")
    if t.target != "duckdb" or scale > _MOST_PLACES:
        return value
    return Value(f"CAST({value.sql} AS DECIMAL({MOST_DIGITS}, {scale:.0f}))", value.type)


def as_double(t: Translator, value: Value) -> Value:
    name = t.pick("DOUBLE", postgres="DOUBLE PRECISION", sqlite="REAL")
    return value if value.type == DOUBLE else Value(f"CAST({value.sql} AS {name})", DOUBLE)


@rules.of(exp.Literal)
def _literal(t: Translator, node: exp.Literal) -> Value | None:
    if not (found := re.fullmatch(r"(\d{1,18})(?:\.(\d{1,18}))?", node.name)):
        return None
    number, width = Decimal(node.name), len(found[1].lstrip("0"))
    if not found[2]:
        type_ = (INT if number < 2**INT.bits else BIGINT)._replace(width=width)
        return Value(node.name, type_, number=number, least=int(number))
    value = Value(node.name, decimal(width, len(found[2])), number=number, fixed_scale=True)
    check_digits(t, value.type)
    return as_double(t, value) if t.source == "sqlite" else value


@rules.of(exp.Neg, exp.Abs)
def _sign(t: Translator, node: exp.Neg | exp.Abs) -> Value | None:
    if (value := t(node.this)).kind != "number":
        return None
    if isinstance(node, exp.Abs):
        return Value(call("ABS", value), value.type)
    return Value(f"-{value}", value.type, False, number=value.number and -value.number)


@rules.of(exp.Add, exp.Sub, exp.Mul, parts="this expression")
def _arithmetic(t: Translator, node: exp.Binary) -> Value | None:
    if not (operands := _numbers(t, node)):
        return None
    (a, b), sign = operands, _SIGNS[type(node)]
    type_, least = common_number([a.type, b.type]), None
    if sign == "*" and type_ != DOUBLE:
        return _product(t, a, b, type_)
    if type_ != DOUBLE:
        type_ = type_._replace(width=type_.width + 1)
    if a.least is not None and b.least is not None and (sign == "+" or b.count is not None):
        least = a.least + (b.least if sign == "+" else -b.least)
    a, type_ = _widened(t, a, b, type_)
    return replace(exactly(t, f"{a} {sign} {b}", type_), least=least)


@rules.of(exp.Div, parts="this expression typed safe")
def _division(t: Translator, node: exp.Div) -> Value | None:
    """`cents / 100` is whole in PostgreSQL and SQLite, and has a fraction in the others."""
    if not (operands := _numbers(t, node)):
        return None
    a, b = operands
    type_ = common_number([a.type, b.type])
    if node.args.get("typed") and type_.family == "integer":
        return _whole_division(t, node)
    if type_ != DOUBLE and t.source != "duckdb":
        inverse = 1 / b.number if b.number else Decimal(0)
        places = max(0, -int(inverse.normalize().as_tuple().exponent))
        if inverse and places <= (_MYSQL_EXTRA_PLACES if t.source == "mysql" else 9):
            factor = decimal(max(0, inverse.adjusted() + 1), places)
            return _product(t, a, Value(f"{inverse:.{places}f}", factor, inverse > 0), factor)
        t.doubt("each database keeps its own number of digits of a quotient")
    if t.source == "duckdb" and not b.number:
        t.doubt("only DuckDB makes infinity of a division by zero")
    return Value(f"{as_double(t, a)} / {_divisor(t, b)}", DOUBLE, False)


@rules.of(exp.IntDiv, exp.Mod, parts="this expression typed safe")
def _whole_division(t: Translator, node: exp.Binary) -> Value | None:
    """All four cut towards zero."""
    a, b = t(node.this), t(node.expression)
    if isinstance(node, exp.Mod) and all(v.kind == "number" and v.type.scale == 0 for v in (a, b)):
        sign = "%"
    elif a.is_integer and b.is_integer:
        sign = t.pick("/", duckdb="//", mysql="DIV")
    else:
        return None
    type_ = common_number([a.type, b.type])
    return None if type_ == DOUBLE else Value(f"{a} {sign} {_divisor(t, b)}", type_, False)


@rules.of(exp.Round, parts="this decimals")
def _round(t: Translator, node: exp.Round) -> Value | None:
    """Not of a float: databases differ on which way its halves go."""
    value, given = t(node.this), node.args.get("decimals")
    places = t(given).count if given else 0
    if not _is_decimal(t, value) or places is None or not 0 <= places <= _MOST_PLACES:
        return None
    return replace(rounded(t, value, places), fixed_scale=places <= value.type.scale)


@rules.of(exp.Floor, exp.Ceil, exp.Trunc)
def _to_whole(t: Translator, node: exp.Func) -> Value | None:
    if not _is_decimal(t, value := t(node.this)):
        return None
    if isinstance(node, exp.Trunc):
        return truncated(t, value)
    check_digits(t, value.type)
    return Value(call(node.sql_name(), value), decimal(value.type.width + 1, 0))


def _is_decimal(t: Translator, value: Value) -> bool:
    return value.kind == "number" and value.type.family == "decimal" and t.source != "sqlite"


def _numbers(t: Translator, node: exp.Binary) -> tuple[Value, Value] | None:
    a, b = t(node.this), t(node.expression)
    is_inexact = t.source == "sqlite" and "decimal" in (a.type.family, b.type.family)
    return (a, b) if a.kind == b.kind == "number" and not is_inexact else None


def _product(t: Translator, a: Value, b: Value, type_: ColumnType) -> Value:
    type_ = type_._replace(width=a.type.width + b.type.width, scale=a.type.scale + b.type.scale)
    if _MOST_PLACES < type_.scale < math.inf:
        t.doubt(f"a product in it has more than {_MOST_PLACES} decimal places")
    a, type_ = _widened(t, a, b, type_)
    return exactly(t, f"{a} * {b}", type_)


def _widened(t: Translator, a: Value, b: Value, type_: ColumnType) -> tuple[Value, ColumnType]:
    """MySQL and SQLite count in 64 bits, and DuckDB gives a literal the other operand's size."""
    if type_.family != "integer" or t.target not in ("postgres", "duckdb"):
        return a, type_
    needed = BIGINT.bits if t.source in ("mysql", "sqlite") else type_.bits
    if max((v.type.bits for v in (a, b) if v.number is None), default=INT.bits) >= needed:
        return a, type_
    if type_.scale:  # known from a sample only, so a cast might round
        return a, type_
    return Value(f"CAST({a.sql} AS BIGINT)", a.type), type_._replace(bits=needed)


def _divisor(t: Translator, value: Value) -> str:
    gives_null = t.source in ("mysql", "sqlite") or t.target == "duckdb"
    return call("NULLIF", value, 0) if gives_null and not value.number else str(value)
