"""The whole job on personal data under meaningless names leaves none of it anywhere."""

import csv
import sqlite3
import zipfile
from contextlib import closing
from datetime import date, timedelta
from functools import partial
from random import Random

import pyarrow as pa

import ractgraph
from ractgraph import ReadOptions
from tests.support import everything

ROWS = 60


def people(random):
    """A table's columns. Every cell is a canary, and some are shared by many rows."""

    def word(letters="bcdfgjkqvwxz", length=10):
        return "".join(random.choices(letters, k=length))

    def shared(make, count):
        values = [make() for _ in range(count)]
        return lambda: random.choice(values)

    makers = [
        lambda: str(random.randrange(10**10, 10**11)),  # national numbers, as the key
        lambda: f"{word().title()} {word().title()}",
        lambda: word("бвгджзклмнп").title(),
        lambda: word("山田佐藤鈴木高橋伊渡", 4),
        lambda: f"{word()}@{word()}.example",
        lambda: word("0123456789abcdef", 40),
        lambda: f"{random.randrange(30_000, 99_000)}.{random.randrange(11, 99, 2)}",
        lambda: str(date(1930, 1, 1) + timedelta(random.randrange(25_000))),
        lambda: f"seen with {word()} last week",
        lambda: f'{{"{word()}": "{word()}"}}',
        shared(lambda: f"chronic {word()}", 3),
        shared(lambda: word().title(), 2),
        shared(lambda: word("abcXYZ789", 12), 1),
    ]
    return {f"c{n}": [make() for _ in range(ROWS)] for n, make in enumerate(makers, 1)}


def write_sources(folder, columns):
    rows = list(zip(*columns.values(), strict=True))
    with (folder / "t1.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([list(columns), *rows])
    # A table for each column too, so that no neighbour gives it away.
    script = f"CREATE TABLE t ({' text, '.join(columns)} text, PRIMARY KEY (c1));\n"
    script += "".join(f"INSERT INTO t VALUES {row!r};\n" for row in rows)
    for name, values in columns.items():
        script += f"CREATE TABLE t_{name} (x text);\n"
        script += f"INSERT INTO t_{name} VALUES {', '.join(f'({v!r})' for v in values)};\n"
    (folder / "t2.sql").write_text(script, "utf-8")
    with closing(sqlite3.connect(folder / "t3.db")) as database:
        database.executescript(script)
    return [folder / name for name in ("t1.csv", "t2.sql", "t3.db")]


def content(path):
    data = path.read_bytes()
    if path.suffix == ".xlsx":
        with zipfile.ZipFile(path) as book:
            return b"".join(map(book.read, book.namelist()))
    if path.suffix == ".dump":
        packing = "gzip" if data[4:6] == b"\x1f\x8b" else "zstd"
        return pa.CompressedInputStream(pa.BufferReader(data[4:]), packing).read()
    return data


def test_no_canary_is_kept_or_shown(local, cypher, run_command, tmp_path):
    cypher("MATCH (n) DETACH DELETE n")
    run = partial(run_command, env={"RACTGRAPH_HOME": local.home})
    columns = people(Random(0))
    sources = write_sources(tmp_path, columns)
    (out := tmp_path / "out").mkdir()
    # These were readable in the graph once. Neo4j packs plain ASCII, where no search would find it.
    once = {"gone": "Removed Façade!", "hidden": "Masked Façade!", "kept": "Staying Façade!"}
    with ractgraph.connect(local) as graph:
        for name, value in once.items():
            (file := tmp_path / f"{name}.csv").write_text(f"id,memo\n1,{value}\n", "utf-8")
            ractgraph.ingest(graph, name, file, options=ReadOptions(allow=("memo",)))
        ractgraph.remove(graph, "gone")
        lifted = ReadOptions(reset=("allow",))
        ractgraph.ingest(graph, "hidden", tmp_path / "hidden.csv", options=lifted)

    pair = "--source", "t1", "--target", "t2"
    said = [
        run("inspect", *sources[:2], "--json"),
        run("ingest", "t3", sources[2]),
        run("match", *sources[:2], "t3"),
        run("explain", "t1.t1.c2"),
        run("accept", "t1.t1.c2", "t2.t.c2"),
        run("export", "matches", *pair, "--samples", "--out", out / "matches.xlsx"),
        run("export", "report", *pair, "--samples", "--out", out / "report.html"),
        run("export", "sql", *pair),
    ]
    with ractgraph.connect(local) as graph:
        places = {"graph": "".join(everything(graph)).encode()}
    said.append(run("db", "backup", out / "graph.dump"))
    places["output"] = "".join(done.stdout + done.stderr for done in said).encode()
    places |= {str(path): content(path) for path in out.iterdir()}
    assert all(once["kept"].encode() in places[p] for p in ("graph", str(out / "graph.dump")))
    for place, data in places.items():
        assert once["gone"].encode() not in data and once["hidden"].encode() not in data, place

    places |= {str(path): content(path) for path in local.home.rglob("*") if path.is_file()}
    assert any("embeddings" in place for place in places)
    canaries = {value for values in columns.values() for value in values}
    canaries |= {part for value in canaries for part in value.split() if len(part) == 10}
    spellings = {spell(value).encode() for value in canaries for spell in (str, str.lower)}
    for place, data in places.items():
        # Without its zero bytes, UTF-16 reads as plain text.
        assert not list(filter(data.replace(b"\0", b"").__contains__, spellings)), place
