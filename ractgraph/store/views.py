"""Views: one shortest join path for each ordered pair of tables."""

from collections.abc import Iterable
from uuid import uuid4

from ractgraph.errors import RactgraphError
from ractgraph.model.changes import compare
from ractgraph.model.choices import Direction
from ractgraph.model.schema import Schema, make_uid
from ractgraph.store import queries, schemas
from ractgraph.store.connection import Transaction
from ractgraph.store.graph import Graph

MAX_VIEWS = 500_000

# `directed` runs from the referenced table to the referencing one, against the arrow.
_ARROWS = {"directed": ("<-", "-"), "inverse": ("-", "->"), "undirected": ("-", "-")}


def views(tx: Transaction, name: str, direction: Direction, depth: int) -> list[tuple[int, ...]]:
    """Each view as the positions of its tables. Depth counts tables, so 2 is one join."""
    left, right = _ARROWS[direction]
    pattern = {"left": left, "right": right, "bound": max(1, depth - 1)}
    parameters = {"schema": make_uid(name), "depth": depth, "most": MAX_VIEWS + 1}
    rows = tx.run_text(queries.text("schemas/views") % pattern, parameters)
    if len(rows) > MAX_VIEWS:
        raise RactgraphError(
            f"Schema {name} has over {MAX_VIEWS:,} {direction} views at depth {depth}. "
            "Lower --depth, or use --direction directed."
        )
    return sorted(tuple(position - 1 for position in row["view"]) for row in rows)


def trial_views(
    graph: Graph, unstored: Iterable[Schema], direction: Direction = "directed", depth: int = 2
) -> dict[str, list[tuple[int, ...]]]:
    """The views of schemas that are not in the graph, which stays as it was."""
    found = {}
    with graph.trial() as tx:
        for schema in unstored:
            reserved = schema.model_copy(update={"name": f"#trial {uuid4()}"})
            schemas.write(tx, None, reserved, compare(None, reserved), None)
            found[schema.name] = views(tx, reserved.name, direction, depth)
    return found
