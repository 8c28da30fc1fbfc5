"""The only code that talks to Neo4j."""

from ractgraph.store.connection import Transaction
from ractgraph.store.graph import Graph, connect

__all__ = ["Graph", "Transaction", "connect"]
