"""kill -9 `load` at many moments, in each kind of target, and see what is left.

    python -m scripts.kill_loads --moments 20

The target must be as it was, or complete, and no staged row may be left. A quarter of the moments
lie before the write, and the others from its start to just past its end.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import ractgraph
from scripts.benchmarks import shop
from tests.databases import mariadb_server, new_database
from tests.loading.random_tables import connected, new_place
from tests.loading.random_values import DIALECTS

SEED = "INSERT INTO customers VALUES (0, 'First', 'first@example.com', NULL, '2020-01-01 00:00:00')"
KEYS = """SELECT count(*) FROM information_schema.table_constraints
    WHERE constraint_type = 'FOREIGN KEY' AND table_schema = 'public'"""


def new_target(dialect: str, folder: Path) -> str | Path:
    with connected(dialect, new_place(dialect, folder)) as target:
        ddl = shop.DDL.format(timestamp="datetime" if dialect == "mysql" else "timestamp")
        for statement in (*ddl.split(";"), SEED):
            target.run(statement)
    return target.place


def state(dialect: str, place: str | Path) -> list[object]:
    """In one statement, since the server may yet finish a commit that it was sent."""
    sums = ", ".join(f"(SELECT count(*) + coalesce(sum(id), 0) FROM {t})" for t in shop.TABLES)
    with connected(dialect, place) as target:
        return target.run(f"SELECT {sums}" + f", ({KEYS})" * (dialect == "postgres"))


def start(source: str, target: str | Path) -> subprocess.Popen[str]:
    """Its first line of output comes once the rows are checked."""
    words = "load", "old", "new", "--from", source, "--into", target, "--yes"
    command = [sys.executable, "-m", "ractgraph", *words]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def kill_in(dialect: str, graph: ractgraph.Graph, source: str, folder: Path, moments: int) -> None:
    shop.accept_namesakes(graph, source, target := new_target(dialect, folder))
    before, began = state(dialect, target), time.perf_counter()
    with start(source, target) as whole:
        whole.stdout.readline()
        checking = time.perf_counter() - began
        whole.stdout.read()
    writing, after = time.perf_counter() - began - checking, state(dialect, target)
    assert whole.returncode == 0 and after != before
    early, outcomes = moments // 4, Counter[str]()
    for moment in range(moments):
        with start(source, target := new_target(dialect, folder)) as process:
            if moment < early:
                time.sleep(checking * (moment + 1) / (early + 1))
            else:
                process.stdout.readline()
                time.sleep(1.1 * writing * (moment - early + 1) / (moments - early))
            process.kill()
        left = state(dialect, target)
        assert left in (before, after), (dialect, moment, left)
        outcomes["complete" if left == after else "as it was"] += 1
        deadline = time.monotonic() + 10
        while any(path.is_dir() for path in (graph.settings.home / "stages").iterdir()):
            assert time.monotonic() < deadline, "a stage is left"
    print(f"{dialect}: {dict(outcomes)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moments", type=int, default=20)
    parser.add_argument("--rows", type=int, default=100_000)
    options = parser.parse_args()
    with mariadb_server() as mariadb, shop.own_graph() as graph:
        shop.fill(source := new_database(mariadb), options.rows)
        for dialect in DIALECTS:
            with tempfile.TemporaryDirectory() as folder:
                kill_in(dialect, graph, source, Path(folder), options.moments)


if __name__ == "__main__":
    main()
