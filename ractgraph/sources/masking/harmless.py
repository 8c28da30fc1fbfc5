"""The reasons to keep a value readable. A value that none of them covers is masked.

Each reason needs the heading and the values to agree. That many rows share a value is not enough
alone: they may share a diagnosis, a surname or a tenant's token.
"""

import re
from collections import Counter
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Literal

from ractgraph.model.schema import Column, Table
from ractgraph.model.words import english, split_name
from ractgraph.sources.masking.names import hint, is_delicate, points_to_people, stems, words
from ractgraph.sources.masking.values import find_sensitive, has_given_name, tells_of_a_person
from ractgraph.sources.spelling import Reading

Kind = Literal["place", "category", "thing", "measure", "date", "counter"]
Test = Callable[[str], bool]

_MANY_ROWS = 5
_AGREEING_SHARE = 0.7  # of a column's rows. With fewer harmless ones, it is not what it seems
_MOST_CATEGORIES = 30  # where no rows vouch for them
_ORDINARY_WORDS = 20_000  # the commonest of English
_SMALL, _LARGE = 9_999, 999_999
_NUMBERS = ("integer", "decimal")


def _ending(run_together: str, own_words: str) -> re.Pattern[str]:
    """A heading's last word says what it holds: `order status`, but not `status note`."""
    choices = [*run_together.split(), *(rf"\b{word}" for word in own_words.split())]
    return re.compile(rf"(?:{stems(' '.join(choices)).pattern})(?:e?s)?$")


_PLACE = _ending(
    """countr(?:y|ie) currenc(?:y|ie) language province time_zone continent 城市 国家 都市""",
    """cit(?:y|ie) town state region county district locale lang tz ccy nation stadt ort land
    bundesland wahrung sprache ville pays devise langue ciudad pais moneda idioma cidade moeda citta
    paese valuta lingua stad plaats kaupunki maa miasto kraj город страна валюта язык""",
)
_CATEGORY = _ending(
    """status categor(?:y|ie) priorit(?:y|ie) segment department severit(?:y|ie)
    状态 类型 类别 種類 状態""",
    """type kind class plan tier level stage phase mode method channel source medium platform role
    group unit uom colou?r size format genre rating grade brand model material style version
    edition frequency interval period term season quarter year month weekday shift zone area dept
    division branch warehouse carrier courier provider industry sector market gender sex
    flag action event operation direction environment env browser os device protocol package
    job subscription membership visibility fuel flavou?r typ art kategorie stufe farbe einheit tarif
    abteilung statut etat categorie niveau couleur estado tipo categoria nivel stato soort tila
    tyyppi статус тип категория""",
)
_THING = _ending("product", "brand film movie book album track song genre course")
_MEASURE = _ending(
    "price quantity discount",
    """qty cost msrp stock on_hand freight volume capacity
    (?:weight|length|width|height|depth)(?:_(?:[kcm]?[gm]|lb))?""",
)
_DATE = re.compile(
    r"(?:^|\b(?=[a-z]))(?:creat|updat|modif|last ?updat|order|ship|deliver|invoic|due|releas)"
    r"[a-z]* ?(?:at|on|date|time|datetime|timestamp|dt|ts)?$"
)
_COUNTER = re.compile(r"\bid$|^id\b")
# Under any heading, what a row says of a patient may be an illness.
_PATIENT = stems("patient pacient pazient")
# These say nothing of what they hold, or may stand for a person, as `cashier` and `signed by` do.
_VAGUE = stems(
    r"[a-z]{3}(?:[eo]r|ian|ist|[ae]nt|ee|man)s?$ (?:ed|en)_(?:to|for|with)$ name",
    """values? data fields? columns? attr attributes? property setting param variable text
        string info misc extra custom other unknown notes? comments? remarks? details? description
        content key code label tags? entry input response reason findings? results? outcome
        problem issue by who family alpha beta gamma delta""",
)
# `country name` and `status code` hold a country and a status.
_FORM = re.compile(r"(?:(?:^| )(?:name|nm|title|label|code|cd|iso|desc|description))+$")

_PIECE = re.compile(r"[^\W_]+")
_PLACE_NAME = re.compile(r"[^\W\d_]{1,20}(?:[ .,'’()/_-]{1,3}[^\W\d_]{1,20}){0,4}[.)]?")
_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}(?:[_-][A-Za-z]{2})?")
_SHORT_CODE = re.compile(r"\d{1,2}|[A-Za-z]|[A-Z]{1,3}(?:[_-]?\d{1,3}|[_-][A-Z]{1,4}|\d[A-Z])?")


class Harmless:
    """Judges the columns of one table. `personal`: one of them is known to tell about people."""

    def __init__(self, table: Table, personal: bool) -> None:
        self._table = table
        names = (table.name, *(column.name for column in table.columns))
        self._delicate = is_delicate(table.name) or any(_PATIENT.search(words(n)) for n in names)
        self._personal = personal or self._delicate
        # A row with a `member_id` may say anything about that member.
        self._impersonal = not (
            self._personal or any(points_to_people(c.name) for c in table.columns)
        )

    def values(self, column: Column, values: list[str], reading: Reading) -> set[str]:
        """Those of a column's values that may be shown."""
        if is_delicate(column.name) or is_delicate(column.description or ""):
            return set()
        counts = Counter(values)
        if reading.kind == "boolean" or counts.keys() <= {"0", "1"}:
            return set(counts)
        found = set(filter(self._test(column, counts, reading), counts))
        if found and not reading.standard:
            if tells_of_a_person(counts):
                return set()
            found -= find_sensitive(list(found), digests=True).keys()
            found -= {value for value in found if " " in value and has_given_name(value)}
        agreeing = sum(counts[value] for value in found)
        return found if agreeing >= _AGREEING_SHARE * len(values) else set()

    def _test(self, column: Column, counts: Counter[str], reading: Reading) -> Test:
        """What a value must be, under this heading."""
        kind, standard = _kind(self._table, column), reading.standard
        if self._delicate and kind not in ("place", "counter"):
            kind = None
        if kind == "place":
            return lambda value: _is_place(value) or self._is_category(value, counts)
        if kind == "category" or (kind == "thing" and self._personal):
            return lambda value: self._is_category(value, counts)
        if kind == "thing":
            return _is_label
        if kind == "counter" and reading.kind == "integer":
            # An id far above the number of rows counts nothing: it may be a national number.
            return _at_most(reading, min(max(_SMALL, 2 * (self._table.rows or 0)), _LARGE))
        if kind == "measure" and reading.kind in _NUMBERS and not self._personal:
            return _at_most(reading, _LARGE)
        if kind == "date" and reading.kind == "date" and not self._personal:
            return standard.__contains__
        is_code = self._code_test(column, reading)
        return lambda value: counts[value] >= _MANY_ROWS and (_is_everyday(value) or is_code(value))

    def _code_test(self, column: Column, reading: Reading) -> Test:
        """For what many rows share under a heading of no known kind."""
        if not self._impersonal:
            return lambda _: False
        if not _is_plain_heading(column.name):
            return lambda value: bool(_SHORT_CODE.fullmatch(value))
        if reading.kind == "date":
            return reading.standard.__contains__
        return _at_most(reading, _SMALL) if reading.kind in _NUMBERS else _is_ordinary

    def _is_category(self, value: str, counts: Counter[str]) -> bool:
        if counts[value] >= _MANY_ROWS:
            return _is_label(value) and not (self._personal and _may_be_full_name(value))
        # A tiny table, or a dictionary's examples: the words themselves must vouch.
        return len(counts) <= _MOST_CATEGORIES and (
            _is_everyday(value) or (not self._personal and _is_ordinary(value))
        )


def _kind(table: Table, column: Column) -> Kind | None:
    """What the heading claims. A bare `name` or `code` is that of the table's subject."""
    heading = words(column.name)
    subject = _FORM.sub("", heading)
    if heading and not subject:
        subject = words(table.name)
    if _PLACE.search(subject):
        return "place"
    if _THING.search(subject):
        return "thing"
    if _CATEGORY.search(subject):
        return "category"
    if _MEASURE.search(heading):
        return "measure"
    if _DATE.search(heading):
        return "date"
    return "counter" if _COUNTER.search(heading) else None


def _is_plain_heading(name: str) -> bool:
    """In words that the vetoes would have understood, unlike `c7`, `field` and `sukunimi`."""
    found = split_name(name)
    is_english = all(map(_is_english, found)) and any(len(word) > 3 for word in found)
    return is_english and not hint(name) and not _VAGUE.search(" ".join(found))


def _at_most(reading: Reading, limit: int) -> Test:
    numbers = reading.standard
    return lambda value: value in numbers and abs(float(numbers[value])) <= limit


def _is_place(value: str) -> bool:
    """As Lisbon, São Paulo, 東京, EUR and en_GB are."""
    if _LANGUAGE_TAG.fullmatch(value):
        return True
    return bool(_PLACE_NAME.fullmatch(value)) and not value.islower() and _is_label(value)


def _is_label(value: str) -> bool:
    """A few words and small numbers, with nothing that reads like a token or an address."""
    pieces = _PIECE.findall(value)
    if not (0 < len(pieces) <= 6 and len(value) <= 50) or re.search(r"[@=:{<$]", value):
        return False
    return sum(map(str.isdigit, value)) <= 4 and all(
        len(piece) <= 4
        or (piece.isalpha() and len(piece) <= 24 and len(split_name(piece)) <= 1 + len(piece) // 5)
        for piece in pieces
    )


def _may_be_full_name(value: str) -> bool:
    """As Ikenna Okonkwo and Петрова Анна may, and Home Office is not."""
    return " " in value and value.istitle() and not any(map(_is_english, split_name(value)))


def _is_everyday(value: str) -> bool:
    """Made of the words that software has for states and sorts, as `NOT_STARTED` is."""
    found = split_name(value)
    return 0 < len(found) <= 3 and len(value) <= 40 and _everyday_words().issuperset(found)


def _is_ordinary(value: str) -> bool:
    is_words = _is_label(value) and all(map(_is_english, split_name(value)))
    return is_words or bool(_SHORT_CODE.fullmatch(value))


def _is_english(word: str) -> bool:
    return word.isalpha() and english().get(word, _ORDINARY_WORDS) < _ORDINARY_WORDS


@cache
def _everyday_words() -> frozenset[str]:
    return frozenset(files(__package__).joinpath("everyday_words.txt").read_text("utf-8").split())
