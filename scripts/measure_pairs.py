"""Score a method on labelled pairs of tables. Needs no Neo4j.

    python -m scripts.measure_pairs FOLDER [--method M] [--encoder E] [--scorer FILE] [--tags MODEL]

Each folder inside FOLDER has source.csv, target.csv and matches.csv (source_column, target_column).
Where it also has non_matches.csv, the pairs in neither file are unlabelled, and precision and F1
pass them over.
"""

import argparse
import csv
from collections.abc import Sequence, Set
from pathlib import Path
from statistics import fmean, harmonic_mean
from typing import NamedTuple, get_args

from ractgraph.errors import RactgraphError
from ractgraph.matching.methods import matcher
from ractgraph.matching.problem import Problem
from ractgraph.matching.resources import Resources
from ractgraph.model.choices import Method
from ractgraph.model.options import MatchOptions
from ractgraph.model.schema import Schema
from ractgraph.runs.evaluation.metrics import Figures, average, score_outcome
from ractgraph.runs.evaluation.scenario import Scenario, column_names
from ractgraph.settings import Settings
from ractgraph.sources import ReadOptions, read_schema

SIDES = ("source", "target")
Pair = tuple[int, int]


class TablePair(NamedTuple):
    source: Schema
    target: Schema
    matches: set[Pair]
    non_matches: set[Pair] | None = None  # None: every pair that is not a match

    def is_labelled(self, pair: Pair) -> bool:
        return self.non_matches is None or pair in self.matches or pair in self.non_matches

    def figures(self, answer: Set[Pair]) -> Figures:
        right, given = len(answer & self.matches), sum(map(self.is_labelled, answer))
        return {
            "precision": right / given if given else 0,
            "recall": right / len(self.matches),
            "f1": 2 * right / (given + len(self.matches)),
        }

    def scenario(self) -> Scenario:
        schemas = {"source": self.source, "target": self.target}
        names = {side: column_names(schema) for side, schema in schemas.items()}
        truth = {(names["source"][a], names["target"][b]): "" for a, b in self.matches}
        return Scenario("pair", schemas, {SIDES: truth}, names)


def macro_f1(figures: Sequence[Figures]) -> float:
    """The harmonic mean of the pairs' mean precision and their mean recall."""
    return harmonic_mean([fmean(f[name] for f in figures) for name in ("precision", "recall")])


def pair_folders(folder: Path) -> list[Path]:
    found = sorted(file.parent for file in folder.glob("*/matches.csv"))
    if not found:
        raise RactgraphError(f"No folder inside {folder} has a matches.csv.")
    return found


def _positions(file: Path, schema: Schema) -> dict[str, int]:
    """Labels name a column by its first cell, also in a table that has no header."""
    with file.open(encoding="utf-8-sig", newline="") as text:
        first = {cell: i for i, cell in enumerate(next(csv.reader(text)))}
    return first | {column.name: i for i, column in enumerate(schema.columns())}


def load_pair(folder: Path) -> TablePair:
    options = ReadOptions(read_as="data")
    source, target = (read_schema(folder / f"{s}.csv", name=s, options=options) for s in SIDES)
    left, right = (_positions(folder / f"{s.name}.csv", s) for s in (source, target))

    def labels(file: Path) -> set[Pair]:
        with file.open(encoding="utf-8-sig", newline="") as text:
            try:
                return {
                    (left[row["source_column"]], right[row["target_column"]])
                    for row in csv.DictReader(text)
                }
            except KeyError as error:
                raise RactgraphError(f"{file}: there is no column {error}.") from None

    matches, others = labels(folder / "matches.csv"), folder / "non_matches.csv"
    if not matches:
        raise RactgraphError(f"{folder / 'matches.csv'} lists no matches.")
    return TablePair(source, target, matches, labels(others) if others.exists() else None)


def measure(pair: TablePair, options: MatchOptions, resources: Resources) -> Figures:
    scenario = pair.scenario()
    problem = Problem(scenario.schemas, [SIDES], {side: [(0,)] for side in SIDES})
    outcome = matcher(options).run(problem, options, resources)
    answer = {(match.source, match.target) for match in outcome.suggestions.get(SIDES, [])}
    answer |= {(m.target, m.source) for m in outcome.suggestions.get(("target", "source"), [])}
    ranked = score_outcome(scenario, outcome)
    return pair.figures(answer) | {name: ranked[name] for name in ("mrr", "best_f1")}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--method", choices=get_args(Method), default="graph")
    for flag in ("--encoder", "--scorer", "--tags", "--threshold"):
        parser.add_argument(flag)
    args = vars(parser.parse_args())
    folders = pair_folders(args.pop("folder"))
    options, resources = MatchOptions(**args), Resources(Settings())
    found = [measure(load_pair(folder), options, resources) for folder in folders]
    print("| Pair |", *(f"{name} |" for name in found[0]))
    print("|---" * (len(found[0]) + 1) + "|")
    names = [*(folder.name for folder in folders), "mean"]
    for name, figures in zip(names, [*found, average(found)], strict=True):
        print(f"| {name} |", *(f"{figure:.3f} |" for figure in figures.values()))
    print(f"\nmacro-F1 {macro_f1(found):.3f}")


if __name__ == "__main__":
    try:
        main()
    except RactgraphError as error:
        raise SystemExit(str(error)) from None
