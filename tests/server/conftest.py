"""These tests stop, kill and restore a server, so they have one of their own."""

from functools import partial

import pytest
from neo4j import GraphDatabase

from ractgraph import server
from ractgraph.settings import Settings


@pytest.fixture(autouse=True)
def no_named_server(monkeypatch):
    for name in ("URI", "USERNAME", "PASSWORD", "DATABASE", "BROWSER_URL"):
        monkeypatch.delenv(f"NEO4J_{name}", raising=False)


@pytest.fixture(scope="session")
def local(tmp_path_factory):
    settings = Settings(home=tmp_path_factory.mktemp("server") / "Zoë's home", neo4j_uri=None)
    yield settings
    server.stop(settings)


@pytest.fixture
def db(run_command, local):
    """Runs `ractgraph db ARGS` on that server's home."""
    return partial(run_command, "db", env={"RACTGRAPH_HOME": local.home})


@pytest.fixture
def cypher(local):
    """Runs a query on that server, and returns its first column."""

    def run(query):
        endpoint = server.locate(local)
        login = (endpoint.username, endpoint.password)
        with GraphDatabase.driver(endpoint.uri, auth=login) as driver:
            return [record[0] for record in driver.execute_query(query).records]

    return run
