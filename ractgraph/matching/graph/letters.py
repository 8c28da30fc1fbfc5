"""Vectors of spelling. They find the codes, jargon and typing errors that an encoder can't read."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from math import log
from zlib import crc32

import numpy as np

from ractgraph.matching.arrays import Floats, sum_rows, unit
from ractgraph.model.words import Words

_SIZE = 384
_RUN = 3  # letters
_FEWEST_TEXTS = 100  # among fewer, that a run is rare says little


def _runs(word: str) -> list[str]:
    """`due` gives ` du`, `due` and `ue `."""
    padded = f" {word} "
    return [padded[start : start + _RUN] for start in range(len(padded) - _RUN + 1)]


def letter_vectors(texts: Sequence[Words]) -> Floats:
    """TF-IDF over short runs of letters, hashed into a unit vector; zero for an empty text."""
    rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
    uses = Counter(chain.from_iterable(rows))
    runs = {word: _runs(word) for word in uses}
    holders: Counter[str] = Counter()
    for word, count in uses.items():
        holders.update(dict.fromkeys(runs[word], count))
    total = len(rows) + _FEWEST_TEXTS
    by_word = np.zeros((len(runs), _SIZE), np.float32)
    for vector, own in zip(by_word, runs.values(), strict=True):
        for run in own:
            code = crc32(run.encode())
            # Signs make the runs that share a slot cancel out on average.
            sign = 1 if code >> 31 else -1
            vector[code % _SIZE] += sign * log(1 + total / holders[run]) / len(own) ** 0.25
    ids = {word: i for i, word in enumerate(runs)}
    vectors = sum_rows(by_word, [[ids[word] for word in text] for text in rows])
    return unit(vectors)[[rows[text] for text in texts]]
