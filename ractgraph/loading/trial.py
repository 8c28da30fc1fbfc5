"""A plan tried on all the real rows: `check`, and the first half of `load`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ractgraph.catalog.replace import options_of
from ractgraph.errors import RactgraphError
from ractgraph.loading.examine import Target, examine
from ractgraph.loading.examine.converted import QUERY_ERRORS
from ractgraph.loading.examples import MOST_SHOWN, Masker, sources_of
from ractgraph.loading.extract import extract
from ractgraph.loading.probes import Probes
from ractgraph.loading.records import Batch, Fault, Rows
from ractgraph.loading.remedies import Remedies
from ractgraph.loading.report import CheckReport, Finding, TableRows
from ractgraph.loading.stage import Stage, quoted
from ractgraph.loading.staged import Staged
from ractgraph.model.records import Mapping
from ractgraph.sources import ReadOptions, Source, origins
from ractgraph.store import Graph, Transaction, results, schemas
from ractgraph.transform.commands import listed
from ractgraph.transform.index import TableRef
from ractgraph.transform.plan import Plan, make_plan, only_accepted

Sources = Source | Sequence[Source] | None


@dataclass
class Task:
    """What is to be moved, and from where."""

    mapping: Mapping
    plan: Plan
    sources: list[Source]
    options: ReadOptions
    is_remembered: bool  # the sources are the schema's origin, which has no login
    unused: int  # suggested matches

    @property
    def tables(self) -> list[TableRef]:
        return [table for table in self.plan.parts if self.plan.filled(table)]


class Trial(NamedTuple):
    report: CheckReport
    batches: list[Batch]


def task_for(
    graph: Graph, source: str, target: str, given: Sources, options: ReadOptions, suggested: bool
) -> Task:
    def read(tx: Transaction) -> tuple[Mapping, ReadOptions]:
        return results.read_mapping(tx, source, target), options_of(schemas.stored(tx).get(source))

    mapping, earlier = graph.read(read)
    used = mapping if suggested else only_accepted(mapping)
    plan = make_plan(used)
    sources: list[Any] = [] if given is None else [given]
    sources = [*given] if isinstance(given, list | tuple) else sources
    found: list[Source] = sources or [*origins.sources_of(mapping.source.origin)]
    if not found:
        raise RactgraphError(f"It is not known where the rows of {source} are. Give --from.")
    unused = {match.target_uid for match in mapping.matches if match.status == "suggested"}
    unused -= {f.target.uid for p in plan.tables for f in p.fills if f.value or f.state == "none"}
    task = Task(used, plan, found, options.after(earlier), not sources, len(unused))
    if not (task.tables or plan.questions()):
        raise RactgraphError(
            f"No accepted match or answer fills a table of {target} from {source}.",
            "ractgraph review",
        )
    return task


def try_out(task: Task, stage: Stage, target: Target, database: str | None) -> Trial:
    """`database` is the target's name, for the report."""
    plan, site = task.plan, Staged(task.plan, stage, target)
    _read_source(task, site)
    masker = Masker(site, task.options)
    remedies = Remedies(site, masker)
    probes = Probes(site, masker, remedies)
    try:
        findings = [*_questions(plan), *probes.findings()]
        rows = [Rows(t.table, f"FROM {site.relation(site.steps.final(t))}") for t in task.tables]
        batches, faults, unchecked = examine(stage, target, rows)
        refs = {id(table.table): table for table in task.tables}
        asked = {uid for f in findings if f.kind == "question" for uid in f.columns}
        for fault in faults:
            table = refs[id(fault.table)]
            if fault.kind == "null" and (column := table.columns.get(fault.columns[0])):
                fault.count -= fault.count if column.uid in asked else probes.explained[column]
            if fault.count > 0:
                findings.append(_finding(fault, table, site, masker, remedies))
        tables = [_counted(site, t, batch) for t, batch in zip(task.tables, batches, strict=True)]
        notes = [*_notes(task, site), *probes.notes, *unchecked]
    except QUERY_ERRORS as error:  # its message may quote a value
        raise RactgraphError(
            f"The rows can't be put together: DuckDB answered with {type(error).__name__}. "
            "Joined columns may hold values of different kinds."
        ) from None
    places = {table.uid: place for place, table in enumerate(plan.parts)}
    report = CheckReport(
        source=plan.source.name,
        target=plan.target.name,
        origin=origins.origin_of(task.sources),
        database=database,
        tables=tables,
        findings=sorted(findings, key=lambda finding: places[finding.table]),
        notes=notes,
    )
    return Trial(report, batches)


def target_of(task: Task, stage: Stage, database: str | Path | None) -> Target:
    filled = [table.table for table in task.tables]
    return Target(stage, task.mapping.target, filled, database, task.options)


def _read_source(task: Task, site: Staged) -> None:
    try:
        if site.wanted:
            extract(site.stage, task.sources, [*site.wanted.values()], task.options)
    except RactgraphError as error:
        if not task.is_remembered or "--from" in str(error):
            raise
        raise RactgraphError(
            f"{error} That is where {task.plan.source.name} was read, with no login; "
            "--from says where its rows are."
        ) from None


def _questions(plan: Plan) -> Iterator[Finding]:
    """An assumption about a join is tried on the rows instead."""
    for question in (question for question in plan.questions() if not question.is_assumption):
        yield Finding(
            kind="question",
            table=plan.target.table_of(question.uid).uid,
            columns=[uid for uid in (question.uid, *question.also) if uid in plan.target.columns],
            text=question.text,
            commands=question.commands,
        )


def _finding(
    fault: Fault, table: TableRef, site: Staged, masker: Masker, remedies: Remedies
) -> Finding:
    parts, shown = site.plan.parts[table], fault.examples[:MOST_SHOWN]
    cells = [
        masker.spelled(sources_of(p.row[name] for p in parts if name in p.row), values)
        for name, *values in zip(fault.columns, *shown, strict=True)
    ]
    return Finding(
        kind=fault.kind,
        table=table.uid,
        columns=[table.columns[n].uid if n in table.columns else n for n in fault.columns],
        count=fault.count,
        text=f"{fault.text[0].upper()}{fault.text[1:]}.",
        examples=list(dict.fromkeys(" + ".join(row) for row in zip(*cells, strict=True))),
        commands=list(dict.fromkeys(c for part in parts for c in remedies.for_fault(fault, part))),
    )


def _counted(site: Staged, table: TableRef, batch: Batch) -> TableRows:
    sources = [part.anchor.table for part in site.plan.parts[table] if part.anchor.table]
    rows_in = sum(site.stage.count(site.wanted[source].staged) for source in sources)
    return TableRows(
        table=table.uid,
        rows_from=[source.uid for source in sources],
        rows_in=rows_in,
        filtered=max(rows_in - batch.count, 0),
        rows_out=batch.count,
    )


def _notes(task: Task, site: Staged) -> Iterator[str]:
    if task.unused:
        yield (
            f"Columns with only a suggested match are not filled: {task.unused:,}. "
            "`ractgraph review` decides on them."
        )
    for table in task.tables:
        for key in task.plan.target.foreign_keys(table):
            held = task.plan.gives(key) and not key.inferred and site.held(key.referenced)
            if held and {*key.columns} <= {*site.columns(table)} and site.stage.count(held):
                same = " AND ".join(
                    f"{site.as_key(f'own.{quoted(a.name)}', b)} = "
                    f"{site.as_key(f'held.{quoted(b.name)}', b)}"
                    for a, b in zip(key.columns, key.referenced, strict=True)
                )
                rows = f"{site.steps.final(table)} own SEMI JOIN {held} held ON {same}"
                if count := site.stage.count(rows):
                    names = listed([column.uid for column in key.columns])
                    yield f"Rows whose {names} leads to a row that was there before: {count:,}."
