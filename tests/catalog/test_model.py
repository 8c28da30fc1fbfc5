"""Random changes to a schema, against a model that knows each column by an identity of its own.

A decision is made on identities. Whatever happens to names, namespaces and files, it stands on the
same ones, or waits while one of them is away.
"""

import random
from itertools import count

import pytest

import ractgraph
from ractgraph import ConfirmationNeeded, ReadOptions
from ractgraph.catalog.mentions import mentions
from tests.support import everything

LIVE, ARCHIVE, BUYERS = TABLES = range(3)
NAMESPACES = "live", "archive", "live"
COLUMNS = range(3)
TARGETS = ["t.sale.x", "t.sale.y"]
ACTIONS = (
    *("match", "map", "key", "key", "unique"),
    *("select", "select", "rename_column", "rename_table", "rename_schema", "recase"),
    *("remove", "change_origin"),
)


class Model:
    """A column's identity is (table, place)."""

    def __init__(self, graph, folder, draw):
        self.graph, self.folder, self.draw, self.serial = graph, folder, draw, count()
        self.schema, self.path = "s", folder / "s.sql"
        self.tables = ["orders", "orders", "buyers"]
        self.columns = [["tenant", "no", "ref"] for _ in TABLES]
        self.loaded, self.held = list(TABLES), {}
        (folder / "t.sql").write_text("CREATE TABLE sale (x int, y int);")
        ractgraph.ingest(graph, "t", folder / "t.sql")
        self.ingest()

    def ingest(self, yes=True):
        self.path.write_text(
            "".join(
                f"CREATE TABLE {NAMESPACES[t]}.{self.tables[t]} "
                f"({', '.join(f'{name} int' for name in self.columns[t])});"
                for t in self.loaded
            )
        )
        options = ReadOptions(infer_keys=False)
        ractgraph.ingest(self.graph, self.schema, self.path, options=options, yes=yes)

    def table_uid(self, table):
        several = len({NAMESPACES[t] for t in self.loaded}) > 1
        return ".".join([self.schema, *[NAMESPACES[table]] * several, self.tables[table]])

    def uid(self, column):
        return f"{self.table_uid(column[0])}.{self.columns[column[0]][column[1]]}"

    def column(self):
        return self.draw.choice(self.loaded), self.draw.choice(COLUMNS)

    def composite(self, table):
        return (table, 0), (table, self.draw.choice(COLUMNS[1:]))

    def match(self):
        column, target = self.column(), self.draw.choice(TARGETS)
        verdict = self.draw.choice(["accepted", "rejected"])
        ractgraph.decide(self.graph, self.uid(column), target, verdict)
        self.held["match", column, target] = verdict, [column], target

    def map(self):
        column, target = self.column(), self.draw.choice(TARGETS)
        *_, name = label = self.uid(column).split(".")[1:]
        forms = f"{'.'.join(label)} + 1", f"(SELECT MAX({name}) FROM {'.'.join(label[:-1])})"
        ractgraph.map_column(self.graph, target, self.schema, expr=self.draw.choice(forms))
        self.held["map", target] = "accepted", [column], target

    def key(self):
        own, other = (self.composite(self.draw.choice(self.loaded)) for _ in range(2))
        if own[0] != other[0]:
            order = self.draw.choice([1, -1])
            ractgraph.add_key(self.graph, *([*map(self.uid, k)][::order] for k in (own, other)))
            self.held["key", own, other] = "accepted", [*own, *other], None

    def unique(self):
        columns = self.composite(self.draw.choice(self.loaded))[self.draw.choice([0, 1]) :]
        uids = list(map(self.uid, columns))
        holds = self.held.get(("unique", columns), [None])[0] == "accepted"
        if holds:
            ractgraph.drop_unique_key(self.graph, uids)
        else:
            ractgraph.add_unique_key(self.graph, uids, primary=self.draw.random() < 0.5)
        self.held["unique", columns] = "rejected" if holds else "accepted", list(columns), None

    def select(self):
        self.loaded = sorted(self.draw.sample(TABLES, self.draw.choice([1, 1, 2, 3])))
        self.ingest()

    def is_decided(self, test):
        return any(test(column) for _, columns, _ in self.held.values() for column in columns)

    def rename_column(self):
        table, place = column = self.column()
        old, names = self.uid(column), self.columns[table]
        if self.draw.random() < 0.5:
            names.append(names[place])  # a new column takes the old name
        names[place] = f"c{next(self.serial)}"
        self.ingest()
        if self.is_decided(column.__eq__):
            ractgraph.rename(self.graph, old, self.uid(column))

    def rename_table(self):
        table = self.draw.choice(self.loaded)
        old = f"{self.schema}.{NAMESPACES[table]}.{self.tables[table]}"
        self.tables[table] = f"t{next(self.serial)}"
        self.ingest()
        if self.is_decided(lambda column: column[0] == table):
            ractgraph.rename(self.graph, old, self.table_uid(table))

    def rename_schema(self):
        old, self.schema = self.schema, f"s{next(self.serial)}"
        ractgraph.rename(self.graph, old, self.schema)

    def recase(self):
        table = self.draw.choice(TABLES)
        self.tables[table] = self.tables[table].swapcase()
        self.columns[table] = [name.swapcase() for name in self.columns[table]]
        self.ingest()

    def remove(self):
        ractgraph.remove(self.graph, self.schema, yes=True)
        self.select()

    def change_origin(self):
        self.path = self.folder / f"{next(self.serial)}.sql"
        before = everything(self.graph)
        with pytest.raises(ConfirmationNeeded):
            self.ingest(yes=False)
        assert everything(self.graph) == before
        self.ingest()

    def check(self):
        here = {s: v for s, v in self.held.items() if all(c[0] in self.loaded for c in v[1])}
        decisions = ractgraph.list_decisions(self.graph)
        waiting = {decision.id for decision in ractgraph.orphaned_decisions(self.graph)}
        assert len(decisions) == len(self.held)
        columns = {
            self.uid((t, place)) for t in self.loaded for place in range(len(self.columns[t]))
        }
        columns |= set(TARGETS)
        found = [
            (d.topic, d.verdict, sorted(mentions(d) & columns))
            for d in decisions
            if d.id not in waiting
        ]
        assert sorted(found) == sorted(
            (subject[0], verdict, sorted({*map(self.uid, own), *filter(None, [target])}))
            for subject, (verdict, own, target) in here.items()
        )

        def accepted(topic):
            held = [v for subject, v in here.items() if (subject[0], v[0]) == (topic, "accepted")]
            return sorted(sorted([*map(self.uid, own), *filter(None, [t])]) for _, own, t in held)

        keys = ractgraph.keys(self.graph, self.schema)
        assert sorted(sorted(k.columns + k.referenced) for k in keys) == accepted("key")
        unique = ractgraph.unique_keys(self.graph, self.schema)
        assert sorted(sorted(key.columns) for key in unique) == accepted("unique")
        matches = ractgraph.matches(self.graph)
        assert sorted(sorted([m.source_uid, m.target_uid]) for m in matches) == accepted("match")


@pytest.mark.parametrize("seed", range(6))
def test_a_decision_follows_only_its_own_columns(graph, tmp_path, seed):
    draw = random.Random(seed)
    model = Model(graph, tmp_path, draw)
    for action in [*ACTIONS[:5], *draw.sample(ACTIONS, len(ACTIONS)), *draw.choices(ACTIONS, k=7)]:
        print(action)
        getattr(model, action)()
        model.check()
