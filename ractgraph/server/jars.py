"""Fetches the jars that jars.txt lists. None reaches the class path with a wrong sum."""

import hashlib
import logging
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from ractgraph.errors import RactgraphError
from ractgraph.plumbing.progress import track
from ractgraph.settings import Settings

log = logging.getLogger(__name__)

_LISTING = Path(__file__).with_name("jars.txt")
_ATTEMPTS = 3
_THREADS = 8


class Jar(NamedTuple):
    sha256: str
    group: str
    artifact: str
    version: str
    classifier: str = ""

    @property
    def filename(self) -> str:
        return "-".join(filter(None, [self.artifact, self.version, self.classifier])) + ".jar"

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
        pool = ThreadPoolExecutor(_THREADS)
        try:
            downloads = [pool.submit(_download, jar, folder, mirror) for jar in missing]
            for download in track(as_completed(downloads), "Fetching Neo4j", len(missing)):
                download.result()
        finally:
            pool.shutdown(cancel_futures=True)
            shutil.rmtree(folder / "partial", ignore_errors=True)


def _download(jar: Jar, folder: Path, mirror: str | None) -> None:
    from jgo.maven import MavenContext

    # jgo writes in place and trusts what it finds, so it works in a folder of its own.
    maven = MavenContext(
        repo_cache=folder / "partial",
        local_repos=[],
        remote_repos={"mirror": mirror.rstrip("/")} if mirror else None,
        timeout=15,
    )
    release = maven.project(jar.group, jar.artifact).at_version(jar.version)
    artifact = release.artifact(classifier=jar.classifier)
    for _ in range(_ATTEMPTS):
        artifact.cached_path.unlink(missing_ok=True)
        try:
            path = artifact.resolve()
        except (RuntimeError, IndexError):
            cause = "the repository did not hand it over"
        except (OSError, ValueError) as error:
            # Only the disk's errors have a number. The network's quote the mirror's password.
            if getattr(error, "errno", None):
                raise
            cause = f"the connection failed ({type(error).__name__})"
        else:
            if jar.is_at(path):
                path.replace(folder / jar.filename)
                return
            cause = "it arrived with a wrong SHA-256 sum"
    remedy = "Check" if mirror else "Check the network, or name a Maven repository in"
    raise RactgraphError(
        f"Could not fetch Neo4j's {jar.filename}: {cause}. {remedy} RACTGRAPH_MAVEN_MIRROR, "
        "or set NEO4J_URI to use a Neo4j of your own."
    )
