"""Data files give all their rows, the same however they were saved."""

import csv
import gzip
import io
import random
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet
import pytest

from ractgraph.errors import RactgraphError
from ractgraph.loading.extract import file_rows
from ractgraph.loading.extract.data_files import read_rows
from ractgraph.loading.records import Wanted
from ractgraph.model.schema import Column, Table
from ractgraph.sources import ReadOptions, read_schema

ORDERS = {"id": "integer", "note": "text", "total": "decimal(9,2)", "day": "date"}
CLEAN = [("1", "007", "1234.50", "2020-01-31"), ("2", None, "-0.25", "2020-02-01")]


def table(columns, name="orders", namespace=None):
    listed = [Column(name=name, type=type_) for name, type_ in columns.items()]
    return Table(name=name, namespace=namespace, columns=listed)


def batches_of(stored, *sources, columns=None):
    wanted = Wanted(stored, [c.name for c in stored.columns] if columns is None else columns, "t")
    found = []
    assert read_rows(sources, [wanted], ReadOptions(), lambda _, b: found.append(b)) == [wanted]
    assert all(batch.column_names == (wanted.columns or ["row"]) for batch in found)
    return found


def rows_of(stored, *sources, columns=None):
    found = batches_of(stored, *sources, columns=columns)
    return [tuple(row.values()) for batch in found for row in batch.to_pylist()]


@pytest.fixture
def saved(tmp_path):
    def write(content, name="orders.csv"):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(file_rows, "BATCH_SIZE", 5000)


@pytest.mark.parametrize(
    "content",
    [
        "id,note,total,day\n1,007,1234.50,2020-01-31\n2,,-0.25,2020-02-01",
        "Orders\r\n\r\nID;Note;TOTAL;Day\r\n1;007;1.234,50;31.01.2020\r\n;;;\r\n2;;-0,25;01.02.2020\r\n",
        'day,total,note,id,\n1/31/2020,"$1,234.50",007,1,\n\n2/1/2020,-0.25,,2\n'.encode("utf-16"),
        "sep=;\rid;note;total;day\r1;007;1234.50;31 Jan 2020\r2;;-0.25;Feb 1, 2020\r",
        "id, note, total, day\n1, 007, 1234.50, 2020/1/31\n2, , -0.25, 2020/2/1\n",
        "| id | note | total | day |\n|---|---|---|---|\n| 1 | 007 | 1234.50 | 2020-01-31 |\n"
        "| 2 |  | -0.25 | 2020-02-01 |\n(2 rows)\n",
        gzip.compress(
            "id\tnote\ttotal\tday\n\t\tEUR\t\n1\t007\t1234.50\t2020-01-31\nid\tnote\ttotal\tday\n"
            "2\t\t-0.25\t2020-02-01\nTotal\t\t1234.25\t\n".encode("utf-8-sig"),
            mtime=0,
        ),
    ],
)
def test_the_way_of_saving_makes_no_difference(saved, content):
    assert rows_of(table(ORDERS), saved(content)) == CLEAN


def test_text_is_never_altered(saved):
    chance, pieces = random.Random(0), [*'a ,"\n\r\t;é', "NA", "null", "007", '""', "\r\n", "---"]
    rows = [
        (str(n), *(chance.choice([None, "".join(chance.choices(pieces, k=n % 4))]) for _ in "ab"))
        for n in range(2000)
    ]

    def cell(text):
        if text is None or (text and not set(text) & set(',"\n\r') and chance.random() < 0.7):
            return text or ""
        return '"' + text.replace('"', '""') + '"'

    lines = ["name,id,note"] + [",".join(map(cell, (a, n, b))) for n, a, b in rows]
    stored = table({"id": "integer", "name": "text", "note": "text"})
    path = saved("\r\n".join(lines))
    assert len(list(csv.reader(io.StringIO("\n".join(lines), newline="")))) == 2001
    assert rows_of(stored, path) == rows
    assert max(map(len, batches_of(stored, path))) < 100


@pytest.mark.parametrize(
    ("type_", "cells", "expected"),
    [
        ("date", ["01/02/2020"] * 200 + ["13/02/2020"], ["2020-02-01", "2020-02-13"]),
        ("date", ["01/02/2020", "03/04/2020"], ["01/02/2020", "03/04/2020"]),
        ("date", ["13/02/2020", "02/13/2020"], ["13/02/2020", "02/13/2020"]),
        ("date", ["31/01/50", "soon", "NULL"], ["31/01/50", "soon", None]),
        ("timestamp", ["1/31/2020 12:05 AM"], ["2020-01-31 00:05:00"]),
        ("timestamp", ["2020-01-31T10:00:00.25Z"], ["2020-01-31 10:00:00.25+00:00"]),
        ("decimal", ["1.234"] * 200 + ["0,5"], ["1234", "0.5"]),
        ("decimal", ["1,234", "2.5", " 3 ", "NA", "#REF!"], ["1234", "2.5", "3", None, "#REF!"]),
        ("decimal", ["(1,5)", "2,5-", "\u22123"], ["-1.5", "-2.5", "-3"]),
        ("decimal", ["1,234", "5,678"], ["1,234", "5,678"]),
        ("text", ["1,5", "31/01/2020", "NA", " a "], ["1,5", "31/01/2020", "NA", " a "]),
    ],
)
def test_the_whole_column_decides_the_spelling(saved, type_, cells, expected):
    path = saved("id;value\n" + "".join(f"1;{cell}\n" for cell in cells))
    rows = rows_of(table({"id": "integer", "value": type_}), path, columns=["value"])
    assert list(dict.fromkeys(value for (value,) in rows)) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('id,note\n1,"a\nb"\n2,secret,c\n3,c\n', "line 4 has 3 cells"),
        ("id,note\n1,a\n2\n", "line 3 has 1 cells"),
        ('id,note\n1,a\n2,"secret\n3,c\n', "row 3 opens a quote"),
        ("id,remark\n1,a\n", "has no column note"),
        ("note,id\na,1\nb,2\nTotal,3\n", "line 4 may hold totals or data"),
        (b"id,note\n" + (b"1," + b"a" * 999 + b"\n") * 1100 + b"2,secret\xe9\n", "--encoding"),
    ],
    ids=range(6),
)
def test_a_damaged_file_is_refused(saved, content, cause):
    with pytest.raises(RactgraphError, match=cause) as caught:
        rows_of(table({"id": "integer", "note": "text"}), saved(content))
    assert "secret" not in str(caught.value)


def test_tables_and_columns_are_found_as_ingest_names_them(saved, tmp_path):
    saved("1,2020-01-31\n2,2020-02-01\n", "data/a/log.csv")
    saved("id,id,\n1,2,3\n", "data/b/log.csv")
    saved("id\n1\n", "data/sales/year=2020/part-0.csv")
    saved("id,note\n2,a\n", "data/sales/year=__HIVE_DEFAULT_PARTITION__/part-0.csv")
    tables = read_schema(tmp_path / "data").tables
    assert [rows_of(each, tmp_path / "data") for each in tables] == [
        [("1", "2020-01-31"), ("2", "2020-02-01")],
        [("1", "2", "3")],
        [("1", None, "2020"), ("2", "a", None)],
    ]
    assert rows_of(tables[2], tmp_path / "data", columns=[]) == [(None,), (None,)]
    assert read_rows([tmp_path], [Wanted(table(ORDERS), [], "t")], ReadOptions(), print) == []


def test_a_data_file_fills_a_declared_table_but_no_filled_one(saved):
    ddl, data = saved("CREATE TABLE orders (id int);", "a.sql"), saved("ID\n1\n", "Orders.csv")
    stored = table({"id": "int"})
    assert rows_of(stored, ddl, data) == [("1",)]
    for other in saved("INSERT INTO orders VALUES (2);", "b.sql"), saved("{}", "x/orders.jsonl"):
        with pytest.raises(RactgraphError, match=r"Both .* hold the table orders"):
            rows_of(stored, ddl, data, other)


def test_a_workbook(tmp_path):
    from openpyxl import Workbook

    book = Workbook()
    book.active.append(["About this export"])
    sheet = book.create_sheet("Orders")
    for row in (["Orders"], [], [*ORDERS], [1, " 007", 1.234, datetime(2020, 1, 31)], []):
        sheet.append(row)
    sheet.append([2, None, 0.1 + 0.2, "13.02.2020"])
    book.create_sheet("Other").append(["a", "b"])
    book.save(tmp_path / "book.xlsx")
    assert rows_of(table(ORDERS), tmp_path / "book.xlsx") == [
        ("1", " 007", "1.234", "2020-01-31"),
        ("2", None, "0.3", "2020-02-13"),
    ]


@pytest.mark.parametrize(
    ("name", "form"), [("orders.jsonl", "%s\n\n%s"), ("orders.json", "[%s,%s]")]
)
def test_json_keeps_every_digit(saved, name, form):
    first = '{"n": 0.12345678901234567890, "to": {"city": ""}, "more": {"a": [1.10, true]}}'
    path = saved(
        "\ufeff"
        + form % (first, '{"N": 1, "to": {"city": "a", "2": 2}, "more": "[]", "ok": false}'),
        name,
    )
    stored = table({"n": "decimal", "to.city": "text", "more": "json", "ok": "boolean"})
    assert rows_of(stored, path) == [
        ("0.12345678901234567890", "", '{"a": [1.10, true]}', None),
        ("1", "a", "[]", "false"),
    ]
    with pytest.raises(RactgraphError, match="has no column id"):
        rows_of(table(ORDERS), path)


def test_parquet_keeps_its_types(tmp_path):
    row = {"total": Decimal("1.50"), "to": {"day": date(2020, 1, 31)}, "raw": b"\xff", "n": 1}
    rows = pa.Table.from_pylist([row | {"region": region} for region in ["a/b", "c"] * 2500])
    pyarrow.parquet.write_to_dataset(rows, tmp_path / "orders", partition_cols=["region"])
    [stored] = read_schema(tmp_path).tables
    found = rows_of(stored, tmp_path, columns=["region", "to.day", "total", "raw"])
    values = date(2020, 1, 31), Decimal("1.50"), b"\xff"
    assert found == [("a/b", *values)] * 2500 + [("c", *values)] * 2500
    assert len(rows_of(stored, tmp_path, columns=[])) == 5000


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_frames(library):
    frame = pytest.importorskip(library).DataFrame({"n": [0.1 + 0.2, None], "note": ["NA", None]})
    [stored] = read_schema(frame, name="orders").tables
    expected = [(0.1 + 0.2, "NA"), (None, None)]
    assert rows_of(stored, frame) == rows_of(stored, {"Orders": frame}) == expected
