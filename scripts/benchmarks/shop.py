"""A shop of three related tables in MariaDB, mapped to the same tables in another database."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

import ractgraph
from ractgraph import Settings, server
from ractgraph.model.records import Decision
from ractgraph.review.verdicts import take_step
from tests.databases import execute

TABLES = ("customers", "orders", "items")
DDL = """
CREATE TABLE customers (
  id int PRIMARY KEY, name varchar(60) NOT NULL, email varchar(100) NOT NULL UNIQUE,
  city varchar(40), joined {timestamp} NOT NULL
);
CREATE TABLE orders (
  id int PRIMARY KEY, customer_id int NOT NULL, placed {timestamp} NOT NULL,
  status varchar(10) NOT NULL CHECK (status IN ('open', 'paid', 'sent')),
  total decimal(10, 2) NOT NULL, note text, FOREIGN KEY (customer_id) REFERENCES customers (id)
);
CREATE TABLE items (
  id int PRIMARY KEY, order_id int NOT NULL, product varchar(40) NOT NULL, quantity int NOT NULL,
  price decimal(10, 2) NOT NULL, FOREIGN KEY (order_id) REFERENCES orders (id)
)"""


def fill(mariadb: str, rows: int) -> None:
    """A tenth are customers, three tenths orders, and the rest items. Parents come in no order."""
    people, orders = rows // 10, 3 * rows // 10
    execute(mariadb, DDL.format(timestamp="datetime"))
    execute(
        mariadb,
        f"""SET foreign_key_checks = 0, unique_checks = 0;
        INSERT INTO customers SELECT seq, CONCAT('Näme ', LEFT(MD5(seq), 12)),
          CONCAT(LEFT(MD5(-seq), 8), seq, '@example.com'), IF(seq % 9, CONCAT('City ', seq % 500), NULL),
          '2015-01-01' + INTERVAL CRC32(seq) % 300000000 SECOND FROM seq_1_to_{people};
        INSERT INTO orders SELECT seq, 1 + CRC32(seq) % {people},
          '2020-01-01' + INTERVAL CRC32(-seq) % 150000000 SECOND, ELT(1 + seq % 3, 'open', 'paid', 'sent'),
          CRC32(seq) % 100000 / 100, IF(seq % 4, NULL, REPEAT(MD5(seq), 2)) FROM seq_1_to_{orders};
        INSERT INTO items SELECT seq, 1 + CRC32(seq) % {orders}, CONCAT('Product ', CRC32(-seq) % 5000),
          1 + seq % 9, CRC32(seq) % 20000 / 100 FROM seq_1_to_{rows - people - orders}""",  # noqa: E501
    )


@contextmanager
def own_graph() -> Iterator[ractgraph.Graph]:
    """A Neo4j in a temporary home, which commands that this process starts use too."""
    with tempfile.TemporaryDirectory() as home:
        for name in [name for name in os.environ if name.upper().startswith("NEO4J_")]:
            del os.environ[name]
        os.environ["RACTGRAPH_HOME"] = home
        try:
            with ractgraph.connect() as graph:
                yield graph
        finally:
            server.stop(Settings())


def accept_namesakes(graph: ractgraph.Graph, source: str, target: str | os.PathLike[str]) -> None:
    """As the schemas `old` and `new`."""
    for name, place in (("old", source), ("new", target)):
        ractgraph.ingest(graph, name, place, options=ractgraph.ReadOptions(samples=False), yes=True)
    pairs = [
        Decision(source_uid=uid, target_uid=uid.replace("old", "new", 1), verdict="accepted")
        for uid in ractgraph.mapping(graph, "old", "new").source.column_uids()
    ]
    take_step(graph, lambda *_: pairs)
