"""What a reader hands over, before values are masked and profiled and keys are inferred."""

from dataclasses import dataclass, field

from ractgraph.schema import Table

MAX_COLUMNS = 500_000
SAMPLE_ROWS = 1000


@dataclass(frozen=True)
class ReadOptions:
    samples: bool = True  # False: no row is read at all
    encoding: str | None = None


@dataclass
class Draft:
    """A table with up to `SAMPLE_ROWS` raw values a column, drawn from across its rows.

    Values are text as a person would read it, without quotes or escapes. None is NULL, and a
    binary value is left out. They are unmasked, so they never reach a message, a log or a file.
    """

    table: Table
    values: dict[str, list[str | None]] = field(default_factory=dict, repr=False)
