"""Recording what a file asks for, unless someone has decided otherwise."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from ractgraph.errors import RactgraphError
from ractgraph.model.records import Decision
from ractgraph.model.schema import make_uid, split_uid
from ractgraph.review.files.cells import note_digest
from ractgraph.review.files.finder import Finder
from ractgraph.review.files.history import is_history, read_history, record_history
from ractgraph.review.files.sheets import OTHER_SCHEMAS, SheetReader, Wish
from ractgraph.review.verdicts import Latest, take_step
from ractgraph.store import Graph, Transaction, decisions, names
from ractgraph.store import schemas as store


@dataclass
class Imported:
    recorded: list[Decision] = field(default_factory=list)
    already_known: int = 0
    skipped: dict[str, int] = field(default_factory=dict)  # rows, by reason
    refused: list[str] = field(default_factory=list)  # of a workbook: each row, and why


def import_decisions(
    graph: Graph,
    file: str | Path,
    source: str | None = None,
    target: str | None = None,
    *,
    overwrite: bool = False,
    encoding: str | None = None,
) -> Imported:
    """Read a review workbook, a mapping as CSV or Excel, or a history as JSON Lines.

    A mapping or a history lands whole or not at all. Of a workbook, rows that someone has decided
    otherwise since the export are refused and the rest land. `overwrite` lets the file win.
    """
    path = Path(file).expanduser()
    if is_history(path, encoding):
        named = {name for name in (source, target) if name is not None}
        history = [
            d for d in read_history(path, encoding) if named <= d.schemas or d.schemas <= named
        ]
        recorded = record_history(graph, history)
        return Imported(recorded, len(history) - len(recorded))
    reader = _reader(graph, source, target)
    wishes = reader.read(path, encoding)
    if not wishes and set(reader.skipped) == {OTHER_SCHEMAS}:
        raise RactgraphError(f"No row of {file} names the schemas given as --source and --target.")
    result = Imported(skipped=dict(reader.skipped))

    def plan(tx: Transaction, latest: Latest) -> list[Decision]:
        new = [w for w in wishes if not _is_recorded(w, latest.get(w.decision.subject))]
        present = names.existing(tx, [uid for wish in new for uid in wish.decision.subject[1:]])
        objections = [(wish, _objection(wish, latest, present, overwrite)) for wish in new]
        result.already_known = len(wishes) - len(new)
        result.refused = [f"{wish.where}: {why}" for wish, why in objections if why]
        if any(why and not wish.in_workbook for wish, why in objections):
            more = f" So for {len(result.refused) - 1:,} more rows." if result.refused[1:] else ""
            raise RactgraphError(f"{result.refused[0]}{more} Nothing was imported.")
        return [wish.decision for wish, why in objections if not why]

    result.recorded = take_step(graph, plan).recorded
    return result


def waiting_edits(graph: Graph, workbook: Path) -> int:
    """How many changed rows of a review workbook have never been imported."""
    wishes = [wish for wish in _reader(graph, None, None).read(workbook) if wish.in_workbook]
    past = defaultdict(list)
    for decision in graph.read(decisions.history):
        past[decision.subject].append(decision)

    def is_waiting(wish: Wish) -> bool:
        own, before = past[wish.decision.subject], wish.exported and wish.exported.decision_id
        since = takewhile(lambda decision: decision.id != before, reversed(own))
        latest = own[-1] if own else None
        return not any(_is_recorded(wish, held) for held in [*since, latest])

    return sum(map(is_waiting, wishes))


def _reader(graph: Graph, source: str | None, target: str | None) -> SheetReader:
    stored = graph.read(lambda tx: store.require(tx, source, target))
    needed = [source, target] if source and target else list(stored)
    return SheetReader(
        lambda: Finder(graph.read(lambda tx: [store.load(tx, n) for n in needed])), source, target
    )


def _is_recorded(wish: Wish, held: Decision | None) -> bool:
    wanted = wish.decision
    if held is None:
        return wanted.verdict == "cleared" and not wanted.note
    seen = note_digest(held.note), wish.exported and wish.exported.note_digest
    return held.verdict == wanted.verdict and (not wanted.note or note_digest(wanted.note) in seen)


def _objection(wish: Wish, latest: Latest, present: Container[str], overwrite: bool) -> str | None:
    wanted, was = wish.decision, wish.exported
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
        against += _ruling_out(wanted, latest)
    if overwrite or not against:
        return None
    other = against[0]
    return (
        f"{other.by} has decided `{other.verdict}` on {other.source_uid} and {other.target_uid} "
        f"({other.at:%Y-%m-%d %H:%M %Z}). Pass --overwrite to let the file win."
    )


def _ruling_out(pair: Decision, latest: Latest) -> list[Decision]:
    """Rejections of the columns' tables, and verdicts that one of the columns has no match."""
    a, b = (
        [make_uid(*parts[:-1]), make_uid(parts[0]), make_uid(*parts)]
        for parts in map(split_uid, (pair.source_uid, pair.target_uid))
    )
    wider = (latest.get(("match", *sorted((x, y)))) for x in a for y in b)
    return [
        d
        for d in wider
        if d and d.subject != pair.subject and d.verdict in ("rejected", "no_match")
    ]
