"""The learned part of the `graph` method: a stage of weights and trees for each step."""

from collections.abc import Iterable
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, FiniteFloat, model_validator

from ractgraph.errors import RactgraphError
from ractgraph.matching.arrays import Floats
from ractgraph.matching.graph import steps
from ractgraph.matching.graph.evidence import Features
from ractgraph.matching.graph.kinds import KINDS
from ractgraph.matching.graph.pairing import Level
from ractgraph.matching.scorer_file import SHIPPED_FOLDER, ScorerFile
from ractgraph.matching.trees import Trees

_ROWS_PER_BLOCK = 50_000


def matrix(features: Features, names: list[str], rows: slice | np.ndarray) -> Floats:
    return np.array([features[name][rows] for name in names], np.float32).T


def blank_unknown(level: Level) -> None:
    """Trees give a missing description a small weight too, which would read as evidence."""
    for place, kind in enumerate(KINDS):
        own = (values for name, values in level.features.items() if name.startswith(f"{kind}."))
        unknown = np.ones(len(level.odds), bool)
        for values in own:
            unknown &= np.isnan(values)
        level.evidence[unknown, place] = 0


def _require(features: Iterable[str], level: Level) -> None:
    if unknown := set(features) - level.features.keys():
        raise RactgraphError(
            f"The scorer uses {min(unknown)}, which this version lacks. Train it again."
        )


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
        _require(self.features, level)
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


class Correction(BaseModel):
    """A weighted sum that is added to the log-odds. Features of 0 leave a pair as it is."""

    weights: dict[str, FiniteFloat]

    def apply(self, level: Level) -> None:
        _require(self.weights, level)
        for name, weight in self.weights.items():
            level.shift(name.partition(".")[0], weight * level.features[name])


class Scorer(ScorerFile):
    SHIPPED = SHIPPED_FOLDER / "graph_scorer.json"
    TRAINED_BY = "scripts.train_scorer"

    method: Literal["graph"] = "graph"
    stages: dict[str, Stage]
    corrections: dict[str, Correction]

    @model_validator(mode="after")
    def _check(self) -> Self:
        wanted = (*steps.ALONE, *steps.TOGETHER), (*steps.RECALL, *steps.REVIEW)
        if [{step.name for step in own} for own in wanted] != [{*self.stages}, {*self.corrections}]:
            raise ValueError("the stages are not those of this version")
        return self
