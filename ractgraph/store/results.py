"""Reading the current results."""

from collections.abc import Sequence
from typing import Any

from ractgraph.errors import RactgraphError
from ractgraph.model.records import ColumnPair, Mapping, TablePair, TablePrediction, standing
from ractgraph.model.schema import make_uid
from ractgraph.store import decisions, schemas
from ractgraph.store.connection import Transaction
from ractgraph.store.edges import known_status
from ractgraph.store.graph import Graph

_PARTS = ("uid", "schema", "table", "column")


def matches(graph: Graph, source: str | None = None, target: str | None = None) -> list[ColumnPair]:
    """Each match once, best first, turned as `source` and `target` say."""
    return graph.read(lambda tx: read_matches(tx, source, target))


def read_matches(tx: Transaction, source: str | None, target: str | None) -> list[ColumnPair]:
    return matches_among(tx, _checked(tx, source, target), source, target)


def matches_among(
    tx: Transaction, names: Sequence[str], source: str | None = None, target: str | None = None
) -> list[ColumnPair]:
    found = [
        next(pair for pair in turns if _fits(pair, source, target))
        for turns in _both_ways(tx, names)
        if turns[0].status != "rejected" and any(_fits(pair, source, target) for pair in turns)
    ]
    return sorted(found, key=lambda m: (-(m.score or 0), m.source_uid, m.target_uid))


def candidates(
    graph: Graph, source: str | None = None, target: str | None = None
) -> list[ColumnPair]:
    """Each source column's shortlist. A match that is not on it follows, without a rank."""
    return graph.read(lambda tx: read_candidates(tx, source, target))


def read_candidates(tx: Transaction, source: str | None, target: str | None) -> list[ColumnPair]:
    known: dict[tuple[str, str], dict[str, ColumnPair]] = {}
    for turns in _both_ways(tx, _checked(tx, source, target)):
        for pair in turns:
            known.setdefault((pair.source_uid, pair.target_schema), {})[pair.target_uid] = pair
    found = []
    for row in tx.run("results/rankings", type="CANDIDATE", source=source, target=target):
        schema = row["target_schema"]
        decided = known.get((row["source"][0], schema), {})
        for uid, table, column, score, rank, _ in row["ranking"]:
            ends = _side("source", row["source"]) | _side("target", (uid, schema, table, column))
            fields = vars(decided.pop(uid)) if uid in decided else ends
            found.append(ColumnPair(**fields | {"score": score, "rank": rank}))
        found += (pair for pair in decided.values() if pair.status != "rejected")
    return found


def predicted_tables(
    graph: Graph, source: str | None = None, target: str | None = None
) -> list[TablePrediction]:
    """The tables of the other schema where each column's counterpart most likely is."""

    def read(tx: Transaction) -> list[Any]:
        _checked(tx, source, target)
        return tx.run("results/rankings", type="PREDICTED_TABLE", source=source, target=target)

    return [
        TablePrediction(
            **_side("source", row["source"]),
            target_uid=uid,
            target_schema=row["target_schema"],
            target_table=table,
            score=score,
            rank=rank,
            probability=probability,
        )
        for row in graph.read(read)
        for uid, table, _, score, rank, probability in row["ranking"]
    ]


def mapping(graph: Graph, source: str, target: str) -> Mapping:
    """Both schemas, and all that is matched and decided between them."""
    return graph.read(lambda tx: read_mapping(tx, source, target))


def read_mapping(tx: Transaction, source: str, target: str) -> Mapping:
    _checked(tx, source, target)
    aligned = tx.run("results/aligned", source=make_uid(source), target=target)
    return Mapping(
        source=schemas.load(tx, source),
        target=schemas.load(tx, target),
        matches=matches_among(tx, [source, target], source, target),
        aligned=[TablePair(**row) for row in aligned],
        decisions=[d for d in standing(decisions.history(tx)) if d.schemas <= {source, target}],
    )


def _checked(tx: Transaction, source: str | None, target: str | None) -> list[str]:
    """The schemas that a result may involve."""
    names = list(schemas.require(tx, source, target))
    if source is not None and source == target:
        raise RactgraphError(f"{source} is both the source and the target; name two schemas.")
    return [source, target] if source and target else names


def _fits(pair: ColumnPair, source: str | None, target: str | None) -> bool:
    return source in (None, pair.source_schema) and target in (None, pair.target_schema)


def _side(side: str, values: Sequence[str]) -> dict[str, Any]:
    return {f"{side}_{part}": value for part, value in zip(_PARTS, values, strict=True)}


def _both_ways(tx: Transaction, names: Sequence[str]) -> list[tuple[ColumnPair, ColumnPair]]:
    pairs = []
    for a, b, match, rank, rank_back in tx.run("results/matches", schemas=list(names)):
        match["status"] = known_status(match["status"]) or match["status"]
        forward = ColumnPair(**_side("source", a), **_side("target", b), **match, rank=rank)
        backward = ColumnPair(**_side("source", b), **_side("target", a), **match, rank=rank_back)
        pairs.append((forward, backward))
    return pairs
