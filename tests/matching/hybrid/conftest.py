import pytest

from ractgraph.matching.encoding.runtimes import SMALL_ENCODER
from ractgraph.matching.hybrid import method as hybrid
from ractgraph.matching.problem import Problem
from ractgraph.matching.resources import Resources
from ractgraph.model.options import MatchOptions
from ractgraph.model.schema import Column, Schema, Table
from ractgraph.settings import Settings
from ractgraph.sources import Draft, describe


@pytest.fixture(scope="session")
def resources(isolation):
    return Resources(Settings())


@pytest.fixture(scope="session")
def schema():
    """Each table is a list of column names, or a dict of their values."""

    def table(name, columns):
        values = columns if isinstance(columns, dict) else {}
        bare = Table(name=name, columns=[Column(name=column) for column in columns])
        return describe(Draft(bare, {c: list(map(str, held)) for c, held in values.items()}), b"")

    return lambda name, **tables: Schema(name=name, tables=[table(*t) for t in tables.items()])


@pytest.fixture(scope="session")
def match(resources):
    def run(a, b, decisions=(), directions=(("a", "b"), ("b", "a")), **options):
        problem = Problem({"a": a, "b": b}, list(directions), {}, decisions)
        options = MatchOptions(**{"method": "hybrid", "encoder": SMALL_ENCODER} | options)
        return hybrid.run(problem, options, resources)

    return run
