"""Commands that finish a mapping: map and coverage."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import ractgraph
from ractgraph.cli.exports import Dialect
from ractgraph.cli.output import Json, show, show_json, show_table
from ractgraph.cli.session import connect
from ractgraph.errors import RactgraphError

if TYPE_CHECKING:
    from ractgraph.transform.coverage import Coverage

commands = typer.Typer()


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
    dialect: Dialect = None,
    as_json: Json = False,
) -> None:
    """List required columns unfilled, source columns dropped, conflicts and open questions."""
    with connect() as graph:
        from ractgraph.model.answers import DEFAULT_DIALECT

        found = ractgraph.coverage(graph, source, target, dialect=dialect or DEFAULT_DIALECT)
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
