"""A plan as dbt models with their schema.yml."""

import logging
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from uuid import uuid4

import yaml
from sqlglot import exp

from ractgraph.errors import RactgraphError
from ractgraph.model.answers import DEFAULT_DIALECT
from ractgraph.model.types import OF_DATA
from ractgraph.plumbing.files import write_text
from ractgraph.plumbing.garbage import collecting_seldom
from ractgraph.store import Graph
from ractgraph.transform.dialects import Writer
from ractgraph.transform.direction import plan_between
from ractgraph.transform.fills import Fill
from ractgraph.transform.index import ColumnRef, TableRef
from ractgraph.transform.plan import Plan, TablePlan
from ractgraph.transform.sql import remarks, select, warn_of_gaps

log = logging.getLogger(__name__)

_MARK = "Written by ractgraph. The next export replaces this file while this line is here."
_PLAIN = re.compile(r"[\w ]+")
_LONGEST_NAME = 44  # dbt adds suffixes, and PostgreSQL allows 63 characters


@collecting_seldom()
def export_dbt(
    graph: Graph,
    out: str | Path,
    source: str | None = None,
    target: str | None = None,
    *,
    dialect: str = DEFAULT_DIALECT,
    fold_case: bool = False,
) -> int:
    """Write a model for each target table into the folder `out`, and return how many."""
    writer, folder = Writer(dialect, fold_case), Path(out).expanduser()
    if folder.exists() and not folder.is_dir():
        raise RactgraphError(f"{out} is a file. dbt models need a folder: name one with --out.")
    plan = plan_between(graph, source, target)
    files = dbt_files(plan, writer)
    for path in (folder / name for name in files):
        if path.exists() and not _is_ours(path):
            raise RactgraphError(f"{path} is not ours to replace. Name another folder with --out.")
    for name, text in files.items():
        write_text(folder / name, [text])
    if old := sorted(p.name for p in folder.glob("*.sql") if p.name not in files and _is_ours(p)):
        log.warning("%s also holds models of an earlier export: %s.", out, ", ".join(old[:5]))
    warn_of_gaps(plan, writer.name)
    return len(plan.tables)


def dbt_files(plan: Plan, writer: Writer) -> dict[str, str]:
    """The text of each file, by name."""
    # The prefix keeps `dbt run` from building a model over a source table of the same name.
    prefix = _slug(plan.target.name)[:12]
    models = _distinct(f"{prefix}__{_slug(table.target.label)}" for table in plan.tables)
    sources = _Sources(plan, writer)
    files = {
        f"{name}.sql": f"{{# {_MARK} #}}\n{sources.model(table)}\n"
        for name, table in zip(models, plan.tables, strict=True)
    }
    properties = {
        "version": 2,
        "sources": sources.properties(),
        "models": [_model(n, table, writer) for n, table in zip(models, plan.tables, strict=True)],
    }
    listing = yaml.dump(
        properties, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, width=100
    )
    return files | {"schema.yml": f"# {_MARK}\n{listing}"}


class _Sources:
    """The source tables that the models read. dbt wants one source for each namespace."""

    def __init__(self, plan: Plan, writer: Writer) -> None:
        self._plan, self._writer = plan, writer
        tables = list(plan.source.tables.values())
        spaces = list(dict.fromkeys(table.table.namespace for table in tables))
        stem = _slug(plan.source.name)
        names = _distinct(f"{stem}_{_slug(s)}" if s and len(spaces) > 1 else stem for s in spaces)
        self._spaces = dict(zip(spaces, names, strict=True))
        self._names = dict(zip(tables, _distinct(_slug(t.table.name) for t in tables), strict=True))
        self._tokens: dict[TableRef, str] = {}

    def model(self, table: TablePlan) -> str:
        """Calls to `source` go in last, when all other text has been made safe from Jinja."""
        text = _no_jinja(select(table, self._plan.source, self._writer, self._token))
        calls = {
            token: f"{{{{ source('{self._spaces[t.table.namespace]}', '{self._names[t]}') }}}}"
            for t, token in self._tokens.items()
        }
        return re.sub(r"source_[0-9a-f]{32}", lambda found: calls.get(found[0], found[0]), text)

    def properties(self) -> list[dict[str, Any]]:
        return [
            {
                "name": name,
                "schema": self._quoted(space) if space else name,
                "quoting": {"schema": bool(space and _PLAIN.fullmatch(space))},
                "tables": [self._table(table) for table in tables],
            }
            for space, name in self._spaces.items()
            if (tables := [table for table in self._tokens if table.table.namespace == space])
        ]

    def _token(self, table: TableRef) -> list[exp.Identifier]:
        token = self._tokens.setdefault(table, f"source_{uuid4().hex}")
        return [exp.Identifier(this=token, quoted=False)]

    def _table(self, table: TableRef) -> dict[str, Any]:
        return {
            "name": self._names[table],
            "identifier": self._quoted(table.table.name),
            "quoting": {"identifier": bool(_PLAIN.fullmatch(table.table.name))},
        }

    def _quoted(self, name: str) -> str:
        """dbt's own quoting escapes nothing, so it gets only plain names to quote."""
        identifier = self._writer.identifier(name)
        return (
            identifier.name if _PLAIN.fullmatch(name) else _no_jinja(self._writer.sql(identifier))
        )


def _model(name: str, plan: TablePlan, writer: Writer) -> dict[str, Any]:
    origin = plan.anchor.table
    rows = f"one row for each row of {origin.uid}" if origin else "no rows yet"
    words = f"{plan.target.uid}: {rows}. {plan.target.table.description or ''}"
    return {
        "name": name,
        "description": _no_jinja(words.strip()),
        "columns": [_column(fill, writer) for fill in plan.fills],
    }


def _column(fill: Fill, writer: Writer) -> dict[str, Any]:
    target = fill.target
    origins = ", ".join(dict.fromkeys(c.uid for c in fill.value.joined)) if fill.value else ""
    words = [
        target.column.description,
        origins and f"From {origins}.",
        fill.question and f"OPEN QUESTION: {fill.question.text}",
        *remarks(fill, writer.name),
    ]
    properties: dict[str, Any] = {
        "name": _no_jinja(writer.identifier(target.name).name),
        "description": _no_jinja(
            " ".join(word for word in words if isinstance(word, str) and word)
        ),
    }
    if _PLAIN.fullmatch(target.name):  # dbt pastes the name into a test's SQL as it is
        tests = {
            "not_null": not target.nullable and (fill.value or target.required),
            "unique": fill.value and _is_meant_to_be_unique(target),
        }
        properties["quote"] = True
        if wanted := [test for test, applies in tests.items() if applies]:
            properties["data_tests"] = wanted
    return properties


def _is_meant_to_be_unique(target: ColumnRef) -> bool:
    """In a data file, any column may be unique by chance."""
    is_meant = target.column.dialect not in OF_DATA or target.table.table.primary_key == [
        target.name
    ]
    return is_meant and target.table.is_unique([target.name])


def _no_jinja(text: str) -> str:
    return text.replace("{", "{{ '{' }}")


def _slug(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    slug = "_".join(re.findall("[a-z0-9]+", letters))
    return slug if slug[:1].isalpha() else f"t{slug}"


def _distinct(names: Iterable[str]) -> list[str]:
    taken: dict[str, None] = {}
    for name in names:
        stem = free = name[:_LONGEST_NAME]
        number = 1
        while free in taken:
            free = f"{stem}_{(number := number + 1)}"
        taken[free] = None
    return list(taken)


def _is_ours(path: Path) -> bool:
    with path.open("rb") as file:
        return _MARK.encode() in file.readline(200)
