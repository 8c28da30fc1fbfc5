"""ALTER TABLE."""

from ractgraph.model.schema import Column
from ractgraph.sources.sql.catalog import Catalog, Definition, Missing
from ractgraph.sources.sql.columns import (
    STATES,
    Clauses,
    is_constraint,
    read_description,
    read_state,
    read_type,
)
from ractgraph.sources.sql.context import Context
from ractgraph.sources.sql.indexes import keys_called, keys_meant
from ractgraph.sources.sql.tokens import Cursor, Token, Unreadable, split, words

_VERBS = ("ADD", "DROP", "MODIFY", "CHANGE", "ALTER", "RENAME", "SET", "COMMENT", "ATTACH")
# Words after ADD, DROP, MODIFY or ALTER that name no column when these follow them.
_NOT_COLUMNS = {
    "PARTITION": None, "SUBPARTITION": None, "CONSTRAINT": None, "CHECK": None, "UNUSED": None,
    "SUPPLEMENTAL": ("LOG",), "SYSTEM": ("VERSIONING",), "ROW": ("ACCESS",), "PERIOD": ("FOR",),
    "SEARCH": ("OPTIMIZATION",), "CLUSTERING": ("KEY",), "LOB": ("(",), "PRIMARY": ("KEY",),
    "DEFAULT": None,
}  # fmt: skip
# MySQL and PostgreSQL repeat the verb for each column, so there these name none after a comma.
_TABLE_OPTIONS = words(
    "ENGINE ALGORITHM LOCK FORCE COLLATE CHARSET CHARACTER ROW_FORMAT AUTO_INCREMENT REPLICA "
    "CLUSTER INHERIT NO RESET"
)
_DRAWN = ("CK__", "SYS_C")  # how SQL Server and Oracle start the name of a check that has none
_INHERITED = ("ADD", "DROP", "RENAME", "ALTER")
_COLUMN_ACTIONS = ("SET", "DROP", "ADD", "RESET", "RESTART", "UNSET")


def alter_table(catalog: Catalog, context: Context, cursor: Cursor) -> None:
    cursor.seek("TABLE")
    cursor.condition()
    only = cursor.accept("ONLY")
    name = context.name(cursor)
    cursor.skip("*")
    is_index = not catalog.find(name, context) and catalog.indexes(name, context)
    if is_index and cursor.accept("RENAME", "TO"):  # PostgreSQL lets an index pass for a table
        catalog.name_key(is_index[0], cursor.identifier())
        return
    table = catalog.require(name, context)
    for verb, action in _actions(cursor.rest(), context):
        try:
            _Alteration(catalog, table, context).apply(verb, Cursor(action))
            if verb in _INHERITED and not _is_about_key(Cursor(action), context):
                for child in table.children if verb != "ALTER" or not only else ():
                    _Alteration(catalog, child, context).apply(verb, Cursor(action))
        except Unreadable as reason:
            context.warn(f"a change to table {name} is left out: {reason}")
        except Missing as missing:
            context.warn(f"a change to table {name} is left out: there is no {missing}")


def _is_about_key(action: Cursor, context: Context) -> bool:
    return is_constraint(action, context) or action.peek().word in ("TO", "AS")


def _actions(tokens: list[Token], context: Context) -> list[tuple[str, list[Token]]]:
    """Each change with its verb, which T-SQL and Snowflake give once for a whole list."""
    actions: list[tuple[str, list[Token]]] = []
    verb = ""
    for part in split(tokens):
        if part.accept("WITH", "CHECK") or part.accept("WITH", "NOCHECK"):
            verb = ""
        is_option = part.peek(1).word == "=" or part.peek().word in ("ENABLE", "DISABLE", "OWNER")
        is_option |= context.dialect in ("mysql", "postgres") and part.peek().word in _TABLE_OPTIONS
        if part.peek().word in _VERBS or not actions or is_option or verb not in _VERBS[:5]:
            verb = part.take().word
        elif part.peek(1).word in ("BY", "TO", "CONSTRAINT", "SET") and verb != "ALTER":
            continue  # MySQL's ORDER BY and CONVERT TO, or VALIDATE CONSTRAINT
        while part.peek().word == "(" and verb in _VERBS[:5]:  # Oracle: ADD (a, b) MODIFY (c)
            actions += [(verb, inner.rest()) for inner in split(part.take().items)]
            verb = part.take().word
        # Oracle also needs no comma between two constraints.
        pieces = split(part.rest(), "ADD") if verb == "ADD" else [part]
        actions += [(verb, piece.rest()) for piece in pieces]
    return actions


class _Alteration:
    def __init__(self, catalog: Catalog, table: Definition, context: Context) -> None:
        self.catalog, self.table, self.context = catalog, table, context
        self.clauses = Clauses(catalog, table, context)

    def apply(self, verb: str, cursor: Cursor) -> None:
        catalog, table = self.catalog, self.table
        if verb in ("DROP", "ALTER") and cursor.accept("CHECK"):  # MySQL's word for it
            cursor = Cursor([Token("word", "", "CONSTRAINT"), *cursor.rest()])
        if verb == "ADD":
            self._add(cursor)
        elif verb in ("CHECK", "NOCHECK") and cursor.accept("CONSTRAINT"):
            for key in table.live_keys("check"):
                if cursor.peek().word == "ALL" or key.is_called(cursor.peek().text):
                    key.usable = verb == "CHECK"
        elif verb in ("ENABLE", "DISABLE", "VALIDATE"):
            self._switch(Cursor([Token("word", verb, verb), *cursor.rest()]))
        elif verb == "INHERIT" or (verb == "NO" and cursor.accept("INHERIT")):
            parent = catalog.require(self.context.name(cursor), self.context)
            parent.children = [child for child in parent.children if child is not table]
            parent.children += [table] if verb == "INHERIT" else []
        elif verb == "DROP":
            self._drop(cursor)
        elif verb in ("MODIFY", "ALTER", "CHANGE"):
            self._change(verb, cursor)
        elif verb == "RENAME":
            self._rename(cursor)
        elif verb == "SET" and cursor.accept("SCHEMA"):
            catalog.rename(table, table.name._replace(namespace=cursor.identifier()))
        elif verb == "SET" and cursor.accept("UNUSED"):
            for part in split(cursor.peek().items) or [cursor]:
                self._drop(part)
        elif verb == "ATTACH" and cursor.accept("PARTITION"):
            partition = catalog.require(self.context.name(cursor), self.context)
            if partition not in table.lineage():
                partition.partition_of = table
        elif verb == "DETACH" and cursor.accept("PARTITION"):
            partition = catalog.require(self.context.name(cursor), self.context)
            partition.partition_of = None
            for column in table.columns if not partition.columns else ():
                catalog.count(1, self.context)
                partition.add(column.model_copy())
        elif verb == "SWAP" and cursor.accept("WITH"):
            other = catalog.require(self.context.name(cursor), self.context)
            first, second = table.name, other.name
            catalog.rename(table, first._replace(name=""))
            catalog.rename(other, first)
            catalog.rename(table, second)
        elif verb == "COMMENT" or cursor.seek("COMMENT"):
            table.description = read_description(cursor, "COMMENT")
        elif cursor.accept("OPTIONS"):
            table.description = read_description(cursor, "OPTIONS") or table.description

    def _names_no_column(self, cursor: Cursor) -> bool:
        word = cursor.peek().word
        if word not in _NOT_COLUMNS:
            return False
        following = _NOT_COLUMNS[word]
        return following is None or cursor.peek(1).word in following

    def _add(self, cursor: Cursor) -> None:
        if cursor.peek().word == "COLUMN" or (cursor.peek().word, cursor.peek(1).word) == (
            "COLUMNS",
            "(",
        ):
            cursor.take()
        else:
            if is_constraint(cursor, self.context):
                self.clauses.read(cursor)
                return
            if self._names_no_column(cursor):
                return
        keep_existing = cursor.condition()
        for part in split(cursor.peek().items) or [cursor]:
            if not (keep_existing and self.table.column(part.peek().text)):
                self.clauses.add_column(part, altering=True)

    def _switch(self, cursor: Cursor) -> None:
        """Oracle's `DISABLE CONSTRAINT a ENABLE NOVALIDATE PRIMARY KEY`, with the state first."""
        while cursor:
            state = []
            while cursor.peek().word in STATES:
                state.append(cursor.take())
            keys = keys_meant(self.table, self.context, cursor) if state else None
            if keys is None:
                cursor.take()
            else:
                read_state(Cursor(state), keys)

    def _drop(self, cursor: Cursor) -> None:
        table = self.table
        doomed = keys_meant(table, self.context, cursor)
        if doomed is None:
            if self._names_no_column(cursor):
                return
            is_column = cursor.accept("COLUMN")
            cursor.condition()
            name = cursor.identifier()
            if column := table.column(name):
                table.remove(column)
                self.catalog.count(-1, self.context)
            # T-SQL lets the word CONSTRAINT go.
            doomed = (
                [] if column or is_column else keys_called(table, self.context, name, (), False)
            )
        if not doomed and any(t.text.upper().startswith(_DRAWN) for t in cursor.tokens):
            doomed = [key for key in table.live_keys("check") if not key.named]  # it may be any
        for key in doomed:
            key.drop()
        if cursor.accept("CASCADE"):  # else a reference to the primary key would follow the next
            for incoming in table.incoming:
                incoming.dropped |= any(
                    key.has_columns(incoming.ref_columns)
                    if incoming.ref_columns
                    else key.kind == "primary"
                    for key in doomed
                    if key.kind in ("primary", "unique")
                )
        if cursor.seek("DROP"):  # Oracle needs no comma, and may drop the key's index with it
            if cursor.peek().word == "INDEX" and not cursor.peek(1).is_name:
                for index in table.live_keys("unique"):
                    index.dropped |= any(key.has_columns(index.columns) for key in doomed)
            else:
                self._drop(cursor)

    def _rename(self, cursor: Cursor) -> None:
        word = cursor.peek().word
        if word in ("TO", "AS") or not any(token.word == "TO" for token in cursor.tokens):
            cursor.skip("TO", "AS")
            self.catalog.rename(self.table, self.context.name(cursor))
            return
        if cursor.peek(1).word != "TO":
            cursor.take()
        else:
            word = "COLUMN"
        optional = cursor.condition()
        old = cursor.identifier()
        cursor.skip("TO")
        if word in ("CONSTRAINT", "INDEX", "KEY"):
            new = cursor.identifier()
            for key in keys_called(self.table, self.context, old, (), must_exist=not optional):
                self.catalog.name_key(key, new)
        elif word == "COLUMN" and (self.table.column(old) or not optional):
            self.table.rename(self.table.require(old), cursor.identifier())

    def _change(self, verb: str, cursor: Cursor) -> None:
        is_key = cursor.peek().word in ("CONSTRAINT", "PRIMARY", "UNIQUE")
        if is_key and (keys := keys_meant(self.table, self.context, cursor)) is not None:
            while cursor:
                read_state(cursor, keys)
                cursor.take()
            return
        if not cursor.accept("COLUMN"):
            is_index = cursor.peek().word == "INDEX" and not self.table.column("index")
            if is_index or self._names_no_column(cursor):
                return
        optional = cursor.condition()
        name = cursor.identifier()
        if optional and not self.table.column(name):
            return
        column = self.table.require(name)
        if verb == "CHANGE":
            self.table.rename(column, cursor.identifier())
        if cursor.accept("SET", "DATA", "TYPE") or cursor.accept("TYPE"):
            column.type = read_type(cursor) or column.type
        elif cursor.accept("RENAME", "TO"):
            self.table.rename(column, cursor.identifier())
        elif cursor.peek().word in _COLUMN_ACTIONS and cursor.peek(1).word != "(":
            self._adjust(column, cursor)
        elif verb != "ALTER" or cursor.peek().word != "SET":
            # MySQL restates the whole column, T-SQL its type and nullability, Oracle what changes.
            if self.context.dialect == "mysql" or verb == "CHANGE":
                column.nullable, column.has_default, column.description = True, False, None
                for key in self.table.live_keys("check"):  # in MariaDB, its own check too
                    key.dropped |= key.has_columns([column.name]) and not key.named
            column.nullable |= self.context.dialect == "tsql"
            self.clauses.define(column, cursor)

    def _adjust(self, column: Column, cursor: Cursor) -> None:
        verb = cursor.take().word
        if verb in ("SET", "ADD"):
            self.clauses.read(cursor, column)
        elif cursor.accept("NOT", "NULL"):
            column.nullable = True
        elif cursor.peek().word in ("DEFAULT", "IDENTITY", "EXPRESSION"):
            column.has_default = False
        elif cursor.accept("COMMENT"):
            column.description = None
