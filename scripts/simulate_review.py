"""Measure what people's decisions gain, with the labels standing in for the people.

    python -m scripts.simulate_review DATA WORK

DATA and WORK are those of scripts/measure_accuracy.py. It measures three things on DATA/mappings:
earlier mappings to the same target, a short review, and a match after a full review.
"""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from threadpoolctl import threadpool_limits

import ractgraph
from ractgraph.matching.problem import Outcome, Problem, SchemaPair
from ractgraph.model.records import Decision
from ractgraph.runs.evaluation.metrics import score_outcome
from scripts.training import reviews
from scripts.training.corpus import from_scenario
from scripts.training.domains import family_of
from scripts.training.examples import problem_of, problems
from scripts.training.fabrication import Labelled, Pairs
from scripts.training.held_out import HeldOut, means, print_table

DECISIONS, ROUND = 30, 5


class Reviewer(NamedTuple):
    held_out: HeldOut
    origin: str
    labelled: Labelled
    problem: Problem

    @property
    def pair(self) -> SchemaPair:
        return self.problem.directions[0]

    @property
    def truth(self) -> Pairs:
        return self.labelled.columns[self.pair]

    def match(self, decided: Pairs) -> Outcome:
        a, b = (self.problem.schemas[name].column_uids() for name in self.pair)
        made = [
            Decision(
                source_uid=a[i],
                target_uid=b[j],
                verdict="accepted" if (i, j) in self.truth else "rejected",
            )
            for i, j in sorted(decided)
        ]
        return self.held_out.run(self.origin, replace(self.problem, decisions=made))

    def suggested(self, outcome: Outcome) -> reviews.Scores:
        return {(m.source, m.target): m.score for m in outcome.suggestions[self.pair]}

    def questions(self, outcome: Outcome, decided: Pairs) -> list[tuple[int, int]]:
        best = []
        for way in (1, -1):
            ranking = outcome.rankings[self.pair[::way]]
            firsts = zip(ranking.columns[:, 0].tolist(), ranking.column_scores[:, 0], strict=True)
            best.append({(i, j)[::way]: float(score) for i, (j, score) in enumerate(firsts)})
        schemas = self.problem.schemas[self.pair[0]], self.problem.schemas[self.pair[1]]
        return reviews.queue(schemas, self.suggested(outcome), best, decided)

    def f1(self, outcome: Outcome, decided: Pairs) -> float:
        answer, truth = self.suggested(outcome).keys() - decided, self.truth - decided
        return 2 * len(answer & truth) / max(1, len(answer) + len(truth))

    def review(self) -> tuple[list[float], list[float]]:
        """The F1s around a short review, and the counts of suggestions around a full one."""
        decided: Pairs = set()
        first = outcome = self.match(decided)
        for _ in range(DECISIONS // ROUND):
            decided |= set(self.questions(outcome, decided)[:ROUND])
            outcome = self.match(decided)
        everything = set(self.suggested(first))
        added = self.suggested(self.match(everything)).keys() - everything
        return (
            [self.f1(first, set()), self.f1(first, decided), self.f1(outcome, decided)],
            [len(everything), len(added), len(added & self.truth)],
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    args = parser.parse_args()
    with ractgraph.connect() as graph, threadpool_limits(1, "blas"):
        held_out = HeldOut(graph, args.data, args.work)
        scenarios = held_out.scenarios("mappings")
        corpus = [(origin, from_scenario(scenario)) for origin, scenario in scenarios.items()]
        recalled, short, full = [], [], []
        for (origin, labelled), informed in zip(corpus, problems(graph, corpus), strict=True):
            plain = problem_of(graph, labelled.schemas)
            if informed.earlier:
                outcomes = map(partial(held_out.run, origin), (plain, informed))
                figures = [score_outcome(scenarios[origin], outcome) for outcome in outcomes]
                recalled.append((labelled.target, [f[n] for n in ("mrr", "f1") for f in figures]))
            f1s, counts = Reviewer(held_out, origin, labelled, plain).review()
            short.append((family_of(origin), f1s))
            full.append((family_of(origin), counts))
    print_table(("Target", "MRR", "with precedents", "F1", "with precedents"), means(recalled))
    print_table(("Family", "F1", "on the undecided", f"after {DECISIONS} decisions"), means(short))
    print_table(("A scenario of", "suggestions", "added after all", "true"), means(full))


if __name__ == "__main__":
    main()
