"""The steps up to the rows of all FROM tables, with their new keys."""

from sqlglot import exp

from ractgraph.transform.dialects import free_name
from ractgraph.transform.expressions import column_of
from ractgraph.transform.fills import Fill
from ractgraph.transform.index import TableRef
from ractgraph.transform.parts import TablePlan
from ractgraph.transform.row_rules import has_old_key
from ractgraph.transform.select import Item, Select
from ractgraph.transform.steps.named import NamedSteps
from ractgraph.transform.translation import type_of

Unit = tuple[TablePlan, ...]  # FROM tables that are numbered together: nearly always one

_UNORDERED = ("json", "xml", "spatial")


class RowSteps(NamedSteps):
    def all(self, table: TableRef) -> str:
        units = self.units(table)
        if len(units) == 1:
            return self._linked(units[0])

        def build() -> str:
            is_plain = not any(links(part) or _key(part) for (part,) in units)
            selects = [
                self._rows_sql(unit) if is_plain else self._select(table, self._linked(unit))
                for unit in units
            ]
            return self._union(selects, all(part.distinct for (part,) in units))

        return self._step(table, table, "all", build)

    def units(self, table: TableRef) -> list[Unit]:
        """Distinct values that are numbered by nothing but themselves get one number each."""
        parts = self.plan.parts[table]
        keys = [_key(part) for part in parts]
        by_value = all(key and not (key.feeds.matches or key.feeds.expression) for key in keys)
        if by_value and all(part.distinct and not links(part) for part in parts):
            return [tuple(parts)]
        return [(part,) for part in parts]

    def lost(self, part: TablePlan, fill: Fill) -> str:
        """A query for the old keys, as `value`, by which a reference finds no new key."""
        unit = next(unit for unit in self.units(part.target) if part in unit)
        rows, (join, new) = self._numbered(unit), self._key_join(fill, "p")
        old = self._of(fill.target.name)
        return (
            f"SELECT {old} AS value FROM {rows} r {join} WHERE {old} IS NOT NULL AND {new} IS NULL"
        )

    def _rows(self, unit: Unit) -> str:
        return self._step(unit, unit[0].target, "rows", lambda: self._rows_sql(unit))

    def _rows_sql(self, unit: Unit) -> str:
        selects = []
        for part in unit:
            select, is_remarked = Select(part, self.site), part.target is self._remarked
            fills = [part.row[column.name] for column in self.site.columns(part.target)]
            items: list[Item] = [
                (f.target.name, select.value(f), f if is_remarked else None) for f in fills
            ]
            for link in links(part):
                if link.fixed and link.value:
                    sql = select.read(link.value, link.paths, link.fixed)
                    items.append((_hidden(part, "fixed", link), sql, None))
            if (key := _key(part)) and not has_old_key(key):
                for place, (path, column) in enumerate(key.reads):
                    sql = select.read(column_of(column), [path])
                    items.append((_hidden(part, f"order_{place}"), sql, None))
            dropping = [f for f in fills if f.given and self._action(f) == "drop" and f.value]
            conditions = [f"NOT {select.is_lost(fill)}" for fill in dropping]
            selects.append(select.statement(items, conditions, part.distinct))
        return self._union(selects, distinct=True)

    def _numbered(self, unit: Unit) -> str:
        """Equal old keys get equal new ones, so the target's key refuses what would repeat rows."""
        part, key = unit[0], _key(unit[0])
        if key is None:
            return self._rows(unit)

        def build() -> str:
            rows, name, table = self._rows(unit), key.target.name, part.target
            if has_old_key(key):
                rank, order = "DENSE_RANK", [name]
            else:
                rank, columns = "ROW_NUMBER", self.plan.filled(table)
                order = [_hidden(part, f"order_{place}") for place in range(len(key.reads))] or [
                    c.name
                    for c in columns
                    if c is not key.target and c.column.parsed_type.family not in _UNORDERED
                ]
            number = f"{rank}() OVER (ORDER BY {', '.join(map(self._of, order or [name]))})"
            if start := self._start(unit, key):
                number = f"{start} + {number}"
            beside = {_hidden(part, "old"): self._of(name)}
            for link in (link for link in links(part) if link.fixed):
                beside[_hidden(part, "fixed", link)] = self._of(_hidden(part, "fixed", link))
            return self._select(table, rows, {name: number} | beside)

        return self._step(unit, part.target, "numbered", build, is_costly=True)

    def _start(self, unit: Unit, key: Fill) -> str | None:
        """The highest key of the target's rows, and of the other FROM tables' that are known."""
        units, name = self.units(key.target.table), self.writer.quoted(key.target.name)
        others = [u for u in units if not _key(u[0]) or units.index(u) < units.index(unit)]
        held = self.site.highest(key.target)
        if not others:
            return held
        tops = [
            f"SELECT MAX({self.site.as_key(name, key.target)}) AS top_key FROM {self._numbered(u)}"
            for u in others
        ]
        top, floor = "MAX(top_key)", held or "0"
        highest = f"CASE WHEN {top} > {floor} THEN {top} ELSE {floor} END"
        return f"(SELECT {highest} FROM ({' UNION ALL '.join(tops)}) tops)"

    def _linked(self, unit: Unit) -> str:
        part = unit[0]
        if not (links(part) or _key(part)):
            return self._rows(unit)

        def build() -> str:
            rows, joins, values, conditions = self._numbered(unit), [], {}, []
            for number, link in enumerate(links(part), 1):
                join, new = self._key_join(link, f"p{number}")
                old, action, cases = self._of(link.target.name), self._action(link), ""
                if link.fixed:
                    cases += f"WHEN {old} IS NULL THEN {self._of(_hidden(part, 'fixed', link))} "
                if action == "drop":
                    conditions.append(f"({old} IS NULL OR {new} IS NOT NULL)")
                elif action is None:
                    refusal = self.site.refusal(f"{link.target.label} has the orphan", old)
                    cases += f"WHEN {old} IS NULL OR {new} IS NOT NULL THEN {new} "
                    cases += f"WHEN {refusal} THEN {new} "
                values[link.target.name] = f"CASE {cases}ELSE {new} END" if cases else new
                joins.append(join)
            return self._select(part.target, rows, values, joins, conditions)

        return self._step(unit, part.target, "linked", build)

    def _key_join(self, link: Fill, alias: str) -> tuple[str, str]:
        """To the row with the old key that a reference holds, and that row's new key."""
        key = link.numbers
        assert key and key.value and link.value
        unit = next(u for u in self.units(key.target.table) if any(p.row is key.row for p in u))
        sides = [self._of(_hidden(unit[0], "old"), alias), self._of(link.target.name)]
        if len({type_of(own).family == "text" for own in (key.value, link.value)}) > 1:
            sides = [self.writer.sql(self.writer.cast(exp.Var(this=s), "TEXT")) for s in sides]
        join = f"LEFT JOIN {self._numbered(unit)} {alias} ON {' = '.join(sides)}"
        return join, self._of(key.target.name, alias)

    def _action(self, fill: Fill) -> str | None:
        rules = self.plan.orphans[fill.target.table]
        return next((rule.action for rule in rules if fill.target in rule.key.columns), None)


def _key(part: TablePlan) -> Fill | None:
    return next((fill for fill in part.fills if fill.numbers is fill), None)


def links(part: TablePlan) -> list[Fill]:
    return [fill for fill in part.fills if fill.value and fill.numbers and fill.numbers is not fill]


def _hidden(part: TablePlan, stem: str, fill: Fill | None = None) -> str:
    """The name of a column that only a later step reads."""
    wish = f"{stem}_{part.fills.index(fill)}" if fill else stem
    return free_name(wish, {name.casefold() for name in part.row})
