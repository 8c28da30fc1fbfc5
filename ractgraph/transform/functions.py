"""Which calls may merge or multiply rows, or give another value each time.

sqlglot knows many, but not all. The names below complete it for PostgreSQL, DuckDB, MySQL and
SQLite, and for the usual ones elsewhere. The database itself checks the `unknown_calls`.
"""

import re

from sqlglot import exp

from ractgraph.errors import RactgraphError

_MERGING = re.compile(
    r"""(?ix) \w*agg | \w*_aggr | (?:\w+_)?group_(?:array|object|concat) | grouparray\w* | regr_\w+
    | (?:approx|percentile|quantile|reservoir|histogram|stddev|covar|kurtosis)(?:_\w+)? | mode
    | arg_?(?:max|min)\w* | (?:bit|bool)_(?:and|or|xor) | var(?:_pop|_samp|iance|p)? | stdevp? | std
    | count(?:_?if|_star|_big)? | (?:max|min)_by | (?:f|kahan_)?sum(?:kahan|_no_overflow|if)?
    | (?:f|w|weighted_)?avg | (?:geo|geometric_)?mean | decimal_average | any_value | arbitrary
    | corr | entropy | every | first | last | list | lttb | mad | median | product | sem | skewness
    | total | uniq(?:exact)? | wm_concat | st_extent | collect(?:_list|_set)?"""
)
_MULTIPLYING = re.compile(
    r"""(?ix) \w*(?:_to_table|_elements(?:_text)?|_each(?:_text)?|_object_keys|_recordset|explode)
    | \w*_path_query(?:_tz)? | regexp_matches | generate_subscripts | arrayjoin | unlist | [sa]vals
    | skeys | each | ts_(?:debug|parse|stat|token_type) | \w*_snapshot_xip | st_dump\w* | stack
    | inline(?:_outer)?"""
)
_MULTIPLYING_NODES = (exp.UDTF, exp.GenerateSeries, exp.JSONKeys)
_CHANGING_NODES = (
    exp.Rand, exp.Randn, exp.Uuid, exp.NextValueFor, exp.CurrentTimestamp, exp.CurrentDate,
    exp.CurrentTime, exp.CurrentDatetime, exp.Localtime, exp.Localtimestamp, exp.Anonymous,
)  # fmt: skip


def check_one_value(tree: exp.Expr, dialect: str) -> None:
    """Refuses what would not give one value for each row. The tree's columns must be bound."""
    for node in tree.walk():
        inside = node.find_ancestor(exp.Select)
        if _merges(node, dialect) and (not inside or _reads_only_the_outer_row(node)):
            problem = "would merge the rows into one"
        elif inside:
            continue
        elif isinstance(node, _MULTIPLYING_NODES) or _is_named(node, _MULTIPLYING):
            problem = "would multiply the rows"
        elif isinstance(node, exp.Columns) or (
            isinstance(node, exp.Star) and not isinstance(node.parent, exp.Count)
        ):
            problem = "stands for several columns"
        else:
            continue
        raise RactgraphError(
            f"{node.sql(dialect)} {problem}. Use a subquery that gives one value, such as "
            "(SELECT SUM(p.amount) FROM payment p WHERE p.customer_id = customer.id)."
        )


def unknown_calls(tree: exp.Expr) -> list[exp.Expr]:
    """The outermost calls that would change the rows if they were aggregates or gave sets."""
    found: list[exp.Expr] = []
    for node in tree.walk(prune=lambda node: bool(found) and node is found[-1]):
        call = node.expression if isinstance(node, exp.Dot) else node
        if (
            isinstance(call, exp.Anonymous)
            and not (_is_windowed(node) or _is_named(call, _MULTIPLYING))
            and not node.find_ancestor(exp.Lambda, exp.Table, exp.Lateral, exp.Unnest)
            and (not node.find_ancestor(exp.Select) or _reads_only_the_outer_row(node))
        ):
            found.append(node)
    return found


def is_repeatable(tree: exp.Expr) -> bool:
    """Whether another statement gets the same value from the same row."""
    return not (tree.find(*_CHANGING_NODES) or has_window(tree))


def has_window(tree: exp.Expr) -> bool:
    """Whether it looks across the rows of the statement that it stands in."""
    nodes = tree.walk(prune=lambda node: isinstance(node, exp.Select))
    return any(isinstance(node, exp.Window) for node in nodes)


def _merges(node: exp.Expr, dialect: str) -> bool:
    if dialect == "sqlite" and isinstance(node, exp.Max | exp.Min) and node.expressions:
        return False
    # FILTER, WITHIN GROUP and DISTINCT give away an aggregate, whatever its name.
    marked = isinstance(node, exp.Filter | exp.WithinGroup) or (
        isinstance(node, exp.Anonymous)
        and any(isinstance(argument, exp.Distinct | exp.Order) for argument in node.expressions)
    )
    merging = marked or isinstance(node, exp.AggFunc) or _is_named(node, _MERGING)
    return merging and not _is_windowed(node)


def _is_named(node: exp.Expr, names: re.Pattern[str]) -> bool:
    if not isinstance(node, exp.Func):
        return False
    return bool(names.fullmatch(node.name if isinstance(node, exp.Anonymous) else node.sql_name()))


def _reads_only_the_outer_row(node: exp.Expr) -> bool:
    """Such an aggregate belongs to the outer statement, even from inside a subquery."""
    columns = list(node.find_all(exp.Column))
    return bool(columns) and all("joined" in column.meta for column in columns)


def _is_windowed(node: exp.Expr) -> bool:
    wrappers = exp.Filter, exp.WithinGroup, exp.IgnoreNulls, exp.RespectNulls
    while isinstance(node.parent, wrappers) and node.arg_key == "this":
        node = node.parent
    if isinstance(node.parent, exp.Dot):
        node = node.parent
    return isinstance(node.parent, exp.Window) and node.arg_key == "this"
