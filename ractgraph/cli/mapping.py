"""Commands that finish a mapping: map and coverage."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import ractgraph
from ractgraph.cli.exports import AcceptedOnly, Dialect
from ractgraph.cli.output import Json, show, show_advice, show_json
from ractgraph.cli.session import connect
from ractgraph.errors import RactgraphError

if TYPE_CHECKING:
    from ractgraph.transform.coverage import Coverage, TableCoverage

commands = typer.Typer()

_MOST_NAMED = 5


@commands.command("map")
def map_(
    targets: Annotated[
        list[str], Argument(help="Columns or tables of the target. --none takes patterns too.")
    ],
    source: Annotated[str, Option(help="The schema that is mapped from.")],
    expr: Annotated[str | None, Option(help="SQL over the source's table.column names.")] = None,
    via: Annotated[
        list[str] | None, Option(help="A foreign key column that the join must follow.")
    ] = None,
    value: Annotated[list[str] | None, Option(help="FROM=TO, one pair of a value map.")] = None,
    otherwise: Annotated[str | None, Option(help="For any value that the map lacks.")] = None,
    orphans: Annotated[
        str | None, Option(help="drop or null: for rows whose parent is not loaded.")
    ] = None,
    new_keys: Annotated[
        bool, Option("--new-keys", help="Number the rows past those in the target.")
    ] = False,
    where: Annotated[str | None, Option(help="The condition for a table's rows.")] = None,
    distinct: Annotated[
        bool, Option("--distinct", help="A table's equal rows count once.")
    ] = False,
    from_table: Annotated[
        str | None, Option("--from", help="Which source table, where several give rows.")
    ] = None,
    none: Annotated[bool, Option("--none", help="Don't fill the column or table.")] = False,
    clear: Annotated[bool, Option("--clear", help="Take the earlier answer back.")] = False,
    dialect: Dialect = None,
    note: Annotated[str | None, Option(help="Why, for the history.")] = None,
    as_json: Json = False,
) -> None:
    """Say how a target column is filled, or which rows a target table gets."""
    with connect() as graph:
        from ractgraph.model.answers import DEFAULT_DIALECT
        from ractgraph.transform.answers import answer_of
        from ractgraph.transform.value_maps import read_pairs

        said = answer_of(
            expr=expr, via=via or (), values=read_pairs(value or ()), otherwise=otherwise,
            orphans=orphans and orphans.lower(), new_keys=new_keys, where=where, distinct=distinct,
            none=none, dialect=dialect or DEFAULT_DIALECT,
        )  # fmt: skip
        decisions = ractgraph.map_targets(
            graph, targets, source, said, clear=clear, from_table=from_table, note=note
        )
    uids = list(dict.fromkeys(decision.target_uid for decision in decisions))
    if as_json:
        is_one = len(uids) == 1 and not {*"*?"} & {*targets[0]} - {*uids[0]}
        show_json(decisions[0] if is_one else decisions)
    else:
        show(f"{'Cleared' if clear else 'Recorded'} how {source} fills {_some(uids)}.")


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
    empty = []
    for table in found.tables:
        if table.blocks_load or table.questions or table.conflicts:
            _show_table(table, found.source)
        elif table.required_unfilled:
            empty.append(table.table)
    if empty:
        show()
        show(f"Tables with required columns that get no rows: {len(empty):,}. To leave them out:")
        show(f"    {command('map', *empty, '--source', found.source, '--none')}")
    if found.dropped:
        _show_dropped(found)


def _show_table(table: "TableCoverage", source: str) -> None:
    from ractgraph.transform.commands import Scope

    origins = f" from {', '.join(table.rows_from)}" if table.rows_from else ""
    show()
    show(f"{table.table}{origins}: {'BLOCKS A LOAD' if table.blocks_load else 'to check'}")
    asked = {uid for question in table.questions for uid in (question.uid, *question.also)}
    for question in table.questions:
        also = f" The same goes for {_some(question.also)}." if question.also else ""
        show_advice(f"{question.uid}: {question.text}{also}", question.commands)
    if table.rows_from and (unfilled := [u for u in table.required_unfilled if u not in asked]):
        text = f"Required and unfilled: {', '.join(unfilled)}. Accept a match, or give a value:"
        show_advice(text, [Scope(source).map(unfilled[0], "--expr", "VALUE")])
    for each in table.conflicts:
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


def _some(uids: list[str]) -> str:
    more = f" and {len(uids) - _MOST_NAMED:,} more" if len(uids) > _MOST_NAMED else ""
    return ", ".join(uids[:_MOST_NAMED]) + more
