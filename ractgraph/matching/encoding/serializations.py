"""Columns and tables as text, in the forms that the RACT paper defines."""

from collections.abc import Iterable

from ractgraph.matching.problem import View
from ractgraph.model.choices import Serialization
from ractgraph.model.schema import Column, Schema, Table

_VALUES = 5
_VALUE_WORDS = 300

_PARTS: dict[Serialization, tuple[str, ...]] = {
    "schema": ("Column", "Table", "Type", "Constraint"),
    "values": ("Column", "Table", "Type", "Constraint", "Values"),
    "magneto": ("Column", "Type", "Constraint", "Values"),
    "reference": (
        "Column",
        "Table",
        "Type",
        "Constraint",
        "Values",
        "Weak Tables",
        "Strong Tables",
    ),
}


def _text(parts: Iterable[tuple[str, str]]) -> str:
    return "[CLS] " + " [SEP] ".join(f"{label}: {value or None}" for label, value in parts)


def _references(table: Table, column: Column) -> list[str]:
    return [
        f"REFERENCES {key.ref_table}({referenced})"
        for key in table.foreign_keys
        for name, referenced in zip(key.columns, key.ref_columns, strict=True)
        if name == column.name
    ]


def _constraint(table: Table, column: Column) -> str:
    primary = ["PRIMARY KEY"] if column.name in table.primary_key else []
    return ", ".join(primary + [f"FOREIGN KEY {to}" for to in _references(table, column)])


class ColumnSerializer:
    def __init__(self, schema: Schema, serialization: Serialization) -> None:
        self._tables = schema.tables
        self._parts = _PARTS[serialization]
        self._strong: list[set[int]] = [set() for _ in schema.tables]
        self._weak: list[set[int]] = [set() for _ in schema.tables]
        positions = schema.table_positions()
        for weak, table in enumerate(schema.tables):
            for key in table.foreign_keys:
                strong = positions[key.ref_namespace, key.ref_table]
                self._strong[weak].add(strong)
                self._weak[strong].add(weak)

    def view(self, view: View) -> list[str]:
        """A text for each column of each table of the view."""
        context = {
            "Table": "_".join(self._tables[t].name for t in view),
            "Weak Tables": self._adjacent(view, self._weak),
            "Strong Tables": self._adjacent(view, self._strong),
        }
        texts = []
        for table in (self._tables[t] for t in view):
            for column in table.columns:
                values = " ".join(", ".join(column.samples[:_VALUES]).split()[:_VALUE_WORDS])
                parts = context | {
                    "Column": column.name,
                    "Type": column.type,
                    "Constraint": _constraint(table, column),
                    "Values": values,
                }
                texts.append(_text((label, parts[label]) for label in self._parts))
        return texts

    def columns(self) -> list[str]:
        """A text for each column of the schema, in its own table."""
        return [text for t in range(len(self._tables)) for text in self.view((t,))]

    def _adjacent(self, view: View, neighbours: list[set[int]]) -> str:
        outside = set().union(*(neighbours[t] for t in view)) - set(view)
        return ", ".join(self._tables[t].name for t in sorted(outside))


def table_document(table: Table) -> str:
    """ReMatch's text for a table."""
    groups: dict[str, list[str]] = {"Primary Keys": [], "Foreign Keys": [], "Columns": []}
    for column in table.columns:
        typed = f"{column.name} {column.type}".strip()
        references = _references(table, column)
        groups["Foreign Keys"] += [f"{typed} {to}" for to in references]
        if column.name in table.primary_key:
            groups["Primary Keys"].append(typed)
        elif not references:
            groups["Columns"].append(typed)
    return _text([("Table", table.name), *((k, ", ".join(v)) for k, v in groups.items())])
