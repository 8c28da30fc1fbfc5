"""A dump's literals as its database would hold them. What isn't certain raises Unknown."""

import re
import struct
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal

from ractgraph.loading.extract.dumps.cells import NUMBER, Cell, unquote
from ractgraph.loading.extract.typed import declared_type
from ractgraph.model.schema import Column
from ractgraph.model.types import NUMBERS, read_type
from ractgraph.sources.rows import Numeral
from ractgraph.sources.spelling import date_readings, number_readings
from ractgraph.sources.sql.dialects import Dialect
from ractgraph.sources.sql.tokens import Cursor, Token, spell, split
from ractgraph.sources.sql.values import iso_date

Value = str | bytes | None
_BYTEA_ESCAPE = re.compile(rb"\\(\\|[0-3][0-7]{2})")
_CODE_POINT = re.compile(r"(?i)\\(\\|u?[0-9a-f]{4}|\+[0-9a-f]{6})")
_NOT_TEXT = re.compile("[\ud800-\udfff]")
_IS_NUMBER = re.compile(NUMBER).fullmatch
_STANDARD_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_ESCAPES_NOTHING = re.compile(r"(?i)NO_BACKSLASH_ESCAPES|BEGIN TRANSACTION;")  # SQLite takes `
_NOT_MYSQL = re.compile(r'(?i)TABLE (?:IF (?:NOT )?EXISTS )?["\[]|BEGIN TRANSACTION;')
_PADDED = re.compile(r"(?i)(?:n?char|character|bpchar)(?:\(\d+\))?")
_TYPED = ("DATE", "TIME", "TIMESTAMP", "TIMESTAMPTZ", "UUID", "JSON", "JSONB", "INTERVAL")
_EXACT = Context(prec=2000, rounding=ROUND_HALF_UP)


class Unknown(Exception):
    """Only running the dump would tell. The message says why, and quotes no value."""


class Literals:
    """Those of one file, which sets its modes in `head`."""

    def __init__(self, dialect: Dialect, encoding: str, head: str) -> None:
        self.dialect, self.encoding = dialect, encoding
        if dialect.backslashes:
            self._doubts_escapes = bool(_ESCAPES_NOTHING.search(head))
        else:
            self._doubts_escapes = not dialect.name and not _NOT_MYSQL.search(head)
        order = re.search(r"(?i)SET DATEFORMAT '?(dmy|mdy)", head)
        self._date_order = ("dmy", "mdy").index(order[1].lower()) if order else None

    def value(self, cell: Cell) -> Value:
        if not isinstance(cell, str):
            value = self._expression(Cursor(cell.tokens))
        elif cell[-1] == "'":
            value = unquote(cell, self.dialect.backslashes, self.dialect.name)
        else:
            return None if cell == "NULL" else Numeral(cell)
        if self._doubts_escapes and isinstance(value, str) and type(value) is not Numeral:
            is_hidden = self.dialect.backslashes and not isinstance(cell, str)
            if is_hidden or "\\" in (cell if isinstance(cell, str) else value):
                raise Unknown("may have a backslash, and whether that escapes isn't clear")
        return None if value == "" and self.dialect.name == "oracle" else value

    def holder(self, column: Column) -> Callable[[str | bytes], str | bytes]:
        """What becomes of a literal in this column: `1.239` in DECIMAL(5,2) is 1.24."""
        type_, name = declared_type(column), self.dialect.name
        family = type_.family if type_.certain and name != "sqlite" else None
        is_bits = name == "mysql" and column.type.lower().startswith("bit")
        rounds = column.dialect == name != "" and (name, family) != ("tsql", "integer")
        scale = type_.scale if rounds else float("inf")
        is_padded = name in ("mysql", "postgres") and _PADDED.fullmatch(column.type)
        is_money = name == "postgres" and column.type.lower() == "money"

        def text(value: str | bytes) -> str | bytes:
            if isinstance(value, bytes):
                if name not in ("mysql", "sqlite", "") or family not in (None, "text"):
                    raise Unknown("is binary, and its column isn't")
                return value
            if type(value) is Numeral and family == "text":
                if type_.members or "e" in value.lower():
                    raise Unknown("is a number in a column of text")
                return format(Decimal(value), "f")
            if not value.isascii() and _NOT_TEXT.search(value):
                raise Unknown(f"isn't text in {self.encoding}")
            return value.rstrip(" ") if is_padded else value

        def binary(value: str | bytes) -> bytes:
            if isinstance(value, bytes):
                return value
            if name == "postgres" and value.startswith("\\x"):
                return bytes.fromhex(value[2:])
            if name == "postgres":
                return _BYTEA_ESCAPE.sub(_byte, value.encode())
            if name not in ("mysql", "sqlite", "") or type(value) is Numeral:
                raise Unknown("isn't binary, and its column is")
            return value.encode(self.encoding, "surrogateescape")

        def bits(value: str | bytes) -> str:
            return value if type(value) is Numeral else str(int.from_bytes(binary(value)))

        def number(value: str | bytes) -> str | bytes:
            if isinstance(value, bytes):
                return text(value)
            if value.isdigit() and value[0] != "0" and family != "float":
                return value
            if is_money and "$" in value:
                value = number_readings(value.replace("$", ""))[0] or value
            if not _IS_NUMBER(value):
                return text(value)
            if family == "float":
                return _single(float(value)) if type_.width == 6 and len(value) > 7 else value
            amount = Decimal(value)
            if len((plain := format(amount, "f")).partition(".")[2]) <= scale:
                return plain
            return format(_EXACT.quantize(amount, Decimal(10) ** -int(scale)), "f")

        def moment(value: str | bytes) -> str | bytes:
            if isinstance(value, bytes) or _STANDARD_DAY.match(value):
                return text(value)
            order = 0 if value[:4].isdigit() else self._date_order  # 2021/1/1 is clear
            return (order is not None and date_readings(value)[order]) or text(value)

        if type_.opaque and (family, name) != ("spatial", "postgres"):
            return binary
        if is_bits or family in NUMBERS:
            return bits if is_bits else number
        return moment if family in ("date", "timestamp") else text

    def _expression(self, cursor: Cursor, depth: int = 0) -> Value:
        joins = {"tsql": "+", "mysql": ","}.get(self.dialect.name, "||")  # MySQL's || is OR
        pieces = [self._term(term, depth) for term in split(cursor.rest(), joins)]
        return pieces[0] if len(pieces) == 1 else _joined(pieces)

    def _term(self, cursor: Cursor, depth: int) -> Value:
        name, token = self.dialect.name, cursor.take()
        signs = ("-", "+", "$") if name == "tsql" else ("-", "+")
        value: Value
        if depth > 10:
            raise Unknown("is computed")
        if token.word in signs and cursor.peek().kind == "number":
            value = Numeral(token.text.strip("+$") + cursor.take().text)
        elif token.kind == "number":
            value = Numeral(token.text)
        elif token.kind == "string" or (token.kind == "name" and name == "mysql"):
            value = token.text
        elif token.word in _TYPED and cursor.peek().kind == "string":
            value = _cast(cursor.take().text, token.word, name)
        elif token.kind == "binary" or token.word[:2] in ("0X", "0B"):
            value = self._prefixed(token)
        elif token.word == "_BINARY":
            value = self._term(cursor, depth + 1)
        elif token.word in ("TRUE", "FALSE"):
            is_number = name in ("mysql", "sqlite")
            value = Numeral(int(token.word == "TRUE")) if is_number else token.word.lower()
        elif token.word == "NULL":
            value = None
        elif token.word == "(":
            value = self._expression(Cursor(token.items), depth + 1)
        elif cursor.peek().word == "(":
            value = self._call(token.word, cursor.take(), depth + 1)
        else:
            raise Unknown("is computed")
        if cursor.accept("::"):
            for type_ in split(cursor.rest(), "::"):
                if any(t.kind in ("symbol", "string") and t.word != "." for t in type_.tokens):
                    raise Unknown("is computed")
                value = _cast(value, spell(type_.tokens), name)
        elif cursor:
            raise Unknown("is computed")
        return value

    def _prefixed(self, token: Token) -> Value:
        name = self.dialect.name
        prefix, _, text = token.text.partition(":")
        if token.kind == "word":
            prefix, text = token.word[1], token.word[2:]
        if prefix == "B":
            return text if name == "postgres" else Numeral(int(text or "0", 2))
        if prefix == "X" and name == "sqlite" and token.kind == "word":
            return Numeral(int(text, 16))
        if prefix == "X" and name != "postgres":
            return bytes.fromhex("0" * (len(text) % 2) + text)
        if prefix == "_BINARY":
            return text.encode(self.encoding, "surrogateescape")
        if prefix == "U&":
            return _unistr(text)
        raise Unknown("is a kind of string that isn't read")

    def _call(self, function: str, group: Token, depth: int) -> Value:
        """The functions that dump tools wrap their values in."""
        if function == "CAST" and len(parts := split(group.items, "AS")) == 2:
            value = self._expression(parts[0], depth)
            return _cast(value, spell(parts[1].tokens), self.dialect.name)
        match function, [self._expression(part, depth) for part in split(group.items)]:
            case "CHR" | "CHAR" | "NCHAR", [Numeral() as code] if 0 <= int(code) < 128:
                return chr(int(code))
            case "CONCAT", pieces:
                return _joined(pieces)
            case "REPLACE", [str(text), str(old), str(new)] if old:
                return text.replace(old, new)
            case "UNISTR", [str(text)]:
                return _unistr(text)
            case ("UNHEX" | "HEXTORAW", [str(text)]) | ("DECODE", [str(text), "hex"]):
                return bytes.fromhex(text)
            case "TO_DATE" | "TO_TIMESTAMP", [str(text), str(form)] if day := iso_date(text, form):
                is_rounded = re.search(r"[.,]\d{6}0*[1-9]", text)
                if re.match("(?i)(?=.*DD)(?=.*M[MO]).*(?:YYYY|RR)", form) and not is_rounded:
                    return day
        raise Unknown("is computed")


def _unistr(text: str) -> str:
    def resolve(code: re.Match[str]) -> str:
        return "\\" if code[1] == "\\" else chr(int(code[1].lstrip("u+"), 16))

    return _CODE_POINT.sub(resolve, text).encode("utf-16", "surrogatepass").decode("utf-16")


def _byte(escape: re.Match[bytes]) -> bytes:
    return b"\\" if escape[1] == b"\\" else bytes([int(escape[1], 8)])


def _single(number: float) -> str:
    """The fewest digits that give the same float of 32 bits."""
    held = struct.pack("f", number)
    texts = (f"{struct.unpack('f', held)[0]:.{digits}g}" for digits in range(6, 10))
    return next(text for text in texts if struct.pack("f", float(text)) == held)


def _joined(pieces: list[Value]) -> str:
    if not pieces or any(type(piece) is not str for piece in pieces):
        raise Unknown("is computed")
    return "".join(map(str, pieces))


def _cast(value: Value, declared: str, dialect: str) -> Value:
    """Only a cast that leaves the value as it is, as those of dump tools do."""
    type_ = read_type(declared, dialect)
    if isinstance(value, bytes):
        keeps = type_.opaque
    elif value is None or type_.family == "text":
        keeps = value is None or len(value) <= type_.width
    elif type_.exact or type_.family in ("timestamp", "time"):
        fraction = re.search(r"\.(\d*[1-9])", value)
        keeps = not fraction or len(fraction[1]) < type_.scale + 1
    elif type_.family is None:  # an enum or a domain, but not MySQL's SIGNED
        keeps = dialect == "postgres"
    else:
        keeps = type_.family != "date" or ":" not in value
    if not keeps or (dialect == "sqlite" and value is not None):
        raise Unknown("is computed")
    return Numeral(value) if type_.exact and isinstance(value, str) and _IS_NUMBER(value) else value
