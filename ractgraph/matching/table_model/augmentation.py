"""Retrieval-augmented columns: each column of each view, with decayed soft labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ractgraph.matching.arrays import Floats, Indices
from ractgraph.matching.problem import View
from ractgraph.model.schema import Schema


@dataclass
class AugmentedColumns:
    """A row per column of each view. Tables, columns and views count through all the schemas."""

    columns: Indices
    views: Indices
    hosts: Indices  # the table that the column comes from
    tables: Indices  # the tables of its view, padded with -1
    labels: Floats  # for each of those, exp(-decay * joins from the host); 0 for padding
    table_schemas: Indices  # for each table, its schema

    def __len__(self) -> int:
        return len(self.columns)


def augment(
    schemas: Sequence[Schema], views: Sequence[Sequence[View]], decay: float
) -> AugmentedColumns:
    """Rows come view by view and, within a view, table by table."""
    widths = np.array([len(table.columns) for schema in schemas for table in schema.tables])
    table_counts = [len(schema.tables) for schema in schemas]
    first_tables = np.cumsum([0, *table_counts[:-1]])
    depth = max(len(view) for schema_views in views for view in schema_views)
    paths = np.array(
        [
            [first + table for table in view] + [-1] * (depth - len(view))
            for first, schema_views in zip(first_tables.tolist(), views, strict=True)
            for view in schema_views
        ]
    )
    view, step = np.nonzero(paths >= 0)
    host = paths[view, step]
    repeats = widths[host]
    view, step, host = (np.repeat(part, repeats) for part in (view, step, host))
    within_table = np.arange(len(host)) - np.repeat(np.cumsum(repeats) - repeats, repeats)
    # A view is a shortest path, so distance along it is distance in the schema graph.
    labels = np.exp(-decay * np.abs(np.arange(depth) - step[:, None])) * (paths[view] >= 0)
    return AugmentedColumns(
        columns=(np.cumsum(widths) - widths)[host] + within_table,
        views=view,
        hosts=host,
        tables=paths[view],
        labels=labels.astype(np.float32),
        table_schemas=np.repeat(np.arange(len(schemas)), table_counts),
    )
