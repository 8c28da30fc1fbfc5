"""Copies all that a query can see of one database into an empty one.

Neo4j keeps deleted values in its store files, indexes and transaction logs, and its Community
edition has no tool that leaves them out. A database that was filled by queries never held them.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import neo4j
from neo4j.exceptions import DriverError, Neo4jError

from ractgraph.errors import RactgraphError
from ractgraph.server.endpoint import Endpoint

_BATCH = 5000

_NODES = "MATCH (n) RETURN elementId(n), labels(n), properties(n)"
_CREATE_NODES = """
UNWIND $rows AS row
CREATE (n:$(row[1])) SET n = row[2]
RETURN row[0], elementId(n)"""
_EDGES = "MATCH (a)-[r]->(b) RETURN elementId(a), elementId(b), type(r), properties(r)"
_CREATE_EDGES = """
UNWIND $rows AS row
MATCH (a) WHERE elementId(a) = row[0]
MATCH (b) WHERE elementId(b) = row[1]
CREATE (a)-[r:$(row[2])]->(b) SET r = row[3]"""
# A constraint brings its own index, and every database starts with the lookup indexes.
_DEFINITIONS = (
    "SHOW CONSTRAINTS YIELD createStatement",
    "SHOW INDEXES YIELD * WHERE owningConstraint IS NULL AND type <> 'LOOKUP'"
    " RETURN createStatement",
)


def copy_graph(source: Endpoint, target: Endpoint) -> None:
    """Nodes, relationships, constraints and indexes, whoever made them. Nobody may be writing."""
    try:
        with (
            _driver(source) as old,
            _driver(target) as new,
            old.session(fetch_size=_BATCH) as reading,
            new.session() as writing,
        ):
            _copy(reading, writing)
    except (Neo4jError, DriverError, ValueError) as error:
        # Only its kind: the message may quote a value.
        cause = error.code if isinstance(error, Neo4jError) else type(error).__name__
        raise RactgraphError(
            f"Could not copy the graph ({cause}). Check the free disk space and memory."
        ) from error


def _copy(reading: neo4j.Session, writing: neo4j.Session) -> None:
    copies: dict[str, str] = {}
    for rows in _batches(reading.run(_NODES)):
        copies |= {row[0]: row[1] for row in writing.run(_CREATE_NODES, rows=rows)}
    edges = ((copies[a], copies[b], *rest) for a, b, *rest in reading.run(_EDGES))
    for rows in _batches(edges):
        writing.run(_CREATE_EDGES, rows=rows).consume()
    for query in _DEFINITIONS:
        for statement in reading.run(query).value():
            writing.run(statement).consume()
    writing.run("CALL db.awaitIndexes(3600)").consume()


def _driver(endpoint: Endpoint) -> neo4j.Driver:
    login = endpoint.username, endpoint.password
    return neo4j.GraphDatabase.driver(endpoint.uri, auth=login, notifications_min_severity="OFF")


def _batches(rows: Iterable[Iterable[Any]]) -> Iterator[list[list[Any]]]:
    lists = map(list, rows)
    return iter(lambda: list(islice(lists, _BATCH)), [])
