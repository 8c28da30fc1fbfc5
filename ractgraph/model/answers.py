"""What a Decision says beyond its verdict. Each topic but `match` has a type of its own."""

from typing import Literal

from pydantic import BaseModel, Field

DEFAULT_DIALECT = "postgres"

Orphans = Literal["drop", "null"]


class KeyAnswer(BaseModel):
    """A whole foreign key, by the names of its columns and of those that they reference."""

    columns: list[str] = Field(min_length=1)
    ref_columns: list[str] = Field(min_length=1)


class UniqueAnswer(BaseModel):
    """The names of columns in which no two rows of a table agree."""

    columns: list[str] = Field(min_length=1)
    primary: bool = False


class MapAnswer(BaseModel):
    """How to fill a target column, or which rows a target table gets.

    Its names leave out the schema, which may be renamed.
    """

    expr: str | None = None  # SQL over the source's columns
    dialect: str = DEFAULT_DIALECT  # that of `expr` or `where`
    via: tuple[str, ...] = ()  # referencing columns that the join must pass, in order
    none: bool = False  # the column is not filled, or the table gets no rows
    # A value map, in words as they are typed: NULL is NULL, and 'NULL' is a text.
    values: dict[str, str] = Field(default_factory=dict)
    otherwise: str | None = None  # for any value that the map lacks
    orphans: Orphans | None = None  # what becomes of a row whose parent is not loaded
    new_keys: bool = False  # the rows are numbered past those in the target
    where: str | None = None  # of a table: the condition that a row must meet
    distinct: bool = False  # of a table: equal rows count once


Answer = KeyAnswer | UniqueAnswer | MapAnswer
ANSWER_TYPES: dict[str, type[Answer]] = {"key": KeyAnswer, "unique": UniqueAnswer, "map": MapAnswer}
