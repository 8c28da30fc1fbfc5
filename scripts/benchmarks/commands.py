"""The rows of the benchmark for one scenario."""

import csv
import json
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from threading import Event, Thread

import ractgraph
from ractgraph import Graph
from ractgraph.model.schema import make_uid
from scripts.benchmarks.timing import process, seconds_of
from scripts.peers.measure import RUNNER, interpreter

Words = tuple[str | Path, ...]
COMMAND = (sys.executable, "-m", "ractgraph")
SHORTLISTED = """UNWIND $pairs AS pair
MATCH (a:Ractgraph {uid: pair[0]}), (b:Ractgraph {uid: pair[1]})
RETURN avg(toInteger(EXISTS { (a)-[:CANDIDATE]-(b) })) AS share"""
CLEAR = "MATCH (n:Ractgraph) CALL (n) { DETACH DELETE n } IN TRANSACTIONS OF 2000 ROWS"


class Benchmark:
    def __init__(self, graph: Graph, folder: Path, repeats: int) -> None:
        self.graph, self.folder, self.repeats = graph, folder, repeats
        self.files = sorted(set(folder.glob("*.csv")) - {folder / "matches.csv"})
        with (folder / "matches.csv").open(encoding="utf-8", newline="") as file:
            rows = list(csv.reader(file))[1:]
        self.truth = [(make_uid(*row[:3]), make_uid(*row[3:6])) for row in rows]
        self.source, self.target = rows[0][0], rows[0][3]
        self.out = graph.settings.home / folder.name
        self.out.mkdir(exist_ok=True)

    def start_afresh(self) -> None:
        with self.graph.driver.session() as session:
            session.run(CLEAR).consume()
        for cache in ("embeddings", "models"):
            shutil.rmtree(self.graph.settings.home / cache, ignore_errors=True)

    def row(
        self,
        label: str,
        words: Words,
        call: Callable[[], object] | None = None,
        before: Callable[[], object] = lambda: None,
    ) -> None:
        runs, calls = [], []
        for _ in range(self.repeats):
            if call:
                before()
                calls.append(seconds_of(call))
            before()
            runs.append(process(*COMMAND, *words))
        seconds, memory = (median(figures) for figures in zip(*runs, strict=True))
        python = f"{median(calls):.3f}" if calls else ""
        print(f"| {label} | {seconds:.2f} | {memory:.0f} | {python} |", flush=True)

    def first_match(self, with_python: bool) -> None:
        call = partial(ractgraph.match, self.graph, *self.files) if with_python else None
        self.row("match, first", ("match", *self.files), call, self.start_afresh)
        run = self.graph.run("runs/current")[0]["run"]
        share = self.graph.driver.execute_query(SHORTLISTED, pairs=self.truth).records[0]["share"]
        print(f"| stages {json.loads(run['times'])}; {share:.1%} shortlisted | | | |", flush=True)

    def commands(self) -> None:
        graph, (a, b), schemas = self.graph, self.truth[0], (self.source, self.target)
        between = ("--source", self.source, "--target", self.target)
        book, first = self.out / "matches.xlsx", self.files[0]
        self.row("--help", ("--help",))
        self.row("inspect", ("inspect", first), partial(ractgraph.read_schema, first))
        queue = seconds_of(lambda: ractgraph.ReviewQueue(graph, *schemas).card)
        print(f"| review, first card | | | {queue:.3f} |")
        steps: list[tuple[Words, Callable[..., object], Words]] = [
            (("match",), ractgraph.match, ()),
            (("ingest",), ractgraph.ingest, (first.stem, first)),
            (("schemas",), ractgraph.schemas, ()),
            (("keys", "list"), ractgraph.keys, (self.source,)),
            (("explain",), ractgraph.explain, (a,)),
            (("lineage",), ractgraph.lineage_of, (a,)),
            (("browse", "--no-open"), ractgraph.browse, (a,)),
            (("reject",), ractgraph.reject, (a, b)),
            (("accept",), ractgraph.accept, (a, b)),
            (("decisions",), ractgraph.list_decisions, ()),
            (("coverage",), ractgraph.coverage, schemas),
        ]
        for words, function, given in steps:
            self.row(" ".join(words), (*words, *given), partial(function, graph, *given))
        self.row(
            "map",
            ("map", b, "--source", self.source, "--none"),
            partial(ractgraph.map_column, graph, b, self.source, none=True),
        )
        files = ("m.csv", "c.csv", "t.csv", "load.sql", "dbt", "d.jsonl", "r.html", book.name)
        files += ("mapping.yaml",)
        kinds = ("matches", "candidates", "tables", "sql", "dbt", "decisions", "report", "matches")
        kinds += ("mapping",)
        for kind, name in zip(kinds, files, strict=True):
            out = self.out / name
            call = partial(getattr(ractgraph, f"export_{kind}"), graph, out, *schemas)
            self.row(f"export {kind} {out.suffix}", ("export", kind, "--out", out, *between), call)
        self.row("import", ("import", book), partial(ractgraph.import_decisions, graph, book))
        self.row("train", ("train",), partial(ractgraph.train, graph))

    def library(self) -> None:
        a, b = self.truth[0]
        tables = [uid.rpartition(".")[0] for uid, _ in self.truth if uid.startswith(self.source)]
        values = {"column": a, "a": a, "b": b, "table": tables[0], "other_table": tables[-1]}
        values |= {"schema": self.source, "source": self.source, "target": self.target}
        for name, query in ractgraph.library().items():
            given = {p.name: values[p.name] for p in query.parameters if p.name in values}
            call = partial(ractgraph.query, self.graph, name, **given)
            call()  # Neo4j plans a query once
            self.row(
                f"query {name}",
                ("query", name, *(f"--param={k}={v}" for k, v in given.items())),
                call,
            )
            cypher = partial(
                self.graph.driver.execute_query, query.cypher, given | {"by": None, "note": None}
            )
            print(f"| {name}, in Cypher | | | {median(seconds_of(cypher) for _ in range(3)):.3f} |")

    def worker(self) -> None:
        """From a decision to the rematched graph."""
        stop, done = Event(), Event()

        def work() -> None:
            with ractgraph.connect() as own:
                for _ in ractgraph.watch(own, stop):
                    done.set()

        thread = Thread(target=work)
        ractgraph.accept(self.graph, *self.truth[-1])
        thread.start()
        done.wait()  # which warms it up
        times = []
        for a, b in self.truth[1 : 1 + 7 * self.repeats]:
            done.clear()
            ractgraph.accept(self.graph, a, b)
            times.append(seconds_of(done.wait))
        stop.set()
        thread.join()
        for label, seconds in (("median", median(times)), ("slowest", max(times))):
            print(f"| worker, {label} of {len(times)} | | | {seconds:.3f} |", flush=True)

    def peers(self, work: Path) -> None:
        magneto = interpreter(work, "magneto", "3.12")
        recipe = Path(__file__).parents[1] / "plain_recipe.py"
        for label, words in {
            "Magneto": (magneto, RUNNER, "magneto", self.folder, self.out, "--setup", "bipartite"),
            "the paper's plain recipe": (sys.executable, recipe, *self.files),
        }.items():
            print("| {} | {:.1f} | {} | |".format(label, *process(*words)), flush=True)
        words = ("match", "--method", "ract", *self.files)
        self.row("match --method ract", words, before=self.start_afresh)
