import csv
import gzip
import io
import subprocess
import sys
from math import inf

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ractgraph.errors import RactgraphError
from ractgraph.sources import draft

SHOP = """table,column,type,primary_key,references,description,table_description,samples
buyers,id,integer,true,,Their number,People who buy,"[""1"", ""2""]"
buyers,city,text,,,"Where, roughly",People who buy,"[""Zürich"", ""Lyon""]"
orders,id,integer,true,,,,
orders,buyer,integer,,buyers.id,,,
orders,total,"numeric(9,2)",,,Sum in €,,"[""12.50""]"
"""
ROWS = list(csv.reader(io.StringIO(SHOP)))


def as_csv(rows=ROWS, **style):
    text = io.StringIO()
    csv.writer(text, **style).writerows(rows)
    return text.getvalue()


def workbook(path, **sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append([cell or None for cell in row])
    book.save(path)
    return path


def keys(table):
    return [(key.columns, key.ref_table, key.ref_columns) for key in table.foreign_keys]


def test_the_plain_form(write, read):
    schema = read(path := write("shop.csv", SHOP))
    buyers, orders = schema.tables
    assert (schema.name, schema.origin) == ("shop", str(path))
    assert (buyers.description, buyers.primary_key) == ("People who buy", ["id"])
    assert keys(orders) == [(["buyer"], "buyers", ["id"])]
    total = orders.columns[2]
    assert (total.type, total.description, total.samples) == ("numeric(9,2)", "Sum in €", ["12.50"])
    assert not any(column.samples for column in read(path, samples=False).columns())


SAVED = {
    "semicolons": as_csv(delimiter=";"),
    "tabs": as_csv(delimiter="\t"),
    "old Mac lines": as_csv(lineterminator="\r"),
    "separator line": "sep=|\n" + as_csv(delimiter="|"),
    "title and gaps": as_csv([["Shop; version 2"], [], ROWS[0], [""] * 8, *ROWS[1:], [" "]]),
    "header as words": as_csv([[h.replace("_", " ").title() for h in ROWS[0]], *ROWS[1:]]),
    "columns reversed": as_csv([row[::-1] for row in ROWS]),
    "merged cells": SHOP.replace("\nbuyers,city", "\n,city").replace("\norders,b", "\n,b"),
    "table typed twice": SHOP.replace("orders,id", "ORDERS,id"),
    "other references": SHOP.replace("buyers.id", "Buyers (ID)").replace("true", "X"),
    "cp1252": SHOP.encode("cp1252"),
    "utf-16": SHOP.encode("utf-16"),
    "byte-order mark": SHOP.encode("utf-8-sig"),
    "gzip": gzip.compress(SHOP.encode()),
}


@pytest.mark.parametrize("way", SAVED)
def test_as_people_save_it(write, read, way):
    assert read(write("a.csv", SAVED[way])).tables == read(write("b.csv", SHOP)).tables


def test_a_workbook_with_a_cover_sheet(tmp_path, write, read):
    path = workbook(tmp_path / "a.xlsx", About=[["Version", "2"]], Columns=[["Shop"], [], *ROWS])
    assert read(path).tables == read(write("b.csv", SHOP)).tables


def test_a_sheet_for_each_table_and_a_list_of_tables(tmp_path, read):
    header = ["Field", "Data Type", "Key", "Null?", "Example"]
    path = workbook(
        tmp_path / "shop.xlsx",
        Tables=[["Table", "Description"], ["orders", "Sales"]],
        orders=[header, ["buyer", "int", "FK -> buyers.id", "NOT NULL", "3; 4"]],
        buyers=[header, ["id", "int", "PK"], ["code", "text", "UNI", "YES"]],
    )
    orders, buyers = read(path).tables
    assert (orders.description, keys(orders)) == ("Sales", [(["buyer"], "buyers", ["id"])])
    assert (orders.columns[0].nullable, orders.columns[0].samples) == (False, ["3", "4"])
    assert (buyers.primary_key, buyers.columns[1].unique) == (["id"], True)


def test_several_tables_under_their_own_headers(write, read):
    text = "Table: a\nField,Type\nx,int\ny,int\n\nTable: b\nField,Type\nx,date\n"
    assert read(write("s.csv", text)).column_uids() == ["s.a.x", "s.a.y", "s.b.x"]


def test_an_information_schema_export(write, read):
    text = """TABLE_SCHEMA,TABLE_NAME,COLUMN_NAME,ORDINAL_POSITION,COLUMN_DEFAULT,IS_NULLABLE,\
DATA_TYPE,CHARACTER_MAXIMUM_LENGTH,NUMERIC_PRECISION,NUMERIC_SCALE
sales,orders,total,2,0,YES,numeric,NULL,9,2
sales,orders,code,1,NULL,NO,varchar,8,NULL,NULL
pg_catalog,pg_class,oid,1,NULL,NO,oid,NULL,NULL,NULL
crm,orders,id,1,NULL,NO,int,NULL,32,0
"""
    schema = read(write("export.csv", text))
    assert schema.table_labels() == ["sales.orders", "crm.orders"]
    assert [(c.name, c.type, c.nullable, c.has_default) for c in schema.columns()] == [
        ("code", "varchar(8)", False, False),
        ("total", "numeric(9,2)", True, True),
        ("id", "int", False, False),
    ]


def test_a_catalogue_joined_with_its_constraints(write, read):
    text = """OWNER,TABLE_NAME,COLUMN_NAME,DATA_TYPE,CONSTRAINT_TYPE,REFERENCED_TABLE_NAME
HR,A,ID,NUMBER,PRIMARY KEY,
HR,B,ID,NUMBER,PRIMARY KEY,
HR,B,ID,NUMBER,FOREIGN KEY,A
"""
    _, b = read(write("a.csv", text)).tables
    assert (b.namespace, b.primary_key, keys(b)) == ("HR", ["ID"], [(["ID"], "A", ["ID"])])


def test_a_business_glossary(write, read, caplog):
    text = (
        "Entity,Attribute,Definition,Owner,Reference\nShop,Land,Where,Ann,ISO 3166\nShop,No,,Bo,\n"
    )
    assert read(write("g.csv", text)).column_uids() == ["g.Shop.Land", "g.Shop.No"]
    assert "row 2: the reference names no table" in caplog.text


def test_composite_and_parallel_keys_across_files(write, read):
    write("d/a.csv", "table,column,pk\nstock,shop,2\nstock,part,1\nshops,id,1\n")
    rows = "m,s,stock.shop\nm,p,stock.part\nm,from,shops\nm,to,shops.id\n"
    assert keys(read(write("d/b.csv", "table,column,references\n" + rows).parent).tables[2]) == [
        (["p", "s"], "stock", ["part", "shop"]),
        (["from"], "shops", ["id"]),
        (["to"], "shops", ["id"]),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("buyers.id", "buyer.id", "row 5: .* no table buyer. Did you mean buyers"),
        ("buyers.id", "buyers.key", "row 5: .* buyers has no column key"),
        ("orders,buyer", "orders,id", "row 5 repeats the column orders.id of .*row 4"),
        ("orders,buyer", "orders,", "row 5 has no column name"),
        ("\nbuyers,id", "\n,id", "row 2 has no table name"),
        ('"numeric(9,2)"', "numeric(9,2)", "row 6 has 9 cells"),
        ('""12.50""]"', '""12.50""]', "row 6 opens a quote"),
        ("table,column,", "table,thing,", "row 1 has no heading for the columns"),
        ("buyers,city", "buyers," + "c" * 501, "row 3: a name must have"),
    ],
)
def test_a_fault_names_file_and_row_but_no_sample(write, read, old, new, message):
    with pytest.raises(RactgraphError, match=f"shop.csv, {message}[^\n]*$") as raised:
        read(write("shop.csv", SHOP.replace(old, new)))
    assert "Lyon" not in str(raised.value) and "12.50" not in str(raised.value)


def test_too_many_columns_are_refused(write, read, monkeypatch):
    monkeypatch.setattr(draft, "MAX_COLUMNS", 4)
    with pytest.raises(RactgraphError, match="over 4 columns"):
        read(write("shop.csv", SHOP))


def test_it_needs_no_heavy_library(write):
    script = f"""import sys, ractgraph.sources as s; s.read_schema({str(write("a.csv", SHOP))!r})
print(*sys.modules.keys() & {{"pandas", "duckdb", "sqlalchemy", "pyarrow", "numpy", "sqlglot"}})"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(0, len(SHOP)), st.integers(0, 90), st.text(',;"\n .1a²[\0'))))
def test_a_damaged_file_gives_a_schema_or_one_line(write, read, edits):
    text = SHOP
    for at, cut, inserted in edits:
        text = text[:at] + inserted + text[at + cut :]
    try:
        assert read(write("a.csv", text)).tables
    except RactgraphError as error:
        assert "\n" not in str(error)


@pytest.mark.parametrize(
    ("headings", "marks", "primary", "unique"),
    [
        ("key", "PK;PK;", "ab", []),
        ("key", "PK2;PK1;", "ba", []),
        ("key", "PK (part);Part of PK;MUL", "ab", []),
        ("key", "PK (part);;", "", []),
        ("key", "1;2;", "ab", []),
        ("key", "P;PF;FK -> t.a", "ab", []),
        ("key", "PRI;UNI;UNI", "a", ["b", "c"]),
        ("key", "PK;UNIQUE;UNIQUE", "a", ["bc"]),
        ("key", "UK1;UK2;UK2", "", ["a", "bc"]),
        ("key", "not unique;Non-unique index;unique per shop", "", []),
        ("key", "unique where active;;", "", []),
        ("pk", "2.0;1.0;0", "ba", []),
        ("pk", "1;3;", "ab?", []),
        ("pk", "yes;perhaps;", "a?", []),
        ("pk", "Yes (composite);composite;", "ab", []),
        ("key_position", "2;1;", "ba", []),
        ("pk,key_position", "x,2;x,1;,", "ba", []),
        ("pk,unique", "x,x;x,x;,", "ab", []),
        ("pk,unique", "x,x;,x;,", "a", ["b"]),
        ("pk,unique", "x,;,x;,x", "a", ["bc"]),
        ("constraint_type,constraint_name", "UNIQUE,m;UNIQUE,n;UNIQUE,n", "", ["a", "bc"]),
    ],
)
def test_a_mark_on_several_columns_is_one_key(write, read, headings, marks, primary, unique):
    rows = [f"t,{name},int,{mark}" for name, mark in zip("abc", marks.split(";"), strict=True)]
    (table,) = read(write("d.csv", "\n".join([f"table,column,type,{headings}", *rows]))).tables
    assert "".join(table.primary_key) + "?" * table.primary_key_inferred == primary
    assert [c.name for c in table.columns if c.unique] + [
        *map("".join, table.unique_keys)
    ] == unique


def test_a_size_that_is_left_out_is_not_made_up(write, read):
    text = """table,column,type,length,precision,scale
t,a,NUMBER,22,,2
t,b,numeric,,9,
t,c,decimal,,,
t,d,CHAR,,,
t,e,VARCHAR2,9,,
"""
    types = [column.parsed_type[1:3] for column in read(write("d.csv", text)).columns()]
    assert types == [(36, 2), (inf, inf), (inf, inf), (inf, 0), (9, 0)]
