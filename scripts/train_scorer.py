"""Train the scorer of `--method graph`.

    python -m scripts.train_scorer [FOLDER...] [--encoder E] [--out FILE]

A FOLDER holds scenarios as `ractgraph eval` reads them, labelled pairs of tables as
scripts/measure_pairs.py reads them, or folders of SQL files to fabricate pairs of schemas from.
"""

import argparse
from collections.abc import Callable, Sequence
from copy import deepcopy
from itertools import permutations
from pathlib import Path

from threadpoolctl import threadpool_limits

import ractgraph
from ractgraph.matching.graph import method
from ractgraph.matching.graph.pairing import begin
from ractgraph.matching.graph.scorer import Scorer
from ractgraph.matching.problem import Problem
from ractgraph.matching.resources import Resources
from ractgraph.model.schema import Schema
from ractgraph.plumbing.progress import track
from ractgraph.store.views import trial_views
from scripts.training.corpus import corpus
from scripts.training.fitting import Example, best_threshold, fit_stages

Examples = Sequence[tuple[str, Example]]  # each after the name of its origin


def problem_of(graph: ractgraph.Graph, schemas: dict[str, Schema]) -> Problem:
    directions = list(permutations(sorted(schemas), 2))
    return Problem(schemas, directions, trial_views(graph, schemas.values()))


def gather(graph: ractgraph.Graph, folders: list[Path], encoder: str) -> Examples:
    options, resources = ractgraph.MatchOptions(encoder=encoder), Resources(graph.settings)
    examples, found = [], list(corpus(folders))
    for origin, labelled in track(found, "Gathering evidence", len(found)):
        tasks = method.prepare(problem_of(graph, labelled.schemas), options, resources)
        examples.append((origin, Example(labelled, {p: begin(t) for p, t in tasks.items()})))
    return examples


def train(
    examples: Examples, encoder: str, wanted: Callable[[str], bool] = lambda feature: True
) -> Scorer:
    scored = [Example(example.labelled, deepcopy(example.pairings)) for _, example in examples]
    stages = fit_stages(scored, wanted)
    origins = sorted({origin for origin, _ in examples})
    return Scorer(
        encoder=encoder, trained_on=origins, threshold=best_threshold(scored), stages=stages
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--encoder", default=method.ENCODER)
    parser.add_argument("--out", type=Path, default=Scorer.SHIPPED)
    args = parser.parse_args()
    with ractgraph.connect() as graph, threadpool_limits(1, "blas"):
        scorer = train(gather(graph, args.folders, args.encoder), args.encoder)
    args.out.write_text(scorer.model_dump_json() + "\n", "utf-8")
    print(f"Wrote {args.out}. It suggests from {scorer.threshold}.")


if __name__ == "__main__":
    try:
        main()
    except ractgraph.RactgraphError as error:
        raise SystemExit(str(error)) from None
