"""MySQL and MariaDB, by INSERTs of many rows. Unlike LOAD DATA LOCAL, they stop at a bad value."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import Any

import pymysql  # type: ignore[import-untyped, unused-ignore]
from pymysql.constants import ER  # type: ignore[import-untyped, unused-ignore]

from ractgraph.loading.records import Batch
from ractgraph.loading.stage import Stage, literal, quoted
from ractgraph.loading.write import database, spelling
from ractgraph.loading.write.database import Database, Refused, Step, label, listed
from ractgraph.model.schema import Column, Table

# With the last two, names and texts are quoted as they are in standard SQL.
_MODES = ("STRICT_ALL_TABLES", "NO_AUTO_VALUE_ON_ZERO", "ANSI_QUOTES", "NO_BACKSLASH_ESCAPES")
_KEPT_MODES = ("NO_ZERO_DATE", "NO_ZERO_IN_DATE", "ERROR_FOR_DIVISION_BY_ZERO")
_SETTINGS = """SET SESSION sql_mode = '{modes}', time_zone = '+00:00', autocommit = 0,
    foreign_key_checks = 1, unique_checks = 1, sql_notes = 1, sql_select_limit = DEFAULT,
    lock_wait_timeout = {wait}, innodb_lock_wait_timeout = {wait}, wait_timeout = 28800
    /*M! , max_statement_time = 0, check_constraint_checks = 1 */
    /*!50708 , max_execution_time = 0 */"""
_ENGINES = """SELECT table_name, t.engine, transactions = 'YES' FROM information_schema.tables t
    JOIN information_schema.engines e ON e.engine = t.engine
    WHERE table_type <> 'SEQUENCE' AND {}"""
_USERS = "table_schema NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')"
_CODE = """SELECT event_object_table, action_statement FROM information_schema.triggers
    WHERE event_manipulation = 'INSERT'"""
_ROUTINES = """SELECT routine_name, routine_definition FROM information_schema.routines
    WHERE routine_schema NOT IN ('mysql', 'sys')"""
_KEYS = """SELECT constraint_name, referenced_table_schema, referenced_table_name, column_name,
    referenced_column_name FROM information_schema.key_column_usage
    WHERE {} AND referenced_table_name IS NOT NULL ORDER BY constraint_name, ordinal_position"""
_CHANGES = "SHOW SESSION STATUS WHERE variable_name IN ('Handler_update', 'Handler_delete')"

_KINDS = {
    ER.DUP_ENTRY: "a duplicate key",
    ER.NO_REFERENCED_ROW_2: "a foreign key has no parent row",
    ER.DATA_TOO_LONG: "a value is too long",
    ER.WARN_DATA_OUT_OF_RANGE: "a value is out of range",
    ER.WARN_DATA_TRUNCATED: "a value would be cut or rounded",
    ER.LOCK_WAIT_TIMEOUT: database.BUSY,
    ER.LOCK_DEADLOCK: "it met another writer in a deadlock",
    1644: "a trigger raised an error",
    **dict.fromkeys((ER.TRUNCATED_WRONG_VALUE, 1366), "a value is not of its column's type"),
    **dict.fromkeys((ER.NET_PACKET_TOO_LARGE, 2006, 2013), "the connection was lost"),
}
# The messages for these name only tables, columns, constraints and users.
_WITHOUT_VALUES = (1044, 1048, 1054, 1142, 1143, 1146, 1290, 1364, 3819, 4025)
_NAMED = re.compile(r"for (key '[^']*')$|for (column \S+) at row \d+$|, (CONSTRAINT \S+) FOREIGN")


class MySQL(Database):
    error = pymysql.MySQLError
    _locking = ""

    @contextmanager
    def _connect(self, writing: bool) -> Iterator[Any]:
        with self._server(charset="utf8mb4", local_infile=False) as self._db:
            self._locking = " LOCK IN SHARE MODE" if writing else ""
            [(usual,)] = self._run("SELECT @@sql_mode")
            modes = ",".join([*_MODES, *(m for m in usual.split(",") if m in _KEPT_MODES)])
            self._run(_SETTINGS.format(modes=modes, wait=math.ceil(self._timeout)))
            self._run("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            self._run("START TRANSACTION" if writing else "START TRANSACTION READ ONLY")
            yield self._db

    def _run(self, sql: str) -> list[Any]:
        with self._db.cursor() as cursor:
            cursor.execute(sql)
            return list(cursor.fetchall())

    def _identify(self) -> str:
        [(name, *server)] = self._run("SELECT database(), @@hostname, @@port, @@datadir")
        uuid = self._run("SHOW VARIABLES LIKE 'server_uuid'")  # MariaDB has none
        return f"mysql://{uuid[0][1] if uuid else ':'.join(map(str, server))}/{name or ''}"

    def _columns(self, table: Table, facts: str) -> list[Any]:
        return self._run(
            f"SELECT column_name, {facts} FROM information_schema.columns WHERE {_is(table)}"
        )

    def _obstacles(self, batches: Sequence[Batch]) -> Iterator[str]:
        code, unsafe = self._run(_CODE), []
        if code:
            unsafe = [name for name, _, safe in self._run(_ENGINES.format(_USERS)) if not safe]
            code += self._run(_ROUTINES)
        # A body that this user may not see could write anywhere.
        code = [(owner, body or f"INSERT {' '.join(unsafe)}") for owner, body in code]
        for batch in batches:
            table = batch.table
            if not (found := self._run(_ENGINES.format(_is(table)))):
                yield database.no_table(table)
                continue
            if not found[0][2]:
                yield f"{label(table)} uses {found[0][1]}, which can't roll back. Make it InnoDB."
            columns = self._columns(table, "extra REGEXP '(VIRTUAL|STORED) GENERATED', privileges")
            yield from database.generated(batch, (name for name, is_, _ in columns if is_))
            allowed = {name for name, _, may in columns if "select" in may and "insert" in may}
            if not allowed.issuperset(batch.columns):
                yield f"This user may not fill {label(table)}. Grant it SELECT and INSERT."
            yield from database.beyond_rollback(table, code, unsafe)

    def _lock(self, tables: list[Table]) -> None:
        """This keeps other loads out. `_count` locks each row and gap against other writers."""
        for table in tables:
            name = f"sha2(concat('ractgraph.', {_schema(table)}, '.', {literal(table.name)}), 224)"
            if self._run(f"SELECT get_lock({name}, {math.ceil(self._timeout)})") != [(1,)]:
                raise Refused(database.BUSY)

    def _count(self, table: Table) -> int:
        rows = self._name(table) + (self._locking and f" USE INDEX () {self._locking}")
        return int(self._run(f"SELECT count(*) FROM {rows}")[0][0])

    def _fill(self, stage: Stage, steps: list[Step]) -> None:
        [(packet,)] = self._run("SELECT @@max_allowed_packet")
        unchecked = [(batch.table, self._orphans(batch.table)) for batch, ahead in steps if ahead]
        for batch, ahead in steps:
            self._run(f"SET foreign_key_checks = {int(not ahead)}")
            changes = self._run(_CHANGES)
            self._insert(stage, batch, packet)
            if self._run(_CHANGES) != changes:
                raise Refused(database.CHANGED.format("another table"))
        for self._at, held in unchecked:
            for constraint, *_ in self._orphans(self._at) - held:
                raise Refused(f"the foreign key {constraint} has no parent row")

    def _insert(self, stage: Stage, batch: Batch, packet: int) -> None:
        self._at = batch.table
        start = f"INSERT INTO {self._name(batch.table)} ({listed(batch.columns)}) VALUES ".encode()
        line = "concat(',(', " + ", ',', ".join(spelling.spelled(stage, batch, _cell)) + ", ')')"
        for piece in spelling.lines(stage, batch, line, min(packet // 2, 1 << 20)):
            if len(start) + len(piece) >= packet:
                raise Refused("a row is larger than the server's max_allowed_packet")
            with self._db.cursor() as cursor:
                cursor.execute(start + piece[1:])
                if cursor.warning_count:
                    [(_, *warning)] = self._run("SHOW WARNINGS LIMIT 1") or [("",)]
                    raise pymysql.DataError(*warning)

    def _orphans(self, table: Table) -> Counter[tuple[Any, ...]]:
        """By constraint and key. Rows that were there may be orphans already."""
        found: Counter[tuple[Any, ...]] = Counter()
        for (key, *parent), rows in groupby(
            self._run(_KEYS.format(_is(table))), lambda row: row[:3]
        ):
            pairs = [(f"c.{quoted(own)}", f"p.{quoted(other)}") for *_, own, other in rows]
            found.update(
                self._run(f"""SELECT {literal(key)}, {", ".join(own for own, _ in pairs)}
                    FROM {self._name(table)} c LEFT JOIN {".".join(map(quoted, parent))} p
                    ON {" AND ".join(map(" = ".join, pairs))} WHERE {pairs[0][1]} IS NULL
                    AND {" AND ".join(f"{own} IS NOT NULL" for own, _ in pairs)} {self._locking}""")
            )
        return found

    def _advance_sequences(self, batch: Batch) -> None:
        """AUTO_INCREMENT follows by itself. MariaDB's setval never moves a sequence back."""
        for column, default in self._columns(batch.table, "column_default"):
            found = re.fullmatch(r"nextval\((.*)\)", default or "")
            if found and column in batch.columns:
                [(step,)] = self._run(f"SELECT increment FROM {found[1]}")
                last = f"{'min' if step < 0 else 'max'}(CAST({quoted(column)} AS SIGNED))"
                [(key,)] = self._run(f"SELECT {last} FROM {self._name(batch.table)}")
                if key is not None:
                    self._run(f"SELECT setval({found[1]}, {key})")

    def _cause(self, error: pymysql.MySQLError) -> str:
        code, message = (*error.args, 0, "")[:2]
        if code in _WITHOUT_VALUES:
            return str(message)
        if code not in _KINDS:
            return f"the server answered with error {code}"
        named = _NAMED.search(str(message)) if code != 1644 else None
        return _KINDS[code] + (f", {named[named.lastindex or 0]}" if named else "")


def _schema(table: Table) -> str:
    return literal(table.namespace) if table.namespace else "database()"


def _is(table: Table) -> str:
    """Picks it from information_schema."""
    return f"table_schema = {_schema(table)} AND table_name = {literal(table.name)}"


def _cell(value: str, type_: str, column: Column) -> str:
    """In quotes even if it is a number, which an ENUM would take for a position."""
    cell = spelling.text(value, type_, column)
    if type_ == "BLOB":
        start, cell, end = "X'", f"hex({value})", "'"
    elif not column.type.lower().startswith("bit"):
        start, cell, end = "'", f"replace({cell}, '''', '''''')", "'"
    elif type_ == "BIT":
        start, end = "b'", "'"
    else:  # a BIT column would store the codes of a text's characters
        start, cell, end = "", f"{cell}::UBIGINT", ""
    return f"coalesce({literal(start)} || {cell} || {literal(end)}, 'NULL')"
