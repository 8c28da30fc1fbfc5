"""A trained ensemble that predicts, for a column's vector, the tables that would host it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile
from zipfile import BadZipFile

import numpy as np

from ractgraph.matching.arrays import Floats
from ractgraph.matching.table_model.network import hidden_layers, sigmoid

_MODELS_KEPT = 40


@dataclass
class TableModel:
    weights: list[Floats]  # as in `network`, each stacked over the folds

    def hidden(self, vectors: Floats) -> Floats:
        """The last hidden layer, by fold, vector and unit."""
        folds = zip(*self.weights, strict=True)
        return np.stack([hidden_layers(fold, vectors)[-1] for fold in folds])

    def probabilities(self, vectors: Floats, tables: slice) -> Floats:
        matrix, bias = self.weights[-2][:, tables], self.weights[-1][:, None, tables]
        return np.asarray(sigmoid(self.hidden(vectors) @ matrix.mT + bias).mean(0))


def cached(folder: Path, key: str, train: Callable[[], TableModel]) -> TableModel:
    """`key` is a digest of all that the training depends on. A damaged file is trained again."""
    file = folder / f"{key}.npz"
    with (
        suppress(OSError, ValueError, EOFError, BadZipFile),
        file.open("rb") as stream,
        np.load(stream) as stored,
    ):
        return TableModel(list(stored.values()))
    model = train()
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=folder, delete=False) as partial:
            np.savez(partial, *model.weights)
        Path(partial.name).replace(file)
        for old in sorted(folder.iterdir(), key=lambda f: f.stat().st_mtime)[:-_MODELS_KEPT]:
            old.unlink()
    return model
