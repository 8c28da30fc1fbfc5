"""Backups of the local server, in the format of `neo4j-admin database dump`.

Both directions pause the server, to copy or to swap its files. What is dumped is a clean copy of
the graph, which two scratch servers make from those files.
"""

import logging
import os
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import mkstemp

from ractgraph.errors import RactgraphError
from ractgraph.server import process
from ractgraph.server.copying import copy_graph
from ractgraph.server.home import DATABASE, Home, write_private
from ractgraph.server.java import Java

log = logging.getLogger(__name__)


def backup(home: Home, file: Path | None) -> Path:
    if file and not file.is_dir():
        if file.exists():
            raise RactgraphError(
                f"{file} exists, and a backup replaces nothing. Choose a new name."
            )
        if not file.parent.is_dir():
            raise RactgraphError(f"There is no folder {file.parent}. Create it first.")
    with process.exclusive(home):
        if not home.has_graph():
            raise RactgraphError(
                f"There is no graph in {home.root} to back up. Check RACTGRAPH_HOME."
            )
        if not file or file.is_dir():
            file = _new_name(file or home.backups, "ractgraph", ".dump")
        java = Java.prepare(home.settings)
        with _scratch_homes(home) as (source, target):
            with _paused(home):
                _copy_files(home, source)
            _dump(source, target, java, file)
    return file


def restore(home: Home, file: Path) -> Path | None:
    if not file.is_file():
        raise RactgraphError(f"There is no file {file}. Name one that `ractgraph db backup` wrote.")
    with process.exclusive(home), _scratch(home, "restoring") as staged:
        java = Java.prepare(home.settings)
        # The file is unpacked and checked apart, before anything of the present graph is touched.
        log.info("Checking %s", file)
        (staged / "conf").mkdir()
        (staged / "conf" / "neo4j.conf").touch()
        shutil.copyfile(file, staged / f"{DATABASE}.dump")
        load = ("database", "load", DATABASE, "--from-path=.")
        check = ("database", "check", DATABASE, "--max-off-heap-memory=25%")
        if java.admin(staged, *load) or java.admin(staged, *check):
            process.require_room(home)
            raise RactgraphError(
                f"{file} is damaged, or is no backup of a Neo4j 5. The graph is unchanged; "
                "name a file that `ractgraph db backup` wrote."
            )
        with _paused(home):
            previous = _keep_present_graph(home, java) if home.has_graph() else None
            home.replace_data(staged / "data")
    return previous


def _keep_present_graph(home: Home, java: Java) -> Path:
    file = _new_name(home.backups, "before-restore", ".dump")
    try:
        with _scratch_homes(home) as (source, target):
            _copy_files(home, source)
            _dump(source, target, java, file)
    except RactgraphError:
        process.require_room(home)
        # A damaged store is the usual reason to restore, so it must not stand in the way.
        file = _new_name(home.backups, "before-restore", ".files")
        shutil.copytree(home.data, file)
        log.warning("Neo4j can't dump the present graph, so its files are kept as they are.")
    return file


@contextmanager
def _scratch_homes(home: Home) -> Iterator[tuple[Home, Home]]:
    homes = home.scratch_homes()
    try:
        for scratch in homes:
            scratch.create()
        yield homes
    finally:
        process.clear_scratch(home)


def _copy_files(home: Home, source: Home) -> None:
    """The server must be stopped. After a crash, the scratch server replays the log."""
    shutil.copytree(home.data, source.data)
    if password := home.password():
        write_private(source.password_file, password)


def _dump(source: Home, target: Home, java: Java, file: Path) -> None:
    log.info("Making a clean copy of the graph, without what was deleted from it.")
    try:
        with ThreadPoolExecutor() as pool:
            old, new = pool.map(process.ensure_running, (source, target))
    except RactgraphError as error:
        cause = error.problem.partition(". See ")[0]  # a log that goes with the scratch folder
        raise RactgraphError(f"Could not back up the graph. {cause.rstrip('.')}.") from error
    copy_graph(old, new)
    process.terminate(source)
    process.terminate(target)
    if failure := java.admin(target.root, "database", "dump", DATABASE, "--to-path=backups"):
        process.require_room(target)
        raise RactgraphError(f"Could not back up the graph: {failure}.")
    _copy_private(target.backups / f"{DATABASE}.dump", file)


def _copy_private(source: Path, target: Path) -> None:
    partial = None
    try:
        descriptor, partial = mkstemp(dir=target.parent, suffix=".partial")
        with source.open("rb") as reader, os.fdopen(descriptor, "wb") as writer:
            shutil.copyfileobj(reader, writer)
            writer.flush()
            os.fsync(descriptor)
        Path(partial).replace(target)
    except OSError as error:
        raise RactgraphError(
            f"Could not write {target}: {error.strerror}. Name another place for the backup."
        ) from error
    finally:
        if partial:
            Path(partial).unlink(missing_ok=True)


def _new_name(folder: Path, kind: str, suffix: str) -> Path:
    # Backups take turns, and each takes over a second.
    return folder / f"{kind}-{datetime.now():%Y%m%d-%H%M%S}{suffix}"


@contextmanager
def _paused(home: Home) -> Iterator[None]:
    """After a failure the server stays down, and the next command starts it."""
    was_running = process.terminate(home)
    yield
    if was_running:
        process.ensure_running(home)


@contextmanager
def _scratch(home: Home, name: str) -> Iterator[Path]:
    """Has a fixed name, so that what a killed command left there is cleared."""
    folder = home.root / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
