"""What `match` is pointed at: names of stored schemas, sources, or `NAME=SOURCE`."""

import os
import re
from collections.abc import Sequence
from typing import TypeAlias

from ractgraph.catalog.ingest import check_name, read_again
from ractgraph.catalog.replace import options_of
from ractgraph.errors import RactgraphError, did_you_mean
from ractgraph.model.schema import Schema
from ractgraph.sources import ReadOptions, Source, default_name
from ractgraph.sources.origins import continues, draws_on, origin_of
from ractgraph.store import Graph
from ractgraph.store import schemas as store
from ractgraph.store.schemas import StoredSchema

Input: TypeAlias = "Source | tuple[str, Source]"

STORED = "stored:"  # before a name: that schema, whatever files lie about

_NAMED = re.compile(r"([^=:/\\]+)=(.+)", re.DOTALL)


def read_inputs(
    graph: Graph, inputs: Sequence[Input], target: str | None, options: ReadOptions | None
) -> tuple[list[str], list[tuple[Schema, ReadOptions]]]:
    """The names of all the schemas, and those just read from sources. Nothing is written."""
    stored = graph.read(store.stored)
    chosen: dict[str, Source | None] = {}
    for given in inputs or [STORED + name for name in stored]:
        name, source = _resolved(given, stored)
        if name in chosen:
            raise RactgraphError(f"Two inputs are called {name}. Name them as NAME=SOURCE.")
        chosen[name] = source
    if target in stored and target not in chosen:
        chosen[target] = _resolved(target, stored)[1]

    read = []
    for name, source in chosen.items():
        if source is not None:
            check_name(name)
            read.append(read_again(graph, name, [source], options, stored.get(name)))
            if name in stored and not continues(stored[name].origin, read[-1][0].origin):
                raise _of_another_origin(stored[name])
    if options and not read:
        _check_needless(options, [stored[name] for name in chosen])
    return list(chosen), read


def _resolved(given: Input, stored: dict[str, StoredSchema]) -> "tuple[str, Source | None]":
    """An input's name, and the source to read. None: the schema is taken as it is stored."""
    if not isinstance(given, str):
        return _named(given, list(stored))
    if given.startswith(STORED) and given.removeprefix(STORED) in stored:
        return given.removeprefix(STORED), None
    if given not in stored:
        return _named(given, list(stored))
    if not os.path.exists(given):  # noqa: PTH110 - it never raises
        return given, None
    origin = stored[given].origin
    if origin == origin_of([given]):
        return given, given
    if draws_on(origin, given):  # this project's, but read from a part of the path, or from more
        return given, None
    raise _of_another_origin(
        stored[given], f"Here {given} is another path; {STORED}{given} means the stored schema. "
    )


def _of_another_origin(stored: StoredSchema, remedy: str = "") -> RactgraphError:
    return RactgraphError(
        f"The schema {stored.name} was read from {stored.origin}. {remedy}Choose another name "
        f"with NAME=SOURCE, or replace it with `ractgraph ingest {stored.name} SOURCE`."
    )


def _check_needless(options: ReadOptions, schemas: list[StoredSchema]) -> None:
    """Passing over --no-samples in silence would leave the user sure that there are none."""
    for schema in schemas:
        if options.after(earlier := options_of(schema)) != earlier:
            raise RactgraphError(
                f"Options for reading apply to sources, and {schema.name} is taken as it is "
                f"stored. Give them to `ractgraph ingest {schema.name} SOURCE`."
            )


def _named(given: Input, known: list[str]) -> tuple[str, Source]:
    if isinstance(given, tuple):
        return given
    if isinstance(given, str) and not os.path.exists(given):  # noqa: PTH110
        if named := _NAMED.fullmatch(given):
            return named[1], named[2]
        if re.fullmatch(r"[\w -]*", given):
            raise RactgraphError(
                f"There is no schema, file or folder called {given}.{did_you_mean(given, known)}"
            )
    return default_name(given), given
