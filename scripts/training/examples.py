"""Labelled schemas with their evidence gathered, ready for a scorer to be fitted to."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations
from random import Random

import numpy as np

import ractgraph
from ractgraph.matching.arrays import Flags, Floats, Indices, pair_key
from ractgraph.matching.graph import method, steps
from ractgraph.matching.graph.evidence import Features
from ractgraph.matching.graph.memory import Earlier, Memory
from ractgraph.matching.graph.pairing import Pairing, begin
from ractgraph.matching.problem import Problem, SchemaPair
from ractgraph.matching.resources import Resources
from ractgraph.model.records import Decision
from ractgraph.model.schema import Schema
from ractgraph.store.views import trial_views
from scripts.training.domains import completeness, family_of
from scripts.training.fabrication import Labelled, Pairs

_MOST_DESIGNS = 3
_SHARES_RECALLED = (0.1, 0.3, 1, 1)  # of one source's matches: its review may be under way


@dataclass
class Example:
    origin: str
    labelled: Labelled
    pairings: dict[SchemaPair, Pairing]
    # The evidence of some sets of earlier mappings, each for one of the pairings.
    recollections: list[tuple[SchemaPair, Features]] = field(default_factory=list)
    share: float = 1  # a real scenario's, of its family

    @property
    def completeness(self) -> float:
        return completeness(self.origin) if self.labelled.real else 1

    def weight(self, real: float) -> float:
        """Of each of its pairs, where a real family weighs `real` and a fabricated match 1."""
        matches = sum(map(len, self.labelled.columns.values()))
        return real * self.share / matches if self.labelled.real else 1

    def labels(self, pair: SchemaPair, step: steps.Step) -> Floats | None:
        """1, 0, or NaN where the labels leave it open."""
        pairing, labelled = self.pairings[pair], self.labelled
        true = among(pairing.i, pairing.j, labelled.columns[pair])
        if step.level == "tables":
            truth, grid = labelled.tables.get(pair), pairing.grid
            if truth is None:
                return None
            # Real labels are on columns: tables that share a few may or may not be counterparts.
            sharing = np.bincount(pairing.cells, true, len(grid.s)) > 1
            unsure = np.where(sharing & labelled.real, np.nan, 0)
            return np.where(among(grid.s, grid.t, truth), 1, unsure).astype(np.float32)
        unsure = among(pairing.i, pairing.j, labelled.unsure.get(pair, set()))
        if self.completeness < 1:  # such labels come from code, which seldom splits an address
            unsure |= np.logical_or(*pairing.wholes()) & ~true
        if step.name == "local":  # it learns the odds given that the tables have anything in common
            unsure |= ~np.isin(pairing.cells, pairing.cells[true])
        return np.where(unsure, np.nan, true).astype(np.float32)


def among(x: Indices, y: Indices, pairs: Pairs) -> Flags:
    return np.isin(pair_key(x, y), pair_key(*np.array(list(pairs), np.int64).reshape(-1, 2).T))


def unscored(examples: Sequence[Example]) -> list[Example]:
    """Copies to fit a scorer to, in which each real family weighs the same."""
    sizes = Counter(family_of(example.origin) for example in examples if example.labelled.real)
    return [
        replace(
            example,
            pairings={pair: pairing.copy() for pair, pairing in example.pairings.items()},
            share=1 / max(1, sizes[family_of(example.origin)]),
        )
        for example in examples
    ]


def problem_of(graph: ractgraph.Graph, schemas: dict[str, Schema]) -> Problem:
    directions = list(permutations(sorted(schemas), 2))
    return Problem(schemas, directions, trial_views(graph, schemas.values()))


def accepted(labelled: Labelled, source: str, target: str, alias: str) -> list[Decision]:
    """The true matches between two of the schemas, with the source under another name."""
    a = labelled.schemas[source].model_copy(update={"name": alias}).column_uids()
    b = labelled.schemas[target].column_uids()
    pairs = labelled.columns.get((source, target))
    pairs = {ends[::-1] for ends in labelled.columns[target, source]} if pairs is None else pairs
    return [
        Decision(source_uid=a[i], target_uid=b[j], verdict="accepted") for i, j in sorted(pairs)
    ]


def _with_precedents(problem: Problem, target: str, others: list[tuple[Labelled, str]]) -> Problem:
    """As if each of these sources had been mapped to the target, just as its labels say."""
    earlier, decisions = [], []
    for number, (labelled, source) in enumerate(others):
        earlier.append(labelled.schemas[source].model_copy(update={"name": f"earlier{number}"}))
        decisions += accepted(labelled, source, target, earlier[-1].name)
    return replace(problem, earlier=earlier, decisions=decisions, target=target)


def problems(graph: ractgraph.Graph, corpus: Sequence[tuple[str, Labelled]]) -> Iterator[Problem]:
    """A scenario recalls its family's others with the same target, and designs their fourth."""
    for origin, labelled in corpus:
        schemas, target = dict(labelled.schemas), labelled.target
        others = [
            (other, min(other.schemas.keys() - {target}))
            for name, other in corpus
            if target and (other.target, family_of(name)) == (target, family_of(origin))
            if other is not labelled
        ]
        if not labelled.real and len(schemas) > _MOST_DESIGNS:
            target, others = min(schemas), [(labelled, schemas.popitem()[0])]
        problem = problem_of(graph, schemas)
        yield _with_precedents(problem, target, others) if target and others else problem


def example_of(
    origin: str,
    labelled: Labelled,
    problem: Problem,
    options: ractgraph.MatchOptions,
    resources: Resources,
) -> Example:
    example, random = Example(origin, labelled, {}), Random(origin)
    for pair, task in method.prepare(problem, options, resources).items():
        pairing = example.pairings[pair] = begin(task)
        for memory in _recalled(task.memory, random) if task.memory else ():
            example.recollections.append((pair, memory.features(pairing.i, pairing.j)))
    return example


def _recalled(memory: Memory, random: Random) -> Iterator[Memory]:
    """All of the earlier mappings, and a part of one."""
    yield memory
    precedent, features = random.choice(memory.earlier)
    count = len(precedent.matched)
    kept = random.sample(range(count), max(1, int(count * random.choice(_SHARES_RECALLED))))
    part = precedent._replace(columns=precedent.columns[kept], matched=precedent.matched[kept])
    yield replace(memory, earlier=[Earlier(part, features)])
