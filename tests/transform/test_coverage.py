"""Coverage by table, one question for each cause, and the ready answers."""

from datetime import datetime

import pytest

from ractgraph.transform.coverage import coverage_of
from ractgraph.transform.plan import make_plan
from tests.transform.builders import answered, mapping, schema, selects
from tests.transform.engines import engines  # noqa: F401


def covered(known):
    return coverage_of(make_plan(known))


def test_one_missing_key_is_one_question():
    names = [f"c{n}" for n in range(14)]
    source = schema("s", a="id pk, b_id ~b", b=f"id pk, {', '.join(names)}")
    target = schema("t", z=f"id pk, {', '.join(names)}")
    known = mapping(source, target, "a.id z.id", *(f"b.{name} z.{name}" for name in names))
    (question,) = covered(known).questions
    assert len(question.also) == 13
    for command in question.commands:
        assert not covered(answered(known, command)).questions


def test_what_blocks_a_load_comes_first():
    source = schema("s", a="id:int pk, x:text", b="id:int pk", unused="id pk")
    target = schema("t", m="id:int pk, x:varchar(3)", n="id:int pk", o="id:int pk, y:int !")
    found = covered(mapping(source, target, "a.id m.id", "a.x m.x", "b.id o.id"))
    assert [(t.table, t.blocks_load) for t in found.tables] == [
        ("t.o", True), ("t.m", False), ("t.n", False),
    ]  # fmt: skip
    assert found.dropped_tables == ["s.unused"]


def test_a_table_that_is_left_out_leaves_no_gap():
    known = mapping(schema("s", a="id pk"), schema("t", y="id pk", z="id pk"), "a.id y.id")
    assert covered(answered(known, "ractgraph map t.z --none")).complete


@pytest.mark.parametrize(
    ("own", "wanted", "values", "results"),
    [
        ("bigint", "timestamp", [0, 4102444801, -1],
         [None, datetime(2100, 1, 1, 0, 0, 1), datetime(1969, 12, 31, 23, 59, 59)]),
        ("int", "date", [86399, 86400], [datetime(1970, 1, 1), datetime(1970, 1, 2)]),
        ("text", "int", [" 12 ", ""], [12, None]),
        ("int", "boolean", [0, 2], [False, True]),
        ("text", "varchar(2)", ["abc"], ["ab"]),
        ("decimal(6,3)", "decimal(6,1)", [1.25], [1.3]),
    ],
)  # fmt: skip
def test_a_ready_answer_gives_the_same_in_each_database(own, wanted, values, results, engines):  # noqa: F811
    source = schema("s", a=f"id:int pk, x:{own}")
    known = mapping(source, schema("t", z=f"id:int pk, x:{wanted}"), "a.id z.id", "a.x z.x")
    (conflict,) = covered(known).conflicts
    known = answered(known, conflict.commands[0])
    assert not covered(known).conflicts
    for dialect, engine in engines.items():
        engine.load(source, {"a": list(enumerate(values))})
        assert sorted(engine.rows(selects(known, dialect)[0])) == list(enumerate(results)), dialect
