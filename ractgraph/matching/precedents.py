"""The mappings that other schemas already have with one of a problem's."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ractgraph.matching.arrays import Indices
from ractgraph.model.records import Decision
from ractgraph.model.schema import Schema


class Precedent(NamedTuple):
    """One other schema's accepted matches with a target."""

    schema: Schema  # only its tables that have such a match
    uids: list[str]  # of those tables' columns
    columns: Indices  # with `matched`, the matches: positions in `schema`, and in the target
    matched: Indices


def precedents_for(
    target: Schema, others: Iterable[Schema], held: Iterable[Decision]
) -> list[Precedent]:
    accepted = defaultdict(list)
    places = {uid: j for j, uid in enumerate(target.column_uids())}
    for decision in held:
        ends = decision.source_uid, decision.target_uid
        for own, other in (ends, ends[::-1]):
            if (decision.topic, decision.verdict) == ("match", "accepted") and other in places:
                accepted[own].append(places[other])
    found = (_precedent(schema, accepted) for schema in others if accepted and schema is not target)
    return [precedent for precedent in found if precedent]


def _precedent(schema: Schema, accepted: dict[str, list[int]]) -> Precedent | None:
    uids = schema.column_uids()
    pairs = [(i, j) for i, uid in enumerate(uids) for j in sorted(accepted.get(uid, ()))]
    if not pairs:
        return None
    columns, matched = np.array(pairs).T
    table_of = np.array(schema.table_of_columns())
    kept = np.unique(table_of[columns])
    tables = [schema.tables[t].model_copy(update={"foreign_keys": []}) for t in kept]
    own = np.flatnonzero(np.isin(table_of, kept))
    part = schema.model_copy(update={"tables": tables})
    return Precedent(
        part, [uids[i] for i in own], np.asarray(np.searchsorted(own, columns)), matched
    )
