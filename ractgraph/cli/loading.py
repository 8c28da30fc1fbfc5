"""Commands that run a mapping on real rows: check and load."""

import os
import sys
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

import ractgraph
from ractgraph.cli.flags import reading
from ractgraph.cli.output import Json, say, show, show_advice, show_json, show_table
from ractgraph.cli.session import connect

if TYPE_CHECKING:
    from ractgraph.loading.report import CheckReport

commands = typer.Typer()

From = Annotated[
    list[str] | None,
    Option("--from", help="A URL, a file or a folder with the rows. Default: the schema's origin."),
]
Allow = Annotated[
    list[str] | None, Option(help="Show the values of source columns like 'orders.state'.")
]
Encoding = Annotated[str | None, Option(help="The text encoding; else it is detected.")]
Timeout = Annotated[
    float | None,
    Option(help="Seconds to wait for a connection or a lock. [default: 30]", min=0.001),
]
_OWNER_ONLY = 0o077  # for the files that DuckDB spills, though their folder is closed too
_INTO = "A PostgreSQL or MySQL URL, or a SQLite or DuckDB file."


@commands.command()
def check(
    source: str,
    target: str,
    rows_from: From = None,
    into: Annotated[str | None, Option(help=f"{_INTO} Default: an empty target.")] = None,
    suggested: Annotated[bool, Option("--suggested", help="Use suggested matches too.")] = False,
    allow: Allow = None,
    encoding: Encoding = None,
    timeout: Timeout = None,
    as_json: Json = False,
) -> None:
    """Run the mapping on all rows, and list what would stop a load. It writes nothing."""
    with connect() as graph:
        os.umask(_OWNER_ONLY)
        options = reading(allow=allow, encoding=encoding, timeout=timeout)
        report = ractgraph.check(
            graph, source, target, rows_from, into, suggested=suggested, options=options
        )
    (show_json if as_json else _show_report)(report)
    raise typer.Exit(int(not report.ok))


@commands.command()
def load(
    source: str,
    target: str,
    into: Annotated[str, Option(help=_INTO)],
    rows_from: From = None,
    yes: Annotated[bool, Option("--yes", "-y", help="Don't ask before writing.")] = False,
    again: Annotated[bool, Option("--again", help="Load though an earlier load did.")] = False,
    allow: Allow = None,
    encoding: Encoding = None,
    timeout: Timeout = None,
    as_json: Json = False,
) -> None:
    """Check, and then write all rows into the target in one transaction."""

    def confirm(report: "CheckReport") -> bool:
        if not as_json:
            _show_report(report)
            sys.stdout.flush()
        question = f"Add {_rows(report)} to {report.database}?"
        return not yes and sys.stdin.isatty() and typer.confirm(question, abort=True, err=True)

    with connect() as graph:
        os.umask(_OWNER_ONLY)
        options = reading(allow=allow, encoding=encoding, timeout=timeout)
        try:
            report = ractgraph.load(
                graph, source, target, rows_from, into,
                yes=yes, again=again, confirm=confirm, options=options,
            )  # fmt: skip
        except ractgraph.LoadRefused as refused:
            (show_json if as_json else _show_report)(refused.report)
            say("Error: Nothing was written. Settle the findings first.")
            raise typer.Exit(1) from None
    if as_json:
        show_json(report)
    else:
        show(f"Loaded {_rows(report)} into {report.database}.")


def _show_report(report: "CheckReport") -> None:
    show_table(
        ("Target table", "From", "Rows in", "Filtered", "Out"),
        [
            (
                t.table,
                ", ".join(t.rows_from),
                *(f"{n:,}" for n in (t.rows_in, t.filtered, t.rows_out)),
            )
            for t in report.tables
        ],
    )
    for note in report.notes:
        show(f"Note: {note}")
    show()
    show(f"Findings: {len(report.findings):,}")
    for each in report.findings:
        rows = "" if each.count is None else f", {_count(each.count, 'row')}"
        examples = f" Such as {', '.join(each.examples)}." if each.examples else ""
        subject = ", ".join(each.columns) or each.table
        show_advice(f"{subject} ({each.kind}{rows}): {each.text}{examples}", each.commands)
    if any("<" in example for each in report.findings for example in each.examples):
        show("A value in < > is masked. --allow TABLE.COLUMN shows those of a source column.")


def _rows(report: "CheckReport") -> str:
    rows = sum(table.rows_out for table in report.tables)
    return f"{_count(rows, 'row')} in {_count(len(report.tables), 'table')}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
