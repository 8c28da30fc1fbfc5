"""Vectors on disk, a SQLite file per encoder. Texts are kept only as hashes."""

import logging
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from hashlib import blake2b
from pathlib import Path
from zlib import crc32

import numpy as np

from ractgraph.matching.arrays import Floats

log = logging.getLogger(__name__)


def _key(text: str) -> bytes:
    return blake2b(text.encode(), digest_size=16).digest()


class VectorCache:
    """A cache that fails only costs time: its faults never stop a run."""

    def __init__(self, file: Path) -> None:
        self.file = file

    def read(self, texts: Sequence[str]) -> dict[str, Floats]:
        found = {}
        with self._database() as database:
            for text in texts:
                query = "SELECT vector, checksum FROM vectors WHERE text = ?"
                row = database.execute(query, (_key(text),)).fetchone()
                if row and crc32(row[0]) == row[1]:
                    found[text] = np.frombuffer(row[0], np.float32)
        return found

    def write(self, texts: Sequence[str], vectors: Floats) -> None:
        rows = ((_key(t), v.tobytes(), crc32(v.data)) for t, v in zip(texts, vectors, strict=True))
        with self._database() as database:
            database.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", rows)

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            database = self._open()
        except sqlite3.DatabaseError as error:
            self._discard(error)
            database = self._open(":memory:")
        try:
            with closing(database), database:
                yield database
        except sqlite3.DatabaseError as error:
            self._discard(error)

    def _open(self, location: str | None = None) -> sqlite3.Connection:
        self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        database = sqlite3.connect(location or self.file, timeout=30)
        try:
            database.executescript(
                "PRAGMA page_size = 16384; PRAGMA synchronous = OFF;"
                "CREATE TABLE IF NOT EXISTS vectors (text BLOB PRIMARY KEY, vector, checksum)"
            )
        except sqlite3.DatabaseError:
            database.close()
            raise
        return database

    def _discard(self, error: sqlite3.DatabaseError) -> None:
        log.warning("Dropped the embedding cache %s (%s).", self.file, error)
        self.file.unlink(missing_ok=True)
