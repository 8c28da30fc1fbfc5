"""Which source table gives a target table its rows."""

import pytest

from ractgraph.transform.plan import make_plan
from tests.transform.builders import (
    answered,
    crm,
    decided,
    mapping,
    schema,
    selects,
    shop,
    with_expr,
)
from tests.transform.planned import CLIENT, origin, question, values


def test_the_from_table():
    matches = "customers.last clients.name", "cities.name clients.city"
    aligned = [("shop.cities", "crm.clients")]
    assert origin(mapping(shop(), crm(), *matches)) == "customers"
    assert origin(mapping(shop(), crm(), *matches, aligned=aligned)) == "cities"
    assert origin(mapping(shop(), crm(), CLIENT, *matches, aligned=aligned)) == "customers"
    rejected = [decided("shop.cities", "crm.clients", "rejected")]
    assert (
        origin(mapping(shop(), crm(), *matches, aligned=aligned, decisions=rejected)) == "customers"
    )
    accepted = [decided("crm.clients", "shop.orders")]
    assert origin(mapping(shop(), crm(), CLIENT, aligned=aligned, decisions=accepted)) == "orders"


def test_an_answer_does_not_change_the_from_table():
    known = mapping(shop(), crm(), "customers.last clients.name")
    known = answered(known, "ractgraph map crm.clients.spent --expr orders.total")
    assert origin(known) == "customers" and "many values" in question(known).text


def test_a_table_of_events_is_not_taken_for_its_reach():
    source = schema("s", person="id pk, a, b", visit="id pk, who >person, c")
    known = mapping(source, schema("t", z="a, b, c"), "person.a z.a", "person.b z.b", "visit.c z.c")
    assert origin(known) is None
    assert [origin(answered(known, c)) for c in question(known).commands] == ["person", "visit"]


@pytest.mark.parametrize("link", ["x", "b_id >b", "b_id unique >b"])
def test_a_second_accepted_table_is_named_and_asked_about(link):
    pairs = [decided(f"s.{table}", "t.z") for table in "ab"]
    source = schema("s", a=f"id pk, {link}", b="id pk")
    known = mapping(source, schema("t", z="id pk"), "a.id z.id", decisions=pairs)
    assert "s.b is paired with this table too" in selects(known)[0]
    assert [origins(answered(known, c)) for c in question(known).commands] == ["a", "b", "ab"]


def test_accepted_tables_that_tie_can_be_told_apart():
    pairs = [decided(f"s.{table}", "t.z") for table in "abc"]
    known = mapping(schema("s", a="x", b="x", c="x"), schema("t", z="x"), decisions=pairs)
    assert [origins(answered(known, c)) for c in question(known).commands] == [*"abc", "abc"]


@pytest.mark.parametrize(
    "ends",
    [
        ("shop.orders.id", "crm.clients.id", "rejected"),
        ("crm.clients", "shop.orders.id", "rejected"),
        ("shop.orders.id", "crm", "no_match"),
        ("crm.clients.id", "shop", "no_match"),
    ],
)
def test_an_aligned_table_whose_pairs_were_all_refused_gives_no_rows(ends):
    facts = {"aligned": [("shop.orders", "crm.clients")], "decisions": [decided(*ends)]}
    known = mapping(shop(), crm(), **facts)
    assert values(known, "id") == values(with_expr(known, "clients.name", "'x'"), "id") == []
    assert origin(mapping(shop(), crm(), "cities.name clients.city", **facts)) == "cities"
    assert origin(answered(known, "ractgraph accept shop.orders crm.clients")) is None


def test_a_change_of_the_from_table_is_told_only_when_there_is_one(caplog):
    known = with_expr(mapping(shop(), crm(), CLIENT), "clients.name", "last")
    known = with_expr(known, "sales.total", "orders.total")
    known = with_expr(known, "sales.total", "total * 2")
    assert not caplog.text
    with_expr(known, "sales.total", "cities.id")
    assert "FROM table of crm.sales from shop.orders to shop.cities" in caplog.text


def origins(known):
    return "".join(part.anchor.table.label for part in make_plan(known).tables)
