"""What is on offer for each target column: matches, and people's answers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from ractgraph.errors import RactgraphError
from ractgraph.model.answers import MapAnswer
from ractgraph.model.records import TRANSFORMATION, ColumnPair, Decision, Mapping, match_subject
from ractgraph.model.schema import make_uid
from ractgraph.transform.dialects import dialect_named
from ractgraph.transform.expressions import Expression, read_expression
from ractgraph.transform.index import ColumnRef, Index, TableRef
from ractgraph.transform.joins import Joins


@dataclass
class Feeds:
    matches: list[ColumnPair] = field(default_factory=list)  # accepted, or failing any, suggested
    passed_over: list[ColumnPair] = field(default_factory=list)
    matched: list[ColumnRef] = field(default_factory=list)  # the source of each of `matches`
    answer: MapAnswer = field(default_factory=MapAnswer)
    expression: Expression | None = None  # for a table, its filter
    decisions: list[Decision] = field(default_factory=list)  # behind `matches` and `answer`
    fault: str | None = None  # why the answer no longer fits the source

    @property
    def accepted(self) -> bool:
        return all(match.status == "accepted" for match in self.matches)

    @property
    def transformation(self) -> str | None:
        """What an imported mapping says to do to the value, while no expression does."""
        is_answered = self.expression or self.answer.values
        notes = () if is_answered else (d.note or "" for d in self.decisions)
        return next(filter(None, (note.partition(TRANSFORMATION)[2] for note in notes)), None)

    @property
    def sources(self) -> list[ColumnRef]:
        if self.fault or self.answer.none:
            return []
        return self.expression.joined if self.expression else self.matched


class Offers:
    def __init__(self, mapping: Mapping, source: Index, joins: Joins) -> None:
        self._source, self._joins, self._schema = source, joins, make_uid(source.name)
        self._matches: dict[str, list[ColumnPair]] = defaultdict(list)
        places = {uid: place for place, uid in enumerate(source.columns)}
        for match in sorted(mapping.matches, key=lambda match: places[match.source_uid]):
            self._matches[match.target_uid].append(match)
        self._unmatched = without_match(mapping, source.name)
        self._decided = {decision.subject: decision for decision in mapping.decisions}

    def answers(self, uid: str, origin: TableRef) -> bool:
        """Whether an answer for this target column or table is about this FROM table alone."""
        return ("map", origin.uid, uid) in self._decided

    def feeds(
        self, uid: str, origin: TableRef | None = None, origins: Sequence[TableRef] = ()
    ) -> Feeds:
        """For a target column or table, in the rows of one of its FROM tables, `origins`."""
        feeds, columns = Feeds(), self._source.columns
        offered = [
            match
            for match in self._matches.get(uid, ())
            if self._serves([columns[match.source_uid]], origin, origins)
        ]
        best = "accepted" if any(match.status == "accepted" for match in offered) else "suggested"
        for match in offered:
            if match.status != best:
                feeds.passed_over.append(match)
                continue
            feeds.matches.append(match)
            feeds.matched.append(columns[match.source_uid])
            if best == "accepted" and (
                d := self._decided.get(match_subject(match.source_uid, uid))
            ):
                feeds.decisions.append(d)
        if uid in self._unmatched:
            feeds.answer = MapAnswer(none=not feeds.matches)
        own = origin and self._decided.get(("map", origin.uid, uid))
        if decision := own or self._decided.get(("map", self._schema, uid)):
            _answer(feeds, decision, self._source)
        if not own and feeds.expression and not self._serves(feeds.sources, origin, origins):
            feeds.expression = None
            rest = feeds.answer.model_dump(include={"orphans", "new_keys", "distinct"})
            feeds.answer = MapAnswer(**rest)
        return feeds

    def _serves(
        self, columns: list[ColumnRef], origin: TableRef | None, origins: Sequence[TableRef]
    ) -> bool:
        """What no FROM table reaches is offered to all of them, and so is asked about."""
        if len(origins) < 2:
            return True
        served = reaching(columns, origins, self._joins)
        return origin in served or not served


def reaching(columns: list[ColumnRef], origins: Sequence[TableRef], joins: Joins) -> list[TableRef]:
    """Those of a target's FROM tables whose rows these columns are about."""
    tables = {column.table for column in columns}
    inside = [origin for origin in origins if origin in tables]
    return [o for o in inside or origins if all(joins.paths(o, table) for table in tables)]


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
        if (text := answer.expr or answer.where) is not None:
            feeds.expression = read_expression(text, dialect_named(answer.dialect), source)
    except RactgraphError as error:
        feeds.fault = str(error)
