"""Commands as a person would type them into a POSIX shell."""

import shlex
from collections.abc import Iterable
from typing import NamedTuple

from ractgraph.model.answers import DEFAULT_DIALECT
from ractgraph.model.schema import make_uid
from ractgraph.transform.index import TableRef


class Scope(NamedTuple):
    """What a `map` command is about, apart from its target."""

    source: str
    origin: TableRef | None = None  # only where several tables give rows

    def map(self, uid: str, *answer: str) -> str:
        origin = ("--from", make_uid(*self.origin.parts)) if self.origin else ()
        return command("map", uid, "--source", self.source, *origin, *answer)


def command(*words: str) -> str:
    """SQL is full of single quotes, and reads better in double ones where those are safe."""
    quoted = (
        f'"{w}"' if "'" in w and not set(w) & set('"$`\\!') else shlex.quote(w) for w in words
    )
    return " ".join(("ractgraph", *quoted))


def repeated(flag: str, values: Iterable[str]) -> list[str]:
    return [word for value in values for word in (flag, value)]


def dialect_flags(dialect: str) -> list[str]:
    return ["--dialect", dialect] * (dialect != DEFAULT_DIALECT)


def listed(words: list[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, (", ".join(words[:-1]), words[-1])))
