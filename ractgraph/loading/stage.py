"""The private DuckDB database in which rows are transformed and checked."""

import errno
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import duckdb
from filelock import FileLock

from ractgraph.errors import RactgraphError
from ractgraph.settings import Settings

_MEMORY_MB = 224  # for DuckDB, which spills the rest
_MOST_THREADS = 2  # each needs some 100 MB
# The pipe ends when its other end is closed, which the system does for a process that is killed.
_WATCHER = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], ignore_errors=True)"


class Stage:
    """It reaches no network, and no file outside `folder`. Its time zone is UTC."""

    def __init__(self, db: duckdb.DuckDBPyConnection, folder: Path) -> None:
        self.db, self.folder = db, folder
        self._names = 0

    def name(self, stem: str) -> str:
        """For a new table, such as `held_7`. It needs no quotes."""
        self._names += 1
        return f"{stem}_{self._names}"

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self.db.execute(sql).fetchall()

    def count(self, relation: str) -> int:
        return int(self.rows(f"SELECT count(*) FROM {relation}")[0][0])

    def types(self, relation: str) -> dict[str, str]:
        """DuckDB's type of each column."""
        return {name: type_ for name, type_, *_ in self.rows(f"DESCRIBE SELECT * FROM {relation}")}


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


@contextmanager
def staging(settings: Settings) -> Iterator[Stage]:
    """An empty stage. Nothing of it is left afterwards, even if the process is killed."""
    root = settings.home / "stages"
    no_room = f"Free some space there, or set RACTGRAPH_HOME to another place than {settings.home}."
    with ExitStack() as stack:
        try:
            folder = stack.enter_context(_private_folder(root))
        except OSError as error:
            raise RactgraphError(
                f"Can't stage rows in {root}: {error.strerror}. {no_room}"
            ) from None
        try:
            yield Stage(stack.enter_context(_sealed(folder)), folder)
        except (duckdb.OutOfMemoryException, duckdb.IOException, OSError, MemoryError) as error:
            if _is_full_disk(error):
                raise RactgraphError(f"The disk is too full to stage the rows. {no_room}") from None
            if isinstance(error, duckdb.IOException | OSError):
                raise
            raise RactgraphError(
                f"A step needs more memory than is free, or than the stage's {_MEMORY_MB} MB. "
                "Leave out columns with huge values, or simplify the expressions."
            ) from None


def _is_full_disk(error: Exception) -> bool:
    signs = (*map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)), "failed to offload")
    return any(sign in str(error) for sign in signs)


def _sealed(folder: Path) -> duckdb.DuckDBPyConnection:
    """In memory, so there is no log to write and nothing to compress until it has to spill."""
    db = duckdb.connect(
        config={
            "temp_directory": str(folder / "spill"),
            "memory_limit": f"{_MEMORY_MB}MB",
            "threads": min(os.cpu_count() or 1, _MOST_THREADS),
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "allow_persistent_secrets": False,
            "python_enable_replacements": False,
        }
    )
    db.execute(f"""
        SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian';
        SET enable_progress_bar = false; SET allowed_directories = [{literal(str(folder))}];
        SET enable_external_access = false; SET lock_configuration = true""")
    return db


@contextmanager
def _private_folder(root: Path) -> Iterator[Path]:
    root.mkdir(0o700, parents=True, exist_ok=True)
    with ExitStack() as stack:
        with FileLock(root / "sweep.lock"):  # or a folder could be swept before it is locked
            for left in filter(Path.is_dir, root.iterdir()):
                with suppress(OSError):  # a Timeout is one: its owner lives
                    with FileLock(left / "owner.lock", timeout=0):
                        pass
                    shutil.rmtree(left)
            folder = Path(mkdtemp(dir=root))  # with the mode 0700
            watcher = subprocess.Popen(
                [sys.executable, "-I", "-S", "-c", _WATCHER, folder],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # so that it outlives a signal to our whole group
            )
            stack.enter_context(watcher)
            stack.callback(watcher.kill)  # a forked child may hold the pipe open
            stack.callback(shutil.rmtree, folder, ignore_errors=True)
            stack.enter_context(FileLock(folder / "owner.lock"))
        yield folder
