"""A schema's tables and columns as objects that know their uid and their table."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ractgraph.model.schema import DEFAULT_NAMESPACES, Column, Schema, Table, make_uid, split_uid


@dataclass(eq=False, repr=False)
class TableRef:
    uid: str
    label: str
    table: Table
    columns: dict[str, "ColumnRef"] = field(default_factory=dict)

    @property
    def parts(self) -> list[str]:
        """The name, after its namespace where the schema has several."""
        return split_uid(self.uid)[1:]

    @property
    def sql_parts(self) -> list[str]:
        """SQL finds a table without its namespace only in a database's default one."""
        namespace = self.table.namespace
        if namespace and namespace.lower() not in DEFAULT_NAMESPACES:
            return [namespace, self.table.name]
        return self.parts

    def is_unique(self, names: Collection[str], trust_inferred: bool = False) -> bool:
        """Whether no two rows agree in all of these columns."""
        table = self.table
        keys = [*table.unique_keys, *([n] for n in names if self.columns[n].column.unique)]
        if trust_inferred or not table.primary_key_inferred:
            keys.append(table.primary_key)
        return any(key and set(key) <= set(names) for key in keys)


@dataclass(eq=False, repr=False)
class ColumnRef:
    uid: str
    table: TableRef
    column: Column

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def label(self) -> str:
        """The uid without its schema."""
        return make_uid(*self.table.parts, self.name)

    @property
    def nullable(self) -> bool:
        table = self.table.table
        in_key = self.name in table.primary_key and not table.primary_key_inferred
        return self.column.nullable and not in_key

    @property
    def required(self) -> bool:
        return not self.nullable and not self.column.has_default


class KeyRef(NamedTuple):
    columns: tuple[ColumnRef, ...]
    referenced: tuple[ColumnRef, ...]
    inferred: bool


class Index:
    def __init__(self, schema: Schema) -> None:
        self.name = schema.name
        self.tables: dict[str, TableRef] = {}
        self.columns: dict[str, ColumnRef] = {}
        self._named: dict[str, list[TableRef]] = defaultdict(list)
        self._exactly: dict[tuple[str | None, str], TableRef] = {}
        named = zip(schema.table_uids(), schema.table_labels(), schema.tables, strict=True)
        for uid, label, table in named:
            ref = self.tables[uid] = TableRef(uid, label, table)
            self._named[table.name.casefold()].append(ref)
            self._exactly[table.namespace, table.name] = ref
            for column in table.columns:
                if column.base_type:
                    column = column.model_copy(update={"type": column.base_type})
                own = ColumnRef(f"{uid}.{make_uid(column.name)}", ref, column)
                ref.columns[column.name] = self.columns[own.uid] = own

    def table_of(self, uid: str) -> TableRef:
        """The table that is, or has, this."""
        return self.columns[uid].table if uid in self.columns else self.tables[uid]

    def foreign_keys(self, table: TableRef) -> Iterator[KeyRef]:
        for key in table.table.foreign_keys:
            other = self._exactly[key.ref_namespace, key.ref_table]
            own = tuple(table.columns[name] for name in key.columns)
            yield KeyRef(own, tuple(other.columns[name] for name in key.ref_columns), key.inferred)

    def tables_named(self, name: str, namespace: str = "") -> list[TableRef]:
        """Letter case counts only where it tells two apart. The schema's name may qualify."""
        found = [
            ref
            for ref in self._named.get(name.casefold(), [])
            if namespace.casefold() in ("", (ref.table.namespace or "").casefold())
            or (namespace == self.name and len(ref.parts) == 1)
        ]
        return [ref for ref in found if ref.table.name == name] or found


def columns_named(name: str, tables: Collection[TableRef]) -> list[ColumnRef]:
    exact = [table.columns[name] for table in tables if name in table.columns]
    folded = name.casefold()
    return exact or [c for t in tables for c in t.columns.values() if c.name.casefold() == folded]
