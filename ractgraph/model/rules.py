"""Which pairs of columns people's decisions rule out.

A decision covers a pair if each of its ends is one of the columns, or that column's table or
schema. A pair is ruled out if a `rejected` or `no_match` decision covers it, unless the pair
itself is accepted. So a wider acceptance rules nothing in, and nothing out.

    rejected  shop.people, crm.leads      rules out shop.people.mail ~ crm.leads.email
    no_match  shop.people.mail, crm       rules out shop.people.mail ~ any column of crm
    accepted  shop.people.mail, crm.leads leaves shop.people.mail ~ crm.clients.email open

Three places can't call this, and a property test holds each to it: `Feedback.ruled_out` works on
arrays, and the queries `library/reject` and `review/unmatched` run inside Neo4j.
"""

from collections.abc import Iterable
from itertools import product

from ractgraph.model.records import Decision, Verdict, match_subject
from ractgraph.model.schema import make_uid, split_uid

RULING_OUT: tuple[Verdict, ...] = ("rejected", "no_match")


def scopes(column: str) -> tuple[str, str, str]:
    """`shop.orders.total` gives itself, `shop.orders` and `shop`."""
    parts = split_uid(column)
    return column, make_uid(*parts[:-1]), make_uid(*parts[:1])


class Rulings:
    """The decisions on matches that stand, from a history in the order of its time."""

    def __init__(self, history: Iterable[Decision]) -> None:
        latest = {decision.subject: decision for decision in history if decision.topic == "match"}
        self._held = {subject: d for subject, d in latest.items() if d.verdict != "cleared"}
        self.refusals = [d for d in self._held.values() if d.verdict in RULING_OUT]

    def verdict(self, a: str, b: str) -> Verdict | None:
        """The one on exactly these two uids."""
        held = self._held.get(match_subject(a, b))
        return held.verdict if held else None

    def ruling_out(self, a: str, b: str) -> list[Decision]:
        """The decisions that rule out this pair of columns: none, if it is open or accepted."""
        if not self.refusals or self.verdict(a, b) == "accepted":
            return []
        covering = (self._held.get(match_subject(*ends)) for ends in product(scopes(a), scopes(b)))
        return [d for d in covering if d and d.verdict in RULING_OUT]
