"""The one edge between two columns, as decisions and the current run would have it.

MATCHES is the answer. DISMISSED keeps a rejected pair, or a suggestion that a wider decision rules
out, with all its properties, so that undoing the decision brings it back.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ractgraph.model.records import Decision
from ractgraph.model.rules import Rulings, scopes
from ractgraph.model.schema import make_uid
from ractgraph.store.connection import Transaction

Pair = tuple[str, str]
Properties = dict[str, Any]

_BY_A_PERSON = {"score": 1.0, "method": "review", "relation": "same"}
# These move to the Decision, or the next status set by hand would be recorded under them.
_SIGNATURE = ("by", "note")


def known_status(status: object) -> str | None:
    word = str(status).strip().lower()
    return word if word in ("suggested", "accepted", "rejected") else None


@dataclass
class Edge:
    id: str | None
    type: str
    source: str
    target: str
    properties: Properties

    @property
    def status(self) -> str | None:
        return known_status(self.properties.get("status"))

    @property
    def is_signed(self) -> bool:
        return not self.properties.keys().isdisjoint(_SIGNATURE)


def _wanted(
    edge: Edge, rulings: Rulings, suggestion: Properties | None, current_runs: set[str]
) -> tuple[str, Properties] | None:
    verdict = rulings.verdict(edge.source, edge.target)
    if verdict == "accepted":
        # It keeps the score that the person saw: a later run takes the pair as given.
        shape = {k: v for k, v in (suggestion or {}).items() if k in ("relation", "part", "path")}
        properties = _BY_A_PERSON | shape | edge.properties
        kind = "MATCHES"
    else:
        # A pair that only a rejection put here must not turn into a suggestion when that is undone.
        origin = {"method": "review"} if verdict else {}
        properties = origin | edge.properties | (suggestion or {})
        ours = not edge.id or "run" in properties or properties.get("method") == "review"
        if verdict is None and ours and properties.get("run") not in current_runs:
            return None
        kind = "DISMISSED" if rulings.ruling_out(edge.source, edge.target) else "MATCHES"
    status = verdict or "suggested"
    return kind, _settled(properties, status)


def _settled(properties: Properties, status: str) -> Properties:
    kept = {k: v for k, v in properties.items() if v is not None and k not in _SIGNATURE}
    return kept | {"status": status, "settled": status}


def reconcile(
    tx: Transaction,
    edges: list[Edge],
    scope: set[str],
    decisions: list[Decision],
    suggestions: Mapping[Pair, Properties],
    overruled: set[frozenset[str]],
) -> None:
    """`edges` are all those under `scope`, locked. An unknown status stays unless `overruled`."""
    rulings = Rulings(decisions)
    current_runs: dict[frozenset[str], set[str]] = defaultdict(set)
    for row in tx.run("runs/current"):
        schemas = frozenset((make_uid(row["source"]), make_uid(row["target"])))
        current_runs[schemas].add(row["run"]["id"])

    by_pair: dict[frozenset[str], list[Edge]] = defaultdict(list)
    for edge in sorted(edges, key=lambda edge: "run" not in edge.properties):
        by_pair[frozenset((edge.source, edge.target))].append(edge)
    decided = [
        (d.source_uid, d.target_uid)
        for d in decisions
        if d.topic == "match"
        and d.verdict != "no_match"
        and not scope.isdisjoint(scopes(d.source_uid) + scopes(d.target_uid))
    ]
    for source, target in (*suggestions, *decided):
        by_pair.setdefault(frozenset((source, target)), [Edge(None, "", source, target, {})])

    updated: list[Properties] = []
    created, deleted, accepted = [], [], []
    for pair, (edge, *doubles) in by_pair.items():
        if pair not in overruled and any(e.id and not e.status for e in (edge, *doubles)):
            _mark_settled([edge, *doubles], updated)
            continue
        for double in doubles:
            edge.properties = double.properties | edge.properties
            deleted.append(double.id)
        ends = edge.source, edge.target
        suggestion = suggestions.get(ends) or suggestions.get((edge.target, edge.source))
        runs = current_runs[frozenset(scopes(uid)[2] for uid in ends)]
        kind, properties = _wanted(edge, rulings, suggestion, runs) or (None, {})
        if edge.id and kind != edge.type:
            deleted.append(edge.id)
        if kind and kind != edge.type:
            created.append(vars(edge) | {"type": kind, "properties": properties})
        elif kind and (doubles or properties != edge.properties):
            updated.append({"id": edge.id, "properties": properties})
        if rulings.verdict(*ends) == "accepted":
            accepted.append(ends)
    tx.batched("decisions/delete_edges", deleted)
    tx.batched("decisions/update_edges", updated)
    tx.batched("decisions/write_edges", created)
    tx.batched("decisions/classify", accepted)


def _mark_settled(edges: list[Edge], updated: list[Properties]) -> None:
    """Beside an edge of unknown status, one set by hand must not be recorded again and again."""
    for edge in edges:
        if edge.status:
            updated.append({"id": edge.id, "properties": _settled(edge.properties, edge.status)})
