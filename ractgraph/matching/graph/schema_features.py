"""All that the matcher knows of one schema before it looks at another."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ractgraph.matching.encoding.lexicon import Lexicon, Words, tokens
from ractgraph.matching.graph.concepts import BEGINNINGS, ENDINGS, FORM_WORDS, PEOPLE, THINGS, poles
from ractgraph.matching.graph.layout import Layout, layout
from ractgraph.matching.graph.texts import Embed, Phrases, Vocabulary
from ractgraph.matching.problem import Floats, Indices
from ractgraph.matching.profiles import Sketches, sketches, statistics
from ractgraph.matching.sparse import unit
from ractgraph.model.schema import Column, Schema

_DESCRIPTION_WORDS = 24
_VALUE_WORDS = 6
_KEY_WORDS = ("id", "key", "number", "code", "reference")
_PATTERN_SLOTS = 3


@dataclass
class Side:
    layout: Layout
    word_vectors: Floats
    # By column.
    spelled: list[str]
    phrases: Phrases  # of the name
    cores: Phrases  # of the name less its table's words
    names: Floats
    qualified: Floats  # of the table's and the column's name
    stems: Floats  # of the name less its table's words; for a key, of the table that it identifies
    descriptions: Floats  # zero where there is none, as are `values`
    values: Floats
    subjects: Floats  # of the name less the words for its form: `birth` in `birth date`
    meanings: Floats  # of the name, the table's name and the description
    centred: Floats  # the same, less what all columns of the schema have in common
    personal: Floats  # above 0 for what is about people, below for things
    onset: Floats  # above 0 for beginnings, below for endings
    poles: Floats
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


def read_sides(schemas: list[Schema], embed: Embed) -> list[Side]:
    lexicon = Lexicon(schemas)
    table_words = [_telling([lexicon.table(t) for t in schema.tables]) for schema in schemas]
    names = [[words for t in schema.tables for words in lexicon.columns(t)] for schema in schemas]
    vocabulary = Vocabulary(list(chain(*table_words, *names)), embed)
    layouts = list(map(layout, schemas, names, table_words))
    hosts = [[words[t] for t in own.hosts] for words, own in zip(table_words, layouts, strict=True)]

    def encoded(texts: list[list[Words]]) -> list[Floats]:
        """All schemas at once, so that one way of encoding holds for all."""
        vectors = vocabulary.encoded(list(chain(*texts)))
        return np.split(vectors, np.cumsum([len(part) for part in texts[:-1]]))

    plain, table_names = encoded(names), encoded(table_words)
    qualified = encoded([list(map(_qualified, *pair)) for pair in zip(hosts, names, strict=True)])
    descriptions = encoded(
        [list(map(_described, words, s.columns())) for words, s in zip(names, schemas, strict=True)]
    )
    abouts = encoded(
        [[_prose(table.description, 2 * _DESCRIPTION_WORDS) for table in s.tables] for s in schemas]
    )
    values = encoded([[_values(column) for column in s.columns()] for s in schemas])
    personal = vocabulary.axis(PEOPLE, THINGS)
    onset = vocabulary.axis(BEGINNINGS, ENDINGS)
    shapes: dict[str, int] = {}
    sides = []
    for n, (schema, own) in enumerate(zip(schemas, layouts, strict=True)):
        columns = schema.columns()
        cores = list(map(_without, names[n], hosts[n]))
        stems = [
            table_words[n][entity] if entity >= 0 else _without(core, _KEY_WORDS)
            for core, entity in zip(cores, own.entities, strict=True)
        ]
        tables = unit(table_names[n] + vocabulary.summed(table_words[n]))
        contents = unit(np.add.reduceat(plain[n] + descriptions[n], own.starts[:-1]))
        patterns, pattern_shares = _patterns(columns, shapes)
        meanings = unit(plain[n] + qualified[n] + 1.5 * descriptions[n])
        sides.append(
            Side(
                layout=own,
                word_vectors=vocabulary.vectors,
                spelled=[" ".join(words) for words in names[n]],
                phrases=vocabulary.phrases(names[n]),
                cores=vocabulary.phrases(cores),
                names=plain[n],
                qualified=qualified[n],
                stems=vocabulary.summed(stems),
                descriptions=descriptions[n],
                values=values[n],
                subjects=vocabulary.summed(list(map(_subject, hosts[n], names[n]))),
                meanings=meanings,
                centred=_centred(meanings),
                table_centred=_centred(unit(tables + contents + 1.5 * abouts[n])),
                personal=meanings @ personal,
                onset=unit(plain[n] + descriptions[n]) @ onset,
                poles=poles(names[n]),
                numbers=np.array([int(w[-1][-4:]) if w[-1].isdecimal() else -1 for w in names[n]]),
                statistics=statistics(columns),
                sketches=sketches([column.profile for column in columns]),
                patterns=patterns,
                pattern_shares=pattern_shares,
                table_phrases=vocabulary.phrases(table_words[n]),
                table_names=tables,
                table_abouts=unit(tables + 1.5 * abouts[n]),
                table_contents=contents,
                table_documents=unit(tables + contents + abouts[n]),
                table_poles=poles(table_words[n]),
            )
        )
    return sides


def _without(words: Words, unwanted: Words) -> Words:
    return tuple(word for word in words if word not in unwanted) or words


def _telling(tables: list[Words]) -> list[Words]:
    """Words that nearly all of a schema's tables have tell none of them apart."""
    counts = Counter(chain(*tables))
    usual = tuple(word for word, count in counts.items() if count > max(3, 0.8 * len(tables)))
    return [_without(words, usual) for words in tables]


def _qualified(table: Words, name: Words) -> Words:
    return (*(word for word in table if word not in name), *name)


def _subject(table: Words, name: Words) -> Words:
    return tuple(word for word in name if word not in FORM_WORDS) or table


def _prose(description: str | None, most: int = _DESCRIPTION_WORDS) -> Words:
    return tuple(tokens((description or "")[: 10 * most])[:most])


def _centred(vectors: Floats) -> Floats:
    # The mean of a few says little, so it is shrunk.
    return unit(vectors - vectors.sum(0) / (len(vectors) + 8))


def _described(name: Words, column: Column) -> Words:
    return (*name, *_prose(column.description)) if column.description else ()


def _values(column: Column) -> Words:
    if column.masked or not column.profile or column.profile.kind != "text":
        return ()
    words = (word for sample in column.samples for word in tokens(sample[:30])[:3])
    return tuple(dict.fromkeys(word for word in words if word.isalpha()))[:_VALUE_WORDS]


def _patterns(columns: list[Column], shapes: dict[str, int]) -> tuple[Indices, Floats]:
    ids = np.zeros((len(columns), _PATTERN_SLOTS), np.int64)
    shares = np.zeros(ids.shape, np.float32)
    for row, column in enumerate(columns):
        found = column.profile.patterns.items() if column.profile else ()
        for slot, (shape, share) in zip(range(_PATTERN_SLOTS), found, strict=False):
            ids[row, slot], shares[row, slot] = shapes.setdefault(shape, len(shapes)), share
    return ids, shares
