"""People's corrections to foreign keys. They are Decisions, so they outlast a re-ingest."""

from collections.abc import Iterable

from ractgraph.model.answers import KeyAnswer
from ractgraph.model.records import Decision, Verdict
from ractgraph.model.schema import ForeignKey, Schema, Table, make_uid, split_uid


def key_decision(columns: list[str], referenced: list[str], verdict: Verdict) -> Decision:
    """Takes the uids of the key's columns and of those that they reference, in order."""
    answer = KeyAnswer(
        columns=[split_uid(uid)[-1] for uid in columns],
        ref_columns=[split_uid(uid)[-1] for uid in referenced],
    )
    return Decision(
        topic="key",
        source_uid=columns[0],
        target_uid=referenced[0],
        verdict=verdict,
        answer=answer,
    )


def corrected(schema: Schema, held: Iterable[Decision]) -> Schema:
    """A correction that names a missing column waits until the column is back."""
    corrections = [d for d in held if d.topic == "key" and d.schemas == {schema.name}]
    if not corrections:
        return schema
    schema = schema.model_copy(deep=True)
    tables = dict(zip(schema.table_uids(), schema.tables, strict=True))
    for decision in corrections:
        if not isinstance(answer := decision.answer, KeyAnswer):
            continue
        table, columns = _side(tables, decision.source_uid, answer.columns)
        other, referenced = _side(tables, decision.target_uid, answer.ref_columns)
        if not (table and other and len(columns) == len(referenced)):
            continue
        key = ForeignKey(
            columns=columns,
            ref_table=other.name,
            ref_namespace=other.namespace,
            ref_columns=referenced,
        )
        table.foreign_keys = [k for k in table.foreign_keys if not _replaces(decision, key, k)]
        if decision.verdict == "accepted":
            table.foreign_keys.append(key)
    return schema


def _replaces(decision: Decision, key: ForeignKey, other: ForeignKey) -> bool:
    """A person's key also replaces a guess that the same columns point elsewhere."""
    guess = decision.verdict == "accepted" and other.inferred and other.columns == key.columns
    return guess or other.model_copy(update={"inferred": False}) == key


def _side(tables: dict[str, Table], first: str, names: list[str]) -> tuple[Table | None, list[str]]:
    *table_parts, first_name = split_uid(first)
    table = tables.get(make_uid(*table_parts))
    spellings = {c.name.casefold(): c.name for c in table.columns} if table else {}
    spellings |= {c.name: c.name for c in table.columns} if table else {}
    found = [spellings.get(n) or spellings.get(n.casefold()) for n in (first_name, *names[1:])]
    return (table, [name for name in found if name]) if all(found) else (None, [])
