"""What a method may use besides its problem: caches, a way to spread work, and a stopwatch."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from time import perf_counter
from typing import Any

from threadpoolctl import threadpool_limits

from ractgraph.errors import RactgraphError
from ractgraph.matching.caches import MODELS
from ractgraph.matching.encoding.encoder import Encoder, Map
from ractgraph.matching.table_model.model import TableModel, cached
from ractgraph.plumbing.extras import require_extra
from ractgraph.settings import Settings


@dataclass
class Resources:
    settings: Settings
    map: Map = map  # or a cluster's: what is passed to it must pickle
    times: dict[str, float] = field(default_factory=lambda: defaultdict(float))

    def encoder(self, name: str) -> Encoder:
        return Encoder(name, self.settings.home, self.settings.cache, self.map)

    def model(self, key: str, train: Callable[[], TableModel]) -> TableModel:
        return cached(self.settings.home / MODELS, key, train)

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        start = perf_counter()
        # The products here are small. Where a core is busy, threads make them ten times as slow.
        with threadpool_limits(1, "blas"):
            yield
        self.times[name] += perf_counter() - start


@contextmanager
def resources_for(settings: Settings) -> Iterator[Resources]:
    """Those of this machine or, where the settings name a scheduler, of its Dask cluster."""
    if settings.scheduler is None:
        yield Resources(settings)
        return
    require_extra("cluster", "--scheduler")
    from distributed import Client

    try:
        client = Client(settings.scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RactgraphError(
            f"No Dask scheduler answers at {settings.scheduler}. Start it, or drop --scheduler."
        ) from error

    def spread(function: Callable[[Any], Any], tasks: Sequence[Any]) -> Iterator[Any]:
        # Dask would look inside lists and tuples for tasks of its own, so each is sent whole.
        futures = [client.submit(partial(function, task), pure=False) for task in tasks]
        return (future.result() for future in futures)

    with client:
        yield Resources(settings, spread)
