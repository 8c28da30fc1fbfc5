"""`import`: every kind of file that holds decisions."""

from collections.abc import Sequence
from pathlib import Path

from ractgraph.errors import RactgraphError
from ractgraph.plumbing.garbage import collecting_seldom
from ractgraph.review.files.apply import Imported, record_rows, sheet_reader
from ractgraph.review.files.history import is_history, read_history, record_history
from ractgraph.review.files.sheets import OTHER_SCHEMAS
from ractgraph.review.verdicts import step_in
from ractgraph.store import Graph, Transaction

YAML_SUFFIXES = (".yaml", ".yml")


@collecting_seldom()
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
    """Read a review workbook, a mapping as YAML, CSV or Excel, or a history as JSON Lines.

    A mapping or a history lands whole or not at all. Of a workbook, rows that someone has decided
    otherwise since the export are refused and the rest land. `overwrite` lets the file win.
    No row is accepted while a column that isn't read might hold verdicts, unless `ignore` names it.
    """
    path = Path(file).expanduser()
    named = {name for name in (source, target) if name is not None}
    if path.suffix.lower() in YAML_SUFFIXES:
        from ractgraph.export.mapping.merging import import_mapping  # sqlglot is slow to import

        return import_mapping(graph, path, named, overwrite, encoding)
    if is_history(path, encoding):
        history = [
            d for d in read_history(path, encoding) if named <= d.schemas or d.schemas <= named
        ]
        recorded = record_history(graph, history)
        return Imported(recorded, len(history) - len(recorded))
    reader = sheet_reader(graph, source, target, [ignore] if isinstance(ignore, str) else ignore)
    rows = reader.read(path, encoding)
    if not rows and set(reader.skipped) == {OTHER_SCHEMAS}:
        raise RactgraphError(f"No row of {file} names the schemas given as --source and --target.")

    def write(tx: Transaction) -> Imported:
        result = Imported(skipped=dict(reader.skipped), ignored=reader.ignored)
        record_rows(tx, graph.user, rows, result, overwrite)
        if reader.expressions:
            from ractgraph.export.expression_cells import answers_of

            answers = answers_of(tx, reader.expressions, result, overwrite)
            result.recorded += step_in(tx, graph.user, lambda *_: answers).recorded
        return result

    return graph.write(write)
