"""How many values two columns share, estimated from sketches that hold no value.

A value's level is the number of leading zero bits of an unkeyed hash, so level n and above holds
one value in 2**n, the same ones in every column. A sketch keeps the levels that fit. Each entry is
the level above 48 bits of a keyed hash, which lets two sketches be cut to the same rate.
"""

import logging
import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection
from functools import lru_cache
from hashlib import blake2s
from zlib import crc32

from ractgraph.model.schema import Profile, Schema

log = logging.getLogger(__name__)

SKETCH_SIZE = 128
HASH_BITS = 48


def make_sketch(values: Collection[str], key: bytes) -> tuple[list[int], float]:
    """The sorted sketch of distinct, normalised values, and its rate."""
    floor = 0
    if len(values) > SKETCH_SIZE:
        levels = {value: _level(value.encode(errors="replace")) for value in values}
        floor = sorted(levels.values())[-SKETCH_SIZE - 1] + 1
        values = [value for value, level in levels.items() if level >= floor]
    return sorted([_entry(value, key) for value in values]), 2.0**-floor


@lru_cache
def key_name(key: bytes) -> str:
    return blake2s(key, digest_size=4, person=b"name").hexdigest()


def keep_comparable_sketches(schemas: Collection[Schema]) -> None:
    """Sketches under another key would show no overlap, which is false. They become unknown."""
    profiles = {s.name: [c.profile for c in s.columns() if c.profile] for s in schemas}
    keys = {name: found[0].sketch_key for name, found in profiles.items() if found}
    for commonest, _ in Counter(keys.values()).most_common(1):
        for name in (name for name, key in keys.items() if key != commonest):
            log.warning(
                "%s was ingested under another sketch.key, so its overlap with the others' values "
                "is unknown. Ingest all the schemas from one RACTGRAPH_HOME.",
                name,
            )
            for profile in profiles[name]:
                profile.sketch = []


def containment(a: Profile, b: Profile) -> float | None:
    """The share of a's sampled values that are among b's. None where the sketches can't tell."""
    left, right = _at_same_rate(a, b)
    return len(left & right) / len(left) if left and b.sketch else None


def jaccard(a: Profile, b: Profile) -> float | None:
    """The share of either's sampled values that both have. None where the sketches can't tell."""
    left, right = _at_same_rate(a, b)
    return len(left & right) / len(left | right) if a.sketch and b.sketch else None


def _at_same_rate(a: Profile, b: Profile) -> tuple[set[int], set[int]]:
    lowest = round(-math.log2(min(a.sketch_rate, b.sketch_rate))) << HASH_BITS
    left, right = (set(p.sketch[bisect_left(p.sketch, lowest) :]) for p in (a, b))
    return left, right


def _level(value: bytes) -> int:
    # A CRC is quick but linear: the multiplications spread runs of numbers evenly.
    mixed = crc32(value) * 0x9E3779B1 & 0xFFFFFFFF
    mixed = (mixed ^ mixed >> 15) * 0x85EBCA77 & 0xFFFFFFFF
    return 32 - (mixed | 1).bit_length()


@lru_cache(maxsize=1 << 14)
def _entry(value: str, key: bytes) -> int:
    data = value.encode(errors="replace")
    digest = blake2s(data, digest_size=HASH_BITS // 8, key=key).digest()
    return _level(data) << HASH_BITS | int.from_bytes(digest)
