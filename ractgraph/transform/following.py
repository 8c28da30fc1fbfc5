"""The value of a reference that follows its key."""

from dataclasses import dataclass, replace

from sqlglot import exp

from ractgraph.transform.expressions import Expression, column_of
from ractgraph.transform.fills import Fill, Read
from ractgraph.transform.index import ColumnRef
from ractgraph.transform.joins import Path, nearest
from ractgraph.transform.outcomes import is_constant, outcomes, passed_on, with_outcomes
from ractgraph.transform.questions import Asker

_PASSING_NULL = (exp.Column, exp.Identifier, exp.Literal, exp.Add, exp.Sub, exp.Mul, exp.Paren)


@dataclass
class Route:
    """From a referencing row to the source row that the referenced row is made of."""

    path: Path
    ends: list[ColumnRef]  # there, the columns that equal the reference


@dataclass
class Followed:
    key: Fill
    value: Expression
    paths: list[Path]


def copied_from(fill: Fill) -> ColumnRef | None:
    return fill.value.only_column if fill.value and not fill.numbers else None


def passed_read(fill: Fill) -> Read | None:
    """The one column whose value it has, unless it is a constant: `NULLIF(parent, 0)`."""
    assert fill.value
    places = {passed_on(each) for each in outcomes(fill.value.tree) if not is_constant(each)}
    reads = {None if place is None else fill.reads[place] for place in places}
    return reads.pop() if len(reads) == 1 else None


def look_up(fill: Fill, key: Fill) -> None:
    """What it reads from the source is an old key. A constant in it is a key of the target."""
    assert fill.value
    tree = fill.value.tree
    if any(is_constant(each) and not isinstance(each, exp.Null) for each in outcomes(tree)):
        fill.fixed = with_outcomes(tree, lambda each: each if is_constant(each) else exp.Null())
        fill.value = replace(fill.value, tree=_without_constants(tree))
    fill.renumber(key)
    if not fill.follows:
        fill.follows = key.target
        fill.notes.append(f"It follows the key {key.target.label}.")


def note_lookup(fill: Fill) -> None:
    """A reference that is copied from its parent's row is lost where the join finds none."""
    if copied_from(fill) and (path := fill.paths[0]) and path[-1].forward and _are_simple([path]):
        fill.given = column_of(path[-1].starts[0]), [path[:-1]]


def _are_simple(paths: list[Path]) -> bool:
    return all(len(hop.starts) == 1 for path in paths for hop in path)


def _without_constants(tree: exp.Expr) -> exp.Expr:
    return with_outcomes(tree, lambda each: exp.Null() if is_constant(each) else each)


def _within(own: Expression, key: Expression) -> Expression:
    """`NULLIF(up, 0)` and `up + 5` give `CASE WHEN NULLIF(up, 0) IS NOT NULL THEN up + 5 END`."""
    moved = key.tree.copy()
    for node in moved.find_all(exp.Column):
        for kind, before in (("joined", own.joined), ("inner", own.inner)):
            if kind in node.meta:
                node.meta[kind] += len(before)

    def follow(outcome: exp.Expr) -> exp.Expr:
        if is_constant(outcome):
            return outcome
        if isinstance(outcome, exp.Column):
            return moved.copy()
        given = exp.Is(this=outcome, expression=exp.Null(), negate=True)
        return exp.Case(ifs=[exp.If(this=given, true=moved.copy())])

    tree = with_outcomes(own.tree, follow)
    return Expression(tree, [*own.joined, *key.joined], [*own.inner, *key.inner], own.dialect)


def take_key(fill: Fill, followed: Followed, ask: Asker) -> None:
    assert fill.value
    key, may_be_null = followed.key, [c for c in fill.conflicts if c.kind == "nullability"]
    value, paths = followed.value, followed.paths
    if any(path not in fill.paths for path in paths) and _are_simple(paths):
        fill.given = replace(fill.value, tree=_without_constants(fill.value.tree)), fill.paths
    if not fill.value.only_column:
        value, paths = _within(fill.value, value), [*fill.paths, *paths]
    fill.take(value, paths)
    if not value.only_column:
        fill.conflicts += may_be_null
    fill.follows, fill.question = key.follows or key.target, ask.assumed(paths)
    fill.state = "unreviewed" if key.state == "unreviewed" else fill.state
    fill.notes.append(f"It follows the key {key.target.label}.")


def moved_key(parent: Fill, route: Route) -> tuple[Expression, list[Path]]:
    """The parent's value, read from the referencing row."""
    assert parent.value
    reads = [_without_needless_joins(route.path + path, c) for path, c in parent.reads]
    value = replace(parent.value, tree=parent.value.tree.copy(), joined=[c for _, c in reads])
    return value, [path for path, _ in reads]


def _without_needless_joins(path: Path, column: ColumnRef) -> Read:
    """The reference stands in for its key, if an expression can't tell them apart."""
    near = nearest(path, column)
    own, other = column.column, near[1].column
    folds_case = own.parsed_type.family == "text" and own.dialect in ("mysql", "tsql")
    return near if own.parsed_type == other.parsed_type and not folds_case else (path, column)


def null_with_reference(
    value: Expression, paths: list[Path], route: Route
) -> tuple[Expression, list[Path]]:
    """`COALESCE(id, 0)` or `CONCAT('K', id)` must not make a reference out of none."""
    reads = list(zip(paths, value.joined, strict=True))
    if not route.path:
        return value, paths
    last = route.path[-1]
    passing = all(isinstance(node, _PASSING_NULL) for node in value.tree.walk())
    if any(path[: len(route.path)] == route.path for path in paths):
        needed = [] if passing else [(route.path, last.ends[0])]
    else:
        ends = {end: nearest(route.path, end) for end in last.ends}
        needed = [read for end, read in ends.items() if end in route.ends or read in reads]
        if passing:
            needed = [read for read in needed if read not in reads]
        needed = [(path, column) for path, column in needed if path or column.nullable]
    if not needed:
        return value, paths
    tests = []
    for place, (_, column) in enumerate(needed, len(paths)):
        node = exp.column(column.name, quoted=True)
        node.meta["joined"] = place
        tests.append(exp.Is(this=node, expression=exp.Null(), negate=True))
    tree = exp.Case(ifs=[exp.If(this=exp.and_(*tests), true=value.tree)])
    joined = [*value.joined, *(column for _, column in needed)]
    return replace(value, tree=tree, joined=joined), [*paths, *(path for path, _ in needed)]


def shape(value: Expression, paths: list[Path]) -> exp.Expr:
    """Equal for two expressions that do the same to the same values."""

    def plain(node: exp.Expr) -> exp.Expr:
        if isinstance(node, exp.Column) and (place := node.meta.get("joined")) is not None:
            path, column = nearest(paths[place], value.joined[place])
            return exp.Literal.string(repr((*map(id, path), column.uid)))
        return node

    return value.tree.transform(plain)
