"""How each target column is filled. SQL, dbt models, coverage and the report all show this."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel

from ractgraph.model.records import Mapping
from ractgraph.model.schema import Column
from ractgraph.model.types import SAMPLED
from ractgraph.transform.anchors import Anchor, Anchors
from ractgraph.transform.casts import ConflictKind, conversion
from ractgraph.transform.expressions import Expression, column_of
from ractgraph.transform.feeds import Feeds, gather, without_match
from ractgraph.transform.index import ColumnRef, Index, TableRef
from ractgraph.transform.joins import Joins, Path, nearest
from ractgraph.transform.questions import Asker, Question, which_rows

State = Literal["accepted", "unreviewed", "open", "none", "unmapped"]


class Conflict(BaseModel):
    source_uid: str
    target_uid: str
    kind: ConflictKind
    text: str


@dataclass
class Fill:
    target: ColumnRef
    feeds: Feeds
    state: State
    value: Expression | None = None
    paths: dict[TableRef, Path] = field(default_factory=dict)  # to each table that `value` joins
    cast: str | None = None
    conflicts: list[Conflict] = field(default_factory=list)
    question: Question | None = None
    notes: list[str] = field(default_factory=list)


@dataclass
class TablePlan:
    target: TableRef
    anchor: Anchor
    fills: list[Fill]
    question: Question | None


@dataclass
class Plan:
    source: Index
    target: Index
    tables: list[TablePlan]
    left_behind: set[str]  # source columns that a person has declared to have no match

    def questions(self) -> list[Question]:
        asked = ([table.question, *(f.question for f in table.fills)] for table in self.tables)
        return [question for own in asked for question in own if question]


def make_plan(mapping: Mapping, around: str | None = None) -> Plan:
    """Of every target table, or only of the one that has the column `around`."""
    source, target = Index(mapping.source), Index(mapping.target)
    joins = Joins(source, mapping.decisions)
    anchors, offered = Anchors(mapping, source, joins), gather(mapping, source)
    tables = []
    for table in [target.columns[around].table] if around else target.tables.values():
        feeds = {name: offered[column.uid] for name, column in table.columns.items()}
        anchor = anchors.choose(table, feeds)
        fills = [
            _fill(column, feeds[name], anchor, source.name, joins)
            for name, column in table.columns.items()
        ]
        _note_copies(fills)
        tied = anchor.table is None and anchor.rivals
        tables.append(TablePlan(table, anchor, fills, which_rows(table, tied) if tied else None))
    return Plan(source, target, tables, without_match(mapping, target.name))


def _fill(target: ColumnRef, feeds: Feeds, anchor: Anchor, source: str, joins: Joins) -> Fill:
    fill, ask = Fill(target, feeds, "open"), Asker(target, feeds, source, joins)
    if feeds.answer.none:
        fill.state = "none"
    elif feeds.fault:
        fill.question = ask.stale(feeds.fault)
    elif not feeds.expression and not feeds.matches:
        fill.state = "unmapped"
    elif anchor.table:
        fill.question = _resolve(fill, anchor.table, joins, ask)
    else:
        fill.state = "open" if anchor.rivals else "unmapped"
        fill.notes.append("It waits for a FROM table.")
    fill.notes += (
        f"The match with {m.source_uid} is not used: its status is {m.status}."
        for m in feeds.passed_over
        if m.status != "suggested"
    )
    return fill


def _resolve(fill: Fill, origin: TableRef, joins: Joins, ask: Asker) -> Question | None:
    feeds, value = fill.feeds, fill.feeds.expression
    if value is None:
        _set_aside_strays(fill, origin, joins)
        if any(match.relation == "part" for match in feeds.matches):
            return ask.part()
        if (column := _one_source(fill, origin, joins)) is None:
            return ask.several()
        value = column_of(column)
    paths = {}
    for column in value.joined:
        found = joins.paths(origin, column.table)
        # In an expression over several tables, the keys speak only of those that need them.
        if found and feeds.answer.via and (len(found) > 1 or value.only_column):
            found = joins.paths(origin, column.table, feeds.answer.via)
            if not found:
                keys = ", ".join(feeds.answer.via)
                return ask.stale(f"No to-one path leads to {column.label} by {keys}.")
        if len(found) != 1:
            return ask.tie(origin, column, found) if found else ask.unreachable(origin, column)
        paths[column.table] = found[0]
    fill.value, fill.paths = value, paths
    fill.state = "accepted" if feeds.expression or feeds.accepted else "unreviewed"
    if copied := value.only_column:
        _compare(fill, copied)
    return None


def _set_aside_strays(fill: Fill, origin: TableRef, joins: Joins) -> None:
    """A weaker suggestion in a table that no join reaches is about other rows, not a rival."""
    feeds = fill.feeds
    offers = list(zip(feeds.matches, feeds.matched, strict=True))
    own = [match.score or 0 for match, column in offers if column.table is origin]
    for match, column in offers if own and not feeds.accepted else ():
        if (match.score or 0) < max(own) and not joins.paths(origin, column.table):
            feeds.matches.remove(match)
            feeds.matched.remove(column)
            fill.notes.append(f"Also suggested, in other rows: {column.label}.")


def _one_source(fill: Fill, origin: TableRef, joins: Joins) -> ColumnRef | None:
    """Matches with a key and with the columns that reference it are one match."""
    sources = fill.feeds.sources
    if len(sources) == 1:
        return sources[0]
    paths = {c: found[0] for c in sources if len(found := joins.paths(origin, c.table)) == 1}
    values = {nearest(path, column) for column, path in paths.items()}
    if len(values) != 1 or len({joins.root(column) for column in sources}) != 1:
        return None
    chosen = min(paths, key=lambda column: len(paths[column]))
    others = ", ".join(column.label for column in sources if column is not chosen)
    fill.notes.append(f"The same key is also in {others}.")
    return chosen


def _compare(fill: Fill, source: ColumnRef) -> None:
    target = fill.target
    change = conversion(source.column.parsed_type, target.column.parsed_type)
    fill.cast = change.cast
    found: list[tuple[ConflictKind, str]] = []
    if change.conflict:
        found.append(
            (change.conflict, f"{_type_in_words(source.column)} {change.risk} {target.column.type}")
        )
    if not target.nullable:
        if source.nullable:
            found.append(("nullability", "the source may be NULL, the target may not"))
        elif hop := next((hop for hop in fill.paths[source.table] if hop.optional), None):
            why = f"a row may have no {hop.table.label}, but the target may not be NULL"
            found.append(("nullability", why))
    fill.conflicts = [
        Conflict(source_uid=source.uid, target_uid=target.uid, kind=kind, text=text)
        for kind, text in found
    ]


def _type_in_words(column: Column) -> str:
    return f"{column.type}, by a sample of its rows," if column.dialect == SAMPLED else column.type


def _note_copies(fills: list[Fill]) -> None:
    """One value in two columns of a row is often a whole that should have been split."""
    copies = defaultdict(list)
    for fill in fills:
        if fill.value and (column := fill.value.only_column) and not fill.feeds.expression:
            copies[fill.paths[column.table], column].append(fill)
    for first, *others in copies.values():
        for fill in others:
            fill.notes.append(f"The same value as {first.target.name}.")
