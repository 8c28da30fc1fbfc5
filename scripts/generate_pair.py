"""Write a large scenario with known matches, for timing and for measuring the shortlist.

    python -m scripts.generate_pair DUMPS OUT --columns 10000 [--seed 0]

DUMPS holds a folder of SQL files for each real schema. Each schema is used many times, under other
words each time so that no cache flatters a run, and two designers lay out all of the copies.
"""

import argparse
import csv
import json
from dataclasses import replace
from pathlib import Path
from random import Random

from ractgraph.model.schema import Schema
from ractgraph.model.words import english
from scripts.training.corpus import UNMASKED, read_dumps
from scripts.training.design import Designer, Field, Plan
from scripts.training.fabrication import Labelled, label
from scripts.training.style import Style
from scripts.training.world import World, world_of

SIDES = ("source", "target")
HUBS = ("tenant", "operator", "ledger")
HUB_SHARE = 0.2  # of the tables refer to each hub
QUALIFIED_SHARE = 0.5  # of the columns get a word of their own


def _renamed(world: World, copy: int, random: Random, words: list[str]) -> World:
    def prefixed(names: list[str]) -> list[str]:
        word = random.choice(words)
        return [f"{word} {name}" for name in names]

    return {
        f"{copy} {name}": replace(
            entity,
            names=prefixed(entity.names),
            links=[replace(link, target=f"{copy} {link.target}") for link in entity.links],
            attributes=[
                replace(item, names=prefixed(item.names))
                if random.random() < QUALIFIED_SHARE
                else item
                for item in entity.attributes
            ],
        )
        for name, entity in world.items()
    }


def _style(side: str, seed: int) -> Style:
    style = Style(Random(f"{side} {seed}"))
    style.nested, style.initials, style.declares_keys, style.types = False, False, True, "exact"
    style.describes, style.rows, style.mangle = 0.3, 5, 0
    style.case, style.abbreviate = ("snake", 0) if side == "source" else ("camel", 0.5)
    return style


def _trimmed(plans: list[Plan], columns: int) -> list[Plan]:
    kept = []
    for plan in plans:
        if columns > 0:
            plan.fields = plan.fields[:columns]
            columns -= len(plan.fields)
            kept.append(plan)
    return kept


def generate(schemas: list[Schema], columns: int, seed: int) -> Labelled:
    random = Random(seed)
    words = [word for word in list(english())[500:15_000] if len(word) > 3 and word.isalpha()]
    worlds = [world_of(schema) for schema in schemas]
    styles = {side: _style(side, seed) for side in SIDES}
    plans = {
        side: [
            Plan(hub, hub, [Field(f"{hub} id", "id", frozenset([hub]), hub, key=True)])
            for hub in HUBS
        ]
        for side in SIDES
    }
    sizes, copy = dict.fromkeys(SIDES, 0), 0
    while min(sizes.values()) < columns:
        world = _renamed(worlds[copy % len(worlds)], copy, random, words)
        hubs = {
            name: [h for h in range(len(HUBS)) if random.random() < HUB_SHARE] for name in world
        }
        for side in SIDES:
            for plan in Designer(world, styles[side], keep=0.9).design(list(world), merge=0.05):
                for hub in (plans[side][h] for h in hubs.get(plan.entity, [])):
                    facts = frozenset([f"{plan.entity}>{hub.name}"])
                    plan.fields.append(Field(f"{hub.name} id", "id", facts, hub.name, target=hub))
                plans[side].append(plan)
                sizes[side] += len(plan.fields)
        copy += 1
    return label(
        {side: (_trimmed(plans[side], columns), styles[side]) for side in SIDES}, None, UNMASKED
    )


def _dictionary(schema: Schema) -> list[list[str]]:
    rows = [
        [
            "table",
            "column",
            "type",
            "primary_key",
            "references",
            "description",
            "table_description",
            "samples",
        ]
    ]
    for table in schema.tables:
        keys = {
            k.columns[0]: f"{k.ref_table}.{k.ref_columns[0]}"
            for k in table.foreign_keys
            if not k.inferred
        }
        rows += [
            [
                table.name,
                column.name,
                column.type,
                "true" if column.name in table.primary_key else "",
                keys.get(column.name, ""),
                column.description or "",
                table.description or "",
                json.dumps(column.samples) if column.samples and not column.masked else "",
            ]
            for column in table.columns
        ]
    return rows


def write(pair: Labelled, folder: Path) -> None:
    files = {side: _dictionary(pair.schemas[side]) for side in SIDES}
    source, target = (files[side][1:] for side in SIDES)
    files["matches"] = [
        [f"{side}_{part}" for side in SIDES for part in ("schema", "table", "column")],
        *(
            ["source", *source[i][:2], "target", *target[j][:2]]
            for i, j in sorted(pair.columns[SIDES])
        ),
    ]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "scenario.toml").write_text("symmetric = true\n")
    for name, rows in files.items():
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("dumps", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--columns", type=int, default=1000, help="on each side")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    write(generate(list(read_dumps(args.dumps).values()), args.columns, args.seed), args.out)


if __name__ == "__main__":
    main()
