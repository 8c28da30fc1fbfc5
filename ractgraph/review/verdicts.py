"""A person's verdicts on pairs: checking them, recording them and taking them back."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile, permutations

from ractgraph.catalog.waiting import decided_name
from ractgraph.errors import RactgraphError
from ractgraph.model.records import Decision, Subject, Verdict, match_subject, standing
from ractgraph.model.rules import scopes
from ractgraph.model.schema import split_uid
from ractgraph.store import Graph, Transaction, decisions, names
from ractgraph.store import schemas as store

MAX_NOTE_LENGTH = 10_000

Latest = dict[Subject, Decision]  # by subject, `cleared` ones too


@dataclass
class Step:
    """Decisions recorded together, and the latest earlier one on each subject that had any."""

    recorded: list[Decision]
    replaced: Latest
    is_of_many: bool = False  # a table, a pattern or several names were given
    passed_over: int = 0  # of their columns, for an accepted match


def accept(graph: Graph, a: str, b: str, note: str | None = None) -> Decision:
    """Two columns, two tables, or a column and a table match, whether suggested or not."""
    return decide(graph, a, b, "accepted", note).recorded[0]


def reject(graph: Graph, a: str, b: str, note: str | None = None) -> Decision:
    """They don't match. A rejected table rules out the suggestions for its columns."""
    return decide(graph, a, b, "rejected", note).recorded[0]


def no_match(
    graph: Graph, column: str | Sequence[str], schema: str, note: str | None = None
) -> Decision | list[Decision]:
    """The schema has no counterpart for the column.

    Tables, patterns and several names give a list, without columns that have an accepted match.

        no_match(graph, ["shop.audit_log", "shop.*.updated_at"], "crm")
    """
    step = decide(graph, column, schema, "no_match", note)
    return step.recorded if step.is_of_many else step.recorded[0]


def clear(
    graph: Graph, a: str | Sequence[str], b: str, note: str | None = None
) -> Decision | list[Decision]:
    """Take back the decision on a pair, or those of `no_match`. History keeps both."""
    step = decide(graph, a, b, "cleared", note)
    return step.recorded if step.is_of_many else step.recorded[0]


def decide(
    graph: Graph,
    a: str | Sequence[str],
    b: str,
    verdict: Verdict,
    note: str | None = None,
    via: str = "api",
) -> Step:
    """Record one verdict on names as a person types them. `undo` takes the result."""
    typed = [a] if isinstance(a, str) else a
    takes_many = verdict == "no_match" or (verdict == "cleared" and len(split_uid(b)) == 1)
    groups: dict[str, list[str]] = {}
    passed: set[str] = set()

    def ends_of(tx: Transaction, name: str, latest: Latest) -> list[tuple[str, str]]:
        if not takes_many or not (columns := _columns_under(tx, name)):
            ends = _ends(tx, name, b, verdict, latest)
            if verdict == "no_match":
                check_unmatched(latest, *ends)
            return [ends]
        groups[name] = columns
        schema = names.resolve(tx, b, "schema").uid
        _check_apart(columns[0], schema)
        if verdict == "cleared":
            if not (found := [c for c in columns if _is_unmatched(latest, c, schema)]):
                raise RactgraphError(
                    f"There is no decision on the columns of {name} and {b}.", "ractgraph decisions"
                )
            return [(column, schema) for column in found]
        matched = accepted_in(latest.values())
        passed.update(column for column in columns if (column, schema) in matched)
        free = (column for column in columns if column not in passed)
        return [(c, schema) for c in free if note or not _is_unmatched(latest, c, schema)]

    def plan(tx: Transaction, latest: Latest) -> list[Decision]:
        passed.clear()
        pairs = dict.fromkeys(ends for name in typed for ends in ends_of(tx, name, latest))
        return [
            Decision(source_uid=source, target_uid=target, verdict=verdict, note=note, via=via)
            for source, target in pairs
        ]

    if not typed or (len(typed) > 1 and not takes_many):
        raise RactgraphError("Name two ends, or columns, tables or patterns and then a schema.")
    step = take_step(graph, plan)
    return replace(step, is_of_many=len(typed) > 1 or bool(groups), passed_over=len(passed))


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
    return graph.write(lambda tx: step_in(tx, graph.user, plan))


def step_in(
    tx: Transaction, user: str, plan: Callable[[Transaction, Latest], Sequence[Decision]]
) -> Step:
    """`take_step`, as a part of a longer transaction."""
    past = decisions.history(tx)
    latest = {decision.subject: decision for decision in past}
    new = plan(tx, latest)
    for decision in new:
        decision.by, decision.note = user, checked_note(decision.note)
    # A status that someone set by hand just now is recorded before these, and is not ours.
    ids = {decision.id for decision in new}
    everything = decisions.settle(tx, new, past=past)
    recorded = list(dropwhile(lambda decision: decision.id not in ids, everything))
    return Step(recorded, {d.subject: latest[d.subject] for d in recorded if d.subject in latest})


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


def accepted_in(held: Iterable[Decision]) -> dict[tuple[str, str], str]:
    """What is accepted as a match, by the uids of a column or table and of the other schema."""
    return {
        (own, scopes(other)[2]): other
        for decision in held
        if decision.topic == "match" and decision.verdict == "accepted"
        for own, other in permutations((decision.source_uid, decision.target_uid))
    }


def check_unmatched(latest: Latest, column: str, schema: str) -> None:
    own = (decision for subject, decision in latest.items() if column in subject)
    if other := accepted_in(own).get((column, schema)):
        raise RactgraphError(
            f"{column} is accepted as a match of {other}. Reject or clear that first."
        )


def _is_unmatched(latest: Latest, column: str, schema: str) -> bool:
    held = latest.get(match_subject(column, schema))
    return held is not None and held.verdict == "no_match"


def _columns_under(tx: Transaction, typed: str) -> list[str]:
    """Those that a table or a pattern stands for. Any other name stands for none."""
    if names.is_pattern(tx, typed):
        nodes = names.expand(tx, typed)
    else:
        try:
            nodes = [names.resolve(tx, typed, "table")]
        except RactgraphError:  # a column, which may be gone
            return []
    uids = {node.uid for node in nodes}
    columns = store.load(tx, nodes[0].schema).column_uids()
    return [column for column in columns if not uids.isdisjoint(scopes(column))]


def _check_apart(a: str, b: str) -> None:
    if (schema := split_uid(a)[0]) == split_uid(b)[0]:
        raise RactgraphError(
            f"Both are in {schema}; name something of another schema. "
            "Within a schema, `ractgraph keys add` links two columns."
        )


def _ends(tx: Transaction, a: str, b: str, verdict: Verdict, latest: Latest) -> tuple[str, str]:
    if verdict == "cleared":
        return _decided_ends(tx, a, b, latest)
    first = names.resolve(tx, a, "column", "table")
    kinds: list[names.Kind] = ["schema"] if verdict == "no_match" else ["column", "table"]
    second = names.resolve(tx, b, *kinds)
    _check_apart(first.uid, second.uid)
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


def checked_note(note: str | None) -> str | None:
    if note and len(note) > MAX_NOTE_LENGTH:
        raise RactgraphError(f"The note is over {MAX_NOTE_LENGTH:,} characters. Shorten it.")
    # A terminal in another encoding hands over lone surrogates, which Neo4j can't store.
    return (note or "").encode(errors="replace").decode().strip() or None
