"""Why a pair is suggested, in terms of what was seen: words, values, keys, joins and precedents.

A reason is stored for good, so it counts sampled values and never quotes them.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ractgraph.matching.arrays import Flags, Indices, best_of_groups
from ractgraph.matching.encoding.lexicon import STOP_WORDS
from ractgraph.matching.graph.concepts import FAMILIES, holds_unix_times
from ractgraph.matching.graph.contents import CONTENTS
from ractgraph.matching.graph.kinds import KINDS
from ractgraph.matching.graph.pairing import Pairing, Task
from ractgraph.matching.graph.schema_features import SchemaFeatures
from ractgraph.matching.problem import Suggestion
from ractgraph.matching.profiles import shared_values
from ractgraph.model.schema import Column, Schema

_NOTABLE = 0.3  # log-odds, from which precedents or decisions are named
_NEAR_WORDS = 0.35  # a cosine
_SURE_CONTENTS = 0.75  # the root of a chance
_CLOSE_PRECEDENT = 0.3
_FEWEST_SHARED = 3  # values
_MOST_WORDS = 4
_OUR_WORDS = ("both ", "the ", "their ", "they ")
_WORTH_SAYING = ("times", "flags", "references to people", "counts", "codes")


class _End(NamedTuple):
    """One column of a pair."""

    column: Column
    table: str
    features: SchemaFeatures
    position: int

    @property
    def words(self) -> dict[str, int]:
        """Each with its row among the word vectors."""
        phrases, words = self.features.phrases, self.features.words[self.position]
        rows = phrases.words[phrases.starts[self.position] :][: len(words)].tolist()
        return {word: row for word, row in zip(words, rows, strict=True) if word not in STOP_WORDS}

    @property
    def prose(self) -> list[str]:
        return [word for word in self.features.prose[self.position] if word not in STOP_WORDS]

    @property
    def is_labelled(self) -> bool:
        return self.features.labels[self.position] != self.column.name


def _quoted(words: Sequence[str]) -> str:
    return '"' + " ".join(list(dict.fromkeys(words))[:_MOST_WORDS]) + '"'


def _names(a: _End, b: _End) -> Iterator[str]:
    """Such as: both say "date", and "start" is close to "from"."""
    if a.features.written[a.position] == b.features.written[b.position]:
        yield f"both are named {a.column.name}"
        return
    for end in (a, b):
        if end.is_labelled:
            yield f'{end.column.name} is described as "{end.features.labels[end.position]}"'
    x, y = a.words, b.words
    said = [f"both say {_quoted(shared)}"] if (shared := [word for word in x if word in y]) else []
    left, right = [word for word in x if word not in y], [word for word in y if word not in x]
    if left and right:
        vectors = a.features.word_vectors
        alike = vectors[[x[word] for word in left]] @ vectors[[y[word] for word in right]].T
        p, q = np.unravel_index(alike.argmax(), alike.shape)
        if alike[p, q] >= _NEAR_WORDS:
            said.append(f'"{left[p]}" is close to "{right[q]}"')
    if said:
        yield ", and ".join(said)


def _descriptions(a: _End, b: _End) -> Iterator[str]:
    if a.prose and a.prose == b.prose:
        yield "their descriptions are the same"
        return
    for own, other in ((a, b), (b, a)):
        if named := [w for w in other.words if w in own.prose and w not in own.words]:
            yield f"the description of {own.column.name} says {_quoted(named)}"
            return
    if len(shared := [word for word in a.prose if word in b.prose]) > 1:
        yield f"both descriptions say {_quoted(shared)}"


def _values(a: _End, b: _End, shared: int) -> Iterator[str]:
    unix = [e for e in (a, b) if holds_unix_times(e.features.words[e.position], e.column)]
    both = a.features.contents[a.position] * b.features.contents[b.position]
    if shared >= _FEWEST_SHARED:
        yield f"they share {shared} sampled values"
    if len(unix) == 1:
        yield f"{unix[0].column.name} holds Unix times"
    elif both.max() >= _SURE_CONTENTS and CONTENTS[both.argmax()] in _WORTH_SAYING:
        yield f"both seem to hold {CONTENTS[both.argmax()]}"


def _types_clash(a: _End, b: _End) -> bool:
    """Text may hold anything, and the kinds of number each other."""
    families = {FAMILIES[end.features.layout.families[end.position]] for end in (a, b)}
    is_typed = bool(a.column.type and b.column.type) and families.isdisjoint(("", "text"))
    return is_typed and len(families) > 1 and not families <= {"real", "integer", "number"}


class Reasons:
    def __init__(
        self, schemas: tuple[Schema, Schema], task: Task, pairing: Pairing, suggested: Flags
    ) -> None:
        self._schemas, self._pairing = schemas, pairing
        self._features = task.a, task.b
        self._columns = [schema.columns() for schema in schemas]
        self._tables = [schema.table_labels() for schema in schemas]
        self._ends = pairing.i, pairing.j
        self._belief = pairing.columns.belief()
        self._best = [best_of_groups(e, self._belief, e.max() + 1, 1)[:, 0] for e in self._ends]
        self._matches_in_cell = np.bincount(pairing.cells, suggested)
        self._rows: Indices = np.flatnonzero(suggested)
        i, j = pairing.i[self._rows], pairing.j[self._rows]
        self._shared = shared_values(task.a.sketches, task.b.sketches, i, j)[0]
        self._precedents = task.memory.closest(i, j) if task.memory else None

    def given(self, suggestions: list[Suggestion]) -> list[Suggestion]:
        """The suggestions, which are in the order of their pairs, each with its reason."""
        return [own._replace(reason=self._reason(n, own)) for n, own in enumerate(suggestions)]

    def _end(self, side: int, position: int) -> _End:
        features = self._features[side]
        table = self._tables[side][features.layout.table_of[position]]
        return _End(self._columns[side][position], table, features, position)

    def _reason(self, number: int, suggestion: Suggestion) -> str:
        row = int(self._rows[number])
        a, b = self._end(0, suggestion.source), self._end(1, suggestion.target)
        seen = [
            *self._precedent(number, row),
            *_names(a, b),
            *_descriptions(a, b),
            *_values(a, b, int(self._shared[number])),
            *self._keys(a, b),
            *self._place(a, b, row, suggestion),
        ] or [f"{a.column.name} and {b.column.name} are alike in meaning"]
        if self._weight(row, "others") >= _NOTABLE:
            seen.append("other schemas or decisions point the same way")
        text = "; ".join(seen)
        if doubts := [*self._doubts(a, b, row, suggestion)]:
            text += f"; but {', and '.join(doubts)}"
        # A name keeps its case.
        return f"{text.capitalize()[0] if text.startswith(_OUR_WORDS) else text[0]}{text[1:]}."

    def _weight(self, row: int, kind: str) -> float:
        return float(self._pairing.columns.evidence[row, KINDS.index(kind)])

    def _precedent(self, number: int, row: int) -> Iterator[str]:
        if self._precedents and self._weight(row, "precedents") > 0:
            likeness, precedent, column = self._precedents[number]
            if likeness >= _CLOSE_PRECEDENT:
                yield f"the like column {precedent.uids[column]} was accepted for the same target"

    def _keys(self, a: _End, b: _End) -> Iterator[str]:
        s, t = (end.features.layout.identifies[end.position] for end in (a, b))
        if min(s, t) >= 0:
            yield f"they are keys to {self._tables[0][s]} and {self._tables[1][t]}"

    def _place(self, a: _End, b: _End, row: int, suggestion: Suggestion) -> Iterator[str]:
        others = int(self._matches_in_cell[self._pairing.cells[row]]) - 1
        if suggestion.path:
            name, tables = suggestion.path
            labels = self._tables[name != self._schemas[0].name]
            yield f"the join {' > '.join(labels[table] for table in tables)} leads there"
        elif others:
            yield f"{a.table} and {b.table} have {others} more match{'es' * (others > 1)}"

    def _doubts(self, a: _End, b: _End, row: int, suggestion: Suggestion) -> Iterator[str]:
        for side, (own, whole) in enumerate(((a, "target"), (b, "source"))):
            best = self._best[side][own.position]
            if self._belief[best] > self._belief[row] and suggestion.part != whole:
                rival = self._end(1 - side, int(self._ends[1 - side][best]))
                yield f"{own.column.name} fits {rival.table}.{rival.column.name} better"
        if _types_clash(a, b):
            yield f"the types are {a.column.type} and {b.column.type}"
        if self._pairing.is_empty[row]:
            yield "the source's table is empty"
