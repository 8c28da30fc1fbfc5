"""What a method may use besides its problem: caches, a way to spread work, and a stopwatch."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import perf_counter

from ractgraph.encoding.encoder import Encoder, Map
from ractgraph.ract.model import TableModel, cached
from ractgraph.settings import Settings


@dataclass
class Resources:
    settings: Settings
    map: Map = map  # or a cluster's: what is passed to it must pickle
    times: dict[str, float] = field(default_factory=lambda: defaultdict(float))

    def encoder(self, name: str) -> Encoder:
        return Encoder(name, self.settings.home, self.settings.cache, self.map)

    def model(self, key: str, train: Callable[[], TableModel]) -> TableModel:
        return cached(self.settings.home / "models", key, train)

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        start = perf_counter()
        yield
        self.times[name] += perf_counter() - start
