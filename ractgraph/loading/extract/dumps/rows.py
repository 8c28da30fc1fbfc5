"""Follows all the rows of SQL scripts, and notes where they can't be known."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ractgraph.sources.sql.catalog import Catalog, Definition
from ractgraph.sources.sql.context import Context
from ractgraph.sources.sql.lexer import Lexer
from ractgraph.sources.sql.rows import RowReader, Target
from ractgraph.sources.sql.sampling import Layout, Sample
from ractgraph.sources.sql.tokens import Name, Token, Unreadable, split
from ractgraph.sources.sql.values import Parser

_AFTER_ROWS = ("ON", "AS", "RETURNING", "INTO", "SELECT", "INSERT", "END")
_COPY_OPTIONS = ("QUOTE", "ESCAPE", "BINARY", "WHERE", "ENCODING", "DEFAULT", "FORCE", "ON_ERROR")

Receiver = Callable[[int, Lexer, Sequence[Any]], None]


class Doubt(NamedTuple):
    place: str
    reason: str  # follows "the table"
    columns: set[int] | None = None  # their ids; None for the whole table


class Shape(NamedTuple):
    """The statements of one file that give the same columns of one table."""

    sample: Sample
    layout: Layout
    defaults: set[int]  # the ids of the columns that had one then


class AllRows(RowReader):
    """Hands each run of rows to `receiver` with its shape's number, which every reading repeats.

    A sample holds no rows here. It only stands for those that a table got since it was emptied.
    """

    def __init__(self, catalog: Catalog, receiver: Receiver | None) -> None:
        super().__init__(catalog, True)
        self.receiver = receiver
        self.shapes: list[Shape] = []
        self.doubts: dict[int, list[Doubt]] = defaultdict(list)  # by the id of a sample
        self.upserts: dict[int, Context] = {}
        self.last: Sample | None = None
        # Of the statement being read.
        self.is_conditional = False
        self.upsert: Context | None = None
        self._numbers: dict[object, int] = {}
        self._owners: dict[int, Definition | None] = {}

    def mark_incomplete(self, name: Name, context: Context) -> None:
        if not self.catalog.is_temporary(name):
            table = self.catalog.find(name, context)
            sample = table.sample if table else self.early.setdefault(name, (context, Sample()))[1]
            self._doubt(sample, context.place, "gets rows from a query or another file")

    def changed(self, name: Name, context: Context, reason: str, names: list[str] | None) -> None:
        """A statement changes these columns of the rows so far, or with None, whole rows."""
        for early, (_, sample) in self.early.items():
            if early.name.casefold() == name.name.casefold():
                self._doubt(sample, context.place, reason)
        found = self.catalog.find(name, context)
        queue, seen = [(found, names)] if found and self.shapes else [], set()
        for table, names in queue:
            filled = [member for member in family(self.catalog, table) if member.sample.count]
            for member in filled:
                columns = _changed_columns(member.lineage()[-1], names) if names else None
                self._doubt(member.sample, context.place, reason, columns)
            primary = [n for key in table.live_keys("primary") for n in key.columns]
            for key in table.incoming if filled else ():  # which may cascade
                referred = {*map(str.casefold, key.ref_columns or primary)}
                is_hit = not names or referred & {*map(str.casefold, names)}
                if is_hit and not key.dropped and key not in seen:
                    seen.add(key)
                    queue.append((key.table, names and key.columns))

    def clear(self, lexer: Lexer, context: Context) -> None:
        self.forget()
        for part in split(lexer.statement()):
            self.changed(name := context.name(part), context, "loses rows here", None)
            table = self.catalog.find(name, context)
            is_plain = part.peek().word in ("", "CASCADE", "RESTART") and not self.is_conditional
            if table and table.sample.count and is_plain:
                files = {s.layout.context.file for s in self.shapes if s.sample is table.sample}
                if files == {context.file} or context.migration:  # else their order isn't known
                    table.sample = Sample()

    def _doubt(self, sample: Sample, place: str, why: str, columns: set[int] | None = None) -> None:
        self.doubts[id(sample)].append(Doubt(place, why, columns))

    def _target(
        self, name: Name, names: list[str] | None, parse: Parser, context: Context
    ) -> Target:
        target = super()._target(name, names, parse, context)
        self._owners[id(target.sample)] = self.catalog.find(name, context)
        return target

    def _offer(self, lexer: Lexer, target: Target, rows: Sequence[Any], read: object) -> None:
        self.last = sample = target.sample
        if sample is None:
            return
        sample.count += len(rows)
        layout, columns = target.layout, tuple(map(id, target.layout.columns or ()))
        key = (id(sample), layout.context.file, layout.copy, columns, *(layout.names or ()))
        if key not in self._numbers:
            self._numbers[key] = len(self.shapes)
            owner = self._owners[id(sample)]
            known = owner.lineage()[-1].columns if owner else []
            self.shapes.append(Shape(sample, layout, {id(c) for c in known if c.has_default}))
            if layout.copy and any(word.startswith(_COPY_OPTIONS) for word in layout.copy.words):
                self._doubt(sample, layout.context.place, "has a COPY with unusual options")
        if self.upsert and not layout.copy:
            self.upserts.setdefault(id(sample), self.upsert)
        if self.is_conditional and all(doubt.columns for doubt in self.doubts[id(sample)]):
            self._doubt(sample, lexer.place(), "gets rows inside a block or after an IF")
        if self.receiver:
            self.receiver(self._numbers[key], lexer, rows)

    def _after_rows(self, lexer: Lexer, token: Token, after_comma: bool) -> None:
        goes_on = token.word in _AFTER_ROWS or lexer.starts_line() or lexer.dialect.name == "tsql"
        is_query = token.word in ("UNION", "EXCEPT", "INTERSECT", "LIMIT", "ORDER")
        is_whole = token.kind in ("", "end", "down") or (token.kind == "word" and goes_on)
        if after_comma or is_query or not is_whole:
            raise Unreadable(f"its rows break off at line {lexer.line()}")


def family(
    catalog: Catalog, table: Definition, apart: Sequence[Definition] = ()
) -> list[Definition]:
    """A table has the rows of its partitions and heirs, but for those that are read `apart`."""
    members = [table]
    for member in members:
        below = member.children + [t for t in catalog.tables if t.partition_of is member]
        members += [t for t in below if not t.dropped and t not in members and t not in apart]
    return members


def _changed_columns(table: Definition, names: list[str]) -> set[int]:
    """Computed columns and ON UPDATE CURRENT_TIMESTAMP change along, but an identity doesn't."""
    stamps = {id(c) for c in table.columns if c.has_default and c.parsed_type.family == "timestamp"}
    along = table.generated | stamps if table.context.dialect == "mysql" else table.generated
    counters = {id(c) for c in table.columns if c.parsed_type.bits and not c.nullable}
    counters |= {id(table.column(n)) for key in table.live_keys("primary") for n in key.columns}
    return along - counters | {id(table.column(name)) for name in names}
