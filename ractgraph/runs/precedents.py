"""Which of the graph's other mappings a run may learn from."""

from collections.abc import Set
from typing import NamedTuple

from ractgraph.model.records import Decision
from ractgraph.store.schemas import StoredSchema

_MOST_COLUMNS = 100_000  # of other schemas, read for one run


class Precedents(NamedTuple):
    """Schemas outside a run, and their accepted matches with its target."""

    schemas: list[StoredSchema]
    decisions: list[Decision]


def precedents(
    held: list[Decision], inside: Set[str], target: str | None, stored: dict[str, StoredSchema]
) -> Precedents:
    """Past the limit, the schemas that were reviewed longest ago are left out."""
    targets = {target} if target else inside
    by_schema: dict[str, list[Decision]] = {}
    for decision in reversed(held):
        if decision.verdict == "accepted" and (names := decision.schemas) & targets:
            for name in (names - inside) & stored.keys():
                by_schema.setdefault(name, []).append(decision)
    kept, room = [], _MOST_COLUMNS
    for name in by_schema:
        if stored[name].columns <= room:
            kept.append(name)
            room -= stored[name].columns
    kept.sort()
    return Precedents([stored[name] for name in kept], [d for n in kept for d in by_schema[n]])
