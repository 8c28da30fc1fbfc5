"""What the rows of a review workbook, or of a mapping that someone made, ask for."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic import ValidationError

from ractgraph.errors import RactgraphError, did_you_mean
from ractgraph.model.records import TRANSFORMATION, Decision, Verdict
from ractgraph.model.schema import split_uid
from ractgraph.review.files.cells import (
    EXPORTED_WITH_SQL,
    OWN_DETAILS,
    Exported,
    from_csv_text,
    note_digest,
)
from ractgraph.review.files.expressions import ExpressionEdit, expression_digest
from ractgraph.review.files.finder import Finder, Names
from ractgraph.review.files.headings import (
    PARTS,
    SIDES,
    VERDICT_FIELDS,
    calls_it_wrong,
    find_fields,
    is_mapping_header,
)
from ractgraph.review.files.struck import struck_rows
from ractgraph.review.files.verdict_columns import VerdictColumns
from ractgraph.sources.grid import Grid, heading, read_grids

log = logging.getLogger(__name__)

MAX_DECISIONS = 200_000
OTHER_SCHEMAS = "between other schemas"
_NOTHING = re.compile(r"(?i)[-–—?]*|[(<#]?(?:n/?a|none|null|tbd|unmapped|not mapped)[)>]?")
_COPY = re.compile(
    r"(?i)(?:(?:direct|straight|copy|move|pull|map|mapping|mapped|same|as.is|1.1|one.to.one"
    r"|pass.?through|identity|rename|unchanged|no (?:change|transformation))\W*)+"
)


class _PassOver(Exception):
    """The row asks for no verdict. With a reason, it is counted as passed over."""


@dataclass
class ImportedRow:
    where: str
    decision: Decision
    exported: Exported | None = None  # the row as we wrote it
    in_workbook: bool = False


@dataclass
class _Row:
    where: str
    line: list[str]
    cells: dict[str, str]  # by field
    ends: tuple[Names, Names]
    is_struck: bool


class SheetReader:
    def __init__(
        self,
        finder: Callable[[], Finder],
        source: str | None = None,
        target: str | None = None,
        ignore: Sequence[str] = (),
    ) -> None:
        self._finder, self._source, self._target = cache(finder), source, target
        self.skipped: Counter[str] = Counter()  # rows, by reason
        self.ignored: list[str] = []  # columns
        self.expressions: list[ExpressionEdit] = []
        self._ignore = {_title_key(title): title for title in ignore}

    def read(self, path: Path, encoding: str | None = None) -> list[ImportedRow]:
        imported_rows: dict[tuple[str, ...], ImportedRow] = {}
        others, found = [], False
        self._check_ignored(path, encoding)
        for grid in read_grids(path, encoding, is_mapping_header):
            if not is_mapping_header(grid.header):
                others.append(grid.where())
                continue
            found = True
            for row in self._imported_rows(grid):
                first = imported_rows.setdefault(row.decision.subject, row)
                if first.decision.verdict != row.decision.verdict:
                    raise RactgraphError(f"{row.where} contradicts {first.where}. Keep one.")
                if len(imported_rows) > MAX_DECISIONS:
                    raise RactgraphError(f"{path} has over {MAX_DECISIONS:,} decisions. Split it.")
        if not found:
            raise RactgraphError(
                f"{path} has no header of a mapping. Head its columns source_table, source_column, "
                "target_table and target_column."
            )
        for where in others:
            log.info("Passed over %s, which holds no mapping.", where)
        return list(imported_rows.values())

    def _check_ignored(self, path: Path, encoding: str | None) -> None:
        grids = read_grids(path, encoding, is_mapping_header) if self._ignore else ()
        titles = [title for grid in grids for title in _titles(grid)]
        for key, typed in self._ignore.items():
            if key not in map(_title_key, titles):
                hint = did_you_mean(typed, titles)
                raise RactgraphError(f"{path} has no column {typed} to ignore.{hint}")

    def _imported_rows(self, grid: Grid) -> Iterator[ImportedRow]:
        titles = _titles(grid)
        counted = {p: t for p, t in enumerate(titles) if _title_key(t) not in self._ignore}
        fields = _fields([name if p in counted else "" for p, name in enumerate(grid.header)])
        _check_header(grid, fields)
        rows = list(_rows(grid, fields))
        paired = [row.line for row in rows if all(end.column for end in row.ends)]
        columns = VerdictColumns(counted, fields, paired)
        self.ignored += [
            title
            for p, title in enumerate(titles)
            if (p in columns.unread or p not in counted) and any(row.line[p] for row in rows)
            if title not in self.ignored and not ("exported" in fields and title in OWN_DETAILS)
        ]
        # Found by name: a sort may have left the hidden column behind.
        exported: dict[tuple[Names, ...], list[Exported]] = {}
        for was in filter(None, map(_exported, rows)):
            ends = [uid for uid in (was.source_uid, was.target_uid) if len(split_uid(uid)) > 1]
            names = tuple(Names.of(uid).cleaned() for uid in ends)
            exported.setdefault(names, []).append(was)
        for row in rows:
            try:
                if "exported" in fields:
                    own, names = _exported(row), tuple(map(Names.cleaned, row.ends))
                    alike = exported.get(names) or exported.get(names[1:], [])
                    before = own if own in alike else next(iter(alike), None)
                    found = self._edited(row, columns, before)
                else:
                    found = self._mapped(row, columns)
            except _PassOver as reason:
                self.skipped.update(filter(None, reason.args))
                continue
            if found.decision.verdict == "accepted":
                columns.check_accepting(row.line, row.where)
                if row.is_struck:
                    raise RactgraphError(
                        f"{row.where} is struck through. Delete it, reject it in a column headed "
                        "`decision`, or take the line away."
                    )
            yield found

    def _edited(self, row: _Row, columns: VerdictColumns, was: Exported | None) -> ImportedRow:
        verdict = columns.verdict(row.line, row.where) or "cleared"
        has_new_sql = self._take_expression(row, was)
        if was and len(split_uid(was.source_uid)) == 1:  # the row of an unfilled target column
            if row.ends[0].column:
                was, verdict = None, "accepted" if verdict == "cleared" else verdict
            elif has_new_sql and verdict != "rejected":
                raise _PassOver
            elif verdict != "cleared" or row.ends[0].table:
                raise RactgraphError(f"{row.where} names no source column. Write one.")
            elif row.cells.get("note"):
                raise _PassOver("without a pair")
        noted = "note" in row.cells and note_digest(row.cells["note"]) != (
            was.note_digest if was else note_digest(None)
        )
        if verdict == (was.verdict if was else "cleared") and not noted:
            raise _PassOver("" if has_new_sql else "unchanged since the export")
        ends = (was.source_uid, was.target_uid) if was else self._uids(row)
        if not {self._source, self._target} <= {None, *(split_uid(uid)[0] for uid in ends)}:
            raise _PassOver(OTHER_SCHEMAS)
        return ImportedRow(
            row.where, _decision(ends, verdict, row, "workbook"), was, in_workbook=True
        )

    def _take_expression(self, row: _Row, was: Exported | None) -> bool:
        text = row.cells.get("expression")
        if text is None or expression_digest(text) == (was.expression_digest if was else 0):
            return False
        if not (was or row.ends[0].column):
            raise RactgraphError(f"{row.where}: write the expression in a row that was exported.")
        own, uid = (was.source_uid, was.target_uid) if was else self._uids(row)
        source = split_uid(own)[0]
        if not {self._source, self._target} <= {None, source, split_uid(uid)[0]}:
            raise _PassOver(OTHER_SCHEMAS)
        note = None if row.ends[0].column else row.cells.get("note")
        rule_id = was.rule_id if was else None
        self.expressions.append(ExpressionEdit(row.where, source, uid, text, rule_id, note))
        return True

    def _mapped(self, row: _Row, columns: VerdictColumns) -> ImportedRow:
        if not all(end.column for end in row.ends):
            raise _PassOver("without a pair")
        if (verdict := columns.verdict(row.line, row.where)) is None:
            raise _PassOver("without a decision")
        return ImportedRow(row.where, _decision(self._uids(row), verdict, row, "import"))

    def _uids(self, row: _Row) -> tuple[str, str]:
        finder, (a, b) = self._finder(), row.ends
        turns = [(self._source, self._target), (self._target, self._source)]
        schemas = next((t for t in turns if finder.is_in(a, t[0]) and finder.is_in(b, t[1])), None)
        if schemas is None:
            raise _PassOver(OTHER_SCHEMAS)
        uids = []
        for end, schema in zip(row.ends, schemas, strict=True):
            try:
                uids.append(finder.find(end, schema, row.where))
            except RactgraphError:
                if _NOTHING.fullmatch(end.column):
                    raise _PassOver("without a pair") from None
                raise
        if (schema := split_uid(uids[0])[0]) == split_uid(uids[1])[0]:
            raise RactgraphError(
                f"{row.where}: both columns are in {schema}. Pass --source and --target, "
                "or correct the row."
            )
        return uids[0], uids[1]


def _fields(header: list[str]) -> dict[str, int]:
    keys = list(map(heading, header))
    if heading(EXPORTED_WITH_SQL) not in keys or "expression" not in keys:
        return find_fields(header)
    place = keys.index("expression")
    return find_fields([*header[:place], "", *header[place + 1 :]]) | {"expression": place}


def _check_header(grid: Grid, fields: dict[str, int]) -> None:
    judged = fields.keys() & set(VERDICT_FIELDS)
    if "exported" in fields and "decision" not in fields:
        raise RactgraphError(
            f"{grid.where()} has lost its column `decision`. Put the heading back."
        )
    if fields.keys() & {"score", "rank"} and not judged:
        raise RactgraphError(
            f"{grid.where()} has scores but no decisions, like a matcher's suggestions. "
            "Add a column `decision`, or drop the scores to accept every row."
        )
    if not judged and calls_it_wrong(grid.sheet or ""):
        raise RactgraphError(
            f"{grid.where()} seems to list wrong pairs. Give it a column `decision`, or delete it."
        )
    headings = Counter(map(heading, grid.header))
    for position in fields.values():
        if headings[heading(name := grid.header[position])] > 1:
            raise RactgraphError(f"{grid.where()} has two columns headed {name}. Rename one.")


def _rows(grid: Grid, fields: dict[str, int]) -> Iterator[_Row]:
    text = from_csv_text if grid.sheet is None else str
    names = [fields[f"{side}_column"] for side in SIDES]
    struck = struck_rows(grid.path, grid.sheet, names) if grid.sheet else set()
    for number, row in grid.rows():
        if row != grid.header:
            cells = {field: text(row[position]) for field, position in fields.items()}
            source, target = (Names(*(cells.get(f"{s}_{p}", "") for p in PARTS)) for s in SIDES)
            yield _Row(grid.where(number), row, cells, (source, target), number in struck)


def _exported(row: _Row) -> Exported | None:
    try:
        return Exported.from_cell(cell) if (cell := row.cells.get("exported")) else None
    except ValidationError:
        raise RactgraphError(
            f"{row.where}: the hidden last cell was changed. Empty it, or export again."
        ) from None


def _titles(grid: Grid) -> list[str]:
    """A column without a heading goes by its number."""
    return [name or str(number) for number, name in enumerate(grid.header, 1)]


def _title_key(title: str) -> str:
    return heading(title) or title.strip()


def _decision(ends: tuple[str, str], verdict: Verdict, row: _Row, via: str) -> Decision:
    rule = row.cells.get("rule", "")
    if not (_NOTHING.fullmatch(rule) or _COPY.fullmatch(rule) or rule == row.ends[0].column):
        rule = TRANSFORMATION + rule
    note = " ".join(filter(None, (row.cells.get("note"), rule)))
    return Decision(
        source_uid=ends[0], target_uid=ends[1], verdict=verdict, note=note or None, via=via
    )
