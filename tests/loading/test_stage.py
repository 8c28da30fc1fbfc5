import os
import signal
import socket
import stat
import subprocess
import sys
import time

import duckdb
import pyarrow as pa
import pytest

from ractgraph.errors import RactgraphError
from ractgraph.loading import stage as module
from ractgraph.loading.stage import literal, staging
from ractgraph.settings import Settings

LARGE = "CREATE TABLE large AS SELECT md5(i::VARCHAR) AS text FROM range(800000) t(i)"
START = """
import resource, sys
from ractgraph.loading import stage
from ractgraph.settings import Settings
stage._MEMORY_MB = 20
"""


@pytest.fixture
def home(tmp_path):
    return Settings(home=tmp_path / "it's home")


def folders(home):
    return [path for path in (home.home / "stages").iterdir() if path.is_dir()]


def test_it_spills_into_a_private_folder_that_is_removed(home, monkeypatch):
    monkeypatch.setattr(module, "_MEMORY_MB", 20)
    with pytest.raises(ZeroDivisionError), staging(home) as stage:
        stage.db.execute(LARGE)
        assert stage.count("large") == 800_000
        assert folders(home) == [stage.folder]
        assert stat.S_IMODE(stage.folder.stat().st_mode) == 0o700
        assert list((stage.folder / "spill").iterdir())
        raise ZeroDivisionError
    assert folders(home) == []


def test_it_is_removed_when_the_whole_process_group_is_killed(home):
    script = f"""{START}
with stage.staging(Settings(home=sys.argv[1])):
    print(flush=True)
    sys.stdin.read()"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "start_new_session": True}
    with subprocess.Popen([sys.executable, "-c", script, home.home], **pipes) as child:
        child.stdout.readline()
        with staging(home):
            assert len(folders(home)) == 2
        assert len(folders(home)) == 1
        os.killpg(child.pid, signal.SIGKILL)
    deadline = time.monotonic() + 30
    while folders(home) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert folders(home) == []


def test_a_start_sweeps_what_a_power_cut_left_but_no_stage_in_use(home):
    with staging(home) as first:
        left = first.folder.with_name("left")
        left.mkdir()
        (left / "owner.lock").touch()
        with staging(home) as second:
            assert set(folders(home)) == {first.folder, second.folder}


def test_sql_reaches_nothing_outside(home, tmp_path, monkeypatch):
    monkeypatch.setenv("SECRET", "hidden")
    (tmp_path / "secret.csv").write_text("a\nhidden\n")
    variable = pa.table({"a": ["hidden"]})  # noqa: F841
    secret, out = literal(str(tmp_path / "secret.csv")), literal(str(tmp_path / "out"))
    with staging(home) as stage:
        for sql in (
            f"FROM read_text({secret})",
            f"FROM {secret}",
            f"FROM read_text({literal(f'{stage.folder}/../../../secret.csv')})",
            f"FROM glob({literal(f'{tmp_path}/*')})",
            f"COPY (SELECT 1) TO {out}",
            f"ATTACH {out}",
            f"INSTALL {secret}",
            f"LOAD {secret}",
            "FROM variable",
            "SELECT getenv('SECRET')",
            "SET enable_external_access = true",
            "SET python_enable_replacements = true",
            "SET TimeZone = 'Asia/Tokyo'",
            "RESET lock_configuration",
        ):
            for db in (stage.db, stage.db.cursor()):
                with pytest.raises(duckdb.Error, match=r"(?i)permission|not exist|locked|disabled"):
                    db.execute(sql)
        assert not (tmp_path / "out").exists()
        assert stage.db.cursor().execute("SELECT to_timestamp(0)::VARCHAR").fetchall() == [
            ("1970-01-01 00:00:00+00",)
        ]


def test_a_full_disk_is_explained(home):
    script = f"""{START}
resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
with stage.staging(Settings(home=sys.argv[1])) as it:
    it.db.execute({LARGE!r})"""
    done = subprocess.run([sys.executable, "-c", script, home.home], capture_output=True, text=True)
    assert "RactgraphError: The disk is too full" in done.stderr
    assert folders(home) == []


def test_a_lack_of_memory_is_explained(home, monkeypatch):
    monkeypatch.setattr(module, "_MEMORY_MB", 20)
    with pytest.raises(RactgraphError, match="more memory"), staging(home) as stage:
        stage.rows("SELECT len(list(i)) FROM range(20000000) t(i)")


def test_a_home_that_is_no_folder_is_explained(home):
    home.home.touch()
    with pytest.raises(RactgraphError, match="Can't stage rows in"), staging(home):
        pass


def test_sql_reaches_no_server(home):
    with socket.create_server(("127.0.0.1", 0)) as server, staging(home) as stage:
        url = f"http://127.0.0.1:{server.getsockname()[1]}"
        for sql in (f"FROM read_csv('{url}/a.csv')", f"INSTALL httpfs FROM '{url}'"):
            with pytest.raises(duckdb.PermissionException):
                stage.db.execute(sql)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
