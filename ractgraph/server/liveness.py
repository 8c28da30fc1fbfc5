"""Whether a home's server runs. Every command asks, so the answer takes microseconds.

The server inherits a lock on a file, which the system frees however the process ends. Unlike an
open port or a process id, that can't be mistaken for another program.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ractgraph.server.home import Home

if TYPE_CHECKING:
    import psutil


def home_argument(home: Home) -> str:
    return f"--home-dir={home.root}"


def find_process(home: Home) -> "psutil.Process | None":
    import psutil

    marks = {"org.neo4j.server.CommunityEntryPoint", home_argument(home)}
    processes = psutil.process_iter(["cmdline"])
    return next((found for found in processes if marks <= set(found.info["cmdline"] or ())), None)


if sys.platform == "win32":

    @contextmanager
    def running_lock(home: Home) -> Iterator[list[int]]:
        yield []

    def is_running(home: Home) -> bool:
        return find_process(home) is not None

else:
    import fcntl

    @contextmanager
    def running_lock(home: Home) -> Iterator[list[int]]:
        """Yields the file descriptors that the server must inherit."""
        with home.running_lock.open("ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield [lock.fileno()]

    def is_running(home: Home) -> bool:
        try:
            with home.running_lock.open("rb") as lock:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except (FileNotFoundError, NotADirectoryError):
            return False
        except BlockingIOError:
            return True
        return False
