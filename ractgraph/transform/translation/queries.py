"""Subqueries over the source's tables, their aggregates, and windows."""

from sqlglot import exp

from ractgraph.transform.translation.logic import comparable, condition
from ractgraph.transform.translation.numbers import decimal, exactly
from ractgraph.transform.translation.values import (
    BIGINT,
    BOOLEAN,
    INT,
    Rules,
    Translator,
    Value,
    call,
    listed,
)

rules = Rules()

_CLAUSES = {"expressions", "from_", "joins", "where", "order", "limit"}
_AGGREGATES = (exp.Count, exp.Sum, exp.Min, exp.Max)
_RANKS = (exp.RowNumber, exp.Rank, exp.DenseRank)


@rules.of(exp.Subquery, exp.Exists)
def _subquery(t: Translator, node: exp.Subquery | exp.Exists) -> Value | None:
    select = node.this
    if not isinstance(select, exp.Select) or not _has_only(select, _CLAUSES):
        return None
    if len(select.expressions) != 1 or (rest := _clauses(t, select)) is None:
        return None
    if "clickhouse" in (t.source, t.target):
        t.doubt("ClickHouse gives 0 or an empty text where a subquery finds no row")
    shown = select.expressions[0].unalias()
    if isinstance(node, exp.Exists):
        sql = "*" if isinstance(shown, exp.Star) else t(shown).sql
        return Value(f"EXISTS (SELECT {sql} {rest})", BOOLEAN)
    if t.target == "sqlite" and not _gives_one_row(t, select):
        t.doubt("where a subquery finds several rows, SQLite takes the first and says nothing")
    return Value(f"(SELECT {t(shown).sql} {rest})", t(shown).type)


@rules.of(*_AGGREGATES, parts="this big_int")
def _aggregate(t: Translator, node: exp.Func) -> Value | None:
    return _aggregated(t, node, "")


@rules.of(exp.Window, parts="this partition_by order over")
def _window(t: Translator, node: exp.Window) -> Value | None:
    if t.target == "mysql" and node.find_ancestor(exp.Connector, exp.Between):
        t.doubt("MariaDB may read the wrong row where AND or OR holds a window")
    groups = [comparable(t, [t(part)])[0] for part in node.args.get("partition_by") or ()]
    clauses = [f"PARTITION BY {listed(groups)}"] * bool(groups)
    if order := node.args.get("order"):
        if not (ordering := _ordering(t, order)):
            return None
        clauses.append(ordering)
    over, function = f" OVER ({' '.join(clauses)})", node.this
    if type(function) in _RANKS and _has_only(function, set()):
        return Value(f"{function.sql_name()}(){over}", BIGINT._replace(width=INT.width))
    if type(function) in _AGGREGATES and _has_only(function, {"this", "big_int"}):
        return _aggregated(t, function, over)
    return None


def _aggregated(t: Translator, node: exp.Func, over: str) -> Value | None:
    """A sum of floats depends on their order, and has no rule."""
    if isinstance(node, exp.Count):
        if isinstance(counted := node.this, exp.Distinct) and len(counted.expressions) == 1:
            what = f"DISTINCT {comparable(t, [t(counted.expressions[0])])[0].sql}"
        else:
            what = "*" if counted is None or isinstance(counted, exp.Star) else t(counted).sql
        return Value(f"COUNT({what}){over}", BIGINT._replace(width=INT.width))
    value = t(node.this)
    sql, type_ = call(node.sql_name(), value) + over, value.type
    if not isinstance(node, exp.Sum):
        comparable(t, [value], ordered=True)
        return None if value.kind == "boolean" else Value(sql, type_)
    if (
        value.kind != "number"
        or not type_.exact
        or (t.source, type_.family) == ("sqlite", "decimal")
    ):
        return None
    if not value.is_integer:
        return exactly(t, sql, type_, atomic=True)
    if t.source == "postgres" and type_.bits > INT.bits:  # so `/ 2` leaves a fraction
        return Value(sql, decimal(type_.width, 0))
    whole = f"CAST({sql} AS {t.pick('BIGINT', mysql='SIGNED')})"
    return Value(t.pick(whole, sqlite=sql), BIGINT._replace(width=type_.width))


def _clauses(t: Translator, select: exp.Select) -> str | None:
    """From FROM to the end."""
    if not (start := select.args.get("from_")) or not _is_table(start.this):
        return None
    words = [f"FROM {t.writer.sql(start.this)}"]
    for join in select.args.get("joins") or ():
        plain = _has_only(join, {"this", "on", "side", "kind"}) and _is_table(join.this)
        if (
            not plain
            or join.side not in ("", "LEFT")
            or join.kind not in ("", "INNER", "OUTER", "CROSS")
        ):
            return None
        on = f" ON {condition(t, test).sql}" if (test := join.args.get("on")) else ""
        words.append(
            f"{join.side or ('INNER' if on else 'CROSS')} JOIN {t.writer.sql(join.this)}{on}"
        )
    tests = [condition(t, where.this)] if (where := select.args.get("where")) else []
    outer = (t(column) for column in select.find_all(exp.Column) if "joined" in column.meta)
    if t.target == "mysql" and any(value.type.family == "text" for value in outer):
        # MariaDB would reuse the result for 'a' in the row with 'A', unless the subquery is random.
        tests.append(Value("RAND() >= 0", BOOLEAN))
    if tests:
        words.append(f"WHERE {' AND '.join(map(str, tests)) if tests[1:] else tests[0].sql}")
    if order := select.args.get("order"):
        if not (ordering := _ordering(t, order)):
            return None
        words.append(ordering)
    if limit := select.args.get("limit"):
        if not _has_only(limit, {"expression"}) or t(limit.expression).count != 1:
            return None
        words.append("LIMIT 1")
    return " ".join(words)


def _ordering(t: Translator, order: exp.Order) -> str | None:
    """NULL comes last in PostgreSQL and DuckDB, and first in MySQL and SQLite."""
    keys = []
    for key in order.expressions:
        if not _has_only(key, {"this", "desc", "nulls_first"}) or not key.find(exp.Column):
            return None
        (value,) = comparable(t, [t(key.this)], ordered=True)
        first, sql = key.args.get("nulls_first"), f"{value}{' DESC' * bool(key.args.get('desc'))}"
        usual = f"{sql} NULLS {'FIRST' if first else 'LAST'}"
        keys.append(t.pick(usual, mysql=f"{value} IS {'NOT ' * bool(first)}NULL, {sql}"))
    return f"ORDER BY {listed(keys)}"


def _gives_one_row(t: Translator, select: exp.Select) -> bool:
    shown = select.expressions[0]
    merges = any(
        node.parent_select is select and not isinstance(node.parent, exp.Window)
        for node in shown.find_all(*_AGGREGATES)
    )
    if merges or select.args.get("limit"):
        return True
    if select.args.get("joins") or not (where := select.args.get("where")):
        return False
    tests = where.this.flatten() if isinstance(where.this, exp.And) else [where.this]
    fixed = [
        t.expression.column(own)
        for test in tests
        if isinstance(test, exp.EQ)
        for own, other in ((test.left, test.right), (test.right, test.left))
        if "inner" in own.meta and all("joined" in c.meta for c in other.find_all(exp.Column))
    ]
    own = [c for c in fixed if c.table.uid == select.args["from_"].this.meta["uid"]]
    return bool(own) and own[0].table.is_unique([column.name for column in own])


def _is_table(node: exp.Expr) -> bool:
    return "uid" in node.meta and _has_only(node, {"this", "db", "alias"})


def _has_only(node: exp.Expr, parts: set[str]) -> bool:
    return {name for name, part in node.args.items() if part} <= parts
