"""Tells which database a script was written for, and how that one spells strings and comments."""

import re
from dataclasses import dataclass
from functools import cache

_HINT_SPAN = 100_000
_HINTS = re.compile(
    r"""
      (?P<mysql> /\*M?!\d | --\ (?:MySQL|MariaDB|phpMyAdmin)\ (?:SQL\ )?dump\b | \b(?:
        ENGINE\s?=\s?[A-Z]{3} | AUTO_INCREMENT\b | LOCK\ TABLES\b | SQL_MODE\b
        | FOREIGN_KEY_CHECKS\b ))
    | --[^\n]*+ | /\*(?s:.*?)(?:\*/|\Z) | '[^'\n]*+' | "[^"\n]*+"
    | (?P<tsql> ^[ \t]*+GO[ \t]*+$ | \[dbo\] | \b(?:
        dbo\. | NONCLUSTERED\b | IDENTITY_INSERT\b | ANSI_NULLS\b | NOCOUNT\b | OBJECT_ID\(
        | UNIQUEIDENTIFIER\b | DATETIME2\b | sp_rename\b | sp_addextendedproperty\b
        | DECLARE\ @ | (?:PROC|PROCEDURE|FUNCTION)\ \[ ))
    | (?P<postgres> \b(?:
        standard_conforming_strings | pg_catalog | search_path | FROM\ stdin | plpgsql | OWNER\ TO
        | BIGSERIAL | SERIAL\ PRIMARY | JSONB | BYTEA | CREATE\ EXTENSION
        | gen_random_uuid | uuid_generate_v4 | ROW\ LEVEL\ SECURITY )\b )
    | (?P<oracle> ^[ \t]*+/[ \t]*+$ | ^REM\ | \b(?: N?VARCHAR2 | SET\ DEFINE )\b )
    | (?P<sqlite> ^PRAGMA\b | \b(?: PRIMARY\ KEY\ AUTOINCREMENT | WITHOUT\ ROWID )\b )
    | (?P<bigquery> \bTABLE\ (?:IF\ NOT\ EXISTS\ )?`[\w-]++\.[\w.-]++` | \b(?:
        (?:INT|FLOAT)64\b | OPTIONS\s?\(\s*+description\b ))
    | (?P<snowflake> \b(?:
        CREATE\ OR\ REPLACE\ (?:TRANSIENT|SCHEMA|DATABASE) | TIMESTAMP_[NL]?TZ | VARCHAR\(16777216
        | CREATE\ TRANSIENT | (?:OR\ REPLACE\ |CREATE\ )HYBRID\ TABLE
        | USE\ (?:ROLE|WAREHOUSE|SCHEMA|DATABASE) )\b )
    | (?P<backtick> ` ) | \w++
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
# These spell scripts as another database does, but mean other types, and enforce no key.
_WAREHOUSE_HINTS = re.compile(
    r"""
      --[^\n]*+ | /\*(?s:.*?)(?:\*/|\Z) | '[^'\n]*+' | "[^"\n]*+" | `[^`\n]*+`
    | (?P<clickhouse> ENGINE\s*+=?\s*+\w*MergeTree\b
        | (?-i: (?:Nullable|LowCardinality|FixedString|DateTime64)\( | UInt(?:8|16|32|64)\b ))
    | (?P<redshift> DISTSTYLE\s++(?:ALL|AUTO|EVEN|KEY)\b | (?:DIST|SORT)KEY\s*+\((?!\d)
        | (?<=[\w)][ ])(?:DIST|SORT)KEY\s*+(?:[,)]|(?:NOT|PRIMARY|SORTKEY|DISTKEY)\b)
        | ENCODE\s++(?:AUTO|AZ64|BYTEDICT|DELTA|LZO|RAW|RUNLENGTH|ZSTD)\b )
    | (?P<databricks> USING\s++(?:DELTA|ICEBERG|PARQUET)\b | TBLPROPERTIES\s*+\(
        | STORED\s++AS\s++(?:ORC|PARQUET|TEXTFILE)\b )
    | (?P<rows> FROM\ stdin; (?s:.*?) (?:\n\\\.|\Z) ) | \w++
    """,
    re.IGNORECASE | re.VERBOSE,
)
_OLD_POSTGRES = re.compile(r"^SET standard_conforming_strings = '?off", re.MULTILINE)
_SETS_UTF8 = re.compile(r"SET (?:NAMES|character_set_client =) '?utf8")
_BINARY_COLUMN = re.compile(r"` (?:\w*(?:blob|binary|point|polygon)|bit|geometry)\b")
_BLANK = r"[\s\ufeff]++|\x1b\[[\d;]*+m"  # colour codes come along with a terminal's output
# Where a backslash escapes nothing, a letter can't follow the quote that it precedes.
_ESCAPED_QUOTE = re.compile(r"\\'(?<=\w\\')[A-Za-z]")

DOWN_SECTION = (
    r"(?<![^\n])(?i:(?:--|\#)[ \t-]*+(?:migrate:down\b|\+(?:goose|migrate)[ ]down\b"
    r"|//[ ]?@undo\b|!downs\b|create[ ]above[ ]/[ ]drop[ ]below"
    r"|down(?:[ ]migration)?[ \t]*+(?=\n)))"
)
UP_SECTION = re.compile(
    r"(?i)\n(?:--|#) ?-{0,4} ?(?:migrate:up\b|\+(?:goose|migrate) up\b|!ups\b|up(?: migration)?\n)"
)


@dataclass(frozen=True)
class Dialect:
    name: str = ""  # empty where nothing gave it away
    backslashes: bool = False  # whether they escape inside an ordinary string

    def seeing(self, text: str) -> "Dialect":
        """The dialect, once more of a script that named no database has been seen."""
        if self.name or self.backslashes or not _ESCAPED_QUOTE.search(text):
            return self
        return Dialect(backslashes=True)


def recognise(head: str, otherwise: Dialect) -> Dialect:
    """The first telling word decides: those further on may be inside the data."""
    head = head[:_HINT_SPAN]
    for hint in _HINTS.finditer(head):
        name = hint.lastgroup
        if name == "backtick":  # SQLite and BigQuery take them too, so read on
            otherwise = otherwise if otherwise.name else Dialect("mysql", backslashes=True)
        elif name == "postgres":
            return Dialect(name, bool(_OLD_POSTGRES.search(head)))
        elif name:
            return Dialect(name, name in ("mysql", "bigquery", "snowflake"))
    return otherwise


def recognise_warehouse(head: str) -> str:
    hints = (hint.lastgroup for hint in _WAREHOUSE_HINTS.finditer(head[:_HINT_SPAN]))
    return next((name for name in hints if name and name != "rows"), "")


def mixes_utf8_and_bytes(head: str) -> bool:
    """mysqldump writes binary values raw, so that its UTF-8 passes for another encoding."""
    return bool(_SETS_UTF8.search(head) and _BINARY_COLUMN.search(head))


def quoted(mark: str, backslashes: bool = False) -> str:
    """The pattern of text between two marks, in which a doubled mark stands for itself."""
    if backslashes:
        return rf"{mark}[^{mark}\\]*+(?:(?:\\(?s:.)|{mark}{mark})[^{mark}\\]*+)*+{mark}"
    return rf"{mark}[^{mark}]*+(?:{mark}{mark}[^{mark}]*+)*+{mark}"


@cache
def token_pattern(dialect: Dialect, delimiter: str) -> re.Pattern[str]:
    """Matches white space and comments, then one token, whose group names its kind."""
    name = dialect.name
    in_word = r"[\w$]" if name == "mysql" else r"[\w$\#]"
    placeholder = (
        r"\$\{[\w.:-]{1,99}\}|\$\(\w{1,99}\)|\{\{[^{}\n]{1,99}\}\}|\{\$?[\w>-]{1,99}\}"
        r"|%%?[\w-]{1,99}%%?"
    )
    prefix = r"(?:[NnXxBbRr]|[Uu]&|_[a-z0-9]{3,8}[ ]?)?"
    strings = [prefix + quoted("'", dialect.backslashes), "[Ee]" + quoted("'", True)]
    opening = [r"(?:[EeNnXx]|[Nn]?[Qq])?'", '["`]', r"/\*"]
    names = [quoted('"', dialect.backslashes and name in ("mysql", "bigquery")), quoted("`")]
    if name == "bigquery":
        strings[:0] = [r"'''(?s:.*?)'''", r'"""(?s:.*?)"""']
    if name in ("oracle", ""):
        pairs = (r"\[.*?\]", r"\{.*?\}", r"\(.*?\)", "<.*?>", r"(?P<mark>[!\#|~^]).*?(?P=mark)")
        strings.append(f"[Nn]?[Qq]'(?s:{'|'.join(pairs)})'")
    if name in ("postgres", "snowflake", "") and "$" not in delimiter:
        strings.append(r"(?P<tag>\$(?:[^\W\d]\w{0,62})?\$)(?s:.*?)(?P=tag)")
        opening.append(r"\$(?:[^\W\d]\w{0,62})?\$")
    if name in ("tsql", "sqlite"):
        names.append(r"\[(?:[^\]\n]|\]\]){1,999}+\]")
    else:  # an array's brackets touch what comes before them, or hold values
        names.append(r"(?:(?<=TABLE)|(?<![\w\])]))\[[^\[\]'\"\n,]{1,999}+\]")
    own_end = f"(?!{re.escape(delimiter)})" if "$" in delimiter else r"(?!\$\$)"
    kinds = {
        "end": re.escape(delimiter),
        "down": DOWN_SECTION,
        "string": "|".join(strings),
        "name": "|".join(names),
        "path": r"(?:file://|@)[^\s;,()']++" if name == "snowflake" else "(?!)",  # may hold /*
        "unclosed": "|".join(opening),
        "number": r"(?:\d++(?:\.\d*+)?|\.\d++)(?:[Ee][-+]?\d++)?(?!\w)",
        "word": rf"(?:[@\#&]{{0,2}}\w|{placeholder})(?:\w++|{placeholder}|{own_end}{in_word})*+",
        "symbol": r"::|\|\||(?s:.)",
    }
    tokens = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in kinds.items())
    return re.compile(rf"(?:{_BLANK}|{_comments(name, delimiter)})*+(?:{tokens}|\Z)")


def _comments(name: str, delimiter: str) -> str:
    line = {
        "mysql": r"--|\#(?!(?<=[ \t]\#)__[a-z])",  # Joomla's #__users is a name
        "bigquery": r"--|\#",
        "snowflake": r"--|(?<![:/])//",
        "": r"--|\#(?=[\s\#-])|(?:(?<=\n)|(?<=\s\s))\#",  # but not T-SQL's FROM #temporary
    }.get(name, "--")
    block = r"/\*(?s:.*?)\*/"
    if name in ("postgres", "tsql"):  # theirs nest
        for _ in range(3):
            block = rf"/\*(?:[^*/]++|\*(?!/)|/(?!\*)|{block})*+\*/"
    # mysqldump wraps a trigger in /*!50003 ... */, which comments in its body would close.
    versioned = r"/\*!\d*+|" if delimiter != ";" else ""
    if name == "mysql":  # it wraps these two words too, which switch a CHECK off
        versioned += r"/\*!80016(?=\ NOT\ ENFORCED\ \*/)|(?<=ENFORCED\ )\*/|"
    return rf"{versioned}(?!{DOWN_SECTION})(?:{line})[^\n]*+|{block}"
