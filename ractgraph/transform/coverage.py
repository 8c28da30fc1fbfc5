"""What a mapping leaves unfilled, drops or would not fit."""

from collections import Counter

from pydantic import BaseModel, computed_field

from ractgraph.model.allowed import allowed_values
from ractgraph.model.answers import DEFAULT_DIALECT
from ractgraph.plumbing.garbage import collecting_seldom
from ractgraph.store import Graph
from ractgraph.transform.conversions import Conversions
from ractgraph.transform.dialects import dialect_named
from ractgraph.transform.direction import plan_between
from ractgraph.transform.fills import Conflict, conflict
from ractgraph.transform.index import ColumnRef, TableRef
from ractgraph.transform.parts import TablePlan
from ractgraph.transform.plan import Plan
from ractgraph.transform.questions import Question

_MOST_NAMED = 20


class TableCoverage(BaseModel):
    """A target table, with its share of the lists in `Coverage`."""

    table: str
    rows_from: list[str]
    required_unfilled: list[str]
    questions: list[Question]
    conflicts: list[Conflict]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def blocks_load(self) -> bool:
        """A conflict does so only if a real row bears it out, which `check` tells."""
        is_open = any(not question.is_assumption for question in self.questions)
        return is_open or bool(self.rows_from and self.required_unfilled)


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
    dropped_tables: list[str]  # those of which every column is
    dropped_by_decision: list[str]
    conflicts: list[Conflict]
    questions: list[Question]
    tables: list[TableCoverage]  # those that block a load come first

    @computed_field  # type: ignore[prop-decorator]
    @property
    def complete(self) -> bool:
        return not (self.required_unfilled or self.dropped or self.conflicts or self.questions)


@collecting_seldom()
def coverage(
    graph: Graph,
    source: str,
    target: str,
    *,
    dialect: str = DEFAULT_DIALECT,
    accepted_only: bool = False,
) -> Coverage:
    """Required target columns unfilled, source columns dropped, conflicts and open questions.

    `dialect` is that of the export, since an expression may not keep its value in another.
    """
    return coverage_of(plan_between(graph, source, target, accepted_only), dialect_named(dialect))


def coverage_of(plan: Plan, dialect: str = DEFAULT_DIALECT) -> Coverage:
    questions: dict[TableRef, list[Question]] = {table: [] for table in plan.parts}
    for question in plan.questions():
        questions[plan.target.table_of(question.uid)].append(question)
    tables = [
        TableCoverage(
            table=table.uid,
            rows_from=[part.anchor.table.uid for part in parts if part.anchor.table],
            required_unfilled=[column.uid for column in required_unfilled(parts)],
            questions=questions[table],
            conflicts=[each for part in parts for each in _conflicts(part, dialect)],
        )
        for table, parts in plan.parts.items()
    ]
    required = dict.fromkeys(uid for table in tables for uid in table.required_unfilled)
    fills = [fill for table in plan.tables for fill in table.fills]
    filled = {fill.target.uid for fill in fills if fill.value}
    read = {column.uid for part in plan.tables for column in read_by(part)}
    unread = [uid for uid in plan.source.columns if uid not in read]
    dropped = [uid for uid in unread if uid not in plan.left_behind]
    counts = Counter(plan.source.columns[uid].table for uid in dropped)
    columns = [column.uid for table in plan.parts for column in table.columns.values()]
    return Coverage(
        source=plan.source.name,
        target=plan.target.name,
        source_columns=len(plan.source.columns),
        target_columns=len(columns),
        filled=len(filled),
        unreviewed=len({fill.target for fill in fills if fill.state == "unreviewed"}),
        required_unfilled=list(required),
        optional_unfilled=[uid for uid in columns if uid not in filled and uid not in required],
        dropped=dropped,
        dropped_tables=[table.uid for table, n in counts.items() if n == len(table.columns)],
        dropped_by_decision=[uid for uid in unread if uid in plan.left_behind],
        conflicts=[each for table in tables for each in table.conflicts],
        questions=[question for table in tables for question in table.questions],
        tables=sorted(tables, key=lambda table: not table.blocks_load),
    )


def required_unfilled(parts: list[TablePlan]) -> list[ColumnRef]:
    """But for those of a table that a person has left out."""
    unfilled = {
        fill.target
        for part in parts
        for fill in part.fills
        if fill.target.required and not fill.value and (part.anchor.table or fill.state != "none")
    }
    return [column for column in parts[0].target.columns.values() if column in unfilled]


def read_by(part: TablePlan) -> list[ColumnRef]:
    """A key that a join follows lives on in the joined values."""
    filled = [fill for fill in part.fills if fill.value]
    reads = [*part.reads, *(read for fill in filled for read in fill.matched)]
    keys = [c for path, _ in reads for hop in path for c in (*hop.starts, *hop.ends)]
    values = [own.value for own in (*filled, part.where) if own and own.value]
    return [*(column for _, column in reads), *(c for value in values for c in value.inner), *keys]


def _conflicts(part: TablePlan, dialect: str) -> list[Conflict]:
    found = part.filter_conflicts(dialect)
    for fill in part.fills:
        own = [*fill.conflicts_in(dialect)]
        source = fill.value and not fill.numbers and fill.value.only_column
        allowed = allowed_values(part.target.table, fill.target.column) if source else []
        if not (own or allowed):
            continue
        ready, seen = Conversions(part, fill), _seen(source) if source else []
        if allowed and not any(each.kind == "type" for each in own):
            assert fill.value
            if set(seen) - set(allowed):
                text = f"it holds values that are not among {', '.join(allowed[:_MOST_NAMED])}"
                own.append(conflict(fill.value, fill.target.uid, "type", text))
        for each in own:
            if each.kind == "type" and allowed:
                commands = ready.for_values(seen, dict(zip(allowed, allowed, strict=True)))
            else:
                offers = {"type": ready.for_type, "length": ready.for_size}
                commands = (
                    offers.get(each.kind, ready.for_nulls)() if each.kind != "dialect" else []
                )
            found.append(each.model_copy(update={"commands": commands}))
    return found


def _seen(source: ColumnRef) -> list[str]:
    """The values that it is declared to hold, or else its samples, unless those are masked."""
    sampled = [] if source.column.masked else source.column.samples
    return allowed_values(source.table.table, source.column) or sampled
