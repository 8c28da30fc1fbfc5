"""Starts and ends the local server's process.

No process id is kept, so none goes stale: the process is known by the home on its command line.
"""

import json
import logging
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from filelock import FileLock

from ractgraph.errors import RactgraphError
from ractgraph.server import archive, config, liveness
from ractgraph.server.endpoint import Endpoint
from ractgraph.server.home import Home, write_private
from ractgraph.server.java import Java, cause_in, start_detached

log = logging.getLogger(__name__)

_START_SECONDS = 600
_STOP_SECONDS = 60
_NEEDED_BYTES = 64 * 2**20


@contextmanager
def exclusive(home: Home) -> Iterator[None]:
    """One command at a time starts, stops, backs up or restores. Hold this for all below."""
    try:
        home.create()
        with FileLock(home.control_lock):
            home.settle_data()
            clear_scratch(home)
            yield
    except OSError as error:
        place = error.filename or "Neo4j's files"
        raise RactgraphError(
            f"Could not write {place}: {error.strerror or error}. Make room or allow access there, "
            "or choose other folders in RACTGRAPH_HOME and RACTGRAPH_CACHE."
        ) from error


def ensure_running(home: Home) -> Endpoint:
    # A command that was interrupted may have left a server on its way up.
    if not (home.endpoint() and liveness.is_running(home) and _await_start(home)):
        _launch(home)
    endpoint = home.endpoint()
    assert endpoint
    return endpoint


def terminate(home: Home) -> bool:
    """Returns whether there was a server to stop."""
    process = liveness.find_process(home)
    if not process:
        if not _wait(lambda: not liveness.is_running(home), 5):
            raise RactgraphError(
                f"A Neo4j that was started elsewhere, or before a move, is using {home.root}. "
                "Stop it where it runs."
            )
        return False
    home.ready_file.unlink(missing_ok=True)
    # A failed database has nothing left to save, and can be slow to admit it.
    for end in [process.kill] if home.fault_log.exists() else [process.terminate, process.kill]:
        with suppress(psutil.NoSuchProcess):
            end()
        if _wait(
            lambda: not (liveness.is_running(home) or liveness.find_process(home)), _STOP_SECONDS
        ):
            return True
    raise RactgraphError(f"The local Neo4j does not stop. End process {process.pid} yourself.")


def clear_scratch(home: Home) -> None:
    """End a backup's servers and delete their files, also those that a killed command left."""
    if home.copying.exists():
        for scratch in home.scratch_homes():
            terminate(scratch)
        shutil.rmtree(home.copying, ignore_errors=True)


def require_room(home: Home) -> None:
    if shutil.disk_usage(home.root).free < _NEEDED_BYTES:
        raise RactgraphError(f"The disk that holds {home.root} is full. Free some space for Neo4j.")


def _launch(home: Home) -> None:
    # A server may still be there whose database has failed, or whose files were deleted.
    terminate(home)
    require_room(home)
    java = Java.prepare(home.settings)
    if not home.is_scratch:
        log.info("Starting the local Neo4j. It stays up until `ractgraph db stop`.")
    known_damage = home.damaged_logs()
    for _ in range(3):
        ports = config.choose_ports(home.ports())
        write_private(home.ports_file, json.dumps(ports._asdict()))
        config.write_config(home, ports)
        # Without auth.ini, a new or restored store would take Neo4j's default password.
        if not (home.password() and (home.data / "dbms" / "auth.ini").exists()):
            _set_password(home, java)
        _spawn(home, java)
        if _await_start(home):
            for damaged in home.damaged_logs() - known_damage:
                log.warning(
                    "Neo4j undid a write that was cut short or damaged, as by a full disk. "
                    "Check your last change. The unreadable bytes are in %s",
                    damaged,
                )
            if not home.is_scratch:
                archive.build_in_background(home, java)
            return
        # Try again only where another program took a port while Java was loading.
        if "Address already in use" not in _read(home.log):
            break
    terminate(home)
    require_room(home)
    if faults := _read(home.fault_log):
        raise RactgraphError(
            f"Neo4j can't open the graph: {cause_in(faults)}. See {home.fault_log}, or go back "
            "to a backup with `ractgraph db restore`."
        )
    raise RactgraphError(
        f"The local Neo4j did not start: {cause_in(_read(home.log))}. See {home.log}."
    )


def _set_password(home: Home, java: Java) -> None:
    # The system database holds the logins but not the graph, so a lost password starts it anew.
    for folder in ("databases/system", "transactions/system", "dbms"):
        shutil.rmtree(home.data / folder, ignore_errors=True)
    pending = home.root / "password.new"
    write_private(pending, home.password() or secrets.token_hex(16))
    # Given as a file, the password stays out of the list of processes.
    if cause := java.admin(home.root, "dbms", "set-initial-password", f"@{pending.name}"):
        raise RactgraphError(f"Could not set up Neo4j: {cause}. Check {home.root}.")
    pending.replace(home.password_file)


def _spawn(home: Home, java: Java) -> None:
    home.ready_file.unlink(missing_ok=True)
    home.fault_log.unlink(missing_ok=True)
    command = [
        *java.launcher,
        *java.archive_flags(),
        *archive.listing_flags(home, java),
        "org.neo4j.server.CommunityEntryPoint",
        liveness.home_argument(home),
        f"--config-dir={home.root / 'conf'}",
        "--console-mode",
    ]
    with home.log.open("wb") as output, liveness.running_lock(home) as inherited:
        start_detached(command, home.root, java.environment(home.root), output, inherited)


def _await_start(home: Home) -> bool:
    """Returns whether the server came up with its database open."""

    def settled() -> bool:
        return (
            home.ready_file.exists()
            or " Started." in _read(home.log)
            or not liveness.is_running(home)
        )

    if not (_wait(settled, _START_SECONDS) and liveness.is_running(home)):
        return False
    if home.fault_log.exists() or "shutdown initiated" in _read(home.log):
        return False
    home.ready_file.touch()
    return True


def _read(file: Path) -> str:
    with suppress(FileNotFoundError):
        return file.read_text(encoding="utf-8", errors="replace")
    return ""


def _wait(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
