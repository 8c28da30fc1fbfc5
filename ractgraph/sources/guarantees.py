"""Which declared keys hold for every row. Exported SQL joins on those, and on no others."""

import re
from collections.abc import Iterable

from ractgraph.model.schema import Table

# Warehouses take keys as information only, so a database that isn't listed is not relied on.
_ENFORCING = {
    "postgres", "mysql", "sqlite", "duckdb", "tsql", "oracle", "cockroachdb", "db2", "ibm_db_sa",
    "firebird", "hana", "spanner", "tidb", "yugabytedb",
}  # fmt: skip
_MARKS = str.maketrans('()[]"`', " " * 6)


def enforces_keys(dialect: str | None) -> bool:
    return not dialect or dialect in _ENFORCING


def only_leaves_out_nulls(condition: str, columns: Iterable[str]) -> bool:
    """Whether a filter keeps every row that a join on these columns can find.

    >>> only_leaves_out_nulls("([a] IS NOT NULL) AND b IS NOT NULL", ["a", "b"])
    True
    >>> only_leaves_out_nulls("NOT (a IS NOT NULL)", ["a"])
    False
    """
    harmless = {_plain(f"{c} {test}") for c in columns for test in ("is not null", "notnull")}
    return harmless.issuperset(re.split(" and ", _plain(condition)))


def add_unique_key(table: Table, names: list[str]) -> None:
    """For columns that are known to be unique together."""
    is_primary = names == table.primary_key and not table.primary_key_inferred
    if len(names) > 1 and not is_primary and names not in table.unique_keys:
        table.unique_keys.append(names)
    for column in table.columns:
        column.unique = column.unique or names == [column.name]


def _plain(text: str) -> str:
    return " ".join(text.translate(_MARKS).casefold().split())
