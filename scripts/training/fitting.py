"""Fitting the `graph` method's scorer, step by step, to labelled pairs of schemas."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np
import xgboost
from scipy.optimize import nnls

from ractgraph.matching.arrays import Flags, Floats, Indices, pair_key
from ractgraph.matching.graph import steps
from ractgraph.matching.graph.answer import contenders
from ractgraph.matching.graph.pairing import Level, Pairing
from ractgraph.matching.graph.scorer import Stage, matrix
from ractgraph.matching.graph.third_schemas import add_agreement
from ractgraph.matching.problem import SchemaPair
from ractgraph.matching.table_model.network import sigmoid
from scripts.training.boosting import from_booster
from scripts.training.fabrication import Labelled, Pairs


class _Recipe(NamedTuple):
    trees: int = 30
    real_weight: float = 600  # of a real scenario, shared among its matches; a fabricated one has 1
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
            *("description.", "model."),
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
_RIDGE = 30.0
_EASY_SHARE = 0.025  # of the plain non-matches, kept with a weight that makes up for the rest
# Lower ones can raise F1, with suggestions so seldom right that they waste a reviewer's time.
_THRESHOLDS = np.arange(0.2, 0.61, 0.05).round(2)


@dataclass
class Example:
    labelled: Labelled
    pairings: dict[SchemaPair, Pairing]

    def weight(self, real: float) -> float:
        matches = sum(map(len, self.labelled.columns.values()))
        return real / matches if self.labelled.real else 1


def _among(x: Indices, y: Indices, pairs: Pairs) -> Flags:
    return np.isin(pair_key(x, y), pair_key(*np.array(list(pairs), np.int64).reshape(-1, 2).T))


def _labels(example: Example, pair: SchemaPair, step: steps.Step) -> Floats | None:
    """1, 0, or NaN where the labels leave it open."""
    pairing, labelled = example.pairings[pair], example.labelled
    if step.level == "tables":
        truth = labelled.tables.get(pair)
        grid = pairing.grid
        return None if truth is None else _among(grid.s, grid.t, truth).astype(np.float32)
    true = _among(pairing.i, pairing.j, labelled.columns[pair])
    unsure = _among(pairing.i, pairing.j, labelled.unsure.get(pair, set()))
    if step.name == "local":  # it learns the odds given that the tables have anything in common
        unsure |= ~np.isin(pairing.cells, pairing.cells[true])
    return np.where(unsure, np.nan, true).astype(np.float32)


def _logistic(x: Floats, y: Floats, weights: Floats, free: list[bool]) -> tuple[np.ndarray, float]:
    """Newton's method under a ridge, with no weight below zero but the `free` ones."""
    scale = x.std(0) + 0.05
    x = np.hstack([x / scale, np.ones((len(x), 1), np.float32)])
    signs = np.hstack([np.eye(x.shape[1]), -np.eye(x.shape[1])[:, [*free, True]]])
    ridge = np.diag([_RIDGE] * (x.shape[1] - 1) + [1e-3])
    w = np.zeros(x.shape[1])
    for _ in range(11):
        p = sigmoid(x @ w.astype(np.float32))
        hessian = (x.T * (weights * p * (1 - p))) @ x + ridge
        goal = w - np.linalg.solve(hessian, x.T @ (weights * (p - y)) + ridge @ w)
        root = np.linalg.cholesky(hessian).T
        w = signs @ nnls(root @ signs, root @ goal, maxiter=10_000)[0]
    return w[:-1] / scale, float(w[-1])


def _doubt(step: str, level: Level) -> Floats:
    """A rough chance of a match, to tell the non-matches that are worth learning from."""
    if step == "local":
        return np.asarray(level.features["name.meaning"].clip(min=0) ** 3)
    if step == "context":
        return np.asarray(
            np.sqrt(sigmoid(level.odds) * sigmoid(level.features["tables.reach"])) / 2
        )
    return np.asarray(sigmoid(level.odds))


def _fit_stage(step: str, rows: list[tuple[Level, Floats, float]], names: list[str]) -> Stage:
    random = np.random.default_rng(0)
    parts = []
    for level, labels, weight in rows:
        chance = np.where(labels == 1, 1, (4 * _doubt(step, level)).clip(_EASY_SHARE, 1))
        kept = np.flatnonzero((random.random(len(labels)) < chance) & ~np.isnan(labels))
        weights = (weight / chance[kept]).astype(np.float32)
        parts.append((matrix(level.features, names, kept), level.odds[kept], labels[kept], weights))
    x, before, y, weights = (np.concatenate(part) for part in zip(*parts, strict=True))
    seen = ~np.isnan(x) * weights[:, None]
    totals = (np.nan_to_num(x) * seen).sum(0, np.float64)
    means = (totals / (seen.sum(0, np.float64) + 1e-9)).round(4)
    centred = np.column_stack([np.nan_to_num(x - means.astype(np.float32)), before])
    free = [feature.startswith(_EITHER_WAY) for feature in names]
    linear, bias = _logistic(centred, y, weights, [*free, False])
    linear = linear.round(4)
    data = xgboost.DMatrix(x, y, weight=weights, base_margin=centred @ linear + bias, nthread=1)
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
                if (labels := _labels(example, pair, step)) is not None:
                    rows.append((levels[-1], labels, example.weight(recipe.real_weight)))
        names = [
            name
            for name in sorted(levels[0].features)
            if wanted(name) and name.startswith(recipe.only) and not name.startswith(recipe.without)
        ]
        stages[step.name] = _fit_stage(step.name, rows, names)
        for level in levels:
            stages[step.name].apply(level)
    return stages


def best_threshold(scored: Sequence[Example]) -> float:
    """By mean F1, where each real scenario counts as much as all the other examples together."""
    groups = [[example] for example in scored if example.labelled.real]
    groups.append([example for example in scored if not example.labelled.real])
    curve = np.mean([_f1_curve(group) for group in groups], axis=0)
    # A few matches make a jagged curve, so each threshold answers for its neighbours too.
    smooth = np.convolve(np.pad(curve, 1, "edge"), np.ones(3), "valid")
    return float(_THRESHOLDS[smooth.argmax()])


def _f1_curve(examples: list[Example]) -> list[float]:
    curves = []
    for example in examples:
        for pair, pairing in example.pairings.items():
            if truth := example.labelled.columns[pair]:
                sure = ~_among(pairing.i, pairing.j, example.labelled.unsure.get(pair, set()))
                given = (
                    pairing.columns.belief() * contenders(pairing) * sure >= _THRESHOLDS[:, None]
                )
                right = given & _among(pairing.i, pairing.j, truth)
                curves.append(2 * right.sum(1) / (given.sum(1) + len(truth)))
    return [fmean(figures) for figures in zip(*curves, strict=True)]
