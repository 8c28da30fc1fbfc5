"""Conversion to numbers and booleans."""

import math
import re

from ractgraph.loading.examine.conversion import Conversion
from ractgraph.loading.examine.definition import Field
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
_TRUE, _FALSE = "'1', 't', 'true', 'y', 'yes', 'on'", "'0', 'f', 'false', 'n', 'no', 'off'"
_MOST_DIGITS = 38  # of DuckDB's decimals


class ToNumber(Conversion):
    @property
    def _n(self) -> str:
        """The given value as the text of a number."""
        return f"CAST(CAST({self._x} AS INT) AS VARCHAR)" if self._type == "BOOLEAN" else self._t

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
            elif self._type == "BLOB" and self.field.is_a("bit"):
                number = f"CAST(TRY_CAST('0x' || hex({self._x}) AS UBIGINT) AS VARCHAR)"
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
        elif given.exact and given.scale <= scale and to.signed:
            if given.width > width:
                self._in_range(f"TRY_{self.value} IS NOT NULL")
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


def is_wide(field: Field) -> bool:
    """Whether it is a decimal that no type of the stage holds."""
    to = field.type
    fits = min(to.width, to.scale) >= 0 and to.width + to.scale <= _MOST_DIGITS
    return field.family == "decimal" and (field.dialect == "sqlite" or not fits)
