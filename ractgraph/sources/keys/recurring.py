"""Finds the home of a key's name that recurs across tables and names none of them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from ractgraph.model.schema import Column
from ractgraph.sources.keys.evidence import can_reference, uniqueness
from ractgraph.sources.keys.identity import Claim, Entity, Key
from ractgraph.sources.keys.names import (
    IDENTIFIERS,
    OTHER_SYSTEMS,
    KeyName,
    abbreviates,
    holds_records,
)
from ractgraph.sources.keys.targets import Links

_FEWEST_HOLDERS = 4  # where nothing in the name points at a table
_LONGEST_ABBREVIATION = 3  # longer ones are often words of their own
_INITIAL_ID = re.compile(r"[a-oq-z]id")  # pid is as often a parent's id


def link_recurring_names(entities: list[Entity], links: Links) -> None:
    """Point each such column at the one table that the name can be at home in, if there is one."""
    first_word, count = Counter(e.words[0] for e in entities).most_common(1)[0]
    prefix = first_word if count > len(entities) / 2 else ""  # forum_users, forum_threads
    for holders in _homeless(entities, links):
        if home := _home(holders, prefix):
            home.entity.keys.append(home)
            for other in holders:
                fits = can_reference(other.column, home.entity.table, home.column)
                if fits and other.entity is not home.entity:
                    links[other.entity][other.column.name] = home


def _homeless(entities: list[Entity], links: Links) -> Iterator[list[Key]]:
    """For each identifier that no table accounts for, the columns so called in one namespace."""
    taken = {noun + ending for e in entities for noun in e.nouns for ending in IDENTIFIERS}
    holders: dict[tuple[str | None, str], list[Key]] = defaultdict(list)
    for entity in entities:
        taken.update(key.name.whole for key in entity.keys if key.claim != Claim.BORROWED)
        for column, name in entity.columns():
            if column.name in links[entity]:
                taken.add(name.whole)
            elif _is_identifier(name):
                key = Key(entity, column, name, Claim.ONLY_KEY)
                holders[entity.table.namespace, name.whole].append(key)
    return (keys for (_, name), keys in holders.items() if name not in taken and len(keys) > 1)


def _home(holders: list[Key], prefix: str) -> Key | None:
    """The table that the name abbreviates, or else the only one that has no other identifier."""
    if homes := [key for key in holders if _abbreviates_its_table(key, prefix)]:
        home = min(homes, key=lambda key: len(key.entity.nouns[0]))
        home.claim = Claim.ABBREVIATED
        noun = home.entity.nouns[0]  # threadsread is about threads, and no rival for tid
        is_clear = all(k is home or k.entity.nouns[0][:-1].startswith(noun) for k in homes)
    elif homes := [key for key in holders if sum(map(_is_identifier, key.entity.names)) == 1]:
        home = homes[0]
        is_clear = len(homes) == 1 and len(holders) >= _FEWEST_HOLDERS and _lists_things(home)
    else:
        return None
    return home if is_clear and _may_identify(home.entity, home.column) else None


def _is_identifier(name: KeyName) -> bool:
    """Of a thing: a rowguid or an external_id means something else in each table."""
    if not name.stem or name.words[-1] == "row" or name.words[0] in OTHER_SYSTEMS:
        return False
    return name.ending in IDENTIFIERS or bool(_INITIAL_ID.fullmatch(name.whole))


def _lists_things(key: Key) -> bool:
    """As members and stock_package_types do. account_balances are only about things."""
    words, name = key.entity.words, key.name
    is_plain = len(words) == 1 or any(noun.endswith(name.stem) for noun in key.entity.nouns)
    return bool(name.ending) and is_plain and not holds_records(words)


def _abbreviates_its_table(key: Key, prefix: str) -> bool:
    """As in threads.tid and warehouses.wh_id, or after a qualifying letter in accounts.bacc_id."""
    *before, noun = key.entity.words
    stem = key.name.stem
    if before not in ([], [prefix]):
        return False
    if not key.name.ending:
        return stem[0] == noun[0] and key.column is key.entity.table.columns[0]
    if len(stem) <= _LONGEST_ABBREVIATION:
        # Where the letters fit a later word too, as inv does in importinvoices, they mean that one.
        return [i for i in range(len(noun)) if abbreviates(stem, noun[i:])] == [0]
    return noun.startswith(stem[1:])


def _may_identify(entity: Entity, column: Column) -> bool:
    """Not beside another key: settings(id, tenant_id) is no list of tenants. A row_id is no key."""
    own = [key.column.name for key in entity.keys if key.claim != Claim.BORROWED]
    others = {*own, *entity.table.primary_key} - {column.name}
    only_rows = all(name.lower() in ("row_id", "rowid") for name in others)
    return only_rows and uniqueness(column) in (None, 1)
