"""The papers' metrics. Each is computed per labelled direction and then averaged."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from statistics import fmean
from typing import TypeVar
from zlib import crc32

from ractgraph.matching.arrays import Floats, Indices
from ractgraph.matching.problem import Outcome
from ractgraph.runs.evaluation.scenario import Name, Scenario, column_names

T = TypeVar("T")
Pairs = set[tuple[Name, Name]]
Figures = dict[str, float]

DEPTH = 20
TOP_K = (1, 2, 3, 5, 10, 20)
TOP_T = (1, 2, 3, 4, 5)


def score_outcome(scenario: Scenario, outcome: Outcome, kind: str | None = None) -> Figures:
    """With a `kind`, only the true pairs of that kind count, and the suggestions called so."""
    by_direction = []
    for direction, labelled in scenario.truth.items():
        if truth := {pair for pair, label in labelled.items() if kind in (None, label)}:
            top = top_columns(scenario, outcome, direction)
            figures = _ranking_figures(truth, top)
            figures |= _answer_figures(truth, _answer(scenario, outcome, direction, kind))
            if kind is None:
                figures["best_f1"] = _best_f1(truth, top)
            by_direction.append(figures | _table_figures(truth, scenario, outcome, direction))
    return average(by_direction)


def average(figures: list[Figures]) -> Figures:
    return {name: fmean(f[name] for f in figures) for name in figures[0]} if figures else {}


def _ranked(scores: Mapping[T, float]) -> list[T]:
    """Best first. Ties fall in an order that knows nothing of names or positions."""
    return sorted(scores, key=lambda item: (-scores[item], crc32(repr(item).encode())))


def _rows(best: Indices, scores: Floats) -> Iterator[Iterable[tuple[int, float]]]:
    """Scores count as the graph stores them, to four places."""
    for found, values in zip(best.tolist(), scores.astype(float).round(4).tolist(), strict=True):
        yield [(i, value) for i, value in zip(found, values, strict=True) if i >= 0]


def top_columns(
    scenario: Scenario, outcome: Outcome, direction: tuple[str, str]
) -> dict[Name, dict[Name, float]]:
    sources, targets = (scenario.labelled_as[name] for name in direction)
    ranking = outcome.rankings[direction]
    scores: dict[Name, dict[Name, float]] = defaultdict(dict)
    for source, row in zip(sources, _rows(ranking.columns, ranking.column_scores), strict=True):
        for i, score in row:
            scores[source][targets[i]] = max(score, scores[source].get(targets[i], score))
    return {s: {t: row[t] for t in _ranked(row)[:DEPTH]} for s, row in scores.items()}


def _ranking_figures(truth: Pairs, top: dict[Name, dict[Name, float]]) -> Figures:
    wanted = defaultdict(set)
    for source, target in truth:
        wanted[source].add(target)
    hits = [
        ([rank for rank, t in enumerate(top.get(source, ()), 1) if t in targets], len(targets))
        for source, targets in wanted.items()
    ]

    def mean_average_precision(k: int) -> float:
        return fmean(
            sum(n / rank for n, rank in enumerate(ranks, 1) if rank <= k) / count
            for ranks, count in hits
        )

    return {
        "mrr": fmean(1 / ranks[0] if ranks else 0 for ranks, _ in hits),
        "hit@1": fmean(ranks[:1] == [1] for ranks, _ in hits),
        "map": mean_average_precision(DEPTH),
        **{f"map@{k}": mean_average_precision(k) for k in TOP_K[:-1]},
        **{
            f"recall@{k}": sum(rank <= k for ranks, _ in hits for rank in ranks) / len(truth)
            for k in TOP_K
        },
    }


def _answer(
    scenario: Scenario, outcome: Outcome, direction: tuple[str, str], kind: str | None
) -> Pairs:
    sources, targets = (scenario.labelled_as[name] for name in direction)
    forward, backward = (outcome.suggestions.get(d, []) for d in (direction, direction[::-1]))
    ends = [(s.source, s.target, s.kind) for s in forward]
    ends += [(s.target, s.source, s.kind) for s in backward]
    return {(sources[a], targets[b]) for a, b, called in ends if kind in (None, called)}


def _answer_figures(truth: Pairs, answer: Pairs) -> Figures:
    right = len(answer & truth)
    return {
        "precision": right / len(answer) if answer else 0,
        "recall": right / len(truth),
        "f1": 2 * right / (len(answer) + len(truth)),
    }


def _best_f1(truth: Pairs, top: dict[Name, dict[Name, float]]) -> float:
    """At the threshold that suits this direction best: an optimistic figure."""
    pairs = {(s, t): score for s, row in top.items() for t, score in row.items()}
    right, best = 0, 0.0
    for count, pair in enumerate(_ranked(pairs), 1):
        right += pair in truth
        best = max(best, 2 * right / (count + len(truth)))
    return best


def _table_figures(
    truth: Pairs, scenario: Scenario, outcome: Outcome, direction: tuple[str, str]
) -> Figures:
    source, target = (scenario.schemas[name] for name in direction)
    labels, ranking = (
        [label.lower() for label in target.table_labels()],
        outcome.rankings[direction],
    )
    rows = zip(column_names(source), _rows(ranking.tables, ranking.table_scores), strict=True)
    best = {name: _ranked({labels[i]: score for i, score in row}) for name, row in rows}
    hosts = {(column, other[1]) for column, other in truth}
    return {f"table@{t}": fmean(table in best[c][:t] for c, table in hosts) for t in TOP_T}
