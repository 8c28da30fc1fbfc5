"""Published sample databases, as their projects ship them."""

import re
import sqlite3
from contextlib import closing

from tests.databases import execute, mariadb_url  # noqa: F401


def structure(schema):
    return {
        table.name: (
            [(column.name, column.nullable, column.masked) for column in table.columns],
            table.primary_key,
            sorted((key.columns, key.ref_table, key.ref_columns) for key in table.foreign_keys),
        )
        for table in schema.tables
    }


def test_chinook_is_the_same_from_five_sources(shared, read, tmp_path, mariadb_url):  # noqa: F811
    ddl = shared / "data/ddl"
    with closing(sqlite3.connect(tmp_path / "chinook.db")) as database:
        database.execute("PRAGMA synchronous = OFF")
        database.executescript((ddl / "chinook_sqlite/Chinook_Sqlite.sql").read_text("utf-8-sig"))
    execute(mariadb_url, (ddl / "chinook_mysql/Chinook_MySql.sql").read_text("utf-8-sig"))
    expected = structure(read(tmp_path / "chinook.db"))
    assert (len(expected), sum(len(keys) for *_, keys in expected.values())) == (11, 11)
    live = mariadb_url.rpartition("/")[0] + "/Chinook"
    for source in (live, *sorted(ddl.glob("chinook_*"))):
        assert structure(read(source)) == expected, source


def test_sakila_with_rows_keeps_no_hash_and_no_email(shared, read, caplog):
    folder = shared / "data/ddl/sakila_pg_copy"
    rows = (folder / "postgres-sakila-insert-data-using-copy.sql").read_text()
    private = re.findall(r"\t([0-9a-f]{40}|[\w.]+@[\w.]+)\t", rows)
    schema = read(folder, allow=())
    kept = (schema.model_dump_json() + caplog.text).lower()
    assert len(private) > 600 and not [value for value in private if value.lower() in kept]
    by_uid = dict(zip(schema.column_uids(), schema.columns(), strict=True))
    assert by_uid["sakila_pg_copy.staff.password"].masked == "secret"
    assert "Action" in by_uid["sakila_pg_copy.category.name"].samples
