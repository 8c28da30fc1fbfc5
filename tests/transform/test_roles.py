"""The shortest path is taken in silence only where no other role is as plausible."""

import pytest

from ractgraph.transform.plan import make_plan
from tests.transform.builders import answered, database, mapping, schema, selects, with_expr

CLINIC = schema(
    "s",
    regions="id pk, label:text",
    wards="id pk, region_id >regions",
    homes="id pk, region_id >regions",
    patients="id pk, home_id >homes, ward_id >wards, guardian_id >patients, label:text",
    stays="id pk, ward_id >wards, patient_id >patients",
    visits="id pk, ward_id >wards, transfer_id >transfers",
    transfers="id pk, depot_region_id >regions, ward_id >wards",
)
ROWS = {
    "regions": [(1, "ward's"), (2, "home's")],
    "wards": [(1, 1)],
    "homes": [(1, 2)],
    "patients": [(1, 1, None, 2, "child"), (2, 1, None, None, "parent")],
    "stays": [(1, 1, 1)],
    "visits": [(1, 1, None)],
    "transfers": [(1, 2, 1)],
}


def matched(origin, column, name):
    target = schema("t", z=f"id pk, {name}:text")
    return mapping(CLINIC, target, f"{origin}.id z.id", f"{column} z.{name}")


def first_value(known):
    return min(database(CLINIC, ROWS).execute(selects(known)[0]).fetchall())[1]


@pytest.mark.parametrize(
    ("origin", "column", "name", "answers"),
    [
        ("stays", "regions.label", "patient_region", {"ward's", "home's"}),
        ("stays", "regions.label", "PATIENTREGION", {"ward's", "home's"}),
        ("stays", "regions.label", "region", {"ward's", "home's"}),
        ("transfers", "regions.label", "ward_region", {"ward's", "home's"}),
        ("transfers", "regions.label", "unit_region", {"ward's", "home's"}),
        ("patients", "patients.label", "guardian_label", {"child", "parent"}),
        ("stays", "patients.label", "guardian", {"child", "parent"}),
    ],
)
def test_another_role_is_asked_about(origin, column, name, answers):
    known = matched(origin, column, name)
    (question,) = make_plan(known).questions()
    assert first_value(known) is None
    settled = [answered(known, command) for command in question.commands[:-1]]
    assert {first_value(each) for each in settled} - {None} == answers
    assert not [q for each in settled for q in make_plan(each).questions()]


@pytest.mark.parametrize(
    ("origin", "column", "name", "value"),
    [
        ("transfers", "regions.label", "region", "home's"),
        ("transfers", "regions.label", "depot_region", "home's"),
        ("stays", "regions.label", "ward_region", "ward's"),
        ("visits", "wards.region_id", "v_area", 1),
        ("stays", "patients.label", "patient_name", "child"),
        ("patients", "patients.label", "full_label", "child"),
    ],
)
def test_a_detour_or_a_role_that_the_name_rules_out_is_not(origin, column, name, value):
    known = matched(origin, column, name)
    assert (first_value(known), make_plan(known).questions()) == (value, [])


def test_an_expression_is_asked_about_too():
    known = with_expr(
        matched("stays", "regions.label", "region"), "z.region", "regions.label || '!'"
    )
    (question,) = make_plan(known).questions()
    found = [first_value(answered(known, command)) for command in question.commands[:2]]
    assert found == ["ward's!", "home's!"]


STAFF = schema(
    "s",
    towns="id pk, label:text",
    desks="id pk, town_id >towns",
    clerks="id pk, label:text, desk_id >desks, reports_to >clerks",
    parcels="id pk, pickup_town_id >towns, desk_id >desks",
    scans="id pk, parcel_id >parcels",
)


@pytest.mark.parametrize(
    ("origin", "column", "name", "via"),
    [
        ("clerks", "clerks.label", "manager_label", "clerks.reports_to"),
        ("clerks", "towns.label", "supervisor_town", "clerks.reports_to"),
        ("scans", "towns.label", "office_town", "parcels.desk_id"),
        ("clerks", "towns.label", "work_town", None),
        ("scans", "towns.label", "pickup_town", None),
    ],
)
def test_a_role_is_seen_along_a_self_reference_and_at_a_later_fork(origin, column, name, via):
    target = schema("t", z=f"id pk, {name}:text")
    known = mapping(STAFF, target, f"{origin}.id z.id", f"{column} z.{name}")
    asked = [question.commands[1].split()[-1] for question in make_plan(known).questions()]
    assert asked == [via] * bool(via)


def test_one_join_of_an_expression_can_be_answered_while_another_is_open():
    known = mapping(STAFF, schema("t", z="id pk, town:text"), "scans.id z.id")
    known = with_expr(known, "z.town", "towns.label || clerks.label")
    known = answered(
        known,
        "ractgraph map t.z.town --expr 'towns.label || clerks.label' --via parcels.desk_id",
    )
    (question,) = make_plan(known).questions()
    assert "clerks.label" in question.text
