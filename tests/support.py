"""Small schemas and questions to the graph, for the tests of the store and the pipeline."""

import csv

from ractgraph import Decision, MatchOptions
from ractgraph.matching.encoding.runtimes import SMALL_ENCODER
from ractgraph.review.verdicts import take_step

QUICK = MatchOptions(method="cosine", encoder=SMALL_ENCODER, threshold=0.5)
QUICK_FLAGS = ("--method", "cosine", "--encoder", SMALL_ENCODER, "--threshold", "0.5")

SHOP = {
    "customers": ["id*", "email", "city"],
    "orders": ["id*", "customer_id>customers.id", "total"],
}
ERP = {
    "client": ["client_no*", "email_address", "town"],
    "sale": ["sale_no*", "client_no>client.client_no", "total_amount"],
}


def dictionary(folder, name, tables):
    """Writes a data dictionary. `id*` is a primary key, and `a>t.b` references `t.b`."""
    path = folder / f"{name}.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["table", "column", "type", "primary_key", "references"])
        for table, columns in tables.items():
            for column in columns:
                column, _, referenced = column.partition(">")
                key = "true" if column.endswith("*") else ""
                kind = "integer" if key or referenced else "text"
                writer.writerow([table, column.rstrip("*"), kind, key, referenced])
    return path


def ask(graph, cypher, **parameters):
    """The rows of a query, as a set of tuples."""
    return {tuple(row) for row in graph.driver.execute_query(cypher, parameters).records}


def everything(graph):
    """Every node and edge with its properties."""
    nodes = graph.driver.execute_query("MATCH (n) RETURN n").records
    edges = graph.driver.execute_query("MATCH (a)-[r]->(b) RETURN a.uid, r, b.uid").records
    return sorted(
        [repr((sorted(n.labels), sorted(n.items()))) for (n,) in nodes]
        + [repr((a, r.type, b, sorted(r.items()))) for a, r, b in edges]
    )


def scores(graph):
    """The results, whichever run wrote them."""
    rows = graph.driver.execute_query(
        "MATCH (a)-[r:CANDIDATE|PREDICTED_TABLE|MATCHES]->(b)"
        " RETURN a.uid, type(r), b.uid, r.score, r.rank, r.status"
    ).records
    return sorted(map(tuple, rows), key=repr)


def statuses(graph):
    rows = ask(graph, "MATCH (a)-[m:MATCHES|DISMISSED]->(b) RETURN a.uid, b.uid, m.status")
    return {frozenset(row[:2]): row[2] for row in rows}


def pair(a, b):
    return frozenset((a, b))


def decision(a, b, verdict):
    return Decision(source_uid=a, target_uid=b, verdict=verdict)


def record(graph, made):
    """Stores decisions as they are, with no check of their ends."""
    take_step(graph, lambda *_: made)
