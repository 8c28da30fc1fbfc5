"""Which schemas are learned together: each alone, each pair, or all at once."""

from collections.abc import Iterable

from ractgraph.matching.problem import Problem, SchemaPair
from ractgraph.model.choices import ModelType


def trained_together(
    names: Iterable[str], direction: SchemaPair, model_type: ModelType
) -> tuple[str, ...]:
    """The schemas of the model that predicts the target's tables in this direction."""
    members = {"single": direction[1:], "pairwise": direction, "holistic": names}[model_type]
    return tuple(sorted(members))


def tables_of(problem: Problem, members: tuple[str, ...], name: str) -> slice:
    """Where a schema's tables lie among the outputs of the model of `members`."""
    first = sum(len(problem.schemas[m].tables) for m in members[: members.index(name)])
    return slice(first, first + len(problem.schemas[name].tables))
