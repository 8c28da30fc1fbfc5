"""Landing a run: its rankings are staged under its id, then one transaction makes it current."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from time import perf_counter
from typing import TYPE_CHECKING, Any

from ractgraph.model.records import Run
from ractgraph.model.schema import Schema, make_uid
from ractgraph.plumbing.progress import track
from ractgraph.store import decisions
from ractgraph.store.connection import Transaction
from ractgraph.store.edges import Pair, Properties
from ractgraph.store.graph import Graph

if TYPE_CHECKING:  # these import numpy, which a command that only reads has no use for
    from ractgraph.matching.arrays import Floats, Indices
    from ractgraph.matching.problem import Outcome

Step = Callable[[Transaction], object]

_EDGES_PER_BATCH = 20_000
_EDGES_IN_ONE_TRANSACTION = 60_000
_COLUMNS_PER_SWEEP = 1000
_AS_JSON = ("settings", "versions", "times", "evidence")


def current(tx: Transaction) -> dict[Pair, Run]:
    """The run behind each ranked direction."""
    return {
        (row["source"], row["target"]): Run(
            **row["run"] | {name: json.loads(row["run"][name]) for name in _AS_JSON}
        )
        for row in tx.run("runs/current")
    }


def is_whole(tx: Transaction, run: Run) -> bool:
    """False where some of its edges have gone, with a column or by hand."""
    return _count_edges(tx, run) == run.edges


def publish(graph: Graph, run: Run, schemas: dict[str, Schema], outcome: "Outcome") -> None:
    """Needs the writer's lock. The old results stay, or all of the new ones replace them."""
    start = perf_counter()
    ids = graph.read(lambda tx: {name: _element_ids(tx, name) for name in schemas})
    edges = sum(r.columns.size + r.tables.size for r in outcome.rankings.values())

    def land(perform: Callable[[Step], Any]) -> None:
        perform(lambda tx: tx.run("runs/begin", run=_properties(run)))
        for step in track(_staging(run, outcome, ids), "Writing", edges // _EDGES_PER_BATCH + 1):
            perform(step)
        perform(lambda tx: _swap(tx, run, schemas, outcome))
        run.edges = perform(lambda tx: _count_edges(tx, run))
        _tidy(perform, lambda: _timed(run, start))

    if edges <= _EDGES_IN_ONE_TRANSACTION:
        graph.write(lambda tx: land(lambda step: step(tx)))
    else:
        land(graph.stage)


def tidy(graph: Graph) -> None:
    """Clear away what an interrupted run left behind. Needs the writer's lock."""
    if graph.run("runs/unfinished"):
        _tidy(graph.stage, dict)


def _tidy(perform: Callable[[Step], Any], properties: Callable[[], Properties]) -> None:
    for row in perform(lambda tx: tx.run("runs/unfinished")):
        batches: dict[int, list[str]] = {}
        columns = 0
        for table, width in row["tables"]:
            batches.setdefault(columns // _COLUMNS_PER_SWEEP, []).append(table)
            columns += width
        for tables in batches.values():
            perform(partial(_run, "runs/sweep", {"rows": tables}))
        perform(partial(_run, "runs/finish", {"run": row["id"], "properties": properties()}))


def _run(query: str, parameters: Properties, tx: Transaction) -> None:
    tx.run(query, **parameters)


def _count_edges(tx: Transaction, run: Run) -> int:
    return int(tx.run("runs/count_edges", run=run.id)[0]["edges"])


def _timed(run: Run, start: float) -> Properties:
    run.times["write"] = round(perf_counter() - start, 3)
    return _properties(run)


def _properties(run: Run) -> Properties:
    properties = run.model_dump(mode="json") | {"name": f"{run.command} {run.method}"}
    return properties | {name: json.dumps(properties[name]) for name in _AS_JSON}


def _element_ids(tx: Transaction, name: str) -> tuple[list[str], list[str]]:
    """Those of the tables and of the columns. Edges are written far faster by these than by uid."""
    rows = tx.run("schemas/element_ids", schema=make_uid(name))
    return [row["id"] for row in rows], [column for row in rows for column in row["columns"]]


def _staging(
    run: Run, outcome: "Outcome", ids: dict[str, tuple[list[str], list[str]]]
) -> Iterator[Step]:
    for (source, target), ranking in outcome.rankings.items():
        tables, columns = ids[target]
        for query, targets, *arrays in (
            ("candidates", columns, ranking.columns, ranking.column_scores, ranking.evidence),
            ("tables", tables, ranking.tables, ranking.table_scores, ranking.table_probabilities),
        ):
            for rows in _rows(ids[source][1], targets, *arrays):  # type: ignore[arg-type]
                yield partial(_run, f"runs/stage_{query}", {"rows": rows, "run": run.id})


def _rows(
    sources: list[str], targets: list[str], best: "Indices", scores: "Floats", more: "Floats | None"
) -> Iterator[list[Any]]:
    if not best.size:
        return
    size = max(1, _EDGES_PER_BATCH // best.shape[1])
    for start in range(0, len(best), size):
        block = slice(start, start + size)
        found = [[targets[i] for i in row if i >= 0] for row in best[block].tolist()]
        extras = [None] * len(found) if more is None else _rounded(more[block])
        yield list(zip(sources[block], found, _rounded(scores[block]), extras, strict=True))


def _rounded(values: "Floats") -> Any:
    return values.astype(float).round(4).tolist()


def _swap(tx: Transaction, run: Run, schemas: dict[str, Schema], outcome: "Outcome") -> None:
    directions = [[make_uid(name) for name in direction] for direction in outcome.rankings]
    tx.run("runs/make_current", run=run.id, directions=directions)
    tables = {name: schema.table_uids() for name, schema in schemas.items()}
    columns = {name: schema.column_uids() for name, schema in schemas.items()}
    alignments = [
        (tables[a][aligned.source], tables[b][aligned.target], round(float(aligned.score), 4))
        for (a, b), found in outcome.alignments.items()
        for aligned in found
    ]
    tx.batched("runs/align", alignments, run=run.id)
    suggestions: dict[Pair, Properties] = {}
    for (a, b), suggested in outcome.suggestions.items():
        for match in suggested:
            ends = {"source": columns[a][match.source], "target": columns[b][match.target]}
            suggestions[ends["source"], ends["target"]] = {
                "score": round(float(match.score), 4),
                "kind": match.kind,
                "relation": "part" if match.part else "same",
                "part": match.part and ends[match.part],
                "path": match.path and [tables[match.path[0]][t] for t in match.path[1]],
                "reason": match.reason,
                "method": run.method,
                "run": run.id,
            }
    decisions.settle(tx, scope=map(make_uid, schemas), suggestions=suggestions)
