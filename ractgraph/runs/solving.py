"""Running a method on a job and landing what it finds. The methods' libraries load only here."""

import sys
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.metadata import version
from typing import TYPE_CHECKING, Literal

from ractgraph.model.options import MatchOptions
from ractgraph.model.records import Decision, Run
from ractgraph.model.schema import Schema
from ractgraph.overlap import keep_comparable_sketches
from ractgraph.runs.fingerprint import fingerprint, precedents_digest
from ractgraph.runs.precedents import Precedents
from ractgraph.settings import Settings
from ractgraph.store import Graph, runs
from ractgraph.store import schemas as store
from ractgraph.store.views import views

if TYPE_CHECKING:
    from ractgraph.matching.problem import Outcome


@dataclass
class Job:
    command: Literal["match", "train"]
    schemas: dict[str, Schema]
    directions: list[tuple[str, str]]
    target: str | None
    options: MatchOptions
    decisions: list[Decision]
    precedents: Precedents = field(default_factory=lambda: Precedents([], []))
    times: dict[str, float] = field(default_factory=dict)

    @cached_property
    def fingerprint(self) -> str:
        own = fingerprint(self.schemas.values(), self.target, self.options, self.decisions)
        return f"{own} {precedents_digest(self.precedents)}"

    def is_as(self, other: str, heed_precedents: bool) -> bool:
        """Whether a run with that fingerprint had the same to do."""
        parts = 2 if heed_precedents else 1
        return self.fingerprint.split()[:parts] == other.split()[:parts]


def warm_up(settings: Settings, options: MatchOptions) -> None:
    """Load the method. A first download that fails must do so before anything is written."""
    from ractgraph.matching.methods import matcher
    from ractgraph.matching.resources import Resources

    Resources(settings).encoder(matcher(options).encoder_for(options)).check()


def solve(graph: Graph, job: Job, skip: Collection[frozenset[str]] = ()) -> Run:
    """Needs the writer's lock. Nothing is written for the pairs of schemas in `skip`."""
    from ractgraph.matching.methods import matcher
    from ractgraph.matching.problem import Problem
    from ractgraph.matching.resources import resources_for

    options = job.options
    keep_comparable_sketches(job.schemas.values())
    with resources_for(graph.settings) as resources:
        with resources.stage("views"):
            found = graph.read(
                lambda tx: {n: views(tx, n, options.direction, options.depth) for n in job.schemas}
            )
        with resources.stage("recall"):
            names = [schema.name for schema in job.precedents.schemas]
            earlier = graph.read(lambda tx: [store.load(tx, name) for name in names])
        held = [*job.decisions, *job.precedents.decisions]
        problem = Problem(job.schemas, job.directions, found, held, earlier, job.target)
        outcome = matcher(options).run(problem, options, resources)
    if job.command == "train":
        outcome = _tables_only(outcome, skip)
    run = Run(
        command=job.command,
        method=options.method,
        schemas=list(job.schemas),
        target=job.target,
        encoder=outcome.encoder,
        seed=options.seed,
        calibrated=outcome.calibrated,
        threshold=outcome.threshold,
        settings=options.model_dump(mode="json", exclude_none=True),
        versions=_versions(),
        times={
            stage: round(seconds, 3) for stage, seconds in (job.times | resources.times).items()
        },
        evidence=list(outcome.evidence),
        fingerprint=job.fingerprint,
    )
    runs.publish(graph, run, job.schemas, outcome)
    return run


def _versions() -> dict[str, str]:
    """Of the libraries that can change a score."""
    names = ["ractgraph", "numpy", "onnxruntime", *(["torch"] if sys.modules.get("torch") else [])]
    return {name: version(name) for name in names}


def _tables_only(outcome: "Outcome", skip: Collection[frozenset[str]]) -> "Outcome":
    rankings = {
        direction: replace(ranking, columns=ranking.columns[:, :0])
        for direction, ranking in outcome.rankings.items()
        if frozenset(direction) not in skip
    }
    return replace(outcome, rankings=rankings, suggestions={}, alignments={})
