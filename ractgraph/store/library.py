"""The queries for people, in `cypher/library/`.

A file starts with comments: its title, what it does, and a line `$name: meaning` a parameter.
"""

import json
import re
from dataclasses import dataclass, field
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from neo4j import graph as drawn

from ractgraph.errors import RactgraphError, did_you_mean
from ractgraph.store import decisions, names, queries
from ractgraph.store import schemas as store
from ractgraph.store.connection import Transaction
from ractgraph.store.graph import Graph

_PARAMETER = re.compile(r"\$(\w+)( \(optional\))?: (.*)")
_WRITERS = ("accept", "reject")
# Browser keeps one set of parameters for all queries, so a name means the same in each.
_KINDS: dict[str, tuple[names.Kind, ...]] = {
    "a": ("column", "table"),
    "b": ("column", "table"),
    "column": ("column",),
    "table": ("table",),
    "other_table": ("table",),
}
_SCHEMAS = ("schema", "source", "target")


@dataclass
class Parameter:
    name: str
    meaning: str
    required: bool


@dataclass
class LibraryQuery:
    name: str
    title: str
    description: str
    parameters: list[Parameter]
    cypher: str = field(repr=False)


@cache
def library() -> dict[str, LibraryQuery]:
    found = sorted(file.stem for file in (queries.FOLDER / "library").glob("*.cypher"))
    return {name: _parse(name, queries.text(f"library/{name}")) for name in found}


def library_query(name: str) -> LibraryQuery:
    known = library()
    key = re.sub(r"[- ]", "_", name.lower().removesuffix(".cypher"))
    if key not in known:
        hint = did_you_mean(key, known)
        raise RactgraphError(
            f"There is no query {name}.{hint}", None if hint else "ractgraph query"
        )
    return known[key]


def query(graph: Graph, name: str, /, **parameters: str) -> list[dict[str, Any]]:
    """Run a library query. A node comes back as its uid, and a path as a list of its edges."""
    chosen = library_query(name)
    _check_given(chosen, parameters)
    given = {p.name: parameters.get(p.name) for p in chosen.parameters}

    def run(tx: Transaction) -> list[dict[str, Any]]:
        rows = tx.run_text(chosen.cypher, _resolved(tx, given))
        return [{key: _plain(value) for key, value in dict(row).items()} for row in rows]

    def decide(tx: Transaction) -> list[dict[str, Any]]:
        rows = run(tx)
        if not rows[0]["outcome"].startswith(chosen.name):
            raise RactgraphError(rows[0]["outcome"])
        decisions.settle_hand_edits(tx)
        return rows

    if chosen.name in _WRITERS:
        given["by"] = given["by"] or graph.user
        return graph.write(decide)
    return graph.read(run)


def write_favourites(graph: Graph, file: Path | str) -> None:
    """A zip for Browser's favourites: the library, and a script that sets all its parameters."""
    blank = {p.name: "" for entry in library().values() for p in entry.parameters}
    examples = graph.run("review/examples")
    values = blank | dict(examples[0] if examples else {}) | {"by": graph.user}
    lines = ",\n".join(f"  {name}: {json.dumps(value or '')}" for name, value in values.items())
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        archive.writestr("ractgraph/parameters.cypher", f"// Parameters\n:param {{\n{lines}\n}}\n")
        for entry in library().values():
            archive.writestr(f"ractgraph/{entry.name}.cypher", entry.cypher)


def _parse(name: str, cypher: str) -> LibraryQuery:
    header = takewhile(lambda line: line.startswith("//"), cypher.splitlines())
    title, *lines = (line.removeprefix("//").strip() for line in header)
    found = [match for line in lines if (match := _PARAMETER.fullmatch(line))]
    description = " ".join(line for line in lines if not _PARAMETER.fullmatch(line))
    parameters = [Parameter(match[1], match[3], not match[2]) for match in found]
    return LibraryQuery(name, title, description, parameters, cypher)


def _check_given(chosen: LibraryQuery, given: dict[str, str]) -> None:
    known = [parameter.name for parameter in chosen.parameters]
    for name in given:
        if name not in known:
            takes = ", ".join(known) or "none"
            raise RactgraphError(f"{chosen.name} has no parameter {name}; it takes {takes}.")
    for parameter in chosen.parameters:
        if parameter.required and parameter.name not in given:
            raise RactgraphError(
                f"{chosen.name} needs {parameter.meaning}: add --param {parameter.name}=NAME."
            )


def _resolved(tx: Transaction, given: dict[str, str | None]) -> dict[str, str | None]:
    """A mistyped name would only give no rows."""
    resolved = dict(given)
    for name, value in given.items():
        if value is not None and name in _KINDS:
            resolved[name] = names.resolve(tx, value, *_KINDS[name]).uid
        elif value is not None and name in _SCHEMAS:
            store.require(tx, value)
    return resolved


def _plain(value: Any) -> Any:
    if isinstance(value, drawn.Node):
        return value["uid"]
    if isinstance(value, drawn.Relationship):
        return {"from": _plain(value.start_node), "type": value.type, "to": _plain(value.end_node)}
    if isinstance(value, drawn.Path):
        return [_plain(edge) for edge in value]
    return value
