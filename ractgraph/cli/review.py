"""Commands that record and list decisions."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import ractgraph
from ractgraph.cli.output import Json, printable, say, show, show_json, show_table
from ractgraph.cli.session import connect
from ractgraph.errors import RactgraphError

if TYPE_CHECKING:
    from ractgraph.model.records import Verdict

commands = typer.Typer()

First = Annotated[str, Argument(help="A column or a table.")]
Second = Annotated[str, Argument(help="A column or a table of another schema.")]
Note = Annotated[str | None, Option(help="Why; kept with the decision.")]

_SAID = {
    "accepted": "Accepted {} ~ {}",
    "rejected": "Rejected {} ~ {}",
    "no_match": "{} has no match in {}",
    "cleared": "Cleared the decision on {} and {}",
}


def _decide(
    a: str | list[str], b: str, verdict: "Verdict", note: str | None, as_json: bool
) -> None:
    with connect() as graph:
        step = ractgraph.decide(graph, a, b, verdict, note, via="cli")
    if as_json:
        return show_json(step.recorded if step.is_of_many else step.recorded[0])
    if step.is_of_many:
        said = "Recorded" if verdict == "no_match" else "Cleared"
        passed = f" Passed over {step.passed_over:,} with an accepted match."
        count = f"{len(step.recorded):,} column{'s' * (len(step.recorded) != 1)}"
        return show(f"{said} no match in {b} for {count}.{passed * bool(step.passed_over)}")
    for decision in step.recorded:
        line = _SAID[decision.verdict].format(decision.source_uid, decision.target_uid)
        earlier = step.replaced.get(decision.subject)
        if earlier and earlier.verdict not in ("cleared", decision.verdict):
            line += f" (was {earlier.verdict}, by {earlier.by})"
        show(line)
    return None


@commands.command()
def accept(a: First, b: Second, note: Note = None, as_json: Json = False) -> None:
    """Record that two columns or tables match."""
    _decide(a, b, "accepted", note, as_json)


@commands.command()
def reject(a: First, b: Second, note: Note = None, as_json: Json = False) -> None:
    """Record that two columns or tables don't match."""
    _decide(a, b, "rejected", note, as_json)


@commands.command()
def no_match(
    columns: Annotated[list[str], Argument(help="Columns, tables, or patterns like 'shop.tmp_*'.")],
    schema: str,
    note: Note = None,
    as_json: Json = False,
) -> None:
    """Record that columns have no match in a schema."""
    _decide(columns, schema, "no_match", note, as_json)


@commands.command()
def clear(
    a: Annotated[list[str], Argument(help="A column or a table, or all that no-match takes.")],
    b: Annotated[str, Argument(help="A column, a table or, after no-match, a schema.")],
    note: Note = None,
    as_json: Json = False,
) -> None:
    """Take a decision back."""
    _decide(a, b, "cleared", note, as_json)


@commands.command()
def decisions(
    source: Annotated[str | None, Option(help="Only those on this schema.")] = None,
    target: Annotated[str | None, Option(help="Only those on this schema too.")] = None,
    history: Annotated[bool, Option("--history", help="Overruled and cleared ones too.")] = False,
    as_json: Json = False,
) -> None:
    """List the decisions that stand."""
    with connect() as graph:
        found = ractgraph.list_decisions(graph, source, target, history)
    if as_json:
        return show_json(found)
    if not found:
        return say("There are no decisions. `ractgraph review` asks for some.")
    rows = [
        (
            d.verdict if d.topic == "match" else f"{d.topic} {d.verdict}",
            *(d.source_uid, d.target_uid, d.by),
            d.at and f"{d.at.astimezone():%Y-%m-%d %H:%M}",
            *(d.via, d.note),
        )
        for d in found
    ]
    return show_table(("Verdict", "A", "B", "By", "At", "Via", "Note"), rows)


@commands.command()
def review(
    source: Annotated[str | None, Option(help="Only this schema's pairs, on the left.")] = None,
    target: Annotated[str | None, Option(help="Only this schema's pairs, on the right.")] = None,
    suggested: Annotated[
        bool, Option("--suggested", help="Don't ask about columns that have no suggestion.")
    ] = False,
) -> None:
    """Decide on matches with the keyboard, most informative first."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise RactgraphError(
            "`review` needs a terminal. In a script, use `ractgraph query review_queue`, "
            "`accept` and `reject`."
        )
    with connect() as graph:
        from ractgraph.review.screen import ReviewScreen

        queue = ractgraph.ReviewQueue(graph, source, target, suggested)
        if queue.card is None:
            return say("Nothing is left to review.")
        screen = ReviewScreen(queue, printable)
        screen.run(mouse=False)  # so that a name can be selected and copied
    if queue.recorded:
        answers = f"{queue.recorded} answer{'s' * (queue.recorded > 1)}"
        say(f"Stored {answers}. `ractgraph match` learns from them.")
    raise typer.Exit(screen.return_code or 0)
