"""Each rule gives the same rows through `load` and through the script, in all four databases."""

from datetime import datetime

import pytest

from ractgraph import RactgraphError
from ractgraph.transform.plan import make_plan
from tests.loading.moving import Move, in_order
from tests.loading.random_values import DIALECTS
from tests.transform.builders import selects

PEOPLE = """
CREATE TABLE customers (id int PRIMARY KEY, name varchar(20), city varchar(20), state varchar(9));
CREATE TABLE suppliers (id int PRIMARY KEY, firm varchar(20), town varchar(20));
CREATE TABLE orders (id int PRIMARY KEY, buyer int, FOREIGN KEY (buyer) REFERENCES customers (id));
CREATE TABLE bills (id int PRIMARY KEY, seller int, FOREIGN KEY (seller) REFERENCES suppliers (id));
INSERT INTO customers VALUES (1, 'Ada', 'Oslo', 'A'), (4, 'Bo', 'Bath', 'a'), (7, 'Cy', 'Oslo', NULL);
INSERT INTO suppliers VALUES (1, 'Acme', 'Bath'), (2, 'Bolt', 'York');
INSERT INTO orders VALUES (10, 4), (11, 7), (12, NULL);
INSERT INTO bills VALUES (20, 1);
CREATE TABLE t_cities (id int PRIMARY KEY, name varchar(20) NOT NULL UNIQUE);
CREATE TABLE t_parties (id int PRIMARY KEY, name varchar(20), kind varchar(9) DEFAULT 'other',
  city_id int, FOREIGN KEY (city_id) REFERENCES t_cities (id));
CREATE TABLE t_deals (id int PRIMARY KEY, party int, FOREIGN KEY (party) REFERENCES t_parties (id));
INSERT INTO t_parties VALUES (100, 'Us', 'own', NULL);
"""  # noqa: E501
CUSTOMERS = "customers.id t_parties.id, customers.name t_parties.name"
ORDERS = "orders.id t_deals.id, orders.buyer t_deals.party"
BOTH = (
    f"{CUSTOMERS}, {ORDERS}, suppliers.id t_parties.id, suppliers.firm t_parties.name, "
    "bills.id t_deals.id, bills.seller t_deals.party, "
    "customers t_parties, suppliers t_parties, orders t_deals, bills t_deals"
)
US = (100, "Us", "own", None)

TREE = """
CREATE TABLE nodes (id int PRIMARY KEY, up int NOT NULL, made int NOT NULL);
CREATE TABLE notes (id int PRIMARY KEY, node int);
INSERT INTO nodes VALUES (1, 3, 86400), (2, 1, 0), (3, 0, 0), (4, 9, 0), (5, 4, 0), (6, 5, 0);
INSERT INTO notes VALUES (1, 2), (2, 6), (3, NULL);
CREATE TABLE t_nodes (id int PRIMARY KEY, up int, made timestamp NULL,
  FOREIGN KEY (up) REFERENCES t_nodes (id));
CREATE TABLE t_notes (id int PRIMARY KEY, node int, FOREIGN KEY (node) REFERENCES t_nodes (id));
INSERT INTO t_nodes VALUES (50, NULL, NULL);
"""
NODES = "nodes.id t_nodes.id, nodes.up t_nodes.up, notes.id t_notes.id, notes.node t_notes.node"
ROOT = (50, None, None)

CASES = {
    "a filter and a value map": (
        PEOPLE, f"{CUSTOMERS}, customers.state t_parties.kind",
        ["t_parties --where \"id <> 7 OR state IS NULL\"",
         "t_parties.kind --value A=big --value a=small", "t_parties.kind --value \"NULL='NULL'\""],
        {"t_parties": [(1, "Ada", "big", None), (4, "Bo", "small", None), (7, "Cy", "NULL", None),
                       US]},
    ),
    "otherwise": (
        PEOPLE, f"{CUSTOMERS}, customers.state t_parties.kind",
        ["t_parties.kind --value A=big --otherwise \"it's\""],
        {"t_parties": [(1, "Ada", "big", None), (4, "Bo", "it's", None), (7, "Cy", None, None),
                       US]},
    ),
    "two tables with new keys": (
        PEOPLE, BOTH,
        ["t_parties.id --new-keys", "t_parties.kind --expr \"'buyer'\" --from customers",
         "t_parties.kind --expr \"'seller'\" --from suppliers",
         "t_parties --where \"firm <> 'Bolt'\""],
        {"t_parties": [US, (101, "Ada", "buyer", None), (102, "Bo", "buyer", None),
                       (103, "Cy", "buyer", None), (104, "Acme", "seller", None)],
         "t_deals": [(10, 102), (11, 103), (12, None), (20, 104)]},
    ),
    "one of two tables keeps its keys": (
        PEOPLE, BOTH,
        ["t_parties.id --expr 'customers.id + 200'", "t_parties.id --new-keys --from suppliers"],
        {"t_parties": [US, (201, "Ada", "other", None), (204, "Bo", "other", None),
                       (207, "Cy", "other", None), (208, "Acme", "other", None),
                       (209, "Bolt", "other", None)],
         "t_deals": [(10, 204), (11, 207), (12, None), (20, 208)]},
    ),
    "a lookup table made of distinct values": (
        PEOPLE,
        f"{CUSTOMERS}, customers.city t_cities.name, suppliers.town t_cities.name, "
        "customers t_cities, suppliers t_cities, customers.city t_parties.city_id",
        ["t_cities --distinct", "t_cities.id --new-keys"],
        {"t_cities": [(1, "Bath"), (2, "Oslo"), (3, "York")],
         "t_parties": [(1, "Ada", "other", 2), (4, "Bo", "other", 1), (7, "Cy", "other", 2), US]},
    ),
    "a constant is a key of the target": (
        PEOPLE, f"{CUSTOMERS}, {ORDERS}",
        ["t_parties.id --new-keys", "t_deals.party --expr 'COALESCE(NULLIF(buyer, 7), 100)'"],
        {"t_deals": [(10, 102), (11, 100), (12, 100)]},
    ),
    "a guarded reference follows its key": (
        PEOPLE, f"{CUSTOMERS}, {ORDERS}",
        ["t_parties.id --expr 'id + 1000'", "t_deals.party --expr 'NULLIF(buyer, 7)'"],
        {"t_deals": [(10, 1004), (11, None), (12, None)]},
    ),
    "orphans are dropped with all below them": (
        TREE, f"{NODES}, nodes.made t_nodes.made",
        ["t_nodes.up --expr 'NULLIF(up, 0)' --orphans drop", "t_notes.node --orphans drop",
         "t_nodes.made --expr \"TO_TIMESTAMP(NULLIF(made, 0)) AT TIME ZONE 'UTC'\""],
        {"t_nodes": [(1, 3, datetime(1970, 1, 2)), (2, 1, None), (3, None, None), ROOT],
         "t_notes": [(1, 2), (3, None)]},
    ),
    "orphans under new keys": (
        TREE, NODES,
        ["t_nodes.id --new-keys", "t_nodes.up --expr 'NULLIF(up, 0)'", "t_nodes.up --orphans drop",
         "t_notes.node --orphans null"],
        {"t_nodes": [ROOT, (51, 53, None), (52, 51, None), (53, None, None)],
         "t_notes": [(1, 52), (2, None), (3, None)]},
    ),
    "orphans get NULL": (
        TREE, NODES,
        ["t_nodes --where 'id <> 5'", "t_nodes.up --orphans null", "t_notes --none"],
        {"t_nodes": [(1, 3, None), (2, 1, None), (3, None, None), (4, None, None), (6, None, None),
                     ROOT],
         "t_notes": []},
    ),
}  # fmt: skip


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("case", CASES)
def test_the_script_gives_the_rows(case, dialect, tmp_path):
    ddl, matches, rules, expected = CASES[case]
    move = Move(tmp_path, ddl, matches, dialect).map(*rules)
    assert not make_plan(move.known).questions()
    rows = move.run_script()
    assert {table: rows[table] for table in expected} == expected


@pytest.mark.parametrize("case", CASES)
def test_load_gives_the_rows(case, tmp_path):
    ddl, matches, rules, expected = CASES[case]
    rows = Move(tmp_path, ddl, matches).map(*rules).load()
    assert {table: rows[table] for table in expected} == expected


@pytest.mark.parametrize(
    "dialect", ["snowflake", "bigquery", "tsql", "oracle", "clickhouse", "spark"]
)
def test_other_dialects_can_be_parsed(dialect, tmp_path):
    import sqlglot

    for ddl, matches, rules, _ in CASES.values():
        move = Move(tmp_path, ddl, matches).map(*rules)
        assert all(sqlglot.parse_one(sql, dialect).selects for sql in selects(move.known, dialect))


def test_a_select_numbers_from_one(tmp_path):
    ddl, matches, rules, _ = CASES["two tables with new keys"]
    move = Move(tmp_path, ddl, matches).map(*rules)
    with move.database() as database:
        _, deals, parties = (in_order(database.run(sql)) for sql in selects(move.known, "sqlite"))
    assert [row[:2] for row in parties] == [(1, "Ada"), (2, "Bo"), (3, "Cy"), (4, "Acme")]
    assert deals == [(10, 2), (11, 3), (12, None), (20, 4)]


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (["t_parties.kind --value A=big"], "value map of t_parties.kind lacks"),
        (["t_parties.id --new-keys", "t_parties --where 'id > 4'"], "t_deals.party has the orphan"),
    ],
)
def test_a_script_stops_where_it_would_lose_a_value(rules, message, dialect, tmp_path):
    matches = f"{CUSTOMERS}, {ORDERS}, customers.state t_parties.kind"
    move = Move(tmp_path, PEOPLE, matches, dialect).map(*rules)
    before = move.rows()
    with pytest.raises(Exception, match=message):
        move.run_script()
    assert move.rows() == before


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("t_parties.name --new-keys", "not unique"),
        ("t_cities.name --new-keys", "holds no numbers"),
        ("t_parties.name --orphans drop", "references nothing"),
        ("t_parties.name --where 'id > 1'", "about rows"),
        ("t_parties --expr 1", "is a table"),
        ("t_parties --where name --from customers", "no condition"),
        ("t_parties --where 'ROW_NUMBER() OVER () = 1'", "no window"),
        ("t_parties --where 'orders.id > 1' --from customers", "reaches by no key"),
        ("t_parties --where 'orders.id > 1'", "with --from"),
        ("t_parties --distinct --from orders", "gives t.t_parties no rows"),
        ("t_parties.id --value one=1", "no integer"),
        ("t_parties.id --value 1=one", "no value for"),
        ("t_parties.id --value 1=NULL", "takes no NULL"),
        ("t_parties.name --value Ada=?", "in place of the"),
        ("t_parties.name --value Ada=x --otherwise ?", "in place of the"),
        ("t_parties.name --value Ada", "FROM=TO"),
        ("t_parties.name --value a=b --value a=c", "two new values"),
        ("t_parties.name --otherwise x", "completes a value map"),
        ("t_deals.party --orphans drop --from orders", "all rows"),
    ],
)
def test_a_rule_that_cannot_be_meant_is_refused(rule, message, tmp_path):
    with pytest.raises(RactgraphError, match=message):
        Move(tmp_path, PEOPLE, BOTH).map(rule)


def test_a_default_is_not_lost_in_silence_for_one_of_two_tables(tmp_path):
    move = Move(tmp_path, PEOPLE, f"{BOTH}, customers.state t_parties.kind")
    (question,) = make_plan(move.known).questions()
    assert "rows of suppliers would get NULL" in question.text
    assert not make_plan(move.map(question.commands[0]).known).questions()
