"""Groups of flags that several commands take."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from ractgraph.errors import RactgraphError, invalid
from ractgraph.model.choices import Direction, Method, ModelType, Serialization

if TYPE_CHECKING:
    from ractgraph.settings import Settings
    from ractgraph.sources import ReadOptions

Command = Callable[..., None]


def expand(**groups: Callable[..., object]) -> Callable[[Command], Command]:
    """Give a command each group's parameters as flags, and pass it what the group makes of them."""
    flags = {name: inspect.signature(group).parameters for name, group in groups.items()}

    def decorate(command: Command) -> Command:
        @wraps(command)
        def expanded(**given: Any) -> None:
            made = {n: group(**{f: given.pop(f) for f in flags[n]}) for n, group in groups.items()}
            command(**given, **made)

        own = [p for p in inspect.signature(command).parameters.values() if p.name not in groups]
        every = own + [flag for group in flags.values() for flag in group.values()]
        keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in every]
        expanded.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
        expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in every}
        return expanded

    return decorate


def reading(
    no_samples: Annotated[bool, Option("--no-samples", help="Read no rows at all.")] = False,
    no_infer_keys: Annotated[
        bool, Option("--no-infer-keys", help="Don't guess keys where none are declared.")
    ] = False,
    include: Annotated[list[str] | None, Option(help="Only tables like this: 'sales.*'.")] = None,
    exclude: Annotated[list[str] | None, Option(help="No tables like this: '*_bak'.")] = None,
    views: Annotated[bool, Option("--views", help="Read a database's views too.")] = False,
    read_as: Annotated[
        Literal["dictionary", "data"] | None, Option(help="What a CSV file or a sheet holds.")
    ] = None,
    encoding: Annotated[str | None, Option(help="The text encoding; else it is detected.")] = None,
    timeout: Annotated[float, Option(min=0.001, help="Seconds for each database query.")] = 30.0,
) -> "ReadOptions":
    from ractgraph.sources import ReadOptions

    return ReadOptions(
        samples=not no_samples,
        infer_keys=not no_infer_keys,
        include=tuple(include or ()),
        exclude=tuple(exclude or ()),
        views=views,
        read_as=read_as,
        encoding=encoding,
        timeout=timeout,
    )


def matching(
    method: Annotated[Method | None, Option(help="[default: graph]")] = None,
    top_k: Annotated[int | None, Option(help="Candidates kept a column. [default: 10]")] = None,
    top_t: Annotated[int | None, Option(help="Look in a column's best N tables only.")] = None,
    threshold: Annotated[float | None, Option(help="The least score to suggest.")] = None,
    encoder: Annotated[str | None, Option(help="A sentence-transformers model or folder.")] = None,
    seed: Annotated[int | None, Option(help="[default: 0]")] = None,
    scorer: Annotated[Path | None, Option(help="Another scorer, as a JSON file.")] = None,
    tags: Annotated[str | None, Option(help="hybrid: a text-to-text model for tags.")] = None,
    scheduler: Annotated[str | None, Option(help="Encode and score on this Dask cluster.")] = None,
    direction: Annotated[Direction | None, Option(help="Of views. [default: directed]")] = None,
    depth: Annotated[int | None, Option(help="The most tables in a view. [default: 2]")] = None,
    decay: Annotated[float | None, Option(help="Of soft labels, a join. [default: 0.5]")] = None,
    model_type: Annotated[ModelType | None, Option(help="[default: holistic]")] = None,
    table_serialization: Annotated[
        Serialization | None, Option(help="ract, rematch, cosine: the text that finds tables.")
    ] = None,
    column_serialization: Annotated[
        Serialization | None, Option(help="ract, rematch, cosine: the text that ranks columns.")
    ] = None,
    hidden: Annotated[str | None, Option(help="The network's hidden layers: 512,256.")] = None,
    dropout: Annotated[float | None, Option(help="The share of hidden units dropped.")] = None,
    epochs: Annotated[int | None, Option(help="Passes over the augmented columns.")] = None,
    folds: Annotated[int | None, Option(help="Networks in the ensemble.")] = None,
    batch_size: Annotated[int | None, Option(help="Augmented columns a step.")] = None,
    learning_rate: Annotated[float | None, Option(help="Adam's.")] = None,
    l2: Annotated[float | None, Option(help="Weight decay.")] = None,
    focal_alpha: Annotated[float | None, Option(help="The weight of true tables.")] = None,
    focal_gamma: Annotated[float | None, Option(help="How far easy cases fade.")] = None,
) -> "Settings":
    given: dict[str, Any] = {flag: value for flag, value in locals().items() if value is not None}
    from pydantic import ValidationError

    from ractgraph.model.options import MatchOptions
    from ractgraph.settings import Settings

    settings = Settings()
    settings.scheduler = given.pop("scheduler", settings.scheduler)
    if hidden:
        given["hidden"] = hidden.split(",")
    try:
        settings.match = MatchOptions(**settings.match.model_dump() | given)
    except ValidationError as error:
        raise RactgraphError(f"{invalid(error)} See --help.") from None
    return settings
