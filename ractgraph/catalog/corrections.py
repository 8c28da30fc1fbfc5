"""People's corrections to keys. They are Decisions, so they outlast a re-ingest."""

from collections.abc import Iterable

from ractgraph.model.answers import KeyAnswer, UniqueAnswer
from ractgraph.model.changes import compare
from ractgraph.model.records import Decision, Verdict
from ractgraph.model.schema import ForeignKey, Schema, Table, make_uid, split_uid
from ractgraph.store import Transaction
from ractgraph.store import schemas as store

KEY_TOPICS = ("key", "unique")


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


def correct_stored(tx: Transaction, before: list[Decision], after: list[Decision]) -> None:
    """Bring the stored schemas from the decisions that stood to those that stand now."""
    stood, stand = ({d.id: d for d in held if d.topic in KEY_TOPICS} for held in (before, after))
    subjects = {decision.subject for decision in stand.values()}
    withdrawn = [
        decision.model_copy(update={"verdict": "rejected"})
        for decision in stood.values()
        if decision.verdict == "accepted" and decision.subject not in subjects
    ]
    changed = [*withdrawn, *(d for d in stand.values() if d.id not in stood)]
    for name in {name for decision in changed for name in decision.schemas}:
        if old := store.find(tx, name):
            new = store.in_stored_order(corrected(corrected(old, withdrawn), after))
            store.write(tx, old, new, compare(old, new), None)


def corrected(schema: Schema, held: Iterable[Decision]) -> Schema:
    """A correction that names a missing column waits until the column is back."""
    corrections = [d for d in held if d.topic in KEY_TOPICS and d.schemas == {schema.name}]
    if not corrections:
        return schema
    schema = schema.model_copy(deep=True)
    tables = dict(zip(schema.table_uids(), schema.tables, strict=True))
    for decision in corrections:
        table, columns = _side(tables, decision.key_columns)
        other, referenced = _side(tables, decision.referenced_columns)
        if table and isinstance(decision.answer, UniqueAnswer):
            _correct_unique(table, columns, decision.verdict == "accepted", decision.answer.primary)
        elif table and other and len(columns) == len(referenced):
            key = ForeignKey(
                columns=columns,
                ref_table=other.name,
                ref_namespace=other.namespace,
                ref_columns=referenced,
            )
            _correct_foreign(table, key, decision.verdict == "accepted")
    return schema


def _correct_foreign(table: Table, key: ForeignKey, holds: bool) -> None:
    def is_replaced(other: ForeignKey) -> bool:
        """A person's key also replaces a guess that the same columns point elsewhere."""
        is_guess = holds and other.inferred and set(other.columns) == set(key.columns)
        return is_guess or _identity(other) == _identity(key)

    others = [other for other in table.foreign_keys if not is_replaced(other)]
    table.foreign_keys = [*others, key] if holds else others


def _identity(key: ForeignKey) -> object:
    return key.ref_namespace, key.ref_table, set(zip(key.columns, key.ref_columns, strict=True))


def _correct_unique(table: Table, columns: list[str], holds: bool, primary: bool) -> None:
    is_primary = set(table.primary_key) == set(columns)
    if holds and primary:
        if table.primary_key and not is_primary and not table.primary_key_inferred:
            _set_unique(table, table.primary_key, True)  # it is no less unique for that
        table.primary_key, table.primary_key_inferred = columns, False
    elif is_primary and not holds:
        table.primary_key, table.primary_key_inferred = [], False
    _set_unique(table, columns, holds)


def _set_unique(table: Table, columns: list[str], holds: bool) -> None:
    if len(columns) == 1:
        next(column for column in table.columns if column.name == columns[0]).unique = holds
    else:
        others = [key for key in table.unique_keys if set(key) != set(columns)]
        table.unique_keys = sorted([*others, columns] if holds else others)


def _side(tables: dict[str, Table], uids: list[str]) -> tuple[Table | None, list[str]]:
    """The table of these columns and their names, if all are there."""
    table = tables.get(make_uid(*split_uid(uids[0])[:-1])) if uids else None
    if table is None:
        return None, []
    spellings = {c.name.casefold(): c.name for c in table.columns}
    spellings |= {c.name: c.name for c in table.columns}
    names = [split_uid(uid)[-1] for uid in uids]
    found = [spellings.get(name) or spellings.get(name.casefold()) for name in names]
    return (table, [name for name in found if name]) if all(found) else (None, [])
