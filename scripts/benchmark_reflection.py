"""Time the reading of a large live PostgreSQL database, in a throw-away server.

Run from the checkout: python scripts/benchmark_reflection.py [--tables 5000] [--samples]
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from ractgraph.settings import Settings
from ractgraph.sources import ReadOptions, read_schema
from tests.databases import execute, new_database, postgres_server

BATCH = 100  # tables a transaction: each takes locks, and the server has only so many


def create_table(n: int, rows: int) -> str:
    return f"""
        CREATE TABLE t{n} (
            id integer PRIMARY KEY, parent_id integer REFERENCES t{n // 2}, code char(8) UNIQUE,
            title varchar(80) NOT NULL, amount numeric(9,2) DEFAULT 0, quantity integer,
            ratio real, active boolean, created_at timestamptz, due date);
        COMMENT ON TABLE t{n} IS 'Table {n}';
        COMMENT ON COLUMN t{n}.title IS 'What people call it';
        INSERT INTO t{n} (id, title, amount, due)
        SELECT i, 'Item ' || i, i / 4.0, date '2024-01-01' + i FROM generate_series(1, {rows}) i;"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=5000)
    parser.add_argument("--samples", action="store_true", help="fill 100 rows a table, and sample")
    arguments = parser.parse_args()
    with postgres_server() as server, tempfile.TemporaryDirectory() as home:
        url = new_database(server)
        for start in range(0, arguments.tables, BATCH):
            batch = range(start, min(start + BATCH, arguments.tables))
            execute(url, "".join(create_table(n, 100 * arguments.samples) for n in batch))
        started = time.perf_counter()
        schema = read_schema(
            url, options=ReadOptions(samples=arguments.samples), settings=Settings(home=Path(home))
        )
        seconds = time.perf_counter() - started
    keys = sum(len(table.foreign_keys) for table in schema.tables)
    print(
        f"{len(schema.tables):,} tables, {len(schema.columns()):,} columns and {keys:,} foreign "
        f"keys in {seconds:.1f} s, {'with' if arguments.samples else 'without'} samples"
    )


if __name__ == "__main__":
    main()
