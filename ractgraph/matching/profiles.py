"""What the profiles of two columns' values say about them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ractgraph.matching.arrays import Floats, Indices, ranges
from ractgraph.model.schema import Column, Profile
from ractgraph.overlap import HASH_BITS

NUMBER_STATISTICS = ("minimum", "maximum", "mean", "deviation")
TEXT_STATISTICS = ("mean_length", "length_deviation", "spaces", "punctuation", "special", "digits")
STATISTICS = (*NUMBER_STATISTICS, *TEXT_STATISTICS, "distinct_share")

_LEVELS = 34  # of a sketch: see `ractgraph.overlap`
_PAIRS_PER_BLOCK = 50_000
_LARGEST = 1e30  # sums of these still fit in 32 bits


def statistics(columns: Sequence[Column]) -> Floats:
    """A row of `STATISTICS` per column, with NaN for what is unknown."""
    found = np.full((len(columns), len(STATISTICS)), np.nan)
    for row, column in zip(found, columns, strict=True):
        if profile := column.profile:
            row[:-1] = [getattr(profile, name) for name in STATISTICS[:-1]]
            row[-1] = profile.distinct / max(profile.count, 1)
    return found.clip(-_LARGEST, _LARGEST).astype(np.float32)


def scaled_difference(a: Floats, b: Floats, floor: float = 1e-9) -> Floats:
    """From 0 for equal numbers to 1 for numbers of different sign or order of magnitude."""
    return np.asarray(np.abs(a - b) / (np.abs(a) + np.abs(b) + np.float32(floor)))


@dataclass
class Sketches:
    """The sketches of many columns, end to end."""

    entries: Indices
    owners: Indices
    floors: Indices  # the lowest level that each column keeps
    sizes: Floats  # by column and level, the entries of that level or above


def sketches(profiles: Sequence[Profile | None]) -> Sketches:
    lists = [profile.sketch if profile else [] for profile in profiles]
    entries = np.fromiter(chain.from_iterable(lists), np.int64)
    owners = np.repeat(np.arange(len(lists)), [len(entries) for entries in lists])
    counts = np.bincount(owners * _LEVELS + (entries >> HASH_BITS), minlength=len(lists) * _LEVELS)
    sizes = counts.reshape(-1, _LEVELS)[:, ::-1].cumsum(1, dtype=np.float32)[:, ::-1]
    floors = -np.log2([profile.sketch_rate if profile else 1 for profile in profiles])
    return Sketches(entries, owners, floors.round().astype(np.int64), sizes)


def shared_values(
    a: Sketches, b: Sketches, rows: Indices, columns: Indices
) -> tuple[Floats, Floats, Floats]:
    """For each pair, at the rate of its coarser sketch: the values in both, in a and in b.

    Sketches of {x, y, z} and of {y, z, u, v} give 2, 3 and 4.
    """
    level = np.maximum(a.floors[rows], b.floors[columns])
    shared = np.zeros(len(rows), np.float32)
    common = np.intersect1d(a.entries, b.entries)
    if len(common):
        in_a, in_b = np.isin(a.entries, common), np.isin(b.entries, common)
        held = np.sort(a.owners[in_a] * len(common) + np.searchsorted(common, a.entries[in_a]))
        values = np.searchsorted(common, b.entries[in_b])
        starts = np.searchsorted(b.owners[in_b], np.arange(len(b.floors) + 1))
        hopeful = np.flatnonzero(np.isin(rows, a.owners[in_a]))
        for start in range(0, len(hopeful), _PAIRS_PER_BLOCK):
            block = hopeful[start : start + _PAIRS_PER_BLOCK]
            pair, entry = ranges(starts[columns[block]], starts[columns[block] + 1])
            wanted = rows[block][pair] * len(common) + values[entry]
            found = held[np.searchsorted(held, wanted).clip(max=len(held) - 1)] == wanted
            shared[block] = np.bincount(pair[found], minlength=len(block))
    return shared, a.sizes[rows, level], b.sizes[columns, level]
