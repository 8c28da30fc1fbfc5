"""The only code that talks to Neo4j."""

from ractgraph.store.connection import Graph, Transaction, connect

__all__ = ["Graph", "Transaction", "connect"]
