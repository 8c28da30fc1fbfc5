"""Time `load` beside pgloader, from MariaDB into PostgreSQL, on servers of its own.

    python -m scripts.benchmark_load --rows 2000000 --repeats 3
    python -m scripts.benchmark_load --rows 20000000 --repeats 1

Both fill the same empty tables, with their keys and a CHECK, and take turns. It needs Debian's
postgresql, mariadb-server and pgloader.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median

from scripts.benchmarks import shop
from scripts.benchmarks.timing import process
from tests.databases import execute, mariadb_server, new_database, postgres_server

SUMS = " UNION ALL ".join(
    f"SELECT count(*), sum(hashtext(own::text)) FROM {table} own" for table in shop.TABLES
)


def empty_target(postgres: str) -> str:
    execute(target := new_database(postgres), shop.DDL.format(timestamp="timestamp"))
    execute(postgres, "CHECKPOINT")
    return target


def by_ractgraph(source: str, target: str) -> tuple[float, int]:
    words = "load", "old", "new", "--from", source, "--into", target, "--yes"
    return process(sys.executable, "-m", "ractgraph", *words)


def by_pgloader(source: str, target: str) -> tuple[float, int]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "shop.load").write_text(
            f"LOAD DATABASE FROM {source} INTO {target} WITH data only "
            "CAST type datetime to timestamp "
            f"ALTER SCHEMA '{source.rpartition('/')[2]}' RENAME TO 'public';"
        )
        return process("pgloader", "--root-dir", folder, Path(folder, "shop.load"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--alone", action="store_true", help="leave pgloader out")
    options = parser.parse_args()
    ways = [by_ractgraph] if options.alone else [by_ractgraph, by_pgloader]
    times: dict[str, list[tuple[float, int]]] = {way.__name__[3:]: [] for way in ways}
    with mariadb_server() as mariadb, postgres_server() as postgres, shop.own_graph() as graph:
        shop.fill(source := new_database(mariadb), options.rows)
        shop.accept_namesakes(graph, source, empty_target(postgres))
        contents = set()
        for way in ways * options.repeats:
            target, name = empty_target(postgres), way.__name__[3:]
            times[name].append(way(source, target))
            contents.add(found := tuple(sorted(execute(target, SUMS))))
            assert sum(count for count, _ in found) == options.rows and len(contents) == 1, name
            execute(postgres, f"DROP DATABASE {target.rpartition('/')[2]} WITH (FORCE)")
            print(f"{name}: {times[name][-1][0]:.1f} s, {times[name][-1][1]} MB", file=sys.stderr)
    for name, runs in times.items():
        seconds, megabytes = zip(*runs, strict=True)
        print(
            f"{name}: {options.rows:,} rows in {median(seconds):.1f} s, at most {max(megabytes)} MB"
        )


if __name__ == "__main__":
    main()
