"""The whole job on a database with people in it leaves none of their secrets anywhere."""

import os
import re
from pathlib import Path

from ractgraph.matching.encoding.runtimes import SMALL_ENCODER
from tests.support import SHOP, dictionary, everything


def test_sakila_leaves_no_hash_and_no_email(shared, cli, graph, tmp_path):
    folder = shared / "data/ddl/sakila_pg_copy"
    rows = (folder / "postgres-sakila-insert-data-using-copy.sql").read_text()
    private = {value.lower() for value in re.findall(r"\t([0-9a-f]{40}|[\w.]+@[\w.]+)\t", rows)}
    assert len(private) > 600

    home, shop = tmp_path / "home", dictionary(tmp_path, "shop", SHOP)
    runs = [
        cli(*command, env={"RACTGRAPH_HOME": home})
        for command in [
            ("ingest", "sakila", folder),
            ("match", "sakila", shop, "--encoder", SMALL_ENCODER),
            ("explain", "sakila.customer.email"),
        ]
    ]
    kept = {"graph": "".join(everything(graph)), "output": str([vars(run) for run in runs])}
    assert "Action" in kept["graph"] and "MATCHES" in kept["graph"]
    caches = [path for path in home.rglob("*") if path.is_file()]
    assert len(caches) > 1
    server_logs = Path(os.environ.get("RACTGRAPH_TEST_HOME") or tmp_path.parent).rglob("*.log")
    for path in (*caches, *server_logs):
        # Without its zero bytes, UTF-16 and NumPy's UTF-32 read as plain text.
        kept[str(path)] = path.read_bytes().replace(b"\0", b"").decode("latin-1")
    for place, text in kept.items():
        assert not list(filter(text.lower().__contains__, private)), place
