"""The hybrid method's classifier, as a JSON file."""

from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from ractgraph.errors import RactgraphError
from ractgraph.matching.hybrid.features import FEATURES
from ractgraph.matching.problem import Floats
from ractgraph.matching.trees import Trees

SHIPPED = Path(__file__).parents[1] / "hybrid_scorer.json"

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


class Scorer(BaseModel):
    method: Literal["hybrid"]
    encoder: str
    trained_on: list[str]
    threshold: float = Field(ge=0, le=1)
    features: list[str]
    trees: Trees

    def weights(self, features: Floats) -> Floats:
        """What each kind of `EVIDENCE` adds to a pair's log-odds."""
        return self.trees.contributions(features, _GROUPS, len(EVIDENCE))

    def probabilities(self, weights: Floats) -> Floats:
        log_odds = weights.sum(axis=1) + np.float32(self.trees.expected)
        return np.asarray(np.exp(-np.logaddexp(np.float32(0), -log_odds)))


def load_scorer(file: Path | None) -> Scorer:
    file = file or SHIPPED
    remedy = "Make one with scripts/train_hybrid.py, or drop --scorer."
    try:
        scorer = Scorer.model_validate_json(file.read_bytes())
    except OSError as error:
        raise RactgraphError(f"Can't read the scorer {file}: {error.strerror}. {remedy}") from None
    except ValidationError:
        raise RactgraphError(f"{file} is not a scorer for the method hybrid. {remedy}") from None
    if scorer.features != list(FEATURES) or max(scorer.trees.feature, default=0) >= len(FEATURES):
        raise RactgraphError(f"{file} was trained on other features than this version's. {remedy}")
    return scorer
