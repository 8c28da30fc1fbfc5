"""Strips the keys from schemas that declare them, and measures how many are inferred again.

python scripts/measure_key_inference.py SOURCE... [--errors]

Each source is one schema: a folder of SQL files, a data dictionary, a database.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import mean

from ractgraph.model.schema import Table
from ractgraph.settings import Settings
from ractgraph.sources import ReadOptions, read_schema
from ractgraph.sources.keys import infer_keys

HEADINGS = (
    "Schema",
    "Keys",
    "Precision",
    "Recall",
    "Right PKs",
    "Precision, PKs kept",
    "Recall, PKs kept",
)


def foreign_keys(tables: list[Table]) -> set[str]:
    return {
        f"{t.namespace}.{t.name}{k.columns} -> {k.ref_namespace}.{k.ref_table}{k.ref_columns}"
        for t in tables
        for k in t.foreign_keys
    }


def reinfer(declared: list[Table], keep_primary: bool) -> list[Table]:
    tables = [table.model_copy(deep=True) for table in declared]
    for table in tables:
        table.foreign_keys = []
        if not keep_primary:
            table.primary_key, table.unique_keys = [], []
            for column in table.columns:
                column.unique = False
    infer_keys(tables)
    return tables


def measure(declared: list[Table], show_errors: bool) -> list[float]:
    """The figures under HEADINGS. A key is right only if its tables and all its columns are."""
    true = foreign_keys(declared)
    figures = []
    for keep_primary in (False, True):
        tables = reinfer(declared, keep_primary)
        found = foreign_keys(tables)
        figures += [len(found & true) / max(len(found), 1), len(found & true) / len(true)]
        if show_errors:
            kept = " (PKs kept)" if keep_primary else ""
            print(*(f"wrong{kept}: {key}\n" for key in sorted(found - true)), sep="", end="")
            print(*(f"missed{kept}: {key}\n" for key in sorted(true - found)), sep="", end="")
        if keep_primary:
            continue
        pairs = zip(tables, declared, strict=True)
        right = [
            set(a.primary_key) == set(b.primary_key)
            for a, b in pairs
            if a.primary_key and b.primary_key
        ]
        figures.append(sum(right) / max(len(right), 1))
    return figures


def print_row(name: str, keys: int, figures: list[float]) -> None:
    print(f"| {name} | {keys} | " + " | ".join(f"{figure:.2f}" for figure in figures) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--errors", action="store_true", help="list the wrong and missed keys")
    arguments = parser.parse_args()
    print(f"| {' | '.join(HEADINGS)} |\n{'|---' * len(HEADINGS)}|")
    results, total = [], 0
    with tempfile.TemporaryDirectory() as home:
        for source in arguments.sources:
            options, settings = ReadOptions(infer_keys=False), Settings(home=Path(home))
            tables = read_schema(source, options=options, settings=settings).tables
            if keys := len(foreign_keys(tables)):  # without any there is nothing to compare with
                results.append(measure(tables, arguments.errors))
                total += keys
                print_row(source.stem, keys, results[-1])
    print_row(f"Mean of {len(results)}", total, [mean(c) for c in zip(*results, strict=True)])


if __name__ == "__main__":
    main()
