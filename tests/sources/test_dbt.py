import json

import pytest

from ractgraph.errors import RactgraphError


def model(name, *columns, **more):
    listed = {column["name"]: column for column in columns}
    return {"resource_type": "model", "name": name, "schema": "main", "columns": listed, **more}


def check(kind, on, column, **arguments):
    kwargs = {"model": f"{{{{ get_where_subquery({on}) }}}}", "column_name": column, **arguments}
    return {"resource_type": "test", "test_metadata": {"name": kind, "kwargs": kwargs}}


ORDERS, BUYERS = "ref('orders')", "source('crm', 'buyers')"
MANIFEST = {
    "metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json"},
    "nodes": {
        "model.orders": model(
            "orders", {"name": "buyer", "description": "Who"}, description="Sales"
        ),
        "model.step": model("step", {"name": "x"}, config={"materialized": "ephemeral"}),
        "model.undocumented": model("undocumented"),
        "test.1": check("relationships", ORDERS, "buyer", to=BUYERS, field="id"),
        "test.2": check("accepted_values", ORDERS, "state", values=["open", "paid"]),
        "test.3": check("unique", ORDERS, "buyer || state"),
        "test.4": check("unique", BUYERS, "id"),
        "test.5": check("not_null", BUYERS, "id"),
    },
    "sources": {
        "source.buyers": model(
            "buyers", resource_type="source", source_name="crm", identifier="crm_buyers"
        )
    },
}


def test_a_project_gives_descriptions_and_the_keys_of_its_tests(write, read, caplog):
    write("shop/target/manifest.json", json.dumps(MANIFEST))
    write("shop/models/orders.sql", "select 1")
    schema = read(write("shop/dbt_project.yml", "name: shop").parent)
    buyers, orders = schema.tables
    assert schema.column_uids() == ["shop.crm_buyers.id", "shop.orders.buyer", "shop.orders.state"]
    assert (buyers.primary_key, orders.description) == (["id"], "Sales")
    assert [(k.columns, k.ref_table) for k in orders.foreign_keys] == [(["buyer"], "crm_buyers")]
    assert orders.columns[1].samples == ["open", "paid"]
    assert "undocumented" in caplog.text


def test_the_catalogue_adds_columns_and_types(write, read):
    columns = {n: {"name": n, "type": "INT", "index": i} for i, n in enumerate(["ID", "BUYER"])}
    write("shop/target/catalog.json", json.dumps({"nodes": {"model.orders": {"columns": columns}}}))
    schema = read(write("shop/target/manifest.json", json.dumps(MANIFEST)))
    assert schema.name == "shop"
    assert [(c.name, c.type, c.description) for c in schema.tables[1].columns[:2]] == [
        ("ID", "INT", None),
        ("BUYER", "INT", "Who"),
    ]


def test_a_missing_or_broken_manifest(write, read):
    with pytest.raises(RactgraphError, match="dbt docs generate"):
        read(write("shop/dbt_project.yml", "name: shop").parent)
    with pytest.raises(RactgraphError, match="dbt parse"):
        read(write("manifest.json", json.dumps({**MANIFEST, "nodes": {"a": {}}})))


def table_of(write, read, *tests, adapter="postgres", columns=(), **more):
    nodes = {"model.orders": model("orders", {"name": "a"}, {"name": "b"}, *columns, **more)}
    nodes |= {f"test.{n}": test for n, test in enumerate(tests)}
    manifest = {"metadata": MANIFEST["metadata"] | {"adapter_type": adapter}, "nodes": nodes}
    return read(write("manifest.json", json.dumps(manifest))).tables[0]


@pytest.mark.parametrize(
    ("config", "unique", "required"),
    [
        ({"severity": "ERROR", "where": None, "error_if": "!= 0"}, True, True),
        ({"where": "b = 'current'"}, False, False),
        ({"where": "a is not null"}, True, False),
        ({"enabled": False}, False, False),
        ({"severity": "warn"}, False, False),
        ({"error_if": ">100"}, False, False),
        ({"error_if": "> 0"}, True, True),
    ],
)
def test_only_a_test_that_fails_on_any_row_is_relied_on(write, read, config, unique, required):
    tests = [check(kind, ORDERS, "a") | {"config": config} for kind in ("unique", "not_null")]
    table = table_of(write, read, *tests)
    assert (table.columns[0].unique, not table.columns[0].nullable) == (unique, required)
    assert (table.primary_key, table.primary_key_inferred) == (["a"] * required, False)

    pair = check("unique_combination_of_columns", ORDERS, None, combination_of_columns=["a", "b"])
    table = table_of(write, read, pair | {"config": config})
    assert table.unique_keys == [["a", "b"]] * unique
    # Its columns may be NULL, which those of a guaranteed primary key may not.
    assert table.primary_key_inferred == bool(table.primary_key)
    assert not any(column.unique for column in table.columns)


def test_a_relationship_of_some_rows_is_only_a_guess(write, read):
    whole = check("relationships", ORDERS, "b", to=ORDERS, field="a")
    filtered = whole | {"config": {"where": "kind = 'order'"}}
    other = check("relationships_where", ORDERS, "b", to=ORDERS, field="a", from_condition="x > 1")
    for tests, inferred in [([filtered], True), ([other], True), ([filtered, whole], False)]:
        assert [key.inferred for key in table_of(write, read, *tests).foreign_keys] == [inferred]


@pytest.mark.parametrize(
    ("adapter", "config", "enforced", "required"),
    [
        ("postgres", {"contract": {"enforced": True}}, True, True),
        ("snowflake", {"contract": {"enforced": True}}, False, True),
        ("postgres", {"contract": {"enforced": False}}, False, False),
        ("postgres", {"contract": {"enforced": True}, "materialized": "view"}, False, False),
    ],
)
def test_constraints_hold_where_they_are_enforced(write, read, adapter, config, enforced, required):
    kinds = {"c": ["primary_key"], "d": ["primary_key"], "e": ["unique", "not_null"]}
    columns = [{"name": c, "constraints": [{"type": k} for k in kinds[c]]} for c in kinds]
    table = table_of(write, read, adapter=adapter, columns=columns, config=config)
    assert (table.primary_key, table.primary_key_inferred) == (["c", "d"], not enforced)
    assert (table.columns[-1].unique, table.columns[-1].nullable) == (enforced, not required)


def test_a_catalogue_that_leaves_sizes_out_makes_no_number_whole(write, read):
    columns = {n: {"name": n, "type": "NUMBER", "index": i} for i, n in enumerate("ac")}
    write("catalog.json", json.dumps({"nodes": {"model.orders": {"columns": columns}}}))
    sized = {"name": "c", "data_type": "number(9,2)"}
    a, c, _ = table_of(write, read, adapter="snowflake", columns=[sized]).columns
    assert (a.parsed_type.whole, c.parsed_type.scale) == (False, 2)
