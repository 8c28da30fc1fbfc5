"""A person's verdicts on pairs: checking them, recording them and taking them back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import dropwhile

from ractgraph.catalog.waiting import decided_name
from ractgraph.errors import RactgraphError
from ractgraph.model.records import Decision, Subject, Verdict, match_subject, standing
from ractgraph.store import Graph, Transaction, decisions, names
from ractgraph.store import schemas as store

MAX_NOTE_LENGTH = 10_000

Latest = dict[Subject, Decision]  # by subject, `cleared` ones too


@dataclass
class Step:
    """Decisions recorded together, and the latest earlier one on each subject that had any."""

    recorded: list[Decision]
    replaced: Latest


def accept(graph: Graph, a: str, b: str, note: str | None = None) -> Decision:
    """Two columns, two tables, or a column and a table match, whether suggested or not."""
    return decide(graph, a, b, "accepted", note).recorded[0]


def reject(graph: Graph, a: str, b: str, note: str | None = None) -> Decision:
    """They don't match. A rejected table rules out the suggestions for its columns."""
    return decide(graph, a, b, "rejected", note).recorded[0]


def no_match(graph: Graph, column: str, schema: str, note: str | None = None) -> Decision:
    """The schema has no counterpart for the column."""
    return decide(graph, column, schema, "no_match", note).recorded[0]


def clear(graph: Graph, a: str, b: str, note: str | None = None) -> Decision:
    """Take back the decision on a pair, or on a column and a schema. History keeps both."""
    return decide(graph, a, b, "cleared", note).recorded[0]


def decide(
    graph: Graph, a: str, b: str, verdict: Verdict, note: str | None = None, via: str = "api"
) -> Step:
    """Record one verdict on two names as a person types them. `undo` takes the result."""

    def plan(tx: Transaction, latest: Latest) -> list[Decision]:
        source, target = _ends(tx, a, b, verdict, latest)
        if verdict == "no_match":
            check_unmatched(latest, source, target)
        return [Decision(source_uid=source, target_uid=target, verdict=verdict, note=note, via=via)]

    return take_step(graph, plan)


def undo(graph: Graph, step: Step) -> Step:
    """Put back what stood before the step. What someone has decided otherwise since, stays."""

    def plan(_: Transaction, latest: Latest) -> list[Decision]:
        restored = []
        for decision in step.recorded:
            earlier = step.replaced.get(decision.subject)
            if latest[decision.subject].verdict == decision.verdict:
                restored.append(
                    Decision(
                        source_uid=decision.source_uid,
                        target_uid=decision.target_uid,
                        verdict=earlier.verdict if earlier else "cleared",
                        note=earlier.note if earlier else None,
                        via="undo",
                    )
                )
        return restored

    return take_step(graph, plan)


def take_step(graph: Graph, plan: Callable[[Transaction, Latest], Sequence[Decision]]) -> Step:
    """Record what `plan` makes of the latest decisions, while nobody else can decide."""

    def write(tx: Transaction) -> Step:
        past = decisions.history(tx)
        latest = {decision.subject: decision for decision in past}
        new = plan(tx, latest)
        for decision in new:
            decision.by, decision.note = graph.user, _checked_note(decision.note)
        # A status that someone set by hand just now is recorded before these, and is not ours.
        ids = {decision.id for decision in new}
        everything = decisions.settle(tx, new, past=past)
        recorded = list(dropwhile(lambda decision: decision.id not in ids, everything))
        return Step(
            recorded, {d.subject: latest[d.subject] for d in recorded if d.subject in latest}
        )

    return graph.write(write)


def list_decisions(
    graph: Graph, source: str | None = None, target: str | None = None, history: bool = False
) -> list[Decision]:
    """The decisions that stand, or all that were ever made, on these schemas; oldest first."""
    past = graph.read(lambda tx: checked_history(tx, source, target))
    wanted = {name for name in (source, target) if name is not None}
    listed = {decision.id for decision in (past if history else standing(past))}
    return [d for d in past if d.id in listed and wanted <= d.schemas]


def checked_history(tx: Transaction, *schemas: str | None) -> list[Decision]:
    """Every decision, or an error for an unknown schema. A removed one with decisions is known."""
    past = decisions.history(tx)
    store.require(tx, *schemas, also={name for decision in past for name in decision.schemas})
    return past


def check_unmatched(latest: Latest, column: str, schema: str) -> None:
    for (topic, *ends), decision in latest.items():
        if topic == "match" and decision.verdict == "accepted" and column in ends:
            ends.remove(column)
            if ends[0].startswith(f"{schema}."):
                raise RactgraphError(
                    f"{column} is accepted as a match of {ends[0]}. Reject or clear that first."
                )


def _ends(tx: Transaction, a: str, b: str, verdict: Verdict, latest: Latest) -> tuple[str, str]:
    if verdict == "cleared":
        return _decided_ends(tx, a, b, latest)
    if verdict == "no_match":
        first, second = names.resolve(tx, a, "column"), names.resolve(tx, b, "schema")
    else:
        first, second = (names.resolve(tx, typed, "column", "table") for typed in (a, b))
    if first.schema == second.schema:
        raise RactgraphError(
            f"Both are in {first.schema}; name something of another schema. "
            "Within a schema, `ractgraph keys add` links two columns."
        )
    return first.uid, second.uid


def _decided_ends(tx: Transaction, a: str, b: str, latest: Latest) -> tuple[str, str]:
    """A decision can be cleared even while its column is gone."""
    decided = {
        uid for d in standing(latest.values()) if d.topic == "match" for uid in d.subject[1:]
    }
    ends = [decided_name(tx, typed, decided) or names.resolve(tx, typed).uid for typed in (a, b)]
    held = latest.get(match_subject(*ends))
    if held is None or held.verdict == "cleared":
        raise RactgraphError(
            f"There is no decision on {ends[0]} and {ends[1]}.", "ractgraph decisions"
        )
    return held.source_uid, held.target_uid


def _checked_note(note: str | None) -> str | None:
    if note and len(note) > MAX_NOTE_LENGTH:
        raise RactgraphError(f"The note is over {MAX_NOTE_LENGTH:,} characters. Shorten it.")
    # A terminal in another encoding hands over lone surrogates, which Neo4j can't store.
    return (note or "").encode(errors="replace").decode().strip() or None
