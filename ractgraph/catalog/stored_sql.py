"""Renaming tables and columns in the expression of a `map` answer.

`map` stores every name in full, so no schema is needed, and the old names may be gone already.
"""

from collections.abc import Callable

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.helper import find_new_name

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
    derived = {cte.alias.casefold(): cte.this for cte in tree.find_all(exp.CTE)}
    tables = [
        table
        for table in tree.find_all(exp.Table)
        if isinstance(table.this, exp.Identifier) and table.name.casefold() not in derived
    ]
    for table in tables:
        table.meta["parts"] = _parts(table)
    for join in list(tree.find_all(exp.Join)):
        _spell_out_using(join, new_parts)
    bound = [(column, _sources(column)) for column in tree.find_all(exp.Column)]
    for column, sources in bound:
        if sources and not column.is_star:
            behind = [table for source in sources for table in _behind(source, column, derived)]
            _rename_inner(column, behind, new_parts)
        elif column.table and not sources:
            old_table = column.table
            _set_parts(column, ("this", "table", "db"), new_parts(_parts(column)))
            if column.table != old_table:
                _free_alias(column.table, tree, bound)
    for table in tables:
        _set_parts(table, ("this", "db"), new_parts(table.meta["parts"]))
    return text if tree == before else tree.sql(dialect)


def _spell_out_using(join: exp.Join, new_parts: NewParts) -> None:
    """`USING (id)` becomes `ON a.id = b.id` once `id` gets a new name in either table."""
    names = [identifier.name for identifier in join.args.get("using") or ()]
    if not names or not isinstance(join.parent, exp.Select):
        return
    *left, right = read_by(join.parent)[: (join.index or 0) + 2]

    def changes(source: exp.Expr, name: str) -> bool:
        return "parts" in source.meta and new_parts([*source.meta["parts"], name])[-1] != name

    def side(sources: list[exp.Expr], name: str) -> exp.Column:
        owners = [source for source in sources if changes(source, name)] or sources
        return exp.column(name, _alias(owners[0]) if len(owners) == 1 else None, quoted=True)

    if any(changes(source, name) for source in (*left, right) for name in names):
        join.set("using", None)
        join.set("on", exp.and_(*(side(left, name).eq(side([right], name)) for name in names)))


def _free_alias(name: str, tree: exp.Expr, bound: list[tuple[exp.Column, list[exp.Expr]]]) -> None:
    """A subquery's table that goes by this name would hide the outer table that now has it."""
    used = {identifier.name.lower() for identifier in tree.find_all(exp.Identifier)}
    fresh = exp.to_identifier(find_new_name(used, name.lower()), quoted=True)
    for source in list(tree.find_all(exp.Table, exp.Subquery)):
        if source.alias_or_name.casefold() == name.casefold():
            source.set("alias", source.args.get("alias") or exp.TableAlias())
            source.args["alias"].set("this", fresh.copy())
    for column, sources in bound:
        if sources and column.table.casefold() == name.casefold():
            column.set("table", fresh.copy())


def _behind(source: exp.Expr, column: exp.Column, derived: dict[str, exp.Expr]) -> list[list[str]]:
    """The table itself, or those whose columns a derived table hands on with `*`."""
    if "parts" in source.meta:
        return [source.meta["parts"]]
    query = derived.get(source.name.casefold(), source.this)
    if not (isinstance(query, exp.Select) and query.is_star):
        return []
    if column.name.casefold() in map(str.casefold, query.named_selects):
        return []
    return [inner.meta["parts"] for inner in read_by(query) if "parts" in inner.meta]


def _rename_inner(column: exp.Column, tables: list[list[str]], new_parts: NewParts) -> None:
    name = column.name
    for table in tables:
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
        wanted = column.table.casefold()
        if found := [s for s in read_by(select) if wanted in ("", s.alias_or_name.casefold())]:
            return found
        select = select.find_ancestor(exp.Select)
    return []


def read_by(select: exp.Select) -> list[exp.Expr]:
    clauses = [select.args.get("from_"), *(select.args.get("joins") or ())]
    return [clause.this for clause in clauses if clause]


def _alias(source: exp.Expr) -> exp.Identifier:
    name: exp.Identifier = (source.args.get("alias") or source).this
    return name.copy()


def _parts(node: exp.Table | exp.Column) -> list[str]:
    return [part.name for part in node.parts]


def _set_parts(node: exp.Expr, slots: tuple[str, ...], parts: list[str]) -> None:
    """`slots` run from the last part to the first."""
    names = dict(zip(slots, reversed(parts), strict=False))
    for slot in slots:
        if node.text(slot) != names.get(slot, ""):
            node.set(slot, exp.Identifier(this=names[slot], quoted=True) if slot in names else None)
