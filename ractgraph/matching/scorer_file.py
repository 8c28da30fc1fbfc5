"""What the learned scorers of all methods have in common, as JSON files."""

from pathlib import Path
from typing import ClassVar, Self

from pydantic import BaseModel, Field, ValidationError

from ractgraph.errors import RactgraphError

SHIPPED_FOLDER = Path(__file__).parent


class ScorerFile(BaseModel):
    SHIPPED: ClassVar[Path]
    TRAINED_BY: ClassVar[str]  # the module that makes one

    method: str
    encoder: str
    trained_on: list[str]
    threshold: float = Field(ge=0, le=1)

    @classmethod
    def load(cls, file: Path | None = None) -> Self:
        """By default, the one that comes with ractgraph."""
        file = file or cls.SHIPPED
        try:
            return cls.model_validate_json(file.read_bytes())
        except OSError as error:
            raise RactgraphError(f"Can't read the scorer {file}: {error.strerror}.") from None
        except ValidationError as error:
            fault = error.errors()[0]
            cause = ": ".join([*map(str, fault["loc"]), fault["msg"].removeprefix("Value error, ")])
            raise RactgraphError(
                f"{file} is not a scorer for this method and version ({cause}).",
                f"python -m {cls.TRAINED_BY} --help",
            ) from None
