"""Refusing a `map` answer that can't be meant, before it is recorded."""

import logging

from ractgraph.errors import RactgraphError, did_you_mean
from ractgraph.model.allowed import allowed_values
from ractgraph.model.answers import MapAnswer
from ractgraph.model.schema import split_uid
from ractgraph.transform.expressions import Expression, check_no_jinja, read_expression
from ractgraph.transform.fills import Fill
from ractgraph.transform.functions import has_window
from ractgraph.transform.index import ColumnRef, Index, TableRef
from ractgraph.transform.parts import TablePlan
from ractgraph.transform.plan import Plan
from ractgraph.transform.translation import type_of
from ractgraph.transform.value_maps import UNKNOWN, is_of, tidied, value_of

log = logging.getLogger(__name__)


def check_kind(plan: Plan, uid: str, said: MapAnswer) -> None:
    """A column and a table each have their own rules."""
    column = plan.target.columns.get(uid)
    of_column = said.expr is not None or said.values or said.orphans or said.new_keys
    if column and (said.where is not None or said.distinct):
        raise RactgraphError(f"--where and --distinct are about rows. Name {column.table.uid}.")
    if not column and (of_column or said.otherwise is not None):
        raise RactgraphError(f"{uid} is a table. Name the column to fill.")


def checked_answer(plan: Plan, uid: str, said: MapAnswer, home: TableRef | None) -> MapAnswer:
    """With every name in full. A bare name is looked for in `home` first."""
    check_kind(plan, uid, said)
    via = tuple(_key(plan.source, typed) for typed in said.via)
    answer = said.model_copy(update={"via": via, "values": tidied(said.values)})
    for name in ("expr", "where"):
        if (text := getattr(said, name)) is not None:
            value = read_expression(text, said.dialect, plan.source, home)
            check_no_jinja(text, said.dialect, in_quotes_too=True)
            setattr(answer, name, value.text)
            if name == "where":
                _check_condition(value)
    if column := plan.target.columns.get(uid):
        _check_keys(column, said, plan.target)
        _check_new_values(column, said)
    return answer


def check_outcome(plan: Plan, uid: str, origin: TableRef | None, said: MapAnswer) -> None:
    """Of the plan that has the answer. What it leaves open is a warning."""
    column = plan.target.columns.get(uid)
    for part in plan.parts[plan.target.table_of(uid)]:
        if origin and part.anchor.table is not plan.source.tables[origin.uid]:
            continue
        if column:
            _check_fill(part, part.row[column.name], said)
        elif said.where is not None and part.where and part.where.question:
            if part.where.value is None:
                raise RactgraphError(part.where.question.text)
            log.warning("Still open: %s", part.where.question.text)
        if not said.none and not part.anchor.table and not part.question:
            log.warning(
                "%s has no FROM table yet. Accept a pair of tables for it.", part.target.uid
            )


def _check_fill(part: TablePlan, fill: Fill, said: MapAnswer) -> None:
    via, uid = fill.feeds.answer.via if said.via else (), fill.target.uid
    passed = {c.label for path, _ in fill.matched for hop in path for c in hop.key}
    # With several joins, the question that is left may be about another one.
    joined = {column.table for column in fill.feeds.sources} - {part.anchor.table}
    if not passed.issuperset(via) and not (len(joined) > 1 and fill.value is None):
        why = fill.question.text if fill.question else "No join for it passes there."
        raise RactgraphError(
            f"--via {', '.join(said.via)} does not settle {uid}. "
            + why.removeprefix("The answer given with `map` no longer fits. ")
        )
    if said.values and fill.state == "unmapped" and part.anchor.table and not part.scope.origin:
        raise RactgraphError(f"Nothing fills {uid} yet. Accept a match for it, or add --expr.")
    if said.values and fill.value and (own := type_of(fill.value)).family:
        for old in (old for old in said.values if not is_of(value_of(old), own)):
            raise RactgraphError(f"{old} is no {own.family} value, as those that fill {uid} are.")
    if question := fill.question or (None if said.none else part.question):
        log.warning("Still open: %s For example: %s", question.text, question.commands[0])


def _check_condition(value: Expression) -> None:
    if has_window(value.tree):
        raise RactgraphError("A filter takes no window. Use a subquery, such as NOT EXISTS (...).")
    truths = ("boolean", "integer") if value.dialect in ("mysql", "sqlite") else ("boolean",)
    if type_of(value).family not in (*truths, None):
        raise RactgraphError(f"{value.text} is no condition. Compare it, as in `... <> 0`.")


def _check_keys(column: ColumnRef, said: MapAnswer, target: Index) -> None:
    references = any(column in key.columns for key in target.foreign_keys(column.table))
    if said.orphans and not references:
        raise RactgraphError(
            f"{column.uid} references nothing, so it has no orphans. Declare its key with "
            "`ractgraph keys add`."
        )
    if said.orphans == "null" and not column.nullable:
        raise RactgraphError(f"{column.uid} takes no NULL. Use --orphans drop.")
    if not said.new_keys:
        return
    type_ = column.column.parsed_type
    if references or not column.table.is_unique([column.name], trust_inferred=True):
        raise RactgraphError(
            f"--new-keys numbers a table's own key, and {column.uid} "
            + ("references another." if references else "is not unique by itself.")
        )
    if type_.family and not type_.exact:
        raise RactgraphError(f"{column.uid} holds no numbers. Make its keys with --expr.")


def _check_new_values(column: ColumnRef, said: MapAnswer) -> None:
    type_ = column.column.parsed_type
    words = [*said.values.values(), *([] if said.otherwise is None else [said.otherwise])]
    allowed = allowed_values(column.table.table, column.column) if words else []
    for word in words:
        if word == UNKNOWN:
            raise RactgraphError(f"Put a value in place of the {UNKNOWN}, or quote it: \"'?'\".")
        if (new := value_of(word)) is None and not column.nullable:
            raise RactgraphError(f"{column.uid} takes no NULL. Leave such rows out with --where.")
        if not is_of(new, type_):
            raise RactgraphError(f"{word} is no value for {column.uid}, a {column.column.type}.")
        if new is not None and allowed and type_.family == "text" and new not in allowed:
            raise RactgraphError(f"{column.uid} takes {', '.join(allowed[:30])}, but not {word}.")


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
