"""Schemas fabricated from worlds, with the matches between them."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import combinations
from random import Random

from ractgraph.matching.problem import SchemaPair
from ractgraph.model.schema import Column, ForeignKey, Schema, Table
from ractgraph.sources import Draft, ReadOptions, describe
from ractgraph.sources.keys import infer_keys
from scripts.training.design import Designer, Field, Plan
from scripts.training.style import Style
from scripts.training.values import maker
from scripts.training.world import World

Pairs = set[tuple[int, int]]

_SKETCH_KEY = b"fabricated"
_MOST_ENTITIES = 11


@dataclass
class Labelled:
    """Schemas and, for pairs of them in the order of their names, the positions that match."""

    schemas: dict[str, Schema]
    columns: dict[SchemaPair, Pairs]
    tables: dict[SchemaPair, Pairs] = field(default_factory=dict)  # where they are known
    unsure: dict[SchemaPair, Pairs] = field(default_factory=dict)  # column pairs not to learn from
    real: bool = False  # a scenario, labelled by people
    target: str | None = None  # where the labels go from one source to one target


def fabricate(world: World, stranger: World, seed: int) -> Labelled:
    """Two to four designs of one world. One of them may describe the stranger instead."""
    random = Random(seed)
    flat = random.random() < 0.15
    same_rows = random.random() < (0.7 if flat else 0.2)
    renamed = random.random() < 0.15  # as a staging layer is: nearly every column has its match
    core = _connected(world, random, 3 if flat else _MOST_ENTITIES)
    designs = {}
    for name in "abcd"[: 2 if flat else random.choice([2, 2, 3, 3, 4])]:
        style = Style(random)
        style.writes_prose = name == "a"
        if flat:
            style.nested, style.rows = (
                False,
                random.choice([0, 60, 60, 60]) if not same_rows else 60,
            )
        keep = 1 if renamed else random.uniform(0.45, 0.95)
        share = 1 if flat or renamed else random.uniform(0.5, 1)
        entities = [label for label in core if random.random() < share] or core
        related = name == "a" or flat or random.random() < 0.92
        is_file = name == "b" and related and random.random() < 0.2
        plans = []
        if related:
            merge = 1 if flat or is_file else random.choice([0, 0, 0.1, 0.3])
            extras = [a for entity in stranger.values() for a in entity.attributes if not a.key]
            own_extras = [] if renamed else extras["abcd".index(name) :: 4]
            plans = Designer(world, style, keep, own_extras).design(entities, merge)
        if flat or is_file:
            plans = [_export(plans, random)]
        elif not related or random.random() < 0.25:
            others = _connected(stranger, random, random.randint(2, 5) if related else 9)
            plans += _apart(Designer(stranger, style, keep).design(others, 0.1), name)
        designs[name] = plans, style
    return label(designs, str(seed) if same_rows else None)


def label(
    designs: dict[str, tuple[list[Plan], Style]],
    rows_seed: str | None,
    options: ReadOptions | None = None,
) -> Labelled:
    """With a `rows_seed`, all schemas draw their values from the same rows."""
    built = {name: _build(name, *design, rows_seed, options) for name, design in designs.items()}
    labelled = Labelled({name: schema for name, (schema, _, _) in built.items()}, {})
    for a, b in combinations(sorted(built), 2):
        labelled.columns[a, b] = _sharing(built[a][1], built[b][1])
        labelled.tables[a, b] = _sharing(built[a][2], built[b][2])
    return labelled


def _export(plans: list[Plan], random: Random) -> Plan:
    """The widest table as a file of its own, whose name may say nothing."""
    plan = max(plans, key=lambda plan: len(plan.fields))
    plan.name = random.choice([plan.name, plan.name, "data", "export", "sheet", "list"])
    return plan


def _sharing(a: list[frozenset[str]], b: list[frozenset[str]]) -> Pairs:
    holders = defaultdict(list)
    for j, facts in enumerate(b):
        for fact in facts:
            holders[fact].append(j)
    return {(i, j) for i, facts in enumerate(a) for fact in facts for j in holders[fact]}


def _connected(world: World, random: Random, most: int) -> list[str]:
    links = [(label, link.target) for label, entity in world.items() for link in entity.links]
    chosen = [random.choice(links)[0] if links else random.choice(list(world))]
    while len(chosen) < min(most, len(world)):
        near = [b if a in chosen else a for a, b in links if (a in chosen) != (b in chosen)]
        chosen.append(random.choice(near or [label for label in world if label not in chosen]))
    return chosen


def _apart(plans: list[Plan], mark: str) -> list[Plan]:
    for plan in plans:
        plan.entity = f"{mark}:{plan.entity}"
        for item in plan.fields:
            item.facts = frozenset(f"{mark}:{fact}" for fact in item.facts)
    return plans


def _distinct(names: list[str]) -> list[str]:
    seen: dict[str, int] = defaultdict(int)
    numbered = []
    for name in names:
        seen[name.lower()] += 1
        numbered.append(name if seen[name.lower()] == 1 else f"{name}__{seen[name.lower()]}")
    return numbered


def _nest(plans: list[Plan], style: Style) -> list[str]:
    """As in a document: a path says where a table belongs, in place of a key."""
    parents: dict[Plan, Plan] = {}
    for plan in plans:
        for item in plan.fields:
            if item.target in plans and item.target is not plan:
                owned = item.key or not item.facts
                child, parent = (plan, item.target) if owned else (item.target, plan)
                if child not in parents and child not in _ancestry(parent, parents):
                    parents[child] = parent
                    plan.fields = [f for f in plan.fields if f is not item] or plan.fields
    root = style.random.choice(["Document", "Export", "Message", "Data"])
    return [
        "/".join([root, *(style.spell(p.name) for p in _ancestry(plan, parents))]) for plan in plans
    ]


def _ancestry(plan: Plan, parents: dict[Plan, Plan]) -> list[Plan]:
    return [*_ancestry(parents[plan], parents), plan] if plan in parents else [plan]


def _build(
    name: str, plans: list[Plan], style: Style, rows_seed: str | None, options: ReadOptions | None
) -> tuple[Schema, list[frozenset[str]], list[frozenset[str]]]:
    """The schema, the facts in each column, and the entity of each table."""
    plain = [style.spell(plan.name) + "s" * style.plural for plan in plans]
    table_names = _distinct(_nest(plans, style) if style.nested else plain)
    column_names = {}
    for plan in plans:
        initials = "".join(word[0] for word in plan.name.split()) + "_" if style.initials else ""
        column_names[plan] = _distinct([initials + style.spell(f.name) for f in plan.fields])
    positions = {plan: i for i, plan in enumerate(plans)}
    tables = []
    for plan, table_name in zip(plans, table_names, strict=True):
        named = list(zip(plan.fields, column_names[plan], strict=True))
        table = Table(name=table_name, columns=[_column(f, n, style) for f, n in named])
        if style.chance(style.describes):
            table.description = (
                plan.description or f"One row for each {plan.entity.split(':')[-1]}."
            )
        if style.declares_keys:
            table.primary_key = [n for f, n in named if f.key]
            table.foreign_keys = [
                ForeignKey(
                    columns=[n],
                    ref_table=table_names[positions[f.target]],
                    ref_columns=[column_names[f.target][f.target.fields.index(key)]],
                )
                for f, n in named
                if f.target in positions and (key := f.target.identifier())
            ]
        values = {n: _values(f, style, rows_seed) for f, n in named if style.rows}
        tables.append(describe(Draft(table, values), _SKETCH_KEY, options))
    infer_keys(tables)
    facts = [item.facts for plan in plans for item in plan.fields]
    return Schema(name=name, tables=tables), facts, [frozenset([plan.entity]) for plan in plans]


def _column(item: Field, name: str, style: Style) -> Column:
    column = Column(name=name, type=style.type(item.kind))
    if item.original:
        column.type = item.original.type if style.types != "none" else ""
    if style.chance(style.describes):
        written = item.original.description if item.original and style.chance(0.5) else None
        ending = style.random.choice(["", "", ", if known", " as recorded in the source system"])
        column.description = written or f"The {item.meaning}{ending}."
    return column


def _values(item: Field, style: Style, rows_seed: str | None) -> list[str | None]:
    random = style.random
    if item.original:
        samples = [] if item.original.masked else item.original.samples
        return list(
            random.sample(samples, min(style.rows, len(samples) // (1 if rows_seed else 2)))
        )
    if item.kind == "id" and item.key and not item.target:
        first = random.choice([1, 1, 1, 100, 1000])
        return [str(first + i) for i in range(style.rows)]
    fact = min(item.facts, default="")
    habits = f"{rows_seed}{fact}" if rows_seed or style.chance(0.3) else str(random.random())
    make = maker("unix" if style.unix_times and item.kind == "time" else item.kind, habits)
    if not rows_seed:
        return [make(random) for _ in range(style.rows)]
    rows = Random(habits)
    return list(random.sample([make(rows) for _ in range(2 * style.rows)], style.rows))
