"""The hybrid method's classifier, as a JSON file."""

from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from ractgraph.matching.arrays import Floats
from ractgraph.matching.hybrid.features import FEATURES
from ractgraph.matching.scorer_file import SHIPPED_FOLDER, ScorerFile
from ractgraph.matching.trees import Trees

EVIDENCE = (
    ("name", "the names mean much the same", "the names mean different things"),
    ("spelling", "the names are spelled alike", "the names are spelled differently"),
    ("type", "the values are of the same type", "the values' types do not agree"),
    ("numbers", "the values have a similar range", "the values have no similar range"),
    ("shape", "the values look alike", "the values do not look alike"),
    ("meaning", "the values are about the same things", "the values show no common subject"),
    ("overlap", "the columns share values", "few or no shared values were seen"),
)
_GROUPS = np.array([[name for name, *_ in EVIDENCE].index(kind) for kind in FEATURES.values()])


class Scorer(ScorerFile):
    SHIPPED = SHIPPED_FOLDER / "hybrid_scorer.json"
    TRAINED_BY = "scripts.train_hybrid"

    method: Literal["hybrid"]
    features: list[str]
    trees: Trees

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.features != list(FEATURES) or max(self.trees.feature, default=0) >= len(FEATURES):
            raise ValueError("it was trained on other features")
        return self

    def weights(self, features: Floats) -> Floats:
        """What each kind of `EVIDENCE` adds to a pair's log-odds."""
        return self.trees.contributions(features, _GROUPS, len(EVIDENCE))

    def probabilities(self, weights: Floats) -> Floats:
        log_odds = weights.sum(axis=1) + np.float32(self.trees.expected)
        return np.asarray(np.exp(-np.logaddexp(np.float32(0), -log_odds)))
