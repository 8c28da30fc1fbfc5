"""Answering an open question of the SQL export."""

import logging
from collections.abc import Sequence

from ractgraph.errors import RactgraphError, did_you_mean
from ractgraph.model.answers import DEFAULT_DIALECT, MapAnswer
from ractgraph.model.records import Decision, Mapping, standing
from ractgraph.model.schema import make_uid, split_uid
from ractgraph.plumbing.garbage import collecting_seldom
from ractgraph.review.verdicts import take_step
from ractgraph.store import Graph, names, results
from ractgraph.transform.dialects import dialect_named
from ractgraph.transform.expressions import check_no_jinja, read_expression
from ractgraph.transform.fills import Fill
from ractgraph.transform.index import Index
from ractgraph.transform.plan import Plan, TablePlan, make_plan

log = logging.getLogger(__name__)


@collecting_seldom()
def map_column(
    graph: Graph,
    column: str,
    source: str,
    *,
    expr: str | None = None,
    via: str | Sequence[str] = (),
    none: bool = False,
    clear: bool = False,
    dialect: str = DEFAULT_DIALECT,
    note: str | None = None,
) -> Decision:
    """Say how a target column is filled from the schema `source`, or `clear` what was said.

    `expr` is SQL over the source's columns; `via` names referencing columns that the join path
    must pass, in order; `none` leaves the column NULL.
    """
    keys = [via] if isinstance(via, str) else list(via)
    if (expr is not None or bool(keys)) + none + clear != 1:
        raise RactgraphError("Give one of --expr, --via, --none and --clear.")
    target = graph.read(lambda tx: names.resolve(tx, column, "column"))
    if target.schema == source:
        raise RactgraphError(f"{target.uid} is in the source. Name the target column to fill.")
    mapping = results.mapping(graph, source, target.schema)
    decision = Decision(
        topic="map",
        source_uid=make_uid(source),
        target_uid=target.uid,
        verdict="cleared" if clear else "accepted",
        note=note,
        via="map",
    )
    if not clear:
        decision.answer = checked_answer(
            mapping, decision, expr, keys, none, dialect_named(dialect)
        )
    elif all(held.subject != decision.subject for held in mapping.decisions):
        raise RactgraphError(f"{target.uid} has no answer for the source {source} to clear.")
    else:
        before, _ = _find(make_plan(mapping, target.uid), target.uid)
        _warn_of_other_rows(before, _tried(mapping, decision)[0])
    return take_step(graph, lambda *_: [decision]).recorded[0]


def checked_answer(
    mapping: Mapping,
    decision: Decision,
    expr: str | None,
    keys: Sequence[str],
    none: bool,
    dialect: str,
) -> MapAnswer:
    """The answer with every name in full, once it has been tried on the plan."""
    plan = make_plan(mapping, decision.target_uid)
    table, _ = _find(plan, decision.target_uid)
    answer = MapAnswer(none=none, via=tuple(_key(plan.source, typed) for typed in keys))
    if expr is not None:
        value = read_expression(expr, dialect, plan.source, table.anchor.table)
        check_no_jinja(expr, dialect, in_quotes_too=True)
        answer.expr, answer.dialect = value.text, dialect

    after, fill = _tried(mapping, decision.model_copy(update={"answer": answer}))
    passed = {c.label for path, _ in fill.matched for hop in path for c in hop.key}
    # With several joins, the question that is left may be about another one.
    joined = {column.table for column in fill.feeds.sources} - {after.anchor.table}
    if not passed.issuperset(answer.via) and not (len(joined) > 1 and fill.value is None):
        why = fill.question.text if fill.question else "No join for it passes there."
        raise RactgraphError(
            f"--via {', '.join(keys)} does not settle {decision.target_uid}. "
            + why.removeprefix("The answer given with `map` no longer fits. ")
        )
    if question := fill.question or (None if none else after.question):
        log.warning("Still open: %s For example: %s", question.text, question.commands[0])
    elif not none and fill.value is None:
        log.warning("%s has no FROM table yet. Accept a pair of tables for it.", after.target.uid)
    _warn_of_other_rows(table, after)
    return answer


def _tried(mapping: Mapping, decision: Decision) -> tuple[TablePlan, Fill]:
    held, uid = standing([*mapping.decisions, decision]), decision.target_uid
    return _find(make_plan(mapping.model_copy(update={"decisions": held}), uid), uid)


def _warn_of_other_rows(before: TablePlan, after: TablePlan) -> None:
    old, new = (plan.anchor.table.uid if plan.anchor.table else None for plan in (before, after))
    if old and old != new:
        log.warning(
            "This changes the FROM table of %s from %s to %s.", after.target.uid, old, new or "none"
        )


def _find(plan: Plan, uid: str) -> tuple[TablePlan, Fill]:
    return next((t, fill) for t in plan.tables for fill in t.fills if fill.target.uid == uid)


def _key(source: Index, typed: str) -> str:
    """The label of a referencing column, from its uid or any end of that."""
    parts = split_uid(typed)
    ends = {
        column.label: split_uid(column.uid)[-len(parts) :]
        for table in source.tables.values()
        for key in table.table.foreign_keys
        for column in map(table.columns.__getitem__, key.columns)
    }
    folded = [part.casefold() for part in parts]
    found = [label for label, end in ends.items() if end == parts] or [
        label for label, end in ends.items() if [part.casefold() for part in end] == folded
    ]
    if len(found) > 1:
        raise RactgraphError(f"--via {typed} can be {found[0]} or {found[1]}. Write which.")
    if not found:
        raise RactgraphError(
            f"{typed} is no column of a foreign key in {source.name}.{did_you_mean(typed, ends)}"
        )
    return found[0]
