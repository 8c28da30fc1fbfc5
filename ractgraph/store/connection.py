"""The driver: named queries, transactions, and Neo4j's errors as our own."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import neo4j
from neo4j.exceptions import AuthError, DriverError, Neo4jError, ServiceUnavailable, SessionExpired

from ractgraph import server
from ractgraph.errors import RactgraphError
from ractgraph.settings import Settings
from ractgraph.store import queries

T = TypeVar("T")
Revision = frozenset[str]  # changes with every transaction that writes, whoever runs it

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


class Connection:
    """Safe to share between threads: every call has a session of its own."""

    def __init__(self, settings: Settings) -> None:
        self.endpoint = server.locate(settings)
        self._is_local = not settings.neo4j_uri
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

    def run_once(self, query: str) -> list[neo4j.Record]:
        """With no retries, so that a server that is down is reported at once."""
        with self._session() as session:
            return list(session.run(queries.text(query)))

    def revision(self) -> Revision:
        """It counts a commit from the moment that it is logged, before any of it can be read."""
        with self._session() as session:
            session.execute_read(lambda tx: Transaction(tx).run("store/format"))
            return session.last_bookmarks().raw_values

    def read(self, work: Callable[[Transaction], T], revision: Revision) -> T:
        """Neo4j holds this back until the commits up to `revision` can be read whole."""
        with self._session(revision) as session:
            return session.execute_read(lambda tx: work(Transaction(tx)))

    def write(self, work: Callable[[Transaction], T]) -> T:
        with self._session() as session:
            return session.execute_write(lambda tx: work(Transaction(tx)))

    @contextmanager
    def uncommitted(self) -> Iterator[Transaction]:
        """A transaction that nobody else sees and that is always rolled back."""
        with self._session() as session:
            yield Transaction(session.begin_transaction())

    @contextmanager
    def holding(self, lock_query: str, **parameters: Any) -> Iterator[Transaction]:
        """Wait for as long as it takes, then hold the query's locks until the block ends."""
        with self._session() as session:
            while (lock := _try_lock(session, lock_query, parameters)) is None:
                pass
            try:
                yield Transaction(lock)
            finally:
                with suppress(DriverError, Neo4jError):
                    lock.close()

    @contextmanager
    def _session(self, after: Revision = frozenset()) -> Iterator[neo4j.Session]:
        bookmarks = neo4j.Bookmarks.from_raw_values(after)
        with (
            self._errors(),
            self.driver.session(
                database=self.endpoint.database, fetch_size=-1, bookmarks=bookmarks
            ) as session,
        ):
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
            remedy = "Try again" if self._is_local else "Start it, or check NEO4J_URI"
            raise RactgraphError(f"{where} does not answer. {remedy}.") from error
        except (Neo4jError, DriverError) as error:
            cause = (getattr(error, "message", None) or str(error)).strip().partition("\n")[0]
            code = str(getattr(error, "code", ""))
            cause = next((words for part, words in _PLAIN_WORDS.items() if part in code), cause)
            raise RactgraphError(f"{where}: {cause}") from error


def _try_lock(
    session: neo4j.Session, query: str, parameters: dict[str, Any]
) -> neo4j.Transaction | None:
    lock = session.begin_transaction(timeout=0)
    try:
        Transaction(lock).run(query, **parameters)
    except Neo4jError as error:
        if error.code != _LOCK_TIMEOUT:
            raise
        return None
    return lock
