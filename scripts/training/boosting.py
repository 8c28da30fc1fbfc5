"""From XGBoost's trees to the plain lists that a scorer ships."""

import json
from typing import Any

import numpy as np

from ractgraph.matching.trees import Trees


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
