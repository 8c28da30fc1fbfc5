"""How each target column is filled. SQL, dbt models, coverage and the report all show this."""

from collections import defaultdict
from dataclasses import dataclass

from ractgraph.model.records import Mapping
from ractgraph.transform.anchors import Anchor, Anchors
from ractgraph.transform.expressions import Expression, column_of
from ractgraph.transform.feeds import Feeds, gather, without_match
from ractgraph.transform.fills import Fill
from ractgraph.transform.index import ColumnRef, Index, TableRef
from ractgraph.transform.joins import Joins, Path, nearest
from ractgraph.transform.questions import Asker, Question, which_rows
from ractgraph.transform.references import References, with_parents
from ractgraph.transform.roles import Roles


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
    """Of every target table, or of the one that has the column `around` and those it references."""
    source, target = Index(mapping.source), Index(mapping.target)
    joins = Joins(source)
    anchors, offered = Anchors(mapping, source, target, joins), gather(mapping, source)
    filler, tables = _Filler(source.name, joins), []
    wanted = with_parents(target.columns[around].table, target) if around else None
    for table in wanted or target.tables.values():
        feeds = {name: offered[column.uid] for name, column in table.columns.items()}
        anchor = anchors.choose(table, feeds)
        fills = [filler.fill(column, feeds[name], anchor) for name, column in table.columns.items()]
        tables.append(TablePlan(table, anchor, fills, which_rows(table, anchor)))
    origins = {plan.target: plan.anchor.table for plan in tables if plan.anchor.table}
    all_fills = (fill for plan in tables for fill in plan.fills)
    References(all_fills, origins, source.name, joins).follow(target)
    for planned in tables:
        _note_copies(planned.fills)
    return Plan(source, target, tables, without_match(mapping, target.name))


class _Filler:
    def __init__(self, source: str, joins: Joins) -> None:
        self._source, self._joins, self._roles = source, joins, Roles(joins)

    def fill(self, target: ColumnRef, feeds: Feeds, anchor: Anchor) -> Fill:
        fill, ask = Fill(target, feeds, "open"), Asker(target, feeds, self._source, self._joins)
        if feeds.answer.none:
            fill.state = "none"
        elif feeds.fault:
            fill.question = ask.stale(feeds.fault)
        elif not feeds.expression and not feeds.matches:
            fill.state = "unmapped"
        elif anchor.table:
            fill.question = self._resolve(fill, anchor.table, ask)
        else:
            fill.state = "open" if anchor.rivals else "unmapped"
            fill.notes.append("It waits for a FROM table.")
        fill.notes += (
            f"The match with {m.source_uid} is not used: its status is {m.status}."
            for m in feeds.passed_over
            if m.status != "suggested"
        )
        return fill

    def _resolve(self, fill: Fill, origin: TableRef, ask: Asker) -> Question | None:
        feeds, value = fill.feeds, fill.feeds.expression
        if value is None:
            _set_aside_strays(fill, origin, self._joins)
            if any(match.relation == "part" for match in feeds.matches):
                return ask.part()
            if (column := _one_source(fill, origin, self._joins)) is None:
                return ask.several()
            value = column_of(column)
        paths: dict[TableRef, Path] = {}
        for column in value.joined:
            if column.table in paths:
                continue
            if not self._joins.paths(origin, column.table):
                return ask.unreachable(origin, column)
            if not (found := self._paths(fill, origin, column, value)):
                keys = ", ".join(feeds.answer.via)
                return ask.stale(f"No to-one path leads to {column.label} by {keys}.")
            if len(found) > 1:
                return ask.tie(origin, column, found)
            paths[column.table] = found[0]
        fill.take(value, [paths[column.table] for column in value.joined])
        fill.matched = fill.reads
        fill.state = "accepted" if feeds.expression or feeds.accepted else "unreviewed"
        return ask.assumed(fill.paths) or ask.untransformed()

    def _paths(
        self, fill: Fill, origin: TableRef, column: ColumnRef, value: Expression
    ) -> list[Path]:
        """Those that may be meant. In an expression, `via` speaks only of tables that need it."""
        found, via = self._joins.paths(origin, column.table), fill.feeds.answer.via
        chosen = self._joins.paths(origin, column.table, via) if via else []
        only_join = {c.table for c in value.joined} - {origin} == {column.table}
        if via and (len(found) > 1 or value.only_column or only_join):
            return chosen
        if len(found) > 1 or (fill.feeds.expression and column.table is origin):
            return found
        found = [*found, *self._roles.rivals(origin, found[0], column, fill.target)]
        return [path for path in found if path in chosen] or found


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


def _note_copies(fills: list[Fill]) -> None:
    """One value in two columns of a row is often a whole that should have been split."""
    copies = defaultdict(list)
    for fill in fills:
        if fill.value and fill.value.only_column and not fill.feeds.expression:
            copies[fill.reads[0]].append(fill)
    for first, *others in copies.values():
        for fill in others:
            fill.notes.append(f"The same value as {first.target.name}.")
