"""The pairs of columns worth scoring: near vectors, and the columns of the likeliest tables."""

import numpy as np

from ractgraph.matching.graph.holistic import Forecast
from ractgraph.matching.graph.layout import Layout
from ractgraph.matching.graph.schema_features import Side
from ractgraph.matching.problem import Floats, Indices
from ractgraph.matching.sparse import ranges, top, unit

_ALL_PAIRS = 5000
_SMALL = 500_000  # pairs of columns, up to which a longer list costs next to nothing
_EXACT_SEARCH = 150_000_000
_CELLS_PER_BLOCK = 4_000_000
_TABLES = 5
_PROBED_LISTS = 12


def _best(scores: Floats, count: int) -> Indices:
    """The positions of each row's highest scores, in no order."""
    if count >= scores.shape[1]:
        return np.broadcast_to(np.arange(scores.shape[1]), scores.shape)
    return np.argpartition(scores, -count, axis=1)[:, -count:]


def nearest(queries: Floats, targets: Floats, count: int) -> Indices:
    """By dot product. Approximate where there are many, and then padded with -1."""
    if len(queries) * len(targets) <= _EXACT_SEARCH or len(targets) < 5000:
        size = max(1, _CELLS_PER_BLOCK // len(targets))
        blocks = range(0, len(queries), size)
        return np.concatenate(
            [_best(queries[i : i + size] @ targets.T, count).copy() for i in blocks]
        )
    import faiss

    width, lists = targets.shape[1], int(2 * len(targets) ** 0.5)
    index = faiss.index_factory(width, f"IVF{lists},Flat", faiss.METRIC_INNER_PRODUCT)
    index.cp.niter, index.cp.min_points_per_centroid, index.cp.max_points_per_centroid = 5, 1, 40
    index.train(targets)
    index.add(targets)
    index.nprobe = _PROBED_LISTS
    return np.asarray(index.search(queries, count)[1])


def _search_vectors(side: Side) -> Floats:
    layout, documents = side.layout, side.table_documents
    own = side.names + side.qualified + side.stems + 0.7 * side.descriptions + 0.5 * side.values
    keys = np.flatnonzero(layout.entities >= 0)
    own[keys] += 2 * documents[layout.entities[keys]]
    return unit(own + 0.5 * documents[layout.hosts])


def _voted_tables(source: Layout, target: Layout, found: Indices) -> Indices:
    """For each table, those that hold its columns' nearest, whatever they are called."""
    rows, places = np.nonzero(found >= 0)
    hosts = target.hosts[found[rows, places]]
    rows, hosts = np.divmod(np.unique(rows * target.table_count + hosts), target.table_count)
    # A name that hundreds of tables have says little of which one is meant.
    namesakes = np.bincount(source.name_ids)[source.name_ids[rows]]
    codes, votes = np.unique(source.hosts[rows] * target.table_count + hosts, return_inverse=True)
    own, other = np.divmod(codes, target.table_count)
    shares = np.bincount(votes, 1 / namesakes) / np.diff(target.starts)[other] ** 0.25
    best = top(own, shares.astype(np.float32), source.table_count, 2)
    return np.where(best >= 0, other[best], -1)


def _likely_tables(source: Side, target: Side, forecast: Forecast, found: Indices) -> Indices:
    """For each table: those that read most like it, and those that its columns point to."""
    predicted = np.add.reduceat(forecast.columns, source.layout.starts[:-1])
    return np.hstack(
        [
            nearest(source.table_documents, target.table_documents, _TABLES),
            nearest(source.table_contents, target.table_contents, 2),
            nearest(predicted, forecast.tables, 2),
            _voted_tables(source.layout, target.layout, found),
        ]
    )


def one_way(
    source: Side, target: Side, forecast: Forecast, wanted: int, steered: list[tuple[int, int]]
) -> tuple[Indices, Indices]:
    """`steered` are pairs of tables to look in as well."""
    queries, targets = _search_vectors(source), _search_vectors(target)
    cells = len(queries) * len(targets)
    count = len(targets) if cells <= _ALL_PAIRS else 24 if cells <= _SMALL else 8
    found = nearest(queries, targets, max(count, wanted))
    rows, columns = [np.repeat(np.arange(len(found)), found.shape[1])], [found.ravel()]
    own, other = source.layout.starts, target.layout.starts
    keys = source.layout.entities >= 0, target.layout.entities >= 0
    searches = [*enumerate(_likely_tables(source, target, forecast, found))]
    searches += [(s, np.array([t])) for s, t in steered]
    for table, likely in searches:
        likely = np.unique(likely[likely >= 0])
        inside = ranges(other[likely], other[likely + 1])[1]
        members = np.arange(own[table], own[table + 1])
        alike = queries[members] @ targets[inside].T
        # A key's name may say nothing, so the closest tables and the other keys get a head start.
        fit = np.maximum.reduceat(alike, np.searchsorted(inside, other[likely]), axis=1).mean(0)
        alike += 3 * np.repeat(fit, np.diff(other)[likely])
        alike += 0.25 * np.outer(keys[0][members], keys[1][inside])
        best = inside[_best(alike, count)]
        rows.append(np.repeat(members, best.shape[1]))
        columns.append(best.ravel())
    all_rows, all_columns = np.concatenate(rows), np.concatenate(columns)
    return all_rows[all_columns >= 0], all_columns[all_columns >= 0]
