"""The settings of one run. A setting left at None takes the method's own default."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from ractgraph.model.choices import Direction, Method, ModelType, Serialization

Count = Annotated[int, Field(ge=1)]


class MatchOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    method: Method = "graph"
    top_k: int = Field(default=10, ge=1, le=1000)
    top_t: Count | None = None
    threshold: float | None = Field(default=None, ge=0, le=1)
    encoder: str | None = None
    seed: int = Field(default=0, ge=0, lt=2**32)
    scorer: Path | None = None
    tags: str | None = None

    # Views and the column-to-table model.
    direction: Direction = "directed"
    depth: int = Field(default=2, ge=1, le=100)
    decay: float = Field(default=0.5, ge=0)
    model_type: ModelType = "holistic"
    table_serialization: Serialization | None = None
    column_serialization: Serialization = "values"
    hidden: tuple[Count, ...] | None = None
    dropout: float | None = Field(default=None, ge=0, lt=1)
    epochs: Count | None = None
    folds: Count | None = None
    batch_size: Count | None = None
    learning_rate: float | None = Field(default=None, gt=0)
    l2: float | None = Field(default=None, ge=0)
    focal_alpha: float | None = Field(default=None, gt=0, lt=1)
    focal_gamma: float | None = Field(default=None, ge=0)
