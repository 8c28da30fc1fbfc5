"""How one target column is filled, and what may not fit."""

import math
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel, Field
from sqlglot import exp

from ractgraph.model.schema import Column
from ractgraph.model.types import LOOSE, MOMENTS, NUMBERS, SAMPLED, ColumnType
from ractgraph.transform.casts import ConflictKind, column_conversion
from ractgraph.transform.expressions import Expression
from ractgraph.transform.feeds import Feeds
from ractgraph.transform.index import ColumnRef, TableRef
from ractgraph.transform.joins import Path
from ractgraph.transform.questions import Question
from ractgraph.transform.translation import translate, type_of
from ractgraph.transform.translation.values import MIDNIGHT

State = Literal["accepted", "unreviewed", "open", "none", "unmapped"]
Kind = ConflictKind | Literal["dialect"]
Read = tuple[Path, ColumnRef]  # a column, in the row that the path leads to from the FROM table


class Conflict(BaseModel):
    source_uid: str
    target_uid: str
    kind: Kind
    text: str
    commands: list[str] = Field(default_factory=list)  # ready answers, in `coverage`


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
    matched: list[Read] = field(default_factory=list)  # `reads`, before it followed any key
    follows: ColumnRef | None = None  # the target key that its value comes from, through any chain
    origin: TableRef | None = None  # the FROM table
    row: dict[str, "Fill"] = field(default_factory=dict, repr=False)  # all fills from there
    # The key with new numbers, which may be this fill. `value` is then the old key.
    numbers: "Fill | None" = field(default=None, repr=False)
    fixed: exp.Expr | None = None  # beside `numbers`: the constants that it has without an old key
    # Of a reference that is read through a join: where this has a value, so must the reference.
    given: tuple[Expression, list[Path]] | None = None

    @property
    def reads(self) -> list[Read]:
        return list(zip(self.paths, self.value.joined, strict=True)) if self.value else []

    @property
    def places_as_text(self) -> float:
        """Of a decimal that is copied into a text. SQLite ignores a declared size."""
        source = self.value and self.value.only_column
        if not source or self.cast != "TEXT" or source.column.dialect == "sqlite":
            return 0
        scale = source.column.parsed_type.scale
        return scale if 0 < scale < math.inf else 0

    def take(self, value: Expression, paths: list[Path]) -> None:
        self.value, self.paths, self.cast, self.conflicts = value, paths, None, []
        if source := value.only_column:
            self._compare(source)
        elif value.mapped:
            return
        elif risk := _loss(type_of(value), self.target.column.parsed_type):
            self.conflicts = [
                self._conflict("type", f"its result {risk} {self.target.column.type}")
            ]
        elif self.target.column.parsed_type.family in (*MOMENTS, "float"):
            # A database converts into these in silence, where a text that is too long is an error.
            for source in value.passed_on():
                self.conflicts = self.conflicts or self._misfits(source)

    def renumber(self, key: "Fill") -> None:
        """Its value is now only looked up, so its type no longer matters."""
        self.numbers, self.cast = key, None
        self.conflicts = [c for c in self.conflicts if c.kind == "nullability" and key is not self]

    def conflicts_in(self, dialect: str) -> list[Conflict]:
        """Those that it has in every dialect, and one where translation may change its value."""
        into = self.target.column.parsed_type
        if not self.value or not (doubt := translate(self.value, dialect, into=into).doubt):
            return self.conflicts
        text = changed_in(dialect, self.value, f"expression for {self.target.name}", doubt)
        return [*self.conflicts, self._conflict("dialect", text)]

    def leave_open(self, question: Question) -> None:
        self.value, self.paths, self.cast, self.conflicts = None, [], None, []
        self.state, self.question = "open", question

    def _compare(self, source: ColumnRef) -> None:
        target = self.target
        self.cast = column_conversion(source.column, target.column).cast
        self.conflicts += self._misfits(source)
        if target.nullable:
            return
        if source.nullable and source.column.has_gaps is not False:
            text = "the source may be NULL, the target may not"
            self.conflicts.append(self._conflict("nullability", text))
        elif hop := next((hop for hop in self.paths[0] if hop.optional), None):
            text = f"a row may have no {hop.table.label}, but the target may not be NULL"
            self.conflicts.append(self._conflict("nullability", text))

    def _misfits(self, source: ColumnRef) -> list[Conflict]:
        change = column_conversion(source.column, self.target.column)
        text = f"{_type_in_words(source.column)} {change.risk} {self.target.column.type}"
        return [self._conflict(change.conflict, text)] if change.conflict else []

    def _conflict(self, kind: Kind, text: str) -> Conflict:
        assert self.value
        return conflict(self.value, self.target.uid, kind, text)


def conflict(value: Expression, target: str, kind: Kind, text: str) -> Conflict:
    source = next((column.uid for column in (*value.joined, *value.inner)), "")
    return Conflict(source_uid=source, target_uid=target, kind=kind, text=text)


def changed_in(dialect: str, value: Expression, what: str, doubt: str) -> str:
    return (
        f"the {value.dialect} {what} may give another value in {dialect}: {doubt}. "
        f"Write one for {dialect}, with `map --dialect {dialect}`"
    )


def _loss(result: ColumnType, target: ColumnType) -> str | None:
    """What a database would cut from an expression's result in silence. Too much is an error."""
    if not (result.certain and target.certain):
        return None
    if target.exact and target.scale < (math.inf if result.family == "float" else result.scale):
        return "may be rounded in" if result.family in NUMBERS else None
    has_time = result.family == "timestamp" and result != MIDNIGHT
    return "loses its time of day in" if has_time and target.family == "date" else None


def _type_in_words(column: Column) -> str:
    doubts = {SAMPLED: ", by a sample of its rows,", LOOSE: ", which SQLite doesn't enforce,"}
    return (column.type or "a fraction") + doubts.get(column.dialect or "", "")
