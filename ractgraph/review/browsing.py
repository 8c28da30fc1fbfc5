"""A link that opens Neo4j Browser with a picture of the matches ready to run."""

import json
from dataclasses import dataclass

from ractgraph.errors import RactgraphError
from ractgraph.model.schema import make_uid
from ractgraph.server import browser_link
from ractgraph.store import Graph, names, queries, runs

_PICTURES = {
    "schema": "review/picture_schema",
    "table": "results/picture",
    "column": "results/picture_column",
}


@dataclass
class BrowserPage:
    link: str
    query: str
    username: str
    password: str | None  # only the local server's: another server's is never printed


def browse(graph: Graph, name: str | None = None) -> BrowserPage:
    """The picture centres on a column, a table or a schema; by default, on a matched schema."""
    if name is None:
        ranked = sorted(graph.read(runs.current))
        if not ranked:
            raise RactgraphError("Nothing is matched yet.", "ractgraph match")
        name = make_uid(ranked[0][0])
    node = graph.read(lambda tx: names.resolve(tx, name))
    template = queries.text(_PICTURES[node.kind])
    # A link carries no parameters. A JSON string is a Cypher string too.
    query = template.replace("$uid", json.dumps(node.uid)).strip()
    endpoint = graph.endpoint
    password = None if graph.settings.neo4j_uri else endpoint.password
    return BrowserPage(browser_link(endpoint, query), query, endpoint.username, password)
