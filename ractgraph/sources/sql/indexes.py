"""Indexes, and the statements after which a key no longer holds."""

import re

from ractgraph.sources.sql.catalog import Catalog, Definition, Key
from ractgraph.sources.sql.columns import Clauses, column_names
from ractgraph.sources.sql.context import Context
from ractgraph.sources.sql.key_names import kinds_behind, unnumbered
from ractgraph.sources.sql.tokens import Cursor, Name, Unreadable, name_parts, qualified, split

# The start of a statement whose script looks the key's name up and adds it at run time.
_UNFINISHED_DROP = re.compile(
    r"""(?ix) \s*+ ALTER\s++TABLE\s++ (?:IF\s++EXISTS\s++)? (?:ONLY\s++)? (?P<table>[^;%\n]{1,300}?)
    \s++DROP\s++(?:CONSTRAINT|INDEX|KEY) (?:\s++IF\s++EXISTS)?
    \s*+ ["`\[]? (?:%[Is]["`\]]?[\w\s;]*+)? \Z"""
)
_OTHER_CONSTRAINTS = re.compile(
    r"(?i)default_(?:constraints|object_id)|cdefault|foreign[ _]key|check_constraints"
    r"|type\s*=\s*N?'+(?:[CDFR]|CHECK)'"
)
_KEY_CONSTRAINTS = re.compile(
    r"(?i)key_constraints|sys\.indexes"
    r"|type\s*(?:=|IN\s*\()\s*N?'+(?:[PU]|PK|UQ|UNIQUE|PRIMARY KEY)'"
)


def create_index(catalog: Catalog, context: Context, cursor: Cursor) -> None:
    """A plain index counts too: it takes a name, and it may take a unique one's place."""
    cursor.seek("INDEX")
    is_unique = any(token.word == "UNIQUE" for token in cursor.tokens[: cursor.position])
    cursor.skip("CONCURRENTLY")
    keep_existing = cursor.condition()
    name = None if cursor.peek().word == "ON" else cursor.name().name
    if not cursor.seek("ON"):
        raise Unreadable("ON is missing")
    cursor.skip("ONLY")
    table_name = context.name(cursor)
    if not is_unique and not catalog.find(table_name, context):
        return
    table = catalog.require(table_name, context)
    if name:
        namesakes = [key for key in table.keys_named(name, *Key.INDEXES) if key.named]
        if context.dialect in ("postgres", "sqlite", ""):  # where a name is taken for all tables
            taken = catalog.indexes_in(name, table.name.namespace)
        else:
            taken = table.keys_named(name, *Key.INDEXES)
        if keep_existing and taken:
            return
        for key in namesakes:  # OR REPLACE, or DROP_EXISTING
            key.dropped |= key.kind != "primary"
    if cursor.seek("("):
        cursor.position -= 1
        kind = "unique" if is_unique else "index"
        Clauses(catalog, table, context).add_index(kind, name, cursor)
    elif is_unique:
        raise Unreadable("it names no columns")


def drop_index(catalog: Catalog, context: Context, cursor: Cursor) -> None:
    cursor.skip("CONCURRENTLY")
    optional = cursor.condition()
    for part in split(cursor.rest()):
        for key in _indexes(catalog, context, part, must_exist=not optional):
            key.drop()


def alter_index(catalog: Catalog, context: Context, cursor: Cursor) -> None:
    optional = cursor.condition()
    found = _indexes(catalog, context, cursor, must_exist=not optional)
    if cursor.accept("RENAME", "TO"):
        new = cursor.identifier()
        for key in found:
            catalog.name_key(key, new)
    elif cursor.peek().word in ("DISABLE", "UNUSABLE", "REBUILD", "ENABLE"):
        for key in found:
            key.usable = cursor.peek().word in ("REBUILD", "ENABLE")


def keys_meant(table: Definition, context: Context, cursor: Cursor) -> list[Key] | None:
    """Step past `CONSTRAINT name`, `PRIMARY KEY`, `UNIQUE (a, b)` and the like, if one is next."""
    word = cursor.peek().word
    if cursor.accept("PRIMARY", "KEY"):
        return table.live_keys("primary")
    if cursor.accept("FOREIGN", "KEY") or cursor.accept("UNIQUE"):
        cursor.skip("KEY", "INDEX")
        if cursor.peek().word == "(":
            names = column_names(cursor.take()) or []
            return [key for key in table.live_keys(word.lower()) if key.has_columns(names)]
        kinds: tuple[str, ...] = (word.lower(),)
    elif word == "CONSTRAINT" or (word in ("INDEX", "KEY") and cursor.peek(1).is_name):
        cursor.take()
        kinds = () if word == "CONSTRAINT" else Key.INDEXES
    else:
        return None
    optional = cursor.condition()
    return keys_called(table, context, cursor.identifier(), kinds, must_exist=not optional)


def keys_called(
    table: Definition, context: Context, name: str, kinds: tuple[str, ...], must_exist: bool
) -> list[Key]:
    """Where none is known by a name that the database chose, those that may have it are doubted."""
    if found := table.keys_named(name, *kinds):
        return found
    if behind := kinds_behind(name, context.dialect):
        _doubt(table.live_keys(*behind), context, f"the name {name}")
    elif must_exist:
        alike = [
            key
            for key in table.live_keys("primary", "unique")
            if unnumbered(name) in map(unnumbered, key.names)
            or (key.kind == "primary" and name.casefold().endswith("_pkey"))
        ]
        _doubt(alike, context, f"the name {name}")
    return []


def drop_at_run_time(catalog: Catalog, context: Context, text: str, near: str) -> None:
    """For a string such as 'ALTER TABLE pots DROP CONSTRAINT '. `near` has the name's look-up."""
    found = _UNFINISHED_DROP.match(text)
    if not found or (_OTHER_CONSTRAINTS.search(near) and not _KEY_CONSTRAINTS.search(near)):
        return
    if table := catalog.find(qualified(name_parts(found["table"]) or [""]), context):
        _doubt(table.live_keys("primary", "unique"), context, "a name that is found at run time")


def _doubt(keys: list[Key], context: Context, name: str) -> None:
    for key in keys:
        if not key.named and not key.doubted:
            key.doubted = True
            context.warn(
                f"the {key.kind} key ({', '.join(key.columns)}) of table {key.table.name} is no "
                f"longer relied on: it may be the one with {name}"
            )


def _indexes(catalog: Catalog, context: Context, cursor: Cursor, must_exist: bool) -> list[Key]:
    """Step past `name ON table`, `table.name`, `table@name`, `namespace.name` or a bare name."""
    every = cursor.peek().word == "ALL"
    name = cursor.name()
    if cursor.peek().word.startswith("@"):
        table: Definition | None = catalog.require(name, context)
        name = Name(cursor.take().text[1:] or cursor.identifier())
    elif cursor.accept("ON"):
        table = catalog.require(context.name(cursor), context)
    elif found := catalog.indexes(name, context):
        return found
    else:
        table = catalog.find(Name(name.namespace or "", name.database), context)
    if table is None:
        kinds = kinds_behind(name.name, context.dialect)
        for known in catalog.tables if kinds else ():
            _doubt(known.live_keys(*kinds), context, f"the name {name.name}")
        return []
    if every:
        return table.live_keys(*Key.INDEXES)
    return keys_called(table, context, name.name, Key.INDEXES, must_exist)
