"""What a declared type holds, as the database that declared it means it.

The same word means different things: Oracle's DATE has a time of day, SQL Server's TIMESTAMP is no
time at all, and SQLite's INTEGER has 64 bits. With no dialect, a word means what it does in
PostgreSQL, or in the one database that has it.
"""

import math
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from ractgraph.model.words import split_name

Family = Literal[
    "integer", "decimal", "float", "boolean", "text", "uuid", "date", "timestamp", "time",
    "interval", "binary", "spatial", "json", "xml", "array",
]  # fmt: skip
NUMBERS: tuple[Family, ...] = ("integer", "decimal", "float")
MOMENTS: tuple[Family, ...] = ("date", "timestamp", "time")

SAMPLED = "sampled"  # the dialect of a type that was read off some of a file's rows


class ColumnType(NamedTuple):
    family: Family | None = None  # None: nothing is known
    width: float = math.inf  # characters or bytes; digits before the point; a float's digits
    scale: float = 0  # digits after the point, or of a second
    bits: int = 0  # of an integer, without the sign
    signed: bool = True
    zoned: bool = False  # it has a time zone
    certain: bool = True  # False: only its name hints at the family, as a domain's may

    @property
    def exact(self) -> bool:
        return self.family in ("integer", "decimal")

    @property
    def whole(self) -> bool:
        return self.family == "integer" or (self.family == "decimal" and self.scale == 0)

    @property
    def opaque(self) -> bool:
        """Whether its values are bytes that no person reads."""
        return self.family in ("binary", "spatial")


def _integer(bits: int, signed: bool = True) -> ColumnType:
    return ColumnType("integer", len(str(2 ** (bits - signed))), 0, bits - signed, signed)


def _decimal(precision: float, scale: float) -> ColumnType:
    return ColumnType("decimal", precision - scale, scale)


def _timestamp(scale: int, zoned: bool = False) -> ColumnType:
    return ColumnType("timestamp", scale=scale, zoned=zoned)


def _by_name(*rows: tuple[str, ColumnType]) -> dict[str, ColumnType]:
    return {name: meaning for names, meaning in rows for name in names.split()}


YEAR = ColumnType("integer", 4, bits=12, signed=False)
_SINGLE, _DOUBLE = ColumnType("float", 6), ColumnType("float", 15)
_SINGLE_BITS = 24  # of the mantissa, as FLOAT(n) counts them
_ANY_DECIMAL = ColumnType("decimal", scale=math.inf)
_MOST_DIGITS = 38  # what Oracle's * stands for

# The words of a name are run together here: `doubleprecision`.
_USUAL = _by_name(
    ("tinyint int1 byteint", _integer(8)),
    ("smallint int2 int16 smallserial serial2", _integer(16)),
    ("year", YEAR),
    ("mediumint", _integer(24)),
    ("int integer int4 int32 serial serial4", _integer(32)),
    ("bigint int8 int64 bigserial serial8", _integer(64)),
    ("hugeint int128", _integer(128)),
    ("utinyint uint8", _integer(8, signed=False)),
    ("usmallint uint16", _integer(16, signed=False)),
    ("uinteger uint uint32", _integer(32, signed=False)),
    ("ubigint uint64", _integer(64, signed=False)),
    ("decimal dec numeric number fixed bigdecimal", _ANY_DECIMAL),
    ("bignumeric", _decimal(76, 38)),
    ("money", _decimal(19, 4)),
    ("smallmoney", _decimal(10, 4)),
    ("real float4 float32 binaryfloat", _SINGLE),
    ("float float8 float64 double doubleprecision binarydouble", _DOUBLE),
    ("boolean bool bit", ColumnType("boolean")),
    (
        """char character nchar bpchar varchar varchar2 nvarchar nvarchar2 charvarying longvarchar
        charactervarying text ntext mediumtext longtext citext clob nclob string str fixedstring
        sysname enum enum8 enum16 set""",
        ColumnType("text"),
    ),
    ("tinytext", ColumnType("text", 255)),
    ("uuid uniqueidentifier guid", ColumnType("uuid")),
    ("date date32", ColumnType("date")),
    ("timestamp timestampntz datetime datetime2 datetime64", _timestamp(6)),
    ("smalldatetime", _timestamp(0)),
    ("timestamptz timestampltz datetimeoffset", _timestamp(6, zoned=True)),
    ("time", ColumnType("time", scale=6)),
    ("timetz", ColumnType("time", scale=6, zoned=True)),
    ("interval duration", ColumnType("interval")),
    (
        """binary varbinary binaryvarying longvarbinary blob tinyblob mediumblob longblob bytea
        bytes image raw longraw rowversion""",
        ColumnType("binary"),
    ),
    ("geometry geography sdogeometry", ColumnType("spatial")),
    ("json jsonb variant object struct record map super", ColumnType("json")),
    ("xml xmltype", ColumnType("xml")),
    ("array list", ColumnType("array")),
)
_ALL_INTEGERS = "tinyint byteint smallint mediumint int integer bigint"
_BY_DIALECT = {
    "bigquery": _by_name(
        (_ALL_INTEGERS, _integer(64)),
        ("numeric decimal", _decimal(38, 9)),
        ("timestamp", _timestamp(6, zoned=True)),
    ),
    "duckdb": _by_name(("float", _SINGLE), ("decimal numeric", _decimal(18, 3))),
    "mysql": _by_name(
        ("float", _SINGLE),
        ("real", _DOUBLE),
        ("point polygon linestring", ColumnType("spatial")),
        ("decimal dec numeric fixed", _decimal(10, 0)),
        ("serial", _integer(64, signed=False)),
        ("datetime timestamp", _timestamp(0)),
        ("time", ColumnType("time")),
    ),
    "oracle": _by_name(
        ("smallint int integer decimal dec numeric", _decimal(_MOST_DIGITS, 0)),
        ("float real doubleprecision", ColumnType("float", _MOST_DIGITS)),
        ("date", _timestamp(0)),
        ("long", ColumnType("text")),
    ),
    "snowflake": _by_name(
        (f"{_ALL_INTEGERS} number decimal dec numeric", _decimal(_MOST_DIGITS, 0)),
        ("real float4", _DOUBLE),
        ("timestamp timestampntz datetime", _timestamp(9)),
        ("timestamptz timestampltz", _timestamp(9, zoned=True)),
    ),
    "sqlite": _by_name((_ALL_INTEGERS, _integer(64)), ("real", _DOUBLE)),
    "tsql": _by_name(
        ("tinyint", _integer(8, signed=False)),
        ("decimal dec numeric", _decimal(18, 0)),
        ("datetime", _timestamp(3)),
        ("datetime2", _timestamp(7)),
        ("datetimeoffset", _timestamp(7, zoned=True)),
        ("time", ColumnType("time", scale=7)),
        ("timestamp", ColumnType("binary", 8)),
    ),
    # Whole numbers in a sample say nothing of the rows that were not read.
    SAMPLED: _by_name(("integer bigint", ColumnType("integer", scale=math.inf))),
}
_DIALECT_ALIASES = {
    "postgresql": "postgres",
    "mariadb": "mysql",
    "mssql": "tsql",
    "sqlserver": "tsql",
}
_TELLING_TYPES = {
    **dict.fromkeys(("varchar2", "nvarchar2"), "oracle"),
    **dict.fromkeys(("datetime2", "uniqueidentifier"), "tsql"),
    **dict.fromkeys(("timestamp_ntz", "timestamp_ltz"), "snowflake"),
}

_WRAPPED = re.compile(r"(?:Nullable|LowCardinality)\((.*)\)", re.DOTALL)
_ARRAY = re.compile(r"(?i)(?:\[\d*\]|\sarray)$")
_ARGUMENTS = re.compile(r"[(<](.*)[)>]", re.DOTALL)
_NUMBER = re.compile(r"\*|-?\d{1,10}")
_QUOTED = re.compile(r"'((?:[^']|'')*)'")
_ZONE = re.compile(r"\bwith (?:local )?time ?zone\b")
_WORD = re.compile(r"[a-z][a-z0-9]*")
_MOST_WORDS = 2  # of a type's own name; what follows, such as ZEROFILL, qualifies it


def dialect_name(name: str) -> str:
    """As sqlglot has it, from a name that people, SQLAlchemy or dbt use."""
    return _DIALECT_ALIASES.get(name.lower(), name.lower())


def telling_dialect(declared: Iterable[str]) -> str | None:
    """The dialect, if some of these types exist in only one, and none in another."""
    names = {type_.partition("(")[0].strip().lower() for type_ in declared}
    found = {_TELLING_TYPES[name] for name in names & _TELLING_TYPES.keys()}
    return found.pop() if len(found) == 1 else None


@lru_cache(maxsize=1 << 12)
def read_type(declared: str, dialect: str | None = None) -> ColumnType:
    """Never fails: what can't be read has no family.

    >>> read_type("NUMBER(*,2)")[:3], read_type("DATE", "oracle")[:3]
    (('decimal', 36, 2), ('timestamp', inf, 0))
    >>> read_type("enum('full_time','part_time')")[:2]
    ('text', 9)
    """
    while wrapped := _WRAPPED.fullmatch(declared):
        declared = wrapped[1]
    if declared == "Int8":  # ClickHouse counts bits where PostgreSQL counts bytes
        return _integer(8)
    if _ARRAY.search(declared):
        return ColumnType("array")
    arguments = found[1] if (found := _ARGUMENTS.search(declared)) else ""
    bare = " ".join(_ARGUMENTS.sub(" ", declared).split())
    words = _WORD.findall(bare.lower().replace("_", "").removeprefix("national "))
    own = _BY_DIALECT.get(dialect or "", {})
    names = ("".join(words[:count]) for count in range(_MOST_WORDS, 0, -1))
    name = next((name for name in names if name in own or name in _USUAL), None)
    if name is None or not bare.replace(" ", "_").isidentifier():
        return _hinted(bare)
    meaning = own.get(name) or _USUAL[name]
    if meaning.bits and meaning.signed and "unsigned" in words:
        return _integer(meaning.bits + 1, signed=False)
    if _ZONE.search(bare.lower()) or (meaning.family == "timestamp" and "'" in arguments):
        meaning = meaning._replace(zoned=True)
    return _sized(meaning, name, arguments, dialect)


def _sized(meaning: ColumnType, name: str, arguments: str, dialect: str | None) -> ColumnType:
    if name.startswith("enum") or name == "set":
        lengths = [len(value.replace("''", "'")) for value in _QUOTED.findall(arguments)]
        longest = sum(lengths) + len(lengths) - 1 if name == "set" else max(lengths, default=0)
        return meaning._replace(width=longest if lengths else math.inf)
    numbers = [_MOST_DIGITS if n == "*" else int(n) for n in _NUMBER.findall(arguments)]
    if not numbers or arguments.strip() == "*":
        return meaning
    match meaning.family:
        case "text" | "binary":
            return meaning._replace(width=numbers[0])
        case "decimal":
            scale = numbers[1] if len(numbers) > 1 else 0
            return ColumnType("decimal", numbers[0] - scale, max(scale, 0))
        case "float" if (
            name == "float" and len(numbers) == 1 and dialect not in ("oracle", "snowflake")
        ):
            return _SINGLE if numbers[0] <= _SINGLE_BITS else _DOUBLE
        case "timestamp" | "time":
            return meaning._replace(scale=numbers[0])
        case "boolean" if numbers[0] > 1:  # a string of bits
            return ColumnType()
    return meaning


def _hinted(name: str) -> ColumnType:
    """For a domain or another language's type: `xs:dateTime`, `positiveInteger`, `long`."""
    words = split_name(re.split("[.:]", name)[-1])
    for last in ("".join(words), *words[-1:]):
        # `AccountNumber` and `ProductImage` are named for what they are about.
        if len(words) > 1 and last in ("number", "image", "list", "set", "record"):
            break
        if meaning := _USUAL.get("bigint" if last == "long" else last):
            return meaning._replace(certain=False)
    return ColumnType()
