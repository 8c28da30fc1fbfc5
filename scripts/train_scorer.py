"""Train the scorer of `--method graph`.

    python -m scripts.train_scorer [FOLDER...] [--encoder E] [--out FILE]

A FOLDER holds scenarios as `ractgraph eval` reads them, labelled pairs of tables as
scripts/measure_pairs.py reads them, or folders of SQL files to fabricate pairs of schemas from.
"""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path

from threadpoolctl import threadpool_limits

import ractgraph
from ractgraph.matching.graph import method
from ractgraph.matching.graph.scorer import Scorer
from ractgraph.matching.resources import Resources
from ractgraph.plumbing.progress import track
from scripts.training.corpus import corpus
from scripts.training.corrections import fit_corrections
from scripts.training.examples import Example, example_of, problems, unscored
from scripts.training.fitting import best_threshold, fit_stages


def gather(graph: ractgraph.Graph, folders: list[Path], encoder: str) -> list[Example]:
    options, resources = ractgraph.MatchOptions(encoder=encoder), Resources(graph.settings)
    found = list(corpus(folders))
    posed = track(problems(graph, found), "Gathering evidence", len(found))
    return [
        example_of(origin, labelled, problem, options, resources)
        for (origin, labelled), problem in zip(found, posed, strict=True)
    ]


def train(
    examples: Sequence[Example], encoder: str, wanted: Callable[[str], bool] = lambda feature: True
) -> Scorer:
    scored = unscored(examples)
    stages = fit_stages(scored, wanted)
    threshold = best_threshold(scored)
    return Scorer(
        encoder=encoder,
        trained_on=sorted({example.origin.partition("/")[0] for example in examples}),
        threshold=threshold,
        stages=stages,
        corrections=fit_corrections(scored, threshold),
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
