"""What each value becomes in each target, or why it can't go there."""

import pytest

from ractgraph.loading.examine import Target, examine
from ractgraph.loading.records import Rows
from ractgraph.loading.stage import staging
from ractgraph.loading.write import opened
from ractgraph.settings import Settings
from ractgraph.sources import ReadOptions, read_schema
from tests.loading.random_tables import connected, new_place

CAST, RANGE, LENGTH, ENUM = "!cast", "!range", "!length", "!enum"
UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
# The target's type, a value of the stage, and the text that the target then shows.
CASES = {
    "postgres": [
        ("int", "' +1.50e2 '", "150"),
        ("int", "'0x10'", CAST),
        ("int", "1.5::DOUBLE", CAST),
        ("int", "true", "1"),
        ("smallint", "32768", RANGE),
        ("bigint", "1e19::DOUBLE", RANGE),
        ("numeric(5,2)", "0.1::DOUBLE + 0.2", CAST),
        ("numeric(5,2)", "'-5e-2'", "-0.05"),
        ("numeric(5,2)", "1000", RANGE),
        ("numeric(2,-3)", "12000", "12000"),
        ("numeric(2,-3)", "12100", CAST),
        ("numeric(2,4)", "0.01", RANGE),
        ("numeric", "'1.50'", "1.50"),
        ("numeric", f"'{'9' * 50}.5'", "9" * 50 + ".5"),
        ("float8", "9007199254740993", CAST),
        ("float8", "'0.33333333333333333333'", "0.3333333333333333"),
        ("float8", "'1e400'", RANGE),
        ("float8", "'1e-400'", RANGE),
        ("float8", "'-Infinity'", "-Infinity"),
        ("float8", "0.1::FLOAT", "0.1"),
        ("real", "'NaN'::DOUBLE", "NaN"),
        ("real", "16777217", CAST),
        ("boolean", "'Yes'", "true"),
        ("boolean", "'\\x00'::BLOB", "false"),
        ("boolean", "2", CAST),
        ("bit(1)", "true", "1"),
        ("text", "1.50", "1.50"),
        ("text", "'\\xC3\\xA9'::BLOB", "é"),
        ("text", "'\\xE9'::BLOB", CAST),
        ("varchar(2)", "'ab '", LENGTH),
        ("bytea", "'\\é'", "\\x5cc3a9"),
        ("uuid", f"from_hex('{UUID.replace('-', '')}')", UUID),
        ("jsonb", "{'a': [1]}", '{"a": [1]}'),
        ("jsonb", "'\"\\\\u0000\"'", '"\\\\u0000"'),
        ("text[]", "['a \"b', NULL, 'NULL']", '{"a \\"b",NULL,"NULL"}'),
        ("int[]", "[]::INT[]", "{}"),
        ("date", "'2024-02-29T00:00:00Z'", "2024-02-29"),
        ("date", "'24-02-29'", CAST),
        ("date", "20240229", CAST),
        ("date", "'0044-03-15 (BC)'::DATE", "0044-03-15 BC"),
        ("timestamp", "'2024-01-01 01:00:00 +0200'", "2023-12-31 23:00:00"),
        ("timestamp", "'2024-01-01 01:00+02'::TIMESTAMPTZ", "2023-12-31 23:00:00"),
        ("timestamp", "'2024-01-01 00:00:00.1234567'", CAST),
        ("timestamptz", "'2024-01-01 01:00'::TIMESTAMP", "2024-01-01 01:00:00+00"),
        ("timestamptz", "'infinity'::TIMESTAMPTZ", "infinity"),
        ("timestamptz", "'0044-03-15 (BC)'::DATE", "0044-03-15 00:00:00+00 BC"),
        ("time", "'10:00:00+02'", CAST),
        ("timetz", "'10:00:00+02'", "10:00:00+02"),
        ("interval", "INTERVAL 14 MONTH - INTERVAL 1 HOUR", "1 year 2 mons -01:00:00"),
    ],
    "mysql": [
        ("boolean", "'true'", "1"),
        ("mediumint", "8388608", RANGE),
        ("year", "0", "0000"),
        ("decimal(5,2) unsigned", "-1", RANGE),
        ("double", "'NaN'::DOUBLE", CAST),
        ("double(5,2)", "1.125", CAST),
        ("float", "'3.4028235e38'::FLOAT", "3.40282e38"),
        ("tinytext", "repeat('é', 128)", LENGTH),
        ("tinytext CHARACTER SET latin1", "repeat('€', 255)", "€" * 255),
        ("varchar(5) CHARACTER SET cp1251", "'é'", CAST),
        ("binary(2)", "'a'", LENGTH),
        ("enum('2','1','a\\\\b')", "1", "1"),
        ("enum('2','1','a\\\\b')", "'a\\b'", "a\\b"),
        ("enum('2','1')", "3", ENUM),
        ("set('a','b')", "'a,b'", "a,b"),
        ("set('a','b')", "'a,c'", ENUM),
        ("bit(8)", "65", "A"),
        ("bit(8)", "256", RANGE),
        ("bit(8)", "'\\x41'::BLOB", "A"),
        ("time", "'-838:59:59'", "-838:59:59"),
        ("time", "INTERVAL 839 HOUR", RANGE),
        ("date", "'infinity'::DATE", RANGE),
        ("timestamp NULL", "'1970-01-01'::DATE", RANGE),
    ],
    "sqlite": [
        ("varchar(2)", "'abc'", "abc"),
        ("decimal(30,2)", "'1234567890123456.78'", CAST),
        ("decimal(30,2)", "9007199254740993", "9007199254740993"),
        ("numeric", "0.1::DOUBLE", "0.1"),
        ("real", "'NaN'", CAST),
        ("string", "'007'", CAST),
        ("string", "'7'", "7"),
        ("", "7", "7"),
        ("datetime", "'2024-01-01T01:00:00+02:00'", "2023-12-31 23:00:00"),
    ],
    "duckdb": [
        ("hugeint", f"'{2**127 - 1}'", str(2**127 - 1)),
        ("uhugeint", "-1", RANGE),
        ("decimal", "0.0005", CAST),
        ("timestamp_ns", "'2024-01-01 00:00:00.123456789'", "2024-01-01 00:00:00.123456789"),
        ("timestamp_ns", "'2300-01-01'", RANGE),
        ("timestamptz", "'2024-01-01 01:00+02'", "2023-12-31 23:00:00+00"),
        ("int[]", "[1, NULL]", "[1, NULL]"),
    ],
}


@pytest.mark.parametrize("dialect", CASES)
def test_a_value_arrives_as_it_is_or_is_a_fault(dialect, tmp_path):
    cases, place = dict(enumerate(CASES[dialect])), new_place(dialect, tmp_path)
    with connected(dialect, place) as database:
        database.run(f"CREATE TABLE t ({', '.join(f'c{n} {c[0]}' for n, c in cases.items())})")
    schema = read_schema(place)
    with staging(Settings()) as stage:
        target = Target(stage, schema, schema.tables, place, ReadOptions())

        def examined(numbers):
            query = f"SELECT {', '.join(f'{cases[n][1]} AS c{n}' for n in numbers)}"
            return examine(stage, target, [Rows(schema.tables[0], query)])

        found = {int(f.columns[0][1:]): f"!{f.kind}" for f in examined(cases).faults}
        sound = [n for n in cases if n not in found]
        with opened(place, 10) as database:
            database.write(stage, examined(sound).batches, lambda counts: None)
    with connected(dialect, place) as database:
        text = "CHAR" if dialect == "mysql" else "TEXT"
        [shown] = database.run(f"SELECT {', '.join(f'CAST(c{n} AS {text})' for n in sound)} FROM t")
    found |= dict(zip(sound, shown, strict=True))
    assert [(*case, found[n]) for n, case in cases.items() if found[n] != case[2]] == []
