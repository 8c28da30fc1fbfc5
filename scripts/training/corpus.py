"""The labelled schemas that the `graph` method's scorer learns from."""

import csv
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from random import Random

from ractgraph.errors import RactgraphError
from ractgraph.model.schema import Schema
from ractgraph.runs.evaluation.scenario import Name, Scenario, column_names, load_scenario
from ractgraph.sources import ReadOptions, read_schema
from scripts.measure_pairs import TablePair, load_pair, pair_folders
from scripts.training.fabrication import Labelled, Pairs, fabricate
from scripts.training.world import world_of, written_worlds

DESIGNS_PER_WORLD = 8
DESIGNS_PER_DUMP = 4
# For values that become the rows of other schemas, which are masked in their turn.
UNMASKED = ReadOptions(allow=("*",))


def read_dumps(folder: Path) -> dict[str, Schema]:
    """A schema for each folder inside. An expected.json there may give the order of its files."""
    schemas = {}
    for dump in sorted(path for path in folder.iterdir() if path.is_dir()):
        order = dump / "expected.json"
        files = json.loads(order.read_bytes())["files"] if order.exists() else ["."]
        schemas[dump.name] = read_schema(
            *(dump / file for file in files), name=dump.name, options=UNMASKED
        )
    return schemas


def scenario_folders(folder: Path) -> dict[str, Path]:
    """Those inside, or inside its families' folders, by names such as `erp/sap_sales-cortex`."""
    found = sorted([*folder.glob("*/scenario.toml"), *folder.glob("*/*/scenario.toml")])
    return {file.parent.relative_to(folder).as_posix(): file.parent for file in found}


def _doubts(file: Path) -> list[tuple[Name, ...]]:
    """The pairs that a file in the form of matches.csv lists, if there is one."""
    if not file.exists():
        return []
    rows = list(csv.reader(file.read_text("utf-8").lower().splitlines()))[1:]
    return [((a, b, c), (x, y, z)) for a, b, c, x, y, z, *_ in rows]


def from_scenario(scenario: Scenario, doubts: Sequence[tuple[Name, ...]] = ()) -> Labelled:
    """Where the labels name a key in place of the foreign keys to it, those stay unlabelled."""
    labelled = Labelled(scenario.schemas, {}, real=True)
    if len(scenario.truth) == 1:
        [(_, labelled.target)] = scenario.truth
    named, holders = {}, defaultdict(list)
    for name, schema in scenario.schemas.items():
        named |= {column: i for i, column in enumerate(column_names(schema))}
        for i, column in enumerate(scenario.labelled_as[name]):
            holders[column].append(i)
    for a, b in combinations(sorted(scenario.schemas), 2):
        truth = {
            *scenario.truth.get((a, b), ()),
            *(p[::-1] for p in scenario.truth.get((b, a), ())),
        }
        matches = labelled.columns[a, b] = {(named[x], named[y]) for x, y in truth}
        folded = {(i, j) for x, y in truth for i in holders[x] for j in holders[y]}
        doubtful = {
            (named[x], named[y])
            for x, y in map(sorted, doubts)
            if x in named and y in named and (x[0], y[0]) == (a.lower(), b.lower())
        }
        labelled.unsure[a, b] = (folded | doubtful) - matches
        labelled.tables[a, b] = _aligned(scenario.schemas[a], scenario.schemas[b], matches)
    return labelled


def _aligned(a: Schema, b: Schema, matches: Pairs) -> Pairs:
    """Labels are on columns. Tables correspond where they share the most of them, and several."""
    x, y = a.table_of_columns(), b.table_of_columns()
    shared = Counter((x[i], y[j]) for i, j in matches)
    most: Counter[tuple[int, int]] = Counter()
    for pair, count in shared.items():
        for end in enumerate(pair):
            most[end] = max(most[end], count)
    return {
        pair
        for pair, count in shared.items()
        if count > 1 and count >= 0.7 * max(most[end] for end in enumerate(pair))
    }


def from_pair(pair: TablePair) -> Labelled:
    every = {
        (i, j) for i in range(len(pair.source.columns())) for j in range(len(pair.target.columns()))
    }
    sides = ("source", "target")
    return Labelled(
        {"source": pair.source, "target": pair.target},
        {sides: pair.matches},
        unsure={sides: {ends for ends in every if not pair.is_labelled(ends)}},
    )


def corpus(folders: list[Path]) -> Iterator[tuple[str, Labelled]]:
    """Each example after the name of its origin. The written worlds always take part."""
    written = written_worlds()
    worlds = [(f"world:{name}", world, DESIGNS_PER_WORLD) for name, world in written.items()]
    for folder in folders:
        if not folder.is_dir():
            raise RactgraphError(f"{folder} is not a folder.")
        if scenarios := scenario_folders(folder):
            for origin, place in scenarios.items():
                doubts = _doubts(folder.with_name("unsure") / f"{place.name}.csv")
                yield origin, from_scenario(load_scenario(place), doubts)
        elif any(folder.glob("*/matches.csv")):
            yield from ((folder.name, from_pair(load_pair(p))) for p in pair_folders(folder))
        else:
            dumps = read_dumps(folder).items()
            worlds += [(name, world_of(schema), DESIGNS_PER_DUMP) for name, schema in dumps]
    for origin, world, count in worlds:
        random = Random(origin)
        strangers = [other for other in written.values() if other is not world]
        for _ in range(count):
            yield origin, fabricate(world, random.choice(strangers), random.getrandbits(32))
