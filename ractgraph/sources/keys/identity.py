"""Finds the column that identifies each table's rows, and which table a shared key name is from."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from enum import IntEnum

from ractgraph.model.schema import Column, Table
from ractgraph.model.types import OF_DATA
from ractgraph.sources.keys.evidence import family, uniqueness
from ractgraph.sources.keys.names import (
    IDENTIFIERS,
    KeyName,
    abbreviates,
    column_names,
    holds_records,
    nouns,
    table_words,
)

_NEARLY_UNIQUE = 0.95  # files have the odd repeated row
_FEWEST_IN_A_COPY = 4
_FEWEST_ROWS = 5  # among fewer, any column may be unique by chance


class Claim(IntEnum):
    """Why a table is the home of a key's name, from the best reason to the weakest."""

    NAMED = 0  # customers.customer_id
    ABBREVIATED = 1  # customers.cust_id
    PART_OF_NAME = 2  # sales_territory.territory_id
    DECLARED = 3
    UNIQUE_VALUES = 4
    ONLY_KEY = 5
    BORROWED = 6  # a subtype has its supertype's key: employee.party_id


@dataclass(eq=False)
class Entity:
    table: Table
    words: tuple[str, ...]
    nouns: list[str]
    names: list[KeyName]  # of its columns
    keys: "list[Key]"  # those at home here, the best first

    def columns(self) -> list[tuple[Column, KeyName]]:
        return list(zip(self.table.columns, self.names, strict=True))


@dataclass(eq=False)
class Key:
    entity: Entity
    column: Column
    name: KeyName
    claim: Claim


def identify(tables: list[Table]) -> list[Entity]:
    entities = []
    rivals: dict[str, list[Key]] = defaultdict(list)
    for table in tables:
        words = table_words(table.name)
        entity = Entity(table, words, nouns(words), column_names(table), [])
        entity.keys = _claims(entity)
        entities.append(entity)
        for key in entity.keys:
            # Other tables know the id of customers as customer_id.
            for stem in [key.name.stem] if key.name.stem else entity.nouns:
                rivals[stem + key.name.ending].append(key)
    first_columns = Counter(entity.names[0].whole for entity in entities)
    for name, keys in rivals.items():
        best = min(map(_strength, keys))
        winners = [key for key in keys if _strength(key) == best]
        # Where several tables have no more than the same first column, none is its home.
        is_open = len(winners) > 1 and best[0] >= Claim.UNIQUE_VALUES
        is_open |= best[0] == Claim.ONLY_KEY and first_columns[name] > 2
        for key in keys:
            if is_open or _strength(key) != best:
                key.entity.keys.remove(key)
    for entity in entities:
        entity.keys = entity.keys or _borrowed(entity)
    return entities


def is_copy(entity: Entity, original: Entity) -> bool:
    """An archive or a month's share of a table has its key, but doesn't refer to it."""
    ours, theirs = entity.names, original.names
    return _FEWEST_IN_A_COPY <= len(theirs) <= len(ours) and set(theirs) <= set(ours)


def _borrowed(entity: Entity) -> list[Key]:
    column, name = entity.table.columns[0], entity.names[0]
    if entity.table.primary_key:
        is_key = entity.table.primary_key == [column.name]
    else:  # order_items starts with order_id, and has many rows for each
        is_key = uniqueness(column) in (None, 1) and not is_part(name.stem, entity)
    return [Key(entity, column, name, Claim.BORROWED)] if is_key and name.ending else []


def _strength(key: Key) -> tuple[Claim, int]:
    """Of trade_history and trade_history_archive, the first is the home of trade_id."""
    partial = key.claim in (Claim.ABBREVIATED, Claim.PART_OF_NAME)
    return key.claim, len(key.entity.nouns[0]) if partial else 0


def _claims(entity: Entity) -> list[Key]:
    table = entity.table
    keys = []
    for position, (column, name) in enumerate(entity.columns()):
        declared = is_declared(table, column)
        if not (name.ending or declared or position == 0):
            continue
        claim = _claim(entity, column, name, position, declared)
        if claim is not None:
            keys.append(Key(entity, column, name, claim))
    keys.sort(key=_preference)
    if keys and keys[0].claim == Claim.NAMED:  # so its first column comes from another table
        keys = [k for k in keys if k.claim == Claim.NAMED or is_declared(table, k.column)]
    return keys


def is_declared(table: Table, column: Column) -> bool:
    """A column of a data file may be unique by chance, which makes it no table's key."""
    return (column.unique and column.dialect not in OF_DATA) or table.primary_key == [column.name]


def _preference(key: Key) -> tuple[bool, Claim, bool, bool]:
    is_primary = key.entity.table.primary_key == [key.column.name]
    # A warehouse's customer_key is unique where the source's customer_id may repeat.
    return (
        not is_primary,
        key.claim,
        key.name.ending not in IDENTIFIERS,
        bool(key.name.stem) or key.name.ending != "id",
    )


def _claim(
    entity: Entity, column: Column, name: KeyName, position: int, declared: bool
) -> Claim | None:
    table, unique = entity.table, uniqueness(column)
    if not declared:
        repeats = unique is not None and unique < _NEARLY_UNIQUE
        if repeats or family(column) == "other" or column.name in table.primary_key:
            return None
    if name.stem in entity.nouns or not name.stem:
        # Far down a table, `code` or `customer_number` is seldom what others refer to.
        is_key = position == 0 or name.ending in IDENTIFIERS
        is_spare = not name.stem and name.ending != "id" and position > 0  # a uuid, a setting's key
        return Claim.NAMED if declared or (is_key and not is_spare) else None
    is_short = len(entity.words) == 1 and 3 <= len(name.stem) <= 4
    if is_short and name.ending in IDENTIFIERS and entity.words[0].startswith(name.stem):
        return Claim.ABBREVIATED
    if name.ending and (declared or position == 0):
        if (
            len(entity.words) == 1
            and len(name.stem) <= 5
            and abbreviates(name.stem, entity.words[0])
        ):
            return Claim.ABBREVIATED
        if is_part(name.stem, entity) and (declared or unique or not _is_link(entity)):
            return Claim.PART_OF_NAME
    if declared:  # many tables have a unique name, number or guid that others merely share
        is_key = table.primary_key == [column.name] or name.ending in ("id", "key")
        return Claim.DECLARED if is_key else None
    if position > 0 or table.primary_key or not name.ending:
        return None
    if column.profile and unique:
        return Claim.UNIQUE_VALUES if unique == 1 and column.profile.count >= _FEWEST_ROWS else None
    is_only = sum(bool(other.ending) for other in entity.names) == 1
    return Claim.ONLY_KEY if is_only and not holds_records(entity.words) else None


def is_part(stem: str, entity: Entity) -> bool:
    initials = "".join(word[0] for word in entity.words)
    return (len(stem) > 1 and stem == initials) or (
        len(stem) > 2 and any(n.startswith(stem) or n.endswith(stem) for n in entity.nouns)
    )


def _is_link(entity: Entity) -> bool:
    """Whether the table is named for two of its columns, as film_actor is."""
    stems = {name.stem for name in entity.names if name.ending and len(name.stem) > 2}
    return sum(any(stem in noun for noun in entity.nouns) for stem in stems) > 1
