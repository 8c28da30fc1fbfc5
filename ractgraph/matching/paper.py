"""The RACT paper's method and its two baselines: `ract`, `rematch` and `cosine`.

All three rank columns by cosine. They differ in how they choose the tables to look in.
"""

from collections.abc import Callable
from functools import cache, partial
from hashlib import sha256

import numpy as np

from ractgraph.matching.arrays import Floats, Indices
from ractgraph.matching.encoding.serializations import ColumnSerializer, table_document
from ractgraph.matching.mutual import mutual_best, with_tables
from ractgraph.matching.problem import Outcome, Problem, Ranking
from ractgraph.matching.ranking import tables_listed
from ractgraph.matching.resources import Resources
from ractgraph.matching.search import best_in_blocks, nearest, nearest_in_tables, nearest_tables
from ractgraph.matching.table_model.augmentation import augment
from ractgraph.matching.table_model.model import TableModel
from ractgraph.matching.table_model.scope import tables_of, trained_together
from ractgraph.matching.table_model.training import Training, train
from ractgraph.model.choices import Serialization
from ractgraph.model.options import MatchOptions

ENCODER = "sentence-transformers/all-mpnet-base-v2"
THRESHOLD = 0.75
TOP_T = 4
_REASON = "Each is the other's nearest column."


def encoder_for(options: MatchOptions) -> str:
    return options.encoder or ENCODER


def run(problem: Problem, options: MatchOptions, resources: Resources) -> Outcome:
    ranker = _Ranker(problem, options, resources)
    threshold = THRESHOLD if options.threshold is None else options.threshold
    outcome = Outcome(ranker.encoder.name, {}, threshold=threshold)
    for a, b in problem.directions:
        outcome.rankings[a, b] = ranker.rank(a, b)
        if (b, a) not in outcome.suggestions:
            rankings = ranker.rank(a, b), ranker.rank(b, a)
            feedback = problem.feedback[a, b], problem.feedback[b, a]
            pairs = mutual_best(rankings, feedback, threshold)
            outcome.suggestions[a, b], outcome.alignments[a, b] = with_tables(
                pairs, problem.schemas[a], problem.schemas[b], _REASON
            )
    return outcome


class _Ranker:
    def __init__(self, problem: Problem, options: MatchOptions, resources: Resources) -> None:
        self.problem, self.options, self.resources = problem, options, resources
        self.encoder = resources.encoder(encoder_for(options))
        self.rank = cache(self._rank)
        self.vectors = cache(self._vectors)
        self.model = cache(self._model)

    def _rank(self, source: str, target: str) -> Ranking:
        options = self.options
        queries, targets = (self.vectors(s, options.column_serialization) for s in (source, target))
        table_of = np.array(self.problem.schemas[target].table_of_columns())
        top_t = options.top_t or TOP_T
        find_tables = self._table_search(source, target, table_of)
        with self.resources.stage("score"):
            tables, table_scores = find_tables(tables_listed(top_t))
            if options.method == "cosine" and options.top_t is None:
                columns, scores = nearest(queries, targets, options.top_k)
            else:
                columns, scores = nearest_in_tables(
                    queries, targets, table_of, tables[:, :top_t], options.top_k
                )
        probabilities = table_scores if options.method == "ract" else None
        return Ranking(columns, scores, tables, table_scores, probabilities)

    def _table_search(
        self, source: str, target: str, table_of: Indices
    ) -> Callable[[int], tuple[Indices, Floats]]:
        """Encodes and trains, and returns what finds that many tables for each source column."""
        options = self.options
        if options.method == "ract":
            members = trained_together(self.problem.schemas, (source, target), options.model_type)
            model, tables = self.model(members), tables_of(self.problem, members, target)
            queries = self.vectors(source, options.table_serialization or "reference")
            predict = partial(model.probabilities, tables=tables)
            return partial(best_in_blocks, predict, queries, len(table_of))
        if options.method == "rematch":
            documents = self._embed(list(map(table_document, self.problem.schemas[target].tables)))
            queries = self.vectors(source, options.table_serialization or "schema")
            return partial(nearest, queries, documents)
        serialization = options.table_serialization or options.column_serialization
        queries, columns = (self.vectors(name, serialization) for name in (source, target))
        return partial(nearest_tables, queries, columns, table_of)

    def _embed(self, texts: list[str]) -> Floats:
        with self.resources.stage("encode"):
            return self.encoder.embed(texts)

    def _vectors(self, name: str, serialization: Serialization) -> Floats:
        return self._embed(ColumnSerializer(self.problem.schemas[name], serialization).columns())

    def _model(self, members: tuple[str, ...]) -> TableModel:
        options = self.options
        schemas = [self.problem.schemas[name] for name in members]
        views = [self.problem.views[name] for name in members]
        texts: list[str] = []
        for schema, schema_views in zip(schemas, views, strict=True):
            serializer = ColumnSerializer(schema, options.table_serialization or "reference")
            texts += (text for view in schema_views for text in serializer.view(view))
        vectors = self._embed(texts)
        examples = augment(schemas, views, options.decay)
        training = Training().overridden(options)

        def fit() -> TableModel:
            import torch

            device = "cuda" if torch.cuda.is_available() else "cpu"
            torch.set_flush_denormal(True)  # the moments of unused weights would crawl otherwise
            try:
                return train(examples, vectors.__getitem__, training, torch, device)
            finally:
                torch.set_flush_denormal(False)  # it holds for all of the caller's arithmetic

        key = sha256(repr((training, views, options.decay, examples.hosts.tolist())).encode())
        key.update(vectors.data)
        with self.resources.stage("train"):
            return self.resources.model(key.hexdigest(), fit)
