"""A history of decisions, moved to another server."""

import json

import pytest

import ractgraph
from ractgraph.errors import RactgraphError
from ractgraph.export.importing import import_decisions
from ractgraph.export.lists import export_decisions
from ractgraph.review import accept, reject
from ractgraph.store import decisions
from ractgraph.transform.answers import map_column
from tests.review.files.mappings import (
    EMAIL,
    TOTAL,
    verdicts,
)
from tests.transform.builders import crm, shop, store


@pytest.mark.parametrize("schemas_first", [True, False])
def test_history_moves_to_an_empty_server(stored, tmp_path, schemas_first):
    reject(stored, *EMAIL)
    accept(stored, *EMAIL, note="on second thought\u2028")
    ractgraph.drop_key(stored, "shop.orders.payer")
    map_column(stored, "crm.clients.name", "shop", expr="customers.first || customers.last")
    history, before = stored.read(decisions.history), ractgraph.mapping(stored, "shop", "crm")
    assert export_decisions(stored, path := tmp_path / "history.jsonl") == 4

    stored.write(lambda tx: tx.run_text("MATCH (n) DETACH DELETE n", {}))
    if schemas_first:
        store(stored, shop(), crm())
    assert len(import_decisions(stored, path).recorded) == 4
    assert import_decisions(stored, path).already_known == 4
    if not schemas_first:
        store(stored, shop(), crm())
    assert stored.read(decisions.history) == history
    assert ractgraph.mapping(stored, "shop", "crm") == before


def test_a_damaged_history_changes_nothing(stored, tmp_path):
    good = {"id": "1", "at": "2025-01-01T00:00:00+02:00", "verdict": "accepted"}
    good |= {"source_uid": EMAIL[0], "target_uid": EMAIL[1]}
    changes = {"verdict": "rejected"}, {"id": "2", "at": None}, {"id": "2", "topic": "key"}
    changes += ({"id": "2", "target_uid": TOTAL[0]},)
    for line in ('{"id": "2", "at', "[]", *(json.dumps(good | change) for change in changes)):
        (tmp_path / "h.jsonl").write_text(f"{json.dumps(good)}\n{line}\n")
        with pytest.raises(RactgraphError, match="line 2"):
            import_decisions(stored, tmp_path / "h.jsonl")
    assert not verdicts(stored)
