"""Decisions are the truth. `settle` records them and makes the MATCHES edges follow."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from itertools import permutations

from pydantic import ValidationError

from ractgraph.model.records import Decision, Verdict, standing
from ractgraph.model.schema import make_uid, split_uid
from ractgraph.store.connection import Transaction
from ractgraph.store.edges import Edge, Pair, Properties, reconcile

_HAND_VERDICTS: dict[str | None, Verdict] = {
    "accepted": "accepted",
    "rejected": "rejected",
    "suggested": "cleared",
    None: "cleared",
}


def history(tx: Transaction) -> list[Decision]:
    """Every decision, oldest first."""
    return [_decision(stored) for stored in tx.run("decisions/history")[0]["decisions"]]


def _decision(stored: Properties) -> Decision:
    try:
        return Decision(**stored)
    except ValidationError:  # an answer that was edited by hand must not close the whole graph
        return Decision.model_validate(stored | {"answer": None})


def _stored(decision: Decision) -> Properties:
    answer = decision.answer and decision.answer.model_dump_json(exclude_defaults=True)
    return decision.model_dump() | {"answer": answer}


def settle_hand_edits(tx: Transaction) -> None:
    """Find what people have changed in Cypher, anywhere, and settle it."""
    if edits := tx.run("decisions/unsettled"):
        tx.run("decisions/clear_pending")
        settle(tx, scope=[uid for edit in edits for uid in edit["ends"]])


def settle(
    tx: Transaction,
    new: Sequence[Decision] = (),
    scope: Iterable[str] = (),
    suggestions: Mapping[Pair, Properties] | None = None,
    past: list[Decision] | None = None,
) -> list[Decision]:
    """Record `new`, put right the edges that it concerns, and return the whole history.

    The edges under the uids in `scope` are put right too, and a status set by hand on any of these
    edges is recorded first. `suggestions` are those of a run that this transaction has just made
    current. `past` is the history, where the caller has read it already.
    """
    past = history(tx) if past is None else past
    uids = {*scope, *(uid for d in new if d.topic == "match" for uid in _concerned(d))}
    if not uids and not new:
        return past
    edges = [Edge(**row) for row in tx.run("decisions/lock_edges", scope=list(uids))]
    overruled = {frozenset((d.source_uid, d.target_uid)) for d in new if d.topic == "match"}
    recorded = _append(tx, past, [*_set_by_hand(edges, overruled), *new])
    everything = sorted(past + recorded, key=lambda decision: (decision.at, decision.id))
    everything += _append(tx, everything, _superseded(everything))
    reconcile(tx, edges, uids, standing(everything), suggestions or {}, overruled)
    return everything


def _concerned(decision: Decision) -> list[str]:
    """A schema as one end, as in `no_match`, would draw in all of its edges for nothing."""
    ends = decision.source_uid, decision.target_uid
    return [uid for uid in ends if len(split_uid(uid)) > 1]


def _set_by_hand(edges: Iterable[Edge], overruled: set[frozenset[str]]) -> list[Decision]:
    def is_edited(edge: Edge) -> bool:
        if edge.status is None:  # no decision, but its note would go with it
            return edge.is_signed and frozenset((edge.source, edge.target)) in overruled
        return edge.is_signed or edge.status != edge.properties.get("settled", "suggested")

    return [
        Decision(
            source_uid=edge.source,
            target_uid=edge.target,
            verdict=_HAND_VERDICTS[edge.status],
            by=str(edge.properties.get("by", "unknown")),
            via="cypher",
            note=str(edge.properties.get("note", "")) or None,
        )
        for edge in edges
        if is_edited(edge)
    ]


def _superseded(past: list[Decision]) -> list[Decision]:
    """Clears each `no_match` whose column has since been given a match in that schema."""
    unmatched: set[tuple[str, str]] = set()
    matched: dict[tuple[str, str], Decision] = {}
    for decision in past:
        if decision.topic != "match":
            continue
        for uid, other in permutations((decision.source_uid, decision.target_uid)):
            if decision.verdict == "no_match":
                unmatched.add((uid, other))
                matched.pop((uid, other), None)
            elif (uid, other) in unmatched:
                unmatched.remove((uid, other))
            elif decision.verdict == "accepted" and unmatched:
                matched[uid, make_uid(split_uid(other)[0])] = decision
    return [
        Decision(
            source_uid=column,
            target_uid=schema,
            verdict="cleared",
            by=later.by,
            via=later.via,
            note="A match was accepted since.",
        )
        for (column, schema), later in matched.items()
        if (column, schema) in unmatched
    ]


def _append(tx: Transaction, past: list[Decision], new: list[Decision]) -> list[Decision]:
    known = {decision.id for decision in past}
    latest = past[-1].at if past else None
    recorded = []
    for decision in new:
        if decision.id in known:
            continue
        known.add(decision.id)
        if decision.at is None:
            # Later than all before it, even where another machine's clock runs ahead.
            now = datetime.now(UTC)
            latest = max(now, latest + timedelta(microseconds=1)) if latest else now
            decision = decision.model_copy(update={"at": latest})
        recorded.append(decision)
    tx.batched("decisions/append", list(map(_stored, recorded)))
    return recorded
