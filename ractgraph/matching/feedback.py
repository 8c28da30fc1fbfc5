"""The decisions that stand, as the positions that a method works with."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import permutations
from typing import Literal

import numpy as np

from ractgraph.matching.arrays import Flags, Indices, pair_key
from ractgraph.model.records import Decision
from ractgraph.model.rules import RULING_OUT
from ractgraph.model.schema import Schema, make_uid

Scope = Literal["column", "table", "schema"]


@dataclass
class Feedback:
    """What people have decided between a source and a target schema."""

    table_of: tuple[Indices, Indices]  # each column's table, in the source and in the target
    # By what the two ends are, then by their positions: whether they were accepted.
    verdicts: dict[tuple[Scope, Scope], dict[tuple[int, int], bool]] = field(default_factory=dict)

    def decided(self, source: Scope, target: Scope) -> tuple[Indices, Indices, Flags]:
        """The two ends of each decision between these scopes, and whether it accepts them."""
        held = self.verdicts.get((source, target), {})
        ends = np.array(list(held), np.int64).reshape(-1, 2)
        return ends[:, 0], ends[:, 1], np.array(list(held.values()), bool)

    def accepted(self, source: Scope, target: Scope) -> tuple[Indices, Indices]:
        sources, targets, is_accepted = self.decided(source, target)
        return sources[is_accepted], targets[is_accepted]

    def ruled_out(self, sources: Indices, targets: Indices) -> Flags:
        """The rule of `model/rules.py`, for many pairs of columns at once."""
        covered = np.zeros(sources.shape, bool)
        for scopes in self.verdicts:
            x, y, is_accepted = self.decided(*scopes)
            widened = map(_widen, (sources, targets), scopes, self.table_of)
            covered |= np.isin(pair_key(*widened), pair_key(x, y)[~is_accepted])
        accepted = pair_key(*self.accepted("column", "column"))
        return covered & ~np.isin(pair_key(sources, targets), accepted)


def _widen(columns: Indices, scope: Scope, table_of: Indices) -> Indices:
    """The positions of the columns themselves, of their tables, or of their schema, which is 0."""
    if scope == "schema":
        return np.zeros_like(columns)
    return table_of[columns] if scope == "table" else columns


def feedback_between(
    schemas: dict[str, Schema], held: Iterable[Decision]
) -> dict[tuple[str, str], Feedback]:
    """Decisions on anything that is not in these schemas are passed over."""
    table_of = {name: np.array(schema.table_of_columns()) for name, schema in schemas.items()}
    found = {(a, b): Feedback((table_of[a], table_of[b])) for a, b in permutations(schemas, 2)}
    matches = [d for d in held if d.topic == "match" and d.verdict != "cleared"]
    places: dict[str, tuple[str, Scope, int]] = {}
    for name, schema in schemas.items() if matches else ():
        places[make_uid(name)] = name, "schema", 0
        places |= {uid: (name, "table", i) for i, uid in enumerate(schema.table_uids())}
        places |= {uid: (name, "column", i) for i, uid in enumerate(schema.column_uids())}
    for decision in matches:
        ends = [places[uid] for uid in (decision.source_uid, decision.target_uid) if uid in places]
        for (source, source_scope, i), (target, target_scope, j) in permutations(ends, 2):
            verdicts = found[source, target].verdicts.setdefault((source_scope, target_scope), {})
            verdicts[i, j] = decision.verdict not in RULING_OUT
    return found
