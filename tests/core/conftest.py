import pytest

import ractgraph
from tests.support import ERP, QUICK, SHOP, dictionary


@pytest.fixture
def files(tmp_path):
    return dictionary(tmp_path, "shop", SHOP), dictionary(tmp_path, "erp", ERP)


@pytest.fixture
def matched(graph, files):
    ractgraph.match(graph, *files, options=QUICK)
    return graph
