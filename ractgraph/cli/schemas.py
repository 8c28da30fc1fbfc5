"""Commands that read schemas and keep them in the graph."""

from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument

import ractgraph
from ractgraph.cli.flags import WithPanels, expand, reading
from ractgraph.cli.output import Json, say, show, show_json, show_table
from ractgraph.cli.session import Yes, asking, connect

if TYPE_CHECKING:
    from ractgraph.model.changes import Changes
    from ractgraph.model.schema import Schema
    from ractgraph.sources import ReadOptions

commands = typer.Typer()

Sources = Annotated[list[str], Argument(help="Files, folders or a database URL: one schema.")]
_LISTED = 20


@commands.command(cls=WithPanels)
@expand(read=reading)
def inspect(sources: Sources, read: "ReadOptions", as_json: Json = False) -> None:
    """Show the schema that is read from sources. Needs no Neo4j."""
    schema = _described(ractgraph.read_schema(*sources, options=read))
    if as_json:
        return show_json(schema)
    show(f"{schema['name']}: {len(schema['tables'])} tables")
    for table in schema["tables"]:
        show()
        show(": ".join(filter(None, (table["name"], table["description"]))))
        show_table(
            ("Column", "Type", "Key", "Samples", "Description"),
            [
                (c["name"], c["type"], _keys(table, c["name"]), _samples(c), c["description"])
                for c in table["columns"]
            ],
        )
    if any(c["masked"] == "other" for table in schema["tables"] for c in table["columns"]):
        say("Values not known to be harmless are shown as shapes. `--allow COLUMN` shows them.")
    return None


def _described(schema: "Schema") -> dict[str, Any]:
    """Tables go by their labels, and profiles are left out."""
    labels, positions = schema.table_labels(), schema.table_positions()
    tables = [
        table.model_dump(exclude={"namespace": True, "columns": {"__all__": {"profile"}}})
        | {
            "name": label,
            "foreign_keys": [
                key.model_dump(exclude={"ref_namespace"})
                | {"ref_table": labels[positions[key.ref_namespace, key.ref_table]]}
                for key in table.foreign_keys
            ],
        }
        for label, table in zip(labels, schema.tables, strict=True)
    ]
    return {"name": schema.name, "tables": tables}


def _keys(table: dict[str, Any], column: str) -> str:
    keys = [("primary", table["primary_key_inferred"])] if column in table["primary_key"] else []
    keys += [
        (f"-> {key['ref_table']}.{referenced}", key["inferred"])
        for key in table["foreign_keys"]
        for name, referenced in zip(key["columns"], key["ref_columns"], strict=True)
        if name == column
    ]
    return ", ".join(f"{key} (inferred)" if inferred else key for key, inferred in keys)


def _samples(column: dict[str, Any]) -> str:
    masked = {None: "", "other": "(masked) "}.get(
        column["masked"], f"(masked: {column['masked']}) "
    )
    values = ", ".join(column["samples"][:3])
    return masked + (values if len(values) <= 45 else values[:42] + "...")


@commands.command(cls=WithPanels)
@expand(read=reading)
def ingest(
    name: str, sources: Sources, read: "ReadOptions", yes: Yes = False, as_json: Json = False
) -> None:
    """Load one schema into the graph, or update it."""
    with connect() as graph:
        changes = asking(
            lambda y: ractgraph.ingest(graph, name, *sources, options=read, yes=y), yes
        )
    if as_json:
        return show_json(changes)
    for line in describe_changes(changes):
        show(line)
    return None


def describe_changes(changes: "Changes") -> list[str]:
    size = f"{changes.name}: {changes.tables:,} tables, {changes.columns:,} columns"
    if changes.inferred_keys:
        size += f", {changes.inferred_keys:,} inferred keys (see `ractgraph keys list`)"
    if changes.first:
        return [f"Loaded {size}."]
    moved = [f"{old} -> {new}" for old, new in changes.moved.items()]
    lists = {"added": changes.added, "removed": changes.removed, "changed": changes.changed}
    lines = []
    for verb, uids in (lists | {"renamed": moved}).items():
        lines += [f"  {verb} {uid}" for uid in uids[:_LISTED]]
        if len(uids) > _LISTED:
            lines.append(f"  {verb} {len(uids) - _LISTED:,} more")
    return [f"Updated {size}." if lines else f"Read {size}; no definition has changed.", *lines]


@commands.command()
def schemas(as_json: Json = False) -> None:
    """List the schemas in the graph."""
    with connect() as graph:
        stored, waiting = ractgraph.schemas(graph), ractgraph.orphaned_decisions(graph)
    if as_json:
        show_json(stored)
    else:
        rows = [(s.name, s.tables, s.columns, s.origin) for s in stored]
        show_table(("Schema", "Tables", "Columns", "Origin"), rows)
    if waiting:
        say("These decisions wait for a name that has gone; `ractgraph rename` carries them over:")
        for decision in waiting[:_LISTED]:
            say(f"  {decision.verdict}: {decision.source_uid}, {decision.target_uid}")
        if len(waiting) > _LISTED:
            say(f"  and {len(waiting) - _LISTED:,} more; `ractgraph export decisions` has all")


@commands.command()
def remove(name: str, yes: Yes = False) -> None:
    """Remove a schema and its results. Its decisions are kept."""
    with connect() as graph:
        asking(lambda y: ractgraph.remove(graph, name, yes=y), yes)
    say(f"Removed {name}.")


@commands.command()
def rename(
    old: str,
    new: str,
    swap: Annotated[bool, typer.Option("--swap", help="The two have traded names.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Carry the decisions on a column or table to its new name, or rename a schema."""
    with connect() as graph:
        moved = asking(lambda y: ractgraph.rename(graph, old, new, swap=swap, yes=y), yes)
    if as_json:
        show_json(moved)
    else:
        show(f"Carried {len(moved)} decisions from {old} to {new}{' and back' * swap}.")
