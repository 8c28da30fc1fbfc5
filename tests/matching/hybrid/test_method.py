import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ractgraph.errors import RactgraphError
from ractgraph.matching.hybrid import method as hybrid
from ractgraph.matching.hybrid.scorer import Scorer
from ractgraph.matching.hybrid.selection import one_to_one
from tests.support import decision

COUNTRIES = ["France", "Peru", "Japan", "Kenya", "Canada", "Norway", "Chile", "India"] * 3
FRUIT = ["apple", "pear", "plum", "cherry", "mango", "lemon", "fig", "grape"] * 3
PRICES = [f"{3 + n * 0.75:.2f}" for n in range(24)]
DAYS = [f"2021-03-{day:02}" for day in range(1, 25)]
TRUE = {(0, 2), (1, 0), (2, 1)}


@pytest.fixture(scope="module")
def sales(schema):
    a = {"country": COUNTRIES, "fruit": FRUIT, "unit_price": PRICES, "picked_on": DAYS}
    b = {"f7": FRUIT[2:], "UnitPrc": PRICES[3:], "nation": COUNTRIES, "organic": ["yes", "no"] * 9}
    return schema("a", sales=a), schema("b", sold=b)


def suggested(outcome):
    return {(s.source, s.target) for s in outcome.suggestions["a", "b"]}


def test_names_and_values_both_find_matches(match, sales):
    outcome = match(*sales)
    assert suggested(outcome) == TRUE
    assert outcome.threshold == Scorer.load().threshold
    assert {s.kind for s in outcome.suggestions["a", "b"]} == {"direct"}


def test_the_threshold_can_be_overridden(match, sales):
    assert suggested(match(*sales, threshold=0)) == TRUE | {(3, 3)}
    assert suggested(match(*sales, threshold=1)) == set()


def test_a_score_is_the_same_whichever_schema_comes_first(match, sales):
    ranked, swapped = match(*sales).rankings["a", "b"], match(*sales[::-1]).rankings["b", "a"]
    np.testing.assert_allclose(ranked.column_scores, swapped.column_scores, atol=1e-5)


def test_the_evidence_adds_up_to_the_score(match, sales):
    outcome = match(*sales)
    ranking = outcome.rankings["a", "b"]
    log_odds = ranking.evidence.sum(axis=2) + Scorer.load().trees.expected
    np.testing.assert_allclose(1 / (1 + np.exp(-log_odds)), ranking.column_scores, atol=1e-5)
    strongest = outcome.evidence[ranking.evidence[1, 0].argmax()][0]
    assert strongest in ("overlap", "meaning")  # `f7` says nothing


def test_without_values_tables_tell_namesakes_apart(match, schema):
    a = schema("a", customers=["id", "postal_code"], products=["id", "list_price"])
    b = schema("b", Product=["ID", "ListPrice"], Customer=["ID", "PostalCode"])
    outcome = match(a, b)
    assert suggested(outcome) == {(0, 2), (1, 3), (2, 0), (3, 1)}
    assert {found[:2] for found in outcome.alignments["a", "b"]} == {(0, 1), (1, 0)}
    assert outcome.rankings["a", "b"].tables[:, 0].tolist() == [1, 1, 0, 0]


@pytest.mark.parametrize(
    ("made", "expected"),
    [
        (("a.sales.country", "b.sold.nation", "rejected"), TRUE - {(0, 2)}),
        (("a.sales.picked_on", "b.sold.nation", "accepted"), TRUE - {(0, 2)}),
        (("b.sold.f7", "a", "no_match"), TRUE - {(1, 0)}),
        (("a.sales.unit_price", "b.sold", "rejected"), TRUE - {(2, 1)}),
        (("a.sales", "b.sold", "rejected"), set()),
    ],
)
def test_decisions_are_honoured(match, sales, made, expected):
    assert suggested(match(*sales, [decision(*made)])) == expected


def test_a_rejection_frees_the_column_for_its_runner_up(match, schema):
    a, b = schema("a", t=["city"]), schema("b", t=["city", "City"])
    assert suggested(match(a, b)) == {(0, 0)}
    assert suggested(match(a, b, [decision("a.t.city", "b.t.city", "rejected")])) == {(0, 1)}


def test_wide_schemas_are_shortlisted_and_still_list_five_tables(match, schema, monkeypatch):
    scored, compare = [], hybrid.compare
    monkeypatch.setattr(hybrid, "compare", lambda *args: scored.append(args[2]) or compare(*args))
    tables = {name: [f"{name}_{n}" for n in range(40)] for name in FRUIT}
    a, b = schema("a", **tables), schema("b", **tables)
    outcome = match(a, b, directions=[("b", "a")], top_k=3)
    ranking = outcome.rankings["b", "a"]
    assert list(outcome.rankings) == [("b", "a")]
    assert len(scored[0]) < 320 * 320 / 4
    assert ranking.columns.shape == (320, 3)
    assert all(len(set(row)) == 5 for row in ranking.tables.tolist())
    assert ranking.tables[:, 0].tolist() == a.table_of_columns()
    narrow = match(a, b, top_k=100, top_t=1).rankings["a", "b"]
    assert (narrow.columns >= 0).sum(axis=1).max() == 40


def test_names_without_letters_are_matched(match, schema):
    assert suggested(match(schema("a", t=["#", "%"]), schema("b", t=["%"]))) == {(1, 0)}


def test_another_scorer_brings_its_threshold_and_a_bad_one_is_refused(match, sales, tmp_path):
    file, shipped = tmp_path / "scorer.json", json.loads(Scorer.SHIPPED.read_text())
    with pytest.raises(RactgraphError, match="Can't read the scorer"):
        match(*sales, scorer=file)
    for change, message in [({"method": "graph"}, "not a scorer"), ({"features": []}, "features")]:
        file.write_text(json.dumps(shipped | change))
        with pytest.raises(RactgraphError, match=message):
            match(*sales, scorer=file)
    file.write_text(json.dumps(shipped | {"threshold": 0.123}))
    assert match(*sales, scorer=file).threshold == 0.123


def test_the_shipped_scorer_is_small_and_fits_the_default_encoder():
    assert Scorer.SHIPPED.stat().st_size < 400_000
    assert Scorer.load().encoder == hybrid.ENCODER


def test_the_default_encoder_matches_across_languages(match, schema):
    a = schema("a", customer=["city", "weight", "price", "country"])
    b = schema("b", Kunde=["Preis", "Land", "Stadt", "Gewicht"])
    ranking = match(a, b, encoder=None).rankings["a", "b"]
    assert ranking.columns[:, 0].tolist() == [2, 3, 0, 1]


@settings(max_examples=50)
@given(st.dictionaries(st.tuples(st.integers(0, 5), st.integers(0, 5)), st.floats(0, 1)))
def test_a_pair_is_only_passed_over_for_a_better_one(scores):
    chosen = one_to_one([(*pair, score) for pair, score in scores.items()], set())
    assert len({a for a, _, _ in chosen}) == len({b for _, b, _ in chosen}) == len(chosen)
    for (a, b), score in scores.items():
        assert any((a == x or b == y) and best >= score for x, y, best in chosen)
