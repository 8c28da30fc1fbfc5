"""The method `hybrid`: boosted trees over names and values, after Mei's report of 2023."""

import logging
from collections.abc import Sequence
from functools import cache

import numpy as np

from ractgraph.matching.arrays import Floats, Indices, cosines, distinct_pairs, unit
from ractgraph.matching.encoding.tags import column_tags
from ractgraph.matching.hybrid.features import (
    Embeddings,
    compare,
    embed_schema,
    instance_vectors,
    words,
)
from ractgraph.matching.hybrid.scorer import EVIDENCE, Scorer
from ractgraph.matching.hybrid.selection import Searchable, one_to_one, shortlist, table_scores
from ractgraph.matching.mutual import Scored, with_tables
from ractgraph.matching.problem import Outcome, Problem
from ractgraph.matching.ranking import ColumnScores, rank, tables_listed
from ractgraph.matching.resources import Resources
from ractgraph.matching.search import nearest
from ractgraph.model.options import MatchOptions

ENCODER = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"

# The classifier knows single tables, so `orders.id` would tie with every other `id`. Tables' names
# break such ties, in the shortlist and in the score.
_TABLE_SHARE = 0.3
_TABLE_LOG_ODDS = 0.5
_TABLE_EVIDENCE = ("table", "the tables' names are alike", "other tables' names are more alike")
_REASON = "The likeliest pair for both columns, by their names and values."

log = logging.getLogger(__name__)


def encoder_for(options: MatchOptions) -> str:
    return options.encoder or Scorer.load(options.scorer).encoder


def run(problem: Problem, options: MatchOptions, resources: Resources) -> Outcome:
    matcher = _Matcher(problem, options, resources)
    threshold = matcher.scorer.threshold if options.threshold is None else options.threshold
    outcome = Outcome(
        matcher.encoder.name, {}, threshold=threshold, evidence=(*EVIDENCE, _TABLE_EVIDENCE)
    )
    for a, b in dict.fromkeys(tuple(sorted(direction)) for direction in problem.directions):
        pairs, listed = matcher.pairs(a, b), []
        for (source, target), turned in {(a, b): pairs, (b, a): pairs.turned()}.items():
            if (source, target) in problem.directions:
                count, table_of = len(matcher.table_of(source)), matcher.table_of(target)
                tables = table_scores(turned, table_of)
                ranked = rank(turned, tables, count, table_of, options.top_k, options.top_t)
                outcome.rankings[source, target] = ranked.ranking
                listed.append(ranked.listed)
        likely = np.intersect1d(np.concatenate(listed), np.flatnonzero(pairs.scores >= threshold))
        outcome.suggestions[a, b], outcome.alignments[a, b] = with_tables(
            matcher.select(a, b, pairs, likely), problem.schemas[a], problem.schemas[b], _REASON
        )
    return outcome


class _Matcher:
    def __init__(self, problem: Problem, options: MatchOptions, resources: Resources) -> None:
        self.problem, self.options, self.resources = problem, options, resources
        self.scorer = Scorer.load(options.scorer)
        self.encoder = resources.encoder(encoder_for(options))
        if self.encoder.name != self.scorer.encoder:
            log.warning(
                "The scorer and its threshold were fitted to %s; scripts/train_hybrid.py fits one "
                "to another encoder.",
                self.scorer.encoder,
            )
        self.columns = cache(self._columns)
        self.tables = cache(self._tables)

    def table_of(self, name: str) -> Indices:
        return np.array(self.problem.schemas[name].table_of_columns())

    def pairs(self, a: str, b: str) -> ColumnScores:
        """The shortlists of both directions and the accepted pairs, scored."""
        left, right = self._searchable(a), self._searchable(b)
        with self.resources.stage("score"):
            sizes = self.options.top_k, tables_listed(self.options.top_t)
            found = (
                shortlist(left, right, *sizes),
                shortlist(right, left, *sizes)[::-1],
                self.problem.feedback[a, b].accepted("column", "column"),
            )
            i, j, _ = distinct_pairs(*map(np.concatenate, zip(*found, strict=True)))
            weights = self.scorer.weights(compare(self.columns(a), self.columns(b), i, j))
            tables = self.tables(a), self.tables(b)
            likeness = cosines(*tables, left.table_of[i], right.table_of[j])
            closest = nearest(*tables, 1)[1].max()
            weights = np.column_stack([weights, _TABLE_LOG_ODDS * (likeness - closest)])
            return ColumnScores(i, j, self.scorer.probabilities(weights), weights)

    def select(self, a: str, b: str, pairs: ColumnScores, among: Indices) -> list[Scored]:
        feedback = self.problem.feedback[a, b]
        among = among[~feedback.ruled_out(pairs.sources[among], pairs.targets[among])]
        allowed = zip(*(part[among].tolist() for part in pairs[:3]), strict=True)
        accepted = zip(
            *(end.tolist() for end in feedback.accepted("column", "column")), strict=True
        )
        return one_to_one(list(allowed), set(accepted))

    def _searchable(self, name: str) -> Searchable:
        columns, table_of = self.columns(name), self.table_of(name)
        names = columns.name_vectors + np.float32(_TABLE_SHARE) * self.tables(name)[table_of]
        return Searchable(unit(names), [columns.value_vectors, instance_vectors(columns)], table_of)

    def _embed(self, texts: Sequence[str]) -> Floats:
        with self.resources.stage("encode"):
            return self.encoder.embed(texts)

    def _tables(self, name: str) -> Floats:
        return self._embed([words(table.name) for table in self.problem.schemas[name].tables])

    def _columns(self, name: str) -> Embeddings:
        schema, tags = self.problem.schemas[name], None
        if self.options.tags:
            with self.resources.stage("tags"):
                tags = column_tags(
                    schema.columns(), self.options.tags, self.resources.settings.home
                )
        return embed_schema(schema, self._embed, tags)
