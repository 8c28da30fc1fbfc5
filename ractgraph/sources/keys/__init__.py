"""Infers primary and foreign keys from names, types and values, where a schema declares none."""

import re
from collections import defaultdict

from ractgraph.model.schema import Column, ForeignKey, Table
from ractgraph.sources.keys.composite import CompositeKeys
from ractgraph.sources.keys.evidence import uniqueness
from ractgraph.sources.keys.identity import Claim, Entity, Key, identify, is_copy, is_declared
from ractgraph.sources.keys.recurring import link_recurring_names
from ractgraph.sources.keys.targets import Targets

__all__ = ["infer_keys"]

_NUMBERED = re.compile(r"(.+?)(?:_\d+)+")


def infer_keys(tables: list[Table]) -> None:
    """Add keys, marked as inferred. A schema that has foreign keys is left as it is."""
    if not tables or any(table.foreign_keys for table in tables):
        return
    everything = identify(tables)
    entities = _without_shards(everything)
    targets = Targets(entities)
    links = {entity: _links(entity, targets) for entity in entities}
    link_recurring_names(entities, links)
    composites = CompositeKeys(entities, links)
    for entity in entities:
        _add_foreign_keys(entity, links[entity], composites)
    for entity in everything:
        _suggest_primary_key(entity.table, _primary_key(entity))


def _without_shards(entities: list[Entity]) -> list[Entity]:
    """Beside sales, sales_1 and sales_2 with the same columns are its parts. It has the keys."""
    by_name = {(e.table.namespace, e.table.name.lower()): e for e in entities}
    parts: dict[Entity, list[Entity]] = defaultdict(list)
    for entity in entities:
        numbered = _NUMBERED.fullmatch(entity.table.name.lower())
        whole = numbered and by_name.get((entity.table.namespace, numbered[1]))
        if whole and whole.names == entity.names:
            parts[whole].append(entity)
    shards = {entity for found in parts.values() if len(found) > 1 for entity in found}
    return [entity for entity in entities if entity not in shards]


def _links(entity: Entity, targets: Targets) -> dict[str, Key]:
    own = {key.column.name for key in entity.keys if key.claim <= Claim.PART_OF_NAME}
    links = {}
    for column, name in entity.columns():
        target = None if column.name in own else targets.find(entity, column, name)
        if target and not (name == target.name and _is_peer(entity, column, target)):
            links[column.name] = target
    return links


def _is_peer(entity: Entity, column: Column, target: Key) -> bool:
    """Loans and deposits may each have a unique account_no, and neither refers to the other."""
    primary = target.entity.table.primary_key
    is_spare = target.claim > Claim.NAMED and primary not in ([], [target.column.name])
    return (is_spare and is_declared(entity.table, column)) or is_copy(entity, target.entity)


def _add_foreign_keys(entity: Entity, links: dict[str, Key], composites: CompositeKeys) -> None:
    references = composites.references(entity)
    covered = {name for columns, _ in references for name in columns}
    for column, name in entity.columns():
        target = links.get(column.name)
        # Every table belongs to its tenant directly, whatever else it refers to.
        if target and (column.name not in covered or name.whole in composites.tenancy):
            _refer(entity.table, [column.name], target.entity.table, [target.column.name])
    for columns, key in references:
        _refer(entity.table, columns, key.entity.table, key.column_names)
        if key.column_names not in key.entity.table.unique_keys:
            _suggest_primary_key(key.entity.table, key.column_names)


def _refer(table: Table, columns: list[str], target: Table, referenced: list[str]) -> None:
    table.foreign_keys.append(
        ForeignKey(
            columns=columns,
            ref_table=target.name,
            ref_namespace=target.namespace,
            ref_columns=referenced,
            inferred=True,
        )
    )


def _suggest_primary_key(table: Table, columns: list[str]) -> None:
    if columns and not table.primary_key:
        table.primary_key, table.primary_key_inferred = columns, True


def _primary_key(entity: Entity) -> list[str]:
    table = entity.table
    referring = [key.columns[0] for key in table.foreign_keys if len(key.columns) == 1]
    for key in entity.keys:
        is_sure = key.claim < Claim.ONLY_KEY and key.column.name not in referring
        if (
            is_sure
            and uniqueness(key.column) in (None, 1)
            and (key.name.ending or key.claim <= Claim.ABBREVIATED)
        ):
            return [key.column.name]
    # A table that only links two others holds each pair once.
    return referring if len(referring) == len(table.columns) == 2 else []
