"""The method `hybrid`: boosted trees over names and values, after Mei's report of 2023."""

import logging
from collections.abc import Sequence
from functools import cache

import numpy as np

from ractgraph.matching.encoding.tags import column_tags
from ractgraph.matching.hybrid.features import (
    Embeddings,
    compare,
    embed_schema,
    instance_vectors,
    words,
)
from ractgraph.matching.hybrid.scorer import EVIDENCE, load_scorer
from ractgraph.matching.hybrid.selection import (
    Pairs,
    Searchable,
    is_open,
    one_to_one,
    rank,
    shortlist,
)
from ractgraph.matching.mutual import Scored, with_tables
from ractgraph.matching.problem import Feedback, Floats, Indices, Outcome, Problem
from ractgraph.matching.resources import Resources
from ractgraph.matching.search import nearest
from ractgraph.matching.similarity import cosines
from ractgraph.matching.sparse import unit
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
    return options.encoder or load_scorer(options.scorer).encoder


def run(problem: Problem, options: MatchOptions, resources: Resources) -> Outcome:
    judge = _Judge(problem, options, resources)
    threshold = judge.scorer.threshold if options.threshold is None else options.threshold
    outcome = Outcome(
        judge.encoder.name, {}, threshold=threshold, evidence=(*EVIDENCE, _TABLE_EVIDENCE)
    )
    for a, b in dict.fromkeys(tuple(sorted(direction)) for direction in problem.directions):
        pairs, listed = judge.pairs(a, b), []
        for (source, target), turned in {(a, b): pairs, (b, a): pairs.turned()}.items():
            if (source, target) in problem.directions:
                count, hosts = len(judge.hosts(source)), judge.hosts(target)
                ranking, positions = rank(turned, count, hosts, options.top_k, options.top_t)
                outcome.rankings[source, target] = ranking
                listed.append(positions)
        likely = np.intersect1d(np.concatenate(listed), np.flatnonzero(pairs.scores >= threshold))
        outcome.suggestions[a, b], outcome.alignments[a, b] = with_tables(
            judge.select(a, b, pairs, likely), problem.schemas[a], problem.schemas[b], _REASON
        )
    return outcome


class _Judge:
    def __init__(self, problem: Problem, options: MatchOptions, resources: Resources) -> None:
        self.problem, self.options, self.resources = problem, options, resources
        self.scorer = load_scorer(options.scorer)
        self.encoder = resources.encoder(encoder_for(options))
        if self.encoder.name != self.scorer.encoder:
            log.warning(
                "The scorer and its threshold were fitted to %s; scripts/train_hybrid.py fits one "
                "to another encoder.",
                self.scorer.encoder,
            )
        self.columns = cache(self._columns)
        self.tables = cache(self._tables)

    def hosts(self, name: str) -> Indices:
        return np.array(self.problem.schemas[name].column_hosts())

    def pairs(self, a: str, b: str) -> Pairs:
        """The shortlists of both directions, scored."""
        left, right = self._searchable(a), self._searchable(b)
        with self.resources.stage("score"):
            sizes = self.options.top_k, self.options.top_t or 0
            found = [shortlist(left, right, *sizes), shortlist(right, left, *sizes)[:, ::-1]]
            found.append(np.array(list(self._accepted(a, b)), np.int64).reshape(-1, 2))
            width = len(right.hosts)
            rows, columns = np.divmod(np.unique(np.concatenate(found) @ [width, 1]), width)
            weights = self.scorer.weights(compare(self.columns(a), self.columns(b), rows, columns))
            tables = self.tables(a), self.tables(b)
            likeness = cosines(*tables, left.hosts[rows], right.hosts[columns])
            closest = nearest(*tables, 1)[1].max()
            weights = np.column_stack([weights, _TABLE_LOG_ODDS * (likeness - closest)])
            return Pairs(rows, columns, self.scorer.probabilities(weights), weights)

    def select(self, a: str, b: str, pairs: Pairs, among: Indices) -> list[Scored]:
        forward, backward = self._feedback(a, b), self._feedback(b, a)
        left, right = (self.problem.schemas[name].column_hosts() for name in (a, b))
        found = zip(*(part[among].tolist() for part in pairs[:3]), strict=True)
        allowed = [
            (i, j, score)
            for i, j, score in found
            if is_open(forward, i, j, (left[i], right[j]))
            and is_open(backward, j, i, (right[j], left[i]))
        ]
        return one_to_one(allowed, self._accepted(a, b))

    def _feedback(self, source: str, target: str) -> Feedback:
        return self.problem.feedback.get((source, target), Feedback())

    def _accepted(self, a: str, b: str) -> set[tuple[int, int]]:
        return {pair for pair, accepted in self._feedback(a, b).columns.items() if accepted}

    def _searchable(self, name: str) -> Searchable:
        columns, hosts = self.columns(name), self.hosts(name)
        names = columns.name_vectors + np.float32(_TABLE_SHARE) * self.tables(name)[hosts]
        return Searchable(unit(names), [columns.value_vectors, instance_vectors(columns)], hosts)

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
