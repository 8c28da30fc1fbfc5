"""From the names that programmers give to the words that they meant: `ACCTNO`, account number."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from ractgraph.model.schema import Column, Schema, Table
from ractgraph.model.words import Words, english, singular, split_name

_COMMON = 20_000  # a word that ranks above this is taken at face value
_LONGEST_PIECE = 20
_MOST_WORDS = 12
_PROSE = 300  # characters of a description that may explain an abbreviation
_PROSE_WORD = re.compile(r"[^\W\d_]+|\d+")
_SHORT_WORDS = frozenset(("id", "of", "to", "by", "at", "is", "on", "in", "up"))
_TABLE_NOISE = frozenset(("tbl", "tb", "t", "dim", "fact", "fct", "stg"))
# What a piece of a name costs: about minus the logarithm of how likely a name is to hold it.
_COST_OF_ID = 4.5
_COST_OF_FAMILIAR = 8  # a word that the schemas use elsewhere
_COST_OF_ABBREVIATION = 9
_COST_OF_SHORT_WORD = 10
_COST_OF_GUESS = 11  # an abbreviation of two letters, or the start of a table's name
_COST_OF_NO_WORD = 14.5  # at the least
_COST_PER_LETTER = 2.5  # of no word
_COST_PER_WORD, _RANK_OFFSET = 2.5, 1000  # any other English word costs by its rank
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


def _prose(description: str | None) -> list[str]:
    return _PROSE_WORD.findall(description[:_PROSE].lower()) if description else []


def is_common(word: str) -> bool:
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
        self._used = Counter(token for item in items for token in split_name(item.name))
        prose = {item.description or "" for item in items}
        written = set(_PROSE_WORD.findall(" ".join(text[:_PROSE] for text in prose).lower()))
        self._familiar = (written | self._used.keys()) & english().keys() | synonyms().keys()
        self._stems: set[str] = set()
        self._split = cache(self._pieces)
        table_words = {
            word for t in tables for token in split_name(t.name) for word in self._split(token)
        }
        self._stems = {w[:n] for w in table_words if is_common(w) for n in range(3, len(w))}
        self._split.cache_clear()
        spelled: Counter[str] = Counter()
        for token, count in self._used.items():
            spelled.update({singular(w): count for w in self._split(token) if is_common(w)})
        self._by_initial = defaultdict(list)
        for word in sorted(spelled, key=lambda word: (-spelled[word], word)):
            self._by_initial[word[0]].append(word)
        self._spelled_out = cache(self._search)

    def table(self, table: Table) -> Words:
        return self.name(table.name, _prose(table.description), _TABLE_NOISE)

    def columns(self, table: Table) -> list[Words]:
        """Without a prefix that all of them have."""
        own = self.table(table)
        firsts = Counter(first for c in table.columns for first in split_name(c.name)[:1])
        prefixes = {
            first
            for first, count in firsts.items()
            if count >= max(2, 0.9 * len(table.columns))
            and (len(first) < 3 or not is_common(first))
        }
        return [
            self.name(column.name, [*_prose(column.description), *own], prefixes)
            for column in table.columns
        ]

    def name(self, name: str, context: Sequence[str] = (), noise: Iterable[str] = ()) -> Words:
        """`context` holds words that its abbreviations may stand for."""
        found = split_name(name)
        if len(found) > 1 and found[0] in noise:
            found = found[1:]
        words = [w for token in found for p in self._split(token) for w in self._expand(p, context)]
        distinct = dict.fromkeys(map(singular, words))
        return tuple(distinct)[-_MOST_WORDS:] or (name,)

    def _expand(self, piece: str, context: Sequence[str]) -> Words:
        """`qty` is listed; `eta` has the initials of words in the context; `wrhs` shortens one."""
        if piece in abbreviations():
            return abbreviations()[piece]
        if len(piece) < 2 or piece in _SHORT_WORDS or piece.isdigit() or is_common(piece):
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
        if piece in _SHORT_WORDS:
            return _COST_OF_ID if piece == "id" else _COST_OF_SHORT_WORD
        if piece in abbreviations():
            return _COST_OF_ABBREVIATION if len(piece) > 2 else _COST_OF_GUESS
        rank = english().get(piece, math.inf)
        if len(piece) > 3 and (piece in self._familiar or singular(piece) in self._familiar):
            return _COST_OF_FAMILIAR
        if len(piece) == 3 and piece in synonyms():
            return _COST_OF_FAMILIAR
        if len(piece) > 2 and rank < math.inf and (len(piece) > 4 or is_common(piece)):
            return math.log(rank + _RANK_OFFSET) + _COST_PER_WORD
        if piece in self._stems:
            return _COST_OF_GUESS
        return max(_COST_OF_NO_WORD, _COST_OF_SHORT_WORD + _COST_PER_LETTER * len(piece))

    def _pieces(self, token: str) -> Words:
        """The cheapest way to cut words that were run together: `postalcode`, postal code."""
        whole = token in abbreviations() or is_common(token)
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
            p in english() and _COST_OF_GUESS < c < _COST_OF_NO_WORD
            for p, c in zip(pieces, costs, strict=True)
        )
        return (token,) if chance and max(costs) >= _COST_OF_NO_WORD else pieces
