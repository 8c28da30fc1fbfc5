"""How each target column is filled. SQL, dbt models, coverage and the report all show this."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from ractgraph.model.records import Mapping
from ractgraph.transform.commands import Scope
from ractgraph.transform.feeds import without_match
from ractgraph.transform.fills import Fill
from ractgraph.transform.index import ColumnRef, Index, KeyRef, TableRef
from ractgraph.transform.joins import Joins
from ractgraph.transform.parts import Filler, TablePlan
from ractgraph.transform.questions import Asker, Question, once_per_cause
from ractgraph.transform.references import References, with_parents
from ractgraph.transform.row_rules import (
    OrphanRule,
    break_circles,
    orphan_rules,
)


@dataclass
class Plan:
    source: Index
    target: Index
    tables: list[TablePlan]  # a target table has one for each of its FROM tables, or just one
    left_behind: set[str]  # source columns that a person has declared to have no match
    joins: Joins
    orphans: dict[TableRef, list[OrphanRule]] = field(default_factory=dict)

    @cached_property
    def parts(self) -> dict[TableRef, list[TablePlan]]:
        """By target table."""
        grouped: dict[TableRef, list[TablePlan]] = {}
        for table in self.tables:
            grouped.setdefault(table.target, []).append(table)
        return grouped

    def filled(self, table: TableRef) -> list[ColumnRef]:
        """Its columns that get values, in their order."""
        parts = self.parts.get(table, ())
        return [c for c in table.columns.values() if any(p.row[c.name].value for p in parts)]

    def gives(self, key: KeyRef) -> bool:
        """Whether it fills the columns that a key of the target references."""
        return set(self.filled(key.referenced[0].table)).issuperset(key.referenced)

    def questions(self) -> list[Question]:
        return once_per_cause(question for table in self.tables for question in table.questions())


def only_accepted(mapping: Mapping) -> Mapping:
    """Without what a run has suggested."""
    matches = [match for match in mapping.matches if match.status == "accepted"]
    return mapping.model_copy(update={"matches": matches, "aligned": []})


def make_plan(mapping: Mapping, around: str | None = None) -> Plan:
    """Of every target table, or of the one that is or has `around` and those it references."""
    source, target = Index(mapping.source), Index(mapping.target)
    joins = Joins(source)
    filler = Filler(mapping, source, target, joins)
    wanted = with_parents(target.table_of(around), target) if around else target.tables.values()
    tables = [part for table in wanted for part in filler.parts(table)]
    plan = Plan(source, target, tables, without_match(mapping, target.name), joins)
    scopes = {fill: part.scope for part in tables for fill in part.fills if fill.origin}
    References(scopes, joins).follow(target)
    for table, parts in plan.parts.items():
        plan.orphans[table] = orphan_rules(table, [f for p in parts for f in p.fills], target)
        _ask_about_gaps(parts, joins)
    for rule, circle in break_circles(plan.orphans):
        table = rule.key.columns[0].table
        fill = plan.parts[table][0].row[rule.column]
        ask = Asker(fill.target, fill.feeds, Scope(source.name), joins)
        fill.question = ask.circle_of_drops([each.label for each in circle])
    for planned in tables:
        _note_copies(planned.fills)
    return plan


def _ask_about_gaps(parts: list[TablePlan], joins: Joins) -> None:
    """A column keeps its default in all rows of a statement, or in none."""
    for part in parts if len(parts) > 1 else ():
        for fill in part.fills:
            others = [p.scope.origin for p in parts if p.row[fill.target.name].value]
            is_lost = fill.target.column.has_default or not fill.target.nullable
            if fill.state == "unmapped" and others and is_lost:
                ask = Asker(fill.target, fill.feeds, part.scope, joins)
                fill.leave_open(ask.partly_filled([table.label for table in others if table]))


def _note_copies(fills: list[Fill]) -> None:
    """One value in two columns of a row is often a whole that should have been split."""
    copies = defaultdict(list)
    for fill in fills:
        if fill.value and fill.value.only_column and not (fill.feeds.expression or fill.numbers):
            copies[fill.reads[0]].append(fill)
    for first, *others in copies.values():
        for fill in others:
            fill.notes.append(f"The same value as {first.target.name}.")
