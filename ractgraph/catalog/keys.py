"""Listing and correcting foreign keys."""

import shlex
from collections.abc import Sequence

from pydantic import BaseModel

from ractgraph.catalog.corrections import correct_stored, key_decision
from ractgraph.errors import RactgraphError
from ractgraph.model.records import Decision, Verdict, standing
from ractgraph.model.schema import Schema, is_under, make_uid, split_uid
from ractgraph.store import Graph, Transaction, decisions, names
from ractgraph.store import schemas as store


class Key(BaseModel):
    """A foreign key, by the uids of its columns."""

    columns: list[str]
    referenced: list[str]
    inferred: bool = False


def keys(graph: Graph, schema: str) -> list[Key]:
    """The foreign keys of a stored schema: declared, inferred and added."""
    return _keys(graph.read(lambda tx: store.load(tx, schema)))


def add_key(graph: Graph, columns: Sequence[str], referenced: Sequence[str]) -> Key:
    """Declare that these columns reference those, in order."""
    own, other = graph.read(
        lambda tx: [[names.resolve(tx, c, "column").uid for c in s] for s in (columns, referenced)]
    )
    tables = [{tuple(split_uid(uid)[:-1]) for uid in side} for side in (own, other)]
    schemas = {split_uid(uid)[0] for uid in own + other}
    paired = len(set(own)) == len(own) == len(other) and own != other
    if not paired or len(schemas) != 1 or any(len(side) != 1 for side in tables):
        raise RactgraphError(
            "A key goes from columns of one table to as many other columns of one table, "
            "in the same schema."
        )
    return _decide(graph, [Key(columns=own, referenced=other)], "accepted")[0]


def confirm_keys(graph: Graph, name: str, referenced: str | None = None) -> list[Key]:
    """Confirm the inferred keys of a column, a table or a whole schema."""
    return _decide(graph, _select(graph, name, referenced, only_inferred=True), "accepted")


def drop_key(graph: Graph, column: str, referenced: str | None = None) -> Key:
    """Drop a column's key. Name the table or column that it references, if it has several."""
    graph.read(lambda tx: names.resolve(tx, column, "column"))
    found = _select(graph, column, referenced, only_inferred=False)
    if len(found) > 1:
        each = "; ".join(f"{', '.join(k.columns)} to {', '.join(k.referenced)}" for k in found)
        raise RactgraphError(
            f"{column} has several keys: {each}. Name a column that only one of them has, or "
            "what it references as well."
        )
    return _decide(graph, found, "rejected")[0]


def _keys(schema: Schema) -> list[Key]:
    uids, positions = schema.table_uids(), schema.table_positions()
    return [
        Key(
            columns=[f"{uid}.{make_uid(name)}" for name in key.columns],
            referenced=[
                f"{uids[positions[key.ref_namespace, key.ref_table]]}.{make_uid(name)}"
                for name in key.ref_columns
            ],
            inferred=key.inferred,
        )
        for uid, table in zip(uids, schema.tables, strict=True)
        for key in table.foreign_keys
    ]


def _select(graph: Graph, name: str, referenced: str | None, only_inferred: bool) -> list[Key]:
    node = graph.read(lambda tx: names.resolve(tx, name))
    other = graph.read(lambda tx: names.resolve(tx, referenced or make_uid(node.schema)))

    def under(uids: list[str], owner: names.Node) -> bool:
        return any(is_under(uid, owner.uid) for uid in uids)

    found = [
        key
        for key in keys(graph, node.schema)
        if under(key.columns, node) and under(key.referenced, other)
        if key.inferred or not only_inferred
    ]
    if not found:
        what = "inferred key" if only_inferred else "key"
        to = f" to {other.uid}" if referenced else ""
        raise RactgraphError(
            f"{node.uid} has no {what}{to}.", shlex.join(["ractgraph", "keys", "list", node.schema])
        )
    return found


def _decide(graph: Graph, chosen: list[Key], verdict: Verdict) -> list[Key]:
    record_corrections(graph, [key_decision(k.columns, k.referenced, verdict) for k in chosen])
    return [key.model_copy(update={"inferred": False}) for key in chosen]


def record_corrections(graph: Graph, new: list[Decision]) -> None:
    for decision in new:
        decision.by = graph.user

    def write(tx: Transaction) -> None:
        past = decisions.history(tx)
        correct_stored(tx, standing(past), standing(decisions.settle(tx, new, past=past)))

    with graph.writer():
        graph.write(write)
