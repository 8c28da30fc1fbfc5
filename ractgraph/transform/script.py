"""A script that loads the target's tables from the source's, within one database."""

from collections.abc import Iterator, Sequence

from sqlglot import exp
from sqlglot.errors import SqlglotError

from ractgraph.errors import RactgraphError
from ractgraph.model.schema import ForeignKey
from ractgraph.model.types import MOMENTS, NUMBERS, ColumnType
from ractgraph.transform.dialects import Writer
from ractgraph.transform.fills import Fill
from ractgraph.transform.index import ColumnRef, TableRef
from ractgraph.transform.order import can_wait, parents_first
from ractgraph.transform.plan import Plan
from ractgraph.transform.select import heading
from ractgraph.transform.sites import Site, parts_in
from ractgraph.transform.steps import Steps
from ractgraph.transform.translation import type_of

_TRANSACTION = ["BEGIN TRANSACTION"]
_OPENINGS = {
    "postgres": ["BEGIN", "SET CONSTRAINTS ALL DEFERRED", "SET LOCAL TIME ZONE 'UTC'"],
    "mysql": [
        "SET NAMES utf8mb4",
        "SET time_zone = '+00:00', "
        "sql_mode = CONCAT(@@sql_mode, ',STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO')",
        "START TRANSACTION",
    ],
    "sqlite": ["PRAGMA foreign_keys = ON", "BEGIN", "PRAGMA defer_foreign_keys = ON"],
    "tsql": ["SET XACT_ABORT ON", *_TRANSACTION],
    "oracle": ["SET TRANSACTION READ WRITE"],
    **dict.fromkeys(("bigquery", "duckdb", "fabric", "redshift", "snowflake"), _TRANSACTION),
}
_CHECKS_EACH_STATEMENT = ("postgres", "tsql", "oracle")
_HAS_TEMPORARY_TABLES = ("postgres", "duckdb", "sqlite", "bigquery", "redshift", "snowflake")
_LEVELS = 20  # of a tree in DuckDB. With more below them, the script fails
_WITH_COMES_FIRST = ("tsql", "fabric", "hive")


class Script(Site):
    def __init__(self, plan: Plan, writer: Writer, source: str | None, target: str | None) -> None:
        """`source` and `target` are namespaces."""
        super().__init__(plan, writer, source)
        self.tables = [table for table in plan.parts if plan.filled(table)]
        self._target, self._loaded = target, set[TableRef]()
        self._highest: dict[ColumnRef, str] = {}
        sources = {_folded(parts_in(source, table)) for table in plan.source.tables.values()}
        if same := [t for t in self.tables if _folded(parts_in(target, t)) in sources]:
            raise RactgraphError(
                f"The source and the target both have a table {same[0].label}. Say where they lie "
                "with --source-namespace or --target-namespace, or use `ractgraph load`."
            )

    def statements(self) -> list[str]:
        """Without semicolons."""
        opening = _OPENINGS.get(self.writer.name, [])
        filled = [[column.name for column in self.columns(table)] for table in self.tables]
        body, later = [*self._note_highest_keys()], []
        for place, ahead in parents_first([table.table for table in self.tables], filled):
            table = self.tables[place]
            if self.writer.name == "duckdb" and ahead:
                body += self._insert_by_level(table, ahead)
                self._loaded.add(table)
                continue
            waiting = {
                name: None
                for key in ahead
                if self._must_wait(table, key.ref_table == table.table.name)
                for name in can_wait(table.table, key)
                if name in filled[place] and name not in self._identity(table)
            }
            body.append(self._insert(table, list(waiting)))
            self._loaded.add(table)
            later += [(table, list(waiting))] if waiting else []
        body += (self._fill_in(table, waiting) for table, waiting in later)
        if self.writer.name == "postgres":
            body += (sql for table in self.tables for sql in self._advance_sequences(table))
        if self.writer.name in _HAS_TEMPORARY_TABLES:
            body += (f"DROP TABLE {_note(n)}" for n in range(len(self._highest)))
        return [*opening, *body, *["COMMIT"] * bool(opening)]

    def columns(self, table: TableRef) -> list[ColumnRef]:
        return self.plan.filled(table)

    def held(self, columns: Sequence[ColumnRef]) -> str:
        return self._name(columns[0].table)

    def is_loaded(self, table: TableRef) -> bool:
        return table in self._loaded

    def highest(self, key: ColumnRef) -> str:
        return self._highest[key]

    def fit(self, fill: Fill, value: exp.Expr) -> exp.Expr:
        """PostgreSQL alone converts no text on the way in, and no number to a boolean."""
        into = fill.target.column.parsed_type
        own = type_of(fill.value) if fill.value and not fill.value.mapped else ColumnType()
        if self.writer.name != "postgres" or _is_assignable(own, into):
            return super().fit(fill, value)
        declared = next(c for c in fill.target.table.table.columns if c.name == fill.target.name)
        try:
            type_ = exp.DataType.build(declared.type, dialect="postgres", udt=True)
        except (SqlglotError, ValueError):
            return super().fit(fill, value)
        return exp.Cast(this=self.writer.cast(value, "TEXT"), to=type_)

    def _name(self, table: TableRef) -> str:
        return self.writer.quoted(*parts_in(self._target, table))

    def _note_highest_keys(self) -> Iterator[str]:
        """Before any row is added: references need the same numbers later."""
        keys = {f.target: None for part in self.plan.tables for f in part.fills if f.numbers is f}
        for number, key in enumerate(keys):
            own, note, dialect = self.writer.quoted(key.name), _note(number), self.writer.name
            top = f"SELECT COALESCE(MAX({own}), 0) AS top_key FROM {self._name(key.table)}"
            self._highest[key] = f"@{note}"
            if dialect == "mysql":
                yield f"SET @{note} = ({top})"
            elif dialect in ("tsql", "fabric"):
                yield f"DECLARE @{note} BIGINT = ({top})"
            elif dialect in _HAS_TEMPORARY_TABLES:
                self._highest[key] = f"(SELECT top_key FROM {note})"
                yield f"CREATE TEMPORARY TABLE {note} AS {top}"
            else:
                raise RactgraphError(
                    f"A script for {dialect} can't give {key.uid} new keys. Use an --expr such as "
                    "`id + 100000`."
                )

    def _must_wait(self, table: TableRef, is_own: bool) -> bool:
        """MySQL checks each row at once, so there a key to its own table must wait, too."""
        checking = ("mysql", *(() if is_own else _CHECKS_EACH_STATEMENT))
        return self.writer.name in checking and bool(self._identity(table))

    def _identity(self, table: TableRef) -> list[str]:
        """Filled columns that name a row."""
        filled, own = {column.name for column in self.columns(table)}, table.table
        unique = ([c.name] for c in own.columns if c.unique)
        keys = [own.primary_key, *unique, *own.unique_keys]
        return next((key for key in keys if key and filled.issuperset(key)), [])

    def _insert(self, table: TableRef, waiting: list[str]) -> str:
        quoted, steps, columns = self.writer.quoted, Steps(self, table), self.columns(table)
        if waiting:
            values = ("NULL" if c.name in waiting else quoted(c.name) for c in columns)
            select = f"SELECT {', '.join(values)}\nFROM {steps.final(table)}"
            named = steps.with_clause(steps.made)
        else:
            named, select = steps.query(table)
        into = f"INSERT INTO {self._name(table)} ({', '.join(quoted(c.name) for c in columns)})"
        if self.writer.name == "postgres" and any(map(_is_counter, columns)):
            into += " OVERRIDING SYSTEM VALUE"
        start = f"{named}{into}\n" if self.writer.name in _WITH_COMES_FIRST else f"{into}\n{named}"
        return heading(table, self) + start + select

    def _insert_by_level(self, table: TableRef, keys: list[ForeignKey]) -> Iterator[str]:
        """DuckDB takes a row only after its parent, and can't fill a reference in later."""
        quoted, rows = self.writer.quoted, "ractgraph_waiting"
        query = "".join(Steps(self, table).query(table))
        yield f"{heading(table, self)}CREATE TEMPORARY TABLE {rows} AS\n{query}"
        links = [
            " AND ".join(f"p.{quoted(b)} = r.{quoted(a)}" for a, b in zip(*ends, strict=True))
            for ends in (
                (k.columns, k.ref_columns) for k in keys if k.ref_table == table.table.name
            )
        ]
        is_ready = f"NOT EXISTS (FROM {rows} p WHERE {' OR '.join(links) or 'FALSE'})"
        insert = f"INSERT INTO {self._name(table)} BY NAME FROM {rows} r"
        yield from [
            f"{insert} WHERE {is_ready}",
            f"DELETE FROM {rows} r WHERE {is_ready}",
        ] * _LEVELS
        yield from (insert, f"DROP TABLE {rows}")

    def _fill_in(self, table: TableRef, waiting: list[str]) -> str:
        quoted, steps, name = self.writer.quoted, Steps(self), self._name(table)
        rows = f"SELECT * FROM {steps.final(table)}"
        named = steps.with_clause(steps.made)
        same = " AND ".join(f"t.{quoted(n)} = r.{quoted(n)}" for n in self._identity(table))
        sets = [f"{quoted(n)} = r.{quoted(n)}" for n in waiting]
        said = self.writer.comment(f"{table.uid}: the references that had to wait.")
        if self.writer.name == "mysql":  # where a column that isn't set may take the present time
            times = (
                c for c in table.columns.values() if c.column.parsed_type.family == "timestamp"
            )
            sets += (
                f"{quoted(c.name)} = t.{quoted(c.name)}" for c in times if c.name not in waiting
            )
            changes = ", ".join(f"t.{each}" for each in sets)
            return f"{said}\nUPDATE {name} t JOIN (\n{named}{rows}\n) r ON {same}\nSET {changes}"
        if self.writer.name == "postgres":
            changes = ", ".join(sets)
            return f"{said}\n{named}UPDATE {name} t SET {changes}\nFROM ({rows}) r WHERE {same}"
        before, inside = (named, "") if self.writer.name in _WITH_COMES_FIRST else ("", named)
        return (
            f"{said}\n{before}MERGE INTO {name} t USING ({inside}{rows}) r ON ({same})\n"
            f"WHEN MATCHED THEN UPDATE SET {', '.join(sets)}"
        )

    def _advance_sequences(self, table: TableRef) -> Iterator[str]:
        for column in filter(_is_counter, self.columns(table)):
            texts = (self._name(table), self.writer.identifier(column.name).name)
            sequence = ", ".join(self.writer.sql(exp.Literal.string(text)) for text in texts)
            yield (
                f"SELECT SETVAL(sequence, top_key) FROM (SELECT PG_GET_SERIAL_SEQUENCE({sequence}) "
                f"AS sequence, MAX({self.writer.quoted(column.name)}) AS top_key "
                f"FROM {self._name(table)}) AS found\n"
                "WHERE top_key > COALESCE(PG_SEQUENCE_LAST_VALUE(CAST(sequence AS REGCLASS)), 0)"
            )


def _note(number: int) -> str:
    return f"ractgraph_top_key_{number + 1}"


def _folded(parts: list[str]) -> tuple[str, ...]:
    return tuple(part.casefold() for part in parts)


def _is_counter(column: ColumnRef) -> bool:
    is_key = column.table.is_unique([column.name]) or column.name in column.table.table.primary_key
    return is_key and column.column.has_default and column.column.parsed_type.family == "integer"


def _is_assignable(own: ColumnType, into: ColumnType) -> bool:
    """In PostgreSQL. A value of no known type is taken for a fitting number, or else a text."""
    if (into.family == "text" and not into.members) or into.opaque:
        return True
    if own.family is None:
        return into.family in NUMBERS
    alike = (NUMBERS, MOMENTS, ["boolean"], ["uuid"])
    return any(own.family in kinds and into.family in kinds for kinds in alike) or (
        own.family == "boolean" and into.whole
    )
