"""Which pairs the hybrid method scores, how it ranks them, and which it suggests."""

from typing import NamedTuple

import numpy as np

from ractgraph.matching.mutual import Scored
from ractgraph.matching.problem import Feedback, Floats, Indices, Ranking
from ractgraph.matching.search import best_in_blocks, nearest, nearest_in_tables
from ractgraph.matching.sparse import group_max, ranks, top

TABLES_LISTED = 5
_BY_NAME = 30
_BY_VALUES = 10


class Searchable(NamedTuple):
    """A schema's columns as a shortlist sees them."""

    names: Floats
    values: list[Floats]  # each a way to see the values, with a zero vector where it shows nothing
    hosts: Indices


class Pairs(NamedTuple):
    sources: Indices
    targets: Indices
    scores: Floats
    evidence: Floats

    def turned(self) -> "Pairs":
        return self._replace(sources=self.targets, targets=self.sources)


def shortlist(source: Searchable, target: Searchable, columns: int, tables: int) -> Indices:
    """Rows of (source, target) that give each source column that many columns and tables."""
    found = [_listed(nearest(source.names, target.names, max(columns, _BY_NAME))[0])]
    for queries, vectors in zip(source.values, target.values, strict=True):
        asking, held = (np.flatnonzero(side.any(axis=1)) for side in (queries, vectors))
        if len(asking) and len(held):
            near = _listed(nearest(queries[asking], vectors[held], _BY_VALUES)[0])
            found.append(np.column_stack([asking[near[:, 0]], held[near[:, 1]]]))
    starts = np.flatnonzero(np.diff(target.hosts, prepend=-1))
    best_tables, _ = best_in_blocks(
        lambda block: np.maximum.reduceat(block @ target.names.T, starts, axis=1),
        source.names,
        len(target.hosts),
        max(tables, TABLES_LISTED),
    )
    for table in best_tables.T:
        best, _ = nearest_in_tables(source.names, target.names, target.hosts, table[:, None], 1)
        found.append(_listed(best))
    return np.concatenate(found)


def _listed(found: Indices) -> Indices:
    return np.column_stack([np.repeat(np.arange(len(found)), found.shape[1]), found.ravel()])


def rank(
    pairs: Pairs, count: int, hosts: Indices, top_k: int, top_t: int | None
) -> tuple[Ranking, Indices]:
    """The ranking of `count` source columns, and the positions of the pairs that it lists.

    A table scores as its best column. With `top_t`, only the columns of that many tables count.
    """
    table_count = int(hosts[-1]) + 1
    keys, link = np.unique(pairs.sources * table_count + hosts[pairs.targets], return_inverse=True)
    owners, tables = np.divmod(keys, table_count)
    table_scores = group_max(link, pairs.scores)
    best_tables = top(owners, table_scores, count, min(max(top_t or 0, TABLES_LISTED), table_count))
    kept = np.flatnonzero(ranks(owners, table_scores)[link] < (top_t or table_count))
    places = top(pairs.sources[kept], pairs.scores[kept], count, min(top_k, len(hosts)))
    best, listed = kept[places], places >= 0
    ranking = Ranking(
        np.where(listed, pairs.targets[best], -1),
        pairs.scores[best] * listed,
        tables[best_tables],
        table_scores[best_tables],
        evidence=pairs.evidence[best] * listed[..., None],
    )
    return ranking, best[listed]


def is_open(feedback: Feedback, source: int, target: int, tables: tuple[int, int]) -> bool:
    """False where a decision rules the pair out. One on the pair itself outranks a wider one."""
    wider = source not in feedback.unmatched and feedback.column_tables.get(
        (source, tables[1]), feedback.tables.get(tables, True)
    )
    return feedback.columns.get((source, target), wider)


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
