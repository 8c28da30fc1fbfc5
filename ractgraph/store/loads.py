"""Loads. They name their schemas and have no edge to them, so they outlast a removal."""

import json

from ractgraph.model.loads import Load
from ractgraph.store.connection import Transaction


def record(tx: Transaction, load: Load) -> None:
    """Of a load that is there already, only `status`, `finished_at` and `tables` change."""
    properties = load.model_dump(mode="json")
    tables = json.dumps(properties.pop("tables"), ensure_ascii=False)
    tx.run("loads/record", load=properties, tables=tables, rows=sum(t.rows for t in load.tables))


def history(tx: Transaction, identity: str | None = None) -> list[Load]:
    """The loads into one database, or into any, oldest first."""
    found = (row["load"] for row in tx.run("loads/history", identity=identity))
    return [Load.model_validate(load | {"tables": json.loads(load["tables"])}) for load in found]


def follow_rename(tx: Transaction, old: str, new: str) -> None:
    tx.run("loads/rename", old=old, new=new)
