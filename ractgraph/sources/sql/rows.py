"""Finds the rows of INSERT and COPY at speed, and hands them to the sampler unparsed."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import takewhile
from operator import itemgetter
from typing import Any

from ractgraph.sources.sql.catalog import Catalog
from ractgraph.sources.sql.columns import column_names
from ractgraph.sources.sql.context import Context
from ractgraph.sources.sql.dialects import quoted
from ractgraph.sources.sql.lexer import Lexer
from ractgraph.sources.sql.sampling import CopyFormat, Layout, Sample, Sampler
from ractgraph.sources.sql.tokens import NOTHING, Cursor, Name, Token, Unreadable, split
from ractgraph.sources.sql.values import (
    Parser,
    Values,
    parse_csv_line,
    parse_line,
    parse_tuple,
    read_values,
)

_MAX_HEAD_TOKENS = 30
_MODIFIERS = (
    "OR", "IGNORE", "REPLACE", "ABORT", "FAIL", "ROLLBACK", "LOW_PRIORITY", "HIGH_PRIORITY",
    "DELAYED", "OVERWRITE", "ALL", "INTO",
)  # fmt: skip
_NOT_VALUES = ("SELECT", "SET", "DEFAULT", "EXEC", "EXECUTE", "INSERT", "CREATE")
_HEAD = re.compile(r"(?i)\w++(?:[^;'iv]++|(?!\b(?:VALUES|INSERT)\b)[iv]){1,2000}+VALUES\b")
# Compiling a pattern for one statement's head costs as much as reading this many without it.
_REPEATS_WORTH_A_PATTERN = 100
_LINE_END = re.compile("\n")
_COPY_END = re.compile(r"\n\\\.[ \t\r]*+(?=\n)")
_ROW = itemgetter(1)


@dataclass
class Target:
    sample: Sample | None  # None where the rows are not wanted
    layout: Layout
    head: str = ""
    repeats: int = 0


class RowReader:
    def __init__(self, catalog: Catalog, wanted: bool) -> None:
        self.catalog = catalog
        self.sampler = Sampler() if wanted else None
        self.early: dict[Name, tuple[Context, Sample]] = {}  # rows that came before their table
        self._targets: dict[tuple[str, bool], Target] = {}

    def forget(self) -> None:
        """Call when the same words may have come to mean another table or other columns."""
        self._targets.clear()

    def insert(self, lexer: Lexer, context: Context) -> None:
        found = lexer.at(_HEAD)
        head = found[0] if found else ""
        target = self._targets.get((head, lexer.dialect.backslashes))
        if target:
            lexer.position = lexer.start + len(head)
            target.repeats += 1
        else:
            target = self._read_head(lexer, context.at(lexer.line()))
            if target is None:
                return
            if head and lexer.text.endswith(head, 0, lexer.position):
                target.head = head
                self._targets[head, lexer.dialect.backslashes] = target
        self._read_tuples(lexer, target)

    def copy(self, lexer: Lexer, context: Context) -> None:
        cursor = Cursor(lexer.statement())
        name = context.name(cursor)
        names = column_names(cursor.take()) if cursor.peek().word == "(" else None
        if not cursor.accept("FROM", "STDIN"):
            if cursor.accept("FROM"):
                self.mark_incomplete(name, context)
            return
        options = [inner for token in cursor.rest() for inner in token.items or [token]]
        is_csv = any(token.text.upper() == "CSV" for token in options)
        separator = _option(options, "DELIMITER", "," if is_csv else "\t")[:1] or "\t"
        null = _option(options, "NULL", "" if is_csv else r"\N")
        parse = partial(parse_csv_line if is_csv else parse_line, separator, null)
        target = self._target(name, names, parse, context)
        words = frozenset(token.word for token in options)
        target.layout = replace(target.layout, copy=CopyFormat(is_csv, separator, null, words))
        lexer.skip_to(_LINE_END)
        if Cursor(options).seek("HEADER") and not Cursor(options).seek("HEADER", "FALSE"):
            lexer.position = min(lexer.position + 1, len(lexer.text))
            lexer.skip_to(_LINE_END)
        self._read_lines(lexer, target)

    def clear(self, lexer: Lexer, context: Context) -> None:
        """Seed scripts empty a table before they fill it, and may be there twice."""
        self.forget()
        for part in split(lexer.statement()):
            table = self.catalog.find(context.name(part), context)
            # A folder's script that only empties tables may sort after the one that fills them.
            if table and table.sample.held and part.peek().word in ("", "CASCADE", "RESTART"):
                _, _, row = table.sample.held[0]
                filled_here = row.layout.context.file == context.file
                if self.sampler and (filled_here or context.migration):
                    self.sampler.release(table.sample)
                    table.sample = Sample()

    def mark_incomplete(self, name: Name, context: Context) -> None:
        if table := self.catalog.find(name, context):
            table.sample.complete = False

    def _read_head(self, lexer: Lexer, context: Context) -> Target | None:
        tokens: list[Token] = []
        while (token := lexer.next()).word not in ("VALUES", "VALUE") or _is_no_keyword(tokens):
            if (
                token.kind in ("", "end")
                or token.word in _NOT_VALUES
                or len(tokens) > _MAX_HEAD_TOKENS
            ):
                lexer.back()
                break
            tokens.append((lexer.group() or token) if token.word == "(" else token)
        cursor = Cursor(tokens)
        cursor.skip(*_MODIFIERS)
        if (
            not cursor.peek().is_name
            and cursor.peek().word != ":"
            and cursor.peek().kind != "string"
        ):
            return None
        name = context.name(cursor)
        if token.word == "SET":
            self._read_assignments(lexer, name, context)
            return None
        if token.word not in ("VALUES", "VALUE"):
            self.mark_incomplete(name, context)
            return None
        if cursor.accept("WITH"):  # T-SQL's locking hints
            cursor.take()
        names = column_names(tokens[cursor.position - 1]) if cursor.seek("(") else None
        return self._target(name, names, partial(parse_tuple, lexer.dialect), context)

    def _read_assignments(self, lexer: Lexer, name: Name, context: Context) -> None:
        """MySQL's `INSERT INTO t SET a = 1, b = 2`."""
        assigned = takewhile(lambda token: token.word != "ON", lexer.statement()[1:])
        parts = split(list(assigned))
        target = self._target(
            name, [part.peek().text for part in parts], partial(parse_tuple, lexer.dialect), context
        )
        self._offer(lexer, target, [[Cursor(part.tokens[2:]) for part in parts]], read_values)

    def _offer(
        self, lexer: Lexer, target: Target, rows: Sequence[Any], read: Callable[[Any], str | Values]
    ) -> None:
        """Rows come as matches, as lines of COPY, or as a cursor for each value."""
        if self.sampler and target.sample:
            self.sampler.offer(target.sample, target.layout, rows, read)

    def _after_rows(self, lexer: Lexer, token: Token, after_comma: bool) -> None:
        """Told what follows the last row of an INSERT, unless that is `;` and a line break."""

    def _target(
        self, name: Name, names: list[str] | None, parse: Parser, context: Context
    ) -> Target:
        table = self.catalog.find(name, context)
        layout = Layout(parse, names, None, context)
        if self.sampler is None or self.catalog.is_temporary(name):
            return Target(None, layout)
        if table is None:
            if self.catalog.is_no_table(name):
                return Target(None, layout)
            return Target(self.early.setdefault(name, (context, Sample()))[1], layout)
        whole = table.lineage()[-1]
        listed = names or [column.name for column in table.columns or whole.columns]
        layout = Layout(parse, names, [whole.column(column) for column in listed], context)
        return Target(table.sample, layout)

    def _read_tuples(self, lexer: Lexer, target: Target) -> None:
        head = target.head if target.repeats > _REPEATS_WORTH_A_PATTERN else ""
        while True:
            pattern = _tuples(lexer.dialect.backslashes, head)
            rows = list(pattern.finditer(lexer.text, lexer.position))
            if rows and not rows[-1].lastindex:
                rows.pop()
            if rows:
                lexer.position = rows[-1].end()
                self._offer(lexer, target, rows, _ROW)
            if lexer.text.startswith(";\n", lexer.position):
                lexer.position += 1
                return
            # The lexer takes the row that the chunk's end, a comment or a rare quote interrupts.
            first = token = lexer.next()
            while token.word in (",", "ROW"):
                token = lexer.next()
            if token.word != "(":
                self._after_rows(lexer, token, first is not token)
                lexer.back()
                return
            line = lexer.line()
            row = lexer.group()
            if row is None:
                raise Unreadable(f"the row at line {line} never closes")
            self._offer(lexer, target, [split(row.items)], read_values)

    def _read_lines(self, lexer: Lexer, target: Target) -> None:
        """Read from the line break after COPY to the `\\.` line."""
        more = True
        while True:
            end = _COPY_END.search(lexer.text, lexer.position)
            stop = end.start() if end else max(lexer.text.rfind("\n"), lexer.position)
            if self.sampler and target.sample and stop > lexer.position:
                lines = lexer.text[lexer.position + 1 : stop].split("\n")
                self._offer(lexer, target, lines, str)
            lexer.position = end.end() if end else stop
            if end:
                return
            if not more:
                lexer.position = len(lexer.text)
                raise Unreadable("its rows have no closing \\. line, so the file may be cut short")
            more = lexer.fill()
            if not more and not lexer.text.endswith("\n"):
                lexer.text += "\n"


def _is_no_keyword(tokens: list[Token]) -> bool:
    """A table may be called `value`, and OVERRIDING SYSTEM VALUE comes before VALUES."""
    before, last = [NOTHING, NOTHING, *tokens][-2:]
    return last.word in ("INTO", ".") or before.word == "OVERRIDING"


def _option(options: list[Token], word: str, default: str) -> str:
    cursor = Cursor(options)
    if not cursor.seek(word):
        return default
    cursor.skip("AS")
    return cursor.peek().text


@lru_cache(maxsize=64)
def _tuples(backslashes: bool, head: str) -> re.Pattern[str]:
    """Matches row after row, across statements that start with `head`; then all that is left."""
    plain = r"""[^'"()$;/#-]*+"""
    # Most strings end at their next quote, and a scan for one character is the fastest there is.
    simple = r"'(?<![Qq]')[^']*+(?<!\\)'"
    other = quoted("'", True) if backslashes else r"(?<![EeQq])'[^']*+'"
    piece = "|".join([simple, other, r"-(?!-)|/(?!\*)|\$(?=\d)", quoted('"', backslashes)])
    row = rf"\({plain}(?:(?:{piece}){plain})*+\)"
    for _ in range(2):
        row = rf"\({plain}(?:(?:{piece}|{row}){plain})*+\)"
    again = rf"|(?:ON CONFLICT DO NOTHING)?;?\s*+(?:GO\s++)?{re.escape(head)}" if head else ""
    return re.compile(rf"\s*+(?:,{again}|)\s*+({row})|(?s:.+)")
