"""Times the reading, masking and profiling of a generated dump of each common form.

python scripts/benchmark_dump.py [--megabytes 1000] [--tables 50] [--form copy]
"""

import argparse
import json
import random
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from ractgraph.settings import Settings
from ractgraph.sources import read_schema

FORMS = ("extended", "one-row", "copy")
COLUMNS = {
    "id": "bigint NOT NULL",
    "customer_id": "int",
    "status": "varchar(20)",
    "total": "decimal(9,2)",
    "city": "varchar(60)",
    "note": "text",
    "placed_at": "timestamp",
    "shipped_at": "timestamp",
}
CITIES = ("Lyon", "São Paulo", "Kraków", "St. John's", "Osaka", "Nairobi", "Porto", "Leeds")
WORDS = ("leave", "at", "the", "door", "(fragile)", "call", "first;", "gift,", "wrap", "please")
BLOCK_ROWS = 500
BLOCKS_A_STATEMENT = 15  # about mysqldump's megabyte


def make_rows() -> list[list[str | int | float | None]]:
    draw = random.Random(0)
    return [
        [
            10_000_000 + number,
            draw.randrange(100_000),
            draw.choice(["new", "paid", "shipped"]),
            draw.randrange(100_000) / 100,
            draw.choice(CITIES),
            " ".join(draw.choices(WORDS, k=draw.randrange(12))),
            f"2024-{draw.randint(1, 12):02}-{draw.randint(1, 28):02} 10:15:00",
            draw.choice([None, "2025-01-02 08:00:00"]),
        ]
        for number in range(BLOCK_ROWS)
    ]


def make_block(form: str, table: str, rows: list[list[str | int | float | None]]) -> str:
    if form == "copy":
        return "".join("\t".join(r"\N" if v is None else str(v) for v in r) + "\n" for r in rows)

    def literal(value: str | int | float | None) -> str:
        if isinstance(value, str):
            return "'" + value.replace("'", r"\'") + "'"
        return "NULL" if value is None else str(value)

    tuples = [f"({','.join(map(literal, row))})" for row in rows]
    if form == "extended":
        return ",".join(tuples)
    return "".join(f"INSERT INTO `{table}` VALUES {row};\n" for row in tuples)


def table_text(form: str, table: str, block: str, blocks: int) -> Iterator[str]:
    columns = ",\n  ".join(f"{name} {kind}" for name, kind in COLUMNS.items())
    yield f"CREATE TABLE {table} (\n  {columns},\n  PRIMARY KEY (id)\n);\n"
    if form == "copy":
        yield f"COPY {table} ({', '.join(COLUMNS)}) FROM stdin;\n"
    for done in range(0, blocks, BLOCKS_A_STATEMENT):
        batch = [block] * min(BLOCKS_A_STATEMENT, blocks - done)
        is_extended = form == "extended"
        yield (
            f"INSERT INTO `{table}` VALUES {','.join(batch)};\n" if is_extended else "".join(batch)
        )
    if form == "copy":
        yield "\\.\n"


def write_dump(path: Path, form: str, size: int, tables: int) -> int:
    """Returns the number of rows written."""
    template = make_block(form, "orders_00000", make_rows())
    blocks = max(1, round(size / tables / len(template.encode())))
    with path.open("w", encoding="utf-8") as file:
        file.write("SET search_path = public;\n" if form == "copy" else "-- MySQL dump\n")
        for number in range(tables):
            table = f"orders_{number:05}"
            file.writelines(
                table_text(form, table, template.replace("orders_00000", table), blocks)
            )
    return tables * blocks * BLOCK_ROWS


def measure(path: Path) -> dict[str, float]:
    started, cpu = time.perf_counter(), time.process_time()
    tables = read_schema(path, settings=Settings(home=path.parent)).tables
    seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
    megabytes = path.stat().st_size / 1e6
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        "megabytes": round(megabytes),
        "seconds": round(seconds, 2),
        "mb_per_second": round(megabytes / seconds),
        "mb_per_cpu_second": round(megabytes / cpu),
        "peak_mb": round(peak * (1 if sys.platform == "darwin" else 1024) / 1e6),
        "rows": sum(table.rows or 0 for table in tables),
        "sampled_rows": sum(p.count for table in tables if (p := table.columns[0].profile)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--tables", type=int, default=50)
    parser.add_argument("--form", choices=FORMS, action="append")
    arguments = parser.parse_args()
    for form in arguments.form or FORMS:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "dump.sql")
            rows = write_dump(path, form, arguments.megabytes * 10**6, arguments.tables)
            # A fresh process, so that the peak is the reader's own.
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                figures = process.submit(measure, path).result()
        if figures["rows"] != rows:
            sys.exit(f"{form}: {rows} rows were written, but {figures['rows']} were counted")
        print(json.dumps({"form": form, **figures}), flush=True)


if __name__ == "__main__":
    main()
