"""`examine` against the verdicts of real databases. SEEDS=300 tries more."""

import os
import random

import pytest

from ractgraph.loading.examine import Target, examine
from ractgraph.loading.records import Rows
from ractgraph.loading.stage import staging
from ractgraph.loading.write import opened
from ractgraph.settings import Settings
from ractgraph.sources import ReadOptions, read_schema
from tests.loading.random_tables import (
    as_query,
    connected,
    new_target,
    random_row,
    random_tables,
)
from tests.loading.random_values import DIALECTS

OPTIONS = ReadOptions(samples=False, infer_keys=False)
FIRST = int(os.environ.get("FIRST_SEED", 0))


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("seed", range(FIRST, FIRST + int(os.environ.get("SEEDS", 1))))
def test_a_row_has_a_fault_just_if_the_target_refuses_or_changes_it(seed, dialect, tmp_path):
    rng = random.Random(f"{seed} {dialect}")
    tables = random_tables(rng, dialect)
    with new_target(dialect, tmp_path, tables) as twin, staging(Settings()) as stage:
        with new_target(dialect, tmp_path, tables) as real:
            for table in tables * 2:
                row = random_row(rng, table, twin)
                assert real.takes(table, row) == twin.takes(table, row)
        schema = read_schema(real.place, options=OPTIONS)
        target = Target(stage, schema, schema.tables, real.place, OPTIONS)
        taken = [[] for _ in tables]

        def examined(rows):
            each = zip(schema.tables, tables, rows, strict=True)
            queries = [Rows(s, as_query(rng, table, own)) for s, table, own in each if own]
            return examine(stage, target, queries)

        for _ in range(8):
            table = tables[place := rng.randrange(len(tables))]
            row = random_row(rng, table, twin)
            found = examined([[*own, row] if n == place else own for n, own in enumerate(taken)])
            said = [(fault.text, fault.columns) for fault in found.faults], found.unchecked
            story = f"{said}\n{row}\n{[(c.name, c.kind.type(dialect)) for c in table.columns]}"
            story += f"\n{table.constraints + table.afterwards}\n{twin.rows(table)}"
            if twin.takes(table, row):
                assert not found.faults, story
                taken[place].append(row)
            else:
                assert found.faults or any("some rows" in each for each in found.unchecked), story
                assert all(fault.count == 1 for fault in found.faults), story
            assert all("some rows" in each for each in found.unchecked), story

        for row in taken[0] if "ahead" in tables[0].columns[-1].name and taken[-1] else ():
            row["ahead"] = rng.choice(taken[-1])["id"]
            twin.run(f'UPDATE "T 0" SET ahead = {row["ahead"]} WHERE id = {row["id"]}')
        found = examined([rng.sample(own, len(own)) for own in taken])
        assert not found.faults
        with opened(real.place, 10) as database:
            database.write(stage, found.batches, lambda counts: None)
        with connected(dialect, real.place) as real:
            assert [real.rows(table) for table in tables] == [twin.rows(table) for table in tables]
