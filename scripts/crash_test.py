"""kill -9 commands, and Neo4j under them, at random moments, and check what is left.

    python scripts/crash_test.py A.csv B.csv --moments 30

After each kill, what commands read must be the old state or the new one, with every decision, and
the next command must work. It runs its own Neo4j in a temporary home. Schemas of 400 columns or
more make `match` stage its results in batches.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import psutil

import ractgraph
from ractgraph import Settings, server
from ractgraph.model.records import Decision
from ractgraph.store import Transaction, decisions, results
from ractgraph.store import schemas as store

Arguments = list[str | Path]


def start(arguments: Arguments) -> subprocess.Popen[str]:
    command = [sys.executable, "-m", "ractgraph", *arguments]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def finish(arguments: Arguments) -> float:
    began = time.perf_counter()
    process = start(arguments)
    messages = process.communicate()[1]
    assert process.returncode == 0, messages
    return time.perf_counter() - began


def state() -> tuple[int, set[str]]:
    """A hash of the schemas and results, and the ids of all decisions."""

    def read(tx: Transaction) -> tuple[int, set[str]]:
        schemas = [store.load(tx, name) for name in store.stored(tx)]
        found = results.read_candidates(tx, None, None), results.read_matches(tx, None, None)
        return hash(repr((schemas, found))), {decision.id for decision in decisions.history(tx)}

    # In one call, as a command reads: Neo4j may yet finish the killed command's commit.
    with ractgraph.connect() as graph:
        return graph.read(read)


def kill_at(moment: float, arguments: Arguments, victim: str) -> None:
    process = start(arguments)
    time.sleep(moment)
    if victim == "command":
        process.kill()
    else:
        neo4j = psutil.Process(server.status(Settings()).pid)
        neo4j.kill()
        neo4j.wait(60)
    messages = process.communicate()[1]
    assert "Traceback" not in messages, messages


def trials(step: Callable[[int], Arguments], victim: str, moments: int, draw: random.Random) -> str:
    """`step(n)` is the nth command of a series in which each changes the state."""
    outcomes: Counter[str] = Counter()
    finish(step(0))
    seconds, old = finish(step(1)), state()
    for n in range(2, moments + 2):
        arguments = step(n)
        kill_at(draw.uniform(0.15, 1.1) * seconds, arguments, victim)
        left = state()
        took = finish(arguments)
        new = state()
        assert new != old and old[1] <= new[1], f"{arguments} changed nothing, or lost a decision"
        assert left in (old, new), f"killing the {victim} under {arguments} left a third state"
        outcomes["old" if left == old else "new"] += 1
        seconds, old = took if left == old else seconds, new
    return f"{outcomes['old']} old, {outcomes['new']} new"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, nargs=2)
    parser.add_argument("--moments", type=int, default=30)
    parser.add_argument("--victims", nargs="+", default=["command", "Neo4j"])
    parser.add_argument("--commands", nargs="+", default=["import", "match", "ingest"])
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    draw = random.Random(given.seed)
    with tempfile.TemporaryDirectory() as home:
        os.environ["RACTGRAPH_HOME"] = home
        if Settings().neo4j_uri:
            parser.error("this kills its server, so it won't run with NEO4J_URI set")
        named = list(zip("ab", given.sources, strict=True))
        columns = [ractgraph.read_schema(path, name=name).column_uids() for name, path in named]

        def import_step(_: int) -> Arguments:
            file = Path(home) / "decisions.jsonl"
            made = (
                Decision(
                    source_uid=draw.choice(columns[0]),
                    target_uid=draw.choice(columns[1]),
                    verdict=draw.choice(["accepted", "rejected"]),
                    at=time.time(),
                    by="crash test",
                )
                for _ in range(50)
            )
            file.write_text("".join(decision.model_dump_json() + "\n" for decision in made))
            return ["import", file]

        steps: dict[str, Callable[[int], Arguments]] = {
            "import": import_step,
            "match": lambda n: ["match", "a", "b", "--top-k", str(60 + n % 2)],
            "ingest": lambda n: ["ingest", "c", given.sources[n % 2], "--yes"],
        }
        try:
            finish(["match", *(f"{name}={path}" for name, path in named)])
            for victim in given.victims:
                for name in given.commands:
                    left = trials(steps[name], victim, given.moments, draw)
                    print(f"{victim}, {name}: {left}", flush=True)
        finally:
            server.stop(Settings())


if __name__ == "__main__":
    main()
