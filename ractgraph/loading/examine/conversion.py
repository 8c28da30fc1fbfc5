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
from ractgraph.model.types import YEAR, read_type


class Test(NamedTuple):
    kind: FaultKind
    text: str
    fails: str


class Conversion:
    """In two steps, so that a value is parsed once.

    `parsed` reads the column `given`, and is named `p`. The tests and `value` read both. The
    method named after the target's family sets them. Numbers and moments have subclasses.
    """

    def __init__(self, field: Field, given: str, type_: str, p: str, texts: Texts) -> None:
        self.field, self.to, self.dialect = field, field.type, field.dialect
        self._x, self._type, self._p, self._texts = given, type_, p, texts
        self._from = read_type(type_, "duckdb")
        # The given value as text.
        self._t = f"TRY(decode({given}))" if type_ == "BLOB" else f"CAST({given} AS VARCHAR)"
        self.parsed, self.value, self.judged = given, p, True
        self.tests: list[Test] = []
        self._name = "its type" if self.to.members else field.declared
        getattr(self, f"_{field.family}", self._other)()

    def _test(self, kind: FaultKind, text: str, fails: str) -> None:
        self.tests.append(Test(kind, text.format(self._name), fails))

    def _parse(self, sql: str, what: str) -> None:
        self.parsed = sql
        self._test("cast", f"not {what}", f"{self._p} IS NULL")

    def _in_range(self, holds: str) -> None:
        self._test("range", "out of the range of {}", f"NOT coalesce({holds}, false)")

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

    def _array(self) -> None:
        if self.dialect == "postgres" and re.fullmatch(r"[^][]*\[\d*\]", self._type):
            escaped = r"""replace(replace(CAST(e AS VARCHAR), '\', '\\'), '"', '\"')"""
            element = f"""coalesce('"' || {escaped} || '"', 'NULL')"""
            each = f"list_transform({self._x}, lambda e: {element})"
            self._t = f"'{{' || array_to_string({each}, ',') || '}}'"
        self._other()

    def _other(self) -> None:
        """The target is left to judge its text."""
        is_untyped = self.dialect == "sqlite" and not self.field.declared
        if not is_untyped and not (self._type == "BLOB" and self.dialect in ("mysql", "sqlite")):
            self._as_text()
        is_same = self._type == self.field.declared.upper()
        self.judged = is_same or self.dialect == "sqlite" or not self.field.declared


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
    if field.family == "boolean" and field.is_a("bit") and field.dialect in ("postgres", "duckdb"):
        return f"CAST({slot} AS INT)"
    if field.family == "timestamp" and to.zoned and field.dialect in ("postgres", "duckdb"):
        return f"CAST({slot} AS VARCHAR) || CASE WHEN isfinite({slot}) THEN '+00' ELSE '' END"
    return slot
