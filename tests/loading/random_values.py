"""Types of columns in four databases, each with usual values, boundary values and CHECKs."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from uuid import UUID

import numpy

DIALECTS = ("postgres", "mysql", "sqlite", "duckdb")


def number(value):
    return Decimal(str(value))


def whole(value):
    if number(value) != int(number(value)):
        raise ValueError(value)
    return int(number(value))


def moment(value):
    found = datetime.fromisoformat(str(value))
    return found.astimezone(UTC).replace(tzinfo=None) if found.tzinfo else found


def day(value):
    if moment(value).time() != datetime.min.time():
        raise ValueError(value)
    return moment(value)


def clock(value):
    if isinstance(value, timedelta):
        return value
    return moment(f"2000-01-01 {value}") - datetime(2000, 1, 1)


def single(value):
    return float(str(numpy.float32(value)) if isinstance(value, float) else value)


def truth(value):
    return {"1": True, "0": False, "true": True, "false": False}[str(value).lower()]


def document(value):
    return json.loads(value, parse_constant=int) if isinstance(value, str) else value


def binary(value):
    return value.encode() if isinstance(value, str) else bytes(value)


@dataclass
class Kind:
    types: str  # in the order of DIALECTS, or one for all. "-": it has none
    staged: str  # a type of DuckDB's that holds the usual values
    read: Callable  # gives the same for a text, and for what a driver returns once that is stored
    usual: list[str]
    odd: list[str]
    checks: list[str] = field(default_factory=list)
    in_keys: bool = True

    def type(self, dialect):
        return (self.types.split("|") * 4)[DIALECTS.index(dialect)]


_INTEGERS = ["0", "1", "2", "7", "100"]
_ODD_INTEGERS = ["01", "-1", "1.5", "x", "", "127", "128", "255", "256", "32767", "32768", "-32769"]
_ODD_INTEGERS += ["2147483647", "2147483648", "9223372036854775807", "-9223372036854775808"]
_OF_NUMBERS = ["{} >= 0", "{} BETWEEN -1 AND 50", "{} IN (0, 1, 2, 7)", "{0} <> 1 OR {0} IS NULL"]
WORDS = ["a", "A", "b", "á", "ss", "a ", "ab", ""]
_ODD_WORDS = ["ß", "abcde", "abcdef", "abcde ", "ééééé", "😀", "😁", "Ω"]
_ODD_WORDS += ["'%\\", "a\0", "a\t", "\\."]
_OF_WORDS = ["{} <> ''", "{} IN ('a', 'b', 'ss')", "length({}) < 3", "{} LIKE 'a%'"]
_OF_WORDS += ["{0} = lower({0})", "{} NOT IN ('b', 'ss')"]
_MOMENTS = ["2024-02-29 13:45:00", "1999-12-31 23:59:59", "2001-01-01 00:00:00"]
_ODD_MOMENTS = ["2023-02-29 00:00:00", "0000-00-00 00:00:00", "2024-02-29 13:45:00.5", "soon"]
_ODD_MOMENTS += ["1970-01-01 00:00:00", "2038-01-19 03:14:08", "9999-12-31 23:59:59", "1000-01-01"]
_OF_MOMENTS = ["{} >= '2001-01-01'"]
_DECIMALS = ["0", "1.5", "-0.25", "7.00", "999.99"]
_ODD_DECIMALS = ["1000", "0.125", "1.500", "1e2", "1e-2", "-999.99", "1,5", ".5", "-0.0", "1e3"]
_UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a1"

KINDS = [
    *(
        Kind(types, "BIGINT", whole, _INTEGERS, _ODD_INTEGERS, _OF_NUMBERS)
        for types in ("smallint", "int", "bigint", "-|tinyint unsigned|-|utinyint")
    ),
    Kind("-|bigint unsigned|-|ubigint", "INT", whole, _INTEGERS, [str(2**64), str(2**64 - 1)]),
    Kind("-|year|-|-", "INT", whole, ["1901", "2155", "2024"], ["1900", "2156", "24"]),
    Kind("decimal(5,2)", "DOUBLE", number, _DECIMALS, _ODD_DECIMALS, ["{} > 0", "{} * 2 <= 3.0"]),
    Kind(
        "numeric|decimal(50,10)|-|decimal(38,10)", "DECIMAL(9,3)", number, _DECIMALS,
        [*_ODD_DECIMALS, "1" * 28, "9" * 41, "1e-11"], ["{} >= -0.1"],
    ),
    Kind(
        "double precision", "DOUBLE", float, ["0.1", "-2.5", "1e300", "0.30000000000000004"],
        ["x", "1e-300", "5"], ["{} > 0.1"],
    ),
    Kind("real|float|-|real", "FLOAT", single, ["0.1", "-2.5", "1e30"], ["1e39", "0.123456789"]),
    Kind("boolean", "BOOLEAN", truth, ["0", "1"], ["maybe", ""], ["{} = true"]),
    *(
        Kind(types, "VARCHAR", str, WORDS, _ODD_WORDS, _OF_WORDS)
        for types in (
            "varchar(5)",
            "text|varchar(5) COLLATE utf8mb4_unicode_ci|text COLLATE NOCASE|text",
            "varchar(5)|varchar(5) CHARACTER SET latin1|text COLLATE RTRIM|-",
            "text|varchar(5) COLLATE utf8mb4_nopad_bin|text|-",
            "-|varchar(5) CHARACTER SET utf8mb3|-|-",
        )
    ),
    Kind("char(3)|char(3)|-|-", "VARCHAR", str.rstrip, WORDS, ["abcd", "abc "], _OF_WORDS[:3]),
    Kind("mood|enum('ok','it''s')|-|mood", "VARCHAR", str, ["ok", "it's"], ["OK", "1", "", "ok "]),
    Kind("bytea|varbinary(4)|blob|blob", "BLOB", binary, ["a", "A", "a "], ["ééé", "\0", ""]),
    Kind("date", "DATE", day, ["2024-02-29", "1999-12-31"], _ODD_MOMENTS, _OF_MOMENTS),
    *(
        Kind(types, "TIMESTAMP", moment, _MOMENTS, _ODD_MOMENTS, _OF_MOMENTS)
        for types in ("timestamp|datetime(6)|datetime|timestamp", "timestamp(0)|datetime|-|-")
    ),
    Kind("timestamptz|timestamp|-|timestamp_s", "TIMESTAMPTZ", moment, _MOMENTS, _ODD_MOMENTS),
    Kind("time", "TIME", clock, ["00:00:00", "23:59:59"], ["12:60:00", "12:00:00.25", "noon"]),
    Kind("uuid|-|-|uuid", "UUID", lambda v: UUID(str(v)), [_UUID + "1", _UUID + "2"], [_UUID, ""]),
    Kind(
        "jsonb|json|-|json", "JSON", document, ['{"a": [1, "nan,]"]}', "[]"],
        ["{", "[1,]", "[NaN]", "", '["\\u0000"]'], in_keys=False,
    ),
]  # fmt: skip
