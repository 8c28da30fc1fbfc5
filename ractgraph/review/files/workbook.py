"""Matches as a workbook to review in, which `import` reads back."""

from pathlib import Path
from typing import Any

from xlsxwriter import Workbook

from ractgraph.errors import RactgraphError
from ractgraph.model.records import ColumnPair, Decision, match_subject
from ractgraph.model.schema import Column, Schema
from ractgraph.plumbing.files import writing
from ractgraph.plumbing.garbage import collecting_seldom
from ractgraph.review.files.cells import EXPORTED_HEADING, OWN_DETAILS, Exported, note_digest
from ractgraph.store import Graph, Transaction, decisions, results, schemas

MAX_ROWS = 200_000
_LONGEST_TEXT = 10_000
_NAMES = [
    f"{side}_{part}" for side in ("source", "target") for part in ("schema", "table", "column")
]
_WIDTHS = {"score": 8, "rank": 7, "decision": 12, "kind": 11, "note": 30, "reason": 60}


@collecting_seldom()
def export_workbook(
    graph: Graph, out: Path, source: str | None, target: str | None, samples: bool
) -> int:
    def read(tx: Transaction) -> tuple[list[ColumnPair], list[Decision], list[Schema]]:
        matches = results.read_matches(tx, source, target)
        if len(matches) > MAX_ROWS:
            raise RactgraphError(
                f"A workbook takes {MAX_ROWS:,} matches. Use --source and --target."
            )
        names = {name for match in matches for name in (match.source_schema, match.target_schema)}
        return matches, decisions.history(tx), [schemas.load(tx, name) for name in names]

    matches, history, involved = graph.read(read)
    latest = {decision.subject: decision for decision in history}
    columns = {
        uid: column
        for schema in involved
        for uid, column in zip(schema.column_uids(), schema.columns(), strict=True)
    }
    header = [*_NAMES, "score", "decision", "note", "rank"]
    header += [detail for detail in OWN_DETAILS if samples or not detail.endswith("samples")]
    rows = [
        _row(m, latest.get(match_subject(m.source_uid, m.target_uid)), columns) for m in matches
    ]
    with writing(out) as file, Workbook(file, {"in_memory": True}) as book:
        _write(book, [*header, EXPORTED_HEADING], rows)
    return len(rows)


def _row(match: ColumnPair, held: Decision | None, columns: dict[str, Column]) -> dict[str, Any]:
    verdict = "accepted" if match.status == "accepted" else "cleared"
    note = held.note[:_LONGEST_TEXT] if held and held.note else None
    was = Exported(
        match.source_uid, match.target_uid, verdict, held.id if held else None, note_digest(note)
    )
    row = vars(match) | {
        "decision": None if verdict == "cleared" else verdict,
        "note": note,
        EXPORTED_HEADING: was.cell(),
    }
    for side, uid in (("source", match.source_uid), ("target", match.target_uid)):
        if column := columns.get(uid):
            row[f"{side}_type"], row[f"{side}_description"] = column.type, column.description
            row[f"{side}_samples"] = ", ".join(column.samples[:5])
    return row


def _write(book: Any, header: list[str], rows: list[dict[str, Any]]) -> None:
    sheet = book.add_worksheet("matches")
    text = book.add_format({"num_format": "@"})  # stays text when someone edits it, too
    editable = book.add_format({"num_format": "@", "bg_color": "#FFF8DC"})
    styles = {"score": book.add_format({"num_format": "0.00"}), "rank": None}
    styles |= {"decision": editable, "note": editable}
    bold = book.add_format({"bold": True, "bottom": 1})
    for place, name in enumerate(header):
        values, style = [row.get(name) for row in rows], styles.get(name, text)
        width = _WIDTHS.get(name) or min(32, 3 + max(len(str(v or "")) for v in (name, *values)))
        sheet.set_column(place, place, width, style, {"hidden": name == EXPORTED_HEADING})
        sheet.write_string(0, place, name, bold)
        for number, value in enumerate(values, 1):
            if isinstance(value, str) and value:
                _write_text(sheet, number, place, value[:_LONGEST_TEXT], style)
            elif isinstance(value, int | float):
                sheet.write_number(number, place, value, style)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(rows), len(header) - 1)
    place = header.index("decision")
    choices = {
        "validate": "list",
        "source": ["accepted", "rejected"],
        "input_message": "Choose accepted or rejected. An empty cell is undecided.",
    }
    sheet.data_validation(1, place, len(rows) + 1000, place, choices)  # and rows that people add


def _write_text(sheet: Any, row: int, place: int, text: str, style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own XML
        sheet.write_rich_string(row, place, text[:1], text[1:2], text[2:], style)
    else:
        sheet.write_string(row, place, text, style)
