"""The learned part of the `graph` method: a stage of weights and trees for each step."""

from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, FiniteFloat, model_validator

from ractgraph.errors import RactgraphError
from ractgraph.matching.arrays import Floats
from ractgraph.matching.graph import steps
from ractgraph.matching.graph.evidence import Features
from ractgraph.matching.graph.pairing import Level
from ractgraph.matching.scorer_file import SHIPPED_FOLDER, ScorerFile
from ractgraph.matching.trees import Trees

# Each kind of evidence, with the words for when it speaks for a pair and against.
EVIDENCE = (
    ("name", "the names go together", "the names differ"),
    ("description", "the descriptions agree", "the descriptions differ"),
    ("values", "the types or values are alike", "the types or values differ"),
    ("keys", "their roles as keys fit", "their roles as keys don't fit"),
    ("tables", "the tables correspond", "the tables don't correspond"),
    ("model", "the holistic model points to these tables", "the holistic model points elsewhere"),
    ("rivals", "no other column fits better", "another column fits better"),
    ("others", "other schemas or decisions agree", "other schemas or decisions disagree"),
)
KINDS = [name for name, _, _ in EVIDENCE]

_ROWS_PER_BLOCK = 50_000


def matrix(features: Features, names: list[str], rows: slice | np.ndarray) -> Floats:
    return np.array([features[name][rows] for name in names], np.float32).T


def blank_unknown(level: Level) -> None:
    """Trees give a missing description a small weight too, which would read as evidence."""
    for place, kind in enumerate(KINDS):
        own = (values for name, values in level.features.items() if name.startswith(f"{kind}."))
        level.evidence[np.logical_and.reduce([np.isnan(values) for values in own]), place] = 0


class Stage(BaseModel):
    """Log-odds: `carry` times those so far, plus a weighted sum, plus the trees."""

    features: list[str]
    carry: FiniteFloat
    means: list[FiniteFloat]  # an unknown feature counts as its mean
    weights: list[FiniteFloat]
    trees: Trees

    @model_validator(mode="after")
    def _check(self) -> Self:
        count = len(self.features)
        if {len(self.means), len(self.weights)} != {count} or max(
            self.trees.feature, default=-1
        ) >= count:
            raise ValueError("a stage's weights and trees don't fit its features")
        return self

    def apply(self, level: Level) -> None:
        if unknown := set(self.features) - level.features.keys():
            raise RactgraphError(
                f"The scorer uses {min(unknown)}, which this version lacks. Train it again."
            )
        kinds = np.array([KINDS.index(name.partition(".")[0]) for name in self.features])
        weights = np.zeros((len(kinds), len(KINDS)), np.float32)
        weights[np.arange(len(kinds)), kinds] = self.weights
        added = np.zeros((len(level.odds), len(KINDS)), np.float32)
        for start in range(0, len(added), _ROWS_PER_BLOCK):
            block = slice(start, start + _ROWS_PER_BLOCK)
            x = matrix(level.features, self.features, block)
            added[block] = self.trees.contributions(x, kinds, len(KINDS))
            x -= np.array(self.means, np.float32)
            added[block] += np.where(np.isnan(x), 0, x) @ weights
        level.odds = self.carry * level.odds + added.sum(1) + self.trees.expected
        level.evidence = self.carry * level.evidence + added


class Scorer(ScorerFile):
    SHIPPED = SHIPPED_FOLDER / "graph_scorer.json"
    TRAINED_BY = "scripts.train_scorer"

    method: Literal["graph"] = "graph"
    stages: dict[str, Stage]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.stages.keys() != {step.name for step in (*steps.ALONE, *steps.TOGETHER)}:
            raise ValueError("the stages are not those of this version")
        return self
