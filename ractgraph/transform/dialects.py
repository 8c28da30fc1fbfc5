"""Names and comments as a SQL dialect writes them. Whatever they hold, they stay text."""

import re
from functools import cache

from sqlglot import Dialect, ErrorLevel, exp
from sqlglot.errors import UnsupportedError

from ractgraph.errors import RactgraphError, did_you_mean
from ractgraph.model.answers import DEFAULT_DIALECT
from ractgraph.model.types import dialect_name

DIALECTS = (
    "athena", "bigquery", "clickhouse", "databricks", "duckdb", "fabric", "hive", "mysql", "oracle",
    "postgres", "presto", "redshift", "snowflake", "spark", "sqlite", "teradata", "trino", "tsql",
)  # fmt: skip
_LONGEST_ALIAS = 24  # databases cut long names short, and two could then be equal
_PLAIN = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def dialect_named(name: str) -> str:
    known = dialect_name(name)
    if known not in DIALECTS:
        hint = did_you_mean(name, DIALECTS) or f" Choose from {', '.join(DIALECTS)}."
        raise RactgraphError(f"There is no dialect {name}.{hint}")
    return known


def one_line(text: str) -> str:
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def free_name(wish: str, taken: set[str]) -> str:
    """The wish, or with a number after it. `taken` has names in lower case, and gains this one."""
    stem = wish.encode()[:_LONGEST_ALIAS].decode(errors="ignore")
    name, number = stem, 1
    while name.casefold() in taken:
        name = f"{stem}_{(number := number + 1)}"
    taken.add(name.casefold())
    return name


class Writer:
    def __init__(self, dialect: str = DEFAULT_DIALECT, fold_case: bool = False) -> None:
        self.name = dialect_named(dialect)
        self._dialect = Dialect.get_or_raise(self.name)
        self._fold_case = fold_case
        self._generator = self._dialect.generator(unsupported_level=ErrorLevel.RAISE)

    def identifier(self, name: str) -> exp.Identifier:
        """Always quoted, since no list of reserved words is complete."""
        if self._fold_case and _PLAIN.fullmatch(name):
            name = self._dialect.normalize_identifier(exp.Identifier(this=name, quoted=False)).name
        return exp.Identifier(this=name, quoted=True)

    def quoted(self, *names: str) -> str:
        return ".".join(self.sql(self.identifier(name)) for name in names)

    @property
    def join_settings(self) -> list[str]:
        """Or a row that ClickHouse doesn't find gives 0 and ''."""
        return ["SETTINGS join_use_nulls = 1"] if self.name == "clickhouse" else []

    def comment(self, text: str) -> str:
        return self._generator.maybe_comment("", comments=[one_line(text)]).strip()

    def cast(self, value: exp.Expr, portable: str | None) -> exp.Expr:
        # SQLite's cast to a date or a decimal keeps only the leading number, and it needs none.
        if portable is None or (self.name == "sqlite" and portable != "TEXT"):
            return value
        if self.name == "oracle":
            portable = {"TEXT": "VARCHAR(4000)", "BOOLEAN": "DECIMAL(1)"}.get(portable, portable)
        elif self.name == "clickhouse":  # whose types hold no NULL unless they say so
            return value
        return exp.Cast(this=value, to=exp.DataType.build(portable))

    def sql(self, expression: exp.Expr) -> str:
        try:
            return self._generator.generate(expression)
        except UnsupportedError as error:
            cause = str(error).partition("\n")[0].rstrip(".")
            raise RactgraphError(
                f"{self.name} can't express {expression.sql()[:200]}: {cause}. "
                "Give `ractgraph map` another --expr."
            ) from None


@cache
def writer_for(dialect: str) -> Writer:
    return Writer(dialect)
