"""Where a name is only a code, the start of its description stands in for it."""

import re
from collections import Counter
from collections.abc import Collection
from typing import TypeVar

from ractgraph.matching.encoding.lexicon import abbreviations, is_common
from ractgraph.model.schema import MAX_NAME_LENGTH, Column, Schema, Table
from ractgraph.model.words import english, singular, split_name

_Named = TypeVar("_Named", Table, Column)
_Thing = TypeVar("_Thing")

_CLAUSE_END = re.compile(r"(?<=\w{3})\.\s+(?=[A-Z])|[:;]\s|\s[-–—|(]|\n")
_LONGEST_LABEL = 10  # words
_RUN_TOGETHER = 7  # letters, from which an unknown word is taken for several known ones
_SERIES = 0.3  # of the names: so many that differ in a number alone are `field1`, `field2`
_MOSTLY = 0.5


def with_labels(schema: Schema) -> Schema:
    """`ORT01`, described as "City: where it is based", becomes `City`, "where it is based".

    The result is for reading only: its keys still name the columns as they were.
    """
    columns = iter(_labelled(schema.columns()))
    tables = [
        table.model_copy(update={"columns": [next(columns) for _ in table.columns]})
        for table in _labelled(schema.tables)
    ]
    return schema.model_copy(update={"tables": tables})


def _labelled(items: list[_Named]) -> list[_Named]:
    described = {item.name: _letters(item.name) for item in items if item.description}
    series = _usual(described.values())
    telling = {name: sum(map(_is_telling, words)) for name, words in described.items()}
    codes = {name for name, words in described.items() if words in series or not telling[name]}
    if len(codes) >= _MOSTLY * len(described):
        # Among codes, a lone word is one by chance: `LAND1` holds a country.
        codes |= {name for name in described if telling[name] < 2}
    else:
        # Among words, several pieces are abbreviations: `wlb_ew_deg`.
        codes = {name for name in codes if len(described[name]) < 2}
    texts = [item.description or "" for item in items if item.name in codes]
    headings = _usual([_CLAUSE_END.split(text)[0] for text in texts])
    return [_relabelled(item, headings) if item.name in codes else item for item in items]


def _usual(things: Collection[_Thing]) -> set[_Thing]:
    return {t for t, count in Counter(things).items() if count > max(2, _SERIES * len(things))}


def _letters(name: str) -> tuple[str, ...]:
    return tuple(word for word in split_name(name) if not word.isdigit())


def _is_telling(word: str) -> bool:
    if len(word) < 3 or not word.isascii():
        return word == "id" or not word.isascii()
    is_long = len(word) >= _RUN_TOGETHER and sum(map(word.count, "aeiouy")) > 1
    is_known = word in abbreviations() or is_common(word) or is_common(singular(word))
    return is_long or is_known or (len(word) > 4 and word in english())


def _relabelled(item: _Named, headings: set[str]) -> _Named:
    """A description may start with a code too, or with a heading that many others have."""
    text = item.description or ""
    label, *rest = _CLAUSE_END.split(text, maxsplit=1)
    if rest and (label in headings or not any(map(_is_telling, _letters(label)))):
        text = rest[0]
        label, *rest = _CLAUSE_END.split(text, maxsplit=1)
    if not _letters(label):
        return item
    words = label.split()
    remainder = text if len(words) > _LONGEST_LABEL else "".join(rest)
    name = " ".join(words[:_LONGEST_LABEL])[:MAX_NAME_LENGTH]
    return item.model_copy(update={"name": name, "description": remainder or None})
