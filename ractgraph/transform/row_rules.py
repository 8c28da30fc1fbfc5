"""Rules for a target table's rows: its filter, its new keys, and what becomes of orphans."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from sqlglot import exp

from ractgraph.model.answers import Orphans
from ractgraph.transform.commands import Scope, listed, repeated
from ractgraph.transform.expressions import Expression, column_of
from ractgraph.transform.feeds import Feeds
from ractgraph.transform.fills import Fill, Read
from ractgraph.transform.index import Index, KeyRef, TableRef
from ractgraph.transform.joins import Joins, Path
from ractgraph.transform.questions import Question, declarations, key_of
from ractgraph.transform.translation import type_of


@dataclass
class Filter:
    """With a question and no value, no row passes."""

    value: Expression | None
    paths: list[Path] = field(default_factory=list)
    question: Question | None = None

    @property
    def reads(self) -> list[Read]:
        return list(zip(self.paths, self.value.joined, strict=True)) if self.value else []


class OrphanRule(NamedTuple):
    key: KeyRef
    action: Orphans
    column: str  # the one that the answer is about, and that `null` empties


def row_filter(
    target: TableRef, feeds: Feeds, origin: TableRef, scope: Scope, joins: Joins
) -> Filter | None:
    def ask(text: str, *commands: str) -> Question:
        clear = scope.map(target.uid, "--clear")
        return Question(uid=target.uid, text=text, commands=[*commands, clear])

    if feeds.fault:
        return Filter(None, question=ask(f"The filter no longer fits. {feeds.fault}"))
    if (value := feeds.expression) is None:
        return None
    paths = []
    for column in value.joined:
        found = joins.paths(origin, column.table)
        if len(found) > 1:
            found = joins.paths(origin, column.table, feeds.answer.via) or found
        if len(found) != 1:
            ways = listed([" then ".join(map(key_of, path)) for path in found] or ["no key"], "or")
            text = f"The filter reads {column.label}, which {origin.label} reaches by {ways}."
            said = "--where", value.text, "--dialect", value.dialect
            vias = filter(None, (joins.via_for(origin, path) for path in found))
            commands = (scope.map(target.uid, *said, *repeated("--via", via)) for via in vias)
            return Filter(None, question=ask(f"{text} Use a subquery, or --via.", *commands))
        paths.append(found[0])
    if type_of(value).family == "integer":  # MySQL and SQLite take it for a truth
        value = replace(value, tree=exp.paren(value.tree).neq(0))
    found_filter = Filter(value, paths)
    if assumed := [hop for path in paths for hop in path if hop.doubt]:
        text = "The filter's join takes an inferred key to be unique. If it isn't, rows repeat."
        found_filter.question = ask(text, declarations(assumed))
        found_filter.question.is_assumption = True
    return found_filter


def number_rows(key: Fill, distinct: bool) -> None:
    """Gives the key what tells its rows apart in the source, for references to find them by.

    Where that is no single value, it is NULL, and reads the columns to number the rows by.
    """
    assert key.origin
    own = key.value and key.value.only_column
    names_a_row = own and not key.paths[0] and not own.nullable and key.origin.is_unique([own.name])
    if not (key.value and (key.feeds.expression or distinct or names_a_row)):
        varying = [f for f in key.row.values() if f is not key and f.value and f.value.joined]
        primary = [] if distinct else [key.origin.columns[n] for n in key.origin.table.primary_key]
        if distinct and len(varying) == 1 and varying[0].value:
            key.take(varying[0].value, varying[0].paths)
        elif len(primary) == 1:
            key.take(column_of(primary[0]), [()])
        elif not key.value or primary:
            key.take(Expression(exp.Null(), primary, []), [() for _ in primary])
        key.matched = key.matched or key.reads
        key.question = None
    key.state = "accepted"
    key.renumber(key)
    key.notes.append("It gets new keys.")


def has_old_key(key: Fill) -> bool:
    return key.value is not None and not isinstance(key.value.tree, exp.Null)


def orphan_rules(table: TableRef, fills: Sequence[Fill], target: Index) -> list[OrphanRule]:
    """`fills` are those of all its FROM tables. A rule holds for each key that has its column."""
    filled = {fill.target for fill in fills if fill.value}
    ruled = {f.target: f.feeds.answer.orphans for f in fills if f.feeds.answer.orphans}
    return [
        OrphanRule(key, action, column.name)
        for column, action in ruled.items()
        for key in target.foreign_keys(table)
        if column in key.columns and filled.issuperset(key.columns)
    ]


def break_circles(
    rules: dict[TableRef, list[OrphanRule]],
) -> Iterator[tuple[OrphanRule, list[TableRef]]]:
    """Takes out, and gives with its circle, each rule by which tables drop each other's rows."""
    while True:
        parents = {
            table: {r.key.referenced[0].table for r in own if r.action == "drop"} - {table}
            for table, own in rules.items()
        }
        try:
            TopologicalSorter(parents).prepare()
            return
        except CycleError as error:
            parent, child, *_ = circle = error.args[1]
            rule = next(
                r
                for r in rules[child]
                if r.action == "drop" and r.key.referenced[0].table is parent
            )
            rules[child].remove(rule)
            yield rule, circle[1:]
