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
