"""One state of a database, and its rows in batches. This way suits any that SQLAlchemy knows."""

import json
import logging
import re
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import pyarrow as pa
import sqlalchemy as sql

from ractgraph.errors import RactgraphError
from ractgraph.model.types import dialect_name
from ractgraph.sources.database.connect import make_engine
from ractgraph.sources.database.reflect import schemas_to_read
from ractgraph.sources.formats import DUCKDB
from ractgraph.sources.locate import File
from ractgraph.sources.urls import parts, scrub, without_secrets

log = logging.getLogger(__name__)

BATCH_BYTES = 4 << 20
_MOST_FETCHED = 1000  # rows at once: those that follow may be far larger than those seen
_READERS = {"postgres": "postgres:Postgres", "mysql": "mysql:MySQL"}
_ALLOWS_SNAPSHOTS = """SELECT count(*) FROM sys.databases
    WHERE name = db_name() AND snapshot_isolation_state = 1"""


@dataclass(eq=False)
class Listed:
    """A table or a view, as its database spells it."""

    snapshot: "Snapshot"
    namespace: str | None
    name: str

    @property
    def label(self) -> str:
        return ".".join(filter(None, (self.namespace, self.name)))


class Snapshot:
    def __init__(self, source: str | Path, timeout: float, stack: ExitStack) -> None:
        self.source, self.timeout, self.stack = source, timeout, stack
        with self._explaining():
            self.connect()
            self.listed = self.tables()

    def find_columns(self, table: Listed) -> list[str]:
        with self._explaining(table):
            return self.columns(table)

    def read(self, tables: list[tuple[Listed, list[str]]]) -> list[Iterator[pa.Table]]:
        """The batches of each table in turn. With no columns, there is one that is NULL."""
        with self._explaining():
            self.hold([table for table, _ in tables])
        # A read that is broken off must end before its connection can.
        return [self.stack.enter_context(closing(self._read(*table))) for table in tables]

    def _read(self, table: Listed, columns: list[str]) -> Generator[pa.Table]:
        with self._explaining(table):
            yield from self.batches(table, columns)

    @contextmanager
    def _explaining(self, table: Listed | None = None) -> Iterator[None]:
        try:
            yield
        except (RactgraphError, MemoryError):
            raise
        except Exception as error:  # each driver has its own
            cause, source = getattr(error, "orig", None) or error, self.source
            where = source if isinstance(source, Path) else without_secrets(source)
            if table:  # the message may quote a value
                raise RactgraphError(
                    f"Can't read {table.label} in {where}: {_why(cause)}."
                ) from None
            said = " ".join(str(cause).partition("\n")[0].split()).rstrip(".")
            if isinstance(source, Path):
                raise RactgraphError(
                    f"Can't read {where}: {said}. Close it in other programs."
                ) from None
            raise RactgraphError(
                f"Can't read {where}: {scrub(said, source)}. "
                "Check the URL, that the server is up, and --timeout."
            ) from None

    # What follows differs from one database to another.

    def connect(self) -> None:
        engine = make_engine(self.source, self.timeout, long_reads=True)
        self.stack.callback(engine.dispose)
        self.connection = self.stack.enter_context(engine.connect())
        self.stack.callback(self.connection.invalidate)  # a broken one can't roll back
        self.driver: Any = self.connection.connection.driver_connection
        self.begin()

    def begin(self) -> None:
        dialect = self.connection.dialect.name
        if dialect == "sqlite":
            self.connection.exec_driver_sql("BEGIN")
        elif dialect == "mssql" and self.connection.scalar(sql.text(_ALLOWS_SNAPSHOTS)):
            self.connection.rollback()
            self.connection.execution_options(isolation_level="SNAPSHOT")
        elif dialect == "oracle":  # whose read-only transaction is a snapshot
            self.connection.begin()
        else:
            log.warning("The tables are read one after another: see that nobody writes to them.")

    def tables(self) -> list[Listed]:
        inspector = sql.inspect(self.connection)
        return [
            Listed(self, namespace, name)
            for namespace in schemas_to_read(self.connection, inspector)
            for name in {
                *inspector.get_table_names(namespace),
                *inspector.get_view_names(namespace),
            }
        ]

    def columns(self, table: Listed) -> list[str]:
        nothing = self._select(table, [sql.text("*")]).where(sql.false())
        with self.connection.execute(nothing) as result:
            return list(result.keys())

    def hold(self, tables: list[Listed]) -> None:
        """Is told of all the tables before the first is read."""

    def batches(self, table: Listed, columns: list[str]) -> Iterator[pa.Table]:
        if self.connection.dialect.name == "sqlite":
            self.driver.text_factory = bytes  # its text may be any bytes
        query = self._select(table, [*map(sql.column, columns)] or [sql.null()])
        with self.connection.execute(query.execution_options(stream_results=True)) as result:
            yield from fetched(result.fetchmany, _as_arrow)

    def _select(self, table: Listed, cells: list[Any]) -> sql.Select[Any]:
        return sql.select(*cells).select_from(sql.table(table.name, schema=table.namespace))


@contextmanager
def open_snapshot(source: str | File, timeout: float) -> Iterator[Snapshot]:
    place: str | Path
    if isinstance(source, File):
        place, reader = source.path, "duckdb_file:DuckDBFile" if source.format is DUCKDB else None
    else:
        scheme = parts(source)["scheme"].partition("+")[0]
        place, reader = source, _READERS.get(dialect_name(scheme))
        if reader:  # which needs our own driver
            place = f"{scheme}://{source.partition('://')[2]}"
    kind = resolve_name(f"{__package__}.{reader}") if reader else Snapshot
    with ExitStack() as stack:
        yield kind(place, timeout, stack)


def _why(error: BaseException) -> str:
    said = str(error).lower()
    if "row-level security" in said:
        return "row-level security hides rows from this user. Connect as one that bypasses it"
    if "denied" in said:
        return "this user may not read it. Grant SELECT on it"
    if re.search(r"\block", said):
        return "it stayed locked for longer than --timeout. Try again later"
    code = next((f" {part}" for part in error.args[:1] if isinstance(part, int)), "")
    return f"the driver raised {type(error).__name__}{code}. See the server's log, and try again"


def fetched(
    fetch: Callable[[int], Sequence[Any]], convert: Callable[[Sequence[Any]], pa.Table]
) -> Iterator[pa.Table]:
    """Takes fewer rows at once where they are large."""
    size = 1
    while rows := fetch(size):
        yield (batch := convert(rows))
        fitting = BATCH_BYTES * len(rows) // (batch.get_total_buffer_size() + 1)
        size = max(1, min(fitting, 4 * size, _MOST_FETCHED))


def _as_arrow(rows: Sequence[Any]) -> pa.Table:
    columns = [
        pa.array([v if v is None or type(v) is bytes else _bytes(v) for v in values], pa.binary())
        for values in zip(*rows, strict=True)
    ]
    return pa.table(columns, names=[str(i) for i in range(len(columns))])


def _bytes(value: object) -> bytes:
    match value:
        case bytearray() | memoryview():
            return bytes(value)
        case bool() | dict() | list():
            return json.dumps(value, ensure_ascii=False, default=str).encode()
        case Decimal():
            return format(value, "f").encode()
    return str(value).encode()
