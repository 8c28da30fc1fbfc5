"""What the parts of a load hand to each other."""

from dataclasses import dataclass, field
from typing import Literal

from ractgraph.model.schema import ForeignKey, Table

FaultKind = Literal["null", "duplicate", "orphan", "cast", "length", "range", "check", "enum"]
MAX_EXAMPLES = 20


@dataclass
class Wanted:
    """Columns of a stored table, to be copied with all their rows into a new table of the stage."""

    table: Table
    columns: list[str]  # with none, the staged table has one NULL column, `row`
    staged: str


@dataclass
class Rows:
    """What a plan gives a stored target table, in whatever types that comes."""

    table: Table
    query: str  # for the stage. Its columns are those to fill; the others keep their default


@dataclass
class Fault:
    """Why the target would refuse rows, or would store other values than it was given."""

    kind: FaultKind
    table: Table  # the stored one, whose spelling `columns` has too
    columns: list[str]
    count: int  # of rows
    text: str  # holds no value: "too long for varchar(20)"
    # Distinct and commonest first, each with a text for each of `columns`. They are unmasked.
    examples: list[tuple[str | None, ...]] = field(default_factory=list, repr=False)
    key: ForeignKey | None = None  # an orphan's, as the stored schema spells it
    against_held: bool = False  # a duplicate of a row that is in the target already
    allowed: list[str] = field(default_factory=list)  # what an enum or a CHECK's list takes
    condition: str | None = None  # a CHECK's


@dataclass
class Batch:
    """Checked rows for one table. A column is a BLOB, or its text is what the target should get."""

    table: Table  # as the target database has it, in its spelling and with its keys
    staged: str  # a table or view of the stage, with `columns` under these names
    columns: list[str]
    count: int
