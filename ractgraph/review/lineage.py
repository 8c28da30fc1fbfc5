"""Where else a column's data lives, as a tree."""

import logging
from dataclasses import dataclass, field
from typing import Any

from ractgraph.store import Graph, Transaction, names

log = logging.getLogger(__name__)


@dataclass
class Lineage:
    """A column, how it was reached from the one above it, and the columns reached from it."""

    column: str
    link: str | None = None  # matches, references or referenced by; None at the root
    status: str | None = None  # of this hop: accepted, suggested, declared or inferred
    score: float | None = None
    reviewed: bool = True  # every hop from the root is accepted or declared
    complete: bool = True  # false at the root of a tree that was cut
    children: list["Lineage"] = field(default_factory=list)


def lineage_of(graph: Graph, column: str) -> Lineage:
    """Follows keys and `same` matches for up to four hops, to each column by one shortest path."""

    def read(tx: Transaction) -> tuple[str, list[Any]]:
        uid = names.resolve(tx, column, "column").uid
        return uid, tx.run("library/lineage", column=uid)

    uid, rows = graph.read(read)
    root = Lineage(uid)
    nodes = {root.column: root}
    for row in rows:
        node = Lineage(row["column"], row["link"], row["status"], row["score"], row["reviewed"])
        nodes[node.column] = node
        nodes[row["from"]].children.append(node)
        root.complete &= row["complete"]
    if not root.complete:
        log.warning(
            "This lineage is cut to 100 columns at each depth, matches first. "
            "`ractgraph query impact` lists all that depends on a table."
        )
    return root
