from math import inf

import pandas
import polars
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ractgraph
from ractgraph import read_schema
from ractgraph.model.types import read_type
from ractgraph.transform.casts import conversion


@pytest.mark.parametrize(
    ("declared", "dialect", "expected"),
    [
        ("enum('full_time','part_time')", "mysql", ("text", 9, 0)),
        ("character varying(40)", None, ("text", 40, 0)),
        ("VARCHAR2(50 CHAR)", "oracle", ("text", 50, 0)),
        ("nvarchar(max)", "tsql", ("text", inf, 0)),
        ("NUMBER(*,2)", "oracle", ("decimal", 36, 2)),
        ("NUMBER(5,-2)", "oracle", ("decimal", 7, -2)),
        ("NUMBER", "oracle", ("decimal", inf, inf)),
        ("NUMBER", "snowflake", ("decimal", 38, 0)),
        ("decimal", "mysql", ("decimal", 10, 0)),
        ("DATE", "oracle", ("timestamp", inf, 0)),
        ("DATE", "postgres", ("date", inf, 0)),
        ("timestamp", "tsql", ("binary", 8, 0)),
        ("datetime(3)", "mysql", ("timestamp", inf, 3)),
        ("float", "mysql", ("float", 6, 0)),
        ("float", "postgres", ("float", 15, 0)),
        ("float(24)", "tsql", ("float", 6, 0)),
        ("BINARY_DOUBLE", "oracle", ("float", 15, 0)),
        ("LONG", "oracle", ("text", inf, 0)),
        ("LONG RAW", "oracle", ("binary", inf, 0)),
        ("integer[]", "postgres", ("array", inf, 0)),
        ("LowCardinality(Nullable(String))", None, ("text", inf, 0)),
        ("interval day(2) to second(6)", None, ("interval", inf, 0)),
        ("public.mpaa_rating", "postgres", (None, inf, 0)),
        ("AccountNumber", "tsql", (None, inf, 0)),
    ],
)
def test_family_width_and_scale(declared, dialect, expected):
    assert read_type(declared, dialect)[:3] == expected


@pytest.mark.parametrize(
    ("declared", "dialect", "bits", "signed"),
    [
        ("int(11)", "mysql", 31, True),
        ("int(10) unsigned zerofill", "mysql", 32, False),
        ("tinyint", "tsql", 8, False),
        ("INTEGER", "sqlite", 63, True),
        ("int8", "postgres", 63, True),
        ("Int8", None, 7, True),
    ],
)
def test_integers(declared, dialect, bits, signed):
    assert read_type(declared, dialect)[3:5] == (bits, signed)


@pytest.mark.parametrize(
    ("declared", "dialect", "zoned"),
    [
        ("timestamp(3) with time zone", None, True),
        ("TIMESTAMP WITH LOCAL TIME ZONE", "oracle", True),
        ("timestamp without time zone", None, False),
        ("TIMESTAMP", "bigquery", True),
        ("datetimeoffset", "tsql", True),
        ("DateTime64(3, 'UTC')", None, True),
    ],
)
def test_time_zones(declared, dialect, zoned):
    assert read_type(declared, dialect).zoned is zoned


def test_a_hint_in_a_name_guides_a_match_and_never_a_cast():
    hinted = read_type("xs:dateTime")
    assert (hinted.family, hinted.certain) == ("timestamp", False)
    assert conversion(hinted, read_type("date")) == (None, None, "")


PIECES = ["int", "number", "timestamp", "enum", "(", ")", "*", ",", "-3", "99", "'", " ", "[]", "é"]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from([None, "oracle", "mysql"]))
def test_any_text_is_read_and_needs_no_conversion_to_itself(declared, dialect):
    type_ = read_type(declared, dialect)
    assert conversion(type_, type_) == (None, None, "")


def types_of(*sources):
    return {column.name: column.parsed_type for column in read_schema(*sources).columns()}


def test_a_dump_or_a_dictionary_tells_its_dialect_and_the_graph_keeps_it(graph, tmp_path):
    (tmp_path / "a.sql").write_text("CREATE TABLE t (placed DATE, note VARCHAR2(9));")
    (tmp_path / "b.csv").write_text("table,column,type\nt,placed,DATE\nt,note,VARCHAR2(9)\n")
    (tmp_path / "c.sql").write_text("CREATE TABLE t (placed date, note text);")
    for name in ("a.sql", "b.csv", "c.sql"):
        ractgraph.ingest(graph, name[0], tmp_path / name)
    for source in "ab":
        ractgraph.accept(graph, f"{source}.t.placed", "c.t.placed")
        [conflict] = ractgraph.coverage(graph, source, "c").conflicts
        assert "loses its time of day" in conflict.text


def test_parquet_and_frames_keep_widths_and_time_zones(tmp_path):
    table = pyarrow.table(
        {
            "big": pyarrow.array([1], pyarrow.int64()),
            "small": pyarrow.array([1], pyarrow.uint8()),
            "single": pyarrow.array([1], pyarrow.float32()),
            "zoned": pyarrow.array([1], pyarrow.timestamp("us", "Europe/Paris")),
            "local": pyarrow.array([1], pyarrow.timestamp("us")),
        }
    )
    pyarrow.parquet.write_table(table, tmp_path / "t.parquet")
    frames = pandas.read_parquet(tmp_path / "t.parquet"), polars.from_arrow(table)
    for found in map(types_of, (tmp_path / "t.parquet", *frames)):
        assert (found["big"].bits, found["small"].bits, found["single"].width) == (63, 8, 6)
        assert (found["zoned"].zoned, found["local"].zoned) == (True, False)
