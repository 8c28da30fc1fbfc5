"""Which texts the target takes for equal, and which characters it can store."""

import codecs
import string
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from ractgraph.loading.examine.catalog import Ask
from ractgraph.loading.examine.definition import Field
from ractgraph.loading.stage import Stage

Fold = Callable[[str], str]  # to SQL that is the same for just those texts that are equal

# Lower case comes first, so that a letter stands for its capital.
_PRINTABLE = " " + string.digits + string.ascii_letters + string.punctuation
_PLANE = "".join(chr(code) for code in range(0x10000) if not 0xD800 <= code < 0xE000)
_UNICODE = ("utf8mb4", "utf16", "utf16le", "utf32", "gb18030", "binary")
_AT_ONCE = 500  # characters whose weights one query asks for


def is_ascii(sql: str) -> str:
    return f"strlen({sql}) = length({sql})"


def ascii_case(sql: str, change: str = "lower") -> str:
    letters = [string.ascii_uppercase, string.ascii_lowercase][:: 1 if change == "lower" else -1]
    slowly = f"translate({sql}, '{letters[0]}', '{letters[1]}')"
    return f"CASE WHEN {is_ascii(sql)} THEN {change}({sql}) ELSE {slowly} END"


class Texts:
    def __init__(
        self, stage: Stage, asking: Callable[[], AbstractContextManager[Ask]] | None
    ) -> None:
        self.stage, self._asking = stage, asking
        self._repertoires: dict[str, str | None] = {}

    def fold(
        self, field: Field, sources: Sequence[str], collation: str | None = None, pad: bool = True
    ) -> Fold:
        """`sources` are queries that give all the texts that will be compared."""
        collation = collation or field.collation or ""
        change: Fold
        if field.type.family != "text" and field.dialect != "sqlite":
            return str
        if field.is_a(r"(?:\w+\.)?citext"):
            return ascii_case if collation == "c" else "lower({})".format
        if field.dialect == "sqlite" and collation in ("nocase", "rtrim"):
            change = ascii_case if collation == "nocase" else "rtrim({}, ' ')".format
            return lambda sql: change(f"CAST({sql} AS VARCHAR)")
        if field.dialect != "mysql":
            return str
        if self._asking and field.charset:
            same, pads = self._ask_equals(field.charset, collation, sources)
            change = _replacing(same)
        else:  # near enough to the usual collations
            exact, pads = collation.endswith(("_bin", "_cs")), "nopad" not in collation
            change = str if exact else "lower(strip_accents({}))".format
        return (lambda sql: f"rtrim({change(sql)}, ' ')") if pads and pad else change

    def repertoire(self, field: Field) -> str | None:
        """A pattern for the texts that its character set holds, unless that is all of them."""
        charset = field.charset or "utf8mb4"
        if charset in _UNICODE or (field.dialect != "mysql" and charset in ("utf8", "sql_ascii")):
            return None
        if charset not in self._repertoires:
            self._repertoires[charset] = _pattern(self._round_trip(charset, field.dialect))
        return self._repertoires[charset]

    def _round_trip(self, charset: str, dialect: str) -> str:
        if self._asking and dialect == "mysql":
            with self._asking() as ask:
                sql = f"SELECT CONVERT({_in_charset(_PLANE, charset)} USING utf8mb4)"
                return str(ask(sql)[0][0])
        try:
            name = "cp1252" if (dialect, charset) == ("mysql", "latin1") else charset
            codec = codecs.lookup(name.replace("win", "cp")).name
        except LookupError:
            return _PLANE
        return _PLANE.encode(codec, "ignore").decode(codec, "ignore")

    def _ask_equals(
        self, charset: str, collation: str, sources: Sequence[str]
    ) -> tuple[dict[str, str], bool]:
        """What stands for each character that occurs, and whether blanks at the end are ignored."""
        assert self._asking
        texts = " UNION ALL ".join(f"({source})" for source in sources)
        rare = self.stage.rows(f"""
            SELECT DISTINCT unnest(string_split(regexp_replace(t, '[ -~]+', '', 'g'), ''))
            FROM ({texts}) texts(t) WHERE NOT regexp_full_match(t, '[ -~]*') ORDER BY 1""")
        characters = [*_PRINTABLE, *(character for (character,) in rare)]
        collated = [f"{_in_charset(text, charset)} COLLATE `{collation}`" for text in characters]
        weights: list[bytes] = []
        with self._asking() as ask:
            for start in range(0, len(collated), _AT_ONCE):
                some = ", ".join(f"WEIGHT_STRING({c})" for c in collated[start : start + _AT_ONCE])
                weights += ask(f"SELECT {some}")[0]
            pads = ask(f"SELECT {collated[0]} = ''")[0][0]
        return stand_ins(dict(zip(characters, weights, strict=True))), bool(pads)


def stand_ins(weights: dict[str, bytes]) -> dict[str, str]:
    """For each character that equals an earlier one, several others, or none at all.

    >>> stand_ins({"a": b"1", "s": b"2", "A": b"1", "ß": b"22", "¨": b"", "好": b"34"})
    {'A': 'a', 'ß': 'ss', '¨': ''}
    """
    first = {weight: character for character, weight in reversed(weights.items())}
    size, found = len(weights["a"]), {}
    for character, weight in weights.items():
        units = [first.get(weight[at : at + size]) for at in range(0, len(weight), size)]
        same = first[weight] if None in units else "".join(map(str, units))
        if same != character and character != " ":
            found[character] = same
    return found


def _replacing(same: dict[str, str]) -> Fold:
    printable = {old: new for old, new in same.items() if old in _PRINTABLE}
    lowers = printable == {letter: letter.lower() for letter in string.ascii_uppercase}
    single = sorted((old for old in same if len(same[old]) < 2), key=lambda old: not same[old])
    news = "".join(same[old] for old in single)

    def fold(sql: str) -> str:
        slowly = f"translate({sql}, {_text(''.join(single))}, {_text(news)})"
        for old, new in same.items():
            slowly = f"replace({slowly}, {_text(old)}, {_text(new)})" if new[1:] else slowly
        quickly = f"lower({sql})" if lowers else slowly if printable else sql
        return f"CASE WHEN regexp_full_match({sql}, '[ -~]*') THEN {quickly} ELSE {slowly} END"

    return fold if same else str


def _text(text: str) -> str:
    """A literal can't hold NUL."""
    return f"decode(from_hex('{text.encode().hex()}'))"


def _in_charset(text: str, charset: str) -> str:
    return f"CONVERT(_utf8mb4 X'{text.encode().hex()}' USING `{charset}`)"


def _pattern(characters: str) -> str:
    codes = set(map(ord, characters))
    starts = sorted(code for code in codes if code - 1 not in codes)
    ends = sorted(code for code in codes if code + 1 not in codes)
    return (
        "[" + "".join(rf"\x{{{a:x}}}-\x{{{b:x}}}" for a, b in zip(starts, ends, strict=True)) + "]*"
    )
