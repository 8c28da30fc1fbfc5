"""Results and decisions as the graph stores them, named by uid."""

from collections.abc import Iterable
from typing import Any, Literal
from uuid import uuid4

from pydantic import AwareDatetime, BaseModel, Field, ValidationInfo, field_validator

from ractgraph.model.answers import ANSWER_TYPES, Answer, KeyAnswer, UniqueAnswer
from ractgraph.model.schema import Schema, make_uid, split_uid

Verdict = Literal["accepted", "rejected", "no_match", "cleared"]
Topic = Literal["match", "key", "unique", "map"]
Subject = tuple[str, ...]  # a topic, then uids

# In a match's note, this comes before a rule in a person's words, which the SQL can't follow.
TRANSFORMATION = "Transformation: "


class Decision(BaseModel):
    """One thing that a person decided. Of those with the same `subject`, the latest holds.

    - `match`: two columns, two tables, or a column and a table. `no_match` pairs a column with
      the schema that has no counterpart for it.
    - `key`: the first referencing and referenced columns; `answer` holds the whole key.
    - `unique`: a table, as both ends; `answer` holds the columns of its primary or unique key.
    - `map`: a source schema, or one of the tables that give rows, and a target column or table;
      `answer` says how to fill it.
    """

    id: str = Field(default_factory=lambda: str(uuid4()))
    topic: Topic = "match"
    source_uid: str = Field(pattern=r"^[^.]")
    target_uid: str = Field(pattern=r"^[^.]")
    verdict: Verdict
    by: str | None = None  # None: the current user, when recorded
    at: AwareDatetime | None = None  # None: now, when recorded
    via: str = "api"
    note: str | None = None
    answer: Answer | None = None

    @field_validator("answer", mode="before")
    @classmethod
    def _of_its_topic(cls, answer: object, info: ValidationInfo) -> Answer | None:
        """The graph holds an answer as JSON text, and so do older history files."""
        if answer is None:
            return None
        if (kind := ANSWER_TYPES.get(info.data.get("topic", ""))) is None:
            raise ValueError("only a decision on a key or a map has an answer")
        is_text = isinstance(answer, str)
        return kind.model_validate_json(str(answer)) if is_text else kind.model_validate(answer)

    @property
    def schemas(self) -> set[str]:
        return {split_uid(uid)[0] for uid in (self.source_uid, self.target_uid)}

    @property
    def key_columns(self) -> list[str]:
        """The uids of the key's own columns, if it is about a key."""
        if isinstance(self.answer, UniqueAnswer):
            return [f"{self.source_uid}.{make_uid(name)}" for name in self.answer.columns]
        answer = self.answer
        return _beside(self.source_uid, answer.columns) if isinstance(answer, KeyAnswer) else []

    @property
    def referenced_columns(self) -> list[str]:
        answer = self.answer
        return _beside(self.target_uid, answer.ref_columns) if isinstance(answer, KeyAnswer) else []

    @property
    def subject(self) -> Subject:
        """A key is known by all of its columns, in any order."""
        if isinstance(self.answer, UniqueAnswer):
            return (self.topic, *sorted(self.key_columns))
        if isinstance(self.answer, KeyAnswer):
            pairs = sorted(zip(self.key_columns, self.referenced_columns, strict=False))
            return (self.topic, *(uid for pair in pairs for uid in pair))
        ends = self.source_uid, self.target_uid
        return match_subject(*ends) if self.topic == "match" else (self.topic, *ends)


def _beside(first: str, names: list[str]) -> list[str]:
    """The uid outranks the first name, which format 1 did not update on a rename."""
    table = split_uid(first)[:-1]
    return [first, *(make_uid(*table, name) for name in names[1:])]


def match_subject(a: str, b: str) -> Subject:
    """A match has no direction."""
    return ("match", a, b) if a < b else ("match", b, a)


def standing(history: Iterable[Decision]) -> list[Decision]:
    """Of decisions in the order of their time, those that hold now, in that order."""
    latest: dict[Subject, Decision] = {}
    for decision in history:
        latest.pop(subject := decision.subject, None)
        latest[subject] = decision
    return [decision for decision in latest.values() if decision.verdict != "cleared"]


class ColumnPair(BaseModel):
    """A match or a candidate. Tables are labelled as in `Schema.table_labels`."""

    source_uid: str
    source_schema: str
    source_table: str
    source_column: str
    target_uid: str
    target_schema: str
    target_table: str
    target_column: str
    score: float | None = None  # None: a person accepted a pair that no run has scored
    rank: int | None = None
    status: str | None = None
    kind: str | None = None
    relation: str | None = None
    part: str | None = None  # the uid of the column that holds a part of the other
    path: list[str] | None = None  # table uids: the join path of a contextual match
    reason: str | None = None


class TablePrediction(BaseModel):
    source_uid: str
    source_schema: str
    source_table: str
    source_column: str
    target_uid: str
    target_schema: str
    target_table: str
    score: float
    rank: int
    probability: float | None = None


class TablePair(BaseModel):
    source_uid: str
    target_uid: str
    score: float


class Mapping(BaseModel):
    """Everything known between two schemas, turned from source to target."""

    source: Schema
    target: Schema
    matches: list[ColumnPair]  # suggested, accepted, or of a status that someone made up
    aligned: list[TablePair]  # by the current run; decisions on tables are in `decisions`
    decisions: list[Decision]  # the standing ones between these schemas


class Run(BaseModel):
    id: str = Field(default_factory=lambda: str(uuid4()))
    command: Literal["match", "train"]
    method: str
    schemas: list[str]
    target: str | None = None
    encoder: str
    seed: int
    calibrated: bool
    threshold: float | None = None
    settings: dict[str, Any]
    versions: dict[str, str]
    times: dict[str, float]  # seconds by stage
    evidence: list[tuple[str, str, str]]  # as in `Outcome`; names CANDIDATE's `evidence` weights
    fingerprint: str  # of all that the result depends on
    edges: int | None = None  # how many it left in the graph
