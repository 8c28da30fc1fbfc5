"""Progress bars on stderr. Messages go through `logging`, under the logger `ractgraph`."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


def track(steps: Iterable[T], description: str, total: int) -> Iterator[T]:
    """Show a bar for work that has taken over a second, where a person is watching."""
    if not sys.stderr.isatty():
        return iter(steps)
    from tqdm import tqdm

    return iter(tqdm(steps, description, total, leave=False, delay=1))


@contextmanager
def counting(description: str, total: int | None = None) -> Iterator[Callable[[int], object]]:
    """The same for rows that come in batches: call what it gives with the size of each."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from tqdm import tqdm

    with tqdm(None, description, total, leave=False, delay=1, unit=" rows", unit_scale=True) as bar:
        yield bar.update
