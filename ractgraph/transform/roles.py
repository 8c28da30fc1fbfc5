"""Longer join paths that may be meant in place of the shortest one.

An order reaches a city through its store, and through its customer's address. Neither is the
order's own, so both are plausible. A customer reaches one through its address, and through its
store's address. The second is a detour, and plausible only for a column such as `store_city`.
"""

from collections.abc import Iterable, Iterator
from functools import cache

from ractgraph.model.words import singular, split_name
from ractgraph.transform.index import ColumnRef, TableRef
from ractgraph.transform.joins import Doubt, Hop, Joins, Path

_MOST_RIVALS = 5
_MOST_EXTRA_STEPS = 2  # for a path that the target's name says nothing of
_SHORTEST_STEM = 4  # letters that count inside a name without breaks, as in CUSTOMERCITY
_ABOVE = {"manager", "mgr", "supervisor", "superior", "boss", "report", "parent"}
_NO_ROLE = {"id", "key", "no", "nr", "num", "number", "code", "fk", "ref", "by", "of", "name"}


class Roles:
    def __init__(self, joins: Joins) -> None:
        self._joins = joins
        self._alternatives = cache(lambda origin, path: list(self._branches(origin, path)))

    def rivals(
        self, origin: TableRef, shortest: Path, column: ColumnRef, target: ColumnRef
    ) -> list[Path]:
        """Other paths to the table of `column` that suit `target` no worse."""
        given = _words([origin.table.name, column.table.table.name, column.name]) | _NO_ROLE
        wanted, own = _words([target.name]) - given, _path_words(shortest) - given
        if not (shortest or wanted):
            return []
        unexplained = wanted - own - _words([target.table.table.name])
        found = []
        for other in self._alternatives(origin, shortest):
            # Of a way back to the FROM table, only the last key tells whose row it ends in.
            theirs = (_path_words(other) if shortest else _key_words(other[-1])) - given
            if _names(wanted, theirs - own):
                found.append(other)
            elif shortest and not _names(wanted, own - theirs) and _is_near(other, shortest):
                # `buyer_city` may well not mean `depot_city_id`, though no key says "buyer".
                fork = next((hop for hop in shortest if hop not in other), shortest[0])
                role = _key_words(fork) - given - _words([fork.table.table.name])
                if (role and unexplained) or not _is_detour(other, shortest):
                    found.append(other)
        return sorted(found, key=len)[:_MOST_RIVALS]

    def _branches(self, origin: TableRef, path: Path) -> Iterator[Path]:
        """For each way to leave the path, the shortest ways on to its end."""
        goal = path[-1].table if path else origin
        for place in range(len(path) + 1):
            before = path[:place]
            passed = {origin, *(hop.table for hop in before)}
            for hop in self._joins.to_one(before[-1].table if before else origin):
                if hop in path:
                    continue
                for rest in self._joins.paths(hop.table, goal, (), Doubt.UNCONFIRMED):
                    whole = (*before, hop, *rest)
                    circles = any(step.table in passed for step in whole[place + _loops(hop) : -1])
                    if not circles and (hop.forward or place < len(path)):
                        yield whole


def _loops(hop: Hop) -> bool:
    return hop.table is hop.starts[0].table


def _is_near(other: Path, shortest: Path) -> bool:
    followed = all(hop.forward and not hop.inferred and not _loops(hop) for hop in other)
    return followed and len(other) <= len(shortest) + _MOST_EXTRA_STEPS


def _is_detour(other: Path, shortest: Path) -> bool:
    """Whether it passes the same tables in the same order, with more between them."""
    tables = (hop.table for hop in other)
    return all(hop.table in tables for hop in shortest)


def _names(wanted: set[str], role: set[str]) -> bool:
    """Also `cust` for `customer`, `customercity`, and `manager` for `reports_to`."""
    return bool(wanted & _ABOVE and role & _ABOVE) or any(
        a == b or (min(len(a), len(b)) >= _SHORTEST_STEM and (b in a or b.startswith(a)))
        for a in wanted
        for b in role
    )


def _path_words(path: Path) -> set[str]:
    return _words(hop.table.table.name for hop in path).union(*map(_key_words, path))


def _key_words(hop: Hop) -> set[str]:
    return _words(column.name for column in hop.key)


def _words(names: Iterable[str]) -> set[str]:
    return {word for name in names for word in _words_of(name)}


@cache
def _words_of(name: str) -> tuple[str, ...]:
    return tuple(singular(word) for word in split_name(name) if word.isalpha())
