"""What one database alone needs, refuses or would do in silence."""

from ractgraph.loading.write import postgres
from tests import databases
from tests.databases import mariadb_url, postgres_url  # noqa: F401
from tests.loading.writing import CHILDREN, FAMILY, PARENTS, SECRET, only, stage, target, trigger  # noqa: F401


@only("postgres")
def test_keys_that_a_large_load_drops_come_back_as_they_were(target, monkeypatch):
    monkeypatch.setattr(postgres, "MANY_ROWS", 1)
    target.run(f"""{FAMILY} COMMENT ON CONSTRAINT to_parent ON child IS 'it''s \\ 100%';
        ALTER TABLE child ADD CONSTRAINT "Late" FOREIGN KEY (parent_id) REFERENCES parent
            MATCH FULL ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED;
        ALTER TABLE child ADD CONSTRAINT unproven FOREIGN KEY (parent_id) REFERENCES parent
            NOT VALID""")
    keys = """SELECT oid, conname, pg_get_constraintdef(oid), obj_description(oid, 'pg_constraint')
        FROM pg_constraint WHERE contype = 'f' ORDER BY conname"""
    before = target.run(keys)
    assert "foreign key" in target.refusal(child=CHILDREN)
    with databases._connect(target.place) as reader, reader.transaction():
        reader.execute("SELECT FROM parent")
        target.load(child="SELECT 9 id, 1 parent_id")
    assert target.run(keys) == before
    target.load(parent=PARENTS, child=CHILDREN)
    after = target.run(keys)
    assert [key[1:] for key in after] == [key[1:] for key in before]
    assert [key[1] for key in after if key not in before] == ["Late", "to_parent"]


@only("postgres")
def test_indexes_that_a_large_load_drops_come_back_as_they_were(target, monkeypatch):
    monkeypatch.setattr(postgres, "MANY_ROWS", 1)
    target.run(f"""{FAMILY} CREATE UNIQUE INDEX "A %" ON parent (state DESC, id) INCLUDE (name)
            NULLS NOT DISTINCT WHERE id > 0;
        CREATE INDEX noted ON child (parent_id); COMMENT ON INDEX noted IS 'why';
        ALTER TABLE parent ADD CONSTRAINT roomy UNIQUE (name, id) WITH (fillfactor = 50);
        CREATE VIEW names AS SELECT id, parent_id FROM child GROUP BY id""")

    def definitions():
        return [
            line for line in databases.dump(target.place, "-s").split(b"\n") if b"\\" not in line
        ]

    indexes = "SELECT indexrelid, indexrelid::regclass::text FROM pg_index WHERE indrelid > 16383"
    before, dumped = target.run(indexes), definitions()
    assert "unique" in target.refusal(parent=f"SELECT 5 id, '{SECRET}' AS name")
    assert target.run(indexes) == before
    target.load(parent=PARENTS, child=CHILDREN)
    assert definitions() == dumped
    rebuilt = {index[1] for index in target.run(indexes) if index not in before}
    assert rebuilt == {"parent_pkey", "parent_name_key", '"A %"'}


@only("mariadb")
def test_drawing_from_a_sequence_is_no_change_of_old_rows(target):
    target.run("CREATE SEQUENCE s NOCACHE; CREATE TABLE t (id int DEFAULT nextval(s), n int)")
    target.load(t="SELECT range AS n FROM range(2)")
    assert target.run("SELECT * FROM t") == [(1, 0), (2, 1)]


@only("sqlite")
def test_sqlite_feeds_its_text_index_and_refuses_a_key_it_can_not_check(target):
    target.run(f"""{FAMILY} CREATE VIRTUAL TABLE words USING fts5(word);
        CREATE TABLE odd (state text REFERENCES parent (state))""")
    trigger(target, "INSERT INTO words VALUES ('hello')")
    target.load(parent=PARENTS, child=CHILDREN)
    assert target.run("SELECT count(*) FROM words('hello')") == [(3,)]
    assert "SQLite can't check" in target.refusal(odd="SELECT 'old' AS state")


@only("postgres")
def test_a_failed_load_leaves_a_sequence_where_it_was(target):
    target.run("CREATE TABLE t (id serial, n int CHECK (n < 5))")
    assert "t_n_check" in target.refusal(t="SELECT range AS n FROM range(9)")
    assert target.run("SELECT nextval('t_id_seq')") == [(1,)]


@only("postgres")
def test_what_postgres_would_hide_or_not_undo_is_an_obstacle(target):
    target.run(f"""{FAMILY} CREATE FOREIGN DATA WRAPPER w; CREATE SERVER s FOREIGN DATA WRAPPER w;
        CREATE TABLE parted (n int) PARTITION BY LIST (n);
        CREATE FOREIGN TABLE far PARTITION OF parted DEFAULT SERVER s;
        CREATE TABLE ruled (id serial); CREATE RULE r AS ON INSERT TO ruled DO INSTEAD NOTHING;
        ALTER TABLE parent ENABLE ROW LEVEL SECURITY""")
    trigger(target, "INSERT INTO far VALUES (1)")
    login = target.user("GRANT ALL ON ALL TABLES IN SCHEMA public TO {0}")
    said = target.refusal(
        login=login, parent=PARENTS, child=CHILDREN, parted="SELECT 1 n", ruled="SELECT 1 id"
    )
    for words in (
        "Row security",
        "write to far",
        "foreign table",
        "A rule",
        "advance ruled_id_seq",
    ):
        assert words in said


@only("mariadb")
def test_engines_without_rollback_are_obstacles(target):
    target.run(f"""{FAMILY} CREATE TABLE log (n int) ENGINE MyISAM;
        CREATE TABLE a (n int) ENGINE Aria; CREATE PROCEDURE note() INSERT INTO log VALUES (1)""")
    trigger(target, "CALL note()")
    said = target.refusal(log="SELECT 1 n", a="SELECT 1 n", child=CHILDREN)
    assert "log uses MyISAM" in said and "a uses Aria" in said and "may write to log" in said
    login = target.user("GRANT SELECT, INSERT ON * TO {0}")
    assert "may write to log" in target.refusal(login=login, child=CHILDREN)


@only("mariadb")
def test_mysql_changes_no_value_in_silence(target):
    target.run(
        "CREATE TABLE t (d decimal(4, 1), s char(2), e enum('2', '1'), b bit(8), yes bit(1))"
    )
    assert "rounded" in target.refusal(t="SELECT 1.25 AS d")
    assert "too long, column 's'" in target.refusal(t=f"SELECT '{SECRET}' AS s")
    assert "column's type" in target.refusal(t=f"SELECT '{SECRET}' AS d")
    target.load(t="SELECT 1 AS e, 5 AS b, true AS yes")
    assert target.run("SELECT e, b + 0, yes + 0 FROM t") == [("1", 5, 1)]


@only("sqlite")
def test_sqlite_gets_storage_classes_right_and_replaces_nothing(target):
    target.run("""CREATE TABLE loose (i, f, d, long, t, k UNIQUE ON CONFLICT REPLACE);
        CREATE TABLE strict (i integer, a any, t text) STRICT""")
    target.load(
        loose=f"SELECT 1 i, 0.5::DOUBLE f, 1.50 d, 1.000000000000000001 long, '07' t, '{SECRET}' k",
        strict="SELECT '1' i, 2 a, 0.1::DOUBLE + 0.2 t",
    )
    assert "UNIQUE" in target.refusal(loose=f"SELECT '{SECRET}' k")
    assert "NaN" in target.refusal(loose="SELECT 'nan'::DOUBLE f")
    assert target.run("SELECT * FROM loose, strict") == [
        (1, 0.5, 1.5, "1.000000000000000001", "07", SECRET, 1, 2, "0.30000000000000004")
    ]


@only("duckdb")
def test_duckdb_can_not_close_a_ring_of_rows(target):
    target.run("CREATE TABLE node (id int PRIMARY KEY, up int REFERENCES node (id))")
    assert "its own parent" in target.refusal(node="FROM (VALUES (1, 2), (2, 1)) v(id, up)")
