"""Keys as dictionaries and catalogues give them, tied to the tables and columns that they mean."""

import logging
import re
from collections import defaultdict
from typing import NamedTuple

from ractgraph.errors import RactgraphError, did_you_mean
from ractgraph.model.schema import ForeignKey, Table

log = logging.getLogger(__name__)

_CALL = re.compile(r"(.+?)\s*\((.+)\)")
_QUALIFIED = re.compile(r"[^\s:]+(?:\.| ?\()[^\s:]+")
_QUOTES = str.maketrans("", "", '"`[]')


class Reference(NamedTuple):
    table: Table
    column: str
    target: str  # `table.column`, `table(column)` or `table`, with or without a namespace
    where: str


def link(references: list[Reference], tables: list[Table]) -> None:
    """Give each table its keys. References that together cover a composite key become one."""
    by_name: defaultdict[str, list[Table]] = defaultdict(list)
    for table in tables:
        by_name[table.name.casefold()].append(table)
        if table.namespace:
            by_name[f"{table.namespace}.{table.name}".casefold()].append(table)

    pairs: dict[tuple[int, int], tuple[Table, Table, list[tuple[str, str]]]] = {}
    for reference in references:
        try:
            parent, column = _resolve(reference, by_name)
        except RactgraphError:
            if _QUALIFIED.fullmatch(reference.target):
                raise
            # Such as "ISO 3166", in a column of references to documents.
            log.warning("%s: the reference names no table or column here.", reference.where)
            continue
        _, _, found = pairs.setdefault(
            (id(reference.table), id(parent)), (reference.table, parent, [])
        )
        if (reference.column, column) not in found:
            found.append((reference.column, column))

    for table, parent, found in pairs.values():
        keys = [[pair] for pair in found]
        if sorted(column for _, column in found) == sorted(parent.primary_key):
            keys = [sorted(found, key=lambda pair: parent.primary_key.index(pair[1]))]
        table.foreign_keys += [
            ForeignKey(
                columns=[own for own, _ in key],
                ref_table=parent.name,
                ref_namespace=parent.namespace,
                ref_columns=[referenced for _, referenced in key],
            )
            for key in keys
        ]


def respell_keys(tables: list[Table]) -> None:
    """SQLite and DuckDB keep a key as it was typed: in any letter case, its columns left out."""
    exact = {(table.namespace, table.name): table for table in tables}
    folded = {(table.namespace, table.name.lower()): table for table in tables}
    for table in tables:
        for key in list(table.foreign_keys):
            parent = exact.get((key.ref_namespace, key.ref_table))
            if parent := parent or folded.get((key.ref_namespace, key.ref_table.lower())):
                key.ref_table = parent.name
                key.columns = _spelled(table, key.columns)
                key.ref_columns = _spelled(parent, key.ref_columns) or parent.primary_key
                known = {column.name for column in parent.columns}
                if len(key.columns) != len(key.ref_columns) or not known.issuperset(
                    key.ref_columns
                ):
                    log.warning("A key of %s names no columns of %s.", table.name, parent.name)
                    table.foreign_keys.remove(key)


def _spelled(table: Table, names: list[str]) -> list[str]:
    return [_find_column(table, name) or name for name in names]


def _find_column(table: Table, name: str) -> str | None:
    names = [column.name for column in table.columns]
    return name if name in names else next((n for n in names if n.lower() == name.lower()), None)


def _resolve(reference: Reference, by_name: dict[str, list[Table]]) -> tuple[Table, str]:
    target = reference.target
    plain = _CALL.sub(r"\1.\2", target).translate(_QUOTES)
    # Names may hold dots, so try each dot as the one before the column, then the table alone.
    readings = [
        (text[:dot].strip(), text[dot + 1 :].strip())
        for text in dict.fromkeys((target, plain))
        for dot in reversed(range(len(text)))
        if text[dot] == "."
    ]
    problem = None
    for table_name, column in [*readings, (plain, "")]:
        if candidates := by_name.get(table_name.casefold()):
            parent = _choose(reference, table_name, candidates)
            column = column or (parent.primary_key[0] if len(parent.primary_key) == 1 else "")
            wanted = column or reference.column
            if found := _find_column(parent, wanted):
                return parent, found
            names = [c.name for c in parent.columns]
            problem = problem or (
                f"table {parent.name} has no column {wanted}.{did_you_mean(wanted, names)}"
            )
    if not problem:
        missing = plain.rpartition(".")[0] or plain
        known = [tables[0].name for tables in by_name.values()]
        remedy = did_you_mean(missing, known) or " Add it, or remove the reference."
        problem = f"there is no table {missing[:80]}.{remedy}"
    raise RactgraphError(
        f"{reference.where}: {reference.table.name}.{reference.column} references "
        f"{target[:120]}, but {problem}"
    )


def _choose(reference: Reference, name: str, tables: list[Table]) -> Table:
    tables = [t for t in tables if t.namespace == reference.table.namespace] or tables
    tables = [t for t in tables if t.name == name] or tables
    if len(tables) > 1:
        raise RactgraphError(
            f"{reference.where}: several tables are called {name}. "
            "Write the reference as schema.table.column."
        )
    return tables[0]
