"""Hybrid embeddings of columns (Mei, 2023), and the features that compare two of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np

from ractgraph.matching import profiles, similarity
from ractgraph.matching.arrays import Floats, Indices, cosines, unit
from ractgraph.model.schema import Column, Schema, ValueKind
from ractgraph.model.words import split_name

Embed = Callable[[Sequence[str]], Floats]

KINDS: tuple[ValueKind, ...] = get_args(ValueKind)
_NUMBERS = profiles.NUMBER_STATISTICS
_CHARACTERS = ("spaces", "punctuation", "special", "digits")
_STATISTICS = (*profiles.STATISTICS, *KINDS)
_EMBEDDED_SAMPLES = 10

# Each feature and the kind of evidence that it counts towards. Similarities rise with likeness,
# and differences fall.
SIMILARITIES = {
    "name_cosine": "name",
    "bleu": "spelling",
    "levenshtein": "spelling",
    "common_substring": "spelling",
    "instance_cosine": "shape",
    "semantic_cosine": "meaning",
    "sketch_cosine": "overlap",
    "sketch_shared": "overlap",
}
DIFFERENCES = {
    name: "numbers" if name in _NUMBERS else "type" if name in KINDS else "shape"
    for name in _STATISTICS
}
FEATURES = SIMILARITIES | DIFFERENCES


@dataclass
class Embeddings:
    """A row per column of a schema. What does not apply to its values is NaN or a zero vector."""

    names: list[str]
    name_vectors: Floats
    statistics: Floats
    value_vectors: Floats
    sketches: profiles.Sketches


def words(name: str) -> str:
    return " ".join(split_name(name)) or name


def embed_schema(schema: Schema, embed: Embed, tags: Sequence[str] | None = None) -> Embeddings:
    """`tags` has a text for each column, which is encoded along with its name."""
    columns = schema.columns()
    spelled = [words(column.name) for column in columns]
    tagged = [f"{n} {t}".strip() for n, t in zip(spelled, tags, strict=True)] if tags else spelled
    name_vectors = embed(tagged)
    samples = [_texts(column) for column in columns]
    value_vectors = np.zeros_like(name_vectors)
    if texts := [text for held in samples for text in held]:
        owners = np.repeat(np.arange(len(columns)), [len(held) for held in samples])
        np.add.at(value_vectors, owners, embed(texts))
    return Embeddings(
        [name.replace(" ", "") for name in spelled],
        name_vectors,
        _statistics(columns),
        unit(value_vectors),
        profiles.sketches([column.profile for column in columns]),
    )


def _texts(column: Column) -> list[str]:
    """A masked column's samples are only shapes, which mean nothing to an encoder."""
    if column.masked or not column.profile or column.profile.kind not in ("text", "url"):
        return []
    step = -(-len(column.samples) // _EMBEDDED_SAMPLES)
    return column.samples[:: step or 1]


def _statistics(columns: Sequence[Column]) -> Floats:
    kinds = np.array([column.profile.kind if column.profile else "" for column in columns])
    found = np.hstack([profiles.statistics(columns), kinds[:, None] == KINDS], dtype=np.float32)
    found[np.ix_(np.isin(kinds, ("integer", "decimal")), np.isin(_STATISTICS, _CHARACTERS))] = (
        np.nan
    )
    found[kinds == ""] = np.nan
    return found


def compare(a: Embeddings, b: Embeddings, rows: Indices, columns: Indices) -> Floats:
    """A row of `FEATURES` for each pair. It is the same whichever schema comes first."""
    # The string measures are the slow ones, and names repeat from table to table.
    distinct: dict[tuple[str, str], int] = {}
    spellings = (
        (x, y) if x < y else (y, x)
        for x, y in zip(
            np.array(a.names, object)[rows], np.array(b.names, object)[columns], strict=True
        )
    )
    places = [distinct.setdefault(pair, len(distinct)) for pair in spellings]
    left, right = zip(*distinct, strict=True)
    shared, in_a, in_b = profiles.shared_values(a.sketches, b.sketches, rows, columns)
    comparable = in_a * in_b > 0
    similarities = [
        cosines(a.name_vectors, b.name_vectors, rows, columns),
        similarity.bleu(left, right)[places],
        similarity.levenshtein(left, right)[places],
        similarity.common_substring(left, right)[places],
        _known_cosines(instance_vectors(a), instance_vectors(b), rows, columns),
        _known_cosines(a.value_vectors, b.value_vectors, rows, columns),
        np.where(comparable, shared / np.sqrt(np.maximum(in_a * in_b, 1)), np.nan),
        np.where(comparable, shared, np.nan),
    ]
    differences = profiles.scaled_difference(a.statistics[rows], b.statistics[columns])
    return np.column_stack([*similarities, differences]).astype(np.float32)


def instance_vectors(columns: Embeddings) -> Floats:
    """On a logarithmic scale, or the largest number would be all that the cosine saw."""
    known = np.nan_to_num(columns.statistics)
    return unit(np.hstack([np.sign(known) * np.log1p(np.abs(known)), columns.value_vectors]))


def _known_cosines(a: Floats, b: Floats, rows: Indices, columns: Indices) -> Floats:
    known = np.abs(a).sum(axis=1)[rows] * np.abs(b).sum(axis=1)[columns] > 0
    return np.where(known, cosines(a, b, rows, columns), np.float32(np.nan))
