"""References follow their key.

Where `roles.id` is filled with `teams.id + 100`, or with `teams.code`, a column that references it
can't keep the source's `members.team_id`. It gets what `roles.id` gets in the referenced row.
"""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, replace

from sqlglot import exp

from ractgraph.transform.expressions import Expression
from ractgraph.transform.fills import Fill, Read
from ractgraph.transform.functions import is_repeatable
from ractgraph.transform.index import ColumnRef, Index, KeyRef, TableRef
from ractgraph.transform.joins import Doubt, Joins, Path, nearest
from ractgraph.transform.questions import Asker, KeyAsker, Question

_PASSING_NULL = (exp.Column, exp.Identifier, exp.Literal, exp.Add, exp.Sub, exp.Mul, exp.Paren)


@dataclass
class _Route:
    """From a referencing row to the source row that the referenced row is made of."""

    path: Path
    ends: list[ColumnRef]  # there, the columns that equal the reference


@dataclass
class _Followed:
    key: Fill
    value: Expression
    paths: list[Path]


def with_parents(table: TableRef, target: Index) -> list[TableRef]:
    """The table, and all whose keys it may have to follow."""
    found, seen = [table], {table}
    for each in found:
        parents = {key.referenced[0].table: None for key in target.foreign_keys(each)}
        found += (parent for parent in parents if parent not in seen)
        seen.update(parents)
    return found


class References:
    def __init__(
        self, fills: Iterable[Fill], origins: dict[TableRef, TableRef], source: str, joins: Joins
    ) -> None:
        """`origins` has the FROM table of each target table that gets rows."""
        self._fills = {fill.target: fill for fill in fills if fill.target.table in origins}
        self._origins, self._source, self._joins = origins, source, joins

    def follow(self, target: Index) -> None:
        keys: dict[ColumnRef, dict[ColumnRef, KeyRef]] = {}
        for table in self._origins:
            for key in sorted(target.foreign_keys(table), key=lambda key: len(key.columns)):
                for own, theirs in zip(key.columns, key.referenced, strict=True):
                    if own is not theirs and theirs in self._fills:
                        keys.setdefault(own, {}).setdefault(theirs, key)
        for column in _parents_first(keys):
            if self._fills[column].value:
                self._follow(self._fills[column], keys[column])
        self._ask_about_undeclared(keys)

    def _ask_about_undeclared(self, declared: Container[ColumnRef]) -> None:
        """A copy of the source's foreign key may be a reference that the target doesn't declare."""
        changed: dict[TableRef, Fill] = {}
        kept: set[ColumnRef | tuple[ColumnRef, str]] = set()
        for target, fill in self._fills.items():
            is_key = [target.name] == target.table.table.primary_key
            if fill.value and (source := fill.value.only_column) and not fill.paths[0]:
                kept.add(source if is_key else (source, target.name.casefold()))
            if fill.value and is_key and not fill.follows:
                changed[self._origins[target.table]] = fill
        for target, fill in self._fills.items():
            own = fill.value and fill.value.only_column
            if not own or target in declared or fill.feeds.expression or fill.question:
                continue
            for hop in self._joins.to_one(own.table):
                if hop.forward and own in hop.starts and (key := changed.get(hop.table)):
                    old = hop.ends[hop.starts.index(own)]
                    if key is not fill and kept.isdisjoint([old, (old, target.name.casefold())]):
                        ask = KeyAsker(target, fill.feeds, self._source, self._joins)
                        fill.question = ask.maybe_a_reference(key.target, own, old)

    def _follow(self, fill: Fill, keys: dict[ColumnRef, KeyRef]) -> None:
        ask = KeyAsker(fill.target, fill.feeds, self._source, self._joins)
        by_origin: dict[ColumnRef, tuple[Fill, KeyRef]] = {}
        for column, key in keys.items():
            parent = self._fills[column]
            by_origin.setdefault(parent.follows or column, (parent, key))
        assert fill.value
        if not fill.value.only_column:
            for parent, key in by_origin.values():
                fill.question = fill.question or self._check_own(fill, parent, key, ask)
            return
        found = [self._outcome(fill, parent, key, ask) for parent, key in by_origin.values()]
        followed = [each for each in found if isinstance(each, _Followed)]
        if question := next((each for each in found if isinstance(each, Question)), None):
            fill.leave_open(question)
        elif followed:
            shapes = {_shape(each.value, each.paths) for each in followed}
            if len(shapes) > 1 or len(followed) < len(found):
                fill.leave_open(ask.torn([parent.target for parent, _ in by_origin.values()]))
            else:
                _take(fill, followed[0], ask)

    def _outcome(
        self, fill: Fill, parent: Fill, key: KeyRef, ask: KeyAsker
    ) -> _Followed | Question | None:
        """Of a column that is copied. None: it stays as it is."""
        (read,), chosen = fill.reads, fill.feeds.expression is not None
        if not parent.value:
            made_by_target = parent.state == "none" or parent.target.column.has_default
            if parent.state == "open":
                fill.notes.append(f"It references {parent.target.label}, which is still open.")
            elif made_by_target and not chosen:
                return ask.unfilled(parent.target, read[1])
            return None
        if self._agree(read[1], parent):
            return None
        origin, routes = self._origins[parent.target.table], self._routes(read, key)
        if len(routes) != 1:
            copied = parent.value.only_column and not parent.follows
            unknown = copied and len(self._joins.repeated(read[1])) == 1
            if not routes and (chosen or unknown):
                return None
            return ask.no_route(parent.target, parent.value, origin, read[1])
        (route,) = routes
        value, paths = _moved(parent, route)
        if not is_repeatable(value.tree):
            return ask.unrepeatable(parent.target, parent.value, route.path)
        doubts = [hop.doubt for path in paths for hop in path]
        if any(hop.inferred for hop in route.path) or max(doubts, default=0) > Doubt.ASSUMED:
            return ask.undeclared(parent.target, route.path)
        # A join finds nothing where part of its key is NULL, and this part would be lost with it.
        if len(key.columns) > 1 and route.path and not read[1].nullable:
            last = route.path[-1]
            if any(last in path for path in paths) and any(c.nullable for c in last.starts):
                return ask.no_route(parent.target, parent.value, origin, read[1])
        return _Followed(parent, *_null_with_reference(value, paths, route))

    def _check_own(self, fill: Fill, parent: Fill, key: KeyRef, ask: KeyAsker) -> Question | None:
        """A person's expression stands, but may not pass on the old key."""
        assert fill.value
        origin = self._origins[parent.target.table]
        if not parent.value or any(column.table is origin for column in fill.value.inner):
            return None
        if any(self._agree(column, parent) for column in fill.value.joined):
            return None
        own, stale = _shape(fill.value, fill.paths), None
        for read in fill.reads:
            for route in self._routes(read, key):
                if _shape(*_moved(parent, route)) in own.walk():
                    return None
                stale = stale or read[1]
        return ask.old_key(parent.target, parent.value, stale) if stale else None

    def _agree(self, column: ColumnRef, parent: Fill) -> bool:
        """Whether the key is copied from a column with the same values as this one."""
        key = parent.value and parent.value.only_column
        return bool(key and self._joins.repeated(key) & self._joins.repeated(column))

    def _routes(self, read: Read, key: KeyRef) -> list[_Route]:
        """The shortest that carry the value of `read`, and with it most of the rest of the key."""
        path, column = read
        table, parent = key.columns[0].table, key.referenced[0].table
        origin = self._origins[parent]
        rest = (c for own in key.columns for p, c in self._fills[own].matched if p == path)
        held = list(dict.fromkeys([column, *rest]))
        if column.table is origin and (path or table is not parent):
            naming = {origin.columns[name] for name in origin.table.primary_key}
            for theirs in key.referenced:
                naming.update(c for p, c in self._fills[theirs].matched if not p)
                naming.update(self._fills[theirs].feeds.matched)
            if naming.union(path[-1].ends if path else ()).issuperset(held):
                return [_Route(path, held)]
        frontier, seen = [_Route(path, held)], {column}
        while frontier:
            frontier = [step for route in frontier for step in self._steps(route)]
            if arrived := [route for route in frontier if route.ends[0].table is origin]:
                best = min(map(_rank, arrived))
                return [route for route in arrived if _rank(route) == best]
            frontier = [*{r.ends[0]: r for r in frontier if r.ends[0] not in seen}.values()]
            seen.update(route.ends[0] for route in frontier)
        return []

    def _steps(self, route: _Route) -> Iterator[_Route]:
        for hop in self._joins.hops[route.ends[0].table]:
            if hop.doubt == Doubt.TO_MANY:
                return
            ends = dict(zip(hop.starts, hop.ends, strict=True))
            if route.ends[0] in ends:
                yield _Route((*route.path, hop), [ends[c] for c in route.ends if c in ends])


def _rank(route: _Route) -> tuple[int, bool, int]:
    return -len(route.ends), any(hop.inferred for hop in route.path), len(route.path[-1].ends)


def _parents_first(keys: dict[ColumnRef, dict[ColumnRef, KeyRef]]) -> Iterator[ColumnRef]:
    """Depth first, so that keys in a circle are no obstacle."""
    seen, stack = set(), [(column, False) for column in keys]
    while stack:
        column, ready = stack.pop()
        if ready:
            yield column
        elif column in keys and column not in seen:
            seen.add(column)
            stack += [(column, True), *((parent, False) for parent in keys[column])]


def _take(fill: Fill, followed: _Followed, ask: Asker) -> None:
    key, may_be_null = followed.key, [c for c in fill.conflicts if c.kind == "nullability"]
    fill.take(followed.value, followed.paths)
    if not followed.value.only_column:
        fill.conflicts += may_be_null
    fill.follows, fill.question = key.follows or key.target, ask.assumed(followed.paths)
    fill.state = "unreviewed" if key.state == "unreviewed" else fill.state
    fill.notes.append(f"It follows the key {key.target.label}.")


def _moved(parent: Fill, route: _Route) -> tuple[Expression, list[Path]]:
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


def _null_with_reference(
    value: Expression, paths: list[Path], route: _Route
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


def _shape(value: Expression, paths: list[Path]) -> exp.Expr:
    """Equal for two expressions that do the same to the same values."""

    def plain(node: exp.Expr) -> exp.Expr:
        if isinstance(node, exp.Column) and (place := node.meta.get("joined")) is not None:
            path, column = nearest(paths[place], value.joined[place])
            return exp.Literal.string(repr((*map(id, path), column.uid)))
        return node

    return value.tree.transform(plain)
