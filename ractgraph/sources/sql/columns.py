"""Reads the definitions of columns and constraints, wherever they stand."""

from ractgraph.model.schema import Column
from ractgraph.sources.guarantees import only_leaves_out_nulls
from ractgraph.sources.sql.catalog import Catalog, Definition, Key
from ractgraph.sources.sql.conditions import Condition
from ractgraph.sources.sql.context import Context
from ractgraph.sources.sql.tokens import Cursor, Token, Unreadable, spell, split, words

MAX_CHECKS = 1000  # of one table

_NOT_TYPES = words(
    "NOT NULL PRIMARY UNIQUE REFERENCES DEFAULT CONSTRAINT CHECK AS GENERATED COLLATE COMMENT "
    "FOREIGN IDENTITY OPTIONS WITH VISIBLE INVISIBLE ENCRYPT UNINDEXED ADD DROP"
)
_TYPE_GOES_ON = words(
    "( < [ VARYING PRECISION UNSIGNED SIGNED ZEROFILL ARRAY RAW CHAR VARCHAR VARBINARY BIG INT "
    "INTEGER LARGE OBJECT YEAR MONTH DAY HOUR MINUTE SECOND TO"
)
_TIME_ZONES = (
    ("WITH", "TIME", "ZONE"),
    ("WITHOUT", "TIME", "ZONE"),
    ("WITH", "LOCAL", "TIME", "ZONE"),
)
_SERIALS = words("SERIAL BIGSERIAL SMALLSERIAL SERIAL2 SERIAL4 SERIAL8")
_FILLED = words("IDENTITY AUTO_INCREMENT AUTOINCREMENT GENERATED AS")
_BEFORE_EXPRESSION = ("CHECK", "AS", "DEFAULT")
_INDEX_WORDS = ("CLUSTERED", "NONCLUSTERED", "COLUMNSTORE", "HASH", "BTREE", "USING", "UNIQUE")
_OPERATORS = words("IS ISNULL NOTNULL AND OR NOT LIKE GLOB IN BETWEEN")
STATES = words("ENABLE DISABLE DISABLED VALIDATE NOVALIDATE UNUSABLE ENFORCED RELY NORELY NOT")
_OPENINGS = {
    "PRIMARY": ("KEY",),
    "FOREIGN": ("KEY",),
    "CHECK": ("(", "NOT"),
    "EXCLUDE": ("(", "USING"),
    "PERIOD": ("FOR",),
    "SUPPLEMENTAL": ("LOG",),
    "NOT": ("NULL",),
}


def is_constraint(cursor: Cursor, context: Context) -> bool:
    """Whether a part of a table is no column, though `key`, `index` and `period` may name one."""
    word, following = cursor.peek().word, cursor.peek(1).word
    if word in ("CONSTRAINT", "UNIQUE", "DEFAULT") or following in _OPENINGS.get(word, ()):
        return True
    if word in ("INDEX", "PROJECTION") and context.engine == "clickhouse" and cursor.peek(2).kind:
        rest = cursor.rest()
        if Cursor(rest).seek("TYPE") or Cursor(rest[2].items).peek().word == "SELECT":
            return True
    if word in ("FULLTEXT", "SPATIAL", "VECTOR") and following in ("KEY", "INDEX"):
        return True
    if word not in ("KEY", "INDEX", "FULLTEXT", "SPATIAL") or context.dialect == "postgres":
        return False
    index = Cursor(cursor.rest()[1:])
    index.condition()
    if index.peek().word not in ("(", "USING") and index.take().word in _BEFORE_EXPRESSION:
        return False
    if index.peek().word in ("CLUSTERED", "NONCLUSTERED", "USING"):
        return True
    index.skip(*_INDEX_WORDS)
    first = Cursor(index.peek().items).peek()
    return (first.is_name and first.word != "MAX") or first.word == "("


def read_type(cursor: Cursor) -> str:
    if not cursor.peek().is_name or cursor.peek().word in _NOT_TYPES:
        return ""
    start = cursor.position
    cursor.take()
    while cursor:
        word = cursor.peek().word
        if word in (".", "%"):
            cursor.position += 2
        elif word in _TYPE_GOES_ON or word == "CHARACTER":
            if cursor.peek(1).word == "SET":
                break
            cursor.take()
        elif not any(cursor.accept(*zone) for zone in _TIME_ZONES):
            break
    return spell(cursor.tokens[start : cursor.position])


def read_description(cursor: Cursor, word: str) -> str | None:
    """The text after COMMENT, or the description among BigQuery's OPTIONS."""
    if word == "OPTIONS":
        cursor = Cursor(cursor.peek().items)
        if not cursor.seek("DESCRIPTION", "="):
            return None
    cursor.skip("=")
    return cursor.text()


def column_names(group: Token) -> list[str] | None:
    """The columns of a key, without order or prefix length. None if one is an expression."""
    names = []
    for part in split(group.items):
        first, second = part.peek(), part.peek(1)
        is_call = second.word == "(" and [token.kind for token in second.items] != ["number"]
        is_worded = first.word in ("CASE", "NOT") or second.word in _OPERATORS
        if first.kind in ("group", "symbol") or second.kind == "symbol" or is_call or is_worded:
            return None
        names.append(first.text)
    return names or None


def read_state(cursor: Cursor, keys: list[Key]) -> None:
    """Step past words such as DISABLE, ENABLE NOVALIDATE or NOT ENFORCED, and apply them."""
    said = []
    while cursor.peek().word in STATES and cursor.peek(1).word not in ("NULL", "STORAGE"):
        word = cursor.take().word
        said.append(f"NOT {cursor.take().word}" if word == "NOT" else word)
    for key in keys:
        key.usable &= "UNUSABLE" not in said
        if key.kind == "check":  # one that is merely NOT VALID still holds for new rows
            key.usable |= bool({"ENABLE", "ENFORCED"} & set(said))
            key.usable &= not {"DISABLE", "DISABLED", "NOT ENFORCED"} & set(said)
        if "VALIDATE" in said:
            key.validate(True)
        elif {"DISABLE", "DISABLED", "NOVALIDATE", "NOT ENFORCED", "NOT VALID"} & set(said):
            key.validate(False)
        elif "ENABLE" in said or "ENFORCED" in said:
            key.validate(True)
        elif {"RELY", "NORELY"} & set(said) and not key.context.dialect:  # as warehouses say
            key.validate(False)


class Clauses:
    """Applies what follows a column's type, or a table's constraint. Unknown words are skipped."""

    def __init__(self, catalog: Catalog, table: Definition, context: Context) -> None:
        self.catalog, self.table, self.context = catalog, table, context

    def add_column(self, cursor: Cursor, altering: bool = False) -> None:
        name = cursor.identifier()
        column = self.table.column(name)
        # An inherited column may be declared again, and "Total" may stand beside total.
        if column is None or (column.name != name and not altering and not self._inherits(name)):
            column = Column(name=name)
            self.catalog.count(1, self.context)
            self.table.add(column)
        self.define(column, cursor)

    def define(self, column: Column, cursor: Cursor) -> None:
        if cursor.peek().word in _SERIALS:
            column.has_default, column.nullable = True, False
        column.type = read_type(cursor) or column.type
        self.read(cursor, column)

    def read(self, cursor: Cursor, column: Column | None = None) -> None:
        name = None
        start = len(self.table.keys)
        if column is None and self._plain_index(cursor):
            return
        while cursor:
            # A state belongs to the constraint before it.
            read_state(cursor, self.table.keys[max(start, len(self.table.keys) - 1) :])
            word = cursor.take().word
            if word == "CONSTRAINT":
                cursor.condition()
                if cursor.peek().word not in ("PRIMARY", "FOREIGN", "UNIQUE", "CHECK"):
                    name = cursor.take().text
            elif word == "INDEX" and cursor.peek(1).word == "UNIQUE":
                name = cursor.take().text
            elif word == "UNIQUE" or (word == "PRIMARY" and cursor.accept("KEY")):
                self._unique_key(word.lower(), name, cursor, column)
                name = None
            elif word == "REFERENCES" or (word == "FOREIGN" and cursor.accept("KEY")):
                self._foreign_key(word, name, cursor, column)
                name = None
            elif word == "NOT" and cursor.accept("NULL"):
                self._not_null(name, cursor, column)
                name = None
            elif word == "CHECK":
                self._check(name, cursor, column)
                name = None
            elif word == "DEFAULT":
                self._default(cursor, column)
                name = None
            elif column is not None:
                self._attribute(word, cursor, column)

    def add_key(
        self,
        kind: str,
        name: str | None,
        columns: list[str],
        included: list[str] | None = None,
        is_constraint: bool = True,
    ) -> Key:
        if kind == "primary":
            for key in self.table.live_keys("primary"):
                key.dropped = True
        key = Key(kind, self.table, columns, self.context, is_constraint=is_constraint)
        key.included = included or []
        key.names, key.named = [name] if name else self.catalog.default_names(key), bool(name)
        self.catalog.list_key(key)
        self.table.keys.append(key)
        return key

    def add_index(
        self, kind: str, name: str | None, cursor: Cursor, is_constraint: bool = False
    ) -> None:
        """From its bracketed columns on. One on an expression or on some rows is a plain index."""
        group = cursor.take()
        columns = column_names(group)
        if columns is None and kind == "primary":
            self.context.warn(f"a primary key of table {self.table.name} names no columns")
            return
        options, included = Cursor(cursor.rest()), []
        if options.seek("INCLUDE"):
            included = column_names(options.take()) or []
        if options.seek("WHERE"):
            condition = split(options.rest(), "WITH", "ON", "TABLESPACE")[:1]
            if not any(only_leaves_out_nulls(spell(c.tokens), columns or ()) for c in condition):
                kind = "index"
            cursor.position = len(cursor.tokens)
        key = self.add_key(
            kind if columns else "index", name, columns or [], included, is_constraint
        )
        key.usable = not any(token.word == "UNUSABLE" for token in options.tokens)

    def _plain_index(self, cursor: Cursor) -> bool:
        words = [token.word for token in cursor.rest()]
        if words[:1] not in (["KEY"], ["INDEX"], ["PROJECTION"]) or "UNIQUE" in words:
            return False
        cursor.take()
        cursor.condition()
        name = None if cursor.peek().word in ("(", "USING") else cursor.take().text
        if cursor.seek("("):
            cursor.position -= 1
            self.add_index("index", name, cursor)
        return True

    def _check(self, name: str | None, cursor: Cursor, column: Column | None) -> None:
        cursor.accept("NOT", "FOR", "REPLICATION")
        if cursor.peek().word != "(":
            return
        try:
            condition = Condition([cursor.take()])
            if len(self.table.live_keys("check")) >= MAX_CHECKS:
                raise Unreadable(f"the table has {MAX_CHECKS:,} already")
        except Unreadable as reason:
            self.context.warn(f"a CHECK of table {self.table.name} is left out: {reason}")
            return
        key = self.add_key("check", name, [column.name] if column else [], list(condition.names))
        key.condition, key.inheritable = condition, not cursor.accept("NO", "INHERIT")

    def _not_null(self, name: str | None, cursor: Cursor, column: Column | None) -> None:
        if column := column or self.table.column(cursor.take().text):
            column.nullable = False
            if name or cursor.peek().word in STATES:
                self.add_key("not null", name, [column.name])

    def _inherits(self, name: str) -> bool:
        return any(parent.column(name) for parent in self.table.parents)

    def _attribute(self, word: str, cursor: Cursor, column: Column) -> None:
        if word == "IS":  # in an expression without brackets
            cursor.accept("NOT")
            cursor.accept("NULL")
        elif word == "NULL":
            column.nullable = True
        elif word in _FILLED:
            cursor.accept("BY", "DEFAULT")
            cursor.accept("ON", "NULL")
            column.has_default = True
            column.nullable &= word != "IDENTITY"
            self.table.generated.add(id(column))
            if word == "AS" and not column.type:  # T-SQL needs no brackets round the expression
                while cursor and cursor.peek().word not in ("PERSISTED", "CONSTRAINT", "PRIMARY"):
                    cursor.take()
        elif word in ("COMMENT", "OPTIONS"):
            column.description = read_description(cursor, word) or column.description
        elif word == "SET" and cursor.peek().word in ("NULL", "DEFAULT"):  # ON DELETE SET NULL
            cursor.take()
        elif word == "FIRST":
            self.table.move(column, None)
        elif word == "AFTER" and (after := self.table.column(cursor.take().text)):
            self.table.move(column, after)

    def _default(self, cursor: Cursor, column: Column | None) -> None:
        cursor.accept("ON", "NULL")
        value = cursor.take()
        while len(value.items) == 1:
            value = value.items[0]
        if column is None:  # T-SQL: ADD DEFAULT NEXT VALUE FOR numbers FOR total
            while cursor:
                if cursor.take().word == "FOR":
                    column = self.table.column(cursor.peek().text)
        if column is not None:
            column.has_default = value.word != "NULL"

    def _unique_key(
        self, kind: str, name: str | None, cursor: Cursor, column: Column | None
    ) -> None:
        if column is None and cursor.accept("USING", "INDEX"):
            for index in self.table.keys_named(cursor.take().text, "unique"):
                index.dropped = True
                self.add_key(kind, name or index.names[0], list(index.columns), index.included)
                return
        cursor.skip("KEY", "INDEX", "NULLS", *_INDEX_WORDS)
        if not cursor.accept("NOT", "DISTINCT"):
            cursor.skip("DISTINCT")
        cursor.condition()
        if column is None and cursor.peek().word != "(":
            name = cursor.take().text
            cursor.skip(*_INDEX_WORDS)
        if cursor.peek().word == "(":
            self.add_index(kind, name, cursor, is_constraint=True)
        elif column:
            self.add_key(kind, name, [column.name])
        else:
            self.context.warn(f"a {kind} key of table {self.table.name} names no columns")
        if column and column.type.upper() == "INTEGER" and self.context.dialect == "sqlite":
            column.has_default |= kind == "primary"  # it is the row id

    def _foreign_key(
        self, word: str, name: str | None, cursor: Cursor, column: Column | None
    ) -> None:
        columns = [column.name] if column else None
        try:
            if word == "FOREIGN":
                cursor.condition()
                if cursor.peek().word not in ("(", "REFERENCES"):
                    index = cursor.identifier()
                    name = name or index
                if cursor.peek().word == "(":
                    columns = column_names(cursor.take())
                if not cursor.accept("REFERENCES"):
                    raise Unreadable("REFERENCES is missing")
            ref_name = self.context.name(cursor)
            if columns is None:
                raise Unreadable("it names no columns")
        except Unreadable as reason:
            self.context.warn(f"a foreign key of table {self.table.name} is left out: {reason}")
            return
        key = self.add_key("foreign", name, columns)
        key.ref_name = ref_name
        if cursor.peek().word == "(":
            key.ref_columns = column_names(cursor.take()) or []
        self.catalog.link(key, ref_name)
