"""Throw-away PostgreSQL and MariaDB servers, on loopback and in a temporary folder.

Import `postgres_url` or `mariadb_url` into a test module. Each gives an empty database of its
own; a server starts on first need and stops when the process ends.
"""

import atexit
import getpass
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import pytest

_servers = ExitStack()
atexit.register(_servers.close)


@pytest.fixture
def postgres_url():
    return new_database(_running(postgres_server))


@pytest.fixture
def mariadb_url():
    return new_database(_running(mariadb_server))


def stop_servers():
    _servers.close()
    _running.cache_clear()


def execute(url, script):
    """Runs one or more statements, and returns the rows of the last."""
    with closing(_connect(url)) as connection, connection.cursor() as cursor:
        cursor.execute(script)
        while True:
            rows = list(cursor.fetchall()) if cursor.description else []
            if not cursor.nextset():
                return rows


def dump(url, *flags):
    """What the database's own tool, pg_dump or mariadb-dump, writes."""
    parts = urlsplit(url)
    if parts.scheme == "postgresql":
        return subprocess.check_output([_program("pg_dump"), *flags, url])
    login = [f"-h{parts.hostname}", f"-P{parts.port}", f"-u{parts.username}", f"-p{parts.password}"]
    program = _program("mariadb-dump")
    return subprocess.check_output([program, "--no-defaults", *login, *flags, parts.path[1:]])


def connect_to_new(server, options=""):
    """A connection to an empty database on `postgres_server` or `mariadb_server`."""
    return _connect(new_database(_running(server), options))


def new_database(server_url, options=""):
    name = f"test_{secrets.token_hex(4)}"
    execute(server_url, f"CREATE DATABASE {name} {options}")
    return f"{server_url.rpartition('/')[0]}/{name}"


@contextmanager
def postgres_server():
    initdb, postgres = _program("initdb"), _program("postgres")
    password, port = secrets.token_hex(12), _free_port()
    with _workplace() as (folder, process):
        (folder / "password").write_text(password)
        set_up = "-D data -U tester --pwfile password -A scram-sha-256 -E UTF8 --locale C --no-sync"
        subprocess.run([initdb, *set_up.split()], check=True, **process)
        serve = f"-D data -h 127.0.0.1 -p {port} -F -c unix_socket_directories="
        url = f"postgresql://tester:{password}@127.0.0.1:{port}/postgres"
        with _serving([postgres, *serve.split()], process, url, signal.SIGINT):
            yield url


@contextmanager
def mariadb_server():
    install, mariadbd = _program("mariadb-install-db"), _program("mariadbd")
    password, port = secrets.token_hex(12), _free_port()
    with _workplace() as (folder, process):
        user = process.get("user") or getpass.getuser()
        common = ["--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=8M"]
        subprocess.run([install, *common, "--skip-test-db"], check=True, **process)
        (folder / "init.sql").write_text(
            f"GRANT ALL ON *.* TO tester@'127.0.0.1' IDENTIFIED BY '{password}' WITH GRANT OPTION;"
        )
        serve = [
            *(f"--user={user}", f"--socket={folder}/socket", f"--init-file={folder}/init.sql"),
            *("--bind-address=127.0.0.1", f"--port={port}", "--skip-name-resolve"),
            *("--innodb-flush-log-at-trx-commit=0", "--character-set-server=utf8mb4"),
        ]
        url = f"mysql://tester:{password}@127.0.0.1:{port}/mysql"
        with _serving([mariadbd, *common, *serve], process, url, signal.SIGTERM):
            yield url


@cache
def _running(server):
    return _servers.enter_context(server())


def _connect(url):
    if url.startswith("postgresql"):
        import psycopg

        return psycopg.connect(url, autocommit=True)
    import pymysql

    parts = urlsplit(url)
    return pymysql.connect(
        host=parts.hostname,
        port=parts.port,
        user=parts.username,
        password=parts.password,
        database=parts.path[1:],
        autocommit=True,
        ssl_disabled=True,  # or it reads all certificates, each time
        client_flag=pymysql.constants.CLIENT.MULTI_STATEMENTS,
    )


def _program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    path = os.pathsep.join([*map(str, debian), os.environ["PATH"], "/usr/sbin"])
    if found := shutil.which(name, path=path):
        return found
    give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    return give_up(f"needs {name}: install postgresql and mariadb-server")


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def _workplace():
    """A folder, and how to run a process in it: the servers refuse to run as root."""
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w") as log:
        process = {"cwd": folder, "stdout": log, "stderr": log, "stdin": subprocess.DEVNULL}
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
            process["user"] = "nobody"
        yield Path(folder), process


@contextmanager
def _serving(command, process, url, stop):
    with subprocess.Popen(command, **process) as server:
        try:
            deadline = time.monotonic() + 90
            while not _answers(url):
                log = Path(process["cwd"], "log")
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            yield
        finally:
            server.send_signal(stop)


def _answers(url):
    try:
        return bool(execute(url, "SELECT 1"))
    except Exception:
        return False
