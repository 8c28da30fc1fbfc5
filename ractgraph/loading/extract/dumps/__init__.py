"""All the rows of SQL dumps, as a database would hold them after running the scripts.

The scripts are read twice: first for the tables that they leave and for what makes rows doubtful,
and then for the values. So no row is held, and none is handed on that a later statement undoes.
"""

import codecs
import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from ractgraph.errors import RactgraphError
from ractgraph.loading.extract.batches import Batcher, Sink, missing_column, two_sources
from ractgraph.loading.extract.dumps.cells import ExactLexer, refusal
from ractgraph.loading.extract.dumps.copying import Copier
from ractgraph.loading.extract.dumps.rows import Doubt, Shape, family
from ractgraph.loading.extract.dumps.script import ExactScripts
from ractgraph.loading.records import Wanted
from ractgraph.model.schema import Column, Table
from ractgraph.sources.sql import run_scripts
from ractgraph.sources.sql.catalog import Definition
from ractgraph.sources.sql.context import Context
from ractgraph.sources.sql.dialects import Dialect, recognise
from ractgraph.sources.sql.drafts import make_drafts
from ractgraph.sources.sql.lexer import Lexer
from ractgraph.sources.sql.sampling import Sample
from ractgraph.sources.text import open_text, reading

_DECLARED = re.compile(r"SET (?:NAMES |client_encoding = ')(?!latin1\b|utf)(\w+)", re.IGNORECASE)


class Dump:
    def __init__(self, paths: Sequence[Path], encoding: str | None) -> None:
        self._paths, self._encoding = paths, encoding
        self._scripts = scripts = ExactScripts()
        catalog = scripts.catalog
        with _without_warnings():
            run_scripts(scripts, paths, encoding, _open, ExactLexer)
            drafts = make_drafts(catalog, scripts.rows)
        owners = {id(table.columns[0]): table for table in catalog.tables if table.columns}
        # Each with its namespace as ingest gives it. One that only gets rows has no columns.
        self.tables = {owners[id(d.table.columns[0])]: d.table.namespace for d in drafts}
        self._early: dict[Definition, list[Sample]] = defaultdict(list)
        for name, (context, sample) in scripts.rows.early.items():
            if not (table := catalog.find(name, context)):
                namespace = name.namespace or next(iter(context.search_path), None)
                catalog.add(table := Definition(name._replace(namespace=namespace), context))
                self.tables[table] = namespace
            self._early[table].append(sample)
        self.has_rows = bool(scripts.rows.shapes)

    def fills(self, table: Definition) -> bool:
        return any(sample.count for _, sample in self._samples(table, ()))

    def read(self, chosen: list[tuple[Wanted, Definition]], sink: Sink) -> None:
        shapes, apart = self._scripts.rows.shapes, [table for _, table in chosen]
        copiers: dict[int, list[Copier]] = defaultdict(list)
        batcher = Batcher(sink)
        for wanted, table in chosen:
            self._refuse_two_dumps(table)
            for member, sample in self._samples(table, apart):
                whole = member.lineage()[-1]
                own = {n: shape for n, shape in enumerate(shapes) if shape.sample is sample}
                if not whole.columns:
                    _declare(whole, wanted.table, [*own.values()])
                columns = [_column(whole, name) for name in wanted.columns]
                self._refuse_doubts(member, sample, columns, [*own.values()])
                for number, shape in own.items():
                    copiers[number].append(
                        Copier(self._scripts, whole, shape, columns, batcher, wanted)
                    )

        def receive(number: int, lexer: Lexer, rows: Sequence[Any]) -> None:
            for copier in copiers.get(number, ()):
                copier.add(lexer, rows)

        if copiers:
            again = ExactScripts(receive)
            with _without_warnings():
                run_scripts(again, self._paths, self._encoding, _open, ExactLexer)
            if [s.sample.count for s in again.rows.shapes] != [s.sample.count for s in shapes]:
                raise RactgraphError(f"{self._paths[0]} changed while it was read. Try again.")
            for copier in chain.from_iterable(copiers.values()):
                copier.finish()
            batcher.flush()

    def _samples(
        self, table: Definition, apart: Sequence[Definition]
    ) -> list[tuple[Definition, Sample]]:
        members = family(self._scripts.catalog, table, apart)
        return [(m, sample) for m in members for sample in (m.sample, *self._early[m])]

    def _refuse_two_dumps(self, table: Definition) -> None:
        """Scripts may fill a table in turns. Dumps each have all of it, and one would be lost."""
        scripts = self._scripts
        own = {id(table.sample), *map(id, self._early[table])}
        replaced = {
            id(other.sample)
            for other in scripts.catalog.tables
            if other.dropped and other.name == table.name and not table.context.migration
        }
        files = {s.layout.context.file for s in scripts.rows.shapes if id(s.sample) in own}
        lost = {s.layout.context.file for s in scripts.rows.shapes if id(s.sample) in replaced}
        if lost := lost - {table.context.file}:
            raise two_sources(min(lost), table.context.file, table.name.name)
        if len(dumps := sorted(files & scripts.tool_made)) > 1:
            raise two_sources(dumps[0], dumps[1], table.name.name)

    def _refuse_doubts(
        self, table: Definition, sample: Sample, columns: list[Column], shapes: list[Shape]
    ) -> None:
        scripts = self._scripts
        doubts = scripts.rows.doubts[id(sample)] + scripts.everywhere
        if not sample.complete:
            doubts.append(Doubt(table.context.place, "gets its rows from a query"))
        if upsert := scripts.rows.upserts.get(id(sample)):
            files = {shape.layout.context.file for shape in shapes}
            if len(files) > 1 or not files <= scripts.tool_made:
                doubts.append(Doubt(upsert.place, "gets rows that may replace or yield to others"))
        for place, reason, ids in doubts:
            if ids is None:
                raise refusal(place, f"the table {table.name} {reason}")
            if name := next((column.name for column in columns if id(column) in ids), None):
                raise refusal(place, f"the column {table.name}.{name} {reason}")


def _declare(table: Definition, stored: Table, shapes: list[Shape]) -> None:
    """A dump of rows alone leaves its columns to the stored schema."""
    if unnamed := next((shape for shape in shapes if not shape.layout.names), None):
        raise RactgraphError(
            f"{unnamed.layout.context.place}: the rows of {table.name} don't name their columns. "
            "Pass the file with its CREATE TABLE too."
        )
    for column in stored.columns:
        table.add(column.model_copy())


def _column(table: Definition, name: str) -> Column:
    if column := table.column(name):
        return column
    raise missing_column(f"{table.context.place}: the table {table.name}", name)


def _open(path: Path, encoding: str | None) -> TextIO:
    """In the code page that it names. Line breaks in values stay as its client would keep them."""
    with open_text(path, encoding, exact=True) as text, reading(path):
        head, found = text.read(1 << 16), text.encoding
    if not encoding and not found.startswith("utf") and (declared := _DECLARED.search(head)):
        with suppress(LookupError):
            found = codecs.lookup(declared[1].lower().replace("win", "cp")).name
    dialect = recognise(head.replace("\r", ""), Dialect()).name
    drops_returns = "\n" not in head or dialect not in ("postgres", "tsql", "")
    is_translated = drops_returns and re.match(r"[^\r\n]*+\r", head)
    return open_text(path, found, exact=True, newline=None if is_translated else "")


@contextmanager
def _without_warnings() -> Iterator[None]:
    """Ingest has given those about tables and keys."""
    log = logging.getLogger(Context.__module__)
    was, log.disabled = log.disabled, True
    try:
        yield
    finally:
        log.disabled = was
