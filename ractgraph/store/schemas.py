"""Schemas into the graph and out of it."""

import json
from collections import defaultdict
from collections.abc import Container
from typing import Any

from pydantic import BaseModel, Field

from ractgraph.errors import RactgraphError, did_you_mean
from ractgraph.model.changes import Changes
from ractgraph.model.schema import Schema, Table, make_uid
from ractgraph.store.connection import Transaction

Row = dict[str, Any]
_TABLES_PER_BATCH = 500


class StoredSchema(BaseModel):
    name: str
    origin: str
    tables: int
    columns: int
    ingested: str
    read_options: str | None = Field(default=None, exclude=True)


def stored(tx: Transaction) -> dict[str, StoredSchema]:
    return {row["name"]: StoredSchema(**row) for row in tx.run("schemas/list")}


def require(
    tx: Transaction, *names: str | None, also: Container[str] = ()
) -> dict[str, StoredSchema]:
    """`stored`, or an error if one of the names is neither there nor in `also`."""
    found = stored(tx)
    for name in names:
        if name is not None and name not in found and name not in also:
            raise unknown(tx, name)
    return found


def find(tx: Transaction, name: str) -> Schema | None:
    rows = tx.run("schemas/load", uid=make_uid(name))
    if not rows:
        return None
    tables = [_table(row["properties"], row["columns"], row["keys"]) for row in rows]
    return in_stored_order(Schema(name=name, origin=rows[0]["origin"], tables=tables))


def load(tx: Transaction, name: str) -> Schema:
    schema = find(tx, name)
    if schema is None:
        raise unknown(tx, name)
    return schema


def last_origin(tx: Transaction, name: str) -> str:
    """That of the schema of this name, or of a removed one whose decisions were kept."""
    rows = tx.run("schemas/origin", uid=make_uid(name))
    return str(rows[0]["origin"]) if rows else ""


def keep_origin(tx: Transaction, schema: Schema) -> None:
    tx.run("schemas/keep_origin", uid=make_uid(schema.name), origin=schema.origin)


def readable(tx: Transaction, name: str) -> set[tuple[str, str]]:
    """The tables and names of the columns whose samples are values, not shapes."""
    return {(row["table"], row["column"]) for row in tx.run("schemas/readable", uid=make_uid(name))}


def unknown(tx: Transaction, name: str) -> RactgraphError:
    hint = did_you_mean(name, stored(tx))
    return RactgraphError(
        f"There is no schema {name}.{hint}", None if hint else "ractgraph schemas"
    )


def in_stored_order(schema: Schema) -> Schema:
    """Edges have no order, so keys are sorted: a schema then equals its stored self."""
    for table in schema.tables:
        distinct = {repr(key): key for key in table.foreign_keys}
        table.foreign_keys = [distinct[text] for text in sorted(distinct)]
    return schema


def _table(properties: Row, columns: list[Row], keys: list[Row]) -> Table:
    for column in columns:
        column["profile"] = json.loads(column["profile"] or "null")
    primary = sorted((c["pk_position"], c["name"]) for c in columns if c["pk_position"])
    return Table.model_validate(
        properties
        | {
            "columns": columns,
            "primary_key": [name for _, name in primary],
            "unique_keys": json.loads(properties["unique_keys"] or "[]"),
            "foreign_keys": keys,
            "checks": properties["checks"] or [],
        }
    )


def write(
    tx: Transaction, old: Schema | None, new: Schema, changes: Changes, read_options: str | None
) -> None:
    """Update the nodes in place, so that what users have added to them stays."""
    uid = make_uid(new.name)
    moved = changes.moved | ({make_uid(old.name): uid} if old and old.name != new.name else {})
    old_references, new_references = _references(old) if old else {}, _references(new)
    dropped = [
        row
        for (source, target, key), row in old_references.items()
        if (moved.get(source, source), moved.get(target, target), key) not in new_references
    ]
    tx.batched("schemas/drop_references", dropped)
    tx.batched("schemas/drop_nodes", changes.removed)
    if moved:
        tx.run("schemas/move", rows=list(moved.items()))
    tx.run(
        "schemas/write_schema", uid=uid, name=new.name, origin=new.origin, read_options=read_options
    )
    old_rows, added = _table_rows(old) if old else {}, set(changes.added)
    created: list[Row] = []
    updated: list[Row] = []
    for table, row in _table_rows(new).items():
        if table in added:
            created.append(row)
        elif row != old_rows.get(table):
            updated.append(row)
    tx.batched("schemas/create_tables", created, _TABLES_PER_BATCH, schema=uid)
    tx.batched("schemas/write_tables", updated, _TABLES_PER_BATCH, schema=uid)
    tx.batched("schemas/write_references", list(new_references.values()))


def drop(tx: Transaction, schema: Schema) -> None:
    uids = [*schema.column_uids(), *schema.table_uids(), make_uid(schema.name)]
    tx.batched("schemas/drop_nodes", uids)


def _table_rows(schema: Schema) -> dict[str, Row]:
    rows = {}
    named = zip(schema.tables, schema.table_uids(), schema.table_labels(), strict=True)
    for position, (table, uid, label) in enumerate(named, 1):
        primary = {name: place for place, name in enumerate(table.primary_key, 1)}
        shared = {"schema": schema.name, "table": label}
        rows[uid] = {
            "table": shared
            | table.model_dump(exclude={"columns", "primary_key", "foreign_keys"})
            | {
                "uid": uid,
                "position": position,
                "unique_keys": json.dumps(table.unique_keys) if table.unique_keys else None,
                "checks": table.checks or None,
            },
            "columns": [
                shared
                | column.model_dump(exclude={"profile"})
                | {
                    "uid": f"{uid}.{make_uid(column.name)}",
                    "position": place,
                    "pk_position": primary.get(column.name),
                    "profile": column.profile and column.profile.model_dump_json(),
                }
                for place, column in enumerate(table.columns, 1)
            ],
        }
    return rows


def _references(schema: Schema) -> dict[tuple[str, str, str | None], Row]:
    """The REFERENCES edges, between columns and between tables, by their ends and key."""
    uids, positions = schema.table_uids(), schema.table_positions()
    edges: dict[tuple[str, str, str | None], Row] = {}
    for table, source in zip(schema.tables, uids, strict=True):
        by_target: dict[str, dict[str, bool]] = defaultdict(dict)
        for key in table.foreign_keys:
            target = uids[positions[key.ref_namespace, key.ref_table]]
            own, other = (", ".join(map(make_uid, c)) for c in (key.columns, key.ref_columns))
            name = f"({own}) -> {target.removeprefix(make_uid(schema.name) + '.')}({other})"
            by_target[target][name] = key.inferred
            for place, (a, b) in enumerate(zip(key.columns, key.ref_columns, strict=True), 1):
                ends = f"{source}.{make_uid(a)}", f"{target}.{make_uid(b)}"
                edges[*ends, name] = {"key": name, "position": place, "inferred": key.inferred}
        for target, keys in by_target.items():
            edges[source, target, None] = {"keys": list(keys), "inferred": all(keys.values())}
    return {
        identity: {"source": identity[0], "target": identity[1], "properties": properties}
        for identity, properties in edges.items()
    }
