"""A CHECK, or an index's filter or expression, as SQL for the stage with the target's meaning.

The rules here know the target's collations, and how its catalog writes conditions. The usual rules
do the rest. What any of them doubts is not judged: a false alarm would block a load.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from sqlglot import exp

from ractgraph.loading.examine.conversion import is_json
from ractgraph.loading.examine.definition import Definition, Field, constant, parse
from ractgraph.loading.examine.numbers import is_wide
from ractgraph.loading.examine.texts import Texts, ascii_case, is_ascii
from ractgraph.loading.stage import literal, quoted
from ractgraph.model.types import MOMENTS, ColumnType, read_type
from ractgraph.transform.expressions import Expression
from ractgraph.transform.translation import _RULES
from ractgraph.transform.translation.numbers import decimal
from ractgraph.transform.translation.values import (
    BOOLEAN,
    DOUBLE,
    INT,
    TEXT,
    Rules,
    Translator,
    Unkept,
    Value,
    call,
    listed,
)

_rules = Rules()
# As `_rules.of`, for functions that take a Condition and not just any Translator.
_rule: Callable[..., Callable[[Any], Any]] = _rules.of
_SIGNS = {exp.EQ: "=", exp.NEQ: "<>", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="}
_ONE_BYTE = re.compile("latin|ascii|cp125|win125")
_TEXTS_IN_SQLITE = (*MOMENTS, "uuid", "json")


class Condition(Translator):
    """Raises Unkept. `relations` have all the rows that `sql` will be used on."""

    def __init__(
        self, text: str | None, definition: Definition, texts: Texts, relations: Sequence[str]
    ) -> None:
        if not text or not (tree := _read(text, definition.dialect)):
            raise Unkept
        super().__init__(Expression(tree, [], [], definition.dialect), "duckdb", _rules + _RULES)
        self.definition, self.texts, self.relations = definition, texts, relations
        self.unsure: list[str] = []  # conditions for the rows that it can't judge
        self._made: list[exp.Expr] = []
        if self.source == "duckdb":
            self.sql = self._as_macro(text)
        else:
            self.sql = self.whole(tree).sql
        if self.doubts:
            raise Unkept

    def keep(self, node: exp.Expr) -> Value:
        """For a node that is no part of the tree: values are remembered by their node's id."""
        self._made.append(node)
        return self(node)

    def field(self, node: exp.Expr) -> Field:
        if not (found := self.definition.find(node.name)) or found.collation == "inexact":
            raise Unkept
        return found

    def folded(self, nodes: list[exp.Expr], values: list[Value], pad: bool = True) -> list[str]:
        """In MySQL a function's result has the collation of its column. Elsewhere it has none."""
        found = (n.find(exp.Column) if self.source == "mysql" else n.unnest() for n in nodes)
        column = next((node for node in found if isinstance(node, exp.Column)), None)
        sources = [f"SELECT {v.sql} FROM {rows}" for v in values for rows in self.relations]
        fold = self.texts.fold(self.field(column), sources, pad=pad) if column else str
        return [fold(str(value)) for value in values]

    def _as_macro(self, text: str) -> str:
        """DuckDB's own conditions need no translation, but their columns' names and types."""
        stage, fields = self.texts.stage, self.definition.read_by(text)
        name, columns = stage.name("condition"), listed(quoted(own.name) for own in fields)
        stage.db.execute(f"CREATE MACRO {name}({columns}) AS ({text})")
        return call(name, *(f"CAST({own.slot} AS {own.declared})" for own in fields))


def _read(text: str, dialect: str) -> exp.Expr | None:
    """PostgreSQL's catalog has `a = ANY (ARRAY[1, 2])` for `a IN (1, 2)`."""
    if not (parsed := parse(text, dialect)):
        return None
    tree = exp.Paren(this=parsed)
    for node in reversed(list(tree.find_all(exp.EQ, exp.NEQ))):
        each, is_equal = node.expression, isinstance(node, exp.EQ)
        is_all = isinstance(each, exp.All) or each.name.upper() == "ALL"
        if (isinstance(each, exp.Any) if is_equal else is_all) and (array := each.find(exp.Array)):
            among = exp.In(this=node.this, expressions=array.expressions)
            node.replace(among if is_equal else exp.Not(this=among))
    return tree.unnest().copy()


@_rule(exp.Column, parts="this table")
def _column(t: Condition, node: exp.Column) -> Value | None:
    field = t.field(node)
    type_, slot = field.type._replace(zoned=False, family=field.family), field.slot
    if is_wide(field):
        exact = (exp.Add, exp.Sub, exp.Mul) if t.source != "sqlite" else ()
        if node.find_ancestor(exp.Div, exp.Mod, *exact):  # a double would give another result
            return None
        return Value(f"CAST({slot} AS DOUBLE)", DOUBLE)
    if type_.family == "text" or (t.source == "sqlite" and type_.family in _TEXTS_IN_SQLITE):
        return Value(f"CAST({slot} AS VARCHAR)", TEXT)
    if type_.family == "boolean" and t.source in ("mysql", "sqlite"):
        return Value(f"CAST({slot} AS INT)", INT)
    return Value(slot, DOUBLE if type_.family == "float" else type_, fixed_scale=True)


@_rule(exp.Boolean)
def _truth(t: Condition, node: exp.Boolean) -> Value | None:
    is_number = t.source in ("mysql", "sqlite") and not isinstance(node.parent, exp.Is)
    return Value(str(int(node.this)), INT) if is_number else None


@_rule(exp.Introducer, parts="this expression")
def _introduced(t: Condition, node: exp.Introducer) -> Value:
    return t(node.expression)


@_rule(exp.Collate, parts="this expression")
def _collated(t: Condition, node: exp.Collate) -> Value | None:
    """As a part of SQLite's index, which tells the collation apart."""
    return t(node.this) if t.source == "sqlite" and not node.parent else None


@_rule(exp.Cast, parts="this to")
def _cast(t: Condition, node: exp.Cast) -> Value | None:
    """Such as `'new'::mood`, `(0)::numeric` and `'-1'::integer`."""
    named = node.to.sql(t.source)
    to, text = read_type(named, t.source), constant(node.this)
    if text is None or t.source != "postgres" or node.to.expressions:
        return None
    if to.exact and re.fullmatch(r"-?\d+" + r"(\.\d+)?" * (not to.whole), text):
        number = t.keep(exp.Literal.number(text))
        return number if to.whole else replace(number, type=decimal(*number.type[1:3]))
    if to.family == "float":
        name = "DOUBLE" if to == DOUBLE else "FLOAT"
        return Value(f"CAST(CAST({literal(text)} AS {name}) AS DOUBLE)", DOUBLE)
    if to.family in MOMENTS:
        return _moment(text, to._replace(zoned=False))
    if to.certain and to.family not in ("text", None):
        return None
    return t.string(text.rstrip(" ") if "bpchar" in named.lower() else text)


def _moment(text: str, type_: ColumnType) -> Value:
    in_utc = f"CAST(CAST({literal(text)} AS TIMESTAMPTZ) AS TIMESTAMP)"
    return Value(f"CAST({literal(text)} AS TIME)" if type_.family == "time" else in_utc, type_)


@_rule(*_SIGNS, exp.In, exp.Between, parts="this expression expressions low high")
def _comparison(t: Condition, node: exp.Binary | exp.In | exp.Between) -> Value | None:
    """Of texts or of moments. The usual rules compare numbers."""
    nodes = [node.this, *(part for part in node.iter_expressions() if part is not node.this)]
    values = [t(part) for part in nodes]
    typed = [value.type for value in values if value.string is None]
    families = {type_.family for type_ in typed}
    if families == {"text"}:
        if not isinstance(node, exp.EQ | exp.NEQ | exp.In) and t.source != "sqlite":
            return None
        first, *rest = t.folded(nodes, values)
    elif typed and (families <= {"date", "timestamp"} or families == {"time"}):
        first, *rest = (
            v.sql if v.string is None else _moment(v.string, typed[0]).sql for v in values
        )
    else:
        return None
    if isinstance(node, exp.In):
        return Value(f"{first} IN ({listed(rest)})", BOOLEAN, False)
    sign = "BETWEEN" if isinstance(node, exp.Between) else _SIGNS[type(node)]
    return Value(f"{first} {sign} {' AND '.join(rest)}", BOOLEAN, False)


@_rule(exp.Upper, exp.Lower)
def _letter_case(t: Condition, node: exp.Func) -> Value | None:
    """SQLite, and PostgreSQL in the C locale, know the letters of ASCII only."""
    text, column = t(node.this), node.find(exp.Column)
    is_plain = t.source == "sqlite" or (column and t.field(column).collation == "c")
    return (
        Value(ascii_case(str(text), node.key), TEXT) if is_plain and text.kind == "text" else None
    )


@_rule(exp.Length, parts="this binary")
def _bytes(t: Condition, node: exp.Length) -> Value | None:
    """MySQL's LENGTH."""
    return _size(t, node.this) if node.args.get("binary") else None


@_rule(exp.Anonymous, parts="this expressions")
def _function(t: Condition, node: exp.Anonymous) -> Value | None:
    name, (argument, *more) = node.name.lower(), node.expressions or [exp.Null()]
    if name == "octet_length":
        return _size(t, argument)
    if name == "json_valid" and not more and (text := t(argument)).kind == "text":
        if t.source == "sqlite":  # which takes NULL for invalid, or not, by its version
            t.unsure.append(f"{text} IS NULL")
        return Value(f"CAST({is_json(str(text))} AS INT)", INT)
    return None


def _size(t: Condition, node: exp.Expr) -> Value | None:
    value, charsets = t(node), {t.field(column).charset for column in node.find_all(exp.Column)}
    if value.kind == "text" and all("utf8" in (charset or "utf8") for charset in charsets):
        return Value(f"strlen({value})", INT)
    if value.kind == "text" and all(_ONE_BYTE.match(charset or "") for charset in charsets):
        return Value(f"length({value})", INT)
    return Value(f"octet_length({value})", INT) if value.type.family == "binary" else None


@_rule(exp.Like, parts="this expression negate")
def _like(t: Condition, node: exp.Like) -> Value | None:
    nodes = [node.this, node.expression]
    values = [t(part) for part in nodes]
    is_padded = isinstance(node.this, exp.Column) and t.field(node.this).padded
    if any(value.kind != "text" for value in values) or (is_padded and t.source == "postgres"):
        raise Unkept
    if t.source == "sqlite":
        text, pattern = (ascii_case(str(value)) for value in values)
    else:
        if t.source == "mysql":  # which compares letter by letter, so that ß is no ss
            t.unsure.append(f"NOT {is_ascii(str(values[0]))}")
        text, pattern = t.folded(nodes, values, pad=False)
        pattern += " ESCAPE '\\'"
    return Value(f"{text} {'NOT ' * bool(node.args.get('negate'))}LIKE {pattern}", BOOLEAN, False)


@_rule(exp.RegexpLike, exp.RegexpILike, parts="this expression")
def _matches(t: Condition, node: exp.Expr) -> Value | None:
    """PostgreSQL's, where its patterns and DuckDB's agree."""
    text, pattern = t(node.this), t(node.expression).string
    if t.source != "postgres" or text.kind != "text" or pattern is None:
        return None
    if any(c.isalnum() and c not in "dDsSwWnt" for c in re.findall(r"\\(.)", pattern)):
        return None
    own = t.field(node.this) if isinstance(node.this, exp.Column) else None
    if own and (own.padded or own.is_a(r"(?:\w+\.)?citext")):
        return None
    flags = "si" if isinstance(node, exp.RegexpILike) else "s"
    if "i" in flags or re.search(r"\\[A-Za-z]|\[:", pattern):  # these depend on the locale
        t.unsure.append(f"NOT {is_ascii(str(text))}")
    return Value(f"regexp_matches({text}, {literal(pattern)}, '{flags}')", BOOLEAN)
