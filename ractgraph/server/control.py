"""Locate, start, stop. Only the paths that start or stop a server import what that takes."""

from dataclasses import dataclass
from pathlib import Path

from ractgraph.errors import RactgraphError
from ractgraph.server import liveness
from ractgraph.server.endpoint import Endpoint, named_endpoint
from ractgraph.server.home import Home
from ractgraph.settings import Settings


@dataclass(frozen=True)
class Status:
    """`local` is False for the server in NEO4J_URI, where `running` means that its port answers."""

    local: bool
    running: bool
    uri: str | None = None
    browser_url: str | None = None
    home: Path | None = None
    pid: int | None = None


def locate(settings: Settings) -> Endpoint:
    """The server in NEO4J_URI, else the local one, which is fetched and started where needed."""
    return named_endpoint(settings) if settings.neo4j_uri else start(settings)


def start(settings: Settings) -> Endpoint:
    """Start the local server, unless it runs, and wait until it answers."""
    home = _local_home(settings, "Start it where it is installed")
    if endpoint := _serving(home):
        return endpoint
    from ractgraph.server import process

    with process.exclusive(home):
        return process.ensure_running(home)


def stop(settings: Settings) -> bool:
    """Stop the local server. Returns whether it was running."""
    home = _local_home(settings, "Stop it where it is installed")
    if not (home.root.exists() or liveness.find_process(home)):
        return False
    from ractgraph.server import archive, process

    with process.exclusive(home):
        was_running = process.terminate(home)
        archive.wait_for_build(home)
    return was_running


def status(settings: Settings) -> Status:
    """Starts nothing and writes nothing."""
    if _names_another(settings):
        named = named_endpoint(settings)
        return Status(False, _answers(named), named.uri, named.browser_url)
    home = Home(settings)
    endpoint = _serving(home)
    if not endpoint:
        return Status(True, False, home=settings.home)
    process = liveness.find_process(home)
    pid = process.pid if process else None
    return Status(True, True, endpoint.uri, endpoint.browser_url, settings.home, pid)


def backup(settings: Settings, file: str | Path | None = None) -> Path:
    """Write the local graph to a new file, or into a folder. Returns the file."""
    from ractgraph.server import backups

    home = _local_home(settings, "Back it up with neo4j-admin")
    return backups.backup(home, Path(file) if file else None)


def restore(settings: Settings, file: str | Path) -> Path | None:
    """Replace the local graph with a backup. Returns the backup of the graph that was there."""
    from ractgraph.server import backups

    return backups.restore(_local_home(settings, "Restore it with neo4j-admin"), Path(file))


def _names_another(settings: Settings) -> bool:
    """After `db env`, NEO4J_URI names the local server itself, which stays ours to control."""
    if not settings.neo4j_uri:
        return False
    local = Home(settings).endpoint()
    return not local or local.uri != settings.neo4j_uri


def _local_home(settings: Settings, remedy: str) -> Home:
    if _names_another(settings):
        raise RactgraphError(
            f"NEO4J_URI names {named_endpoint(settings).uri}, and this command is only for the "
            f"local Neo4j. {remedy}, or unset NEO4J_URI."
        )
    return Home(settings)


def _serving(home: Home) -> Endpoint | None:
    # In this order: a start removes the last server's mark before it takes the lock.
    if liveness.is_running(home) and home.ready_file.exists() and not home.fault_log.exists():
        return home.endpoint()
    return None


def _answers(endpoint: Endpoint) -> bool:
    import socket
    from urllib.parse import urlsplit

    address = urlsplit(endpoint.uri)
    try:
        socket.create_connection((address.hostname, address.port or 7687), timeout=3).close()
    except (OSError, UnicodeError):
        return False
    return True
