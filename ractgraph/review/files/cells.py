"""What an export puts into cells for `import` to take out again."""

import json
import re
import zlib
from typing import NamedTuple, Self

from pydantic import TypeAdapter

from ractgraph.sources.grid import clean_name

# Apostrophes in front count too, or a name that starts with `'=` would come back without its own.
_FORMULA = re.compile(r"['\s]*[-=+@＝＋－＠]|'*[\t\r\n]")

EXPORTED_HEADING = "ractgraph_exported"
# Beside this one, `expression` holds SQL. Elsewhere that heading is over a transformation in words.
EXPORTED_WITH_SQL = "ractgraph_exported_sql"
# The columns of a workbook that only help the reviewer.
OWN_DETAILS = ["kind", "reason"] + [
    f"{side}_{detail}"
    for detail in ("type", "description", "samples")
    for side in ("source", "target")
]


def as_csv_text(text: str) -> str:
    """A spreadsheet runs no cell that starts with an apostrophe."""
    return "'" + text if _FORMULA.match(text) else text


def from_csv_text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def note_digest(note: str | None) -> int:
    """The same after a spreadsheet has changed line ends or spaces."""
    return zlib.crc32("".join(clean_name(note or "").split()).encode())


class Exported(NamedTuple):
    """A workbook's row as it was written, in a hidden cell, so that changes can be told."""

    source_uid: str  # of the schema, in the row of an unfilled target column
    target_uid: str
    verdict: str
    decision_id: str | None
    note_digest: int
    rule_id: str | None = None
    expression_digest: int = 0

    def cell(self) -> str:
        return json.dumps(self)

    @classmethod
    def from_cell(cls, cell: str) -> Self:
        return cls(*_FIELDS.validate_json(cell))


_FIELDS = TypeAdapter(Exported)
