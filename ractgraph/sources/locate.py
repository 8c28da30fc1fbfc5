"""What a source is, which files it stands for, and what it is called."""

import logging
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from ractgraph.errors import RactgraphError, did_you_mean
from ractgraph.sources.formats import DBT, FORMATS, GRID, JSON, SQL, Format
from ractgraph.sources.text import open_text, reading
from ractgraph.sources.urls import database_name, is_url

log = logging.getLogger(__name__)

MAX_FILES = 100_000
MAX_FILE_BYTES = 50 * 10**9


class Frame(Protocol):
    """A pandas or Polars data frame."""

    @property
    def dtypes(self) -> Any: ...


Source: TypeAlias = str | os.PathLike[str] | Frame | Mapping[str, Frame]

_LOGIN = re.compile(r"(?i)(?:password|pwd) ?=|[:/].*@")
_PAPERWORK = re.compile(r"(?i)readme|licen[cs]e|copying|notice|change(?:log|s)\b|requirements")
# Files that Spark, Hive and their kin cut one table into.
_PART = re.compile(r"(?i)part[-_.]?\d|data_\d+(?:_\d+)*$|\d{4,6}_\d+(?:$|_part)|[0-9a-f]{32}")


@dataclass(frozen=True)
class File:
    path: Path
    format: Format
    table: str  # its name as a table of data; the parts of one table share it
    folder: str | None = None  # where it lies below the folder that was given
    is_part: bool = False


def stem(path: Path) -> str:
    return _unzipped(path).stem


def default_name(source: Source) -> str:
    """A file's stem, a folder's name or a database's name."""
    if not isinstance(source, str | os.PathLike):
        return "frames" if isinstance(source, Mapping) else "frame"
    if is_url(source):
        return database_name(str(source))
    path = local_path(source).resolve()
    if path.name == "manifest.json":
        return (path.parent.parent if path.parent.name == "target" else path.parent).name
    return path.name if path.is_dir() else stem(path)


def find_files(source: str | os.PathLike[str], encoding: str | None) -> list[File]:
    path = local_path(source)
    # A mistyped URL must not be shown.
    if not os.fspath(source) or (_LOGIN.search(str(path)) and not os.path.lexists(path)):
        raise RactgraphError(
            "A source is neither a file nor a URL such as postgresql://user@host/database."
        )
    with reading(path):
        if path.is_dir():
            return _in_folder(path)
        if not path.exists():
            beside = [p.name for p in path.parent.iterdir()] if path.parent.is_dir() else []
            remedy = did_you_mean(path.name, beside) or " Check the path."
            raise RactgraphError(f"There is no file or folder {path}.{remedy}")
        if not path.is_file():
            raise RactgraphError(f"{path} is a pipe or a device. Save its content as a file.")
        kind = _by_name_or_mark(path) or _by_content(path, encoding)
        return [_checked(File(path, kind, stem(path)))]


def local_path(source: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(source))  # noqa: PTH111 - it never raises


def _unzipped(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _checked(file: File) -> File:
    if file.format in (GRID, JSON) and file.path.stat().st_size > MAX_FILE_BYTES:
        raise RactgraphError(
            f"{file.path} is over the limit of {MAX_FILE_BYTES // 10**9} GB. Pass a part of it."
        )
    return file


def _by_name_or_mark(path: Path) -> Format | None:
    suffix = _unzipped(path).suffix.lower()
    if named := next((known for known in FORMATS if suffix in known.suffixes), None):
        return named
    with path.open("rb") as file:
        start = file.read(16)
    return next((known for known in FORMATS if known.has_mark(start)), None)


def _by_content(path: Path, encoding: str | None) -> Format:
    with open_text(path, encoding) as text:
        head = text.read(1 << 20).lstrip()
    suffix = _unzipped(path).suffix.lower()
    for known in FORMATS:
        if known.has_text(head) or suffix in known.last_resort:
            return known
    titles = ", ".join(known.title for known in FORMATS)
    raise RactgraphError(f"{path} is of no known kind. Give {titles} or a database URL.")


def _in_folder(folder: Path) -> list[File]:
    if (folder / "dbt_project.yml").exists():
        if not (manifest := folder / "target" / "manifest.json").exists():
            raise RactgraphError(
                f"{folder} is a dbt project with no manifest.", "dbt docs generate"
            )
        return [File(manifest, DBT, folder.name)]
    paths = _walk(folder)
    if manifests := [p for p in paths if p.name == "manifest.json" and _is_manifest(p)]:
        return [File(manifests[0], DBT, folder.name)]
    kinds = {path: _by_name_or_mark(path) for path in paths}
    chosen: dict[Path, Format]
    if SQL in kinds.values():
        chosen = {path: kind for path, kind in kinds.items() if kind is SQL}
    else:
        chosen = {path: kind for path, kind in kinds.items() if kind} or {
            path: _by_content(path, None)
            for path in paths
            if _unzipped(path).suffix.lower() in (".txt", ".json")
            and not _PAPERWORK.match(path.name)
        }
    if not chosen:
        raise RactgraphError(f"{folder} holds no SQL files, data files or dictionaries.")
    if passed := [p for p in paths if p not in chosen and _may_matter(p, kinds[p], chosen)]:
        log.info("Passed over %d files such as %s. Name any to be read.", len(passed), passed[0])
    return [_checked(File(path, kind, *_place(path, folder))) for path, kind in chosen.items()]


def _may_matter(path: Path, kind: Format | None, chosen: Mapping[Path, Format]) -> bool:
    beside_data = next(iter(chosen.values())) is not SQL and not _PAPERWORK.match(path.name)
    return bool(kind) or (beside_data and path.suffix.lower() in (".txt", ".json"))


def _is_manifest(path: Path) -> bool:
    return _by_content(path, None) is DBT


def _walk(folder: Path) -> list[Path]:
    paths: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [
            n for n in folders if not n.startswith((".", "__", "_delta_log", "node_modules"))
        ]
        found = (Path(parent, name) for name in names if not name.startswith((".", "~$")))
        paths += filter(Path.is_file, found)
        if len(paths) > MAX_FILES:
            raise RactgraphError(f"{folder} holds over {MAX_FILES:,} files. Name a smaller folder.")
    return sorted(paths)


def _place(path: Path, root: Path) -> tuple[str, str | None, bool]:
    """A data file's table and namespace. A table's parts are named after their folder."""
    *folders, _ = path.relative_to(root).parts
    plain = [name for name in folders if "=" not in name]
    table = stem(path)
    if is_part := plain != folders or bool(_PART.match(table)):
        table = stem(Path(plain.pop() if plain else root.resolve().name))
    return table, "/".join(plain) or None, is_part
