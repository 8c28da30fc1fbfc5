"""From the link of `browse` to recorded decisions, with nothing but Browser in between."""

import json

import pytest

import ractgraph
from tests.browser import logged_in, needs_chromium
from tests.world import cypher, odd, table_of, trade

MAIL = "shop.people.mail", "erp.client.email"
NAME = "shop.people.name", "erp.client.title"


@needs_chromium
def test_the_link_draws_matches_and_both_ways_to_decide_are_recorded(
    graph, settings, run_command, tmp_path
):
    if not settings.neo4j_browser_url:
        pytest.skip("needs the local Neo4j, whose Browser is set up")
    trade(graph)
    link = json.loads(run_command("browse", "shop", "--json").stdout)["link"]
    ractgraph.write_favourites(graph, tmp_path / "library.zip")
    with logged_in(link, graph.endpoint.password) as browser:
        browser.run()
        drawn = ["client", "email", "id", "id", "mail", "name", "people", "title"]
        assert sorted(browser.captions("node")) == drawn
        assert sorted(filter(None, browser.captions("relationship"))) == ["0.55", "0.7", "0.9"]

        browser.import_favourites(tmp_path / "library.zip")
        browser.run_favourite("Parameters").get_by_text("other_table").last.wait_for()
        browser.run_favourite("Review queue").get_by_text(f'"{MAIL[0]}"').wait_for()
        given = f":param {{a: '{MAIL[0]}', b: '{MAIL[1]}', by: 'ann', note: 'Seen'}}"
        browser.enter(given).get_by_text('"Seen"').wait_for()
        browser.run_favourite("Accept").get_by_text('"accepted"').wait_for()
        by_hand = (
            f"MATCH (:Ractgraph {{uid: '{NAME[0]}'}})-[m:MATCHES]-(:Ractgraph {{uid: '{NAME[1]}'}})"
            " SET m.status = 'accepted', m.by = 'bo'"
        )
        browser.enter(by_hand).get_by_text("Set 2 properties").first.wait_for()
        assert browser.outside_requests() == []
    assert [
        (d.source_uid, d.target_uid, d.verdict, d.by, d.note)
        for d in ractgraph.list_decisions(graph)
    ] == [(*MAIL, "accepted", "ann", "Seen"), (*NAME, "accepted", "bo", None)]


def test_odd_names_stay_text_in_the_query_of_a_link(graph):
    for a, b in odd(graph):
        for name in (a, table_of(a), table_of(table_of(a))):
            rows = cypher(graph, ractgraph.browse(graph, name).query)
            assert {a, b} <= {node["uid"] for row in rows for node in row[-1].nodes}
