"""What types and sampled values say for or against a key."""

import math

from ractgraph.model.schema import Column, Profile, Table
from ractgraph.model.types import MOMENTS, NUMBERS, Family
from ractgraph.overlap import containment

CONVINCING = 0.9  # this share of a column's values among a key's
_REFUTING = 0.5  # real data has orphans, but not this many
_FEWEST_FOR_RANGE = 50
_FAMILIES: dict[Family | None, str] = {
    None: "",
    **dict.fromkeys(NUMBERS, "number"),
    **dict.fromkeys(MOMENTS, "date"),
    "text": "text",
    "uuid": "text",
}
_KINDS = {"integer": "number", "decimal": "number", "date": "date", "text": "text"}


def family(column: Column) -> str:
    """number, text, date or other; empty where nothing tells."""
    type_ = column.parsed_type
    may_hold_a_uuid = type_.family == "binary" and type_.width < math.inf
    declared = "" if may_hold_a_uuid else _FAMILIES.get(type_.family, "other")
    return declared or (_KINDS.get(column.profile.kind, "other") if column.profile else "")


def uniqueness(column: Column) -> float | None:
    """The share of sampled rows that have a value of their own. None without samples."""
    profile = column.profile
    return profile.distinct / (profile.count + profile.nulls) if profile and profile.count else None


def inclusion(column: Column, table: Table, key: Column) -> float | None:
    """The estimated share of a column's values that a table's key holds, if samples can tell."""
    ours, theirs = column.profile, key.profile
    if ours is None or theirs is None or not table.rows:
        return None
    found = containment(ours, theirs)
    seen = min(1.0, (theirs.count + theirs.nulls) / table.rows)
    # A value that the key holds shows in its sample only as often as a row does.
    expected = ours.distinct * min(ours.sketch_rate, theirs.sketch_rate) * seen
    if found is not None and (seen == 1 or expected >= 20):
        return min(1.0, found / seen)
    return 0.0 if _lies_outside(ours, theirs) else None


def can_reference(column: Column, table: Table, key: Column) -> bool:
    share = inclusion(column, table, key)
    if share is not None and not _REFUTING <= share < CONVINCING:
        return share >= CONVINCING
    families = {family(column), family(key)} - {""}
    return len(families) < 2 and "other" not in families


def _lies_outside(ours: Profile, theirs: Profile) -> bool:
    if ours.mean is None or theirs.minimum is None or theirs.maximum is None:
        return False
    # An even sample of this size spans nearly all of the key's range.
    margin = (theirs.maximum - theirs.minimum) / 4
    inside = theirs.minimum - margin <= ours.mean <= theirs.maximum + margin
    return theirs.count >= _FEWEST_FOR_RANGE and not inside
