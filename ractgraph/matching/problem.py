"""What a method is given and what it answers. Columns and tables are positions in their schema."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from ractgraph.matching.arrays import Floats, Indices
from ractgraph.matching.feedback import Feedback, feedback_between
from ractgraph.model.records import Decision
from ractgraph.model.schema import Schema

View = tuple[int, ...]  # a join path of tables; a table alone is a view too
SchemaPair = tuple[str, str]

TABLES_LISTED = 5  # for each column, at least


@dataclass
class Problem:
    schemas: dict[str, Schema]
    directions: list[SchemaPair]  # (source, target), each to be ranked
    views: dict[str, list[View]]
    decisions: Sequence[Decision] = ()  # those that stand
    # Stored schemas outside the problem that have accepted matches with one inside it.
    earlier: Sequence[Schema] = ()
    target: str | None = None  # where a person has named one

    @cached_property
    def feedback(self) -> dict[SchemaPair, Feedback]:
        """The decisions as positions, for each direction between two of the schemas."""
        return feedback_between(self.schemas, self.decisions)


@dataclass
class Ranking:
    """One direction, a row per source column, best first. A short row is padded with -1."""

    columns: Indices
    column_scores: Floats
    tables: Indices  # at least TABLES_LISTED wide, where the target has that many
    table_scores: Floats
    table_probabilities: Floats | None = None  # the column-to-table model's own
    evidence: Floats | None = None  # per candidate, the weight of each of `Outcome.evidence`


class Suggestion(NamedTuple):
    source: int
    target: int
    score: float
    kind: Literal["direct", "contextual"]
    reason: str
    part: Literal["source", "target"] | None = None  # the side that holds a part of the other
    # Contextual: the schema where a join is needed, and its tables from the aligned one onwards.
    path: tuple[str, View] | None = None


class Alignment(NamedTuple):
    source: int
    target: int
    score: float


@dataclass
class Outcome:
    """Suggestions and alignments stand once per pair of schemas, under either of its directions."""

    encoder: str
    rankings: dict[SchemaPair, Ranking]
    suggestions: dict[SchemaPair, list[Suggestion]] = field(default_factory=dict)
    alignments: dict[SchemaPair, list[Alignment]] = field(default_factory=dict)
    threshold: float | None = None
    calibrated: bool = False
    # The kinds of evidence, each as (name, words when it speaks for a pair, words when against).
    evidence: tuple[tuple[str, str, str], ...] = ()
