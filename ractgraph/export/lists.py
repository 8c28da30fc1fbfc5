"""Matches, candidates and predicted tables as CSV or JSON, and decisions as JSON Lines."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json

from ractgraph.errors import RactgraphError
from ractgraph.plumbing.files import Out, write_text
from ractgraph.plumbing.garbage import collecting_seldom
from ractgraph.review.files.cells import as_csv_text
from ractgraph.review.verdicts import checked_history
from ractgraph.store import Graph, results

_ENDS = ("source_schema", "source_table", "source_column", "target_schema", "target_table")
NAME_FIELDS = (*_ENDS, "target_column")
_PAIR_FIELDS = (*NAME_FIELDS, "score", "rank", "status", "kind")
_TABLE_FIELDS = (*_ENDS, "score", "rank")
_ROWS_AT_ONCE = 10_000


def export_matches(
    graph: Graph,
    out: Out = None,
    source: str | None = None,
    target: str | None = None,
    *,
    as_json: bool = False,
    samples: bool = False,
) -> int:
    """Write each match once, as CSV, JSON or a review workbook, and return how many."""
    _keep_edits(graph, out)
    if _suffix(out) == ".xlsx" and not as_json:
        from ractgraph.review.files.workbook import export_workbook

        return export_workbook(graph, Path(out or "").expanduser(), source, target, samples)
    return _export(lambda: results.matches(graph, source, target), _PAIR_FIELDS, out, as_json)


def export_candidates(
    graph: Graph,
    out: Out = None,
    source: str | None = None,
    target: str | None = None,
    *,
    as_json: bool = False,
) -> int:
    """Write every source column's shortlist, and return how many rows."""
    _keep_edits(graph, out)
    return _export(lambda: results.candidates(graph, source, target), _PAIR_FIELDS, out, as_json)


def export_tables(
    graph: Graph,
    out: Out = None,
    source: str | None = None,
    target: str | None = None,
    *,
    as_json: bool = False,
) -> int:
    """Write every source column's predicted tables, and return how many rows."""
    return _export(
        lambda: results.predicted_tables(graph, source, target), _TABLE_FIELDS, out, as_json
    )


def export_decisions(
    graph: Graph, out: Out = None, source: str | None = None, target: str | None = None
) -> int:
    """Write the history as JSON Lines, oldest first, and return how many decisions."""
    history = graph.read(lambda tx: checked_history(tx, source, target))
    named = {name for name in (source, target) if name is not None}
    chosen = [d for d in history if d.schemas <= named or d.schemas >= named]
    write_text(out, (_json(decision) + "\n" for decision in chosen))
    return len(chosen)


def _keep_edits(graph: Graph, out: Out) -> None:
    if _suffix(out) in (".xlsx", ".csv") and (path := Path(out or "").expanduser()).is_file():
        from ractgraph.review.files.apply import keep_edits

        keep_edits(graph, path)


def _suffix(out: Out) -> str:
    return Path(out or "").suffix.lower()


@collecting_seldom()
def _export(
    read: Callable[[], Sequence[BaseModel]], fields: Sequence[str], out: Out, as_json: bool
) -> int:
    if not as_json and _suffix(out) not in ("", ".csv", ".json", ".txt"):
        raise RactgraphError(
            f"Can't tell a format from the name {out}. End it in .csv or .json, "
            "or for matches in .xlsx."
        )
    records = read()
    rows = map(attrgetter(*fields), records)
    pieces = _json_array if as_json or _suffix(out) == ".json" else _csv
    write_text(out, pieces(fields, rows))
    return len(records)


def _csv(fields: Sequence[str], rows: Iterator[tuple[Any, ...]]) -> Iterator[str]:
    text = cache(as_csv_text)
    batch: list[Sequence[Any]] = [fields]
    while batch:
        buffer = io.StringIO()
        csv.writer(buffer).writerows(batch)
        yield buffer.getvalue()
        batch = [
            [text(cell) if type(cell) is str else cell for cell in row]
            for row in islice(rows, _ROWS_AT_ONCE)
        ]


def _json_array(fields: Sequence[str], rows: Iterable[tuple[Any, ...]]) -> Iterator[str]:
    yield "["
    for number, row in enumerate(rows):
        yield (",\n" if number else "\n") + _json(dict(zip(fields, row, strict=True)))
    yield "\n]\n"


def _json(value: object) -> str:
    return to_json(value, ensure_ascii=True, inf_nan_mode="null").decode()
