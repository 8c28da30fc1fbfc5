"""The errors that a user can act on."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class RactgraphError(Exception):
    """A mistake or a fault outside the program, in one line: the cause, then the remedy.

    Where a command mends it, `problem` is the line without that `command`, for a page or a
    program that offers the remedy in its own way.
    """

    def __init__(self, problem: str, command: str | None = None) -> None:
        super().__init__(f"{problem} Run: {command}" if command else problem)
        self.problem, self.command = problem, command


class ConfirmationNeeded(RactgraphError):
    """The change drops decided columns or replaces a schema's origin, and nobody has agreed."""

    def __init__(self, consequence: str) -> None:
        super().__init__(f"{consequence} Nothing was changed; add --yes (yes=True) to go on.")
        self.consequence = consequence


@contextmanager
def at(where: str) -> Iterator[None]:
    """Begin any error with a place, such as a file's line."""
    try:
        yield
    except RactgraphError as error:
        raise RactgraphError(f"{where}: {error.problem}", error.command) from None


def invalid(error: "ValidationError") -> RactgraphError:
    """Names the setting but not its value, which may be a password."""
    fault = error.errors()[0]
    setting = ".".join(map(str, fault["loc"]))
    return RactgraphError(f"The setting {setting} is not valid: {fault['msg'].lower()}.")


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing where no known name is close."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    close = get_close_matches(name.casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[close[0]]}?" if close else ""
