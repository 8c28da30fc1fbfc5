"""Fitting the `graph` method's scorer, step by step, to labelled pairs of schemas."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
import xgboost

from ractgraph.matching.arrays import Floats
from ractgraph.matching.graph import steps
from ractgraph.matching.graph.answer import contenders
from ractgraph.matching.graph.pairing import Level
from ractgraph.matching.graph.scorer import Stage, matrix
from ractgraph.matching.graph.third_schemas import add_agreement
from ractgraph.matching.table_model.network import sigmoid
from scripts.training.boosting import from_booster
from scripts.training.domains import family_of
from scripts.training.examples import Example, among
from scripts.training.logistic import likely_truth, logistic, sample


class _Recipe(NamedTuple):
    trees: int = 30
    real_weight: float = 2000  # of a real family, shared among its matches; a fabricated one has 1
    only: tuple[str, ...] = ("",)
    without: tuple[str, ...] = ("tables.topic",)  # it would scale all odds, and blur the ranking


_RECIPES = {
    "local": _Recipe(without=("model.", "tables.")),
    "tables": _Recipe(20),
    "joins": _Recipe(20),
    "context": _Recipe(),
    "realign": _Recipe(20),
    "final": _Recipe(),
    # Real schemas agree less than fabricated ones, so they set the scale, through few weights.
    "calibrate": _Recipe(
        trees=1,
        real_weight=20_000,
        only=(
            *("tables.shortfall", "tables.topic", "tables.about", "tables.centred"),
            *("tables.mention", "name.meaning", "name.centred", "name.likeness"),
            *("description.", "model.", "tables.overlap", "rivals.", "tables.cover"),
        ),
        without=(),
    ),
}
# More of any other feature never makes a match less likely, which carries over to unseen domains.
_EITHER_WAY = ("keys.both", "keys.primary_and")
_BOOSTING = {
    "objective": "binary:logistic",
    "max_depth": 3,
    "eta": 0.12,
    "min_child_weight": 5,
    "lambda": 20,
    "colsample_bytree": 0.5,
    "max_bin": 32,
    "nthread": 1,
}
# Lower ones can raise F1, with suggestions so seldom right that they waste a reviewer's time.
_THRESHOLDS = np.arange(0.3, 0.61, 0.05).round(2)
_AS_GOOD = 0.005  # in F1


def _doubt(step: str, level: Level) -> Floats:
    """A rough chance of a match, to tell the non-matches that are worth learning from."""
    if step == "local":
        return np.asarray(level.features["name.meaning"].clip(min=0) ** 3)
    if step == "context":
        return np.asarray(
            np.sqrt(sigmoid(level.odds) * sigmoid(level.features["tables.reach"])) / 2
        )
    return np.asarray(sigmoid(level.odds))


def _fit_stage(step: str, rows: list[tuple[Level, Floats, Example]], names: list[str]) -> Stage:
    random = np.random.default_rng(0)
    parts = []
    for level, labels, example in rows:
        kept, weights = sample(labels, _doubt(step, level), random)
        weights *= example.weight(_RECIPES[step].real_weight)
        complete = np.full(len(kept), example.completeness, np.float32)
        x = matrix(level.features, names, kept)
        parts.append((x, level.odds[kept], labels[kept], weights, complete))
    x, before, y, weights, completeness = (
        np.concatenate(part) for part in zip(*parts, strict=True)
    )
    seen = ~np.isnan(x) * weights[:, None]
    totals = (np.nan_to_num(x) * seen).sum(0, np.float64)
    means = (totals / (seen.sum(0, np.float64) + 1e-9)).round(4)
    centred = np.column_stack([np.nan_to_num(x - means.astype(np.float32)), before])
    free = [feature.startswith(_EITHER_WAY) for feature in names]
    fitted = logistic(centred, y, weights, [*free, False], completeness).round(4)
    linear, bias = fitted[:-1], float(fitted[-1])
    odds = (centred @ linear + bias).astype(np.float32)
    y = likely_truth(y, sigmoid(odds), completeness)
    data = xgboost.DMatrix(x, y, weight=weights, base_margin=odds, nthread=1)
    directions = {"monotone_constraints": tuple(0 if either else 1 for either in free)}
    booster = xgboost.train(_BOOSTING | directions, data, _RECIPES[step].trees)
    return Stage(
        features=names,
        carry=linear[-1],
        means=means.tolist(),
        weights=linear[:-1].tolist(),
        trees=from_booster(booster).model_copy(update={"bias": bias}),
    )


def fit_stages(
    examples: Sequence[Example], wanted: Callable[[str], bool] = lambda feature: True
) -> dict[str, Stage]:
    """Leaves the examples scored."""
    stages = {}
    for step in (*steps.ALONE, *steps.TOGETHER):
        recipe, levels, rows = _RECIPES[step.name], [], []
        for example in examples:
            if step is steps.TOGETHER[0]:
                add_agreement(example.pairings)
            for pair, pairing in example.pairings.items():
                levels.append(step.prepare(pairing))
                if (labels := example.labels(pair, step)) is not None:
                    rows.append((levels[-1], labels, example))
        names = [
            name
            for name in sorted(levels[0].features)
            if wanted(name)
            and name.startswith(recipe.only)
            and not name.startswith((*recipe.without, "precedents."))
        ]
        stages[step.name] = _fit_stage(step.name, rows, names)
        for level in levels:
            stages[step.name].apply(level)
    return stages


def best_threshold(scored: Sequence[Example]) -> float:
    """By mean F1, where each real family counts as much as all the other examples together."""
    groups = defaultdict(list)
    for example in scored:
        groups[example.labelled.real and family_of(example.origin)].append(example)
    curve = np.mean([_f1_curve(group) for group in groups.values()], axis=0)
    # Rejecting a suggestion is quicker than finding a missed match, so the lowest wins a tie.
    return float(_THRESHOLDS[(curve >= curve.max() - _AS_GOOD).argmax()])


def _f1_curve(examples: list[Example]) -> list[float]:
    curves = []
    for example in examples:
        for pair, pairing in example.pairings.items():
            if truth := example.labelled.columns[pair]:
                sure = ~among(pairing.i, pairing.j, example.labelled.unsure.get(pair, set()))
                given = (
                    pairing.columns.belief() * contenders(pairing) * sure >= _THRESHOLDS[:, None]
                )
                right = given & among(pairing.i, pairing.j, truth)
                curves.append(2 * right.sum(1) / (given.sum(1) + len(truth)))
    return [fmean(figures) for figures in zip(*curves, strict=True)]
