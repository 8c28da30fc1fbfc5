"""SQL files as their projects publish them, against what real engines made of them."""

import json
import re
from pathlib import Path

import pytest

from ractgraph.errors import RactgraphError
from ractgraph.model.schema import Schema
from ractgraph.sources.draft import ReadOptions
from ractgraph.sources.sql import read_sql

DATA = Path(__file__).resolve().parents[4] / "shared" / "data"


def folders(name):
    return sorted(path.parent.name for path in (DATA / name).glob("*/expected.json")) or ["absent"]


def read(folder, **options):
    drafts = read_sql(sorted(folder.glob("*.sql")), ReadOptions(**options))
    Schema(name="valid", tables=[draft.table for draft in drafts])
    return drafts


def label(namespace, name):
    return f"{namespace}.{name}" if namespace else name


def folded(names):
    return [name.lower() for name in names]


@pytest.mark.parametrize("name", folders("ddl"))
def test_a_published_schema(shared, name, caplog):
    folder = shared / "data" / "ddl" / name
    expected = json.loads((folder / "expected.json").read_text())
    tables = [draft.table for draft in read(folder)]
    columns = [column for table in tables for column in table.columns]
    counts = {
        "tables": len(tables),
        "columns": len(columns),
        "primary_keys": sum(bool(table.primary_key) for table in tables),
        "foreign_keys": sum(len(table.foreign_keys) for table in tables),
        "rows": sum(table.rows or 0 for table in tables),
        "table_comments": sum(bool(table.description) for table in tables),
        "column_comments": sum(bool(column.description) for column in columns),
    }
    assert [r.message for r in caplog.records if r.levelname == "WARNING"] == []
    assert {k: v for k, v in counts.items() if k in expected} == {
        k: v for k, v in expected.items() if k in counts
    }
    if (folder / "catalog.json").exists():
        check_catalog(tables, json.loads((folder / "catalog.json").read_text()))


def check_catalog(tables, catalog):
    def short(name):
        return re.sub(r".*\.", "", name).lower()

    held = {short(name): t for name, t in catalog.items() if not t.get("partition_of")}
    assert {table.name.lower() for table in tables} == set(held)
    for table in tables:
        real = held[table.name.lower()]
        assert (table.description or None) == real.get("comment")
        assert [(c.name.lower(), c.description) for c in table.columns] == [
            (c["name"].lower(), c.get("comment")) for c in real["columns"]
        ]
        assert folded(table.primary_key) == folded(real["primary_key"])
        assert sorted(
            (folded(k.columns), k.ref_table.lower(), folded(k.ref_columns))
            for k in table.foreign_keys
        ) == sorted(
            (folded(k["columns"]), short(k["ref_table"]), folded(k["ref_columns"]))
            for k in real["foreign_keys"]
        )
        assert (table.rows or 0) == real.get("rows", 0)


@pytest.mark.parametrize("name", folders("ddl-cases"))
def test_an_awkward_case(shared, name):
    folder = shared / "data" / "ddl-cases" / name
    expected = json.loads((folder / "expected.json").read_text())
    if "error" in expected:
        with pytest.raises(RactgraphError, match="No table definitions"):
            read(folder)
        return
    drafts = {label(d.table.namespace, d.table.name): d for d in read(folder)}
    assert list(drafts) == list(expected["tables"])
    for table_name, real in expected["tables"].items():
        table, values = drafts[table_name].table, drafts[table_name].values
        assert [column.name for column in table.columns] == real["columns"]
        assert table.primary_key == real["primary_key"]
        assert [
            (k.columns, label(k.ref_namespace, k.ref_table), k.ref_columns)
            for k in table.foreign_keys
        ] == [(k["columns"], k["ref_table"], k["ref_columns"]) for k in real["foreign_keys"]]
        assert table.description == real.get("comment")
        comments = {c.name: c.description for c in table.columns if c.description}
        assert comments == real.get("column_comments", {})
        assert table.rows == real.get("rows", table.rows)
        for column, held in real.get("values", {}).items():
            assert values[column] == [None if v is None else str(v) for v in held]


def test_chinook_reads_the_same_in_three_dialects(shared):
    def shape(name):
        drafts = read(shared / "data" / "ddl" / name, samples=False)
        return {
            table.name: (
                [(column.name, column.nullable) for column in table.columns],
                table.primary_key,
                sorted((k.columns, k.ref_table, k.ref_columns) for k in table.foreign_keys),
            )
            for table in (draft.table for draft in drafts)
        }

    assert shape("chinook_mysql") == shape("chinook_sqlite") == shape("chinook_mssql_utf16")
