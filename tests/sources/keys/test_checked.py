"""A data file's columns are unique only where all its rows show it."""

import random
from itertools import combinations

import pandas
import polars
import pytest

from ractgraph.sources import rows
from ractgraph.sources.keys import checked

KINDS = ["csv", "parquet", "ndjson", "json", "pandas", "polars"]


@pytest.fixture
def table_of(tmp_path, read):
    def table_of(kind, **columns):
        source = polars.DataFrame({name: list(values) for name, values in columns.items()})
        if kind == "pandas":
            source = pandas.DataFrame(source.to_dict(as_series=False))
        elif kind != "polars":
            getattr(source, f"write_{kind}")(source := tmp_path / f"t.{kind}")
        return read(source, infer_keys=True).tables[0]

    return table_of


def unique(table):
    return [c.name for c in table.columns if c.unique] + table.unique_keys


@pytest.mark.parametrize("size", [40, 6000])
@pytest.mark.parametrize("kind", KINDS)
def test_one_repeat_anywhere_ends_a_key(table_of, kind, size):
    numbers = range(size)
    table = table_of(
        kind,
        shelf=(n // 20 for n in numbers),
        slot=(n % 20 for n in numbers),
        id=[*range(size - 1), size - 2],
        tag=(f"T{n}" for n in numbers),
        word=[*(f"w{n}" for n in range(size - 1)), "W19"],
    )
    assert unique(table)[:2] == ["tag", ["shelf", "slot"]]


@pytest.mark.parametrize("kind", KINDS)
def test_what_is_too_large_to_check_stays_a_guess(table_of, monkeypatch, kind):
    monkeypatch.setattr(checked, "MAX_CHECKED_VALUES", 1500)
    table = table_of(kind, id=range(2000))
    assert (unique(table), table.primary_key, table.primary_key_inferred) == ([], ["id"], True)


def test_a_file_that_is_too_large_to_hold_is_sampled_as_ever(table_of, monkeypatch):
    held = table_of("csv", id=range(2000))
    monkeypatch.setattr(rows, "MAX_HELD_BYTES", 70_000)
    table = table_of("csv", id=range(2000))
    assert (unique(held), unique(table), table.columns[0].dialect) == (["id"], [], "sampled")
    assert (table.rows, table.columns[0].profile) == (2000, held.columns[0].profile)


@pytest.mark.parametrize("seed", range(20))
def test_the_keys_of_random_rows_are_the_smallest_unique_sets(table_of, seed):
    chance = random.Random(seed)
    size = chance.randrange(2, 30)
    columns = {name: chance.choices(range(chance.choice([2, 6, 99])), k=size) for name in "abcde"}
    smallest = []
    for names in (names for n in range(1, 6) for names in combinations(columns, n)):
        is_unique = len(set(zip(*map(columns.get, names), strict=True))) == size
        if is_unique and not any(set(key) < set(names) for key in smallest):
            smallest.append(names)
    assert sorted(map(tuple, unique(table_of("parquet", **columns)))) == sorted(smallest)


@pytest.mark.parametrize("cells", ["1\n1.0\n2", "a\nA \nb", "1\nNULL\nNULL"])
def test_values_that_a_database_takes_for_equal_repeat(write, read, cells):
    assert unique(read(write("t.csv", f"code\n{cells}\n"), infer_keys=True).tables[0]) == []


def test_a_key_holds_across_a_tables_parts(tmp_path, write, read):
    write("lake/t/part-0.csv", "id,line\n1,1\n2,2\n")
    write("lake/t/part-1.csv", "id,line\n3,1\n4,2\n")
    assert unique(read(tmp_path / "lake", infer_keys=True).tables[0]) == ["id"]


def test_a_column_that_is_unique_by_chance_is_nobodys_key(tmp_path, write, read):
    write("d/vans.csv", "id,depot_id\n1,1\n2,2\n")
    write("d/trips.csv", "id,depot_id\n1,1\n2,1\n")
    trips, vans = read(tmp_path / "d", infer_keys=True).tables
    assert (unique(vans), trips.foreign_keys) == (["id", "depot_id"], [])
