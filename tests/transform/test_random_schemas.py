"""Whatever the keys and matches, the SQL runs and gives one row for each row of its FROM table."""

from hypothesis import given, settings
from hypothesis import strategies as st

from ractgraph.model.schema import Column, ForeignKey, Schema, Table
from ractgraph.transform.plan import make_plan
from tests.transform.builders import HOSTILE, answered, database, mapping, pair, selects

NAMES = [*HOSTILE, "id", "order", "t1", "u1", "no_source", "x" * 70, "x" * 71]
TYPES = ["", "int", "bigint", "text", "varchar(1)", "numeric(9,2)", "double"]


def random_source(chance):
    """Values are few, so that every join on columns that may repeat does multiply."""
    tables, rows = [], {}
    spaces = chance.choice([[None], ["left", "a.b"]])
    for name in chance.sample(NAMES, chance.randint(2, 6)):
        names = chance.sample(NAMES, 4)
        table = Table(
            name=name,
            namespace=chance.choice(spaces),
            columns=[Column(name=n, type="int") for n in names],
            primary_key=names[: chance.choice([0, 1, 1, 1, 1, 2])],
            primary_key_inferred=chance.random() < 0.1,
        )
        table.columns[3].unique = chance.random() < 0.3
        own = [[chance.choice([0, 1, 2, 3, None]) for _ in names] for _ in range(12)]
        if table.primary_key and not table.primary_key_inferred:
            width = len(table.primary_key)
            own = list({tuple(r[:width]): r for r in own if None not in r[:width]}.values())
        if table.columns[3].unique:
            own = list({row[3]: row for row in own}.values())
        tables.append(table)
        rows[name] = own
    for _ in range(chance.randint(1, 2 * len(tables))):
        table, other = chance.choice(tables), chance.choice(tables)
        referenced = other.primary_key
        if not referenced or chance.random() < 0.2:
            referenced = [chance.choice(other.columns).name]
        table.foreign_keys.append(
            ForeignKey(
                columns=[column.name for column in chance.sample(table.columns, len(referenced))],
                ref_table=other.name,
                ref_namespace=other.namespace,
                ref_columns=referenced,
                inferred=chance.random() < 0.15,
            )
        )
    return Schema(name="s", tables=tables), rows


def random_mapping(chance, source):
    columns = [Column(name=name, type=chance.choice(TYPES)) for name in chance.sample(NAMES, 6)]
    target = Schema(name="t", tables=[Table(name=chance.choice(NAMES), columns=columns)])
    matches = [
        pair(own, uid, chance.choice(["accepted", "suggested"]), relation=relation, part=uid)
        for uid in target.column_uids()
        for own in chance.sample(source.column_uids(), chance.choice([0, 1, 1, 1, 1, 2]))
        for relation in chance.choices(["same", "part"], [12, 1])
    ]
    aligned = [(chance.choice(source.table_uids()), target.table_uids()[0])]
    return mapping(source, target, *matches, aligned=aligned[: chance.randint(0, 1)])


@settings(max_examples=100)
@given(st.randoms(use_true_random=True))
def test_one_row_for_each_from_row_before_and_after_every_answer(chance):
    source, rows = random_source(chance)
    known, connection = random_mapping(chance, source), database(source, rows)
    for _ in range(25):
        plan = make_plan(known)
        origin = plan.tables[0].anchor.table
        result = connection.execute(selects(known, chance.choice(["duckdb", "postgres"]))[0])
        assert [column[0] for column in result.description] == [*plan.tables[0].target.columns]
        questions = plan.questions()
        if not any("only inferred" in question.text for question in questions):
            assert len(result.fetchall()) == (len(rows[origin.table.name]) if origin else 0)
        if not questions:
            return
        commands = [c for c in questions[0].commands if not c.startswith("ractgraph keys")]
        known = answered(known, chance.choice(commands[:-1] or commands))
    raise AssertionError("the questions never end")
