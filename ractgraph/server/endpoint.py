"""Where a Neo4j answers, and how to log in."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from ractgraph.errors import RactgraphError
from ractgraph.settings import Settings

# The login ends at the last @: people paste passwords with @, / or # without escaping them.
_URI = re.compile(
    r"(?:(?P<scheme>[\w+]+)://)?(?:(?P<user>[^:]*)(?::(?P<password>.*))?@)?(?P<rest>.*)", re.DOTALL
)
_SCHEME = re.compile(r"(bolt|neo4j)(\+s|\+ssc)?")


@dataclass(frozen=True)
class Endpoint:
    uri: str
    username: str
    password: str = field(repr=False)
    database: str
    browser_url: str


def named_endpoint(settings: Settings) -> Endpoint:
    """The server in NEO4J_URI. A login inside the URI is moved out, so the URI is safe to print."""
    parts = _URI.fullmatch((settings.neo4j_uri or "").strip())
    assert parts
    scheme = (parts["scheme"] or "bolt").lower()
    uri = f"{scheme}://{parts['rest']}"
    try:
        address = urlsplit(uri)
        valid = bool(_SCHEME.fullmatch(scheme) and address.hostname and address.port != 0)
    except ValueError:
        valid = False
    if not valid:
        raise RactgraphError(
            "NEO4J_URI is not the address of a Neo4j. Write it as bolt://HOST:7687 or "
            "neo4j+s://HOST, or unset it to use the local server."
        )
    host = f"[{address.hostname}]" if address.netloc.startswith("[") else address.hostname
    return Endpoint(
        uri=uri,
        username=unquote(parts["user"] or "") or settings.neo4j_username,
        password=settings.neo4j_password.get_secret_value() or unquote(parts["password"] or ""),
        database=settings.neo4j_database,
        browser_url=settings.neo4j_browser_url or f"http://{host}:7474/browser/",
    )
