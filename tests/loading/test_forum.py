"""A whole migration, from MariaDB to PostgreSQL, with commands alone."""

import json
import shlex
from datetime import UTC, datetime
from pathlib import Path

from tests.databases import execute, mariadb_url, new_database, postgres_url  # noqa: F401

FORUM = Path(__file__).with_name("forum")
RULES = """
talk.users --where "user_type <> 2"
talk.users.id talk.groups.id talk.tags.id --new-keys
talk.users.first_name --expr "SPLIT_PART(real_name, ' ', 1)"
talk.users.last_name --expr "NULLIF(SUBSTRING(real_name, LENGTH(SPLIT_PART(real_name, ' ', 1)) + 2), '')"
talk.users.role --value 0=member --value 1=inactive --value 3=admin
talk.group_user.user_id talk.posts.discussion_id --orphans drop
talk.discussions.user_id talk.posts.user_id --orphans null
talk.discussions.state --value O=open --value L=locked --value H=hidden
talk.api_* --none
"""  # noqa: E501


def at(seconds):
    return datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None)


def zoned(seconds):
    return datetime.fromtimestamp(seconds, UTC)


EXPECTED = {
    "users": [
        (1, "admin", "admin@example.com", "Admin", None, "admin", zoned(1767225600), None, "en"),
        (2, "mira", "mira@example.com", "Mira", "van Holt", "admin", zoned(1100000000),
         at(1700000000), "en"),
        (3, "tomás", "tomas@example.org", "Tomás", "Reed", "member", zoned(1234567890), None, "en"),
        (4, "ines", "ines@example.net", "Ines", None, "inactive", zoned(1500000000),
         at(1500000060), "en"),
    ],
    "groups": [(1, "Admins"), (2, "Guests"), (3, "Members"), (4, "Bots"), (5, "Moderators")],
    "group_user": [(1, 1), (2, 3), (2, 5), (3, 3), (4, 3)],
    "tags": [
        (1, None, "General"), (2, 4, "Bread"), (3, 2, "Sourdough"), (4, None, "Kitchen"),
        (5, None, "Off topic"),
    ],
    "discussions": [
        (10, 3, "My starter", 2, "open", 102), (11, 5, 'It\'s 100% "fine"', 3, "locked", 103),
        (12, 5, "Buy now", None, "hidden", None),
    ],
    "posts": [
        (101, 10, 2, at(1600000000), True, "Day one"),
        (102, 10, 4, at(1600000100), True, "Two\nlines; and NULL"),
        (103, 11, 3, at(1600000200), False, ""),
        (104, 11, None, at(1600000300), True, "Crawled"),
    ],
    "api_tokens": [],
}  # fmt: skip


def contents(url):
    return {table: execute(url, f"SELECT * FROM {table} ORDER BY 1, 2") for table in EXPECTED}


def takes_a_new_user_and_post(url):
    added = """WITH added AS (INSERT INTO users (username, email, first_name, role, joined_at)
        VALUES ('new', 'new@example.com', 'New', 'member', now()) RETURNING id)
        INSERT INTO posts (discussion_id, user_id, created_at, is_approved, content)
        SELECT 10, id, now(), true, '' FROM added RETURNING user_id, id"""
    return execute(url, added) == [(5, 105)]


def test_a_forum_moves_with_every_row_right(cli, mariadb_url, postgres_url):  # noqa: F811
    board, talk = ((FORUM / f"{name}.sql").read_text("utf-8") for name in ("board", "talk"))
    execute(mariadb_url, board)
    execute(postgres_url, talk)
    seeded = contents(postgres_url)
    cli("ingest", "board", mariadb_url)
    cli("ingest", "talk", postgres_url)
    cli("import", FORUM / "matches.csv", "--source", "board", "--target", "talk")
    move = "board", "talk", "--from", mariadb_url, "--into", postgres_url

    def findings():
        done = cli("check", *move, "--json", check=False)
        found = json.loads(done.stdout)["findings"]
        assert done.returncode == bool(found)
        assert "example." not in done.stdout and "Holt" not in done.stdout
        return {(f["kind"], *(c.partition(".")[2] for c in f["columns"])): f for f in found}

    counts = {subject: finding["count"] for subject, finding in findings().items()}
    assert counts == {
        ("enum", "discussions.state"): 3,
        ("check", "users.role"): 5,
        ("cast", "users.joined_at"): 5,
        ("cast", "users.last_seen_at"): 5,
        ("cast", "posts.created_at"): 5,
        ("duplicate", "users.id"): 1,
        ("duplicate", "users.email"): 1,
        ("duplicate", "groups.id"): 2,
        ("duplicate", "tags.id"): 1,
        ("duplicate", "group_user.user_id", "group_user.group_id"): 2,
        ("orphan", "tags.parent_id"): 2,
        ("orphan", "discussions.last_post_id"): 1,
        ("orphan", "posts.discussion_id"): 1,
    }
    refused = cli("load", *move, "--yes", check=False)
    assert refused.returncode == 1 and contents(postgres_url) == seeded

    for rule in RULES.strip().splitlines():
        cli("map", *shlex.split(rule), "--source", "board")
    # What is left, the first command of each finding settles.
    left = findings()
    assert len(left) == 6
    for finding in left.values():
        cli(*shlex.split(finding["commands"][0])[1:])

    unasked = cli("load", *move, check=False)
    assert "--yes" in unasked.stderr and contents(postgres_url) == seeded
    rows = [line.split() for line in cli("load", *move, "--yes").stdout.splitlines()]
    assert ["talk.group_user", "board.bb_user_group", "9", "5", "4"] in rows
    assert contents(postgres_url) == EXPECTED
    assert "--again" in cli("load", *move, "--yes", check=False).stderr
    assert contents(postgres_url) == EXPECTED
    assert takes_a_new_user_and_post(postgres_url)

    together = new_database(postgres_url)
    execute(together, f"{talk}; CREATE SCHEMA old; SET search_path = old; {board}")
    pair = "--source", "board", "--target", "talk"
    execute(together, cli("export", "sql", *pair, "--insert", "--source-namespace", "old").stdout)
    assert contents(together) == EXPECTED
    assert takes_a_new_user_and_post(together)
