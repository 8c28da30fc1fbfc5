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
from ractgraph.review.files.finder import Finder
from ractgraph.review.files.headings import find_fields, is_mapping_header
from ractgraph.review.files.history import is_history, read_history, record_history
from ractgraph.review.files.sheets import OTHER_SCHEMAS, ImportedRow, SheetReader
from ractgraph.review.verdicts import Latest, take_step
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


def import_decisions(
    graph: Graph,
    file: str | Path,
    source: str | None = None,
    target: str | None = None,
    *,
    overwrite: bool = False,
    encoding: str | None = None,
    ignore: str | Sequence[str] = (),
) -> Imported:
    """Read a review workbook, a mapping as CSV or Excel, or a history as JSON Lines.

    A mapping or a history lands whole or not at all. Of a workbook, rows that someone has decided
    otherwise since the export are refused and the rest land. `overwrite` lets the file win.
    No row is accepted while a column that isn't read might hold verdicts, unless `ignore` names it.
    """
    path = Path(file).expanduser()
    if is_history(path, encoding):
        named = {name for name in (source, target) if name is not None}
        history = [
            d for d in read_history(path, encoding) if named <= d.schemas or d.schemas <= named
        ]
        recorded = record_history(graph, history)
        return Imported(recorded, len(history) - len(recorded))
    reader = _reader(graph, source, target, [ignore] if isinstance(ignore, str) else ignore)
    imported_rows = reader.read(path, encoding)
    if not imported_rows and set(reader.skipped) == {OTHER_SCHEMAS}:
        raise RactgraphError(f"No row of {file} names the schemas given as --source and --target.")
    result = Imported(skipped=dict(reader.skipped), ignored=reader.ignored)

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

    result.recorded = take_step(graph, plan).recorded
    return result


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
    imported_rows = _reader(graph, None, None).read(file)
    past = defaultdict(list)
    for decision in graph.read(decisions.history):
        past[decision.subject].append(decision)

    def is_waiting(row: ImportedRow) -> bool:
        own, before = past[row.decision.subject], row.exported and row.exported.decision_id
        since = takewhile(lambda decision: decision.id != before, reversed(own))
        latest = own[-1] if own else None
        return not any(_is_recorded(row, held) for held in [*since, latest])

    return sum(map(is_waiting, imported_rows))


def _reader(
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
    if overwrite or not against:
        return None
    other = against[0]
    return (
        f"{other.by} has decided `{other.verdict}` on {other.source_uid} and {other.target_uid} "
        f"({other.at:%Y-%m-%d %H:%M %Z}). Pass --overwrite to let the file win."
    )
