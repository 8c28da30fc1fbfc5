"""`export mapping`, and importing what people make of it."""

import os
import random
from contextlib import suppress

import pytest
import yaml

import ractgraph
from ractgraph import RactgraphError, export_mapping, import_decisions
from ractgraph.model.schema import Column, ForeignKey, Schema, Table, make_uid
from tests.review.files.mappings import CITY, EMAIL, NAME, TOTAL, match, verdicts
from tests.transform.builders import HOSTILE, crm, quoted, shop, store

WORDS = [*HOSTILE, "no", "on", "007", "1.10", "null", "2027-01-31", "~", "a: b", "#", "?", "- x"]
WORDS += ["&a", "*a", "tables", "\u2028", "😀", "٣", "'q'"]

CLIENTS = """\
tables:
  clients:
    from: customers
    where: customers.email IS NOT NULL
    columns:
      id:
        from: customers.id
        new_keys: true
      name:
        expr: customers.first || ' ' || customers.last
        note: joined
      email: customers.email
      city:
        from:
          - cities.name: checked
        values:
          007: 'no'
          NULL: 'NULL'
        otherwise: NULL
      spent:
        rejected: orders.total
"""
HEAD = "source: shop\ntarget: crm\n"


@pytest.fixture
def path(graph, tmp_path):
    store(graph, shop(), crm())
    (tmp_path / "first.yml").write_text(HEAD + CLIENTS)
    import_decisions(graph, tmp_path / "first.yml")
    export_mapping(graph, tmp_path / "m.yaml", "shop", "crm")
    return tmp_path / "m.yaml"


def change(path, old, new):
    assert path.read_text().count(old) == 1
    path.write_text(path.read_text().replace(old, new))


def changes(graph, path, **options):
    recorded = import_decisions(graph, path, **options).recorded
    return {(d.verdict, d.source_uid, d.target_uid) for d in recorded}


def empty(graph):
    graph.write(lambda tx: tx.run_text("MATCH (n:Decision) DETACH DELETE n", {}))
    for each in ractgraph.schemas(graph):
        ractgraph.remove(graph, each.name, yes=True)


def test_the_file_reads_as_a_person_wrote_it(graph, path, run_command):
    assert CLIENTS + "  sales:\n    columns:\n      id:\n" in path.read_text()
    (city,) = (d.answer for d in ractgraph.list_decisions(graph) if d.answer and d.answer.values)
    assert (city.values, city.otherwise) == ({"007": "no", "NULL": "'NULL'"}, "NULL")
    assert run_command("export", "mapping", "--source", "shop").stdout == path.read_text()
    change(path, "      total:\n", "      total: Orders.Total\n")
    said = run_command("import", path).stdout
    assert "1 accepted.\n  accepted pair: shop.orders.total ~ crm.sales.total\n" in said


def test_only_what_differs_is_recorded(graph, path):
    text = path.read_text()
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        path.write_text(text, encoding, newline="\r\n")
        assert not changes(graph, path)
    path.write_text(text)
    change(path, "customers.first || ' ' || customers.last", "(FIRST||' '||last)")
    assert not changes(graph, path)
    change(path, "  email: customers.email", "  email:")
    change(path, "        new_keys: true\n", "")
    change(path, "      spent:\n        rejected: orders.total\n", "")
    change(path, "no_match:\n", "no_match: [shop.orders.payer]\n")
    change(path, "keys:\n", "keys:\n  - unique: shop.customers.email\n")
    with pytest.raises(RactgraphError, match="never imported"):
        export_mapping(graph, path, "shop", "crm")
    assert changes(graph, path) == {
        ("cleared", *EMAIL),
        ("cleared", "shop", "crm.clients.id"),
        ("no_match", "shop.orders.payer", "crm"),
        ("accepted", "shop.customers", "shop.customers"),
    }
    assert [EMAIL[0]] in [key.columns for key in ractgraph.unique_keys(graph, "shop")]
    assert not changes(graph, path)
    change(path, "email:\n      city", "email: customers.last\n      city")
    assert changes(graph, path) == {("accepted", NAME[0], EMAIL[1])}
    path.write_text(text)  # as `git revert` would
    assert len(changes(graph, path)) == 5
    assert [EMAIL[0]] not in [key.columns for key in ractgraph.unique_keys(graph, "shop")]
    export_mapping(graph, path, "shop", "crm")
    assert path.read_text() == text


def test_a_stale_file_keeps_what_others_have_decided(graph, path):
    ractgraph.reject(graph, *EMAIL)
    ractgraph.accept(graph, *TOTAL)
    ractgraph.map_table(graph, "crm.clients", "shop", clear=True)
    before = verdicts(graph)
    assert import_decisions(graph, path).skipped == {"decided since the export": 3}
    change(path, "cities.name: checked", "cities.name: checked twice")
    assert changes(graph, path, overwrite=True) == {("accepted", *CITY)}
    assert verdicts(graph) == before


def test_a_change_that_others_have_decided_otherwise_stops_the_import(graph, path):
    text = path.read_text()
    for meanwhile in (
        lambda: ractgraph.reject(graph, *TOTAL),
        lambda: ractgraph.no_match(graph, TOTAL[0], "crm"),
        lambda: ractgraph.accept(graph, "shop.orders.id", TOTAL[1]),
        lambda: ractgraph.map_column(graph, TOTAL[1], "shop", none=True),
    ):
        meanwhile()
        change(path, "      total:\n", "      total: orders.total\n")
        before = verdicts(graph)
        with pytest.raises(RactgraphError, match=r"line \d+: .* has decided .*--overwrite"):
            import_decisions(graph, path)
        assert verdicts(graph) == before
        import_decisions(graph, path, overwrite=True)
        assert {e: v for e, v in verdicts(graph).items() if TOTAL[1] in e} == {TOTAL: "accepted"}
        path.write_text(text)
        import_decisions(graph, path)


def test_a_file_without_a_fingerprint_clears_nothing_unless_it_is_to_win(graph, path):
    path.write_text(HEAD + "tables:\n  clients:\n    columns:\n      email:\n")
    assert not changes(graph, path)
    assert {target for *_, target in changes(graph, path, overwrite=True)} == {
        "crm.clients", EMAIL[1]
    }  # fmt: skip


def test_rules_are_stored_as_map_stores_them(graph, path):
    path.write_text(
        HEAD
        + """\
tables:
  sales:
    from: [orders, cities]
    for: {cities: {where: name <> ''}}
    columns:
      id: [orders.id, cities.id]
      client_email:
        for:
          orders: {expr: customers.email, via: payer}
          cities: {expr: name}
"""
    )
    import_decisions(graph, path)
    statements = sql(graph, path.with_suffix(".sql"))
    assert "UNION ALL" in statements[0] and '"orders"."payer"' in statements[0]
    again = ractgraph.map_column(
        graph, "crm.sales.client_email", "shop", expr="email", via="payer", from_table="orders"
    )
    assert again.answer.via == ("orders.payer",)
    assert not import_decisions(graph, path).skipped


MISTAKES = {
    "      id: a: b": "line 8: this is no YAML",
    "\tid:": "line 8: this is no YAML",
    "      id: \x00": "line 8: YAML takes no",
    "      total:": "line 8: `total` is there twice",
    "      TOTAL:": "line 8: crm.sales.total is there twice",
    "      id: &a [*a]": "line 8: aliases and tags",
    "      id: !!python/object/apply:print []": "line 8: aliases and tags",
    "      id: " + "[" * 20 + "]" * 20: "line 8: this is nested deeper",
    "---\nsource: shop": "line 9: a second document",
    "      idd:": "line 8: there is no column crm.sales.idd. Did you mean crm.sales.id?",
    "      id: orders": "line 8: there is no column shop.orders.",
    "      id: abs(orders.id)": "after `expr:`",
    "      id:\n        exp: 1": "line 9: `exp` means nothing here. Did you mean expr?",
    "      id:\n        note: x": "line 9: a note needs a match or a rule",
    "      id:\n        none: maybe": "line 9: write true or false",
    "      id:\n        expr: [1]": "line 9: one text belongs here",
    "      id:\n        expr: totl": "line 9: shop has no column totl",
    "      id:\n        expr: sum(total)": "line 9: ",
    "      id:\n        expr: 1\n        none: true": "line 9: `none` goes with no other rule",
    "      id:\n        orphans: drop": "line 9: crm.sales.id references nothing",
    "      id:\n        values: {a: 1}": "line 9: Nothing fills crm.sales.id",
    "      id:\n        values:\n          a:": "line 10: a value is missing",
    "      id:\n        values:\n          1: 1\n          '1': 2": "line 11: `1` is there twice",
    "      id:\n        for:\n          cities: {expr: id}": "line 10: shop.cities gives",
    "      id: {from: orders.id, rejected: orders.id}": "line 8: this contradicts",
    "no_match: shop.orders.total": "line 8: shop.orders.total is accepted as a match",
    "keys:\n  - foreign: shop.orders.total": "line 9: a key has",
}


def test_a_mistake_names_its_line_and_changes_nothing(graph, path):
    before = ractgraph.list_decisions(graph, history=True)
    start = HEAD + "tables:\n  sales:\n    from: orders\n    columns:\n      total: orders.total\n"
    for text, message in MISTAKES.items():
        path.write_text(f"{start}{text}\n")
        with pytest.raises(RactgraphError) as error:
            import_decisions(graph, path)
        assert message in str(error.value)
    assert ractgraph.list_decisions(graph, history=True) == before


def sql(graph, out, source="shop", target="crm", **options):
    texts = []
    for insert in (False, True):
        try:
            ractgraph.export_sql(graph, out, source, target, insert=insert, **options)
            texts.append(out.read_text())
        except RactgraphError as error:
            texts.append(str(error))
    return texts


def test_suggestions_are_comments_and_the_rest_travels(graph, tmp_path):
    store(graph, shop(), crm())
    match(graph)
    ractgraph.accept(graph, *TOTAL)
    ractgraph.map_column(graph, EMAIL[1], "shop", values={"a": "b"})  # on a suggestion
    export_mapping(graph, path := tmp_path / "m.yaml", "shop", "crm")
    assert "email:  # Suggested: customers.email" in path.read_text()
    assert not changes(graph, path)
    before = sql(graph, tmp_path / "m.sql", accepted_only=True)
    empty(graph)
    store(graph, shop(), crm())
    assert len(changes(graph, path)) == 2
    assert sql(graph, tmp_path / "m.sql", accepted_only=True) == before


def random_schema(rng, name):
    tables = []
    for table in rng.sample(WORDS, 3):
        key, link, *others = rng.sample(WORDS, 5)
        columns = [
            Column(name=n, type="int" if n in (key, link) else "text") for n in (key, link, *others)
        ]
        keys = [
            ForeignKey(columns=[link], ref_table=t.name, ref_columns=t.primary_key)
            for t in tables[-1:]
        ]
        tables.append(Table(name=table, columns=columns, primary_key=[key], foreign_keys=keys))
    return Schema(name=name, tables=tables)


def decide_at_random(rng, graph, source, target):
    place, own = rng.randrange(5), rng.choice(source.tables)
    other = rng.choice(target.tables)
    table, into = make_uid(source.name, own.name), make_uid(target.name, other.name)
    a, b = (f"{u}.{make_uid(t.columns[place].name)}" for u, t in ((table, own), (into, other)))
    column = f"{quoted(own.name)}.{quoted(own.columns[place].name)}"
    note = rng.choice([None, None, "Transformation: halve", *rng.sample(WORDS, 2)])
    of = {"note": note, "from_table": rng.choice([None, None, table])}
    values = dict(zip(rng.sample([*WORDS, "", "x" * 2000], 9), rng.sample(WORDS, 9), strict=True))
    rng.choice(
        [
            *[lambda: ractgraph.accept(graph, *rng.sample([a, b], 2), note)] * 5,
            *[lambda: ractgraph.accept(graph, table, into, note)] * 2,
            lambda: ractgraph.accept(graph, *rng.choice([(a, into), (table, b)])),
            lambda: ractgraph.reject(graph, rng.choice([a, table]), rng.choice([b, into]), note),
            lambda: ractgraph.no_match(
                graph, *rng.choice([(a, target.name), (b, source.name)]), note
            ),
            lambda: ractgraph.add_unique_key(graph, rng.choice([a, b]), rng.random() < 0.3),
            lambda: ractgraph.add_key(graph, [a], [rng.choice(source.column_uids()[::5])]),
            lambda: ractgraph.drop_key(graph, a),
            lambda: ractgraph.map_column(
                graph, b, source.name, expr=f"{column} || ' # a: b'", **of
            ),
            lambda: ractgraph.map_column(graph, b, source.name, expr=column, values=values, **of),
            lambda: ractgraph.map_column(graph, b, source.name, expr="'x'", dialect="mysql", **of),
            lambda: ractgraph.map_column(
                graph,
                b,
                source.name,
                new_keys=place == 0,
                none=place > 1,
                orphans="drop" if place == 1 else None,
                **of,
            ),
            lambda: ractgraph.map_table(graph, into, source.name, where=f"{column} IS NULL", **of),
            lambda: ractgraph.map_table(
                graph, into, source.name, distinct=place > 0, none=not place, **of
            ),
        ]
    )()


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 2))))
def test_the_file_gives_an_empty_graph_the_same_sql(graph, tmp_path, seed):
    rng, path, out = random.Random(seed), tmp_path / "m.yaml", tmp_path / "m.sql"
    schemas = [random_schema(rng, name) for name in rng.sample(["no", "007", "old_shop"], 2)]
    names = [schema.name for schema in schemas]
    store(graph, *(schema.model_copy(deep=True) for schema in schemas))
    for _ in range(20):
        with suppress(RactgraphError):
            decide_at_random(rng, graph, *schemas)
    export_mapping(graph, path, *names)
    text, before = path.read_text(), sql(graph, out, *names)
    assert yaml.safe_load(text)["source"] == names[0]
    assert not changes(graph, path)
    empty(graph)
    steps = [lambda: store(graph, *schemas), lambda: import_decisions(graph, path)]
    for step in steps[:: 1 if seed % 2 else -1]:
        step()
    assert sql(graph, out, *names) == before
    export_mapping(graph, path, *names)
    assert path.read_text() == text
