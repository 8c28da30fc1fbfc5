"""Measure `--method graph` on each scenario, with a scorer that has not seen its domain.

    python -m scripts.measure_accuracy DATA WORK [--ablation] [--plot FILE]

DATA holds the folders that the shipped scorer is trained on. WORK gets the scorer of each domain,
as DOMAIN.json, and keeps it for the next run.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import fmean

import numpy as np
from threadpoolctl import threadpool_limits

import ractgraph
from ractgraph.matching.graph import method
from ractgraph.matching.graph.scorer import KINDS, Scorer
from ractgraph.matching.problem import Outcome
from ractgraph.matching.resources import Resources
from ractgraph.model.schema import Schema, Table
from ractgraph.runs.evaluation.metrics import Figures, score_outcome, top_columns
from ractgraph.runs.evaluation.scenario import Scenario, load_scenario
from ractgraph.sources.keys import infer_keys
from scripts.train_scorer import gather, problem_of, train

FOLDERS = ("scenarios", "ddl", "pairs/valentine-fabricated")
# The beginnings of the names of the scenarios and dumps that are left out together.
DOMAINS = {
    "retail": ("retail", "oc3-fo", "imdb-sakila", "co_oracle", "sakila", "pagila"),
    "documents": ("purchase-orders",),
    "health": ("cms-omop", "cprd", "mimic", "omop"),
}
COLUMNS = ("mrr", "f1", "precision", "recall", "best_f1", "table@1", "table@2", "table@3")
BINS = np.array([0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 0.9, 1.01])


def domain_of(scenario: str) -> str:
    return next(domain for domain, names in DOMAINS.items() if scenario.startswith(names))


def _no_foreign_keys(table: Table) -> None:
    table.foreign_keys = []


def _no_descriptions(table: Table) -> None:
    for item in (table, *table.columns):
        item.description = None


def _no_values(table: Table) -> None:
    for column in table.columns:
        column.samples, column.profile, column.masked = [], None, None


def _stripped(scenario: Scenario, strip: Callable[[Table], None], infer: bool) -> Scenario:
    schemas: dict[str, Schema] = {n: s.model_copy(deep=True) for n, s in scenario.schemas.items()}
    for schema in schemas.values():
        for table in schema.tables:
            strip(table)
        if infer:
            infer_keys(schema.tables)
    return replace(scenario, schemas=schemas)


def _row(*cells: object) -> None:
    print("|", " | ".join(f"{c:.3f}" if isinstance(c, float) else str(c) for c in cells), "|")


def _summary(label: str, figures: list[Figures]) -> None:
    means = {name: fmean(f[name] for f in figures) for name in ("mrr", "f1")}
    _row(label, *(f"{f['mrr']:.2f} / {f['f1']:.2f}" for f in figures), *means.values())


def reliability(runs: list[tuple[Scenario, Outcome]], plot: Path | None) -> None:
    scores, true = np.array(
        [
            (score, (source, target) in truth)
            for scenario, outcome in runs
            for direction, truth in scenario.truth.items()
            if direction[0] < direction[1] or direction[::-1] not in scenario.truth
            for source, row in top_columns(scenario, outcome, direction).items()
            for target, score in row.items()
        ]
    ).T
    high = true[scores >= 0.8]
    print(f"\nOf {len(high)} pairs scored 0.8 or more, {high.mean():.1%} are true.")
    if plot:
        from matplotlib import pyplot

        bins = [np.digitize(scores, BINS) == n for n in range(1, len(BINS))]
        figure, axes = pyplot.subplots(figsize=(4.5, 4.2), layout="constrained")
        axes.plot([0, 1], [0, 1], ":", color="grey")
        axes.plot([scores[b].mean() for b in bins], [true[b].mean() for b in bins], "o-")
        for members in bins:
            place = scores[members].mean(), true[members].mean()
            axes.annotate(f"{members.sum():,}", place, (3, -12), textcoords="offset points")
        axes.set(xlabel="Score", ylabel="Share of pairs labelled as matches")
        figure.savefig(plot, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--ablation", action="store_true", help="train without each evidence")
    parser.add_argument("--plot", type=Path, help="a file for the reliability plot")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    scenarios = [load_scenario(folder) for folder in sorted((args.data / "scenarios").iterdir())]
    with ractgraph.connect() as graph, threadpool_limits(1, "blas"):
        examples = cache(lambda: gather(graph, [args.data / f for f in FOLDERS], method.ENCODER))

        def run(scenario: Scenario, without: str = "") -> Outcome:
            domain = domain_of(scenario.name)
            file = args.work / f"{domain}{without and '-no-'}{without}.json"
            if not file.exists():
                others = [pair for pair in examples() if not pair[0].startswith(DOMAINS[domain])]
                scorer = train(others, method.ENCODER, lambda f: f.partition(".")[0] != without)
                file.write_text(scorer.model_dump_json())
            options = ractgraph.MatchOptions(scorer=file)
            problem = problem_of(graph, scenario.schemas)
            return method.run(problem, options, Resources(graph.settings))

        runs = [(scenario, run(scenario)) for scenario in scenarios]
        figures = [score_outcome(*pair) for pair in runs]
        _row("Scenario", *COLUMNS, "threshold")
        for (scenario, _), found in zip(runs, figures, strict=True):
            threshold = Scorer.load(args.work / f"{domain_of(scenario.name)}.json").threshold
            _row(scenario.name, *(float(found[name]) for name in COLUMNS), threshold)
        for scenario, outcome in runs:
            for pair in sorted(outcome.suggestions.keys() - scenario.truth.keys()):
                print(*pair, f"have no true match, and {len(outcome.suggestions[pair])} suggested")
        reliability(runs, args.plot)

        _row("MRR / F1", *(scenario.name for scenario in scenarios), "mean MRR", "mean F1")
        _summary("everything", figures)
        for label, strip, infer in (
            ("no foreign keys", _no_foreign_keys, True),
            ("no foreign keys, none inferred", _no_foreign_keys, False),
            ("no descriptions", _no_descriptions, False),
            ("no values", _no_values, False),
        ):
            _summary(label, [score_outcome(s, run(_stripped(s, strip, infer))) for s in scenarios])
        for kind in KINDS if args.ablation else ():
            _summary(f"without {kind}", [score_outcome(s, run(s, kind)) for s in scenarios])


if __name__ == "__main__":
    main()
