"""`check` and `load`."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext, suppress
from datetime import UTC, datetime
from pathlib import Path

from ractgraph.errors import ConfirmationNeeded, RactgraphError
from ractgraph.loading.records import Batch
from ractgraph.loading.report import CheckReport, Finding, LoadRefused
from ractgraph.loading.stage import Stage, staging
from ractgraph.loading.trial import Sources, Task, target_of, task_for, try_out
from ractgraph.loading.write import Database, opened
from ractgraph.loading.write.database import is_about_rights, label
from ractgraph.model.loads import Load, LoadedTable
from ractgraph.model.schema import Table, make_uid
from ractgraph.plumbing.garbage import collecting_seldom
from ractgraph.sources import ReadOptions
from ractgraph.sources.origins import origin_of
from ractgraph.store import Graph, loads

log = logging.getLogger(__name__)


@collecting_seldom()
def check(
    graph: Graph,
    source: str,
    target: str,
    rows_from: Sources = None,
    into: str | Path | None = None,
    *,
    suggested: bool = False,
    options: ReadOptions = ReadOptions(),  # noqa: B008 - it is frozen
) -> CheckReport:
    """Run the mapping on all rows, write nothing, and report what would stop a load.

    `rows_from` is what `ingest` takes, or a list of that; by default, the schema's origin. `into`
    is the target database. Without it, the stored schema counts as an empty one. `suggested` uses
    suggested matches too, which a load never does.

        check(graph, "shop", "crm", "shop.sql", "postgresql://me@localhost/crm").findings
    """
    task = task_for(graph, source, target, rows_from, options, suggested)
    opening = nullcontext() if into is None else opened(into, task.options.timeout)
    with opening as database, staging(graph.settings) as stage:
        live = target_of(task, stage, into)
        report, batches = try_out(task, stage, live, database.name if database else None)
        if database:
            tables = [batch.table for batch in batches]
            if repeat := _repeat(graph, task, database, tables, database.counts(tables)):
                report.findings.insert(
                    0, Finding(kind="repeat", table=make_uid(target), text=repeat)
                )
            # Who only checks need not be allowed to write.
            for finding in _obstacles(task, database, batches):
                if is_about_rights(finding.text):
                    report.notes.append(f"For a load: {finding.text}")
                else:
                    report.findings.append(finding)
    return report


@collecting_seldom()
def load(
    graph: Graph,
    source: str,
    target: str,
    rows_from: Sources = None,
    into: str | Path | None = None,
    *,
    yes: bool = False,
    again: bool = False,
    confirm: Callable[[CheckReport], bool] | None = None,
    options: ReadOptions = ReadOptions(),  # noqa: B008 - it is frozen
) -> CheckReport:
    """`check`, and then write all rows into the database `into` in one transaction.

    It raises LoadRefused if there are findings, and ConfirmationNeeded unless `yes` is set or
    `confirm` agrees to the report. `again` allows rows that an earlier load seems to have written.

        load(graph, "shop", "crm", "shop.sql", "crm.db", yes=True).tables
    """
    if into is None:
        raise RactgraphError("Name the database to load, with --into.")
    task = task_for(graph, source, target, rows_from, options, suggested=False)
    with opened(into, task.options.timeout) as database, staging(graph.settings) as stage:
        live = target_of(task, stage, into)
        tables = [live.table(table.table) for table in task.tables]

        def refuse_repeat(counts: list[int]) -> None:
            if not again and (repeat := _repeat(graph, task, database, tables, counts)):
                raise RactgraphError(f"Nothing was written. {repeat}")

        refuse_repeat(database.counts(tables))
        report, batches = try_out(task, stage, live, database.name)
        report.findings += _obstacles(task, database, batches)
        if report.findings:
            raise LoadRefused(report)
        if not ((confirm and confirm(report)) or yes):
            count = sum(batch.count for batch in batches)
            raise ConfirmationNeeded(f"This would add {count:,} rows to {database.name}.")
        record = Load(
            source=source, target=target, origin=report.origin, database=database.name,
            identity=database.identity, by=graph.user,
        )  # fmt: skip
        _write(graph, stage, database, batches, record, refuse_repeat)
    return report


def list_loads(graph: Graph) -> list[Load]:
    """Every load that has begun to write, oldest first."""
    return graph.read(loads.history)


def _write(
    graph: Graph,
    stage: Stage,
    database: Database,
    batches: list[Batch],
    record: Load,
    guard: Callable[[list[int]], None],
) -> None:
    """The record comes before the first row, so that a load that is killed is known of."""

    def begun(counts: list[int]) -> None:
        guard(counts)  # again, now that no other load can write
        record.tables = [
            LoadedTable(table=label(batch.table), before=count, rows=batch.count)
            for batch, count in zip(batches, counts, strict=True)
        ]
        graph.write(lambda tx: loads.record(tx, record))

    try:
        database.write(stage, batches, begun)
    except BaseException:
        with suppress(RactgraphError):  # it then stays `started`, which is to say unknown
            before = [table.before for table in record.tables]
            if before and database.counts([batch.table for batch in batches]) == before:
                record.status, record.finished_at = "failed", datetime.now(UTC)
                graph.write(lambda tx: loads.record(tx, record))
        raise
    record.status, record.finished_at = "done", datetime.now(UTC)
    try:
        graph.write(lambda tx: loads.record(tx, record))
    except RactgraphError as error:
        log.warning("All rows are loaded, but the graph still has the load as started: %s", error)


def _repeat(
    graph: Graph, task: Task, database: Database, tables: Sequence[Table], counts: list[int]
) -> str | None:
    """An earlier load counts while a table that it filled has more rows than it had before."""
    now, origin = dict(zip(map(label, tables), counts, strict=True)), origin_of(task.sources)
    for earlier in reversed(graph.read(lambda tx: loads.history(tx, database.identity))):
        is_same = earlier.source == task.plan.source.name or earlier.origin == origin
        grown = [t.table for t in earlier.tables if t.rows and now.get(t.table, 0) > t.before]
        if is_same and grown and earlier.status != "failed":
            did = "loaded" if earlier.status == "done" else "began to load"
            return (
                f"{earlier.by} already {did} {earlier.source} into {database.name} at "
                f"{earlier.started_at:%Y-%m-%d %H:%M} UTC, and {grown[0]} seems to hold those "
                "rows. To add rows all the same, give `load` --again."
            )
    return None


def _obstacles(task: Task, database: Database, batches: list[Batch]) -> Iterator[Finding]:
    for text in database.obstacles(batches):
        yield Finding(kind="target", table=make_uid(task.plan.target.name), text=text)
