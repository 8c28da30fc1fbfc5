"""What becomes of a value that goes from one declared type into another."""

from functools import cache
from typing import Literal, NamedTuple

from ractgraph.model.types import ColumnType

ConflictKind = Literal["type", "length", "nullability"]

_MAX_PRECISION = 38
_UUID_LENGTH = 36
_INTEGER_BITS = {"SMALLINT": 16, "INT": 32, "BIGINT": 64}
_PORTABLE = {
    "text": "TEXT", "float": "DOUBLE", "boolean": "BOOLEAN", "date": "DATE",
    "timestamp": "TIMESTAMP",
}  # fmt: skip


class Conversion(NamedTuple):
    """A cast is given only where it keeps every value."""

    cast: str | None = None
    conflict: ConflictKind | None = None
    risk: str = ""


@cache
def conversion(a: ColumnType, b: ColumnType) -> Conversion:
    if not (a.family and b.family and a.certain and b.certain) or a == b:
        return Conversion()
    if b.family == "text" and (a.family in ("text", "uuid") or a.exact):
        cast = None if a.family == "text" else "TEXT"  # a cast to a length would cut in silence
        width = _UUID_LENGTH if a.family == "uuid" else a.width + a.scale + bool(a.scale) + a.exact
        fits = width <= b.width
        return Conversion(cast) if fits else Conversion(cast, "length", "may be too long for")
    if a.exact and b.exact:
        if a.scale > b.scale:
            return Conversion(None, "length", "may be rounded in")
        # The largest integer of a type has fewer than all the values of its number of digits.
        fits = a.bits <= b.bits if a.bits and b.bits else a.width <= b.width - bool(b.bits)
        if not fits:
            return Conversion(None, "length", "may be too large for")
        if a.signed and not b.signed:
            return Conversion(None, "type", "may be negative, unlike")
        return Conversion(portable_type(b))
    if b.family == "float" and (a.exact or a.family == "float"):
        fits = a.width + a.scale <= b.width
        return Conversion() if fits else Conversion(None, "length", "may lose digits in")
    if a.family == b.family or (a.family, b.family) == ("date", "timestamp"):
        if b.zoned and not a.zoned:
            return Conversion(None, "type", "needs a time zone to become")
        if a.zoned and not b.zoned:
            return Conversion(None, "type", "loses its time zone in")
    if a.family == b.family:
        fits = a.width <= b.width and a.scale <= b.scale
        return Conversion() if fits else Conversion(None, "length", "may be cut short in")
    match a.family, b.family:
        case "date", "timestamp":
            return Conversion("TIMESTAMP")
        case "boolean", _ if b.whole:
            return Conversion("INT")
        case "timestamp", "date":
            return Conversion(None, "type", "loses its time of day in")
        case "float", "integer" | "decimal":
            return Conversion(None, "type", "may be rounded in")
    return Conversion(None, "type", "needs a conversion to")


def portable_type(type_: ColumnType) -> str | None:
    """A type that every dialect has, of the same kind and no smaller."""
    if not type_.certain or type_.zoned:
        return None
    if type_.family == "integer":
        return next((name for name, bits in _INTEGER_BITS.items() if 0 < type_.bits < bits), None)
    if type_.family == "decimal" and type_.width + type_.scale <= _MAX_PRECISION:
        return f"DECIMAL({type_.width + type_.scale:.0f}, {type_.scale:.0f})"
    return _PORTABLE.get(type_.family or "")
