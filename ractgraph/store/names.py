"""From a uid as someone typed it to the node that they mean."""

from fnmatch import fnmatchcase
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


def is_pattern(tx: Transaction, typed: str) -> bool:
    """A name that holds a `*` or a `?` means itself, where it is there."""
    return bool({*"*?"} & {*typed}) and not existing(tx, [make_uid(*split_uid(typed) or [""])])


def expand(tx: Transaction, pattern: str) -> list[Node]:
    """The tables or columns that fit `crm.audit_*` or `crm.*.fax`, part by part and in any case."""
    schema, *wanted = (part.casefold().replace("[", "[[]") for part in split_uid(pattern))
    known = tx.run("schemas/uids", schema=split_uid(pattern)[0])[0]["uids"]
    fitting = [
        uid
        for uid in known
        if len(parts := split_uid(uid.casefold())) == len(wanted) + 1 > 1
        and fnmatchcase(parts[0], schema)
        and all(map(fnmatchcase, parts[1:], wanted))
    ]
    if not fitting:
        raise RactgraphError(
            f"No table or column fits {pattern}. Start with a schema's name, as in crm.*.fax."
        )
    return sorted(Node(*each) for each in existing(tx, fitting).items())
