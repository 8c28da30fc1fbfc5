"""Each finding has its count, hides what masking hides, and has a command that settles it."""

import pytest

from tests.loading.moving import Move

SOURCE = """
CREATE TABLE people (id int PRIMARY KEY, email text, status text, age text, level int, born text,
  role text, score decimal(6,2), password text, team int);
INSERT INTO people VALUES
  (1, 'ada.king@example.com', 'A', '36', 1, '31.12.1990', 'Admin', 1.25, 'hunter2-hunter2', 1),
  (2, 'ADA.KING@example.com', 'closed', 'n/a', 70000, '01.02.1985', 'Guest', -2, 'correct-horse', 0),
  (3, NULL, 'X', '1.5', 3, NULL, 'Admin', 3, NULL, 8);
CREATE TABLE t_roles (id int PRIMARY KEY, name varchar(9) UNIQUE);
INSERT INTO t_roles VALUES (1, 'admin'), (2, 'guest');
"""  # noqa: E501
# The target's column, its source, rules, and the finding's kind and count.
CASES = [
    ("text NOT NULL", "email", [], "null", 1),
    ("text NOT NULL", None, [], "null", 3),
    ("varchar(5)", "email", [], "length", 2),
    ("varchar(5)", "password", [], "length", 2),
    ("varchar(9) UNIQUE", "role", [], "duplicate", 1),
    ("int", "age", ["--expr 'CAST(age AS INT)'"], "cast", 2),
    ("int", "score", [], "cast", 1),
    ("date", "born", [], "cast", 2),
    ("smallint", "level", [], "range", 1),
    ("decimal(6,2) CHECK (x >= 0)", "score", [], "check", 1),
    ("text CHECK (x IN ('active', 'closed'))", "status", [], "check", 2),
    ("text", "status", ["--value A=active"], "value", 2),
    ("text NOT NULL", "status", ["--value A=active"], "value", 2),
    ("int REFERENCES t_roles (id)", "role", [], "cast", 3),
    ("int NOT NULL REFERENCES t_roles (id)", "team", [], "orphan", 2),
    ("text", "email", ["--expr 'no_such_function(email)'"], "expression", None),
]


def moved(folder, column, source, rules=(), dialect="postgres"):
    ddl = f"{SOURCE}CREATE TABLE t_users (id int PRIMARY KEY, x {column})"
    matches = "people.id t_users.id" + f", people.{source} t_users.x" * bool(source)
    return Move(folder, ddl, matches, dialect).map(*(f"t_users.x {rule}" for rule in rules))


@pytest.mark.parametrize(("column", "source", "rules", "kind", "count"), CASES)
def test_the_first_command_settles_a_finding(column, source, rules, kind, count, tmp_path):
    move = moved(tmp_path, column, source, rules)
    report = move.check()
    assert [(f.kind, f.columns, f.count) for f in report.findings] == [
        (kind, ["t.t_users.x"], count)
    ]
    assert not any(word in report.model_dump_json().lower() for word in ("king", "hunter", "1990"))
    assert move.map(report.findings[0].commands[0]).load()["t_users"]


def test_a_value_map_is_proposed_from_the_rows_of_a_lookup_table(tmp_path):
    move = moved(tmp_path, "int REFERENCES t_roles (id)", "role", dialect="sqlite")
    (finding,) = move.check().findings
    assert finding.commands[0].endswith("--value Admin=1 --value Guest=2")


def test_a_secret_does_not_even_show_its_shape(tmp_path):
    (finding,) = moved(tmp_path, "int", "password", dialect="duckdb").check().findings
    assert finding.examples == ["<secret>"]


def test_repeats_that_only_the_target_takes_for_equal_can_be_left_out(tmp_path):
    move = moved(tmp_path, "varchar(40) UNIQUE", "email", dialect="mysql")
    (finding,) = move.check().findings
    assert [row[0] for row in move.map(finding.commands[0]).load()["t_users"]] == [1, 3]


def test_an_expression_is_not_run_on_rows_that_the_filter_leaves_out(tmp_path):
    move = moved(tmp_path, "int", "age", ["--expr 'CAST(age AS INT)'", "--value 36=1"], "sqlite")
    assert move.map("t_users --where 'level = 1'").load()["t_users"] == [(1, 1)]


def test_an_expression_reads_no_file(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("not for the target")
    rule = f"--expr \"(SELECT MAX(content) FROM read_text('{secret}') AS f)\" --dialect duckdb"
    (finding,) = moved(tmp_path, "text", None, [rule], "sqlite").check().findings
    assert (finding.kind, "PermissionException" in finding.text) == ("expression", True)


def test_a_reference_that_a_join_loses_is_an_orphan(tmp_path):
    ddl = """CREATE TABLE teams (id int PRIMARY KEY, code text UNIQUE);
    CREATE TABLE people (id int PRIMARY KEY, team int REFERENCES teams);
    PRAGMA foreign_keys = OFF;
    INSERT INTO teams VALUES (1, 'a');
    INSERT INTO people VALUES (1, 1), (2, 9), (3, NULL);
    CREATE TABLE t_teams (code text PRIMARY KEY);
    CREATE TABLE t_people (id int PRIMARY KEY, team text REFERENCES t_teams)"""
    matches = "teams.code t_teams.code, people.id t_people.id, people.team t_people.team"
    move = Move(tmp_path, ddl, matches)
    (finding,) = move.check().findings
    assert (finding.kind, finding.count) == ("orphan", 1)
    assert move.map(finding.commands[-1]).load()["t_people"] == [(1, "a"), (3, None)]


@pytest.mark.parametrize(
    ("condition", "counts"),
    [
        ("email NOT LIKE 'ada%'", [1]),
        ("role IN ('admin ', 'x')", [2]),
        ("CASE status WHEN 'a' THEN 1 ELSE 0 END", [1]),
        ("LOWER(role) = 'admin' AND LENGTH(status) = 1", []),
    ],
)
def test_a_filter_that_mysql_would_judge_otherwise_is_a_finding(condition, counts, tmp_path):
    move = moved(tmp_path, "text", "role", dialect="sqlite")
    move.map(f't_users --where "{condition}" --dialect mysql')
    assert [finding.count for finding in move.check().findings] == counts


def test_a_reference_that_the_target_would_find_is_no_orphan(tmp_path):
    column = "varchar(9), FOREIGN KEY (x) REFERENCES t_roles (name)"
    move = moved(tmp_path, column, "role", ["--orphans drop"], "mysql")
    assert move.load()["t_users"] == [(1, "Admin"), (2, "Guest"), (3, "Admin")]
