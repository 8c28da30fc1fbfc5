"""What only the live target can tell: defaults, collations, unusual indexes and triggers."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

import duckdb
from sqlalchemy import text
from sqlalchemy.exc import SQLAlchemyError
from sqlglot import exp

from ractgraph.errors import RactgraphError
from ractgraph.loading.examine.definition import GENERATED, Definition, Part, Unique, parse
from ractgraph.sources.database.connect import make_engine
from ractgraph.sources.duckdb_file import _CONFIG
from ractgraph.sources.urls import file_of, is_url

Ask = Callable[..., Sequence[Any]]

_PG_TABLE = "CAST(quote_ident(:namespace) || '.' || quote_ident(:name) AS regclass)"
_MYSQL_TABLE = "table_schema = coalesce(:namespace, database()) AND table_name = :name"
_DUCKDB_TABLE = """database_name = current_database() AND schema_name = $namespace
    AND table_name = $name"""
# Name, default, whether it is computed, collation, character set, whether its domain forbids NULL.
_COLUMNS = {
    "postgres": f"""
        WITH RECURSIVE domains(place, id) AS (
            SELECT attnum, atttypid FROM pg_attribute WHERE attrelid = {_PG_TABLE} UNION
            SELECT place, typbasetype FROM domains JOIN pg_type ON oid = id AND typtype = 'd')
        SELECT attname, CASE WHEN attidentity <> '' THEN '{GENERATED}'
            ELSE coalesce(pg_get_expr(adbin, adrelid), t.typdefault) END, attgenerated <> '',
            CASE WHEN NOT collisdeterministic THEN 'inexact'
            WHEN collname IN ('C', 'POSIX') OR collname = 'default' AND datctype IN ('C', 'POSIX')
            THEN 'c' END, current_setting('server_encoding'),
            attnum IN (SELECT place FROM domains JOIN pg_type ON oid = id AND typnotnull)
        FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
        JOIN pg_database ON datname = current_database()
        LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
        LEFT JOIN pg_collation c ON c.oid = attcollation WHERE attrelid = {_PG_TABLE}""",
    # MariaDB gives a default as SQL. MySQL gives a constant one as it is.
    "mysql": f"""
        SELECT column_name, CASE WHEN extra LIKE '%auto_increment%' THEN '{GENERATED}'
            WHEN version() LIKE '%MariaDB%' OR extra LIKE '%DEFAULT_GENERATED%' THEN column_default
            ELSE quote(column_default) END, generation_expression <> '', collation_name,
            character_set_name, false
        FROM information_schema.columns WHERE {_MYSQL_TABLE}""",
    "sqlite": "SELECT name, dflt_value, hidden > 1, NULL, NULL, 0 FROM pragma_table_xinfo(:name)",
    "duckdb": f"""SELECT column_name, column_default, false, NULL, NULL, false
        FROM duckdb_columns() WHERE {_DUCKDB_TABLE}""",
}
# A row for each part of each unique index: its name, filter, and whether NULLs are equal; a Part.
# Where a filter is a CREATE statement, the real filter and the expressions are read from it.
_UNIQUES = {
    "postgres": f"""
        SELECT indexrelid, pg_get_expr(indpred, indrelid),
            pg_get_indexdef(indexrelid) LIKE '%) NULLS NOT DISTINCT%', attname,
            pg_get_indexdef(indexrelid, place, false), NULL, NULL
        FROM pg_index CROSS JOIN generate_series(1, indnkeyatts) place
        LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[place - 1]
        WHERE indrelid = {_PG_TABLE} AND indisunique AND indisready
        ORDER BY NOT indisprimary, indexrelid, place""",
    "mysql": f"""
        SELECT index_name, NULL, false, column_name, NULL, sub_part, NULL
        FROM information_schema.statistics WHERE {_MYSQL_TABLE} AND NOT non_unique
        ORDER BY index_name <> 'PRIMARY', index_name, seq_in_index""",
    "sqlite": """
        SELECT i.name, CASE WHEN i.partial OR cid < 0 THEN sql END, 0, c.name, NULL, NULL,
            lower(coll) FROM pragma_index_list(:name) i, pragma_index_xinfo(i.name) c
        LEFT JOIN sqlite_master m ON m.type = 'index' AND m.name = i.name
        WHERE i."unique" AND c.key ORDER BY i.seq DESC, seqno""",
    "duckdb": f"""
        SELECT index_name, sql, false, NULL, NULL, NULL, NULL
        FROM (SELECT *, unnest(TRY_CAST(expressions AS VARCHAR[])) FROM duckdb_indexes())
        WHERE {_DUCKDB_TABLE} AND is_unique AND expressions LIKE '%(%' ORDER BY index_name""",
}
_UNJUDGED = {
    "postgres": f"""
        SELECT 'the trigger ' || tgname FROM pg_trigger WHERE tgrelid = {_PG_TABLE}
            AND NOT tgisinternal AND tgtype & 4 > 0 AND tgenabled <> 'D'
        UNION ALL SELECT CASE contype WHEN 'x' THEN 'the exclusion constraint '
            ELSE 'the MATCH FULL of the key ' END || conname FROM pg_constraint
            WHERE conrelid = {_PG_TABLE} AND (contype = 'x'
                OR confmatchtype = 'f' AND cardinality(conkey) > 1)
        UNION ALL SELECT CASE relkind WHEN 'p' THEN 'the bounds of the partitions'
            ELSE 'the row security policies' END FROM pg_class
            WHERE oid = {_PG_TABLE} AND (relkind = 'p' OR row_security_active(oid))""",
    "mysql": f"""
        SELECT concat('the trigger ', trigger_name) FROM information_schema.triggers
            WHERE event_object_schema = coalesce(:namespace, database())
            AND event_object_table = :name AND event_manipulation = 'INSERT'
        UNION SELECT 'the bounds of the partitions' FROM information_schema.partitions
            WHERE {_MYSQL_TABLE} AND partition_description IS NOT NULL
        UNION SELECT concat('the key ', constraint_name, ' to another database')
            FROM information_schema.key_column_usage
            WHERE {_MYSQL_TABLE} AND referenced_table_schema <> table_schema""",
    "sqlite": """SELECT 'the trigger ' || name FROM sqlite_master
        WHERE type = 'trigger' AND tbl_name = :name COLLATE NOCASE AND sql LIKE '%INSERT%ON%'""",
}
_SQLITE_TABLE = "SELECT sql FROM sqlite_master WHERE type = 'table' AND name = :name"
_SQLITE_COLLATION = r"""(?i)[(,]\s*["`'[]?{}["`'\]]?\s[^,]*?\bCOLLATE\s+["']?(\w+)"""


@contextmanager
def asking(database: str | Path, dialect: str, timeout: float) -> Iterator[Ask]:
    """For read-only queries, with their parameters by name."""
    place = (file_of(str(database)) or str(database)) if is_url(database) else Path(database)
    with ExitStack() as stack:
        with _explained():
            if dialect == "duckdb":
                db: Any = stack.enter_context(duckdb.connect(place, read_only=True, config=_CONFIG))
            else:
                db = stack.enter_context(make_engine(place, timeout).connect())

        @_explained()
        def ask(sql: str, **given: object) -> Sequence[Any]:
            if dialect == "duckdb":
                return list(db.execute(sql, given).fetchall())
            with db.begin():  # none stays open while rows are checked
                return list(db.execute(text(sql), given))

        yield ask


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (SQLAlchemyError, duckdb.Error) as error:
        kind = type(getattr(error, "orig", error)).__name__
        raise RactgraphError(
            f"Can't read the target's catalog: it answered with {kind}. "
            "Check that it is up, and --timeout."
        ) from None


def complete(definition: Definition, ask: Ask) -> None:
    """Adds what the catalog knows to what the reflected table told."""
    table, dialect, fields = definition.table, definition.dialect, definition.fields
    place = {"namespace": table.namespace, "name": table.name}
    if dialect not in _COLUMNS:
        return
    for name, default, computed, collation, charset, required in ask(_COLUMNS[dialect], **place):
        if own := fields.get(name):
            own.default, own.computed = default or own.default, bool(computed)
            if default:  # that of a domain counts, and NULL::text does not
                own.has_default = default.partition("::")[0].upper() != "NULL"
            own.collation, own.charset = collation, charset and charset.lower()
            own.required = own.required or bool(required)
    indexes = groupby(ask(_UNIQUES[dialect], **place), key=lambda row: row[0])
    found = [_unique(list(rows), dialect) for _, rows in indexes]
    if dialect != "duckdb":  # which lists no index for a constraint
        definition.uniques = []
    definition.uniques += [key for n, key in enumerate(found) if key not in found[:n]]
    if dialect in _UNJUDGED:
        definition.unjudged += [what for (what,) in ask(_UNJUDGED[dialect], **place)]
    if dialect == "sqlite":
        statement = "".join(sql for (sql,) in ask(_SQLITE_TABLE, **place))
        for own in fields.values():
            named = re.search(_SQLITE_COLLATION.format(re.escape(own.name)), statement)
            own.collation = named[1].lower() if named else None
            if own.default == GENERATED and re.search(r"(?i)\bWITHOUT\s+ROWID[^)]*$", statement):
                own.default, own.has_default = None, False
            elif own.default == GENERATED:  # the rowid has no index
                definition.uniques.insert(0, Unique([Part(own.name)]))


def _unique(rows: list[Any], dialect: str) -> Unique:
    parts = [Part(*row[3:]) for row in rows]
    where = next(filter(None, (row[1] for row in rows)), None)
    if where and dialect in ("sqlite", "duckdb"):
        tree = parse(where, dialect)
        index = tree and tree.find(exp.IndexParameters)
        if not index or len(index.args["columns"]) != len(parts):
            return Unique([Part(None)])
        terms = (term.this.sql(dialect) for term in index.args["columns"])
        parts = [part._replace(expression=t) for part, t in zip(parts, terms, strict=True)]
        where = index.args.get("where") and index.args["where"].this.sql(dialect)
    return Unique(parts, where, bool(rows[0][2]))
