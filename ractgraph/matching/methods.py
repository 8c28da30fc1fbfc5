"""The matching methods. Each turns a Problem into an Outcome and knows nothing of Neo4j."""

from importlib import import_module
from typing import Protocol, cast

from ractgraph.matching.problem import Outcome, Problem
from ractgraph.matching.resources import Resources
from ractgraph.model.choices import Method
from ractgraph.model.options import MatchOptions

__all__ = ["Matcher", "Resources", "matcher"]


class Matcher(Protocol):
    """What a method's module offers."""

    ENCODER: str  # its default

    def run(self, problem: Problem, options: MatchOptions, resources: Resources) -> Outcome: ...


def matcher(method: Method) -> Matcher:
    module = "paper" if method in ("ract", "rematch", "cosine") else f"{method}.method"
    return cast(Matcher, import_module(f"ractgraph.matching.{module}"))
