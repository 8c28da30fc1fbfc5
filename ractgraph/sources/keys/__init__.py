"""Infers primary and foreign keys from names, types and values, where a schema declares none."""

from ractgraph.model.schema import ForeignKey, Table
from ractgraph.sources.keys.evidence import uniqueness
from ractgraph.sources.keys.identity import Claim, Entity, Key, identify
from ractgraph.sources.keys.targets import Targets

__all__ = ["infer_keys"]

_FEWEST_IN_A_COPY = 4


def infer_keys(tables: list[Table]) -> None:
    """Add keys, marked as inferred. A schema that has foreign keys is left as it is."""
    if any(table.foreign_keys for table in tables):
        return
    entities = identify(tables)
    targets = Targets(entities)
    for entity in entities:
        entity.table.foreign_keys = _foreign_keys(entity, targets)
    for entity in entities:
        if not entity.table.primary_key and (columns := _primary_key(entity)):
            entity.table.primary_key = columns
            entity.table.primary_key_inferred = True


def _foreign_keys(entity: Entity, targets: Targets) -> list[ForeignKey]:
    own = {key.column.name for key in entity.keys if key.claim <= Claim.PART_OF_NAME}
    keys = []
    for column, name in entity.columns():
        target = None if column.name in own else targets.find(entity, column, name)
        if target and not (name == target.name and _is_copy(entity, target)):
            keys.append(
                ForeignKey(
                    columns=[column.name],
                    ref_table=target.entity.table.name,
                    ref_namespace=target.entity.table.namespace,
                    ref_columns=[target.column.name],
                    inferred=True,
                )
            )
    return keys


def _is_copy(entity: Entity, target: Key) -> bool:
    """An archive or a month's share of a table has its key, but doesn't refer to it."""
    theirs = target.entity.names
    return _FEWEST_IN_A_COPY <= len(theirs) <= len(entity.names) and set(theirs) <= set(
        entity.names
    )


def _primary_key(entity: Entity) -> list[str]:
    table = entity.table
    referring = [key.columns[0] for key in table.foreign_keys]
    for key in entity.keys:
        is_sure = key.claim < Claim.ONLY_KEY and key.column.name not in referring
        if (
            is_sure
            and uniqueness(key.column) in (None, 1)
            and (key.name.ending or key.claim == Claim.NAMED)
        ):
            return [key.column.name]
    # A table that only links two others holds each pair once.
    return referring if len(referring) == len(table.columns) == 2 else []
