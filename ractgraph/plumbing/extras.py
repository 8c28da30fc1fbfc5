"""The libraries that only some features need, and that are installed only when asked for."""

from importlib.util import find_spec
from typing import Literal

from ractgraph.errors import RactgraphError

_MODULES = {
    "torch": ("torch", "transformers", "sentence_transformers"),
    "cluster": ("distributed",),
}


def require_extra(extra: Literal["torch", "cluster"], needed_by: str) -> None:
    """Imports nothing, so it can run before any work is done."""
    if not all(map(find_spec, _MODULES[extra])):
        raise RactgraphError(
            f"{needed_by} needs the extra `{extra}`, which installs from ractgraph's checkout.",
            f'pip install ".[{extra}]"',
        )
