import json
import socket
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ractgraph import RactgraphError, Settings, server


def test_a_named_server_is_used_and_nothing_is_started(tmp_path):
    settings = Settings(home=tmp_path, neo4j_uri="neo4j+s://graph.test", neo4j_password="secret")
    endpoint = server.locate(settings)
    assert endpoint == server.Endpoint(
        "neo4j+s://graph.test", "neo4j", "secret", "neo4j", "http://graph.test:7474/browser/"
    )
    assert "secret" not in repr(endpoint)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("typed", "uri", "browser_url"),
    [
        ("localhost:7687", "bolt://localhost:7687", "http://localhost:7474/browser/"),
        (" BOLT://[::1]:7687 ", "bolt://[::1]:7687", "http://[::1]:7474/browser/"),
    ],
)
def test_addresses_as_people_type_them(typed, uri, browser_url):
    endpoint = server.locate(Settings(neo4j_uri=typed))
    assert (endpoint.uri, endpoint.browser_url) == (uri, browser_url)


@given(st.text(st.characters(codec="utf-8", exclude_characters="%"), min_size=1))
def test_a_login_is_moved_out_of_the_uri(password):
    endpoint = server.locate(Settings(neo4j_uri=f"bolt://ann:{password}@graph.test:7687"))
    assert (endpoint.uri, endpoint.username) == ("bolt://graph.test:7687", "ann")
    assert endpoint.password == password


@pytest.mark.parametrize("uri", ["http://a:secret@graph.test", "bolt://neo4j:secret", "bolt://"])
def test_a_bad_address_is_refused_without_quoting_it(uri):
    with pytest.raises(RactgraphError, match="NEO4J_URI") as refusal:
        server.locate(Settings(neo4j_uri=uri))
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("command", [["start"], ["stop"], ["backup"], ["restore", "a.dump"]])
def test_local_commands_do_not_apply_to_a_named_server(run_command, command):
    done = run_command("db", *command, env={"NEO4J_URI": "bolt://a:secret@graph.test"}, check=False)
    assert done.returncode == 1
    assert done.stderr.startswith("Error: NEO4J_URI names bolt://graph.test,")


def test_status_tells_whether_a_named_server_answers(run_command):
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        named = {"NEO4J_URI": f"bolt://127.0.0.1:{listener.getsockname()[1]}"}
        assert "does not answer" in run_command("db", "status", env=named).stdout
        listener.listen()
        status = json.loads(run_command("db", "status", "--json", env=named).stdout)
    assert (status["local"], status["running"]) == (False, True)


def test_env_is_safe_to_eval(run_command):
    password = """a b'c"$(echo no);`echo no`\\"""
    named = {"NEO4J_URI": "graph.test", "NEO4J_PASSWORD": password, "NEO4J_DATABASE": "maps"}
    script = run_command("db", "env", env=named).stdout
    script += 'printf "%s|%s" "$NEO4J_PASSWORD" "$NEO4J_DATABASE"'
    assert subprocess.check_output(["sh", "-c", script], text=True) == f"{password}|maps"
