"""Steps that read each other by name, and the SQL that all of them are made of."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass

from ractgraph.transform.dialects import free_name
from ractgraph.transform.index import TableRef
from ractgraph.transform.sites import Site


@dataclass(eq=False)
class Step:
    name: str  # quoted
    sql: str = ""
    recursive: str = ""  # its columns in brackets, if it reads itself
    is_costly: bool = False  # worth keeping, where steps can be kept


class NamedSteps:
    """Each method that gives a step's name makes that step, once."""

    def __init__(self, site: Site, remarked: TableRef | None = None) -> None:
        """The columns of `remarked` get their comments."""
        self.site, self.plan, self.writer = site, site.plan, site.writer
        self.made: list[Step] = []  # each after those that it needs
        self._remarked = remarked
        self._steps: dict[tuple[Hashable, str], Step] = {}
        self._taken: set[str] = set()

    def with_clause(self, steps: Sequence[Step]) -> str:
        """Lines are not indented, since a text in them may span several."""
        says_so = any(s.recursive for s in steps) and self.writer.name not in ("oracle", "tsql")
        named = ",\n".join(f"{step.name}{step.recursive} AS (\n{step.sql}\n)" for step in steps)
        return f"WITH {'RECURSIVE ' * says_so}{named}\n" if steps else ""

    def _of(self, name: str, alias: str = "r") -> str:
        return f"{alias}.{self.writer.quoted(name)}"

    def _select(
        self,
        table: TableRef,
        rows: str,
        values: dict[str, str] | None = None,
        joins: Sequence[str] = (),
        conditions: Sequence[str] = (),
        distinct: bool = False,
    ) -> str:
        """The table's columns from the step `rows`. `values` replace some, or add to them."""
        items = {column.name: self._of(column.name) for column in self.site.columns(table)}
        items |= {n: f"{sql} AS {self.writer.quoted(n)}" for n, sql in (values or {}).items()}
        lines = [f"SELECT {'DISTINCT ' * distinct}{', '.join(items.values())}", f"FROM {rows} r"]
        lines += joins
        lines += ["WHERE " + "\n  AND ".join(conditions)] if conditions else []
        return "\n".join(lines + (self.writer.join_settings if joins else []))

    def _union(self, selects: Iterable[str], distinct: bool) -> str:
        says_so = self.writer.name in ("bigquery", "clickhouse")
        word = "UNION" + " DISTINCT" * says_so if distinct else "UNION ALL"
        return f"\n{word}\n".join(selects)

    def _step(
        self,
        owner: Hashable,
        table: TableRef,
        kind: str,
        build: Callable[[], str],
        recursive: str = "",
        is_costly: bool = False,
    ) -> str:
        if (owner, kind) not in self._steps:
            wish = f"{kind}_{table.table.name}"
            while (name := free_name(wish, self._taken)).casefold() in self.site.table_names:
                pass
            step = Step(self.writer.quoted(name), "", recursive, is_costly)
            self._steps[owner, kind] = step
            step.sql = build()
            self.made.append(step)
        return self._steps[owner, kind].name
