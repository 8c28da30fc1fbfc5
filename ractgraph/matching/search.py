"""The paper's search: a column's best tables, then its nearest columns inside those tables."""

from collections.abc import Callable

import faiss
import numpy as np

from ractgraph.matching.problem import Floats, Indices

_CELLS_PER_BLOCK = 4_000_000


def best_first(scores: Floats, count: int) -> tuple[Indices, Floats]:
    """The positions and scores of each row's `count` highest scores."""
    if count < scores.shape[1]:
        top = np.sort(np.argpartition(-scores, count, axis=1)[:, :count], axis=1)
    else:
        top = np.broadcast_to(np.arange(scores.shape[1]), scores.shape)
    order = np.argsort(-np.take_along_axis(scores, top, 1), axis=1, kind="stable")
    top = np.take_along_axis(top, order, 1)
    return top, np.take_along_axis(scores, top, 1)


def best_in_blocks(
    score: Callable[[Floats], Floats], queries: Floats, width: int, count: int
) -> tuple[Indices, Floats]:
    """`best_first(score(queries), count)`, without ever holding all `width` scores of all rows."""
    size = max(1, _CELLS_PER_BLOCK // width)
    blocks = [best_first(score(queries[i : i + size]), count) for i in range(0, len(queries), size)]
    return np.concatenate([b[0] for b in blocks]), np.concatenate([b[1] for b in blocks])


def nearest(queries: Floats, targets: Floats, count: int) -> tuple[Indices, Floats]:
    """Exact search by cosine, for unit vectors."""
    cosines, found = faiss.knn(
        queries, targets, min(count, len(targets)), metric=faiss.METRIC_INNER_PRODUCT
    )
    return found, cosines


def nearest_in_tables(
    queries: Floats, targets: Floats, hosts: Indices, tables: Indices, count: int
) -> tuple[Indices, Floats]:
    """Search each query's own `tables` only: an inverted index whose lists are the tables."""
    size, table_count = targets.shape[1], int(hosts[-1]) + 1
    unused_quantizer = faiss.IndexFlatIP(size)
    index = faiss.IndexIVFFlat(unused_quantizer, size, table_count, faiss.METRIC_INNER_PRODUCT)
    index.is_trained = True
    index.add_core(len(targets), faiss.swig_ptr(targets), None, faiss.swig_ptr(hosts))
    index.nprobe = tables.shape[1]
    no_distances = np.zeros(tables.shape, np.float32)
    cosines, found = index.search_preassigned(
        queries, min(count, len(targets)), np.ascontiguousarray(tables), no_distances
    )
    return found, np.where(found >= 0, cosines, 0)
