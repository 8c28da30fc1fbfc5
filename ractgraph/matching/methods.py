"""The table of matching methods. Each turns a Problem into an Outcome."""

from importlib import import_module
from typing import Protocol, cast

from ractgraph.matching.encoding.runtimes import needs_torch
from ractgraph.matching.problem import Outcome, Problem
from ractgraph.matching.resources import Resources
from ractgraph.model.choices import Method
from ractgraph.model.options import MatchOptions
from ractgraph.plumbing.extras import require_extra

# A module loads only when its method runs.
_MODULES: dict[Method, str] = {
    "graph": "graph.method",
    "hybrid": "hybrid.method",
    "ract": "paper",
    "rematch": "paper",
    "cosine": "paper",
}


class Matcher(Protocol):
    """What a method's module offers."""

    def encoder_for(self, options: MatchOptions) -> str:
        """The name of the encoder that `run` will use."""

    def run(self, problem: Problem, options: MatchOptions, resources: Resources) -> Outcome: ...


def matcher(options: MatchOptions) -> Matcher:
    """The method that the options name, or an error if it needs an extra that is missing."""
    method = cast(Matcher, import_module(f"ractgraph.matching.{_MODULES[options.method]}"))
    if options.method == "ract":
        require_extra("torch", "The method ract")
    if needs_torch(encoder := method.encoder_for(options)):
        require_extra("torch", f"The encoder {encoder}")
    if options.method == "hybrid" and options.tags:
        require_extra("torch", "--tags")
    return method
