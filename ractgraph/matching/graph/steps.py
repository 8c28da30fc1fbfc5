"""The order in which evidence is gathered. Columns inform tables, and tables inform columns."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from ractgraph.matching.graph import alignment, corrections, recall, rivalry
from ractgraph.matching.graph.corrections import change_in
from ractgraph.matching.graph.evidence import Features
from ractgraph.matching.graph.pairing import Level, Pairing


class Step(NamedTuple):
    name: str
    level: Literal["columns", "tables"]
    gather: tuple[Callable[[Pairing], Features], ...]

    def prepare(self, pairing: Pairing) -> Level:
        """The level, with this step's evidence among its features."""
        level: Level = getattr(pairing, self.level)
        level.features |= self.evidence(pairing)
        return level

    def evidence(self, pairing: Pairing) -> Features:
        return {name: f for gather in self.gather for name, f in gather(pairing).items()}


# Each pair of schemas goes through ALONE by itself. TOGETHER follows once all pairs have, since
# its steps also weigh whether third schemas agree.
ALONE = (
    Step("local", "columns", ()),
    Step("tables", "tables", (alignment.shared_columns,)),
    Step("joins", "tables", (alignment.neighbours,)),
    Step("context", "columns", (rivalry.likeness, alignment.of_tables, rivalry.leads)),
)
TOGETHER = (
    Step("realign", "tables", (alignment.shared_columns, alignment.neighbours)),
    Step("final", "columns", (alignment.of_tables, rivalry.leads, rivalry.contest, rivalry.shares)),
    Step("calibrate", "columns", (rivalry.shortfall, rivalry.overlap, rivalry.shares)),
)

# These correct the odds: RECALL where other sources have been mapped to the same target, and
# REVIEW where people have decided something.
RECALL = (
    Step("recall", "columns", (recall.precedents, recall.best_fillers)),
    Step("recall rivals", "columns", (recall.best_fillers, change_in(rivalry.leads, "precedents"))),
)
REVIEW = (
    Step(
        "review tables",
        "tables",
        (corrections.of_tables, change_in(alignment.neighbours, "others")),
    ),
    Step(
        "review",
        "columns",
        (
            corrections.like_pairs,
            corrections.taken,
            change_in(alignment.of_tables, "others"),
            change_in(corrections.agreement, "others"),
        ),
    ),
    Step(
        "review rivals",
        "columns",
        (change_in(rivalry.leads, "others"), change_in(rivalry.shares, "others")),
    ),
)
