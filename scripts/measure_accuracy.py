"""Measure `--method graph` on each scenario, with models that have not seen its domain.

    python -m scripts.measure_accuracy DATA WORK [--ablation]

DATA holds the folders that the shipped models are trained on. WORK gets an adapter, and the scorer
of each domain as DOMAIN.json, and keeps them for the next run.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import ractgraph
from ractgraph.matching.graph.kinds import KINDS
from ractgraph.matching.problem import Outcome
from ractgraph.model.schema import Schema, Table
from ractgraph.runs.evaluation.metrics import score_outcome, top_columns
from ractgraph.runs.evaluation.scenario import Scenario
from ractgraph.sources.keys import infer_keys
from scripts.training.domains import MOST_COMPLETE, family_of
from scripts.training.examples import problem_of
from scripts.training.held_out import HeldOut, means, print_table

COLUMNS = ("mrr", "f1", "precision", "recall", "best_f1", "table@1", "table@2", "table@3")
BANDS = 5

Change = Callable[[Scenario], dict[str, Schema]]


def _stripped(strip: Callable[[Table], None], infer: bool = False) -> Change:
    def change(scenario: Scenario) -> dict[str, Schema]:
        schemas = {name: schema.model_copy(deep=True) for name, schema in scenario.schemas.items()}
        for schema in schemas.values():
            for table in schema.tables:
                strip(table)
            if infer:
                infer_keys(schema.tables)
        return schemas

    return change


def _no_foreign_keys(table: Table) -> None:
    table.foreign_keys = []


def _no_descriptions(table: Table) -> None:
    for item in (table, *table.columns):
        item.description = None


def _no_values(table: Table) -> None:
    for column in table.columns:
        column.samples, column.profile, column.masked = [], None, None


def _coded(scenario: Scenario) -> dict[str, Schema]:
    """The source's names become `x1`, `x2` and so on, and move into their descriptions."""
    source = scenario.schemas[next(iter(scenario.truth))[0]].model_copy(deep=True)
    codes: dict[str, str] = {}
    for item in (*source.tables, *source.columns()):
        item.description = ". ".join(filter(None, (item.name, item.description)))
        item.name = codes.setdefault(item.name, f"x{len(codes)}")
    for table in source.tables:
        table.primary_key = [codes[n] for n in table.primary_key if not table.primary_key_inferred]
        table.foreign_keys = []
    return scenario.schemas | {source.name: source}


CHANGES: dict[str, dict[str, Change]] = {
    "mappings": {
        "names replaced by codes": _coded,
        "no descriptions": _stripped(_no_descriptions),
    },
    "scenarios": {
        "no foreign keys": _stripped(_no_foreign_keys, infer=True),
        "no foreign keys, none inferred": _stripped(_no_foreign_keys),
        "no values": _stripped(_no_values),
    },
}


def print_bands(name: str, runs: list[tuple[Scenario, Outcome]]) -> None:
    """For each band of scores: its candidates, their mean score, and the share that is true."""
    scores, true = np.array(
        [
            (score, (source, target) in truth)
            for scenario, outcome in runs
            for direction, truth in scenario.truth.items()
            for source, row in top_columns(scenario, outcome, direction).items()
            for target, score in row.items()
        ]
    ).T
    bands = (np.minimum(scores * BANDS, BANDS - 1).astype(int) == n for n in range(BANDS))
    cells = (f"{b.sum()}: {scores[b].mean():.2f}, {true[b].mean():.2f} |" for b in bands if b.any())
    print(f"| {name} |", *cells)


def measure(graph: ractgraph.Graph, held_out: HeldOut, folder: str, ablation: bool) -> None:
    scenarios = held_out.scenarios(folder)

    def run(change: Change = lambda s: s.schemas, without: str = "") -> dict[str, Outcome]:
        problems = {origin: problem_of(graph, change(s)) for origin, s in scenarios.items()}
        return {origin: held_out.run(origin, p, without) for origin, p in problems.items()}

    def table(outcomes: dict[str, Outcome], names: tuple[str, ...]) -> dict[str, list[float]]:
        figures = {origin: score_outcome(scenarios[origin], o) for origin, o in outcomes.items()}
        return means((o.partition("/")[0], map(f.__getitem__, names)) for o, f in figures.items())

    outcomes = run()
    print_table((folder, *COLUMNS), table(outcomes, COLUMNS))
    print("Thresholds:", sorted({outcome.threshold or 0 for outcome in outcomes.values()}))
    for origin, outcome in outcomes.items():
        labelled = {frozenset(direction) for direction in scenarios[origin].truth}
        for pair, found in outcome.suggestions.items():
            if frozenset(pair) not in labelled:
                print(*pair, f"have no true match, and {len(found)} suggested")
    for families in (*zip(MOST_COMPLETE), MOST_COMPLETE):
        if runs := [(scenarios[n], o) for n, o in outcomes.items() if family_of(n) in families]:
            print_bands(", ".join(families), runs)
    for label, change in CHANGES[folder].items():
        print_table((label, *COLUMNS[:2]), table(run(change), COLUMNS[:2]))
    for kind in KINDS[:-1] if ablation else ():
        print_table((f"without {kind}", *COLUMNS[:2]), table(run(without=kind), COLUMNS[:2]))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--ablation", action="store_true", help="train without each evidence")
    args = parser.parse_args()
    with ractgraph.connect() as graph, threadpool_limits(1, "blas"):
        held_out = HeldOut(graph, args.data, args.work)
        for folder in CHANGES:
            measure(graph, held_out, folder, args.ablation)


if __name__ == "__main__":
    main()
