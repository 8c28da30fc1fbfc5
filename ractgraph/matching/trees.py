"""Boosted trees as plain JSON, evaluated with numpy: importing XGBoost takes longer than a match."""

import json
from functools import cached_property
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, FiniteFloat, model_validator

from ractgraph.problem import Floats, Indices

_CELLS_PER_BLOCK = 1_000_000


class Trees(BaseModel):
    """The nodes of all trees, each after its parent. A row goes left if it is below the threshold."""

    bias: FiniteFloat  # log-odds
    left: list[int]  # the right child follows the left one; -1 marks a leaf
    feature: list[int]
    threshold: list[FiniteFloat]
    missing_left: list[int]  # 1 where NaN goes left
    value: list[FiniteFloat]  # a leaf's log-odds; above, the mean of the training rows' leaves

    @model_validator(mode="after")
    def _check(self) -> Self:
        count = len(self.left)
        if {len(p) for p in (self.feature, self.threshold, self.missing_left, self.value)} != {
            count
        }:
            raise ValueError("the trees' lists differ in length")
        children = [left + side for left in self.left if left >= 0 for side in (0, 1)]
        ordered = all(left < 0 or node < left < count - 1 for node, left in enumerate(self.left))
        if not ordered or len(set(children)) < len(children) or min(self.feature, default=0) < 0:
            raise ValueError("the nodes do not form trees")
        return self

    def log_odds(self, features: Floats) -> Floats:
        """`features` has a row per example. NaN means unknown."""
        one_group = np.zeros(features.shape[1], np.int64)
        return self.contributions(features, one_group, 1)[:, 0] + np.float32(self.expected)

    @cached_property
    def expected(self) -> float:
        """The log-odds before any split."""
        return self.bias + float(np.array(self.value)[self._levels[0]].sum())

    def contributions(self, features: Floats, groups: Indices, count: int) -> Floats:
        """What the splits on each of `count` groups of features add to `expected`, by row."""
        left, feature, value = np.array(self.left), np.array(self.feature), np.array(self.value)
        threshold = np.array(self.threshold, np.float32)
        # A second copy of the features holds NaN as minus infinity, for the splits that send it left.
        copy = feature + features.shape[1] * np.array(self.missing_left)
        gains = np.zeros((len(left), count), np.float32)
        steps = []
        for nodes in self._levels:
            inner = np.flatnonzero(left[nodes] >= 0)
            splits, leaves = nodes[inner], np.flatnonzero(left[nodes] < 0)
            for child in (left[splits], left[splits] + 1):
                gains[child] = gains[splits]
                gains[child, groups[feature[splits]]] += value[child] - value[splits]
            steps.append(
                (inner, copy[splits], threshold[splits, None], leaves, gains[nodes[leaves]])
            )
        total = np.zeros((len(features), count), np.float32)
        size = max(64, _CELLS_PER_BLOCK // max(1, len(left)))
        for start in range(0, len(features), size):
            block = features[start : start + size].T.astype(np.float32, order="C")
            block = np.concatenate([block, np.where(np.isnan(block), -np.inf, block)])
            reached = np.ones((len(self._levels[0]), block.shape[1]), bool)
            for inner, tested, limit, leaves, gain in steps:
                total[start : start + size] += reached[leaves].T.astype(np.float32) @ gain
                below, reached = block[tested] < limit, reached[inner]
                reached = np.concatenate([reached & below, reached & ~below])
        return total

    @cached_property
    def _levels(self) -> list[Indices]:
        """The roots, then their left and their right children, and so on."""
        left = np.array(self.left, np.int64)
        is_root = np.ones(len(left), bool)
        is_root[left[left >= 0]] = is_root[left[left >= 0] + 1] = False
        levels = [np.flatnonzero(is_root)]
        while len(children := left[levels[-1]][left[levels[-1]] >= 0]):
            levels.append(np.concatenate([children, children + 1]))
        return levels


def from_booster(booster: Any) -> Trees:
    """Convert an `xgboost.Booster` with the objective `binary:logistic`."""
    learner = json.loads(booster.save_raw("json"))["learner"]
    prior = float(learner["learner_model_param"]["base_score"].strip("[]"))
    nodes: list[tuple[int, int, float, int, float]] = []
    for tree in learner["gradient_booster"]["model"]["trees"]:
        lefts, limits, weights = (
            tree["left_children"],
            tree["split_conditions"],
            tree["sum_hessian"],
        )
        values = list(limits)  # XGBoost keeps a leaf's value in place of a threshold
        for node, child in reversed(list(enumerate(lefts))):
            if child >= 0:
                share = weights[child] / (weights[child] + weights[child + 1])
                values[node] = share * values[child] + (1 - share) * values[child + 1]
        first = len(nodes)
        nodes += [
            (-1, 0, 0, 0, round(value, 4))
            if child < 0
            else (first + child, feature, limit, int(missing), round(value, 4))
            for child, feature, limit, missing, value in zip(
                lefts, tree["split_indices"], limits, tree["default_left"], values, strict=True
            )
        ]
    names = ("left", "feature", "threshold", "missing_left", "value")
    columns = {name: [node[i] for node in nodes] for i, name in enumerate(names)}
    return Trees.model_validate({"bias": float(np.log(prior / (1 - prior))), **columns})
