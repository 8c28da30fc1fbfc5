"""A DuckDB file, through DuckDB's own catalogue functions."""

import logging
from collections.abc import Iterator
from pathlib import Path
from threading import Timer
from typing import Any

import duckdb

from ractgraph.errors import RactgraphError
from ractgraph.model.schema import Column, ForeignKey, Table
from ractgraph.model.types import enum_labels, enum_type
from ractgraph.sources.checks import add_checks
from ractgraph.sources.draft import MAX_VALUE_LENGTH, SAMPLE_ROWS, Draft, ReadOptions
from ractgraph.sources.guarantees import add_unique_key
from ractgraph.sources.references import respell_keys
from ractgraph.sources.rows import by_column

log = logging.getLogger(__name__)

_OURS = "database_name = current_database()"
_TABLES = f"SELECT schema_name, table_name, comment FROM duckdb_tables() WHERE {_OURS}"
_VIEWS = (
    f"SELECT schema_name, view_name, comment FROM duckdb_views() WHERE {_OURS} AND NOT internal"
)
_COLUMNS = f"""SELECT schema_name, table_name, column_name, data_type, is_nullable,
    column_default IS NOT NULL, comment FROM duckdb_columns() WHERE {_OURS} ORDER BY column_index"""
_KEYS = f"""SELECT schema_name, table_name, constraint_type, constraint_column_names,
    referenced_table, referenced_column_names, constraint_text FROM duckdb_constraints()
    WHERE {_OURS} ORDER BY constraint_index"""
_INDEXES = f"""SELECT schema_name, table_name, TRY_CAST(expressions AS VARCHAR[])
    FROM duckdb_indexes() WHERE {_OURS} AND is_unique ORDER BY index_name"""
# One thread makes the sample the same every time. A view must not fetch extensions.
_CONFIG: dict[str, Any] = {"threads": 1, "autoinstall_known_extensions": False}


def read_duckdb(path: Path, options: ReadOptions) -> Iterator[Draft]:
    try:
        with duckdb.connect(path, read_only=True, config=_CONFIG) as database:
            for table in _reflect(database, options):
                draft = Draft(table)
                if options.samples:
                    try:
                        _sample(database, draft, options.timeout)
                    except duckdb.Error as error:
                        log.warning("No samples of %s: %s.", table.name, type(error).__name__)
                yield draft
    except duckdb.Error as error:
        cause = str(error).splitlines()[0].rstrip(".")
        raise RactgraphError(f"Can't read {path}: {cause}. Close it in other programs.") from None


def _reflect(database: Any, options: ReadOptions) -> list[Table]:
    listed = database.execute(f"{_TABLES} UNION ALL {_VIEWS}" if options.views else _TABLES)
    tables = {
        (namespace, name): Table(name=name, namespace=namespace, description=comment, columns=[])
        for namespace, name, comment in sorted(listed.fetchall(), key=lambda row: row[:2])
        if options.wants(namespace, name)
    }
    fields = ("name", "type", "nullable", "has_default", "description")
    for namespace, name, *facts in database.execute(_COLUMNS).fetchall():
        if table := tables.get((namespace, name)):
            table.columns.append(Column(**dict(zip(fields, facts, strict=True)), dialect="duckdb"))
            if labels := enum_labels(table.columns[-1].type):
                table.columns[-1].base_type = enum_type(labels)
    for namespace, name, kind, own, parent, referenced, sql in database.execute(_KEYS).fetchall():
        if not (table := tables.get((namespace, name))):
            continue
        if kind == "PRIMARY KEY":
            table.primary_key = own
        elif kind == "UNIQUE":
            add_unique_key(table, own)
        elif kind == "CHECK":
            add_checks(table, sql, "duckdb")
        elif kind == "FOREIGN KEY":
            table.foreign_keys.append(
                ForeignKey(
                    columns=own, ref_table=parent, ref_namespace=namespace, ref_columns=referenced
                )
            )
    for namespace, name, parts in database.execute(_INDEXES).fetchall():
        if table := tables.get((namespace, name)):
            plain = {c.name: c.name for c in table.columns if c.name.isidentifier()}
            plain |= {_quoted(column.name): column.name for column in table.columns}
            if parts and all(part in plain for part in parts):  # else it is on an expression
                add_unique_key(table, [plain[part] for part in parts])
    respell_keys(list(tables.values()))
    return list(tables.values())


def _sample(database: Any, draft: Draft, timeout: float) -> None:
    table = draft.table
    names = [column.name for column in table.columns if not column.parsed_type.opaque]
    source = f"{_quoted(table.namespace or 'main')}.{_quoted(table.name)}"
    cells = ", ".join(f"left({_quoted(name)}::VARCHAR, {MAX_VALUE_LENGTH})" for name in names)
    timer = Timer(timeout, database.interrupt)
    timer.start()
    try:
        table.rows = rows = database.execute(f"SELECT count(*) FROM {source}").fetchone()[0]
        if rows > 1000 * SAMPLE_ROWS:  # whole blocks, so that most of the table is never read
            share = 100 * 200 * SAMPLE_ROWS / rows
            source = f"(FROM {source} USING SAMPLE {share:f}% (system, 0))"
        drawn = f"FROM {source} USING SAMPLE reservoir({SAMPLE_ROWS} ROWS) REPEATABLE (0)"
        if names:
            draft.values = by_column(names, database.execute(f"SELECT {cells} {drawn}").fetchall())
    finally:
        timer.cancel()


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
