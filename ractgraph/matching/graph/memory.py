"""Evidence from finished mappings: what other sources gave to the same target's columns.

Here `i` is a column of the new source and `j` one of the target. Each feature is 0 where no
precedent has anything to say, so that one accepted match moves only the pairs that are like it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ractgraph.matching.arrays import (
    Floats,
    Indices,
    best_other,
    cosines,
    distinct_pairs,
    group_max,
    group_sum,
    joined,
    ranks,
    unit,
)
from ractgraph.matching.graph.evidence import Features
from ractgraph.matching.graph.schema_features import SchemaFeatures, features_of
from ractgraph.matching.graph.texts import Embed
from ractgraph.matching.precedents import Precedent
from ractgraph.matching.search import as_pairs, nearest

_UNRELATED = 0.3  # a cosine up to which two columns or tables have nothing in common
_MOST_NAMESAKES = 16  # of one source: `id` may have been filled in every table
_SHORTLISTED = 3  # of the source's columns, for each accepted match
# A source that left a column empty says so half as surely with this many matches: in that
# column's table, and in all. One with fewer may be under review still.
_HALF_SURE_IN_TABLE, _HALF_SURE_IN_ALL = 2, 12


class Earlier(NamedTuple):
    precedent: Precedent
    features: SchemaFeatures


def recalled(precedents: list[Precedent], embed: Embed) -> list[Earlier]:
    """They are read apart from the problem's schemas, whose own vectors thus stay as they are."""
    schemas = [precedent.schema for precedent in precedents]
    return list(map(Earlier, precedents, features_of(schemas, embed))) if schemas else []


class _Likeness(NamedTuple):
    """For each pair (i, j): how like `i` is the nearest column that one source gave to `j`."""

    name: Floats
    whole: Floats  # with its table
    column: Indices  # that column, or -1


@dataclass
class Memory:
    source: SchemaFeatures
    target: SchemaFeatures
    earlier: list[Earlier]
    is_turned: bool  # whether the target comes first in the pairs that are taken and given

    def __len__(self) -> int:
        """The number of accepted matches."""
        return sum(len(own.precedent.matched) for own in self.earlier)

    def shortlist(self) -> tuple[Indices, Indices]:
        """Each filled target column, with the columns most like those that filled it."""
        sources, targets, new = [], [], _whole(self.source)
        for (*_, columns, matched), features in self.earlier:
            found = nearest(_whole(features)[columns], new, _SHORTLISTED, may_approximate=True)[0]
            match, i = as_pairs(found)
            sources.append(i)
            targets.append(matched[match])
        return self._turned(np.concatenate(sources), np.concatenate(targets))

    def closest(self, i: Indices, j: Indices) -> list[tuple[float, Precedent, int]]:
        """For each pair, its nearest precedent: how like it is, its mapping, and its position."""
        i, j = self._turned(i, j)
        found = [self._direct(own, i, j) for own in self.earlier]
        best = np.argmax([likeness.whole for likeness in found], axis=0)
        return [
            (float(found[k].whole[n]), self.earlier[k].precedent, int(found[k].column[n]))
            for n, k in enumerate(best)
        ]

    def features(self, i: Indices, j: Indices) -> Features:
        i, j = self._turned(i, j)
        whole, namesake = np.zeros((2, len(i)), np.float32)
        for own in self.earlier:
            whole = np.maximum(whole, self._direct(own, i, j).whole)
            namesake = np.maximum(namesake, self._of_namesakes(own, i, j).name)
        found = {
            "whole": whole,
            "same_whole": whole**3,
            "namesake": namesake**3,
            "outdone_in_source": -(best_other(j, whole) - whole).clip(min=0),
            "leads_in_source": (whole - best_other(j, whole)).clip(min=0),
            "left_out": -self._left_out(_whole)[i],
            "name_left_out": -self._left_out(lambda schema: schema.bare)[i],
        }
        found |= {key: values[j] for key, values in self._fills().items()}
        found |= self._tables(i, j, whole)
        return {f"precedents.{key}": values.astype(np.float32) for key, values in found.items()}

    def _turned(self, i: Indices, j: Indices) -> tuple[Indices, Indices]:
        return (j, i) if self.is_turned else (i, j)

    def _direct(self, own: Earlier, i: Indices, j: Indices) -> _Likeness:
        pair, match = joined(j, own.precedent.matched)
        return self._likeness(own.features, i, pair, own.precedent.columns[match])

    def _of_namesakes(self, own: Earlier, i: Indices, j: Indices) -> _Likeness:
        """The same, for what the source gave to the target's columns of that name in any table."""
        names, columns = self.target.layout.name_ids, own.precedent.columns
        filled = names[own.precedent.matched]
        kept = np.flatnonzero(ranks(filled, np.zeros(len(filled), np.float32)) < _MOST_NAMESAKES)
        pair, match = joined(names[j], filled[kept])
        return self._likeness(own.features, i, pair, columns[kept][match])

    def _likeness(self, old: SchemaFeatures, i: Indices, pair: Indices, y: Indices) -> _Likeness:
        """Compares the source's columns `i[pair]` with the earlier source's `y`."""
        new, x = self.source, i[pair]
        ways = ("names", "bare", "name_letters", "meanings")
        name = _related(np.max([cosines(getattr(new, w), getattr(old, w), x, y) for w in ways], 0))
        tables = new.layout.table_of[x], old.layout.table_of[y]
        table = _related(cosines(new.table_documents, old.table_documents, *tables))
        whole = name * np.sqrt(table)
        best = group_max(pair, whole, len(i))
        column = np.full(len(i), -1)
        column[pair[whole == best[pair]]] = y[whole == best[pair]]
        return _Likeness(group_max(pair, name, len(i)), best, column)

    def _fills(self) -> Features:
        """For each target column: how many of the sources that filled its table filled it."""
        table_of = self.target.layout.table_of
        filled, skipped = np.zeros((2, len(table_of)), np.float32)
        for precedent, _ in self.earlier:
            is_filled = np.bincount(precedent.matched, minlength=len(table_of)) > 0
            in_table = np.bincount(table_of, is_filled)[table_of]
            sure = in_table / (in_table + _HALF_SURE_IN_TABLE) * _finished(precedent)
            filled += sure * is_filled
            skipped += sure * ~is_filled
        seen = filled + skipped + 1
        return {
            "filled": filled / seen,
            "skipped": -skipped / seen,
            "never_filled": -np.log1p(skipped) * (filled == 0),
        }

    def _left_out(self, vectors: Callable[[SchemaFeatures], Floats]) -> Floats:
        """For each source column: how much more it is like an unused column than a used one."""
        used, unused = np.zeros((2, len(self.source.names)), np.float32)
        new = vectors(self.source)
        for precedent, features in self.earlier:
            old = vectors(features)
            is_used = np.isin(np.arange(len(old)), precedent.columns)
            used = np.maximum(used, _related(_best_cosines(new, old[is_used])))
            if not is_used.all():
                alike = _related(_best_cosines(new, old[~is_used]))
                unused = np.maximum(unused, alike * _finished(precedent))
        return np.asarray((unused - used).clip(min=0))

    def _tables(self, i: Indices, j: Indices, whole: Floats) -> Features:
        """Whether the source's table is like those that filled the target's, and the most like."""
        new, table_of = self.source, self.target.layout.table_of
        s, t, cells = distinct_pairs(new.layout.table_of[i], table_of[j])
        alike = np.zeros(len(s), np.float32)
        for (*_, columns, matched), old in self.earlier:
            feeders, fed, matches = distinct_pairs(old.layout.table_of[columns], table_of[matched])
            counts = np.bincount(matches)
            cell, feed = joined(t, fed)
            cosine = cosines(new.table_documents, old.table_documents, s[cell], feeders[feed])
            weighted = _related(cosine) * counts[feed] / (counts[feed] + _HALF_SURE_IN_TABLE)
            alike = np.maximum(alike, group_max(cell, weighted, len(s)))
        shared = np.log1p(group_sum(cells, whole**3))
        found = {"table": alike, "table_shared": shared}
        for key, values in [*found.items()]:
            found[f"{key}_outdone_in_source"] = -(best_other(t, values) - values).clip(min=0)
            found[f"{key}_outdone_in_target"] = -(best_other(s, values) - values).clip(min=0)
        return {key: values[cells] for key, values in found.items()}


def _best_cosines(vectors: Floats, others: Floats) -> Floats:
    return nearest(vectors, others, 1, may_approximate=True)[1][:, 0].clip(min=0)


def _finished(precedent: Precedent) -> float:
    return len(precedent.matched) / (len(precedent.matched) + _HALF_SURE_IN_ALL)


def _whole(schema: SchemaFeatures) -> Floats:
    return unit(2 * schema.meanings + schema.table_documents[schema.layout.table_of])


def _related(cosine: Floats) -> Floats:
    return np.asarray(((cosine - _UNRELATED) / (1 - _UNRELATED)).clip(0, 1))
