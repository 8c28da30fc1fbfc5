"""The one way to read the graph, and the one way to write it."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from getpass import getuser
from threading import Timer, local
from typing import Any, Self, TypeVar

import neo4j

from ractgraph.errors import RactgraphError
from ractgraph.plumbing.garbage import collecting_seldom
from ractgraph.settings import Settings
from ractgraph.store import decisions, migrations
from ractgraph.store.connection import Connection, Revision, Transaction
from ractgraph.store.edges import known_status

T = TypeVar("T")
log = logging.getLogger(__name__)

_SECONDS_BEFORE_NOTICE = 2


class _ThisThread(local):
    writer_lock: Transaction | None = None


class Graph:
    """Made by `connect`. Use it in a `with` block, or `close` it. Threads may share one.

    There are two locks, both held in Neo4j, so they free themselves when their holder dies.
    Every transaction that writes holds the commit lock. The writer's lock spans the many
    transactions of an ingest or a run.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._connection = Connection(settings)
        self.endpoint, self.driver = self._connection.endpoint, self._connection.driver
        self._thread = _ThisThread()
        # A revision with no hand edit left to record. The search for them reads every match, so
        # a file spares the next command that too.
        self._settled_file = settings.home / "settled"
        self._settled_at: Revision | None = None
        with suppress(OSError, ValueError):
            self._settled_at = frozenset(self._settled_file.read_text("ascii").split())
        self._reported: list[neo4j.Record] = []
        try:
            stored = self._connection.run_once("store/format")
            self._constrained = bool(stored)
            if stored and migrations.steps_from(stored[0]["format"]):
                with self.writer():
                    self.stage(migrations.migrate)
        except RactgraphError:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.driver.close()

    @property
    def user(self) -> str:
        """The name on this connection's decisions."""
        return self.settings.user or getuser()

    def run(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        """`read` for one named query."""
        return self.read(lambda tx: tx.run(query, **parameters))

    @collecting_seldom()
    def read(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` on one state of the graph, in which statuses set by hand are Decisions.

        Neo4j has no snapshots: beside a commit, a query sees part of it. So `work` first runs
        with no lock, and that counts if nothing was committed meanwhile. Otherwise it runs again
        under the commit lock. What must agree has to be read in one call.
        """
        revision = self._settle()
        try:
            result = self._connection.read(work, revision)
        except Exception:  # half a commit can make any code fail
            if self._connection.revision() == revision:
                raise
        else:
            if self._connection.revision() == revision:
                return result
        self._constrain()
        with self._connection.holding("store/lock_commits", format=migrations.FORMAT) as tx:
            return work(tx)

    def write(self, work: Callable[[Transaction], T]) -> T:
        """Record the statuses set by hand, then run `work`. All of that lands, or none of it."""
        is_settled = self._settled_at == self._connection.revision()

        def settled_first(tx: Transaction) -> T:
            if not is_settled:
                decisions.settle_hand_edits(tx)
            return work(tx)

        return self.stage(settled_first)

    def stage(self, work: Callable[[Transaction], T]) -> T:
        """`write` for work that touches no match and no decision. A deadlock has it run again."""

        def locked(tx: Transaction) -> T:
            tx.run("store/lock_commits", format=migrations.FORMAT)
            return work(tx)

        self._constrain()
        if lock := self._thread.writer_lock:  # fails if the server has dropped it meanwhile
            lock.run("store/lock_writer")
        return self._connection.write(locked)

    def trial(self) -> AbstractContextManager[Transaction]:
        """A transaction that nobody else sees and that is always rolled back."""
        self._constrain()
        return self._connection.uncommitted()

    @contextmanager
    def writer(self) -> Iterator[None]:
        """Be the one writer of schemas and runs, among all threads and processes."""
        if self._thread.writer_lock:
            yield
            return
        self._constrain()
        notice = Timer(
            _SECONDS_BEFORE_NOTICE, log.info, ["Waiting for another ractgraph command to finish."]
        )
        with ExitStack() as held:
            notice.start()
            try:
                lock = held.enter_context(self._connection.holding("store/lock_writer"))
            finally:
                notice.cancel()
            self._thread.writer_lock = lock
            held.callback(setattr, self._thread, "writer_lock", None)
            yield

    def _settle(self) -> Revision:
        """Record what was changed in Cypher, if anything was. Returns the revision to read at."""
        revision = self._connection.revision()
        if revision == self._settled_at:
            return revision
        edits = self._connection.read(lambda tx: tx.run("decisions/unsettled"), revision)
        unknown = [edit for edit in edits if not known_status(edit["status"])]
        if unknown and unknown != self._reported:
            log.warning(
                "Kept %d MATCHES with an unknown status, such as %r at %s. "
                "Set it to 'accepted', 'rejected' or 'suggested'.",
                len(unknown),
                unknown[0]["status"],
                unknown[0]["ends"][0],
            )
        self._reported = unknown
        if len(unknown) < len(edits):
            self.stage(decisions.settle_hand_edits)
            return self._connection.revision()
        self._settled_at = revision
        if not unknown:  # which each command should report
            with suppress(OSError):
                self._settled_file.write_text(" ".join(revision), "ascii")
        return revision

    def _constrain(self) -> None:
        if not self._constrained:
            self._connection.write(lambda tx: tx.run("store/constraint"))
            self._constrained = True


def connect(settings: Settings | None = None) -> Graph:
    """Connect to the server that NEO4J_URI names, or to the local one, starting it if need be."""
    return Graph(settings or Settings())
