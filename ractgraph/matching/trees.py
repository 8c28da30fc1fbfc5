"""Boosted trees as plain JSON, evaluated with numpy: importing XGBoost outlasts a match."""

from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, FiniteFloat, model_validator

from ractgraph.matching.arrays import Floats, Indices

_CELLS_PER_BLOCK = 600_000


class _Tests(NamedTuple):
    feature: Indices
    threshold: Floats
    missing_left: NDArray[np.bool_]


class Trees(BaseModel):
    """The nodes of all trees, each after its parent. A row below the threshold goes left."""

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
        leaf_gains = self._paths @ np.eye(count, dtype=np.float32)[groups[: self._paths.shape[1]]]
        total = np.zeros((count, len(features)), np.float32)
        size = max(64, _CELLS_PER_BLOCK // max(1, len(self.left)))
        tests, steps = self._plan
        for start in range(0, len(features), size):
            block = features[start : start + size].T[tests.feature].astype(np.float32, copy=False)
            below = (block < tests.threshold) | (np.isnan(block) & tests.missing_left)
            reached, leaves = np.ones((len(self._levels[0]), below.shape[1]), bool), []
            for inner, test, ends in steps:
                leaves.append(reached[ends])
                reached = reached[inner]
                left = reached & below[test]
                reached = np.concatenate([left, reached ^ left])
            total[:, start : start + size] = leaf_gains.T @ np.concatenate(leaves).astype(
                np.float32
            )
        return total.T

    @cached_property
    def _plan(self) -> tuple[_Tests, list[tuple[Indices, Indices, Indices]]]:
        """The distinct tests and, level by level, the inner nodes, their tests and the leaves."""
        table = np.array([self.feature, self.threshold, self.missing_left]).T
        tests, of_node = np.unique(table, axis=0, return_inverse=True)
        splits = np.array(self.left) >= 0
        steps = [
            (np.flatnonzero(splits[n]), of_node[n[splits[n]]], np.flatnonzero(~splits[n]))
            for n in self._levels
        ]
        limits = tests[:, 1:2].astype(np.float32)
        return _Tests(tests[:, 0].astype(np.int64), limits, tests[:, 2:] > 0), steps

    @cached_property
    def _paths(self) -> Floats:
        """For each leaf, in the order of the levels, what each feature added on the way to it."""
        left, feature = np.array(self.left, np.int64), np.array(self.feature, np.int64)
        value = np.array(self.value)
        gains = np.zeros((len(left), feature.max(initial=0) + 1), np.float32)
        for nodes in self._levels:
            splits = nodes[left[nodes] >= 0]
            for child in (left[splits], left[splits] + 1):
                gains[child] = gains[splits]
                gains[child, feature[splits]] += value[child] - value[splits]
        return gains.take(np.concatenate([nodes[left[nodes] < 0] for nodes in self._levels]), 0)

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
