"""The rules of the SQL export, on mappings built by hand and run in DuckDB."""

import pytest

from ractgraph.errors import RactgraphError
from ractgraph.model.schema import Column, ForeignKey
from ractgraph.transform.casts import column_conversion
from ractgraph.transform.coverage import coverage_of
from ractgraph.transform.plan import make_plan
from tests.transform.builders import (
    answered,
    crm,
    database,
    decided,
    mapping,
    pair,
    schema,
    selects,
    shop,
    with_expr,
)

ROWS = {
    "customers": [
        (1, "Ada", "King", "a@x", 1),
        (2, "Bo", "Li", "b@x", None),
        (3, "C", "D", None, 9),
    ],
    "cities": [(1, "Oslo")],
    "orders": [(10, 1, 2, 5), (11, 1, None, 7)],
}
CLIENT, SALE = "customers.id clients.id", "orders.id sales.id"


def values(known, column, table=0, rows=ROWS):
    sql = selects(known)[table]
    found = database(known.source, rows).execute(f"SELECT {column} FROM ({sql}\n) ORDER BY id")
    return [value for (value,) in found.fetchall()]


def question(known):
    (only,) = make_plan(known).questions()
    assert f"OPEN QUESTION: {only.text}" in "".join(selects(known))
    return only


def origin(known, table=0):
    found = make_plan(known).tables[table].anchor.table
    return found and found.label


def test_a_missing_or_dangling_key_drops_no_row():
    known = mapping(shop(), crm(), CLIENT, "cities.name clients.city")
    assert values(known, "city") == ["Oslo", None, None]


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


def two_tables(own, other):
    source, target = schema("s", a=f"id pk, {own}", b=other), schema("t", z="id pk, v")
    return mapping(source, target, "a.id z.id", "b.v z.v")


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
    assert [origin(answered(known, c)) for c in question(known).commands] == ["a", "b"]


def test_accepted_tables_that_tie_can_be_told_apart():
    pairs = [decided(f"s.{table}", "t.z") for table in "abc"]
    known = mapping(schema("s", a="x", b="x", c="x"), schema("t", z="x"), decisions=pairs)
    assert [origin(answered(known, c)) for c in question(known).commands] == [*"abc"]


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
