"""Commands that run the Cypher library."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

import ractgraph
from ractgraph.cli.output import Json, printable, say, show, show_json, show_table
from ractgraph.cli.session import connect, import_graph_quickly
from ractgraph.errors import RactgraphError

if TYPE_CHECKING:
    from ractgraph.review.lineage import Lineage

commands = typer.Typer()


@commands.command()
def query(
    name: Annotated[str | None, Argument(help="None: list the queries.")] = None,
    param: Annotated[list[str] | None, Option("--param", "-p", help="NAME=VALUE")] = None,
    cypher: Annotated[bool, Option("--cypher", help="Print the query; don't run it.")] = False,
    favourites: Annotated[
        Path | None,
        Option("--favourites", "--favorites", help="Write them all to this zip, for Browser."),
    ] = None,
    as_json: Json = False,
) -> None:
    """List or run the queries of the Cypher library."""
    import_graph_quickly()
    if favourites:
        return _write_favourites(favourites)
    if name is None:
        return _list(as_json)
    if cypher:
        from ractgraph.store.library import library_query

        for line in library_query(name).cypher.splitlines():
            show(line)
        return None
    parameters = dict(map(_parameter, param or ()))
    with connect() as graph:
        rows = ractgraph.query(graph, name, **parameters)
    if as_json:
        return show_json(rows)
    if not rows:
        return say("No rows.")
    return show_table(list(rows[0]), [[_cell(value) for value in row.values()] for row in rows])


def _parameter(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise RactgraphError(f"--param {text} has no value. Write it as NAME=VALUE.")
    return name.strip().removeprefix("$"), value


def _cell(value: Any) -> str:
    if isinstance(value, dict):
        return "{from} -{type}-> {to}".format_map(value)
    if isinstance(value, list):
        return ", ".join(map(_cell, value))
    return printable(value)


def _list(as_json: bool) -> None:
    entries = list(ractgraph.library().values())
    if as_json:
        return show_json(entries)
    rows = [
        (e.name, " ".join(p.name if p.required else f"[{p.name}]" for p in e.parameters), e.title)
        for e in entries
    ]
    return show_table(("Query", "Parameters", "Title"), rows)


def _write_favourites(file: Path) -> None:
    if file.suffix.lower() != ".zip":
        raise RactgraphError(f"Browser imports favourites from a zip; {file} must end in .zip.")
    with connect() as graph:
        ractgraph.write_favourites(graph, file)
    say(f"Wrote {file}. Drop it on Browser's window, then open the star in the sidebar.")


@commands.command()
def lineage(column: str, as_json: Json = False) -> None:
    """Show where else a column's data lives."""
    with connect() as graph:
        tree = ractgraph.lineage_of(graph, column)
    if as_json:
        return show_json(tree)
    show(tree.column)
    for line in _branches(tree, ""):
        show(line)
    if not tree.children:
        say("No key or match leads from it.")
    return None


def _branches(node: "Lineage", indent: str) -> Iterator[str]:
    for child in node.children:
        last = child is node.children[-1]
        score = "" if child.score is None else f" {child.score:.2f}"
        remark = {"declared": "", "accepted": "  (accepted)"}.get(
            child.status or "", f"  (unreviewed: {child.status}{score})"
        )
        yield f"{indent}{'└──' if last else '├──'} {child.link} {child.column}{remark}"
        yield from _branches(child, indent + ("    " if last else "│   "))
