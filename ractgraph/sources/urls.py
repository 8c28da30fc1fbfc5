"""Database URLs as text: their names, and their secrets kept out of everything we say or store."""

import re
from pathlib import Path
from urllib.parse import parse_qsl, quote_plus, unquote, urlencode

# A password may hold an unescaped @, / or ?, so it runs to the last @ before the query's values.
_URL = re.compile(
    r"(?is)(?:jdbc:)?(?P<scheme>[a-z][\w+.-]+)://"
    r"(?:(?P<user>[^:?]*?)(?::(?!\d+(?:/[^@?]*)?\?\w+=)(?P<password>.*?))?"
    r"@(?=[^@?]*(?:\?\w+=.*|\?)?$))?"
    r"(?P<host>[^/?;]*)(?P<path>[^?;]*)(?:[?;](?P<query>.*))?"
)
_FILE_SCHEMES = ("sqlite", "duckdb")
_PORTS = {"postgresql": "5432", "mysql": "3306", "mssql": "1433", "oracle": "1521"}
# Only these say which database is meant. Any other parameter may be a credential.
_LOCATING = {
    "host",
    "port",
    "dbname",
    "database",
    "schema",
    "service",
    "service_name",
    "unix_socket",
}


def is_url(source: object) -> bool:
    return isinstance(source, str) and bool(_URL.fullmatch(source))


def parts(url: str) -> dict[str, str]:
    found = _URL.fullmatch(url)
    assert found
    return found.groupdict("")


def file_of(url: str) -> Path | None:
    """The file that a SQLite or DuckDB URL names."""
    if parts(url)["scheme"].lower().startswith(_FILE_SCHEMES):
        path = url.partition("://")[2].partition("?")[0]
        return Path(unquote(path).removeprefix("/").removeprefix("file:"))
    return None


def without_secrets(url: str) -> str:
    """The same for any user, driver and password that reach the same database."""
    if path := file_of(url):
        return str(path.resolve())
    found = parts(url)
    scheme = found["scheme"].lower().partition("+")[0]
    query = urlencode(sorted((k, v) for k, v in _query(url) if k.lower() in _LOCATING), safe="/")
    scheme = "postgresql" if scheme == "postgres" else scheme
    return f"{scheme}://{found['host']}{found['path']}" + (f"?{query}" if query else "")


def database_identity(url: str) -> str:
    """The same for the usual spellings of one database: `Localhost:5432/a` and `127.0.0.1/a`."""
    found, query = parts(without_secrets(url)), dict(_query(without_secrets(url)))
    scheme = found["scheme"].replace("mariadb", "mysql")
    host, port = re.findall(r"(?s)^(.*?)(?::(\d*))?$", found["host"].lower())[0]
    host, port = query.pop("host", host), query.pop("port", port) or _PORTS.get(scheme, "")
    host = "localhost" if host in ("", "127.0.0.1", "[::1]") else host
    name = query.pop("dbname", query.pop("database", unquote(found["path"]).strip("/")))
    return f"{scheme}://{host}:{port}/{name}?{urlencode(query)}"


def database_name(url: str) -> str:
    if path := file_of(url):
        return path.stem
    found, query = parts(url), dict(_query(url))
    named = unquote(found["path"].rstrip("/").rpartition("/")[2])
    return (
        named or query.get("dbname") or query.get("database") or found["scheme"].partition("+")[0]
    )


def scrub(message: str, url: str) -> str:
    """A driver's message, less any secret of the URL that it repeats."""
    password = parts(url)["password"] or parts(url)["user"].partition("/")[2]  # or Oracle's way
    hidden = [v for k, v in _query(url) if re.search("(?i)pass|pwd|secret|token|key|cred|conn", k)]
    for secret in filter(None, (password, unquote(password), *hidden, *map(quote_plus, hidden))):
        message = message.replace(secret, "***")
    return message


def _query(url: str) -> list[tuple[str, str]]:
    return parse_qsl(parts(url)["query"].replace(";", "&"))
