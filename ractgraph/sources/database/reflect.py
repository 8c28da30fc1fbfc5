"""A database's tables and keys, with one query for each kind of fact where the dialect can."""

import logging
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Inspector, inspect, text
from sqlalchemy.engine.reflection import ObjectKind
from sqlalchemy.exc import CompileError, DBAPIError

from ractgraph.model.schema import Column, ForeignKey, Table
from ractgraph.model.types import dialect_name, enum_labels, enum_type
from ractgraph.sources.checks import add_checks
from ractgraph.sources.database.keys import Keys
from ractgraph.sources.draft import ReadOptions, check_size
from ractgraph.sources.references import respell_keys
from ractgraph.sources.sql.lexer import unescape

log = logging.getLogger(__name__)

_SYSTEM_SCHEMAS = re.compile(
    r"(?i)information_schema|performance_schema|mysql|sys|guest|db_\w+|_timescaledb_\w+"
)
# MySQL won't show a table of which the user may read only some columns, nor SQLite a virtual
# table whose extension isn't loaded.
_ONE_TABLE_FAILED = re.compile(r"SHOW .*denied|no such (?:module|table|column|function)")
_COLLATION = re.compile(r" (?:CHARACTER SET|COLLATE) .*")

# Estimated rows, and whether the relation is a partition or serves an extension.
_POSTGRES_TABLES = text("""
    SELECT relname, reltuples::bigint, relispartition OR d.objid IS NOT NULL
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    LEFT JOIN pg_depend d ON classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e'
    WHERE nspname = :schema AND relkind IN ('r', 'p', 'v', 'm')""")
_MYSQL_TABLES = text("""
    SELECT table_name, table_rows, false FROM information_schema.tables
    WHERE table_schema = coalesce(:schema, database())""")
_SQLITE_TABLES = text("""
    SELECT t.name, 0, 1 FROM sqlite_master t, sqlite_master v
    WHERE v.type = 'table' AND v.rootpage = 0 AND :schema IS NULL
    AND t.name GLOB v.name || '_*'
    AND substr(t.name, length(v.name) + 2) IN ('data', 'idx', 'content', 'docsize', 'config',
        'segments', 'segdir', 'stat', 'node', 'parent', 'rowid')""")
# Types as they were declared: SQLAlchemy knows no extension's type, and maps SQLite's to five.
_POSTGRES_TYPES = text("""
    WITH RECURSIVE domains(id, base, size) AS (
        SELECT oid, typbasetype, typtypmod FROM pg_type WHERE typtype = 'd'
        UNION SELECT id, typbasetype, typtypmod
        FROM domains JOIN pg_type t ON t.oid = base AND typtype = 'd')
    SELECT relname, attname, replace(format_type(atttypid, atttypmod), 'public.', ''),
        coalesce((
            SELECT 'enum(' || string_agg(
                chr(39) || replace(enumlabel, chr(39), repeat(chr(39), 2)) || chr(39),
                ',' ORDER BY enumsortorder) || ')'
            FROM pg_enum WHERE enumtypid = coalesce(base, atttypid)), format_type(base, size))
    FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
    LEFT JOIN domains ON id = atttypid AND base NOT IN (SELECT id FROM domains)
    JOIN pg_namespace n ON n.oid = relnamespace
    WHERE nspname = :schema AND relkind IN ('r', 'p', 'v', 'm') AND attnum > 0
    AND NOT attisdropped""")
_MYSQL_TYPES = text("""
    SELECT table_name, column_name, column_type, NULL FROM information_schema.columns
    WHERE table_schema = coalesce(:schema, database()) ORDER BY ordinal_position""")
_SQLITE_TYPES = text("""
    SELECT m.name, c.name, c.type, NULL FROM sqlite_master m, pragma_table_xinfo(m.name) c
    WHERE m.type = 'table' AND m.rootpage > 0 AND :schema IS NULL""")
# Each gives a table, a text with its CHECKs, and the column whose domain has them.
_CHECKS = {
    "postgresql": """
        WITH RECURSIVE domains(id, base) AS (
            SELECT oid, oid FROM pg_type WHERE typtype = 'd'
            UNION SELECT id, typbasetype FROM domains JOIN pg_type t ON t.oid = base)
        SELECT relname, definition, name FROM (
            SELECT conrelid, oid, NULL::name FROM pg_constraint WHERE contype = 'c'
            UNION ALL SELECT attrelid, k.oid, attname FROM pg_constraint k
            JOIN domains ON base = contypid JOIN pg_attribute ON atttypid = id
            WHERE contype = 'c' AND contypid <> 0 AND NOT attisdropped) found(owner, id, name)
        JOIN pg_class c ON c.oid = owner JOIN pg_namespace n ON n.oid = relnamespace,
        pg_get_constraintdef(id) definition
        WHERE nspname = :schema AND relkind IN ('r', 'p') AND definition !~ 'NOT ENFORCED$'""",
    "mariadb": """
        SELECT table_name, concat('CHECK (', check_clause, ')'), NULL
        FROM information_schema.check_constraints
        WHERE constraint_schema = coalesce(:schema, database())""",
    "mysql": """
        SELECT table_name, concat('CHECK (', check_clause, ')'), NULL
        FROM information_schema.check_constraints
        JOIN information_schema.table_constraints USING (constraint_schema, constraint_name)
        WHERE constraint_schema = coalesce(:schema, database())
        AND constraint_type = 'CHECK' AND enforced = 'YES'""",
    "sqlite": """
        SELECT name, sql, NULL FROM sqlite_master
        WHERE type = 'table' AND rootpage > 0 AND sql LIKE '%check%' AND :schema IS NULL""",
}
_CHECKS_SINCE = {"mysql": (8, 0, 16), "mariadb": (10, 3, 10)}
_ESCAPED = re.compile(r"(?s)\\(.)")
_CATALOGS = {
    "postgresql": (_POSTGRES_TABLES, _POSTGRES_TYPES),
    "mysql": (_MYSQL_TABLES, _MYSQL_TYPES),
    "mariadb": (_MYSQL_TABLES, _MYSQL_TYPES),
    "sqlite": (_SQLITE_TABLES, _SQLITE_TYPES),
}


@dataclass
class Relation:
    table: Table
    is_view: bool
    estimated_rows: int


def reflect(connection: Connection, options: ReadOptions) -> list[Relation]:
    inspector = inspect(connection)
    if connection.dialect.name == "postgresql":  # so that every key names its table's schema
        connection.exec_driver_sql("SET LOCAL search_path = pg_catalog")
    relations: list[Relation] = []
    for schema in schemas_to_read(connection, inspector):
        relations += _reflect_schema(connection, inspector, schema, options)
        check_size(sum(len(relation.table.columns) for relation in relations))
    respell_keys([relation.table for relation in relations])
    connection.rollback()
    return relations


def schemas_to_read(connection: Connection, inspector: Inspector) -> list[str | None]:
    """Every schema of a database that holds several; elsewhere, the one that the URL names."""
    several = connection.dialect.name in ("postgresql", "mssql", "redshift", "cockroachdb")
    if not several and inspector.default_schema_name:
        return [None]
    return [name for name in inspector.get_schema_names() if not _SYSTEM_SCHEMAS.fullmatch(name)]


def _reflect_schema(
    connection: Connection, inspector: Inspector, schema: str | None, options: ReadOptions
) -> list[Relation]:
    listing, typing = (
        [] if query is None else connection.execute(query, {"schema": schema}).all()
        for query in _CATALOGS.get(connection.dialect.name, (None, None))
    )
    estimates = {name: rows or 0 for name, rows, _ in listing}
    hidden = {name for name, _, is_hidden in listing if is_hidden}
    types: dict[str, dict[str, tuple[str, str | None]]] = {}
    for table_name, column, own, base in typing:
        types.setdefault(table_name, {})[column] = own, base

    views = set()
    if options.views:
        views = set(inspector.get_view_names(schema))
        if connection.dialect.name == "postgresql":
            views |= set(inspector.get_materialized_view_names(schema))
    everything = sorted({*inspector.get_table_names(schema), *views})
    names = [name for name in everything if name not in hidden and options.wants(schema, name)]
    check_size(sum(len(types.get(name, ())) for name in names))
    if not names:
        return []

    def bulk(what: str, wanted: list[str] = names) -> dict[str, Any]:
        try:
            found = getattr(inspector, f"get_multi_{what}")(
                schema=schema,
                filter_names=None if wanted == everything else wanted,
                kind=ObjectKind.ANY if views else ObjectKind.TABLE,
                unreflectable={},  # collects broken views, so that the rest is read
                **({"include_auto_indexes": True} if what == "indexes" else {}),  # SQLite's UNIQUE
            )
        except NotImplementedError:
            return {}
        except DBAPIError as error:
            if not _ONE_TABLE_FAILED.search(str(error.orig)):
                raise
            halves = [wanted[::2], wanted[1::2]] if len(wanted) > 1 else []
            return {name: facts for half in halves for name, facts in bulk(what, half).items()}
        return {name: facts for (_, name), facts in found.items()}

    columns, primary, foreign = bulk("columns"), bulk("pk_constraint"), bulk("foreign_keys")
    uniques, indexes, comments = bulk("unique_constraints"), bulk("indexes"), bulk("table_comment")
    keys, checks = Keys(connection, schema), _checks(connection, schema)
    relations = []
    for name in names:
        declared = types.get(name, {})
        listed = columns.get(name) or [{"name": column} for column in declared]
        if name not in columns or not listed:
            log.warning("Can't read %s of %s.", "the keys" if listed else "any column", name)
        table = Table(
            name=name,
            namespace=schema,
            description=comments.get(name, {}).get("text") or None,
            columns=[_column(connection, each, *declared.get(each["name"], ())) for each in listed],
            foreign_keys=[_foreign_key(key, schema) for key in foreign.get(name, [])],
        )
        keys.add(table, primary.get(name, {}), uniques.get(name, []) + indexes.get(name, []))
        for sql, column in checks.get(name, ()):
            add_checks(table, sql, dialect_name(connection.dialect.name), column)
        if table.columns:
            relations.append(Relation(table, name in views, estimates.get(name, 0)))
    return relations


def _checks(connection: Connection, schema: str | None) -> dict[str, list[tuple[str, str | None]]]:
    dialect = connection.dialect
    server = "mariadb" if getattr(dialect, "is_mariadb", False) else dialect.name
    found = defaultdict(list)
    if server in _CHECKS and (dialect.server_version_info or ()) >= _CHECKS_SINCE.get(server, ()):
        for table, sql, column in connection.execute(text(_CHECKS[server]), {"schema": schema}):
            found[table].append((_as_declared(sql) if server == "mysql" else sql, column))
    for table, checks in found.items() if server == "mariadb" and not schema else ():
        if any("????" in sql for sql, _ in checks):  # how its catalogue shows an emoji
            quoted = dialect.identifier_preparer.quote_identifier(table)
            checks[:] = [(connection.exec_driver_sql(f"SHOW CREATE TABLE {quoted}").one()[1], None)]
    return found


def _as_declared(check: str) -> str:
    r"""MySQL shows it as inside a string, and with a character for each byte.

    >>> _as_declared(r"c = \'Ã©\'")
    "c = 'é'"
    """
    with suppress(UnicodeError):
        check = check.encode("latin_1").decode()
    return _ESCAPED.sub(r"\1", check)


def _column(
    connection: Connection,
    facts: dict[str, Any],
    declared: str | None = None,
    base: str | None = None,
) -> Column:
    if declared is None:
        try:
            declared = _COLLATION.sub("", facts["type"].compile(connection.dialect))
        except CompileError:
            declared = ""
    if connection.dialect.name in ("mysql", "mariadb") and "\\" in declared:
        labels = [unescape(label, "") for label in enum_labels(declared)]
        base = enum_type(labels) if labels else None
    filled = facts.get("identity") or facts.get("computed") or facts.get("autoincrement") is True
    return Column(
        name=facts["name"],
        type=declared,
        base_type=base,
        dialect=dialect_name(connection.dialect.name),
        nullable=facts.get("nullable", True),
        has_default=bool(filled) or facts.get("default") not in (None, "NULL"),
        description=facts.get("comment") or None,
    )


def _foreign_key(facts: dict[str, Any], schema: str | None) -> ForeignKey:
    return ForeignKey(
        columns=facts["constrained_columns"],
        ref_table=facts["referred_table"],
        ref_namespace=facts["referred_schema"] or schema,
        ref_columns=facts["referred_columns"],
    )
