"""Choosing the FROM tables: the source tables with one row for each row of a target table."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import product

from ractgraph.model.records import Mapping
from ractgraph.model.rules import RULING_OUT
from ractgraph.model.schema import make_uid
from ractgraph.transform.feeds import Feeds
from ractgraph.transform.index import ColumnRef, Index, TableRef
from ractgraph.transform.joins import Joins

Votes = list[list[ColumnRef]]  # for each target column that has any, its source columns
_PAIRED, _ALIGNED = "an accepted pair of tables", "aligned, unreviewed"


@dataclass
class Anchor:
    table: TableRef | None = None
    why: str = ""
    # The tables whose rows are left out or, without a `table`, those that tie.
    rivals: list[TableRef] = field(default_factory=list)
    accepted: list[TableRef] = field(default_factory=list)  # paired with the target by a person


class Anchors:
    def __init__(self, mapping: Mapping, source: Index, target: Index, joins: Joins) -> None:
        self._joins, self._schemas = joins, (make_uid(source.name), make_uid(target.name))
        self._decided: dict[tuple[str, str], list[TableRef]] = defaultdict(list)
        self._refused: set[tuple[str, str]] = set()  # where a column was ruled out
        for d in mapping.decisions:
            for own, other in ((d.source_uid, d.target_uid), (d.target_uid, d.source_uid)):
                if d.topic == "match" and own in source.tables:
                    self._decided[other, d.verdict].append(source.tables[own])
                if d.topic == "match" and d.verdict in RULING_OUT:
                    self._refused.add((_owner(own, source), _owner(other, target)))
        self._aligned: dict[str, dict[TableRef, float]] = defaultdict(dict)
        for pair in mapping.aligned:
            self._aligned[pair.target_uid][source.tables[pair.source_uid]] = pair.score

    def choose(
        self, target: TableRef, feeds: dict[str, Feeds], is_named: Callable[[TableRef], bool]
    ) -> list[Anchor]:
        """Several, where their rows are put together. `feeds` are by column name.

        `is_named` tells whether a `map --from` has named a table for this target.
        """
        first = self._first(target, feeds)
        if len(accepted := first.accepted) > 1 and all(
            table is first.table or is_named(table) or self._adds_rows(table, first, target, feeds)
            for table in accepted
        ):
            ordered = sorted(accepted, key=lambda table: table.uid)
            return [Anchor(table, _PAIRED, [], [table]) for table in ordered]
        # The reason that needs no run reads the same wherever the decisions are taken.
        if first.why == _ALIGNED and all(own.accepted for own in feeds.values()):
            alone = self._first(target, feeds, by_alignment=False)
            first.why = alone.why if alone.table is first.table else first.why
        return [first]

    def _adds_rows(
        self, table: TableRef, first: Anchor, target: TableRef, feeds: dict[str, Feeds]
    ) -> bool:
        """It fills a column that another fills too. If they are joined, that must be the key."""
        others = [other for other in first.accepted if other is not table]
        is_joined = any(self._joins.paths(table, t) or self._joins.paths(t, table) for t in others)
        for name in target.table.primary_key if is_joined else feeds:
            own, theirs = (
                {self._joins.root(c) for c in feeds[name].matched if c.table in tables}
                for tables in ([table], others)
            )
            if own and theirs and not (is_joined and own & theirs):
                return True
        return False

    def _first(
        self, target: TableRef, feeds: dict[str, Feeds], by_alignment: bool = True
    ) -> Anchor:
        """Each test narrows the field, until one table is left."""
        # Where there are matches, answers have no say: filling a column must not change the rows.
        votes = [own.matched for own in feeds.values() if own.matched] or [
            own.sources for own in feeds.values() if own.sources
        ]
        accepted = self._decided[target.uid, "accepted"]
        if not votes and not any(own.expression for own in feeds.values()):
            accepted = [table for table in accepted if not self._is_refused(table, target)]
        rejected = self._decided[target.uid, "rejected"]
        aligned = {
            table: score
            for table, score in self._aligned[target.uid].items()
            if by_alignment
            and table not in rejected
            and self._is_backed(table, target, feeds, votes)
        }
        hosts = dict.fromkeys([*aligned, *(column.table for own in votes for column in own)])
        pool = [*accepted] or [table for table in hosts if table not in rejected]
        key = [feeds[name] for name in target.table.primary_key]
        for why, passing in self._tests(target, pool, key, votes, aligned):
            pool[:] = [table for table in pool if table in passing] or pool  # later tests see it
            if len(pool) == 1 and pool[0] in passing:
                rivals = [t for t in accepted if t is not pool[0]]
                if accepted:
                    return Anchor(pool[0], _PAIRED, rivals, accepted)
                return Anchor(
                    pool[0], why, [t for t in aligned if not self._joins.paths(pool[0], t)]
                )
        return Anchor(rivals=pool, accepted=accepted)

    def _is_backed(
        self, table: TableRef, target: TableRef, feeds: dict[str, Feeds], votes: Votes
    ) -> bool:
        """An alignment sums up suggestions, so it falls with the last of them."""
        if _own(table, votes):
            return True
        if self._is_refused(table, target):
            return False
        if votes:
            return self._reach(table, votes) > 0
        return any(own.expression for own in feeds.values())

    def _is_refused(self, table: TableRef, target: TableRef) -> bool:
        ends = (table.uid, self._schemas[0]), (target.uid, self._schemas[1])
        return not self._refused.isdisjoint(product(*ends))

    def _tests(
        self,
        target: TableRef,
        pool: list[TableRef],
        key: list[Feeds],
        votes: Votes,
        aligned: dict[TableRef, float],
    ) -> Iterator[tuple[str, list[TableRef]]]:
        keyed = [table for table in pool if _identifies(table, key)]
        if all(own.accepted for own in key):
            yield "its key is accepted as this table's key", keyed
        best = max((aligned[table] for table in pool if table in aligned), default=None)
        yield _ALIGNED, [table for table in aligned if aligned[table] == best]
        yield "its key matches this table's key, unreviewed", keyed
        # Reach alone would favour a table of events, which repeats each row of a table of things.
        counts = {table: (_own(table, votes), self._reach(table, votes)) for table in pool}
        unbeaten = [t for t, n in counts.items() if not any(_beats(m, n) for m in counts.values())]
        yield "it holds and reaches the most matches", unbeaten
        yield "it has the same name", [table for table in pool if _stem(table) == _stem(target)]

    def _reach(self, table: TableRef, votes: Votes) -> int:
        return sum(any(self._joins.paths(table, column.table) for column in own) for own in votes)


def _owner(uid: str, index: Index) -> str:
    return index.columns[uid].table.uid if uid in index.columns else uid


def _identifies(table: TableRef, key: list[Feeds]) -> bool:
    names = [[column.name for column in own.matched if column.table is table] for own in key]
    return all(names) and table.is_unique([n for own in names for n in own], trust_inferred=True)


def _own(table: TableRef, votes: Votes) -> int:
    return sum(any(column.table is table for column in own) for own in votes)


def _beats(a: tuple[int, int], b: tuple[int, int]) -> bool:
    return a != b and a[0] >= b[0] and a[1] >= b[1]


def _stem(table: TableRef) -> str:
    return table.table.name.casefold().replace("_", "").removesuffix("s")
