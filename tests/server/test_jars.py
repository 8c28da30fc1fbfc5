import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from zipfile import ZipFile

import pytest

from ractgraph import RactgraphError
from ractgraph.server.class_path import unsigned
from ractgraph.server.jars import Jar, fetch, listed_jars

CONTENT = b"the bytes of a jar" * 1000
JAR = Jar(hashlib.sha256(CONTENT).hexdigest(), "org.example", "part", "1.0", "linux")


class Repository(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path != "/maven/org/example/part/1.0/part-1.0-linux.jar":
            self.send_error(404)
            return
        self.server.downloads += 1
        fault = self.server.faults.pop() if self.server.faults else None
        self.send_response(503 if fault == "refused" else 200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write({"cut": CONTENT[:99], "corrupt": CONTENT.upper()}.get(fault, CONTENT))

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror():
    with ThreadingHTTPServer(("127.0.0.1", 0), Repository) as mirror:
        mirror.faults, mirror.downloads = [], 0
        mirror.url = f"http://ann:secret@127.0.0.1:{mirror.server_port}/maven/"
        threading.Thread(target=mirror.serve_forever, args=[0.01]).start()
        yield mirror
        mirror.shutdown()


def jars_in(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*.jar")}


def test_a_jar_is_fetched_once(mirror, tmp_path):
    fetch([JAR], tmp_path, mirror.url)
    fetch([JAR], tmp_path, mirror.url)
    assert jars_in(tmp_path) == {JAR.filename: CONTENT}
    assert mirror.downloads == 1


@pytest.mark.parametrize("fault", ["cut", "corrupt", "refused"])
def test_a_failed_download_is_tried_again(mirror, tmp_path, fault):
    mirror.faults = [fault]
    fetch([JAR], tmp_path, mirror.url)
    assert jars_in(tmp_path) == {JAR.filename: CONTENT}


@pytest.mark.parametrize(
    ("fault", "cause"), [("cut", "connection"), ("corrupt", "SHA-256"), ("refused", "hand it over")]
)
def test_a_lasting_fault_is_named_and_leaves_no_jar(mirror, tmp_path, fault, cause):
    mirror.faults = [fault] * 10
    with pytest.raises(RactgraphError, match=cause) as failure:
        fetch([JAR], tmp_path, mirror.url)
    assert "secret" not in str(failure.value)
    assert jars_in(tmp_path) == {}


def test_a_damaged_cache_is_repaired(mirror, tmp_path):
    for path in (tmp_path / JAR.filename, tmp_path / "stray.jar"):
        path.write_bytes(CONTENT[:99])
    fetch([JAR], tmp_path, mirror.url)
    assert jars_in(tmp_path) == {JAR.filename: CONTENT}


def test_no_network_is_one_line(run_command, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        variables = {
            "RACTGRAPH_HOME": tmp_path / "home",
            "RACTGRAPH_CACHE": tmp_path / "cache",
            "RACTGRAPH_MAVEN_MIRROR": f"http://127.0.0.1:{deaf.getsockname()[1]}",
        }
        done = run_command("db", "start", env=variables, check=False)
    _fetching, error = done.stderr.splitlines()
    assert done.returncode == 1
    assert error.startswith("Error: Could not fetch") and "RACTGRAPH_MAVEN_MIRROR" in error


def test_listed_jars_can_share_a_folder():
    jars = listed_jars()
    assert len({jar.filename.lower() for jar in jars}) == len(jars) > 200


def test_an_unsigned_copy_keeps_the_classes_and_is_made_again_when_damaged(tmp_path):
    kept = {"a/B.class": CONTENT, "META-INF/services/a.B": b"a.B"}
    with ZipFile(tmp_path / "signed.jar", "w") as jar:
        for name in ("META-INF/MANIFEST.MF", "META-INF/KEY.SF", "META-INF/KEY.RSA", *kept):
            jar.writestr(name, kept.get(name, b"signature"))
    unsigned(tmp_path / "signed.jar").write_bytes(b"damaged")
    with ZipFile(unsigned(tmp_path / "signed.jar")) as copy:
        assert {name: copy.read(name) for name in copy.namelist()} == kept
