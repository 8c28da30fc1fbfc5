"""Random tables, filters, keys and orphan rules, against what plain Python makes of them.

SEEDS=300 tries more.
"""

import os
import random

import pytest

from ractgraph.transform.plan import make_plan
from tests.loading.moving import Move, in_order
from tests.loading.random_values import DIALECTS

IDS, HELD = range(1, 8), 50


def random_case(rng, dialect):
    """Each table has `ref`, to any table. A row is `(id, ref, flag)`."""
    tables = []
    for place in range(count := rng.randint(1, 3)):
        parent = rng.randrange(place + 1 if dialect == "duckdb" else count)
        ids = rng.sample(IDS, 5)
        # In DuckDB, no row may be its own ancestor.
        refs = [range(1, n) if parent == place and dialect == "duckdb" else IDS for n in ids]
        rows = [
            (n, rng.choice([None, 0, *own]), rng.randint(0, 3))
            for n, own in zip(ids, refs, strict=True)
        ]
        tables.append({
            "parent": parent,
            "rows": rows,
            "filtered": rng.random() < 0.5,
            "keys": rng.choice(["kept", "new", "shifted"]),
            "guarded": rng.random() < 0.5,
            "orphans": rng.choice(["null", "drop"]) if parent <= place else "null",
        })  # fmt: skip
    return tables


def expected(tables):
    rows = [[row for row in t["rows"] if row[2] or not t["filtered"]] for t in tables]
    keys = []
    for table, own in zip(tables, rows, strict=True):
        ranks = {n: HELD + rank for rank, (n, *_) in enumerate(sorted(own), 1)}
        shifts = {n: n + 100 * (table["keys"] == "shifted") for n in ranks}
        keys.append(ranks if table["keys"] == "new" else shifts)

    def is_orphan(table, ref):
        is_given = ref is not None and not (table["guarded"] and ref == 0)
        return is_given and ref not in {row[0] for row in rows[table["parent"]]}

    for _ in range(len(IDS) * len(tables)):
        for place, table in enumerate(tables):
            if table["orphans"] == "drop":
                rows[place] = [row for row in rows[place] if not is_orphan(table, row[1])]
    found = {}
    for place, table in enumerate(tables):
        parents = {n: keys[table["parent"]][n] for n, *_ in rows[table["parent"]]}
        own = [(keys[place][n], parents.get(ref), flag) for n, ref, flag in rows[place]]
        found[f"t_{place}"] = in_order([(HELD, None, None), *own])
    return found


def moved(tables, folder, dialect):
    ddl, later, matches, rules = [], [], [], []
    for n, table in enumerate(tables):
        rows = ", ".join(map(str, table["rows"])).replace("None", "NULL")
        key = f"FOREIGN KEY (ref) REFERENCES t_{table['parent']} (id)"
        is_inline = dialect in ("sqlite", "duckdb")
        columns = "id int PRIMARY KEY, ref int, flag int"
        ddl += [f"CREATE TABLE s{n} ({columns})", f"INSERT INTO s{n} VALUES {rows}"]
        ddl += [f"CREATE TABLE t_{n} ({columns}{f', {key}' * is_inline})"]
        later += [f"ALTER TABLE t_{n} ADD {key}"] * (not is_inline)
        later += [f"INSERT INTO t_{n} (id) VALUES ({HELD})"]
        matches += [f"s{n}.{name} t_{n}.{name}" for name in ("id", "ref", "flag")]
        rules += [f"ractgraph keys add s.s{n}.ref s.s{table['parent']}.id"]
        rules += [f"t_{n} --where 'flag > 0'"] * table["filtered"]
        how = {"new": "--new-keys", "shifted": "--expr 'id + 100'"}.get(table["keys"])
        rules += [f"t_{n}.id {how}"] * bool(how)
        rules += [f"t_{n}.ref --expr 'NULLIF(ref, 0)'"] * table["guarded"]
        rules += [f"t_{n}.ref --orphans {table['orphans']}"]
    return Move(folder, ";\n".join(ddl + later), ", ".join(matches), dialect).map(*rules)


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 2))))
def test_the_script_and_load_give_the_rows_that_the_rules_mean(seed, dialect, tmp_path):
    tables = random_case(random.Random(f"{seed} {dialect}"), dialect)
    move = moved(tables, tmp_path, dialect)
    assert not make_plan(move.known).questions()
    assert move.run_script() == expected(tables), tables
    assert moved(tables, tmp_path, dialect).load() == expected(tables), tables
