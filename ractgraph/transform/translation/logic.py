"""Comparisons, conditions and choices. MySQL and SQLite give 1 and 0 for true and false."""

import math
from dataclasses import replace

from sqlglot import exp

from ractgraph.transform.translation.casting import as_timestamp, moment_from
from ractgraph.transform.translation.numbers import as_double, common_number, decimal, with_scale
from ractgraph.transform.translation.values import (
    BOOLEAN,
    DOUBLE,
    NULL,
    PADDED,
    TEXT,
    Rules,
    Translator,
    Unkept,
    Value,
    call,
    listed,
)

rules = Rules()

_SIGNS = {exp.EQ: "=", exp.NEQ: "<>", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="}
_COLLATING = ("mysql", "tsql", "fabric", "teradata", "redshift")  # ignore case, or final blanks


def condition(t: Translator, node: exp.Expr) -> Value:
    value = t(node)
    if value.is_integer and t.source in ("mysql", "sqlite") and not t.standard_only:
        return Value(f"{value} <> 0", BOOLEAN, False)
    if value.kind != "boolean":
        raise Unkept(f"{node.sql(t.source)} is not known to be true or false")
    return value


def comparable(t: Translator, values: list[Value], ordered: bool = False) -> list[Value]:
    """The values in a form that the target compares as the source does."""
    literals = [value.string for value in values[1:]]
    unpadded = literals and all(text and not text.endswith(" ") for text in literals)
    if values[0].type == PADDED and unpadded and t.source == "postgres" and not t.standard_only:
        values = [Value(call("RTRIM", values[0]), TEXT), *values[1:]]
    values = _alike(t, values)
    match values[0].kind:
        case "text":
            return _comparable_texts(t, values, ordered)
        case "timestamp" if t.source == "sqlite":
            t.doubt("SQLite compares timestamps as text")
        case "timestamp" if t.target == "sqlite":  # where 10:00:00.000 is not 10:00:00
            form = "DATETIME(SUBSTR({0}, 1, 19)) || RTRIM(SUBSTR({0}, 20), '0.')"
            return [Value(form.format(value.sql), value.type, False) for value in values]
        case "other" if values[0].type.family != "uuid" or ordered:
            raise Unkept("it compares values of a type that has no rule, or is not known")
    return values


def _comparable_texts(t: Translator, values: list[Value], ordered: bool) -> list[Value]:
    if ordered:
        t.doubt("the order of texts depends on the database's collation")
    elif t.source in _COLLATING or (t.standard_only and t.target in _COLLATING):
        t.doubt("which texts are equal depends on the database's collation")
    if t.target != "mysql":
        return values
    return [Value(f"CAST(CONVERT({v.sql} USING utf8mb4) AS BINARY)", TEXT) for v in values]


def _alike(t: Translator, values: list[Value]) -> list[Value]:
    """All with the one type that they have in common."""
    typed = [v for v in values if v.type != NULL and v.string is None] or [Value("", TEXT)]
    kinds, type_ = {value.kind for value in typed}, typed[0].type
    if kinds == {"number"}:
        type_ = common_number([value.type for value in typed])
    elif kinds <= {"date", "timestamp"} and t.source != "sqlite" and not t.standard_only:
        type_ = max((value.type for value in typed), key=lambda own: own[:3])
    elif len(kinds) > 1 or (kinds == {"other"} and any(v.type != type_ for v in typed)):
        raise Unkept("it mixes values of different types")
    found = []
    for value in values:
        if value.string is not None and kinds != {"text"}:
            is_moment = kinds <= {"date", "timestamp"} and t.source in ("postgres", "duckdb")
            if not (moment := is_moment and moment_from(t, value, type_)):
                raise Unkept(f"{value.sql} stands for a value that may be no text")
            value = moment
        elif value.kind == "date" and type_.family == "timestamp":
            value = as_timestamp(t, value)
        elif value.kind == "number" and type_ == DOUBLE:
            value = as_double(t, value)
        elif value.kind == "number" and value.number is None and value.type.scale < type_.scale:
            value = with_scale(t, value, type_.scale)
        found.append(value)
    if t.source == "sqlite" and type_ == DOUBLE and any(value.type != DOUBLE for value in typed):
        type_ = decimal(math.inf, math.inf)  # whole in some rows, which a division would tell
    return [replace(value, type=type_) for value in found]


@rules.of(exp.Null, exp.Boolean)
def _constant(t: Translator, node: exp.Expr) -> Value:
    if isinstance(node, exp.Null):
        return Value("NULL", NULL)
    return Value("TRUE" if node.this else "FALSE", BOOLEAN)


@rules.of(exp.Paren)
def _brackets(t: Translator, node: exp.Paren) -> Value:
    return t(node.this)


@rules.of(exp.And, exp.Or, parts="this expression")
def _connection(t: Translator, node: exp.Connector) -> Value:
    parts = (str(condition(t, part)) for part in node.flatten(unnest=False))
    return Value(f" {node.key.upper()} ".join(parts), BOOLEAN, False)


@rules.of(exp.Not)
def _not(t: Translator, node: exp.Not) -> Value:
    return Value(f"NOT {condition(t, node.this)}", BOOLEAN, False)


@rules.of(exp.Is, parts="this expression negate")
def _is(t: Translator, node: exp.Is) -> Value | None:
    if not isinstance(what := node.expression, exp.Null | exp.Boolean):
        return None
    value = t(node.this) if isinstance(what, exp.Null) else condition(t, node.this)
    return Value(f"{value} IS {'NOT ' * bool(node.args.get('negate'))}{t(what)}", BOOLEAN, False)


@rules.of(*_SIGNS, parts="this expression")
def _comparison(t: Translator, node: exp.Binary) -> Value:
    sign, plain = _SIGNS[type(node)], [t(node.this), t(node.expression)]
    a, b = comparable(t, plain, ordered=sign not in ("=", "<>"))
    is_join = sign == "=" and all(isinstance(part, exp.Column) for part in node.iter_expressions())
    # The plain comparison lets MySQL use an index.
    first = f"{plain[0]} = {plain[1]} AND " * (is_join and a.kind == "text" and t.target == "mysql")
    return Value(f"{first}{a} {sign} {b}", BOOLEAN, False)


@rules.of(exp.NullSafeEQ, exp.NullSafeNEQ, parts="this expression")
def _sameness(t: Translator, node: exp.Binary) -> Value:
    a, b = comparable(t, [t(node.this), t(node.expression)])
    sql = f"{a} {t.pick('IS NOT DISTINCT FROM', mysql='<=>', sqlite='IS')} {b}"
    return Value(sql if isinstance(node, exp.NullSafeEQ) else f"NOT ({sql})", BOOLEAN, False)


@rules.of(exp.In, parts="this expressions")
def _in(t: Translator, node: exp.In) -> Value | None:
    value, *options = comparable(t, t.all(node))
    return Value(f"{value} IN ({listed(options)})", BOOLEAN, False) if options else None


@rules.of(exp.Between, parts="this low high")
def _between(t: Translator, node: exp.Between) -> Value:
    value, low, high = comparable(t, [t(node.args[n]) for n in ("this", "low", "high")], True)
    return Value(f"{value} >= {low} AND {value} <= {high}", BOOLEAN, False)


@rules.of(exp.Coalesce, parts="this expressions is_nvl")
def _coalesce(t: Translator, node: exp.Coalesce) -> Value:
    values = _alike(t, t.all(node))
    return Value(call("COALESCE", *values), values[0].type) if values[1:] else values[0]


@rules.of(exp.Nullif, parts="this expression")
def _null_if(t: Translator, node: exp.Nullif) -> Value | None:
    plain = [t(node.this), t(node.expression)]
    (value, _), (a, b) = _alike(t, plain), comparable(t, plain)
    if value.type.family != plain[0].type.family:  # databases differ on the result's type then
        return None
    if value.sql == a.sql:
        return Value(call("NULLIF", a, b), value.type)
    return Value(f"CASE WHEN {a} = {b} THEN NULL ELSE {value.sql} END", value.type)


@rules.of(exp.Case, exp.If, parts="this ifs default true false")
def _case(t: Translator, node: exp.Case | exp.If) -> Value:
    branches = node.args.get("ifs") or [node]
    subject = ""
    if isinstance(node, exp.Case) and node.this:
        first, *tests = comparable(t, [t(node.this), *(t(branch.this) for branch in branches)])
        subject = f" {first}"
    else:
        tests = [condition(t, branch.this) for branch in branches]
    otherwise = node.args.get("default") or node.args.get("false")
    outcomes = [branch.args["true"] for branch in branches] + [otherwise] * bool(otherwise)
    values = _alike(t, [t(outcome) for outcome in outcomes])
    steps = [f"WHEN {test.sql} THEN {v.sql}" for test, v in zip(tests, values, strict=False)]
    steps += [f"ELSE {value.sql}" for value in values[len(tests) :]]
    return Value(f"CASE{subject} {' '.join(steps)} END", values[0].type)


@rules.of(exp.Greatest, exp.Least, parts="this expressions ignore_nulls")
def _extreme(t: Translator, node: exp.Greatest | exp.Least) -> Value | None:
    """PostgreSQL and DuckDB skip NULL, while MySQL and SQLite give NULL."""
    values = _alike(t, t.all(node))
    if len(values) < 2 or values[0].kind not in ("number", "date", "timestamp"):
        return None
    name = t.pick(node.sql_name(), sqlite="MAX" if isinstance(node, exp.Greatest) else "MIN")
    skips, should_skip = t.target in ("postgres", "duckdb"), bool(node.args.get("ignore_nulls"))
    sql = call(name, *values)
    if should_skip and not skips:
        sql = call(name, *(call("COALESCE", *values[n:], *values[:n]) for n in range(len(values))))
    elif skips and not should_skip:
        sql = f"CASE WHEN {' AND '.join(f'{v} IS NOT NULL' for v in values)} THEN {sql} END"
    return Value(sql, values[0].type)
