"""From the names that programmers give to the words that they meant: `ACCTNO`, account number."""

import gzip
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from ractgraph.model.schema import Column, Schema, Table

Words = tuple[str, ...]

_ENGLISH_WORDS = 80_000
_COMMON = 20_000  # a word that ranks above this is taken at face value
_LONGEST_PIECE = 20
_MOST_WORDS = 12
_UNKNOWN = 14.5  # the least that a piece costs which is no word
_PROSE = 300  # characters of a description that may explain an abbreviation
_RUN = re.compile(r"[^\W\d_]+|\d+")
_HUMP = re.compile(r"(?<=[a-zß-ÿ])(?=[A-ZÀ-Þ])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_SHORT_WORDS = frozenset(("id", "of", "to", "by", "at", "is", "on", "in", "up"))
_TABLE_NOISE = frozenset(("tbl", "tb", "t", "dim", "fact", "fct", "stg"))
STOP_WORDS = frozenset(
    "a an and are as at be by for has in is it of on or that the this to was which with".split()  # noqa: SIM905
)


def _lines(file: str) -> list[str]:
    return Path(__file__).with_name(file).read_text("utf-8").splitlines()


@cache
def abbreviations() -> dict[str, Words]:
    entries = (line.split(":") for line in _lines("abbreviations.txt"))
    return {short: tuple(full.split()) for shorts, full in entries for short in shorts.split()}


@cache
def synonyms() -> dict[str, list[Words]]:
    """The groups of near synonyms that a word is in."""
    groups = defaultdict(list)
    for line in _lines("synonyms.txt"):
        for word in line.split():
            groups[word].append(tuple(line.split()))
    return dict(groups)


@cache
def english() -> dict[str, int]:
    """Words by frequency. Only wordninja's list is read: importing it takes five times as long."""
    spec = find_spec("wordninja")
    assert spec and spec.origin
    with gzip.open(Path(spec.origin).with_suffix("") / "wordninja_words.txt.gz", "rt") as file:
        words = file.read(10 * _ENGLISH_WORDS).split()[:_ENGLISH_WORDS]
    return dict(zip(words, range(len(words)), strict=True))


def tokens(text: str) -> list[str]:
    return [part.lower() for run in _RUN.findall(text) for part in _HUMP.split(run)]


def singular(word: str) -> str:
    ranks = english()
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is", "news")):
        forms = [word[:-1], word.removesuffix("es"), word.removesuffix("ies") + "y"]
        known = [form for form in forms if form != word and form in ranks]
        return min(known, key=lambda form: (-len(form), ranks[form]), default=word)
    return word


def _prose(description: str | None) -> list[str]:
    return _RUN.findall(description[:_PROSE].lower()) if description else []


def _is_common(word: str) -> bool:
    # Short strings rank high as initials of something else.
    limit = _COMMON if len(word) > 4 else _COMMON // (2 if len(word) == 4 else 4)
    return english().get(word, math.inf) < limit or word in synonyms()


def _shortens(short: str, word: str) -> bool:
    """As `cust` and `cstmr` do `customer`."""
    if len(short) >= len(word) or short[0] != word[0]:
        return False
    if word.startswith(short):
        return len(short) > 2
    letters = iter(word)
    few_vowels = sum(map(short[1:].count, "aeiou")) <= len(short) // 4
    return few_vowels and 3 * len(short) >= len(word) and all(c in letters for c in short)


class Lexicon:
    """English, usual abbreviations, and the words that the schemas spell out somewhere."""

    def __init__(self, schemas: Iterable[Schema]) -> None:
        tables = [table for schema in schemas for table in schema.tables]
        items: list[Table | Column] = [*tables, *(c for table in tables for c in table.columns)]
        self._used = Counter(token for item in items for token in tokens(item.name))
        prose = {item.description or "" for item in items}
        written = set(_RUN.findall(" ".join(text[:_PROSE] for text in prose).lower()))
        self._familiar = (written | self._used.keys()) & english().keys() | synonyms().keys()
        self._stems: set[str] = set()
        self._split = cache(self._pieces)
        table_words = {
            word for t in tables for token in tokens(t.name) for word in self._split(token)
        }
        self._stems = {w[:n] for w in table_words if _is_common(w) for n in range(3, len(w))}
        self._split.cache_clear()
        spelled: Counter[str] = Counter()
        for token, count in self._used.items():
            spelled.update({singular(w): count for w in self._split(token) if _is_common(w)})
        self._by_initial = defaultdict(list)
        for word in sorted(spelled, key=lambda word: (-spelled[word], word)):
            self._by_initial[word[0]].append(word)
        self._spelled_out = cache(self._search)

    def table(self, table: Table) -> Words:
        return self.name(table.name, _prose(table.description), _TABLE_NOISE)

    def columns(self, table: Table) -> list[Words]:
        """Without a prefix that all of them have."""
        own = self.table(table)
        firsts = Counter(first for c in table.columns for first in tokens(c.name)[:1])
        prefixes = {
            first
            for first, count in firsts.items()
            if count >= max(2, 0.9 * len(table.columns))
            and (len(first) < 3 or not _is_common(first))
        }
        return [
            self.name(column.name, [*_prose(column.description), *own], prefixes)
            for column in table.columns
        ]

    def name(self, name: str, context: Sequence[str] = (), noise: Iterable[str] = ()) -> Words:
        """`context` holds words that its abbreviations may stand for."""
        found = tokens(name)
        if len(found) > 1 and found[0] in noise:
            del found[0]
        words = [w for token in found for p in self._split(token) for w in self._expand(p, context)]
        distinct = dict.fromkeys(map(singular, words))
        return tuple(distinct)[-_MOST_WORDS:] or (name,)

    def _expand(self, piece: str, context: Sequence[str]) -> Words:
        if piece in abbreviations():
            return abbreviations()[piece]
        if len(piece) < 2 or piece in _SHORT_WORDS or piece.isdigit() or _is_common(piece):
            return (piece,)
        if piece in english() and len(piece) > 5:
            return (piece,)
        initials = "".join(word[0] for word in context)
        if len(piece) > 2 and (start := initials.find(piece)) >= 0:
            return tuple(context[start : start + len(piece)])
        near = (w for w in context if _shortens(piece, w) and w in english() and w != piece + "s")
        return (next(near, None) or self._spelled_out(piece),)

    def _search(self, piece: str) -> str:
        if len(piece) < 3 or english().get(piece, math.inf) < _COMMON // 2:
            return piece
        return next((word for word in self._by_initial[piece[0]] if _shortens(piece, word)), piece)

    def _cost(self, piece: str) -> float:
        """About minus the logarithm of how likely a name is to hold this piece."""
        if piece in _SHORT_WORDS:
            return 4.5 if piece == "id" else 10
        if piece in abbreviations():
            return 9 if len(piece) > 2 else 11
        rank = english().get(piece, math.inf)
        if len(piece) > 3 and (piece in self._familiar or singular(piece) in self._familiar):
            return 8
        if len(piece) == 3 and piece in synonyms():
            return 8
        if len(piece) > 2 and rank < math.inf and (len(piece) > 4 or _is_common(piece)):
            return math.log(rank + 1000) + 2.5
        return 11 if piece in self._stems else max(_UNKNOWN, 10 + 2.5 * len(piece))

    def _pieces(self, token: str) -> Words:
        """The likeliest way to cut words that were run together."""
        whole = token in abbreviations() or _is_common(token)
        if whole or not 4 < len(token) < 64 or not token.isascii() or token.isdigit():
            return (token,)
        best: list[tuple[float, Words]] = [(0, ())]
        for end in range(1, len(token) + 1):
            options = (
                (best[start][0] + self._cost(token[start:end]), start)
                for start in range(max(0, end - _LONGEST_PIECE), end)
            )
            cost, start = min(options)
            best.append((cost, (*best[start][1], token[start:end])))
        pieces = best[-1][1]
        costs = list(map(self._cost, pieces))
        # Beside a piece that means nothing, a rare word is there by chance: `fo` and `rename`.
        chance = any(
            p in english() and 11 < c < _UNKNOWN for p, c in zip(pieces, costs, strict=True)
        )
        return (token,) if chance and max(costs) >= _UNKNOWN else pieces
