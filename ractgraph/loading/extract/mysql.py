"""MySQL and MariaDB. PyMySQL logs in as everywhere else; asyncmy, which is compiled, reads."""

import asyncio
import logging
import math
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing
from queue import SimpleQueue
from threading import Thread
from typing import Any

import asyncmy
import pyarrow as pa
import pymysql
from asyncmy.cursors import SSCursor

from ractgraph.loading.extract.snapshots import Listed, Snapshot, fetched

log = logging.getLogger(__name__)

_TABLES = """SELECT table_schema, table_name, transactions = 'NO' FROM information_schema.tables t
    LEFT JOIN information_schema.engines e ON e.engine = t.engine
    WHERE table_schema = database() OR database() IS NULL
    AND table_schema NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys')"""
_COLUMNS = """SELECT column_name, column_type FROM information_schema.columns
    WHERE table_schema = %s AND table_name = %s"""
_FLOAT = re.compile(r"float(?!\()")  # whose text has six digits, and lacks the rest
_AS_NUMBER = re.compile(r"(?:bit|year)\b|[^']*zerofill$")


class MySQL(Snapshot):
    def begin(self) -> None:
        self.driver.set_character_set("utf8mb4")

    def tables(self) -> list[Listed]:
        rows = self.connection.exec_driver_sql(_TABLES)
        self._unversioned = {Listed(self, *name): is_so for *name, is_so in rows}
        self._types: dict[Listed, dict[str, str]] = {}
        return list(self._unversioned)

    def columns(self, table: Listed) -> list[str]:
        rows = self.connection.exec_driver_sql(_COLUMNS, (table.namespace, table.name))
        self._types[table] = {row[0]: row[1] for row in rows}
        return list(self._types[table])

    def hold(self, tables: list[Listed]) -> None:
        if names := ", ".join(table.name for table in tables if self._unversioned[table]):
            log.warning("The engine of %s keeps no snapshot: see that nobody writes to it.", names)
        is_mariadb = getattr(self.connection.dialect, "is_mariadb", False)
        self.connection.rollback()
        try:
            self._cursor: Any = self.stack.enter_context(closing(_FastCursor(self._login())))
        except (asyncmy.errors.MySQLError, RuntimeError):  # it knows fewer ways to log in
            log.info("Reading with the slower driver, since asyncmy can't log in.")
            self.driver.decoders, self.driver.use_unicode = {}, False
            self._cursor = self.driver.cursor(pymysql.cursors.SSCursor)
        for statement in (
            f"""SET NAMES utf8mb4, time_zone = '+00:00', sql_mode = '', net_write_timeout = 86400,
                wait_timeout = 86400, sql_select_limit = {2**64 - 1},
                lock_wait_timeout = {math.ceil(self.timeout)},
                {"max_statement_time" if is_mariadb else "max_execution_time"} = 0""",
            "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ",
            "START TRANSACTION READ ONLY, WITH CONSISTENT SNAPSHOT",
        ):
            self._cursor.execute(statement)

    def batches(self, table: Listed, columns: list[str]) -> Iterator[pa.Table]:
        types = [self._types[table][name] for name in columns] or [""]
        cells = [
            _quoted(name)
            + (" + 0e0" if _FLOAT.match(type_) else " + 0" * bool(_AS_NUMBER.match(type_)))
            for name, type_ in zip(columns, types, strict=False)
        ]
        source = f"{_quoted(table.namespace or '')}.{_quoted(table.name)}"
        self._cursor.execute(f"SELECT {', '.join(cells) or 'NULL'} FROM {source}")
        row = pa.struct([(str(i), pa.binary()) for i in range(len(types))])
        floats = [i for i, type_ in enumerate(types) if _FLOAT.match(type_)]

        def convert(rows: Sequence[Any]) -> pa.Table:
            batch = pa.Table.from_struct_array(pa.array(rows, row))
            for i in floats:  # 0.10000000149011612 is the FLOAT 0.1
                batch = batch.set_column(i, str(i), batch[i].cast(pa.float32()).cast(pa.string()))
            return batch

        return fetched(self._cursor.fetchmany, convert)

    def _login(self) -> dict[str, Any]:
        """As PyMySQL has made it out from the URL and from option files."""
        first = self.driver
        is_encrypted = first.ssl and first.server_capabilities & pymysql.constants.CLIENT.SSL
        return {
            **{name: getattr(first, name) for name in ("host", "port", "unix_socket", "password")},
            "user": first.user.decode() if isinstance(first.user, bytes) else first.user,
            "ssl": first.ctx if is_encrypted else None,
            "connect_timeout": math.ceil(self.timeout),
        }


class _FastCursor:
    """asyncmy's, in a thread of its own, since a notebook has a loop running in ours."""

    def __init__(self, login: dict[str, Any]) -> None:
        self._jobs: SimpleQueue[tuple[Future[Any], str, object] | None] = SimpleQueue()
        connected = Future[None]()
        Thread(target=asyncio.run, args=[self._serve(login, connected)], daemon=True).start()
        connected.result()

    def execute(self, statement: str) -> None:
        self._call("execute", statement)

    def fetchmany(self, size: int) -> Any:
        return self._call("fetchmany", size)

    def close(self) -> None:
        self._jobs.put(None)

    def _call(self, method: str, argument: object) -> Any:
        self._jobs.put((answer := Future[Any](), method, argument))
        return answer.result()

    async def _serve(self, login: dict[str, Any], answer: Future[Any]) -> None:
        try:
            with closing(await asyncmy.connect(**login, conv={}, use_unicode=False)) as connection:
                cursor = connection.cursor(SSCursor)
                answer.set_result(None)
                # Waiting here stops the loop, which would else receive a whole table ahead of us.
                while job := self._jobs.get():
                    answer, method, argument = job
                    answer.set_result(await getattr(cursor, method)(argument))
        except Exception as error:
            answer.set_exception(error)


def _quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"
