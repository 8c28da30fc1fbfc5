"""The conventions of one fabricated schema: how names are spelled and what gets written down."""

import re
from collections import defaultdict
from functools import cache
from random import Random

from ractgraph.matching.encoding.lexicon import abbreviations

_TYPES = {
    "INTEGER": ("id", "count", "year", "month", "day"),
    "DECIMAL(10,2)": ("money", "real", "percent"),
    "BOOLEAN": ("flag",),
    "DATE": ("date",),
    "TIMESTAMP": ("time",),
}


@cache
def _short_forms() -> dict[str, list[str]]:
    forms = defaultdict(list)
    for short, words in abbreviations().items():
        forms[" ".join(words)].append(short)
    return dict(forms)


class Style:
    def __init__(self, random: Random) -> None:
        self.random = random
        choice = random.choice
        self.case = choice(["snake", "snake", "snake", "camel", "camel", "joined"])
        self.abbreviate = choice([0, 0, 0, 0.3, 0.7])
        self.mangle = choice([0] * 9 + [0.1, 0.2, 0.6])
        self.qualify = choice([0, 0.1, 0.3, 0.7])
        self.initials = self.chance(0.1)
        self.plural = self.chance(0.4)
        self.key_words = choice([["id"], ["id"], ["id"], ["key"], ["number", "code", "id"]])
        self.bare_key = self.chance(0.3)
        self.bare_links = self.chance(0.1)
        self.nested = self.chance(0.12)
        self.declares_keys = not self.nested and self.chance(0.8)
        self.types = choice(["exact"] * 4 + ["coarse", "coarse", "none"])
        self.describes = choice([0, 0, 0, 0.5, 1, 1])
        self.rows = choice([0, 0, 0, 5, 20, 60])
        # Two designers must not both copy a world's descriptions, or equal texts give it away.
        self.writes_prose = False
        self.unix_times = self.chance(0.15)
        self._mangled: dict[str, str] = {}

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def spell(self, name: str) -> str:
        words = [self._shorten(word) for word in name.split()]
        if self.case == "camel":
            return "".join(word.title() for word in words)
        return "_".join(words) if self.case == "snake" else "".join(words).upper()

    def type(self, kind: str) -> str:
        kind = "count" if self.unix_times and kind in ("time", "flag") else kind
        exact = next((name for name, kinds in _TYPES.items() if kind in kinds), "VARCHAR(80)")
        coarse = {"I": "NUMBER", "B": "CHAR(1)", "T": "DATE"}.get(exact[0], exact)
        return {"exact": exact, "coarse": coarse.replace("DECIMAL(10,2)", "NUMBER")}.get(
            self.types, ""
        )

    def _shorten(self, word: str) -> str:
        if word not in self._mangled:
            short = word
            if word in _short_forms() and word != "id" and self.chance(self.abbreviate):
                short = self.random.choice(_short_forms()[word])
            elif len(word) > 4 and self.chance(self.mangle):
                consonants = word[0] + re.sub("[aeiou]", "", word[1:])
                short = self.random.choice([word[:3], word[:4], word[:5], consonants, consonants])
            self._mangled[word] = short
        return self._mangled[word]
