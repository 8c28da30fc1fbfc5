import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ractgraph.matching import arrays
from ractgraph.matching.encoding.lexicon import Lexicon
from ractgraph.model.records import ColumnPair
from ractgraph.model.schema import Column, Schema, Table
from ractgraph.review.priority import most_informative

GROUPED = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 9)), min_size=1)


def words_of(name, description=None):
    table = Table(name="t", columns=[Column(name=name, description=description)])
    return Lexicon([Schema(name="s", tables=[table])]).columns(table)[0]


@pytest.mark.parametrize(
    ("name", "description", "words"),
    [
        ("ACCTNO", None, "account number"),
        ("unitPrices", None, "unit price"),
        ("POSTALCODE", None, "postal code"),
        ("forename", None, "forename"),
        ("wrhs_cd", "The code of the warehouse", "warehouse code"),
        ("eta", "Estimated time arrival", "estimated time arrival"),
    ],
)
def test_names_become_words(name, description, words):
    assert words_of(name, description) == tuple(words.split())


@given(st.text(min_size=1, max_size=80))
def test_any_name_gives_some_words(name):
    assert all(words_of(name)) and words_of(name)


@given(GROUPED)
def test_best_other_and_ranks_agree_with_a_plain_search(rows):
    groups, values = np.array(rows).T
    best = arrays.best_other(groups, values.astype(np.float32), -1)
    places = arrays.ranks(groups, values)
    for n, (group, value) in enumerate(rows):
        others = [v for m, (g, v) in enumerate(rows) if g == group and m != n]
        assert best[n] == max(others, default=-1)
        assert sum(v > value for v in others) <= places[n] <= sum(v >= value for v in others)


def test_doubtful_pairs_are_asked_first_and_like_ones_later():
    def pair(table, column, score):
        ends = {"schema": ("a", "b"), "table": (table,) * 2, "column": (column,) * 2}
        ends["uid"] = [f"{schema}.{table}.{column}" for schema in "ab"]
        sides = enumerate(("source", "target"))
        return ColumnPair(
            **{f"{s}_{k}": v[n] for n, s in sides for k, v in ends.items()}, score=score
        )

    pairs = [pair("t", "x", 0.99), pair("t", "y", 0.59), pair("t", "z", 0.6), pair("u", "v", 0.5)]
    assert [p.source_column for p in most_informative(pairs)] == ["z", "v", "y", "x"]
    recurring = [pair(table, "w", 0.3) for table in "pqr"]
    assert most_informative([*pairs, *recurring])[0].source_column == "w"
