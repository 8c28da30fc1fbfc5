"""Groups of flags that several commands take."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option
from typer.core import TyperCommand

from ractgraph.errors import RactgraphError, invalid
from ractgraph.model.choices import Direction, Method, ModelType, Serialization

if TYPE_CHECKING:
    from ractgraph.settings import Settings
    from ractgraph.sources import ReadOptions

Command = Callable[..., None]

_RESEARCH = "Research options (for experiments; everyday use needs none)"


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


class WithPanels(TyperCommand):
    """Lists flags under their panels' titles. Typer needs rich for that, which loads slowly."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        panels: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            usual = "Arguments" if parameter.param_type_name == "argument" else "Options"
            if record := parameter.get_help_record(ctx):
                title = getattr(parameter, "rich_help_panel", None) or usual
                panels.setdefault(title, []).append(record)
        for title in sorted(panels, key=lambda title: title == _RESEARCH):
            if panels[title]:
                with formatter.section(title):
                    formatter.write_dl(panels[title])


def _for_reading(text: str, *names: str, **more: Any) -> Any:
    return Option(*names, help=text, rich_help_panel="Reading sources", **more)


def _for_research(text: str) -> Any:
    return Option(help=text, rich_help_panel=_RESEARCH)


def reading(
    samples: Annotated[
        bool | None, _for_reading("Sample rows, or read none at all.", "--samples/--no-samples")
    ] = None,
    no_infer_keys: Annotated[
        bool, _for_reading("Don't guess keys where none are declared.", "--no-infer-keys")
    ] = False,
    include: Annotated[list[str] | None, _for_reading("Only tables like this: 'sales.*'.")] = None,
    exclude: Annotated[list[str] | None, _for_reading("No tables like this: '*_bak'.")] = None,
    allow: Annotated[
        list[str] | None, _for_reading("Keep readable the values of columns like 'parts.*'.")
    ] = None,
    views: Annotated[bool, _for_reading("Read a database's views too.", "--views")] = False,
    read_as: Annotated[
        Literal["dictionary", "data"] | None,
        _for_reading("Whether a CSV file or a sheet lists columns or holds rows of data."),
    ] = None,
    encoding: Annotated[str | None, _for_reading("The text encoding; else it is detected.")] = None,
    timeout: Annotated[
        float | None, _for_reading("Seconds for each database query. [default: 30]", min=0.001)
    ] = None,
    reset: Annotated[
        list[str] | None,
        _for_reading("A stored schema keeps these options. Lift one: exclude, allow, views..."),
    ] = None,
) -> "ReadOptions":
    from ractgraph.sources import ReadOptions

    lifted = [name.replace("-", "_").removeprefix("no_") for name in reset or ()]
    # Given at their defaults, these two would count as not given.
    stated = {"samples": samples, "timeout": timeout}
    return ReadOptions(
        samples=samples is not False,
        infer_keys=not no_infer_keys,
        include=tuple(include or ()),
        exclude=tuple(exclude or ()),
        allow=tuple(allow or ()),
        views=views,
        read_as=read_as,
        encoding=encoding,
        timeout=timeout or ReadOptions.timeout,
        reset=(*lifted, *(name for name, value in stated.items() if value is not None)),
    )


def matching(
    method: Annotated[
        Method | None,
        Option(help="How to match. All but graph need the extra `torch`. [default: graph]"),
    ] = None,
    top_k: Annotated[
        int | None, Option(help="How many candidates to keep for each column. [default: 10]")
    ] = None,
    threshold: Annotated[
        float | None, Option(help="The least score to suggest. Raise it for fewer, surer matches.")
    ] = None,
    encoder: Annotated[
        str | None,
        Option(help="Another sentence-transformers model or folder, as for names not in English."),
    ] = None,
    scheduler: Annotated[str | None, Option(help="Encode and score on this Dask cluster.")] = None,
    top_t: Annotated[
        int | None, _for_research("Look for a column's match only in its N likeliest tables.")
    ] = None,
    seed: Annotated[
        int | None, _for_research("The same seed gives the same scores. [default: 0]")
    ] = None,
    scorer: Annotated[Path | None, _for_research("A scorer that you trained, as JSON.")] = None,
    tags: Annotated[
        str | None, _for_research("For hybrid: a text-to-text model that describes each column.")
    ] = None,
    direction: Annotated[
        Direction | None,
        _for_research(
            "Which way a view joins tables: from the referenced table (directed), from the "
            "referencing one (inverse), or both. [default: directed]"
        ),
    ] = None,
    depth: Annotated[
        int | None, _for_research("The most tables that one view joins. [default: 2]")
    ] = None,
    decay: Annotated[
        float | None,
        _for_research(
            "How fast a column's tie to a table weakens with each join between them. [default: 0.5]"
        ),
    ] = None,
    model_type: Annotated[
        ModelType | None,
        _for_research(
            "Train a model for each schema, for each pair, or one for all. [default: holistic]"
        ),
    ] = None,
    table_serialization: Annotated[
        Serialization | None,
        _for_research("For ract, rematch and cosine: how a column is written out to find tables."),
    ] = None,
    column_serialization: Annotated[
        Serialization | None,
        _for_research("For ract, rematch and cosine: how a column is written out to rank columns."),
    ] = None,
    hidden: Annotated[
        str | None, _for_research("The sizes of the network's hidden layers, as in 512,256.")
    ] = None,
    dropout: Annotated[
        float | None,
        _for_research("The share of the network switched off at each step, against overfitting."),
    ] = None,
    epochs: Annotated[
        int | None, _for_research("How many times training goes through all the columns.")
    ] = None,
    folds: Annotated[
        int | None, _for_research("How many networks to train. Their answers are averaged.")
    ] = None,
    batch_size: Annotated[
        int | None, _for_research("How many columns each step of training looks at.")
    ] = None,
    learning_rate: Annotated[
        float | None, _for_research("How far each step of training moves the network's weights.")
    ] = None,
    l2: Annotated[
        float | None,
        _for_research("How hard training pulls the weights to zero, against overfitting."),
    ] = None,
    focal_alpha: Annotated[
        float | None,
        _for_research("From 0 to 1: how much a missed table counts, beside a wrongly chosen one."),
    ] = None,
    focal_gamma: Annotated[
        float | None, _for_research("The higher, the more training attends to the hard columns.")
    ] = None,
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
