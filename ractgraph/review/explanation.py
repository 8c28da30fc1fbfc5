"""Why two columns match, from the evidence that the current run stored."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from ractgraph.errors import RactgraphError
from ractgraph.model.records import Run
from ractgraph.store import Graph, Transaction, names, runs

_NEGLIGIBLE = 0.05
_MOST_LISTED = 4


@dataclass
class Evidence:
    name: str
    weight: float  # in log-odds: above 0 it speaks for the pair
    words: str


@dataclass
class Explanation:
    source_uid: str
    target_uid: str
    score: float | None = None  # None: the pair is on no shortlist
    rank: int | None = None
    status: str | None = None
    kind: str | None = None
    part: str | None = None
    path: list[str] | None = None
    reason: str | None = None
    runner_up: str | None = None  # the column's best other candidate in that schema
    runner_up_score: float | None = None
    shared_samples: list[str] = field(default_factory=list)
    precedents: list[str] = field(default_factory=list)  # accepted for either, in other schemas
    evidence: list[Evidence] = field(default_factory=list)
    summary: list[str] = field(default_factory=list)  # all but `evidence`, in sentences


def explain(graph: Graph, column: str, other: str | None = None) -> list[Explanation]:
    """With no `other`: the column's matches in each schema or, failing any, its best candidate."""
    return graph.read(lambda tx: _explain(tx, column, other))


def _explain(tx: Transaction, column: str, other: str | None) -> list[Explanation]:
    source = names.resolve(tx, column, "column")
    target = names.resolve(tx, other, "column") if other else None
    current = {frozenset(direction): run for direction, run in runs.current(tx).items()}
    rivals: dict[str, dict[str, Explanation]] = defaultdict(dict)
    rows = tx.run("results/explain", uid=source.uid, other=target and target.uid)
    for row in sorted(rows, key=lambda row: row["outgoing"]):
        found = rivals[row["schema"]].setdefault(row["uid"], Explanation(source.uid, row["uid"]))
        found.shared_samples = row["shared"] or []
        if row["type"] == "CANDIDATE":
            run = current[frozenset((source.schema, row["schema"]))]
            _add_candidate(found, row["edge"], run, row["outgoing"])
        else:
            _add_match(found, row["edge"], row["type"])
    ranked = {
        schema: sorted(found.values(), key=lambda e: (-(e.score or 0), e.target_uid))
        for schema, found in sorted(rivals.items())
    }
    if target:
        if target.schema == source.schema:
            raise RactgraphError(
                f"Both columns are in {source.schema}; name one of another schema."
            )
        pair = rivals[target.schema].get(target.uid, Explanation(source.uid, target.uid))
        chosen = [(target.schema, pair)]
    else:
        chosen = [
            (schema, pair)
            for schema, pairs in ranked.items()
            for pair in [p for p in pairs if p.status in ("suggested", "accepted")] or pairs[:1]
        ]
    if not chosen:
        raise RactgraphError(f"No run has ranked {source.uid}.", "ractgraph match")
    for schema, pair in chosen:
        if rival := next((p for p in ranked.get(schema, []) if p is not pair), None):
            pair.runner_up, pair.runner_up_score = rival.target_uid, rival.score
        earlier = tx.run("results/precedents", uid=source.uid, other=pair.target_uid)
        pair.precedents = [row["uid"] for row in earlier]
        pair.summary = _sentences(pair, current.get(frozenset((source.schema, schema))))
    return [pair for _, pair in chosen]


def _add_candidate(found: Explanation, edge: dict[str, Any], run: Run, outgoing: bool) -> None:
    found.score, found.rank = edge["score"], edge["rank"] if outgoing else None
    parts = [
        Evidence(name, weight, (pro if weight > 0 else contra))
        for (name, pro, contra), weight in zip(run.evidence, edge.get("evidence", []), strict=False)
        if abs(weight) >= _NEGLIGIBLE
    ]
    found.evidence = sorted(parts, key=lambda part: -abs(part.weight))


def _add_match(found: Explanation, edge: dict[str, Any], edge_type: str) -> None:
    hidden = edge_type == "DISMISSED" and edge.get("status") == "suggested"
    found.status = "ruled out" if hidden else str(edge.get("status"))
    found.kind, found.part, found.path = edge.get("kind"), edge.get("part"), edge.get("path")
    found.reason = edge.get("reason")
    if found.score is None and "run" in edge:
        found.score = edge["score"]


def _first(items: list[str]) -> str:
    more = len(items) - _MOST_LISTED
    return ", ".join(items[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")


def _sentences(pair: Explanation, run: Run | None) -> list[str]:
    status = (pair.status or "not suggested").capitalize() + (f", {pair.kind}" if pair.kind else "")
    sentences = [f"{status}. {pair.reason or ''}".strip()]
    if pair.score is not None and run:
        measure = "Probability" if run.calibrated else "Score"
        rank = f", rank {pair.rank}" if pair.rank else ""
        sentences.append(
            f"{measure} {pair.score:.2f}{rank}, by the method {run.method}, "
            f"which suggests from {run.threshold:.2f}."
        )
    else:
        sentences.append("Neither column is on the other's shortlist, so the pair has no score.")
    if pair.part:
        sentences.append(f"{pair.part} holds a part of the other column.")
    if pair.path:
        sentences.append(f"Join path: {' > '.join(pair.path)}.")
    if pair.shared_samples:
        sentences.append(f"Samples in both: {_first(pair.shared_samples)}.")
    if pair.precedents:
        sentences.append(f"Accepted in other mappings: {_first(pair.precedents)}.")
    if pair.runner_up:
        role = "Runner-up" if (pair.score or 0) >= (pair.runner_up_score or 0) else "Ahead of it"
        score = "" if pair.runner_up_score is None else f", at {pair.runner_up_score:.2f}"
        sentences.append(f"{role}: {pair.runner_up}{score}.")
    return sentences
