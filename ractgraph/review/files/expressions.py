"""Expressions in files: as a person would write them, and as one has changed them."""

import re
import zlib
from functools import lru_cache
from typing import NamedTuple

_PLAIN = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


class ExpressionEdit(NamedTuple):
    """A workbook's changed cell."""

    where: str
    source: str  # the schema's name
    target_uid: str
    text: str
    rule_id: str | None  # of the `map` answer that stood at the export
    note: str | None


def expression_digest(text: str) -> int:
    """The same after a spreadsheet has changed line ends. Spaces count, since they may be text."""
    return zlib.crc32("\n".join(text.strip().splitlines()).encode())


@lru_cache(maxsize=100_000)
def readable(text: str, dialect: str) -> str:
    """Without the quotes that `map` puts round every name, where it reads the same.

    >>> readable('TRIM("customers"."last") || "customers"."e-mail"', "postgres")
    'TRIM(customers.last) || customers."e-mail"'
    """
    from sqlglot import exp, parse_one  # slow to import
    from sqlglot.errors import SqlglotError

    try:
        tree = parse_one(text, read=dialect)
        for name in tree.find_all(exp.Identifier):
            name.set("quoted", not _PLAIN.fullmatch(name.name))
        # The SQL keeps a subquery's aliases as they are quoted.
        if tree.find(exp.Select) or (short := tree.sql(dialect, copy=False)) == text:
            return text
        is_same = parse_one(short, read=dialect).sql(dialect, copy=False, identify=True) == text
    except (SqlglotError, ValueError, RecursionError):
        return text
    return short if is_same else text
