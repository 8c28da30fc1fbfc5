"""From a name to its words, and from a plural to its singular. All packages split names here."""

import gzip
import re
from functools import cache
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

Words = tuple[str, ...]

_ENGLISH_WORDS = 80_000
_RUN = re.compile(r"[^\W\d_]+|\d+")
# After an acronym, a word has three letters or is a usual short one: `XMLPath` and `CUSTId` are
# two words, while `IDs` and `IPv4` start no new one.
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2}|Id|No|Nr|Cd|At|By|In|Of|On|To)")
_IRREGULAR = {
    "people": "person", "children": "child", "men": "man", "women": "woman", "indices": "index",
    "criteria": "criterion", "analyses": "analysis", "diagnoses": "diagnosis", "quizzes": "quiz",
    "ids": "id",
}  # fmt: skip
_PLURAL_ENDINGS = ("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe")
_ONLY_LOOK_PLURAL = "us", "is", "news"


def split_name(name: str) -> Words:
    """Its words in lower case, cut at separators, digits and humps.

    >>> split_name("XMLPath_userIDs2")
    ('xml', 'path', 'user', 'ids', '2')
    """
    return tuple([word.lower() for run in _RUN.findall(name) for word in _at_humps(run)])


def _at_humps(run: str) -> list[str]:
    if run.isascii():
        return _HUMP.split(run)
    cases = "".join(
        c if c.isascii() else "A" if c.isupper() else "a" if c.islower() else " " for c in run
    )
    cuts = [0, *(hump.start() for hump in _HUMP.finditer(cases)), len(run)]
    return [run[start:end] for start, end in pairwise(cuts)]


def singular_forms(noun: str) -> list[str]:
    """Each form that its singular may have, for looking up among names. Most are no words.

    >>> singular_forms("cities")
    ['citie', 'citi', 'city']
    """
    regular = [
        noun.removesuffix(plural) + ending
        for plural, ending in _PLURAL_ENDINGS
        if noun.endswith(plural) and len(noun) > len(plural) + 1 and not noun.endswith("ss")
    ]
    return list(dict.fromkeys([_IRREGULAR[noun], *regular])) if noun in _IRREGULAR else regular


def singular(word: str) -> str:
    """The longest of `singular_forms` that is English, or else the word.

    >>> [singular(word) for word in ("cities", "addresses", "people", "status")]
    ['city', 'address', 'person', 'status']
    """
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if len(word) <= 3 or word.endswith(_ONLY_LOOK_PLURAL):
        return word
    ranks = english()
    known = [form for form in singular_forms(word) if form in ranks]
    return min(known, key=lambda form: (-len(form), ranks[form]), default=word)


@cache
def english() -> dict[str, int]:
    """Words by frequency. Only wordninja's list is read: importing it takes five times as long."""
    spec = find_spec("wordninja")
    assert spec and spec.origin
    with gzip.open(Path(spec.origin).with_suffix("") / "wordninja_words.txt.gz", "rt") as file:
        words = file.read(10 * _ENGLISH_WORDS).split()[:_ENGLISH_WORDS]
    return dict(zip(words, range(len(words)), strict=True))
