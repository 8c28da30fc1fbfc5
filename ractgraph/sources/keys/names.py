"""What the names of tables and columns say about keys, by the conventions that people follow."""

import re
from functools import lru_cache
from typing import NamedTuple

from ractgraph.model.schema import Table
from ractgraph.model.words import singular_forms, split_name

# An identifier is made up for the purpose, so one such ending may stand for another.
IDENTIFIERS = ("id", "key", "sk", "fk", "pk", "uuid", "guid", "ref")
COMMON_WORDS = ("name", "title", "type", "date", "value", "version")  # of unrelated columns
SHORTEST_GLUED = 4
_ENDINGS = (*IDENTIFIERS, "code", "cd", "number", "num", "nbr", "no", "nr")
_GLUED_ENDING = re.compile(r"(.{2,}?)(uuid|guid|id|key|code|number|num|nbr|no|nr)")
_LEADING = ("id", "fk", "pk", "cod", "cd")  # id_cliente, fk_customer
_TABLE_PREFIXES = {
    "tbl", "table", "dim", "fact", "fct", "stg", "src", "raw", "ref", "lkp", "lookup", "mst", "hub",
}  # fmt: skip
_TABLE_SUFFIXES = {
    "tbl", "table", "t", "d", "dim", "dimension", "fact", "lkp", "lookup", "ref", "master", "mst",
    "header", "hdr", "data", "dataset", "list",
}  # fmt: skip
_RECORDS = {
    "log", "history", "audit", "event", "error", "report", "stat", "statistic", "metric", "setting",
    "config", "option", "preference", "meta", "attribute", "property", "translation", "timeseries",
}  # fmt: skip
OTHER_SYSTEMS = ("external", "ext", "legacy", "remote")
_GLUED_AFFIXES = re.compile(r"(?:tbl|dim(?!ens)|fact(?!or|ur))?(.{3,}?)(?:header|master)?")


class KeyName(NamedTuple):
    """`BillToAddressID` has the words bill, to and address, and the ending id."""

    words: tuple[str, ...]
    stem: str  # the words, joined
    ending: str  # empty where the name doesn't look like a key's

    @property
    def whole(self) -> str:
        return self.stem + self.ending


@lru_cache(maxsize=1 << 16)
def key_name(words: tuple[str, ...]) -> KeyName:
    ending = ""
    numbered = len(words) > 1 and words[-1].isdigit()  # team_id_1 and team_id_2
    *first, last = (words[:-1] if numbered else words) or ("",)
    if len(first) > 1 and first[0] in ("fk", "pk") and last in _ENDINGS:
        del first[0]
    if last in _ENDINGS:
        words, ending = tuple(first), last
    elif first and first[0] in _LEADING:
        words, ending = (*first[1:], last), "code" if first[0].startswith("c") else "id"
    elif glued := _GLUED_ENDING.fullmatch(last):
        words, ending = (*first, glued[1]), glued[2]
    if ending == "id" and words == ("row",):  # row_id says no more than id
        words = ()
    return KeyName(words, "".join(words), ending)


def column_names(table: Table) -> list[KeyName]:
    """The columns' names, without a short prefix that they all share, as in c_custkey."""
    names = [split_name(column.name) for column in table.columns]
    prefix = names[0][:1]
    shared = len(names) > 1 and all(len(name) > 1 and name[:1] == prefix for name in names)
    # In emp_id, emp_name the prefix is all that tells this table's key from another's.
    if shared and len(prefix[0]) <= 3:
        names = [n if len(n) == 2 and n[1] in _ENDINGS else n[1:] for n in names]
    return [key_name(name) for name in names]


def table_words(name: str) -> tuple[str, ...]:
    """What a table holds, without the marks of its kind: `dim_customers` gives customers."""
    words = split_name(name) or (name,)
    while len(words) > 1 and (len(words[0]) <= 2 or words[0] in _TABLE_PREFIXES):
        words = words[1:]
    while len(words) > 1 and words[-1] in _TABLE_SUFFIXES:
        words = words[:-1]
    glued = _GLUED_AFFIXES.fullmatch(words[0]) if len(words) == 1 else None
    return (glued[1],) if glued else words


def nouns(words: tuple[str, ...]) -> list[str]:
    """How a column's name may spell a table with these words."""
    return ["".join(words[:-1]) + last for last in (*singular_forms(words[-1]), words[-1])]


def holds_records(words: tuple[str, ...]) -> bool:
    """Whether a table so called has many rows about each thing, as a log or settings do."""
    return not _RECORDS.isdisjoint(nouns(words[-1:]))


def tails(name: KeyName) -> list[str]:
    """The stem without its first words. A name in one case and piece may split anywhere."""
    tails = ["".join(name.words[start:]) for start in range(1, len(name.words))]
    if len(name.words) == 1:
        tails = [name.stem[start:] for start in range(2, len(name.stem) - SHORTEST_GLUED + 1)]
    return tails


def abbreviates(short: str, long: str) -> bool:
    """Whether `dept` is `department` with letters left out."""
    letters = iter(long)
    return len(short) > 1 and short[0] == long[0] and all(letter in letters for letter in short)
