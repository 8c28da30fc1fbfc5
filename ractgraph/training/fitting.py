"""Fitting the `graph` method's scorer, step by step, to labelled pairs of schemas."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import xgboost
from scipy.optimize import nnls

from ractgraph.matching import steps
from ractgraph.matching.pairing import Level, Pairing
from ractgraph.matching.scorer import Stage, matrix
from ractgraph.matching.thirds import add_agreement
from ractgraph.matching.trees import from_booster
from ractgraph.problem import Floats, SchemaPair
from ractgraph.ract.network import sigmoid
from ractgraph.training.fabrication import Labelled, Pairs

# More of any other feature never makes a match less likely, which carries over to unseen domains.
_EITHER_WAY = ("keys.both", "keys.primary_and", "tables.free")
_TREES = {
    "local": 60,
    "tables": 20,
    "joins": 20,
    "context": 60,
    "realign": 20,
    "final": 60,
    "calibrate": 1,
}
_BOOSTING = {
    "objective": "binary:logistic",
    "max_depth": 4,
    "eta": 0.12,
    "min_child_weight": 5,
    "lambda": 20,
    "colsample_bytree": 0.5,
    "max_bin": 32,
    "nthread": 1,
}
CAL = ("tables.shortfall", "tables.topic")
FABW = {}
_RIDGE = 30.0
_EASY_SHARE = 0.025  # of the plain non-matches, kept with a weight that makes up for the rest


@dataclass
class Example:
    labelled: Labelled
    pairings: dict[SchemaPair, Pairing]


def _labels(example: Example, pair: SchemaPair, step: steps.Step) -> Floats | None:
    """1, 0, or NaN where the labels leave it open."""
    pairing, labelled, level = example.pairings[pair], example.labelled, step.level
    truth = (labelled.columns if level == "columns" else labelled.tables).get(pair)
    if truth is None:
        return None
    x, y = (pairing.i, pairing.j) if level == "columns" else (pairing.grid.s, pairing.grid.t)

    def among(pairs: Pairs) -> np.ndarray:
        return np.isin(x << 32 | y, [i << 32 | j for i, j in pairs])

    unsure = among(labelled.unsure.get(pair, set()) if level == "columns" else set())
    if step.name == "local":  # it learns the odds given that the tables have anything in common
        unsure |= ~np.isin(pairing.cells, pairing.cells[among(truth)])
    return np.where(unsure, np.nan, among(truth)).astype(np.float32)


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


def _fit_stage(
    name: str, rows: list[tuple[Level, Floats, float]], wanted: Callable[[str], bool]
) -> Stage:
    random = np.random.default_rng(0)
    names = sorted(filter(wanted, rows[0][0].features))
    if name == "local":
        names = [feature for feature in names if not feature.startswith("model.")]
    if name == "calibrate":
        names = [f for f in names if f in CAL]
    parts = []
    for level, labels, weight in rows:
        doubt = sigmoid(level.odds)
        if name == "local":
            doubt = level.features["name.meaning"].clip(min=0) ** 3
        elif name == "context":
            doubt = np.sqrt(doubt * sigmoid(level.features["tables.reach"])) / 2
        chance = np.where(labels == 1, 1, (4 * doubt).clip(_EASY_SHARE, 1))
        kept = np.flatnonzero((random.random(len(labels)) < chance) & ~np.isnan(labels))
        x = matrix(level.features, names, kept)
        parts.append(
            (x, level.odds[kept], labels[kept], (weight / chance[kept]).astype(np.float32))
        )
    x, before, y, weights = (np.concatenate(part) for part in zip(*parts, strict=True))
    seen = ~np.isnan(x) * weights[:, None]
    means = ((np.nan_to_num(x) * seen).sum(0, np.float64) / (seen.sum(0, np.float64) + 1e-9)).round(
        4
    )
    centred = np.column_stack([np.nan_to_num(x - means.astype(np.float32)), before])
    free = [feature.startswith(_EITHER_WAY) for feature in names]
    linear, bias = _logistic(centred, y, weights, [*free, False])
    linear = linear.round(4)
    data = xgboost.DMatrix(x, y, weight=weights, base_margin=centred @ linear + bias, nthread=1)
    directions = tuple(0 if either else 1 for either in free)
    booster = xgboost.train(_BOOSTING | {"monotone_constraints": directions}, data, _TREES[name])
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
    """Leaves the examples scored. Those without labels only come along."""
    stages = {}
    for step in (*steps.ALONE, *steps.TOGETHER):
        levels, rows = [], []
        for example in examples:
            if step is steps.TOGETHER[0]:
                add_agreement(example.pairings)
            for pair, pairing in example.pairings.items():
                levels.append(step.prepare(pairing))
                if (labels := _labels(example, pair, step)) is not None:
                    rows.append(
                        (
                            levels[-1],
                            labels,
                            example.labelled.weight
                            if example.labelled.weight != 1
                            else FABW.get(step.name, 1),
                        )
                    )
        stages[step.name] = _fit_stage(step.name, rows, wanted)
        for level in levels:
            stages[step.name].apply(level)
    return stages
