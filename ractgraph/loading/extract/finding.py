"""Which table and columns of a database a stored table stands for."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from ractgraph.errors import RactgraphError
from ractgraph.loading.extract.snapshots import Listed
from ractgraph.loading.records import Wanted
from ractgraph.model.schema import DEFAULT_NAMESPACES, Table


class Part(NamedTuple):
    wanted: Wanted
    table: Listed
    columns: list[str]  # in the database's spelling


def find(wanted: Sequence[Wanted], listed: list[Listed]) -> list[Part]:
    """Passes over a table that isn't there, since a file may hold it."""
    parts, missing = [], []
    taken: dict[int, tuple[str | None, str]] = {}
    for each in wanted:
        if not (table := _table(each.table, listed)):
            continue
        stored = each.table.namespace, each.table.name
        if taken.setdefault(id(table), stored) != stored:
            raise RactgraphError(
                f"The database has one table {table.name} where the schema has several. "
                "Ingest the schema from the database that holds the rows."
            )
        present = table.snapshot.find_columns(table)
        spelled = {column: _spellings(column, present) for column in each.columns}
        missing += [f"{table.name}.{name}" for name, found in spelled.items() if len(found) != 1]
        parts.append(Part(each, table, [name for found in spelled.values() for name in found]))
    if missing:
        raise RactgraphError(
            f"These columns weren't found: {', '.join(dict.fromkeys(missing))}. "
            "Check that this user may read them, or ingest the schema again."
        )
    return parts


def _table(stored: Table, listed: list[Listed]) -> Listed | None:
    """A dump or a dictionary may have given it no namespace, or one that the database lacks."""
    namespaces = _spellings(stored.namespace or "", {t.namespace or "" for t in listed} - {""})
    if namespaces and (stored.namespace or "").lower() not in DEFAULT_NAMESPACES:
        listed = [table for table in listed if table.namespace in namespaces]
    names = _spellings(stored.name, {table.name for table in listed})
    namesakes = [table for table in listed if table.name in names]
    found = (
        [table for table in namesakes if table.namespace in namespaces]
        or [table for table in namesakes if table.namespace in (None, *DEFAULT_NAMESPACES)]
        or namesakes
    )
    if len(found) > 1:
        labels = ", ".join(sorted(table.label for table in found))
        raise RactgraphError(
            f"The table {stored.name} may be any of {labels}. "
            "Ingest the schema from the database that holds the rows."
        )
    return found[0] if found else None


def _spellings(name: str, known: Collection[str]) -> list[str]:
    return [name] if name in known else [k for k in known if k.casefold() == name.casefold()]
