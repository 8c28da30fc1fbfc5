"""An archive of Neo4j's classes, parsed and verified, from which Java starts in half the time.

A server that starts without one lists the classes that it loads. This module, run as a program
beside it, waits until that server has answered queries and come to rest, and then builds the
archive from the list. All homes share it. Java passes over one that is damaged or doesn't fit.
"""

import logging
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ractgraph.server import liveness
from ractgraph.server.home import Home
from ractgraph.server.java import Java, start_detached
from ractgraph.settings import Settings

log = logging.getLogger(__name__)

_QUIET_SECONDS = 15
_POLL_SECONDS = 0.2
_LOADED_BY_ANY_QUERY = "org/neo4j/cypher/internal/compiler/planner/logical/QueryPlanner"
_LONGEST_LINE = 4000  # Java writes longer ones, and then refuses to read them
_LOWEST_PRIORITY = 19


def listing_flags(home: Home, java: Java) -> list[str]:
    return [] if java.archive.exists() else [f"-XX:DumpLoadedClassList={home.class_list.name}"]


def build_in_background(home: Home, java: Java) -> None:
    """Call this once a server that was given `listing_flags` is up."""
    if not java.archive.exists():
        command = [sys.executable, "-m", __name__, str(home.root.parent), str(home.settings.cache)]
        start_detached(command, home.root, dict(os.environ), subprocess.DEVNULL)


def wait_for_build(home: Home) -> None:
    """After a stop: so that nothing of ours runs on, and the next start is a quick one."""
    lock = FileLock(home.archive_lock)
    try:
        lock.acquire(timeout=2)
    except Timeout:
        log.info("Preparing quicker starts. This happens once, and takes about 20 seconds.")
        lock.acquire()
    lock.release()


def _classes_at_rest(home: Home) -> list[str]:
    """Empty if the server has ended before any query."""
    read_at = 0.0
    while True:
        running, changed_at = liveness.is_running(home), home.class_list.stat().st_mtime
        if not running or (changed_at != read_at and time.time() > changed_at + _QUIET_SECONDS):
            text, read_at = home.class_list.read_text("utf-8", errors="replace"), changed_at
            if _LOADED_BY_ANY_QUERY in text:
                whole_lines = text.split("\n")[:-1]
                return [line for line in whole_lines if len(line) < _LONGEST_LINE]
            if not running:
                return []
        time.sleep(_POLL_SECONDS)


def _build(java: Java, classes: list[str]) -> None:
    folder = java.archive.parent
    folder.mkdir(exist_ok=True)
    with FileLock(folder / "build.lock"):
        if java.archive.exists():
            return
        for outdated in folder.glob("*.jsa"):
            _remove(outdated)
        (folder / "classes.txt").write_text("\n".join(classes) + "\n", "utf-8")
        flags = "-XX:SharedClassListFile=classes.txt", "-XX:SharedArchiveFile=partial.jsa"
        if java.run(folder, "-Xshare:dump", *flags) is None:
            (folder / "partial.jsa").replace(java.archive)
        else:
            _remove(folder / "partial.jsa")
            java.archive.touch()  # an empty one, so that no later stop waits for another attempt


def _remove(archive: Path) -> None:
    with suppress(OSError):  # Windows keeps one that is in use
        archive.chmod(0o600)
        archive.unlink()


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(_LOWEST_PRIORITY)
    own = Home(Settings(home=Path(sys.argv[1]), cache=Path(sys.argv[2])))
    with suppress(Timeout), FileLock(own.archive_lock, timeout=0):
        if loaded := _classes_at_rest(own):
            _build(Java.prepare(own.settings), loaded)
