"""Operations on lists of pairs, which stand in for matrices too large to hold."""

import numpy as np

from ractgraph.matching.problem import Floats, Indices


def ranges(starts: Indices, stops: Indices) -> tuple[Indices, Indices]:
    """Every number of every range, end to end, after the position of the range that it is from."""
    lengths = stops - starts
    owners = np.repeat(np.arange(len(starts)), lengths)
    return owners, np.arange(len(owners)) + (starts - lengths.cumsum() + lengths)[owners]


def group_sum(groups: Indices, values: Floats, count: int = 0) -> Floats:
    return np.bincount(groups, values, count).astype(np.float32)


def group_max(groups: Indices, values: Floats, count: int = 0, floor: float = 0) -> Floats:
    best = np.full(max(count, groups.max(initial=-1) + 1), floor, np.float32)
    np.maximum.at(best, groups, values.astype(np.float32, copy=False))
    return best


def best_other(groups: Indices, values: Floats, floor: float = 0) -> Floats:
    """For each value, the highest of the others in its group."""
    best = group_max(groups, values, floor=floor)[groups]
    leads = values >= best
    alone = leads & (np.bincount(groups, leads)[groups] == 1)
    second = group_max(groups, np.where(leads, floor, values), floor=floor)[groups]
    return np.where(alone, second, best)


def ranks(groups: Indices, values: Floats) -> Indices:
    """Each value's place in its group, from 0 for the highest."""
    order = np.lexsort((-values, groups))
    sizes = np.bincount(groups)
    places = np.empty(len(order), np.int64)
    places[order] = np.arange(len(order)) - (sizes.cumsum() - sizes)[groups[order]]
    return places


def top(groups: Indices, values: Floats, count: int, width: int) -> Indices:
    """For each of `count` groups, the positions of its highest values, padded with -1."""
    places = ranks(groups, values)
    kept = np.flatnonzero(places < width)
    best = np.full((count, width), -1)
    best[groups[kept], places[kept]] = kept
    return best


def find(keys: Indices, wanted: Indices) -> Indices:
    """Positions in the sorted `keys`, or -1."""
    places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[places] == wanted, places, -1)


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))
