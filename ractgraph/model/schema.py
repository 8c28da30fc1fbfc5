"""What ractgraph knows of a database: tables, columns, keys and value profiles."""

import re
from collections import Counter
from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from ractgraph.model.types import ColumnType, read_type

MAX_SAMPLES = 20
MAX_NAME_LENGTH = 500
# Where a database puts a table unless it is told otherwise.
DEFAULT_NAMESPACES = ("public", "dbo", "main")

# "other": of no known kind, and with no reason to think it harmless.
Masking = Literal["secret", "email", "phone", "person", "address", "birth_date", "other"]
ValueKind = Literal["integer", "decimal", "date", "boolean", "url", "text"]

_PLAIN = re.compile(r"[A-Za-z0-9_]+")
_UID_PART = re.compile(r'"((?:[^"]|"")*)"(?=\.|$)|([^.]+)')


def make_uid(*parts: str) -> str:
    """`shop.orders.total`. A part that is not a plain word is double-quoted."""
    return ".".join(p if _PLAIN.fullmatch(p) else '"' + p.replace('"', '""') + '"' for p in parts)


def split_uid(uid: str) -> list[str]:
    return [plain or quoted.replace('""', '"') for quoted, plain in _UID_PART.findall(uid)]


def is_under(uid: str, owner: str) -> bool:
    """Whether it is the owner itself, or one of its tables or columns."""
    return f"{uid}.".startswith(f"{owner}.")


class Profile(BaseModel):
    """Statistics of the values that were sampled from a column. A secret column has none."""

    kind: ValueKind
    count: int  # sampled values that are not null
    nulls: int
    distinct: int
    mean_length: float
    length_deviation: float
    # Mean shares of a value's characters.
    spaces: float
    punctuation: float
    special: float
    digits: float
    # Only for numbers and dates (as days since 1970), and only rough where a value is masked.
    minimum: float | None = None
    maximum: float | None = None
    mean: float | None = None
    deviation: float | None = None
    # The commonest shapes, such as "Aa Aa" or "9-9", each with its share of the values.
    patterns: dict[str, float] = Field(default_factory=dict)
    # Keyed hashes of the distinct values whose unkeyed hash, as a fraction, is below `sketch_rate`.
    # Every column thus keeps the same values, whatever the key, and overlap can be estimated.
    sketch: list[int] = Field(default_factory=list)
    sketch_rate: float = 1.0
    sketch_key: str = ""  # tells keys apart, and nothing about them


class Column(BaseModel):
    name: str
    type: str = ""  # as it is declared
    dialect: str | None = None  # of `type`, where the source tells
    base_type: str | None = None  # what `type` stands for, if it is a domain or an alias
    # Where all rows were read: the smallest type that holds them, and whether any is empty.
    seen_type: str | None = None
    has_gaps: bool | None = None
    nullable: bool = True
    unique: bool = False
    has_default: bool = False  # a default, identity or computed value fills it
    description: str | None = None
    samples: list[str] = Field(default_factory=list)  # only shapes, where `masked` is set
    masked: Masking | None = None
    profile: Profile | None = None

    @property
    def parsed_type(self) -> ColumnType:
        return read_type(self.type, self.dialect)


class ForeignKey(BaseModel):
    columns: list[str]
    ref_table: str
    ref_namespace: str | None = None
    ref_columns: list[str]
    inferred: bool = False


class Table(BaseModel):
    name: str
    namespace: str | None = None
    description: str | None = None
    columns: list[Column]
    primary_key: list[str] = Field(default_factory=list)
    primary_key_inferred: bool = False
    unique_keys: list[list[str]] = Field(default_factory=list)  # of two or more columns
    foreign_keys: list[ForeignKey] = Field(default_factory=list)
    checks: list[str] = Field(default_factory=list)  # conditions, in the dialect of its columns
    rows: int | None = None


class Schema(BaseModel):
    """Tables and columns keep their order: arrays elsewhere count through them in that order."""

    name: str
    origin: str = ""
    tables: list[Table]

    def table_positions(self) -> dict[tuple[str | None, str], int]:
        """Look a key's table up with `(key.ref_namespace, key.ref_table)`."""
        return {(table.namespace, table.name): i for i, table in enumerate(self.tables)}

    def table_labels(self) -> list[str]:
        """Tables as people read them: with a namespace only where the schema has several."""
        return [".".join(parts) for parts in self._table_parts()]

    def table_uids(self) -> list[str]:
        return [make_uid(self.name, *parts) for parts in self._table_parts()]

    def columns(self) -> list[Column]:
        return [column for table in self.tables for column in table.columns]

    def table_of_columns(self) -> list[int]:
        """The position of each column's table."""
        return [i for i, table in enumerate(self.tables) for _ in table.columns]

    def column_uids(self) -> list[str]:
        return [
            f"{uid}.{make_uid(column.name)}"
            for uid, table in zip(self.table_uids(), self.tables, strict=True)
            for column in table.columns
        ]

    def _table_parts(self) -> list[tuple[str, ...]]:
        several = len({table.namespace for table in self.tables}) > 1
        return [
            (table.namespace, table.name) if several and table.namespace else (table.name,)
            for table in self.tables
        ]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.tables:
            raise ValueError("the schema has no tables")
        _check_names("the schema", "table", self.table_labels())
        names = {(t.namespace, t.name): {c.name for c in t.columns} for t in self.tables}
        for table in self.tables:
            if not table.columns:
                raise ValueError(f"table {table.name} has no columns")
            _check_names(f"table {table.name}", "column", [c.name for c in table.columns])
            own = names[table.namespace, table.name]
            _check_key(table.name, table.name, table.primary_key, own)
            for key in table.foreign_keys:
                referenced = names.get((key.ref_namespace, key.ref_table))
                if referenced is None:
                    raise ValueError(
                        f"table {table.name} has a key to table {key.ref_table}, which isn't there"
                    )
                if not key.columns or len(key.columns) != len(key.ref_columns):
                    raise ValueError(
                        f"the key from {table.name} to {key.ref_table} does not pair its columns"
                    )
                _check_key(table.name, table.name, key.columns, own)
                _check_key(table.name, key.ref_table, key.ref_columns, referenced)
        return self


def _check_names(owner: str, kind: str, names: list[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"{owner} has the {kind} {name} twice")
        if not 0 < len(name) <= MAX_NAME_LENGTH:
            raise ValueError(
                f"{owner} has a {kind} name of {len(name)} characters; "
                f"1 to {MAX_NAME_LENGTH} are allowed"
            )


def _check_key(owner: str, table: str, columns: list[str], known: set[str]) -> None:
    for column in columns:
        if column not in known:
            raise ValueError(f"a key of table {owner} names {table}.{column}, which isn't there")
