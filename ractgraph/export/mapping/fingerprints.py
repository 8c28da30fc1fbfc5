"""What a mapping file shows of a decision, and a fingerprint of all that one shows."""

from collections.abc import Iterable
from hashlib import sha256

from ractgraph.model.answers import MapAnswer
from ractgraph.model.records import Decision, Mapping, Subject
from ractgraph.model.schema import is_under, make_uid
from ractgraph.review.files.expressions import readable


def said(decision: Decision | None) -> str:
    """Equal for two decisions on a subject that differ only in who made them, when and how."""
    if decision is None or decision.verdict == "cleared":
        return ""
    answer = decision.answer.model_dump(exclude_defaults=True) if decision.answer else {}
    if isinstance(rule := decision.answer, MapAnswer):
        answer |= {n: readable(answer[n], rule.dialect) for n in ("expr", "where") if n in answer}
    return repr((decision.verdict, decision.note, answer))


def shown(decisions: Iterable[Decision], mapping: Mapping) -> list[Decision]:
    """Without those on other schemas, on the other direction, or on what has left its schema."""
    schemas = mapping.source, mapping.target
    uids = {u for s in schemas for u in (make_uid(s.name), *s.table_uids(), *s.column_uids())}
    return [
        d
        for d in decisions
        if uids.issuperset((d.source_uid, d.target_uid, *d.subject[1:]))
        and (d.topic != "map" or is_under(d.source_uid, make_uid(mapping.source.name)))
        and (d.topic == "match" or d.answer or d.verdict == "cleared")
    ]


def fingerprints(history: Iterable[Decision]) -> list[str]:
    """Of what stood at first, and after each decision. The order of arrival has no part in it."""
    parts: dict[Subject, int] = {}
    totals = [0]
    for decision in history:
        subject, words = decision.subject, said(decision)
        digest = sha256(ascii((subject, words)).encode()).digest()[:8] if words else b""
        totals.append(totals[-1] ^ parts.get(subject, 0) ^ int.from_bytes(digest))
        parts[subject] = int.from_bytes(digest)
    return [f"{total:016x}" for total in totals]
