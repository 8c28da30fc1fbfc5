"""Taking decisions along to new names. History is append-only, so a move is two new decisions."""

from collections.abc import Mapping
from uuid import uuid4

from ractgraph.catalog.mentions import Renaming, renamed
from ractgraph.model.records import Decision
from ractgraph.model.schema import is_under


def carried(held: list[Decision], new_uid: Renaming) -> list[Decision]:
    """A decision stays where it is if its new subject has one already."""
    pairs = [(decision, renamed(decision, new_uid)) for decision in held]
    taken = {old.subject for old, new in pairs if new.subject == old.subject}
    cleared, moved = [], []
    for old, new in pairs:
        if new.subject not in taken:
            taken.add(new.subject)
            note = f"Carried to {new.source_uid} and {new.target_uid}."
            cleared.append(_anew(old, verdict="cleared", note=note))
            moved.append(_anew(new))
        elif new.subject == old.subject and new is not old:  # only its answer has changed
            moved.append(_anew(new))
    return cleared + moved


def _anew(decision: Decision, **changed: str) -> Decision:
    return decision.model_copy(update={"id": str(uuid4()), "at": None, "via": "rename", **changed})


def moving(moves: Mapping[str, str]) -> Renaming:
    return lambda uid: moves.get(uid, uid)


def under_prefix(old: str, new: str) -> Renaming:
    """Renames a schema, table or column and all that is below it."""
    return lambda uid: new + uid[len(old) :] if is_under(uid, old) else uid
