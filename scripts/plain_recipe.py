"""The RACT paper's recipe written plainly, as the yardstick for the benchmark.

    python scripts/plain_recipe.py SCHEMA.csv SCHEMA.csv...

mpnet in fp32 with sentence-transformers' defaults, five torch networks one after another, and a
FAISS search inside each column's best tables. It uses no Neo4j and writes nothing.
"""

import sys
from itertools import permutations

import faiss
import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from torch import nn

from ractgraph import Schema, read_schema
from ractgraph.matching.encoding.serializations import ColumnSerializer
from ractgraph.matching.paper import ENCODER, TOP_T
from ractgraph.matching.table_model.augmentation import augment
from ractgraph.matching.table_model.training import Training, training_rows


def views_of_depth_two(schema: Schema) -> list[tuple[int, ...]]:
    positions = schema.table_positions()
    joins = {
        (positions[key.ref_namespace, key.ref_table], weak)
        for weak, table in enumerate(schema.tables)
        for key in table.foreign_keys
    }
    return [(t,) for t in range(len(schema.tables))] + sorted((a, b) for a, b in joins if a != b)


def fit(x: torch.Tensor, y: torch.Tensor, mask: torch.Tensor, paper: Training) -> nn.Module:
    layers: list[nn.Module] = []
    for inputs, outputs in zip((x.shape[1], *paper.hidden), paper.hidden, strict=False):
        layers += nn.Linear(inputs, outputs), nn.ReLU(), nn.Dropout(paper.dropout)
    network = nn.Sequential(*layers, nn.Linear(paper.hidden[-1], y.shape[1]), nn.Sigmoid())
    adam = torch.optim.Adam(network.parameters(), paper.learning_rate, weight_decay=paper.l2)
    for _ in range(paper.epochs):
        for rows in torch.randperm(len(x)).split(paper.batch_size):
            p = network(x[rows]).clamp(1e-6, 1 - 1e-6)
            hit = paper.focal_alpha * y[rows] * (1 - p) ** paper.focal_gamma * p.log()
            miss = (1 - paper.focal_alpha) * (1 - y[rows]) * p**paper.focal_gamma * (1 - p).log()
            adam.zero_grad()
            (-((hit + miss) * mask[rows]).sum() / mask[rows].sum()).backward()
            adam.step()
    return network.eval()


def main() -> None:
    schemas = [read_schema(path) for path in sys.argv[1:]]
    views = [views_of_depth_two(schema) for schema in schemas]
    encoder = SentenceTransformer(ENCODER)
    texts = [
        text
        for schema, found in zip(schemas, views, strict=True)
        for view in found
        for text in ColumnSerializer(schema, "reference").view(view)
    ]
    x = torch.tensor(encoder.encode(texts))
    examples, paper = augment(schemas, views, decay=0.5), Training()
    y = np.zeros((len(x), len(examples.table_schemas) + 1), np.float32)  # the last takes padding
    np.put_along_axis(y, examples.tables, examples.labels, axis=1)
    labels = torch.tensor(y[:, :-1])
    mask = torch.tensor(examples.table_schemas[examples.hosts, None] == examples.table_schemas)
    folds = training_rows(examples.hosts, paper.folds, np.random.default_rng(0))
    ensemble = [fit(x[rows], labels[rows], mask[rows], paper) for rows in folds]

    alone = examples.tables[:, 1:].max(axis=1, initial=-1) < 0
    with torch.no_grad():
        probabilities = torch.stack([network(x[alone]) for network in ensemble]).mean(0).numpy()
    owners = examples.table_schemas[examples.hosts[alone]]
    vectors = [encoder.encode(ColumnSerializer(s, "values").columns()) for s in schemas]
    found = 0
    for source, target in permutations(range(len(schemas)), 2):
        rows = probabilities[owners == source][:, examples.table_schemas == target]
        for query, row in zip(vectors[source], rows, strict=True):
            allowed = np.isin(schemas[target].table_of_columns(), np.argsort(-row)[:TOP_T])
            found += (faiss.knn(query[None], vectors[target][allowed], 10)[1] >= 0).sum()
    print(f"{found} candidates")


if __name__ == "__main__":
    main()
