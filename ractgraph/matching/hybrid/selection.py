"""Which pairs the hybrid method scores, and which of them it suggests."""

from typing import NamedTuple

import numpy as np

from ractgraph.matching.arrays import Floats, Indices, distinct_pairs, group_max
from ractgraph.matching.mutual import Scored
from ractgraph.matching.ranking import ColumnScores, TableScores
from ractgraph.matching.search import as_pairs, nearest, nearest_in_tables, nearest_tables

_NEAREST_BY_NAME = 30
_NEAREST_BY_VALUES = 10


class Searchable(NamedTuple):
    """A schema's columns as a shortlist sees them."""

    names: Floats
    values: list[Floats]  # each a way to see the values, with a zero vector where it shows nothing
    table_of: Indices


def shortlist(
    source: Searchable, target: Searchable, columns: int, tables: int
) -> tuple[Indices, Indices]:
    """Pairs that give each source column that many columns, and one in each of that many tables."""
    found = [as_pairs(nearest(source.names, target.names, max(columns, _NEAREST_BY_NAME))[0])]
    for queries, vectors in zip(source.values, target.values, strict=True):
        asking, held = (np.flatnonzero(side.any(axis=1)) for side in (queries, vectors))
        if len(asking) and len(held):
            i, j = as_pairs(nearest(queries[asking], vectors[held], _NEAREST_BY_VALUES)[0])
            found.append((asking[i], held[j]))
    best_tables, _ = nearest_tables(source.names, target.names, target.table_of, tables)
    for table in best_tables.T:
        best, _ = nearest_in_tables(source.names, target.names, target.table_of, table[:, None], 1)
        found.append(as_pairs(best))
    return np.concatenate([i for i, _ in found]), np.concatenate([j for _, j in found])


def table_scores(pairs: ColumnScores, table_of: Indices) -> TableScores:
    """A table scores as its best column."""
    sources, tables, groups = distinct_pairs(pairs.sources, table_of[pairs.targets])
    return TableScores(sources, tables, group_max(groups, pairs.scores))


def one_to_one(pairs: list[Scored], accepted: set[tuple[int, int]]) -> list[Scored]:
    """Best first, each column once. The columns of accepted pairs are taken from the start."""
    sources, targets = {a for a, _ in accepted}, {b for _, b in accepted}
    chosen = []
    for a, b, score in sorted(pairs, key=lambda pair: -pair[2]):
        if (a, b) in accepted or (a not in sources and b not in targets):
            chosen.append((a, b, score))
            sources.add(a)
            targets.add(b)
    return chosen
