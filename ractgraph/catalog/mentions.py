"""All the tables and columns that a decision is about, and the decision under new names."""

from collections.abc import Callable, Iterable

from ractgraph.model.answers import Answer, KeyAnswer, MapAnswer, UniqueAnswer
from ractgraph.model.records import Decision
from ractgraph.model.schema import make_uid, split_uid

Renaming = Callable[[str], str]  # from a uid to its new one, or to itself


def mentions(decision: Decision) -> set[str]:
    """The uids of its ends, of all columns of its key, and of all that its `map` answer reads."""
    found: set[str] = set()

    def note(uid: str) -> str:
        found.add(uid)
        return uid

    renamed(decision, note)
    return found


def decided_uids(held: Iterable[Decision], schema: str) -> set[str]:
    """The schema's tables and columns that any of the decisions mentions."""
    own = make_uid(schema) + "."
    return {uid for d in held if schema in d.schemas for uid in mentions(d) if uid.startswith(own)}


def renamed(decision: Decision, new_uid: Renaming) -> Decision:
    """The decision as it is, where its parts would land in different tables or schemas."""
    source, target = new_uid(decision.source_uid), new_uid(decision.target_uid)
    answer: Answer | None = decision.answer
    try:
        if isinstance(answer, KeyAnswer):
            answer = KeyAnswer(
                columns=_names(decision.key_columns, split_uid(source)[:-1], new_uid),
                ref_columns=_names(decision.referenced_columns, split_uid(target)[:-1], new_uid),
            )
        elif isinstance(answer, UniqueAnswer):
            columns = _names(decision.key_columns, split_uid(source), new_uid)
            answer = UniqueAnswer(columns=columns, primary=answer.primary)
        elif isinstance(answer, MapAnswer):
            old, new = (make_uid(split_uid(uid)[0]) for uid in (decision.source_uid, source))
            answer = _map_answer(answer, old, new, new_uid)
    except LookupError:
        return decision
    changed = {"source_uid": source, "target_uid": target, "answer": answer}
    is_same = all(getattr(decision, name) == value for name, value in changed.items())
    return decision if is_same else decision.model_copy(update=changed)


def _names(columns: list[str], table: list[str], new_uid: Renaming) -> list[str]:
    moved = [split_uid(new_uid(uid)) for uid in columns]
    if any(parts[:-1] != table for parts in moved):
        raise LookupError("a key's columns are in one table")
    return [parts[-1] for parts in moved]


def _map_answer(answer: MapAnswer, schema: str, new_schema: str, new_uid: Renaming) -> MapAnswer:
    def new_parts(parts: list[str]) -> list[str]:
        owner, *rest = split_uid(new_uid(f"{schema}.{make_uid(*parts)}"))
        if make_uid(owner) != new_schema:
            raise LookupError("an answer reads one schema")
        return rest

    def new_sql(text: str | None) -> str | None:
        if text is None:
            return None
        from ractgraph.catalog.stored_sql import with_new_names  # sqlglot is slow to import

        return with_new_names(text, answer.dialect, new_parts)

    via = tuple(make_uid(*new_parts(split_uid(label))) for label in answer.via)
    changed = {"expr": new_sql(answer.expr), "where": new_sql(answer.where), "via": via}
    return answer.model_copy(update=changed)
