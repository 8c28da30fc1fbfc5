"""Training the column-to-table ensemble on augmented columns."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from functools import partial
from itertools import islice
from types import ModuleType
from typing import Self

import numpy as np

from ractgraph.matching.arrays import Floats, Indices
from ractgraph.matching.table_model import network
from ractgraph.matching.table_model.augmentation import AugmentedColumns
from ractgraph.matching.table_model.model import TableModel
from ractgraph.model.options import MatchOptions
from ractgraph.plumbing.progress import track

# Past this many tables, a batch is trained against its own tables and a sample of the rest.
_NEGATIVES = 256


@dataclass(frozen=True)
class Training:
    """The paper's settings, but for `l2`: its 0.001 collapses the model beside a mean loss."""

    hidden: tuple[int, ...] = (512, 256)
    dropout: float = 0.2
    epochs: int = 30
    folds: int = 5
    batch_size: int = 16
    learning_rate: float = 0.001
    l2: float = 1e-5
    focal_alpha: float = 0.9
    focal_gamma: float = 2.0
    seed: int = 0

    def overridden(self, options: MatchOptions) -> Self:
        given = {field.name: getattr(options, field.name) for field in fields(self)}
        return replace(self, **{name: value for name, value in given.items() if value is not None})


def train(
    examples: AugmentedColumns,
    vectors: Callable[[Indices], Floats],
    training: Training,
    xp: ModuleType = np,
    device: str = "cpu",
) -> TableModel:
    """`vectors` gives the input for rows of `examples`, so that they need not all be in memory."""
    random = np.random.default_rng(training.seed)
    folds = [
        _fit(examples, rows, vectors, training, random, xp, device)
        for rows in training_rows(examples.hosts, training.folds, random)
    ]
    return TableModel([np.stack(part) for part in zip(*folds, strict=True)])


def training_rows(hosts: Indices, folds: int, random: np.random.Generator) -> list[Indices]:
    """Rows are dealt out table by table, which stratifies however few columns a table has."""
    dealt = np.lexsort((random.random(len(hosts)), hosts))
    folds = min(folds, len(hosts))
    if folds == 1:
        return [dealt]
    return [dealt[np.arange(len(dealt)) % folds != fold] for fold in range(folds)]


def _batches(rows: Indices, size: int, random: np.random.Generator) -> Iterator[Indices]:
    while True:
        shuffled = random.permutation(rows)
        yield from (shuffled[start : start + size] for start in range(0, len(rows), size))


def _targets(
    examples: AugmentedColumns, batch: Indices, random: np.random.Generator
) -> tuple[Indices, Floats, Floats]:
    """The tables to train against, their labels, and a mask that hides other schemas' tables."""
    row, step = np.nonzero(examples.tables[batch] >= 0)
    positives = examples.tables[batch[row], step]
    count = len(examples.table_schemas)
    if count <= _NEGATIVES:
        outputs = np.arange(count)
    else:
        outputs = np.union1d(positives, random.integers(count, size=_NEGATIVES))
    labels = np.zeros((len(batch), len(outputs)), np.float32)
    labels[row, np.searchsorted(outputs, positives)] = examples.labels[batch[row], step]
    own = examples.table_schemas[examples.hosts[batch], None] == examples.table_schemas[outputs]
    return outputs, labels, own.astype(np.float32)


def _fit(
    examples: AugmentedColumns,
    rows: Indices,
    vectors: Callable[[Indices], Floats],
    training: Training,
    random: np.random.Generator,
    xp: ModuleType,
    device: str,
) -> list[Floats]:
    array = partial(xp.asarray, device=device)
    sizes = (vectors(rows[:1]).shape[1], *training.hidden, len(examples.table_schemas))
    weights = [array(weight) for weight in network.initial_weights(sizes, random)]
    adam = network.Adam(weights, training.learning_rate, training.l2, xp)
    kept = np.float32(1 - training.dropout)
    steps = training.epochs * -(-len(rows) // training.batch_size)
    batches = islice(_batches(rows, training.batch_size, random), steps)
    for batch in track(batches, "Training", steps):
        outputs, labels, mask = map(array, _targets(examples, batch, random))
        dropout = [
            array((random.random((len(batch), units), np.float32) < kept) / kept)
            for units in training.hidden
        ]
        active = [*weights[:-2], weights[-2][outputs], weights[-1][outputs]]
        layers = network.hidden_layers(active, array(vectors(batch)), dropout)
        logits = layers[-1] @ active[-2].T + active[-1]
        gradient = network.focal_gradient(
            logits, labels, mask, training.focal_alpha, training.focal_gamma, xp
        )
        adam.step(network.backpropagate(active, layers, gradient, dropout), outputs)
    return [np.asarray(xp.asarray(weight, device="cpu")) for weight in weights]
