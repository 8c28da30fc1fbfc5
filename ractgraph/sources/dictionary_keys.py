"""The primary and unique keys that a dictionary marks, one column at a time."""

import logging
import re
from collections import defaultdict
from collections.abc import Mapping

from ractgraph.model.schema import Table
from ractgraph.sources.guarantees import add_unique_key

log = logging.getLogger(__name__)

YES = {"true", "t", "yes", "y", "x", "1", "1.0", "✓", "✔", "ja", "j", "oui", "si", "sí", "sim"}
YES |= {"wahr", "vrai", "verdadero"}
NOTHING = {"", "null", "\\n", "(null)", "none", "n/a", "#n/a", "na", "nan", "-", "–", "—"}
NO = NOTHING | {"false", "f", "no", "n", "0", "0.0", "nein", "non", "falsch", "faux", "falso"}
INLINE_REFERENCE = re.compile(r"(?i)(?:references|\bfk ?(?:to |->|→|:)) *([^\s(,]+(?: ?\(.+?\))?)")

_DENIED = re.compile(r"\b(?:not|non|no)[ _-]*(?:an? )?(?:unique|primary|pk)\b")
_PRIMARY = re.compile(
    r"(?:(?<![a-z])(?:c?pk|pri|primary(?:[ _]?key)?|pfk?)(?![a-z])|\bp(?![a-z_.]))"
    r"(?:[\W_]*(\d\d?)\b)?"
)
_UNIQUE = re.compile(
    r"(?:(?<![a-z])(?:uk|uq|uni|unique(?:[ _]?key)?|ak)(?![a-z])|\bu(?![a-z_.]))(\d*)"
)
_POSITION = re.compile(r"(\d{1,3})(?:\.0)?")
_PART = re.compile(r"\b(?:part|partial|composite|compound|combined|with|within|per|together)\b|\+")
_SOME_ROWS = re.compile(r"\b(?:where|when|if|among|filtered|disabled|not enforced)\b")


class KeyMarks:
    """Those of one table. A mark on several columns is one key, unless it tells them apart."""

    def __init__(self) -> None:
        self._primary: dict[str, int] = {}  # each column's position in the key, or 0
        self._unique: dict[str, list[str]] = defaultdict(list)  # by what tells the keys apart
        self._parts: set[str | None] = set()  # keys said to have more columns; None: the primary
        self._flagged: set[str] = set()  # as unique by a plain yes
        self._is_unclear = False

    def add(self, column: str, row: Mapping[str, str], where: str) -> None:
        key = _DENIED.sub("", INLINE_REFERENCE.sub("", row["key"]).lower()).strip()
        flag, unique = _DENIED.sub("", row["primary_key"].lower()).strip(), row["unique"].lower()
        # A position alone marks the primary key only where nothing else could say which key.
        place = row["key_position"].lower()
        self._add_primary(column, flag, place, where)
        self._add_primary(column, key if flag or key or unique else place, place, None)
        if unique in YES:
            self._flagged.add(column)
        marked = _UNIQUE.search(key) or _UNIQUE.search(_DENIED.sub("", unique))
        if (marked or unique in YES) and not _SOME_ROWS.search(said := f"{key} {unique}"):
            label = row["key_name"] or (marked[0] if marked and marked[1] else "")
            if key == "uni":  # MySQL's mark for a column that is unique alone
                label = f"uni {column}"
            if column not in self._unique[label]:
                self._unique[label].append(column)
            if _PART.search(said):
                self._parts.add(label)
        elif (numbered := _POSITION.fullmatch(unique)) and int(numbered[1]):
            self._unique[row["key_name"]].append(column)

    def give_keys(self, table: Table) -> None:
        primary = sorted(self._primary, key=self._primary.__getitem__)
        if len(primary) > 1 or None not in self._parts:
            table.primary_key = primary
        # Positions such as 1 and 3 show that a column of the key is missing.
        is_whole = max(self._primary.values(), default=0) <= len(primary) and not self._is_unclear
        table.primary_key_inferred = bool(table.primary_key) and not is_whole
        for column in table.columns:
            column.nullable &= column.name not in self._primary
        for label, names in self._unique.items():
            if label in self._parts and len(names) == 1:
                continue
            # People also mark a primary key's columns as unique, which says nothing new of them.
            if not label and len(primary) == 1 and primary[0] in self._flagged:
                names = [name for name in names if name not in primary]
            if label or not set(names) <= set(primary):
                add_unique_key(table, names)

    def _add_primary(self, column: str, said: str, place: str, where: str | None) -> None:
        """`where` is given for a cell that is about the primary key alone."""
        if said in NO:
            return
        found = _POSITION.fullmatch(said) or _PRIMARY.search(said)
        if found or said in YES or (where and (said.split()[0] in YES or _PART.search(said))):
            number = _POSITION.fullmatch(place) or found
            self._primary[column] = int(number[1] or 0) if number else 0
            if _PART.search(_UNIQUE.split(said)[0]):
                self._parts.add(None)
        elif where:
            log.warning("%s: the primary key is neither yes nor no, and is taken as no.", where)
            self._is_unclear = True
