"""What a reader hands over, before values are masked and profiled and keys are inferred."""

from dataclasses import dataclass, field, fields, replace
from fnmatch import fnmatchcase
from typing import Any, Literal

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

    # Columns whose values stay readable: `column`, `table.column` or `namespace.table.column`.
    allow: tuple[str, ...] = ()
    # A stored schema keeps its options, except for those named here, such as "samples".
    reset: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in ("include", "exclude", "allow", "reset"):
            if isinstance(given := getattr(self, name), str):
                raise RactgraphError(f'{name} takes several patterns or names: write ("{given}",).')
            object.__setattr__(self, name, tuple(given))
        for name in self.reset:
            if name not in REMEMBERED:
                known = ", ".join(REMEMBERED).replace("_", "-")
                raise RactgraphError(f"There is no option {name} to reset. Name one of {known}.")
        if not 0 < self.timeout <= MAX_TIMEOUT:
            raise RactgraphError(f"The timeout must be over 0 and at most {MAX_TIMEOUT} seconds.")
        if self.read_as not in (None, "dictionary", "data"):
            raise RactgraphError("A file can be read as a dictionary or as data only.")

    def wants(self, namespace: str | None, table: str) -> bool:
        included = not self.include or _matches(self.include, namespace, table)
        return included and not _matches(self.exclude, namespace, table)

    def allows(self, namespace: str | None, table: str, column: str) -> bool:
        return bool(self.allow) and _matches(self.allow, namespace, table, column)

    def after(self, earlier: "ReadOptions") -> "ReadOptions":
        """What is in force when these are given for a schema that was read with `earlier`.

        An option at its default keeps its earlier value. Exclusions and allowances add up.
        """
        default = ReadOptions()
        kept: dict[str, Any] = {}
        for name in set(REMEMBERED) - set(self.reset):
            given, before = getattr(self, name), getattr(earlier, name)
            if name in ("exclude", "allow"):
                kept[name] = tuple(dict.fromkeys(before + given))
            elif given == getattr(default, name):
                kept[name] = before
        return replace(self, reset=(), **kept)


REMEMBERED = tuple(option.name for option in fields(ReadOptions) if option.name != "reset")


def _matches(patterns: tuple[str, ...], *path: str | None) -> bool:
    """Whether one fits the last name, alone or after those that lead to it."""
    parts = [part.lower() for part in path if part]
    names = [".".join(parts[start:]) for start in range(len(parts))]
    return any(fnmatchcase(name, pattern.lower()) for pattern in patterns for name in names)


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
