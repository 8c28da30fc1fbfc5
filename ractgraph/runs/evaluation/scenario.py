"""A labelled scenario: a folder with a dictionary per schema, `matches.csv` and `scenario.toml`."""

import csv
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from ractgraph.errors import RactgraphError
from ractgraph.model.schema import Schema
from ractgraph.settings import Settings
from ractgraph.sources import read_schema
from ractgraph.sources.text import open_text

Name = tuple[str, str, str]  # schema, table and column, in lower case
Truth = dict[tuple[Name, Name], str]  # each true pair and its kind, where the labels give one


@dataclass
class Scenario:
    name: str
    schemas: dict[str, Schema]
    truth: dict[tuple[str, str], Truth]  # by labelled direction
    # Each column's name as the labels have it: some name a key in place of foreign keys to it.
    labelled_as: dict[str, list[Name]]


def column_names(schema: Schema) -> list[Name]:
    return [
        (schema.name.lower(), label.lower(), column.name.lower())
        for label, table in zip(schema.table_labels(), schema.tables, strict=True)
        for column in table.columns
    ]


def load_scenario(folder: Path, settings: Settings | None = None) -> Scenario:
    labels, rules_file = folder / "matches.csv", folder / "scenario.toml"
    if not labels.is_file():
        raise RactgraphError(f"{folder} has no matches.csv, so it is not a scenario.")
    try:
        rules = tomllib.loads(rules_file.read_text("utf-8-sig")) if rules_file.exists() else {}
    except ValueError as error:
        raise RactgraphError(f"{rules_file} is not TOML: {error}.") from error
    files = sorted(set(folder.glob("*.csv")) - {labels})
    schemas = {f.stem: read_schema(f, name=f.stem, settings=settings) for f in files}
    parents: dict[Name, Name] = {}
    for schema in schemas.values() if rules.get("fold_keys") else ():
        parents |= _parents(schema, rules.get("fold_except", []))
    folded = {n: _root(n, parents) for schema in schemas.values() for n in column_names(schema)}
    spelled = {name.lower(): name for name in schemas}
    truth: dict[tuple[str, str], Truth] = defaultdict(dict)
    for source, target, kind in _labels(labels, folded):
        for a, b in [(source, target), (target, source)][: 2 if rules.get("symmetric") else 1]:
            truth[spelled[a[0]], spelled[b[0]]][a, b] = kind
    if not truth:
        raise RactgraphError(f"{labels} lists no matches.")
    labelled_as = {name: [folded[n] for n in column_names(s)] for name, s in schemas.items()}
    return Scenario(folder.resolve().name, schemas, dict(truth), labelled_as)


def _labels(file: Path, folded: dict[Name, Name]) -> list[tuple[Name, Name, str]]:
    found = []
    with open_text(file, None) as text:
        for line, row in enumerate(csv.DictReader(text, restval=""), 2):
            ends = []
            for side in ("source", "target"):
                a, b, c = (
                    row.get(f"{side}_{p}", "").lower() for p in ("schema", "table", "column")
                )
                if (a, b, c) not in folded:
                    raise RactgraphError(
                        f"{file}, line {line}: no dictionary has the column {a}.{b}.{c}. Check "
                        f"{side}_schema, {side}_table and {side}_column."
                    )
                ends.append(folded[a, b, c])
            found.append((ends[0], ends[1], row.get("kind", "")))
    return found


def _parents(schema: Schema, exceptions: list[str]) -> dict[Name, Name]:
    labels, positions = schema.table_labels(), schema.table_positions()
    name, parents = schema.name.lower(), {}
    for label, table in zip(labels, schema.tables, strict=True):
        for key in (key for key in table.foreign_keys if not key.inferred):
            other = labels[positions[key.ref_namespace, key.ref_table]].lower()
            for column, referenced in zip(key.columns, key.ref_columns, strict=True):
                if f"{other}.{referenced.lower()}" not in exceptions:
                    parents[name, label.lower(), column.lower()] = name, other, referenced.lower()
    return parents


def _root(name: Name, parents: dict[Name, Name]) -> Name:
    seen = set()
    while name in parents and name not in seen:
        seen.add(name)
        name = parents[name]
    return name
