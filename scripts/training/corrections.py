"""Fitting the scorer's corrections, to recalled mappings and to simulated reviews."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np

from ractgraph.matching.arrays import Floats, best_of_groups
from ractgraph.matching.feedback import Feedback
from ractgraph.matching.graph import steps
from ractgraph.matching.graph.answer import contenders
from ractgraph.matching.graph.pairing import Pairing
from ractgraph.matching.graph.scorer import Correction, matrix
from ractgraph.matching.graph.scoring import take_verdicts
from ractgraph.matching.problem import SchemaPair
from ractgraph.matching.table_model.network import sigmoid
from scripts.training import reviews
from scripts.training.examples import Example
from scripts.training.logistic import logistic, sample

_REAL_WEIGHT = 3000  # of a real family, beside 1 for a fabricated match
_REVIEW_LENGTHS = (10, 30, 60, 1000)  # decisions; the last stops with the suggestions
_FABRICATED_SHARE = 0.25  # of the fabricated examples, that are reviewed
# With more of these, a pair may become less likely.
_EITHER_WAY = ("others.column_up", "others.column_down", "others.column_and_table_")


class _Case(NamedTuple):
    example: Example
    pair: SchemaPair
    pairing: Pairing


def fit_corrections(scored: Sequence[Example], threshold: float) -> dict[str, Correction]:
    random = Random(0)
    recalls = [case for example in scored for case in _recalls(example)]
    reviewed = [case for example in scored for case in _reviews(example, threshold, random)]
    return _fit(steps.RECALL, recalls) | _fit(steps.REVIEW, reviewed)


def _recalls(example: Example) -> list[_Case]:
    cases = []
    for pair, features in example.recollections:
        pairing = example.pairings[pair].copy()
        pairing.columns.features |= features
        pairing.mark()
        cases.append(_Case(example, pair, pairing))
    return cases


def _reviews(example: Example, threshold: float, random: Random) -> list[_Case]:
    lengths = list(_REVIEW_LENGTHS)
    if not example.labelled.real:
        lengths = [random.choice(lengths)] * (random.random() < _FABRICATED_SHARE)
    cases = []
    for length in lengths:
        pairings = {
            pair: replace(own.copy(), feedback=_review(example, pair, threshold, length, random))
            for pair, own in example.pairings.items()
        }
        take_verdicts(pairings)
        cases += [_Case(example, pair, pairing) for pair, pairing in pairings.items()]
    return cases


def _review(
    example: Example, pair: SchemaPair, threshold: float, length: int, random: Random
) -> Feedback:
    pairing, labelled = example.pairings[pair], example.labelled
    belief, ends = pairing.columns.belief(), (pairing.i, pairing.j)

    def scores(rows: np.ndarray) -> reviews.Scores:
        return {(int(pairing.i[row]), int(pairing.j[row])): float(belief[row]) for row in rows}

    suggested = scores(np.flatnonzero((belief >= threshold) & contenders(pairing)))
    best = (scores(best_of_groups(end, belief, end.max() + 1, 1)[:, 0]) for end in ends)
    schemas = labelled.schemas[pair[0]], labelled.schemas[pair[1]]
    asked = reviews.queue(schemas, suggested, () if length == _REVIEW_LENGTHS[-1] else best)
    # People also go by score, or table by table.
    orders = asked, asked, sorted(suggested, key=lambda ends: -suggested[ends]), sorted(suggested)
    asked = random.choice(orders)
    verdicts = {ends: ends in labelled.columns[pair] for ends in asked[:length]}
    return Feedback(pairing.feedback.table_of, {("column", "column"): verdicts})


def _fit(taken: Sequence[steps.Step], cases: list[_Case]) -> dict[str, Correction]:
    corrections, random = {}, np.random.default_rng(0)
    for step in taken:
        parts, levels, names = [], [], []
        for example, pair, pairing in cases:
            level, evidence = getattr(pairing, step.level), step.evidence(pairing)
            level.features |= evidence
            levels.append(level)
            names = sorted(evidence)
            if (labels := example.labels(pair, step)) is not None:
                open_labels: Floats = np.where(np.isnan(level.verdicts), labels, np.nan)
                kept, weights = sample(open_labels, sigmoid(level.odds), random)
                weights *= example.weight(_REAL_WEIGHT)
                x = matrix(evidence, names, kept)
                complete = np.full(len(kept), example.completeness)
                parts.append((x, labels[kept], weights, level.odds[kept], complete))
        weights = []
        if parts:
            x, y, weight, odds, complete = map(np.concatenate, zip(*parts, strict=True))
            free = [name.startswith(_EITHER_WAY) for name in names]
            weights = logistic(x, y, weight, free, complete, odds).round(4).tolist()
        used = {name: w for name, w in zip(names, weights, strict=False) if w}
        corrections[step.name] = Correction(weights=used)
        for level in levels:
            corrections[step.name].apply(level)
    return corrections
