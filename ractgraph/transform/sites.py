"""Where a plan's SQL runs: what it can see there, and how it hands values over."""

from collections.abc import Sequence
from functools import cached_property

from sqlglot import exp

from ractgraph.errors import RactgraphError
from ractgraph.transform.casts import portable_type
from ractgraph.transform.dialects import Writer
from ractgraph.transform.expressions import Expression
from ractgraph.transform.fills import Fill
from ractgraph.transform.index import ColumnRef, KeyRef, TableRef
from ractgraph.transform.plan import Plan


class Site:
    """This one is a plain SELECT, which sees the source alone and gives every target column."""

    def __init__(self, plan: Plan, writer: Writer, namespace: str | None = None) -> None:
        """`namespace` is where the source's tables lie, if not where they were read."""
        self.plan, self.writer, self._namespace = plan, writer, namespace

    def source(self, table: TableRef) -> list[exp.Identifier]:
        """A source table's name, part by part."""
        return [*map(self.writer.identifier, parts_in(self._namespace, table))]

    def columns(self, table: TableRef) -> list[ColumnRef]:
        return [*table.columns.values()]

    def held(self, columns: Sequence[ColumnRef]) -> str | None:
        """A relation with these columns of the rows that are in their target table."""
        return None

    def sees(self, key: KeyRef) -> bool:
        """Whether it can tell which rows a key of the target finds."""
        return self.plan.gives(key) or self.held(key.referenced) is not None

    def is_loaded(self, table: TableRef) -> bool:
        """Whether `held` has the plan's own rows too, by now."""
        return False

    def highest(self, key: ColumnRef) -> str | None:
        """SQL for the key's highest value before the load, or 0."""
        return None

    def computed(self, value: Expression, tree: exp.Expr) -> exp.Expr:
        """`tree` is the value in the dialect of the site."""
        return tree

    def fit(self, fill: Fill, value: exp.Expr) -> exp.Expr:
        if fill.value is None:
            return self.writer.cast(value, portable_type(fill.target.column.parsed_type))
        return self.writer.cast(value, fill.cast)

    def as_key(self, sql: str, column: ColumnRef) -> str:
        """A value for the target's column, in the form in which keys are compared."""
        return sql

    def refusal(self, message: str, value: str) -> str:
        """A condition that stops the statement when it is reached, and shows the message."""
        writer, name = self.writer, self.writer.name
        parts = exp.Literal.string(f"{message}: "), writer.cast(exp.Var(this=value), "TEXT")
        text = writer.sql(exp.DPipe(this=parts[0], expression=parts[1]))
        if name == "mysql":  # whose casts only warn
            return f"~0 + LENGTH({text}) = 0"
        if name == "sqlite":
            return f"JSON_EXTRACT('[]', {text}) = 0"
        if name in ("databricks", "hive", "spark"):
            return f"ASSERT_TRUE({text} IS NULL) IS NULL"
        return f"{writer.sql(exp.cast(exp.Var(this=text), 'INT'))} = 0"

    @cached_property
    def table_names(self) -> set[str]:
        """A named step would hide these."""
        tables = (*self.plan.source.tables.values(), *self.plan.target.tables.values())
        return {table.table.name.casefold() for table in tables}


def parts_in(namespace: str | None, table: TableRef) -> list[str]:
    if namespace and len(table.parts) > 1:
        raise RactgraphError(f"{table.uid} is in one of several namespaces, so none can be given.")
    return [namespace, table.table.name] if namespace else table.sql_parts
