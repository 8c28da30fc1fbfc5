"""How one target column is filled, and what may not fit."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel

from ractgraph.model.schema import Column
from ractgraph.model.types import SAMPLED
from ractgraph.transform.casts import ConflictKind, conversion
from ractgraph.transform.expressions import Expression
from ractgraph.transform.feeds import Feeds
from ractgraph.transform.index import ColumnRef
from ractgraph.transform.joins import Path
from ractgraph.transform.questions import Question

State = Literal["accepted", "unreviewed", "open", "none", "unmapped"]
Read = tuple[Path, ColumnRef]  # a column, in the row that the path leads to from the FROM table


class Conflict(BaseModel):
    source_uid: str
    target_uid: str
    kind: ConflictKind
    text: str


@dataclass(eq=False)
class Fill:
    """A fill may have both a value and a question: the value then rests on an assumption."""

    target: ColumnRef
    feeds: Feeds
    state: State
    value: Expression | None = None
    paths: list[Path] = field(default_factory=list)  # one for each of `value.joined`
    cast: str | None = None
    conflicts: list[Conflict] = field(default_factory=list)
    question: Question | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def reads(self) -> list[Read]:
        return list(zip(self.paths, self.value.joined, strict=True)) if self.value else []

    def take(self, value: Expression, paths: list[Path]) -> None:
        self.value, self.paths, self.cast, self.conflicts = value, paths, None, []
        if source := value.only_column:
            self._compare(source)

    def leave_open(self, question: Question) -> None:
        self.value, self.paths, self.cast, self.conflicts = None, [], None, []
        self.state, self.question = "open", question

    def _compare(self, source: ColumnRef) -> None:
        target = self.target
        change = conversion(source.column.parsed_type, target.column.parsed_type)
        self.cast = change.cast
        if change.conflict:
            text = f"{_type_in_words(source.column)} {change.risk} {target.column.type}"
            self.conflicts.append(self._conflict(change.conflict, text))
        if target.nullable:
            return
        if source.nullable:
            text = "the source may be NULL, the target may not"
            self.conflicts.append(self._conflict("nullability", text))
        elif hop := next((hop for hop in self.paths[0] if hop.optional), None):
            text = f"a row may have no {hop.table.label}, but the target may not be NULL"
            self.conflicts.append(self._conflict("nullability", text))

    def _conflict(self, kind: ConflictKind, text: str) -> Conflict:
        assert self.value
        source = self.value.joined[0].uid
        return Conflict(source_uid=source, target_uid=self.target.uid, kind=kind, text=text)


def _type_in_words(column: Column) -> str:
    return f"{column.type}, by a sample of its rows," if column.dialect == SAMPLED else column.type
