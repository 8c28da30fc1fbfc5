"""What a fault says, and what is left to the target."""

import pytest

from ractgraph.errors import RactgraphError
from ractgraph.loading.examine import Target, examine
from ractgraph.loading.records import Rows
from ractgraph.loading.stage import staging
from ractgraph.settings import Settings
from ractgraph.sources import ReadOptions, read_schema
from tests.databases import execute, mariadb_url, postgres_url  # noqa: F401
from tests.loading.random_tables import connected

FORUM = """
    CREATE TABLE forum.Users (Id int PRIMARY KEY, Name varchar(3) NOT NULL UNIQUE,
        Role varchar(9) CHECK (Role IN ('admin', 'guest')));
    CREATE TABLE forum.Posts (Id int PRIMARY KEY, Author int REFERENCES forum.Users (Id),
        Parent int REFERENCES forum.Posts (Id))"""


@pytest.fixture
def stage():
    with staging(Settings()) as stage:
        yield stage


def stored(tmp_path, script):
    (path := tmp_path / "target.sql").write_text(script)
    return read_schema(path, options=ReadOptions(infer_keys=False))


def examined(stage, database, schema=None, **rows):
    """Each table's rows are given as `(1, 'a'), (2, 'b') AS id, name`."""
    schema = schema or read_schema(database)
    tables = {table.name.lower(): table for table in schema.tables}
    queries = [
        Rows(tables[name], "FROM (VALUES {}) v({})".format(*given.rsplit(" AS ", 1)))
        for name, given in rows.items()
    ]
    target = Target(stage, schema, [each.table for each in queries], database, ReadOptions())
    return examine(stage, target, queries)


def summary(found):
    return [(f.kind, ", ".join(f.columns), f.count, f.examples) for f in found.faults]


def test_faults_have_counts_examples_and_the_stored_spelling(stage, tmp_path, postgres_url):  # noqa: F811
    execute(postgres_url, FORUM.replace("forum.", "").lower())
    execute(postgres_url, "INSERT INTO users VALUES (1, 'ann', 'admin')")
    schema = stored(tmp_path, FORUM)
    found = examined(
        stage,
        postgres_url,
        schema,
        users="""('2', 'ann', 'guest'), ('02', 'bob', 'bot'), ('x', 'long', 'bot'),
            ('4', NULL, 'spy'), ('5', 'long', NULL), ('6', 'also', NULL) AS Id, Name, Role""",
        posts="""(1, '1', 2), (2, '4', 2), (3, 'x', 9), (4, '8', 9),
            (5, NULL, 7) AS Id, Author, Parent""",
    )
    assert summary(found) == [
        ("cast", "Id", 1, [("x",)]),
        ("null", "Name", 1, []),
        ("length", "Name", 3, [("long",), ("also",)]),
        ("check", "Role", 3, [("bot",), ("spy",)]),
        ("duplicate", "Id", 1, [("2",)]),
        ("duplicate", "Name", 1, [("ann",)]),
        ("cast", "Author", 1, [("x",)]),
        ("orphan", "Author", 1, [("8",)]),
        ("orphan", "Parent", 3, [("9",), ("7",)]),
    ]
    assert found.faults[3].allowed == ["admin", "guest"]
    assert [fault.against_held for fault in found.faults[4:6]] == [False, True]
    assert [fault.key for fault in found.faults[-2:]] == schema.tables[1].foreign_keys
    assert [(b.table.name, b.columns[0], b.count) for b in found.batches] == [
        ("users", "id", 6),
        ("posts", "id", 5),
    ]
    assert found.unchecked == [] and "ann" not in repr(found.faults)

    target = Target(stage, schema, schema.tables[1:], postgres_url, ReadOptions())
    held = target.held(schema.tables[0], ["Name", "Id"])
    assert stage.rows(f"FROM {held}") == [("ann", 1)]
    assert stage.types(held) == {"Name": "VARCHAR", "Id": "INTEGER"}
    assert target.allowed(schema.tables[0], "Role") == ["admin", "guest"]


def test_without_a_database_the_stored_schema_is_the_truth(stage, tmp_path):
    schema = stored(tmp_path, FORUM)
    found = examined(stage, None, schema, posts="(1, 5, 1), (1, 6, 2) AS Id, Author, Parent")
    assert summary(found) == [("duplicate", "Id", 1, [("1",)]), ("orphan", "Parent", 1, [("2",)])]
    assert found.unchecked == [
        "In Posts, only the target can judge the references from Author to Users."
    ]
    assert summary(examined(stage, None, schema, users="(1) AS Id")) == [("null", "Name", 1, [])]


def test_a_mysql_dump_is_taken_to_ignore_case_accents_and_blanks(stage, tmp_path):
    schema = stored(tmp_path, "CREATE TABLE `t` (`a` varchar(5) UNIQUE) ENGINE=InnoDB;")
    found = examined(stage, None, schema, t="('e'), ('É '), ('f') AS a")
    assert [(fault.kind, fault.count) for fault in found.faults] == [("duplicate", 1)]


def test_postgres_domains_citext_and_what_is_left_to_it(stage, postgres_url):  # noqa: F811
    execute(
        postgres_url,
        r"""CREATE EXTENSION citext; CREATE DOMAIN amount AS numeric NOT NULL CHECK (VALUE > 0);
        CREATE TABLE t (id serial PRIMARY KEY, mail citext UNIQUE, due amount, ip inet,
            code text CHECK (code ~ '^[A-Z]\d$'),
            at timestamptz DEFAULT now() CHECK (at > '2000-01-01'),
            n int CHECK (n % 2 = 0), w text CHECK (to_tsvector('english', w) <> ''),
            twice int GENERATED ALWAYS AS (n * 2) STORED, EXCLUDE (n WITH =));
        CREATE TRIGGER audit BEFORE INSERT ON t FOR EACH ROW
            EXECUTE FUNCTION suppress_redundant_updates_trigger()""",
    )
    rows = "('a@x', 1, '::1', 'A1', 2), ('A@X', 0, NULL, 'a1', 3), ('b', NULL, NULL, NULL, 4)"
    found = examined(stage, postgres_url, t=f"{rows} AS mail, due, ip, code, n")
    assert sorted(fault[:3] for fault in summary(found)) == [
        ("check", "code", 1),
        ("check", "due", 1),
        ("check", "n", 1),
        ("duplicate", "mail", 1),
        ("null", "due", 1),
    ]
    left = ("type inet", "at >", "to_tsvector", "trigger audit", "exclusion constraint")
    assert all(what in said for what, said in zip(left, found.unchecked, strict=True))
    with pytest.raises(RactgraphError, match=r"computes t\.twice itself"):
        examined(stage, postgres_url, t="(1) AS twice")


def test_mysql_keys_follow_their_collation_and_constant_defaults(stage, mariadb_url):  # noqa: F811
    execute(
        mariadb_url,
        """CREATE TABLE p (code varchar(9) COLLATE utf8mb4_unicode_ci PRIMARY KEY);
        INSERT INTO p VALUES ('Straße');
        CREATE TABLE c (id int AUTO_INCREMENT PRIMARY KEY, n int, site int NOT NULL DEFAULT 1,
            code varchar(9) COLLATE utf8mb4_unicode_ci REFERENCES p (code), UNIQUE (n, site))""",
    )
    rows = "(0, 1, 'STRASSE '), (NULL, 1, 'strase'), (2, 2, NULL) AS id, n, code"
    assert summary(examined(stage, mariadb_url, c=rows)) == [
        ("null", "id", 1, []),
        ("duplicate", "n, site", 1, [("1", "1")]),
        ("orphan", "code", 1, [("strase",)]),
    ]


def test_duckdb_refuses_rows_that_are_each_others_parents(stage, tmp_path):
    with connected("duckdb", path := tmp_path / "t.duckdb") as database:
        database.run("CREATE TABLE t (id int PRIMARY KEY, up int REFERENCES t (id))")
    found = examined(stage, path, t="(1, 2), (2, 1), (3, 3), (4, 5), (5, 3) AS id, up")
    assert summary(found) == [("orphan", "up", 2, [("1",), ("2",)])]


def test_a_check_is_judged_as_its_own_database_reads_it(stage, tmp_path):
    script = "CREATE TABLE t (s text CHECK ({}), d decimal(5,2) CHECK (d / 2 > 0.3))"
    for dialect, check in (("duckdb", "position('a' IN s) > 0"), ("sqlite", "s LIKE 'A%'")):
        with connected(dialect, path := tmp_path / f"t.{dialect}") as database:
            database.run(script.format(check))
        found = examined(stage, path, t="('a', 1), ('', 1) AS s, d")
        assert summary(found) == [("check", "s", 1, [("",)])]
        assert len(found.unchecked) == (dialect == "sqlite")  # where 1.00 / 2 is 0


def test_errors_name_the_remedy_and_no_value(stage, tmp_path):
    with connected("sqlite", path := tmp_path / "t.sqlite") as database:
        database.run("CREATE TABLE users (id integer PRIMARY KEY)")
    schema = stored(tmp_path, FORUM)
    with pytest.raises(RactgraphError, match=r"no table named Posts\. Ingest the target again"):
        examined(stage, path, schema, posts="(1) AS Id")
    with pytest.raises(RactgraphError, match=r"no column Name\. Ingest the target again"):
        examined(stage, path, schema, users="('a') AS Name")
    with pytest.raises(RactgraphError, match="can't be computed") as raised:
        examined(stage, path, schema, users="(('sec' || 'ret')::INT) AS Id")
    assert "secret" not in str(raised.value) and raised.value.__suppress_context__
