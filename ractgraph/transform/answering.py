"""From what a person says with `map` to the decisions to record, each tried on the plan."""

import logging
from collections.abc import Iterator, Sequence
from typing import Any

from ractgraph.errors import RactgraphError, did_you_mean
from ractgraph.model.answers import MapAnswer
from ractgraph.model.records import Decision, Mapping, standing
from ractgraph.model.schema import make_uid, split_uid
from ractgraph.transform.checking import check_kind, check_outcome, checked_answer
from ractgraph.transform.commands import command, listed
from ractgraph.transform.expressions import read_expression
from ractgraph.transform.feeds import reaching
from ractgraph.transform.index import Index, TableRef
from ractgraph.transform.plan import Plan, make_plan
from ractgraph.transform.value_maps import tidied

log = logging.getLogger(__name__)

_MOST_TRIED = 20  # of answers that can't be wrong, to warn of what they change


def answers_for(
    mapping: Mapping, uids: Sequence[str], said: MapAnswer | None, from_table: str | None = None
) -> list[Decision]:
    """For these target columns and tables. Without `said`, their answers are cleared."""
    held: dict[str, dict[str, Decision]] = {}
    for decision in mapping.decisions:
        if decision.topic == "map":
            held.setdefault(decision.target_uid, {})[decision.source_uid] = decision
    schema = make_uid(mapping.source.name)
    if len(uids) > _MOST_TRIED and not from_table and (said is None or said.none):
        return [d for uid in uids for d in _replacing(uid, schema, held.get(uid, {}), said)]
    made: list[Decision] = []
    for uid in uids:
        before = make_plan(_with(mapping, made), uid)
        check_kind(before, uid, said or MapAnswer())
        own, origin = held.get(uid, {}), _origin(before, uid, said, from_table)
        if origin:
            own = {end: d for end, d in own.items() if end == origin.uid}
        if said is None or said.none:
            new = list(_replacing(uid, origin.uid if origin else schema, own, said))
        else:
            new = list(_changing(before, uid, origin, own, said))
        made += new
        after = make_plan(_with(mapping, made), uid)
        check_outcome(after, uid, origin, said or MapAnswer(none=True))
        _warn_of_other_rows(before, after, uid)
    return made


def _with(mapping: Mapping, decisions: list[Decision]) -> Mapping:
    return mapping.model_copy(update={"decisions": standing([*mapping.decisions, *decisions])})


def _decision(source: str, target: str, answer: MapAnswer | None) -> Decision:
    verdict: Any = "accepted" if answer else "cleared"
    return Decision(
        topic="map", source_uid=source, target_uid=target, verdict=verdict, answer=answer
    )


def _replacing(
    uid: str, source: str, held: dict[str, Decision], said: MapAnswer | None
) -> Iterator[Decision]:
    if said:
        yield _decision(source, uid, MapAnswer(none=True))
    elif not held:
        raise RactgraphError(f"{uid} has no answer for the source {source} to clear.")
    yield from (_decision(end, uid, None) for end in held if not said or end != source)


def _changing(
    plan: Plan, uid: str, origin: TableRef | None, held: dict[str, Decision], said: MapAnswer
) -> Iterator[Decision]:
    """An answer that names no FROM table changes those that name one, too."""
    parts, schema = plan.parts[plan.target.table_of(uid)], make_uid(plan.source.name)
    part = next((part for part in parts if part.anchor.table is origin), parts[0])
    earlier = {end: decision.answer for end, decision in held.items()}
    if origin is None:
        earlier = {schema: None} | earlier
    elif not earlier:
        is_its_own = part.anchor.table is origin
        feeds = (
            part.row[plan.target.columns[uid].name].feeds if uid in plan.target.columns else None
        )
        earlier = {origin.uid: (feeds or part.feeds).answer if is_its_own else None}
    said = checked_answer(plan, uid, said, origin or part.anchor.table)
    for end, old in earlier.items():
        yield _decision(end, uid, merged(old if isinstance(old, MapAnswer) else MapAnswer(), said))


def merged(old: MapAnswer, said: MapAnswer) -> MapAnswer:
    """A new way to get the value replaces the old one, with its value map. Other rules add up."""
    kept = old.model_dump(exclude={"none"})
    if said.expr is not None or said.new_keys:
        kept = {"orphans": old.orphans}
    elif said.where is not None:
        kept = {"distinct": old.distinct}
    elif said.via and not (said.values or old.values or old.where):
        kept = {"orphans": old.orphans}
    has_sql = said.expr is not None or said.where is not None
    given = said.model_dump(exclude_defaults=True, exclude=set() if has_sql else {"dialect"})
    values = tidied(kept.get("values", {}) | said.values)
    answer = MapAnswer.model_validate(kept | given | {"values": values})
    if answer.otherwise is not None and not answer.values:
        raise RactgraphError("--otherwise completes a value map. Give a --value FROM=TO as well.")
    if answer.values and answer.new_keys:
        raise RactgraphError("A key gets new keys or a value map, not both. `--clear` it first.")
    return answer


def _origin(plan: Plan, uid: str, said: MapAnswer | None, typed: str | None) -> TableRef | None:
    """The FROM table that the answer is about, where it is not about all."""
    target = plan.target.table_of(uid)
    anchors = [part.anchor for part in plan.parts[target]]
    origins = [anchor.table for anchor in anchors if anchor.table]
    if typed is None:
        return _read_by(said, plan, origins) if said and len(origins) > 1 else None
    origin = _source_table(plan.source, typed)
    known = [*origins, *(table for anchor in anchors for table in anchor.accepted)]
    if said and origin not in known:
        pairs = (command("accept", table.uid, target.uid) for table in (*origins, origin))
        raise RactgraphError(f"{origin.uid} gives {target.uid} no rows.", " && ".join(pairs))
    is_only = set(known) == {origin}
    if said and said.orphans and not is_only:
        raise RactgraphError("--orphans holds for all rows of a table. Leave --from out.")
    return origin


def _read_by(said: MapAnswer, plan: Plan, origins: list[TableRef]) -> TableRef | None:
    """An expression that reads one FROM table's columns is about that table."""
    text = said.expr or said.where
    columns = read_expression(text, said.dialect, plan.source).joined if text else []
    if not (columns or said.via):
        return None
    if len(found := reaching(columns, origins, plan.joins)) != 1:
        names = listed([table.label for table in origins])
        raise RactgraphError(f"{names} each give rows. Say which is meant, with --from.")
    return found[0]


def _source_table(source: Index, typed: str) -> TableRef:
    *qualifiers, name = split_uid(typed) or [""]
    found = source.tables_named(name, qualifiers[-1] if qualifiers else "")
    if len(found) > 1:
        raise RactgraphError(f"{typed} can be {found[0].label} or {found[1].label}. Write which.")
    if not found:
        hint = did_you_mean(name, (table.label for table in source.tables.values()))
        raise RactgraphError(f"{source.name} has no table {typed}.{hint}")
    return found[0]


def _warn_of_other_rows(before: Plan, after: Plan, uid: str) -> None:
    old, new = (
        [p.anchor.table.uid for p in plan.parts[plan.target.table_of(uid)] if p.anchor.table]
        for plan in (before, after)
    )
    if old and old != new and uid in after.target.columns:
        table = after.target.table_of(uid).uid
        was, now = listed(old), listed(new or ["none"])
        log.warning("This changes the FROM table of %s from %s to %s.", table, was, now)
