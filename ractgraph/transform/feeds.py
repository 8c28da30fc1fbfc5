"""What is on offer for each target column: matches, and people's answers."""

from collections import defaultdict
from dataclasses import dataclass, field

from ractgraph.errors import RactgraphError
from ractgraph.model.answers import MapAnswer
from ractgraph.model.records import TRANSFORMATION, ColumnPair, Decision, Mapping
from ractgraph.model.schema import make_uid
from ractgraph.transform.dialects import dialect_named
from ractgraph.transform.expressions import Expression, read_expression
from ractgraph.transform.index import ColumnRef, Index


@dataclass
class Feeds:
    matches: list[ColumnPair] = field(default_factory=list)  # accepted, or failing any, suggested
    passed_over: list[ColumnPair] = field(default_factory=list)
    matched: list[ColumnRef] = field(default_factory=list)  # the source of each of `matches`
    answer: MapAnswer = field(default_factory=MapAnswer)
    expression: Expression | None = None
    decisions: list[Decision] = field(default_factory=list)  # behind `matches` and `answer`
    fault: str | None = None  # why the answer no longer fits the source

    @property
    def accepted(self) -> bool:
        return all(match.status == "accepted" for match in self.matches)

    @property
    def transformation(self) -> str | None:
        """What an imported mapping says to do to the value, while no expression does."""
        notes = () if self.expression else (d.note or "" for d in self.decisions)
        return next(filter(None, (note.partition(TRANSFORMATION)[2] for note in notes)), None)

    @property
    def sources(self) -> list[ColumnRef]:
        if self.fault or self.answer.none:
            return []
        return self.expression.joined if self.expression else self.matched


def gather(mapping: Mapping, source: Index) -> defaultdict[str, Feeds]:
    """By the target column's uid."""
    feeds: defaultdict[str, Feeds] = defaultdict(Feeds)
    accepted = {match.target_uid for match in mapping.matches if match.status == "accepted"}
    places = {uid: place for place, uid in enumerate(source.columns)}
    for match in sorted(mapping.matches, key=lambda match: places[match.source_uid]):
        own = feeds[match.target_uid]
        if match.status == ("accepted" if match.target_uid in accepted else "suggested"):
            own.matches.append(match)
            own.matched.append(source.columns[match.source_uid])
        else:
            own.passed_over.append(match)
    for column in without_match(mapping, source.name):
        feeds[column].answer = MapAnswer(none=not feeds[column].matches)
    for decision in mapping.decisions:
        if decision.topic == "map" and decision.source_uid == make_uid(source.name):
            _answer(feeds[decision.target_uid], decision, source)
        for uid in accepted.intersection(decision.subject) if decision.topic == "match" else ():
            if any(match.source_uid in decision.subject for match in feeds[uid].matches):
                feeds[uid].decisions.append(decision)
    return feeds


def without_match(mapping: Mapping, schema: str) -> set[str]:
    """The columns for which a person has said that this schema has no counterpart."""
    return {
        column
        for d in mapping.decisions
        for column, other in ((d.source_uid, d.target_uid), (d.target_uid, d.source_uid))
        if d.verdict == "no_match" and other == make_uid(schema)
    }


def _answer(feeds: Feeds, decision: Decision, source: Index) -> None:
    feeds.decisions.append(decision)
    if not isinstance(answer := decision.answer, MapAnswer):
        feeds.fault = "It can't be read."
        return
    feeds.answer = answer
    try:
        if answer.expr is not None:
            feeds.expression = read_expression(answer.expr, dialect_named(answer.dialect), source)
    except RactgraphError as error:
        feeds.fault = str(error)
