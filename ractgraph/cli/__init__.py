"""The command line: parse, call the Python API, print."""

import logging
import sys

import typer

from ractgraph.cli import (
    browse,
    coverage,
    db,
    exports,
    importing,
    keys,
    library,
    loading,
    mapping,
    matching,
    review,
    schemas,
)
from ractgraph.cli.output import say
from ractgraph.errors import RactgraphError

app = typer.Typer(
    help="Match the columns of database schemas, review the matches in Neo4j, and load the rows.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for module in (
    *(matching, schemas, keys, browse, review, library),
    *(exports, importing, mapping, coverage, loading, db),
):
    app.add_typer(module.commands)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        say(prefix + record.getMessage())


def main() -> None:
    logger = logging.getLogger("ractgraph")
    logger.setLevel(logging.INFO)
    logger.handlers = [_Messages()]
    logger.propagate = False
    try:
        app(prog_name="ractgraph")
    except (RactgraphError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(1)
