"""Puts SQL files in the order in which a migration tool would run them."""

import logging
import os
import re
from collections.abc import Sequence
from pathlib import Path

log = logging.getLogger(__name__)

_FLYWAY = re.compile(r"[VvB](\d+(?:[._]\d+)*)__")
_NUMBERED = re.compile(r"(?i)(?:[a-z]+[-_.]?)??(\d+(?:[._-]\d+(?![a-z]))*)")
_LEADING_NUMBER = re.compile(r"[Vv]?\d")
_UNDO = re.compile(r"U\d+(?:[._]\d+)*__|(?i:(?:.*\.)?(?:down|undo|rollback|revert)\.)")
_UNDO_ENDING = re.compile(r"(?i)(.+?)[-_]+(?:down|undo|rollback|revert)\.")
_UNDO_FOLDERS = {"down", "downs", "undo", "rollback", "rollbacks", "revert", "verify"}
_TEARDOWN = re.compile(r"(?i)(?<![a-z])(?:drop|uninstall|teardown|destroy|clean(?:up)?)(?![a-z])")


def in_running_order(paths: Sequence[Path]) -> list[tuple[Path, bool]]:
    """The files to read, each with whether it is a numbered migration."""
    if len(paths) < 2:
        return [(path, False) for path in paths]
    whole = {path: Path(os.path.abspath(path)) for path in paths}  # noqa: PTH100 (links keep names)
    root = os.path.commonpath([path.parent for path in whole.values()])
    parts = {path: whole[path].relative_to(root).parts for path in whole}
    stems = {re.sub(r"(?i)(?:[-_]+(?:up|do))?\.sql.*", "", path.name) for path in parts}
    forward = [path for path in parts if not _undoes(parts[path], stems)]
    if len(forward) < len(parts):
        log.info("Left out %d files that undo migrations", len(parts) - len(forward))
    numbered = {path for path in forward if _is_numbered(parts[path])}
    if list(paths) in (sorted(paths), sorted(paths, key=str)):
        # Nobody chose this order, so a script that clears the database must not come last.
        forward.sort(key=lambda path: _rank(path, path in numbered))
        forward = _sort_among_themselves(forward, _series(forward, numbered), parts)
    forward = _sort_among_themselves(forward, numbered, parts)
    return [(path, path in numbered) for path in forward]


def _undoes(parts: tuple[str, ...], stems: set[str]) -> bool:
    if _UNDO.match(parts[-1]) or _UNDO_FOLDERS.intersection(map(str.lower, parts[:-1])):
        return True
    # 007_add_drop_down.sql undoes nothing, unless 007_add_drop.sql stands beside it.
    ending = _UNDO_ENDING.match(parts[-1])
    return bool(ending and ending[1] in stems)


def _is_numbered(parts: tuple[str, ...]) -> bool:
    return bool(_FLYWAY.match(parts[-1])) or any(map(_LEADING_NUMBER.match, parts))


def _rank(path: Path, numbered: bool) -> int:
    if path.name.startswith("R__"):  # Flyway runs its repeatable migrations last
        return 1
    return -1 if not numbered and _TEARDOWN.search(path.name) else 0


def _series(paths: list[Path], numbered: set[Path]) -> set[Path]:
    """Files such as changelog-2.sql and changelog-10.sql."""
    return {path for path in paths if path not in numbered and _NUMBERED.match(path.name)}


def _sort_among_themselves(
    paths: list[Path], chosen: set[Path], parts: dict[Path, tuple[str, ...]]
) -> list[Path]:
    ordered = iter(sorted((p for p in paths if p in chosen), key=lambda p: _version(parts[p])))
    return [next(ordered) if path in chosen else path for path in paths]


def _version(parts: tuple[str, ...]) -> list[tuple[str, list[int]]]:
    if _FLYWAY.match(parts[-1]):  # its versions count across folders
        parts = ("V" + parts[-1][1:],)
    key = []
    for part in parts:
        found = _NUMBERED.match(part)
        numbers = [int(number) for number in re.findall(r"\d+", found[1])] if found else []
        key.append(((part[: found.start(1)] if found else part).lower(), numbers))
    return key
