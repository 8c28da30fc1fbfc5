"""Neo4j Browser: links that open it ready to run a query, and the look of its pictures."""

import json
from urllib.parse import quote, urlencode, urlsplit

from ractgraph.server.endpoint import Endpoint


def browser_link(endpoint: Endpoint, query: str) -> str:
    """Fills in the login form, all but the password, and puts the query in the editor."""
    bolt = urlsplit(endpoint.uri)
    fields = {
        "dbms": f"{bolt.scheme}://{endpoint.username}@{bolt.netloc}",
        "db": endpoint.database,
        "cmd": "edit",
        # Browser cuts a query at & or #, however the link encodes them. Cypher reads these alike.
        "arg": query.replace("&", r"\u0026").replace("#", r"\u0023"),
    }
    page = urlsplit(endpoint.browser_url)
    path = page.path if page.path.strip("/") else "/browser/"
    return page._replace(path=path, query=urlencode(fields, quote_via=quote)).geturl()


def page_policy(bolt_port: int) -> str:
    """A content security policy: with telemetry off, Browser still asks for outside scripts."""
    return (
        "default-src 'self'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data:; object-src 'none'; frame-ancestors 'none'; "
        f"connect-src 'self' ws://127.0.0.1:{bolt_port} ws://localhost:{bolt_port}"
    )


def _node(fill: str, border: str, diameter: int) -> dict[str, str]:
    return {
        "color": fill,
        "border-color": border,
        "text-color-internal": "#1A1A1A",
        "diameter": f"{diameter}px",
        "font-size": "7px",
        "caption": "{name}",
    }


def style_command() -> str:
    """The Browser commands that style our graph. The last rule to fit a node wins."""
    quiet = {"color": "#C8CCD2", "shaft-width": "1px", "font-size": "5px", "caption": " "}
    rules = {
        "node.Ractgraph": _node("#DDDDDD", "#999999", 50),
        "node.Schema": _node("#C9A7E0", "#8E5BB3", 100),
        "node.Table": _node("#F7B267", "#D17F1F", 90),
        "node.Column": _node("#A8D8F0", "#4A9CC7", 80),
        "node.Run": _node("#F4E285", "#BFA62E", 60),
        "node.Decision": _node("#F4A6B0", "#C9566A", 60),
        "relationship.HAS_TABLE": quiet,
        "relationship.HAS_COLUMN": quiet,
        "relationship.REFERENCES": {**quiet, "color": "#7D848E"},
        "relationship.PREDICTED_TABLE": {"color": "#D17F1F", "caption": "{score}"},
        "relationship.CANDIDATE": {"color": "#4A9CC7", "caption": "{score}"},
        "relationship.MATCHES": {"color": "#2E9E5B", "shaft-width": "3px", "caption": "{score}"},
    }
    # Left on, autoComplete adds every CANDIDATE between the drawn columns, and buries the matches.
    return f'config {{"autoComplete": false}}; style {json.dumps(rules)}'
