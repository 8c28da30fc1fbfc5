"""Which rows a target would refuse or store changed, and the values that it gets for the others."""

from collections.abc import Sequence
from typing import NamedTuple

from ractgraph.errors import RactgraphError
from ractgraph.loading.examine.conditions import Condition
from ractgraph.loading.examine.conversion import spelled
from ractgraph.loading.examine.converted import QUERY_ERRORS, Converted, Loaded, examples, keep
from ractgraph.loading.examine.definition import Definition, Field
from ractgraph.loading.examine.keys import find_duplicates, find_orphans
from ractgraph.loading.examine.target import Target
from ractgraph.loading.records import Batch, Fault, Rows
from ractgraph.loading.stage import Stage, literal, quoted
from ractgraph.model.allowed import allowed_values
from ractgraph.plumbing.progress import track
from ractgraph.transform.translation.values import Unkept

__all__ = ["Examined", "Target", "examine"]


class Examined(NamedTuple):
    batches: list[Batch]  # one for each `Rows`, with all its rows. Write them only without faults
    faults: list[Fault]
    unchecked: list[str]  # sentences on what the target will judge as it is written to


def examine(stage: Stage, target: Target, rows: Sequence[Rows]) -> Examined:
    """Each query runs once, and once more for examples if one of its values can't be converted."""
    everything = [_load(stage, target, each) for each in track(rows, "Converting", len(rows))]
    batches = [_batch(stage, each) for each in everything]
    full = [loaded for loaded, batch in zip(everything, batches, strict=True) if batch.count]
    with target.connected():
        for loaded in track(full, "Checking", len(full)):
            _try_constraints(target, loaded, everything)
    faults = [fault for each in everything for fault in each.faults]
    unchecked = dict.fromkeys(sentence for each in everything for sentence in each.unchecked)
    return Examined(batches, faults, list(unchecked))


def _try_constraints(target: Target, loaded: Loaded, everything: list[Loaded]) -> None:
    definition = loaded.definition
    for check in definition.table.checks:
        _check(target, loaded, check)
    for unique in definition.uniques:
        find_duplicates(target, loaded, unique)
    for key in definition.table.foreign_keys:
        find_orphans(target, loaded, key, everything)
    for what in definition.unjudged:
        loaded.leave(what)


def _load(stage: Stage, target: Target, rows: Rows) -> Loaded:
    definition, source = target.definition(rows.table), f"({rows.query}\n)"
    try:
        given = {target.field(rows.table, name): quoted(name) for name in stage.types(source)}
        for field in given:
            if field.computed:
                raise RactgraphError(
                    f"The target computes {rows.table.name}.{field.name} itself. Leave it unfilled."
                )
        values = _defaults(definition) | given
        converted = Converted(stage, target.texts, source, values)
        staged = keep(stage, converted.query)
        loaded = Loaded(stage, rows.table, definition, staged, list(given), set(values))
        _find_bad_values(loaded, converted)
    except QUERY_ERRORS as error:  # its message may quote a value
        raise RactgraphError(
            f"The rows for {rows.table.name} can't be computed: DuckDB answered with "
            f"{type(error).__name__}. An expression, such as a CAST, may fail on some row."
        ) from None
    return loaded


def _defaults(definition: Definition) -> dict[Field, str]:
    """What the columns of keys and CHECKs get if they are not filled, where that is known."""
    conditions = [*definition.table.checks, *(key.where for key in definition.uniques)]
    wanted = [own for sql in conditions for own in definition.read_by(sql)]
    wanted += [own for key in definition.uniques for own in definition.in_key(key)]
    wanted += [definition.fields[n] for key in definition.table.foreign_keys for n in key.columns]
    found = {}
    for field in wanted:
        if (text := field.constant()) is not None:
            found[field] = literal(text)
        elif not (field.has_default or field.computed):
            found[field] = "CAST(NULL AS VARCHAR)"
    return found


def _find_bad_values(loaded: Loaded, converted: Converted) -> None:
    stage, fields = loaded.stage, loaded.filled
    counts = ", ".join(f"count({own.slot}), count({own.slot}_failed)" for own in fields)
    total, *found = stage.rows(f"SELECT count(*), {counts} FROM {loaded.staged}")[0]
    if not total:
        return
    if any(found[1::2]):
        columns = ", ".join(
            f"CASE WHEN {s}_failed IS NOT NULL THEN {s}_x END AS {s}_x, {s}_failed"
            for s in (own.slot for own, failed in zip(fields, found[1::2], strict=True) if failed)
        )
        any_failed = f"coalesce({', '.join(f'{own.slot}_failed' for own in fields)}) IS NOT NULL"
        bad = keep(stage, f"SELECT {columns} FROM {converted.tested} WHERE {any_failed}")
    for field, sound, failed in zip(fields, found[::2], found[1::2], strict=True):
        if field.required and (nulls := total - sound - failed):
            loaded.fault("null", [field], nulls, "NULL in a required column")
        conversion, flag = converted.conversions[field], f"{field.slot}_failed"
        if not conversion.judged and sound:
            loaded.leave(f"the values of {field.name}, which is of the type {field.declared}")
        if not failed:
            continue
        alike: dict[tuple[str, str], list[int]] = {}
        for place, test in enumerate(conversion.tests):
            alike.setdefault(test[:2], []).append(place)
        for places in alike.values():
            kind, text, _ = conversion.tests[places[0]]
            if count := stage.count(f"{loaded.staged} WHERE {flag} IN {places}"):
                fault = loaded.fault(kind, [field], count, text)
                rows = f"{bad} WHERE {flag} IN {places}"
                fault.examples = examples(stage, [f"{field.slot}_x"], rows)
                fault.allowed = field.members if kind == "enum" else []
    for field in loaded.definition.fields.values():
        if field.required and not (field in fields or field.has_default or field.computed):
            loaded.fault("null", [field], total, "a required column that nothing fills")


def _check(target: Target, loaded: Loaded, check: str) -> None:
    fields = loaded.definition.read_by(check)
    rows = loaded.sound(fields)
    try:
        if not loaded.known.issuperset(fields):
            raise Unkept
        condition = Condition(check, loaded.definition, target.texts, [rows])
        unsure = f"coalesce({' OR '.join(condition.unsure) or 'false'}, false)"
        broken = f"(FROM {rows} WHERE NOT CAST(({condition.sql}) AS BOOLEAN) AND NOT {unsure})"
        if fault := loaded.report("check", fields, f"against CHECK ({check})", broken):
            fault.condition = check
            alone = loaded.definition.table.model_copy(update={"checks": [check]})
            fault.allowed = allowed_values(alone, fields[0].column) if len(fields) == 1 else []
        if condition.unsure and loaded.stage.count(f"{rows} WHERE {unsure}"):
            loaded.leave(f"some rows by CHECK ({check})")
    except (Unkept, *QUERY_ERRORS):
        loaded.leave(f"CHECK ({check})")


def _batch(stage: Stage, loaded: Loaded) -> Batch:
    view = stage.name("batch")
    columns = ", ".join(f"{spelled(own)} AS {quoted(own.name)}" for own in loaded.filled)
    stage.db.execute(f"CREATE VIEW {view} AS SELECT {columns} FROM {loaded.staged}")
    names = [own.name for own in loaded.filled]
    return Batch(loaded.definition.table, view, names, stage.count(loaded.staged))
