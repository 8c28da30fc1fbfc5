"""Commands that turn results into files."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from ractgraph.cli.output import Json, say
from ractgraph.cli.session import connect

commands = typer.Typer()


@commands.command()
def export(
    kind: Literal["matches", "candidates", "tables", "decisions"],
    out: Annotated[Path | None, Option(help="Default: standard output.")] = None,
    source: Annotated[str | None, Option(help="The schema to map from.")] = None,
    target: Annotated[str | None, Option(help="The schema to map into.")] = None,
    as_json: Json = False,
) -> None:
    """Write results to a file."""
    from ractgraph.export import lists

    with connect() as graph:
        if kind == "decisions":
            count = lists.export_decisions(graph, out, source, target)
        else:
            count = getattr(lists, f"export_{kind}")(graph, out, source, target, as_json=as_json)
    if out:
        say(f"Wrote {count:,} rows to {out}.")
