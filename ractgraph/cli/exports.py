"""`ractgraph export`: a command for each kind of file."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

import ractgraph
from ractgraph.cli.output import Json, say
from ractgraph.cli.session import connect

commands = typer.Typer()
export = typer.Typer(help="Write results to a file.", no_args_is_help=True)
commands.add_typer(export, name="export")

Source = Annotated[str | None, Option(help="The schema that is mapped from.")]
Target = Annotated[str | None, Option(help="The schema that is mapped into.")]
Dialect = Annotated[str | None, Option(help="postgres (default), duckdb, mysql, tsql, oracle, ...")]
FoldCase = Annotated[
    bool, Option("--fold-case", help="Spell names as for tables that were created without quotes.")
]
AcceptedOnly = Annotated[bool, Option("--accepted-only", help="Leave suggested matches out.")]


def _out(what: str) -> Any:
    return Option(help=f"{what} Default: standard output.")


@export.command()
def matches(
    out: Annotated[Path | None, _out("A .csv, a .json, or an .xlsx to review in.")] = None,
    source: Source = None,
    target: Target = None,
    samples: Annotated[bool, Option("--samples", help="Put sample values in an .xlsx.")] = False,
    as_json: Json = False,
) -> None:
    """Each suggested or accepted match, once.

    Fill in the decision column of an .xlsx, and `ractgraph import` records it.
    """
    _write("matches", "matches", out, source, target, samples=samples, as_json=as_json)


@export.command()
def candidates(
    out: Annotated[Path | None, _out("A .csv or a .json.")] = None,
    source: Source = None,
    target: Target = None,
    as_json: Json = False,
) -> None:
    """Every source column's best candidates, with their scores and ranks."""
    _write("candidates", "candidates", out, source, target, as_json=as_json)


@export.command()
def tables(
    out: Annotated[Path | None, _out("A .csv or a .json.")] = None,
    source: Source = None,
    target: Target = None,
    as_json: Json = False,
) -> None:
    """The tables in which each source column's match most likely lies."""
    _write("tables", "table predictions", out, source, target, as_json=as_json)


@export.command()
def decisions(
    out: Annotated[Path | None, _out("A .jsonl.")] = None,
    source: Source = None,
    target: Target = None,
    as_json: Annotated[bool, Option("--json", help="Changes nothing: this is JSON Lines.")] = False,
) -> None:
    """The whole history of decisions, as JSON Lines.

    `ractgraph import` adds it to the graph of another server.
    """
    _write("decisions", "decisions", out, source, target)


@export.command()
def mapping(
    out: Annotated[Path | None, _out("A .yaml.")] = None,
    source: Source = None,
    target: Target = None,
) -> None:
    """The whole mapping as YAML, to read, edit and keep in git.

    `ractgraph import` applies what you change in it.
    """
    _write("mapping", "tables", out, source, target)


@export.command()
def sql(
    out: Annotated[Path | None, _out("A .sql.")] = None,
    source: Source = None,
    target: Target = None,
    dialect: Dialect = None,
    fold_case: FoldCase = False,
    insert: Annotated[
        bool, Option("--insert", help="Write a script that loads, within one database.")
    ] = False,
    accepted_only: AcceptedOnly = False,
    source_namespace: Annotated[str | None, Option(help="Where the source's tables lie.")] = None,
    target_namespace: Annotated[str | None, Option(help="Where the target's tables lie.")] = None,
) -> None:
    """A SELECT for each target table, with its joins and casts, or a script that loads them.

    Comments mark what is unreviewed, in conflict or still open. `ractgraph map` answers those.
    """
    _write(
        "sql", "tables" if insert else "SELECT statements", out, source, target, dialect=dialect,
        fold_case=fold_case, insert=insert, accepted_only=accepted_only,
        source_namespace=source_namespace, target_namespace=target_namespace,
    )  # fmt: skip


@export.command()
def dbt(
    out: Annotated[Path, Option(help="A folder under your dbt project's models.")],
    source: Source = None,
    target: Target = None,
    dialect: Dialect = None,
    fold_case: FoldCase = False,
    accepted_only: AcceptedOnly = False,
) -> None:
    """A dbt model for each target table, and their schema.yml."""
    flags = {"dialect": dialect, "fold_case": fold_case, "accepted_only": accepted_only}
    _write("dbt", "models", out, source, target, **flags)


@export.command()
def report(
    out: Annotated[Path | None, _out("An .html.")] = None,
    source: Source = None,
    target: Target = None,
    samples: Annotated[bool, Option("--samples", help="Show sample values.")] = False,
    dialect: Dialect = None,
    accepted_only: AcceptedOnly = False,
) -> None:
    """One HTML page with the aligned tables, the matches and the gaps."""
    flags = {"samples": samples, "dialect": dialect, "accepted_only": accepted_only}
    _write("report", "pairs of schemas", out, source, target, **flags)


def _write(
    kind: str, counted: str, out: Path | None, source: str | None, target: str | None, **flags: Any
) -> None:
    given = {name: value for name, value in flags.items() if value}
    with connect() as graph:
        write: Callable[..., int] = getattr(ractgraph, f"export_{kind}")
        count = write(graph, out, source, target, **given)
    if out:
        say(f"Wrote {out} ({counted}: {count:,}).")
