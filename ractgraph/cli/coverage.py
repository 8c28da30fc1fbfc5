"""`ractgraph coverage`."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

import ractgraph
from ractgraph.cli.exports import AcceptedOnly, Dialect
from ractgraph.cli.output import Json, show, show_advice, show_json, some
from ractgraph.cli.session import connect
from ractgraph.errors import RactgraphError

if TYPE_CHECKING:
    from ractgraph.transform.coverage import Coverage, TableCoverage
    from ractgraph.transform.fills import Conflict

commands = typer.Typer()

_MOST_ALIKE = 3  # conflicts of one cause that are listed one by one


@commands.command()
def coverage(
    source: str,
    target: str,
    strict: Annotated[bool, Option("--strict", help="Exit with 1 if anything is listed.")] = False,
    dialect: Dialect = None,
    accepted_only: AcceptedOnly = False,
    as_json: Json = False,
) -> None:
    """List the gaps of a mapping by table, first those that block a load."""
    with connect() as graph:
        from ractgraph.model.answers import DEFAULT_DIALECT

        found = ractgraph.coverage(
            graph, source, target, dialect=dialect or DEFAULT_DIALECT, accepted_only=accepted_only
        )
    if as_json:
        show_json(found)
    else:
        _show_coverage(found)
    if strict and not found.complete:
        raise RactgraphError(f"The mapping of {source} to {target} has the gaps listed above.")


def _show_coverage(found: "Coverage") -> None:
    from ractgraph.transform.commands import command

    show(
        f"{found.source} fills {found.filled:,} of the {found.target_columns:,} columns of "
        f"{found.target}, {found.unreviewed:,} of them by unreviewed matches."
    )
    show(
        f"Open questions: {len(found.questions):,}. "
        f"Required target columns unfilled: {len(found.required_unfilled):,}. "
        f"Conflicts: {len(found.conflicts):,}. Source columns dropped: {len(found.dropped):,}."
    )
    alike: dict[str, list[Conflict]] = {}
    for each in found.conflicts:
        alike.setdefault(each.text, []).append(each)
    common = {text: own for text, own in alike.items() if len(own) > _MOST_ALIKE}
    empty = []
    for table in found.tables:
        conflicts = [each for each in table.conflicts if each.text not in common]
        if table.blocks_load or table.questions or conflicts:
            _show_table(table, conflicts, found.source)
        elif table.required_unfilled:
            empty.append(table.table)
    for text, own in common.items():
        show()
        show(f"To check in {len(own):,} columns ({own[0].kind}): {text}.")
        show_advice(", ".join(each.target_uid for each in own), own[0].commands)
    if empty:
        show()
        show(f"Tables with required columns that get no rows: {len(empty):,}. To leave them out:")
        show(f"    {command('map', *empty, '--source', found.source, '--none')}")
    if found.dropped:
        _show_dropped(found)


def _show_table(table: "TableCoverage", conflicts: "list[Conflict]", source: str) -> None:
    from ractgraph.transform.commands import Scope

    origins = f" from {', '.join(table.rows_from)}" if table.rows_from else ""
    show()
    show(f"{table.table}{origins}: {'BLOCKS A LOAD' if table.blocks_load else 'to check'}")
    asked = {uid for question in table.questions for uid in (question.uid, *question.also)}
    for question in table.questions:
        also = f" The same goes for {some(question.also)}." if question.also else ""
        show_advice(f"{question.uid}: {question.text}{also}", question.commands)
    if table.rows_from and (unfilled := [u for u in table.required_unfilled if u not in asked]):
        text = f"Required and unfilled: {', '.join(unfilled)}. Accept a match, or give a value:"
        show_advice(text, [Scope(source).map(unfilled[0], "--expr", "VALUE")])
    for each in conflicts:
        origin = f" from {each.source_uid}" if each.source_uid else ""
        show_advice(f"{each.target_uid}{origin} ({each.kind}): {each.text}.", each.commands)


def _show_dropped(found: "Coverage") -> None:
    from ractgraph.model.schema import make_uid, split_uid
    from ractgraph.transform.commands import command

    tables: dict[str, list[str]] = {}
    for *table, name in map(split_uid, found.dropped):
        tables.setdefault(make_uid(*table), []).append(name)
    show()
    show("Source columns that nothing reads:")
    whole = set(found.dropped_tables)
    for uid, names in tables.items():
        if uid not in whole:
            show(f"  {uid}: {', '.join(names)}")
    if whole:
        show(f"  All of {', '.join(found.dropped_tables)}")
    show("To leave a column, or the rest of a table, behind:")
    show(f"    {command('no-match', next(iter(tables)), found.target)}")
