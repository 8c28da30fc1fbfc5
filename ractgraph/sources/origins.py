"""Where a schema was read from, and whether two readings are of the same thing."""

import os
from collections.abc import Iterable
from pathlib import Path

from ractgraph.sources.locate import Source, local_path
from ractgraph.sources.urls import database_identity, is_url, without_secrets

_FRAMES = "data frames"
_SEPARATOR = "; "

Place = Path | str


def origin_of(sources: Iterable[Source]) -> str:
    """Absolute paths and URLs without their login, in an order of their own."""
    return _SEPARATOR.join(sorted(set(map(_origin, sources))))


def sources_of(origin: str) -> list[str]:
    """To read it again. Data frames are gone, and give nothing."""
    parts = origin.split(_SEPARATOR)
    return [] if _FRAMES in parts else list(filter(None, parts))


def continues(old: str, new: str) -> bool:
    """Whether `new` still reads all that `old` did, however it is spelled. It may read more."""
    places = _places(new)
    known = set(places)
    return all(
        place in known or any(_is_same(place, other) for other in places) for place in _places(old)
    )


def draws_on(origin: str, path: str) -> bool:
    """Whether one of an origin's sources is this path, or lies in it."""
    whole = local_path(path).resolve()
    return any(isinstance(p, Path) and p.is_relative_to(whole) for p in _places(origin))


def _origin(source: Source) -> str:
    if not isinstance(source, str | os.PathLike):
        return _FRAMES
    return without_secrets(str(source)) if is_url(source) else str(local_path(source).resolve())


def _places(origin: str) -> list[Place]:
    return [_place(part) for part in origin.split(_SEPARATOR) if part]


def _place(part: str) -> Place:
    if is_url(part):
        return database_identity(part)
    if not Path(part).is_absolute():
        return part
    path = Path(os.path.realpath(part))  # again: a project that has moved may have left a link
    return path.parents[1] if path.parts[-2:] == ("target", "manifest.json") else path


def _is_same(a: Place, b: Place) -> bool:
    """A folder and a file in it are one source, as are two spellings where case doesn't count."""
    if not (isinstance(a, Path) and isinstance(b, Path)):
        return False
    try:
        return (a.parent == b and a.is_file()) or (b.parent == a and b.is_file()) or a.samefile(b)
    except OSError:
        return False
