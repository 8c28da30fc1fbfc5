"""Commands that show results: in Browser, and in words."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import ractgraph
from ractgraph.cli.output import Json, show, show_json, show_table
from ractgraph.cli.session import connect

if TYPE_CHECKING:
    from ractgraph.store import Graph

commands = typer.Typer()

NoOpen = Annotated[bool, Option("--no-open", help="Only print the link.")]


@commands.command()
def browse(
    name: Annotated[str | None, Argument(help="A column, table or schema to centre on.")] = None,
    no_open: NoOpen = False,
    as_json: Json = False,
) -> None:
    """Open Neo4j Browser on a picture of the matches."""
    with connect() as graph:
        if as_json:
            show_json(ractgraph.browse(graph, name))
        else:
            open_browser(graph, name, launch=not no_open, tell=show)


def open_browser(
    graph: "Graph", name: str | None, launch: bool, tell: Callable[[str], None]
) -> None:
    page = ractgraph.browse(graph, name)
    tell("Open this link, paste the password, and press the blue Run arrow.")
    tell(f"Link: {page.link}")
    tell(f"Password: {page.password or 'the one in NEO4J_PASSWORD'}")
    if launch and sys.stdout.isatty():
        typer.launch(page.link)


@commands.command()
def explain(
    column: str,
    other: Annotated[str | None, Argument(help="None: its best in each other schema.")] = None,
    as_json: Json = False,
) -> None:
    """Say why two columns match, or don't."""
    with connect() as graph:
        explanations = ractgraph.explain(graph, column, other)
    if as_json:
        return show_json(explanations)
    for found in explanations:
        show(f"{found.source_uid}  ~  {found.target_uid}")
        for sentence in found.summary:
            show(sentence)
        if found.evidence:
            show()
            rows = [(f"{part.weight:+.2f}", part.name, part.words) for part in found.evidence]
            show_table(("Weight", "Evidence", "In words"), rows)
        show()
    return None
