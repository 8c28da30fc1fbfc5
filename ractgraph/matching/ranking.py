"""From scored pairs to each source column's best columns and tables."""

from typing import NamedTuple

import numpy as np

from ractgraph.matching.arrays import Flags, Floats, Indices, best_of_groups, pair_key, ranks
from ractgraph.matching.problem import TABLES_LISTED, Ranking


class ColumnScores(NamedTuple):
    sources: Indices
    targets: Indices
    scores: Floats
    evidence: Floats

    def turned(self) -> "ColumnScores":
        return self._replace(sources=self.targets, targets=self.sources)


class TableScores(NamedTuple):
    """Pairs of a source column and a target table."""

    sources: Indices
    tables: Indices
    scores: Floats
    probabilities: Floats | None = None  # the column-to-table model's own


class Ranked(NamedTuple):
    ranking: Ranking
    in_best_tables: Flags  # for each scored pair of columns; all of them, without `top_t`
    listed: Indices  # the positions of the pairs that the ranking holds


def tables_listed(top_t: int | None) -> int:
    return max(TABLES_LISTED, top_t or 0)


def rank(
    columns: ColumnScores,
    tables: TableScores,
    source_count: int,
    table_of: Indices,
    top_k: int,
    top_t: int | None,
) -> Ranked:
    """`table_of` is the target's. With `top_t`, only the columns of that many tables count."""
    table_width = min(tables_listed(top_t), int(table_of[-1]) + 1)
    best_tables = best_of_groups(tables.sources, tables.scores, source_count, table_width)
    allowed = np.ones(len(columns.scores), bool)
    if top_t:
        open_tables = ranks(tables.sources, tables.scores) < top_t
        allowed = np.isin(
            pair_key(columns.sources, table_of[columns.targets]),
            pair_key(tables.sources, tables.tables)[open_tables],
        )
    kept = np.flatnonzero(allowed)
    places = best_of_groups(
        columns.sources[kept], columns.scores[kept], source_count, min(top_k, len(table_of))
    )
    best, is_listed = kept[places], places >= 0
    ranking = Ranking(
        columns=np.where(is_listed, columns.targets[best], -1),
        column_scores=columns.scores[best] * is_listed,
        tables=np.where(best_tables >= 0, tables.tables[best_tables], -1),
        table_scores=tables.scores[best_tables],
        evidence=columns.evidence[best] * is_listed[..., None],
    )
    if tables.probabilities is not None:
        ranking.table_probabilities = tables.probabilities[best_tables]
    return Ranked(ranking, allowed, best[is_listed])
