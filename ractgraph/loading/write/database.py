"""The steps of a load that are the same in every database."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

from ractgraph.errors import RactgraphError
from ractgraph.loading.records import Batch
from ractgraph.loading.stage import Stage, quoted
from ractgraph.model.schema import DEFAULT_NAMESPACES, ForeignKey, Table
from ractgraph.sources.database.connect import make_engine
from ractgraph.sources.urls import scrub, without_secrets
from ractgraph.transform.order import parents_first

# A batch, with its keys to its own table or to one that comes later.
Step = tuple[Batch, list[ForeignKey]]

BUSY = "another program held a lock for longer than --timeout"
CHANGED = "a trigger changed or deleted rows of {}, which a load never does"
_WRITES = re.compile(r"(?i)\b(?:insert|update|delete|replace|merge|truncate)\s+(?![\s(])")


class Refused(Exception):
    """The reason to roll back, as a clause that holds no value."""


class Database(ABC):
    """It holds a connection only while one of its methods runs."""

    error: type[Exception]  # the driver's

    def __init__(self, place: str | Path, timeout: float) -> None:
        self._place, self._timeout = place, timeout
        self._db: Any = None
        self._at: Table | None = None  # that is being written
        self.name = str(place) if isinstance(place, Path) else without_secrets(place)
        with self._session(writing=False):
            self.identity = self._identify()

    def counts(self, tables: Sequence[Table]) -> list[int]:
        with self._session(writing=False):
            return [self._count(table) for table in tables]

    def obstacles(self, batches: Sequence[Batch]) -> list[str]:
        """Why these batches must not be written, a sentence for each reason."""
        with self._session(writing=False):
            return list(dict.fromkeys(self._obstacles(batches)))

    def write(
        self, stage: Stage, batches: Sequence[Batch], begun: Callable[[list[int]], None]
    ) -> None:
        """`begun` gets each table's count once all are locked. If it raises, the load is off."""
        tables = [batch.table for batch in batches]
        steps = in_order(batches)
        with self._session(writing=True):
            if found := self.obstacles(batches):
                raise RactgraphError(f"Nothing was written to {self.name}. {' '.join(found)}")
            self._lock(sorted(tables, key=self._name))  # one order, so that loads can't deadlock
            before = [self._count(table) for table in tables]
            begun(list(before))
            self._fill(stage, steps)
            self._at = None
            for batch, held in zip(batches, before, strict=True):
                if (gained := self._count(batch.table) - held) != batch.count:
                    raise Refused(
                        f"{label(batch.table)} gained {gained:,} rows where {batch.count:,} were "
                        "written, as when a trigger adds or skips rows"
                    )
            for batch, _ in steps:  # last, since not every sequence rolls back
                self._advance_sequences(batch)
            try:
                self._db.commit()
            except self.error as error:
                raise RactgraphError(
                    f"{self.name} did not confirm the commit: {self._cause(error)}. It has all "
                    "the rows or none; count them before you load again."
                ) from None

    @contextmanager
    def _session(self, writing: bool) -> Iterator[None]:
        """What is not committed at its end is rolled back."""
        if self._db is not None:  # in the middle of a write
            yield
            return
        try:
            with self._connect(writing) as self._db:
                yield
        except (Refused, self.error) as error:  # a driver's own message may quote a row
            cause = str(error) if isinstance(error, Refused) else self._cause(error)
            if not writing:
                raise RactgraphError(f"Can't read {self.name}: {cause}.") from None
            at = f" at {label(self._at)}" if self._at else ""
            raise RactgraphError(
                f"The load into {self.name} stopped{at}: {cause}. Nothing was written."
            ) from None
        finally:
            self._db = self._at = None

    @contextmanager
    def _server(self, **settings: Any) -> Iterator[Any]:
        """The driver's own connection. `settings` overrule the URL's."""
        from sqlalchemy import event
        from sqlalchemy.exc import SQLAlchemyError

        engine = make_engine(self._place, self._timeout, long_reads=True)
        event.listen(engine, "do_connect", lambda *call: call[-1].update(settings), insert=True)
        try:
            connection = engine.raw_connection()
        except (SQLAlchemyError, self.error) as error:
            cause = " ".join(str(getattr(error, "orig", None) or error).split("\n")[0].split())
            raise RactgraphError(
                f"Can't reach {self.name}: {scrub(cause, str(self._place)).rstrip('.')}. "
                "Check the URL, that the server is up, and --timeout."
            ) from None
        try:
            yield connection.driver_connection
        finally:
            with suppress(self.error):  # the server rolls back when the connection ends
                connection.rollback()
            connection.invalidate()

    @contextmanager
    def _keeping(self, tables: Iterable[Table]) -> Iterator[None]:
        """Each row that these tables hold now must be there, unchanged, at the end."""
        copies = [(table, f"temp.ractgraph_held_{n}") for n, table in enumerate(tables)]
        for table, copy in copies:
            self._run(f"CREATE TEMP TABLE {copy} AS SELECT * FROM {self._name(table)}")
        yield
        self._at = None
        for table, copy in copies:
            if self._run(f"SELECT * FROM {copy} EXCEPT SELECT * FROM {self._name(table)} LIMIT 1"):
                raise Refused(CHANGED.format(label(table)))

    def _run(self, sql: str) -> list[Any]:
        cursor = self._db.execute(sql)
        return list(cursor.fetchall()) if cursor.description is not None else []

    def _name(self, table: Table) -> str:
        return ".".join(quoted(part) for part in (table.namespace, table.name) if part)

    def _count(self, table: Table) -> int:
        return int(self._run(f"SELECT count(*) FROM {self._name(table)}")[0][0])

    def _identify(self) -> str:
        return str(Path(self._place).resolve())

    @abstractmethod
    def _connect(self, writing: bool) -> AbstractContextManager[Any]: ...

    @abstractmethod
    def _obstacles(self, batches: Sequence[Batch]) -> Iterator[str]: ...

    @abstractmethod
    def _lock(self, tables: list[Table]) -> None: ...

    @abstractmethod
    def _fill(self, stage: Stage, steps: list[Step]) -> None:
        """Afterwards every constraint holds, and no row that was there has changed."""

    @abstractmethod
    def _advance_sequences(self, batch: Batch) -> None: ...

    @abstractmethod
    def _cause(self, error: Any) -> str:
        """An `error` as a clause that holds no value."""


def in_order(batches: Sequence[Batch]) -> list[Step]:
    full = [batch for batch in batches if batch.count]
    turns = parents_first([batch.table for batch in full], [batch.columns for batch in full])
    return [(full[place], ahead) for place, ahead in turns]


def label(table: Table) -> str:
    plain = table.namespace in (None, *DEFAULT_NAMESPACES)
    return table.name if plain else f"{table.namespace}.{table.name}"


def is_about_rights(obstacle: str) -> bool:
    return "this user" in obstacle.lower()


def listed(columns: Iterable[str]) -> str:
    return ", ".join(map(quoted, columns))


def no_table(table: Table) -> str:
    return f"{label(table)} is missing, or is no ordinary table. Load into tables only."


def generated(batch: Batch, computed: Iterable[str]) -> list[str]:
    return [
        f"{label(batch.table)}.{column} is computed by the database. Leave it unmapped."
        for column in computed
        if column in batch.columns
    ]


def named_in(code: str, names: Iterable[str]) -> list[str]:
    return [name for name in names if re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", code)]


def beyond_rollback(
    table: Table, code: Sequence[tuple[str, str]], unsafe: Sequence[str]
) -> Iterator[str]:
    """Follows an insert through `code`: triggers by their table's name, routines by their own.

    It goes by names alone, so a body that writes anywhere and names an `unsafe` table counts.
    """
    reached = [table.name]
    for name in reached:
        for body in (body for owner, body in code if owner == name):
            reached += named_in(body, sorted({owner for owner, _ in code} - {*reached}))
            for other in named_in(body, unsafe) if _WRITES.search(body) else ():
                yield (
                    f"A trigger on {label(table)} may write to {other}, which can't roll back. "
                    "Drop or disable the trigger for the load."
                )
