"""From a workbook's changed `expression` cells to `map` answers."""

from collections.abc import Sequence
from functools import cache

from ractgraph.errors import RactgraphError, at
from ractgraph.model.answers import MapAnswer
from ractgraph.model.records import Decision, Mapping, Subject
from ractgraph.model.schema import split_uid
from ractgraph.review.files.apply import Imported, decided_otherwise
from ractgraph.review.files.expressions import ExpressionEdit
from ractgraph.store import Transaction, decisions, names, results
from ractgraph.transform.answering import answers_for

_UNSEEN = {"values", "otherwise", "new_keys"}  # the workbook doesn't show these, so they stay


def answers_of(
    tx: Transaction, edits: Sequence[ExpressionEdit], result: Imported, overwrite: bool
) -> list[Decision]:
    """Those to record. `result` gains the rows that are known or refused."""
    mapping_of = cache(lambda source, target: results.read_mapping(tx, source, target))
    past = {d.id: d for d in decisions.history(tx) if d.topic == "map"}
    latest = {decision.subject: decision for decision in past.values()}
    made: dict[Subject, tuple[Decision, str]] = {}
    for edit in edits:
        seen = past.get(edit.rule_id or "")
        with at(edit.where):
            names.resolve(tx, edit.target_uid, "column")
            mapping = mapping_of(edit.source, split_uid(edit.target_uid)[0])
            new = _answers(mapping, edit, seen and latest[seen.subject])
        new = [d for d in new if d.answer != (d.subject in latest and latest[d.subject].answer)]
        replaced = [latest[d.subject] for d in new if d.subject in latest]
        shown = seen and seen.subject
        others = [d for d in replaced if d is not seen and (d.answer or d.subject == shown)]
        result.already_known += not new
        if others and not overwrite:
            result.refused.append(f"{edit.where}: {decided_otherwise(others[0])}")
            continue
        for decision in new:
            decision.via, decision.note = "workbook", edit.note
            first, where = made.setdefault(decision.subject, (decision, edit.where))
            if first.answer != decision.answer:
                raise RactgraphError(f"{edit.where} contradicts {where}. Keep one expression.")
    return [decision for decision, _ in made.values()]


def _answers(mapping: Mapping, edit: ExpressionEdit, held: Decision | None) -> list[Decision]:
    old = held.answer if held and isinstance(held.answer, MapAnswer) else MapAnswer()
    if edit.text:
        said = MapAnswer(expr=edit.text, **old.model_dump(include={*_UNSEEN, "dialect"}))
        return answers_for(mapping, [edit.target_uid], said)
    if held is None or old.expr is None:
        return []
    rest = old.model_dump(include={*_UNSEEN, "orphans"}, exclude_defaults=True)
    verdict = {"verdict": "accepted", "answer": rest} if rest else {"verdict": "cleared"}
    ends = held.model_dump(include={"topic", "source_uid", "target_uid"})
    return [Decision.model_validate(ends | verdict)]
