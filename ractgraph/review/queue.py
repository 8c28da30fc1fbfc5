"""The review queue: which pair to ask about next, and what each answer records."""

import shlex
from collections import defaultdict, deque
from dataclasses import dataclass
from functools import partial
from typing import Any

from ractgraph.errors import RactgraphError
from ractgraph.model.records import ColumnPair, Decision, Verdict, match_subject
from ractgraph.model.rules import Rulings
from ractgraph.model.schema import make_uid
from ractgraph.review.cards import Card, Option, find_options, load_card
from ractgraph.review.priority import most_informative
from ractgraph.review.verdicts import Latest, Step, check_unmatched, take_step, undo
from ractgraph.store import Graph, Transaction, decisions, runs
from ractgraph.store import schemas as store

_FETCHED = 300  # of suggestions, and as many of unmatched columns
_EXAMINED = 3000
_ASKED_PER_FETCH = 25  # then the queue is read again, with any new run and others' decisions
_FIELDS = [
    f"{side}_{part}"
    for side in ("source", "target")
    for part in ("uid", "schema", "table", "column")
]


@dataclass
class _Answer:
    question: ColumnPair
    step: Step | None  # None: skipped


class ReviewQueue:
    """Open suggestions and the best candidates of unmatched columns, most informative first.

    `card` is the question at hand, or None at the end. Every answer is stored as it is given.
    """

    def __init__(
        self,
        graph: Graph,
        source: str | None = None,
        target: str | None = None,
        suggested_only: bool = False,
    ) -> None:
        self.graph, self.source, self.target = graph, source, target
        self.suggested_only = suggested_only
        self.card: Card | None = None
        self._waiting: deque[ColumnPair] = deque()
        self._answers: list[_Answer] = []
        self._passed: set[tuple[str, str]] = set()
        graph.read(self._check)
        self._advance()

    @property
    def recorded(self) -> int:
        """How many answers of this queue stand."""
        return sum(answer.step is not None for answer in self._answers)

    @property
    def skipped(self) -> int:
        return len(self._answers) - self.recorded

    def suggestions_left(self) -> int:
        return int(self.graph.run("review/count_suggested", schemas=self._schemas)[0][0])

    def accept(self, option: Option, also: bool = False) -> None:
        """Another option than the suggested one takes its place, unless it matches `also`."""
        verdicts: list[tuple[Option, Verdict]] = [(option, "accepted")]
        card = self._open_card()
        if not also and card.is_alternative(option):
            verdicts.append((card.asked, "rejected"))
        self._record([(o.column.uid, verdict, o.note) for o, verdict in verdicts], stay=also)

    def reject(self, option: Option) -> None:
        """Rejecting an alternative leaves the question open."""
        stay = option.column.uid != self._open_card().asked.column.uid
        self._record([(option.column.uid, "rejected", option.note)], stay)

    def no_match(self) -> None:
        asked = self._open_card().asked
        self._record([(make_uid(asked.column.schema), "no_match", asked.note)], stay=False)

    def note(self, option: Option, text: str) -> None:
        """Stored at once, with the pair's verdict as it stands. A later verdict takes it along."""
        self._record([(option.column.uid, None, text)], stay=True)

    def skip(self) -> None:
        self._open_card()
        self._answers.append(_Answer(self._waiting.popleft(), None))
        self._advance()

    def undo(self) -> bool:
        """Take back the last answer or skip, and ask its question again. False if there is none."""
        if not self._answers:
            return False
        last = self._answers[-1]
        if last.step:
            undo(self.graph, last.step)
        self._answers.pop()
        self._passed.clear()
        if not self._waiting or self._waiting[0] is not last.question:
            self._waiting.appendleft(last.question)
        self._advance(check=False)
        return True

    def find(self, text: str) -> list[Option]:
        return self.graph.read(lambda tx: find_options(tx, self._open_card(), text))

    def _open_card(self) -> Card:
        if self.card is None:
            raise RactgraphError("Nothing is left to review.")
        return self.card

    def _record(self, verdicts: list[tuple[str, Verdict | None, str | None]], stay: bool) -> None:
        column = self._open_card().column.uid

        def plan(_: Transaction, latest: Latest) -> list[Decision]:
            new = []
            for other, verdict, note in verdicts:
                if verdict == "no_match":
                    check_unmatched(latest, column, other)
                held = latest.get(match_subject(column, other))
                new.append(
                    Decision(
                        source_uid=column,
                        target_uid=other,
                        verdict=verdict or (held.verdict if held else "cleared"),
                        note=note,
                        via="review",
                    )
                )
            return new

        self._answers.append(_Answer(self._waiting[0], take_step(self.graph, plan)))
        if not stay:
            self._waiting.popleft()
            # Other pairs of this column may be ruled out now. Those that aren't, are fetched again.
            self._waiting = deque(
                q for q in self._waiting if q.status or column not in (q.source_uid, q.target_uid)
            )
        self._advance(check=not stay)

    def _advance(self, check: bool = True) -> None:
        """Show the first waiting question. `check` passes over those answered in the meantime."""
        self.card = None
        while self._waiting or self._fetch():
            question = self._waiting[0]
            ends = question.source_uid, question.target_uid
            card = self.graph.read(partial(load_card, *ends, question.target_schema))
            if card and (not check or _is_open(card)):
                self.card = card
                return
            self._passed.add(ends)
            self._waiting.popleft()
            check = True

    def _fetch(self) -> bool:
        skipped = [answer.question for answer in self._answers if not answer.step]
        aside = self._passed | {(pair.source_uid, pair.target_uid) for pair in skipped}
        aside |= {(b, a) for a, b in aside}

        def read(tx: Transaction) -> list[Any]:
            scope = {"source": self.source, "target": self.target, "limit": _FETCHED + len(aside)}
            rows = tx.run("review/suggested", **scope)
            if not self.suggested_only:
                closed = _kept_apart(decisions.history(tx), aside)
                rows += tx.run("review/unmatched", **scope, closed=closed, examined=_EXAMINED)
            return rows

        pairs = [
            ColumnPair(**dict(zip(_FIELDS, a + b, strict=True)), score=score, status=status)
            for a, b, score, status in self.graph.read(read)
            if (a[0], b[0]) not in aside
        ]
        self._waiting.extend(most_informative(pairs)[:_ASKED_PER_FETCH])
        return bool(self._waiting)

    def _check(self, tx: Transaction) -> None:
        wanted = self._schemas
        store.require(tx, *wanted)
        if self.source is not None and self.source == self.target:
            raise RactgraphError(
                f"{self.source} is both the source and the target; name two schemas."
            )
        if not any(set(wanted) <= set(direction) for direction in runs.current(tx)):
            what = f"No run covers {' and '.join(wanted)}" if wanted else "Nothing is matched yet"
            raise RactgraphError(f"{what}.", shlex.join(["ractgraph", "match", *wanted]))

    @property
    def _schemas(self) -> list[str]:
        return [name for name in (self.source, self.target) if name is not None]


def _is_open(card: Card) -> bool:
    if card.asked.status is None:
        return not any(option.status in ("suggested", "accepted") for option in card.options)
    return card.asked.status == "suggested"


def _kept_apart(history: list[Decision], aside: set[tuple[str, str]]) -> dict[str, list[str]]:
    """For each uid, those that a refusal or a skip keeps it from."""
    refused = [(d.source_uid, d.target_uid) for d in Rulings(history).refusals]
    apart = defaultdict(list)
    for a, b in (*refused, *aside):
        apart[a].append(b)
        apart[b].append(a)
    return dict(apart)
