"""Matching the labelled scenarios with an encoder and a scorer that have not seen their domain."""

from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from statistics import fmean

import ractgraph
from ractgraph.matching.graph import method
from ractgraph.matching.problem import Outcome, Problem
from ractgraph.matching.resources import Resources
from ractgraph.runs.evaluation.scenario import Scenario, load_scenario
from scripts.train_scorer import gather, train
from scripts.training.corpus import scenario_folders
from scripts.training.domains import DOMAINS, domain_of
from scripts.training.examples import Example

FOLDERS = ("mappings", "scenarios", "ddl", "pairs/valentine-fabricated")
_TRAINED_AT_ONCE = 2


class HeldOut:
    """`work` keeps the models for the next run: one adapter, and a scorer for each domain."""

    def __init__(self, graph: ractgraph.Graph, data: Path, work: Path) -> None:
        self._graph, self._data, self._work = graph, data, work.resolve()
        adapter = self._work / "adapter.npz"
        self._encoder = str(adapter)
        work.mkdir(parents=True, exist_ok=True)
        if not adapter.exists():
            from scripts import train_encoder

            train_encoder.train(data, adapter, without_measured=True)

    def scenarios(self, folder: str) -> dict[str, Scenario]:
        found = scenario_folders(self._data / folder)
        return {origin: load_scenario(place) for origin, place in found.items()}

    def run(self, origin: str, problem: Problem, without: str = "") -> Outcome:
        """`without` names a kind of evidence for the scorer to be trained without."""
        file = self._file(domain_of(origin), without)
        if not file.exists():
            self._train(without)
        options = ractgraph.MatchOptions(encoder=self._encoder, scorer=file)
        return method.run(problem, options, Resources(self._graph.settings))

    def _file(self, domain: str | None, without: str) -> Path:
        return self._work / f"{domain}{without and '-no-'}{without}.json"

    @cached_property
    def _examples(self) -> list[Example]:
        return gather(self._graph, [self._data / folder for folder in FOLDERS], self._encoder)

    def _train(self, without: str) -> None:
        examples = self._examples

        def write(domain: str) -> None:
            others = [example for example in examples if domain_of(example.origin) != domain]
            scorer = train(others, self._encoder, lambda f: f.partition(".")[0] != without)
            self._file(domain, without).write_text(scorer.model_dump_json(), "utf-8")

        with ThreadPoolExecutor(_TRAINED_AT_ONCE) as pool:
            list(pool.map(write, [d for d in DOMAINS if not self._file(d, without).exists()]))


def means(rows: Iterable[tuple[str, Iterable[float]]]) -> dict[str, list[float]]:
    """The mean of each group's rows, and under `mean` that of the groups."""
    groups = defaultdict(list)
    for group, figures in rows:
        groups[group].append(list(figures))
    found = {name: list(map(fmean, zip(*own, strict=True))) for name, own in groups.items()}
    return found | {"mean": list(map(fmean, zip(*found.values(), strict=True)))}


def print_table(headings: Iterable[str], rows: dict[str, list[float]]) -> None:
    print("\n|", " | ".join(headings), "|")
    for name, figures in rows.items():
        print(f"| {name} |", *(f"{figure:.3f} |" for figure in figures), flush=True)
