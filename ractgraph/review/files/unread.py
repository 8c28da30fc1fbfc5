"""Whether a column that `import` doesn't read might hold verdicts.

No list knows every word for "wrong", so a column might, unless there is a reason to think not.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from ractgraph.model.types import read_type
from ractgraph.model.words import singular, split_name
from ractgraph.review.files.headings import NAME_WORDS, calls_it_wrong, is_no

_HEADINGS = {
    # Under these, even "no" or "rejected" says something about the data, not about the pair.
    "about data": "null nullable nullability required mandatory optional key pk fk primary foreign "
    "unique indexed pii sensitive default sample example length size width precision scale format "
    "position scd",
    "describing": "name type datatype kind unit category classification cardinality load "
    "description desc definition meaning beschreibung datentyp owner steward author analyst "
    "reviewer assignee team domain area module project wave sprint priority ticket version date id "
    "row line seq index constraint reference note comment remark kommentar bemerkung commentaire "
    "comentario rule logic transformation calculation formula derivation lookup join filter "
    "condition phase release jira created updated modified",
    "filling": "data value business mapping match subject max is not of y n no number last by at "
    "on",
}
_ABOUT_DATA, _DESCRIBING, _FILLING = (set(words.split()) for words in _HEADINGS.values())
_OVER_ROW_NUMBERS = frozenset(("no", "nr", "number", "unnamed", "0"))
_WHO_OR_WHEN = ("by", "on", "at", "date")
_DATE_TICKET_OR_ADDRESS = re.compile(
    r"\d{1,4}([-./])\d\d?\1\d{1,4}(?:[ T].*)?|\d\d?\W+\w{3,9}\W+\d{2,4}|\w{3,9}\W+\d\d?\W+\d{4}"
    r"|[A-Z]{2,}-\d+|[^\s@]+@[^\s@]+|https?://\S+"
)
_ROW_NUMBER = re.compile(r"\d+(?:[.,]0*)?")


def might_hold_verdicts(heading: str, cells: Sequence[str]) -> bool:
    """`cells` has one for each row with a pair.

    >>> [might_hold_verdicts(h, ["Y", "N"]) for h in ("Nullable", "Stimmt", "Type")]
    [False, True, True]
    """
    if not any(cells):
        return False
    words = [singular(word) for word in split_name(heading)]
    telling = {word for word in words if not word.isdigit()} - _FILLING - NAME_WORDS
    if telling and telling <= _ABOUT_DATA | _DESCRIBING:
        if "match" in words and "none" in map(str.casefold, cells):  # as in `Match type`
            return True
        is_flag = set(cells) <= {"0", "1", ""}  # otherwise a 0 is a number like the rest
        marks = (cell for cell in cells if is_flag or not cell.isdigit())
        return telling.isdisjoint(_ABOUT_DATA) and any(map(is_no, marks))
    # An empty cell beside full ones is a mark too, whatever the full ones hold.
    if not all(cells) or any(map(calls_it_wrong, words)) or any(map(calls_it_wrong, cells)):
        return True
    if all(map(_ROW_NUMBER.fullmatch, cells)):
        rises = all((len(a), a) < (len(b), b) for a, b in pairwise(cells))
        return not (rises and (len(cells) > 2 or _OVER_ROW_NUMBERS.issuperset(words)))
    if len(words) > 1 and words[-1] in _WHO_OR_WHEN:
        return any(map(is_no, cells))
    return not all(_DATE_TICKET_OR_ADDRESS.fullmatch(c) or _is_type(c) for c in set(cells))


def _is_type(cell: str) -> bool:
    found = read_type(cell)
    return found.certain and found.family is not None
