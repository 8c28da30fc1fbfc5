"""Operations on lists of pairs, which stand in for matrices too large to hold.

A list of pairs is two arrays of positions, of equal length. `groups` gives each value's group, as
a number from 0.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]
Flags = NDArray[np.bool_]

_KEY_BITS = 32
_PAIRS_PER_BLOCK = 2048
_LISTS_PER_BLOCK = 4096
_PRODUCT_IS_FASTER = 40  # than gathering rows, up to this many cells for each pair wanted


def pair_key(first: Indices, second: Indices) -> Indices:
    """One number for each pair, which sorts as the pairs do."""
    return first << _KEY_BITS | second


def split_key(keys: Indices) -> tuple[Indices, Indices]:
    return keys >> _KEY_BITS, keys & (1 << _KEY_BITS) - 1


def distinct_pairs(first: Indices, second: Indices) -> tuple[Indices, Indices, Indices]:
    """The pairs, sorted and each once, and where each given pair lies among them.

    >>> distinct_pairs(np.array([1, 0, 1]), np.array([5, 7, 5]))
    (array([0, 1]), array([7, 5]), array([1, 0, 1]))
    """
    keys, places = np.unique(pair_key(first, second), return_inverse=True)
    return *split_key(keys), places


def ranges(starts: Indices, stops: Indices) -> tuple[Indices, Indices]:
    """Every number of every range, end to end, after the position of the range that it is from.

    >>> ranges(np.array([4, 8]), np.array([7, 9]))
    (array([0, 0, 0, 1]), array([4, 5, 6, 8]))
    """
    lengths = stops - starts
    owners = np.repeat(np.arange(len(starts)), lengths)
    return owners, np.arange(len(owners)) + (starts - lengths.cumsum() + lengths)[owners]


def joined(left: Indices, right: Indices) -> tuple[Indices, Indices]:
    """The positions of every two equal numbers, one from each list.

    >>> joined(np.array([7, 3, 5]), np.array([5, 7, 7]))
    (array([0, 0, 2]), array([1, 2, 0]))
    """
    order = np.argsort(right, kind="stable")
    starts, stops = (np.searchsorted(right[order], left, side) for side in ("left", "right"))
    in_left, places = ranges(starts, stops)
    return in_left, order[places]


def group_sum(groups: Indices, values: Floats, count: int = 0) -> Floats:
    return np.bincount(groups, values, count).astype(np.float32)


def group_max(groups: Indices, values: Floats, count: int = 0, floor: float = 0) -> Floats:
    best = np.full(max(count, groups.max(initial=-1) + 1), floor, np.float32)
    np.maximum.at(best, groups, values.astype(np.float32, copy=False))
    return best


def chance_of_any(groups: Indices, chances: Floats, count: int = 0) -> Floats:
    """For each group, the chance that at least one of its independent events happens.

    >>> chance_of_any(np.array([0, 0, 1]), np.array([0.5, 0.5, 0.25]))
    array([0.75, 0.25], dtype=float32)
    """
    return 1 - np.exp(group_sum(groups, np.log1p(-chances.clip(max=0.9999)), count))


def best_other(groups: Indices, values: Floats, floor: float = 0) -> Floats:
    """For each value, the highest of the others in its group.

    >>> best_other(np.array([0, 0, 0, 1]), np.array([3.0, 1.0, 2.0, 9.0]))
    array([2., 3., 3., 0.], dtype=float32)
    """
    best = group_max(groups, values, floor=floor)[groups]
    leads = values >= best
    alone = leads & (np.bincount(groups, leads)[groups] == 1)
    second = group_max(groups, np.where(leads, floor, values), floor=floor)[groups]
    return np.where(alone, second, best)


def ranks(groups: Indices, values: Floats) -> Indices:
    """Each value's place in its group, from 0 for the highest.

    >>> ranks(np.array([0, 0, 0, 1]), np.array([3.0, 1.0, 2.0, 9.0]))
    array([0, 2, 1, 0])
    """
    order = np.lexsort((-values, groups))
    sizes = np.bincount(groups)
    places = np.empty(len(order), np.int64)
    places[order] = np.arange(len(order)) - (sizes.cumsum() - sizes)[groups[order]]
    return places


def best_of_groups(groups: Indices, values: Floats, count: int, width: int) -> Indices:
    """For each of `count` groups, the positions of its `width` highest values, padded with -1.

    >>> best_of_groups(np.array([0, 0, 0, 1]), np.array([3.0, 1.0, 2.0, 9.0]), 2, 2).tolist()
    [[0, 2], [3, -1]]
    """
    places = ranks(groups, values)
    kept = np.flatnonzero(places < width)
    best = np.full((count, width), -1)
    best[groups[kept], places[kept]] = kept
    return best


def find(keys: Indices, wanted: Indices) -> Indices:
    """Positions in the sorted `keys`, or -1."""
    if not len(keys):
        return np.full(wanted.shape, -1)
    places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[places] == wanted, places, -1)


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))


def sum_rows(vectors: Floats, lists: Sequence[Sequence[int]]) -> Floats:
    """For each list of positions, the sum of those vectors."""
    total = np.zeros((len(lists), vectors.shape[1]), np.float32)
    for start in range(0, len(lists), _LISTS_PER_BLOCK):
        block = lists[start : start + _LISTS_PER_BLOCK]
        for place in range(max(map(len, block))):
            rows = [i for i, listed in enumerate(block) if len(listed) > place]
            total[start:][rows] += vectors[[block[i][place] for i in rows]]
    return total


def cosines(a: Floats, b: Floats, rows: Indices, columns: Indices) -> Floats:
    """The dot product of `a[rows]` and `b[columns]`, pair by pair."""
    if len(a) * len(b) <= _PRODUCT_IS_FASTER * len(rows):
        return (a @ b.T)[rows, columns]
    found = np.empty(len(rows), np.float32)
    for start in range(0, len(rows), _PAIRS_PER_BLOCK):
        block = slice(start, start + _PAIRS_PER_BLOCK)
        found[block] = np.vecdot(a[rows[block]], b[columns[block]])
    return found
