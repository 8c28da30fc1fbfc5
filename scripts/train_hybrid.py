"""Train the hybrid method's scorer, and choose its threshold by cross-validation.

    python -m scripts.train_hybrid FOLDER... [--encoder E] [--tags MODEL] [--out FILE]

A FOLDER holds labelled pairs of tables, as scripts/measure_pairs.py reads them. The scorer learns
from these pairs and from others that are fabricated out of each of their tables.
"""

import argparse
import csv
import re
import string
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import xgboost

from ractgraph.errors import RactgraphError
from ractgraph.matching.arrays import Floats
from ractgraph.matching.encoding.tags import column_tags
from ractgraph.matching.hybrid.features import (
    DIFFERENCES,
    FEATURES,
    SIMILARITIES,
    compare,
    embed_schema,
)
from ractgraph.matching.hybrid.method import ENCODER
from ractgraph.matching.hybrid.scorer import Scorer
from ractgraph.matching.hybrid.selection import one_to_one
from ractgraph.matching.mutual import Scored
from ractgraph.matching.resources import Resources
from ractgraph.matching.trees import Trees
from ractgraph.model.schema import Column, Schema, Table
from ractgraph.model.words import split_name
from ractgraph.plumbing.progress import track
from ractgraph.settings import Settings
from ractgraph.sources import Draft, describe
from ractgraph.sources.rows import sample_rows
from scripts.measure_pairs import SIDES, TablePair, load_pair, macro_f1, pair_folders
from scripts.training.boosting import from_booster

KINDS = ("unionable", "view-unionable", "joinable", "semantically joinable")
FOLDS = 5
ROUNDS = 250
THRESHOLDS = [step / 20 for step in range(1, 20)]
BOOSTING = {
    "objective": "binary:logistic",
    "max_depth": 4,
    "learning_rate": 0.06,
    "subsample": 0.8,
    "colsample_bynode": 0.5,
    "min_child_weight": 2,
    "monotone_constraints": (1,) * len(SIMILARITIES) + (-1,) * len(DIFFERENCES),
}
_FEWEST_COLUMNS, _FEWEST_ROWS = 4, 8
_COLUMNS_PER_ROUND = 5  # a wide table can be cut in more ways
_SHARE_WITHOUT_VALUES = 0.3
_FEWEST_LEFTOVERS = 3

Row = list[str]


class Example(NamedTuple):
    origin: Path  # the folder that it came from: examples of one origin are held out together
    kind: str
    pair: TablePair


Answer = tuple[Example, list[Scored]]


class Featured(NamedTuple):
    example: Example
    pairs: list[tuple[int, int]]
    features: Floats


def split_columns(count: int, kind: str, chance: Random) -> tuple[list[int], list[int]]:
    order = chance.sample(range(count), count)
    shared = count if kind == "unionable" else max(1, round(count * chance.choice((0.3, 0.5, 0.7))))
    return order[:shared] + order[shared::2], order[:shared] + order[shared + 1 :: 2]


def split_rows(rows: list[Row], kind: str, chance: Random) -> tuple[list[Row], list[Row]]:
    overlaps = {"unionable": (0, 0.5, 1), "view-unionable": (0,)}.get(kind, (0.5, 1))
    if chance.random() < 0.5:  # halves of a sorted table differ more than random ones
        rows = chance.sample(rows, len(rows))
    size = int(len(rows) / (2 - chance.choice(overlaps)))
    return rows[:size], rows[-size:]


def rename(name: str, affix: str, synonyms: Sequence[str], chance: Random) -> str:
    parts = split_name(name) or [name]
    spellings = [
        name,
        name,
        f"{affix}_{name}",
        f"{name}_{affix}",
        "_".join(part[0] + re.sub("[aeiou]", "", part[1:]) for part in parts),
        "_".join(part[: chance.randint(3, 4)] for part in parts),
        chance.choice(parts),
        f"field{chance.randrange(40)}",  # stands for a name whose link no encoder sees
    ]
    return chance.choice(synonyms if synonyms and chance.random() < 0.7 else spellings)


def garble(value: str, chance: Random) -> str:
    """Another spelling of a value, or a number close to it."""
    if not value:
        return value
    if re.fullmatch(r"-?\d{1,15}(\.\d+)?", value):
        places = len(value.partition(".")[2])
        return f"{float(value) * chance.gauss(1, 0.02):.{places}f}"
    at, parts = chance.randrange(len(value)), value.split() or [value]
    slip = chance.choice(string.digits if value[at].isdigit() else string.ascii_lowercase)
    spellings = [
        value[:at] + slip + value[at + 1 :],
        " ".join(parts[:-1] or parts),
        " ".join(parts[1:] + parts[:1]),
        " ".join([part[0] + "." for part in parts[:-1]] + parts[-1:]),
    ]
    return chance.choice(spellings)


def as_schema(side: str, names: Sequence[str], values: Sequence[list[str]]) -> Schema:
    table = Table(name=side, columns=[Column(name=name) for name in names])
    draft = Draft(
        table, {name: [v or None for v in held] for name, held in zip(names, values, strict=True)}
    )
    return Schema(name=side, tables=[describe(draft, key=b"")])


def fabricate(
    header: Row, rows: list[Row], kind: str, synonyms: dict[str, list[str]], chance: Random
) -> TablePair:
    """Cut a table in two, as Valentine does, and disguise the second part."""
    left, right = split_columns(len(header), kind, chance)
    upper, lower = (sample_rows(part)[0] for part in split_rows(rows, kind, chance))
    affix = chance.choice(split_name(" ".join(header)) or header)
    names: list[str] = []
    for i in right:
        name = rename(header[i], affix, synonyms.get(header[i], []), chance)
        names.append(f"{name}_{len(names)}" if name in names else name)
    noisy = kind == "semantically joinable" or (kind != "joinable" and chance.random() < 0.3)
    values = []
    for i in right:
        rate = chance.choice((0, 0.3, 0.7, 1)) if noisy else 0
        respelled = {
            value: garble(value, chance) if chance.random() < rate else value
            for value in dict.fromkeys(row[i] for row in lower)
        }
        values.append([respelled[row[i]] for row in lower])
    return TablePair(
        as_schema("source", [header[i] for i in left], [[row[i] for row in upper] for i in left]),
        as_schema("target", names, values),
        {(at, right.index(i)) for at, i in enumerate(left) if i in right},
    )


def without_values(pair: TablePair, chance: Random) -> TablePair:
    schemas = dict(zip(SIDES, pair[:2], strict=True))
    for side in chance.choice([SIDES, SIDES[:1], SIDES[1:]]):
        names = [column.name for column in schemas[side].columns()]
        schemas[side] = as_schema(side, names, [[] for _ in names])
    return pair._replace(source=schemas["source"], target=schemas["target"])


def examples(folder: Path, seed: int) -> Iterator[Example]:
    chance, given = Random(f"{seed} {folder.name}"), load_pair(folder)
    synonyms = defaultdict(list)
    for a, b in sorted(given.matches):
        x, y = given.source.columns()[a].name, given.target.columns()[b].name
        synonyms[x].append(y)
        synonyms[y].append(x)
    found = [("given", given)]
    for side in SIDES:
        with (folder / f"{side}.csv").open(encoding="utf-8-sig", newline="") as text:
            header, *rows = csv.reader(text)
        rows = [row for row in rows if len(row) == len(header)]
        if len(set(header) - {""}) == len(header) >= _FEWEST_COLUMNS and len(rows) >= _FEWEST_ROWS:
            kinds = KINDS * max(1, len(header) // _COLUMNS_PER_ROUND)
            found += [(kind, fabricate(header, rows, kind, synonyms, chance)) for kind in kinds]
    for kind, pair in found:
        yield Example(folder, kind, pair)
        if kind == "given" or chance.random() < _SHARE_WITHOUT_VALUES:
            bare = "given, without values" if kind == "given" else "fabricated, without values"
            yield Example(folder, bare, without_values(pair, chance))


def featured(found: list[Example], encoder: str, tags: str | None) -> list[Featured]:
    settings = Settings()
    encode = Resources(settings).encoder(encoder).embed
    schemas = [schema for example in found for schema in example.pair[:2]]
    # As one schema first, so that the encoder gets full batches.
    tables = [Table(name=str(i), columns=s.columns()) for i, s in enumerate(schemas)]
    embed_schema(Schema(name="all", tables=tables), encode)
    done = []
    for example in track(found, "Comparing", len(found)):
        a, b = (
            embed_schema(s, encode, column_tags(s.columns(), tags, settings.home) if tags else None)
            for s in example.pair[:2]
        )
        rows, columns = np.indices((len(a.names), len(b.names))).reshape(2, -1)
        pairs = list(zip(rows.tolist(), columns.tolist(), strict=True))
        done.append(Featured(example, pairs, compare(a, b, rows, columns)))
    return done


def fit(training: Sequence[Featured], seed: int) -> Trees:
    features, labels, weights = [], [], []
    for example, pairs, rows in training:
        labelled = [example.pair.is_labelled(pair) for pair in pairs]
        features.append(rows[labelled])
        labels.append(np.array([pair in example.pair.matches for pair in pairs])[labelled])
        # Given pairs are few and hard, so they weigh more; a wide one has many rows as it is.
        weight = np.clip(300 / sum(labelled), 1, 10) if example.kind.startswith("given") else 1
        weights.append(np.full(sum(labelled), weight))
    data = xgboost.DMatrix(
        np.concatenate(features), np.concatenate(labels), weight=np.concatenate(weights)
    )
    return from_booster(xgboost.train(BOOSTING | {"seed": seed}, data, ROUNDS))


def cross_validate(everything: list[Featured], seed: int) -> list[Answer]:
    """Each example's one-to-one pairs, by a classifier that has seen nothing of its origin."""
    origins = sorted({held.example.origin for held in everything})
    if len(origins) < 2:
        raise RactgraphError("Validation needs two pairs of tables or more.")
    answers = []
    for fold in range(min(FOLDS, len(origins))):
        held_out = set(origins[fold::FOLDS])
        trees = fit([held for held in everything if held.example.origin not in held_out], seed)
        for example, pairs, features in everything:
            if example.origin in held_out:
                scores = 1 / (1 + np.exp(-trees.log_odds(features)))
                scored = [(a, b, score) for (a, b), score in zip(pairs, scores, strict=True)]
                answers.append((example, one_to_one(scored, set())))
    return answers


def quality(answers: list[Answer], threshold: float) -> float:
    return macro_f1(
        [
            example.pair.figures({(a, b) for a, b, score in chosen if score >= threshold})
            for example, chosen in answers
        ]
    )


def choose_threshold(answers: list[Answer]) -> float:
    """The best on pairs with columns to leave out: where all have a counterpart, 0 always wins."""
    telling = [answer for answer in answers if _has_leftovers(answer[0].pair)] or answers
    return max(reversed(THRESHOLDS), key=lambda threshold: quality(telling, threshold))


def _has_leftovers(pair: TablePair) -> bool:
    narrower = min(len(pair.source.columns()), len(pair.target.columns()))
    return pair.non_matches is None and narrower - len(pair.matches) >= _FEWEST_LEFTOVERS


def train(folders: Sequence[Path], encoder: str, tags: str | None = None, seed: int = 0) -> Scorer:
    origins = [origin for folder in folders for origin in pair_folders(folder)]
    found = [e for o in track(origins, "Fabricating", len(origins)) for e in examples(o, seed)]
    everything = featured(found, encoder, tags)
    answers = cross_validate(everything, seed)
    threshold = choose_threshold(answers)
    by_kind = defaultdict(list)
    for answer in answers:
        by_kind[answer[0].kind].append(answer)
    print(f"Threshold {threshold}\n\n| Held-out pairs | Count | Macro-F1 |\n|---|---|---|")
    for kind, some in [*by_kind.items(), ("all", answers)]:
        print(f"| {kind} | {len(some)} | {quality(some, threshold):.3f} |")
    return Scorer(
        method="hybrid",
        encoder=encoder,
        trained_on=[folder.resolve().name for folder in folders],
        threshold=threshold,
        features=list(FEATURES),
        trees=fit(everything, seed),
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--encoder", default=ENCODER)
    parser.add_argument("--tags")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Scorer.SHIPPED)
    args = parser.parse_args()
    scorer = train(args.folders, args.encoder, args.tags, args.seed)
    args.out.write_text(scorer.model_dump_json() + "\n", encoding="utf-8")


if __name__ == "__main__":
    try:
        main()
    except RactgraphError as error:
        raise SystemExit(str(error)) from None
