"""Ready answers that leave rows out."""

from collections.abc import Sequence

from sqlglot import exp

from ractgraph.model.answers import DEFAULT_DIALECT
from ractgraph.transform.commands import dialect_flags, repeated
from ractgraph.transform.expressions import Expression, column_of, spelled
from ractgraph.transform.fills import Fill
from ractgraph.transform.parts import TablePlan
from ractgraph.transform.translation import type_of


def with_filter(
    part: TablePlan, condition: str, dialect: str = DEFAULT_DIALECT, via: Sequence[str] = ()
) -> list[str]:
    """The table's filter so far, and this condition."""
    if where := part.where and part.where.value:
        condition = f"({where.tree.sql(dialect)}) AND {condition}"
    keys = repeated("--via", part.feeds.answer.via or via)
    return [part.scope.map(part.target.uid, "--where", condition, *keys, *dialect_flags(dialect))]


def only_first(part: TablePlan, fills: list[Fill], ignoring_case: bool) -> list[str]:
    """A filter that keeps, of the rows that agree in these, the one with the lowest key."""
    origin, where = part.anchor.table, part.where and part.where.value
    values = [
        fill.feeds.expression or column_of(fill.matched[0][1]) for fill in fills if fill.matched
    ]
    read = [column for value in (*values, where) if value for column in value.joined]
    if not origin or len(origin.table.primary_key) != 1 or len(values) < len(fills):
        return []
    if any(column.table is not origin for column in read):
        return []

    def sql(value: Expression, *table: str) -> str:
        tree = value.tree.copy()
        for node in list(tree.find_all(exp.Column)):
            if "joined" in node.meta:
                own = exp.Var(this=spelled(*table, value.column(node).name))
                tree = own if node is tree else node.replace(own).root()
        text = tree.sql(DEFAULT_DIALECT) if value.only_column else f"({tree.sql(DEFAULT_DIALECT)})"
        folds = ignoring_case and type_of(value).family == "text"
        return f"LOWER(RTRIM({text}))" if folds else text

    key = column_of(origin.columns[origin.table.primary_key[0]])
    tests = [f"{sql(value, 'earlier')} = {sql(value, *origin.parts)}" for value in values]
    tests += [f"{sql(key, 'earlier')} < {sql(key, *origin.parts)}"]
    tests += [sql(where, "earlier")] if where else []
    rows = f"SELECT 1 FROM {spelled(*origin.parts)} AS earlier WHERE {' AND '.join(tests)}"
    return with_filter(part, f"NOT EXISTS ({rows})")
