"""A target's foreign key points to the same row as the source's, whatever becomes of the key."""

import pytest

from ractgraph.model.schema import ForeignKey
from ractgraph.transform.coverage import coverage_of
from ractgraph.transform.plan import make_plan
from tests.transform.builders import answered, database, mapping, schema, selects, with_expr

ROWS = {
    "teams": [(1, "red"), (2, "blue")],
    "players": [(7, 1, None), (8, 2, 7), (9, None, 8)],
    "bios": [(8,)],
    "photos": [(1, 8)],
}


def league(team_key="id", link=">teams"):
    source = schema(
        "s",
        teams="id:int pk, tag:text unique",
        players=f"id:int pk, team:int {link}, mentor:int >players",
        bios="id:int pk >players",
        photos="id:int pk, bio:int >bios",
    )
    target = schema(
        "t",
        # Children first, so that the order of the tables is of no help.
        images="id pk, profile >profiles",
        profiles="id pk >people",
        people="id pk, club >clubs, coach >people",
        clubs="id pk",
    )
    matches = [f"teams.{team_key} clubs.id", "players.id people.id", "players.team people.club"]
    matches += "players.mentor people.coach", "bios.id profiles.id", "photos.id images.id"
    return mapping(source, target, *matches, "photos.bio images.profile")


def column(known, name, rows=ROWS):
    table, _, name = name.partition(".")
    sql = selects(known)[[t.name for t in known.target.tables].index(table)]
    found = database(known.source, rows).execute(f"SELECT {name} FROM ({sql}\n) ORDER BY id")
    return [value for (value,) in found.fetchall()]


def asked(known):
    return {question.uid: question for question in make_plan(known).questions()}


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        ("3 - id", [2, 1, None]),
        ("CONCAT('T', id)", ["T1", "T2", None]),
        ("COALESCE(UPPER(tag), '?')", ["RED", "BLUE", None]),
        ("(SELECT COUNT(*) FROM teams o WHERE o.tag <= teams.tag)", [2, 1, None]),
    ],
)
def test_a_reference_follows_an_expression_and_null_stays_null(expr, expected):
    known = with_expr(league(), "clubs.id", expr)
    assert (column(known, "people.club"), asked(known)) == (expected, {})
    assert "s.players.team" not in coverage_of(make_plan(known)).dropped


def test_a_reference_follows_a_key_that_is_filled_from_another_column():
    assert column(league("tag"), "people.club") == ["red", "blue", None]
    assert column(with_expr(league("tag"), "people.club", "team"), "people.club")[0] == "red"


def test_self_references_and_chains_follow():
    known = with_expr(league(), "people.id", "id * 10")
    assert column(known, "people.coach") == [None, 70, 80]
    assert column(known, "profiles.id") == column(known, "images.profile") == [80]


def test_a_table_that_is_split_in_two_follows_in_the_same_row():
    source, target = schema("s", a="id:int pk"), schema("t", y="id pk", z="id pk >y")
    known = with_expr(mapping(source, target, "a.id y.id", "a.id z.id"), "y.id", "id + 5")
    assert column(known, "z.id", {"a": [(1,)]}) == [6]


def test_a_composite_key_follows_its_own_role():
    source = schema("s", a="firm pk, n pk, tag:text", b="id pk, firm, bill, ship")
    source.tables[1].foreign_keys = [
        ForeignKey(columns=["firm", role], ref_table="a", ref_columns=["firm", "n"])
        for role in ("bill", "ship")
    ]
    target = source.model_copy(update={"name": "t"})
    known = mapping(source, target, *(f"{u[2:]} {u[2:]}" for u in source.column_uids()))
    known = with_expr(with_expr(known, "a.n", "firm || tag"), "a.firm", "firm + 100")
    rows = {"a": [(1, 1, "x"), (1, 2, "y"), (2, 1, "z")], "b": [(5, 1, 2, 1), (6, 2, 1, None)]}
    found = [column(known, f"b.{name}", rows) for name in ("firm", "bill", "ship")]
    assert (found, asked(known)) == ([[101, 102], ["1y", "2z"], ["1x", None]], {})


def test_a_key_from_a_window_is_asked_about_with_a_lookup():
    known = with_expr(league(), "clubs.id", "ROW_NUMBER() OVER (ORDER BY tag)")
    assert column(known, "people.club") == [None] * 3
    known = answered(known, asked(known)["t.people.club"].commands[0])
    assert (column(known, "people.club"), asked(known)) == ([2, 1, None], {})


@pytest.mark.parametrize("expr", ["gen_random_uuid()", "nextval('keys')", "id + RANDOM()"])
def test_a_key_that_changes_with_each_call_is_asked_about(expr):
    assert [*asked(with_expr(league(), "clubs.id", expr))] == ["t.people.club"]


def test_a_reference_without_a_confirmed_key_in_the_source_is_asked_about():
    known = with_expr(league(link="~teams"), "clubs.id", "id + 50")
    known = answered(known, asked(known)["t.people.club"].commands[0])
    assert column(known, "people.club") == [51, 52, None]
    known = with_expr(league(link=""), "clubs.id", "id + 50")
    assert [*asked(known)] == ["t.people.club"]
    assert column(with_expr(known, "people.club", "team + 50"), "people.club") == [51, 52, None]


def test_a_reference_to_another_table_than_the_keys_is_asked_about():
    assert [*asked(league(link=">bios"))] == ["t.people.club"]


def test_a_reference_to_a_key_that_the_target_will_make_is_asked_about():
    known = answered(league(), "ractgraph accept s.teams t.clubs")
    known = answered(known, "ractgraph map t.clubs.id --none")
    assert not asked(answered(known, asked(known)["t.people.club"].commands[0]))


def test_an_expression_on_the_reference_stands_while_it_agrees_with_the_keys():
    known = with_expr(league(), "people.club", "COALESCE(team + 50, 0)")
    known = with_expr(known, "clubs.id", "id + 50")
    assert (column(known, "people.club"), asked(known)) == ([51, 52, 0], {})
    known = with_expr(known, "clubs.id", "id + 60")
    known = answered(known, asked(known)["t.people.club"].commands[0])
    assert (column(known, "people.club"), asked(known)) == ([61, 62, None], {})


def test_a_reference_to_two_keys_that_differ_is_asked_about():
    source = schema("s", a="id pk", b="id pk, a >a")
    target = schema("t", x="id pk", y="id pk", z="id pk, a >x >y")
    known = mapping(source, target, "a.id x.id", "a.id y.id", "b.id z.id", "b.a z.a")
    assert [*asked(known := with_expr(known, "x.id", "id + 1"))] == ["t.z.a"]
    assert not asked(with_expr(known, "y.id", "id + 1"))


@pytest.mark.parametrize("team_key", ["id", "tag"])
def test_a_reference_that_only_the_source_declares_is_asked_about(team_key):
    known = league(team_key)
    known.target.tables[2].foreign_keys.pop(0)
    if team_key == "id":
        assert not asked(known)
        known = with_expr(known, "clubs.id", "3 - teams.id")
    declare, keep, _ = asked(known)["t.people.club"].commands
    assert declare == "ractgraph keys add t.people.club t.clubs.id"
    known = answered(known, keep)
    assert not asked(known) and column(known, "people.club") == [1, 2, None]


def test_a_natural_key_beside_a_new_one_is_not_asked_about():
    target = schema("t", clubs="id pk, club_no", people="id pk, club_no")
    matches = "teams.id clubs.club_no", "players.id people.id", "players.team people.club_no"
    known = mapping(league().source, target, *matches)
    assert not asked(with_expr(known, "clubs.id", "teams.id + 500"))
