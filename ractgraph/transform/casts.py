"""What becomes of a value that goes from one declared type into another."""

import math
import re
from functools import cache
from typing import Literal, NamedTuple

from sqlglot import exp
from sqlglot.errors import SqlglotError

ConflictKind = Literal["type", "length", "nullability"]

_MAX_PRECISION = 38
_INTEGER_BITS = {
    "TINYINT": 8, "SMALLINT": 16, "SMALLSERIAL": 16, "YEAR": 16, "MEDIUMINT": 24, "INT": 32,
    "SERIAL": 32, "BIGINT": 64, "BIGSERIAL": 64, "INT128": 128,
}  # fmt: skip
_FAMILIES = {
    name: kind
    for kind, names in {
        "text": """CHAR NCHAR VARCHAR NVARCHAR BPCHAR TEXT TINYTEXT MEDIUMTEXT LONGTEXT
            FIXEDSTRING ENUM""",
        "decimal": "DECIMAL UDECIMAL BIGDECIMAL MONEY SMALLMONEY",
        "float": "FLOAT DOUBLE UDOUBLE",
        "boolean": "BOOLEAN BIT",
        "date": "DATE DATE32",
        "timestamp": "TIMESTAMP TIMESTAMPNTZ DATETIME DATETIME2 DATETIME64 SMALLDATETIME",
        "zoned": "TIMESTAMPTZ TIMESTAMPLTZ",
        "time": "TIME TIMETZ",
        "binary": "BINARY VARBINARY BLOB TINYBLOB MEDIUMBLOB LONGBLOB IMAGE",
        "uuid": "UUID",
        "json": "JSON JSONB VARIANT",
        "array": "ARRAY",
    }.items()
    for name in names.split()
}
_PORTABLE = {
    "text": "TEXT", "float": "DOUBLE", "boolean": "BOOLEAN", "date": "DATE",
    "timestamp": "TIMESTAMP",
}  # fmt: skip
# Oracle's LONG is text and others' is a number; PostgreSQL's name is also a popular domain.
_AMBIGUOUS = re.compile(r"(?i)long\b|name\b")


class _Type(NamedTuple):
    family: str
    size: float = math.inf  # characters or bytes; digits before the point; a float's digits
    scale: float = 0  # digits after the point, or of a second
    bits: int = 0  # of an integer, without the sign
    signed: bool = True

    @property
    def exact(self) -> bool:
        return self.family in ("integer", "decimal")


class Conversion(NamedTuple):
    """A cast is given only where it keeps every value."""

    cast: str | None = None
    conflict: ConflictKind | None = None
    risk: str = ""


@cache
def conversion(source: str, target: str) -> Conversion:
    a, b = _read(source), _read(target)
    if a is None or b is None or a == b:
        return Conversion()
    if b.family == "text" and (a.family in ("text", "uuid") or a.exact):
        cast = None if a.family == "text" else "TEXT"  # a cast to a length would cut in silence
        width = 36 if a.family == "uuid" else a.size + a.scale + bool(a.scale) + a.exact
        fits = width <= b.size
        return Conversion(cast) if fits else Conversion(cast, "length", "may be too long for")
    if a.exact and b.exact:
        if a.scale > b.scale:
            return Conversion(None, "length", "may be rounded in")
        # The largest integer of a type has fewer than all the values of its number of digits.
        fits = a.bits <= b.bits if a.bits and b.bits else a.size <= b.size - bool(b.bits)
        if not fits:
            return Conversion(None, "length", "may be too large for")
        if a.signed and not b.signed:
            return Conversion(None, "type", "may be negative, unlike")
        return Conversion(_portable(b))
    if b.family == "float" and (a.exact or a.family == "float"):
        fits = a.size + a.scale <= b.size
        return Conversion() if fits else Conversion(None, "length", "may lose digits in")
    if a.family == b.family:
        fits = a.size <= b.size and a.scale <= b.scale
        return Conversion() if fits else Conversion(None, "length", "may be cut short in")
    match a.family, b.family:
        case "date", "timestamp":
            return Conversion("TIMESTAMP")
        case "boolean", "integer":
            return Conversion("INT")
        case "date" | "timestamp", "zoned":
            return Conversion(None, "type", "needs a time zone to become")
        case "zoned", "timestamp":
            return Conversion(None, "type", "loses its time zone in")
        case "timestamp" | "zoned", "date":
            return Conversion(None, "type", "loses its time of day in")
        case "float", "integer" | "decimal":
            return Conversion(None, "type", "may be rounded in")
    return Conversion(None, "type", "needs a conversion to")


def family(declared: str) -> str | None:
    found = _read(declared)
    return found.family if found else None


def portable_type(declared: str) -> str | None:
    """A type that every dialect has, of the same kind and no smaller."""
    found = _read(declared)
    return _portable(found) if found else None


def _portable(type_: _Type) -> str | None:
    if type_.family == "integer":
        return next(
            (n for n in ("SMALLINT", "INT", "BIGINT") if type_.bits < _INTEGER_BITS[n]), None
        )
    if type_.family == "decimal" and type_.size + type_.scale <= _MAX_PRECISION:
        return f"DECIMAL({type_.size + type_.scale:.0f}, {type_.scale:.0f})"
    return _PORTABLE.get(type_.family)


@cache
def _read(declared: str) -> _Type | None:
    """None for a type that says nothing certain, such as a domain."""
    if not declared or _AMBIGUOUS.match(declared):
        return None
    for dialect in ("postgres", "tsql", "mysql"):  # a schema doesn't record its dialect
        try:
            return _measured(exp.DataType.build(declared, dialect=dialect))
        except (SqlglotError, ValueError, RecursionError):
            continue
    return None


def _measured(parsed: exp.DataType) -> _Type | None:
    name = getattr(parsed.this, "name", "")
    numbers = [int(part.name) for part in parsed.expressions if part and part.name.isdecimal()]
    if bits := _INTEGER_BITS.get(name.removeprefix("U")):
        signed = not name.startswith("U")
        return _Type("integer", len(str(2 ** (bits - signed))), 0, bits - signed, signed)
    match kind := _FAMILIES.get(name):
        case None:
            return None
        case "text" if name == "ENUM":
            return _Type(kind, max((len(v.name) for v in parsed.expressions), default=math.inf))
        case "text" | "binary" if numbers:
            return _Type(kind, numbers[0])
        case "decimal" if "MONEY" in name:
            return _Type(kind, 15 if name == "MONEY" else 6, 4)
        case "decimal" if numbers:
            scale = numbers[1] if len(numbers) > 1 else 0
            return _Type(kind, numbers[0] - scale, scale)
        case "decimal":
            return _Type(kind, scale=math.inf)
        case "float":
            return _Type(kind, 6 if name == "FLOAT" else 15)
        case "timestamp" | "zoned" | "time":
            return _Type(kind, scale=numbers[0] if numbers else 0 if "SMALL" in name else 6)
        case "boolean" if numbers and numbers[0] > 1:
            return None
        case _:
            return _Type(kind)
