"""CREATE TABLE in all its forms."""

from dataclasses import replace
from itertools import pairwise

from ractgraph.model.schema import Column
from ractgraph.sources.sql.catalog import Catalog, Definition, Key, Missing
from ractgraph.sources.sql.columns import MAX_CHECKS, Clauses, is_constraint, read_description
from ractgraph.sources.sql.context import Context
from ractgraph.sources.sql.tokens import Cursor, Name, Token, Unreadable, split

_AFTER_SELECT_LIST = ("FROM", "WHERE", "UNION", "INTO", "LIMIT", "WITH")
_AFTER_FROM = ("WHERE", "GROUP", "ORDER", "UNION", "LIMIT", "HAVING", "QUALIFY", "WITH")
_BEFORE_OPTIONS = ("BY", "OPTIONS", "WITH", "=", "STORAGE", "LINEAR")
_JOIN_WORDS = ("ON", "USING", "LEFT", "RIGHT", "INNER", "FULL", "CROSS")


def create_table(catalog: Catalog, context: Context, cursor: Cursor) -> None:
    cursor.seek("TABLE")
    modifiers = {token.word for token in cursor.tokens[: cursor.position]}
    keep_existing = cursor.condition()
    name = context.name(cursor)
    # Oracle's global temporary tables last; only their rows don't.
    lasting = "GLOBAL" in modifiers and context.dialect != "postgres"
    if modifiers & {"TEMP", "TEMPORARY", "VOLATILE"} and not lasting:
        catalog.add_temporary(name)
        return
    if _is_internal(name, context) or (
        keep_existing and catalog.find(name, context, strictly=True)
    ):
        return
    table = _new_table(name, context)
    table.hybrid = "HYBRID" in modifiers
    try:
        if "VIRTUAL" in modifiers:
            _read_module(catalog, table, cursor)
        else:
            _read_table(catalog, table, cursor)
        if not table.columns and not table.partition_of and not _has_empty_body(cursor):
            raise Unreadable("its columns are not listed")
    except Missing:
        _abandon(table)
        raise
    except Unreadable as reason:
        _abandon(table)
        catalog.not_tables.add(name.name.casefold())
        context.warn(f"table {name} is left out: {reason}")
    else:
        _install(catalog, table, announced="REPLACE" in modifiers)


def select_into(catalog: Catalog, context: Context, cursor: Cursor) -> None:
    """T-SQL's CREATE TABLE AS, which PostgreSQL has too."""
    query = cursor.rest()
    _up_to(cursor, ("FROM", "INTO"))
    if cursor.accept("INTO") and not cursor.peek().word.startswith("@"):
        is_temporary = cursor.accept("TEMP") or cursor.accept("TEMPORARY")
        cursor.skip("UNLOGGED", "TABLE")
        name = context.name(cursor)
        if is_temporary:
            catalog.add_temporary(name)
        elif not _is_internal(name, context):
            table = _new_table(name, context)
            _read_query(catalog, table, Cursor(query))
            _install(catalog, table, announced=False)


def _abandon(table: Definition) -> None:
    for key in table.keys:  # which frees their names
        key.dropped = True


def _is_internal(name: Name, context: Context) -> bool:
    is_prefixed = name.quoted or name.name.startswith("#__")  # Joomla's placeholder
    is_temporary = name.name.startswith("#") and (context.dialect == "tsql" or not is_prefixed)
    return is_temporary or name.name.startswith("sqlite_") or name.namespace == "pg_temp"


def _new_table(name: Name, context: Context) -> Definition:
    namespace = name.namespace or next(iter(context.search_path), None)
    return Definition(
        name._replace(namespace=namespace, database=name.database or context.database), context
    )


def _has_empty_body(cursor: Cursor) -> bool:
    """PostgreSQL allows `CREATE TABLE t ()`, with the columns added later."""
    return cursor.tokens[-1].word == "(" and not cursor.tokens[-1].items


def _install(catalog: Catalog, table: Definition, announced: bool) -> None:
    context = table.context
    existing = catalog.find(table.name, context, strictly=True)
    # Two dumps of different databases may each drop and create a table of this name.
    earlier = existing or catalog.dropped.get(table.name)
    if earlier and _column_set(earlier) - _column_set(table):
        other_file = earlier.context.file != context.file and not context.migration
        if other_file or (existing and not announced):
            context.warn(f"table {table.name} replaces the one from {earlier.context.place}")
    if existing:
        catalog.drop(existing)
    for parent in table.parents:
        parent.children.append(table)
    catalog.add(table)


def _column_set(table: Definition) -> set[str]:
    return {column.name.casefold() for column in table.columns}


def _read_table(catalog: Catalog, table: Definition, cursor: Cursor) -> None:
    context = table.context
    if cursor.accept("PARTITION", "OF"):
        table.partition_of = catalog.require(context.name(cursor), context)
        return
    if cursor.peek().word in ("LIKE", "CLONE", "COPY") and cursor.peek(1).word != "GRANTS":
        cursor.take()
        source = catalog.require(context.name(cursor), context)
        _copy(catalog, table, source, with_keys=True)
        _copy_checks(table, source)
        return
    body = _find_body(cursor)
    options = cursor.rest()
    inherits = Cursor(options)
    if inherits.seek("INHERITS"):
        table.parents = [
            catalog.require(context.name(p), context) for p in split(inherits.take().items)
        ]
        for parent in table.parents:
            _copy(catalog, table, parent, with_keys=False)
    if body:
        _read_body(catalog, table, body)
    if not context.dialect and Cursor(options).seek("CLUSTER", "BY"):  # only warehouses say so
        for key in table.live_keys("primary", "unique"):
            key.validate(False)
    partitions = Cursor(options)
    if partitions.seek("PARTITIONED", "BY"):  # Hive and Spark declare these columns only here
        for part in split(partitions.peek().items):
            if part.peek(1).kind == "word":
                Clauses(catalog, table, context).add_column(part)
    for word in ("COMMENT", "OPTIONS"):
        described = Cursor(options)
        if described.seek(word):
            table.description = read_description(described, word) or table.description
    query = _find_query(Cursor(options))
    if query:
        table.sample.complete = False
        if not body or context.dialect == "mysql":  # which adds the query's to those listed
            _read_query(catalog, table, query)


def _find_body(cursor: Cursor) -> Token | None:
    """Step past the bracketed columns. Snowflake and Oracle put some options before them."""
    start, previous = cursor.position, ""
    while cursor and cursor.peek().word not in ("AS", "SELECT"):
        token = cursor.take()
        if token.word == "(" and previous not in _BEFORE_OPTIONS:
            if Cursor(token.items).peek().word == "SELECT":
                break
            if token.text == "unclosed":
                raise Unreadable("its bracket never closes")
            return token
        if token.word == "OF":
            raise Unreadable("it takes its columns from a type")
        previous = token.word
    cursor.position = start
    return None


def _read_body(catalog: Catalog, table: Definition, body: Token) -> None:
    context = table.context
    clauses = Clauses(catalog, table, context)
    for part in split(body.items):
        if part.accept("LIKE"):
            source = catalog.require(context.name(part), context)
            with_keys = with_checks = context.dialect == "mysql"
            for verb, what in pairwise(part.rest()):
                if what.word in ("ALL", "INDEXES"):
                    with_keys = verb.word == "INCLUDING"
                if what.word in ("ALL", "CONSTRAINTS"):
                    with_checks = verb.word == "INCLUDING"
            _copy(catalog, table, source, with_keys)
            if with_checks:
                _copy_checks(table, source)
        elif is_constraint(part, context):
            clauses.read(part)
        elif part.peek().kind in ("symbol", "group") or not part.peek().text:
            context.warn(f"a part of table {table.name} is left out: it starts with no name")
        else:
            clauses.add_column(part)
    if context.dialect in ("postgres", ""):
        _merge_repeated_keys(catalog, table)


def _merge_repeated_keys(catalog: Catalog, table: Definition) -> None:
    """PostgreSQL makes one index of a key that a table declares twice, so one DROP ends both."""
    first: dict[tuple[str, ...], Key] = {}
    for key in table.live_keys("primary") + table.live_keys("unique"):
        kept = first.setdefault(tuple(map(str.casefold, key.columns)), key)
        if kept is not key and key.context is kept.context is table.context and kept.holds:
            key.dropped = True
            if key.named and not kept.named:
                catalog.name_key(kept, key.names[0])


def _read_module(catalog: Catalog, table: Definition, cursor: Cursor) -> None:
    """SQLite's virtual tables list their columns among their settings."""
    for part in split(cursor.tokens[-1].items):
        if part.peek().is_name and part.peek(1).word != "=":
            Clauses(catalog, table, table.context).add_column(part)


def _copy(catalog: Catalog, table: Definition, source: Definition, with_keys: bool) -> None:
    for column in source.columns:
        _add(
            catalog, table, column.model_copy(update={"description": None} if table.parents else {})
        )
    if with_keys:
        context = table.context
        clauses = Clauses(catalog, table, replace(context))  # its keys are not declared here
        for key in source.live_keys(*Key.INDEXES):
            name = key.names[-1] if key.names and context.dialect == "mysql" else None
            copy = clauses.add_key(
                key.kind, name, list(key.columns), list(key.included), key.is_constraint
            )
            copy.validated, copy.doubted = key.validated, key.doubted


def _copy_checks(table: Definition, source: Definition) -> None:
    for key in source.live_keys("check")[: max(MAX_CHECKS - len(table.keys), 0)]:
        columns, included = list(key.columns), list(key.included)
        table.keys.append(replace(key, table=table, columns=columns, included=included))


def _add(catalog: Catalog, table: Definition, column: Column) -> None:
    existing = table.column(column.name)
    if existing is None or existing.name != column.name:
        catalog.count(1, table.context)
        table.add(column)


def _find_query(cursor: Cursor) -> Cursor | None:
    """What follows the outermost SELECT. `AS TABLE t` reads as `SELECT * FROM t`."""
    if cursor.seek("AS", "TABLE"):
        return Cursor([Token("symbol", "*", "*"), Token("word", "FROM", "FROM"), *cursor.rest()])
    if cursor.seek("SELECT"):
        return cursor
    for token in cursor.rest():
        inner = Cursor(token.items)
        if inner.peek().word in ("SELECT", "WITH") and inner.seek("SELECT"):
            return inner
    return None


def _read_query(catalog: Catalog, table: Definition, query: Cursor) -> None:
    """Name the columns of a query's result, with the types of those taken as they are."""
    table.sample.complete = False
    query.skip("DISTINCT", "ALL")
    if query.accept("TOP") or query.accept("ON"):
        query.take()
    selected = _up_to(query, _AFTER_SELECT_LIST)
    sources = _sources(table.context, _up_to(query, _AFTER_FROM)) if query.seek("FROM") else {}
    for item in split(selected):
        last = item.tokens[-1]
        alias = item.peek().text.casefold() if item.peek(1).word == "." else None
        names = [name for known, name in sources.items() if alias in (None, known)]
        if last.word == "*":
            if not names or None in names:
                raise Unreadable("it takes all columns from a subquery")
            for name in filter(None, names):
                for column in _source(catalog, table, name).columns:
                    _add(catalog, table, Column(name=column.name, type=column.type))
        elif (
            last.is_name
            and last.word != "END"
            and item.peek(max(len(item.tokens) - 2, 0)).word != "::"
        ):
            found = (catalog.find(name, table.context) for name in names if name)
            plain = all(token.is_name or token.word == "." for token in item.tokens)
            original = item.peek(2 if alias else 0).text
            like = next(filter(None, (t.column(original) for t in found if t and plain)), None)
            _add(catalog, table, Column(name=last.text, type=like.type if like else ""))
        else:
            table.context.warn(f"a column of table {table.name} is left out: it has no name")


def _source(catalog: Catalog, table: Definition, name: Name) -> Definition:
    try:
        return catalog.require(name, table.context)
    except Missing:
        if catalog.is_no_table(name):
            raise Unreadable(f"it takes all columns from {name}, which is not read") from None
        raise


def _up_to(cursor: Cursor, words: tuple[str, ...]) -> list[Token]:
    tokens = []
    while cursor and cursor.peek().word not in words:
        tokens.append(cursor.take())
    return tokens


def _sources(context: Context, tokens: list[Token]) -> dict[str, Name | None]:
    """A FROM clause's tables by their aliases. None stands for a subquery or a function."""
    sources: dict[str, Name | None] = {}
    for part in split(tokens, "JOIN", ","):
        name = context.name(part) if part.peek().is_name else None
        if part.accept("("):
            name = None
        part.skip("AS")
        alias = part.peek()
        bare = not alias.is_name or alias.word in _JOIN_WORDS
        sources[(name.name if name and bare else alias.text).casefold()] = name
    return sources
