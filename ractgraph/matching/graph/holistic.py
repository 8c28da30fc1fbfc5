"""The RACT model on vectors summed from a column's, a view's and its neighbours' parts.

The paper encodes each column's text again for every view that it is in. Here a column's vector in
a view is a sum of vectors that exist already, so the cost of encoding grows with the columns alone.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from hashlib import sha256

import numpy as np

from ractgraph.matching.arrays import Floats, Indices, unit
from ractgraph.matching.graph.schema_features import SchemaFeatures
from ractgraph.matching.problem import View
from ractgraph.matching.table_model.augmentation import augment
from ractgraph.matching.table_model.model import TableModel
from ractgraph.matching.table_model.training import Training, train
from ractgraph.model.options import MatchOptions
from ractgraph.model.schema import Schema

Store = Callable[[str, Callable[[], TableModel]], TableModel]

_TRAINING = Training(hidden=(96,), folds=1, batch_size=128, learning_rate=0.01)
_ROWS_SEEN = 12_000  # in training, which sets the number of epochs
_FEWEST_EPOCHS, _MOST_EPOCHS = 2, 20
# The weights of an input's parts. The name, the name with its table, and the description weigh 1.
_VALUES_WEIGHT = 0.5
_TABLE_WEIGHT = 0.3
_NEIGHBOURS_WEIGHT = 0.12
_LEAST_VARIANCE = 1e-3


@dataclass
class Forecast:
    """One direction. A column's logit for a table is the dot product of their rows."""

    columns: Floats
    tables: Floats

    def standardised(self) -> "Forecast":
        """So that each column's logits have a mean of 0 and a deviation of 1 over the tables."""
        tables = self.tables - self.tables.mean(0)
        variance = np.vecdot(self.columns @ (tables.T @ tables), self.columns) / len(tables)
        return Forecast(
            self.columns / np.sqrt(variance.clip(min=0) + _LEAST_VARIANCE)[:, None], tables
        )


def _parts(features: SchemaFeatures) -> tuple[Floats, Floats]:
    """Each column's own vector, and each table's with its neighbours'."""
    own = features.layout
    neighbours = np.zeros_like(features.table_names)
    for here, there in ((own.children, own.parents), (own.parents, own.children)):
        total = np.zeros_like(neighbours)
        np.add.at(total, here, features.table_names[there])
        neighbours += unit(total)
    columns = unit(
        features.names
        + features.qualified
        + features.descriptions
        + _VALUES_WEIGHT * features.values
    )
    return columns, _TABLE_WEIGHT * features.table_names + _NEIGHBOURS_WEIGHT * neighbours


def learn(
    schemas: list[Schema],
    features: list[SchemaFeatures],
    views: list[list[View]],
    options: MatchOptions,
    store: Store,
) -> TableModel:
    columns, tables = (np.concatenate(part) for part in zip(*map(_parts, features), strict=True))
    examples = augment(schemas, views, options.decay)
    epochs = int(np.clip(_ROWS_SEEN // len(examples), _FEWEST_EPOCHS, _MOST_EPOCHS))
    training = replace(_TRAINING, epochs=epochs).overridden(options)

    def vectors(rows: Indices) -> Floats:
        in_view = examples.tables[rows] >= 0
        shares = (in_view / in_view.sum(1, keepdims=True)).astype(np.float32)
        context = (tables[examples.tables[rows]] * shares[..., None]).sum(1)
        return unit(columns[examples.columns[rows]] + context)

    key = sha256(repr((training, views, options.decay)).encode())
    for part in (columns, tables, examples.hosts):
        key.update(part.data)
    return store(key.hexdigest(), lambda: train(examples, vectors, training))


def hidden_state(model: TableModel, features: SchemaFeatures) -> Floats:
    """The folds side by side, and a one for the bias."""
    columns, tables = _parts(features)
    hidden = model.hidden(unit(columns + tables[features.layout.table_of]))
    return np.hstack([*hidden / len(hidden), np.ones((len(columns), 1), np.float32)])


def outputs(model: TableModel, tables: slice) -> Floats:
    """The last layer's rows for these tables, laid out to meet `hidden_state`."""
    return np.hstack([*model.weights[-2][:, tables], model.weights[-1][:, tables].mean(0)[:, None]])
