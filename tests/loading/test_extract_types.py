from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from decimal import Decimal

import pyarrow as pa
import pytest

from ractgraph.errors import RactgraphError
from ractgraph.loading.extract.typed import Landing
from ractgraph.loading.records import Wanted
from ractgraph.loading.stage import staging
from ractgraph.model.schema import Column, Table
from ractgraph.settings import Settings

ZONED = "TIMESTAMP WITH TIME ZONE"


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    with staging(Settings(home=tmp_path_factory.mktemp("home"))) as stage:
        yield stage


def landed(stage, declared, *batches):
    table = Table(name="t", columns=[Column(name="v", type=declared)])
    wanted = Wanted(table, ["v"], stage.name("source"))
    with ThreadPoolExecutor(1) as worker:
        landing = Landing(stage, [wanted], worker)
        for batch in batches:
            landing.add(wanted, pa.table({"v": batch}))
        landing.finish()
    [type_] = stage.types(wanted.staged).values()
    return type_, [text for (text,) in stage.rows(f"SELECT v::VARCHAR FROM {wanted.staged}")]


@pytest.mark.parametrize(
    ("declared", "fitting", "type_", "text", "misfits"),
    [
        ("int", "5.0", "BIGINT", "5", ["", "1.5", "007", " 1", "0x10", "1_000", "9" * 39]),
        ("decimal(5,2)", "1.500", "DECIMAL(5,2)", "1.50", ["1.234", "1e-3", "", "-", "."]),
        ("numeric", ".50", "DECIMAL(18,1)", "0.5", ["0." + "1" * 39, "NaN", "01"]),
        ("double", "1E3", "DOUBLE", "1000.0", ["1e999", "1e-999", "1_0", ""]),
        ("boolean", "t", "BOOLEAN", "true", ["2", ""]),
        ("date", "2020-01-02 00:00:00", "DATE", "2020-01-02", ["2020-01-02 03:04", "epoch"]),
        (
            "time",
            "3:04",
            "TIME",
            "03:04:00",
            ["03:04:05+02", "03:04:05.1234567", "2020-01-02 03:04"],
        ),
        (
            "timestamp",
            "2020-01-02T03:04:05.100000000",
            "TIMESTAMP",
            "2020-01-02 03:04:05.1",
            ["2020-01-02 03:04:05+02", "2020-01-02 03:04:05.1234567", "0000-00-00 00:00:00"],
        ),
        (
            "timestamptz",
            "2020-01-02T03:04:05+02:00",
            ZONED,
            "2020-01-02 01:04:05+00",
            ["2020-01-02", "x y z"],
        ),
    ],
)
def test_one_value_that_would_change_keeps_a_column_as_it_came(
    stage, declared, fitting, type_, text, misfits
):
    assert landed(stage, declared, [fitting, None]) == (type_, [text, None])
    for misfit in misfits:
        found = landed(stage, declared, [fitting], [None], [misfit])
        assert found == ("VARCHAR", [fitting, None, misfit])


@pytest.mark.parametrize(
    ("declared", "values", "type_", "text"),
    [
        ("real", pa.array([0.1], pa.float32()), "DOUBLE", "0.1"),
        ("int", pa.array([3.0]), "BIGINT", "3"),
        ("text", pa.array(["a"]).dictionary_encode(), "VARCHAR", "a"),
        ("array", pa.array([["a, b"]]), "VARCHAR", '["a, b"]'),
        ("blob", pa.array(["é\\"]), "BLOB", "\\xC3\\xA9\\x5C"),
        (
            "decimal(50,2)",
            pa.array([Decimal("1.50")], pa.decimal256(50, 2)),
            "DECIMAL(18,1)",
            "1.5",
        ),
        ("interval", pa.array([timedelta(hours=1)], pa.duration("ns")), "VARCHAR", "01:00:00"),
        (
            "timestamptz",
            pa.array([0], pa.timestamp("ns", "Asia/Tokyo")),
            ZONED,
            "1970-01-01 00:00:00+00",
        ),
        (
            "timestamptz",
            pa.array([1], pa.timestamp("ns", "UTC")),
            "VARCHAR",
            "1970-01-01 00:00:00.000000001Z",
        ),
    ],
)
def test_arrow_types(stage, declared, values, type_, text):
    assert landed(stage, declared, values) == (type_, [text])


def test_bytes_that_are_no_text_make_the_column_binary(stage):
    assert landed(stage, "int", ["1.0"], [b"\xff"], ["é"]) == (
        "BLOB",
        ["1.0", "\\xFF", "\\xC3\\xA9"],
    )


def test_what_the_stage_cannot_hold_is_refused(stage):
    with pytest.raises(RactgraphError, match="finer than microseconds"):
        landed(stage, "interval", pa.array([1], pa.duration("ns")))
    table = Table(name="t", columns=[Column(name="a"), Column(name="A")])
    with pytest.raises(RactgraphError, match="differ only in letter case"):
        Landing(stage, [Wanted(table, ["a", "A"], "twins")], None)
