"""From rankings to an answer, for methods that only rank: the pairs that choose each other."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ractgraph.matching.feedback import Feedback
from ractgraph.matching.problem import Alignment, Ranking, Suggestion
from ractgraph.matching.search import as_pairs
from ractgraph.model.schema import Schema

Scored = tuple[int, int, float]


def _first_choices(ranking: Ranking, feedback: Feedback) -> Iterator[Scored]:
    """Each column's best candidate that no decision rules out."""
    sources, targets = as_pairs(ranking.columns)
    scores = ranking.column_scores[ranking.columns >= 0]
    still_open = np.flatnonzero(~feedback.ruled_out(sources, targets))
    first = still_open[np.unique(sources[still_open], return_index=True)[1]]
    return zip(*(part[first].tolist() for part in (sources, targets, scores)), strict=True)


def mutual_best(
    rankings: tuple[Ranking, Ranking], feedback: tuple[Feedback, Feedback], threshold: float
) -> list[Scored]:
    """Takes both directions, and gives the pairs turned as the first is."""
    back = {target: source for target, source, _ in _first_choices(rankings[1], feedback[1])}
    return [
        (source, target, score)
        for source, target, score in _first_choices(rankings[0], feedback[0])
        if back.get(target) == source and score >= threshold
    ]


def with_tables(
    pairs: list[Scored], source: Schema, target: Schema, reason: str
) -> tuple[list[Suggestion], list[Alignment]]:
    """Align the tables that share more of these pairs with each other than with any other."""
    source_table_of, target_table_of = source.table_of_columns(), target.table_of_columns()
    shared: dict[tuple[int, int], float] = defaultdict(float)
    for a, b, score in pairs:
        shared[source_table_of[a], target_table_of[b]] += score
    weakest_first = sorted(shared, key=shared.__getitem__)
    forward, backward = dict(weakest_first), {b: a for a, b in weakest_first}
    aligned = {a: b for a, b in forward.items() if backward[b] == a}
    suggestions = [
        Suggestion(
            a,
            b,
            score,
            "direct" if aligned.get(source_table_of[a]) == target_table_of[b] else "contextual",
            reason,
        )
        for a, b, score in pairs
    ]
    alignments = [
        Alignment(
            a, b, 2 * shared[a, b] / (len(source.tables[a].columns) + len(target.tables[b].columns))
        )
        for a, b in aligned.items()
    ]
    return suggestions, alignments
