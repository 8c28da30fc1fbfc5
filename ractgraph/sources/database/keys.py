"""Which of the keys that SQLAlchemy reflects hold for every row."""

import re
from typing import Any

from sqlalchemy import Connection, text

from ractgraph.model.schema import Table
from ractgraph.model.types import dialect_name
from ractgraph.sources.guarantees import add_unique_key, enforces_keys, only_leaves_out_nulls

# Each gives a table, its index or constraint that may not hold (NULL: none does), and the
# statement that made it, where that may yet show a harmless filter.
_LAPSED = {
    # A query of a table also gives the rows of those that inherit from it, past its keys.
    "postgres": """
        SELECT t.relname, i.relname, NULL FROM pg_index
        JOIN pg_class t ON t.oid = indrelid JOIN pg_class i ON i.oid = indexrelid
        JOIN pg_namespace n ON n.oid = t.relnamespace WHERE nspname = :schema AND NOT indisvalid
        UNION ALL SELECT relname, NULL, NULL FROM pg_inherits JOIN pg_class t ON t.oid = inhparent
        JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = :schema AND relkind = 'r'""",
    # SQLAlchemy takes the columns that an expression names for those of the index.
    "mysql": """
        SELECT table_name, index_name, NULL FROM information_schema.statistics
        WHERE table_schema = coalesce(:schema, database()) AND column_name IS NULL
        UNION ALL SELECT table_name, NULL, NULL FROM information_schema.tables
        WHERE table_schema = coalesce(:schema, database()) AND engine = 'MRG_MyISAM'""",
    # SQLAlchemy misses a filter that follows no space, and reads only its first line.
    "sqlite": """
        SELECT tbl_name, m.name, sql FROM sqlite_master m, pragma_index_list(tbl_name) i
        WHERE type = 'index' AND i.name = m.name AND i.partial AND :schema IS NULL""",
    # Editions 6 and 11 are the warehouses Synapse and Fabric.
    "tsql": """
        SELECT t.name, i.name, NULL FROM sys.indexes i
        JOIN sys.tables t ON t.object_id = i.object_id
        WHERE SCHEMA_NAME(t.schema_id) = :schema AND i.is_disabled = 1
        UNION ALL SELECT name, NULL, NULL FROM sys.tables WHERE SCHEMA_NAME(schema_id) = :schema
        AND CAST(SERVERPROPERTY('EngineEdition') AS int) IN (6, 11)""",
    "oracle": """
        SELECT table_name, constraint_name, NULL FROM all_constraints
        WHERE constraint_type IN ('P', 'U') AND validated <> 'VALIDATED'
        AND upper(owner) = upper(coalesce(:schema, sys_context('userenv', 'current_schema')))
        UNION ALL SELECT table_name, index_name, NULL FROM all_indexes WHERE status = 'UNUSABLE'
        AND upper(table_owner) = upper(coalesce(:schema, sys_context('userenv', 'current_schema')))
        """,
}
_WHERE = re.compile(r"(?i)\bWHERE\b")


class Keys:
    """Those of one namespace."""

    def __init__(self, connection: Connection, schema: str | None) -> None:
        dialect = dialect_name(connection.dialect.name)
        query = _LAPSED.get(dialect)
        rows = connection.execute(text(query), {"schema": schema}).all() if query else []
        self._lapsed = {_place(table, name): statement for table, name, statement in rows}
        self._enforced = enforces_keys(dialect)
        self._has_primary_keys = dialect != "clickhouse"  # whose own only sort the rows

    def add(self, table: Table, primary: dict[str, Any], uniques: list[dict[str, Any]]) -> None:
        if self._has_primary_keys and (columns := primary.get("constrained_columns")):
            table.primary_key = columns
            table.primary_key_inferred = not self._holds(table, primary, columns)
        for key in uniques:
            columns = key["column_names"]
            if key.get("unique", True) and all(columns) and self._holds(table, key, columns):
                add_unique_key(table, columns)

    def _holds(self, table: Table, key: dict[str, Any], columns: list[str]) -> bool:
        if not self._enforced or _place(table.name, None) in self._lapsed:
            return False
        options = key.get("dialect_options", {})
        filters = [str(value) for option, value in options.items() if option.endswith("_where")]
        if (place := _place(table.name, key.get("name"))) in self._lapsed:
            if not (statement := self._lapsed[place]):
                return False
            filters = _WHERE.split(statement, maxsplit=1)[-1:]
        return all(only_leaves_out_nulls(condition, columns) for condition in filters)


def _place(table: str, key: str | None) -> tuple[str, str]:
    return table.casefold(), (key or "").casefold()  # SQLAlchemy lowers Oracle's names
