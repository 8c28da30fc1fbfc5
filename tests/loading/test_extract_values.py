from urllib.parse import urlsplit

import pytest

from tests.databases import execute, mariadb_url, postgres_url  # noqa: F401
from tests.loading.extracting import database, stage, staged, texts  # noqa: F401

# ruff: noqa: F811


def check_cells(stage, source, run, cases):
    """A case is a declared type, a value, and the type and text that it has in the stage."""
    columns = ", ".join(f"c{i} {case[0]}" for i, case in enumerate(cases))
    run(f"CREATE TABLE t ({columns}); INSERT INTO t VALUES ({', '.join(c[1] for c in cases)})")
    table = staged(stage, source)["t"]
    found = zip(cases, stage.types(table).values(), texts(stage, table)[0], strict=True)
    assert [(*case[:2], type_, text) for case, type_, text in found] == cases


def test_postgres_values_whatever_the_servers_settings(stage, postgres_url):
    for setting in (
        "DateStyle = 'German'",
        "TimeZone = 'Asia/Tokyo'",
        "extra_float_digits = -5",
        "bytea_output = 'escape'",
        "IntervalStyle = 'sql_standard'",
    ):
        execute(postgres_url, f"ALTER DATABASE {urlsplit(postgres_url).path[1:]} SET {setting}")
    execute(postgres_url, "CREATE DOMAIN picture AS bytea; CREATE DOMAIN age AS smallint")
    zoned = "TIMESTAMP WITH TIME ZONE"
    cases = [
        ("age", "7", "INTEGER", "7"),
        ("bigint", str(2**63 - 1), "BIGINT", str(2**63 - 1)),
        ("numeric", "1.250", "DECIMAL(18,2)", "1.25"),
        ("numeric", "1e40", "VARCHAR", str(10**40)),
        ("numeric(5,2)", "'NaN'", "VARCHAR", "NaN"),
        ("money", "1234.5", "DECIMAL(19,2)", "1234.50"),
        ("float8", "0.30000000000000004", "DOUBLE", "0.30000000000000004"),
        ("real", "'-Infinity'", "DOUBLE", "-inf"),
        ("boolean", "false", "BOOLEAN", "false"),
        ("char(4)", "'ab'", "VARCHAR", "ab"),
        ("date", "'2020-01-02'", "DATE", "2020-01-02"),
        ("date", "'0044-03-15 BC'", "VARCHAR", "0044-03-15 BC"),
        ("timestamp", "'infinity'", "TIMESTAMP", "infinity"),
        ("timestamptz", "'2020-01-02 03:04:05.5+02'", zoned, "2020-01-02 01:04:05.5+00"),
        ("timetz", "'03:04+02'", "VARCHAR", "03:04:00+02"),
        ("interval", "'1 month 2 hours'", "VARCHAR", "1 mon 02:00:00"),
        ("picture", "'\\x00ff'", "BLOB", "\\x00\\xFF"),
        ("bytea", "''", "BLOB", ""),
        ("bytea", "NULL", "BLOB", None),
        ("int[]", "'{1,NULL}'", "VARCHAR", "{1,NULL}"),
        ("jsonb", """'{"a":1}'""", "VARCHAR", '{"a": 1}'),
    ]
    check_cells(stage, postgres_url, lambda script: execute(postgres_url, script), cases)


def test_mariadb_values_whatever_the_urls_settings(stage, mariadb_url):
    cases = [
        ("tinyint(1)", "2", "BIGINT", "2"),
        ("bigint unsigned", str(2**64 - 1), "HUGEINT", str(2**64 - 1)),
        ("int(5) zerofill", "42", "BIGINT", "42"),
        ("decimal(6,2) zerofill", "1.5", "DECIMAL(6,2)", "1.50"),
        ("decimal(65,30)", "1.5", "DECIMAL(18,1)", "1.5"),
        ("year", "0", "BIGINT", "0"),
        ("float", "16777215", "DOUBLE", "16777215.0"),
        ("float", "0.1", "DOUBLE", "0.1"),
        ("float(12,2)", "1234.56", "DOUBLE", "1234.56"),
        ("double", "0.30000000000000004", "DOUBLE", "0.30000000000000004"),
        ("bit(1)", "1", "BOOLEAN", "true"),
        ("bit(64)", str(2**64 - 1), "VARCHAR", str(2**64 - 1)),
        ("date", "'0000-00-00'", "VARCHAR", "0000-00-00"),
        ("datetime(6)", "'2020-01-02 03:04:05.5'", "TIMESTAMP", "2020-01-02 03:04:05.5"),
        ("timestamp", "'2020-01-02 03:04:05'", "TIMESTAMP", "2020-01-02 01:04:05"),
        ("time", "'-01:00:00'", "VARCHAR", "-01:00:00"),
        ("time", "'838:59:59'", "VARCHAR", "838:59:59"),
        ("varbinary(4)", "x'00ff'", "BLOB", "\\x00\\xFF"),
        ("varchar(4) CHARACTER SET latin1", "'€é'", "VARCHAR", "€é"),
        ("text", "concat('😀', char(0))", "VARCHAR", "😀\0"),
        ("set('a','b')", "'b,a'", "VARCHAR", "a,b"),
    ]
    url = f"{mariadb_url}?charset=latin1&init_command=SET time_zone='-05:00'"
    check_cells(stage, url, lambda s: execute(mariadb_url, f"SET time_zone = '+02:00'; {s}"), cases)


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_sqlite_values_of_any_kind(stage, database):
    cases = [
        ("int", "'many'", "VARCHAR", "many"),
        ("int", "1.5", "VARCHAR", "1.5"),
        ("int", str(2**63 - 1), "BIGINT", str(2**63 - 1)),
        ("real", "0.30000000000000004", "DOUBLE", "0.30000000000000004"),
        ("decimal(5,2)", "19.99", "DECIMAL(5,2)", "19.99"),
        ("boolean", "1", "BOOLEAN", "true"),
        ("datetime", "1600000000", "VARCHAR", "1600000000"),
        ("", "x'ff'", "BLOB", "\\xFF"),
        ("text", "CAST(x'e9' AS text)", "BLOB", "\\xE9"),
    ]
    check_cells(stage, *database, cases)


@pytest.mark.parametrize("database", ["duckdb"], indirect=True)
def test_duckdb_values(stage, database):
    nanoseconds = "2020-01-02 03:04:05.123456789"
    cases = [
        ("hugeint", str(10**30), "HUGEINT", str(10**30)),
        ("float", "0.1", "DOUBLE", "0.1"),
        ("timestamp_ns", f"'{nanoseconds}'", "VARCHAR", nanoseconds),
        ("blob", "'\\xFF'", "BLOB", "\\xFF"),
        ("varchar[]", "['a, b']", "VARCHAR", '["a, b"]'),
        ("struct(a int)", "{a: 1}", "VARCHAR", '{"a":1}'),
    ]
    check_cells(stage, *database, cases)
