"""Which column of a sheet holds the verdicts, and whether another one speaks against them."""

import logging
from collections.abc import Mapping, Sequence

from ractgraph.errors import RactgraphError
from ractgraph.model.records import Verdict
from ractgraph.review.files.headings import (
    VERDICT_FIELDS,
    calls_it_wrong,
    is_no,
    is_unclear_mark,
    read_verdict,
)
from ractgraph.review.files.unread import might_hold_verdicts
from ractgraph.store.edges import known_status

log = logging.getLogger(__name__)


class VerdictColumns:
    """`titles` names each column that counts, by position. `rows` are those that hold a pair."""

    def __init__(
        self, titles: Mapping[int, str], fields: Mapping[str, int], rows: Sequence[list[str]]
    ) -> None:
        self._titles = titles
        present = [fields[field] for field in VERDICT_FIELDS if field in fields]
        filled = [position for position in present if any(row[position] for row in rows)]
        # In our own CSV export, `status` is how things stood, and any other verdict is newer.
        self._our_status = fields.get("status") if {"score", "rank"} <= fields.keys() else None
        judging = [fields["decision"]] if "exported" in fields else filled or present
        self._leading = judging[0] if judging else None
        self._is_explicit = self._leading is not None and self._leading == fields.get("decision")
        self._rivals = [p for p in filled if p not in (self._leading, self._our_status)]
        # A bare "no" is a verdict as a note, but a transformation may well be that.
        remarks = {} if self._is_explicit else {"note": is_no, "rule": calls_it_wrong}
        self._remarks = {fields[field]: test for field, test in remarks.items() if field in fields}
        self.unread = [p for p in titles if p not in fields.values()]
        self._doubtful = [
            p for p in self.unread if might_hold_verdicts(titles[p], [row[p] for row in rows])
        ]
        self.unread += self._rivals

    def verdict(self, row: list[str], where: str) -> Verdict | None:
        """None where nobody has decided."""
        if self._leading is None:
            return "accepted"
        position = self._leading if row[self._leading] else self._our_status
        if position is None or not (cell := row[position]):
            return None
        if position == self._our_status and not known_status(cell):  # made up in Cypher
            log.warning("%s: passed over the status %r. Write accepted or rejected.", where, cell)
            return None
        return read_verdict(cell, where)

    def check_accepting(self, row: list[str], where: str) -> None:
        """Refuse to accept a row that another of its cells may call wrong."""
        # Whoever headed a column `decision` has said where the verdicts are.
        leading = [] if self._leading is None or not row[self._leading] else [self._leading]
        is_decided = self._is_explicit and leading
        against = [p for p in self._doubtful if not is_decided or is_no(row[p])]
        against += [p for p in self._rivals if is_no(row[p])]
        against += [p for p, speaks_against in self._remarks.items() if speaks_against(row[p])]
        against += [p for p in leading if is_unclear_mark(self._titles[p], row[p])]
        if against:
            raise RactgraphError(
                f"{where}: the column {self._titles[against[0]]} seems to hold decisions. Put "
                "accepted or rejected in a column headed `decision`, or name it with --ignore."
            )
