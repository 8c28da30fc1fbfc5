"""References follow their key.

Where `roles.id` is filled with `teams.id + 100`, or with `teams.code`, a column that references it
can't keep the source's `members.team_id`. It gets what `roles.id` gets in the referenced row.
"""

from collections.abc import Container, Iterator

from sqlglot import exp

from ractgraph.transform.commands import Scope
from ractgraph.transform.fills import Fill, Read
from ractgraph.transform.following import (
    Followed,
    Route,
    copied_from,
    look_up,
    moved_key,
    note_lookup,
    null_with_reference,
    passed_read,
    shape,
    take_key,
)
from ractgraph.transform.functions import is_repeatable
from ractgraph.transform.index import ColumnRef, Index, KeyRef, TableRef
from ractgraph.transform.joins import Doubt, Joins
from ractgraph.transform.key_questions import KeyAsker
from ractgraph.transform.outcomes import is_constant, outcomes
from ractgraph.transform.questions import Question
from ractgraph.transform.row_rules import has_old_key


def with_parents(table: TableRef, target: Index) -> list[TableRef]:
    """The table, and all whose keys it may have to follow."""
    found, seen = [table], {table}
    for each in found:
        parents = {key.referenced[0].table: None for key in target.foreign_keys(each)}
        found += (parent for parent in parents if parent not in seen)
        seen.update(parents)
    return found


class References:
    def __init__(self, scopes: dict[Fill, Scope], joins: Joins) -> None:
        """`scopes` has each fill of the tables that get rows."""
        self._scopes, self._joins = scopes, joins
        self._fills: dict[ColumnRef, list[Fill]] = {}
        for fill in scopes:
            self._fills.setdefault(fill.target, []).append(fill)

    def follow(self, target: Index) -> None:
        keys: dict[ColumnRef, dict[ColumnRef, KeyRef]] = {}
        for table in dict.fromkeys(column.table for column in self._fills):
            for key in sorted(target.foreign_keys(table), key=lambda key: len(key.columns)):
                for own, theirs in zip(key.columns, key.referenced, strict=True):
                    if own is not theirs and theirs in self._fills:
                        keys.setdefault(own, {}).setdefault(theirs, key)
        for column in _parents_first(keys):
            for fill in self._fills[column]:
                if fill.value and not (fill.value.mapped or fill.numbers):
                    self._follow(fill, keys[column])
        self._ask_about_undeclared(keys)

    def _asker(self, fill: Fill) -> KeyAsker:
        return KeyAsker(fill.target, fill.feeds, self._scopes[fill], self._joins)

    def _ask_about_undeclared(self, declared: Container[ColumnRef]) -> None:
        """A copy of the source's foreign key may be a reference that the target doesn't declare."""
        changed: dict[TableRef | None, Fill] = {}
        kept: set[ColumnRef | tuple[ColumnRef, str]] = set()
        for fill in self._scopes:
            is_key = [fill.target.name] == fill.target.table.table.primary_key
            if (source := copied_from(fill)) and not fill.paths[0]:
                kept.add(source if is_key else (source, fill.target.name.casefold()))
            if fill.value and is_key and not fill.follows:
                changed[fill.origin] = fill
        for fill in self._scopes:
            target, own = fill.target, copied_from(fill)
            if not own or target in declared or fill.feeds.expression or fill.question:
                continue
            for hop in self._joins.to_one(own.table):
                if hop.forward and own in hop.starts and (key := changed.get(hop.table)):
                    old = hop.ends[hop.starts.index(own)]
                    if key is not fill and kept.isdisjoint([old, (old, target.name.casefold())]):
                        fill.question = self._asker(fill).maybe_a_reference(key.target, own, old)

    def _follow(self, fill: Fill, keys: dict[ColumnRef, KeyRef]) -> None:
        assert fill.value
        ask = self._asker(fill)
        if all(map(is_constant, outcomes(fill.value.tree))):
            return None
        note_lookup(fill)
        by_origin: dict[ColumnRef, tuple[Fill, KeyRef]] = {}
        for column, key in keys.items():
            if parent := self._parent(fill, column, key):
                by_origin.setdefault(parent.follows or column, (parent, key))
            elif not fill.feeds.expression or any(each.numbers for each in self._fills[column]):
                origins = [each.origin for each in self._fills[column] if each.origin]
                return fill.leave_open(ask.which_parent(column, origins))
        numbers = {parent.numbers for parent, _ in by_origin.values()}
        torn = [parent.target for parent, _ in by_origin.values()]
        if len(numbers) > 1:
            return fill.leave_open(ask.torn(torn))
        if (numbered := next(iter(numbers), None)) and not has_old_key(numbered):
            return fill.leave_open(ask.no_old_key(numbered.target))
        if read := passed_read(fill):
            found = [self._outcome(fill, read, *each, ask) for each in by_origin.values()]
            followed = [each for each in found if isinstance(each, Followed)]
            if question := next((each for each in found if isinstance(each, Question)), None):
                return fill.leave_open(question)
            if followed:
                shapes = {shape(each.value, each.paths) for each in followed}
                if len(shapes) > 1 or len(followed) < len(found):
                    return fill.leave_open(ask.torn(torn))
                take_key(fill, followed[0], ask)
        elif not numbered:
            for parent, key in by_origin.values():
                fill.question = fill.question or self._check_own(fill, parent, key, ask)
        if numbered and fill.value:
            look_up(fill, numbered)
        return None

    def _parent(self, fill: Fill, column: ColumnRef, key: KeyRef) -> Fill | None:
        """The key's fill for the FROM table that the reference leads to."""
        parts = self._fills[column]
        if len(parts) == 1:
            return parts[0]
        reads = list(filter(None, [passed_read(fill)])) or fill.reads
        fitting = [
            part
            for part in parts
            if any(self._agree(r[1], part) or self._routes(fill, r, part, key) for r in reads)
        ]
        if len(fitting) == 1:
            return fitting[0]
        # Where no key changes, it doesn't matter.
        is_same = all(copied_from(part) and not part.follows for part in parts)
        return next(iter(fitting), parts[0]) if is_same else None

    def _outcome(
        self, fill: Fill, read: Read, parent: Fill, key: KeyRef, ask: KeyAsker
    ) -> Followed | Question | None:
        """Of a column that is passed on. None: it stays as it is."""
        assert fill.value and parent.origin
        chosen = fill.feeds.expression is not None
        if not parent.value:
            made_by_target = parent.state == "none" or parent.target.column.has_default
            if parent.state == "open":
                fill.notes.append(f"It references {parent.target.label}, which is still open.")
            elif made_by_target and not chosen:
                return ask.unfilled(parent.target, read[1])
            return None
        if self._agree(read[1], parent):
            return None
        origin, routes = parent.origin, self._routes(fill, read, parent, key)
        if len(routes) != 1:
            copied = parent.value.only_column and not parent.follows
            unknown = copied and len(self._joins.repeated(read[1])) == 1
            if not routes and (chosen or unknown):
                return None
            return ask.no_route(parent.target, parent.value, origin, read[1])
        (route,) = routes
        value, paths = moved_key(parent, route)
        is_plain = isinstance(value.tree, exp.Column) or value.dialect == fill.value.dialect
        if not fill.value.only_column and (value.mapped or not is_plain):
            return ask.old_key(parent.target, parent.value, read[1])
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
        return Followed(parent, *null_with_reference(value, paths, route))

    def _check_own(self, fill: Fill, parent: Fill, key: KeyRef, ask: KeyAsker) -> Question | None:
        """A person's expression stands, but may not pass on the old key."""
        assert fill.value
        if not parent.value or any(column.table is parent.origin for column in fill.value.inner):
            return None
        if any(self._agree(column, parent) for column in fill.value.joined):
            return None
        own, stale = shape(fill.value, fill.paths), None
        for read in fill.reads:
            for route in self._routes(fill, read, parent, key):
                if shape(*moved_key(parent, route)) in own.walk():
                    return None
                stale = stale or read[1]
        return ask.old_key(parent.target, parent.value, stale) if stale else None

    def _agree(self, column: ColumnRef, parent: Fill) -> bool:
        """Whether the key is copied from a column with the same values as this one."""
        key = parent.value and parent.value.only_column
        return bool(key and self._joins.repeated(key) & self._joins.repeated(column))

    def _routes(self, fill: Fill, read: Read, parent: Fill, key: KeyRef) -> list[Route]:
        """The shortest that carry the value of `read`, and with it most of the rest of the key."""
        path, column = read
        origin = parent.origin
        assert origin
        others = (fill.row[own.name] for own in key.columns if own is not fill.target)
        rest = (c for other in others for p, c in other.matched if p == path)
        held = list(dict.fromkeys([column, *rest]))
        if column.table is origin and (path or fill.target.table is not parent.target.table):
            naming = {origin.columns[name] for name in origin.table.primary_key}
            for theirs in (parent.row[column.name] for column in key.referenced):
                naming.update(c for p, c in theirs.matched if not p)
                naming.update(theirs.feeds.matched)
            if naming.union(path[-1].ends if path else ()).issuperset(held):
                return [Route(path, held)]
        frontier, seen = [Route(path, held)], {column}
        while frontier:
            frontier = [step for route in frontier for step in self._steps(route)]
            if arrived := [route for route in frontier if route.ends[0].table is origin]:
                best = min(map(_rank, arrived))
                return [route for route in arrived if _rank(route) == best]
            frontier = [*{r.ends[0]: r for r in frontier if r.ends[0] not in seen}.values()]
            seen.update(route.ends[0] for route in frontier)
        return []

    def _steps(self, route: Route) -> Iterator[Route]:
        for hop in self._joins.hops[route.ends[0].table]:
            if hop.doubt == Doubt.TO_MANY:
                return
            ends = dict(zip(hop.starts, hop.ends, strict=True))
            if route.ends[0] in ends:
                yield Route((*route.path, hop), [ends[c] for c in route.ends if c in ends])


def _rank(route: Route) -> tuple[int, bool, int]:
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
