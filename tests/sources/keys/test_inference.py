import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ractgraph.model.schema import Column, ForeignKey, Schema, Table
from ractgraph.sources import Draft, describe
from ractgraph.sources.keys import infer_keys
from tests.sources.keys.builders import assert_in_any_order, inferred, table

ROOT = Path(__file__).resolve().parents[3]


def filled(name, rows=None, **values):
    made = Table(name=name, columns=[Column(name=column) for column in values])
    made.rows = rows or len(next(iter(values.values())))
    return describe(Draft(made, {c: list(map(str, v)) for c, v in values.items()}), b"key")


CONVENTIONS = {
    "plurals": (
        ["categories: id", "people: id", "boxes: id category_id person_id", "moves: id box_id"],
        "boxes.category_id>categories.id boxes.person_id>people.id moves.box_id>boxes.id",
    ),
    "camel case and roles": (
        ["tblPort: PortID", "Voyage: VoyageID FromPortID ToPortID"],
        "Voyage.FromPortID>tblPort.PortID Voyage.ToPortID>tblPort.PortID",
    ),
    "one case and piece": (
        ["HARBOURS: HARBOURNO", "SHIPS: SHIPNO HOMEHARBOURNO"],
        "SHIPS.HOMEHARBOURNO>HARBOURS.HARBOURNO",
    ),
    "a star": (
        ["dim_date: date_key", "dim_shop: shop_key shop_id", "fact_sales: sold_date_key shop_key"],
        "fact_sales.sold_date_key>dim_date.date_key fact_sales.shop_key>dim_shop.shop_key",
    ),
    "column prefixes": (
        ["warehouse: w_warehouse_sk w_size", "stock: st_warehouse_sk st_count"],
        "stock.st_warehouse_sk>warehouse.w_warehouse_sk",
    ),
    "abbreviations": (
        ["department: dept_no", "customers: id", "desk: id dept_no cust_id"],
        "desk.dept_no>department.dept_no desk.cust_id>customers.id",
    ),
    "modules": (
        ["auth_user: id", "auth_group: id", "blog_post: id user_id", "blog_note: id post_id"],
        "blog_post.user_id>auth_user.id blog_note.post_id>blog_post.id",
    ),
    "id first": (["cliente: id", "pedido: id id_cliente"], "pedido.id_cliente>cliente.id"),
    "self-references": (
        ["folders: id parent_id", "employees: id reports_to", "users: id created_by"],
        "folders.parent_id>folders.id employees.reports_to>employees.id users.created_by>users.id",
    ),
    "a primary key's name": (
        ["books: title:text *isbn:char(13)", "loans: id isbn:char(13)"],
        "loans.isbn>books.isbn",
    ),
    "a link table": (
        ["tag: tag_id", "photo: photo_id", "photo_tag: photo_id tag_id"],
        "photo_tag.photo_id>photo.photo_id photo_tag.tag_id>tag.tag_id",
    ),
    "subtypes": (
        ["party: party_id", "pilot: party_id", "pilot_hours: party_id", "flight: id pilot_id"],
        "pilot.party_id>party.party_id pilot_hours.party_id>pilot.party_id "
        "flight.pilot_id>pilot.party_id",
    ),
    "the own namespace": (
        ["a.user: id", "b.user: id", "a.post: id user_id", "c.post: id user_id"],
        "a.post.user_id>a.user.id",
    ),
    "the own layer": (
        ["stg_shops: shop_id", "dim_shops: shop_id", "fct_sales: sale_id shop_id"],
        "fct_sales.shop_id>dim_shops.shop_id",
    ),
    "another type": (["country: id", "city: id country:varchar(40) country_id:date"], ""),
    "a count": (["orders: id", "days: id orders"], ""),
    "another system's id": (["orders: id", "parcels: id external_order_id"], ""),
    "a row number": (["a1: row_id x", "b2: row_id y", "c3: row_id z"], ""),
    "no home": (["clicks: visitor_id page", "views: visitor_id url"], ""),
    "a copy": (["sale: sale_id a b c", "sale_2020: sale_id a b c"], ""),
    "a kind of something else": (["user: id", "user_type: id", "car: id type_id"], ""),
    "a log": (["load_errors: batch_id text", "sales: id batch_id"], ""),
    "shards": (
        ["shop: id", "sale: shop_id x", "sale_1: shop_id x", "sale_2: shop_id x"],
        "sale.shop_id>shop.id",
    ),
    "numbered tables without a whole": (
        ["shop: id", "sale_1: id shop_id", "sale_2: id shop_id"],
        "sale_1.shop_id>shop.id sale_2.shop_id>shop.id",
    ),
}

HOLDERS = [f"{name}: id party_id book_id" for name in ("loans", "fines", "holds")]
RECURRING_NAMES = {
    "the only table without another identifier": (
        ["members: *row_id party_id born", *HOLDERS],
        "loans.party_id>members.party_id fines.party_id>members.party_id "
        "holds.party_id>members.party_id",
    ),
    "too few tables with the name": (["members: born party_id", *HOLDERS[:2]], ""),
    "two possible homes": (["members: a party_id", "guests: b party_id", *HOLDERS], ""),
    "a table with a key of its own": (["cards: id party_id", *HOLDERS], ""),
    "a table about something": (["daily_balances: day party_id", *HOLDERS], ""),
    "settings": (["settings: name party_id", *HOLDERS], ""),
    "a mark on every row": (
        ["files: size rowguid", *(text.replace("party_id", "rowguid") for text in HOLDERS)],
        "",
    ),
    "letters of a table": (
        ["warehouses: city wh_id", "bins: id wh_id"],
        "bins.wh_id>warehouses.wh_id",
    ),
    "a qualifying letter": (
        ["accounts: bank_id bacc_id", "cards: id bacc_id"],
        "cards.bacc_id>accounts.bacc_id",
    ),
    "letters of a later word": (["importinvoices: x inv_id", "exportinvoices: x inv_id"], ""),
    "initials": (
        ["bbs_users: uid", "bbs_threads: tid uid", "bbs_threadsread: tid uid"],
        "bbs_threads.uid>bbs_users.uid bbs_threadsread.uid>bbs_users.uid "
        "bbs_threadsread.tid>bbs_threads.tid",
    ),
    "a shared initial": (["tags: tid", "teams: tid", "notes: id tid"], ""),
}

CASES = CONVENTIONS | RECURRING_NAMES


@pytest.mark.parametrize("name", CASES)
def test_a_convention(name):
    assert_in_any_order(*CASES[name])


def test_keys_are_marked_and_only_clear_ones_are_primary():
    texts = ["a: *code id", "tags: id", "posts: id", "post_tags: post_id tag_id"]
    tables = [table(text) for text in [*texts, "post_votes: post_id tag_id day"]]
    infer_keys(tables)
    assert [(t.primary_key, t.primary_key_inferred) for t in tables] == [
        (["code"], False),
        (["id"], True),
        (["id"], True),
        (["post_id", "tag_id"], True),
        ([], False),
    ]
    assert [key.inferred for key in tables[3].foreign_keys] == [True, True]


def test_a_schema_with_foreign_keys_is_left_alone():
    tables = [table("users: id"), table("posts: id user_id owner")]
    tables[1].foreign_keys = [ForeignKey(columns=["owner"], ref_table="users", ref_columns=["id"])]
    before = [t.model_copy(deep=True) for t in tables]
    infer_keys(tables)
    assert tables == before


def test_tables_that_each_have_a_unique_number_are_peers():
    accounts, loans = table("savings_account: *id account_no"), table("loan: *id account_no")
    accounts.columns[1].unique = loans.columns[1].unique = True
    assert inferred(accounts, loans) == set()


def test_values_refute_a_name():
    orders = filled("orders", id=range(6), shop_id=[70, 71, 72, 70, 71, 72])
    assert inferred(filled("shops", id=range(9)), orders) == set()


def test_a_column_with_repeats_is_no_key():
    shops = filled("shops", shop_id=[1, 1, 2, 2, 3, 3])
    assert inferred(shops, filled("orders", id=range(3), shop_id=[1, 2, 2])) == set()
    assert shops.primary_key == []


def test_codes_need_no_name_but_small_numbers_do():
    codes = [f"C-{number}" for number in range(20)]
    sales = filled("sales", id=range(20), buyer=codes[:10] * 2, quantity=[*range(10)] * 2)
    assert inferred(filled("firms", code=codes), sales) == {"sales.buyer>firms.code"}


@pytest.mark.parametrize(("first", "keys"), [(1, {"orders.shop_id>shops.id"}), (9_000_001, set())])
def test_samples_of_large_tables_are_compared_by_range(first, keys):
    shops = filled("shops", rows=1_000_000, id=range(0, 1_000_000, 1000))
    orders = filled("orders", id=range(500), shop_id=range(first, first + 500_000, 1000))
    assert inferred(shops, orders) == keys


NAMES = st.lists(
    st.sampled_from(["id", "ID", "user", "users", "parent", "_", "Key", "dim", "1", "é", " ", "t"]),
    min_size=1,
    max_size=4,
).map("".join)


@settings(max_examples=300)
@given(st.dictionaries(NAMES, st.lists(NAMES, min_size=1, max_size=4, unique=True), min_size=1))
def test_any_names_give_a_valid_schema(names):
    tables = [Table(name=t, columns=[Column(name=c) for c in names[t]]) for t in names]
    infer_keys(tables)
    for made in Schema(name="valid", tables=tables).tables:
        for key in made.foreign_keys:
            assert (key.ref_table, key.ref_columns) != (made.name, key.columns)


def test_mimic_gets_its_keys_back(shared):
    script = ROOT / "scripts" / "measure_key_inference.py"
    source = shared / "data" / "ddl" / "mimic3_pg"
    output = subprocess.check_output([sys.executable, script, source], text=True)
    assert min(map(float, output.splitlines()[-1].split("|")[3:-1])) >= 0.9


@pytest.mark.parametrize("pattern", ["ddl/*/", "scenarios/retail/[!m]*.csv"])
def test_published_schemas_get_their_keys_back(shared, pattern):
    script = ROOT / "scripts" / "measure_key_inference.py"
    sources = sorted((shared / "data").glob(pattern))
    output = subprocess.check_output([sys.executable, script, *sources], text=True)
    precision, recall = map(float, output.splitlines()[-1].split("|")[3:5])
    assert precision >= 0.90
    assert recall >= 0.70
