"""Only what the database would enforce on every row is read as unique."""

import random

import pytest

from ractgraph.sources import ReadOptions
from ractgraph.sources.database import read_database
from tests.databases import execute, mariadb_url, postgres_url  # noqa: F401

POSTGRES, MYSQL = "SET search_path = public;", "SET FOREIGN_KEY_CHECKS = 1;"
ORACLE, TSQL = "SET DEFINE OFF;", "SET NOCOUNT ON;"
SNOWFLAKE, SQLITE = "USE ROLE loader;", "PRAGMA foreign_keys = ON;"
LONG = "shelves_of_the_northern_reading_room_and_its_two_small_annexes"


def t(more=""):
    return f"CREATE TABLE t (a int, b int, c int{more and ', ' + more});"


def keys(table):
    """`*a b,c`: the primary key, with ? if it isn't guaranteed, then what is unique."""
    primary = ["?" * table.primary_key_inferred + "*" + ",".join(table.primary_key)]
    unique = [c.name for c in table.columns if c.unique] + [",".join(k) for k in table.unique_keys]
    return " ".join(primary * bool(table.primary_key) + unique)


UX = "CREATE UNIQUE INDEX ux ON t (a);"
LOOK_UP = "DECLARE @n sysname; SELECT @n = name FROM sys.{} WHERE parent_object_id = 7;"
CASES = [
    # Default names
    (t() + "CREATE UNIQUE INDEX ON t (a, b); DROP INDEX t_a_b_idx;", ""),
    (t() + "CREATE INDEX ON t (a); CREATE UNIQUE INDEX ON t (a); DROP INDEX t_a_idx;", "a"),
    (t() + "CREATE INDEX ON t (a); CREATE UNIQUE INDEX ON t (a); DROP INDEX t_a_idx1;", ""),
    (t() + "CREATE UNIQUE INDEX ON t (a) INCLUDE (b); DROP INDEX IF EXISTS public.t_a_b_idx;", ""),
    (t("UNIQUE (a), UNIQUE (b)") + "ALTER TABLE t DROP CONSTRAINT t_a_key;", "b"),
    (t("UNIQUE (a, b), UNIQUE (a, c)") + "ALTER TABLE t DROP INDEX a_2;", "a,b"),
    (t("UNIQUE (a), CONSTRAINT n UNIQUE (a)") + "ALTER TABLE t DROP CONSTRAINT n;", ""),
    (t("PRIMARY KEY (a)") + t("PRIMARY KEY (b)") + "ALTER TABLE t DROP CONSTRAINT t_pkey;", ""),
    (MYSQL + t("KEY (a), UNIQUE (a)") + "DROP INDEX a ON t;", "a"),
    (MYSQL + t("PRIMARY KEY (a)") + "DROP INDEX `PRIMARY` ON t;", ""),
    (MYSQL + t("UNIQUE (a)") + "ALTER TABLE t DROP KEY a_2;", ""),
    (t("UNIQUE (a)") + "ALTER TABLE t DROP CONSTRAINT IF EXISTS t_a_key1;", "a"),
    (t("UNIQUE (a), CHECK (a > 0)") + "ALTER TABLE t DROP CONSTRAINT t_a_check;", "a"),
    (t("PRIMARY KEY (a)") + "ALTER TABLE t DROP CONSTRAINT earlier_pkey;", "?*a"),
    # Renames
    (t() + UX + "ALTER INDEX ux RENAME TO n; DROP INDEX n;", ""),
    (t() + UX + "ALTER TABLE ux RENAME TO n; DROP INDEX n;", ""),
    (t("PRIMARY KEY (a)") + "ALTER INDEX t_pkey RENAME TO n; ALTER TABLE t DROP CONSTRAINT n;", ""),
    (t("UNIQUE (a)") + "ALTER TABLE t RENAME a TO z; ALTER TABLE t DROP COLUMN IF EXISTS a;", "z"),
    (TSQL + t() + UX + "EXEC sp_rename 't.ux', 'n', 'INDEX'; DROP INDEX t.n;", ""),
    (t() + UX + "ALTER TABLE t SET SCHEMA s; DROP INDEX s.ux;", ""),
    # Spellings of DROP
    (TSQL + t() + UX + "DROP INDEX IF EXISTS [ux] ON [dbo].[t] WITH (ONLINE = ON);", ""),
    (TSQL + t() + UX + "CREATE INDEX ux ON t (a) WITH (DROP_EXISTING = ON);", ""),
    (MYSQL + t() + UX + "CREATE OR REPLACE INDEX ux ON t (a);", ""),
    (t() + UX + "DROP INDEX t@ux CASCADE;", ""),
    (t() + "CREATE INDEX ux ON t (b); CREATE UNIQUE INDEX IF NOT EXISTS ux ON t (a);", ""),
    (t() + UX + "CREATE TABLE s.t (a int); CREATE UNIQUE INDEX ux ON s.t (a); DROP INDEX ux;", ""),
    (t() + UX + "CREATE TABLE s.u (a int); CREATE INDEX ux ON s.u (a); DROP INDEX s.ux;", "a"),
    (ORACLE + t("UNIQUE (a, b)") + "ALTER TABLE t DROP UNIQUE (b, a) CASCADE;", ""),
    (ORACLE + t("UNIQUE (a), UNIQUE (b)") + "ALTER TABLE t DROP UNIQUE (a) DROP UNIQUE (b);", ""),
    (ORACLE + t("PRIMARY KEY (a)") + UX + "ALTER TABLE t DROP PRIMARY KEY DROP INDEX;", ""),
    (t("PRIMARY KEY (a, b), UNIQUE (b, c)") + "ALTER TABLE t DROP COLUMN b;", ""),
    (t() + "CREATE UNIQUE INDEX ux ON t (a) INCLUDE (b); ALTER TABLE t DROP b;", ""),
    (MYSQL + t() + UX + "SET @s = IF(@has, 'ALTER TABLE t DROP INDEX ux', 'DO 0');", ""),
    (TSQL + t() + UX + "SET @s = N'DROP INDEX [ux] ON t'; EXEC(@s)", ""),
    # Names that no script tells
    (
        t("PRIMARY KEY (a), UNIQUE (b), CONSTRAINT n UNIQUE (c)")
        + "ALTER TABLE t DROP CONSTRAINT SYS_C007781;",
        "?*a c",
    ),
    (t("PRIMARY KEY (a), UNIQUE (b)") + "ALTER TABLE t DROP CONSTRAINT UQ__t__3BD0198F;", "*a"),
    (t("PRIMARY KEY (a), UNIQUE (b)") + "ALTER TABLE t DROP CONSTRAINT DF__t__3BD0198F;", "*a b"),
    (
        t("UNIQUE (a), CONSTRAINT SYS_C1 CHECK (a > 0)") + "ALTER TABLE t DROP CONSTRAINT SYS_C1;",
        "a",
    ),
    (
        TSQL + t("UNIQUE (a)") + LOOK_UP.format("key_constraints")
        + "EXEC('ALTER TABLE [dbo].[t] DROP CONSTRAINT [' + @n + ']');",
        "",
    ),
    (
        TSQL + t("UNIQUE (a)") + LOOK_UP.format("default_constraints")
        + "EXEC('ALTER TABLE t DROP CONSTRAINT ' + @n);",
        "a",
    ),
    (
        t("UNIQUE (a)")
        + "DO $$ BEGIN EXECUTE format('ALTER TABLE t DROP CONSTRAINT %I', n); END $$",
        "",
    ),
    # States
    (t("PRIMARY KEY (a) DISABLE, UNIQUE (b) ENABLE NOVALIDATE, UNIQUE (c) ENABLE"), "?*a c"),
    (t("UNIQUE (a) DISABLE VALIDATE, UNIQUE (b) NOT DEFERRABLE, UNIQUE (c) NOT ENFORCED"), "a b"),
    (t("d int UNIQUE CHECK (d > 0) NOT ENFORCED, e int UNIQUE NOT NULL DISABLE"), "d e"),
    (ORACLE + t("PRIMARY KEY (a) USING INDEX PCTFREE 10 TABLESPACE x RELY DISABLE"), "?*a"),
    (t("CONSTRAINT n UNIQUE (a)") + "ALTER TABLE t DISABLE CONSTRAINT n;", ""),
    (t("CONSTRAINT n UNIQUE (a) DISABLE") + "ALTER TABLE t ENABLE CONSTRAINT n;", "a"),
    (t("CONSTRAINT n UNIQUE (a) DISABLE") + "ALTER TABLE t ENABLE NOVALIDATE CONSTRAINT n;", ""),
    (t("CONSTRAINT n UNIQUE (a)") + "ALTER TABLE t MODIFY CONSTRAINT n DISABLE;", ""),
    (t("PRIMARY KEY (a)") + "ALTER TABLE t MODIFY PRIMARY KEY DISABLE;", "?*a"),
    (
        t("PRIMARY KEY (a), UNIQUE (b)") + "ALTER TABLE t DISABLE PRIMARY KEY DISABLE UNIQUE (b);",
        "?*a",
    ),
    (t("PRIMARY KEY (a)") + "ALTER TABLE t DISABLE KEYS; ALTER TABLE t DISABLE TRIGGER ALL;", "*a"),
    (TSQL + t("PRIMARY KEY (a)") + "ALTER TABLE t NOCHECK CONSTRAINT ALL;", "*a"),
    (t() + UX + "ALTER INDEX ux UNUSABLE;", ""),
    (t() + "CREATE UNIQUE INDEX ux ON t (a) UNUSABLE;", ""),
    (TSQL + t("PRIMARY KEY (b)") + UX + "ALTER INDEX ALL ON t DISABLE;", "?*b"),
    (TSQL + t() + UX + "ALTER INDEX ux ON t DISABLE ALTER INDEX ux ON t REBUILD", "a"),
    # Filters and expressions
    (t() + "CREATE UNIQUE INDEX ux ON t (a) WHERE b = 1;", ""),
    (t() + "CREATE UNIQUE INDEX ux ON t (a) WHERE b IS NOT NULL;", ""),
    (t() + "CREATE UNIQUE INDEX ux ON t (a) WHERE NOT (a IS NOT NULL) AND a IS NULL;", ""),
    (TSQL + t() + "CREATE UNIQUE INDEX ux ON t (a) WHERE ([a] IS NOT NULL) WITH (X = 1) ON y", "a"),
    (TSQL + t("INDEX ux UNIQUE (a) WHERE b = 1, INDEX n UNIQUE NONCLUSTERED (c)"), "c"),
    (SQLITE + t() + "CREATE UNIQUE INDEX ux ON t (a, b IS NULL);", ""),
    (ORACLE + t() + "CREATE UNIQUE INDEX ux ON t (CASE WHEN b = 1 THEN a END);", ""),
    # Copies and heirs
    ("CREATE TABLE u (a int UNIQUE); CREATE TABLE t (LIKE u INCLUDING ALL);", "a"),
    ("CREATE TABLE u (a int UNIQUE); CREATE TABLE t (LIKE u INCLUDING ALL EXCLUDING INDEXES);", ""),
    (t("PRIMARY KEY (a), UNIQUE (b)") + "CREATE TABLE u () INHERITS (t);", "?*a"),
    (t("UNIQUE (b)") + "CREATE TABLE u (a int); ALTER TABLE u INHERIT t;", ""),
    (t("UNIQUE (b)") + "CREATE TABLE u () INHERITS (t); ALTER TABLE u NO INHERIT t;", "b"),
    (t("PRIMARY KEY (a)") + "CREATE TABLE u PARTITION OF t DEFAULT;", "*a"),
    # Warehouses
    (SNOWFLAKE + t("PRIMARY KEY (a) RELY, UNIQUE (b)"), "?*a"),
    (SNOWFLAKE + "CREATE HYBRID TABLE t (a int PRIMARY KEY, b int UNIQUE);", "*a b"),
    ("CREATE TABLE t (a INT64, PRIMARY KEY (a) NOT ENFORCED);", "?*a"),
    (POSTGRES + t("PRIMARY KEY (a)") + "CREATE TABLE u (a int) DISTSTYLE ALL;", "?*a"),
    ("CREATE TABLE t (a int ENCODE az64 PRIMARY KEY);", "?*a"),
    ("CREATE TABLE t (a int PRIMARY KEY) USING DELTA;", "?*a"),
    ("CREATE TABLE t (a int PRIMARY KEY) CLUSTER BY (a);", "?*a"),
    ("CREATE TABLE t (a int PRIMARY KEY, sortkey int, UNIQUE (a, sortkey));", "*a a,sortkey"),
    ("CREATE TABLE t (a Int64, PRIMARY KEY (a)) ENGINE = ReplacingMergeTree ORDER BY a;", ""),
    ("CREATE TABLE t (a Int32 PRIMARY KEY, INDEX i a TYPE minmax) ENGINE MergeTree;", ""),
]  # fmt: skip


@pytest.mark.parametrize(("script", "expected"), CASES)
def test_what_is_unique(read, script, expected):
    table = next(draft.table for draft in read(script).values() if draft.table.name == "t")
    assert keys(table) == expected
    assert "INDEX" not in [column.name for column in table.columns]


def test_references_go_with_a_key_that_is_dropped_in_cascade(read):
    tables = read(
        t("PRIMARY KEY (a), UNIQUE (c)")
        + """CREATE TABLE u (x int REFERENCES t, y int REFERENCES t (c));
        ALTER TABLE t DROP CONSTRAINT t_pkey CASCADE, ADD PRIMARY KEY (b);"""
    )
    assert [key.columns for key in tables["u"].table.foreign_keys] == [["y"]]


def test_a_doubt_is_told(read, caplog):
    read(t("UNIQUE (b)") + "\nALTER TABLE t DROP CONSTRAINT SYS_C007781;")
    assert "line 2: the unique key (b) of table t is no longer relied on" in caplog.text


@pytest.mark.parametrize(
    ("script", "nullable"),
    [
        ("CREATE TABLE t (a int NOT NULL ENABLE);", False),
        ("CREATE TABLE t (a int NOT NULL DISABLE);", True),
        ("CREATE TABLE t (a int); ALTER TABLE t MODIFY (a NOT NULL ENABLE NOVALIDATE);", True),
        ("CREATE TABLE t (a int CONSTRAINT n NOT NULL); ALTER TABLE t DROP CONSTRAINT n;", True),
        ("CREATE TABLE t (a int CONSTRAINT n NOT NULL); ALTER TABLE t DISABLE CONSTRAINT n;", True),
        ("CREATE TABLE t (a int); ALTER TABLE t ADD CONSTRAINT n NOT NULL a NOT VALID;", True),
        ("CREATE TABLE t (a int, PRIMARY KEY (a) DISABLE);", True),
        (SNOWFLAKE + "CREATE TABLE t (a int PRIMARY KEY);", False),
        (
            "CREATE TABLE u (a int NOT NULL); CREATE TABLE t () INHERITS (u);"
            "ALTER TABLE u ALTER a DROP NOT NULL;",
            True,
        ),
    ],
)
def test_what_is_not_null(read, script, nullable):
    assert read(script)["t"].table.columns[0].nullable is nullable


_INDEXES = {
    "postgres": """SELECT t.relname, i.relname, conname IS NOT NULL FROM pg_index
        JOIN pg_class t ON t.oid = indrelid JOIN pg_class i ON i.oid = indexrelid
        LEFT JOIN pg_constraint ON conindid = indexrelid
        WHERE t.relnamespace = 'public'::regnamespace ORDER BY 1, 2""",
    "mariadb": """SELECT DISTINCT table_name, index_name, 0 FROM information_schema.statistics
        WHERE table_schema = database() ORDER BY 1, 2""",
}


def random_change(chance, server, url, tables, step):
    """One statement. What it drops or renames goes by the name that the server has for it."""
    table = chance.choice(sorted(tables))
    some = ", ".join(chance.sample(tables[table], chance.choice([1, 1, 2])))
    kind = chance.choice(["add"] * 5 + ["drop"] * 3 + ["index", "table", "column"])
    existing = execute(url, _INDEXES[server])
    if kind in ("drop", "index") and existing:
        table, name, is_constraint = chance.choice(existing)
        if server == "mariadb":
            rename = kind == "index" and name != "PRIMARY"
            change = f"RENAME INDEX `{name}` TO n{step}" if rename else f"DROP INDEX `{name}`"
            return f"ALTER TABLE {table} {change};"
        if kind == "index":
            return f'ALTER INDEX "{name}" RENAME TO n{step};'
        drop = f"ALTER TABLE {table} DROP CONSTRAINT" if is_constraint else "DROP INDEX"
        return f'{drop} IF EXISTS "{name}";'
    if kind == "table":
        old, tables[table] = tables[table], ["a", "b", LONG]
        tables[f"old{step}"] = old
        return f"ALTER TABLE {table} RENAME TO old{step}; {create(table)}"
    if kind == "column":
        old, tables[table][0] = tables[table][0], f"c{step}"
        return f"ALTER TABLE {table} RENAME COLUMN {old} TO c{step};"
    if server == "mariadb":
        return f"ALTER TABLE {table} ADD {chance.choice(['UNIQUE', 'KEY'])} ({some});"
    return chance.choice(
        [
            f"ALTER TABLE {table} ADD UNIQUE ({some});",
            f"CREATE {chance.choice(['UNIQUE', ''])} INDEX ON {table} ({some});",
            f"CREATE UNIQUE INDEX ON {table} ({some}) WHERE b > 0;",
        ]
    )


def create(table):
    return f"CREATE TABLE {table} (a int PRIMARY KEY, b int UNIQUE, {LONG} int);"


def unique_sets(tables):
    return {
        table.name: {frozenset(key) for key in [table.primary_key, *table.unique_keys] if key}
        | {frozenset([column.name]) for column in table.columns if column.unique}
        for table in tables
    }


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("server", _INDEXES)
def test_random_migrations_leave_the_keys_that_the_server_has(read, request, server, seed):

    url, chance = request.getfixturevalue(f"{server}_url"), random.Random(seed)
    tables = {name: ["a", "b", LONG] for name in ("t", LONG)}
    script = [POSTGRES if server == "postgres" else MYSQL, *map(create, tables)]
    execute(url, "".join(script))
    for step in range(40):
        script.append(random_change(chance, server, url, tables, step))
        execute(url, script[-1])
        if step % 10 == 9:
            live = read_database(url, ReadOptions(samples=False))
            assert unique_sets(d.table for d in read("\n".join(script)).values()) == unique_sets(
                draft.table for draft in live
            ), "\n".join(script)
