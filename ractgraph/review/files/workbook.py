"""Matches as a workbook to review in, which `import` reads back."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook

from ractgraph.errors import RactgraphError
from ractgraph.model.answers import MapAnswer
from ractgraph.model.records import ColumnPair, Decision, match_subject
from ractgraph.model.rules import scopes
from ractgraph.model.schema import Column, Schema, make_uid
from ractgraph.plumbing.files import writing
from ractgraph.plumbing.garbage import collecting_seldom
from ractgraph.review.files.cells import (
    EXPORTED_HEADING,
    EXPORTED_WITH_SQL,
    OWN_DETAILS,
    Exported,
    note_digest,
)
from ractgraph.review.files.expressions import expression_digest, readable
from ractgraph.review.files.finder import Names
from ractgraph.store import Graph, Transaction, decisions, results, schemas

MAX_ROWS = 200_000
_LONGEST_TEXT = 10_000
_LONGEST_CELL = 32_767
_NAMES = [
    f"{side}_{part}" for side in ("source", "target") for part in ("schema", "table", "column")
]
_WIDTHS = {
    "score": 8,
    "rank": 7,
    "decision": 12,
    "kind": 11,
    "note": 30,
    "expression": 40,
    "reason": 60,
}

Rules = dict[str, dict[str, Decision]]  # `map` answers, by their target and then their source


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
        names.update((source, target) if source and target else ())
        return matches, decisions.history(tx), [schemas.load(tx, name) for name in names]

    matches, history, involved = graph.read(read)
    latest = {decision.subject: decision for decision in history}
    columns = {
        uid: column
        for schema in involved
        for uid, column in zip(schema.column_uids(), schema.columns(), strict=True)
    }
    pairs, rules = list(matches), {}
    if has_sql := source is not None and target is not None:
        rules = _rules(list(latest.values()), make_uid(source or ""))
        into = next(schema for schema in involved if schema.name == target)
        pairs += _unfilled(source or "", into, matches, latest.values())
    hidden = EXPORTED_WITH_SQL if has_sql else EXPORTED_HEADING
    header = [*_NAMES, "score", "decision", "note", *["expression"] * has_sql, "rank"]
    header += [detail for detail in OWN_DETAILS if samples or not detail.endswith("samples")]
    rows = [
        _row(m, latest.get(match_subject(m.source_uid, m.target_uid)), _rule(m, rules), columns)
        for m in pairs
    ]
    with writing(out) as file, Workbook(file, {"in_memory": True}) as book:
        _write(book, [*header, hidden], rows)
    return len(matches)


def _rules(latest: list[Decision], source: str) -> Rules:
    rules: Rules = {}
    for d in latest:
        if (
            d.topic == "map"
            and isinstance(d.answer, MapAnswer)
            and scopes(d.source_uid)[2] == source
        ):
            rules.setdefault(d.target_uid, {})[d.source_uid] = d
    return rules


def _rule(match: ColumnPair, rules: Rules) -> Decision | None:
    """The answer for the row's own FROM table, or else for all, or else any."""
    own = rules.get(match.target_uid, {})
    fitting = [own[uid] for uid in scopes(match.source_uid) if uid in own] or [*own.values()][:1]
    return next(iter(fitting), None)


def _unfilled(
    source: str, target: Schema, matches: list[ColumnPair], latest: Iterable[Decision]
) -> Iterator[ColumnPair]:
    """The columns without a match, apart from those that a person has left empty."""
    settled, schema = {match.target_uid for match in matches}, make_uid(source)
    for d in latest:
        is_empty = d.verdict == "no_match" or d.answer == MapAnswer(none=True)
        settled.update(d.subject if is_empty and schema in d.subject else ())
    for uid in target.column_uids():
        if settled.isdisjoint(scopes(uid)):
            names = dict(zip(_NAMES, (source, "", "", *Names.of(uid)), strict=True))
            yield ColumnPair.model_validate(names | {"source_uid": schema, "target_uid": uid})


def _row(
    match: ColumnPair, held: Decision | None, rule: Decision | None, columns: dict[str, Column]
) -> dict[str, Any]:
    verdict = "accepted" if match.status == "accepted" else "cleared"
    note = held.note[:_LONGEST_TEXT] if held and held.note else None
    answer = rule.answer if rule and isinstance(rule.answer, MapAnswer) else MapAnswer()
    sql = readable(answer.expr, answer.dialect) if answer.expr else ""
    was = Exported(
        match.source_uid, match.target_uid, verdict, held.id if held else None, note_digest(note),
        rule.id if rule else None, expression_digest(sql),
    )  # fmt: skip
    row = vars(match) | dict.fromkeys((EXPORTED_HEADING, EXPORTED_WITH_SQL), was.cell())
    row |= {"decision": None if verdict == "cleared" else verdict, "note": note, "expression": sql}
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
    styles |= {"decision": editable, "note": editable, "expression": editable}
    bold = book.add_format({"bold": True, "bottom": 1})
    for place, name in enumerate(header):
        values, style = [row.get(name) for row in rows], styles.get(name, text)
        width = _WIDTHS.get(name) or min(32, 3 + max(len(str(v or "")) for v in (name, *values)))
        sheet.set_column(place, place, width, style, {"hidden": name == header[-1]})
        sheet.write_string(0, place, name, bold)
        for number, value in enumerate(values, 1):
            if isinstance(value, str) and value:
                _write_text(sheet, number, place, value[:_LONGEST_CELL], style)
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
