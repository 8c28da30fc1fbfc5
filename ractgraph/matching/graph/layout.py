"""A schema's structure as arrays: tables, joins, key roles, and each column's kind of thing."""

import re
from dataclasses import dataclass

import numpy as np

from ractgraph.matching.arrays import Flags, Indices
from ractgraph.matching.graph.concepts import CONCEPTS, PARTS, concept, family
from ractgraph.model.schema import Schema
from ractgraph.model.words import Words

_LONGEST_KEY_CHAIN = 6


@dataclass
class Layout:
    table_of: Indices  # for each column
    starts: Indices  # each table's first column, and the number of columns at the end
    children: Indices  # with `parents`, a join per pair of tables, sorted by child
    parents: Indices
    identifies: Indices  # the table whose rows a key stands for, through any chain of keys, or -1
    primary: Flags  # the whole primary key
    in_primary: Flags
    foreign: Flags
    families: Indices  # of types: positions in FAMILIES
    concepts: Indices  # positions in CONCEPTS
    absent_parts: Indices  # a bit for each concept that the column may hold as a part
    name_ids: Indices  # equal for columns of the same name

    @property
    def table_count(self) -> int:
        return len(self.starts) - 1

    @property
    def widths(self) -> Indices:
        """Each table's number of columns."""
        return np.diff(self.starts)


def layout(schema: Schema, names: list[Words], table_names: list[Words]) -> Layout:
    table_of = np.array(schema.table_of_columns())
    tables = schema.table_positions()
    named = [(t, column) for t, table in enumerate(schema.tables) for column in table.columns]
    places = {(t, column.name): i for i, (t, column) in enumerate(named)}
    referenced = np.arange(len(table_of))
    joins = set(_nesting(schema))
    for t, table in enumerate(schema.tables):
        # A column in several keys follows the narrowest, which says most of what it identifies.
        for key in sorted(table.foreign_keys, key=lambda key: -len(key.columns)):
            parent = tables[key.ref_namespace, key.ref_table]
            joins.add((t, parent))
            for own, other in zip(key.columns, key.ref_columns, strict=True):
                referenced[places[t, own]] = places[parent, other]
    foreign = referenced != np.arange(len(table_of))
    roots = referenced
    for _ in range(_LONGEST_KEY_CHAIN):
        roots = referenced[roots]
    primary = np.array([schema.tables[t].primary_key == [c.name] for t, c in named])
    children, parents = np.array(sorted(j for j in joins if j[0] != j[1]), int).reshape(-1, 2).T
    concepts = np.array(
        [concept(words, table_names[t], c) for words, (t, c) in zip(names, named, strict=True)]
    )
    ids: dict[Words, int] = {}
    return Layout(
        table_of=table_of,
        starts=np.searchsorted(table_of, np.arange(len(schema.tables) + 1)),
        children=children,
        parents=parents,
        identifies=np.where(foreign | primary, table_of[roots], -1),
        primary=primary,
        in_primary=np.array([c.name in schema.tables[t].primary_key for t, c in named]),
        foreign=foreign,
        families=np.array(list(map(family, names, schema.columns()))),
        concepts=concepts,
        absent_parts=_absent_parts(table_of, concepts),
        name_ids=np.array([ids.setdefault(words, len(ids)) for words in names]),
    )


def _nesting(schema: Schema) -> list[tuple[int, int]]:
    """Tables from a document are named by their paths, and each belongs to the one above it.

    `Order/Buyer/Address` joins to `Order/Buyer` or, failing that, to `Order`.
    """
    paths = {tuple(re.split(r"[/.]", table.name)): t for t, table in enumerate(schema.tables)}
    joins = []
    for path, table in paths.items():
        above = (paths[path[:n]] for n in range(len(path) - 1, 0, -1) if path[:n] in paths)
        joins.append((table, next(above, table)))
    return joins


def _absent_parts(table_of: Indices, concepts: Indices) -> Indices:
    """For each column, a bit for each part that it may hold because its table has no such column.

    `name` alone may hold a given and a family name; beside `first_name` it holds neither. `address`
    beside `city` is only the street, and `concepts` is corrected to say so.
    """
    present = np.zeros(table_of[-1] + 1, np.int64)
    np.bitwise_or.at(present, table_of, 1 << concepts)
    absent = np.zeros(len(table_of), np.int64)
    for whole, parts in PARTS.items():
        bits = sum(1 << CONCEPTS.index(part) for part in parts)
        columns = np.flatnonzero(concepts == CONCEPTS.index(whole))
        beside = present[table_of[columns]] & bits
        if whole == "address":  # beside a postal code or a city, it is only the street
            local = beside & (1 << CONCEPTS.index("postal") | 1 << CONCEPTS.index("city")) > 0
            concepts[columns[local]] = CONCEPTS.index("street")
            absent[columns] = np.where(local, 0, bits & ~beside)
        else:
            absent[columns] = bits if whole == "moment" else np.where(beside > 0, 0, bits)
    return absent
