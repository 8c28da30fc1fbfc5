"""An expression in another dialect, with the same value.

sqlglot keeps an expression's form, and the value may change with it: `cents / 100` is 19 in
PostgreSQL and 19.99 in DuckDB. So each construct whose value is known to be kept has a rule here,
which knows the types of its operands. Whatever has none is left to sqlglot, and doubted.
"""

import math
from contextlib import suppress
from typing import NamedTuple

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.annotate_types import annotate_types

from ractgraph.errors import RactgraphError
from ractgraph.model.types import NUMBERS, ColumnType, read_type
from ractgraph.transform.casts import portable_type
from ractgraph.transform.dialects import writer_for
from ractgraph.transform.expressions import Expression
from ractgraph.transform.translation import casting, dates, logic, numbers, queries, texts
from ractgraph.transform.translation.values import (
    DOUBLE,
    ENGINES,
    NULL,
    TIMESTAMP,
    Translator,
    Unkept,
    Value,
)

_RULES = [rule for part in (casting, dates, logic, numbers, queries, texts) for rule in part.rules]
_FRACTIONAL = (exp.Avg, exp.Median, exp.Stddev, exp.Sqrt, exp.Pow, exp.Exp, exp.Ln, exp.Log)


class Translation(NamedTuple):
    tree: exp.Expr
    doubt: str | None = None  # why its value may differ
    is_possible: bool = True


def translate(
    value: Expression, dialect: str, tree: exp.Expr | None = None, into: ColumnType = NULL
) -> Translation:
    """`tree` is that of `value`, with the names that the statement gives its tables.

    `into` is the type of the column that takes the result.
    """
    tree = tree or value.tree
    if isinstance(value.tree, exp.Column) or dialect == value.dialect:
        return Translation(tree)
    translator = Translator(value, dialect, _RULES)
    if into.family in NUMBERS and numbers.only_scales(value.tree):
        translator.widest = into.width if into.exact else 0
    try:
        sql = translator.whole(tree).sql
        doubt = next(iter(translator.doubts), None)
        if dialect in ENGINES:
            return Translation(exp.Var(this=sql), doubt)
    except Unkept as unkept:
        doubt = str(unkept)
    typed = _with_types(value, tree)
    try:
        writer_for(dialect).sql(typed)
    except RactgraphError:
        return Translation(exp.Null(), f"it is NULL, as {dialect} can't express it", False)
    return Translation(typed, doubt)


def type_of(value: Expression) -> ColumnType:
    """Without a family, where it is not known."""
    try:
        return _Typer(value, value.dialect, _RULES).whole(value.tree).type
    except Unkept:
        return ColumnType()


class _Typer(Translator):
    """Some results have a known type, though no rule keeps their value."""

    def _apply(self, node: exp.Expr) -> Value:
        try:
            return super()._apply(node)
        except Unkept:
            if (type_ := self._result_of(node)) is None:
                raise
            return Value("", type_)

    def _result_of(self, node: exp.Expr) -> ColumnType | None:
        match node:
            case exp.Cast():
                return read_type(node.to.sql(self.source), self.source)
            case exp.Round() | exp.Trunc() | exp.Floor() | exp.Ceil():
                given = node.args.get("decimals")
                places = self(given).count if given else 0
                return None if places is None else numbers.decimal(math.inf, places)
            case exp.Window() | exp.Filter() | exp.Sum():
                return self(node.this).type
            case exp.Subquery(this=exp.Select(expressions=[shown])):
                return self(shown.unalias()).type
            case exp.UnixToTime() | exp.StrToTime():
                return TIMESTAMP
        return DOUBLE if isinstance(node, _FRACTIONAL) else None


def _with_types(value: Expression, tree: exp.Expr) -> exp.Expr:
    tree = tree.copy()
    for node in tree.find_all(exp.Column):
        if value.binds(node) and (name := portable_type(value.column(node).column.parsed_type)):
            node.type = exp.DataType.build(name)
    with suppress(SqlglotError):
        annotate_types(tree, dialect=value.dialect, overwrite_types=False)
    return tree
