"""One designer's tables for a world: what is kept, merged, split and moved to lookup tables.

Every field remembers the facts that it holds. Two fields match if they share one.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ractgraph.model.schema import Column
from scripts.training.style import Style
from scripts.training.world import Attribute, Entity, World, parse

_GROUPS = parse("""
# person
first name|given name|forename|first name: given; last name|surname|family name|last name: family
# address
street|address line 1|street address|address|address 1: street
address line 2|address 2|street 2: street; city|city|town|locality: city
state|region|province|county|district: state; postal code|zip|zip code|post code: postal
country|country|nation|country name: country
# email
email|email address|mail|e mail: email
# phone
phone|telephone|phone number|contact number|mobile: phone
# usual
description|details|text: text; notes|comment|remarks: text; active|is active|enabled: flag
external id|legacy code|source reference: code; version|revision: count; image|picture|photo: url
created by|entered by|author: code; sort order|display order|rank: count; deleted|is deleted: flag
# satellite
type|kind: main,other,unknown; format|encoding: code; source|origin: title; verified|flag: flag
updated|changed on: time; note|comment: text; reason: text; version: count
approver|checked by: person
# audit
created at|created on|creation date|inserted: time
updated at|last update|modified date|last modified: time
""")
_VAGUE = ("item", "entry", "object", "unit", "party", "element", "resource", "activity", "profile")
_WHOLES = {
    "person": Attribute(["name", "full name", "name", "display name"], "person"),
    "address": Attribute(["address", "address", "full address", "postal address"], "address"),
}


@dataclass
class Field:
    name: str
    kind: str
    facts: frozenset[str]
    meaning: str = ""  # for a description, in other words than the name's
    key: bool = False
    target: "Plan | None" = None
    original: Column | None = None


@dataclass(eq=False)
class Plan:
    name: str
    entity: str  # what a row is
    fields: list[Field] = field(default_factory=list)
    description: str | None = None

    def identifier(self) -> Field | None:
        keys = [f for f in self.fields if f.key]
        return keys[0] if len(keys) == 1 else None


class Designer:
    def __init__(
        self, world: World, style: Style, keep: float, extras: Sequence[Attribute] = ()
    ) -> None:
        """`extras` are attributes from elsewhere, which only this designer has a use for."""
        self.world, self.style, self.keep = world, style, keep
        self.chance, self.choice = style.chance, style.random.choice
        self.plans: dict[str, Plan] = {}
        self.whole = {group: self.chance(0.3) for group in _WHOLES}
        self.shares_addresses = not style.nested and self.chance(0.35)
        self.lookups = 0 if style.nested else self.choice([0, 0, 0.2, 0.7, 0.9])
        self.audited = self.chance(0.2)
        self.splits_dates = self.chance(0.1)
        self.extras, self.most_extras = extras, self.choice([0, 2, 4, 8]) if extras else 0
        self.redundant = self.choice([0, 0, 0.05, 0.3])
        self.annotated = self.choice([0, 0.02, 0.08])
        self.vague = self.choice([0, 0, 0, 0.2, 0.7])
        self.codes_match = self.chance(0.4)  # whether a lookup's key counts as its value

    def design(self, entities: list[str], merge: float) -> list[Plan]:
        for label in entities:
            entity = self.world[label]
            name = self._usual(entity.names)
            if self.chance(self.vague):
                name = self.choice([self.choice(_VAGUE), entity.names[-1], entity.names[-1]])
                name += self.choice(["", " master", " data", " record"])
            self.plans[label] = Plan(name, label, [], entity.description)
        for label in entities:
            self._fill(self.plans[label], self.world[label])
        for label in entities:
            if self.chance(merge):
                self._merge(self.plans[label])
        for plan in list(self.plans.values()):
            if self.chance(0.12):
                self._move(plan)
            elif self.chance(0.12):
                self._split(plan)
            elif self.chance(0.04):
                self._repeat(plan)
        return [plan for plan in self.plans.values() if plan.fields]

    def _usual(self, names: list[str]) -> str:
        return names[0] if self.chance(0.3) else self.choice(names)

    def _key(self, plan: Plan, bare: bool) -> Field:
        word = self.choice(self.style.key_words)
        name = "id" if bare else f"{plan.name} {word}"
        return Field(name, "id", frozenset([plan.entity]), f"identifier of the {plan.name}", True)

    def _link(self, target: Plan, facts: frozenset[str], role: str = "") -> Field:
        name = self.choice([role, role, f"{role} {target.name}"]) if role else target.name
        own = target.identifier()
        word = own.name.split()[-1] if own else self.choice(self.style.key_words)
        name = name if self.style.bare_links else f"{name} {word}"
        return Field(name, "id", facts, f"reference to the {target.name}", target=target)

    def _fill(self, plan: Plan, entity: Entity) -> None:
        natural = [item for item in (*entity.links, *entity.attributes) if item.key]  # type: ignore[attr-defined]
        surrogate = not natural or (len(natural) > 1 and self.chance(0.3))
        if surrogate:
            plan.fields.append(self._key(plan, self.style.bare_key))
        for number, link in enumerate(entity.links):
            present = link.target in self.plans
            if link.key or self.chance(0.92 if present else 0.4):
                absent = Plan(self.choice(self.world[link.target].names), link.target)
                facts = {f"{plan.entity}>{number}"} | (
                    {link.target} if natural == [link] else set()
                )
                role = self.choice([*link.roles, ""]) if link.roles else ""
                found = self._link(self.plans.get(link.target, absent), frozenset(facts), role)
                found.key, found.target = link.key and not surrogate, self.plans.get(link.target)
                plan.fields.append(found)
        for group in entity.groups + ["audit"] * self.audited:
            if group == "person" or self.chance(self.keep):
                self._add_group(plan, group)
        for attribute in entity.attributes:
            if attribute.key or self.chance(0.95 if attribute.names[0] == "name" else self.keep):
                found = self._field(plan, attribute)
                found.key = attribute.key and not surrogate
                self._add(plan, found, f"{plan.entity}.{attribute.names[0]}")
        held = {name for attribute in entity.attributes for name in attribute.names}
        spare = [
            self.choice(self.extras) for _ in range(self.style.random.randint(0, self.most_extras))
        ]
        for attribute in spare + [a for a in _GROUPS["usual"].attributes if self.chance(0.07)]:
            if held.isdisjoint(attribute.names) and entity.attributes:
                held.update(attribute.names)
                plan.fields.append(self._field(plan, attribute))

    def _field(self, plan: Plan, attribute: Attribute) -> Field:
        name = self._usual(attribute.names)
        other, table = self.choice(attribute.names), self.choice(self.world[plan.entity].names)
        meaning = f"{other} of the {table}"
        if attribute.description and self.style.writes_prose:
            meaning = attribute.description
        if " " not in name and self.chance(self.style.qualify):
            name = f"{plan.name.split()[-1]} {name}"
        facts = frozenset([f"{plan.entity}.{attribute.names[0]}"])
        return Field(name, attribute.kind, facts, meaning, original=attribute.original)

    def _add(self, plan: Plan, found: Field, topic: str) -> None:
        if found.kind == "date" and self.splits_dates and not found.key and self.chance(0.4):
            stem = found.name.replace("date", "").strip()
            plan.fields += [
                replace(found, name=f"{stem} {unit}", kind=unit)
                for unit in ("year", "month", "day")
            ]
        elif ("," in found.kind or found.kind in ("city", "country")) and self.chance(self.lookups):
            lookup = self._shared(topic, found.name)
            label = self.choice(["name", "description", found.name, f"{found.name} name"])
            _absorb(lookup, replace(found, name=label))
            facts = found.facts if self.codes_match else frozenset(f"{f}>" for f in found.facts)
            cities = [f.target for f in plan.fields if f.target and f.target.entity == "city"]
            if cities and topic == "country":  # a snowflake: the city knows its country
                plan = cities[0]
            if known := next((f for f in plan.fields if f.target is lookup), None):
                known.facts |= facts
            else:
                plan.fields.append(self._link(lookup, facts))
        else:
            _absorb(plan, found)
            if not found.key and plan.entity != "address" and self.chance(self.redundant):
                plan.fields.append(self._twin(found))
            elif self.chance(self.annotated):
                plan.fields += [self._satellite(found) for _ in range(self.choice([1, 1, 2, 3]))]

    def _satellite(self, found: Field) -> Field:
        """Something about a field, which shares its name and not its meaning."""
        about = self.choice(_GROUPS["satellite"].attributes)
        word = self.choice(about.names)
        facts = frozenset(f"{fact} {about.names[0]}" for fact in found.facts)
        return Field(f"{found.name} {word}", about.kind, facts, f"{word} of the {found.name}")

    def _twin(self, found: Field) -> Field:
        """The same fact in a second form."""
        if found.kind in ("date", "time"):
            return replace(found, name=f"{found.name} timestamp", kind="time")
        form = self.choice(["{} code", "{} text", "raw {}", "original {}", "{} value"])
        return replace(found, name=form.format(found.name))

    def _shared(self, entity: str, name: str) -> Plan:
        if entity not in self.plans:
            plan = self.plans[entity] = Plan(name, entity)
            plan.fields.append(self._key(plan, self.style.bare_key))
        return self.plans[entity]

    def _add_group(self, plan: Plan, group: str) -> None:
        parts = [self._field(plan, attribute) for attribute in _GROUPS[group].attributes]
        if self.whole.get(group):
            apart = [part for part in parts if part.kind == "country" and self.chance(0.4)]
            facts = frozenset().union(*(part.facts for part in parts if part not in apart))
            parts = [replace(self._field(plan, _WHOLES[group]), facts=facts), *apart]
        elif group == "address":
            parts = [part for part in parts if self.chance(0.5 if "2" in part.name else 0.9)]
        host = plan
        if group == "address" and self.shares_addresses and len(parts) > 2:
            host = self._shared("address", self.choice(["address", "address", "location"]))
            plan.fields.append(self._link(host, frozenset([f"{plan.entity}>address"])))
            parts = [
                replace(part, name=part.name.removeprefix(f"{plan.name.split()[-1]} "))
                for part in parts
            ]
        elif self.style.nested and group != "audit" and self.chance(0.7):
            name = "address" if group == "address" else "contact"
            label = f"{plan.entity}/{name}"
            if label not in self.plans:
                self.plans[label] = Plan(name, label, [self._link(plan, frozenset())])
            host = self.plans[label]
        for part in parts:
            self._add(host, part, part.kind)

    def _merge(self, parent: Plan) -> None:
        """Copy a table's fields into those that refer to it, and drop it."""
        links = [(p, f) for p in self.plans.values() for f in p.fields if f.target is parent]
        if not 0 < len(links) <= 2 or any(plan is parent for plan, _ in links):
            return
        for plan, link in links:
            link.target = None
            link.facts |= {parent.entity}
            prefix = link.name.rsplit(" ", 1)[0].split()[-1]
            for copied in parent.fields:
                if copied is not parent.identifier():
                    plain = prefix in copied.name or (" " in copied.name and self.chance(0.6))
                    name = copied.name if plain else f"{prefix} {copied.name}"
                    plan.fields.append(replace(copied, name=name, key=False))
        parent.fields = []

    def _move(self, plan: Plan) -> None:
        """Keep a field in a neighbouring table."""
        joins = [
            (p, f)
            for p in self.plans.values()
            for f in p.fields
            if f.target and plan in (p, f.target)
        ]
        movable = [f for f in plan.fields if f.kind != "id" and not f.key]
        if joins and len(movable) > 2:
            child, link = self.choice(joins)
            other = link.target if child is plan else child
            if other and other.fields and other is not plan:
                moved = self.choice(movable)
                plan.fields.remove(moved)
                other.fields.append(moved)

    def _split(self, plan: Plan) -> None:
        """Move some fields to a second table with the same key."""
        key, movable = plan.identifier(), [f for f in plan.fields if not f.key]
        if key and len(movable) > 4:
            count = self.style.random.randint(1, len(movable) // 2)
            first = self.style.random.randint(0, len(movable) - count)
            moved = movable[first : first + count]
            plan.fields = [f for f in plan.fields if f not in moved]
            name = f"{plan.name} {self.choice(['detail', 'profile', 'info', 'extra'])}"
            name = self.choice([name, moved[0].name.split()[0]])
            link = replace(self._link(plan, key.facts), key=True)
            self.plans[f"{plan.entity}+"] = Plan(name, plan.entity, [link, *moved])

    def _repeat(self, plan: Plan) -> None:
        """A second table for some of the rows."""
        name = f"{self.choice(['archived', 'external', 'former', 'pending'])} {plan.name}"
        fields = [replace(f) for f in plan.fields if f.key or self.chance(0.8)]
        self.plans[f"{plan.entity}="] = Plan(name, plan.entity, fields)


def _absorb(plan: Plan, found: Field) -> None:
    """In a table that several entities share, a field holds the facts of them all."""
    topics = {fact.split(".")[-1] for fact in found.facts}
    for known in plan.fields:
        if known.kind == found.kind and topics & {fact.split(".")[-1] for fact in known.facts}:
            known.facts |= found.facts
            return
    plan.fields.append(found)
