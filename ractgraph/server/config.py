"""The local server's ports and neo4j.conf."""

import logging
import os
import secrets
import shutil
import socket
from pathlib import Path

import psutil

from ractgraph.server.browser import page_policy, style_command
from ractgraph.server.home import LOOPBACK, Home, Ports, write_private

log = logging.getLogger(__name__)

# Clear of Neo4j's usual ports, and below those that systems lend to outgoing connections.
_PORT_RANGE = range(20000, 32000)
_MIB = 2**20


def is_free(port: int) -> bool:
    with socket.socket() as probe:
        # A connection that the last server left closing does not take the port.
        if os.name != "nt":
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((LOOPBACK, port))
        except (OSError, OverflowError):
            return False
    return port > 0


def choose_ports(kept: Ports | None) -> Ports:
    """Keep the ports where we can: Browser remembers its login by address."""
    chosen: list[int] = []
    for wanted in kept or (0, 0):
        port = wanted
        while port in chosen or not is_free(port):
            port = secrets.choice(_PORT_RANGE)
        if kept and port != wanted:
            log.warning("Port %d is taken, so the local Neo4j moves to %d.", wanted, port)
        chosen.append(port)
    return Ports(*chosen)


def write_config(home: Home, ports: Ports) -> None:
    # The page cache takes memory only as the store fills it.
    page_cache = min(max(psutil.virtual_memory().total // 8 // _MIB, 128), 2048)
    values = {
        "server.default_listen_address": LOOPBACK,
        "server.bolt.listen_address": f"{LOOPBACK}:{ports.bolt}",
        "server.bolt.advertised_address": f"{LOOPBACK}:{ports.bolt}",
        "server.http.listen_address": f"{LOOPBACK}:{ports.http}",
        "server.http.advertised_address": f"{LOOPBACK}:{ports.http}",
        "server.memory.pagecache.size": f"{page_cache}m",
        # A checkpoint bounds the logs on disk and the recovery after a crash, but slows writes:
        # one per 256 MB of log, at full speed, and none while nothing is written.
        "db.checkpoint": "VOLUME",
        "db.checkpoint.interval.volume": "256m",
        "db.tx_log.preallocate": "false",
        "db.tx_log.rotation.retention_policy": "keep_none",
        "db.tx_log.rotation.size": "32m",
        # A disk that fills during a commit leaves garbage at the log's end, on which Neo4j would
        # never open the graph again. This has it set the garbage aside.
        "internal.dbms.tx_log.fail_on_corrupted_log_files": "false",
        "db.lock.acquisition.timeout": "30s",
        "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",
        "internal.dbms.dump_diagnostics": "false",
        "dbms.usage_report.enabled": "false",
        "client.allow_telemetry": "false",
        "dbms.security.http_static_content_security_policy_header": page_policy(ports.bolt),
        "browser.post_connect_cmd": style_command(),
    }
    lines = ["# Written by ractgraph at every start.", *(f"{k}={v}" for k, v in values.items())]
    write_private(home.root / "conf" / "neo4j.conf", "\n".join(lines) + "\n")
    logging_config = Path(__file__).with_name("server-logs.xml")
    shutil.copyfile(logging_config, home.root / "conf" / logging_config.name)
