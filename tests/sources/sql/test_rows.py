import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ractgraph.sources.draft import SAMPLE_ROWS
from ractgraph.sources.sql import sampling

TABLE = "CREATE TABLE t (id int, note text);\n"
FORMS = {
    "extended": lambda rows: "INSERT INTO t VALUES " + ",".join(f"({i},'{n}')" for i, n in rows),
    "one-row": lambda rows: "".join(f"INSERT INTO t VALUES ({i}, '{n}');\n" for i, n in rows),
    "batches": lambda rows: "".join(
        f"INSERT t (note, id) VALUES (N'{n}', {i})\nGO\n" for i, n in rows
    ),
    "copy": lambda rows: "COPY t FROM stdin;\n" + "".join(f"{i}\t{n}\n" for i, n in rows) + "\\.",
}


@pytest.mark.parametrize("form", FORMS)
def test_a_large_table_is_counted_and_sampled_evenly(read, form):
    count = 60_000  # several chunks
    script = TABLE + FORMS[form](
        [(i, f"note ({i}); of forty characters or so") for i in range(count)]
    )
    draft = read(script)["t"]
    ids = list(map(int, draft.values["id"]))
    assert draft.table.rows == count
    assert len(set(ids)) == SAMPLE_ROWS
    assert draft.values["note"] == [f"note ({i}); of forty characters or so" for i in ids]
    assert all(200 < sum(i * 4 // count == quarter for i in ids) < 300 for quarter in range(4))
    assert read(script)["t"].values == draft.values


@pytest.mark.parametrize("form", FORMS)
def test_a_small_table_is_kept_whole(read, form):
    draft = read(TABLE + FORMS[form]([(i, "x") for i in range(SAMPLE_ROWS)]))["t"]
    assert draft.values["id"] == [str(i) for i in range(SAMPLE_ROWS)]


@pytest.mark.parametrize("form", FORMS)
def test_without_samples_no_row_is_kept(read, form):
    script = TABLE + FORMS[form]([(1, "CREATE TABLE u (x int);")]) + "\n;CREATE TABLE v (x int);"
    drafts = read(script, samples=False)
    assert [(name, d.values, d.table.rows) for name, d in drafts.items()] == [
        ("t", {}, None),
        ("v", {}, None),
    ]


def test_many_tables_share_the_memory_and_small_ones_stay_whole(read, monkeypatch):
    monkeypatch.setattr(sampling, "BUDGET_BYTES", 300_000)
    sizes = [5, *[900] * 10]
    script = "".join(
        f"CREATE TABLE t{n} (id int); INSERT INTO t{n} VALUES "
        + ",".join(f"({i})" for i in range(size))
        + ";"
        for n, size in enumerate(sizes)
    )
    small, *large = read(script).values()
    assert len(small.values["id"]) == 5
    assert all(50 < len(d.values["id"]) < 120 and d.table.rows == 900 for d in large)


def test_a_value_longer_than_a_chunk_is_clipped(read):
    draft = read(TABLE + FORMS["extended"]([(1, "x" * 3_000_000), (2, "y")]))["t"]
    assert draft.values == {"id": ["1", "2"], "note": ["x" * 1000, "y"]}


def test_escapes_are_noticed_where_nothing_else_names_the_dialect(read):
    assert read(TABLE + r"INSERT INTO t VALUES (1, 'it\'s');")["t"].values["note"] == ["it's"]
    assert read(TABLE + r"INSERT INTO t VALUES (1, 'C:\');")["t"].values["note"] == ["C:\\"]


def test_mysql_may_set_a_row_column_by_column(read):
    draft = read(TABLE + "INSERT INTO t SET note = 'a', id = 1 ON DUPLICATE KEY UPDATE id = 2;")[
        "t"
    ]
    assert (draft.table.rows, draft.values) == (1, {"id": ["1"], "note": ["a"]})


def test_rows_that_are_cleared_do_not_count(read):
    rows = "INSERT INTO t VALUES ({}, 'a');"
    script = TABLE + rows.format(1) + "TRUNCATE TABLE t;" + rows.format(2) + "DELETE FROM t;"
    draft = read(script + rows.format(3) + "DELETE FROM t WHERE id = 9;")["t"]
    assert draft.values["id"] == ["3"]


PIECES = ["'", '"', "\\", "\n", "\t", "(", ")", ",", ";", "--", "/*", "$$", "GO", "\\.", "é", " "]
WRITERS = {
    "SET search_path = a;": lambda text: "'" + text.replace("'", "''") + "'",
    "SET sql_mode = 1;": lambda text: "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'",
}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(
    st.sampled_from(list(WRITERS)),
    st.lists(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), min_size=1, max_size=4),
)
def test_any_text_comes_back_as_it_was(read, setting, texts):
    rows = ", ".join(f"(1, {WRITERS[setting](text)})" for text in texts)
    drafts = read(f"{setting}{TABLE}INSERT INTO t VALUES {rows};\nCREATE TABLE u (x int);")
    assert list(drafts) == ["t", "u"]
    assert drafts["t"].values["note"] == texts
