"""The shop and the CRM, stored and matched."""

import pytest

from tests.review.files.mappings import match
from tests.transform.builders import crm, shop, store


@pytest.fixture
def stored(graph):
    store(graph, shop(), crm())
    return graph


@pytest.fixture
def matched(stored):
    match(stored)
    return stored
