import pytest
from hypothesis import given
from hypothesis import strategies as st

from ractgraph.model.words import singular, singular_forms, split_name

WORDS = st.lists(st.text("abcdéñжя", min_size=3, max_size=8), min_size=1, max_size=4)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("userIDs", "user ids"),
        ("BillToAddressID", "bill to address id"),
        ("HTTPStatus", "http status"),
        ("address_line2", "address line 2"),
        ("CUSTId", "cust id"),
        ("IPv4", "ipv 4"),
        ("CUSTNO", "custno"),
        ("ДатаРождения", "дата рождения"),
        ("größeÄnderung", "größe änderung"),
        ("顧客 番号", "顧客 番号"),
        ("--", ""),
    ],
)
def test_a_name_splits_into_its_words(name, words):
    assert split_name(name) == tuple(words.split())


@given(WORDS)
def test_every_style_of_a_name_gives_the_same_words(words):
    pascal = "".join(map(str.capitalize, words))
    styles = ["_".join(words), "-".join(words).upper(), pascal, pascal[0].lower() + pascal[1:]]
    assert {split_name(name) for name in styles} == {tuple(words)}


@pytest.mark.parametrize(
    ("plural", "one"),
    [("orders", "order"), ("categories", "category"), ("classes", "class"), ("people", "person")],
)
def test_the_singular_is_one_of_the_forms(plural, one):
    assert singular(plural) == one and one in singular_forms(plural)


@pytest.mark.parametrize("word", ["address", "status", "analysis", "news", "gas", "xqzs"])
def test_what_only_looks_plural_stays(word):
    assert singular(word) == word
