"""Damaged scripts give a valid schema or a RactgraphError. FUZZ_EXAMPLES sets a longer run."""

import os
import random
import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ractgraph.errors import RactgraphError

SCRIPTS = [
    re.findall(r"\w+\s*|.\s*", path.read_text(encoding="utf-8"))
    for path in sorted((Path(__file__).parent / "cases").glob("*.sql"))
]
WORDS = sorted({word for script in SCRIPTS for word in script} | {'""', "''", "\0", "²", "\\u"})
FIRST = "CREATE TABLE first (id int);\n"
fuzz = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", "200")),
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)


@fuzz
@given(st.sampled_from(SCRIPTS), st.integers(0, 2**32).map(random.Random), st.integers(1, 40))
def test_a_damaged_script(read, script, draw, edits):
    words = list(script)
    for _ in range(edits):
        start, source = draw.randrange(len(words) + 1), draw.randrange(len(script))
        new = draw.choice([[], [draw.choice(WORDS)], script[source : source + draw.randrange(30)]])
        words[start : start + draw.randrange(4)] = new
    with suppress(RactgraphError):
        assert read("".join(words))


@fuzz
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=40).map("".join))
def test_anything_after_a_table(read, text):
    assert "first" in read(FIRST + text)


@pytest.mark.parametrize("start", ["", "CREATE TABLE t (a ", "INSERT INTO first VALUES ("])
@pytest.mark.parametrize(
    "unit", ["(", "/*", "'", "$a$$b", "[", "ARRAY<", "a.", "1||", "CHR(", "--\n"]
)
def test_deep_nesting_and_long_runs_end(read, start, unit):
    assert "first" in read(FIRST + start + unit * 3000 + ")" * 3000)


CHANGES = [
    "CREATE TABLE {0} (x int PRIMARY KEY, y int REFERENCES {1})",
    "CREATE TABLE {0} (LIKE {1}) INHERITS ({2})",
    "CREATE TABLE {0} PARTITION OF {1}",
    "CREATE TABLE {0} AS SELECT * FROM {1}",
    "RENAME TABLE {0} TO {1}, {1} TO {0}, {2} TO {1}",
    "ALTER TABLE {0} RENAME TO {1}",
    "ALTER TABLE {0} SWAP WITH {1}",
    "ALTER TABLE {0} ATTACH PARTITION {1}",
    "ALTER TABLE {0} DETACH PARTITION {1}",
    "ALTER TABLE {0} RENAME x TO z, DROP y, ADD y int REFERENCES {1} (x) AFTER z",
    "ALTER SCHEMA s RENAME TO t",
    "DROP TABLE {0} CASCADE",
    "INSERT INTO {0} VALUES (1, 2)",
    "TRUNCATE {0}",
    "SET search_path = s",
]
TABLES = st.sampled_from(["a", "b", "A", "s.a", "t.a", "t.b"])
STATEMENTS = st.builds(str.format, st.sampled_from(CHANGES), TABLES, TABLES, TABLES)


@fuzz
@given(st.lists(STATEMENTS, max_size=12).map(";".join), st.lists(STATEMENTS).map(";".join))
def test_sound_statements_in_any_order(read, one, other):
    assert "first" in read({"1.sql": FIRST + one, "2.sql": other})
