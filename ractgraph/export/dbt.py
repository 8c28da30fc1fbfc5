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
from ractgraph.transform.parts import TablePlan
from ractgraph.transform.plan import Plan
from ractgraph.transform.select import remarks, rows_in_words
from ractgraph.transform.sites import Site
from ractgraph.transform.sql import select, warn_of_gaps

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
    accepted_only: bool = False,
) -> int:
    """Write a model for each target table into the folder `out`, and return how many."""
    writer, folder = Writer(dialect, fold_case), Path(out).expanduser()
    if folder.exists() and not folder.is_dir():
        raise RactgraphError(f"{out} is a file. dbt models need a folder: name one with --out.")
    plan = plan_between(graph, source, target, accepted_only)
    files = dbt_files(plan, writer)
    for path in (folder / name for name in files):
        if path.exists() and not _is_ours(path):
            raise RactgraphError(f"{path} is not ours to replace. Name another folder with --out.")
    for name, text in files.items():
        write_text(folder / name, [text])
    if old := sorted(p.name for p in folder.glob("*.sql") if p.name not in files and _is_ours(p)):
        log.warning("%s also holds models of an earlier export: %s.", out, ", ".join(old[:5]))
    warn_of_gaps(plan, writer.name)
    return len(plan.parts)


def dbt_files(plan: Plan, writer: Writer) -> dict[str, str]:
    """The text of each file, by name."""
    # The prefix keeps `dbt run` from building a model over a source table of the same name.
    prefix = _slug(plan.target.name)[:12]
    models = _distinct(f"{prefix}__{_slug(table.label)}" for table in plan.parts)
    sources = _Sources(plan, writer)
    files = {
        f"{name}.sql": f"{{# {_MARK} #}}\n{sources.model(table)}\n"
        for name, table in zip(models, plan.parts, strict=True)
    }
    properties = {
        "version": 2,
        "sources": sources.properties(),
        "models": [_model(n, p, writer) for n, p in zip(models, plan.parts.values(), strict=True)],
    }
    listing = yaml.dump(
        properties, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, width=100
    )
    return files | {"schema.yml": f"# {_MARK}\n{listing}"}


class _Sources(Site):
    """The source tables that the models read. dbt wants one source for each namespace."""

    def __init__(self, plan: Plan, writer: Writer) -> None:
        super().__init__(plan, writer)
        tables = list(plan.source.tables.values())
        spaces = list(dict.fromkeys(table.table.namespace for table in tables))
        stem = _slug(plan.source.name)
        names = _distinct(f"{stem}_{_slug(s)}" if s and len(spaces) > 1 else stem for s in spaces)
        self._spaces = dict(zip(spaces, names, strict=True))
        self._names = dict(zip(tables, _distinct(_slug(t.table.name) for t in tables), strict=True))
        self._tokens: dict[TableRef, str] = {}

    def model(self, table: TableRef) -> str:
        """Calls to `source` go in last, when all other text has been made safe from Jinja."""
        text = _no_jinja(select(table, self))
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

    def source(self, table: TableRef) -> list[exp.Identifier]:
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
        identifier = self.writer.identifier(name)
        return identifier.name if _PLAIN.fullmatch(name) else _no_jinja(self.writer.sql(identifier))


def _model(name: str, parts: list[TablePlan], writer: Writer) -> dict[str, Any]:
    target = parts[0].target
    rows = ", and ".join(rows_in_words(part) for part in parts if part.anchor.table)
    words = f"{target.uid}: {rows or 'no rows yet'}. {target.table.description or ''}"
    return {
        "name": name,
        "description": _no_jinja(words.strip()),
        "columns": [_column([part.row[n] for part in parts], writer) for n in target.columns],
    }


def _column(fills: list[Fill], writer: Writer) -> dict[str, Any]:
    """`fills` has one for each FROM table."""
    target, values = fills[0].target, [fill.value for fill in fills if fill.value]
    origins = ", ".join(dict.fromkeys(c.uid for value in values for c in value.joined))
    words = [
        target.column.description,
        origins and f"From {origins}.",
        *(f"OPEN QUESTION: {fill.question.text}" for fill in fills if fill.question),
        *dict.fromkeys(remark for fill in fills for remark in remarks(fill, writer.name)),
    ]
    properties: dict[str, Any] = {
        "name": _no_jinja(writer.identifier(target.name).name),
        "description": _no_jinja(
            " ".join(word for word in words if isinstance(word, str) and word)
        ),
    }
    if _PLAIN.fullmatch(target.name):  # dbt pastes the name into a test's SQL as it is
        tests = {
            "not_null": not target.nullable and (values or target.required),
            "unique": values and _is_meant_to_be_unique(target),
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
