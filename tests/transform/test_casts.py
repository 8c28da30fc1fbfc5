"""Every narrowing is a conflict, and nothing that fits is."""

import re
import sqlite3
from contextlib import closing
from decimal import Decimal
from itertools import product

import duckdb
import pandas
import polars
import pyarrow
import pyarrow.parquet
import pytest

from ractgraph import read_schema
from ractgraph.model.schema import Column
from ractgraph.model.types import read_type
from ractgraph.transform.casts import column_conversion, conversion

# `a < b`: every value of a fits b, but not the reverse. `a = b`: both ways. `a ! b`: neither.
ORDER = """
    smallint < int < bigint < hugeint < numeric
    tinyint@tsql = UInt8 < smallint < mediumint@mysql
    tinyint@mysql ! tinyint@tsql
    int ! int unsigned@mysql
    int(10) zerofill@mysql < bigint
    bigint ! bigint unsigned@mysql
    int@postgres < INTEGER@sqlite = int2@sqlite = int@bigquery = long@databricks < int@snowflake
    pg_catalog.int4@postgres < int8@postgres
    numeric(9,0) < int < numeric(10) < NUMBER(*,0)@oracle < NUMBER@oracle
    bigint < NUMBER(*,2)@oracle
    NUMBER(3,-2)@oracle < NUMBER(5)@oracle
    decimal(9,2) unsigned@mysql < decimal(9,2) < decimal(10,3) = Decimal(10,3)@clickhouse
    Decimal32(2)@clickhouse = numeric(9,2) < Decimal64(2)@clickhouse
    decimal@mysql = decimal@databricks < decimal@tsql = numeric@redshift < decimal@postgres
    decimal(9,4) ! money@postgres
    decimal(9,4) < money@tsql
    numeric(20,9) < NUMERIC@bigquery < BIGNUMERIC@bigquery
    smallint < real = float@mysql = float(24)@tsql = BINARY_FLOAT@oracle < float@postgres
    int < double precision = real@mysql = real@sqlite = BINARY_DOUBLE@oracle < FLOAT@oracle
    int ! real
    bigint ! double precision
    FLOAT(10)@oracle < real
    decimal(7,2) < double(9,2)@mysql < double@mysql
    decimal(7,3) ! double(9,2)@mysql
    boolean < smallint
    year@mysql < smallint
    tinyint@tsql ! year@mysql
    char@postgres = varchar@tsql < varchar(2) < tinytext@mysql < text@redshift < text@mysql
    text@mysql < mediumtext@mysql < longtext@mysql = varchar@postgres = varchar(max)@tsql
    varchar(5000) < CLOB(2M) < character large object@postgres
    varchar(9)@tsql < nvarchar(9)@tsql = varchar(9)@postgres
    enum('on','off')@mysql < enum('on','off','odd')@mysql < varchar(3)
    enum('on','off')@mysql ! enum('up','out')@mysql
    tinyint unsigned@mysql < char(3)
    decimal(2,2) ! char(4)
    uuid < char(36)
    varbinary(9)@tsql < tinyblob@mysql < blob@mysql < bytea = varbinary(max)@tsql
    date < smalldatetime@tsql < DATE@oracle = datetime@mysql = DateTime@clickhouse
    TIMESTAMP_S@duckdb < datetime@tsql < TIMESTAMP_MS@duckdb = datetime(3)@mysql < timestamp
    timestamp < datetime2 < TIMESTAMP_NS@duckdb = TIMESTAMP_NTZ@snowflake
    timestamp ! timestamptz
    TIMESTAMP@bigquery = timestamptz < datetimeoffset
    time@mysql < time < time@tsql < time@snowflake
    time ! timetz
    int[] < bigint[] = ARRAY<INT64>@bigquery = Array(Int64)@clickhouse
    varchar(5)[] < text[]
"""


def parsed(text):
    declared, _, dialect = text.partition("@")
    return read_type(declared, dialect or None)


def links():
    for line in ORDER.strip().splitlines():
        parts = re.split(r" ([<=!]) ", line.strip())
        yield from zip(parts[::2], parts[1::2], parts[2::2], strict=False)


@pytest.mark.parametrize(("a", "sign", "b"), [*links()])
def test_declared_types(a, sign, b):
    there, back = conversion(parsed(a), parsed(b)), conversion(parsed(b), parsed(a))
    assert (not there.conflict, not back.conflict) == (sign != "!", sign == "=")
    assert all(change.cast in (None, "TEXT") for change in (there, back) if change.conflict)


EXTREMES = {
    **{name: (-(2**n), 2**n - 1) for name, n in [("TINYINT", 7), ("INT", 31), ("BIGINT", 63)]},
    **{name: (0, 2**n - 1) for name, n in [("UTINYINT", 8), ("UINTEGER", 32), ("UBIGINT", 64)]},
    **{
        f"DECIMAL({digits},{scale})": [Decimal(sign + "9" * digits).scaleb(-scale) for sign in "-+"]
        for digits, scale in [(2, 0), (3, 0), (3, 3), (9, 2), (10, 0), (12, 2), (19, 0), (20, 0)]
    },
}  # fmt: skip


def test_a_conflict_is_given_exactly_where_a_database_changes_a_value():
    with duckdb.connect() as database:
        for a, b in product(EXTREMES, repeat=2):
            change = conversion(read_type(a, "duckdb"), read_type(b, "duckdb"))
            kept = f"SELECT TRY_CAST(TRY_CAST(?::{a} AS {change.cast or b}) AS {b})"
            fits = all(database.execute(kept, [str(v)]).fetchone() == (v,) for v in EXTREMES[a])
            assert fits == (not change.conflict), (a, b)


def conflicts(source, *targets):
    type_ = read_schema(source).columns()[-1].parsed_type
    return [target for target in targets if conversion(type_, parsed(target)).conflict]


@pytest.mark.parametrize("rows", [50, 20_000])
@pytest.mark.parametrize("kind", ["csv", "jsonl"])
@pytest.mark.parametrize(
    ("usual", "odd", "narrow", "wide"),
    [
        ("7", "2.5", "bigint", "numeric"),
        ("7", "5000000000", "int", "numeric"),
        ("2024-01-31", "2024-01-31 10:30", "date", "timestamp"),
        ("2024-01-31 10:30:00", "2024-01-31 10:30:00.25", "datetime@mysql", "timestamp"),
    ],
)
def test_one_odd_row_of_a_file_is_minded(tmp_path, kind, rows, usual, odd, narrow, wide):
    path = tmp_path / f"t.{kind}"
    for last, expected in ((usual, []), (odd, [narrow])):
        frame = polars.DataFrame({"id": range(rows), "v": [usual] * (rows - 1) + [last]})
        (frame.write_csv if kind == "csv" else frame.write_ndjson)(path)
        assert conflicts(path, narrow, wide) == expected


def test_a_word_among_numbers_is_never_cast(tmp_path):
    (tmp_path / "t.csv").write_text("qty\n" + "".join(f"{n}\n" for n in range(30)) + "lots\n")
    assert conflicts(tmp_path / "t.csv", "bigint", "text") == ["bigint"]


@pytest.mark.parametrize(
    ("value", "fitting"),
    [
        ("2024-01-31T10:30:00+02:00", "timestamptz"),
        ("2024-01-31 10:30:00.5Z", "timestamptz"),
        ("2024-01-31 10:30:00 UTC", "timestamptz"),
        ("2024-01-31 10:30 PM", "timestamp"),
        ("2024-01-31 10:30:00.123456789", None),
    ],
)
def test_zones_and_fractions_in_text(tmp_path, value, fitting):
    (tmp_path / "t.csv").write_text(f"id,at\n1,{value}\n")
    both = ["timestamp", "timestamptz"]
    assert conflicts(tmp_path / "t.csv", *both) == [name for name in both if name != fitting]


@pytest.mark.parametrize(
    ("type_", "narrow", "wide"),
    [
        (pyarrow.uint32(), "int", "bigint"),
        (pyarrow.uint64(), "bigint", "numeric(20)"),
        (pyarrow.float64(), "real", "double"),
        (pyarrow.decimal128(9, 3), "numeric(9,2)", "numeric(9,3)"),
        (pyarrow.timestamp("ns"), "timestamp", "timestamp(9)"),
        (pyarrow.timestamp("ms", "UTC"), "timestamp", "timestamptz(3)"),
    ],
)
def test_parquet_and_frames(tmp_path, type_, narrow, wide):
    table = pyarrow.table({"v": pyarrow.array([1], type_)})
    pyarrow.parquet.write_table(table, path := tmp_path / "t.parquet")
    for source in (path, polars.from_arrow(table), table.to_pandas(types_mapper=pandas.ArrowDtype)):
        assert conflicts(source, narrow, wide) == [narrow]


def test_a_table_in_parts_has_the_widest_of_their_types(tmp_path):
    (tmp_path / "t").mkdir()
    for n, type_ in enumerate([pyarrow.int64(), pyarrow.int16()]):
        table = pyarrow.table({"v": pyarrow.array([1], type_)})
        pyarrow.parquet.write_table(table, tmp_path / "t" / f"part-{n}.parquet")
    assert conflicts(tmp_path, "int", "bigint") == ["int"]


@pytest.mark.parametrize(
    ("declared", "usual", "odd", "target"),
    [
        ("INTEGER", 7, 2.5, "bigint"),
        ("NUMERIC(9,2)", 0.99, 0.995, "numeric(12,2)"),
        ("NUMERIC(3,2)", 0.99, 12, "numeric(3,2)"),
        ("VARCHAR(3)", "tea", "coffee", "varchar(3)"),
        ("DATE", "2024-01-31", "2024-01-31 10:30", "date"),
    ],
)
def test_sqlite_types_hold_until_a_value_breaks_them(tmp_path, declared, usual, odd, target):
    with closing(sqlite3.connect(tmp_path / "a.db")) as database:
        database.execute(f"CREATE TABLE t (v {declared})")
        for values, expected in (([usual] * 9000 + [None], []), ([odd], [target])):
            database.executemany("INSERT INTO t VALUES (?)", [(value,) for value in values])
            database.commit()
            assert conflicts(tmp_path / "a.db", target) == expected


def test_fractions_in_a_column_without_a_type_are_a_conflict_for_an_integer(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as database:
        database.executescript("CREATE TABLE t (a, b); INSERT INTO t VALUES (2.5, 2), (1.5, 3)")
    columns, target = read_schema(tmp_path / "a.db").columns(), Column(name="v", type="int")
    assert [column_conversion(c, target).conflict for c in columns] == ["type", None]
