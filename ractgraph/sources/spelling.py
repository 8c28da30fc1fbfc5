"""Numbers, dates and truth values however they are spelled. A whole column shares one spelling."""

import re
from collections.abc import Callable, Collection
from datetime import date
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from ractgraph.model.schema import ValueKind

_EPOCH = date(1970, 1, 1).toordinal()
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_BOOLEANS = {"true", "false", "t", "f", "yes", "no", "y", "n"}

_CURRENCY = "$€£¥ \xa0"
_PLAIN = re.compile(r"-?(?:[0-9]{1,40}(?:\.[0-9]*)?|\.[0-9]+)")
_EXPONENT = re.compile(r"-?\d(?:\.\d+[eE][-+]?|[eE][-+])\d\d?")
_POINT = re.compile(r"-?(?:[1-9]\d{0,2}(?:[,'’\xa0\u202f]\d{3}){1,9}|\d{1,40})(?:\.\d+)?")
_COMMA = re.compile(r"-?(?:[1-9]\d{0,2}(?:[. \xa0\u202f]\d{3}){1,3}(?=,|$)|\d{1,40})(?:,\d+)?")
_TIME = r"(?P<time>[ T]\d\d?[:.]\d\d[\d:.,+ A-Za-z/-]*)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_ISO = re.compile(rf"(?P<year>\d{{4}})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?){_TIME}")
_DAY_FIRST = re.compile(
    r"(?!\d\.\d+\.\d\d$)(?P<day>\d\d?)[-/. ](?P<month>\d\d?(?! )|[A-Za-z]{3,9})[-/. ]"
    + _YEAR
    + _TIME
)
_MONTH_FIRST = re.compile(
    rf"(?P<month>\d\d?(?=[-/])|[A-Za-z]{{3,9}})[-/ ](?P<day>\d\d?)(?:[-/]|,? ){_YEAR}{_TIME}"
)
_CLOCK = re.compile(
    r"(?i)[ T](\d\d?)[:.](\d\d)(?:[:.](\d\d)(?:[.,](\d+))?)?"
    r" ?([AP]M)? ?(Z|UTC|[-+]\d\d(?::?\d\d)?)?"
)
_URL = re.compile(r"(?i)(?:https?://|ftp://|www\.)\S+")
_DIGIT = re.compile(r"\d")


class Reading(NamedTuple):
    kind: ValueKind
    standard: dict[str, str]  # each value that is of the kind, as `-1234.5` or `2024-01-31`


def read_values(values: Collection[str]) -> Reading:
    """What distinct values are. One in ten may be something else, such as "unknown"."""
    if _DIGIT.search("".join(values)):
        if numbers := _convert(values, _with_point) or _convert(values, _with_comma):
            fractions = any("." in number.removesuffix(".0") for number in numbers.values())
            if fractions:
                return Reading("decimal", numbers)
            return Reading("integer", {v: n.removesuffix(".0") for v, n in numbers.items()})
        if dates := _convert(values, _iso_date):
            return Reading("date", dates)
        by_day, by_month = (_convert(values, partial(_date, o)) for o in (_DAY_FIRST, _MONTH_FIRST))
        if by_day or by_month:
            undecided = len(by_day) == len(by_month) and by_day != by_month
            return Reading("date", {} if undecided else max(by_day, by_month, key=len))
    elif len(values) <= 8 and _is_boolean({value.lower() for value in values}):
        return Reading(
            "boolean", {value: value.lower() if value[1:] else value for value in values}
        )
    is_url = _convert(values, lambda value: value if _URL.fullmatch(value) else None)
    return Reading("url" if is_url else "text", {})


def is_ambiguous_number(values: Collection[str]) -> bool:
    """Whether a decimal comma would fit too, and mean other numbers: 1.234 or 1,234."""
    point, comma = _convert(values, _with_point), _convert(values, _with_comma)
    return point.keys() == comma.keys() and point != comma


def number_readings(value: str) -> tuple[str | None, str | None]:
    """What it is with a decimal point, and with a decimal comma."""
    return _with_point(value), _with_comma(value)


def date_readings(value: str) -> tuple[str | None, str | None]:
    """What it is with the day first, and with the month first. A century is never guessed.

    >>> date_readings("31.01.2020 3:05 PM")
    ('2020-01-31 15:05:00', None)
    """
    if iso := _moment(_ISO, value):
        return iso, iso
    by_day, by_month = _moment(_DAY_FIRST, value), _moment(_MONTH_FIRST, value)
    if re.search("[A-Za-z]{3}", value[:7]):  # a month's name settles it
        return by_day or by_month, by_day or by_month
    return by_day, by_month


def magnitude(kind: ValueKind, standard: str) -> float:
    """A number, or a date as days since 1970."""
    if kind == "date":
        return date.fromisoformat(standard[:10]).toordinal() - _EPOCH
    return float(standard)


def comparable(value: str) -> str:
    """The same text for values that differ only in case, spacing or needless zeros."""
    if _PLAIN.fullmatch(value):
        digits = value.lstrip("-0")
        if "." in digits:
            digits = digits.rstrip("0").rstrip(".")
        return "-" + digits if digits and value[0] == "-" else digits or "0"
    if value[4:5] == "-" and _ISO.fullmatch(value):
        return (value[:10] + " " + value[11:19]).removesuffix("00:00:00").rstrip()
    return " ".join(value.casefold().split())


def _is_boolean(values: set[str]) -> bool:
    return values <= _BOOLEANS and not values <= {"f"} and values != {"t"}  # those may be codes


def _convert(values: Collection[str], read: Callable[[str], str | None]) -> dict[str, str]:
    converted = {}
    spare = len(values) // 10
    for value in values:
        if (standard := read(value)) is not None:
            converted[value] = standard
        elif (spare := spare - 1) < 0:
            return {}
    return converted


def _with_point(value: str) -> str | None:
    if _PLAIN.fullmatch(value):
        return value
    if _EXPONENT.fullmatch(value):
        return format(Decimal(value), "f")
    value = value.strip(_CURRENCY).replace("．", ".")
    return format(Decimal(re.sub(r"[^-\d.]", "", value)), "f") if _POINT.fullmatch(value) else None


def _with_comma(value: str) -> str | None:
    value = value.strip(_CURRENCY)
    if not _COMMA.fullmatch(value) or (" " in value and "," not in value):
        return None
    return format(Decimal(re.sub(r"[^-\d,]", "", value).replace(",", ".")), "f")


def _iso_date(value: str) -> str | None:
    return _date(_ISO, value)


def _moment(order: re.Pattern[str], value: str) -> str | None:
    found = order.fullmatch(value)
    if not found or len(found["year"]) < 4 or not (day := _date(order, value)):
        return None
    if not found["time"] or not (clock := _CLOCK.fullmatch(found["time"])):
        return None if found["time"] else day
    hour, minute, second, fraction, half, zone = clock.groups("")
    if half and int(hour) > 12:
        return None
    hours = int(hour) % 12 + 12 * (half.upper() == "PM") if half else int(hour)
    zone = "+00:00" if zone.isalpha() else zone
    return f"{day[:10]} {hours:02}:{minute}:{second or '00'}{fraction and '.' + fraction}{zone}"


def _date(order: re.Pattern[str], value: str) -> str | None:
    if not (found := order.fullmatch(value)):
        return None
    year, month = int(found["year"]), found["month"].lower()
    if len(found["year"]) == 2:
        year += 2000 if year < 69 else 1900
    try:
        number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
        return date(year, number, int(found["day"])).isoformat() + (found["time"] or "")
    except ValueError:
        return None
