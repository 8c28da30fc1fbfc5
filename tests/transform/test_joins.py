"""A join is written only where it leads to one row."""

import pytest

from ractgraph.errors import RactgraphError
from ractgraph.model.schema import ForeignKey
from ractgraph.transform.coverage import coverage_of
from ractgraph.transform.plan import make_plan
from tests.transform.builders import (
    answered,
    crm,
    mapping,
    schema,
    shop,
)
from tests.transform.planned import CLIENT, SALE, question, values


def two_tables(own, other):
    source, target = schema("s", a=f"id pk, {own}", b=other), schema("t", z="id pk, v")
    return mapping(source, target, "a.id z.id", "b.v z.v")


def test_a_missing_or_dangling_key_drops_no_row():
    known = mapping(shop(), crm(), CLIENT, "cities.name clients.city")
    assert values(known, "city") == ["Oslo", None, None]


def test_tied_paths_are_asked_about_and_each_command_takes_its_path():
    known = mapping(shop(), crm(), SALE, "customers.email sales.client_email")
    assert values(known, "client_email", 1) == [None, None]
    buyer, payer, none = question(known).commands
    assert buyer == "ractgraph map crm.sales.client_email --source shop --via orders.buyer"
    assert values(answered(known, buyer), "client_email", 1) == ["a@x", "a@x"]
    assert values(answered(known, payer), "client_email", 1) == ["b@x", None]
    assert not make_plan(answered(known, none)).questions()


def test_a_to_many_path_is_not_joined():
    known = mapping(shop(), crm(), CLIENT, "orders.total clients.spent")
    assert values(known, "spent") == [None] * 3
    assert values(answered(known, question(known).commands[0]), "spent") == [7, None, None]
    with pytest.raises(RactgraphError, match="does not settle"):
        answered(known, "ractgraph map crm.clients.spent --via buyer")


def test_an_inferred_key_is_not_followed():
    asked = question(two_tables("b_id ~b", "id pk, v"))
    assert asked.commands[0] == "ractgraph keys add s.a.b_id s.b.id"


def test_a_key_to_a_column_that_may_repeat_is_not_followed():
    known = two_tables("b_id >b", "id, v")
    assert "no unique column" in question(known).text
    assert values(known, "v", rows={"a": [(1, 1)], "b": [(1, 5), (1, 6)]}) == [None]


def test_declaring_the_referenced_columns_unique_gives_the_join():
    known = two_tables("b_id >b", "id, v")
    assert (declare := question(known).commands[0]) == "ractgraph keys unique s.b.id"
    assert values(answered(known, declare), "v", rows={"a": [(1, 1)], "b": [(1, 5)]}) == [5]


@pytest.mark.parametrize(
    ("own", "other"), [("b_id >b", "id pk, n pk, v"), ("x", "id pk >a, n pk, v")]
)
def test_one_column_of_a_composite_key_is_not_unique(own, other):
    known = two_tables(own, other)
    assert "ractgraph keys unique s.b.id" in question(known).commands
    assert values(known, "v", rows={"a": [(1, 1)], "b": [(1, 1, 5), (1, 2, 6)]}) == [None]


@pytest.mark.parametrize(("own", "other"), [("b_id >b", "id pk, v"), ("x", "id pk >a, v")])
def test_a_join_on_an_inferred_primary_key_is_written_and_asked_about(own, other):
    known = two_tables(own, other)
    known.source.tables[1].primary_key_inferred = True
    assert values(known, "v", rows={"a": [(1, 1)], "b": [(1, 5)]}) == [5]
    assert "only inferred" in question(known).text
    assert coverage_of(make_plan(known)).questions
    assert not make_plan(answered(known, question(known).commands[0])).questions()


def test_a_number_is_not_joined_to_a_unique_text():
    known = two_tables("b_id:int >b", "id:text pk, v")
    assert "a number with a text" in question(known).text
    assert values(known, "v", rows={"a": [(1, 1)], "b": [("1", 5), ("01", 6)]}) == [None]


def test_confirming_one_composite_key_confirms_no_other_with_its_first_column():
    source = schema("s", a="id pk, firm, x, y", b="firm pk, n pk, m, v")
    source.tables[1].unique_keys = [["firm", "m"]]
    source.tables[0].foreign_keys = [
        ForeignKey(columns=["firm", own], ref_table="b", ref_columns=["firm", to], inferred=True)
        for own, to in ("xn", "ym")
    ]
    known = mapping(source, schema("t", z="id pk, v"), "a.id z.id", "b.v z.v")
    known = answered(known, "ractgraph keys add s.a.firm s.b.firm s.a.y s.b.m")
    assert values(known, "v", rows={"a": [(1, 7, 1, 1)], "b": [(7, 1, 2, 5), (7, 2, 1, 6)]}) == [6]


def test_a_one_to_one_key_is_followed_backwards():
    known = two_tables("x", "a_id unique >a, v")
    assert values(known, "v", rows={"a": [(1, 0), (2, 0)], "b": [(2, 5)]}) == [None, 5]


def test_composite_keys_that_share_a_column_are_told_apart():
    known = two_tables("tenant, bill, ship", "tenant pk, n pk, v")
    known.source.tables[0].foreign_keys = [
        ForeignKey(columns=["tenant", role], ref_table="b", ref_columns=["tenant", "n"])
        for role in ("bill", "ship")
    ]
    rows = {"a": [(1, 7, 1, 2)], "b": [(7, 1, 71), (7, 2, 72), (8, 1, 81)]}
    found = [values(answered(known, c), "v", rows=rows) for c in question(known).commands]
    assert found == [[71], [72], [None]]


def test_via_follows_a_table_to_itself():
    known = mapping(
        schema("s", a="id pk, boss >a, v"), schema("t", z="id pk, v"), "a.id z.id", "a.v z.v"
    )
    known = answered(known, "ractgraph map t.z.v --via boss")
    assert values(known, "v", rows={"a": [(1, None, 10), (2, 1, 20)]}) == [None, 10]
