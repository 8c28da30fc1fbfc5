"""Tokens, with what stands in brackets folded into one, and a cursor for reading them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

CLOSING = {"(": ")", "[": "]", "<": ">"}
_MAX_SHOWN_DEPTH = 20
_NAME_PART = re.compile(r'\[([^\]]*+)\]|"([^"]*+)"|`([^`]*+)`|([^.]++)')
_PLACEHOLDER = re.compile(r"[@&:{%]|\$[({]")


class Unreadable(Exception):
    """A statement lacks a part that it needs. The message says which, and quotes no value."""


@dataclass(slots=True)
class Token:
    # word, name (a quoted one), string, binary, number, symbol, path, group, end (of a statement),
    # down (where a migration's undo section starts), or "" past the last
    kind: str
    text: str  # without quotes or escapes
    word: str = ""  # a word in upper case, a symbol, or a group's opening bracket
    items: "Sequence[Token]" = ()

    @property
    def is_name(self) -> bool:
        return self.kind in ("word", "name")


NOTHING = Token("", "")


class Name(NamedTuple):
    name: str
    namespace: str | None = None
    database: str | None = None
    quoted: bool = False

    def __str__(self) -> str:
        return f"{self.namespace}.{self.name}" if self.namespace else self.name


def qualified(parts: list[str], quoted: bool = False) -> Name:
    """A name from its dotted parts. A template's placeholder names no namespace."""
    outer = [None if not part or _PLACEHOLDER.match(part) else part for part in parts[:-1]]
    database, namespace = [None, None, *outer][-2:]
    return Name(parts[-1], namespace, database, quoted)


def name_parts(text: str) -> list[str]:
    """Of a name that stands inside a string: `[dbo].pots` gives dbo and pots."""
    return ["".join(part) for part in _NAME_PART.findall(text)]


class Cursor:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens
        self.position = 0

    def __bool__(self) -> bool:
        return self.position < len(self.tokens)

    def peek(self, ahead: int = 0) -> Token:
        position = self.position + ahead
        return self.tokens[position] if position < len(self.tokens) else NOTHING

    def take(self) -> Token:
        token = self.peek()
        self.position += 1
        return token

    def rest(self) -> list[Token]:
        return list(self.tokens[self.position :])

    def accept(self, *words: str) -> bool:
        """Step over these words, if they all come next."""
        for ahead, word in enumerate(words):
            if self.peek(ahead).word != word:
                return False
        self.position += len(words)
        return True

    def skip(self, *words: str) -> None:
        """Step over any run of these words."""
        while self.peek().word in words:
            self.position += 1

    def seek(self, *words: str) -> bool:
        """Step past the next place where these words stand, or else stay."""
        start = self.position
        while self:
            if self.accept(*words):
                return True
            self.position += 1
        self.position = start
        return False

    def condition(self) -> bool:
        """Step over IF EXISTS or IF NOT EXISTS."""
        return self.accept("IF", "EXISTS") or self.accept("IF", "NOT", "EXISTS")

    def identifier(self) -> str:
        token = self.take()
        if token.kind not in ("word", "name", "string", "number") or not token.text:
            raise Unreadable("a name is missing")
        return token.text

    def parts(self) -> list[str]:
        parts = [":" + self.identifier() if self.accept(":") else self.identifier()]
        while self.peek().word == "-" and self.peek(1).kind in ("word", "number"):
            parts[0] += self.take().text + self.take().text  # a BigQuery project
            if parts[0].endswith("."):  # read as a number's decimal point
                parts[0:] = [parts[0][:-1], self.identifier()]
        while self.accept("."):
            parts.append("" if self.peek().word == "." else self.identifier())
        return parts

    def name(self, dotted: bool = False) -> Name:
        """`dotted`: one pair of quotes may hold all the parts, as in BigQuery."""
        is_call = len(self.peek(1).items) <= 2 and not Cursor(self.peek(1).items).peek().is_name
        if is_call and self.accept("IDENTIFIER", "("):  # a table may be called so, too
            return self._computed_name()
        parts = self.parts()
        quoted = self.tokens[self.position - 1].kind == "name"
        return qualified(".".join(parts).split(".") if dotted else parts, quoted)

    def _computed_name(self) -> Name:
        """Snowflake's IDENTIFIER('sales.orders')."""
        inner = self.tokens[self.position - 1].items
        if [token.kind for token in inner] != ["string"]:
            raise Unreadable("its name is put together at run time")
        return qualified([part.strip('"') for part in inner[0].text.split(".")])

    def text(self) -> str | None:
        """The string that comes next, with those that continue it."""
        pieces: list[str] = []
        while self.peek().kind == "string" or (not pieces and self.peek().kind == "name"):
            pieces.append(self.take().text)
            if self.peek(1).kind == "string":
                self.skip("+", "||")
        return "".join(pieces) or None


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def split(tokens: Sequence[Token], *separators: str) -> list[Cursor]:
    """The parts between commas, or between the given separators, without the empty ones."""
    separators = separators or (",",)
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.word in separators:
            parts.append([])
        else:
            parts[-1].append(token)
    return [Cursor(part) for part in parts if part]


def spell(tokens: Sequence[Token], depth: int = 0) -> str:
    """Tokens as text, spaced in one way whatever the script did: `numeric(9,2)`."""
    pieces = []
    previous = NOTHING
    for token in tokens:
        if previous.kind not in ("", "symbol") and token.kind not in ("symbol", "group"):
            pieces.append(" ")
        if token.kind == "group":
            inner = spell(token.items, depth + 1) if depth < _MAX_SHOWN_DEPTH else ""
            pieces.append(token.word + inner + CLOSING[token.word])
        elif token.kind == "string":
            pieces.append("'" + token.text.replace("'", "''") + "'")
        else:
            pieces.append(token.text)
        previous = token
    return "".join(pieces)
