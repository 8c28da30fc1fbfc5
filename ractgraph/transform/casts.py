"""What becomes of a value that goes from one declared type into another."""

import math
from functools import cache
from typing import Literal, NamedTuple

from ractgraph.model.schema import Column
from ractgraph.model.types import YEAR, ColumnType, read_type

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


def column_conversion(source: Column, target: Column) -> Conversion:
    """A database rounds in silence, so a declared but unknown type is taken at its worst."""
    a, b = source.parsed_type, target.parsed_type
    if not source.type and source.profile and source.profile.kind == "decimal" and b.whole:
        return Conversion(None, "type", "may be rounded in")
    is_known = all(type_.family and type_.certain for type_ in (a, b))
    if is_known or not (source.type and target.type) or not (a.family or b.family):
        change = conversion(a, b)
        if change.conflict != "length" or not source.seen_type:
            return change
        # It gets no cast to that size, which would round the rows of a later file.
        seen = conversion(read_type(source.seen_type), b)
        return change if seen.conflict else Conversion(change.cast)
    places = math.inf if a.family in (None, "float") else a.scale if a.exact else 0
    rounds = (b.exact or not b.family) and places > max(b.scale, 0)
    loses_time = a.family in (None, "timestamp") and b.family in (None, "date")
    if rounds or loses_time:
        return Conversion(None, "type", "may be cut short, as one of the types is unknown, in")
    return Conversion()


@cache
def conversion(a: ColumnType, b: ColumnType) -> Conversion:
    if not (a.family and b.family and a.certain and b.certain) or a == b:
        return Conversion()
    if a.element and b.element:
        return conversion(a.element, b.element)._replace(cast=None)
    if b.family == "text" and (a.family in ("text", "uuid") or a.exact):
        return _to_text(a, b)
    if a.exact and b.exact:
        return _between_exact(a, b)
    if b.family == "float" and (a.exact or a.family == "float"):
        return _to_float(a, b)
    if a.family == b.family or (a.family, b.family) == ("date", "timestamp"):
        if b.zoned and not a.zoned:
            return Conversion(None, "type", "needs a time zone to become")
        if a.zoned and not b.zoned:
            return Conversion(None, "type", "loses its time zone in")
    if a.family == b.family:
        fits = a.width <= b.width and a.scale <= b.scale
        return Conversion() if fits else Conversion(None, "length", "may be cut short in")
    match a.family, b.family:
        case "date", "timestamp":  # a date that was read off a sample may hold a time
            return Conversion(None if a.scale else "TIMESTAMP")
        case "boolean", _ if b.whole and b.scale >= 0 and b != YEAR:
            return Conversion("INT")
        case "timestamp", "date":
            return Conversion(None, "type", "loses its time of day in")
        case "float", "integer" | "decimal":
            return Conversion(None, "type", "may be rounded in")
    return Conversion(None, "type", "needs a conversion to")


def _to_text(a: ColumnType, b: ColumnType) -> Conversion:
    cast = None if a.family == "text" else "TEXT"  # a cast to a length would cut in silence
    width = _UUID_LENGTH if a.family == "uuid" else a.width
    if a.exact:  # with its sign, its point and the 0 of 0.5
        width = a.signed + max(a.width, 1) + (a.scale + 1 if a.scale > 0 else 0)
    if b.members and not (a.members and a.members <= b.members):
        return Conversion(cast, "type", "may hold a value that is not in")
    if width > b.width:
        return Conversion(cast, "length", "may be too long for")
    if (a.charset, b.charset) == ("unicode", "code page"):
        return Conversion(cast, "type", "may lose characters in")
    return Conversion(cast)


def _between_exact(a: ColumnType, b: ColumnType) -> Conversion:
    if a.scale > b.scale:
        return Conversion(None, "length", "may be rounded in")
    # The largest integer of a type has fewer than all the values of its number of digits.
    fits = a.bits <= b.bits if a.bits and b.bits else a.width <= b.width - bool(b.bits)
    if not fits:
        return Conversion(None, "length", "may be too large for")
    if a.signed and not b.signed:
        return Conversion(None, "type", "may be negative, unlike")
    if b == YEAR:  # which takes 5 for 2005
        return Conversion(None, "type", "needs a conversion to")
    return Conversion(portable_type(b))


def _to_float(a: ColumnType, b: ColumnType) -> Conversion:
    if a.width + (a.scale if a.exact else 0) > b.width:
        return Conversion(None, "length", "may lose digits in")
    places = a.scale if a.exact else a.scale or math.inf  # a float has a scale only if it rounds
    if b.scale and places > max(b.scale, 0):
        return Conversion(None, "length", "may be rounded in")
    if a.signed and not b.signed:
        return Conversion(None, "type", "may be negative, unlike")
    return Conversion()


def portable_type(type_: ColumnType) -> str | None:
    """A type that every dialect has, of the same kind and no smaller."""
    if not type_.certain or type_.zoned:
        return None
    if type_.family == "integer":
        return next((name for name, bits in _INTEGER_BITS.items() if 0 < type_.bits < bits), None)
    scale = max(type_.scale, 0)
    if type_.family == "decimal" and (digits := max(type_.width, 0) + scale) <= _MAX_PRECISION:
        return f"DECIMAL({digits:.0f}, {scale:.0f})"
    return _PORTABLE.get(type_.family or "")
