"""Evidence that two columns, or two tables, give by themselves.

A feature is named after its kind of evidence. All are symmetric, and NaN means unknown.
"""

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import JaroWinkler

from ractgraph.matching.arrays import (
    Flags,
    Floats,
    Indices,
    cosines,
    group_max,
    group_sum,
    ranges,
    unit,
)
from ractgraph.matching.graph.concepts import CONCEPTS, FAMILIES, IS_PARTICULAR
from ractgraph.matching.graph.contents import CONTENTS
from ractgraph.matching.graph.layout import Layout
from ractgraph.matching.graph.schema_features import SchemaFeatures
from ractgraph.matching.graph.texts import Phrases
from ractgraph.matching.profiles import STATISTICS, scaled_difference, shared_values
from ractgraph.matching.similarity import levenshtein, similarities

Features = dict[str, Floats]
_Raw = dict[str, np.ndarray]

_PAIRS_PER_BLOCK = 100_000
# The cosines of schemas about different things, and about the same: of all their tables, and of
# each column with its nearest one.
_TOPIC_RANGE, _NEAR_RANGE = (0.45, 0.7), (0.52, 0.7)
# These stretch small products of vectors to the range -1 to 1.
_ONSET_SCALE = 10
_PERSONAL_SCALE = 5
_UNSEEN_VALUES = 2  # added to a count of values, so that one shared value is no full overlap
_MOST_LOG_REPEATS = 6
_LENGTH_NOISE = 1  # characters
_SHARE_NOISE = 0.05
# A description counts as much as a name: these take the closest of the two.
_BEST_WORDING = {
    "name.best_cosine": ("name.cosine", "description.cosine", "description.to_name"),
    "name.best_letters": ("name.letters", "name.written", "description.letters"),
}
_NO_VOWELS = str.maketrans("", "", "aeiouy ")


def both_ways(name: str, a: Floats, b: Floats) -> Features:
    """A measure taken from either side, as two features that don't depend on which comes first."""
    return {f"{name}_least": np.minimum(a, b), f"{name}_most": np.maximum(a, b)}


def known(values: np.ndarray, where: Flags) -> Floats:
    return np.where(where, values, np.nan).astype(np.float32)


def _present(vectors: Floats) -> Flags:
    return np.asarray(vectors.any(1))


def _word_cover(
    vectors: Floats, a: Phrases, b: Phrases, rows: Indices, columns: Indices
) -> tuple[Floats, Floats]:
    """How well each phrase's words find a like word in the other phrase.

    Of `price` and `unit price`, the first is covered fully and the second by about half.
    """
    covers = np.zeros((2, len(rows)), np.float32)
    for start in range(0, len(rows), _PAIRS_PER_BLOCK):
        block = slice(start, start + _PAIRS_PER_BLOCK)
        i, j = rows[block], columns[block]
        a_pair, a_slot = ranges(a.starts[i], a.starts[i + 1])
        b_pair, b_slot = ranges(b.starts[j], b.starts[j + 1])
        b_starts = np.searchsorted(b_pair, np.arange(len(j) + 1))
        x, y = ranges(b_starts[a_pair], b_starts[a_pair + 1])
        codes = a.words[a_slot][x] * len(vectors) + b.words[b_slot][y]
        distinct, inverse = np.unique(codes, return_inverse=True)
        alike = cosines(vectors, vectors, *np.divmod(distinct, len(vectors)))[inverse]
        ends = (a_pair, x, a.weights[a_slot]), (b_pair, y, b.weights[b_slot])
        for cover, (pair, word, weights) in zip(covers, ends, strict=True):
            cover[block] = group_sum(pair, weights * group_max(word, alike)) / group_sum(
                pair, weights
            )
    return covers[0], covers[1]


def _heads(phrases: Phrases) -> Indices:
    """The last word of each, which says what kind of thing it names: `order line` is a line."""
    return phrases.words[phrases.starts[1:] - 1]


def _opposed(a: Floats, b: Floats, rows: Indices, columns: Indices) -> tuple[Floats, Floats]:
    """Whether two names take the same side of a pair of opposites, and whether they don't clash.

    `start_date` gives 1 and 0 with `valid_from`, and 0 and -1 with `end_date`.
    """
    product = a[rows] * b[columns]
    return product.max(1).clip(min=0), product.min(1).clip(max=0)


def holds_part(whole: Layout, part: Layout, wholes: Indices, parts: Indices) -> Flags:
    """As `full_name` may hold `first_name`."""
    return np.asarray(whole.absent_parts[wholes] >> part.concepts[parts] & 1 > 0)


def _names(a: SchemaFeatures, b: SchemaFeatures, i: Indices, j: Indices) -> _Raw:
    vectors = a.word_vectors
    left, right = (np.array([" ".join(words) for words in s.words], object) for s in (a, b))
    written = np.array(a.written, object)[i], np.array(b.written, object)[j]
    bare = [
        np.array([n[:1] + n[1:].translate(_NO_VOWELS) for n in s], object) for s in (left, right)
    ]
    x, y = a.layout.concepts[i], b.layout.concepts[j]
    part = holds_part(a.layout, b.layout, i, j) | holds_part(b.layout, a.layout, j, i)
    dated = (x == CONCEPTS.index("moment")) | (y == CONCEPTS.index("moment"))
    named = (x == CONCEPTS.index("name")) | (y == CONCEPTS.index("name"))
    agree, clash = _opposed(a.poles, b.poles, i, j)
    numbers = a.numbers[i], b.numbers[j]
    subject = cosines(a.subjects, b.subjects, i, j)
    personal = np.minimum(a.personal[i], b.personal[j])
    return {
        "name.subject": subject,
        "name.onset": (a.onset[i] * b.onset[j] * _ONSET_SCALE).clip(-1, 1) * dated,
        "name.personal": (personal * _PERSONAL_SCALE).clip(-1, 1) * (part & named),
        "name.cosine": cosines(a.names, b.names, i, j),
        "name.qualified": cosines(a.qualified, b.qualified, i, j),
        "name.stem": cosines(a.stems, b.stems, i, j),
        "name.bare": cosines(a.bare, b.bare, i, j),
        "name.head": cosines(vectors, vectors, _heads(a.phrases)[i], _heads(b.phrases)[j]),
        **both_ways("name.words", *_word_cover(vectors, a.phrases, b.phrases, i, j)),
        **both_ways("name.core", *_word_cover(vectors, a.cores, b.cores, i, j)),
        "name.levenshtein": levenshtein(left[i], right[j]),
        "name.letters": cosines(a.name_letters, b.name_letters, i, j),
        "name.written": levenshtein(*written) ** 2,
        "name.word_set": similarities(left[i], right[j], fuzz.token_set_ratio) / 100,
        "name.consonants": similarities(bare[0][i], bare[1][j], JaroWinkler.similarity),
        "name.same_concept": (x == y) & (x > 0),
        "name.concepts_fit": (x == y) | (x == 0) | (y == 0) | part,
        "name.same_particular": (x == y) & IS_PARTICULAR[x] & ~dated,
        "name.particulars_fit": (x == y) | part | ~(IS_PARTICULAR[x] & IS_PARTICULAR[y]),
        "name.part_of_address": part & ~dated & ~named,
        "name.part_of_name": part & named,
        "name.part_of_date": (part & dated) * subject,
        "name.same_pole": agree,
        "name.poles_fit": clash,
        "name.numbers_fit": np.maximum(numbers[0], 1) == np.maximum(numbers[1], 1),
    }


def _descriptions(a: SchemaFeatures, b: SchemaFeatures, i: Indices, j: Indices) -> Features:
    x, y = _present(a.descriptions)[i], _present(b.descriptions)[j]
    forward = known(cosines(a.descriptions, b.qualified, i, j), x)
    backward = known(cosines(a.qualified, b.descriptions, i, j), y)
    letters = np.fmax.reduce(
        [
            known(cosines(a.description_letters, b.name_letters, i, j), x),
            known(cosines(a.name_letters, b.description_letters, i, j), y),
            known(cosines(a.description_letters, b.description_letters, i, j), x & y),
        ]
    )
    return {
        "description.letters": letters,
        "description.cosine": known(cosines(a.descriptions, b.descriptions, i, j), x & y),
        "description.to_name": np.fmax(forward, backward),
        "name.meaning": cosines(a.meanings, b.meanings, i, j),
        "name.centred": cosines(a.centred, b.centred, i, j),
        **both_ways(
            "tables.mention",
            cosines(a.meanings, b.table_abouts, i, b.layout.table_of[j]),
            cosines(b.meanings, a.table_abouts, j, a.layout.table_of[i]),
        ),
    }


def _contents(a: SchemaFeatures, b: SchemaFeatures, i: Indices, j: Indices) -> Features:
    x, y = a.layout.families[i], b.layout.families[j]
    typed = (x > 0) & (y > 0)
    numeric = np.isin(
        np.arange(len(FAMILIES)), [FAMILIES.index(f) for f in ("real", "integer", "number")]
    )
    time = FAMILIES.index("time")
    sampled = (a.pattern_shares[i, 0] > 0) & (b.pattern_shares[j, 0] > 0)
    shared, left, right = shared_values(a.sketches, b.sketches, i, j)
    sketched = (a.sketches.sizes[i, 0] > 0) & (b.sketches.sizes[j, 0] > 0)
    counted = ~np.isnan(a.statistics[i, 0] + b.statistics[j, 0])
    shapes = sum(
        (a.patterns[i, p] == b.patterns[j, q])
        * np.minimum(a.pattern_shares[i, p], b.pattern_shares[j, q])
        for p in range(a.patterns.shape[1])
        for q in range(a.patterns.shape[1])
    )

    def close(*names: str, floor: float = 1e-9) -> Floats:
        slots = [STATISTICS.index(name) for name in names]
        apart = scaled_difference(a.statistics[:, slots][i], b.statistics[:, slots][j], floor)
        return np.asarray(1 - apart.mean(1))

    worded = _present(a.values)[i] & _present(b.values)[j]
    people = CONTENTS.index("references to people")
    return {
        "values.same_contents": cosines(a.contents, b.contents, i, j),
        "values.both_people": a.contents[i, people] * b.contents[j, people],
        "values.same_type": known(x == y, typed),
        "values.numbers_fit": known(numeric[x] == numeric[y], typed),
        "values.times_fit": known((x == time) == (y == time), typed),
        "values.overlap": known(
            shared / (np.minimum(left, right) + _UNSEEN_VALUES), sketched & ~counted
        ),
        "values.number_overlap": known(
            shared / (left + right - shared + _UNSEEN_VALUES), sketched & counted
        ),
        "values.shapes": known(np.asarray(shapes), sampled),
        "values.magnitude": close("minimum", "maximum", "mean", "deviation"),
        "values.length": close("mean_length", "length_deviation", floor=_LENGTH_NOISE),
        "values.characters": close(
            "spaces", "punctuation", "special", "digits", floor=_SHARE_NOISE
        ),
        "values.variety": close("distinct_share"),
        "values.cosine": known(cosines(a.values, b.values, i, j), worded),
    }


def _keys(a: Layout, b: Layout, i: Indices, j: Indices) -> _Raw:
    x, y = a.identifies[i] >= 0, b.identifies[j] >= 0
    keyed = bool((a.identifies >= 0).any() and (b.identifies >= 0).any())
    lines = (a.in_primary[i] & ~x) & (b.in_primary[j] & ~y)
    return {
        "keys.roles_fit": known(x == y, np.full(len(i), keyed)),
        "keys.both_primary": a.primary[i] & b.primary[j],
        "keys.both_foreign": a.foreign[i] & b.foreign[j],
        "keys.primary_and_foreign": x & y & (a.foreign[i] != b.foreign[j]),
        "keys.both_ordinals": lines,
    }


def column_features(a: SchemaFeatures, b: SchemaFeatures, i: Indices, j: Indices) -> Features:
    found = _names(a, b, i, j) | _descriptions(a, b, i, j) | _contents(a, b, i, j)
    found |= _keys(a.layout, b.layout, i, j)
    for name, ways in _BEST_WORDING.items():
        found[name] = np.fmax.reduce([found[way] for way in ways])
    repeats = [np.log(np.bincount(s.layout.name_ids))[s.layout.name_ids] for s in (a, b)]
    found["name.rarity"] = -(repeats[0][i] + repeats[1][j]).clip(max=_MOST_LOG_REPEATS)
    return {name: values.astype(np.float32, copy=False) for name, values in found.items()}


def topic(a: SchemaFeatures, b: SchemaFeatures, i: Indices, j: Indices, alike: Floats) -> float:
    """From 0 for schemas about different things to 1 for schemas about the same.

    Either their tables read alike on the whole, or one's columns nearly all have a close one.
    """
    by_tables = unit(a.table_documents.mean(0)) @ unit(b.table_documents.mean(0))
    by_columns = max(group_max(end, alike).mean() for end in (i, j))
    return float(
        max(np.interp(by_tables, _TOPIC_RANGE, (0, 1)), np.interp(by_columns, _NEAR_RANGE, (0, 1)))
    )


def table_features(a: SchemaFeatures, b: SchemaFeatures, s: Indices, t: Indices) -> Features:
    agree, clash = _opposed(a.table_poles, b.table_poles, s, t)
    widths = a.layout.widths[s], b.layout.widths[t]
    heads = _heads(a.table_phrases), _heads(b.table_phrases)
    covers = _word_cover(a.word_vectors, a.table_phrases, b.table_phrases, s, t)
    return {
        "tables.name": cosines(a.table_names, b.table_names, s, t),
        "tables.head": cosines(a.word_vectors, a.word_vectors, heads[0][s], heads[1][t]),
        "tables.document": cosines(a.table_documents, b.table_documents, s, t),
        "tables.centred": cosines(a.table_centred, b.table_centred, s, t),
        "tables.about": cosines(a.table_abouts, b.table_abouts, s, t),
        "tables.contents": cosines(a.table_contents, b.table_contents, s, t),
        **both_ways("tables.words", *covers),
        "tables.same_pole": agree,
        "tables.poles_fit": clash,
        "tables.widths": (np.minimum(*widths) / np.maximum(*widths)).astype(np.float32),
    }
