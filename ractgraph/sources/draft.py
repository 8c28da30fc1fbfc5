"""What a reader hands over, before values are masked and profiled and keys are inferred."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Literal

from ractgraph.errors import RactgraphError
from ractgraph.model.schema import Table

MAX_COLUMNS = 500_000
MAX_TIMEOUT = 86_400
SAMPLE_ROWS = 1000
MAX_VALUE_LENGTH = 1000  # the rest of a longer value is not looked at


@dataclass(frozen=True)
class ReadOptions:
    samples: bool = True  # False: no row is read at all
    encoding: str | None = None
    infer_keys: bool = True
    # Glob patterns for `table` or `namespace.table`, in any letter case.
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    views: bool = False  # a live database's views count as tables
    read_as: Literal["dictionary", "data"] | None = None  # None: a file's header tells
    timeout: float = 30.0  # seconds to connect to a database, and for each query

    def __post_init__(self) -> None:
        if isinstance(self.include, str) or isinstance(self.exclude, str):
            raise RactgraphError('include and exclude take several patterns: write ("sales.*",).')
        if not 0 < self.timeout <= MAX_TIMEOUT:
            raise RactgraphError(f"The timeout must be over 0 and at most {MAX_TIMEOUT} seconds.")
        if self.read_as not in (None, "dictionary", "data"):
            raise RactgraphError("A file can be read as a dictionary or as data only.")

    def wants(self, namespace: str | None, table: str) -> bool:
        names = (table.lower(), f"{namespace}.{table}".lower()) if namespace else (table.lower(),)

        def matched(patterns: tuple[str, ...]) -> bool:
            return any(fnmatchcase(n, pattern.lower()) for pattern in patterns for n in names)

        return (not self.include or matched(self.include)) and not matched(self.exclude)


@dataclass
class Draft:
    """A table with up to `SAMPLE_ROWS` raw values a column, drawn from across its rows.

    Values are text as a person would read it, without quotes or escapes. None is NULL, and a
    binary value is left out. They are unmasked, so they never reach a message, a log or a file.
    """

    table: Table
    values: dict[str, list[str | None]] = field(default_factory=dict, repr=False)
    is_data: bool = False  # from a data file or a frame: another source may declare the table


def check_size(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise RactgraphError(
            f"The source has over {MAX_COLUMNS:,} columns, which is the limit. Read a part of it."
        )
