"""An expression keeps its value in another dialect or is a conflict, and never changes the rows."""

from datetime import datetime

import pytest

from ractgraph.errors import RactgraphError
from ractgraph.export.dbt import dbt_files
from ractgraph.export.report import render
from ractgraph.model.answers import MapAnswer
from ractgraph.model.schema import Column
from ractgraph.model.types import SAMPLED
from ractgraph.transform.coverage import coverage_of
from ractgraph.transform.dialects import DIALECTS, Writer
from ractgraph.transform.expressions import read_expression
from ractgraph.transform.index import Index
from ractgraph.transform.plan import make_plan
from ractgraph.transform.sql import warn_of_gaps
from tests.transform.builders import decided, mapping, schema, selects, with_expr
from tests.transform.engines import engines  # noqa: F401

SOURCE = schema(
    "s",
    loans="id:int pk, grams:int, fee:numeric(6,3), due:date, title:varchar(20), note:text, "
    "shelf:char(4)",
)
ROWS = {
    "loans": [
        (1, -1750, 1.005, "2023-01-31", "Émile", None, "B2"),
        (2, None, None, None, "émile ", None, None),
    ]
}


def filled(expr, dialect="postgres", type_=""):
    known = mapping(SOURCE, schema("t", z=f"id pk, v:{type_}"), "loans.id z.id")
    return with_expr(known, "z.v", expr, dialect)


def stored(expr):
    """As an earlier release may have recorded it, unchecked."""
    known = filled("1")
    known.decisions = [decided("s", "t.z.v", topic="map", answer=MapAnswer(expr=expr))]
    return known


def conflicts(known, dialect="postgres"):
    return coverage_of(make_plan(known), dialect).conflicts


@pytest.fixture(scope="module")
def loaded(engines):  # noqa: F811
    for engine in engines.values():
        engine.load(SOURCE, ROWS)
    return engines


@pytest.mark.parametrize(
    ("dialect", "expr", "expected"),
    [
        ("postgres", "grams / 1000", -1),
        ("postgres", "grams % 1000", -750),
        ("postgres", "grams / 1000.0", -1.75),
        ("postgres", "CAST(grams AS NUMERIC) / 1000", -1.75),
        ("postgres", "CAST(fee AS NUMERIC)", 1.005),
        ("postgres", "CAST(grams / 1000.0 AS INT)", -2),
        ("postgres", "ROUND(fee, 2)", 1.01),
        ("postgres", "fee + 0.1 = 1.105", True),
        ("postgres", "DATE(due + INTERVAL '30 hours')", datetime(2023, 2, 1)),
        ("postgres", "TO_CHAR(due, 'DD.MM.YYYY')", "31.01.2023"),
        (
            "postgres",
            "TO_CHAR(due + INTERVAL '845 minutes', 'YYYYMM HH24:MI:SS')",
            "202301 14:05:00",
        ),
        ("postgres", "due + 29", datetime(2023, 3, 1)),
        ("postgres", "due + INTERVAL '1 month'", datetime(2023, 2, 28)),
        ("postgres", "due - DATE '2022-12-31'", 31),
        ("postgres", "EXTRACT(YEAR FROM due) / 10", 202.3),
        ("postgres", "title || note", None),
        ("postgres", "CONCAT(title, note, fee)", "Émile1.005"),
        ("postgres", "GREATEST(id, NULLIF(id, 1))", 1),
        ("postgres", "title = 'emile' OR title LIKE '_MILE'", False),
        ("postgres", "(SELECT COUNT(*) FROM loans o WHERE o.title = loans.title)", 1),
        ("postgres", "shelf = 'B2'", True),
        ("postgres", "LENGTH(title)", 5),
        ("postgres", "CAST(title AS VARCHAR(2)) || '\\n'", "Ém\\n"),
        ("postgres", "ROW_NUMBER() OVER (ORDER BY grams)", 1),
        ("mysql", "grams / 1000", -1.75),
        ("mysql", "CONCAT(title, note)", None),
        ("mysql", "GREATEST(id, NULLIF(id, 1))", None),
        ("mysql", "CAST(fee AS DECIMAL)", 1),
        ("mysql", "CAST(fee AS CHAR)", "1.005"),
        ("mysql", "CAST(fee AS CHAR(3))", "1.0"),
        ("mysql", "ROW_NUMBER() OVER (ORDER BY grams)", 2),
        ("duckdb", "grams / 1000", -1.75),
        ("sqlite", "grams * 10000000", -17_500_000_000),
        ("sqlite", "CAST(fee AS INTEGER) / (id - 1)", None),
        ("tsql", "title + ' ' + title", "Émile Émile"),
    ],
)
def test_the_value_is_kept(loaded, dialect, expr, expected):
    known = filled(expr, dialect)
    for name, engine in loaded.items():
        assert (dict(engine.rows(selects(known, name)[0]))[1], name) == (expected, name)
        assert not conflicts(known, name)


@pytest.mark.parametrize(
    ("own", "expr", "other"),
    [
        ("postgres", "CAST(note AS NUMERIC)", "duckdb"),
        ("postgres", "CAST(note AS INT)", "sqlite"),
        ("postgres", "fee / 3", "mysql"),
        ("postgres", "UPPER(title)", "sqlite"),
        ("postgres", "title < 'a'", "duckdb"),
        ("postgres", "SUBSTR(title, id - 2, 3)", "mysql"),
        ("postgres", "LENGTH(shelf)", "sqlite"),
        ("postgres", "TO_CHAR(due, 'IYYY')", "mysql"),
        ("postgres", "(SELECT title FROM loans o WHERE o.grams = loans.grams)", "sqlite"),
        ("postgres", "my_rounding(fee)", "duckdb"),
        ("postgres", "grams / 1000", "snowflake"),
        ("postgres", "title || note", "oracle"),
        ("mysql", "title = 'emile'", "postgres"),
        ("mysql", "LENGTH(title)", "postgres"),
        ("mysql", "due + 1", "duckdb"),
    ],
)
def test_any_other_is_a_conflict_outside_its_own_dialect(own, expr, other, caplog):
    known = filled(expr, own)
    assert not conflicts(known, own) and "CONFLICT" not in selects(known, own)[0]
    assert [(c.target_uid, c.kind) for c in conflicts(known, other)] == [("t.z.v", "dialect")]
    plan, words = make_plan(known), f"expression for v may give another value in {other}"
    files = dbt_files(plan, Writer(other))
    for text in selects(known, other)[0], *files.values(), render([plan], dialect=other):
        assert words in " ".join(text.split())
    warn_of_gaps(plan, other)
    assert "t.z.v" in caplog.text


@pytest.mark.parametrize("dialect", DIALECTS)
def test_standard_sql_is_no_conflict_in_any_dialect(dialect):
    known = filled("CASE WHEN grams > 0 THEN COALESCE(fee, 0) * 2 END")
    assert not conflicts(known, dialect) and "COALESCE(" in selects(known, dialect)[0]


def test_a_column_that_only_a_sample_showed_to_be_whole_is_not_divided_as_such():
    known = filled("grams / 1000").model_copy(deep=True)
    known.source.tables[0].columns[1] = Column(name="grams", type="integer", dialect=SAMPLED)
    assert conflicts(known, "duckdb")


@pytest.mark.parametrize(
    ("expr", "type_", "is_lost"),
    [
        ("COALESCE(fee, 0)", "numeric(9,2)", True),
        ("grams / 100.0", "int", True),
        ("due + INTERVAL '1 hour'", "date", True),
        ("(SELECT AVG(l.grams) FROM loans l)", "int", True),
        ("COALESCE(AVG(fee) OVER (), 0)", "numeric(9,2)", True),
        ("SQRT(grams) + 1", "bigint", True),
        ("TO_TIMESTAMP(grams)", "date", True),
        ("COALESCE((SELECT ROUND(AVG(l.fee), 2) FROM loans l), 0)", "numeric(9,2)", False),
        ("CAST(SQRT(grams) AS INT)", "int", False),
        ("FLOOR(SQRT(grams))", "int", False),
        ("ROUND(fee, 2)", "numeric(9,2)", False),
        ("grams / 100.0", "numeric(9,2)", False),
        ("CAST(fee / 3 AS INT)", "int", False),
        ("CAST(fee / 3 AS NUMERIC(9,2))", "numeric(9,2)", False),
        ("due + INTERVAL '1 day'", "date", False),
    ],
)
def test_a_result_that_the_target_would_round_is_a_conflict(expr, type_, is_lost):
    assert [c.kind for c in conflicts(filled(expr, type_=type_))] == ["type"] * is_lost


@pytest.mark.parametrize(
    ("dialect", "query"),
    [
        (
            "postgres",
            "SELECT proname, pronargs FROM pg_proc "
            "WHERE (prokind = 'a' OR proretset) AND proname !~ '^_?pg_'",
        ),
        (
            "duckdb",
            "SELECT function_name, len(parameters) FROM duckdb_functions() "
            "WHERE function_type = 'aggregate'",
        ),
        (
            "sqlite",
            "SELECT name, narg FROM pragma_function_list "
            "WHERE type <> 's' AND name NOT IN ('row_number', 'ntile') AND narg >= 0",
        ),
    ],
)
def test_every_aggregate_and_set_function_of_the_database_is_refused(loaded, dialect, query):
    functions, passed = set(loaded[dialect].rows(query)), []
    for name, count in functions:
        for written_in in {dialect, "postgres"}:
            try:
                read_expression(f"{name}({', '.join(['id'] * count)})", written_in, Index(SOURCE))
            except RactgraphError:
                continue
            passed.append(name)
    assert len(functions) > 10 and passed == []


@pytest.mark.parametrize(
    "expr",
    [
        "(SELECT SUM(loans.grams) FROM loans o)",
        "mine(id) FILTER (WHERE id > 1)",
        "mine(DISTINCT id)",
        "LENGTH(total(id))",
    ],
)
def test_a_hidden_aggregate_is_refused_also_in_an_earlier_answer(expr):
    with pytest.raises(RactgraphError, match="merge the rows"):
        filled(expr)
    assert "merge the rows" in make_plan(stored(expr)).questions()[0].text


def test_a_function_of_ones_own_runs_unless_it_would_change_the_rows(loaded):
    postgres = loaded["postgres"]
    postgres.connection.execute(
        """CREATE FUNCTION twice(bigint) RETURNS bigint RETURN $1 * 2;
        CREATE FUNCTION pair(bigint) RETURNS SETOF bigint AS 'VALUES ($1), ($1)' LANGUAGE sql;
        CREATE AGGREGATE heap(int) (sfunc = int4pl, stype = int)"""
    )
    for expr in "public.twice(id)", "twice(ROW_NUMBER() OVER (ORDER BY id))":
        assert postgres.rows(selects(filled(expr), "postgres")[0]) == [(1, 2), (2, 4)]
    for expr in "pair(id)", "pair(ROW_NUMBER() OVER ())", "heap(id)", "(SELECT heap(loans.id))":
        with pytest.raises(Exception, match="not allowed in"):
            postgres.rows(selects(filled(expr), "postgres")[0])

    class Heap:
        step = finalize = lambda *_: 1

    loaded["sqlite"].connection.create_aggregate("heap", 1, Heap)
    with pytest.raises(Exception, match="misuse of aggregate"):
        loaded["sqlite"].rows(selects(filled("heap(id)"), "sqlite")[0])


@pytest.mark.parametrize("dialect", ["postgres", "duckdb", "snowflake"])
@pytest.mark.parametrize(
    "expr",
    [
        "{{ cents_to_dollars('grams') }}",
        "id + {{ 5 }}",
        "{{title}}",
        "{% if true %} id {% endif %}",
        "id {# the key #}",
        "'{{ var(\"region\") }}'",
        "'{{ run_started_at }}' || title",
    ],
)
def test_jinja_is_refused(expr, dialect):
    with pytest.raises(RactgraphError, match="Jinja"):
        filled(expr, dialect)


def test_jinja_that_was_stored_as_other_sql_is_a_question():
    (question,) = make_plan(stored("ROW(ROW(utils.key(ARRAY['a', 'b'])))")).questions()
    assert "Jinja" in question.text


def test_braces_in_a_text_stay_text(loaded):
    sql = selects(filled("REPLACE('Dear {{name}}', '{{name}}', title)"), "sqlite")[0]
    assert loaded["sqlite"].rows(sql)[0] == (1, "Dear Émile")


def test_a_decimal_copied_into_a_text_keeps_its_places(engines):  # noqa: F811
    source = schema("s", fines="id:int pk, due:numeric(6,2)")
    known = mapping(source, schema("t", z="id pk, v:text"), "fines.id z.id", "fines.due z.v")
    for name, engine in engines.items():
        with_rows = "WITH fines AS ({}) {}".format(
            " UNION ALL ".join(
                f"SELECT {i} AS id, CAST({due} AS DECIMAL(6, 2)) AS due"
                for i, due in enumerate(["18.5", "-3", "NULL"])
            ),
            selects(known, name)[0],
        )
        assert dict(engine.rows(with_rows)) == {0: "18.50", 1: "-3.00", 2: None}, name


@pytest.mark.parametrize(
    ("expr", "type_", "is_kept"),
    [
        ("grams * fee", "numeric(12,3)", True),
        ("grams * fee * (1 - 0.5)", "double", True),
        ("grams * fee", "numeric(20,3)", False),
        ("grams * fee - id * fee", "numeric(12,3)", False),
    ],
)
def test_a_product_that_fits_a_small_target_keeps_its_digits_in_sqlite(
    loaded, expr, type_, is_kept
):
    known = filled(expr, type_=type_)
    assert ("dialect" not in [c.kind for c in conflicts(known, "sqlite")]) == is_kept
    rows = [loaded[name].rows(selects(known, name)[0]) for name in ("sqlite", "postgres")]
    assert rows[0] == rows[1]


@pytest.mark.parametrize(
    ("expr", "type_", "is_lost"),
    [
        ("COALESCE(sent, seen)", "timestamp", True),
        ("COALESCE(sent, NOW())", "timestamptz", False),
        ("sent + INTERVAL '1 day'", "timestamp", True),
        ("(SELECT MAX(m.seen) FROM mails m)", "timestamp(0)", True),
        ("CASE WHEN sent IS NULL THEN seen END", "timestamp", False),
        ("COALESCE(seen, NOW())", "timestamp", False),
        ("CAST(sent AS timestamp)", "timestamp", False),
        ("COALESCE(weight, 0)", "real", True),
    ],
)
def test_a_column_that_an_expression_passes_on_keeps_its_conflict(expr, type_, is_lost):
    source = schema("s", mails="id:int pk, sent:timestamptz, seen:timestamp, weight:float8")
    known = mapping(source, schema("t", z=f"id pk, v:{type_}"), "mails.id z.id")
    assert len(conflicts(with_expr(known, "z.v", expr))) == is_lost
