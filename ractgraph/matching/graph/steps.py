"""The order in which evidence is gathered. Columns inform tables, and tables inform columns."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from ractgraph.matching.graph import alignment, rivalry
from ractgraph.matching.graph.evidence import Features
from ractgraph.matching.graph.pairing import Level, Pairing


class Step(NamedTuple):
    name: str
    level: Literal["columns", "tables"]
    gather: tuple[Callable[[Pairing], Features], ...]

    def prepare(self, pairing: Pairing) -> Level:
        level: Level = getattr(pairing, self.level)
        for gather in self.gather:
            level.features |= gather(pairing)
        return level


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
    Step("calibrate", "columns", (rivalry.shortfall,)),
)
