"""The last steps, which deal with rows whose parent is not loaded."""

from ractgraph.transform.index import KeyRef, TableRef
from ractgraph.transform.row_rules import OrphanRule
from ractgraph.transform.steps.rows import RowSteps, links
from ractgraph.transform.translation.values import ENGINES


class Steps(RowSteps):
    def query(self, table: TableRef) -> tuple[str, str]:
        """The WITH clause, which may be empty, and the SELECT for the table."""
        self.final(table)
        *steps, last = self.made
        return self.with_clause(steps), last.sql

    def final(self, table: TableRef) -> str:
        parts = self.plan.parts[table]
        emptied = [rule for rule in self._rules(table) if rule.action == "null"]
        is_linked = any(links(part) for part in parts)
        distinct = all(part.distinct for part in parts) and bool(emptied or is_linked)
        if not (emptied or distinct):
            return self.kept(table)

        def build() -> str:
            rows, joins, values = self.kept(table), [], dict[str, str]()
            for number, rule in enumerate(emptied, 1):
                join, found = self._parent_join(rule.key, f"p{number}")
                own = values.get(rule.column) or self._of(rule.column)
                values[rule.column] = f"CASE WHEN {found} THEN {own} END"
                joins.append(join)
            return self._select(table, rows, values, joins, distinct=distinct)

        return self._step(table, table, "final", build)

    def kept(self, table: TableRef) -> str:
        drops = [rule.key for rule in self._rules(table) if rule.action == "drop"]
        own = [key for key in drops if key.referenced[0].table is table and self.plan.gives(key)]

        def with_parents() -> str:
            found = [self._parent_join(k, f"p{n}") for n, k in enumerate(drops, 1) if k not in own]
            joins, tests = zip(*found, strict=True)
            return self._select(table, self.all(table), {}, joins, tests)

        rows = self.all(table) if drops == own else self._step(table, table, "kept", with_parents)
        return self._step(table, table, "tree", lambda: self._rooted(rows, own)) if own else rows

    def _rooted(self, rows: str, own: list[KeyRef]) -> str:
        """The rows whose whole line of parents in the same table is there."""
        table = own[0].referenced[0].table
        found = [self._parent_join(key, f"p{n}", rows) for n, key in enumerate(own, 1)]
        joins, tests = map(list, zip(*found, strict=True))
        columns = list(dict.fromkeys(column for key in own for column in key.referenced))
        keys = ", ".join(self.site.as_key(self._of(column.name), column) for column in columns)
        is_child = " OR ".join(self._equal(key, "g") for key in own)

        def orphans() -> str:
            first = [f"SELECT {keys} FROM {rows} r", *joins, f"WHERE NOT ({' AND '.join(tests)})"]
            children = f"SELECT {keys} FROM {rows} r JOIN {gone()} g ON {is_child}"
            return self._union(["\n".join(first), children], self.writer.name in ENGINES)

        def gone() -> str:
            names = ", ".join(self.writer.quoted(column.name) for column in columns)
            return self._step(table, table, "gone", orphans, recursive=f" ({names})")

        stays = f"NOT EXISTS (SELECT 1 FROM {gone()} g WHERE {is_child})"
        return self._select(table, rows, {}, joins, [*tests, stays])

    def _parent_join(self, key: KeyRef, alias: str, rows: str | None = None) -> tuple[str, str]:
        """A join to the parent's keys, and the condition that the row is no orphan."""
        tests = [f"{self._of(column.name)} IS NULL" for column in key.columns]
        tests.append(f"{self._of(key.referenced[0].name, alias)} IS NOT NULL")
        join = f"LEFT JOIN {self._keys(key, rows)} {alias} ON {self._equal(key, alias)}"
        return join, f"({' OR '.join(tests)})"

    def _keys(self, key: KeyRef, rows: str | None) -> str:
        """Those in the target, and those of `rows` or else of the parent's kept rows."""
        parent, quoted = key.referenced[0].table, self.writer.quoted

        def build() -> str:
            relations = [self.site.held(key.referenced)]
            if self.plan.gives(key) and not self.site.is_loaded(parent):
                relations.append(rows or self.kept(parent))
            columns = ", ".join(
                f"{self.site.as_key(self._of(c.name), c)} AS {quoted(c.name)}"
                for c in key.referenced
            )
            selects = [f"SELECT DISTINCT {columns} FROM {name} r" for name in relations if name]
            return self._union(selects, distinct=True)

        return self._step((key.referenced, rows), parent, "keys", build)

    def _rules(self, table: TableRef) -> list[OrphanRule]:
        return [rule for rule in self.plan.orphans[table] if self.site.sees(rule.key)]

    def _equal(self, key: KeyRef, alias: str) -> str:
        return " AND ".join(
            f"{self._of(theirs.name, alias)} = {self.site.as_key(self._of(own.name), theirs)}"
            for own, theirs in zip(key.columns, key.referenced, strict=True)
        )
