"""Two projects in one graph, with sources of the same names."""

import pytest

import ractgraph
from ractgraph import ConfirmationNeeded, RactgraphError
from ractgraph.sources.origins import continues, origin_of
from tests.support import ERP, QUICK, SHOP, decision, dictionary, everything, record, statuses


@pytest.fixture
def projects(tmp_path, monkeypatch):
    """`north` and `south` each have the folders `shop` and `erp`. The test runs in `north`."""
    for project in ("north", "south"):
        for name, tables in (("shop", SHOP), ("erp", ERP)):
            (folder := tmp_path / project / name).mkdir(parents=True)
            dictionary(folder, "columns", tables)
    monkeypatch.chdir(tmp_path / "north")
    return tmp_path / "north", tmp_path / "south"


def test_match_never_answers_for_another_project(graph, projects, monkeypatch):
    north, south = projects
    ractgraph.match(graph, "shop", "erp", options=QUICK)
    dictionary(north / "shop", "columns", SHOP | {"notes": ["text"]})
    again = ractgraph.match(graph, "shop", "erp", options=QUICK)
    assert again.ingested[0].added == ["shop.notes", "shop.notes.text"]

    monkeypatch.chdir(south)
    before = everything(graph)
    for inputs, target in [(("shop", "erp"), None), (("mine=shop",), "erp"), (("./shop",), "erp")]:
        with pytest.raises(RactgraphError, match=r"was read from .*north"):
            ractgraph.match(graph, *inputs, target=target, options=QUICK, yes=True)
    assert everything(graph) == before
    assert ractgraph.match(graph, options=QUICK).reused
    assert ractgraph.match(graph, "stored:shop", "stored:erp", options=QUICK).reused
    mine = ractgraph.match(graph, "mine=shop", target="stored:erp", options=QUICK)
    assert mine.run.schemas == ["erp", "mine"]


def test_a_name_means_the_schema_that_was_read_from_inside_its_folder(graph, projects):
    ractgraph.ingest(graph, "shop", "shop/columns.csv")
    assert [c.name for c in ractgraph.match(graph, "shop", "erp", options=QUICK).ingested] == [
        "erp"
    ]


@pytest.mark.parametrize("removed", [False, True])
def test_a_change_of_origin_asks_first(graph, projects, removed):
    north, south = projects
    for name in ("shop", "erp"):
        ractgraph.ingest(graph, name, name)
    record(graph, [decision("shop.customers.city", "erp.client.town", "accepted")])
    if removed:
        ractgraph.remove(graph, "shop", yes=True)
    before = everything(graph)
    with pytest.raises(ConfirmationNeeded, match=f"{north}.*{south}.*decisions"):
        ractgraph.ingest(graph, "shop", south / "shop")
    assert everything(graph) == before
    ractgraph.ingest(graph, "shop", south / "shop", yes=True)
    assert list(statuses(graph).values()) == ["accepted"]
    ractgraph.ingest(graph, "shop", "../south/shop/")
    assert not any("#removed" in node for node in everything(graph))


def test_one_question_names_every_consequence(graph, projects):
    for name in ("shop", "erp"):
        ractgraph.ingest(graph, name, name)
    record(graph, [decision("shop.customers.city", "erp.client.town", "accepted")])
    with pytest.raises(ConfirmationNeeded, match=r"was read from.*shop\.customers\.city"):
        ractgraph.ingest(graph, "shop", "erp")


PG = "postgresql://ann:pw@localhost/shop"


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        (["shop"], ["../north/./shop/"], True),
        (["shop"], ["../link/shop"], True),
        (["shop", "erp"], ["erp", "shop"], True),
        (["shop"], ["shop", "erp"], True),
        (["shop"], ["shop/columns.csv"], True),
        (["shop/columns.csv"], ["shop"], True),
        (["shop"], ["shop/target/manifest.json"], True),
        (["a.db"], ["sqlite:///a.db"], True),
        ([PG], ["postgres+psycopg://bo:other@127.0.0.1:5432/shop/?sslmode=require"], True),
        (["mysql://DB/shop"], ["mariadb://db:3306/shop"], True),
        ([{}], [{}], True),
        (["shop"], ["../south/shop"], False),
        (["shop"], [".."], False),
        (["shop", "erp"], ["shop", "../south/erp"], False),
        (["shop", "erp"], ["shop"], False),
        (["shop"], [{}], False),
        ([{}], ["shop"], False),
        ([PG], [PG.replace("host", "host:5433")], False),
        ([PG], [PG + "_test"], False),
        ([PG], [PG + "?host=/run/other"], False),
    ],
)
def test_origins_compare_by_what_they_mean(projects, tmp_path, old, new, same):
    (tmp_path / "link").symlink_to(projects[0])
    assert continues(origin_of(old), origin_of(new)) == same
    assert "pw" not in origin_of([PG])


def test_a_project_that_moved_and_left_a_link_is_the_same(projects, tmp_path):
    old = origin_of([projects[1] / "shop"])
    projects[1].rename(tmp_path / "moved")
    assert not continues(old, origin_of([tmp_path / "moved/shop"]))
    projects[1].symlink_to(tmp_path / "moved")
    assert continues(old, origin_of([tmp_path / "moved/shop"]))
