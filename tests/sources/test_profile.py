import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ractgraph.model.schema import Column, Table
from ractgraph.overlap import SKETCH_SIZE, containment, jaccard
from ractgraph.sources import Draft, ReadOptions, describe
from ractgraph.sources.describe import sketch_key
from ractgraph.sources.rows import sample_rows


def profile(values, key=b"key", name="x"):
    values = [None if value is None else str(value) for value in values]
    draft = Draft(Table(name="t", columns=[Column(name=name)]), {name: values})
    return describe(draft, key, ReadOptions(allow=("x",))).columns[0].profile


def test_numbers():
    found = profile([1, 3, 3, 5, None, " "])
    assert (found.kind, found.count, found.nulls, found.distinct) == ("integer", 4, 2, 3)
    assert (found.minimum, found.maximum, found.mean, found.deviation) == (1, 5, 3, 2**0.5)


def test_characters_and_patterns():
    found = profile(["Ab 1", "Çd 2", "x.€#", "x.€#"])
    assert (found.spaces, found.digits, found.punctuation, found.special) == (
        1 / 8,
        1 / 8,
        1 / 8,
        1 / 4,
    )
    assert found.patterns == {"Aa 9": 0.5, "a.*#": 0.5}
    assert (found.mean_length, found.length_deviation) == (4, 0)


@pytest.mark.parametrize(
    ("values", "kind", "maximum"),
    [
        (["1,234.5", "$2"], "decimal", 1234.5),
        (["1.234,5", "2"], "decimal", 1234.5),
        (["1.5E+03", "7.0"], "integer", 1500),
        (["1970-01-11T10:00:00Z"], "date", 10),
        (["13/01/1970", "01/02/1970"], "date", 31),
        (["1/13/1970", "1/2/1970"], "date", 12),
        (["11-JAN-70", "2 January 1970"], "date", 10),
        (["01/02/1970"], "date", None),
        (["TRUE", "false"], "boolean", None),
        (["https://example.org"], "url", None),
        (["1.2.10", "2024-13-45"], "text", None),
    ],
)
def test_spellings(values, kind, maximum):
    assert (profile(values).kind, profile(values).maximum) == (kind, maximum)


def test_overlap_ignores_case_spacing_and_number_spelling():
    a = profile(["New  York", "12.50", "007", "2024-01-31 00:00:00"])
    b = profile(["new york", "12.5", "7.0", "2024-01-31", "Oslo"])
    assert (containment(a, b), containment(b, a)) == (1, 0.8)
    assert jaccard(a, b) == jaccard(b, a) == 0.8
    phones = (profile([phone], name="phone") for phone in ("(555) 010-1234", "555.010.1234"))
    assert containment(*phones) == 1


def test_overlap_of_large_columns_is_estimated():
    whole, part, shifted = (profile(r) for r in (range(1000), range(100), range(500, 1500)))
    assert containment(part, whole) == 1
    assert containment(whole, shifted) == pytest.approx(0.5, abs=0.12)
    assert containment(whole, profile(range(2000, 3000))) == 0
    assert containment(whole.model_copy(update={"sketch": []}), whole) is None


@settings(max_examples=15)
@given(st.integers(0, 900), st.integers(1, 900), st.binary(min_size=4, max_size=32))
def test_scores_do_not_depend_on_the_key(start, size, key):
    (a, b), (c, d) = (
        [profile(range(400), k), profile(range(start, start + size), k)] for k in (b"k", key)
    )
    assert containment(a, b) == containment(c, d)
    assert not set(a.sketch) & set(c.sketch)
    assert len(d.sketch) <= SKETCH_SIZE and max(d.sketch) < 2**53


def test_the_key_is_made_once_and_owner_only(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        (key,) = set(pool.map(sketch_key, [tmp_path / "home"] * 8))
    (file,) = (tmp_path / "home").iterdir()
    assert (len(key), stat.S_IMODE(file.stat().st_mode)) == (32, 0o600)
    assert sketch_key(tmp_path / "other") != key


@given(st.integers(0, 3000))
def test_a_sample_counts_every_row_and_keeps_their_order(count):
    rows, counted = sample_rows(range(count), 50)
    assert (counted, len(rows), rows) == (count, min(count, 50), sorted(set(rows)))
