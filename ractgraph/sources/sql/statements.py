"""The short statements: drops, renames, comments, and those that set where tables go."""

from dataclasses import replace

from ractgraph.sources.sql.catalog import Catalog
from ractgraph.sources.sql.columns import read_type
from ractgraph.sources.sql.context import Context
from ractgraph.sources.sql.tokens import Cursor, Name, name_parts, qualified, split

_USABLE = ("SCHEMA", "DATABASE", "CATALOG")
_PROPERTY = ("name", "value", *(f"level{n}{part}" for n in "012" for part in ("type", "name")))


def drop_table(catalog: Catalog, context: Context, cursor: Cursor) -> None:
    only_temporary = cursor.peek().word == "TEMPORARY"
    cursor.seek("TABLE")
    optional = cursor.condition()
    cascade = any(token.word == "CASCADE" for token in cursor.tokens)
    for part in split(cursor.rest()):
        name = context.name(part)
        if only_temporary or catalog.is_temporary(name):
            catalog.temporary.discard(name.name.casefold())
            continue
        # A dump drops each table before it creates it, which must spare namesakes elsewhere.
        strictly = optional or bool(context.search_path)
        if table := catalog.find(name, context, strictly):
            catalog.drop(table, cascade)


def drop_schema(catalog: Catalog, context: Context, cursor: Cursor) -> None:
    cursor.condition()
    namespace = context.name(cursor).name.casefold()
    for table in catalog.tables:
        in_order = context.migration or table.context.file == context.file
        if in_order and not table.dropped and (table.name.namespace or "").casefold() == namespace:
            catalog.drop(table, cascade=True)


def alter_schema(catalog: Catalog, context: Context, cursor: Cursor) -> None:
    cursor.condition()
    namespace = cursor.name().name
    if cursor.accept("TRANSFER"):
        cursor.accept("OBJECT", "::")
        if table := catalog.find(context.name(cursor), context):
            catalog.rename(table, table.name._replace(namespace=namespace))
    elif cursor.accept("RENAME", "TO"):
        new = cursor.name().name
        for table in catalog.tables:
            if not table.dropped and (table.name.namespace or "").lower() == namespace.lower():
                catalog.rename(table, table.name._replace(namespace=new))


def alias_type(catalog: Catalog, context: Context, cursor: Cursor) -> None:
    """`price AS numeric(9,2)`, `Flag FROM bit` or `code, 'char(3)'`."""
    cursor.condition()
    name = cursor.take().text if cursor.peek().kind == "string" else context.name(cursor).name
    cursor.skip("AS", "FROM", ",")
    base = cursor.take().text if cursor.peek().kind == "string" else read_type(cursor)
    catalog.base_types[name.casefold()].add(catalog.base_type(base) or base)


def rename_table(catalog: Catalog, context: Context, cursor: Cursor) -> None:
    cursor.skip("TABLE", "TABLES")
    cursor.condition()
    for position, part in enumerate(split(cursor.rest())):
        name = context.name(part)
        # Only the first may wait for its table: a rerun of earlier renames wakes itself for ever.
        table = catalog.find(name, context) if position else catalog.require(name, context)
        if table is None:
            context.warn(f"a rename is left out: there is no table {name}")
        elif part.accept("TO"):
            catalog.rename(table, context.name(part))


def comment_on(catalog: Catalog, context: Context, cursor: Cursor) -> None:
    cursor.seek("ON")
    cursor.skip("FOREIGN")
    on_column = cursor.take().word == "COLUMN"
    parts = cursor.parts()
    cursor.skip("IS")
    if not on_column:
        catalog.require(qualified(parts), context).description = cursor.text()
    elif len(parts) > 1:
        table = catalog.require(qualified(parts[:-1]), context)
        table.require(parts[-1]).description = cursor.text()


def extended_property(catalog: Catalog, context: Context, cursor: Cursor) -> None:
    given = _arguments(cursor, _PROPERTY)
    is_description = given["name"].lower() in ("ms_description", "description")
    level = given["level2type"].upper()
    if is_description and given["level1type"].upper() == "TABLE" and level in ("", "COLUMN"):
        table = catalog.require(qualified([given["level0name"], given["level1name"]]), context)
        described = table.require(given["level2name"]) if level else table
        described.description = given["value"] or None


def sp_rename(catalog: Catalog, context: Context, cursor: Cursor) -> None:
    given = _arguments(cursor, ("objname", "newname", "objtype"))
    parts = name_parts(given["objname"])
    kind, new = given["objtype"].upper(), given["newname"]
    if not parts or not new:
        return
    if kind in ("", "OBJECT") and (table := catalog.find(qualified(parts), context)):
        catalog.rename(table, Name(new))
    elif kind == "COLUMN" and len(parts) > 1:
        table = catalog.require(qualified(parts[:-1]), context)
        table.rename(table.require(parts[-1]), new)
    else:
        owner = catalog.find(qualified(parts[:-1]), context) if len(parts) > 1 else None
        if owner and not kind and (column := owner.column(parts[-1])):
            owner.rename(column, new)
            return
        for table in [owner] if owner else catalog.tables:
            for key in table.keys_named(parts[-1]):
                catalog.name_key(key, new)


def _arguments(cursor: Cursor, parameters: tuple[str, ...]) -> dict[str, str]:
    """A procedure's arguments, by position or by name. NULL and variables are empty."""
    given = dict.fromkeys(parameters, "")
    for parameter, part in zip(parameters, split(cursor.rest()), strict=False):
        if part.peek(1).word == "=":
            parameter = part.take().text.lstrip("@").lower()
            part.take()
        word = part.peek()
        known = word.word not in ("NULL", "DEFAULT") and not word.word.startswith("@")
        given[parameter] = part.text() or (word.text if known else "")
    return given


def use(context: Context, cursor: Cursor) -> Context:
    if cursor.peek(1).kind and cursor.peek().word in ("ROLE", "WAREHOUSE", "SECONDARY"):
        return context
    kind = cursor.take().word if cursor.peek(1).is_name and cursor.peek().word in _USABLE else ""
    name = context.name(cursor)
    if kind == "SCHEMA" or name.namespace:
        return _enter(context, name)
    if kind or context.dialect in ("tsql", "snowflake"):
        return replace(context, database=name.name, search_path=())
    return _enter(context, name)  # MySQL's databases are namespaces


def create_schema(context: Context, cursor: Cursor) -> Context:
    """Snowflake moves into what it has just created."""
    if context.dialect != "snowflake":
        return context
    is_schema = cursor.seek("SCHEMA") or not cursor.seek("DATABASE")
    cursor.condition()
    name = cursor.name()
    return (
        _enter(context, name) if is_schema else replace(context, database=name.name, search_path=())
    )


def set_search_path(context: Context, cursor: Cursor) -> Context:
    cursor.skip("=", "TO")
    given = ",".join(part.peek().text for part in split(cursor.rest())).split(",")
    names = [qualified([name.strip(' "'), ""]).namespace for name in given]
    skipped = ("$user", "pg_catalog", "default")
    return replace(context, search_path=tuple(n for n in names if n and n.lower() not in skipped))


def _enter(context: Context, schema: Name) -> Context:
    namespace = qualified([schema.name, ""]).namespace
    return replace(
        context,
        database=schema.namespace or context.database,
        search_path=(namespace,) if namespace else (),
    )
