"""The record of rows that were written into a database. It holds no value and no password."""

from datetime import UTC, datetime
from typing import Literal
from uuid import uuid4

from pydantic import AwareDatetime, BaseModel, Field


class LoadedTable(BaseModel):
    table: str  # as people read it
    before: int  # rows that it held
    rows: int  # that the load adds


class Load(BaseModel):
    """One that stays `started` is under way, or died: only its database knows if it committed."""

    id: str = Field(default_factory=lambda: str(uuid4()))
    source: str  # the names of two schemas
    target: str
    origin: str  # where the rows came from
    database: str  # where they went, as people read it
    identity: str  # the same for every way to name that database
    by: str
    started_at: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    finished_at: AwareDatetime | None = None
    status: Literal["started", "done", "failed"] = "started"
    tables: list[LoadedTable] = Field(default_factory=list)
