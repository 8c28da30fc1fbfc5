"""Value maps: which value of the source becomes which value of the target."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from sqlglot import exp

from ractgraph.errors import RactgraphError
from ractgraph.model.answers import MapAnswer
from ractgraph.model.types import NUMBERS, ColumnType

MAX_VALUES = 10_000
UNKNOWN = "?"  # in a proposed map, where a person has to choose

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_TRUTHS = dict.fromkeys(("1", "t", "true", "y", "yes"), True) | dict.fromkeys(
    ("0", "f", "false", "n", "no"), False
)
_PAIR = re.compile(r"(?s)('(?:[^']|'')*'|[^=]*)=(.*)")
_ALIKE = 80  # of 100


@dataclass(frozen=True)
class ValueMap:
    """NULL stays NULL, unless it is among the `pairs`."""

    pairs: tuple[tuple[str | None, str | None], ...]
    otherwise: tuple[str | None] | None  # None: a value that the map lacks is a fault

    @classmethod
    def of(cls, answer: MapAnswer) -> "ValueMap | None":
        if not answer.values:
            return None
        pairs = tuple((value_of(old), value_of(new)) for old, new in answer.values.items())
        return cls(pairs, None if answer.otherwise is None else (value_of(answer.otherwise),))

    @property
    def results(self) -> list[str | None]:
        return [*(new for _, new in self.pairs), *(self.otherwise or ())]


def value_of(word: str) -> str | None:
    """`NULL` gives None, and `'NULL'` gives NULL."""
    if word.upper() == "NULL":
        return None
    is_quoted = len(word) > 1 and word[0] == word[-1] == "'"
    return word[1:-1].replace("''", "'") if is_quoted else word


def word_for(value: str | None) -> str:
    if value is None:
        return "NULL"
    is_plain = value_of(value) == value != UNKNOWN and value == value.strip() and "=" not in value
    return value if value and is_plain else "'" + value.replace("'", "''") + "'"


def read_pairs(typed: Iterable[str]) -> dict[str, str]:
    """From `A=active` or `'a=b'=NULL`."""
    pairs: dict[str, str] = {}
    for text in typed:
        if not (found := _PAIR.fullmatch(text)):
            raise RactgraphError(f"--value {text} lacks its new value. Write FROM=TO.")
        if pairs.setdefault(found[1], found[2]) != found[2]:
            raise RactgraphError(f"--value gives {found[1]} two new values. Choose one.")
    return pairs


def tidied(values: Mapping[str, str]) -> dict[str, str]:
    """Each value has one spelling, so that a later word for it replaces the earlier one."""
    if len(values) > MAX_VALUES:
        raise RactgraphError(
            f"A value map holds at most {MAX_VALUES:,} values. Put more in a table of the source."
        )
    if undecided := [old for old, new in values.items() if new == UNKNOWN]:
        raise RactgraphError(f"Put a value in place of the {UNKNOWN} after {undecided[0]}=.")
    return {word_for(value_of(old)): word_for(value_of(new)) for old, new in values.items()}


def constant(value: str | None, type_: ColumnType) -> exp.Expr:
    """A text, where it is no value of the type: the database then refuses it."""
    if value is None:
        return exp.Null()
    if type_.family in NUMBERS and _NUMBER.fullmatch(value):
        return exp.Literal.number(value)
    if type_.family == "boolean" and value.lower() in _TRUTHS:
        return exp.Boolean(this=_TRUTHS[value.lower()])
    return exp.Literal.string(value)


def is_of(value: str | None, type_: ColumnType) -> bool:
    """False for a word where a number or a truth belongs."""
    is_typed = type_.certain and type_.family in (*NUMBERS, "boolean")
    return not (is_typed and constant(value, type_).is_string)


def proposed(values: Iterable[str], choices: Mapping[str, str]) -> list[str]:
    """`FROM=TO` for each value. `choices` has the value to write for each label.

    >>> proposed(["A", "CLOSED", "x"], {"active": "1", "closed": "2"})
    ['A=1', 'CLOSED=2', 'x=?']
    """
    from rapidfuzz.fuzz import ratio
    from rapidfuzz.utils import default_process as plain

    def choose(value: str) -> str:
        own = plain(value)
        for fits in (
            lambda label: value in (label, choices[label]),
            lambda label: own == plain(label),
            lambda label: own and plain(label).startswith(own),
            lambda label: own == "".join(word[0] for word in plain(label).split()),
            lambda label: ratio(own, plain(label)) >= _ALIKE,
        ):
            if len(found := {choices[label] for label in filter(fits, choices)}) == 1:
                return word_for(found.pop())
        return UNKNOWN

    return [f"{word_for(value)}={choose(value)}" for value in values]
