"""Fetches the jars that jars.txt lists. None reaches the class path with a wrong sum."""

import hashlib
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from ractgraph.settings import Settings

log = logging.getLogger(__name__)

_LISTING = Path(__file__).with_name("jars.txt")


class Jar(NamedTuple):
    sha256: str
    group: str
    artifact: str
    version: str
    classifier: str = ""

    @property
    def filename(self) -> str:
        return "-".join(filter(None, [self.artifact, self.version, self.classifier])) + ".jar"

    @property
    def path_in_repository(self) -> str:
        return "/".join([*self.group.split("."), self.artifact, self.version, self.filename])

    def is_at(self, path: Path) -> bool:
        return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256


def listed_jars() -> list[Jar]:
    lines = map(str.split, _LISTING.read_text(encoding="utf-8").splitlines())
    return [Jar(sha256, *coordinate.split(":")) for coordinate, sha256 in lines]


def library(settings: Settings) -> Path:
    """The folder of checked jars. Each listing has its own, so releases can share a cache."""
    jars = listed_jars()
    listing = hashlib.sha256("".join(jar.sha256 for jar in jars).encode()).hexdigest()
    folder = settings.cache / "neo4j" / listing[:12]
    fetch(jars, folder, settings.maven_mirror)
    return folder


def fetch(jars: Sequence[Jar], folder: Path, mirror: str | None) -> None:
    """Leave exactly these jars in the folder, downloading the missing and the damaged."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "fetch.lock"):
        names = {jar.filename for jar in jars}
        for path in folder.glob("*.jar"):
            if path.name not in names:
                path.unlink()
        missing = [jar for jar in jars if not jar.is_at(folder / jar.filename)]
        if not missing:
            return
        log.info("Fetching Neo4j (%d of %d files) into %s", len(missing), len(jars), folder)
        from ractgraph.server.maven import download  # its libraries are slow to import

        download({jar.path_in_repository: jar.sha256 for jar in missing}, folder, mirror)
