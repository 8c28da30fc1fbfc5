"""Downloads from a Maven repository, over a few connections that stay open."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from hashlib import sha256
from http import HTTPStatus
from pathlib import Path

import requests
from jgo.constants import MAVEN_CENTRAL_URL
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from ractgraph.errors import RactgraphError
from ractgraph.plumbing.progress import track

_ATTEMPTS = 3
_CONNECTIONS = 8
_TIMEOUT_SECONDS = 15
_WHEN_RATE_LIMITED = Retry(
    connect=0, read=0, status=3, status_forcelist=[HTTPStatus.TOO_MANY_REQUESTS], backoff_factor=2
)


def download(sums: Mapping[str, str], folder: Path, mirror: str | None) -> None:
    """`sums` has the SHA-256 sum of each path in the repository. Only a right file is saved."""
    # jgo's own downloads open two connections a file, which takes several times as long.
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=_WHEN_RATE_LIMITED))
        pool = ThreadPoolExecutor(_CONNECTIONS)
        try:
            started = [pool.submit(_save, session, *item, folder, mirror) for item in sums.items()]
            for finished in track(as_completed(started), "Fetching Neo4j", len(started)):
                finished.result()
        finally:
            pool.shutdown(cancel_futures=True)


def _save(
    session: requests.Session, path: str, expected: str, folder: Path, mirror: str | None
) -> None:
    url, file = f"{(mirror or MAVEN_CENTRAL_URL).rstrip('/')}/{path}", folder / Path(path).name
    for _ in range(_ATTEMPTS):
        try:
            response = session.get(url, timeout=_TIMEOUT_SECONDS)
        except (requests.RequestException, ValueError) as error:  # these quote a mirror's password
            cause = f"the connection failed ({type(error).__name__})"
            continue
        if not response.ok:
            cause = "the repository did not hand it over"
        elif sha256(response.content).hexdigest() != expected:
            cause = "it arrived with a wrong SHA-256 sum"
        else:
            file.write_bytes(response.content)
            return
    remedy = "Check" if mirror else "Check the network, or name a Maven repository in"
    raise RactgraphError(
        f"Could not fetch Neo4j's {file.name}: {cause}. {remedy} RACTGRAPH_MAVEN_MIRROR, "
        "or set NEO4J_URI to use a Neo4j of your own."
    )
