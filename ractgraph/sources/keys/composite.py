"""Finds references to keys of several columns.

Such a key is one column of the table's own within a scope: `line_no` within `order_id`, or `id`
within `tenant_id`. A table refers to it if it names that column and has all of the scope.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from ractgraph.model.schema import Column
from ractgraph.sources.keys.evidence import can_reference, family
from ractgraph.sources.keys.identity import Claim, Entity, is_copy, is_part
from ractgraph.sources.keys.names import COMMON_WORDS, IDENTIFIERS, KeyName, tails
from ractgraph.sources.keys.targets import MOST_RIVALS, Links

_LONGEST_GUESS = 4
_FEWEST_IN_A_TENANCY = 3


@dataclass(eq=False)
class CompositeKey:
    entity: Entity
    columns: dict[str, Column]  # by `KeyName.whole`, in the key's order
    own: KeyName
    claim: Claim

    @property
    def scope(self) -> set[str]:
        return self.columns.keys() - {self.own.whole}

    @property
    def column_names(self) -> list[str]:
        return [column.name for column in self.columns.values()]


class CompositeKeys:
    def __init__(self, entities: list[Entity], links: Links) -> None:
        self._keys = {entity: list(_keys_of(entity, links)) for entity in entities}
        self._primary = {entity: _primary_names(entity) for entity in entities}
        keys = [key for found in self._keys.values() for key in found]
        uses = Counter(name for key in keys for name in key.scope)
        most = max(len(entities) / 2, _FEWEST_IN_A_TENANCY - 1)
        self.tenancy = {name for name, count in uses.items() if count > most}
        # Filed under the rarest column of the scope, since line_no alone may be in any table.
        self._index: dict[str, dict[str, list[CompositeKey]]] = defaultdict(dict)
        for key in keys:
            rarest = min(sorted(key.scope), key=uses.__getitem__)
            for stem in [key.own.stem] if key.own.stem else set(key.entity.nouns):
                self._index[stem + key.own.ending].setdefault(rarest, []).append(key)

    def references(self, entity: Entity) -> list[tuple[list[str], CompositeKey]]:
        """The keys that a table refers to, each with the table's columns in the key's order."""
        columns = {name.whole: column for column, name in entity.columns()}
        found = []
        for column, name in entity.columns():
            key = self._find(entity, name, columns)
            if key and name.whole not in key.scope:
                ours = [column if n == key.own.whole else columns[n] for n in key.columns]
                pairs = zip(ours, key.columns.values(), strict=True)
                if all(can_reference(a, key.entity.table, b) for a, b in pairs):
                    found.append(([c.name for c in ours], key))
        # What refers to an order's line reaches the order through it.
        return [(ours, key) for ours, key in found if not any({*ours} < {*o} for o, _ in found)]

    def _find(
        self, entity: Entity, name: KeyName, columns: dict[str, Column]
    ) -> CompositeKey | None:
        if name.stem == "parent" and name.ending:
            return next((key for key in self._keys[entity] if key.claim == Claim.NAMED), None)
        for stem in [name.stem, *(tails(name) if name.ending else ())]:
            filed = self._index.get(stem + name.ending)
            lists = [filed[scope] for scope in columns if scope in filed] if filed else []
            if any(len(keys) > MOST_RIVALS for keys in lists):
                return None
            keys = [key for keys in lists for key in keys if key.scope <= columns.keys()]
            if stem != name.stem:  # only a table's name takes a role, as in billing_address_id
                keys = [key for key in keys if key.claim == Claim.NAMED]
            if keys:
                ranks = [_rank(key, entity) for key in keys]
                key = keys[ranks.index(min(ranks))]
                is_clear = ranks.count(min(ranks)) == 1
                return key if is_clear and self._is_meant(key, entity, name) else None
        return None

    def _is_meant(self, key: CompositeKey, entity: Entity, name: KeyName) -> bool:
        """Whether the shared names are more than two tables that number their rows alike."""
        if name == key.own and (key.entity is entity or is_copy(entity, key.entity)):
            return False
        if key.claim == Claim.NAMED:
            return True
        if any(own.columns.keys() == key.columns.keys() for own in self._keys[entity]):
            return False
        extends_it = self._primary[entity][: len(key.columns)] == list(key.columns)
        is_per_tenant = key.scope <= self.tenancy and key.own.stem not in COMMON_WORDS
        return key.claim == Claim.PART_OF_NAME or extends_it or is_per_tenant


def _rank(key: CompositeKey, referring: Entity) -> tuple[Claim, int, bool]:
    return key.claim, len(key.columns), key.entity.table.namespace != referring.table.namespace


def _primary_names(entity: Entity) -> list[str]:
    names = {column.name: name.whole for column, name in entity.columns()}
    return [names[column] for column in entity.table.primary_key]


def _keys_of(entity: Entity, links: Links) -> Iterator[CompositeKey]:
    table = entity.table
    by_name = {column.name: (column, name) for column, name in entity.columns()}
    keys = [table.primary_key or _guess(entity, links), *table.unique_keys]
    for names in {frozenset(names): names for names in keys if len(names) > 1}.values():
        parts = [by_name[name] for name in names]
        named = [(c, n) for c, n in parts if n.ending and n.stem in ("", *entity.nouns)]
        column, own = (named or parts)[-1]
        columns = {name.whole: column for column, name in parts}
        is_primary = set(names) == set(table.primary_key)
        # The pair in a link table is in other tables too, without being referred to.
        if column.name in links[entity] or len(columns) < len(names):
            continue
        # Another table's date, version or id is its own. In data, any columns may be unique.
        scope = [name for other, name in parts if other is not column]
        if any(family(other) == "date" for other, _ in parts) or not all(
            name.stem not in ("", *COMMON_WORDS) and (is_primary or name.ending) for name in scope
        ):
            continue
        if named:
            if not any(key.column is column for key in entity.keys):  # else it needs no scope
                yield CompositeKey(entity, columns, own, Claim.NAMED)
        elif own.ending and is_part(own.stem, entity):
            yield CompositeKey(entity, columns, own, Claim.PART_OF_NAME)
        elif is_primary:
            yield CompositeKey(entity, columns, own, Claim.DECLARED)


def _guess(entity: Entity, links: Links) -> list[str]:
    """order_lines that start with order_id and line_no are numbered within their order."""
    first = entity.table.columns[0]
    has_key = any(key.claim < Claim.ONLY_KEY for key in entity.keys)
    was_checked = first.has_gaps is not None  # all rows were read, so its keys are known
    if has_key or was_checked or first.name not in links[entity]:
        return []
    for length, name in enumerate(entity.names[:_LONGEST_GUESS], start=1):
        if not name.ending:
            break
        is_last_word = len(name.stem) > 2 and entity.nouns[0].endswith(name.stem)
        if name.ending not in IDENTIFIERS and is_last_word:
            return [column.name for column in entity.table.columns[:length]]
    return []
