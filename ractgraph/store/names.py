"""From a uid as someone typed it to the node that they mean."""

from typing import Literal, NamedTuple

from ractgraph.errors import RactgraphError, did_you_mean
from ractgraph.model.schema import make_uid, split_uid
from ractgraph.store.connection import Transaction

Kind = Literal["schema", "table", "column"]


class Node(NamedTuple):
    uid: str
    kind: Kind

    @property
    def schema(self) -> str:
        return split_uid(self.uid)[0]


def existing(tx: Transaction, uids: list[str]) -> dict[str, Kind]:
    """Of these exact uids, the ones that are in the graph."""
    return {row["uid"]: row["kind"] for row in tx.run("schemas/find", uids=uids)}


def resolve(tx: Transaction, typed: str, *kinds: Kind) -> Node:
    """Needless or missing quotes and another letter case are fine where they leave no doubt."""
    parts = split_uid(typed) or [""]
    uid = make_uid(*parts)
    found = existing(tx, [uid])
    what = " or ".join(kinds) or "schema, table or column"
    if not found:
        known = tx.run("schemas/uids", schema=parts[0])[0]["uids"]
        wanted = ".".join(parts).casefold()
        alike = [other for other in known if other.replace('"', "").casefold() == wanted]
        if len(alike) != 1:
            raise RactgraphError(f"There is no {what} {typed}.{did_you_mean(uid, alike or known)}")
        found = existing(tx, alike)
    node = Node(*found.popitem())
    if kinds and node.kind not in kinds:
        raise RactgraphError(f"{node.uid} is a {node.kind}; name a {what}.")
    return node
