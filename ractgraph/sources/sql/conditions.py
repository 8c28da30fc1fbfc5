"""The conditions of CHECK constraints, spelled in one way whatever a script or a server did."""

from collections.abc import Container, Iterator, Sequence
from itertools import pairwise

from ractgraph.sources.sql.tokens import CLOSING, NOTHING, Token, Unreadable, words

MAX_LENGTH = 50_000  # characters of one condition
_MAX_DEPTH = 100
_RESERVED = words(
    "AND OR NOT IS IN LIKE ILIKE GLOB REGEXP RLIKE SIMILAR BETWEEN CASE WHEN THEN ELSE FROM TO FOR "
    "DISTINCT BOTH LEADING TRAILING"
)
_BEFORE_OPERAND = _RESERVED | words("DIV MOD XOR BINARY INTERVAL ZONE")
_NO_COLUMNS = _RESERVED | words("NULL TRUE FALSE ARRAY CURRENT_DATE CURRENT_TIMESTAMP")
_BACKTICKS = ("mysql", "bigquery", "databricks")


class Condition:
    """Tokens, of which some may be `names` of columns. Types, functions and keywords are not."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        while len(tokens) == 1 and tokens[0].word == "(":
            tokens = tokens[0].items
        self._tokens = list(_flat(tokens))
        if not 0 < sum(len(token.text) + 1 for token in self._tokens) <= MAX_LENGTH:
            raise Unreadable(f"it is empty, or has over {MAX_LENGTH:,} characters")
        self._places = list(_operands(self._tokens))
        self.names = [self._tokens[place].text for place in self._places]

    def text(self, names: list[str], dialect: str, columns: Container[str]) -> str:
        """With these `names` in place of its own. `columns` are the table's, case-folded."""
        tokens = list(self._tokens)
        for place, name in zip(self._places, names, strict=True):
            is_stray = tokens[place].kind == "name" and name.casefold() not in columns
            if name != tokens[place].text:
                tokens[place] = Token("name", name)
            elif is_stray and dialect in ("mysql", "sqlite", ""):  # they take "this" for a string
                tokens[place] = Token("string", name)
        return "".join(
            " " * _is_spaced(previous, token) + _spelled(token, dialect)
            for previous, token in pairwise([NOTHING, *tokens])
        )

    def text_for(self, column: str, dialect: str) -> str:
        """A domain's condition, as that of one of its columns."""
        names = [column if name.upper() == "VALUE" else name for name in self.names]
        return self.text(names, dialect, {"value"})


def _flat(tokens: Sequence[Token], depth: int = 0) -> Iterator[Token]:
    for token in tokens:
        if token.kind != "group":
            if token.kind == "binary":  # whose bytes the lexer doesn't keep
                raise Unreadable("it holds a binary value")
            yield token
        elif depth > _MAX_DEPTH or token.word == "<" or token.text == "unclosed":
            raise Unreadable("its brackets can't be followed")
        else:
            yield Token("open", token.word, token.word)
            yield from _flat(token.items, depth + 1)
            yield Token("close", CLOSING[token.word])


def _operands(tokens: list[Token]) -> Iterator[int]:
    """Of `date::date > DATE '2020-01-01'`, only the first word."""
    is_due = True
    for place, (token, following) in enumerate(pairwise([*tokens, NOTHING])):
        if "." in (token.word, following.word):
            continue
        leads = following.word == "(" or following.kind == "string"
        is_unit = following.word == "FROM" and tokens[max(place - 2, 0)].word == "EXTRACT"
        if is_due and token.is_name and not (token.word in _NO_COLUMNS or leads or is_unit):
            yield place
        is_operator = token.kind in ("symbol", "open") and token.word != "::"
        is_due = is_operator or token.word in _BEFORE_OPERAND


def _is_spaced(previous: Token, token: Token) -> bool:
    if previous.kind in ("", "open") or token.kind == "close" or token.word == ",":
        return False
    if {previous.word, token.word} & {".", "::"}:
        return False
    if previous.kind == token.kind == "symbol":  # `>=` is two tokens, and `- -1` no comment
        return previous.word == "," or token.word in ("-", "+")
    is_call = token.kind == "open" and previous.is_name and previous.word not in _RESERVED
    return not is_call


def _spelled(token: Token, dialect: str) -> str:
    if token.kind not in ("string", "name"):
        return token.text
    mark = "'" if token.kind == "string" else "`" if dialect in _BACKTICKS else '"'
    escapes = token.kind == "string" and dialect in (*_BACKTICKS, "snowflake")
    text = token.text.replace("\\", "\\\\") if escapes else token.text
    return mark + text.replace(mark, mark * 2) + mark
