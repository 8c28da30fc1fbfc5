"""Random schemas, rows, decisions and expressions give the same rows in four real databases.

What is right comes from outside the plan: an expression is run as it was typed in its own database,
and a reference must find the row that it found in the source. SEEDS=2000 tries more.
"""

import os
import random
from collections import Counter

from ractgraph.errors import RactgraphError
from ractgraph.model.schema import Column, ForeignKey, Schema, Table
from ractgraph.transform.dialects import writer_for
from ractgraph.transform.plan import make_plan
from ractgraph.transform.sites import Site
from ractgraph.transform.sql import select
from tests.transform.builders import answered, decided, mapping, with_expr
from tests.transform.engines import DIALECTS, engines  # noqa: F401
from tests.transform.random_expressions import TYPES, VALUES, random_expression

SEEDS = range(int(os.environ.get("SEEDS", "60")))
ROWS, EXPRESSIONS = 9, 12
NEW_KEYS = [
    "{}.id + 100", "10 - {}.id", "CONCAT('K', {}.id)", "COALESCE({}.code, 'none')",
    "{}.id * 50 / 7", "{0}.firm * 100 + {0}.id", "ROW_NUMBER() OVER (ORDER BY {}.n DESC)",
]  # fmt: skip


def random_source(chance):
    """Each table has `n` to tell its rows apart, and `ref`, which references some table."""
    names, tables, rows = [f"s{n}" for n in range(chance.randint(2, 4))], [], {}
    by_firm = {name: chance.random() < 0.25 for name in names}
    for place, name in enumerate(names):
        parent = chance.choice(names[: place + 1])
        columns = [Column(name=n, type="int") for n in ("n", "firm", "id", "ref")]
        columns.append(Column(name="code", type="varchar(9)", unique=True))
        columns += (Column(name=f"a_{kind}", type=chance.choice(TYPES[kind])) for kind in TYPES)
        skip = not by_firm[parent] or chance.random() < 0.1  # now and then, half of a key
        key = ForeignKey(
            columns=["firm", "ref"][skip:],
            ref_table=parent,
            ref_columns=["firm", "id"][skip:],
            inferred=chance.random() < 0.08,
        )
        table = Table(name=name, columns=columns, foreign_keys=[key])
        table.primary_key = ["firm", "id"][not by_firm[name] :]
        table.primary_key_inferred = chance.random() < 0.08
        tables.append(table)
        ids = 3 if by_firm[name] else ROWS
        rows[name] = [
            [n, n % 3, n // 3 if by_firm[name] else ids - 1 - n]
            + [chance.choice([None, *range(3 if by_firm[parent] else ROWS)]), f"c{n * 7 % 10}"]
            + [chance.choice([None, *VALUES[kind], *VALUES[kind]]) for kind in TYPES]
            for n in range(ROWS)
        ]
    return Schema(name="s", tables=tables), rows


def copy_of(chance, source):
    """The same tables and keys under other names, some with new keys, and a joined column."""
    tables, matches, answers, decisions = [], [], [], []
    for table in source.tables:
        own, name, (key,) = table.name, f"t{table.name}", table.foreign_keys
        columns = [Column(name=n) for n in ("n", "firm", "id", "ref", "borrowed")]
        link = key.model_copy(update={"ref_table": f"t{key.ref_table}", "inferred": False})
        tables.append(Table(name=name, columns=columns, foreign_keys=[link]))
        matches += (f"{own}.{n} {name}.{n}" for n in ("n", "firm", "ref"))
        matches.append(f"{own}.{chance.choice(['id', 'id', 'code'])} {name}.id")
        lender = chance.choice([key.ref_table] * 4 + [t.name for t in source.tables])
        matches.append(f"{lender}.code {name}.borrowed {chance.choice(['accepted', 'suggested'])}")
        if chance.random() < 0.5:
            answers.append((f"{name}.id", chance.choice(NEW_KEYS).format(own)))
        decisions.append(decided(f"s.{own}", f"t.{name}"))
        if lender != own and chance.random() < 0.2:
            decisions.append(
                decided(f"s.{lender}", f"t.{name}", chance.choice(["accepted", "rejected"]))
            )
    known = mapping(source, Schema(name="t", tables=tables), *matches, decisions=decisions)
    for column, expr in answers:
        known = with_expr(known, column, expr)
    for command in (question.commands[0] for question in make_plan(known).questions()):
        if (
            command.startswith(("ractgraph keys add", "ractgraph clear"))
            and "unique" not in command
        ):
            known = answered(known, command)
    return known


def doubted(fill, dialect):
    return bool(fill.question or any(c.kind == "dialect" for c in fill.conflicts_in(dialect)))


def check_keys_and_joins(chance, source, rows, engines, tally):  # noqa: F811
    plan = make_plan(copy_of(chance, source))
    results = {
        (table.target.label, dialect): engine.rows(
            select(table.target, Site(plan, writer_for(dialect)))
        )
        for table in plan.tables
        for dialect, engine in engines.items()
    }
    for own, table in zip(source.tables, plan.tables, strict=True):
        if table.question:
            tally["key", "asked"] += 1
            continue
        (key,), label = own.foreign_keys, table.target.label
        places = [1, 2][-len(key.columns) :]
        for dialect in DIALECTS:
            found, expected = (sorted(results[label, d]) for d in (dialect, "postgres"))
            assert [row[0] for row in found] == [*range(ROWS)]
            for place, fill in enumerate(table.fills):
                if not doubted(fill, dialect):
                    assert [row[place] for row in found] == [row[place] for row in expected]
            if doubted(table.fills[3], dialect):
                tally["key", "asked"] += 1
                continue
            parents = sorted(results[f"t{key.ref_table}", dialect])
            for row, (_, firm, _, ref, *_) in zip(found, rows[own.name], strict=True):
                wanted = [firm, ref][-len(places) :]
                meant = [r[0] for r in rows[key.ref_table] if [r[p] for p in places] == wanted]
                assert row[3] in ([parents[n][2] for n in meant] or [None])
            tally["key", "compared"] += 1


def leaves_of(chance, source, table):
    """The SQL after SELECT's list, and what an expression can read there."""
    name, (key,) = table.name, table.foreign_keys
    leaves = {kind: [f"{name}.a_{kind}"] * 8 for kind in TYPES}
    other = chance.choice(source.tables).name
    those = f"FROM {other} o WHERE o.ref = {name}.id"
    order = f"ORDER BY {name}.a_int DESC, {name}.n"
    leaves["int"] += [
        f"(SELECT COUNT(*) FROM {other} o WHERE o.a_text = {name}.a_text)",
        f"(SELECT COUNT(DISTINCT o.a_text) FROM {other} o WHERE o.firm = {name}.firm)",
        f"(SELECT MAX(o.a_int) {those})",
        f"ROW_NUMBER() OVER (PARTITION BY {name}.a_text {order})",
    ]
    leaves["dec"] += [f"(SELECT SUM(o.a_{kind}) {those})" for kind in ("dec", "int")]
    leaves["dec"] += [f"SUM({name}.a_dec) OVER ({order})", f"(SELECT AVG(o.a_int) {those})"]
    leaves["text"].append(f"(SELECT o.a_text {those} ORDER BY o.a_date, o.n LIMIT 1)")
    leaves["bool"].append(f"EXISTS (SELECT 1 {those})")
    leaves["date"].append(f"(SELECT MIN(o.a_date) {those})")
    if key.ref_table == name:
        return f"FROM {name}", leaves
    for kind in TYPES:
        leaves[kind] += [f"{key.ref_table}.a_{kind}"] * 2
    pairs = zip(key.columns, key.ref_columns, strict=True)
    on = " AND ".join(f"{name}.{a} = {key.ref_table}.{b}" for a, b in pairs)
    is_to_one = len(key.columns) == len(source.tables[int(key.ref_table[1:])].primary_key)
    return f"FROM {name}" + f" LEFT JOIN {key.ref_table} ON {on}" * is_to_one, leaves


def check_expression(chance, source, engines, tally):  # noqa: F811
    table, own = chance.choice(source.tables), chance.choice(["postgres"] * 3 + [*DIALECTS])
    rest, leaves = leaves_of(chance, source, table)
    expr = random_expression(chance, own, chance.choice([*TYPES]), leaves, chance.randint(1, 3))
    try:
        expected = sorted(engines[own].rows(f"SELECT {table.name}.n, {expr} {rest}"))
    except Exception:  # it has no value to keep
        tally["expression", "invalid"] += 3
        return
    target = Schema(name="t", tables=[Table(name="z", columns=[Column(name=n) for n in "nv"])])
    try:
        known = with_expr(mapping(source, target, f"{table.name}.n z.n"), "z.v", expr, own)
    except RactgraphError:
        tally["expression", "refused"] += 3
        return
    plan = make_plan(known)
    for dialect, engine in engines.items():
        if doubted(plan.tables[0].fills[1], dialect):
            tally["expression", "doubted"] += dialect != own
            continue
        sql = select(plan.tables[0].target, Site(plan, writer_for(dialect)))
        try:
            found = sorted(engine.rows(sql))
        except Exception as error:
            found = str(error)
        assert found == expected, f"{expr} of {own}, in {dialect}:\n{sql}"
        tally["expression", "compared"] += dialect != own


def test_the_same_rows_in_all_four_or_a_word_of_it(engines):  # noqa: F811
    tally = Counter()
    for seed in SEEDS:
        chance = random.Random(seed)
        source, rows = random_source(chance)
        for engine in engines.values():
            engine.load(source, rows)
        check_keys_and_joins(chance, source, rows, engines, tally)
        for _ in range(EXPRESSIONS):
            check_expression(chance, source, engines, tally)
    for part in ("key", "expression"):
        cases = sum(count for (own, _), count in tally.items() if own == part)
        assert tally[part, "compared"] > cases / 2
