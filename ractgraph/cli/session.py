"""What commands share: the connection, and asking before a change."""

import gc
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from ractgraph.cli.output import say
from ractgraph.errors import ConfirmationNeeded

if TYPE_CHECKING:
    from ractgraph.settings import Settings
    from ractgraph.store import Graph

T = TypeVar("T")
Yes = Annotated[
    bool,
    typer.Option("--yes", "-y", help="Don't ask where decided columns go or an origin changes."),
]


def import_graph_quickly() -> None:
    # The driver imports these wherever they are installed, for conversions that no command uses.
    # That would double the time of a short command, so they are hidden from it.
    hidden = [name for name in ("numpy", "pandas", "pyarrow") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    gc.disable()  # modules are never garbage, and searching them costs a quarter of the time
    try:
        import ractgraph.store  # noqa: F401
    finally:
        gc.freeze()
        gc.enable()
        for name in hidden:
            del sys.modules[name]


def connect(settings: "Settings | None" = None) -> "Graph":
    import_graph_quickly()
    from ractgraph import store

    return store.connect(settings)


def asking(change: Callable[[bool], T], yes: bool) -> T:
    """Try the change, and again with consent if it needs that and a person gives it."""
    try:
        return change(yes)
    except ConfirmationNeeded as needed:
        if not sys.stdin.isatty():
            raise
        say(needed.consequence)
        typer.confirm("Go on?", abort=True, err=True)
        return change(True)
