"""Listing and declaring primary and unique keys. The SQL joins only on these."""

import shlex
from collections.abc import Sequence

from pydantic import BaseModel

from ractgraph.catalog.keys import record_corrections
from ractgraph.errors import RactgraphError
from ractgraph.model.answers import UniqueAnswer
from ractgraph.model.records import Decision, Verdict
from ractgraph.model.schema import Table, make_uid, split_uid
from ractgraph.store import Graph, names
from ractgraph.store import schemas as store


class UniqueKey(BaseModel):
    """The uids of columns in which no two rows agree."""

    columns: list[str]
    primary: bool = False
    inferred: bool = False  # a guess that nothing enforces, and that nobody has checked


def unique_keys(graph: Graph, schema: str) -> list[UniqueKey]:
    """The primary and unique keys of a stored schema."""
    stored = graph.read(lambda tx: store.load(tx, schema))
    tables = zip(stored.table_uids(), stored.tables, strict=True)
    return [key for uid, table in tables for key in _keys(uid, table)]


def add_unique_key(graph: Graph, columns: str | Sequence[str], primary: bool = False) -> UniqueKey:
    """Declare that no two rows agree in these columns, or that they are the table's primary key."""
    uids, known = _find(graph, columns)
    key = UniqueKey(columns=uids, primary=primary)
    if known and known.primary and not known.inferred and not primary:
        key = known  # saying less takes nothing back
    return _decide(graph, key, "accepted")


def drop_unique_key(graph: Graph, columns: str | Sequence[str]) -> UniqueKey:
    """Declare that the primary or unique key on these columns does not hold."""
    uids, known = _find(graph, columns)
    if known is None:
        raise RactgraphError(
            f"There is no primary or unique key on {', '.join(uids)}.",
            shlex.join(["ractgraph", "keys", "list", split_uid(uids[0])[0], "--unique"]),
        )
    return _decide(graph, known, "rejected")


def _keys(uid: str, table: Table) -> list[UniqueKey]:
    certain = [*table.unique_keys, *([column.name] for column in table.columns if column.unique)]
    others = [key for key in certain if set(key) != set(table.primary_key)]
    is_guess = table.primary_key_inferred and others == certain
    return [
        UniqueKey(
            columns=[f"{uid}.{make_uid(name)}" for name in key],
            primary=key is table.primary_key,
            inferred=key is table.primary_key and is_guess,
        )
        for key in (table.primary_key, *others)
        if key
    ]


def _find(graph: Graph, columns: str | Sequence[str]) -> tuple[list[str], UniqueKey | None]:
    typed = [columns] if isinstance(columns, str) else columns
    uids = graph.read(lambda tx: [names.resolve(tx, name, "column").uid for name in typed])
    if len({tuple(split_uid(uid)[:-1]) for uid in uids}) != 1 or len(set(uids)) < len(uids):
        raise RactgraphError("A primary or unique key has columns of one table, each once.")
    known = unique_keys(graph, split_uid(uids[0])[0])
    return uids, next((key for key in known if set(key.columns) == set(uids)), None)


def _decide(graph: Graph, key: UniqueKey, verdict: Verdict) -> UniqueKey:
    table = make_uid(*split_uid(key.columns[0])[:-1])
    answer = UniqueAnswer(columns=[split_uid(uid)[-1] for uid in key.columns], primary=key.primary)
    decision = Decision(
        topic="unique", source_uid=table, target_uid=table, verdict=verdict, answer=answer
    )
    record_corrections(graph, [decision])
    return key
