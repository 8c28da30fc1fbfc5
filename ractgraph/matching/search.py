"""Finding each vector's nearest ones. Results are positions and scores, a row each, best first."""

from collections.abc import Callable

import numpy as np

from ractgraph.matching.arrays import Floats, Indices

_CELLS_PER_BLOCK = 4_000_000
# An inverted index pays for its training only past both of these.
_EXACT_UP_TO_PAIRS = 150_000_000
_EXACT_UP_TO_TARGETS = 5000
_PROBED_LISTS = 12
_CLUSTERING_ROUNDS = 5
_CLUSTERING_POINTS_PER_LIST = 40


def best_first(scores: Floats, count: int) -> tuple[Indices, Floats]:
    """Each row's `count` highest scores. Of equal ones, the first in the row comes first.

    >>> best_first(np.array([[0.1, 0.9, 0.5]]), 2)
    (array([[1, 2]]), array([[0.9, 0.5]]))
    """
    if count < scores.shape[1]:
        best = np.sort(np.argpartition(scores, -count, axis=1)[:, -count:], axis=1)
    else:
        best = np.broadcast_to(np.arange(scores.shape[1]), scores.shape)
    order = np.argsort(-np.take_along_axis(scores, best, 1), axis=1, kind="stable")
    best = np.take_along_axis(best, order, 1)
    return best, np.take_along_axis(scores, best, 1)


def best_in_blocks(
    score: Callable[[Floats], Floats], queries: Floats, width: int, count: int
) -> tuple[Indices, Floats]:
    """`best_first(score(queries), count)`, without ever holding all `width` scores of all rows."""
    size = max(1, _CELLS_PER_BLOCK // width)
    blocks = [best_first(score(queries[i : i + size]), count) for i in range(0, len(queries), size)]
    return np.concatenate([b[0] for b in blocks]), np.concatenate([b[1] for b in blocks])


def nearest(
    queries: Floats, targets: Floats, count: int, may_approximate: bool = False
) -> tuple[Indices, Floats]:
    """By dot product. An approximate search pads a short row with -1."""
    is_large = (
        len(queries) * len(targets) > _EXACT_UP_TO_PAIRS and len(targets) >= _EXACT_UP_TO_TARGETS
    )
    if not (may_approximate and is_large):
        return best_in_blocks(lambda block: block @ targets.T, queries, len(targets), count)
    import faiss

    lists = int(2 * len(targets) ** 0.5)
    index = faiss.index_factory(targets.shape[1], f"IVF{lists},Flat", faiss.METRIC_INNER_PRODUCT)
    index.cp.niter, index.cp.min_points_per_centroid = _CLUSTERING_ROUNDS, 1
    index.cp.max_points_per_centroid = _CLUSTERING_POINTS_PER_LIST
    index.train(targets)
    index.add(targets)
    index.nprobe = _PROBED_LISTS
    scores, found = index.search(queries, count)
    return found, scores


def nearest_tables(
    queries: Floats, targets: Floats, table_of: Indices, count: int
) -> tuple[Indices, Floats]:
    """A table scores as its nearest column."""
    starts = np.flatnonzero(np.diff(table_of, prepend=-1))
    return best_in_blocks(
        lambda block: np.maximum.reduceat(block @ targets.T, starts, axis=1),
        queries,
        len(targets),
        count,
    )


def nearest_in_tables(
    queries: Floats, targets: Floats, table_of: Indices, tables: Indices, count: int
) -> tuple[Indices, Floats]:
    """Search each query's own `tables` only: an inverted index whose lists are the tables."""
    import faiss

    size, table_count = targets.shape[1], int(table_of[-1]) + 1
    unused_quantizer = faiss.IndexFlatIP(size)
    index = faiss.IndexIVFFlat(unused_quantizer, size, table_count, faiss.METRIC_INNER_PRODUCT)
    index.is_trained = True
    index.add_core(len(targets), faiss.swig_ptr(targets), None, faiss.swig_ptr(table_of))
    index.nprobe = tables.shape[1]
    no_distances = np.zeros(tables.shape, np.float32)
    cosines, found = index.search_preassigned(
        queries, min(count, len(targets)), np.ascontiguousarray(tables), no_distances
    )
    return found, np.where(found >= 0, cosines, 0)


def as_pairs(found: Indices) -> tuple[Indices, Indices]:
    """A search's positions as a list of pairs, without the padding.

    >>> as_pairs(np.array([[7, 3], [5, -1]]))
    (array([0, 0, 1]), array([7, 3, 5]))
    """
    rows, places = np.nonzero(found >= 0)
    return rows, found[rows, places]
