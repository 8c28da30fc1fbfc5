"""The shop's rows, and what a plan makes of them."""

from ractgraph.transform.plan import make_plan
from tests.transform.builders import (
    database,
    selects,
)

ROWS = {
    "customers": [
        (1, "Ada", "King", "a@x", 1),
        (2, "Bo", "Li", "b@x", None),
        (3, "C", "D", None, 9),
    ],
    "cities": [(1, "Oslo")],
    "orders": [(10, 1, 2, 5), (11, 1, None, 7)],
}


CLIENT, SALE = "customers.id clients.id", "orders.id sales.id"


def values(known, column, table=0, rows=ROWS):
    sql = selects(known)[table]
    found = database(known.source, rows).execute(f"SELECT {column} FROM ({sql}\n) ORDER BY id")
    return [value for (value,) in found.fetchall()]


def question(known):
    (only,) = make_plan(known).questions()
    assert f"OPEN QUESTION: {only.text}" in "".join(selects(known))
    return only


def origin(known, table=0):
    found = make_plan(known).tables[table].anchor.table
    return found and found.label
