"""What a mapping leaves unfilled, drops or would not fit."""

from collections import Counter

from pydantic import BaseModel, computed_field

from ractgraph.model.answers import DEFAULT_DIALECT
from ractgraph.plumbing.garbage import collecting_seldom
from ractgraph.store import Graph
from ractgraph.transform.dialects import dialect_named
from ractgraph.transform.direction import plan_between
from ractgraph.transform.fills import Conflict, Fill
from ractgraph.transform.index import ColumnRef
from ractgraph.transform.plan import Plan
from ractgraph.transform.questions import Question


class Coverage(BaseModel):
    """Columns are named by uid. It describes the SQL that `export_sql` would write."""

    source: str
    target: str
    source_columns: int
    target_columns: int
    filled: int  # target columns
    unreviewed: int  # of those, the ones that rest on a suggestion
    required_unfilled: list[str]
    optional_unfilled: list[str]  # and required ones of a table that a person has left out whole
    dropped: list[str]  # source columns that nothing reads
    dropped_by_decision: list[str]
    conflicts: list[Conflict]
    questions: list[Question]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def complete(self) -> bool:
        return not (self.required_unfilled or self.dropped or self.conflicts or self.questions)


@collecting_seldom()
def coverage(graph: Graph, source: str, target: str, *, dialect: str = DEFAULT_DIALECT) -> Coverage:
    """Required target columns unfilled, source columns dropped, conflicts and open questions.

    `dialect` is that of the export, since an expression may not keep its value in another.
    """
    return coverage_of(plan_between(graph, source, target), dialect_named(dialect))


def coverage_of(plan: Plan, dialect: str = DEFAULT_DIALECT) -> Coverage:
    fills = [fill for table in plan.tables for fill in table.fills]
    states = Counter(fill.state for fill in fills)
    required: list[str] = []
    optional: list[str] = []
    for table in plan.tables:
        for fill in (fill for fill in table.fills if fill.value is None):
            left_out = table.anchor.table is None and fill.state == "none"
            (required if fill.target.required and not left_out else optional).append(
                fill.target.uid
            )
    read = {column.uid for fill in fills for column in _read_by(fill)}
    unread = [uid for uid in plan.source.columns if uid not in read]
    return Coverage(
        source=plan.source.name,
        target=plan.target.name,
        source_columns=len(plan.source.columns),
        target_columns=len(fills),
        filled=states["accepted"] + states["unreviewed"],
        unreviewed=states["unreviewed"],
        required_unfilled=required,
        optional_unfilled=optional,
        dropped=[uid for uid in unread if uid not in plan.left_behind],
        dropped_by_decision=[uid for uid in unread if uid in plan.left_behind],
        conflicts=[conflict for fill in fills for conflict in fill.conflicts_in(dialect)],
        questions=plan.questions(),
    )


def _read_by(fill: Fill) -> list[ColumnRef]:
    """A key that a join follows lives on in the joined values."""
    if fill.value is None:
        return []
    reads = [*fill.reads, *fill.matched]
    keys = [c for path, _ in reads for hop in path for c in (*hop.starts, *hop.ends)]
    return [*(column for _, column in reads), *fill.value.inner, *keys]
