"""All that the matcher knows of one schema before it looks at another."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from ractgraph.matching.arrays import Floats, Indices, unit
from ractgraph.matching.encoding.lexicon import Lexicon
from ractgraph.matching.graph.concepts import BEGINNINGS, ENDINGS, FORM_WORDS, PEOPLE, THINGS, poles
from ractgraph.matching.graph.contents import contents
from ractgraph.matching.graph.labels import with_labels
from ractgraph.matching.graph.layout import Layout, layout
from ractgraph.matching.graph.letters import letter_vectors
from ractgraph.matching.graph.texts import Embed, Phrases, Vocabulary
from ractgraph.matching.profiles import Sketches, sketches, statistics
from ractgraph.model.schema import Column, Schema
from ractgraph.model.words import Words, split_name

_DESCRIPTION_WORDS = 24
_TABLE_DESCRIPTION_WORDS = 48
_CHARACTERS_PER_WORD = 10
_DESCRIPTION_WEIGHT = 1.5  # beside 1 for a name
_VALUE_WORDS = 6
_WORDS_PER_SAMPLE = 3
_MOST_DIGITS = 4
_USUAL_SHARE, _USUAL_COUNT = 0.8, 3  # of tables: a word in more than both tells none apart
_CENTRE_SHRINKAGE = 8  # the mean of a few vectors says little, so this many zeros join them
_KEY_WORDS = ("id", "key", "number", "code", "reference")
_PATTERN_SLOTS = 3


@dataclass
class SchemaFeatures:
    layout: Layout
    word_vectors: Floats
    # By column.
    written: list[str]  # the letters and digits of the name, as it stands in the schema
    labels: list[str]  # the name or, if that is a code, what stands in for it
    words: list[Words]  # of that
    prose: list[Words]  # of the description
    phrases: Phrases  # of the name
    cores: Phrases  # of the name less its table's words
    names: Floats
    qualified: Floats  # of the table's and the column's name
    stems: Floats  # of the name less its table's words; for a key, of the table that it identifies
    bare: Floats  # of the name less its table's words, for a key too
    descriptions: Floats  # zero where there is none, as are `values`
    values: Floats
    name_letters: Floats
    description_letters: Floats
    subjects: Floats  # of the name less the words for its form: `birth` in `birth date`
    meanings: Floats  # of the name, the table's name and the description
    centred: Floats  # the same, less what all columns of the schema have in common
    contents: Floats  # how likely it is to hold each of CONTENTS
    personal: Floats  # above 0 for what is about people, below for things
    onset: Floats  # above 0 for beginnings, below for endings
    poles: Floats  # the side that it takes of each pair of opposites, such as start and end
    numbers: Indices  # the digit in `line2`, or -1
    statistics: Floats
    sketches: Sketches
    patterns: Indices  # the commonest shapes of the values
    pattern_shares: Floats
    # By table.
    table_phrases: Phrases
    table_names: Floats
    table_abouts: Floats  # of the name and the description
    table_contents: Floats  # of the columns
    table_documents: Floats  # of all three
    table_poles: Floats
    table_centred: Floats  # less what all tables of the schema have in common


class _Words(NamedTuple):
    """A schema's names and descriptions, as words."""

    tables: list[Words]
    columns: list[Words]
    table_of_columns: list[Words]
    descriptions: list[Words]
    labels: list[str]


class _Vectors(NamedTuple):
    """A schema's texts, encoded. Those of tables say so, and the rest are by column."""

    names: Floats
    qualified: Floats
    descriptions: Floats
    values: Floats
    table_names: Floats
    table_descriptions: Floats
    name_letters: Floats
    description_letters: Floats


def features_of(schemas: list[Schema], embed: Embed) -> list[SchemaFeatures]:
    """The schemas are read together: they share their abbreviations and one way of encoding."""
    labelled = list(map(with_labels, schemas))
    lexicon = Lexicon(labelled)
    words = [_words(schema, lexicon) for schema in labelled]
    vocabulary = Vocabulary(
        list(chain(*(own.tables for own in words), *(own.columns for own in words))), embed
    )

    texts = list(zip(*map(_texts, labelled, words), strict=True))
    by_kind = [_together(vocabulary.encoded, kind) for kind in texts]
    spelled = [*(own.columns for own in words), *(own.descriptions for own in words)]
    letters = _together(letter_vectors, spelled)
    by_kind += [letters[: len(schemas)], letters[len(schemas) :]]
    vectors = [_Vectors(*own) for own in zip(*by_kind, strict=True)]
    shape_ids: dict[str, int] = {}
    return [
        _features(*own, vocabulary, shape_ids) for own in zip(schemas, words, vectors, strict=True)
    ]


def _together(
    encode: Callable[[list[Words]], Floats], lists: Sequence[list[Words]]
) -> list[Floats]:
    vectors = encode(list(chain(*lists)))
    return np.split(vectors, np.cumsum([len(texts) for texts in lists[:-1]]))


def _words(schema: Schema, lexicon: Lexicon) -> _Words:
    tables = _telling([lexicon.table(table) for table in schema.tables])
    columns = [words for table in schema.tables for words in lexicon.columns(table)]
    hosts = [tables[t] for t in schema.table_of_columns()]
    descriptions = [prose(column.description) for column in schema.columns()]
    return _Words(tables, columns, hosts, descriptions, [c.name for c in schema.columns()])


def _texts(schema: Schema, words: _Words) -> tuple[list[Words], ...]:
    """In the order of `_Vectors`."""
    columns = schema.columns()
    return (
        words.columns,
        list(map(qualified, words.table_of_columns, words.columns)),
        [
            (*name, *text) if text else ()
            for name, text in zip(words.columns, words.descriptions, strict=True)
        ],
        list(map(_values, columns)),
        words.tables,
        [prose(table.description, _TABLE_DESCRIPTION_WORDS) for table in schema.tables],
    )


def _features(
    schema: Schema,
    words: _Words,
    vectors: _Vectors,
    vocabulary: Vocabulary,
    shape_ids: dict[str, int],
) -> SchemaFeatures:
    columns, own = schema.columns(), layout(schema, words.columns, words.tables)
    cores = list(map(_without, words.columns, words.table_of_columns))
    stems = [
        words.tables[table] if table >= 0 else _without(core, _KEY_WORDS)
        for core, table in zip(cores, own.identifies, strict=True)
    ]
    described = vectors.names + vectors.descriptions
    meanings = unit(vectors.names + vectors.qualified + _DESCRIPTION_WEIGHT * vectors.descriptions)
    table_names = unit(vectors.table_names + vocabulary.summed(words.tables))
    of_columns = unit(np.add.reduceat(described, own.starts[:-1]))
    abouts = _DESCRIPTION_WEIGHT * vectors.table_descriptions
    patterns, pattern_shares = _patterns(columns, shape_ids)
    return SchemaFeatures(
        layout=own,
        word_vectors=vocabulary.vectors,
        written=["".join(split_name(column.name)) for column in columns],
        labels=words.labels,
        words=words.columns,
        prose=words.descriptions,
        phrases=vocabulary.phrases(words.columns),
        cores=vocabulary.phrases(cores),
        names=vectors.names,
        qualified=vectors.qualified,
        stems=vocabulary.summed(stems),
        bare=vocabulary.summed(cores),
        descriptions=vectors.descriptions,
        values=vectors.values,
        name_letters=vectors.name_letters,
        description_letters=vectors.description_letters,
        subjects=vocabulary.summed(list(map(_subject, words.table_of_columns, words.columns))),
        meanings=meanings,
        centred=_centred(meanings),
        contents=contents(vectors.names, own, vocabulary),
        personal=meanings @ vocabulary.axis(PEOPLE, THINGS),
        onset=unit(described) @ vocabulary.axis(BEGINNINGS, ENDINGS),
        poles=poles(words.columns),
        numbers=np.array(list(map(_last_number, words.columns))),
        statistics=statistics(columns),
        sketches=sketches([column.profile for column in columns]),
        patterns=patterns,
        pattern_shares=pattern_shares,
        table_phrases=vocabulary.phrases(words.tables),
        table_names=table_names,
        table_abouts=unit(table_names + abouts),
        table_contents=of_columns,
        table_documents=unit(table_names + of_columns + vectors.table_descriptions),
        table_poles=poles(words.tables),
        table_centred=_centred(unit(table_names + of_columns + abouts)),
    )


def _last_number(name: Words) -> int:
    return int(name[-1][-_MOST_DIGITS:]) if name[-1].isdecimal() else -1


def _without(words: Words, unwanted: Words) -> Words:
    return tuple(word for word in words if word not in unwanted) or words


def _telling(tables: list[Words]) -> list[Words]:
    """Words that nearly all of a schema's tables have tell none of them apart."""
    counts = Counter(chain(*tables))
    usual = tuple(
        word
        for word, count in counts.items()
        if count > max(_USUAL_COUNT, _USUAL_SHARE * len(tables))
    )
    return [_without(words, usual) for words in tables]


def qualified(table: Words, name: Words) -> Words:
    """`order line` and `line number` give `order line number`."""
    return (*(word for word in table if word not in name), *name)


def _subject(table: Words, name: Words) -> Words:
    """`birth date` is about `birth`, and a bare `id` about its table."""
    return tuple(word for word in name if word not in FORM_WORDS) or table


def prose(description: str | None, most: int = _DESCRIPTION_WORDS) -> Words:
    return tuple(split_name((description or "")[: _CHARACTERS_PER_WORD * most])[:most])


def _centred(vectors: Floats) -> Floats:
    return unit(vectors - vectors.sum(0) / (len(vectors) + _CENTRE_SHRINKAGE))


def _values(column: Column) -> Words:
    if column.masked or not column.profile or column.profile.kind != "text":
        return ()
    words = (word for sample in column.samples for word in prose(sample, _WORDS_PER_SAMPLE))
    return tuple(dict.fromkeys(word for word in words if word.isalpha()))[:_VALUE_WORDS]


def _patterns(columns: list[Column], shapes: dict[str, int]) -> tuple[Indices, Floats]:
    ids = np.zeros((len(columns), _PATTERN_SLOTS), np.int64)
    shares = np.zeros(ids.shape, np.float32)
    for row, column in enumerate(columns):
        found = column.profile.patterns.items() if column.profile else ()
        for slot, (shape, share) in zip(range(_PATTERN_SLOTS), found, strict=False):
            ids[row, slot], shares[row, slot] = shapes.setdefault(shape, len(shapes)), share
    return ids, shares
