"""The rows that one source table gives a target table, and how each column is filled there."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ractgraph.model.records import Mapping
from ractgraph.transform.anchors import Anchor, Anchors
from ractgraph.transform.commands import Scope
from ractgraph.transform.expressions import Expression, column_of
from ractgraph.transform.feeds import Feeds, Offers
from ractgraph.transform.fills import Conflict, Fill, Read, changed_in, conflict
from ractgraph.transform.index import ColumnRef, Index, TableRef
from ractgraph.transform.joins import Joins, Path, nearest
from ractgraph.transform.questions import Asker, Question, which_rows
from ractgraph.transform.roles import Roles
from ractgraph.transform.row_rules import (
    Filter,
    number_rows,
    row_filter,
)
from ractgraph.transform.translation import translate
from ractgraph.transform.value_maps import ValueMap


@dataclass(eq=False)
class TablePlan:
    """The rows that one FROM table gives a target table."""

    target: TableRef
    anchor: Anchor
    fills: list[Fill]
    question: Question | None
    scope: Scope
    feeds: Feeds  # the answer for the table
    where: Filter | None = None

    @property
    def distinct(self) -> bool:
        return self.feeds.answer.distinct

    @property
    def row(self) -> dict[str, Fill]:
        return self.fills[0].row

    @property
    def reads(self) -> list[Read]:
        return [read for own in (*self.fills, self.where) if own for read in own.reads]

    def questions(self) -> list[Question]:
        asking = (self, self.where, *self.fills)
        return [each.question for each in asking if each and each.question]

    def filter_conflicts(self, dialect: str) -> list[Conflict]:
        value = self.where and self.where.value
        if not value or not (doubt := translate(value, dialect).doubt):
            return []
        text = changed_in(dialect, value, f"filter of {self.target.label}", doubt)
        return [conflict(value, self.target.uid, "dialect", text)]

    def conflicts_in(self, dialect: str) -> list[Conflict]:
        own = (conflict for fill in self.fills for conflict in fill.conflicts_in(dialect))
        return [*self.filter_conflicts(dialect), *own]


class Filler:
    def __init__(self, mapping: Mapping, source: Index, target: Index, joins: Joins) -> None:
        self._source, self._joins, self._roles = source.name, joins, Roles(joins)
        self._anchors = Anchors(mapping, source, target, joins)
        self._offers = Offers(mapping, source, joins)

    def parts(self, table: TableRef) -> Iterator[TablePlan]:
        offers, columns = self._offers, table.columns
        uids = [table.uid, *(column.uid for column in columns.values())]

        def is_named(origin: TableRef) -> bool:
            return any(offers.answers(uid, origin) for uid in uids)

        feeds = {name: offers.feeds(column.uid) for name, column in columns.items()}
        anchors = self._anchors.choose(table, feeds, is_named)
        origins = [anchor.table for anchor in anchors if anchor.table]
        rules = {anchor.table: offers.feeds(table.uid, anchor.table, origins) for anchor in anchors}
        if not (giving := [anchor for anchor in anchors if not rules[anchor.table].answer.none]):
            fills = [Fill(column, feeds[name], "none") for name, column in columns.items()]
            scope, rule = Scope(self._source), rules[anchors[0].table]
            yield TablePlan(table, Anchor(), _as_row(fills), None, scope, rule)
        for anchor in giving:
            origin = anchor.table
            if origin and (len(origins) > 1 or is_named(origin)):
                feeds = {name: offers.feeds(c.uid, origin, origins) for name, c in columns.items()}
            scope = Scope(self._source, origin if len(origins) > 1 else None)
            fills = _as_row([self._fill(c, feeds[n], anchor, scope) for n, c in columns.items()])
            question = which_rows(table, anchor, self._source)
            part = TablePlan(table, anchor, fills, question, scope, rules[origin])
            if origin:
                part.where = row_filter(table, part.feeds, origin, scope, self._joins)
                for key in (f for f in fills if f.feeds.answer.new_keys and not f.feeds.fault):
                    number_rows(key, part.distinct)
            yield part

    def _fill(self, target: ColumnRef, feeds: Feeds, anchor: Anchor, scope: Scope) -> Fill:
        fill = Fill(target, feeds, "open", origin=anchor.table)
        ask = Asker(target, feeds, scope, self._joins)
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
        if mapped := ValueMap.of(feeds.answer):
            value = replace(value, mapped=mapped)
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


def _as_row(fills: list[Fill]) -> list[Fill]:
    row = {fill.target.name: fill for fill in fills}
    for fill in fills:
        fill.row = row
    return fills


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
