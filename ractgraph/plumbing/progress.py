"""Progress bars on stderr. Messages go through `logging`, under the logger `ractgraph`."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def track(steps: Iterable[T], description: str, total: int) -> Iterator[T]:
    """Show a bar for work that has taken over a second, where a person is watching."""
    if not sys.stderr.isatty():
        return iter(steps)
    from tqdm import tqdm

    return iter(tqdm(steps, description, total, leave=False, delay=1))
