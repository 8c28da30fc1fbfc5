"""Tables from short texts, and the keys inferred for them."""

import random

from ractgraph.model.schema import Column, Schema, Table
from ractgraph.sources.keys import infer_keys


def table(text):
    """`sales.orders: id *code note:text`. A star marks the primary key; the usual type is int."""
    label, columns = text.split(": ")
    namespace, _, name = label.rpartition(".")
    typed = [(*column.split(":"), "int")[:2] for column in columns.split()]
    return Table(
        name=name,
        namespace=namespace or None,
        columns=[Column(name=column.lstrip("*"), type=kind) for column, kind in typed],
        primary_key=[column[1:] for column, _ in typed if column.startswith("*")],
    )


def inferred(*tables):
    tables = [table(t) if isinstance(t, str) else t for t in tables]
    infer_keys(tables)
    labels = dict(zip(map(id, tables), Schema(name="s", tables=tables).table_labels(), strict=True))
    by_name = {(t.namespace, t.name): labels[id(t)] for t in tables}
    return {
        f"{labels[id(t)]}.{'+'.join(k.columns)}>"
        f"{by_name[k.ref_namespace, k.ref_table]}.{'+'.join(k.ref_columns)}"
        for t in tables
        for k in t.foreign_keys
    }


def assert_in_any_order(tables, keys):
    for seed in range(5):
        assert inferred(*random.Random(seed).sample(tables, len(tables))) == set(keys.split())
