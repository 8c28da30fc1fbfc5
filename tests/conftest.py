"""Fixtures for all tests. They share one real Neo4j, and never one that the developer has named."""

import os
import secrets
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import hypothesis
import pytest

import ractgraph
from ractgraph import server
from ractgraph.server import config
from ractgraph.server.home import write_private
from ractgraph.settings import Settings
from tests.databases import stop_servers
from tests.support import ERP, QUICK, SHOP, dictionary

hypothesis.settings.register_profile("ractgraph", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("ractgraph")

if "PYTEST_XDIST_WORKER" in os.environ:  # idle threads spin, on cores that the other worker needs
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

NEO4J_IMAGE = "neo4j:5.26-community"


@pytest.fixture(scope="session", autouse=True)
def isolation(tmp_path_factory):
    """Hides the developer's variables and ractgraph.toml from this process and its children."""
    kept = os.environ.get("RACTGRAPH_TEST_HOME")
    home = Path(kept).expanduser().absolute() if kept else tmp_path_factory.mktemp("home")
    home /= os.environ.get("PYTEST_XDIST_WORKER", "")  # each empties a database of its own
    own = Settings()
    if home.resolve() == own.home.resolve():
        pytest.exit("The tests empty their database: RACTGRAPH_TEST_HOME can't be your own home.")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.upper().startswith(("NEO4J_", "RACTGRAPH_")) and name != "RACTGRAPH_TEST_HOME":
                patch.delenv(name)
        patch.chdir(tmp_path_factory.mktemp("cwd"))
        patch.setenv("RACTGRAPH_CACHE", str(own.cache))
        patch.setenv("RACTGRAPH_MAVEN_MIRROR", own.maven_mirror or "")
        patch.setenv("RACTGRAPH_HOME", str(home))
        yield patch
    stop_servers()  # pytest-xdist gives a worker too little time for that as it exits


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the folder `shared` beside the checkout")
    return folder


def docker_answers():
    import docker

    try:
        return docker.from_env(timeout=5).ping()
    except (docker.errors.DockerException, OSError):
        return False


@contextmanager
def container_server():
    from testcontainers.community.neo4j import Neo4jContainer

    password = secrets.token_hex(16)
    container = Neo4jContainer(NEO4J_IMAGE, username="neo4j", password=password)
    container.with_env("NEO4J_dbms_usage__report_enabled", "false")
    with container:
        yield server.Endpoint(container.get_connection_url(), "neo4j", password, "neo4j", "")


def write_with_lasting_plans(path, text):
    """Each test empties the graph, after which Neo4j would plan every query anew."""
    write_private(path, f"{text}dbms.cypher.min_replan_interval=1h\n")


@contextmanager
def local_server(keep):
    local = Settings()
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(config, "write_private", write_with_lasting_plans)
            endpoint = server.start(local)
        yield endpoint
    finally:
        if not keep:
            server.stop(local)


@pytest.fixture(scope="session")
def settings(isolation, tmp_path_factory):
    """Settings for the test Neo4j, also exported for subprocesses.

    With RACTGRAPH_TEST_HOME set, a local server lives there and stays up for the next run.
    """
    keep = bool(os.environ.get("RACTGRAPH_TEST_HOME"))
    neo4j = container_server() if not keep and docker_answers() else local_server(keep)
    with neo4j as endpoint:
        isolation.setenv("RACTGRAPH_HOME", str(tmp_path_factory.mktemp("home")))
        for name, value in vars(endpoint).items():
            isolation.setenv(f"NEO4J_{name.upper()}", value)
        yield Settings()


@pytest.fixture
def empty_database(settings):
    from neo4j import GraphDatabase

    login = (settings.neo4j_username, settings.neo4j_password.get_secret_value())
    with GraphDatabase.driver(settings.neo4j_uri, auth=login) as driver:
        driver.execute_query("MATCH (n) DETACH DELETE n", database_=settings.neo4j_database)


@pytest.fixture
def graph(settings, empty_database):
    from ractgraph.store import connect

    with connect(settings) as graph:
        yield graph


@pytest.fixture(scope="session")
def run_command():
    """Runs `ractgraph ARGS` as a process. `env` adds variables; a value of None removes one."""

    def run(*args, input=None, env=None, check=True):
        variables = {**os.environ, "PYTHONUTF8": "1", **(env or {})}
        done = subprocess.run(
            [sys.executable, "-m", "ractgraph", *map(str, args)],
            input=input or "",
            env={name: str(value) for name, value in variables.items() if value is not None},
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )
        assert not (check and done.returncode), f"exit status {done.returncode}\n{done.stderr}"
        return done

    return run


@pytest.fixture
def cli(run_command, empty_database):
    return run_command


@pytest.fixture
def files(tmp_path):
    return dictionary(tmp_path, "shop", SHOP), dictionary(tmp_path, "erp", ERP)


@pytest.fixture
def matched(graph, files):
    ractgraph.match(graph, *files, options=QUICK)
    return graph
