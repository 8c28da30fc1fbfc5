"""What a Decision says beyond its verdict. Each topic but `match` has a type of its own."""

from pydantic import BaseModel, Field

DEFAULT_DIALECT = "postgres"


class KeyAnswer(BaseModel):
    """A whole foreign key, by the names of its columns and of those that they reference."""

    columns: list[str] = Field(min_length=1)
    ref_columns: list[str] = Field(min_length=1)


class UniqueAnswer(BaseModel):
    """The names of columns in which no two rows of a table agree."""

    columns: list[str] = Field(min_length=1)
    primary: bool = False


class MapAnswer(BaseModel):
    """How to fill a target column. Its names leave out the schema, which may be renamed."""

    expr: str | None = None  # SQL over the source's columns
    dialect: str = DEFAULT_DIALECT  # that of `expr`
    via: tuple[str, ...] = ()  # referencing columns that the join must pass, in order
    none: bool = False  # the column stays NULL


Answer = KeyAnswer | UniqueAnswer | MapAnswer
ANSWER_TYPES: dict[str, type[Answer]] = {"key": KeyAnswer, "unique": UniqueAnswer, "map": MapAnswer}
