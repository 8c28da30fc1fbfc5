"""Composite keys are inferred, and then stored, listed and joined on like declared ones."""

import random

import duckdb
import pytest

import ractgraph
from ractgraph.model.schema import Schema
from ractgraph.sources.keys import infer_keys
from tests.sources.keys.builders import assert_in_any_order, table

COMPOSITE_KEYS = {
    "lines": (
        ["orders: id", "order_lines: order_id line_no", "picks: id line_no order_id"],
        "order_lines.order_id>orders.id picks.order_id+line_no>order_lines.order_id+line_no",
    ),
    "tenants": (
        ["orgs: *id", "users: *org_id *id", "tags: *id *org_id", "jobs: *org_id *id lead_user_id"],
        "users.org_id>orgs.id tags.org_id>orgs.id jobs.org_id>orgs.id "
        "jobs.org_id+lead_user_id>users.org_id+id",
    ),
    "a parent in the same scope": (
        ["nodes: *tree *id parent_id"],
        "nodes.tree+parent_id>nodes.tree+id",
    ),
    "a client column and opaque names": (
        [
            "kd: *mnd *kunde",
            "ak: *mnd *beleg kunde",
            "ap: *mnd *beleg *pos",
            "ae: *mnd *beleg *pos *n",
        ],
        "ak.mnd+kunde>kd.mnd+kunde ap.mnd+beleg>ak.mnd+beleg ae.mnd+beleg+pos>ap.mnd+beleg+pos",
    ),
    "a missing scope": (["users: *org_id *id", "jobs: *id user_id"], ""),
    "a scope of another type": (["users: *org:text *id", "jobs: *id org user_id"], ""),
    "two tables with one key": (["aa: *mnd *doc", "bb: *mnd *doc", "cc: *mnd *doc *pos"], ""),
    "a partition's date": (["bills: *id *made:date", "refunds: *id bill_id made:date"], ""),
    "a version": (["pages: *id *version", "links: *id page_id version"], ""),
    "an archive": (["bill_lines: *bill *line_no a b", "old: bill line_no a b"], ""),
    "a link table's pair": (
        ["tag: *id", "post: *id", "post_tag: *post_id *tag_id", "vote: *id post_id tag_id"],
        "post_tag.post_id>post.id post_tag.tag_id>tag.id vote.post_id>post.id vote.tag_id>tag.id",
    ),
}


@pytest.mark.parametrize("name", COMPOSITE_KEYS)
def test_a_convention(name):
    assert_in_any_order(*COMPOSITE_KEYS[name])


def test_a_guessed_composite_key_is_primary_once_something_refers_to_it():
    tables = [table(text) for text in COMPOSITE_KEYS["lines"][0]]
    infer_keys(tables)
    assert (tables[1].primary_key, tables[1].primary_key_inferred) == (
        ["order_id", "line_no"],
        True,
    )


@pytest.mark.parametrize("seed", range(20))
def test_a_composite_key_refers_to_a_whole_primary_key(seed):
    chance = random.Random(seed)
    names = ["id", "org_id", "order_id", "line_no", "user_id", "parent_id", "uid", "pos"]
    for _ in range(20):
        tables = {}
        for name in ["orgs", "users", "orders", "order_lines", "picks"]:
            columns, length = chance.sample(names, 5), chance.randrange(4)
            marked = ["*" * (place < length) + column for place, column in enumerate(columns)]
            tables[name] = table(f"{name}: {' '.join(marked)}")
        infer_keys([*tables.values()])
        for made in Schema(name="valid", tables=[*tables.values()]).tables:
            for key in made.foreign_keys:
                assert len({*key.columns}) == len(key.ref_columns)
                assert (key.ref_table, key.ref_columns) != (made.name, key.columns)
                assert len(key.columns) == 1 or key.ref_columns == tables[key.ref_table].primary_key


def test_files_give_a_composite_key_only_where_their_rows_do(write, read):
    write("shop/orders.csv", "id\n1\n2\n")
    write("shop/picks.csv", "id,order_id,line_no\n1,1,2\n2,1,2\n3,2,1\n")
    for repeat, columns in ("", ["order_id", "line_no"]), ("2,2\n", ["order_id"]):
        lines = write("shop/order_lines.csv", f"order_id,line_no\n1,1\n1,2\n2,1\n2,2\n{repeat}")
        tables = {t.name: t for t in read(lines.parent, infer_keys=True).tables}
        assert [key.columns for key in tables["picks"].foreign_keys] == [columns]


DDL = """
CREATE TABLE users (org_id int, id int, email text, PRIMARY KEY (org_id, id));
CREATE TABLE jobs (org_id int, id int, user_id int, title text, PRIMARY KEY (org_id, id));
"""
ROWS = """
INSERT INTO users VALUES (1, 7, 'a@x'), (2, 7, 'b@x');
INSERT INTO jobs VALUES (1, 1, 7, 'dig'), (2, 1, 7, 'sow');
"""


def test_each_job_gets_the_user_of_its_own_tenant(cli, graph, write):
    ractgraph.ingest(graph, "s", write("s.sql", DDL))
    ractgraph.ingest(graph, "t", write("t.sql", "CREATE TABLE tasks (title text, email text);"))
    (key,) = ractgraph.keys(graph, "s")
    assert (key.columns, key.referenced, key.inferred) == (
        ["s.jobs.org_id", "s.jobs.user_id"],
        ["s.users.org_id", "s.users.id"],
        True,
    )
    assert "user_id" in cli("keys", "list", "s").stdout
    for a, b in ("jobs", ""), ("jobs.title", ".title"), ("users.email", ".email"):
        ractgraph.accept(graph, f"s.{a}", f"t.tasks{b}")
    export = ("export", "sql", "--source", "s", "--target", "t", "--dialect", "duckdb")
    assert "keys add s.jobs.org_id s.users.org_id s.jobs.user_id s.users.id" in cli(*export).stdout
    cli("keys", "confirm", "s.jobs.user_id")
    sql = cli(*export).stdout
    with duckdb.connect() as database:
        rows = database.execute(DDL + ROWS + sql).fetchall()
    assert sorted(rows) == [("dig", "a@x"), ("sow", "b@x")]
