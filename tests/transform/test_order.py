"""Tables are loaded parents first, and a circle opens where a key can wait."""

from itertools import permutations

from ractgraph.model.schema import Column, ForeignKey, Table
from ractgraph.transform.order import can_wait, parents_first


def table(name, *parents, required=(), inferred=False):
    return Table(
        name=name,
        primary_key=["id"],
        columns=[Column(name=c, nullable=c not in required) for c in ("id", *parents)],
        foreign_keys=[
            ForeignKey(columns=[p], ref_table=p, ref_columns=["id"], inferred=inferred)
            for p in parents
        ],
    )


def order(tables, filled=None):
    filled = filled or [[column.name for column in t.columns] for t in tables]
    turns = parents_first(tables, filled)
    return [(tables[place].name, [key.ref_table for key in ahead]) for place, ahead in turns]


def test_parents_come_first_and_a_key_to_the_own_table_is_ahead():
    for tables in permutations([table("a", "outside"), table("b", "a", "b"), table("c", "b", "a")]):
        assert order(tables) == [("a", []), ("b", ["b"]), ("c", [])]


def test_a_circle_opens_at_its_nullable_key():
    circle = [table("a", "c"), table("b", "a", required="a"), table("c", "b", required="b")]
    for tables in permutations(circle):
        assert order(tables) == [("a", ["c"]), ("b", []), ("c", [])]


def test_a_circle_of_required_keys_leaves_one_ahead_that_can_not_wait():
    tables = [table("a", "b", required="b"), table("b", "a", required="a")]
    first, second = parents_first(tables, [["id", "b"], ["id", "a"]])
    assert [can_wait(tables[first.place], key) for key in first.ahead] == [[]]
    assert second.ahead == []


def test_keys_that_are_inferred_or_left_empty_set_no_order():
    assert order([table("a", "b", inferred=True), table("b", "a")]) == [("a", []), ("b", [])]
    assert order([table("b", "a"), table("a", "b")], [["a"], ["id"]]) == [("a", []), ("b", [])]
