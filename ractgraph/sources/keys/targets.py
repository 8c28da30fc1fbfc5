"""Finds the key that a column refers to, by look-ups whose number doesn't grow with the schema."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ractgraph.model.schema import Column
from ractgraph.model.words import split_name
from ractgraph.sources.keys.evidence import CONVINCING, can_reference, family, inclusion, uniqueness
from ractgraph.sources.keys.identity import Claim, Entity, Key
from ractgraph.sources.keys.names import (
    COMMON_WORDS,
    IDENTIFIERS,
    OTHER_SYSTEMS,
    SHORTEST_GLUED,
    KeyName,
    nouns,
    tails,
)

MOST_RIVALS = 8
_LONGEST_PART = 30
_FEWEST_VALUES = 5
_SUPERIORS = ("manager", "mgr", "supervisor", "boss", "reportsto", "reportto")
_STAFF = ("employee", "staff", "emp")

Links = dict[Entity, dict[str, Key]]  # what each table's columns refer to, one by one


class Targets:
    def __init__(self, entities: list[Entity]) -> None:
        self._index: dict[tuple[str, str | int], list[Key]] = defaultdict(list)
        self._local: dict[tuple[str, str | int, str | None], list[Key]] = defaultdict(list)
        self._nouns = {noun for entity in entities for noun in entity.nouns}
        self._borrowed = {
            k.name.whole for e in entities for k in e.keys if k.claim == Claim.BORROWED
        }
        first_words = Counter(entity.words[0] for entity in entities if len(entity.words) > 1)
        self._first_words = set(first_words)
        for entity in entities:
            words = entity.words
            # auth_user beside auth_group: the first word names a module, not a table.
            is_module = first_words[words[0]] > 1 and words[0] not in self._nouns
            for key in entity.keys:
                if key.name.stem and key.claim != Claim.BORROWED:
                    self._add("column", {key.name.whole}, key)
                self._add(
                    "table", {*entity.nouns, *nouns(split_name(entity.table.name) or words)}, key
                )
                if is_module and len(words) > 1:
                    self._add(
                        "tail", {n for i in range(1, len(words)) for n in nouns(words[i:])}, key
                    )
                if len(words) == 1 and len(words[0]) > 5:
                    self._add("short", {words[0][:3], words[0][:4]}, key)
                if (profile := key.column.profile) and profile.kind == "text":
                    self._add("value", set(profile.sketch), key)

    def find(self, entity: Entity, column: Column, name: KeyName) -> Key | None:
        """The most specific reading of the name decides. If it is ambiguous, nothing does."""
        for keys in self._by_name(entity, column, name):
            keys = [key for key in keys if key.column is not column]
            if keys:
                return _choose(entity, column, keys)
        return self._by_values(entity, column)

    def _add(self, kind: str, spellings: set[str] | set[int], key: Key) -> None:
        for spelling in spellings:
            self._index[kind, spelling].append(key)
            self._local[kind, spelling, key.entity.table.namespace].append(key)

    def _get(self, kind: str, spelling: str | int, entity: Entity) -> list[Key]:
        """A table's own namespace hides the others."""
        keys = self._local.get((kind, spelling, entity.table.namespace))
        return (keys or self._index.get((kind, spelling), []))[: MOST_RIVALS + 1]

    def _tables(self, kind: str, noun: str, ending: str, entity: Entity) -> list[Key]:
        """Of each table so called, the key that a column with this ending means."""
        keys = self._get(kind, noun, entity)
        alike = [key for key in keys if key.name.ending == ending and key.name.stem in ("", noun)]
        if alike or ending not in (*IDENTIFIERS, ""):
            return alike
        return [key for key in keys if key is key.entity.keys[0]]

    def _by_name(self, entity: Entity, column: Column, name: KeyName) -> Iterator[list[Key]]:
        if not name.stem:
            return
        stem, ending = name.stem, name.ending
        if name.words and name.words[0] in OTHER_SYSTEMS:
            yield self._get("column", name.whole, entity)
            return
        same_name = self._get("column", name.whole, entity)
        if same_name and name.whole in self._borrowed:  # employee_pay.party_id: the employee's
            for noun in _parts(entity.nouns[0]):
                owners = self._get("table", noun, entity)
                yield [
                    k for k in owners if k.claim == Claim.BORROWED and k.name.whole == name.whole
                ]
        # customers.name says nothing of other columns called name, but isbn or sku may.
        yield [k for k in same_name if ending or _is_plain_reference(column, k, by_name=True)]
        if ending:
            yield self._tables("table", stem, ending, entity)
            for length in range(len(entity.words), 0, -1):  # blog_comment.post_id: blog_post
                yield self._tables("table", "".join(entity.words[:length]) + stem, ending, entity)
            # A role comes first, as in billing_address_id, unless that names this very table.
            for tail in tails(name) if stem not in entity.nouns else ():
                yield self._get("column", tail + ending, entity)
                yield self._tables("table", tail, ending, entity)
            if stem not in self._first_words:
                yield self._tables("tail", stem, ending, entity)
            shortened = self._tables("short", stem, ending, entity)
            yield [key for key in shortened if name not in key.entity.names]
        else:
            keys = self._tables("table", stem, "", entity)
            is_singular = stem + "s" in self._nouns or not stem.endswith("s")
            yield [
                k
                for k in keys
                if is_singular and k.entity is not entity and _is_plain_reference(column, k)
            ]
        if ending in (*IDENTIFIERS, "", "no", "number"):
            yield self._by_role(entity, column, name)

    def _by_role(self, entity: Entity, column: Column, name: KeyName) -> list[Key]:
        """parent_id, manager_id and created_by name no table, but everyone knows which."""
        keys: list[Key] = []
        if name.stem == "parent":
            keys = entity.keys[:1]
        elif name.stem in _SUPERIORS:
            keys = [key for noun in _STAFF for key in self._tables("table", noun, "", entity)]
            keys = keys or (entity.keys[:1] if {"user", "person"} & set(entity.nouns) else [])
        elif name.stem.endswith("edby"):
            keys = self._tables("table", "user", "", entity) or self._tables(
                "tail", "user", "", entity
            )
        return [key for key in keys if name.ending or _is_plain_reference(column, key)]

    def _by_values(self, entity: Entity, column: Column) -> Key | None:
        """Small numbers are in every key, but codes such as C-1042 are in one only."""
        profile = column.profile
        if not profile or profile.kind != "text" or profile.distinct < _FEWEST_VALUES:
            return None
        if uniqueness(column) == 1:  # then nothing tells which of the two refers to the other
            return None
        found = {key: None for value in profile.sketch for key in self._get("value", value, entity)}
        keys = [key for key in found if key.column is not column and _holds(key, column)]
        return keys[0] if len(keys) == 1 else None


def _parts(noun: str) -> list[str]:
    """The names of the tables that a table may be named after: the longest first."""
    lengths = range(min(len(noun) - 1, _LONGEST_PART), SHORTEST_GLUED - 1, -1)
    return [noun[:length] for length in lengths] + [noun[-length:] for length in lengths]


def _holds(key: Key, column: Column) -> bool:
    return (inclusion(column, key.entity.table, key.column) or 0) >= CONVINCING


def _is_plain_reference(column: Column, key: Key, by_name: bool = False) -> bool:
    """Without an ending such as id, a column needs more than its name to refer to a key."""
    is_primary = key is key.entity.keys[0]
    if _holds(key, column):
        return is_primary
    if by_name and key.name.stem in COMMON_WORDS:
        return False
    same_type = bool(column.type) and column.type.lower() == key.column.type.lower()
    both_numbers = family(column) == family(key.column) == "number"
    is_id_and_text = key.name.ending and column.type.lower() in ("text", "string", "varchar")
    return is_primary and (both_numbers or (same_type and not is_id_and_text))


def _choose(entity: Entity, column: Column, keys: list[Key]) -> Key | None:
    if len(keys) > MOST_RIVALS:
        return None
    keys = [key for key in keys if can_reference(column, key.entity.table, key.column)]
    if len(keys) > 1:
        keys = [key for key in keys if _holds(key, column)] or keys
    if len(keys) > 1:  # stg_orders goes with stg_customers, and fct_orders with dim_customers
        layer = _layer(entity)
        keys = [key for key in keys if _layer(key.entity) == layer]
    return keys[0] if len(keys) == 1 else None


def _layer(entity: Entity) -> str:
    words = split_name(entity.table.name)
    prefix = words[0] if words and words[0] != entity.words[0] else ""
    return {"fact": "dim", "fct": "dim", "f": "d"}.get(prefix, prefix)
