from pathlib import Path

import yaml

from ractgraph import server
from ractgraph.server.browser import page_policy, style_command
from tests.browser import logged_in, needs_chromium


@needs_chromium
def test_the_link_logs_in_and_draws_a_styled_picture(local, cypher):
    cypher("""
        CREATE (:Ractgraph:Schema {name: 'shop'})
          -[:HAS_TABLE]->(:Ractgraph:Table {name: 'customer_orders'})
          -[:HAS_COLUMN]->(:Ractgraph:Column {name: 'shipping_postcode'})
          -[:MATCHES {score: 0.93}]->(:Ractgraph:Column {name: 'R&D #1 + 5%'}),
          (:Ractgraph:Run {name: 'graph'}), (:Ractgraph:Decision {name: 'accepted'})
    """)
    endpoint = server.locate(local)
    query = "MATCH ({name: 'R&D #1 + 5%'}), (n:Ractgraph)\nOPTIONAL MATCH (n)-[r]->() RETURN n, r"
    with logged_in(server.browser_link(endpoint, query), endpoint.password) as browser:
        browser.run()
        colours = browser.colours()
        assert sorted(browser.captions("relationship")) == ["", "", "0.93"]
        assert browser.requested and browser.outside_requests() == []
    assert colours.pop("R&D #1 + 5%") == colours["shipping_postcode"]
    assert set(colours) == {"shop", "customer_orders", "shipping_postcode", "graph", "accepted"}
    assert len(set(colours.values())) == 5


def test_the_link_names_the_server_but_not_the_password():
    endpoint = server.Endpoint("neo4j://graph.test:7687", "ann", "secret", "maps", "http://b.test")
    assert server.browser_link(endpoint, "RETURN 1") == (
        "http://b.test/browser/?dbms=neo4j%3A%2F%2Fann%40graph.test%3A7687"
        "&db=maps&cmd=edit&arg=RETURN%201"
    )


def test_compose_sets_up_browser_as_the_local_server_does():
    compose = Path(__file__).parents[2] / "docker" / "compose.yaml"
    neo4j = yaml.safe_load(compose.read_bytes())["services"]["neo4j"]
    policy = "NEO4J_dbms_security_http__static__content__security__policy__header"
    assert neo4j["environment"][policy] == page_policy(7687)
    assert neo4j["environment"]["NEO4J_browser_post__connect__cmd"] == style_command()
    assert all(port.startswith("127.0.0.1:") for port in neo4j["ports"])
