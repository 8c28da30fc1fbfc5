from hypothesis import given
from hypothesis import strategies as st

from ractgraph.model.changes import pair_up
from ractgraph.model.schema import make_uid, split_uid


def test_only_odd_parts_are_quoted():
    assert make_uid("shop", "order lines", 'a."b"') == 'shop."order lines"."a.""b"""'


@given(st.lists(st.text('a."\n _é', min_size=1, max_size=6), min_size=1, max_size=4))
def test_a_uid_splits_into_its_parts(parts):
    assert split_uid(make_uid(*parts)) == parts


names = st.lists(st.text("aAbB", min_size=1, max_size=2), unique=True)


@given(names, names)
def test_pairing_prefers_exact_names_and_uses_nothing_twice(old, new):
    pairs = [(old[i], new[j]) for i, j in pair_up(old, new, str, str.casefold)]
    assert {(name, name) for name in old if name in new} <= set(pairs)
    assert len({a for a, _ in pairs}) == len({b for _, b in pairs}) == len(pairs)
    assert all(a.casefold() == b.casefold() for a, b in pairs)
