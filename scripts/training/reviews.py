"""A reviewer who answers from the labels, in the order of the review queue."""

from collections.abc import Container, Iterable

from ractgraph.model.records import ColumnPair
from ractgraph.model.schema import Schema
from ractgraph.review.priority import most_informative

Scores = dict[tuple[int, int], float]


def queue(
    schemas: tuple[Schema, Schema],
    suggested: Scores,
    others: Iterable[Scores],
    decided: Container[tuple[int, int]] = (),
) -> list[tuple[int, int]]:
    """The suggestions, and the best candidate of each other column, as `review` orders them.

    `others` has those best candidates for the first schema's columns, then for the second's.
    """
    asked = dict(suggested)
    for side, best in enumerate(others):
        matched = {ends[side] for ends in suggested}
        asked |= {ends: score for ends, score in best.items() if ends[side] not in matched}
    (a, b), (s, t) = (own.columns() for own in schemas), (o.table_of_columns() for o in schemas)
    pairs = [
        ColumnPair.model_construct(
            **_end("source", i, s[i], a[i].name), **_end("target", j, t[j], b[j].name), score=score
        )
        for (i, j), score in asked.items()
        if (i, j) not in decided
    ]
    return [(int(p.source_uid[1:]), int(p.target_uid[1:])) for p in most_informative(pairs)]


def _end(side: str, position: int, table: int, name: str) -> dict[str, str]:
    parts = {"uid": f"{side[0]}{position}", "schema": side, "table": str(table), "column": name}
    return {f"{side}_{part}": text for part, text in parts.items()}
