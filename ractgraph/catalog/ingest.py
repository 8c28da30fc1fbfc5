"""Loading, updating and removing schemas."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from ractgraph.catalog.replace import ask_first, options_of, replace_schema, set_aside
from ractgraph.errors import ConfirmationNeeded, RactgraphError
from ractgraph.matching import caches
from ractgraph.model.changes import Changes
from ractgraph.model.records import standing
from ractgraph.model.schema import Schema, make_uid
from ractgraph.plumbing.garbage import collecting_seldom
from ractgraph.sources import ReadOptions, Source, read_schema
from ractgraph.sources.draft import REMEMBERED
from ractgraph.sources.origins import continues, origin_of
from ractgraph.store import Graph, Transaction, decisions, runs
from ractgraph.store import schemas as store
from ractgraph.store.schemas import StoredSchema

MAX_SCHEMA_NAME_LENGTH = 100

log = logging.getLogger(__name__)


@collecting_seldom()
def ingest(
    graph: Graph,
    name: str,
    *sources: Source,
    options: ReadOptions | None = None,
    yes: bool = False,
) -> Changes:
    """Load one schema from its sources, or update it. It keeps the options that it was read with.

    Raises ConfirmationNeeded, unless `yes`, where columns with decisions would go, or where the
    schema was read from somewhere else.
    """
    check_name(name)
    with graph.writer():
        stored = graph.read(store.stored).get(name)
        return save(graph, [read_again(graph, name, sources, options, stored)], yes)[0][1]


def read_again(
    graph: Graph,
    name: str,
    sources: Sequence[Source],
    given: ReadOptions | None,
    stored: StoredSchema | None,
) -> tuple[Schema, ReadOptions]:
    """Read under the options in force, so that nothing that was left out comes back unasked."""
    given, earlier = given or ReadOptions(), options_of(stored)
    if stored and not continues(stored.origin, origin_of(sources)):
        earlier = replace(earlier, allow=())  # that was said of other data
    options = given.after(earlier)
    if kept := [option for option in REMEMBERED if vars(options)[option] != vars(given)[option]]:
        log.info(
            "%s keeps its earlier options: %s. `--reset %s` lifts that one.",
            name,
            ", ".join(f"{option}={vars(options)[option]!r}" for option in kept),
            kept[0].replace("_", "-"),
        )
    return read_schema(*sources, name=name, options=options, settings=graph.settings), options


def save(
    graph: Graph, read: Sequence[tuple[Schema, ReadOptions]], yes: bool
) -> list[tuple[Schema, Changes]]:
    """Write all the schemas or none. Returns them as stored, with people's key corrections."""

    def write(tx: Transaction) -> tuple[list[tuple[Schema, Changes]], bool]:
        saved, consequences, hides = [], [], False
        for schema, options in read:
            if not yes and (change := change_of_origin(tx, schema)):
                consequences.append(change)
            readable = store.readable(tx, schema.name)
            try:
                saved.append(replace_schema(tx, schema, options, yes))
            except ConfirmationNeeded as needed:
                consequences.append(needed.consequence)
            hides |= bool(readable and readable - store.readable(tx, schema.name))
        if consequences:  # all at once, since one yes agrees to them all
            raise ConfirmationNeeded(" ".join(consequences))
        return saved, hides

    with graph.writer():
        runs.tidy(graph)
        saved, hides = graph.write(write)
        if hides:
            caches.clear(graph.settings.home)
    return saved


def change_of_origin(tx: Transaction, schema: Schema) -> str | None:
    old = store.last_origin(tx, schema.name)
    if continues(old, schema.origin):
        return None
    return (
        f"The schema {schema.name} was read from {old}, and would now be read from "
        f"{schema.origin}. Any decisions on it will apply to the new source. If that belongs to "
        "another project, choose another name."
    )


def schemas(graph: Graph) -> list[StoredSchema]:
    """The schemas in the graph, by name, each with its origin and size."""
    return list(graph.read(store.stored).values())


def remove(graph: Graph, name: str, yes: bool = False) -> None:
    """Remove a schema and its results. Decisions stay, and come back with it. Loads stay too."""

    def drop(tx: Transaction) -> bool:
        schema = store.load(tx, name)
        held = standing(decisions.settle(tx, scope=[make_uid(name)]))
        if not yes:
            ask_first(held, [*schema.table_uids(), *schema.column_uids()])
        had_values = bool(store.readable(tx, name))
        store.drop(tx, schema)
        set_aside(tx, held, schema)
        if any(name in decision.schemas for decision in held):
            store.keep_origin(tx, schema)
        return had_values

    with graph.writer():
        runs.tidy(graph)
        if graph.write(drop):
            caches.clear(graph.settings.home)


def check_name(name: str) -> None:
    fits = 0 < len(name.strip()) <= len(name) <= MAX_SCHEMA_NAME_LENGTH
    if not fits or name.startswith("#") or not name.isprintable():
        raise RactgraphError(
            f"{name[:120]!r} can't name a schema: use 1 to {MAX_SCHEMA_NAME_LENGTH} printable "
            "characters, not starting with #."
        )
