"""Commands that finish a mapping: export, import, coverage and map."""

from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

import ractgraph
from ractgraph.cli.output import Json, say, show, show_json, show_table
from ractgraph.cli.session import connect
from ractgraph.errors import RactgraphError

if TYPE_CHECKING:
    from ractgraph.transform.coverage import Coverage

commands = typer.Typer()

Kind = Literal["matches", "candidates", "tables", "sql", "dbt", "decisions", "report"]
Source = Annotated[str | None, Option(help="The schema that is mapped from.")]
Target = Annotated[str | None, Option(help="The schema that is mapped into.")]
Dialect = Annotated[str | None, Option(help="postgres (default), duckdb, mysql, tsql, oracle, ...")]

# What each kind counts, and the options that it takes.
_KINDS = {
    "matches": ("matches", {"as_json", "samples"}),
    "candidates": ("candidates", {"as_json"}),
    "tables": ("table predictions", {"as_json"}),
    "decisions": ("decisions", set()),
    "sql": ("SELECT statements", {"dialect", "fold_case"}),
    "dbt": ("models", {"dialect", "fold_case"}),
    "report": ("pairs of schemas", {"samples"}),
}


@commands.command()
def export(
    kind: Kind,
    out: Annotated[
        Path | None, Option(help="A file; for dbt, a folder. Default: standard output.")
    ] = None,
    source: Source = None,
    target: Target = None,
    dialect: Dialect = None,
    fold_case: Annotated[
        bool, Option("--fold-case", help="sql, dbt: the tables were created without quotes.")
    ] = False,
    samples: Annotated[
        bool, Option("--samples", help="report, .xlsx: include sample values.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Write results to a file.

    matches, candidates and tables go to .csv or .json, and matches also to .xlsx for review.
    decisions is JSON Lines, and report is HTML.
    """
    counted, taken = _KINDS[kind]
    given: dict[str, Any] = {"dialect": dialect, "fold_case": fold_case, "samples": samples}
    given["as_json"] = as_json and kind != "decisions"
    options = {name: value for name, value in given.items() if value}
    for name in options.keys() - taken:
        flag = name.removeprefix("as_").replace("_", "-")
        raise RactgraphError(f"`export {kind}` has no use for --{flag}. Leave it out.")
    if kind == "dbt" and out is None:
        raise RactgraphError("dbt models need a folder: name one with --out.")
    with connect() as graph:
        write = getattr(ractgraph, f"export_{kind}")
        count = write(graph, out, source, target, **options)
    if out:
        say(f"Wrote {out} ({counted}: {count:,}).")


@commands.command("import")
def import_(
    file: Annotated[
        Path, Argument(help="A reviewed .xlsx, a mapping as CSV, or a .jsonl history.")
    ],
    source: Source = None,
    target: Target = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Let the file win over other decisions.")
    ] = False,
    encoding: Annotated[str | None, Option(help="The text encoding; else it is detected.")] = None,
    as_json: Json = False,
) -> None:
    """Record the decisions in a file."""
    with connect() as graph:
        result = ractgraph.import_decisions(
            graph, file, source, target, overwrite=overwrite, encoding=encoding
        )
    if as_json:
        show_json(result)
    else:
        verdicts = sorted(decision.verdict for decision in result.recorded)
        kinds = ", ".join(f"{len(list(same)):,} {verdict}" for verdict, same in groupby(verdicts))
        show(f"Recorded: {kinds or 'nothing'}.")
        passed = {"recorded before": result.already_known} | result.skipped
        if rows := ", ".join(f"{count:,} {why}" for why, count in passed.items() if count):
            show(f"Passed over: {rows}.")
    for refusal in result.refused:
        say(f"Refused {refusal}")
    if result.refused:
        raise typer.Exit(1)


@commands.command("map")
def map_(
    column: Annotated[str, Argument(help="The target column to fill.")],
    source: Annotated[str, Option(help="The schema that is mapped from.")],
    expr: Annotated[str | None, Option(help="SQL over the source's table.column names.")] = None,
    via: Annotated[
        list[str] | None, Option(help="A foreign key column that the join must follow.")
    ] = None,
    none: Annotated[bool, Option("--none", help="Leave the column NULL.")] = False,
    clear: Annotated[bool, Option("--clear", help="Take the earlier answer back.")] = False,
    dialect: Dialect = None,
    note: Annotated[str | None, Option(help="Why, for the history.")] = None,
    as_json: Json = False,
) -> None:
    """Answer an open question of the SQL export."""
    with connect() as graph:
        from ractgraph.model.answers import DEFAULT_DIALECT

        decision = ractgraph.map_column(
            graph,
            column,
            source,
            expr=expr,
            via=via or (),
            none=none,
            clear=clear,
            dialect=dialect or DEFAULT_DIALECT,
            note=note,
        )
    if as_json:
        show_json(decision)
    else:
        show(f"{'Cleared' if clear else 'Recorded'} how {source} fills {decision.target_uid}.")


@commands.command()
def coverage(
    source: str,
    target: str,
    strict: Annotated[bool, Option("--strict", help="Exit with 1 if anything is listed.")] = False,
    as_json: Json = False,
) -> None:
    """List required columns unfilled, source columns dropped, conflicts and open questions."""
    with connect() as graph:
        found = ractgraph.coverage(graph, source, target)
    if as_json:
        show_json(found)
    else:
        _show_coverage(found)
    if strict and not found.complete:
        raise RactgraphError(f"The mapping of {source} to {target} has the gaps listed above.")


def _show_coverage(found: "Coverage") -> None:
    show(
        f"{found.source} fills {found.filled:,} of the {found.target_columns:,} columns of "
        f"{found.target}, {found.unreviewed:,} of them by unreviewed matches."
    )
    lists = {
        "Required target columns unfilled": found.required_unfilled,
        "Source columns dropped": found.dropped,
    }
    for title, uids in lists.items():
        show()
        show(f"{title}: {len(uids):,}")
        for uid in uids:
            show(f"  {uid}")
    show()
    show(f"Conflicts: {len(found.conflicts):,}")
    if found.conflicts:
        rows = [(c.source_uid, c.target_uid, c.kind, c.text) for c in found.conflicts]
        show_table(("Source", "Target", "Kind", "Why"), rows)
    show()
    show(f"Open questions: {len(found.questions):,}")
    for question in found.questions:
        show(f"  {question.uid}: {question.text}")
        for command in question.commands:
            show(f"    {command}")
