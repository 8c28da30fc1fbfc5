"""The CHECK constraints that a database's catalogue gives as text."""

import logging
from itertools import pairwise

from ractgraph.model.schema import Table
from ractgraph.sources.sql.conditions import Condition
from ractgraph.sources.sql.dialects import Dialect
from ractgraph.sources.sql.lexer import Lexer
from ractgraph.sources.sql.tokens import Unreadable

log = logging.getLogger(__name__)


def add_checks(table: Table, sql: str, dialect: str, column: str | None = None) -> None:
    """`sql` is `CHECK (...)`, or a whole CREATE TABLE. A domain's comes with its `column`."""
    lexer = Lexer(sql, None, Dialect(dialect, dialect == "mysql"), table.name)
    tokens = [lexer.next(), *lexer.statement()]
    if tokens[0].word == "CREATE":
        tokens = [inner for token in tokens for inner in token.items]
    columns = {column.name.casefold() for column in table.columns}
    for group in (group for word, group in pairwise(tokens) if word.word == "CHECK"):
        try:
            condition = Condition([group])
        except Unreadable as reason:
            log.warning("A CHECK of table %s is left out: %s.", table.name, reason)
            continue
        own = condition.text(condition.names, dialect, columns)
        text = condition.text_for(column, dialect) if column else own
        table.checks = sorted({*table.checks, text})
