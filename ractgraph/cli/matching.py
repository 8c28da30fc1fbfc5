"""Commands that run a method."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import ractgraph
from ractgraph.cli.browse import NoOpen, open_browser
from ractgraph.cli.flags import WithPanels, expand, matching, reading
from ractgraph.cli.output import Json, say, show_json, show_table
from ractgraph.cli.schemas import describe_changes
from ractgraph.cli.session import Yes, asking, connect

if TYPE_CHECKING:
    from ractgraph.runs.pipeline import MatchResult
    from ractgraph.settings import Settings
    from ractgraph.sources import ReadOptions

commands = typer.Typer()

_LISTED = 500


@commands.command()
def demo(no_open: NoOpen = False, as_json: Json = False) -> None:
    """Match three example schemas, and open the result in Browser."""
    with connect() as graph:
        result = ractgraph.demo(graph)
        _report(result, as_json)
        open_browser(graph, result.run.schemas[0], launch=not no_open, tell=say)


@commands.command(cls=WithPanels)
@expand(settings=matching, read=reading)
def match(
    settings: "Settings",
    read: "ReadOptions",
    inputs: Annotated[
        list[str] | None,
        Argument(help="Stored schemas, sources or NAME=SOURCE. None: every stored schema."),
    ] = None,
    target: Annotated[str | None, Option(help="Match the others into this schema only.")] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Match two or more schemas, and write the result to the graph."""
    with connect(settings) as graph:
        result = asking(
            lambda y: ractgraph.match(graph, *(inputs or ()), target=target, read=read, yes=y), yes
        )
    _report(result, as_json)


def _report(result: "MatchResult", as_json: bool) -> None:
    for changes in result.ingested:
        for line in describe_changes(changes):
            say(line)
    if as_json:
        return show_json(result)
    listed = sorted(result.matches[:_LISTED], key=lambda m: (m.source_schema, m.target_schema))
    show_table(
        ("Source", "Target", "Score", "Kind", "Status"),
        [(m.source_uid, m.target_uid, m.score, m.kind, m.status) for m in listed],
    )
    summary = f"{len(result.matches):,} matches by the method {result.run.method}."
    if len(result.matches) > _LISTED:
        summary += f" These are the best {_LISTED}; `ractgraph export matches` gives all."
    return say(summary + (" Nothing had changed since the last run." if result.reused else ""))


@commands.command(cls=WithPanels)
@expand(settings=matching)
def train(
    settings: "Settings",
    names: Annotated[list[str] | None, Argument(help="None: every stored schema.")] = None,
    as_json: Json = False,
) -> None:
    """Train the column-to-table model, and write PREDICTED_TABLE."""
    with connect(settings) as graph:
        run = ractgraph.train(graph, *(names or ()))
    if as_json:
        show_json(run)
    else:
        say(f"Trained on {', '.join(run.schemas)}; wrote {run.edges:,} table predictions.")


@commands.command("eval", cls=WithPanels)
@expand(settings=matching)
def evaluate(
    scenario: Annotated[Path, Argument(help="A folder of dictionaries with matches.csv.")],
    settings: "Settings",
    seeds: Annotated[int, Option(min=1, help="How many seeds to average over.")] = 1,
    as_json: Json = False,
) -> None:
    """Score a method against a labelled scenario. The graph stays as it was."""
    with connect(settings) as graph:
        found = ractgraph.evaluate(graph, scenario, seeds=seeds)
    if as_json:
        return show_json(found)
    rows = [
        (name, mean, found.deviation[name], *(part.get(name) for part in found.by_kind.values()))
        for name, mean in found.mean.items()
    ]
    return show_table(("Metric", "Mean", "Deviation", *map(str.title, found.by_kind)), rows)


@commands.command()
def worker(scheduler: Annotated[str | None, Option(help="A Dask cluster to use.")] = None) -> None:
    """Stay warm, and rematch whenever a schema or a decision changes. Ctrl-C stops it."""
    with connect(matching(scheduler=scheduler)) as graph, suppress(KeyboardInterrupt):
        for result in ractgraph.watch(graph):
            say(f"Rematched {', '.join(result.run.schemas)}: {len(result.matches):,} matches.")
