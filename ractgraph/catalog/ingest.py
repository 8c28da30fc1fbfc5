"""Loading, updating and removing schemas."""

import json
from collections.abc import Sequence

from ractgraph.catalog.replace import ask_first, replace_schema, set_aside
from ractgraph.errors import RactgraphError
from ractgraph.model.changes import Changes
from ractgraph.model.records import standing
from ractgraph.model.schema import Schema, make_uid
from ractgraph.plumbing.garbage import collecting_seldom
from ractgraph.sources import ReadOptions, Source, read_schema
from ractgraph.store import Graph, Transaction, decisions, runs
from ractgraph.store import schemas as store
from ractgraph.store.schemas import StoredSchema

MAX_SCHEMA_NAME_LENGTH = 100


@collecting_seldom()
def ingest(
    graph: Graph,
    name: str,
    *sources: Source,
    options: ReadOptions | None = None,
    yes: bool = False,
) -> Changes:
    """Load one schema from its sources, or update it.

    Raises ConfirmationNeeded, unless `yes`, where columns with decisions would go.
    """
    check_name(name)
    options = options or ReadOptions()
    schema = read_schema(*sources, name=name, options=options, settings=graph.settings)
    return save(graph, [(schema, options)], yes)[0][1]


def save(
    graph: Graph, read: Sequence[tuple[Schema, ReadOptions]], yes: bool
) -> list[tuple[Schema, Changes]]:
    """Write all the schemas or none. Returns them as stored, with people's key corrections."""
    with graph.writer():
        runs.tidy(graph)
        return graph.write(
            lambda tx: [replace_schema(tx, schema, options, yes) for schema, options in read]
        )


def schemas(graph: Graph) -> list[StoredSchema]:
    """The schemas in the graph, by name, each with its origin and size."""
    return list(graph.read(store.stored).values())


def remove(graph: Graph, name: str, yes: bool = False) -> None:
    """Remove a schema and its results. Decisions stay, and come back with it."""

    def drop(tx: Transaction) -> None:
        schema = store.load(tx, name)
        held = standing(decisions.settle(tx, scope=[make_uid(name)]))
        if not yes:
            ask_first(held, [*schema.table_uids(), *schema.column_uids()])
        store.drop(tx, schema)
        set_aside(tx, held, schema)

    with graph.writer():
        runs.tidy(graph)
        graph.write(drop)


def check_name(name: str) -> None:
    fits = 0 < len(name.strip()) <= len(name) <= MAX_SCHEMA_NAME_LENGTH
    if not fits or name.startswith("#") or not name.isprintable():
        raise RactgraphError(
            f"{name[:120]!r} can't name a schema: use 1 to {MAX_SCHEMA_NAME_LENGTH} printable "
            "characters, not starting with #."
        )


def options_of(stored: StoredSchema) -> ReadOptions:
    """The options that a schema was last read with."""
    values = json.loads(stored.read_options or "{}")
    return ReadOptions(**values | {k: tuple(values.get(k, ())) for k in ("include", "exclude")})
