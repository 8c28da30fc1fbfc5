"""Taking pairs of schemas through the scorer's steps."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from ractgraph.matching.graph import steps
from ractgraph.matching.graph.corrections import favour_accepted_tables, outside_accepted_tables
from ractgraph.matching.graph.pairing import Pairing, Task, begin, fix_column_verdicts
from ractgraph.matching.graph.scorer import Scorer, blank_unknown
from ractgraph.matching.graph.third_schemas import add_agreement
from ractgraph.matching.problem import SchemaPair
from ractgraph.matching.resources import Resources

Pairings = dict[SchemaPair, Pairing]

# In log-odds. Each counts once before the rivals are weighed, so that the right table wins over its
# twin, and once after. The other table's certain matches are still suggested.
_EMPTY_TABLE = np.float32(-1.2)
_OUTSIDE_ACCEPTED_TABLES = np.float32(-3)


def score(scorer: Scorer, tasks: dict[SchemaPair, Task], resources: Resources) -> Pairings:
    scored = resources.map(partial(_alone, scorer), list(tasks.values()))
    pairings = dict(zip(tasks, scored, strict=True))
    add_agreement(pairings)
    scored = resources.map(partial(_together, scorer), list(pairings.values()))
    pairings = dict(zip(tasks, scored, strict=True))
    for pair, pairing in pairings.items():
        if tasks[pair].memory:
            pairing.mark()
            _correct(scorer, steps.RECALL, pairing)
    if any(pairing.is_reviewed for pairing in pairings.values()):
        take_verdicts(pairings)
        for pairing in pairings.values():
            _correct(scorer, steps.REVIEW, pairing)
            favour_accepted_tables(pairing)
    return pairings


def take_verdicts(pairings: Pairings) -> None:
    """Mark what was believed without decisions on columns, then let them overrule it."""
    add_agreement(pairings)
    for pairing in pairings.values():
        pairing.mark()
        fix_column_verdicts(pairing)
    add_agreement(pairings)


def _alone(scorer: Scorer, task: Task) -> Pairing:
    """The steps that need no more than these two schemas."""
    return _weigh(scorer, steps.ALONE, begin(task))


def _together(scorer: Scorer, pairing: Pairing) -> Pairing:
    """The steps that also weigh what the other pairs of schemas have found."""
    return _weigh(scorer, steps.TOGETHER, pairing)


def _weigh(scorer: Scorer, taken: Iterable[steps.Step], pairing: Pairing) -> Pairing:
    for step in taken:
        scorer.stages[step.name].apply(step.prepare(pairing))
    blank_unknown(pairing.columns)
    pairing.columns.shift("values", _EMPTY_TABLE * pairing.is_empty)
    pairing.columns.shift("others", _OUTSIDE_ACCEPTED_TABLES * outside_accepted_tables(pairing))
    return pairing


def _correct(scorer: Scorer, taken: Iterable[steps.Step], pairing: Pairing) -> None:
    for step in taken:
        scorer.corrections[step.name].apply(step.prepare(pairing))
