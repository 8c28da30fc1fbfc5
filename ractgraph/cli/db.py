"""`ractgraph db`: the local Neo4j."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from ractgraph.cli.output import Json, say, show, show_json

commands = typer.Typer()
db = typer.Typer(help="Start, stop, back up and restore the local Neo4j.", no_args_is_help=True)
commands.add_typer(db, name="db")


@db.command()
def start() -> None:
    """Start the local Neo4j. Other commands do so when they need it."""
    from ractgraph import Settings, server

    endpoint = server.start(Settings())
    show(f"Neo4j is running at {endpoint.uri}. Browser: {endpoint.browser_url}")


@db.command()
def stop() -> None:
    """Stop the local Neo4j. The graph stays on disk."""
    from ractgraph import Settings, server

    show("Neo4j has stopped." if server.stop(Settings()) else "Neo4j was not running.")


@db.command()
def status(as_json: Json = False) -> None:
    """Say which Neo4j is in use and whether it runs."""
    from ractgraph import Settings, server

    found = server.status(Settings())
    if as_json:
        show_json(found)
    elif not found.local:
        state = "answers" if found.running else "does not answer"
        show(f"NEO4J_URI names {found.uri}, which {state}. The local Neo4j is not in use.")
    elif found.running:
        show(f"Neo4j is running at {found.uri}, as process {found.pid}.")
        show(f"Browser: {found.browser_url}")
        show(f"Home: {found.home}")
    else:
        show("Neo4j is stopped. The next command that needs it starts it.")
        show(f"Home: {found.home}")


@db.command()
def env(as_json: Json = False) -> None:
    """Print the address and the password as shell variables, for other tools."""
    from ractgraph import Settings, server

    endpoint = server.locate(Settings())
    variables = {
        "NEO4J_URI": endpoint.uri,
        "NEO4J_USERNAME": endpoint.username,
        "NEO4J_PASSWORD": endpoint.password,
        "NEO4J_BROWSER_URL": endpoint.browser_url,
    }
    if endpoint.database != "neo4j":
        variables["NEO4J_DATABASE"] = endpoint.database
    if as_json:
        show_json(variables)
        return
    for name, value in variables.items():
        show(f"{name}={shlex.quote(value)}")


@db.command()
def backup(
    file: Annotated[
        Path | None, typer.Argument(help="A new file, or a folder. Default: the home's backups.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write the whole graph to one file and print its path. Neo4j pauses briefly."""
    from ractgraph import Settings, server

    written = server.backup(Settings(), file)
    if as_json:
        show_json({"file": written})
    else:
        show(written)


@db.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A file that `db backup` wrote.")],
    as_json: Json = False,
) -> None:
    """Replace the graph with a backup. The present graph is backed up first."""
    from ractgraph import Settings, server

    previous = server.restore(Settings(), file)
    if as_json:
        show_json({"file": file, "previous": previous})
        return
    show(f"Restored {file}.")
    if previous:
        say(f"The graph as it was before is in {previous}")
