"""Sakila's customers become classicmodels' CUSTOMERS, from the labelled matches and no run."""

import re

import duckdb
import psycopg
import pytest

import ractgraph
from ractgraph.export.importing import import_decisions
from ractgraph.transform.sql import export_sql
from tests.databases import postgres_url  # noqa: F401

MARY = {"CONTACTFIRSTNAME": "MARY", "CITY": "Sasebo", "COUNTRY": "Japan"}


@pytest.fixture
def dump(shared):
    return shared / "data" / "ddl" / "sakila_pg_copy"


def copies(dump):
    text = (dump / "postgres-sakila-insert-data-using-copy.sql").read_text(encoding="utf-8")
    return re.findall(r"(?ms)^COPY public\.(\w+) \((.*?)\) FROM stdin;\n(.*?)^\\\.$", text)


def check(cursor):
    rows = [
        dict(zip((c[0] for c in cursor.description), r, strict=True)) for r in cursor.fetchall()
    ]
    assert len(rows) == len({row["CUSTOMERNUMBER"] for row in rows}) == 599
    assert all(row["CITY"] and row["COUNTRY"] for row in rows)
    assert [row.items() >= MARY.items() for row in rows if int(row["CUSTOMERNUMBER"]) == 1] == [
        True
    ]


def test_one_row_for_each_customer(graph, shared, dump, tmp_path, postgres_url):  # noqa: F811
    retail, ddl = shared / "data" / "scenarios" / "retail", dump / "postgres-sakila-schema.sql"
    ractgraph.ingest(graph, "sakila", ddl)
    ractgraph.ingest(graph, "classicmodels", retail / "classicmodels.csv")
    import_decisions(graph, retail / "matches.csv", "sakila", "classicmodels")

    def statements(dialect):
        export_sql(graph, tmp_path / "out.sql", "sakila", "classicmodels", dialect=dialect)
        found = (tmp_path / "out.sql").read_text(encoding="utf-8").split(";\n\n")
        assert found[0].startswith("/* classicmodels.CUSTOMERS:")
        assert '"city"."city_id" = "address"."city_id"' in found[0]
        return found

    duck = duckdb.connect()
    with psycopg.connect(postgres_url, autocommit=True) as postgres, postgres.cursor() as cursor:
        script = ddl.read_text(encoding="utf-8")
        cursor.execute(
            re.sub(r"(?m)^(ALTER .* OWNER TO|GRANT|REVOKE|CREATE .*LANGUAGE) .*;$", "", script)
        )
        cursor.execute("SET session_replication_role = replica")  # its keys go in a circle
        for table, columns, data in copies(dump):
            with cursor.copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
                copy.write(data)
            (tmp_path / "rows.tsv").write_text(data, encoding="utf-8")
            options = {"sep": "\t", "header": False, "na_values": "\\N", "quotechar": ""}
            duck.read_csv(tmp_path / "rows.tsv", names=columns.split(", "), **options).create(table)
        for engine, dialect in ((cursor, "postgres"), (duck, "duckdb")):
            customers, *others = statements(dialect)
            check(engine.execute(customers))
            for sql in others:
                engine.execute(sql)
