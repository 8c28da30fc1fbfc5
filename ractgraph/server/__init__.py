"""Finds the Neo4j to use: the one that the settings name, else a local one that we run."""

from ractgraph.server.browser import browser_link
from ractgraph.server.control import Status, backup, locate, restore, start, status, stop
from ractgraph.server.endpoint import Endpoint

__all__ = [
    "Endpoint",
    "Status",
    "backup",
    "browser_link",
    "locate",
    "restore",
    "start",
    "status",
    "stop",
]
