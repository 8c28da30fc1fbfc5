"""A world is what several schemas may describe: entities, their attributes, and their links.

Each has several names, of which a fabricated schema picks one. The files in `worlds/` read:

    # loan|checkout @address
    due date|return by: date; state|status: open,closed; *line: count; > member: lent to

`#` starts an entity, `@` adds a usual group of attributes, `>` links to the entity of that first
name, in a role, and `*` marks a part of the primary key. After a colon stands a kind of value.
An entity, attribute or link may end in ` = ` and a description.
"""

from dataclasses import dataclass, field
from pathlib import Path

from ractgraph.matching.encoding.lexicon import Lexicon, synonyms
from ractgraph.model.schema import Column, Schema


@dataclass
class Attribute:
    names: list[str]
    kind: str  # as in `values.maker`
    key: bool = False
    original: Column | None = None  # where the world is read from a real schema
    description: str | None = None


@dataclass
class Link:
    target: str
    roles: list[str]
    key: bool = False
    description: str | None = None


@dataclass
class Entity:
    names: list[str]
    groups: list[str] = field(default_factory=list)
    attributes: list[Attribute] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    description: str | None = None


World = dict[str, Entity]


def written_worlds(folder: str = "worlds") -> dict[str, World]:
    """`worlds` are the scorer's, and `wordings` the encoder's: neither may know the other's."""
    root = Path(__file__).with_name(folder)
    return {
        file.relative_to(root).with_suffix("").as_posix(): parse(file.read_text("utf-8"))
        for file in sorted(root.rglob("*.txt"))
    }


def parse(text: str) -> World:
    world: World = {}
    for block in text.split("# ")[1:]:
        heading, *items = block.strip().replace("\n", ";").split(";")
        heading, description = _described(heading)
        names, *groups = heading.split(" @")
        entity = Entity(names.split("|"), groups, description=description)
        world[entity.names[0]] = entity
        for item, description in map(_described, filter(None, items)):
            subject, _, detail = (part.strip() for part in item.partition(":"))
            name, key = subject.lstrip(">* "), "*" in subject
            if subject.startswith(">"):
                roles = detail.split("|") if detail else []
                entity.links.append(Link(name, roles, key, description))
            else:
                entity.attributes.append(Attribute(name.split("|"), detail, key, None, description))
    return world


def _described(item: str) -> tuple[str, str | None]:
    item, _, description = item.partition(" = ")
    return item, description or None


def world_of(schema: Schema) -> World:
    """A real schema's tables as entities. Other names come from swapping a word for a synonym."""
    lexicon = Lexicon([schema])
    labels, positions = schema.table_labels(), schema.table_positions()
    world: World = {}
    for label, table in zip(labels, schema.tables, strict=True):
        entity = world[label] = Entity(
            _variants(lexicon.table(table)), description=table.description
        )
        targets = {
            key.columns[0]: labels[positions[key.ref_namespace, key.ref_table]]
            for key in table.foreign_keys
            if len(key.columns) == 1
        }
        for column, words in zip(table.columns, lexicon.columns(table), strict=True):
            key = column.name in table.primary_key
            if target := targets.get(column.name):
                plain = words[0] in target.lower() or len(words) < 2
                entity.links.append(Link(target, [] if plain else [" ".join(words[:-1])], key))
            elif [column.name] != table.primary_key:
                entity.attributes.append(Attribute(_variants(words), "", key, column))
    return world


def _variants(words: tuple[str, ...]) -> list[str]:
    swapped = [
        " ".join((*words[:i], other, *words[i + 1 :]))
        for i, word in enumerate(words)
        for group in synonyms().get(word, [])
        for other in group[:3]
        if other != word
    ]
    return [" ".join(words)] * max(1, len(swapped)) + swapped
