"""Answer the review queue from the labels, and measure what the rest of the pairs gain.

    python -m scripts.simulate_review SCENARIOS WORK [--plot FILE]

WORK holds the scorers of scripts/measure_accuracy.py. F1 counts only the pairs not yet decided, and
is compared with the first run's on those same pairs.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np

import ractgraph
from ractgraph.matching.graph import method
from ractgraph.matching.problem import Outcome, Problem, SchemaPair
from ractgraph.matching.resources import Resources
from ractgraph.model.records import ColumnPair, Decision
from ractgraph.review.priority import most_informative
from ractgraph.runs.evaluation.scenario import Name, Scenario, load_scenario
from scripts.measure_accuracy import domain_of
from scripts.train_scorer import problem_of

ROUND = 5
DECISIONS = {"retail": 20, "health": 50}
Pairs = set[tuple[Name, Name]]


def _questions(outcome: Outcome, pair: SchemaPair) -> dict[tuple[int, int], float]:
    """As the queue has them: the suggestions, and the best candidate of each other column."""
    asked = {(match.source, match.target): match.score for match in outcome.suggestions[pair]}
    matched = [{ends[side] for ends in asked} for side in (0, 1)]
    for side, direction in enumerate((pair, (pair[1], pair[0]))):
        ranking = outcome.rankings[direction]
        for own, other in enumerate(ranking.columns[:, 0].tolist()):
            if own not in matched[side]:
                ends = (other, own) if side else (own, other)
                asked[ends] = float(ranking.column_scores[own, 0])
    return asked


def _next(problem: Problem, outcome: Outcome, made: list[Decision]) -> list[ColumnPair]:
    pair = problem.directions[0]
    uids = [problem.schemas[name].column_uids() for name in pair]
    decided = {(decision.source_uid, decision.target_uid) for decision in made}
    pairs = []
    for (i, j), score in _questions(outcome, pair).items():
        ends = {"source": uids[0][i], "target": uids[1][j]}
        if tuple(ends.values()) not in decided:
            parts = {
                f"{side}_{part}": text
                for side, uid in ends.items()
                for part, text in zip(
                    ("uid", "schema", "table", "column"), (uid, *uid.split(".")), strict=True
                )
            }
            pairs.append(ColumnPair.model_validate(parts | {"score": score}))
    return most_informative(pairs)[:ROUND]


def gains(
    scenario: Scenario, problem: Problem, options: ractgraph.MatchOptions, decisions: int
) -> Iterator[float]:
    """After each round, how far F1 has risen."""
    resources, pair = Resources(ractgraph.Settings()), problem.directions[0]
    source, target = (scenario.labelled_as[name] for name in pair)
    named = {
        uid: name
        for side in pair
        for uid, name in zip(
            problem.schemas[side].column_uids(), scenario.labelled_as[side], strict=True
        )
    }
    truth = set(scenario.truth[pair])

    def f1(outcome: Outcome, decided: Pairs) -> float:
        answer = {(source[m.source], target[m.target]) for m in outcome.suggestions[pair]} - decided
        return 2 * len(answer & truth) / max(1, len(answer) + len(truth - decided))

    first = outcome = method.run(problem, options, resources)
    made: list[Decision] = []
    for _ in range(decisions // ROUND):
        made += [
            Decision(
                source_uid=asked.source_uid,
                target_uid=asked.target_uid,
                verdict="accepted"
                if (named[asked.source_uid], named[asked.target_uid]) in truth
                else "rejected",
            )
            for asked in _next(problem, outcome, made)
        ]
        steered = replace(problem, decisions=made)
        outcome = method.run(steered, options, resources)
        decided = {(named[d.source_uid], named[d.target_uid]) for d in made}
        yield f1(outcome, decided) - f1(first, decided)


def cases(
    folder: Path, work: Path
) -> Iterator[tuple[str, Scenario, Problem, ractgraph.MatchOptions]]:
    with ractgraph.connect() as graph:
        for place in (folder / "retail", *sorted(folder.glob("*-omop"))):
            scenario, domain = load_scenario(place), domain_of(place.name)
            options = ractgraph.MatchOptions(scorer=work / f"{domain}.json")
            for pair in combinations(sorted(scenario.schemas), 2):
                schemas = {name: scenario.schemas[name] for name in pair}
                yield domain, scenario, problem_of(graph, schemas), options


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("scenarios", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--plot", type=Path)
    args = parser.parse_args()
    curves: dict[str, list[list[float]]] = {domain: [] for domain in DECISIONS}
    for domain, scenario, problem, options in cases(args.scenarios, args.work):
        curves[domain].append([0, *gains(scenario, problem, options, DECISIONS[domain])])
        print(*problem.directions[0], f"{curves[domain][-1][-1]:+.3f}")
    for domain, found in curves.items():
        print(domain, "mean", f"{np.mean(found, axis=0)[-1]:+.3f}")
    if args.plot:
        from matplotlib import pyplot

        figure, panels = pyplot.subplots(1, 2, figsize=(8, 3.4), sharey=True, layout="constrained")
        for axes, (domain, found) in zip(panels, curves.items(), strict=True):
            made = range(0, DECISIONS[domain] + 1, ROUND)
            axes.plot(made, np.transpose(found), color="lightgrey")
            axes.plot(made, np.mean(found, axis=0), "o-", label="mean")
            axes.axhline(0, color="grey", linestyle=":")
            axes.set(title=domain, xlabel="Decisions", xticks=made)
        panels[0].set_ylabel("Gain in F1 on the undecided pairs")
        panels[0].legend()
        figure.savefig(args.plot, dpi=110)


if __name__ == "__main__":
    main()
