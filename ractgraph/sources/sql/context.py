"""Where a statement stands."""

import logging
from dataclasses import dataclass, replace

from ractgraph.sources.sql.tokens import Cursor, Name

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Context:
    """A place in a file, with what the statements before it have set."""

    file: str
    line: int = 1
    dialect: str = ""
    migration: bool = False
    database: str | None = None
    search_path: tuple[str, ...] = ()
    warehouse: str = ""  # one that writes its scripts in that dialect, as Redshift does

    @property
    def engine(self) -> str:
        return self.warehouse or self.dialect

    @property
    def place(self) -> str:
        return f"{self.file}, line {self.line}"

    def at(self, line: int) -> "Context":
        return replace(self, line=line)

    def name(self, cursor: Cursor) -> Name:
        return cursor.name(dotted=self.dialect == "bigquery")

    def warn(self, message: str) -> None:
        log.warning("%s: %s", self.place, "".join(c if c.isprintable() else " " for c in message))
