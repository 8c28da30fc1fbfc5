"""Turns a stream of any size into tokens and statements, holding one chunk of it at a time."""

import logging
import re
from typing import TextIO

from ractgraph.errors import RactgraphError
from ractgraph.sources.sql.dialects import Dialect, token_pattern
from ractgraph.sources.sql.tokens import CLOSING, NOTHING, Token

log = logging.getLogger(__name__)

CHUNK = 1 << 20
LOOKAHEAD = 1 << 15  # this much always follows the last token in `Lexer.text`
MAX_DUMP_BYTES = 100 * 10**9
MAX_TOKEN_LENGTH = 250_000_000
MAX_STATEMENT_TOKENS = 5_000_000

_BATCH_END = re.compile(r"(?:[ \t]++\d++)?[ \t;]*+(?:--[^\n]*+)?(?:\r?\n|\Z)")
_NEXT_STATEMENT = re.compile(
    r"(?i)CREATE\s++[A-Z]|(?:ALTER|DROP)\s++TABLE\b|INSERT\s++INTO\b|COMMENT\s++ON\s++[TC]"
    r"|EXEC(?:UTE)?\s++[\w.\[\]]{0,30}?sp_"
)
_STARTERS = frozenset(["CREATE", "ALTER", "DROP", "INSERT", "COMMENT", "EXEC", "EXECUTE"])
# T-SQL needs no semicolons. These words are reserved there, so they name no column.
_TSQL_STARTERS = re.compile(
    r"(?i)(?:INSERT|EXEC|EXECUTE|PRINT|RAISERROR|GRANT|DECLARE|BEGIN|COMMIT|USE|TRUNCATE|WHILE)\b"
    r"|SELECT\b|MERGE\b|FETCH\b"
    r"|IF\b(?!\s++(?:NOT\s++)?EXISTS\s++[^\s(])|SET\s++(?!NULL\b|DEFAULT\b)[\w@]"
    r"|(?:UPDATE|DELETE)\s++(?!(?:CASCADE|SET|NO)\b)"
    r"|(?:ALTER|DROP)\s++(?:INDEX|VIEW|PROC|PROCEDURE|FUNCTION|TRIGGER|SCHEMA|DATABASE|TYPE)\b"
)
_ESCAPE = re.compile(r"(?s)\\(x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|.)|''|\"\"")
_CONTROLS = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "0": "", "Z": "\x1a"}
_PREFIX = re.compile(r"[^'\"$]*+")


def unescape(text: str, quote: str) -> str:
    """Resolve backslash escapes, and doubled quotes of the given kind."""

    def resolve(escape: re.Match[str]) -> str:
        code = escape[1]
        if code is None:
            return quote if escape[0][0] == quote else escape[0]
        if len(code) == 1:
            return _CONTROLS.get(code, code)
        point = int(code[1:], 16)
        return "\ufffd" if 0xD800 <= point <= 0xDFFF else chr(point)

    return _ESCAPE.sub(resolve, text)


def unquote(text: str, backslashes: bool) -> str:
    quote, inner = text[-1], text[1:-1]
    if backslashes and "\\" in inner:
        return unescape(inner, quote)
    return inner.replace(quote * 2, quote)


class Lexer:
    """Readers of bulk data may match `text` from `position` themselves, and move `position`."""

    def __init__(
        self, head: str, stream: TextIO | None, dialect: Dialect, file: str, line: int = 1
    ) -> None:
        self.file = file
        self.dialect = dialect.seeing(head)
        self.text = "\n" + head  # one character of the past stays, to tell a line's start
        self.position = 1
        self.start = 1  # of the last token
        self._gap = 1  # where the space before the last token starts
        self.has_batches = False
        self._stream = stream
        self._read = len(head)
        self._line, self._counted = line, 1
        self.set_delimiter(";")

    def set_delimiter(self, delimiter: str) -> None:
        self.delimiter = delimiter
        self._match = token_pattern(self.dialect, delimiter).match

    def line(self) -> int:
        """The line of the last token."""
        if self.start > self._counted:
            self._line += self.text.count("\n", self._counted, self.start)
            self._counted = self.start
        return self._line

    def line_at(self, position: int) -> int:
        """The line of a place in `text` that is not before the last token."""
        return self.line() + self.text.count("\n", self._counted, position)

    def place(self) -> str:
        return f"{self.file}, line {self.line()}"

    def fill(self) -> bool:
        """Forget what has been read and add a chunk. False at the end of the file."""
        if self._stream is None:
            return False
        waiting = len(self.text) - self.position
        if waiting > MAX_TOKEN_LENGTH:
            raise RactgraphError(
                f"{self.place()}: a value or comment runs past {MAX_TOKEN_LENGTH:,} characters. "
                "Close its quote, or dump the database without that table's rows."
            )
        chunk = self._stream.read(max(CHUNK, waiting))  # doubling keeps rescans linear
        if not chunk:
            self._stream = None
            return False
        self._read += len(chunk)
        check_size(self.file, self._read)
        self.start = self.position
        self.line()
        self.text = self.text[self.position - 1 :] + chunk
        self.position = self.start = self._gap = self._counted = 1
        self.dialect = self.dialect.seeing(chunk)
        self.set_delimiter(self.delimiter)
        return True

    def next(self) -> Token:
        """The next token, or NOTHING. An `end` has the word ";" unless it ends a whole batch."""
        while True:
            found = self._match(self.text, self.position)
            assert found  # any character is at least a symbol
            kind = found.lastgroup
            cut_short = kind == "unclosed" or found.end() + LOOKAHEAD > len(self.text)
            if not (cut_short and self.fill()):
                break
        self._gap, self.position = found.span()
        if kind is None:
            self.start = self._gap = self.position
            return NOTHING
        self.start = found.start(kind)
        text = found[kind]
        if kind == "word" or kind == "symbol":
            word = text.upper()
            if word in ("GO", "/") and self.starts_line() and self._ends_batch():
                self.has_batches = True
                return Token("end", "")
            return Token("end" if word == ";" else kind, text, word)
        if kind == "string":
            return self._string(text)
        if kind == "name":
            return Token(kind, self._unquote(text, text[0] == '"' and self.dialect.backslashes))
        if kind in ("number", "path", "down"):
            return Token(kind, text)
        if kind == "unclosed":
            self._unclosed()
        return Token("end", "", ";" if text == ";" else "")

    def back(self) -> None:
        """Have the last token read again."""
        self.position = self._gap

    def starts_line(self) -> bool:
        return self.text.find("\n", self._gap - 1, self.start) >= 0

    def starts_file(self) -> bool:
        return self._gap == 1 and self._read == len(self.text) - 1

    def at(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Match from the start of the last token."""
        return pattern.match(self.text, self.start)

    def skip_to(self, pattern: re.Pattern[str]) -> None:
        """Move to the start of a short pattern's next match, or to the end of the file."""
        while not (found := pattern.search(self.text, self.position)):
            self.position = max(self.position, len(self.text) - 100)
            if not self.fill():
                self.position = len(self.text)
                return
        self.position = found.start()

    def statement(self) -> list[Token]:
        """The tokens up to the statement's end, whether or not a separator marks it."""
        return self._gather([])[0]

    def group(self) -> Token | None:
        """What follows an opening bracket, or None if the statement ends before it closes."""
        group = Token("group", "", "(", [])
        return group if self._gather([group])[1] else None

    def _gather(self, open_groups: list[Token]) -> tuple[list[Token], bool]:
        one_group = bool(open_groups)
        top: list[Token] = []
        previous = NOTHING
        for _ in range(MAX_STATEMENT_TOKENS):
            token = self.next()
            word = token.word
            if token.kind == "down" and open_groups:  # then it is just a comment
                continue
            if token.kind in ("", "end", "down") or self._starts_statement(
                word, previous, open_groups
            ):
                if token.kind in ("word", "down"):
                    self.back()
                for group in open_groups:
                    group.text = "unclosed"
                return top, False
            if word == ")" and open_groups:
                while open_groups and open_groups.pop().word != "(":
                    pass
                if one_group and not open_groups:
                    return top, True
            elif open_groups and word == CLOSING[open_groups[-1].word]:
                open_groups.pop()
            else:
                siblings = open_groups[-1].items if open_groups else top
                assert isinstance(siblings, list)
                if word in ("(", "[") or (word == "<" and self._opens_type(previous)):
                    token = Token("group", "", word, [])
                    open_groups.append(token)
                siblings.append(token)
            previous = token
        raise RactgraphError(
            f"{self.place()}: a statement runs past {MAX_STATEMENT_TOKENS:,} words. "
            "Check that this file is SQL."
        )

    def _opens_type(self, previous: Token) -> bool:
        if previous.word not in ("ARRAY", "STRUCT", "MAP", "RANGE"):
            return False
        return self.dialect.name in ("bigquery", "snowflake") or self._gap == self.start

    def _starts_statement(self, word: str, previous: Token, open_groups: list[Token]) -> bool:
        if word in _STARTERS and previous.word != "(" and self.at(_NEXT_STATEMENT):
            return True
        may_start = self.dialect.name == "tsql" and not open_groups and previous.word != "AS"
        return may_start and bool(self.at(_TSQL_STARTERS))

    def _ends_batch(self) -> bool:
        return bool(_BATCH_END.match(self.text, self.position))

    def _unclosed(self) -> None:
        log.warning("%s: a quote or comment never closes; the rest is not read", self.place())
        self.position = len(self.text)

    def _unquote(self, text: str, backslashes: bool) -> str:
        return unquote(text, backslashes)

    def _string(self, text: str) -> Token:
        found = _PREFIX.match(text)
        assert found
        prefix, text = found[0].upper().rstrip(), text[found.end() :]
        if text[0] == "$":
            tag = text.index("$", 1) + 1
            return Token("string", text[tag:-tag])
        if prefix.endswith("Q"):
            return Token("string", text[2:-2])
        if prefix in ("X", "_BINARY"):
            return Token("binary", "")
        if self.dialect.name == "bigquery" and len(text) >= 6 and text[:3] == text[0] * 3:
            text = text[2:-2]
        return Token("string", self._unquote(text, self.dialect.backslashes or prefix == "E"))


def check_size(file: str, size: int) -> None:
    if size > MAX_DUMP_BYTES:
        raise RactgraphError(
            f"{file} holds over {MAX_DUMP_BYTES // 10**9} GB of SQL, the most that is read. "
            "Dump the schema without its rows, or give the database's URL."
        )
