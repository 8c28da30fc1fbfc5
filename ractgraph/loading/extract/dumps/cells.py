"""Cuts a dump's rows into cells, and resolves the escapes of each database."""

import re
from functools import cache
from typing import TextIO

from ractgraph.errors import RactgraphError
from ractgraph.sources.sql.dialects import Dialect, quoted
from ractgraph.sources.sql.lexer import Lexer
from ractgraph.sources.sql.sampling import CopyFormat
from ractgraph.sources.sql.tokens import Cursor, Token, split

Cell = str | Cursor  # one plain literal as it is written, or the tokens of anything else

_MYSQL_ESCAPE = re.compile(r"(?s)\\(.)|''|\"\"")
_C_ESCAPE = re.compile(
    r"(?s)\\([0-7]{1,3}|x[0-9A-Fa-f]{1,2}|u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8}|.)|''|\"\""
)
_CONTROLS = {"b": "\b", "n": "\n", "r": "\r", "t": "\t"}
_MYSQL_CODES = _CONTROLS | {"0": "\0", "Z": "\x1a", "%": "\\%", "_": "\\_"}
_C_CODES = _CONTROLS | {"f": "\f", "v": "\v"}
NUMBER = r"-?(?:\d++\.?\d*+|\.\d++)(?:[Ee][-+]?\d{1,3}+)?"


def refusal(place: str, reason: object) -> RactgraphError:
    return RactgraphError(
        f"{place}: {reason}. Restore the dump, and pass that database with --from."
    )


class ExactLexer(Lexer):
    """Keeps what sampling drops: binary strings, NUL, and the escapes of each database."""

    def __init__(
        self, head: str, stream: TextIO | None, dialect: Dialect, file: str, line: int = 1
    ) -> None:
        super().__init__(head, stream, dialect, file, line)
        self.encoding = stream.encoding if stream else "utf-8"

    def _unclosed(self) -> None:
        raise refusal(self.place(), "a quote or comment never closes, so the file may be cut short")

    def _unquote(self, text: str, backslashes: bool) -> str:
        return unquote(text, backslashes, self.dialect.name)

    def _string(self, text: str) -> Token:
        """A prefix that changes the meaning comes along: `X'0A'` is the binary token `X:0A`."""
        prefix, quote, rest = text.partition("'")
        prefix = prefix.upper().rstrip()
        if text[0] == "$" or prefix in ("", "N", "E", "Q", "NQ") or prefix.startswith("_UTF8"):
            return super()._string(text)
        return Token("binary", f"{prefix}:{self._unquote(quote + rest, self.dialect.backslashes)}")


def split_tuple(row: str, dialect: Dialect) -> list[Cell]:
    """`(1,'a',NULL)`, as INSERT lists a row."""
    cells = _plain_literals(dialect.backslashes).findall(row, 1)
    if cells[-1]:
        return cells
    group = ExactLexer(row[1:], None, dialect, "a row").group()
    return [*split(group.items)] if group else []


def split_line(line: str, form: CopyFormat) -> list[str]:
    """A row of COPY. Its fields keep their quotes and escapes."""
    mark = form.separator
    if ('"' if form.is_csv else "\\" + mark) not in line:
        return line.split(mark)
    mark = re.escape(mark)
    field = f'"[^"]*+"|[^"{mark}]++' if form.is_csv else rf"\\.|[^\\{mark}]++"
    return re.findall(rf"((?:{field})*+){mark}", line + form.separator)


def field_value(form: CopyFormat, field: str) -> str | None:
    if field == form.null:
        return None
    if form.is_csv:
        return re.sub(r'"((?:[^"]|"")*+)"', lambda part: part[1].replace('""', '"'), field)
    return _unescape(field, "", "copy") if "\\" in field else field


@cache
def _plain_literals(backslashes: bool) -> re.Pattern[str]:
    """Finds each in turn, and ends with an empty one unless the row holds nothing else."""
    string = quoted("'", backslashes)
    return re.compile(rf"\s*+(?:N(?='))?({string}|{NUMBER}|NULL)\s*+(?:,|\)\Z)|(?s:.+)")


def unquote(text: str, backslashes: bool, dialect: str) -> str:
    quote, inner = text[-1], text[1:-1]
    if backslashes and "\\" in inner:
        return _unescape(inner, quote, dialect)
    return inner.replace(quote * 2, quote)


def _unescape(text: str, quote: str, dialect: str) -> str:
    is_mysql, has_bytes = dialect in ("mysql", ""), False

    def resolve(escape: re.Match[str]) -> str:
        nonlocal has_bytes
        code = escape[1]
        if code is None:
            return quote if escape[0][0] == quote else escape[0]
        if is_mysql or (len(code) == 1 and code not in "01234567"):
            return (_MYSQL_CODES if is_mysql else _C_CODES).get(code, code)
        if code[0] in "uU":
            return code if dialect == "copy" else chr(min(int(code[1:], 16), 0x10FFFF))
        byte = int(code[1:], 16) if code[0] == "x" else int(code, 8) & 0xFF
        has_bytes = True
        return bytes([byte]).decode(errors="surrogateescape")

    text = (_MYSQL_ESCAPE if is_mysql else _C_ESCAPE).sub(resolve, text)
    if has_bytes and not re.search("[\ud800-\udc7f\udd00-\udfff]", text):  # \303\251 is one letter
        return text.encode(errors="surrogateescape").decode(errors="surrogateescape")
    return text
