"""Vectors for names and descriptions, at a cost that stays bounded as schemas grow."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ractgraph.matching.arrays import Floats, Indices, sum_rows, unit
from ractgraph.matching.encoding.lexicon import STOP_WORDS, synonyms
from ractgraph.model.words import Words

Embed = Callable[[Sequence[str]], Floats]

# Past this many words in one kind of text, each word is encoded once and the vectors are summed.
_WORD_BUDGET = 25_000
_MOST_PROSE_WORDS = 6000
_OWN_WEIGHT = 0.8  # of a word's own vector, beside 1 for those of its synonyms
_SLIGHT_WEIGHT = 0.3  # of a stop word or a number
_COMMONNESS_PENALTY = 8  # a word in an eighth of all names weighs half
_FEWEST_NAMES = 200  # among fewer, a word's share says little
# What these have in common says nothing. Without it, encoders' cosines are on much the same scale.
_PROBES = "name date number city price status order person code type water table start color"


@dataclass
class Phrases:
    """Lists of words, end to end, as rows of a vocabulary's vectors."""

    words: Indices
    starts: Indices
    weights: Floats


class Vocabulary:
    """The words of all names, with their vectors."""

    def __init__(self, names: Sequence[Words], embed: Embed) -> None:
        self._embed = embed
        self._centre = embed(_PROBES.split()).mean(0)
        counts = Counter(chain.from_iterable(dict.fromkeys(names)))
        self._ids = {word: i for i, word in enumerate(counts)}
        heads = [[group[0] for group in synonyms().get(word, [])] for word in counts]
        own = self._encode(list(counts))
        self.vectors = unit(_OWN_WEIGHT * own + self._summed(heads, self._encode))
        share = np.array(list(counts.values())) / max(_FEWEST_NAMES, len(set(names)))
        slight = np.array([word in STOP_WORDS or word.isdigit() for word in counts])
        self._weights = (
            np.where(slight, _SLIGHT_WEIGHT, 1) / (1 + _COMMONNESS_PENALTY * share)
        ).astype(np.float32)

    def phrases(self, names: Sequence[Words]) -> Phrases:
        words = np.array([self._ids[word] for name in names for word in name], np.int64)
        return Phrases(words, np.cumsum([0, *map(len, names)]), self._weights[words])

    def summed(self, names: Sequence[Words]) -> Floats:
        """Each name as the weighted sum of its words, in which `id` counts less than `invoice`."""

        def weighted(words: list[str]) -> Floats:
            ids = [self._ids[word] for word in words]
            return np.asarray(self.vectors[ids] * self._weights[ids, None])

        return self._summed(names, weighted)

    def encoded(self, texts: Sequence[Words]) -> Floats:
        """Unit vectors; zero for an empty text."""
        distinct = {text: i for i, text in enumerate(dict.fromkeys(texts))}
        if sum(map(len, distinct)) <= _WORD_BUDGET:
            vectors = self._encode([" ".join(text) for text in distinct])
        else:
            counts = Counter(w for text in distinct for w in text if w not in self._ids)
            kept = {word for word, _ in counts.most_common(_MOST_PROSE_WORDS)} | self._ids.keys()
            kept -= STOP_WORDS
            vectors = self._summed([[w for w in t if w in kept] for t in distinct], self._encode)
        return vectors[[distinct[text] for text in texts]]

    def axis(self, towards: str, away: str) -> Floats:
        """The direction from one list of words to another."""
        return unit(self._encode(towards.split()).mean(0) - self._encode(away.split()).mean(0))

    def _encode(self, texts: list[str]) -> Floats:
        vectors = np.zeros((len(texts), len(self._centre)), np.float32)
        if present := [i for i, text in enumerate(texts) if text]:
            vectors[present] = unit(self._embed([texts[i] for i in present]) - self._centre)
        return vectors

    def _summed(
        self, texts: Sequence[Sequence[str]], vectors_of: Callable[[list[str]], Floats]
    ) -> Floats:
        ids = {word: i for i, word in enumerate(dict.fromkeys(chain.from_iterable(texts)))}
        return unit(sum_rows(vectors_of(list(ids)), [[ids[word] for word in t] for t in texts]))
