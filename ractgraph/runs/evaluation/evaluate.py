"""Running a method on a scenario, over several seeds."""

from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from statistics import pstdev

from ractgraph.errors import RactgraphError
from ractgraph.matching.methods import matcher
from ractgraph.matching.problem import Problem
from ractgraph.matching.resources import resources_for
from ractgraph.model.options import MatchOptions
from ractgraph.runs.evaluation.metrics import Figures, average, score_outcome
from ractgraph.runs.evaluation.scenario import Scenario, load_scenario
from ractgraph.store import Graph
from ractgraph.store.views import trial_views


@dataclass
class Evaluation:
    scenario: str
    method: str
    seeds: list[int]
    mean: Figures
    deviation: Figures  # between seeds
    by_kind: dict[str, Figures]  # direct and contextual, where the labels tell them apart


def evaluate(
    graph: Graph,
    scenario: Scenario | Path | str,
    options: MatchOptions | None = None,
    seeds: int = 1,
) -> Evaluation:
    """Score a method with `seeds` seeds, counting up from that of `options`. Writes nothing."""
    if seeds < 1:
        raise RactgraphError("An evaluation needs one seed or more.")
    options = options or graph.settings.match
    if not isinstance(scenario, Scenario):
        scenario = load_scenario(Path(scenario), graph.settings)
    views = trial_views(graph, scenario.schemas.values(), options.direction, options.depth)
    problem = Problem(scenario.schemas, list(permutations(sorted(scenario.schemas), 2)), views)
    used = list(range(options.seed, options.seed + seeds))
    with resources_for(graph.settings) as resources:
        outcomes = [
            matcher(options).run(problem, options.model_copy(update={"seed": s}), resources)
            for s in used
        ]
    figures = [score_outcome(scenario, outcome) for outcome in outcomes]
    by_kind = {
        kind: average([score_outcome(scenario, outcome, kind) for outcome in outcomes])
        for kind in ("direct", "contextual")
    }
    return Evaluation(
        scenario.name,
        options.method,
        used,
        average(figures),
        {name: pstdev(f[name] for f in figures) for name in figures[0]},
        {kind: found for kind, found in by_kind.items() if found},
    )
