"""Small schemas with stated results, stored the way a run stores them."""

import numpy as np

from ractgraph.catalog.ingest import save
from ractgraph.matching.problem import Alignment, Outcome, Ranking, Suggestion
from ractgraph.model.records import Run
from ractgraph.model.schema import Column, ForeignKey, Schema, Table, make_uid, split_uid
from ractgraph.sources import ReadOptions
from ractgraph.store import runs
from ractgraph.store import schemas as store

ODD_NAMES = ["=1+1", "<script>", "[red]", "a.b", '"; DROP', "back`tick", "[/]", "$a \x1b[2J"]


def table(name, columns, **references):
    """The first column is the primary key. `buyer="people"` references that table's `id`."""
    names = columns.split() if isinstance(columns, str) else columns
    return Table(
        name=name,
        columns=[
            Column(name=n, type="text", nullable=i > 0, samples=[f"{n} 1"], description=f"The {n}.")
            for i, n in enumerate(names)
        ],
        primary_key=names[:1],
        foreign_keys=[
            ForeignKey(columns=[column], ref_table=other, ref_columns=["id"])
            for column, other in references.items()
        ],
    )


def load(graph, **schemas):
    read = [(Schema(name=name, tables=tables), ReadOptions()) for name, tables in schemas.items()]
    save(graph, read, yes=True)


def publish(graph, suggested, candidates=None, parts=(), aligned=()):
    """A run over all schemas. `suggested` and `candidates` give pairs of uids their scores."""
    schemas = graph.read(lambda tx: {name: store.load(tx, name) for name in store.stored(tx)})
    place = {
        uid: (name, i)
        for name, schema in schemas.items()
        for uids in (schema.column_uids(), schema.table_uids())
        for i, uid in enumerate(uids)
    }
    scored = suggested | (candidates or {})
    scored |= {(b, a): score for (a, b), score in scored.items()}
    outcome = Outcome("none", {})
    for a, source in schemas.items():
        for b, target in schemas.items():
            if a != b:
                outcome.rankings[a, b] = _ranking(source, target, scored)
    for (x, y), score in suggested.items():
        (a, i), (b, j) = place[x], place[y]
        part = "source" if (x, y) in parts else None
        found = Suggestion(i, j, score, "direct", "They look alike.", part)
        outcome.suggestions.setdefault((a, b), []).append(found)
    for x, y in aligned:
        (a, i), (b, j) = place[x], place[y]
        outcome.alignments.setdefault((a, b), []).append(Alignment(i, j, 1.0))
    run = Run(
        **{"command": "match", "method": "cosine", "encoder": "none", "fingerprint": ""},
        **{"seed": 0, "calibrated": False, "threshold": 0.5, "schemas": sorted(schemas)},
        **{"settings": {}, "versions": {}, "times": {}, "evidence": []},
    )
    with graph.writer():
        runs.publish(graph, run, schemas, outcome)
    return run


def _ranking(source, target, scored):
    scores = np.array(
        [[scored.get((a, b), 0) for b in target.column_uids()] for a in source.column_uids()]
    )
    order = np.argsort(-scores, kind="stable")[:, :3]
    best = np.take_along_axis(scores, order, axis=1)
    columns = np.where(best > 0, order, -1)
    tables = np.where(best[:, :1] > 0, np.array(target.table_of_columns())[order[:, :1]], -1)
    return Ranking(columns, best, tables, best[:, :1])


SUGGESTED = {
    ("shop.people.id", "erp.client.id"): 0.9,
    ("shop.people.mail", "erp.client.email"): 0.55,
    ("shop.people.name", "erp.client.title"): 0.7,
    ("shop.orders.total", "erp.sale.amount"): 0.8,
    ("erp.client.email", "mart.dim.address"): 0.6,
    ("erp.client.id", "mart.dim.id"): 0.95,
    ("erp.client.title", "mart.dim.label"): 0.75,
}
CANDIDATES = {
    ("shop.people.mail", "erp.client.fax"): 0.3,
    ("shop.orders.placed", "erp.sale.day"): 0.42,
}


def trade(graph):
    load(
        graph,
        shop=[
            table("people", "id name mail"),
            table("orders", "id buyer total placed", buyer="people"),
            table("lines", "id sale", sale="orders"),
        ],
        erp=[
            table("client", "id title email fax"),
            table("sale", "id client amount day", client="client"),
        ],
        mart=[table("dim", "id label address")],
    )
    parts = [("erp.client.title", "mart.dim.label")]
    return publish(graph, SUGGESTED, CANDIDATES, parts, [("shop.people", "erp.client")])


def odd(graph):
    """Two schemas in which every name is odd. Returns the suggested pairs."""
    left, right = '[b]"; DROP', "r`.<i>"
    load(graph, **{left: [table("[red]", ODD_NAMES)], right: [table("a.b", ODD_NAMES)]})
    pairs = [(make_uid(left, "[red]", n), make_uid(right, "a.b", n)) for n in ODD_NAMES]
    publish(graph, dict.fromkeys(pairs, 0.6))
    return pairs


def table_of(uid):
    return make_uid(*split_uid(uid)[:-1])


def cypher(graph, text, **parameters):
    """As Browser and cypher-shell run a query: nothing of ractgraph's happens before or after."""
    found = graph.driver.execute_query(text, parameters, database_=graph.endpoint.database)
    return [tuple(record) for record in found.records]


def set_status(graph, a, b, status):
    pattern = "MATCH (:Ractgraph {uid: $a})-[m:MATCHES|DISMISSED]-(:Ractgraph {uid: $b})"
    cypher(graph, f"{pattern} SET m.status = $status", a=a, b=b, status=status)


def edges(graph):
    """Each MATCHES and DISMISSED edge as (its two uids in order, type, status)."""
    rows = cypher(
        graph, "MATCH (a)-[m:MATCHES|DISMISSED]->(b) RETURN a.uid, b.uid, type(m), m.status"
    )
    return sorted((*sorted((a, b)), kind, status) for a, b, kind, status in rows)


def statuses(graph):
    return {frozenset((a, b)): status for a, b, kind, status in edges(graph) if kind == "MATCHES"}
