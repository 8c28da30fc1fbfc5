"""Recording what a file asks for, unless someone has decided otherwise."""

import shlex
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from ractgraph.errors import RactgraphError
from ractgraph.model.records import Decision
from ractgraph.model.rules import Rulings
from ractgraph.review.files.cells import note_digest
from ractgraph.review.files.expressions import ExpressionEdit
from ractgraph.review.files.finder import Finder
from ractgraph.review.files.headings import find_fields, is_mapping_header
from ractgraph.review.files.sheets import ImportedRow, SheetReader
from ractgraph.review.verdicts import Latest, step_in
from ractgraph.sources.grid import read_grids
from ractgraph.store import Graph, Transaction, decisions, names
from ractgraph.store import schemas as store


@dataclass
class Imported:
    recorded: list[Decision] = field(default_factory=list)
    already_known: int = 0
    skipped: dict[str, int] = field(default_factory=dict)  # rows, by reason
    refused: list[str] = field(default_factory=list)  # of a workbook: each row, and why
    ignored: list[str] = field(default_factory=list)  # the columns that were not read


def record_rows(
    tx: Transaction, user: str, imported_rows: list[ImportedRow], result: Imported, overwrite: bool
) -> None:
    def plan(tx: Transaction, latest: Latest) -> list[Decision]:
        new = [
            row for row in imported_rows if not _is_recorded(row, latest.get(row.decision.subject))
        ]
        present = names.existing(tx, [uid for row in new for uid in row.decision.subject[1:]])
        rulings = Rulings(latest.values())
        objections = [(row, _objection(row, latest, rulings, present, overwrite)) for row in new]
        result.already_known = len(imported_rows) - len(new)
        result.refused = [f"{row.where}: {why}" for row, why in objections if why]
        if any(why and not row.in_workbook for row, why in objections):
            more = f" So for {len(result.refused) - 1:,} more rows." if result.refused[1:] else ""
            raise RactgraphError(f"{result.refused[0]}{more} Nothing was imported.")
        return [row.decision for row, why in objections if not why]

    result.recorded = step_in(tx, user, plan).recorded


def keep_edits(graph: Graph, out: Path) -> None:
    """Refuse to replace a file that holds decisions which were never imported."""
    try:
        grids = read_grids(out, None, is_mapping_header)
        fields = {field for grid in grids for field in find_fields(grid.header)}
    except RactgraphError:
        return
    is_reviewed = "source_column" in fields and fields & {"decision", "approved", "exported"}
    if is_reviewed and (count := _waiting_edits(graph, out)):
        raise RactgraphError(
            f"{out} holds decisions that were never imported ({count:,}). "
            "Name another file, or import them first.",
            shlex.join(["ractgraph", "import", str(out)]),
        )


def _waiting_edits(graph: Graph, file: Path) -> int:
    reader = sheet_reader(graph, None, None)
    imported_rows = reader.read(file)
    past, rules = defaultdict(list), defaultdict(list)
    for decision in graph.read(decisions.history):
        past[decision.subject].append(decision)
        rules[decision.topic, decision.target_uid].append(decision)

    def is_waiting(row: ImportedRow) -> bool:
        own, before = past[row.decision.subject], row.exported and row.exported.decision_id
        since = takewhile(lambda decision: decision.id != before, reversed(own))
        latest = own[-1] if own else None
        return not any(_is_recorded(row, held) for held in [*since, latest])

    def is_typed_only(edit: ExpressionEdit) -> bool:
        own = rules["map", edit.target_uid]
        since = takewhile(lambda decision: decision.id != edit.rule_id, reversed(own))
        return not any(decision.via == "workbook" for decision in since)

    return sum(map(is_waiting, imported_rows)) + sum(map(is_typed_only, reader.expressions))


def sheet_reader(
    graph: Graph, source: str | None, target: str | None, ignore: Sequence[str] = ()
) -> SheetReader:
    stored = graph.read(lambda tx: store.require(tx, source, target))
    needed = [source, target] if source and target else list(stored)
    return SheetReader(
        lambda: Finder(graph.read(lambda tx: [store.load(tx, n) for n in needed])),
        source,
        target,
        ignore,
    )


def _is_recorded(row: ImportedRow, held: Decision | None) -> bool:
    wanted = row.decision
    if held is None:
        return wanted.verdict == "cleared" and not wanted.note
    seen = note_digest(held.note), row.exported and row.exported.note_digest
    return held.verdict == wanted.verdict and (not wanted.note or note_digest(wanted.note) in seen)


def _objection(
    row: ImportedRow, latest: Latest, rulings: Rulings, present: Container[str], overwrite: bool
) -> str | None:
    wanted, was = row.decision, row.exported
    if wanted.source_uid not in present or wanted.target_uid not in present:
        return f"{wanted.source_uid} or {wanted.target_uid} has left the graph. Export again."
    against = []
    if held := latest.get(wanted.subject):
        if was:
            unmoved = held.id == was.decision_id or held.verdict == was.verdict != "cleared"
        else:
            unmoved = held.verdict == "cleared"
        against += [] if unmoved or held.verdict == wanted.verdict else [held]
    if wanted.verdict == "accepted" and not (held and held.verdict == "accepted"):
        wider = rulings.ruling_out(wanted.source_uid, wanted.target_uid)
        against += [decision for decision in wider if decision is not held]
    return None if overwrite or not against else decided_otherwise(against[0])


def decided_otherwise(other: Decision) -> str:
    what = f"`{other.verdict}` on {other.source_uid} and {other.target_uid}"
    if other.topic == "map":
        what = f"how to fill {other.target_uid}"
    return (
        f"{other.by} has decided {what} "
        f"({other.at:%Y-%m-%d %H:%M %Z}). Pass --overwrite to let the file win."
    )
