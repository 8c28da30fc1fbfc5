"""Dates and timestamps without a time zone. SQLite holds them as ISO text."""

import re

from sqlglot import exp

from ractgraph.model.types import ColumnType
from ractgraph.transform.translation.casting import as_date, as_timestamp
from ractgraph.transform.translation.numbers import decimal
from ractgraph.transform.translation.values import (
    DATE,
    DOUBLE,
    INT,
    MIDNIGHT,
    TEXT,
    TIMESTAMP,
    Rules,
    Translator,
    Value,
    call,
)

rules = Rules()

_MOMENTS = ("date", "timestamp")
_UNITS = {
    "YEAR": (12, "MONTH"), "MONTH": (1, "MONTH"), "WEEK": (7, "DAY"), "DAY": (1, "DAY"),
    "HOUR": (3600, "SECOND"), "MINUTE": (60, "SECOND"), "SECOND": (1, "SECOND"),
}  # fmt: skip
_PLACES = {"YEAR": (1, 4), "MONTH": (6, 2), "DAY": (9, 2), "HOUR": (12, 2), "MINUTE": (15, 2)}
_NUMERIC_FORMAT = re.compile(r"(?:%[YmdHMS]|[-./: ])+")
_MILLISECONDS = 3  # the places of a second that SQLite keeps
_STARTS = {"YEAR": "%Y-01-01", "MONTH": "%Y-%m-01", "DAY": "%Y-%m-%d"}


@rules.of(exp.Add, exp.Sub, parts="this expression")
def _sum(t: Translator, node: exp.Binary) -> Value | None:
    """`day + 1`, `day - day` and `day + INTERVAL '1 month'`. MySQL and SQLite count in digits."""
    back, a = isinstance(node, exp.Sub), t(node.this)
    if a.kind not in _MOMENTS or t.source == "sqlite" or t.standard_only:
        return None
    if isinstance(interval := node.expression, exp.Interval):
        return _shifted(t, a, interval.this, interval.text("unit"), back)
    b = t(node.expression)
    if a.kind != "date" or t.source == "mysql":
        return None
    if b.kind == "date" and back:
        return _days_between(t, a, b)
    if not b.is_integer:
        return None
    days = str(b) if b.count is not None else f"CAST({b.sql} AS INT)"
    sql = t.pick(
        f"({a} {'-' if back else '+'} {days})",
        mysql=call("SUBDATE" if back else "ADDDATE", a, b),
        sqlite=call("DATE", a, f"({'-' * back}{b}) || ' days'"),
    )
    return Value(sql, DATE)


@rules.of(exp.DateAdd, exp.DateSub, parts="this expression unit")
def _add(t: Translator, node: exp.DateAdd | exp.DateSub) -> Value | None:
    if t.source != "mysql" or (moment := t(node.this)).kind not in _MOMENTS:
        return None
    return _shifted(t, moment, node.expression, node.text("unit"), isinstance(node, exp.DateSub))


@rules.of(exp.DateDiff, parts="this expression unit date_part_boundary")
def _difference(t: Translator, node: exp.DateDiff) -> Value | None:
    a, b = t(node.this), t(node.expression)
    if (a.kind, b.kind) != ("date", "date") or node.text("unit").upper() not in ("", "DAY"):
        return None
    return _days_between(t, a, b)


@rules.of(exp.Extract, exp.Year, exp.Month, exp.Day, parts="this expression date_part")
def _part(t: Translator, node: exp.Func) -> Value | None:
    is_extract = isinstance(node, exp.Extract)
    unit = node.this.name.upper() if is_extract else node.sql_name()
    moment = t(node.expression if is_extract else node.this)
    if moment.kind not in _MOMENTS or unit not in _PLACES:
        return None
    moment = as_timestamp(t, moment) if unit in ("HOUR", "MINUTE") else moment
    sql = f"EXTRACT({unit} FROM {moment.sql})"
    sql = t.pick(sql, sqlite=f"CAST({call('SUBSTR', moment, *_PLACES[unit])} AS INTEGER)")
    if t.source != "postgres":
        return Value(t.pick(sql, postgres=f"CAST({sql} AS INT)"), INT._replace(width=4))
    if node.args.get("date_part"):
        return Value(f"CAST({sql} AS {t.pick('DOUBLE', sqlite='REAL')})", DOUBLE)
    return Value(sql, decimal(4, 0), fixed_scale=True)  # so `/ 10` leaves a fraction


@rules.of(exp.TsOrDsToDate, exp.Date)
def _date(t: Translator, node: exp.Func) -> Value | None:
    return as_date(t, moment) if (moment := t(node.this)).kind in _MOMENTS else None


@rules.of(exp.TimeToStr, parts="this format")
def _formatted(t: Translator, node: exp.TimeToStr) -> Value | None:
    """`TO_CHAR(day, 'DD.MM.YYYY')`, whose format sqlglot gives as `%d.%m.%Y`."""
    moment, form = t(node.this), t(node.args["format"]).string or ""
    if moment.kind not in _MOMENTS or not _NUMERIC_FORMAT.fullmatch(form):
        return None
    moment = as_timestamp(t, moment)
    own = exp.TimeToStr(this=exp.Var(this=moment.sql), format=exp.Literal.string(form))
    whole = call("SUBSTR", moment, 1, 19)  # SQLite would round a second's fraction
    return Value(t.pick(t.writer.sql(own), sqlite=call("STRFTIME", f"'{form}'", whole)), TEXT)


@rules.of(exp.TimestampTrunc, parts="this unit")
def _start(t: Translator, node: exp.TimestampTrunc) -> Value | None:
    moment, unit = t(node.this), node.text("unit").upper()
    if moment.kind not in _MOMENTS or unit not in _STARTS:
        return None
    start = f"'{_STARTS[unit]} 00:00:00'"
    sql = t.pick(
        f"CAST(DATE_TRUNC('{unit}', {as_timestamp(t, moment).sql}) AS TIMESTAMP)",
        mysql=f"CAST({call('DATE_FORMAT', moment, start)} AS DATETIME)",
        sqlite=call("STRFTIME", start, as_date(t, moment)),
    )
    return Value(sql, MIDNIGHT)


@rules.of(exp.UnixToTime)
def _unix_time(t: Translator, node: exp.UnixToTime) -> Value | None:
    """`TO_TIMESTAMP(seconds)`. Where a database has no zones, it is the time in UTC."""
    if not (moment := _in_utc(t, node)):
        return None
    if t.source == "mysql":
        t.doubt("MySQL's FROM_UNIXTIME follows the connection's time zone, and this takes UTC")
        return moment
    zoned = f"TO_TIMESTAMP({t(node.this).sql})"
    sql = t.pick(zoned, mysql=moment.sql, sqlite=moment.sql)
    return Value(sql, moment.type._replace(zoned=True))


@rules.of(exp.AtTimeZone, parts="this zone")
def _unix_time_in_utc(t: Translator, node: exp.AtTimeZone) -> Value | None:
    is_utc = isinstance(node.this, exp.UnixToTime) and t(node.args["zone"]).string == "UTC"
    return _in_utc(t, node.this) if is_utc and not node.this.args.get("scale") else None


def _in_utc(t: Translator, node: exp.UnixToTime) -> Value | None:
    seconds = t(node.this)
    if seconds.kind != "number" or not seconds.type.exact or seconds.type.scale > _MILLISECONDS:
        return None
    places = max(seconds.type.scale, 0)
    micros = f"CAST(CAST({seconds.sql} AS DECIMAL(28, 3)) * 1000000 AS BIGINT)"
    form = "%Y-%m-%d %H:%M:" + ("%f" if places else "%S")
    sql = t.pick(
        f"(TO_TIMESTAMP({seconds.sql}) AT TIME ZONE 'UTC')",
        duckdb=call(
            "MAKE_TIMESTAMP", micros if places else f"CAST({seconds.sql} AS BIGINT) * 1000000"
        ),
        mysql=f"(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL {seconds} SECOND)",
        sqlite=call("STRFTIME", f"'{form}'", seconds, "'unixepoch'"),
    )
    return Value(sql, TIMESTAMP._replace(scale=places))


@rules.of(exp.CurrentDate, exp.CurrentTimestamp, parts="")
def _now(t: Translator, node: exp.Func) -> Value | None:
    if "sqlite" in (t.source, t.target):
        t.doubt("SQLite tells the time in UTC, and the others in the session's time zone")
    if isinstance(node, exp.CurrentDate):
        return Value("CURRENT_DATE", DATE)
    return Value("CURRENT_TIMESTAMP", ColumnType("timestamp", zoned=True))


def _days_between(t: Translator, a: Value, b: Value) -> Value:
    sql = t.pick(
        f"({a} - {b})",
        mysql=call("DATEDIFF", a, b),
        sqlite=f"CAST(JULIANDAY({a.sql}) - JULIANDAY({b.sql}) AS INTEGER)",
    )
    return Value(sql, INT._replace(width=7))


def _shifted(t: Translator, moment: Value, amount: exp.Expr, unit: str, back: bool) -> Value | None:
    """A month after 31 January is the last of February. SQLite would run on into March."""
    size, unit = _UNITS.get(unit.upper().removesuffix("S"), (0, ""))
    if not (size and isinstance(amount, exp.Literal) and re.fullmatch(r"-?\d{1,6}", amount.name)):
        return None
    count, start = int(amount.name) * size * (-1 if back else 1), as_timestamp(t, moment)
    whole = call("SUBSTR", start, 1, 19)  # SQLite's functions round a second's fraction
    moved = call("DATETIME", whole, f"'{count} {unit.lower()}s'")
    if unit == "MONTH":
        last = call("DATE", whole, "'start of month'", f"'{count + 1} months'", "'-1 day'")
        moved = call("MIN", moved, f"{last} || ' ' || TIME({whole})")
    sql = t.pick(
        f"({start} + INTERVAL '{count} {unit}')",
        mysql=f"({start} + INTERVAL {count} {unit})",
        sqlite=f"({moved} || {call('SUBSTR', start, 20)})",
    )
    value = Value(sql, TIMESTAMP if unit == "SECOND" else start.type)
    stays_date = t.source == "mysql" and moment.kind == "date" and unit != "SECOND"
    return as_date(t, value) if stays_date else value
