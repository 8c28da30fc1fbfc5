"""Files, from a real graph."""

import csv
import json
import re

import pytest

import ractgraph
from ractgraph.errors import RactgraphError
from ractgraph.export.dbt import export_dbt
from ractgraph.export.lists import export_candidates, export_matches, export_tables
from ractgraph.export.picture import picture
from ractgraph.export.report import export_report
from ractgraph.matching.encoding.runtimes import SMALL_ENCODER
from ractgraph.plumbing.files import write_text
from ractgraph.review import accept, no_match, reject
from ractgraph.sources.grid import read_grids
from ractgraph.transform.answers import map_column
from ractgraph.transform.coverage import coverage
from ractgraph.transform.plan import make_plan
from ractgraph.transform.sql import export_sql
from tests.transform.builders import crm, mapping, schema, shop, store

ENDS = ["source_schema", "source_table", "source_column", "target_schema", "target_table"]


@pytest.fixture
def mapped(graph):
    source = shop()
    source.tables[1].columns[1].samples = ["Ouagadougou"]
    store(graph, source, crm())
    accept(graph, "shop.customers.id", "crm.clients.id")
    accept(graph, "shop.cities.name", "crm.clients.city")
    return graph


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_lists(mapped, tmp_path, capfd):
    ractgraph.match(mapped, options=ractgraph.MatchOptions(method="cosine", encoder=SMALL_ENCODER))
    reject(mapped, "shop.orders.total", "crm.sales.total")
    export_matches(mapped, tmp_path / "m.csv", target="shop")
    export_candidates(mapped, tmp_path / "c.csv")
    export_tables(mapped, tmp_path / "t.csv", "shop")
    matches, candidates, tables = (rows(tmp_path / f"{name}.csv") for name in "mct")

    assert (
        [*matches[0]]
        == [*candidates[0]]
        == [*ENDS, "target_column", "score", "rank", "status", "kind"]
    )
    assert {row["source_schema"] for row in matches} == {"crm"}
    assert {row["status"] for row in matches} == {"accepted", "suggested"}
    assert sorted(r["source_schema"] for r in candidates if r["status"] == "rejected") == [
        "crm",
        "shop",
    ]
    assert [*tables[0]] == [*ENDS, "score", "rank"]
    assert len(tables) == len(shop().columns()) * len(crm().tables)
    capfd.readouterr()
    export_matches(mapped, target="shop", as_json=True)
    printed = json.loads(capfd.readouterr().out)
    assert [row["source_column"] for row in printed] == [row["source_column"] for row in matches]


def test_a_failure_leaves_the_old_file(tmp_path):
    def pieces():
        yield "new"
        raise OSError(28, "No space left on device")

    (path := tmp_path / "out.csv").write_text("old")
    path.chmod(0o600)
    with pytest.raises(RactgraphError, match="No space left"):
        write_text(path, pieces())
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
    write_text(path, ["new"])
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.parametrize("samples", [False, True])
def test_samples_appear_only_when_asked_for(mapped, tmp_path, samples):
    export_report(mapped, tmp_path / "r.html", "shop", samples=samples)
    export_matches(mapped, tmp_path / "m.xlsx", samples=samples)
    cells = [list(grid.rows()) for grid in read_grids(tmp_path / "m.xlsx")]
    for text in ((tmp_path / "r.html").read_text(encoding="utf-8"), str(cells)):
        assert ("Ouagadougou" in text) == samples


def test_the_direction_is_not_guessed(mapped, tmp_path):
    with pytest.raises(RactgraphError, match="Say which schema goes into which"):
        export_sql(mapped, tmp_path / "out.sql")
    assert export_sql(mapped, tmp_path / "out.sql", target="crm") == 2


def test_dbt_replaces_only_its_own_files(mapped, tmp_path):
    for _ in range(2):
        export_dbt(mapped, tmp_path, "shop")
    names = {path.name for path in tmp_path.iterdir()}
    assert names == {"crm__clients.sql", "crm__sales.sql", "schema.yml"}
    assert re.findall(r"{{.*?}}", (tmp_path / "crm__clients.sql").read_text()) == [
        "{{ source('shop', 'customers') }}",
        "{{ source('shop', 'cities') }}",
    ]
    (tmp_path / "schema.yml").write_text("version: 2\n")
    with pytest.raises(RactgraphError, match="not ours to replace"):
        export_dbt(mapped, tmp_path, "shop")


def test_an_answer_outlasts_a_rename_and_can_be_cleared(mapped, tmp_path):
    map_column(mapped, "crm.clients.name", "shop", expr="first + ' ' + [last]", dialect="tsql")
    ractgraph.rename(mapped, "shop", "store")
    export_sql(mapped, tmp_path / "out.sql", "store", dialect="mssql")
    assert "[customers].[first] + ' ' + [customers].[last]" in (tmp_path / "out.sql").read_text()
    map_column(mapped, "crm.clients.name", "store", clear=True)
    assert "crm.clients.name" in coverage(mapped, "store", "crm").required_unfilled
    with pytest.raises(RactgraphError, match="no answer"):
        map_column(mapped, "crm.clients.name", "store", clear=True)


def test_strict_coverage_fails_until_every_gap_is_decided(graph, run_command):
    store(graph, schema("s", a="id pk, old"), schema("t", z="id pk", log="id pk"))
    accept(graph, "s.a.id", "t.z.id")
    failed = run_command("coverage", "s", "t", "--strict", "--json", check=False)
    found = json.loads(failed.stdout)
    assert (failed.returncode, found["dropped"], found["required_unfilled"]) == (
        1,
        ["s.a.old"],
        ["t.log.id"],
    )
    no_match(graph, "s.a.old", "t")
    map_column(graph, "t.log.id", "s", none=True)
    assert run_command("coverage", "s", "t", "--strict").returncode == 0


def test_a_crowded_picture_leaves_no_table_without_a_line():
    wide = ", ".join(f"c{i}" for i in range(8))
    source = schema("s", **{f"a{i}": "x" for i in range(8)})
    target = schema("t", **{f"b{i}": wide for i in range(6)})
    matches = [f"a{i}.x b{j}.c{i}" for i in range(8) for j in range(6)]
    drawn = picture(make_plan(mapping(source, target, *matches)))
    shown = [link for link in drawn.links if not link.far]
    assert drawn.crowded and len(shown) < 8 + 6
    assert {link.source.table.label for link in shown} == {f"a{i}" for i in range(8)}
    assert {link.target.table.label for link in shown} == {f"b{i}" for i in range(6)}
