"""The errors that a user can act on."""

from collections.abc import Iterable
from difflib import get_close_matches


class RactgraphError(Exception):
    """A mistake or a fault outside the program. The message is one line: cause, then remedy."""


class ConfirmationNeeded(RactgraphError):
    """The change would take columns with decisions out of the graph, and nobody has agreed."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing where no known name is close."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    close = get_close_matches(name.casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[close[0]]}?" if close else ""
