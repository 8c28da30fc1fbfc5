"""Live databases and SQLite files, through SQLAlchemy: read-only and under a timeout."""

import logging
import warnings
from collections.abc import Iterator
from pathlib import Path

from sqlalchemy.exc import DBAPIError, SAWarning, SQLAlchemyError

from ractgraph.errors import RactgraphError
from ractgraph.plumbing.progress import track
from ractgraph.sources.database.connect import make_engine
from ractgraph.sources.database.reflect import reflect
from ractgraph.sources.database.sample import sample
from ractgraph.sources.draft import Draft, ReadOptions
from ractgraph.sources.urls import scrub, without_secrets

log = logging.getLogger(__name__)


def read_database(source: str | Path, options: ReadOptions) -> Iterator[Draft]:
    """`source` is a URL, or the path of a SQLite file."""
    engine = make_engine(source, options.timeout)
    try:
        with engine.connect() as connection:
            with warnings.catch_warnings(action="ignore", category=SAWarning):  # on unknown types
                relations = reflect(connection, options)
            for relation in track(relations, "Sampling tables", len(relations)):
                draft = Draft(relation.table)
                try:
                    if options.samples:
                        sample(connection, relation, draft)
                except DBAPIError as error:
                    if not error.statement:  # the server is gone
                        raise
                    log.warning("No samples of %s: %s.", draft.table.name, _why_no_rows(error))
                connection.rollback()  # hold no lock for longer than one table takes
                yield draft
    except SQLAlchemyError as error:
        cause = " ".join(str(getattr(error, "orig", None) or error).split("\n")[0].split())
        if isinstance(source, Path):
            raise RactgraphError(f"Can't read {source}: {cause}.") from None
        raise RactgraphError(
            f"Can't read {without_secrets(source)}: {scrub(cause, source).rstrip('.')}. "
            "Check the URL, that the server is up, and --timeout."
        ) from None
    finally:
        engine.dispose()


def _why_no_rows(error: DBAPIError) -> str:
    """In our own words, since a server's message can quote a value."""
    said = str(error.orig).lower()
    if "denied" in said or "privilege" in said:
        return "this user may not read it"
    if any(word in said for word in ("timeout", "timed out", "interrupted", "locked")):
        return "the query took longer than --timeout"
    return f"the database answered with {type(error.orig).__name__}"
