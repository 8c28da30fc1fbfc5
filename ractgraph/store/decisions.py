"""Decisions are the truth. `settle` records them and makes the MATCHES edges follow."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from getpass import getuser
from itertools import permutations

from ractgraph.model.records import Decision, Verdict, standing
from ractgraph.model.schema import make_uid, split_uid
from ractgraph.store import migrations
from ractgraph.store.connection import Graph, Transaction
from ractgraph.store.edges import Edge, Pair, Properties, known_status, reconcile

log = logging.getLogger(__name__)

_HAND_VERDICTS: dict[str | None, Verdict] = {
    "accepted": "accepted",
    "rejected": "rejected",
    "suggested": "cleared",
}


def lock(tx: Transaction) -> None:
    """Hold off other transactions that record decisions. The first call marks the format."""
    tx.run("store/lock_decisions", format=migrations.FORMAT)


def history(tx: Transaction) -> list[Decision]:
    """Every decision, oldest first."""
    return [Decision(**decision) for decision in tx.run("decisions/history")[0]["decisions"]]


def settle(
    tx: Transaction,
    new: Sequence[Decision] = (),
    scope: Iterable[str] = (),
    suggestions: Mapping[Pair, Properties] | None = None,
) -> list[Decision]:
    """Record the statuses set by hand, then `new`, and return the whole history.

    The edges that those concern are put right, as are all under the uids in `scope`.
    `suggestions` are those of a run that this transaction has just made current.
    """
    lock(tx)
    uids = {*scope, *(uid for row in tx.run("decisions/unsettled") for uid in row["ends"])}
    tx.run("decisions/clear_pending")
    return extend(tx, history(tx), new, uids, suggestions)


def extend(
    tx: Transaction,
    past: list[Decision],
    new: Sequence[Decision],
    scope: Iterable[str] = (),
    suggestions: Mapping[Pair, Properties] | None = None,
) -> list[Decision]:
    """As `settle`, for a transaction that has just got `past` from it: nothing is scanned again."""
    uids = {*scope, *(uid for d in new if d.topic == "match" for uid in _concerned(d))}
    if not uids and not new:
        return past
    edges = [Edge(**row) for row in tx.run("decisions/lock_edges", scope=list(uids))]
    recorded = _append(tx, past, [*_set_by_hand(edges), *new])
    everything = sorted(past + recorded, key=lambda decision: (decision.at, decision.id))
    everything += _append(tx, everything, _superseded(everything))
    overruled = {frozenset((d.source_uid, d.target_uid)) for d in new if d.topic == "match"}
    reconcile(tx, edges, uids, standing(everything), suggestions or {}, overruled)
    return everything


def record(graph: Graph, new: Sequence[Decision]) -> list[Decision]:
    """Record decisions, all or none, and return them with who and when filled in."""
    signed = [decision.model_copy(update={"by": decision.by or user(graph)}) for decision in new]
    ids = {decision.id for decision in new}
    return [d for d in graph.write(lambda tx: settle(tx, signed)) if d.id in ids]


def user(graph: Graph) -> str:
    return graph.settings.user or getuser()


def catch_up(graph: Graph, quiet: bool = False) -> None:
    """Settle what was changed in Cypher, if anything was, and report unknown statuses."""
    revision = graph.revision()
    if revision == graph.settled_at:  # the search below reads every match
        return
    rows = graph.run("decisions/unsettled")
    graph.settled_at = None if rows else revision
    unknown = [row for row in rows if not known_status(row["status"])]
    if len(unknown) < len(rows):
        graph.write(settle)
    if unknown and not quiet:
        log.warning(
            "Kept %d MATCHES with an unknown status, such as %r at %s. "
            "Set it to 'accepted', 'rejected' or 'suggested'.",
            len(unknown),
            unknown[0]["status"],
            unknown[0]["ends"][0],
        )


def _concerned(decision: Decision) -> list[str]:
    """A schema as one end, as in `no_match`, would draw in all of its edges for nothing."""
    ends = decision.source_uid, decision.target_uid
    return [uid for uid in ends if len(split_uid(uid)) > 1]


def _set_by_hand(edges: Iterable[Edge]) -> list[Decision]:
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
        if edge.status and edge.status != edge.properties.get("settled", "suggested")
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
    tx.batched("decisions/append", [decision.model_dump() for decision in recorded])
    return recorded
