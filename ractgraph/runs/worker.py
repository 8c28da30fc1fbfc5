"""Rematching whenever a schema or a decision changes."""

import logging
from collections.abc import Iterator
from threading import Event

from ractgraph.errors import RactgraphError
from ractgraph.runs.pipeline import MatchResult, match, repeat
from ractgraph.runs.solving import warm_up
from ractgraph.store import Graph, runs
from ractgraph.store import schemas as store

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.05
_RETRY_SECONDS = 5


def watch(graph: Graph, stop: Event | None = None) -> Iterator[MatchResult]:
    """Repeat each current run, with its own settings, after every change. Yields the new results.

    A schema that no run covers yet joins the latest run.
    """
    stop = stop or Event()
    warm_up(graph.settings, graph.settings.match)
    log.info("Watching for changes.")
    seen, pause = None, 0.0
    while not stop.wait(pause):
        try:
            signature = graph.run("runs/signature")
            if signature != seen:
                yield from (result for result in _rematch(graph) if not result.reused)
            seen, pause = signature, _POLL_SECONDS
        except RactgraphError as error:
            log.warning("%s Trying again in %d s.", error, _RETRY_SECONDS)
            pause = _RETRY_SECONDS


def _rematch(graph: Graph) -> list[MatchResult]:
    with graph.writer():
        stored = graph.read(store.stored)
        current = {d: run for d, run in graph.read(runs.current).items() if run.command == "match"}
        if not current:
            return [match(graph)] if len(stored) > 1 else []
        # Oldest first, so that where runs overlap, the later one still has the last word.
        repeated = {run.id: run for run in current.values()}
        uncovered = stored.keys() - {name for direction in current for name in direction}
        results = []
        for run in repeated.values():
            names = {name for d, other in current.items() if other.id == run.id for name in d}
            if run.id == list(repeated)[-1]:
                names |= uncovered
            results.append(repeat(graph, run, names))
        return results
