"""Paths along foreign keys, and which of them keep one row a row."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from itertools import chain

from ractgraph.model.records import Decision
from ractgraph.transform.index import ColumnRef, Index, TableRef

_MOST_TIES = 6


class Doubt(IntEnum):
    """Why a join might multiply rows, from harmless to hopeless."""

    NONE = 0
    UNCONFIRMED = 1  # the key, or the uniqueness of what it references, was inferred
    REPEATS = 2  # the referenced columns are not unique
    TO_MANY = 3


@dataclass(frozen=True, eq=False)
class Hop:
    starts: tuple[ColumnRef, ...]
    ends: tuple[ColumnRef, ...]
    forward: bool  # from the referencing table to the referenced one
    doubt: Doubt
    vouched: bool = False  # unique only by a sample and by the word of who confirmed the key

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
    def __init__(self, index: Index, decisions: Iterable[Decision]) -> None:
        confirmed = {
            (d.source_uid, d.target_uid)
            for d in decisions
            if d.topic == "key" and d.verdict == "accepted"
        }
        tables = {(ref.table.namespace, ref.table.name): ref for ref in index.tables.values()}
        self.hops: dict[TableRef, list[Hop]] = defaultdict(list)
        self._arrivals: dict[TableRef, list[Hop]] = defaultdict(list)
        self._parents: dict[ColumnRef, ColumnRef] = {}
        self._search = cache(self._shortest)
        seen = set()
        for table in tables.values():
            for key in sorted(table.table.foreign_keys, key=lambda key: key.inferred):
                other = tables[key.ref_namespace, key.ref_table]
                own = tuple(table.columns[name] for name in key.columns)
                theirs = tuple(other.columns[name] for name in key.ref_columns)
                if (pairs := frozenset(zip(own, theirs, strict=True))) not in seen:
                    seen.add(pairs)
                    self._add(own, theirs, key.inferred, (own[0].uid, theirs[0].uid) in confirmed)
        for table, hops in self.hops.items():
            self.hops[table] = _without_mirrors(hops)
            for hop in self.hops[table]:
                self._arrivals[hop.table].append(hop)

    def paths(
        self, origin: TableRef, goal: TableRef, via: Via = (), allowed: Doubt = Doubt.NONE
    ) -> list[Path]:
        """The shortest paths; where very many tie, a few of them."""
        return self._search(origin, via, allowed).get((goal, len(via)), [])

    def least_doubtful(self, origin: TableRef, goal: TableRef) -> Path | None:
        doubts = (doubt for doubt in Doubt if doubt < Doubt.TO_MANY)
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

    def _add(
        self,
        own: tuple[ColumnRef, ...],
        theirs: tuple[ColumnRef, ...],
        inferred: bool,
        confirmed: bool,
    ) -> None:
        table, other, names = own[0].table, theirs[0].table, [column.name for column in theirs]
        unique = other.is_unique(names)
        if not other.is_unique(names, trust_inferred=True):
            doubt = Doubt.REPEATS
        else:
            doubt = Doubt.UNCONFIRMED if inferred or not (unique or confirmed) else Doubt.NONE
        self.hops[table].append(Hop(own, theirs, True, doubt, vouched=not unique))
        if other is not table:
            one_to_one = table.is_unique([column.name for column in own])
            doubt = (Doubt.UNCONFIRMED if inferred else Doubt.NONE) if one_to_one else Doubt.TO_MANY
            self.hops[other].append(Hop(theirs, own, False, doubt))
        if not inferred:
            self._parents.update(zip(own, theirs, strict=True))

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
                for hop in self.hops.get(table, ()):
                    passes = passed < len(via) and any(c.label == via[passed] for c in hop.key)
                    state = hop.table, passed + passes
                    if hop.doubt <= allowed and state not in found:
                        reached[state] += ((*p, hop) for p in paths if not _turns_back(p, hop))
            frontier = {state: paths[:_MOST_TIES] for state, paths in reached.items() if paths}
        return found


def _turns_back(path: Path, hop: Hop) -> bool:
    return bool(path) and (path[-1].starts, path[-1].ends) == (hop.ends, hop.starts)


def _without_mirrors(hops: list[Hop]) -> list[Hop]:
    """Two tables that reference each other by the same columns have one join, not a tie."""
    best: dict[frozenset[tuple[ColumnRef, ColumnRef]], Hop] = {}
    for hop in sorted(hops, key=lambda hop: (hop.doubt, not hop.forward)):
        best.setdefault(frozenset(zip(hop.starts, hop.ends, strict=True)), hop)
    return list(best.values())


def nearest(path: Path, column: ColumnRef) -> tuple[Path, ColumnRef]:
    """Where the same value is first seen: a referenced column equals the key that leads to it."""
    while path and path[-1].forward and column in path[-1].ends:
        path, column = path[:-1], path[-1].starts[path[-1].ends.index(column)]
    return path, column
