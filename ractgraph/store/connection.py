"""A connection: named queries, transactions, the writer's lock, and Neo4j's errors as our own."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Timer
from typing import Any, Self, TypeVar

import neo4j
from neo4j.exceptions import AuthError, DriverError, Neo4jError, ServiceUnavailable, SessionExpired

from ractgraph import server
from ractgraph.errors import RactgraphError
from ractgraph.plumbing.garbage import collecting_seldom
from ractgraph.settings import Settings
from ractgraph.store import migrations, queries

T = TypeVar("T")
log = logging.getLogger(__name__)

_LOCK_TIMEOUT = "Neo.TransientError.Transaction.LockAcquisitionTimeout"
_PLAIN_WORDS = {
    "TransactionLogError": "it could not write. The disk may be full; free some space and rerun.",
    "Memory": "it ran out of memory. Give it more (RACTGRAPH_NEO4J_HEAP=8g, then `db stop`).",
    "LockAcquisitionTimeout": "another transaction holds what is needed. End it and rerun.",
    "DatabaseNotFound": "it has no such database. Check NEO4J_DATABASE.",
}


class Transaction:
    def __init__(self, transaction: neo4j.ManagedTransaction | neo4j.Transaction) -> None:
        self._transaction = transaction

    def run(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        """`query` names a file in `cypher/`."""
        return self.run_text(queries.text(query), parameters)

    def run_text(self, cypher: str, parameters: dict[str, Any]) -> list[neo4j.Record]:
        return list(self._transaction.run(cypher, parameters))

    def batched(self, query: str, rows: Sequence[Any], size: int = 5000, **parameters: Any) -> None:
        for start in range(0, len(rows), size):
            self.run(query, rows=rows[start : start + size], **parameters)


class Graph:
    """Made by `connect`. Use it in a `with` block, or `close` it."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.endpoint = server.locate(settings)
        self.settled_at: frozenset[str] | None = None  # a revision with no decision left to record
        self._lock: neo4j.Transaction | None = None
        with self._errors():
            self.driver = neo4j.GraphDatabase.driver(
                self.endpoint.uri,
                auth=(self.endpoint.username, self.endpoint.password),
                connection_timeout=10,
                max_transaction_retry_time=5,
                initial_retry_delay=0.1,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        try:
            self._constrained = self._check_format()
        except RactgraphError:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.driver.close()

    def run(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        """Run one named query that only reads."""
        return self.read(lambda tx: tx.run(query, **parameters))

    @collecting_seldom()
    def read(self, work: Callable[[Transaction], T]) -> T:
        with self._session() as session:
            return session.execute_read(lambda tx: work(Transaction(tx)))

    def revision(self) -> frozenset[str]:
        """Changes with every transaction that writes, whoever runs it."""
        with self._session() as session:
            session.execute_read(lambda tx: Transaction(tx).run("store/format"))
            return session.last_bookmarks().raw_values

    def write(self, work: Callable[[Transaction], T]) -> T:
        """All of `work` lands or none of it. After a deadlock it is run again."""
        self._constrain()
        with self._session() as session:
            if self._lock:  # fails if the server has dropped the lock since we took it
                Transaction(self._lock).run("store/lock_writer")
            return session.execute_write(lambda tx: work(Transaction(tx)))

    @contextmanager
    def trial(self) -> Iterator[Transaction]:
        """A transaction that nobody else sees and that is always rolled back."""
        self._constrain()
        with self._session() as session:
            yield Transaction(session.begin_transaction())

    @contextmanager
    def writer(self) -> Iterator[None]:
        """Be the one writer of schemas and runs. Decisions do not wait for this lock."""
        if self._lock:
            yield
            return
        self._constrain()
        with self._session() as session:
            notice = Timer(2, log.info, ["Waiting for another ractgraph command to finish."])
            notice.start()
            try:
                while not self._lock:
                    self._lock = _try_lock(session)
            finally:
                notice.cancel()
            try:
                yield
            finally:
                with suppress(DriverError, Neo4jError):
                    self._lock.close()
                self._lock = None

    def _check_format(self) -> bool:
        """Whether the database holds a graph of ours, which is then of today's format."""
        with self._session() as session:  # no retries: a server that is down is reported at once
            stored = session.run(queries.text("store/format")).single()
        if stored and migrations.steps_from(stored["format"]):
            self._constrained = True
            with self.writer():
                self.write(_migrate)
        return stored is not None

    def _constrain(self) -> None:
        if not self._constrained:
            with self._session() as session:
                session.execute_write(lambda tx: Transaction(tx).run("store/constraint"))
            self._constrained = True

    @contextmanager
    def _session(self) -> Iterator[neo4j.Session]:
        database = self.endpoint.database
        with self._errors(), self.driver.session(database=database, fetch_size=-1) as session:
            yield session

    @contextmanager
    def _errors(self) -> Iterator[None]:
        where = f"Neo4j at {self.endpoint.uri}"
        try:
            yield
        except AuthError as error:
            raise RactgraphError(
                f"{where} refused the login. Check NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from error
        except (ServiceUnavailable, SessionExpired) as error:
            remedy = "Start it, or check NEO4J_URI" if self.settings.neo4j_uri else "Try again"
            raise RactgraphError(f"{where} does not answer. {remedy}.") from error
        except (Neo4jError, DriverError) as error:
            cause = (getattr(error, "message", None) or str(error)).strip().partition("\n")[0]
            code = str(getattr(error, "code", ""))
            cause = next((words for part, words in _PLAIN_WORDS.items() if part in code), cause)
            raise RactgraphError(f"{where}: {cause}") from error


def _try_lock(session: neo4j.Session) -> neo4j.Transaction | None:
    lock = session.begin_transaction(timeout=0)
    try:
        Transaction(lock).run("store/lock_writer")
    except Neo4jError as error:
        if error.code != _LOCK_TIMEOUT:
            raise
        return None
    return lock


def _migrate(tx: Transaction) -> None:
    for query in migrations.steps_from(tx.run("store/format")[0]["format"]):
        tx.run(query)
    tx.run("store/set_format", format=migrations.FORMAT)


def connect(settings: Settings | None = None) -> Graph:
    """Connect to the server that NEO4J_URI names, or to the local one, starting it if need be."""
    return Graph(settings or Settings())
