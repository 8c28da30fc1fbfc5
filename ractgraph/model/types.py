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

# Dialects that name no database, but tell how a type came to be known.
OBSERVED = "observed"  # it was read off all of a file's rows
SAMPLED = "sampled"  # it was read off some of them, and the others may not fit it
ARROW = "arrow"  # a Parquet file or a data frame declares it
LOOSE = "loose"  # SQLite declares it, and has stored values that may not fit it
UNSIZED = "unsized"  # a list of columns gives its name, and leaves its size out
OF_DATA = (OBSERVED, SAMPLED, ARROW)


class ColumnType(NamedTuple):
    family: Family | None = None  # None: nothing is known
    width: float = math.inf  # characters or bytes; digits before the point; a float's digits
    scale: float = 0  # digits after the point, or of a second; below 0, it rounds to tens or more
    bits: int = 0  # of an integer, without the sign
    signed: bool = True
    zoned: bool = False  # it has a time zone
    certain: bool = True  # False: only its name hints at the family, as a domain's may
    charset: Literal["unicode", "code page"] | None = None  # where a database has one type for each
    members: frozenset[str] = frozenset()  # an enum's
    element: "ColumnType | None" = None  # an array's

    @property
    def exact(self) -> bool:
        return self.family in ("integer", "decimal")

    @property
    def whole(self) -> bool:
        return self.family == "integer" or (self.family == "decimal" and self.scale <= 0)

    @property
    def opaque(self) -> bool:
        """Whether its values are bytes that no person reads."""
        return self.family in ("binary", "spatial")


def _integer(bits: int, signed: bool = True) -> ColumnType:
    return ColumnType("integer", len(str(2 ** (bits - signed))), 0, bits - signed, signed)


def _decimal(precision: float, scale: float) -> ColumnType:
    return ColumnType("decimal", precision - scale, scale)


def _timestamp(scale: float, zoned: bool = False) -> ColumnType:
    return ColumnType("timestamp", scale=scale, zoned=zoned)


def _by_name(*rows: tuple[str, ColumnType]) -> dict[str, ColumnType]:
    return {name: meaning for names, meaning in rows for name in names.split()}


YEAR = ColumnType("integer", 4, bits=12, signed=False)
_SINGLE, _DOUBLE = ColumnType("float", 6), ColumnType("float", 15)
_SINGLE_BITS = 24  # of the mantissa, as FLOAT(n) counts them
_ANY_DECIMAL = ColumnType("decimal", scale=math.inf)
_TEXT, _BINARY = ColumnType("text"), ColumnType("binary")
_CODE_PAGE, _UNICODE = _TEXT._replace(charset="code page"), _TEXT._replace(charset="unicode")
_DIGITS_A_BIT = math.log10(2)
_MOST_DIGITS = 38  # what Oracle's * stands for

# The words of a name are run together here: `doubleprecision`.
_USUAL = _by_name(
    ("tinyint int1 byteint", _integer(8)),
    ("smallint int2 int16 smallserial serial2", _integer(16)),
    ("year", YEAR),
    ("mediumint middleint int3", _integer(24)),
    ("int integer int4 int32 serial serial4", _integer(32)),
    ("bigint int8 int64 bigserial serial8", _integer(64)),
    ("hugeint int128", _integer(128)),
    ("int256", _integer(256)),
    ("utinyint uint8", _integer(8, signed=False)),
    ("usmallint uint16", _integer(16, signed=False)),
    ("uinteger uint uint32", _integer(32, signed=False)),
    ("ubigint uint64", _integer(64, signed=False)),
    ("uhugeint uint128", _integer(128, signed=False)),
    ("uint256", _integer(256, signed=False)),
    ("varint bignum", _decimal(math.inf, 0)),
    ("decimal dec numeric number fixed bigdecimal decfloat", _ANY_DECIMAL),
    *((f"decimal{bits}", _decimal(n, 0)) for bits, n in ((32, 9), (64, 18), (128, 38), (256, 76))),
    ("bignumeric", _decimal(76, 38)),
    ("money", _decimal(19, 4)),
    ("smallmoney", _decimal(10, 4)),
    ("real float4 float32 binaryfloat", _SINGLE),
    ("float float8 float64 double doubleprecision binarydouble", _DOUBLE),
    ("boolean bool bit", ColumnType("boolean")),
    (
        """char character bpchar varchar varchar2 charvarying longvarchar charactervarying text
        longtext citext clob charlarge characterlarge string str fixedstring enum enum8 enum16
        set""",
        _TEXT,
    ),
    ("nchar ncharvarying nvarchar nvarchar2 ntext nclob", _UNICODE),
    ("sysname", _UNICODE._replace(width=128)),
    ("tinytext", ColumnType("text", 2**8 - 1)),
    ("mediumtext", ColumnType("text", 2**24 - 1)),
    ("uuid uniqueidentifier guid", ColumnType("uuid")),
    ("date date32", ColumnType("date")),
    ("timestamp timestampntz timestampus datetime", _timestamp(6)),
    ("timestamps", _timestamp(0)),
    ("timestampms datetime64", _timestamp(3)),
    ("timestampns", _timestamp(9)),
    ("datetime2", _timestamp(7)),
    ("smalldatetime", _timestamp(-1)),  # whole minutes
    ("timestamptz timestampltz", _timestamp(6, zoned=True)),
    ("datetimeoffset", _timestamp(7, zoned=True)),
    ("time", ColumnType("time", scale=6)),
    ("timetz", ColumnType("time", scale=6, zoned=True)),
    ("interval duration", ColumnType("interval")),
    (
        """binary varbinary binaryvarying binarylarge longvarbinary blob longblob bytea bytes image
        raw longraw rowversion""",
        _BINARY,
    ),
    ("tinyblob", ColumnType("binary", 2**8 - 1)),
    ("mediumblob", ColumnType("binary", 2**24 - 1)),
    ("geometry geography sdogeometry", ColumnType("spatial")),
    ("json jsonb variant object struct record map super", ColumnType("json")),
    ("xml xmltype", ColumnType("xml")),
    ("array list", ColumnType("array")),
)
_ALL_INTEGERS = "tinyint byteint smallint mediumint int integer bigint"
_ONE_CHARACTER = ("char character nchar", ColumnType("text", 1))
_SPARK = _by_name(
    ("byte", _integer(8)),
    ("short", _integer(16)),
    ("long", _integer(64)),
    ("float", _SINGLE),
    ("decimal dec numeric", _decimal(10, 0)),
)
_SQLITE = _by_name(
    (f"{_ALL_INTEGERS} int2 int4 unsignedbig", _integer(64)), ("real float4", _DOUBLE)
)
_TSQL = _by_name(
    ("tinyint", _integer(8, signed=False)),
    ("decimal dec numeric", _decimal(18, 0)),
    ("char character varchar charvarying charactervarying", _CODE_PAGE._replace(width=1)),
    ("nchar nvarchar", _UNICODE._replace(width=1)),
    ("text", _CODE_PAGE),
    ("binary varbinary", ColumnType("binary", 1)),
    ("datetime", _timestamp(2.5)),  # in steps of 1/300 s: it shows three digits, but rounds them
    ("time", ColumnType("time", scale=7)),
    ("timestamp", ColumnType("binary", 8)),
)
_BY_DIALECT = {
    "bigquery": _by_name(
        (_ALL_INTEGERS, _integer(64)),
        ("numeric decimal", _decimal(38, 9)),
        ("bigdecimal", _decimal(76, 38)),
        ("timestamp", _timestamp(6, zoned=True)),
    ),
    "clickhouse": _by_name(
        ("float", _SINGLE), ("decimal", _decimal(10, 0)), ("datetime timestamp", _timestamp(0))
    ),
    **dict.fromkeys(("databricks", "hive", "spark"), _SPARK),
    "duckdb": _by_name(("float", _SINGLE), ("decimal numeric", _decimal(18, 3))),
    "mysql": _by_name(
        ("float", _SINGLE),
        ("real", _DOUBLE),
        ("point polygon linestring", ColumnType("spatial")),
        ("decimal dec numeric fixed", _decimal(10, 0)),
        ("serial", _integer(64, signed=False)),
        ("datetime timestamp", _timestamp(0)),
        ("time", ColumnType("time")),
        ("text", ColumnType("text", 2**16 - 1)),
        ("blob", ColumnType("binary", 2**16 - 1)),
        ("binary", ColumnType("binary", 1)),
        _ONE_CHARACTER,
    ),
    "oracle": _by_name(
        ("smallint int integer decimal dec numeric", _decimal(_MOST_DIGITS, 0)),
        ("float doubleprecision", ColumnType("float", _MOST_DIGITS)),
        ("real", ColumnType("float", 18)),
        ("date", _timestamp(0)),
        ("long", _TEXT),
        _ONE_CHARACTER,
    ),
    "postgres": _by_name(("money", _decimal(19, 2)), _ONE_CHARACTER),
    "redshift": _by_name(
        ("decimal numeric", _decimal(18, 0)),
        ("text varchar nvarchar charactervarying bpchar", ColumnType("text", 256)),
        _ONE_CHARACTER,
    ),
    "snowflake": _by_name(
        (f"{_ALL_INTEGERS} number decimal dec numeric", _decimal(_MOST_DIGITS, 0)),
        ("real float4", _DOUBLE),
        ("timestamp timestampntz datetime", _timestamp(9)),
        ("timestamptz timestampltz", _timestamp(9, zoned=True)),
        ("time", ColumnType("time", scale=9)),
        _ONE_CHARACTER,
    ),
    "sqlite": _SQLITE,
    LOOSE: _SQLITE,
    **dict.fromkeys(("tsql", "fabric", "synapse"), _TSQL),
    OBSERVED: _by_name(("timestamp", _timestamp(0))),
}
# What these hold depends on a size, for which each database has its own default.
_NEEDS_A_SIZE = re.compile(
    r"(?i)dec(?:imal)?|numeric|number|n?(?:var)?char|character(?: varying)?|(?:var)?binary"
)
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
_ARRAY = re.compile(r"(?is)(.*?)(?:(?:\[\d*\])+|\sarray(?:\[\d*\])?)|array[(<](.*)[)>]")
_BUILT_IN = re.compile(r"(?i)^(?:pg_catalog|sys)\.")
_MULTIPLE = re.compile(r"(?i)\d\s*([KMG])\b")
_LONGEST_ARRAY = 500  # characters of its type, which bounds how deep it nests
_ARGUMENTS = re.compile(r"[(<](.*)[)>]", re.DOTALL)
_NUMBER = re.compile(r"\*|-?\d{1,10}")
_QUOTED = re.compile(r"'((?:[^']|'')*)'")
_ENUM = re.compile(r"(?is)enum(?:8|16)? ?\((.*)\)")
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


def listed_dialect(declared: str, dialect: str | None) -> str | None:
    """For a type in a dictionary or a catalogue, where NUMBER may stand for NUMBER(9,2)."""
    tells_sizes = dialect in ("bigquery", "duckdb", "postgres")
    return UNSIZED if _NEEDS_A_SIZE.fullmatch(declared) and not tells_sizes else dialect


def enum_type(labels: Iterable[str]) -> str:
    """As MySQL declares one."""
    return "enum(" + ",".join("'" + label.replace("'", "''") + "'" for label in labels) + ")"


def enum_labels(declared: str) -> list[str]:
    """In their order, and none unless it is an enum."""
    found = _ENUM.fullmatch(declared)
    return [label.replace("''", "'") for label in _QUOTED.findall(found[1])] if found else []


@lru_cache(maxsize=1 << 12)
def read_type(declared: str, dialect: str | None = None) -> ColumnType:
    """Never fails: what can't be read has no family.

    >>> read_type("NUMBER(*,2)")[:3], read_type("DATE", "oracle")[:3]
    (('decimal', 36, 2), ('timestamp', inf, 0))
    >>> read_type("enum('full_time','part_time')")[:2]
    ('text', 9)
    """
    meaning = _declared(_BUILT_IN.sub("", declared), dialect)
    return _loosened(meaning) if dialect in (SAMPLED, LOOSE) else meaning


def _loosened(meaning: ColumnType) -> ColumnType:
    """What the values that nobody has checked may be: fractions, longer texts, times of day."""
    if meaning.exact or meaning.family == "date":
        return ColumnType(meaning.family, scale=math.inf, certain=meaning.certain)
    if meaning.family == "timestamp":
        return meaning._replace(scale=max(meaning.scale, 6))
    return meaning._replace(width=math.inf) if meaning.family in ("text", "binary") else meaning


def _declared(declared: str, dialect: str | None) -> ColumnType:
    while wrapped := _WRAPPED.fullmatch(declared):
        declared = wrapped[1]
    if declared == "Int8":  # ClickHouse counts bits where PostgreSQL counts bytes
        return _integer(8)
    if len(declared) < _LONGEST_ARRAY and (array := _ARRAY.fullmatch(declared)):
        return ColumnType("array", element=_declared(array[1] or array[2] or "", dialect))
    arguments = found[1] if (found := _ARGUMENTS.search(declared)) else ""
    bare = " ".join(_ARGUMENTS.sub(" ", declared).split())
    words = _WORD.findall(bare.lower().replace("_", "").removeprefix("national "))
    own = _BY_DIALECT.get(dialect or "", {})
    names = ("".join(words[:count]) for count in range(_MOST_WORDS, 0, -1))
    name = next((name for name in names if name in own or name in _USUAL), None)
    if name is None or not bare.replace(" ", "_").isidentifier():
        return _hinted(bare)
    meaning = own.get(name) or _USUAL[name]
    is_unsigned = "unsigned" in words[1:] or "zerofill" in words
    if is_unsigned and meaning.signed and meaning.family in NUMBERS and own is not _SQLITE:
        if meaning.bits:
            return _integer(meaning.bits + 1, signed=False)
        meaning = meaning._replace(signed=False)
    if _ZONE.search(bare.lower()) or (meaning.family == "timestamp" and "'" in arguments):
        meaning = meaning._replace(zoned=True)
    return _sized(meaning, name, arguments, dialect)


def _sized(meaning: ColumnType, name: str, arguments: str, dialect: str | None) -> ColumnType:
    if name.startswith("enum") or name == "set":
        members = frozenset(value.replace("''", "'") for value in _QUOTED.findall(arguments))
        lengths = list(map(len, members))
        longest = sum(lengths) + len(lengths) - 1 if name == "set" else max(lengths, default=0)
        return meaning._replace(width=longest if lengths else math.inf, members=members)
    if arguments.strip().lower() == "max":
        return meaning._replace(width=math.inf)
    sizes = _NUMBER.findall(_QUOTED.sub("", arguments))
    numbers = [_MOST_DIGITS if n == "*" else int(n) for n in sizes]
    if not numbers or arguments.strip() == "*":
        return meaning
    match meaning.family:
        case "text" | "binary":
            multiple = _MULTIPLE.search(arguments)  # CLOB(2M)
            power = " KMG".index(multiple[1].upper()) if multiple else 0
            return meaning._replace(width=numbers[0] * 1024**power)
        case "decimal" if name[-1].isdigit() and len(numbers) == 1:  # ClickHouse's Decimal64(4)
            return _decimal(meaning.width, numbers[0])
        case "decimal" if name != "decfloat":
            scale = numbers[1] if len(numbers) > 1 else 0
            return meaning._replace(width=numbers[0] - scale, scale=scale)
        case "float" if dialect == "oracle":
            return meaning._replace(width=math.ceil(numbers[0] * _DIGITS_A_BIT))
        case "float" if dialect in ("snowflake", "sqlite", LOOSE):
            return meaning
        case "float" if len(numbers) > 1:  # MySQL rounds these as it does decimals
            return meaning._replace(scale=numbers[1] or -1)
        case "float" if name == "float":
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
