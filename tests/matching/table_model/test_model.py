import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import ractgraph
from ractgraph.matching.encoding.serializations import ColumnSerializer, table_document
from ractgraph.matching.search import nearest_in_tables
from ractgraph.matching.table_model import network
from ractgraph.matching.table_model.augmentation import augment
from ractgraph.matching.table_model.training import Training, train, training_rows
from ractgraph.model.schema import Column, Schema, Table
from tests.support import SHOP, dictionary


@pytest.fixture
def shop(tmp_path):
    tables = SHOP | {"lines": ["order_id>orders.id"]}
    return ractgraph.read_schema(dictionary(tmp_path, "shop", tables))


def test_serializations(shop):
    assert ColumnSerializer(shop, "reference").view((0, 1))[4] == (
        "[CLS] Column: customer_id [SEP] Table: customers_orders [SEP] Type: integer"
        " [SEP] Constraint: FOREIGN KEY REFERENCES customers(id) [SEP] Values: None"
        " [SEP] Weak Tables: lines [SEP] Strong Tables: None"
    )
    assert ColumnSerializer(shop, "magneto").columns()[0] == (
        "[CLS] Column: id [SEP] Type: integer [SEP] Constraint: PRIMARY KEY [SEP] Values: None"
    )
    assert table_document(shop.tables[1]) == (
        "[CLS] Table: orders [SEP] Primary Keys: id integer [SEP] Foreign Keys: customer_id integer"
        " REFERENCES customers(id) [SEP] Columns: total text"
    )


def test_labels_decay_with_each_join_from_the_host(shop):
    examples = augment([shop, shop], [[(2,)], [(0, 1, 2)]], decay=0.5)
    assert examples.columns.tolist() == [6, *range(7, 14)]
    assert examples.tables[[0, 1]].tolist() == [[2, -1, -1], [3, 4, 5]]
    one, two = math.exp(-0.5), math.exp(-1)
    expected = [[1, 0, 0], [1, one, two], [one, 1, one], [two, one, 1]]
    np.testing.assert_allclose(examples.labels[[0, 1, 4, 7]], expected, rtol=1e-6)


def test_training_steps_equal_those_of_torch_autograd_and_adam():
    random = np.random.default_rng(0)
    weights = network.initial_weights((6, 5, 4, 3), random)
    reference = [torch.tensor(weight, requires_grad=True) for weight in weights]
    ours = network.Adam(weights, 0.01, 1e-3, np)
    theirs = torch.optim.Adam(reference, 0.01, weight_decay=1e-3)
    for _ in range(5):
        x, labels = random.random((8, 6), np.float32), random.random((8, 3), np.float32)
        mask, *dropout = ((random.random((8, n)) < 0.7).astype(np.float32) for n in (3, 5, 4))
        layers = network.hidden_layers(weights, x, dropout)
        logits = layers[-1] @ weights[-2].T + weights[-1]
        gradient = network.focal_gradient(logits, labels, mask, 0.9, 2, np)
        ours.step(network.backpropagate(weights, layers, gradient, dropout))

        x, labels, mask, *dropout = map(torch.tensor, (x, labels, mask, *dropout))
        hidden = network.hidden_layers(reference, x, dropout)[-1]
        p = torch.sigmoid(hidden @ reference[-2].T + reference[-1])
        loss = 0.9 * labels * (1 - p) ** 2 * p.log() + 0.1 * (1 - labels) * p**2 * (1 - p).log()
        theirs.zero_grad()
        (-(loss * mask).sum() / mask.sum()).backward()
        theirs.step()
    for weight, expected in zip(weights, reference, strict=True):
        np.testing.assert_allclose(weight, expected.detach().numpy(), atol=1e-5)


@given(st.lists(st.integers(0, 4), min_size=2, max_size=30), st.integers(2, 5))
def test_each_row_is_held_out_once_and_tables_are_spread(hosts, count):
    hosts = np.array(hosts)
    folds = training_rows(hosts, count, np.random.default_rng(0))
    assert (np.bincount(np.concatenate(folds)) == len(folds) - 1).all()
    by_table = np.array([np.bincount(hosts[rows], minlength=5) for rows in folds])
    assert (np.ptp(by_table, axis=0) <= 1).all()


@pytest.mark.parametrize(("tables", "xp"), [(6, np), (6, torch), (400, np)])
def test_the_model_learns_host_tables(tables, xp):
    columns = [Column(name=name) for name in "abc"]
    schema = Schema(name="s", tables=[Table(name=f"t{i}", columns=columns) for i in range(tables)])
    examples = augment([schema], [[(i,) for i in range(tables)]], 0.5)
    vectors = np.random.default_rng(0).normal(size=(tables, 32)).astype(np.float32)[examples.hosts]
    training = Training(hidden=(64,), epochs=40, folds=2, batch_size=64, learning_rate=0.01)
    model = train(examples, vectors.__getitem__, training, xp)
    predicted = model.probabilities(vectors, slice(None)).argmax(1)
    assert (predicted == examples.hosts).mean() > 0.95


@given(st.integers(0, 1000))
def test_blocking_equals_a_full_search_of_the_chosen_tables(seed):
    random = np.random.default_rng(seed)
    hosts = np.repeat(np.arange(5), random.integers(1, 4, 5))
    queries, targets = (random.random((n, 8), np.float32) for n in (4, len(hosts)))
    tables = np.array([random.permutation(5)[:2] for _ in queries])
    found, _ = nearest_in_tables(queries, targets, hosts, tables, 3)
    for query, chosen, row in zip(queries, tables, found, strict=True):
        expected = [i for i in np.argsort(-targets @ query) if hosts[i] in chosen][:3]
        assert row[row >= 0].tolist() == expected
