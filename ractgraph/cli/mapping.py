"""`ractgraph map`."""

from typing import Annotated

import typer
from typer import Argument, Option

import ractgraph
from ractgraph.cli.exports import Dialect
from ractgraph.cli.output import Json, show, show_json, some
from ractgraph.cli.session import connect

commands = typer.Typer()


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
        show(f"{'Cleared' if clear else 'Recorded'} how {source} fills {some(uids)}.")
