"""Writing a file whole or not at all."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias
from uuid import uuid4

from ractgraph.errors import RactgraphError

Out: TypeAlias = str | Path | None  # None: standard output


@contextmanager
def writing(out: Out) -> Iterator[BinaryIO]:
    """The file takes the old one's place only once it is complete."""
    if out is None:
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    path = Path(out).expanduser()
    try:
        if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
            with path.open("wb") as file:
                yield file
        else:
            with _replacing(path.resolve()) as file:
                yield file
    except OSError as error:
        raise RactgraphError(
            f"Can't write {out}: {error.strerror or error}. Name another place with --out."
        ) from None


def write_text(out: Out, pieces: Iterable[str]) -> None:
    with writing(out) as file:
        file.writelines(piece.encode() for piece in pieces)


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".ractgraph-{uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
