"""What pg_dump and mariadb-dump write must read as the live database does."""

import pytest

from tests.databases import dump, execute, mariadb_url, postgres_url  # noqa: F401

POSTGRES = r"""
CREATE SCHEMA "Sales";
CREATE TYPE mood AS ENUM ('it''s', 'ok;');
CREATE TABLE kilns (
    id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, "Odd ""label" text UNIQUE, state mood,
    hot boolean NOT NULL DEFAULT false, twice int GENERATED ALWAYS AS (id * 2) STORED);
CREATE TABLE big_kilns (litres numeric(9,2)) INHERITS (kilns);
CREATE TABLE "Sales".pots (
    id serial, year int, kiln int REFERENCES kilns ON DELETE SET NULL, PRIMARY KEY (year, id)
) PARTITION BY LIST (year);
CREATE TABLE "Sales".pots_2024 PARTITION OF "Sales".pots FOR VALUES IN (2024);
CREATE TABLE lids (pot int, year int, FOREIGN KEY (year, pot) REFERENCES "Sales".pots);
CREATE MATERIALIZED VIEW hot AS SELECT id FROM kilns;
CREATE UNIQUE INDEX ON hot (id);
CREATE FUNCTION f() RETURNS void LANGUAGE plpgsql AS $$ BEGIN CREATE TABLE ghost (a int); END $$;
CREATE RULE r AS ON DELETE TO lids DO INSTEAD INSERT INTO lids VALUES (1, 1);
COMMENT ON TABLE kilns IS 'Ovens; it''s hot';
COMMENT ON COLUMN "Sales".pots.kiln IS 'Fired in';
INSERT INTO kilns ("Odd ""label", state) VALUES (E'a\\b\n\\.\nc', 'it''s'), ('é);', NULL);
INSERT INTO "Sales".pots (year, kiln) VALUES (2024, 1);
"""
MARIADB = r"""
CREATE TABLE kilns (
    id int unsigned AUTO_INCREMENT PRIMARY KEY, `odd label` varchar(20) UNIQUE COMMENT 'It''s',
    state enum('it''s', 'ok;'), comment text, photo blob, KEY comment (comment(9))
) COMMENT 'Ovens';
CREATE TABLE pots (
    id int, year int, kiln int unsigned REFERENCES kilns (id), PRIMARY KEY (year, id));
CREATE TABLE lids (pot int, year int, FOREIGN KEY (year, pot) REFERENCES pots (year, id));
CREATE TABLE firings (year int) PARTITION BY HASH (year) PARTITIONS 2;
CREATE SEQUENCE numbers;
CREATE VIEW hot AS SELECT id FROM kilns;
CREATE PROCEDURE p() BEGIN /* it's */ CREATE TABLE ghost (a int); END;
CREATE TRIGGER t AFTER DELETE ON pots FOR EACH ROW BEGIN INSERT INTO lids VALUES (1, 1); END;
INSERT INTO kilns VALUES (1, 'a\\', 'it''s', 'x\ny', 0x27FF5C), (2, 'é);', NULL, '"', NULL);
INSERT INTO pots VALUES (1, 2024, 1);
"""
FLAGS = {
    "postgres": (
        POSTGRES,
        ["", "--inserts --clean", "--column-inserts --quote-all-identifiers -C"],
    ),
    "mariadb": (MARIADB, ["--routines", "--skip-extended-insert -c -B", "--compact --hex-blob"]),
}


def outline(schema):
    return {
        label: (
            table.description,
            [(c.name, c.nullable, c.unique, c.description) for c in table.columns],
            table.primary_key,
            sorted((key.columns, key.ref_table, key.ref_columns) for key in table.foreign_keys),
            [sorted(column.samples) for column in table.columns if column.name != "twice"],
        )
        for label, table in zip(schema.table_labels(), schema.tables, strict=True)
    }


@pytest.mark.parametrize("server", FLAGS)
def test_a_dump_reads_as_its_database(server, request, read, write, caplog):
    url = request.getfixturevalue(f"{server}_url")
    script, flag_sets = FLAGS[server]
    execute(url, script)
    live = outline(read(url))
    assert len(live) == 4
    for flags in flag_sets:
        assert outline(read(write("dump.sql", dump(url, *flags.split())))) == live, flags
    assert [record for record in caplog.records if record.levelname == "WARNING"] == []
