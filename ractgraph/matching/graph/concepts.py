"""Things that databases of every kind store, told from the words of a column's name."""

import math
import re
from functools import cache

import numpy as np

from ractgraph.model.schema import Column
from ractgraph.model.types import MOMENTS, YEAR, Family
from ractgraph.model.words import Words

# The first that fits is the column's concept.
_CONCEPTS = {
    "given": r"(first|given|christian) name|fore ?name",
    "family": r"(last|family) name|sur ?name",
    "middle": r"middle (name|initial)",
    "email": r"\be ?mail\b",
    "url": r"\b(url|uri|web|website|homepage|webpage)\b",
    "network": r"\b(ip|mac|network) address",
    "fax": r"\bfax\b",
    "phone": r"\b(phone|mobile)\b",
    "postal": r"\b(postal|post code)\b",
    "key": r"\b(id|key)$",
    "street": r"\bstreet\b|address (line|\d)",
    "city": r"\b(city|town|locality)\b",
    "state": r"\b(state|province|county|district|region)\b",
    "country": r"\b(country|nation)\b",
    "address": r"\baddress$",
    "latitude": r"\blatitude\b",
    "longitude": r"\blongitude\b",
    "gender": r"\b(gender|sex)\b",
    "year": r"\byear\b",
    "month": r"\bmonth\b",
    "moment": r"\b(date|time|timestamp)\b|ed (at|on)$",
    "day": r"\bday\b",
    "flag": r"^(is|has) |\b(flag|indicator)$",
    "status": r"\bstatus\b",
    "ratio": r"\b(percent|percentage|ratio)\b",
    "quantity": r"\b(quantity|count)\b|number of",
    "money": r"\b(price|cost|amount|fee|charge|salary|balance|total|fare|wage)\b",
    "image": r"\b(image|photo|picture|logo)$",
    "note": r"\b(description|comment|note|remark|detail|summary)$",
    "kind": r"\b(type|category|kind|class)$",
    "code": r"\b(code|number|reference)$",
    "name": r"\b(name|title)\b",
}
CONCEPTS = ("", *_CONCEPTS)
# These leave open what a column holds. The others, such as `email` or `city`, leave no doubt.
_VAGUE = ("", "key", "status", "ratio", "quantity", "money", "note", "kind", "code", "name", "flag")
IS_PARTICULAR = ~np.isin(CONCEPTS, _VAGUE)
_BY_MASKING = {"email": "email", "phone": "phone", "address": "address", "person": "name"}
PARTS = {
    "name": ("given", "family", "middle"),
    "address": ("street", "city", "state", "postal", "country"),
    "moment": ("year", "month", "day"),
}

# Words for the form of a value, which leave open what it is about.
FORM_WORDS = tuple(
    "id key number code reference name date time timestamp year month day of at on value".split()  # noqa: SIM905
)
PEOPLE = "person customer employee member user author contact student full"
BEGINNINGS = "start begin from opening first in arrival"
ENDINGS = "end finish until closing last out departure"
THINGS = "product place company category document event store file item"

_OPPOSITES = (
    ("start begin from opening first effective", "end finish through until closing last expiry"),
    ("minimum low lower lowest", "maximum high upper highest"),
    ("created creation inserted added", "updated update modified changed edited"),
    ("birth born", "death died"),
    ("origin source departure sender", "destination target arrival recipient"),
    ("planned scheduled expected estimated required due", "actual completed"),
    ("net excluding", "gross including"),
    ("debit", "credit"),
    ("old previous", "new next"),
    ("bill billing invoice", "ship shipping deliver delivery"),
    ("buyer customer buy", "seller supplier vendor sell"),
)
_POLES = {
    word: (axis, sign)
    for axis, poles in enumerate(_OPPOSITES)
    for sign, words in zip((1, -1), poles, strict=True)
    for word in words.split()
}

# The families of types that matter to a match. "number" is "real" or "integer".
FAMILIES = ("", "time", "flag", "real", "integer", "number", "binary", "text")
_COARSE: dict[Family | None, str] = {
    **dict.fromkeys(MOMENTS, "time"),
    "boolean": "flag",
    "float": "real",
    "integer": "integer",
    "binary": "binary",
}
_UNIX_SECONDS = 2**28, 2**32  # 1978 to 2106; a masked range is only known to powers of two
_KINDS = {"date": "time", "boolean": "flag", "decimal": "real", "integer": "integer"}


@cache
def _first_fit(text: str) -> str:
    return next((name for name, pattern in _CONCEPTS.items() if re.search(pattern, text)), "")


def concept(words: Words, table: Words, column: Column) -> int:
    found = _first_fit(" ".join(words)) or _BY_MASKING.get(column.masked or "", "")
    if found == "name" and (place := _first_fit(table[-1])) in PARTS["address"]:
        found = place  # the name in a table of cities is a city
    return CONCEPTS.index(found or ("moment" if FAMILIES[family(words, column)] == "time" else ""))


def holds_unix_times(words: Words, column: Column) -> bool:
    """Whole seconds or milliseconds since 1970, among which 0 may stand for never."""
    profile = column.profile
    if not profile or profile.kind != "integer" or not profile.maximum or not profile.deviation:
        return False
    unit = 1000 if profile.maximum > _UNIX_SECONDS[1] else 1
    seconds = [end / unit for end in (profile.minimum, profile.maximum) if end]
    in_range = all(_UNIX_SECONDS[0] <= end <= _UNIX_SECONDS[1] for end in seconds)
    return in_range and _first_fit(" ".join(words)) in ("", "moment", "day", "note", "status")


def family(words: Words, column: Column) -> int:
    """The declared type's, unless the values or the name say more."""
    found, profile = _declared_family(column), column.profile
    if profile and found in ("", "number", "text"):
        seen = _KINDS.get(profile.kind, "text")
        found = found if (found, seen) == ("text", "integer") else seen
    said = _first_fit(" ".join(words))
    if holds_unix_times(words, column):
        found = "time"
    elif found == "integer" and profile and (profile.minimum, profile.maximum) == (0, 1):
        found = "flag" if said not in ("key", "quantity") else found
    elif found in ("integer", "text") and not profile:
        found = {"moment": "time", "flag": "flag"}.get(said, found)
    return FAMILIES.index(found)


def _declared_family(column: Column) -> str:
    type_ = column.parsed_type
    if type_._replace(certain=True) == YEAR:
        return "time"
    if type_.family == "decimal":  # a bare NUMBER may be either
        return "integer" if type_.whole else "number" if type_.scale == math.inf else "real"
    return _COARSE.get(type_.family, "text" if column.type else "")


def poles(names: list[Words]) -> np.ndarray:
    """For each name and each pair of opposites: 1, -1, or 0 where it takes neither side."""
    found = np.zeros((len(names), len(_OPPOSITES)), np.float32)
    for row, words in enumerate(names):
        for axis, sign in (_POLES[word] for word in words if word in _POLES):
            found[row, axis] += sign
    return np.sign(found)
