"""Paths along foreign keys, and which of them keep one row a row."""

from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from itertools import chain, takewhile

from ractgraph.model.types import NUMBERS
from ractgraph.transform.index import ColumnRef, Index, TableRef

_MOST_TIES = 6


class Doubt(IntEnum):
    """Why a join might multiply rows, from harmless to hopeless."""

    NONE = 0
    ASSUMED = 1  # only an inferred primary key says that the joined columns are unique
    UNCONFIRMED = 2  # the foreign key was inferred
    REPEATS = 3  # the referenced columns are not known to be unique
    COERCED = 4  # a number meets a text, and so finds both '1' and '01'
    TO_MANY = 5


@dataclass(frozen=True, eq=False)
class Hop:
    starts: tuple[ColumnRef, ...]
    ends: tuple[ColumnRef, ...]
    forward: bool  # from the referencing table to the referenced one
    inferred: bool

    @cached_property
    def unique(self) -> bool:
        """Whether the joined columns are known to be."""
        return self.table.is_unique([column.name for column in self.ends])

    @cached_property
    def doubt(self) -> Doubt:
        likely = self.table.is_unique([column.name for column in self.ends], trust_inferred=True)
        if not (likely or self.forward):
            return Doubt.TO_MANY
        if any(
            start.column.parsed_type.family in NUMBERS and end.column.parsed_type.family == "text"
            for start, end in zip(self.starts, self.ends, strict=True)
        ):
            return Doubt.COERCED
        if not likely:
            return Doubt.REPEATS
        if self.inferred:
            return Doubt.UNCONFIRMED
        return Doubt.NONE if self.unique else Doubt.ASSUMED

    @property
    def table(self) -> TableRef:
        return self.ends[0].table

    @property
    def key(self) -> tuple[ColumnRef, ...]:
        return self.starts if self.forward else self.ends

    @property
    def referenced(self) -> tuple[ColumnRef, ...]:
        return self.ends if self.forward else self.starts

    @property
    def optional(self) -> bool:
        return not self.forward or any(column.nullable for column in self.starts)


Path = tuple[Hop, ...]
Via = tuple[str, ...]  # labels of referencing columns, in the order that a path passes them


class Joins:
    def __init__(self, index: Index) -> None:
        self.hops: dict[TableRef, list[Hop]] = defaultdict(list)
        self._arrivals: dict[TableRef, list[Hop]] = defaultdict(list)
        self._parents: dict[ColumnRef, ColumnRef] = {}
        self._referenced: dict[ColumnRef, list[ColumnRef]] = defaultdict(list)
        self._search = cache(self._shortest)
        for table in index.tables.values():
            for own, theirs, inferred in index.foreign_keys(table):
                self.hops[table].append(Hop(own, theirs, True, inferred))
                if theirs[0].table is not table:
                    self.hops[theirs[0].table].append(Hop(theirs, own, False, inferred))
                for column, parent in zip(own, theirs, strict=True):
                    self._referenced[column].append(parent)
                if not inferred:
                    self._parents.update(zip(own, theirs, strict=True))
        for table, hops in self.hops.items():
            self.hops[table] = _without_mirrors(hops)
            for hop in self.hops[table]:
                self._arrivals[hop.table].append(hop)

    def paths(
        self, origin: TableRef, goal: TableRef, via: Via = (), allowed: Doubt = Doubt.ASSUMED
    ) -> list[Path]:
        """The shortest paths; where very many tie, a few of them."""
        return self._search(origin, via, allowed).get((goal, len(via)), [])

    def to_one(self, table: TableRef) -> list[Hop]:
        """The steps from it that lead to one row, or would if their key were confirmed."""
        return list(takewhile(lambda hop: hop.doubt <= Doubt.UNCONFIRMED, self.hops[table]))

    def least_doubtful(self, origin: TableRef, goal: TableRef) -> Path | None:
        doubts = (doubt for doubt in Doubt if Doubt.ASSUMED < doubt < Doubt.TO_MANY)
        found = (path for doubt in doubts for path in self.paths(origin, goal, (), doubt))
        return next(found, None) or self._any_path(origin, goal)

    def via_for(self, origin: TableRef, path: Path) -> Via | None:
        """Keys that choose this path and no other."""
        choices: list[Via] = [(column.label,) for hop in path for column in hop.key]
        choices.append(tuple(self._telling(hop).label for hop in path))
        return next((v for v in choices if self.paths(origin, path[-1].table, v) == [path]), None)

    def root(self, column: ColumnRef) -> ColumnRef:
        """The column whose values this one repeats, by declared keys."""
        seen = set()
        while column in self._parents and column not in seen:
            seen.add(column)
            column = self._parents[column]
        return column

    def repeated(self, column: ColumnRef) -> set[ColumnRef]:
        """The column, and all whose values it repeats by any key."""
        found, fresh = {column}, [column]
        for each in fresh:
            fresh += (parent for parent in self._referenced[each] if parent not in found)
            found.update(self._referenced[each])
        return found

    def _telling(self, hop: Hop) -> ColumnRef:
        """Of a composite key, the column that the fewest other keys share."""
        rivals = self.hops[hop.starts[0].table]
        return min(hop.key, key=lambda column: sum(column in rival.key for rival in rivals))

    def _any_path(self, origin: TableRef, goal: TableRef) -> Path | None:
        """A short one, searched from both ends: one step back from a hub reaches every table."""
        ahead: dict[TableRef, Path] = {origin: ()}
        behind: dict[TableRef, Path] = {goal: ()}
        fronts = [[origin], [goal]]
        while all(fronts):
            steps = [
                [hops.get(table, []) for table in front]
                for hops, front in zip((self.hops, self._arrivals), fronts, strict=True)
            ]
            back = sum(map(len, steps[1])) < sum(map(len, steps[0]))
            known, fronts[back] = behind if back else ahead, []
            for hop in chain.from_iterable(steps[back]):
                start = hop.starts[0].table
                new, path = (
                    (start, (hop, *known[hop.table])) if back else (hop.table, (*known[start], hop))
                )
                if new not in known:
                    known[new] = path
                    fronts[back].append(new)
                    if new in ahead and new in behind:
                        return ahead[new] + behind[new]
        return None

    def _shortest(
        self, origin: TableRef, via: Via, allowed: Doubt
    ) -> dict[tuple[TableRef, int], list[Path]]:
        """Breadth first, by table and by how many of the keys in `via` have been passed."""
        found: dict[tuple[TableRef, int], list[Path]] = {}
        frontier: dict[tuple[TableRef, int], list[Path]] = {(origin, 0): [()]}
        while frontier:
            found |= frontier
            reached: dict[tuple[TableRef, int], list[Path]] = defaultdict(list)
            for (table, passed), paths in frontier.items():
                for hop in takewhile(lambda hop: hop.doubt <= allowed, self.hops.get(table, ())):
                    passes = passed < len(via) and any(c.label == via[passed] for c in hop.key)
                    state = hop.table, passed + passes
                    if state not in found:
                        reached[state] += ((*p, hop) for p in paths if not _turns_back(p, hop))
            frontier = {state: paths[:_MOST_TIES] for state, paths in reached.items() if paths}
        return found


def _turns_back(path: Path, hop: Hop) -> bool:
    return bool(path) and (path[-1].starts, path[-1].ends) == (hop.ends, hop.starts)


def _without_mirrors(hops: list[Hop]) -> list[Hop]:
    """By doubt. Two tables that reference each other by the same columns have one join."""
    best: dict[frozenset[tuple[ColumnRef, ColumnRef]], Hop] = {}
    for hop in sorted(hops, key=lambda hop: (hop.doubt, hop.inferred, not hop.forward)):
        best.setdefault(frozenset(zip(hop.starts, hop.ends, strict=True)), hop)
    return list(best.values())


def nearest(path: Path, column: ColumnRef) -> tuple[Path, ColumnRef]:
    """Where the same value is first seen: a referenced column equals the key that leads to it."""
    while path and path[-1].forward and column in path[-1].ends:
        path, column = path[:-1], path[-1].starts[path[-1].ends.index(column)]
    return path, column
