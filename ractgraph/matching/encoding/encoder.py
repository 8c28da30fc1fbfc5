"""Unit vectors for texts, each text encoded once."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from ractgraph.matching.arrays import Floats
from ractgraph.matching.caches import EMBEDDINGS
from ractgraph.matching.encoding import adapter, runtimes
from ractgraph.matching.encoding.cache import VectorCache
from ractgraph.plumbing.progress import track

Map = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]

_TEXTS_PER_TASK = 1000


def _encode(name: str, downloads: Path, texts: Sequence[str]) -> Floats:
    return runtimes.load(name, downloads)(texts)


def identity(name: str) -> str:
    """Changes when an adapter or a local model is trained again, so no stale vector is used."""
    if file := adapter.adapter_of(name):
        return adapter.digest(file)
    if not Path(name).is_dir():
        return name
    files = sorted(file for file in Path(name).resolve().rglob("*") if file.is_file())
    return repr([(str(file), file.stat().st_mtime_ns) for file in files])


class Encoder:
    """The model loads only when a text is missing from the cache."""

    def __init__(self, name: str, home: Path, downloads: Path, map_: Map = map) -> None:
        self.name = name
        self._downloads = downloads
        self._map = map_
        digest = sha256(identity(name).encode()).hexdigest()[:16]
        self._cache = VectorCache(home / EMBEDDINGS / f"{digest}.sqlite")

    def check(self) -> None:
        """Fail now, before anything is written, if an encoder that is new here can't be had."""
        if not self._cache.file.exists():
            runtimes.load(self.name, self._downloads)

    def embed(self, texts: Sequence[str]) -> Floats:
        distinct = list(dict.fromkeys(texts))
        vectors = self._cache.read(distinct)
        missing = sorted((text for text in distinct if text not in vectors), key=len)
        tasks = [missing[i : i + _TEXTS_PER_TASK] for i in range(0, len(missing), _TEXTS_PER_TASK)]
        results = self._map(partial(_encode, self.name, self._downloads), tasks)
        for task, encoded in zip(tasks, track(results, "Encoding", len(tasks)), strict=True):
            self._cache.write(task, encoded)
            vectors.update(zip(task, encoded, strict=True))
        return np.array([vectors[text] for text in texts], dtype=np.float32)
