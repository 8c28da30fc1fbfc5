"""Renaming tables and columns in the expression of a `map` answer.

`map` stores every name in full, so no schema is needed, and the old names may be gone already.
"""

from collections.abc import Callable

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

NewParts = Callable[[list[str]], list[str]]  # of a uid without its schema


def with_new_names(text: str, dialect: str, new_parts: NewParts) -> str:
    """Raises LookupError where a subquery's column would leave its table.

    >>> net = lambda parts: ["net" if part == "sum" else part for part in parts]
    >>> with_new_names('"sale"."sum" - (SELECT MAX("r"."sum") FROM "refund" AS "r")', "sqlite", net)
    '"sale"."net" - (SELECT MAX("r"."net") FROM "refund" AS "r")'
    """
    try:
        tree = sqlglot.parse_one(f"SELECT {text}", read=dialect).expressions[0].copy()
    except (SqlglotError, ValueError, IndexError):  # edited by hand; the plan asks about it
        return text
    before = tree.copy()
    derived = {cte.alias.casefold() for cte in tree.find_all(exp.CTE)}
    tables = [
        table
        for table in tree.find_all(exp.Table)
        if isinstance(table.this, exp.Identifier) and table.name.casefold() not in derived
    ]
    for table in tables:
        table.meta["parts"] = _parts(table)
    for column in list(tree.find_all(exp.Column)):
        if not column.is_star:
            _rename_column(column, new_parts)
    for table in tables:
        _set_parts(table, ("this", "db"), new_parts(table.meta["parts"]))
    return text if tree == before else tree.sql(dialect)


def _rename_column(column: exp.Column, new_parts: NewParts) -> None:
    sources = _sources(column)
    if not sources:
        if column.table:
            _set_parts(column, ("this", "table", "db"), new_parts(_parts(column)))
        return
    name = column.name
    for table in (source.meta["parts"] for source in sources if "parts" in source.meta):
        *new_table, new_name = new_parts([*table, name])
        if new_table != new_parts(table):
            raise LookupError("a subquery reads the table that it names")
        if new_name != name:
            _set_parts(column, ("this",), [new_name])
    select = column.parent
    if column.name != name and isinstance(select, exp.Select) and select.find_ancestor(exp.Select):
        # An outer query knows it by the old name.
        column.replace(exp.alias_(column.copy(), name, quoted=True))


def _sources(column: exp.Column) -> list[exp.Expr]:
    """The tables of the subqueries round it that it may be read from."""
    select = column.find_ancestor(exp.Select)
    while select and not column.db:
        clauses = [select.args.get("from_"), *(select.args.get("joins") or ())]
        sources = [clause.this for clause in clauses if clause]
        wanted = column.table.casefold()
        if found := [s for s in sources if wanted in ("", s.alias_or_name.casefold())]:
            return found
        select = select.find_ancestor(exp.Select)
    return []


def _parts(node: exp.Table | exp.Column) -> list[str]:
    return [part.name for part in node.parts]


def _set_parts(node: exp.Expr, slots: tuple[str, ...], parts: list[str]) -> None:
    """`slots` run from the last part to the first."""
    names = dict(zip(slots, reversed(parts), strict=False))
    for slot in slots:
        if node.text(slot) != names.get(slot, ""):
            node.set(slot, exp.Identifier(this=names[slot], quoted=True) if slot in names else None)
