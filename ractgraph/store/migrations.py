"""The graph's format version, and the way from an older one to today's."""

from ractgraph.errors import RactgraphError
from ractgraph.store.connection import Transaction

FORMAT = 3


def steps_from(stored: int) -> list[str]:
    """The queries to run in order: `migrations/N` turns format N - 1 into format N."""
    if stored > FORMAT:
        raise RactgraphError(
            f"This graph has format {stored}, and this ractgraph knows formats up to {FORMAT}. "
            "Upgrade ractgraph; the graph was not touched."
        )
    return [f"migrations/{version}" for version in range(stored + 1, FORMAT + 1)]


def migrate(tx: Transaction) -> None:
    for query in steps_from(tx.run("store/format")[0]["format"]):
        tx.run(query)
    tx.run("store/set_format", format=FORMAT)
