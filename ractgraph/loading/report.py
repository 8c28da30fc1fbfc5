"""What `check` finds, and what `load` writes. No value in it is one that masking would hide."""

from typing import Literal

from pydantic import BaseModel, Field, computed_field

from ractgraph.errors import RactgraphError
from ractgraph.loading.records import FaultKind

# Beside the faults of rows: a value that a map lacks, an open question, an expression that can't
# run, a join that repeats rows, a target that can't be written, and a load that was done before.
Kind = FaultKind | Literal["value", "question", "expression", "join", "target", "repeat"]


class Finding(BaseModel):
    """A reason not to load."""

    kind: Kind
    table: str  # a uid, as are `columns`. The target schema's, if it is about no one table
    columns: list[str] = Field(default_factory=list)
    count: int | None = None  # of rows, where it is about rows
    text: str
    examples: list[str] = Field(default_factory=list)
    commands: list[str] = Field(default_factory=list)  # for a POSIX shell; alternatives


class TableRows(BaseModel):
    table: str
    rows_from: list[str]
    rows_in: int
    filtered: int  # by a filter, as repeats, or as orphans
    rows_out: int


class CheckReport(BaseModel):
    source: str
    target: str
    origin: str  # where the rows were read
    database: str | None  # that they were checked against
    tables: list[TableRows]
    findings: list[Finding]
    notes: list[str]  # what a person should know, though it stops no load

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        return not self.findings


class LoadRefused(RactgraphError):
    """The check before a load has findings."""

    def __init__(self, report: CheckReport) -> None:
        count, first = len(report.findings), report.findings[0]
        super().__init__(
            f"Nothing was written, as the check has {count:,} finding{'s' * (count > 1)}. "
            f"The first, in {first.table}: {first.text}"
        )
        self.report = report
