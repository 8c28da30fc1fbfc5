"""The pairs of columns worth scoring: near vectors, and the columns of the likeliest tables."""

import numpy as np

from ractgraph.matching.arrays import Floats, Indices, best_of_groups, distinct_pairs, ranges, unit
from ractgraph.matching.feedback import Feedback
from ractgraph.matching.graph.holistic import Forecast
from ractgraph.matching.graph.layout import Layout
from ractgraph.matching.graph.schema_features import SchemaFeatures
from ractgraph.matching.search import as_pairs, best_first, nearest

# How many columns each search keeps, by the number of pairs that there are.
_ALL_PAIRS, _FEW_PAIRS = 5000, 500_000
_LONG_LIST, _SHORT_LIST = 24, 8
_SPELLING_DIVISOR = 4  # the search by letters keeps this many times fewer

# The weights of a search vector's parts. Each of its three views of the name weighs 1.
_DESCRIPTION_WEIGHT = 0.7
_VALUES_WEIGHT = 0.5
_OWN_TABLE_WEIGHT = 0.5
_IDENTIFIED_TABLE_WEIGHT = 2

# How many tables to look in: by their whole text, and by each of the other three hints.
_TABLES_BY_DOCUMENT = 5
_TABLES_BY_HINT = 2
_WIDTH_EXPONENT = 0.25  # a wide table draws more votes by chance

# Inside those tables. A key's name may say nothing, so close tables and other keys start ahead.
_TABLE_FIT_WEIGHT = 3
_BOTH_KEYS_BONUS = 0.25


def one_way(
    source: SchemaFeatures,
    target: SchemaFeatures,
    forecast: Forecast,
    wanted: int,
    feedback: Feedback,
) -> tuple[Indices, Indices]:
    """Each source column with its nearest columns: anywhere, and in the tables likely for its own.

    So `orders.id` gets `sale.sale_no`, which is far from it by name, because `sale` reads like
    `orders`. A pair may come twice.
    """
    queries, targets = _search_vectors(source), _search_vectors(target)
    pairs = len(queries) * len(targets)
    count = (
        len(targets) if pairs <= _ALL_PAIRS else _LONG_LIST if pairs <= _FEW_PAIRS else _SHORT_LIST
    )
    near = as_pairs(_nearest(queries, targets, max(count, wanted)))
    searches = [*enumerate(_likely_tables(source, target, forecast, near))]
    searches += [(s, np.array([t])) for s, t in _accepted_tables(feedback)]

    spelled = as_pairs(_nearest(_letters(source), _letters(target), count // _SPELLING_DIVISOR + 1))
    a, b, found = source.layout, target.layout, [near, spelled]
    widths, is_key = b.widths, (a.identifies >= 0, b.identifies >= 0)
    for table, likely in searches:
        likely = np.unique(likely[likely >= 0])
        members = np.arange(a.starts[table], a.starts[table + 1])
        inside = ranges(b.starts[likely], b.starts[likely + 1])[1]
        alike = queries[members] @ targets[inside].T
        firsts = np.searchsorted(inside, b.starts[likely])
        fit = np.maximum.reduceat(alike, firsts, axis=1).mean(0)
        alike += _TABLE_FIT_WEIGHT * np.repeat(fit, widths[likely])
        alike += _BOTH_KEYS_BONUS * np.outer(is_key[0][members], is_key[1][inside])
        i, j = as_pairs(best_first(alike, count)[0])
        found.append((members[i], inside[j]))
    return np.concatenate([i for i, _ in found]), np.concatenate([j for _, j in found])


def _nearest(queries: Floats, targets: Floats, count: int) -> Indices:
    return nearest(queries, targets, count, may_approximate=True)[0]


def _search_vectors(schema: SchemaFeatures) -> Floats:
    layout, documents = schema.layout, schema.table_documents
    own = schema.names + schema.qualified + schema.stems
    own = own + _DESCRIPTION_WEIGHT * schema.descriptions + _VALUES_WEIGHT * schema.values
    keys = np.flatnonzero(layout.identifies >= 0)
    own[keys] += _IDENTIFIED_TABLE_WEIGHT * documents[layout.identifies[keys]]
    return unit(own + _OWN_TABLE_WEIGHT * documents[layout.table_of])


def _letters(schema: SchemaFeatures) -> Floats:
    return unit(schema.name_letters + _DESCRIPTION_WEIGHT * schema.description_letters)


def _likely_tables(
    source: SchemaFeatures,
    target: SchemaFeatures,
    forecast: Forecast,
    near: tuple[Indices, Indices],
) -> Indices:
    """For each table: those that read most like it, and those that its columns point to."""
    predicted = np.add.reduceat(forecast.columns, source.layout.starts[:-1])
    return np.hstack(
        [
            _nearest(source.table_documents, target.table_documents, _TABLES_BY_DOCUMENT),
            _nearest(source.table_contents, target.table_contents, _TABLES_BY_HINT),
            _nearest(predicted, forecast.tables, _TABLES_BY_HINT),
            _voted_tables(source.layout, target.layout, *near),
        ]
    )


def _voted_tables(source: Layout, target: Layout, i: Indices, j: Indices) -> Indices:
    """For each table, those that hold its columns' nearest ones, whatever they are called.

    A column votes once for each such table. A name that 100 tables have says little of which one
    is meant, so its vote counts a hundredth.
    """
    voters, voted, _ = distinct_pairs(i, target.table_of[j])
    namesakes = np.bincount(source.name_ids)[source.name_ids[voters]]
    s, t, votes = distinct_pairs(source.table_of[voters], voted)
    shares = np.bincount(votes, 1 / namesakes) / target.widths[t] ** _WIDTH_EXPONENT
    best = best_of_groups(s, shares.astype(np.float32), source.table_count, _TABLES_BY_HINT)
    return np.where(best >= 0, t[best], -1)


def _accepted_tables(feedback: Feedback) -> list[tuple[int, int]]:
    """The tables that people have paired, or whose columns they have."""
    in_source, in_target = feedback.table_of
    i, j = feedback.accepted("column", "column")
    column, table = feedback.accepted("column", "table")
    found = (
        feedback.accepted("table", "table"),
        (in_source[column], table),
        (in_source[i], in_target[j]),
    )
    s, t, _ = distinct_pairs(*map(np.concatenate, zip(*found, strict=True)))
    return list(zip(s.tolist(), t.tolist(), strict=True))
