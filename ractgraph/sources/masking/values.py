"""What values give away by themselves, alone or inside free text, JSON or XML."""

import re
from collections.abc import Collection
from functools import cache
from importlib.resources import files

from ractgraph.model.schema import Masking
from ractgraph.sources.masking.names import hint, words

_CREDENTIAL = re.compile(
    r"""\$(?:2[abxy]?|[156y]|argon2\w*|scrypt|pbkdf2[\w-]*|apr1|[PHS])\$\S{8}
    | (?:pbkdf2|scrypt|bcrypt|argon2|sha1|SCRAM-SHA-256)[\w:]{0,24}\$\S{8} | \{S?(?:SHA|MD5)\d*\}
    | eyJ[\w-]{8,}\.[\w-]{3} | -----BEGIN[ A-Z]*PRIVATE | Bearer\ [\w.~+/-]{12}
    | A[KS]IA[0-9A-Z]{16} | AIza[\w-]{30} | gh[pousr]_\w{20} | github_pat_ | glpat- | xox[abprs]-
    | [sr]k_(?:live|test)_\w{8} | sk-[\w-]{20} | ://[^\s/:@]*:[^\s/@]+@""",
    re.VERBOSE,
)
_NATIONAL_NUMBER = re.compile(r"(?<![\w-])(?:\d{3}-\d\d-\d{4}|\d{3}\.\d{3}\.\d{3}-\d\d)(?![\w-])")
_DIGEST = re.compile(
    r"(?:\*|md5|0x|\\x)?(?=\d*[a-fA-F])(?:[0-9a-fA-F]{8}){4,16}|[A-Za-z0-9+/]{22,170}={1,2}"
)
_CARD = re.compile(
    r"(?<![\w.-])(?:(?:4\d|5[1-5]|2[2-7]|6[025]|35)\d\d(?:[ -]?\d{4}){3}"
    r"|3[04678]\d\d[ -]?\d{6}[ -]?\d{4,5})(?![\w-])"
)
_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b")
_EMAIL = re.compile(r"[\w+-](?:@|%40|\\u0040)[\w-]+(?:\.[\w-]+)*\.(?!png|jpg)[^\W\d]{2}")
_PHONE = re.compile(
    r"(?<![\w.:/-])(?:\+\d(?:[ ().-]{0,2}\d){8,14}|(?:1[ -])?\(\d{2,4}\) ?\d{3,5}[ .-]?\d{4}"
    r"|(?:1-)?\d{3}([.-])\d{3}\1\d{4}|0[1-9]\d{0,3}[ /](?:\d ?){6,9}\d)(?![\w:/-])"
)
_STREET = re.compile(
    r"""\b\d{1,5}\w?,?\ (?:[\w.'()-]+\ ){1,4}(?i:street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln
        |drive|dr|way|court|ct|place|pl|parkway|pkwy|terrace|highway|hwy|loop|square|close)
        (?:[.,\n"]|$|\ (?:\#|[NSEW]{1,2}\b|Apt|Suite|Unit))
    | \w[ -]?(?i:stra(?:ß|ss)e|str\.|weg|gasse|allee|platz|straat|laan|gatan|vägen|vej)\ \d
    | \d,?\ (?i:rue|avenue|boulevard|chemin|allée|impasse|quai)\ \w
    | \b(?:Calle|Avenida|Av\.|Avda\.|Rua|Via|Viale|Piazza|ul\.)\ [^\d\n]{3,40}\d
    | (?i:p\.?\ ?o\.?\ box)\ \d""",
    re.VERBOSE,
)
# A JSON key, an XML tag, or `name=` as in a URL or a connection string.
_FIELD = re.compile(r"""["']([\w -]{2,40})\\?["'] ?(?::|=>)|<([\w:]{2,40})[ >]|\b(\w{2,40})=""")
# Nothing above is found in a value that has none of these.
_CLUE = re.compile(r"[@$={<:_]|\d[^\n]{2}|[^\n]{5}\d|-----|[^\s]{20}")

_NAME_LIKE = re.compile(r"[^\W\d_]+(?:[ .,'’()-]{1,3}[^\W\d_]+){0,6}[.)]?")
_COMPANY = re.compile(
    r"(?i)&|\b(?:inc|ltd|llc|llp|plc|corp|co|company|corporation|gmbh|ag|sa|sarl|srl|bv|oy|pty"
    r"|group|bank|systems|services|solutions|industries|university|stores?|shop)\b"
)
_DELICATE = re.compile(
    r"""(?ix) (?:itis|osis|a?emia|pathy|phreni[ae]|(?:in|ph|an|rc|uc|el)oma)\b | cancer | tumou?r
    | diabet | asthma | depressi | anxiety | bipolar | disorder | syndrome | disease | infect
    | epilep | hypertens | dementia | pregnan | oncolog | psychiat | addict | influenza | migraine
    | covid | catholic | protestant | muslim | jewish | hindu | buddhis | atheis | sexual | lesbian
    | krebs | christianity | mormon | agnostic | transgender | hispanic | caucasian
    | african.americ | \b(?:hiv|aids|ptsd|adhd|copd|ckd|flu|gay|islam|sikh|latin[oa]|democrat
        |republican)s?\b"""
)
_ILLNESS_CODE = re.compile(r"[A-TV-Z]\d\d(?:\.\d{1,4}|\d)?")
_TITLES = {"mr", "mrs", "ms", "miss", "dr", "prof", "herr", "frau", "mme"}


def find_sensitive(values: list[str], *, digests: bool) -> dict[str, Masking]:
    """The values that hold something secret or personal, and what it is."""
    if not _CLUE.search("\n".join(values)):
        return {}
    return {v: found for v in values if len(v) > 5 and (found := _find(v, digests))}


def looks_like_name(value: str) -> bool:
    return bool(_NAME_LIKE.fullmatch(value))


def looks_like_company(value: str) -> bool:
    return bool(_COMPANY.search(value))


def has_given_name(value: str) -> bool:
    """As in Mary, Mary Smith, "Smith, Mary" and Dr. Smith."""
    first = value.rpartition(", ")[2].partition(" ")[0].rstrip(".").lower()
    known = (first if first.isascii() else words(first)) in _given_names()
    known = known or (first in _TITLES and " " in value)
    return known and value.count(" ") < 4 and looks_like_name(value) and not _COMPANY.search(value)


def tells_of_a_person(values: Collection[str]) -> bool:
    """Whether any is an illness, a creed or an origin, or most are codes of illnesses."""
    coded = list(filter(_ILLNESS_CODE.fullmatch, values))
    if 2 * len(coded) > len(values) and not _are_numbered(coded):
        return True
    return bool(_DELICATE.search(" ".join(values).replace("_", " ")))


def _are_numbered(codes: list[str]) -> bool:
    """As W01, W02 and W03 are: counted up from one, which diagnoses are not."""
    if any("." in code for code in codes):
        return False
    numbers = {int(code[1:]) for code in codes}
    is_series = len({code[0] for code in codes}) == 1 or max(numbers) < 10
    return is_series and len(codes) > 1 and numbers == set(range(1, len(numbers) + 1))


def _find(value: str, digests: bool) -> Masking | None:
    fields = set()
    if ":" in value or "=" in value or "<" in value:
        fields = {hint("".join(groups)) for groups in _FIELD.findall(value)}
    if "secret" in fields or _CREDENTIAL.search(value) or (digests and _DIGEST.fullmatch(value)):
        return "secret"
    digits = sum(map(value.count, "0123456789"))
    if digits >= 9 and (
        _NATIONAL_NUMBER.search(value)
        or any(_passes_luhn(number) for number in _CARD.findall(value))
        or any(_passes_mod_97(number) for number in _IBAN.findall(value))
    ):
        return "secret"
    if _EMAIL.search(value):
        return "email"
    if digits >= 9 and _PHONE.search(value):
        return "phone"
    if digits and " " in value and _STREET.search(value):
        return "address"
    if "role_name" in fields:
        return "person"
    personal: tuple[Masking, ...] = ("person", "phone", "address", "birth_date")
    return next((kind for kind in personal if kind in fields), None) if fields else None


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _passes_mod_97(iban: str) -> bool:
    turned = (iban[4:] + iban[:4]).replace(" ", "")
    return int("".join(str(int(character, 36)) for character in turned)) % 97 == 1


@cache
def _given_names() -> frozenset[str]:
    return frozenset(files(__package__).joinpath("given_names.txt").read_text("utf-8").split())
