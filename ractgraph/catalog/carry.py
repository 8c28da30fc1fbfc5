"""Taking decisions along to new names. History is append-only, so a move is two new decisions."""

from collections.abc import Callable, Iterable, Mapping
from uuid import uuid4

from ractgraph.model.changes import pair_up
from ractgraph.model.records import Decision
from ractgraph.model.schema import split_uid


def carried(held: list[Decision], new_uid: Callable[[str], str]) -> list[Decision]:
    """A decision stays where it is if its new subject has one already."""
    copies = {
        decision.id: decision.model_copy(
            update={
                "id": str(uuid4()),
                "source_uid": new_uid(decision.source_uid),
                "target_uid": new_uid(decision.target_uid),
                "at": None,
                "via": "rename",
            }
        )
        for decision in held
    }
    taken = {d.subject for d in held if copies[d.id].subject == d.subject}
    cleared, moved = [], []
    for decision in held:
        copy = copies[decision.id]
        if copy.subject not in taken:
            taken.add(copy.subject)
            moved.append(copy)
            ends = {"source_uid": decision.source_uid, "target_uid": decision.target_uid}
            note = f"Carried to {copy.source_uid} and {copy.target_uid}."
            gone = {"id": str(uuid4()), "verdict": "cleared", "note": note}
            cleared.append(copy.model_copy(update=ends | gone))
    return cleared + moved


def moving(moves: Mapping[str, str]) -> Callable[[str], str]:
    return lambda uid: moves.get(uid, uid)


def under_prefix(old: str, new: str) -> Callable[[str], str]:
    """Renames a schema, table or column and all that is below it."""
    return lambda uid: new + uid[len(old) :] if f"{uid}.".startswith(f"{old}.") else uid


def returning(vanished: Iterable[str], added: list[str]) -> dict[str, str]:
    """Columns and tables that come back in another letter case, or in or out of a namespace."""
    old = sorted(vanished)
    if not old:
        return {}
    pairs = pair_up(old, added, _folded, _column_without_namespace)
    return {old[i]: added[j] for i, j in pairs}


def _folded(uid: str) -> str:
    return uid.casefold()


def _column_without_namespace(uid: str) -> tuple[str, ...]:
    parts = split_uid(uid.casefold())
    return tuple(parts[-2:]) if len(parts) > 2 else (uid,)
