"""A mapping run on real rows without a graph: by `load`'s own steps, by its script, as SELECTs."""

from contextlib import contextmanager

from ractgraph.loading.stage import staging
from ractgraph.loading.trial import Task, target_of, try_out
from ractgraph.loading.write import opened
from ractgraph.settings import Settings
from ractgraph.sources import ReadOptions, read_schema
from ractgraph.transform.dialects import Writer
from ractgraph.transform.plan import make_plan
from ractgraph.transform.script import Script
from tests.loading.random_tables import connected, new_place
from tests.transform.builders import answered, decided, mapping
from tests.transform.engines import comparable


class Move:
    """One database with the source's tables, and the target's, whose names start with `t_`."""

    def __init__(self, folder, ddl, matches, dialect="sqlite"):
        self.dialect, self.place = dialect, new_place(dialect, folder)
        with self.database() as database:
            for statement in filter(str.strip, ddl.split(";\n")):
                database.run(statement)
        source, target = (
            read_schema(self.place, name=name, options=ReadOptions(infer_keys=False, **which))
            for name, which in (("s", {"exclude": ["t_*"]}), ("t", {"include": ["t_*"]}))
        )
        pairs = [match.split() for match in matches.split(", ")]
        self.known = mapping(
            source,
            target,
            *(" ".join(pair) for pair in pairs if "." in pair[0]),
            decisions=[decided(f"s.{a}", f"t.{b}") for a, b in pairs if "." not in a],
        )

    def database(self):
        return connected(self.dialect, self.place)

    def map(self, *rules):
        """Each is what follows `map t.`, or a whole command."""
        for rule in rules:
            command = rule if rule.startswith("ractgraph ") else f"ractgraph map t.{rule}"
            self.known = answered(self.known, command)
        return self

    @contextmanager
    def _tried(self):
        task = Task(self.known, make_plan(self.known), [self.place], ReadOptions(), False, 0)
        with staging(Settings()) as stage:
            yield stage, *try_out(task, stage, target_of(task, stage, self.place), "there")

    def check(self):
        with self._tried() as (_, report, _):
            return report

    def load(self):
        with self._tried() as (stage, report, batches), opened(self.place, 10) as database:
            assert not report.findings
            database.write(stage, batches, lambda counts: None)
        return self.rows()

    def script(self):
        return Script(make_plan(self.known), Writer(self.dialect), None, None).statements()

    def run_script(self):
        with self.database() as database:
            for statement in self.script():
                database.run(statement)
        return self.rows()

    def rows(self):
        with self.database() as database:
            found = {
                t.name: database.run(f"SELECT * FROM {t.name}") for t in self.known.target.tables
            }
        return {name: in_order(rows) for name, rows in found.items()}


def in_order(rows):
    rows = [tuple(map(comparable, row)) for row in rows]
    return sorted(
        rows, key=lambda row: [(value is not None, value is None or value) for value in row]
    )
