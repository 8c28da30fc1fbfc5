"""SQL that turns a value of any type into what a target column holds, or tells why it can't.

DuckDB's own casts won't do: they round '1.5' to 2, drop an offset, and read '0x10' as 16.
"""

import math
import re
from typing import NamedTuple

from ractgraph.loading.examine.definition import Field
from ractgraph.loading.examine.texts import Texts
from ractgraph.loading.records import FaultKind
from ractgraph.loading.stage import literal
from ractgraph.model.types import NUMBERS, YEAR, read_type

# plain_number gives '-0.5' for ' -.50', '150' for '1.5e2', and NULL for what is no number.
MACROS = r"""
CREATE OR REPLACE MACRO with_point(sign, digits, point) AS (
    sign || '0' || left(rpad(digits, greatest(point, 1), '0'), greatest(point, 0)) || '.'
    || repeat('0', greatest(-point, 0)) || substr(digits, greatest(point, 0) + 1)
).rtrim('0').rtrim('.').regexp_replace('^\+?(-?)0*(\d)', '\1\2').regexp_replace('^-0$', '0');
CREATE OR REPLACE MACRO plain_number(t) AS CASE
    WHEN regexp_full_match(t, '-?[1-9][0-9]*|0') THEN t
    WHEN regexp_full_match(t, '(-?[1-9][0-9]*|0)\.[0-9]+') THEN rtrim(rtrim(t, '0'), '.')
    WHEN regexp_full_match(t, ' *[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})? *') THEN list_transform(
        [regexp_extract(t, '([+-]?)(\d*)\.?(\d*)[eE]?([+-]?\d*) *$', ['s', 'w', 'f', 'e'])],
        lambda n: with_point(n.s, n.w || n.f, CAST(length(n.w) AS INT)
            + coalesce(TRY_CAST(n.e AS INT), 0)))[1] END"""
_DAY = r"(?:[1-9]\d{3,5}|0[1-9]\d\d|00[1-9]\d|000[1-9])[-/]\d\d?[-/]\d\d?(?: \(BC\))?"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?"
_OFFSET = r"(?:Z|[+-]\d\d(?::?\d\d)?)"
_TRUE, _FALSE = "'1', 't', 'true', 'y', 'yes', 'on'", "'0', 'f', 'false', 'n', 'no', 'off'"
_MOST_DIGITS = 38  # of DuckDB's decimals
_FOUR_DIGIT_YEARS = ("0001-01-01", "9999-12-31 23:59:59.999999")
_MYSQL_TIMESTAMPS = ("1970-01-01 00:00:01", "2038-01-19 03:14:07.999999")
_NANOSECONDS = ("1677-09-22", "2262-04-11 23:47:16")
_POSTGRES_MOMENTS = ("4714-11-24 (BC)", "294247-01-01")


class Test(NamedTuple):
    kind: FaultKind
    text: str
    fails: str


class Conversion:
    """In two steps, so that a value is parsed once.

    `parsed` reads the column `given`, and is named `p`. The tests and `value` read both.
    """

    def __init__(self, field: Field, given: str, type_: str, p: str, texts: Texts) -> None:
        self.field, self.to, self.dialect = field, field.type, field.dialect
        self._x, self._type, self._p, self._texts = given, type_, p, texts
        self._from = read_type(type_, "duckdb")
        # The value as text, and as the text of a number.
        self._t = f"TRY(decode({given}))" if type_ == "BLOB" else f"CAST({given} AS VARCHAR)"
        self._n = f"CAST(CAST({given} AS INT) AS VARCHAR)" if type_ == "BOOLEAN" else self._t
        self.parsed, self.value, self.judged = given, p, True
        self.tests: list[Test] = []
        self._name = "its type" if self.to.members else field.declared
        family = self.to.family if self.to.certain else None
        getattr(self, f"_{family}", self._other)()

    def _test(self, kind: FaultKind, text: str, fails: str) -> None:
        self.tests.append(Test(kind, text.format(self._name), fails))

    def _parse(self, sql: str, what: str) -> None:
        self.parsed = sql
        self._test("cast", f"not {what}", f"{self._p} IS NULL")

    def _in_range(self, holds: str) -> None:
        self._test("range", "out of the range of {}", f"NOT coalesce({holds}, false)")

    def _integer(self) -> None:
        to, p, given = self.to, self._p, self._from
        store = "BIGINT" if to.bits < 64 else "HUGEINT" if to.bits < 128 else "UHUGEINT"
        self.value = f"TRY_CAST({p} AS {store})"
        is_integer = given.family == "integer"
        if is_integer and to != YEAR and given.bits <= to.bits and given.signed <= to.signed:
            return
        if not is_integer:
            number = f"plain_number({self._n})"
            if self.field.is_a(r"tinyint\(1\)"):  # MySQL's boolean
                number = f"coalesce({number}, CAST(CAST({self._truth()} AS INT) AS VARCHAR))"
            self._parse(number, "a number")
            self._test("cast", "not a whole number", f"contains({p}, '.')")
        if to == YEAR:
            self._in_range(f"{self.value} = 0 OR {self.value} BETWEEN 1901 AND 2155")
        else:
            low, high = -(2**to.bits) * to.signed, 2**to.bits - 1
            self._in_range(f"{self.value} BETWEEN '{low}' AND '{high}'")

    def _decimal(self) -> None:
        to, p, given = self.to, self._p, self._from
        width, scale = to.width, to.scale
        if self.dialect == "sqlite" and given.family == "float":
            self.to = read_type("double")
            return self._float()
        self.value = f"CAST({p} AS DECIMAL({width + scale:.0f}, {scale:.0f}))"
        if is_wide(self.field):  # as text. Without a scale, 1.50 stays 1.50
            self.value = f"trim({self._n})" if scale == math.inf and self.dialect != "sqlite" else p
        elif given.exact and given.width <= width and given.scale <= scale and to.signed:
            return None
        self._parse(f"plain_number({self._n})", "a number")
        if self.dialect == "sqlite":  # which ignores the size, and holds an integer or a double
            whole = f"NOT contains({p}, '.') AND TRY_CAST({p} AS BIGINT) IS NOT NULL"
            digits = f"strlen(trim(replace({p}, '.', ''), '-0'))"
            self._test("cast", "more digits than SQLite keeps", f"NOT ({whole}) AND {digits} > 15")
            self._in_range(f"strlen({p}) < 300")
        else:
            self._digits(p, width, scale)
        return None

    def _digits(self, plain: str, width: float, scale: float) -> None:
        if scale < math.inf:
            places = f"strlen(split_part({plain}, '.', 2))"
            if scale < 0:
                places = f"CASE WHEN {plain} <> '0' THEN {places} - strlen({plain})"
                places += f" + strlen(rtrim({plain}, '0')) END"
            self._test("cast", "more decimals than {} keeps", f"{places} > {scale}")
        if width < 0:
            self._in_range(f"abs(CAST({plain} AS DOUBLE)) < 1e{width:.0f}")
        elif width < math.inf:
            self._in_range(f"strlen(ltrim(split_part({plain}, '.', 1), '-0')) <= {width}")
        if not self.to.signed:
            self._in_range(f"NOT starts_with({plain}, '-')")

    def _float(self) -> None:
        """A double takes the nearest value. A whole number, or a single's digits, must survive."""
        p, n, is_float = self._p, self._n, self._from.family == "float"
        endless = f"regexp_full_match({n}, '(?i)[+-]?(nan|inf|infinity)')"
        if self._type != "DOUBLE":
            is_number = f"CASE WHEN plain_number({n}) IS NULL THEN {endless} ELSE true END"
            is_number = "true" if self._from.family in NUMBERS else is_number
            self._parse(f"CASE WHEN {is_number} THEN TRY_CAST({n} AS DOUBLE) END", "a number")
        if self.dialect in ("mysql", "sqlite"):
            self._test("cast", "NaN or infinite, which {} can't hold", f"NOT isfinite({p})")
        if not is_float:
            self._in_range(f"""CASE WHEN {p} = 0 THEN plain_number({n}) = '0'
                WHEN isinf({p}) THEN {endless} ELSE true END""")
            lost = f"""CASE WHEN abs({p}) >= {2**53} AND regexp_full_match({n}, '-?[0-9]+') THEN
                {n} NOT IN (printf('%.0f', {p}), plain_number(CAST({p} AS VARCHAR))) END"""
            self._test("cast", "a whole number that {} would round", lost)
        if sizes := self.dialect == "mysql" and re.search(r"(\d+), ?(\d+)", self.field.declared):
            plain = f"plain_number(CAST({p} AS VARCHAR))"
            self._digits(plain, int(sizes[1]) - int(sizes[2]), int(sizes[2]))
        elif not self.to.signed:
            self._in_range(f"{p} >= 0")
        if self.to.width <= read_type("real").width:
            single = f"TRY_CAST({p} AS FLOAT)"
            self.value = f"CAST({single} AS DOUBLE)"
            self._in_range(f"({single} = 0) = ({p} = 0)")
            same = f"{self.value} = {p} OR CAST(CAST({single} AS VARCHAR) AS DOUBLE) = {p}"
            self._test("cast", "more digits than {} keeps", f"NOT ({same})")

    def _truth(self) -> str:
        word = f"coalesce(plain_number({self._t}), lower(trim({self._t})))"
        if self._type == "BLOB":  # MySQL's BIT(1)
            word = f"CASE hex({self._x}) WHEN '00' THEN '0' WHEN '01' THEN '1' ELSE {word} END"
        return f"CASE WHEN {word} IN ({_TRUE}) THEN true WHEN {word} IN ({_FALSE}) THEN false END"

    def _boolean(self) -> None:
        if self._from.family == "integer":
            self._parse(f"CASE {self._x} WHEN 1 THEN true WHEN 0 THEN false END", "true or false")
        elif self._type != "BOOLEAN":
            self._parse(self._truth(), "true or false")

    def _as_text(self) -> None:
        self.parsed = self._t
        if self._type == "BLOB":
            self._parse(self._t, "text in UTF-8")
        if self.dialect == "postgres":
            self._test("cast", "holds the character NUL", f"contains({self._p}, chr(0))")
        if pattern := self._texts.repertoire(self.field):
            fails = f"NOT regexp_full_match({self._p}, '{pattern}')"
            self._test("cast", f"holds a character that {self.field.charset} lacks", fails)
        has_affinity = re.search("(?i)char|clob|text|blob|^$", self.field.declared)
        if self.dialect == "sqlite" and not has_affinity:
            number = f"plain_number(trim({self._p}, E' \\t\\n\\r'))"
            changed = f"{number} <> {self._p} OR strlen({number}) > 15"
            self._test("cast", "text that SQLite would store as another number", changed)

    def _text(self) -> None:
        self._as_text()
        p, field, width = self._p, self.field, self.to.width
        if members := ", ".join(map(literal, field.members)):
            unknown = f"{p} NOT IN ({members})"
            if field.is_a("set"):
                unknown = f"{p} <> '' AND NOT list_has_all([{members}], string_split({p}, ','))"
            return self._test("enum", "not one of the values that its type takes", unknown)
        if field.padded:
            self.value = f"rtrim({p}, ' ')"
        if width < math.inf and self.dialect not in ("sqlite", "duckdb"):
            counts_bytes = field.is_a(r"\w*text") and "utf8" in (field.charset or "utf8")
            size = "strlen" if counts_bytes or field.charset == "sql_ascii" else "length"
            fails = f"strlen({p}) > {width} AND {size}({self.value}) > {width}"
            self._test("length", "too long for {}", fails)
        return None

    def _binary(self) -> None:
        width, size = self.to.width, f"octet_length({self._p})"
        if self._type == "UUID" and width == 16:
            self.parsed = f"from_hex(replace({self._t}, '-', ''))"
        elif self._type != "BLOB":
            self.parsed = f"encode({self._t})"
        if width < math.inf and self.dialect not in ("sqlite", "duckdb"):
            self._test("length", "too long for {}", f"{size} > {width}")
            if self.field.is_a("binary"):
                self._test("length", "so short that {} would pad it", f"{size} < {width}")

    def _uuid(self) -> None:
        if self._type != "UUID":
            x = self._x
            raw = f"CASE WHEN octet_length({x}) = 16 THEN hex({x}) ELSE {self._t} END"
            self._parse(f"TRY_CAST({raw if self._type == 'BLOB' else self._t} AS UUID)", "a UUID")

    def _json(self) -> None:
        if self._type.endswith(("]", ")")) and self._from.family in ("array", "json"):
            self._t = f"CAST(to_json({self._x}) AS VARCHAR)"
        self._as_text()
        self._test("cast", "not JSON", f"NOT {is_json(self._p)}")
        if self.field.is_a("jsonb"):
            holds_nul = rf"contains(replace({self._p}, '\\', ''), '\u0000')"
            self._test("cast", "holds the character NUL", holds_nul)

    def _date(self) -> None:
        if self._type != "DATE":
            self._moment()
            self._test("cast", "has a time of day", f"{self._p} <> CAST({self._p} AS DATE)")
            self.value = f"CAST({self._p} AS DATE)"
        self._limit()

    def _timestamp(self) -> None:
        if self._type != "TIMESTAMP_NS" or self.to.scale < 9:
            self._moment()
            if 0 <= self.to.scale < 6 and self._type != "DATE":
                rest = f"epoch_us({self._p}) % {10 ** (6 - int(self.to.scale))}"
                self._test("cast", "a finer time than {} keeps", f"{rest} <> 0")
        self._limit()

    def _moment(self) -> None:
        """As a timestamp in UTC."""
        x, t = self._x, self._t
        if self._type == "TIMESTAMP WITH TIME ZONE":  # many times quicker than the cast
            self.parsed = f"coalesce(make_timestamp(epoch_us({x})), CAST({x} AS TIMESTAMP))"
        elif self._type in ("DATE", "TIMESTAMP_S", "TIMESTAMP_MS"):
            self.parsed = f"TRY_CAST({x} AS TIMESTAMP)"
            self._in_range(f"{self._p} IS NOT NULL")
        elif self._type != "TIMESTAMP":
            zoned = f"TRY_CAST(regexp_replace({t}, ' ([+-])', '\\1') AS TIMESTAMPTZ)"
            self._parse(
                f"""CASE WHEN regexp_full_match({t}, '{_DAY}(?:[T ]{_CLOCK})?|-?infinity')
                THEN TRY_CAST({t} AS TIMESTAMP)
                WHEN regexp_full_match({t}, '{_DAY}[T ]{_CLOCK}(?: ?{_OFFSET}| UTC)')
                THEN make_timestamp(epoch_us({zoned})) END""",
                "a date of the calendar, written as 2024-02-29 or 2024-02-29 13:45:00",
            )
            self._no_finer(6)

    def _no_finer(self, places: float) -> None:
        finer = rf"regexp_matches({self._t}, '\.\d{{{min(places, 6):.0f}}}0*[1-9]')"
        self._test("cast", "a finer time than {} keeps", finer)

    def _limit(self) -> None:
        low, high = _POSTGRES_MOMENTS if self.dialect == "postgres" else _FOUR_DIGIT_YEARS
        if self.dialect == "mysql" and self.field.is_a("timestamp"):
            low, high = _MYSQL_TIMESTAMPS
        elif self.dialect == "duckdb":
            if self.to.scale < 9 or self._type == "TIMESTAMP_NS":
                return
            low, high = _NANOSECONDS
        endless = f" OR isinf({self._p})" * (self.dialect in ("postgres", "duckdb"))
        self._in_range(f"{self._p} BETWEEN '{low}' AND '{high}'{endless}")

    def _time(self) -> None:
        t, p = self._t, self._p
        form, store = _CLOCK + r"(?:Z|[+-]00(?::?00)?)?", "TIME"
        if self.dialect == "mysql":  # where it is a duration
            form, store = r"-?\d?\d?" + _CLOCK, "INTERVAL"
        elif self.to.zoned and self.dialect != "sqlite":
            form, store = f"{_CLOCK}{_OFFSET}?", "TIMETZ"
        cast = f"TRY_CAST({t} AS {store})"
        self._parse(f"CASE WHEN regexp_full_match({t}, '{form}') THEN {cast} END", "a time")
        self._no_finer(self.to.scale)
        if self.dialect == "mysql":
            self._in_range(f"abs(epoch({p})) < {839 * 3600}")

    def _array(self) -> None:
        if self.dialect == "postgres" and re.fullmatch(r"[^][]*\[\d*\]", self._type):
            escaped = r"""replace(replace(CAST(e AS VARCHAR), '\', '\\'), '"', '\"')"""
            each = f"""list_transform({self._x}, lambda e: coalesce('"' || {escaped} || '"', 'NULL'))"""
            self._t = f"'{{' || array_to_string({each}, ',') || '}}'"
        self._other()

    def _other(self) -> None:
        """The target is left to judge its text."""
        is_untyped = self.dialect == "sqlite" and not self.field.declared
        if not is_untyped and not (self._type == "BLOB" and self.dialect in ("mysql", "sqlite")):
            self._as_text()
        is_same = self._type == self.field.declared.upper()
        self.judged = is_same or self.dialect == "sqlite" or not self.field.declared


def is_wide(field: Field) -> bool:
    """Whether it is a decimal that no type of the stage holds."""
    to = field.type
    fits = min(to.width, to.scale) >= 0 and to.width + to.scale <= _MOST_DIGITS
    return to.family == "decimal" and (field.dialect == "sqlite" or not fits)


def is_json(text: str) -> str:
    """DuckDB alone takes NaN, and a comma before a closing bracket."""
    odd = r"'(?i),\s*[\]}]|nan|inf'"
    bare = rf"""regexp_replace({text}, '"(?:[^"\\]|\\.)*"', '0', 'g')"""
    return f"""(CASE WHEN regexp_matches({text}, {odd}) THEN NOT regexp_matches({bare}, {odd})
        ELSE true END AND json_valid({text}))"""


def spelled(field: Field) -> str:
    """Its value in the stage, as the target should get it."""
    slot, to = field.slot, field.type
    if to == YEAR and field.dialect == "mysql":  # which reads '0' as 2000
        return f"lpad(CAST({slot} AS VARCHAR), 4, '0')"
    if to.family == "boolean" and field.is_a("bit") and field.dialect in ("postgres", "duckdb"):
        return f"CAST({slot} AS INT)"
    if to.family == "timestamp" and to.zoned and field.dialect in ("postgres", "duckdb"):
        return f"CAST({slot} AS VARCHAR) || CASE WHEN isfinite({slot}) THEN '+00' ELSE '' END"
    return slot
