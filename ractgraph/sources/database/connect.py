"""An engine that can't write and doesn't wait for ever."""

import math
import sqlite3
import time
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, NoSuchModuleError

from ractgraph.errors import RactgraphError
from ractgraph.sources.urls import parts

_DRIVERS = {
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
    "mysql": "mysql+pymysql",
    "mariadb": "mysql+pymysql",
    "mssql": "mssql+pymssql",
    "sqlserver": "mssql+pymssql",
    "oracle": "oracle+oracledb",
}
# By the missing module or dialect, where the package has another name.
_PACKAGES = {
    "psycopg": "'psycopg[binary]'",
    "psycopg2": "psycopg2-binary",
    "MySQLdb": "mysqlclient",
    "mysql": "mysql-connector-python",
    "snowflake": "snowflake-sqlalchemy",
    "bigquery": "sqlalchemy-bigquery",
    "redshift": "sqlalchemy-redshift",
    "databricks": "databricks-sqlalchemy",
    "clickhouse": "clickhouse-sqlalchemy",
    "cockroachdb": "sqlalchemy-cockroachdb",
    "trino": "'trino[sqlalchemy]'",
}


def make_engine(source: str | Path, timeout: float, long_reads: bool = False) -> Engine:
    """With `long_reads`, the timeout is for connecting and for locks, and no query has one."""
    if isinstance(source, Path):
        return _sqlite(source, timeout, long_reads)
    scheme = parts(source)["scheme"].lower()
    try:
        url = _url(source)
        seconds = math.ceil(timeout)
        waits = {
            "psycopg": {"connect_timeout": seconds},
            "psycopg2": {"connect_timeout": seconds},
            "pymysql": {"connect_timeout": seconds, "read_timeout": seconds + 2},
            "pymssql": {"login_timeout": seconds, "timeout": 0 if long_reads else seconds},
            "oracledb": {"tcp_connect_timeout": seconds},
        }
        arguments = waits.get(url.drivername.partition("+")[2], {})
        if long_reads:
            arguments.pop("read_timeout", None)
        engine = create_engine(url, poolclass=NullPool, connect_args=arguments)
    except NoSuchModuleError:
        package = _PACKAGES.get(scheme.partition("+")[0])
        missing = f"No database driver is installed for {scheme}://."
        if package:
            raise RactgraphError(missing, f"pip install {package}") from None
        raise RactgraphError(f"{missing} Check it, or download the file.") from None
    except ImportError as error:
        module = (error.name or scheme.rpartition("+")[2]).partition(".")[0]
        raise RactgraphError(
            f"{scheme}:// needs a driver.", f"pip install {_PACKAGES.get(module, module)}"
        ) from None
    except (ArgumentError, ValueError):
        raise RactgraphError(
            f"The URL isn't of the form {scheme}://user:password@host:port/database."
        ) from None

    @event.listens_for(engine, "do_connect")
    def connect(dialect: Any, _: object, positional: Any, named: Any) -> Any:
        try:
            return dialect.connect(*positional, **named)
        except (TypeError, UnicodeError) as error:  # an unknown parameter; a malformed host
            raise ArgumentError(str(error)) from None

    @event.listens_for(engine, "begin")
    def guard(connection: Connection) -> None:
        for statement in _guards(engine.dialect, timeout, long_reads):
            connection.exec_driver_sql(statement)

    return engine


def _url(source: str) -> URL:
    """Forgives a password that isn't escaped, which would otherwise end up in the host's name."""
    found = parts(source)
    scheme = found["scheme"].lower()
    login = ":".join(quote(unquote(found[p]), safe="") for p in ("user", "password") if found[p])
    login = f":{login}" if found["password"] and not found["user"] else login
    place = found["host"] + found["path"] + (f"?{found['query']}" if found["query"] else "")
    return make_url(f"{_DRIVERS.get(scheme, scheme)}://{login and login + '@'}{place}")


def _guards(dialect: Any, timeout: float, long_reads: bool) -> list[str]:
    milliseconds = 0 if long_reads else max(round(timeout * 1000), 1)
    if dialect.name == "postgresql":  # for the transaction only: a pooler shares its sessions
        return ["SET TRANSACTION READ ONLY", f"SET LOCAL statement_timeout = {milliseconds}"]
    if dialect.name in ("mysql", "mariadb"):
        limit = "max_statement_time" if dialect.is_mariadb else "max_execution_time"
        value = milliseconds / 1000 if dialect.is_mariadb else milliseconds
        return [
            f"SET SESSION {limit} = {value}, lock_wait_timeout = {math.ceil(timeout)}",
            "START TRANSACTION READ ONLY",
        ]
    return ["SET TRANSACTION READ ONLY"] if dialect.name == "oracle" else []


def _sqlite(path: Path, timeout: float, long_reads: bool) -> Engine:
    started = time.monotonic()

    def connect() -> sqlite3.Connection:
        database = sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", timeout, uri=True)
        database.text_factory = lambda data: data.decode(errors="replace")
        if not long_reads:
            database.set_progress_handler(lambda: time.monotonic() - started > timeout, 100_000)
        return database

    engine = create_engine("sqlite://", creator=connect, poolclass=NullPool)

    @event.listens_for(engine, "before_cursor_execute")
    def restart_clock(*_: object) -> None:
        nonlocal started
        started = time.monotonic()

    return engine
