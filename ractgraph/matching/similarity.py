"""How alike two names are. Each function takes its pairs as two sequences of equal length."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from ractgraph.matching.arrays import Floats

Names = Sequence[str] | np.ndarray

_BLEU_ORDER = 4


def similarities(a: Names, b: Names, measure: Callable[..., float]) -> Floats:
    """One of RapidFuzz's measures."""
    return np.asarray(cpdist(a, b, scorer=measure, dtype=np.float32))


def levenshtein(a: Names, b: Names) -> Floats:
    """One less the edit distance as a share of the longer name."""
    return similarities(a, b, Levenshtein.normalized_similarity)


def common_substring(a: Sequence[str], b: Sequence[str]) -> Floats:
    """The longest common substring as a share of the longer name."""
    shares = [
        SequenceMatcher(None, x, y, autojunk=False).find_longest_match().size
        / max(len(x), len(y), 1)
        for x, y in zip(a, b, strict=True)
    ]
    return np.array(shares, np.float32)


def bleu(a: Sequence[str], b: Sequence[str]) -> Floats:
    """Smoothed BLEU over characters, as names have too few words; the mean of both directions."""
    grams = {
        name: [
            Counter(name[i : i + n] for i in range(len(name) - n + 1))
            for n in range(1, _BLEU_ORDER + 1)
        ]
        for name in {*a, *b}
    }
    scores = []
    for x, y in zip(a, b, strict=True):
        shared = [(p & q).total() for p, q in zip(grams[x], grams[y], strict=True)]
        scores.append((_bleu(shared, len(x), len(y)) + _bleu(shared, len(y), len(x))) / 2)
    return np.array(scores, np.float32)


def _bleu(shared: list[int], length: int, reference_length: int) -> float:
    if not shared[0]:
        return 0
    precisions = [(count + 1) / (max(length - n, 0) + 1) for n, count in enumerate(shared)]
    brevity = min(1, math.exp(1 - reference_length / length))
    return brevity * math.pow(math.prod(precisions), 1 / len(shared))
