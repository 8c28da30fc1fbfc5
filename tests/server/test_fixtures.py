import os

from ractgraph import server
from ractgraph.settings import Settings


def test_subprocesses_see_the_test_server(settings, empty_database):
    assert Settings() == settings
    assert os.environ["NEO4J_URI"] == server.locate(settings).uri
    assert server.status(settings).running
