"""Time every command, its Python call and each library query.

    python -m scripts.benchmark SCENARIO... [--repeats 3] [--parts PART...] [--peers WORK]

A SCENARIO is a folder as `ractgraph eval` reads it; scripts/generate_pair.py writes large ones.
Neo4j runs in a temporary home, and has matched the demo before anything is timed. With --peers,
the first scenario also goes through Magneto, which is installed in WORK, and the paper's recipe.
"""

import argparse
import os
import tempfile
from pathlib import Path

import ractgraph
from ractgraph import server
from scripts.benchmarks.commands import Benchmark

PARTS = ("commands", "library", "worker")


def build_class_archive() -> None:
    """A machine's first server has one built in the background, which would disturb the timing."""
    with tempfile.TemporaryDirectory() as home:
        settings = ractgraph.Settings(home=home)
        with ractgraph.connect(settings) as graph:
            ractgraph.demo(graph)
        server.stop(settings)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("scenarios", type=Path, nargs="+")
    parser.add_argument("--repeats", type=int, default=3, help="the median counts")
    parser.add_argument("--parts", nargs="*", choices=PARTS, default=PARTS, help="after `match`")
    parser.add_argument("--peers", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["RACTGRAPH_HOME"] = home
        if ractgraph.Settings().neo4j_uri:
            parser.error("this empties its database, so it won't run with NEO4J_URI set")
        build_class_archive()
        try:
            with ractgraph.connect() as graph:
                ractgraph.demo(graph)
                for folder in args.scenarios:
                    print(f"\n| {folder.name} | Command, s | MB | Python, s |\n|---|---|---|---|")
                    benchmark = Benchmark(graph, folder, args.repeats)
                    benchmark.first_match(with_python="commands" in args.parts)
                    for part in args.parts:
                        getattr(benchmark, part)()
                    if args.peers and folder == args.scenarios[0]:
                        benchmark.peers(args.peers)
        finally:
            server.stop(ractgraph.Settings())


if __name__ == "__main__":
    main()
