"""All that a target table demands of its rows, which is more than a `Table` holds."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from ractgraph.model.schema import Column, Table
from ractgraph.model.types import LOOSE, ColumnType, Family, enum_labels, read_type
from ractgraph.transform.dialects import DIALECTS

GENERATED = "generated"  # as a default: a number or an id that no other row has
_GENERATES = re.compile(r"(?i)\b(?:nextval|\w*uuid\w*)\(|^generated$")
_OWN_SYNTAX = "bit varying|struct|map|variant"
_NAMED = r"(?i)\b(?:{})\s+[\"`]?(\w+)"


@dataclass(eq=False)
class Field:
    """A column of the target."""

    column: Column
    slot: str  # its name in the stage: v3
    declared: str
    dialect: str
    required: bool
    has_default: bool
    default: str | None = None  # as SQL, where it is known
    computed: bool = False
    collation: str | None = None
    charset: str | None = None

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def type(self) -> ColumnType:
        if self.dialect == "mysql" and (
            bits := re.fullmatch(r"(?i)bit\((?!1\))(\d+)\)", self.declared)
        ):
            return ColumnType("integer", bits=int(bits[1]), signed=False)
        return read_type(self.declared, self.dialect)

    @property
    def family(self) -> Family | None:
        """None where only the target knows which values it takes."""
        return self.type.family if self.type.certain and not self.is_a(_OWN_SYNTAX) else None

    def is_a(self, pattern: str) -> bool:
        return bool(re.match(rf"(?i)(?:{pattern})(?!\w)", self.declared))

    @property
    def padded(self) -> bool:
        """Whether blanks at the end are no part of its value."""
        is_fixed = self.is_a(r"(?:national )?(?:n?char|character|bpchar)(?! varying)")
        return is_fixed and self.dialect not in ("sqlite", "duckdb")

    @property
    def members(self) -> list[str]:
        return enum_labels(self.declared) or sorted(self.type.members)

    @property
    def generated(self) -> bool:
        return bool(_GENERATES.search(self.default or ""))

    def constant(self) -> str | None:
        """The text of its default, if all rows get the same."""
        tree = parse(self.default or "NULL", self.dialect)
        return None if self.computed or tree is None else constant(tree)


class Part(NamedTuple):
    """Of a unique key: a column, or else an expression."""

    column: str | None
    expression: str | None = None
    prefix: int | None = None  # only so many characters count
    collation: str | None = None


class Unique(NamedTuple):
    parts: list[Part]
    where: str | None = None
    nulls_equal: bool = False


@dataclass(eq=False)
class Definition:
    table: Table
    dialect: str
    fields: dict[str, Field]
    uniques: list[Unique]
    unjudged: list[str] = field(default_factory=list)  # such as "the trigger audit"

    @classmethod
    def of(cls, table: Table) -> "Definition":
        """As far as the table itself tells."""
        named = table.columns[0].dialect
        dialect = "sqlite" if named == LOOSE else named if named in DIALECTS else "postgres"
        primary = [] if table.primary_key_inferred else table.primary_key
        fields = {
            column.name: _field(column, f"v{place}", str(dialect), primary)
            for place, column in enumerate(table.columns)
        }
        keys = [primary, *([c.name] for c in table.columns if c.unique), *table.unique_keys]
        distinct = dict.fromkeys(tuple(key) for key in keys if key)
        uniques = [Unique([Part(name) for name in key]) for key in distinct]
        return cls(table, str(dialect), fields, uniques)

    def find(self, name: str) -> Field | None:
        alike = (own for own in self.fields.values() if own.name.casefold() == name.casefold())
        return self.fields.get(name) or next(alike, None)

    def read_by(self, sql: str | None) -> list[Field]:
        tree = parse(sql or "NULL", self.dialect)
        named = {self.find(node.name) for node in tree.find_all(exp.Column)} if tree else set()
        return [own for own in self.fields.values() if own in named]

    def in_key(self, key: Unique) -> list[Field]:
        parts = (
            [self.fields[p.column]] if p.column else self.read_by(p.expression) for p in key[0]
        )
        return list(dict.fromkeys(own for part in parts for own in part))


def _field(column: Column, slot: str, dialect: str, primary: list[str]) -> Field:
    declared = column.base_type or column.type
    is_rowid = dialect == "sqlite" and primary == [column.name] and declared.lower() == "integer"
    collation, charset = (
        found[1].lower() if (found := re.search(_NAMED.format(words), column.type)) else None
        for words in ("collate", "character set|charset")
    )
    return Field(
        column,
        slot,
        declared,
        dialect,
        required=not column.nullable or column.name in primary,
        has_default=column.has_default or is_rowid,
        default=GENERATED
        if is_rowid or (column.has_default and primary == [column.name])
        else None,
        collation=collation,
        charset=charset,
    )


def parse(sql: str, dialect: str) -> exp.Expr | None:
    try:
        return sqlglot.parse_one(sql, read=dialect)
    except (SqlglotError, RecursionError):
        return None


def constant(node: exp.Expr) -> str | None:
    """`new` for `('new'::character varying)::text`."""
    while isinstance(node, exp.Cast | exp.Paren):
        node = node.this
    match node:
        case exp.Introducer():  # MySQL's _utf8mb4'new'
            return constant(node.expression)
        case exp.Neg(this=exp.Literal(is_number=True)):
            return f"-{node.this.name}"
        case exp.Boolean():
            return str(node.this).lower()
    return node.name if isinstance(node, exp.Literal) else None
