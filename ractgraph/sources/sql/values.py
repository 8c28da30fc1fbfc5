"""Reads the values of one sampled row."""

import csv
import re
from collections.abc import Callable
from datetime import datetime
from functools import cache
from types import EllipsisType

from ractgraph.sources.draft import MAX_VALUE_LENGTH
from ractgraph.sources.sql.dialects import Dialect, quoted
from ractgraph.sources.sql.lexer import Lexer, unescape, unquote
from ractgraph.sources.sql.tokens import Cursor, Token, split

# None is NULL. `...` stands for a value with no text: a binary one, or one that is computed.
Value = str | EllipsisType | None
Values = list[Value]
Parser = Callable[[str], Values]

_MAX_DEPTH = 10
_WORDS: dict[str, Value] = {"NULL": None, "TRUE": "true", "FALSE": "false"}
_WRAPPERS = re.compile(r"(?:TRY_|SAFE_)?CAST|(?:TO|PARSE)_\w+|DATE|DATETIME|TIMESTAMP|TIME|JSON")
_DATE_FIELDS = {
    "YYYY": "%Y", "RRRR": "%Y", "YY": "%y", "RR": "%y", "MONTH": "%B", "MON": "%b", "MM": "%m",
    "DD": "%d", "HH24": "%H", "HH12": "%I", "HH": "%I", "MI": "%M", "SS": "%S", "AM": "%p",
    "PM": "%p", "XFF": ".%f", "FF": "%f",
}  # fmt: skip
_DATE_FIELD = re.compile(f"({'|'.join(_DATE_FIELDS)})\\d?")
_NANOSECONDS = re.compile(r"(?<=[.,]\d{6})\d{1,3}\b")
_CODE_POINT = re.compile(r"\\u?(?![Dd][89A-Fa-f])([0-9A-Fa-f]{4})")


def parse_tuple(dialect: Dialect, row: str) -> Values:
    """`(1,'a',NULL)`, as INSERT lists a row."""
    values: Values = []
    for string, number, word, other in _literals(dialect.backslashes).findall(row, 1):
        if other:
            group = Lexer(row[1:], None, dialect, "a row").group()
            return read_values(split(group.items)) if group else []
        if string:
            values.append(unquote(string, dialect.backslashes)[:MAX_VALUE_LENGTH])
        else:
            values.append(number[:MAX_VALUE_LENGTH] or _WORDS.get(word.upper(), ...))
    return values


def read_values(expressions: list[Cursor]) -> Values:
    values = [_expression(part, 0) for part in expressions]
    return [value[:MAX_VALUE_LENGTH] if isinstance(value, str) else value for value in values]


def parse_line(separator: str, null: str, line: str) -> Values:
    """A line of COPY's text format."""
    fields = line.split(separator)
    if "\\" not in line and null == r"\N" and len(line) <= MAX_VALUE_LENGTH:
        return list(fields)
    return [None if text == null else unescape(text[:MAX_VALUE_LENGTH], "") for text in fields]


def parse_csv_line(separator: str, null: str, line: str) -> Values:
    try:
        fields = next(csv.reader([line], delimiter=separator), [])
    except (csv.Error, ValueError):
        return []
    return [None if text == null else text[:MAX_VALUE_LENGTH] for text in fields]


@cache
def _literals(backslashes: bool) -> re.Pattern[str]:
    string = quoted("'", backslashes)
    number = r"-?(?:\d++\.?\d*+|\.\d++)(?:[Ee][-+]?\d++)?"
    return re.compile(rf"\s*+(?:N?({string})|({number})|(\w++))\s*+[,)]|((?s:.+))")


def _expression(cursor: Cursor, depth: int) -> Value:
    if depth > _MAX_DEPTH:
        return ...
    if cursor.peek().word == "$":  # T-SQL money
        cursor.take()
    if cursor.peek().word in ("-", "+") and cursor.peek(1).kind == "number":
        sign = cursor.take().text.strip("+")
        return _join([sign, _term(cursor, depth)])
    terms = split(cursor.rest(), "||", "+")
    pieces = [_term(term, depth) for term in terms]
    if len(pieces) == 1:
        return pieces[0]
    if not pieces or any(term.tokens[0].kind == "number" for term in terms):
        return ...
    return _join(pieces)


def _term(cursor: Cursor, depth: int) -> Value:
    if cursor.peek().kind == "word" and cursor.peek(1).kind == "string":  # DATE '2020-01-31'
        cursor.take()
    token = cursor.peek()
    value: Value
    if token.kind in ("string", "name"):
        value = cursor.text() or ""
    elif cursor.take().kind == "number":
        value = token.text
    elif token.word == "(":
        value = _expression(Cursor(token.items), depth + 1)
    elif token.word.startswith("$") and token.text[1:].isdigit():
        value = token.text[1:]
    elif cursor.peek().word == "(":
        value = _call(token.word, cursor.take(), depth + 1)
    else:
        value = _WORDS.get(token.word, ...)
    return value if not cursor or cursor.peek().word in ("::", "AS", "COLLATE") else ...


def _call(function: str, group: Token, depth: int) -> Value:
    """The functions that dump tools wrap their values in."""
    arguments = [_expression(part, depth) for part in split(group.items)]
    match function, arguments:
        case "CHR" | "CHAR" | "NCHAR", [str(code)] if code.isdecimal() and len(code) < 5:
            return chr(int(code))
        case "CONCAT", _:
            return _join(arguments)
        case "REPLACE", [str(text), str(old), str(new)] if old and len(new) <= len(old):
            return text.replace(old, new)
        case "UNISTR", [str(text)]:
            return _CODE_POINT.sub(lambda code: chr(int(code[1], 16)), text)
        case "TO_DATE" | "TO_TIMESTAMP", [str(text), str(form), *_]:
            return iso_date(text, form) or text
        case "CONVERT", [EllipsisType(), value, *_]:
            return value
        case _, [value, *_] if _WRAPPERS.fullmatch(function) and "BLOB" not in function:
            return value
    return ...


def _join(pieces: Values) -> Value:
    texts = [piece for piece in pieces if isinstance(piece, str)]
    return "".join(texts) if len(texts) == len(pieces) else ...


def iso_date(text: str, form: str) -> str | None:
    """Only the script knows whether 01/02/03 starts with the day, so settle it here."""
    form = _DATE_FIELD.sub(lambda field: _DATE_FIELDS[field[1]], form[:60].upper())
    try:
        moment = datetime.strptime(_NANOSECONDS.sub("", text), form)
    except (ValueError, re.error):
        return None
    if "%y" in form and moment.year >= 2050:  # Oracle's two-digit years turn at 50
        moment = moment.replace(year=moment.year - 100)
    return moment.isoformat(" ").removesuffix(" 00:00:00")
