"""The `import` command."""

from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import ractgraph
from ractgraph.cli.exports import Source, Target
from ractgraph.cli.output import Json, say, show, show_json
from ractgraph.cli.session import connect

commands = typer.Typer()

_MOST_LISTED = 30


@commands.command("import")
def import_(
    file: Annotated[
        Path, Argument(help="A reviewed .xlsx, a mapping as YAML or CSV, or a .jsonl history.")
    ],
    source: Source = None,
    target: Target = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Let the file win over other decisions.")
    ] = False,
    encoding: Annotated[str | None, Option(help="The text encoding; else it is detected.")] = None,
    ignore: Annotated[
        list[str] | None, Option(help="The heading of a column that holds no decisions.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Record the decisions in a file."""
    with connect() as graph:
        result = ractgraph.import_decisions(
            graph, file, source, target, overwrite=overwrite, encoding=encoding, ignore=ignore or ()
        )
    if as_json:
        show_json(result)
    else:
        verdicts = sorted(decision.verdict for decision in result.recorded)
        kinds = ", ".join(f"{len(list(same)):,} {verdict}" for verdict, same in groupby(verdicts))
        show(f"Recorded: {kinds or 'nothing'}.")
        is_edited = file.suffix.lower() in (".yaml", ".yml")
        for d in result.recorded[:_MOST_LISTED] if is_edited else ():
            what = "rule" if d.topic == "map" else "pair" if d.topic == "match" else "key"
            show(f"  {d.verdict} {what}: {d.source_uid} ~ {d.target_uid}")
        if is_edited and len(result.recorded) > _MOST_LISTED:
            show("  and more, which `ractgraph decisions --history` lists")
        passed = {"recorded before": result.already_known} | result.skipped
        if rows := ", ".join(f"{count:,} {why}" for why, count in passed.items() if count):
            show(f"Passed over: {rows}.")
        if result.ignored:
            show(f"Ignored the columns: {', '.join(result.ignored)}.")
    for refusal in result.refused:
        say(f"Refused {refusal}")
    if result.refused:
        raise typer.Exit(1)
