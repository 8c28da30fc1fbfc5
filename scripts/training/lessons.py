"""What the encoder is tuned on: pairs of texts that mean the same, in batches of near misses."""

import csv
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from ractgraph.matching.encoding.lexicon import Lexicon
from ractgraph.matching.graph.schema_features import prose, qualified
from ractgraph.model.words import Words
from scripts.training.world import Attribute, Entity, World

BATCH = 96
_LEXICON = Lexicon([])
_COMMON_ROUNDS = 3  # the columns that every application has are met this many times as often
_MOST_PER_TABLE = 24  # of a published schema, some of which have hundreds of like columns
_MOST_PER_SCHEMA = 120
_PUBLISHED_SHARE = 0.3  # of the published pairs, in each epoch


class Pair(NamedTuple):
    left: Words
    right: Words
    # Pairs that share one of these may mean the same, so neither counts against the other.
    senses: frozenset[object]


@cache
def _name(text: str) -> Words:
    return _LEXICON.name(text)


def _of_column(entity: Entity, column: Attribute, random: Random, in_table: bool) -> Pair:
    """Two of its names, or a name and the description, as the matcher would spell them."""
    names = [_name(name) for name in random.sample(column.names, min(2, len(column.names)))]
    left, right = names[0], names[-1]
    senses = frozenset(map(_name, column.names))
    if in_table:
        left, right = (qualified(_name(random.choice(entity.names)), n) for n in (left, right))
        senses = frozenset((entity.names[0], sense) for sense in senses)
    if column.description and random.random() < 0.3:
        described = prose(column.description)
        right = random.choice([described, (*names[-1], *described)])
    return Pair(left, right, senses)


def _columns(world: World, entity: Entity, random: Random) -> list[Attribute]:
    """The attributes, and the keys under the names that they might get."""
    ending = random.choice([" id", " id", " id", " key", " number", ""])
    links = [
        Attribute(
            [name + ending for name in (*link.roles, *world[link.target].names[:2])],
            "id",
            description=link.description,
        )
        for link in entity.links
    ]
    return [*entity.attributes, *links]


def _of_world(world: World, random: Random, has_tables: bool) -> list[Pair]:
    in_table = has_tables and random.random() < 0.35
    pairs = [
        _of_column(entity, column, random, in_table)
        for entity in world.values()
        for column in _columns(world, entity, random)
    ]
    for entity in world.values() if has_tables else ():
        table = Attribute(entity.names, "", description=entity.description)
        pairs += [_of_column(entity, table, random, False) for _ in range(2)]
    return pairs


def read_abbreviations(files: Iterable[Path]) -> list[list[Pair]]:
    """From CSV files of `name`, `meaning` and `table`, by table."""
    tables = defaultdict(list)
    for file in files:
        with file.open(encoding="utf-8", newline="") as text:
            for row in csv.DictReader(text):
                name, meaning = _name(row["name"]), _name(row["meaning"])
                if name != meaning:
                    tables[row["table"]].append(Pair(name, meaning, frozenset([name, meaning])))
    return list(tables.values())


def read_descriptions(file: Path, wanted: Callable[[str], bool]) -> list[list[Pair]]:
    """From lines of `{"name", "tables": {table: [[column, type, description]]}}`, by schema."""
    schemas, seen, random = [], set(), Random(0)
    for schema in map(json.loads, file.read_text("utf-8").splitlines()):
        pairs = []
        for columns in schema["tables"].values() if wanted(schema["name"]) else ():
            for column, _, text in random.sample(columns, min(len(columns), _MOST_PER_TABLE)):
                name, meaning = _name(column), prose(text)
                if meaning and name not in seen:
                    seen.add(name)
                    pairs.append(Pair(name, meaning, frozenset([name, meaning])))
        schemas.append(pairs[:_MOST_PER_SCHEMA])
    return schemas


def epoch(
    worlds: dict[str, World], published: list[list[Pair]], random: Random
) -> Iterator[list[Pair]]:
    """A world's columns stay together, since its other columns are the likeliest mistakes."""
    groups = [group for group in published if random.random() < _PUBLISHED_SHARE]
    for name, world in worlds.items():
        is_common = name.startswith("common/")
        rounds = _COMMON_ROUNDS if is_common else 1
        groups += [_of_world(world, random, not is_common) for _ in range(rounds)]
    random.shuffle(groups)
    pairs = [pair for group in groups for pair in group if pair.left != pair.right]
    return (pairs[start : start + BATCH] for start in range(0, len(pairs) - 1, BATCH))
