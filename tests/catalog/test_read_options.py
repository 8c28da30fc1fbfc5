"""What a user has kept out of the graph stays out until they say otherwise."""

import pytest

import ractgraph
from ractgraph import RactgraphError, ReadOptions
from tests.support import QUICK, ask, everything


@pytest.fixture
def club(tmp_path):
    (folder := tmp_path / "club").mkdir()
    for table in ("courts", "fees", "notes"):
        (folder / f"{table}.csv").write_text("id,city,memo\n1,Turku,wintermute\n2,Graz,other\n")
    return folder


def tables(graph):
    return {name for (name,) in ask(graph, "MATCH (t:Table {schema: 'club'}) RETURN t.name")}


def holds(graph, value):
    return value in "".join(everything(graph))


@pytest.mark.parametrize("command", ["ingest", "match"])
def test_options_stay_until_they_are_lifted(graph, club, files, command):
    def read(**options):
        given = ReadOptions(**options) if options else None
        if command == "ingest":
            ractgraph.ingest(graph, "club", club, options=given)
        else:
            ractgraph.match(graph, club, files[0], read=given, options=QUICK)
        return tables(graph), holds(graph, "Turku"), holds(graph, "wintermute")

    assert read(samples=False, exclude=("fees",)) == ({"courts", "notes"}, False, False)
    assert read() == ({"courts", "notes"}, False, False)
    assert read(exclude=("notes",), allow=("memo",)) == ({"courts"}, False, False)
    assert read(reset=("samples",)) == ({"courts"}, True, True)
    assert read(reset=("exclude", "allow"), include=("*o*",)) == ({"courts", "notes"}, True, False)
    assert read() == ({"courts", "notes"}, True, False)
    assert read(include=("*",)) == ({"courts", "fees", "notes"}, True, False)


def test_the_flags_lift_options(cli, graph, club):
    cli("ingest", "club", club, "--no-samples", "--exclude", "fees", "--allow", "notes.memo")
    done = cli("ingest", "club", club, "--samples")
    assert "exclude=('fees',)" in done.stderr
    assert tables(graph) == {"courts", "notes"} and holds(graph, "wintermute")
    cli("ingest", "club", club, "--reset", "exclude", "--reset", "allow")
    assert len(tables(graph)) == 3 and not holds(graph, "wintermute")


def test_an_unknown_option_cannot_be_reset():
    with pytest.raises(RactgraphError, match="no option sample to reset"):
        ReadOptions(reset=("sample",))


def test_an_allowance_does_not_pass_to_another_origin(graph, club):
    ractgraph.ingest(graph, "club", club, options=ReadOptions(allow=("*",), exclude=("fees",)))
    ractgraph.ingest(graph, "club", club.rename(club.with_name("other")), yes=True)
    assert tables(graph) == {"courts", "notes"} and not holds(graph, "wintermute")


def test_options_for_schemas_that_are_not_read_are_refused(matched):
    with pytest.raises(RactgraphError, match="apply to sources"):
        ractgraph.match(matched, "shop", "erp", read=ReadOptions(samples=False), options=QUICK)


def test_ingesting_again_masks_what_an_earlier_version_stored(graph, club, files):
    ractgraph.ingest(graph, "club", club, options=ReadOptions(allow=("memo",)))
    ask(graph, "MATCH (s:Schema) SET s.read_options = $old", old='{"exclude": ["fees"]}')
    ractgraph.match(graph, "club", files[0], options=QUICK)
    cache = graph.settings.home / "embeddings"
    assert holds(graph, "wintermute") and cache.exists()
    ractgraph.ingest(graph, "club", club)
    assert tables(graph) == {"courts", "notes"}
    assert not holds(graph, "wintermute") and not cache.exists()

    ractgraph.match(graph, options=QUICK)
    ractgraph.ingest(graph, "club", club)
    assert cache.exists()
    ractgraph.remove(graph, "club")
    assert not cache.exists()
