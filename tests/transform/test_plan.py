"""What fills a target column."""

import pytest

from ractgraph.errors import RactgraphError
from ractgraph.model.schema import Column
from ractgraph.transform.casts import column_conversion
from ractgraph.transform.coverage import coverage_of
from ractgraph.transform.plan import make_plan
from tests.transform.builders import (
    answered,
    crm,
    decided,
    mapping,
    pair,
    schema,
    selects,
    shop,
)
from tests.transform.planned import CLIENT, SALE, question, values


def test_a_table_without_a_source_selects_no_rows():
    assert values(mapping(shop(), crm(), CLIENT), "total", table=1) == []


def test_accepted_beats_suggested_and_suggested_is_marked():
    matches = "customers.first clients.name suggested", "customers.email clients.email suggested"
    known = mapping(shop(), crm(), CLIENT, *matches, "customers.last clients.name")
    assert values(known, "name") == ["King", "Li", "D"]
    marked = [line for line in selects(known)[0].splitlines() if "UNREVIEWED" in line]
    assert len(marked) == 1 and 'AS "email"' in marked[0]


def test_a_made_up_status_fills_nothing_and_is_named():
    known = mapping(shop(), crm(), CLIENT, "customers.last clients.name maybe")
    assert values(known, "name") == [None] * 3
    assert "its status is maybe" in selects(known)[0]


def test_several_matches_for_one_column_are_asked_about():
    known = mapping(
        shop(), crm(), CLIENT, "customers.first clients.name", "customers.last clients.name"
    )
    names = [values(answered(known, c), "name")[0] for c in question(known).commands]
    assert names == ["Ada", "King", "Ada King", None]


def test_a_weaker_suggestion_from_other_rows_is_named_but_no_rival():
    own = pair("shop.customers.last", "crm.clients.name", "suggested")
    stray = pair("shop.orders.total", "crm.clients.name", "suggested", score=0.4)
    known = mapping(shop(), crm(), CLIENT, own, stray)
    assert values(known, "name") == ["King", "Li", "D"]
    assert "Also suggested, in other rows: orders.total" in selects(known)[0]


def test_the_example_for_a_part_of_a_date():
    source, target = schema("s", a="id pk, born:date"), schema("t", z="id pk, birth_month:int")
    part = pair("s.a.born", "t.z.birth_month", relation="part", part="t.z.birth_month")
    known = mapping(source, target, "a.id z.id", part)
    known = answered(known, question(known).commands[0])
    assert values(known, "birth_month", rows={"a": [(1, "1990-07-04")]}) == [7]


def test_a_key_and_its_references_are_one_match():
    known = mapping(shop(), crm(), CLIENT, "orders.buyer clients.id")
    assert values(known, "id") == [1, 2, 3]


def test_two_references_to_one_key_are_not():
    known = mapping(shop(), crm(), SALE, "orders.buyer sales.total", "orders.payer sales.total")
    assert "Choose one" in question(known).text


@pytest.mark.parametrize("part", ["shop.customers.first", "crm.clients.name"])
def test_a_part_is_not_copied_as_if_whole(part):
    match = pair("shop.customers.first", "crm.clients.name", relation="part", part=part)
    known = mapping(shop(), crm(), CLIENT, match)
    assert values(known, "name") == [None] * 3
    assert values(answered(known, question(known).commands[0]), "name")[0] == "Ada"


def with_expression(expr, column="name"):
    known = mapping(shop(), crm(), CLIENT)
    return answered(known, f'ractgraph map crm.clients.{column} --expr "{expr}"')


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        ("UPPER(Last) || ', ' || Cities.NAME", "KING, Oslo"),
        ("'fixed' -- a remark", "fixed"),
        ("(SELECT SUM(total) FROM orders WHERE buyer = customers.id)", 12),
        (
            "(SELECT COUNT(*) FROM orders AS cities WHERE cities.buyer = customers.id) || name",
            "2Oslo",
        ),
        ("(SELECT MAX(c.id) FROM customers c WHERE c.id > customers.id)", 3),
        ("(SELECT MAX(n) FROM (SELECT total AS n FROM orders) AS d)", 7),
        ("COUNT(*) OVER ()", 3),
        ("ROW_NUMBER() OVER (ORDER BY id)", 1),
    ],
)
def test_expressions(expr, expected):
    found = values(with_expression(expr), "name")
    assert (found[0], len(found)) == (expected, 3)


@pytest.mark.parametrize(
    ("expr", "message"),
    [
        ("MAX(last)", "merge the rows"),
        ("COUNT(*)", "merge the rows"),
        ("STRING_AGG(last, ',')", "merge the rows"),
        ("SUM(MAX(id)) OVER ()", "merge the rows"),
        ("UNNEST(ARRAY[1, 2])", "multiply"),
        ("generate_series(1, id)", "multiply"),
        ("regexp_split_to_table(last, ' ')", "multiply"),
        ("customers.*", "several columns"),
        ("first, last", "one expression"),
        ("last FROM customers", "one expression"),
        ("1 UNION SELECT 2", "one expression"),
        ("1; DROP TABLE customers", "one expression"),
        ("", "one expression"),
        ("UPPER(last", "not SQL"),
        ("lats", "Did you mean last"),
        ("custmers.last", "Did you mean customers"),
    ],
)
def test_expressions_that_are_refused(expr, message):
    with pytest.raises(RactgraphError, match=message):
        with_expression(expr)


def test_an_answer_whose_column_has_gone_becomes_a_question():
    known = with_expression("UPPER(last)")
    del known.source.tables[0].columns[2]
    assert "has no column last" in question(known).text


@pytest.mark.parametrize(
    ("source", "target", "cast", "conflict"),
    [
        ("int", "bigint", "BIGINT", None),
        ("bigint", "int", None, "length"),
        ("int unsigned", "int", None, "length"),
        ("smallint", "int unsigned", None, "type"),
        ("int", "NUMBER(10)", "DECIMAL(10, 0)", None),
        ("NUMBER(10)", "int", None, "length"),
        ("int", "NUMBER", None, None),
        ("NUMBER", "numeric(38,10)", None, "length"),
        ("numeric(9,2)", "numeric(12,2)", "DECIMAL(12, 2)", None),
        ("numeric(9,4)", "numeric(12,2)", None, "length"),
        ("money", "decimal(10,2)", None, "length"),
        ("bigint", "double precision", None, "length"),
        ("float", "int", None, "type"),
        ("varchar(20)", "VARCHAR2(50 BYTE)", None, None),
        ("nvarchar(max)", "varchar(50)", None, "length"),
        ("int", "varchar(5)", "TEXT", "length"),
        ("uniqueidentifier", "char(36)", "TEXT", None),
        ("text", "int", None, "type"),
        ("date", "datetime2", "TIMESTAMP", None),
        ("timestamp", "date", None, "type"),
        ("timestamp with time zone", "datetime", None, "type"),
        ("boolean", "smallint", "INT", None),
        ("my_domain", "int", None, "type"),
        ("my_domain", "date", None, "type"),
        ("numeric(9,2)", "my_domain", None, "type"),
        ("my_domain", "text", None, None),
        ("int", "my_domain", None, None),
        ("xs:integer", "bigint", None, None),
        ("", "int", None, None),
        ("int); DROP TABLE t; --", "bigint", None, "type"),
    ],
)
def test_no_cast_narrows(source, target, cast, conflict):
    columns = (Column(name="c", type=declared) for declared in (source, target))
    assert column_conversion(*columns)[:2] == (cast, conflict)


def test_coverage():
    matches = CLIENT, "customers.email clients.email", "cities.name clients.city suggested"
    gone = decided("shop.customers.first", "crm", "no_match")
    found = coverage_of(make_plan(mapping(shop(), crm(), *matches, decisions=[gone])))
    assert (found.filled, found.unreviewed, found.complete) == (3, 1, False)
    assert found.required_unfilled == ["crm.clients.name", "crm.sales.id"]
    assert found.dropped_by_decision == ["shop.customers.first"]
    assert [uid for uid in found.dropped if ".orders." not in uid] == ["shop.customers.last"]
    assert [(c.target_uid, c.kind) for c in found.conflicts] == [("crm.clients.email", "length")]


def test_a_nullable_join_conflicts_with_a_required_column():
    known = mapping(shop(), crm(), CLIENT, "cities.name clients.name")
    assert [c.kind for c in coverage_of(make_plan(known)).conflicts] == ["nullability"]


def test_names_fold_only_when_asked():
    known = mapping(schema("s", Person="Id pk"), schema("t", z="id pk"), "Person.Id z.id")
    assert '"Person"."Id"' in selects(known, "postgres")[0]
    assert '"person"."id"' in selects(known, "postgres", fold_case=True)[0]
    assert '"PERSON"."ID"' in selects(known, "snowflake", fold_case=True)[0]
