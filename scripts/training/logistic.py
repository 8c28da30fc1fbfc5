"""Logistic regression whose weights stay above zero, on labels that may be incomplete."""

import numpy as np
from scipy.optimize import nnls

from ractgraph.matching.arrays import Floats, Indices
from ractgraph.matching.table_model.network import sigmoid

_RIDGE = 30.0
_STEPS = 14
_LONGEST_STEP = 4  # log-odds
_EASY_SHARE = 0.025  # of the plain non-matches, kept with a weight that makes up for the rest


def sample(labels: Floats, doubt: Floats, random: np.random.Generator) -> tuple[Indices, Floats]:
    """The rows worth learning from, and their weights. `doubt` is a rough chance of a match."""
    chance = np.where(labels == 1, 1, (4 * doubt).clip(_EASY_SHARE, 1))
    kept = np.flatnonzero((random.random(len(labels)) < chance) & ~np.isnan(labels))
    return kept, (1 / chance[kept]).astype(np.float32)


def likely_truth(labels: Floats, belief: Floats, completeness: Floats | float) -> Floats:
    """Where a third of the matches lack a label, an unlabelled pair at 0.75 is half true."""
    return np.maximum(labels, belief * (1 - completeness) / (1 - belief * completeness + 1e-6))


def logistic(
    x: Floats,
    y: Floats,
    weights: Floats,
    free: list[bool],
    completeness: Floats | float = 1,
    offset: Floats | None = None,
) -> np.ndarray:
    """Newton's method under a ridge, with no weight below zero but the `free` ones.

    The log-odds start from `offset`. With none, they start from a bias, which is the last weight.
    """
    scale = x.std(0) + 0.05
    ridge = [_RIDGE] * len(free)
    if offset is None:
        x, scale = np.hstack([x, np.ones((len(x), 1), np.float32)]), np.append(scale, 1)
        free, ridge = [*free, True], [*ridge, 1e-3]
    x, penalty = x / scale.astype(np.float32), np.diag(ridge)
    signs = np.hstack([np.eye(len(free)), -np.eye(len(free))[:, free]])
    w = np.zeros(len(free))
    for _ in range(_STEPS):
        p = sigmoid(x @ w.astype(np.float32) + (0 if offset is None else offset))
        hessian = (x.T * (weights * p * (1 - p))) @ x + penalty
        errors = p - likely_truth(y, p, completeness)
        goal = w - np.linalg.solve(hessian, x.T @ (weights * errors) + penalty @ w)
        root = np.linalg.cholesky(hessian).T
        step = signs @ nnls(root @ signs, root @ goal, maxiter=10_000)[0] - w
        # From an offset that is far off, a whole step overshoots.
        reach = 0 if offset is None else np.quantile(np.abs(x @ step.astype(np.float32)), 0.999)
        w += step * _LONGEST_STEP / max(_LONGEST_STEP, reach)
    return np.asarray(w / scale)
