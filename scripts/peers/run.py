"""Run one peer on a scenario or on a pair of tables, and write a candidates CSV for each set-up.

This runs inside the peer's own environment, which has no ractgraph. A schema becomes one wide
frame with `table.column` headers: peers match two tables, and do best when they see both names.
"""

import argparse
import csv
import json
import os
import tomllib
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

Scores = dict[tuple[str, str], float]
Match = Callable[[Any, Any], Scores]

SIDES = ("source", "target")
HEADER = [f"{side}_{part}" for side in SIDES for part in ("schema", "table", "column")]


class Wide(NamedTuple):
    frame: Any
    names: dict[str, tuple[str, str, str]]  # each header's schema, table and column


def read_rows(file: Path) -> list[dict[str, str]]:
    with file.open(encoding="utf-8-sig", newline="") as text:
        return list(csv.DictReader(text))


def read_dictionary(file: Path) -> Wide:
    rows = {f"{row['table']}.{row['column']}": row for row in read_rows(file)}
    values = {
        header: pd.Series(json.loads(row["samples"] or "[]") or [None], dtype=object)
        for header, row in rows.items()
    }
    names = {header: (file.stem, row["table"], row["column"]) for header, row in rows.items()}
    return Wide(pd.DataFrame(values), names)


def read_table(file: Path) -> Wide:
    frame = pd.read_csv(file, low_memory=False)
    return Wide(frame, {header: (file.stem, file.stem, header) for header in frame})


def directions(folder: Path) -> Iterator[tuple[Wide, Wide]]:
    rules = folder / "scenario.toml"
    if not rules.exists():
        yield read_table(folder / "source.csv"), read_table(folder / "target.csv")
        return
    labelled = {(r["source_schema"], r["target_schema"]) for r in read_rows(folder / "matches.csv")}
    if tomllib.loads(rules.read_text()).get("symmetric"):
        labelled |= {(b, a) for a, b in labelled}
    read = cache(lambda name: read_dictionary(folder / f"{name}.csv"))
    for source, target in sorted(labelled):
        yield read(source), read(target)


def magneto() -> dict[str, Match]:
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"  # or importing it calls home
    import torch
    from magneto import Magneto  # type: ignore[import-not-found]
    from magneto import magneto as module

    # As published, Magneto loads its model and encodes both frames again on every call.
    embedder = module.EmbeddingMatcher(Magneto().params)
    encode, vectors = embedder._get_embeddings, dict[str, Any]()

    def encode_once(texts: list[str], *flags: bool) -> Any:
        if missing := [text for text in texts if text not in vectors]:
            vectors.update(zip(missing, encode(missing, *flags), strict=True))
        return torch.stack([vectors[text] for text in texts])

    embedder._get_embeddings = encode_once
    module.EmbeddingMatcher = lambda params: embedder

    def with_reranker(rerank: bool) -> Match:
        matcher = Magneto(use_bp_reranker=rerank)
        return lambda source, target: {
            (a[1], b[1]): score for (a, b), score in matcher.get_matches(source, target).items()
        }

    return {"plain": with_reranker(False), "bipartite": with_reranker(True)}


def valentine(peer: str) -> dict[str, Match]:
    from valentine import algorithms, valentine_match  # type: ignore[import-not-found]

    def using(matcher: Any) -> Match:
        # A copy, as Cupid remembers the frames of earlier calls.
        return lambda source, target: {
            (pair.source_column, pair.target_column): score
            for pair, score in valentine_match([source, target], deepcopy(matcher)).items()
        }

    # Cut-offs are opened wide, as the figures are about ranking and the best threshold.
    setups = {
        "coma": {
            "names": algorithms.Coma(delta=1),
            "instances": algorithms.Coma(delta=1, use_instances=True),
        },
        "cupid": {"default": algorithms.Cupid(), "open": algorithms.Cupid(th_accept=0)},
        "flooding": {
            way.name.lower(): algorithms.SimilarityFlooding(string_matcher=way)
            for way in algorithms.StringMatcher
        },
        "distribution": {"default": algorithms.DistributionBased()},
        "jaccard": {"default": algorithms.JaccardDistanceMatcher()},
    }
    return {name: using(matcher) for name, matcher in setups[peer].items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer")
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path, help="a folder, for SETUP.csv")
    parser.add_argument("--setup", help="run only this one")
    args = parser.parse_args()
    setups = magneto() if args.peer == "magneto" else valentine(args.peer)
    frames = list(directions(args.folder))
    args.out.mkdir(parents=True, exist_ok=True)
    for setup in [args.setup] if args.setup else setups:
        rows = [
            (*source.names[a], *target.names[b], float(score))
            for source, target in frames
            for (a, b), score in setups[setup](source.frame, target.frame).items()
        ]
        with (args.out / f"{setup}.csv").open("w", encoding="utf-8", newline="") as text:
            csv.writer(text).writerows([[*HEADER, "score"], *rows])


if __name__ == "__main__":
    main()
