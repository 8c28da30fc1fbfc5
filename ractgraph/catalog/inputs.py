"""What `match` is pointed at: names of stored schemas, sources, or `NAME=SOURCE`."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from ractgraph.catalog.ingest import check_name, options_of
from ractgraph.errors import RactgraphError, did_you_mean
from ractgraph.model.schema import Schema
from ractgraph.sources import ReadOptions, Source, default_name, read_schema
from ractgraph.store import Graph
from ractgraph.store import schemas as store

Input: TypeAlias = "Source | tuple[str, Source]"

_NAMED = re.compile(r"([^=:/\\]+)=(.+)", re.DOTALL)


def read_inputs(
    graph: Graph, inputs: Sequence[Input], options: ReadOptions | None
) -> tuple[list[str], list[tuple[Schema, ReadOptions]]]:
    """The names of all the schemas, and those just read from sources. Nothing is written."""
    stored = graph.read(store.stored)
    names: list[str] = []
    read = []
    for given in inputs or stored:
        if isinstance(given, str) and given in stored:
            name = given
        else:
            name, source = _named(given, list(stored))
            check_name(name)
            chosen = _with_earlier(options, options_of(stored[name]) if name in stored else None)
            schema = read_schema(source, name=name, options=chosen, settings=graph.settings)
            if name in stored and stored[name].origin != schema.origin:
                raise RactgraphError(
                    f"The schema {name} was read from {stored[name].origin}. Choose another name "
                    f"with NAME=SOURCE, or replace it with `ractgraph ingest {name} SOURCE`."
                )
            read.append((schema, chosen))
        if name in names:
            raise RactgraphError(f"Two inputs are called {name}. Name them as NAME=SOURCE.")
        names.append(name)
    return names, read


def _with_earlier(given: ReadOptions | None, earlier: ReadOptions | None) -> ReadOptions:
    """A schema keeps its options, so that rematching never brings in rows or tables left out."""
    default = ReadOptions()
    changed = {k: v for k, v in vars(given or default).items() if v != getattr(default, k)}
    return replace(earlier or default, **changed)


def _named(given: Input, known: list[str]) -> tuple[str, Source]:
    if isinstance(given, tuple):
        return given
    if isinstance(given, str) and not Path(given[:250]).exists():
        if named := _NAMED.fullmatch(given):
            return named[1], named[2]
        if re.fullmatch(r"[\w -]*", given):
            raise RactgraphError(
                f"There is no schema, file or folder called {given}.{did_you_mean(given, known)}"
            )
    return default_name(given), given
