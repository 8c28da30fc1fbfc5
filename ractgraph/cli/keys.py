"""The `keys` commands."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import ractgraph
from ractgraph.cli.output import Json, show_json, show_table
from ractgraph.cli.session import connect

if TYPE_CHECKING:
    from ractgraph.catalog.keys import Key
    from ractgraph.catalog.unique_keys import UniqueKey

commands = typer.Typer()
keys = typer.Typer(help="List and correct foreign, primary and unique keys.", no_args_is_help=True)
commands.add_typer(keys, name="keys")

Referenced = Annotated[str | None, Argument(help="Only the key to this table or column.")]
KeyColumns = Annotated[list[str], Argument(help="The key's columns, all of one table.")]


def _show(found: list["Key"], state: str | None, as_json: bool) -> None:
    if as_json:
        return show_json(found)
    rows = [
        (", ".join(k.columns), ", ".join(k.referenced), state or ("inferred" if k.inferred else ""))
        for k in found
    ]
    return show_table(("Columns", "Reference", "State"), rows)


def _show_unique(found: list["UniqueKey"], state: str | None, as_json: bool) -> None:
    if as_json:
        return show_json(found)
    rows = [
        (
            ", ".join(key.columns),
            "primary" if key.primary else "unique",
            state or ("inferred" if key.inferred else ""),
        )
        for key in found
    ]
    return show_table(("Columns", "Key", "State"), rows)


@keys.command("list")
def list_(
    schema: str,
    unique: Annotated[bool, Option("--unique", help="List primary and unique keys.")] = False,
    as_json: Json = False,
) -> None:
    """List a schema's foreign keys."""
    with connect() as graph:
        if unique:
            _show_unique(ractgraph.unique_keys(graph, schema), None, as_json)
        else:
            _show(ractgraph.keys(graph, schema), None, as_json)


@keys.command()
def add(
    columns: Annotated[
        list[str], Argument(help="COLUMN REFERENCED, and further pairs for a composite key.")
    ],
    as_json: Json = False,
) -> None:
    """Declare a foreign key."""
    with connect() as graph:
        _show([ractgraph.add_key(graph, columns[::2], columns[1::2])], "added", as_json)


@keys.command()
def confirm(name: str, referenced: Referenced = None, as_json: Json = False) -> None:
    """Confirm the inferred keys of a column, a table or a schema."""
    with connect() as graph:
        _show(ractgraph.confirm_keys(graph, name, referenced), "confirmed", as_json)


@keys.command()
def drop(column: str, referenced: Referenced = None, as_json: Json = False) -> None:
    """Drop a column's foreign key."""
    with connect() as graph:
        _show([ractgraph.drop_key(graph, column, referenced)], "dropped", as_json)


@keys.command()
def primary(columns: KeyColumns, as_json: Json = False) -> None:
    """Declare a table's primary key."""
    with connect() as graph:
        _show_unique([ractgraph.add_unique_key(graph, columns, primary=True)], "added", as_json)


@keys.command()
def unique(
    columns: KeyColumns,
    drop: Annotated[bool, Option("--drop", help="Declare that they may agree after all.")] = False,
    as_json: Json = False,
) -> None:
    """Declare that no two rows agree in these columns, so that the SQL may join on them."""
    change = ractgraph.drop_unique_key if drop else ractgraph.add_unique_key
    with connect() as graph:
        _show_unique([change(graph, columns)], "dropped" if drop else "added", as_json)
