"""The RACT paper's method and its two baselines: `ract`, `rematch` and `cosine`.

All three rank columns by cosine. They differ in how they choose the tables to look in.
"""

from collections.abc import Callable
from functools import cache
from hashlib import sha256

import numpy as np

from ractgraph.matching.encoding.serializations import ColumnSerializer, table_document
from ractgraph.matching.mutual import mutual_best, with_tables
from ractgraph.matching.problem import Feedback, Floats, Outcome, Problem, Ranking
from ractgraph.matching.resources import Resources
from ractgraph.matching.search import best_in_blocks, nearest, nearest_in_tables
from ractgraph.matching.table_model.augmentation import augment
from ractgraph.matching.table_model.model import TableModel
from ractgraph.matching.table_model.scope import tables_of, trained_together
from ractgraph.matching.table_model.training import Training, train
from ractgraph.model.choices import Serialization
from ractgraph.model.options import MatchOptions

ENCODER = "sentence-transformers/all-mpnet-base-v2"
THRESHOLD = 0.75
TOP_T = 4
TABLES_LISTED = 5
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
            forward, backward = (problem.feedback.get(d, Feedback()) for d in ((a, b), (b, a)))
            pairs = mutual_best(rankings, (forward, backward), threshold)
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
        hosts = np.array(self.problem.schemas[target].column_hosts())
        top_t = options.top_t or TOP_T
        table_queries, score_tables = self._table_scorer(source, target)
        with self.resources.stage("score"):
            tables, table_scores = best_in_blocks(
                score_tables, table_queries, len(hosts), max(top_t, TABLES_LISTED)
            )
            if options.method == "cosine" and options.top_t is None:
                columns, scores = nearest(queries, targets, options.top_k)
            else:
                columns, scores = nearest_in_tables(
                    queries, targets, hosts, tables[:, :top_t], options.top_k
                )
        probabilities = table_scores if options.method == "ract" else None
        return Ranking(columns, scores, tables, table_scores, probabilities)

    def _table_scorer(self, source: str, target: str) -> tuple[Floats, Callable[[Floats], Floats]]:
        """The source's vectors, and what gives some of them a score for each target table."""
        options, schema = self.options, self.problem.schemas[target]
        if options.method == "ract":
            members = trained_together(self.problem.schemas, (source, target), options.model_type)
            model, tables = self.model(members), tables_of(self.problem, members, target)
            queries = self.vectors(source, options.table_serialization or "reference")
            return queries, lambda block: model.probabilities(block, tables)
        if options.method == "rematch":
            documents = self._embed([table_document(table) for table in schema.tables])
            queries = self.vectors(source, options.table_serialization or "schema")
            return queries, lambda block: block @ documents.T
        serialization = options.table_serialization or options.column_serialization
        queries, columns = (self.vectors(name, serialization) for name in (source, target))
        starts = np.searchsorted(schema.column_hosts(), np.arange(len(schema.tables)))
        return queries, lambda block: np.maximum.reduceat(block @ columns.T, starts, axis=1)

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
