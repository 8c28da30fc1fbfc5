"""Three small schemas of an imagined bicycle trade, and the demo that matches them."""

from pathlib import Path

from ractgraph.catalog.ingest import save
from ractgraph.catalog.inputs import STORED
from ractgraph.errors import RactgraphError
from ractgraph.model.options import MatchOptions
from ractgraph.runs.pipeline import MatchResult, match
from ractgraph.runs.solving import warm_up
from ractgraph.sources import ReadOptions, read_schema
from ractgraph.store import Graph
from ractgraph.store import schemas as store

FOLDER = Path(__file__).with_name("examples")
_ORIGIN = "ractgraph demo"


def demo(graph: Graph) -> MatchResult:
    """Load the examples as `demo_*`, and match them with each other only."""
    options = MatchOptions()
    examples = [
        read_schema(file, name=f"demo_{file.stem}", settings=graph.settings)
        for file in sorted(FOLDER.glob("*.csv"))
    ]
    with graph.writer():
        stored = graph.read(store.stored)
        for schema in examples:
            schema.origin = _ORIGIN  # not the path, which changes from one install to the next
            if schema.name in stored and stored[schema.name].origin != _ORIGIN:
                raise RactgraphError(f"The demo needs the name {schema.name}. Rename that schema.")
        warm_up(graph.settings, options)
        saved = save(graph, [(schema, ReadOptions()) for schema in examples], yes=False)
        result = match(graph, *(STORED + schema.name for schema in examples), options=options)
    result.ingested = [changes for _, changes in saved]
    return result
