"""Which schema is mapped into which, where the user has left that out."""

from itertools import permutations

from ractgraph.errors import RactgraphError
from ractgraph.model.records import Mapping
from ractgraph.store import Graph, Transaction, results, runs, schemas
from ractgraph.transform.plan import Plan, make_plan, only_accepted


def directions(tx: Transaction, source: str | None, target: str | None) -> list[tuple[str, str]]:
    """Those that fit. A run into a target has said which way its schemas go."""
    stored, ranked = schemas.require(tx, source, target), runs.current(tx)
    if source is not None and target is not None:
        return [(source, target)]
    if len(stored) < 2:
        raise RactgraphError("The graph holds fewer than two schemas.", "ractgraph match")
    fitting = [
        (a, b) for a, b in permutations(stored, 2) if source in (None, a) and target in (None, b)
    ]
    return [(a, b) for a, b in fitting if (a, b) in ranked or (b, a) not in ranked] or fitting


def mapping_between(graph: Graph, source: str | None, target: str | None) -> Mapping:
    def read(tx: Transaction) -> Mapping:
        first, *others = directions(tx, source, target)
        if others:
            raise RactgraphError(
                f"Say which schema goes into which, as in --source {first[0]} --target {first[1]}."
            )
        return results.read_mapping(tx, *first)

    return graph.read(read)


def plan_between(
    graph: Graph, source: str | None, target: str | None, accepted_only: bool = False
) -> Plan:
    mapping = mapping_between(graph, source, target)
    return make_plan(only_accepted(mapping) if accepted_only else mapping)
