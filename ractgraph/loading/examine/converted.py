"""Rows in the stage with the types of their target table."""

from dataclasses import dataclass, field

import duckdb

from ractgraph.loading.examine.conversion import Conversion
from ractgraph.loading.examine.definition import Definition, Field
from ractgraph.loading.examine.moments import ToMoment
from ractgraph.loading.examine.numbers import ToNumber
from ractgraph.loading.examine.texts import Texts
from ractgraph.loading.records import MAX_EXAMPLES, Fault, FaultKind
from ractgraph.loading.stage import Stage
from ractgraph.model.schema import Table
from ractgraph.model.types import MOMENTS, NUMBERS

_CONVERSIONS: dict[str | None, type[Conversion]] = {
    **dict.fromkeys((*NUMBERS, "boolean"), ToNumber),
    **dict.fromkeys(MOMENTS, ToMoment),
}
# What DuckDB raises for a value or a function, and not for want of memory or space.
QUERY_ERRORS = (
    duckdb.DataError, duckdb.ProgrammingError, duckdb.NotSupportedError, duckdb.PermissionException
)  # fmt: skip


class Converted:
    """`query` has each given value in its field's slot, `v3`, or NULL where a test fails.

    `v3_failed` then has the place of that test. `tested` has that too, and the given value, `v3_x`.
    """

    def __init__(self, stage: Stage, texts: Texts, relation: str, given: dict[Field, str]) -> None:
        named = ", ".join(f"{sql} AS {own.slot}_x" for own, sql in given.items())
        source = f"(SELECT {named or 'NULL'} FROM {relation})"
        types = stage.types(source)
        self.conversions: dict[Field, Conversion] = {}
        parsed, tested, shown = ["*"], ["*"], []
        for own in given:
            x, p, failed = (f"{own.slot}_{part}" for part in ("x", "p", "failed"))
            kind = _CONVERSIONS.get(own.family, Conversion)
            conversion = self.conversions[own] = kind(own, x, types[x], p, texts)
            cases = "".join(f" WHEN {t.fails} THEN {n}" for n, t in enumerate(conversion.tests))
            value = conversion.value
            value = f"CASE WHEN {failed} IS NULL THEN {value} END" if cases else value
            parsed.append(f"{conversion.parsed} AS {p}")
            tested.append(f"CASE WHEN {x} IS NULL THEN NULL{cases} END::TINYINT AS {failed}")
            shown += [f"{value} AS {own.slot}", failed]
        self.tested = (
            f"(SELECT {', '.join(tested)} FROM (SELECT {', '.join(parsed)} FROM {source}))"
        )
        self.query = f"SELECT {', '.join(shown) or 'NULL AS nothing'} FROM {self.tested}"


@dataclass(eq=False)
class Loaded:
    """The rows for one table, as `Converted.query` gives them, and what was found in them."""

    stage: Stage
    stored: Table
    definition: Definition
    staged: str
    filled: list[Field]
    known: set[Field]  # with those that get NULL or a constant default
    faults: list[Fault] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)

    def sound(self, fields: list[Field]) -> str:
        """The rows in which none of these has failed, so that no value is reported twice."""
        tests = " AND ".join(f"{own.slot}_failed IS NULL" for own in fields)
        return f"(FROM {self.staged} WHERE {tests or 'true'})"

    def spelling(self, fields: list[Field]) -> list[str]:
        """As the stored schema has them."""
        names = {self.definition.find(column.name): column.name for column in self.stored.columns}
        return [names.get(own, own.name) for own in fields]

    def fault(self, kind: FaultKind, fields: list[Field], count: int, text: str) -> Fault:
        self.faults.append(Fault(kind, self.stored, self.spelling(fields), count, text))
        return self.faults[-1]

    def report(self, kind: FaultKind, fields: list[Field], text: str, rows: str) -> Fault | None:
        """A fault, if there are such rows."""
        if not (count := self.stage.count(rows)):
            return None
        fault = self.fault(kind, fields, count, text)
        fault.examples = examples(self.stage, [own.slot for own in fields], rows)
        return fault

    def leave(self, what: str) -> None:
        self.unchecked.append(f"In {self.stored.name}, only the target can judge {what}.")


def examples(stage: Stage, columns: list[str], rows: str) -> list[tuple[str | None, ...]]:
    texts = ", ".join(f"CAST({name} AS VARCHAR)" for name in columns) or "NULL"
    return stage.rows(f"""SELECT {texts} FROM {rows} GROUP BY ALL
        ORDER BY count(*) DESC, {texts} LIMIT {MAX_EXAMPLES}""") if columns else []  # fmt: skip


def keep(stage: Stage, query: str) -> str:
    """The name of a new table with its rows."""
    stage.db.execute(f"CREATE TABLE {(name := stage.name('examined'))} AS {query}")
    return name
