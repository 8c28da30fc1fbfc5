import pytest

STEPS = ["CREATE TABLE t (a int);", "ALTER TABLE t RENAME a TO b;", "ALTER TABLE t RENAME b TO c;"]


def names(draft):
    return [column.name for column in draft.table.columns]


@pytest.mark.parametrize(
    "files",
    [
        ["V1__start.sql", "V1_2__more.sql", "V10__last.sql"],
        ["V1.9__start.sql", "z/V1.10__more.sql", "a/V2__last.sql"],
        ["V2__start.sql", "V10__more.sql", "R__again.sql"],
        ["2_start.up.sql", "10_2fa.up.sql", "100_last.up.sql"],
        ["9_a/migration.sql", "10_b/migration.sql", "20240101000000_c/migration.sql"],
        ["changelog-1.9.sql", "changelog-1.10.sql", "changelog-10.0.sql"],
        ["1_start.sql", "2_add_drop_down.sql", "10_rollback_of_feature.sql"],
    ],
)
def test_migrations_run_in_version_order(read, files):
    assert names(read(dict(zip(files, STEPS, strict=True)))["t"]) == ["c"]


@pytest.mark.parametrize(
    "undo",
    ["U1__t.sql", "1_t.down.sql", "1_t_rollback.sql", "2_t/down.sql", "undo/1.sql", "drop_all.sql"],
)
def test_scripts_that_undo_take_nothing_away(read, undo):
    assert list(read({"1_t.sql": STEPS[0], undo: "DROP TABLE t;"})) == ["t"]


@pytest.mark.parametrize(
    ("up", "down"),
    [("-- +goose Up", "-- +goose Down"), ("# --- !Ups", "# --- !Downs"), ("-- Up", "-- Down")],
)
def test_sections_that_undo_are_skipped(read, up, down):
    script = f"{up}\nCREATE TABLE a (x int)\n{down}\nDROP TABLE a;\n{up}\nCREATE TABLE b (x int);"
    assert list(read(script)) == ["a", "b"]


def test_a_comment_inside_a_table_starts_no_section(read):
    assert names(read("CREATE TABLE t (\n-- Up\na int,\n-- Down\nb int);")["t"]) == ["a", "b"]


def test_the_order_that_a_user_gave_is_kept(read):
    files = {
        "schema.sql": "CREATE TABLE a (x int); CREATE TABLE b (x int);",
        "drop.sql": "DROP TABLE a;",
    }
    assert list(read(files, in_order=list)) == ["b"]


def test_keys_comments_and_rows_may_come_before_their_table(read, caplog):
    drafts = read(
        {
            "comments.sql": "COMMENT ON COLUMN pot.kiln IS 'Fired in';",
            "constraints.sql": "ALTER TABLE pot DROP CONSTRAINT IF EXISTS k;"
            "ALTER TABLE pot ADD CONSTRAINT k FOREIGN KEY (KILN) REFERENCES kiln;",
            "data.sql": "INSERT INTO pot VALUES (7);",
            "keys.sql": "ALTER TABLE kiln ADD PRIMARY KEY (id);",
            "tables.sql": "CREATE TABLE kiln (id int); CREATE TABLE pot (kiln int);",
        }
    )
    pot = drafts["pot"]
    (key,) = pot.table.foreign_keys
    assert (key.columns, key.ref_table, key.ref_columns) == (["kiln"], "kiln", ["id"])
    assert (pot.table.columns[0].description, pot.values) == ("Fired in", {"kiln": ["7"]})
    assert caplog.messages == []


def test_a_key_to_its_own_table_follows_renames(read):
    script = "CREATE TABLE t (a int, up int REFERENCES t (a));" + STEPS[1] + "RENAME TABLE t TO u;"
    (key,) = read(script)["u"].table.foreign_keys
    assert (key.ref_table, key.ref_columns) == ("u", ["b"])


def test_namesakes_in_other_databases_stay(read):
    dump = "USE {0}; DROP TABLE IF EXISTS t; CREATE TABLE t ({0} int);"
    assert list(read({"1.sql": dump.format("a"), "2.sql": dump.format("b")})) == ["a.t", "b.t"]
    cluster = "".join(f"\\connect {d}\nCREATE TABLE public.t ({d} int);\n" for d in "ab")
    assert list(read(cluster)) == ["a.public.t", "b.public.t"]


def test_renames_that_fail_halfway_are_not_run_again(read):
    script = "SET search_path = s; CREATE TABLE a (x int); RENAME TABLE a TO b, b TO a, z.a TO c;"
    assert list(read(script)) == ["a"]


def test_a_procedure_in_a_file_of_its_own_is_skipped_whole(read):
    procedure = "CREATE PROCEDURE [s].[p] AS SELECT 1; DROP TABLE s.t; CREATE TABLE s.u (a int);"
    assert list(read({"a.sql": "CREATE TABLE [s].[t] (a int)", "b.sql": procedure})) == ["t"]


def test_select_into_makes_a_table_only_outside_blocks(read):
    script = """CREATE TABLE a (x bigserial); SELECT * INTO b FROM a; SELECT * INTO TEMP c FROM a;
        DO $$ DECLARE d int; BEGIN SELECT x INTO d FROM a; END $$;"""
    assert list(read(script)) == ["a", "b"]
