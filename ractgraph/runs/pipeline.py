"""The whole job: sources into the graph, views out of it, a method, and its results back in."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import permutations
from time import perf_counter
from typing import Literal

from ractgraph.catalog.ingest import save
from ractgraph.catalog.ingest import schemas as stored_schemas
from ractgraph.catalog.inputs import STORED, Input, read_inputs
from ractgraph.errors import RactgraphError, did_you_mean
from ractgraph.model.changes import Changes
from ractgraph.model.options import MatchOptions
from ractgraph.model.records import ColumnPair, Run, standing
from ractgraph.model.schema import Schema
from ractgraph.plumbing.garbage import collecting_seldom
from ractgraph.runs.precedents import precedents
from ractgraph.runs.solving import Job, solve, warm_up
from ractgraph.sources import ReadOptions
from ractgraph.store import Graph, Transaction, decisions, results, runs
from ractgraph.store import schemas as store

MAX_COLUMNS = 250_000
MAX_RANKED = 400_000  # source columns, counted once for each schema that they are ranked against

log = logging.getLogger(__name__)


@dataclass
class MatchResult:
    run: Run
    matches: list[ColumnPair]
    ingested: list[Changes]
    reused: bool  # nothing had changed, so the current run stands


@collecting_seldom()
def match(
    graph: Graph,
    *inputs: Input,
    target: str | None = None,
    options: MatchOptions | None = None,
    read: ReadOptions | None = None,
    yes: bool = False,
) -> MatchResult:
    """Match stored schemas, sources or (name, source) pairs; with none, every stored schema.

    A name that is also a path means the path, unless it is written as `stored:NAME`.
    Raises ConfirmationNeeded, unless `yes`, where reading a source again drops decided columns.
    """
    return _match(graph, inputs, target, options, read, yes)


@collecting_seldom()
def repeat(graph: Graph, run: Run, names: Collection[str]) -> MatchResult:
    """Match with a run's settings, if these schemas or the decisions between them have changed.

    New precedents alone don't count, or each decision would have all of a target's sources ranked.
    """
    inputs = [STORED + name for name in sorted(names)]
    target = run.target if run.target in names else None
    return _match(graph, inputs, target, MatchOptions(**run.settings), heed_precedents=False)


def _match(
    graph: Graph,
    inputs: Sequence[Input],
    target: str | None,
    options: MatchOptions | None,
    read: ReadOptions | None = None,
    yes: bool = False,
    heed_precedents: bool = True,
) -> MatchResult:
    start = perf_counter()
    options = options or graph.settings.match
    with graph.writer():
        names, fresh = read_inputs(graph, inputs, target, read)
        if target is not None and target not in names:
            target = target.removeprefix(STORED)
        names = _with_target(graph, names, target)
        directions = [(a, b) for a, b in permutations(names, 2) if target in (None, b)]
        _check_size(graph, names, directions, [schema for schema, _ in fresh])
        warm_up(graph.settings, options)
        saved = save(graph, fresh, yes)
        schemas = _load(graph, names, [schema for schema, _ in saved])
        job = _job(graph, "match", schemas, directions, target, options)
        job.times["ingest"] = perf_counter() - start
        run = graph.read(lambda tx: _still_current(tx, job, heed_precedents))
        reused = run is not None
        run = run or solve(graph, job)
        matches = graph.read(lambda tx: results.matches_among(tx, names, None, target))
    return MatchResult(run, matches, [changes for _, changes in saved], reused)


@collecting_seldom()
def train(graph: Graph, *names: str, options: MatchOptions | None = None) -> Run:
    """Train the column-to-table model and write PREDICTED_TABLE where no match has ranked."""
    options = options or graph.settings.match
    if options.method not in ("graph", "ract"):
        raise RactgraphError(f"The method {options.method} trains no model; use graph or ract.")
    with graph.writer():
        runs.tidy(graph)
        chosen = _with_target(
            graph, list(set(names) or {schema.name for schema in stored_schemas(graph)}), None
        )
        schemas = _load(graph, chosen, [])
        directions = list(permutations(chosen, 2))
        _check_size(graph, chosen, directions, [])
        matched = {
            frozenset(d) for d, r in graph.read(runs.current).items() if r.command == "match"
        }
        if kept := {frozenset(direction) for direction in directions} & matched:
            log.info("Kept the ranking from `match` for %d pairs of schemas.", len(kept))
        job = _job(graph, "train", schemas, directions, None, options)
        return solve(graph, job, skip=matched)


def _with_target(graph: Graph, names: list[str], target: str | None) -> list[str]:
    """Sorted, so that the order of the arguments changes no result."""
    if target is not None and target not in names:
        stored = graph.read(store.stored)
        if target not in stored:
            hint = did_you_mean(target, [*names, *stored])
            raise RactgraphError(f"There is no schema {target} to be the target.{hint}")
        names = [*names, target]
    if len(names) < 2:
        there = f"only {names[0]} was given" if names else "the graph has none"
        raise RactgraphError(f"Matching needs two schemas or more, and {there}. Name more sources.")
    return sorted(names)


def _check_size(
    graph: Graph, names: list[str], directions: list[tuple[str, str]], fresh: list[Schema]
) -> None:
    columns = {name: stored.columns for name, stored in graph.read(store.stored).items()}
    columns |= {schema.name: len(schema.columns()) for schema in fresh}
    total, ranked = sum(columns[n] for n in names), sum(columns[a] for a, _ in directions)
    if total > MAX_COLUMNS or ranked > MAX_RANKED:
        raise RactgraphError(
            f"These schemas have {total:,} columns and need {ranked:,} rankings; one run takes "
            f"{MAX_COLUMNS:,} and {MAX_RANKED:,}. Match fewer, or use --target or --include."
        )


def _load(graph: Graph, names: Sequence[str], at_hand: list[Schema]) -> dict[str, Schema]:
    known = {schema.name: schema for schema in at_hand}
    return graph.read(lambda tx: {name: known.get(name) or store.load(tx, name) for name in names})


def _job(
    graph: Graph,
    command: Literal["match", "train"],
    schemas: dict[str, Schema],
    directions: list[tuple[str, str]],
    target: str | None,
    options: MatchOptions,
) -> Job:
    held = [d for d in standing(graph.read(decisions.history)) if d.topic == "match"]
    own = [d for d in held if d.schemas <= schemas.keys()]
    job = Job(command, schemas, directions, target, options, own)
    if command == "match" and options.method == "graph":
        stored = graph.read(store.stored)
        job.precedents = precedents(held, schemas.keys(), target, stored)
    return job


def _still_current(tx: Transaction, job: Job, heed_precedents: bool) -> Run | None:
    current = runs.current(tx)
    run = current.get(job.directions[0])
    same = run and run.command == job.command and job.is_as(run.fingerprint, heed_precedents)
    if run and same and all(current.get(direction) == run for direction in job.directions):
        return run if runs.is_whole(tx, run) else None
    return None
