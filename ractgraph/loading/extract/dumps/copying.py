"""The wanted values of a dump's rows."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from ractgraph.loading.extract.batches import Batcher
from ractgraph.loading.extract.dumps.cells import field_value, refusal, split_line, split_tuple
from ractgraph.loading.extract.dumps.literals import Literals, Unknown, Value
from ractgraph.loading.extract.dumps.rows import Shape
from ractgraph.loading.extract.dumps.script import ExactScripts
from ractgraph.loading.records import Wanted
from ractgraph.model.schema import Column
from ractgraph.sources.sql.catalog import Definition
from ractgraph.sources.sql.drafts import _receivers
from ractgraph.sources.sql.lexer import Lexer

_Getter = Callable[[Sequence[Any]], Value]


class Copier:
    """For the rows of one shape."""

    def __init__(
        self,
        scripts: ExactScripts,
        table: Definition,
        shape: Shape,
        columns: list[Column],
        batcher: Batcher,
        wanted: Wanted,
    ) -> None:
        self._table, self._shape, self._columns = table, shape, columns
        self._keep = partial(batcher.add, wanted)
        file = shape.layout.context.file
        self._head, self._encoding = scripts.heads[file], scripts.encodings[file]
        self._getters: dict[object, list[_Getter]] = {}
        self._unfinished: list[str] = []  # lines of CSV whose quote is still open

    def add(self, lexer: Lexer, rows: Sequence[Any]) -> None:
        is_copy, dialect = self._shape.layout.copy is not None, lexer.dialect
        plans = self._getters
        for i, cells, size in self._lines(rows) if is_copy else self._tuples(lexer, rows):
            try:
                if (getters := plans.get(key := (len(cells), dialect.backslashes))) is None:
                    getters = plans[key] = self._plan(lexer, len(cells))
                self._keep([get(cells) for get in getters], size)
            except Unknown as reason:
                if is_copy:
                    line = lexer.line_at(lexer.position) + 1 + i
                else:
                    is_match = isinstance(rows[i], re.Match)
                    line = lexer.line_at(rows[i].start(1)) if is_match else lexer.line()
                raise refusal(f"{lexer.file}, line {line}", reason) from None

    def finish(self) -> None:
        if self._unfinished:
            raise refusal(self._shape.layout.context.place, "a quote in this COPY never closes")

    def _tuples(self, lexer: Lexer, rows: Sequence[Any]) -> Iterator[tuple[int, list[Any], int]]:
        for i, row in enumerate(rows):
            if isinstance(row, list):
                yield i, row, sum(len(token.text) for cell in row for token in cell.tokens)
            else:
                yield i, split_tuple(text := row[1], lexer.dialect), len(text)

    def _lines(self, lines: Sequence[str]) -> Iterator[tuple[int, list[Any], int]]:
        form, waiting = self._shape.layout.copy, self._unfinished
        assert form
        for i, line in enumerate(lines):
            if form.is_csv and line.count('"') % 2 != bool(waiting):
                waiting.append(line)
                continue
            if waiting:
                line = "\n".join([*waiting, line])
                waiting.clear()
            yield i, split_line(line.removesuffix("\r"), form), len(line)

    def _plan(self, lexer: Lexer, width: int) -> list[_Getter]:
        table, layout = self._table, self._shape.layout
        given = _receivers(table, layout, width)
        is_short = layout.copy and width < len(layout.columns or table.columns) - len(
            table.generated
        )
        if not given or not all(given) or (is_short and not layout.names):
            raise Unknown(f"the row doesn't fit the columns of {table.name}")
        literals = Literals(lexer.dialect, self._encoding, self._head)
        read = partial(field_value, layout.copy) if layout.copy else literals.value
        places = {id(column): i for i, column in enumerate(given)}
        getters: list[_Getter] = []
        for column in self._columns:
            if id(column) in places:
                getters.append(self._getter(column, places[id(column)], read, literals))
            elif (
                column.has_default
                or id(column) in self._shape.defaults
                or not column.nullable
                or any(other and other.name == column.name for other in given)  # an earlier one
            ):
                raise Unknown(f"the row leaves {table.name}.{column.name} to the database to fill")
            else:
                getters.append(lambda _: None)
        return getters

    def _getter(
        self, column: Column, place: int, read: Callable[[Any], Value], literals: Literals
    ) -> _Getter:
        hold, dialect = literals.holder(column), literals.dialect.name
        is_counter = column.parsed_type.family == "integer" and not column.nullable
        fills_null = is_counter or (column.has_default and not column.nullable)
        fills_zero = (
            dialect == "mysql"
            and is_counter
            and id(column) in self._table.generated
            and "NO_AUTO_VALUE_ON_ZERO" not in self._head
        )

        def get(cells: Sequence[Any]) -> Value:
            try:
                value = read(cells[place])
                if fills_null if value is None else fills_zero and value == "0":
                    raise Unknown("is left to the database to fill")
                return value if value is None else hold(value)
            except (Unknown, ValueError, ArithmeticError) as error:
                reason = error if isinstance(error, Unknown) else "is no valid literal"
                raise Unknown(f"a value of {self._table.name}.{column.name} {reason}") from None

        return get
