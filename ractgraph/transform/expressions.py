"""A person's SQL expression: checked to give one value a row, and tied to the source's columns."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import sqlglot
from sqlglot import exp
from sqlglot.errors import ParseError, SqlglotError

from ractgraph.catalog.stored_sql import read_by
from ractgraph.errors import RactgraphError, did_you_mean
from ractgraph.model.answers import DEFAULT_DIALECT
from ractgraph.transform.functions import check_one_value
from ractgraph.transform.index import ColumnRef, Index, TableRef, columns_named
from ractgraph.transform.value_maps import ValueMap

MAX_EXPRESSION_LENGTH = 20_000

_JINJA = re.compile(r"\{[{%#]")
# In quotes, '{{name}}' and '{{1,2},{3,4}}' are text. These are meant for dbt.
_QUOTED_JINJA = re.compile(
    r"\{\{[-+]?\s*(?:[\w.]+\s*\(|(?:this|target|model|run_started_at|invocation_id)\b).*\}\}"
    r"|\{%[-+]?\s*(?:if|for|set)\s.*%\}"
)
# What sqlglot makes of {{ ... }}, as stored answers may hold it.
_FORMER_JINJA = re.compile(r"(ROW|STRUCT)\(\1\([^,()]*(?:\(.*\))?\)\)|(?:\{|_CONSTRUCT\()'_0'[:,]")
_NO_VALUE = (exp.DDL, exp.DML, exp.Command, exp.Into, exp.Placeholder, exp.Parameter, exp.Lock)


@dataclass
class Expression:
    """In `tree`, a column's `meta` has its place in `joined` or `inner`, and a table's its uid."""

    tree: exp.Expr
    joined: list[ColumnRef]  # read from the row of the FROM table or of a table joined to it
    inner: list[ColumnRef]  # read by subqueries from their own tables
    dialect: str = DEFAULT_DIALECT
    mapped: ValueMap | None = None  # what becomes of the result of `tree`

    @property
    def text(self) -> str:
        return self.tree.sql(self.dialect)

    @staticmethod
    def binds(node: exp.Expr) -> bool:
        """A derived table's column is bound to none of the source's."""
        return "joined" in node.meta or "inner" in node.meta

    def column(self, node: exp.Expr) -> ColumnRef:
        place: int = node.meta["joined" if "joined" in node.meta else "inner"]
        return (self.joined if "joined" in node.meta else self.inner)[place]

    def passed_on(self) -> list[ColumnRef]:
        """The columns whose value may be the result, as both are in `COALESCE(a, b)`."""
        return [self.column(node) for node in _results(self.tree) if self.binds(node)]

    @property
    def only_column(self) -> ColumnRef | None:
        return self.joined[0] if isinstance(self.tree, exp.Column) and not self.mapped else None


def _results(node: exp.Expr) -> list[exp.Expr]:
    match node:
        case exp.Case():
            inner = [*(when.args["true"] for when in node.args["ifs"]), node.args.get("default")]
        case exp.Coalesce() | exp.Greatest() | exp.Least() | exp.Min() | exp.Max() | exp.Select():
            inner = [node.this, *node.expressions]
        case exp.Paren() | exp.Nullif() | exp.Subquery() | exp.Alias():
            inner = [node.this]
        case exp.Add() | exp.Sub() if isinstance(node.expression, exp.Interval):
            inner = [node.this]
        case _:
            return [node]
    return [result for part in inner if part for result in _results(part)]


def read_expression(
    text: str, dialect: str, index: Index, home: TableRef | None = None
) -> Expression:
    """A column without a table is looked for in `home` first."""
    found = Expression(_parse(text, dialect), [], [], dialect)
    derived = {cte.alias.casefold() for cte in found.tree.find_all(exp.CTE)}
    columns = list(found.tree.find_all(exp.Column))
    for node in found.tree.find_all(exp.Table):
        if isinstance(node.this, exp.Identifier) and node.name.casefold() not in derived:
            table = _table(index, node.name, node.db)
            node.meta["uid"] = table.uid
            _name_table(node, table, "this")
            node.set("alias", node.args.get("alias") or exp.TableAlias(this=node.this.copy()))
    for column in columns:
        if not column.is_star or column.find_ancestor(exp.Select):
            _bind(column, found, index, home)
    check_one_value(found.tree, dialect)
    return found


def column_of(column: ColumnRef) -> Expression:
    node = exp.Column(this=exp.Identifier(this=column.name, quoted=True))
    node.meta["joined"] = 0
    return Expression(node, [column], [])


def spelled(*names: str) -> str:
    """A dotted name for a person to read and type: quoted only where it must be."""
    return ".".join(map(_spelled, names))


@cache
def _spelled(name: str) -> str:
    keywords = sqlglot.Dialect.get_or_raise(DEFAULT_DIALECT).tokenizer_class.KEYWORDS
    plain = re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) and name.upper() not in keywords
    return exp.Identifier(this=name, quoted=not plain).sql(DEFAULT_DIALECT)


def _parse(text: str, dialect: str) -> exp.Expr:
    if len(text) > MAX_EXPRESSION_LENGTH:
        raise RactgraphError(f"The expression is over {MAX_EXPRESSION_LENGTH:,} characters.")
    check_no_jinja(text, dialect)
    try:
        trees = [tree for tree in sqlglot.parse(f"SELECT {text}", read=dialect) if tree]
    except (SqlglotError, RecursionError) as error:
        near = (
            error.errors[0]["highlight"] if isinstance(error, ParseError) and error.errors else ""
        )
        raise RactgraphError(
            f"The expression is not SQL of the dialect {dialect}"
            + (f", near {near}" if near else "")
            + ". Correct it, or name its --dialect."
        ) from None
    select = trees[0]
    clauses = [name for name, value in select.args.items() if value]
    if len(trees) > 1 or clauses != ["expressions"] or len(select.expressions) != 1:
        raise RactgraphError(
            "Give one expression, such as TRIM(customer.name). Put brackets round a subquery."
        )
    tree: exp.Expr = _unbracketed(select.expressions[0].unalias()).copy()
    for node in tree.walk():
        node.comments = None
        if isinstance(node, _NO_VALUE):
            raise RactgraphError(f"{node.sql(dialect)} is no value. Give an expression that reads.")
        if dialect == "sqlite" and isinstance(node, exp.DataType) and node.is_type("decimal"):
            node.set("this", exp.DataType.Type.USERDEFINED)  # which sqlglot would respell as REAL
            node.set("kind", "NUMERIC")
    return tree


def _unbracketed(node: exp.Expr) -> exp.Expr:
    return _unbracketed(node.this) if isinstance(node, exp.Paren) else node


def check_no_jinja(text: str, dialect: str, in_quotes_too: bool = False) -> None:
    """sqlglot would read it as other SQL, and what a macro does to the rows can't be checked."""
    outside = list(text)
    with suppress(SqlglotError):
        for token in sqlglot.tokenize(text, dialect):
            if token.token_type.name.endswith(("STRING", "IDENTIFIER")) and token.text != "_0":
                outside[token.start : token.end + 1] = "x" * (token.end + 1 - token.start)
    bare = "".join(outside)
    if _JINJA.search(bare) or _FORMER_JINJA.search(bare):
        raise RactgraphError("The expression holds Jinja. Write the SQL that it stands for.")
    if in_quotes_too and _QUOTED_JINJA.search(text):
        raise RactgraphError(
            "The expression holds Jinja in quotes, which would stay text. Write the value that it "
            "stands for or, to mean the text, split it after the first brace."
        )


def _table(index: Index, name: str, namespace: str) -> TableRef:
    found = index.tables_named(name, namespace)
    if len(found) > 1:
        raise RactgraphError(f"{name} can be {found[0].label} or {found[1].label}. Write which.")
    if not found:
        hint = did_you_mean(name, (table.label for table in index.tables.values()))
        raise RactgraphError(
            f"{index.name} has no table {f'{namespace}.{name}'.lstrip('.')}.{hint}"
        )
    return found[0]


def _name_table(node: exp.Expr, table: TableRef, slot: str) -> None:
    *namespace, name = (exp.Identifier(this=part, quoted=True) for part in table.parts)
    node.set(slot, name)
    node.set("db", namespace[0] if namespace else None)
    node.set("catalog", None)


def _bind(node: exp.Column, found: Expression, index: Index, home: TableRef | None) -> None:
    for sources in _scopes(node):
        if node.table:
            sources = [s for s in sources if s.alias_or_name.casefold() == node.table.casefold()]
        if node.db:  # live.orders is not a subquery's archive.orders
            sources = [
                s for s in sources if s.meta.get("uid") == _table(index, node.table, node.db).uid
            ]
        tables = [index.tables[s.meta["uid"]] for s in sources if "uid" in s.meta]
        if node.table and sources:
            node.set(
                "table", sources[0].args["alias"].this.copy() if tables else node.args["table"]
            )
            node.set("db", None)
        if len(tables) < len(sources) or (sources and node.is_star):
            return  # a derived table's columns are the database's to check
        if (node.table and tables) or columns_named(node.name, tables):
            node.meta["inner"] = len(found.inner)
            found.inner.append(column := _column(node, tables, index))
            node.set("this", exp.Identifier(this=column.name, quoted=True))
            if not node.find_ancestor(exp.Order, exp.Group, exp.Having):  # may mean an alias there
                own = next(s for s in sources if s.meta["uid"] == column.table.uid)
                node.set("table", own.args["alias"].this.copy())
            return
    if node.table:
        tables = [_table(index, node.table, node.db)]
    else:
        tables = [home] if home and columns_named(node.name, [home]) else [*index.tables.values()]
    node.meta["joined"] = len(found.joined)
    found.joined.append(column := _column(node, tables, index))
    node.set("this", exp.Identifier(this=column.name, quoted=True))
    _name_table(node, column.table, "table")


def _scopes(node: exp.Expr) -> list[list[exp.Expr]]:
    """What each SELECT round the node reads from, innermost first."""
    scopes = []
    select = node.find_ancestor(exp.Select)
    while select:
        scopes.append(read_by(select))
        select = select.find_ancestor(exp.Select)
    return scopes


def _column(node: exp.Column, tables: list[TableRef], index: Index) -> ColumnRef:
    found = columns_named(node.name, tables)
    if len(found) > 1:
        raise RactgraphError(
            f"{node.name} can be {found[0].label} or {found[1].label}. Write which."
        )
    if not found:
        owner = tables[0].uid if len(tables) == 1 else index.name
        hint = did_you_mean(node.name, (name for table in tables for name in table.columns))
        raise RactgraphError(
            f"{owner} has no column {node.name}.{hint or ' Text goes in single quotes.'}"
        )
    return found[0]
