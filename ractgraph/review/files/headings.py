"""The headers that people give a mapping, and the words that they use for a verdict."""

import re
import unicodedata
from itertools import product

from ractgraph.errors import RactgraphError
from ractgraph.model.records import Verdict
from ractgraph.model.words import split_name
from ractgraph.review.files.cells import EXPORTED_HEADING, EXPORTED_WITH_SQL
from ractgraph.sources.grid import find_columns

SIDES = ("source", "target")
PARTS = ("schema", "table", "column")

_SIDE_WORDS = {
    "source": "source src from old legacy left origin quell quelle a 1",
    "target": "target tgt to trg new destination dest dst right ziel b 2",
}
_PART_WORDS = {
    "schema": "schema database db system",
    "table": "table tbl entity object relation tabelle",
    "column": "column col field attribute attr element spalte feld uid",
}
NAME_WORDS = frozenset(" ".join((_SIDE_WORDS | _PART_WORDS).values()).split())
# In the order of their say: a column that a person adds to our CSV outranks its `status`.
_VERDICT_HEADINGS = {
    "decision": "decision verdict reviewdecision review",
    "approved": "approved accepted accept confirmed correct valid isapproved isaccepted "
    "isconfirmed iscorrect isvalid ismatch matched match label ok",
    "status": "status mappingstatus matchstatus reviewstatus state",
}
VERDICT_FIELDS = tuple(_VERDICT_HEADINGS)
_OTHER_HEADINGS = {
    "note": "note notes comment comments remark remarks",
    "rule": "transformation transformationrule transform rule mappingrule logic expression",
    "score": "score similarity confidence probability",
    "rank": "rank",
    "exported": f"{EXPORTED_HEADING} {EXPORTED_WITH_SQL}",
}
_WORDS: dict[Verdict | None, str] = {
    "accepted": "accepted accept approved approve confirmed mapped match matched correct "
    "done final complete completed verified agree agreed ok yes y true 1 x a ja oui si wahr vrai "
    "✓ ✔ ✅",
    "rejected": "rejected reject wrong incorrect invalid nomatch notapproved notok no n false 0 r "
    "disagree fp nein non falsch faux ✗ ✘ ❌",
    "cleared": "cleared clear",
    None: "suggested proposed pending open draft todo tbd unreviewed candidate inreview",
}
_VERDICTS = {word: verdict for verdict, words in _WORDS.items() for word in words.split()}
_TICKS = ("x", "1", "y", "yes", "true")
_NOISE = re.compile(r"[\s_]|(?<=\d)[.,]0+$|(?<=[a-z])[-.!]")
_WRONG = re.compile(
    # A whole clause, so that "Rejected items per day" and "no nulls" describe the data.
    r"(?:^|[.,;:!] )(?:wrong|incorrect|invalid|reject(?:ed)?|declined|mismatch|bad|nok|no match"
    r"|false positive|disagree|obsolete|out of scope|no(?=,| -)"
    r"|not (?:a match|approved|accepted|correct|right|valid|ok|the same|needed)"
    r"|do ?n[o'’]t (?:map|use|migrate|load)|falsch|abgelehnt|faux|[✗✘❌✖👎])"
    r"(?: (?:column|field|match|mapping|pair|source|target|table|this|it|thing))?"
    r"\s*(?:$|[^\w\s])"
    r"|^rejected (?:by|in|on|after|because)\b|\bshould(?: not|n['’]t) be (?:mapped|matched)"
    r"|\b(?:(?:this|that|it|match|mapping|pair) is|looks|seems) (?:wrong|incorrect|not right)",
    re.IGNORECASE,
)
_REMARK = re.compile(r"\(.*\)|\[.*\]")


def _spellings(side: str, part: str) -> list[str]:
    words = product(_SIDE_WORDS[side].split(), _PART_WORDS[part].split(), ("", "name"))
    both = [s for own, thing, name in words for s in (own + thing + name, thing + name + own)]
    return both + (_SIDE_WORDS[side].split()[:3] if part == "column" else [])  # or just "from"


_FIELDS = {f"{side}_{part}": _spellings(side, part) for side in SIDES for part in PARTS} | {
    field: words.split() for field, words in (_VERDICT_HEADINGS | _OTHER_HEADINGS).items()
}


def find_fields(header: list[str]) -> dict[str, int]:
    """`Table (source)` needs its brackets, and `Approved (Y/N)` does not."""
    return find_columns([_REMARK.sub("", cell) for cell in header], _FIELDS) | find_columns(
        header, _FIELDS
    )


def is_mapping_header(row: list[str]) -> bool:
    return {"source_column", "target_column"} <= find_fields(row).keys()


def read_verdict(cell: str, where: str) -> Verdict | None:
    """None where the word says that nobody has decided."""
    if (word := _word(cell)) not in _VERDICTS:
        raise RactgraphError(
            f"{where}: {cell!r} is no decision. Write accepted or rejected, or leave it empty. If "
            "its column holds something else, name it with --ignore."
        )
    return _VERDICTS[word]


def calls_it_wrong(text: str) -> bool:
    """Whether the text is a rejection under any heading.

    >>> [calls_it_wrong(text) for text in ("Wrong, use net", "Rejected items per day", "no")]
    [True, False, False]
    """
    return bool(_WRONG.search(text))


def is_no(cell: str) -> bool:
    """Whether the cell would reject its row, if its column held verdicts."""
    return _VERDICTS.get(_word(cell)) == "rejected" or calls_it_wrong(cell)


def is_unclear_mark(heading: str, cell: str) -> bool:
    """A bare tick says only what its heading does, which may be "look at this" or "wrong".

    >>> is_unclear_mark("Review?", "x"), is_unclear_mark("Status (1 = wrong)", "1")
    (True, True)
    """
    words = split_name(heading)
    return _word(cell) in _TICKS and (words == ("review",) or any(map(calls_it_wrong, words)))


def _word(cell: str) -> str:
    return _NOISE.sub("", unicodedata.normalize("NFKC", cell).casefold())
