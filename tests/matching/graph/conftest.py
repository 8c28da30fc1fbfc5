from itertools import permutations

import pytest

from ractgraph import MatchOptions, Settings, read_schema
from ractgraph.matching.graph import method as graph
from ractgraph.matching.problem import Problem
from ractgraph.matching.resources import Resources
from tests.support import dictionary


class Answer:
    """An outcome, by uid."""

    def __init__(self, schemas, outcome):
        self.outcome = outcome
        uids = {name: schema.column_uids() for name, schema in schemas.items()}
        self.matches = {
            (uids[a][match.source], uids[b][match.target]): match
            for (a, b), found in outcome.suggestions.items()
            for match in found
        }
        self.scores = {
            (uids[a][i], uids[b][j]): float(score)
            for (a, b), ranking in outcome.rankings.items()
            for i, row in enumerate(zip(ranking.columns, ranking.column_scores, strict=True))
            for j, score in zip(*row, strict=True)
            if j >= 0
        }


@pytest.fixture
def match(tmp_path):
    """Each schema is a Schema, or tables as `dictionary` takes them."""

    def read(given):
        return {
            name: read_schema(dictionary(tmp_path, name, s)) if isinstance(s, dict) else s
            for name, s in given.items()
        }

    def run(decisions=(), options=None, earlier=None, target=None, **given):
        schemas = read(given)
        views = {name: [(t,) for t in range(len(s.tables))] for name, s in schemas.items()}
        directions = list(permutations(sorted(schemas), 2))
        problem = Problem(
            schemas, directions, views, decisions, [*read(earlier or {}).values()], target
        )
        return Answer(schemas, graph.run(problem, options or MatchOptions(), Resources(Settings())))

    return run
