"""Duplicates and orphans, by the target's own idea of what is equal."""

from ractgraph.loading.examine.conditions import Condition
from ractgraph.loading.examine.converted import QUERY_ERRORS, Converted, Loaded, keep
from ractgraph.loading.examine.definition import Field, Part, Unique
from ractgraph.loading.examine.numbers import is_wide
from ractgraph.loading.examine.target import Target, namesakes
from ractgraph.loading.stage import Stage
from ractgraph.model.schema import ForeignKey
from ractgraph.transform.translation.values import Unkept


def find_duplicates(target: Target, rows: Loaded, key: Unique) -> None:
    definition = rows.definition
    fields = definition.in_key(key)
    read = list(dict.fromkeys(fields + definition.read_by(key.where)))
    if any(own.generated and own not in rows.known for own in fields):
        return
    try:
        if not fields or not rows.known.issuperset(read):
            raise Unkept
        sides = [rows.sound(read), target.held_values(definition, read)]
        values = [_part(target, rows, part, sides) for part in key.parts]
        tests = [] if key.nulls_equal else [f"k{n} IS NOT NULL" for n in range(len(values))]
        if key.where:
            tests.append(_certain(key.where, target, rows, sides))
        keyed = ", ".join(f"{value} AS k{n}" for n, value in enumerate(values))
        where = " AND ".join(f"({test})" for test in tests) or "true"
        own, held = (f"(FROM (SELECT *, {keyed} FROM {side}) WHERE {where})" for side in sides)
        names = [f"k{n}" for n in range(len(values))]
        listed = ", ".join(names)
        if twice := _repeated_hashes(target.stage, own, listed):
            later = f"""(FROM {own} WHERE hash({listed}) IN (FROM {twice})
                QUALIFY row_number() OVER (PARTITION BY {listed}) > 1)"""
            rows.report("duplicate", fields, "the same key as another row", later)
        if target.stage.count(sides[1]):
            same = " AND ".join(f"own.{name} IS NOT DISTINCT FROM held.{name}" for name in names)
            taken = f"(FROM {own} own SEMI JOIN {held} held ON {same})"
            if fault := rows.report("duplicate", fields, "the key of a row in the target", taken):
                fault.against_held = True
    except (Unkept, *QUERY_ERRORS):
        parts = ", ".join(part.column or part.expression or "an expression" for part in key.parts)
        rows.leave(f"the unique key on {parts}")


def _repeated_hashes(stage: Stage, rows: str, key: str) -> str | None:
    """Keys often come in order, which is quick to see. If not, hashes need less room than texts."""
    if not stage.count(f"(FROM {rows} QUALIFY row({key}) <= lag(row({key})) OVER () LIMIT 1)"):
        return None
    twice = keep(stage, f"SELECT hash({key}) AS h FROM {rows} GROUP BY h HAVING count(*) > 1")
    return twice if stage.count(twice) else None


def _certain(text: str | None, target: Target, rows: Loaded, sides: list[str]) -> str:
    condition = Condition(text, rows.definition, target.texts, sides)
    if condition.unsure:
        raise Unkept
    return condition.sql


def _part(target: Target, rows: Loaded, part: Part, sides: list[str]) -> str:
    definition = rows.definition
    if part.column:
        field = definition.fields[part.column]
        sql = field.slot
    else:
        sql = _certain(part.expression, target, rows, sides)
        if definition.dialect != "sqlite":
            return sql
        field = definition.read_by(part.expression)[0]
    if part.prefix:
        sql = f"{sql}[:{part.prefix}]"
    return _comparable(target, field, sql, sides, part.collation)


def _comparable(
    target: Target, field: Field, sql: str, sides: list[str], collation: str | None = None
) -> str:
    if field.collation == "inexact" or field.is_a("jsonb"):
        raise Unkept
    if not field.declared:  # SQLite's, whose values may come in any type
        sql = f"CAST({sql} AS VARCHAR)"
    if is_wide(field):
        return f"plain_number(CAST({sql} AS VARCHAR))"
    sources = [f"SELECT {sql} FROM {side}" for side in sides]
    return target.texts.fold(field, sources, collation)(sql)


def find_orphans(target: Target, rows: Loaded, key: ForeignKey, everything: list[Loaded]) -> None:
    fields = [rows.definition.fields[name] for name in key.columns]
    if key.inferred or any(own not in rows.filled and not own.has_default for own in fields):
        return None
    parent = target.parent(key.ref_namespace, key.ref_table)
    referenced = [parent.fields[name] for name in key.ref_columns]
    loaded = [each for each in everything if each.definition is parent]
    what = f"the references from {', '.join(rows.spelling(fields))} to {key.ref_table}"
    if not rows.known.issuperset(fields) or not (loaded or target.database):
        return rows.leave(what)
    slots = ", ".join(own.slot for own in referenced)
    sides = [target.held_values(parent, referenced)]
    sides += [each.staged for each in loaded if each.known.issuperset(referenced)]
    parents = "(" + " UNION ALL ".join(f"SELECT {slots} FROM {side}" for side in sides) + ")"
    # Each distinct reference is converted as a value for the parent's column would be.
    own_slots = ", ".join(own.slot for own in fields)
    complete = " AND ".join(f"{own.slot} IS NOT NULL" for own in fields)
    given = {other: own.slot for other, own in zip(referenced, fields, strict=True)}
    distinct = f"(SELECT DISTINCT {own_slots} FROM {rows.staged} WHERE {complete})"
    converted = Converted(target.stage, target.texts, distinct, given)
    values = ", ".join(
        f"CASE WHEN {own.slot}_failed IS NULL THEN {conversion.value} END AS {own.slot}"
        for own, conversion in converted.conversions.items()
    )
    children = f"(SELECT *, {values} FROM {converted.tested})"
    try:
        keys = [_comparable(target, own, own.slot, [parents, children]) for own in referenced]
        keyed = ", ".join(f"{sql} AS k{n}" for n, sql in enumerate(keys))
        lost = keep(
            target.stage,
            f"""
            SELECT {", ".join(f"{other.slot}_x AS {own}" for other, own in given.items())}
            FROM (SELECT *, {keyed} FROM {children}) ANTI JOIN (SELECT {keyed} FROM {parents})
            USING ({", ".join(f"k{n}" for n in range(len(keys)))})""",
        )
    except (Unkept, *QUERY_ERRORS):
        return rows.leave(what)
    orphans = f"(FROM {rows.staged} SEMI JOIN {lost} USING ({own_slots}))"
    if fault := rows.report("orphan", fields, f"no such row in {key.ref_table}", orphans):
        fault.key = _as_stored(target, key, fault.columns)
    if loaded == [rows] and parent.dialect == "duckdb" and rows.known.issuperset(referenced):
        _find_rings(target, rows, key, fields, referenced)
    return None


def _find_rings(
    target: Target, rows: Loaded, key: ForeignKey, fields: list[Field], referenced: list[Field]
) -> None:
    """DuckDB takes a row only after its parent: those that a walk down from the top finds."""
    own, up = (f"row({', '.join(f.slot for f in side)})" for side in (referenced, fields))
    if not rows.stage.count(f"{rows.staged} WHERE {up} > {own} AND {fields[0].slot} IS NOT NULL"):
        return
    unreached = f"""(WITH RECURSIVE
        links AS (SELECT *, {own} AS own, {up} AS up FROM {rows.staged}),
        reached(own) AS (
            SELECT own FROM links c ANTI JOIN links p ON c.up = p.own AND c.own <> p.own
            UNION SELECT links.own FROM links JOIN reached ON links.up = reached.own)
        FROM links ANTI JOIN reached USING (own))"""
    if fault := rows.report(
        "orphan", fields, "in or below a ring, which DuckDB refuses", unreached
    ):
        fault.key = _as_stored(target, key, fault.columns)


def _as_stored(target: Target, key: ForeignKey, columns: list[str]) -> ForeignKey:
    """The target may have gained the key, or its table, since the schema was stored."""
    spelled = key.model_copy(update={"columns": columns})
    for parent in namesakes(target.stored, key.ref_namespace, key.ref_table)[:1]:
        exact = {column.name: column.name for column in parent.columns}
        folded = {name.casefold(): name for name in exact}
        spelled.ref_namespace, spelled.ref_table = parent.namespace, parent.name
        spelled.ref_columns = [
            exact.get(name) or folded.get(name.casefold(), name) for name in key.ref_columns
        ]
    return spelled
