"""The commands that would settle what `check` finds. None holds a value that is masked."""

from contextlib import suppress

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from ractgraph.errors import RactgraphError
from ractgraph.loading.examples import Masker, sources_of
from ractgraph.loading.records import Fault
from ractgraph.loading.stage import quoted
from ractgraph.loading.staged import Staged
from ractgraph.model.answers import DEFAULT_DIALECT
from ractgraph.transform.commands import Scope
from ractgraph.transform.conversions import Conversions
from ractgraph.transform.dialects import DIALECTS
from ractgraph.transform.fills import Fill
from ractgraph.transform.filters import only_first, with_filter
from ractgraph.transform.index import ColumnRef, columns_named
from ractgraph.transform.parts import TablePlan
from ractgraph.transform.select import Select

_MOST_CHOICES = 200  # rows of a lookup table, or distinct values to map


class Remedies:
    def __init__(self, site: Staged, masker: Masker) -> None:
        self._site, self._masker = site, masker

    def for_fault(self, fault: Fault, part: TablePlan) -> list[str]:
        """For the rows of one FROM table."""
        if not (fills := [part.row[name] for name in fault.columns if name in part.row]):
            return []
        fill, values = fills[0], [row[0] for row in fault.examples if row[0] is not None]
        ready = Conversions(part, fill)
        match fault.kind:
            case "null" if not fill.value:
                return ready.for_unfilled(self._site.target.allowed(fault.table, fill.target.name))
            case "duplicate":
                return self._for_duplicates(fault, part, fills)
            case "check" if not fault.allowed:
                return _for_check(part, fault.condition or "", fill.target.column.dialect)
            case _ if not fill.value:
                return []
            case "null":
                return ready.for_nulls()
            case "orphan":
                last = next((own for own in reversed(fills) if own.target.nullable), fills[-1])
                return self.for_orphans(part, last, values if len(fills) == 1 else [])
            case "length":
                found = ready.for_size()
            case "range":
                found = ready.for_range()
            case _ if fault.allowed or self._lookup(fill.target):
                found = self.for_values(part, fill, self._all_values(part, fill))
            case _:
                found = [*ready.for_type(values), *self.for_failure(part, fill, values)]
        return found + [ready.map("--none")] * (not fill.target.required)

    def for_failure(self, part: TablePlan, fill: Fill, values: list[str]) -> list[str]:
        shown = self._masker.shown(sources_of([fill]), values) or set()
        return Conversions(part, fill).for_misfits(values if shown.issuperset(values) else None)

    def for_values(self, part: TablePlan, fill: Fill, values: list[str]) -> list[str]:
        allowed = self._site.target.allowed(part.target.table, fill.target.name)
        choices = dict(zip(allowed, allowed, strict=True)) or self._lookup(fill.target)
        shown = (self._masker.shown(sources_of([fill]), values, choices) or set()).union(allowed)
        known = [value for value in values if value in shown]
        return Conversions(part, fill).for_values(known, choices, is_whole=known == values)

    def for_orphans(self, part: TablePlan, fill: Fill, values: list[str]) -> list[str]:
        ready, scope, nullable = (
            Conversions(part, fill),
            Scope(part.scope.source),
            fill.target.nullable,
        )
        found = [c for v in ("0", "") if v in values and nullable for c in ready.for_no_parent(v)]
        actions = ["null"] * nullable + ["drop"]
        found += (scope.map(fill.target.uid, "--orphans", action) for action in actions)
        if not (values and self._lookup(fill.target)):
            return found
        maps = self.for_values(part, fill, self._all_values(part, fill))
        return found + maps[-1:]

    def _for_duplicates(self, fault: Fault, part: TablePlan, fills: list[Fill]) -> list[str]:
        site, table, key = self._site, part.target, fills[0].target
        scope, found = Scope(part.scope.source), []
        is_reference = any(key in own.columns for own in site.plan.target.foreign_keys(table))
        is_number = table.table.primary_key == [key.name] and key.column.parsed_type.exact
        if fault.columns == [key.name] and is_number and not (is_reference or fills[0].numbers):
            found.append(scope.map(key.uid, "--new-keys"))
        if not all(fill.value for fill in fills):
            return found or Conversions(part, next(f for f in fills if not f.value)).for_unfilled(
                []
            )
        if fault.against_held:
            return found + self._without_taken(fault, part, fills)
        rows = site.relation(site.steps.final(table))
        names = ", ".join(quoted(fill.target.name) for fill in fills)
        given = " AND ".join(f"{quoted(fill.target.name)} IS NOT NULL" for fill in fills)
        total, whole, keys = (
            site.stage.count(f"(SELECT {what} FROM {rows} WHERE {given})")
            for what in ("*", "DISTINCT *", f"DISTINCT {names}")
        )
        if total > whole and not part.distinct:
            found.insert(0, scope.map(table.uid, "--distinct"))
        if total - whole < fault.count:
            found += only_first(part, fills, ignoring_case=total - keys < fault.count)
        return found

    def _without_taken(self, fault: Fault, part: TablePlan, fills: list[Fill]) -> list[str]:
        """A filter for the keys that the target has. A masked one is for a person to fill in."""
        if any(
            fill.follows or fill.numbers or not fill.value or fill.value.mapped for fill in fills
        ):
            return []
        tests = []
        for fill, *values in zip(fills, *fault.examples, strict=True):
            shown, ready = self._masker.shown(sources_of([fill]), values), Conversions(part, fill)
            tests.append([ready.equals(v if v in (shown or ()) else "VALUE") for v in values])
        taken = " OR ".join(dict.fromkeys(" AND ".join(row) for row in zip(*tests, strict=True)))
        return with_filter(part, f"({taken}) IS NOT TRUE")

    def _all_values(self, part: TablePlan, fill: Fill) -> list[str]:
        assert fill.value
        select = Select(part, self._site)
        query = select.statement([("value", select.read(fill.value, fill.paths), None)], (), True)
        rows = self._site.stage.rows(
            f"SELECT CAST(value AS VARCHAR) FROM ({query}\n) ORDER BY value LIMIT {_MOST_CHOICES}"
        )
        return [value for (value,) in rows if value is not None]

    def _lookup(self, column: ColumnRef) -> dict[str, str]:
        """The keys of a small table that the load doesn't fill, by the label beside each."""
        site = self._site
        for key in site.plan.target.foreign_keys(column.table):
            if key.columns != (column,) or site.plan.gives(key):
                continue
            (own,), parent = key.referenced, key.referenced[0].table
            texts = [c for c in parent.columns.values() if c.column.parsed_type.family == "text"]
            label = max(texts, key=lambda c: (c is not own, c.column.unique), default=None)
            if not label or not (held := site.held(list(dict.fromkeys([label, own])))):
                continue
            texts_sql = ", ".join(f"CAST({quoted(c.name)} AS VARCHAR)" for c in (label, own))
            rows = site.stage.rows(f"SELECT {texts_sql} FROM {held} LIMIT {_MOST_CHOICES + 1}")
            if len(rows) <= _MOST_CHOICES and own.column.masked in (None, "other"):
                return {name or value: value for name, value in rows if value is not None}
        return {}


def _for_check(part: TablePlan, condition: str, dialect: str | None) -> list[str]:
    """A filter with the CHECK's own condition, over the source's columns."""
    dialect = dialect if dialect in DIALECTS else DEFAULT_DIALECT
    with suppress(SqlglotError, RactgraphError, ValueError):
        tree = exp.Paren(this=sqlglot.parse_one(condition, dialect=dialect))
        for node in list(tree.find_all(exp.Column)):
            (column,) = columns_named(node.name, [part.target])
            node.replace(exp.Var(this=Conversions(part, part.row[column.name]).operand))
        return with_filter(part, f"{tree.sql(DEFAULT_DIALECT)} IS NOT FALSE")
    return []
