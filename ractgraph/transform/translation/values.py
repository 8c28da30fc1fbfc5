"""What the rules of a translation share: typed pieces of SQL, and the walk over an expression."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from sqlglot import exp

from ractgraph.model.types import ColumnType, read_type
from ractgraph.transform.dialects import writer_for
from ractgraph.transform.expressions import Expression

ENGINES = ("postgres", "duckdb", "mysql", "sqlite")  # where the rules have been tried
# Of the rules, those that hold in the other dialects too. sqlglot writes them there.
_STANDARD = (
    exp.Column, exp.Literal, exp.Null, exp.Paren, exp.Coalesce, exp.Case, exp.Is, exp.And, exp.Or,
    exp.Not, exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE, exp.In, exp.Between, exp.Add,
    exp.Sub, exp.Mul, exp.Neg, exp.Abs, exp.DPipe, exp.Subquery, exp.Exists, exp.Count, exp.Sum,
    exp.Min, exp.Max,
)  # fmt: skip
_LONGEST_SQL = 200_000  # some rules repeat an operand, and may be nested
_LONGEST_QUOTE = 60

NULL = ColumnType(width=0)
TEXT, BOOLEAN, DATE, TIMESTAMP, DOUBLE, INT, BIGINT = map(
    read_type, ("text", "boolean", "date", "timestamp", "double", "int", "bigint")
)
PADDED = TEXT._replace(certain=False)  # CHAR(n), whose blanks count in some places only
MIDNIGHT = TIMESTAMP._replace(width=0)  # made of a date, so no time of day is there to lose

Kind = Literal["number", "text", "boolean", "date", "timestamp", "other"]


class Unkept(Exception):
    """No rule keeps the value of a part of the expression."""


@dataclass(frozen=True)
class Value:
    sql: str
    type: ColumnType
    atomic: bool = True  # it needs no brackets as an operand
    string: str | None = None  # of a literal
    number: Decimal | None = None  # of a literal
    least: int | None = None  # of a whole number, where that is known
    fixed_scale: bool = False  # as text, a decimal shows exactly `type.scale` places

    def __str__(self) -> str:
        return self.sql if self.atomic else f"({self.sql})"

    @property
    def kind(self) -> Kind:
        match self.type:
            case ColumnType(certain=False) | ColumnType(zoned=True):
                return "other"
            case ColumnType(family="integer" | "decimal"):
                return "number"
            case ColumnType(family="float") if self.type == DOUBLE:
                return "number"
            case ColumnType(family="text" | "boolean" | "date" | "timestamp" as family):
                return family
        return "other"

    @property
    def is_integer(self) -> bool:
        """A column that only a sample showed to be whole is not."""
        return self.kind == "number" and self.type.family == "integer" and self.type.scale == 0

    @property
    def count(self) -> int | None:
        """The value of a literal such as 3."""
        return int(self.number) if self.is_integer and self.number is not None else None


Apply = Callable[["Translator", Any], Value | None]  # None: it is not for these operands


class Rule(NamedTuple):
    nodes: tuple[type[exp.Expr], ...]
    parts: set[str]  # the arguments of the node that it takes into account
    apply: Apply


class Rules(list[Rule]):
    def of(self, *nodes: type[exp.Expr], parts: str = "this") -> Callable[[Apply], Apply]:
        def add(apply: Apply) -> Apply:
            self.append(Rule(nodes, set(parts.split()), apply))
            return apply

        return add


class Translator:
    def __init__(self, expression: Expression, target: str, rules: Sequence[Rule]) -> None:
        self.expression, self.source, self.target = expression, expression.dialect, target
        self.writer, self.doubts = writer_for(target), list[str]()
        self.standard_only = self.source not in ENGINES or target not in ENGINES
        self.widest = math.inf  # digits before the point that can matter to the result
        self._rules, self._done = rules, dict[int, Value]()

    def whole(self, tree: exp.Expr) -> Value:
        try:
            return self(tree)
        except RecursionError:
            raise Unkept("it is nested too deeply to check") from None

    def __call__(self, node: exp.Expr) -> Value:
        if id(node) not in self._done:
            self._done[id(node)] = self._apply(node)
        return self._done[id(node)]

    def all(self, node: exp.Expr) -> list[Value]:
        """The arguments of a function that takes any number."""
        return [self(each) for each in (node.this, *node.expressions) if each]

    def pick(self, usual: str, **by_dialect: str) -> str:
        return by_dialect.get(self.target, usual)

    def string(self, text: str) -> Value:
        return Value(self.writer.sql(exp.Literal.string(text)), TEXT, string=text)

    def doubt(self, why: str) -> None:
        """The translation goes on, as the best that there is."""
        self.doubts.append(why)

    def _apply(self, node: exp.Expr) -> Value:
        parts = {name for name, part in node.args.items() if part}
        if not self.standard_only or type(node) in _STANDARD:
            fitting = (r for r in self._rules if type(node) in r.nodes and parts <= r.parts)
            for rule in fitting:
                if (value := rule.apply(self, node)) and len(value.sql) < _LONGEST_SQL:
                    return value
        text = node.sql(self.source)
        text = text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}..."
        raise Unkept(f"{text} is not known to mean the same there")


def call(name: str, *arguments: object) -> str:
    return f"{name}({listed(arguments)})"


def listed(values: Iterable[object]) -> str:
    return ", ".join(each.sql if isinstance(each, Value) else str(each) for each in values)
