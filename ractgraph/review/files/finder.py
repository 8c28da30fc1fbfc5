"""From names in cells to the column that they mean."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ractgraph.errors import RactgraphError, did_you_mean
from ractgraph.model.schema import Schema, split_uid
from ractgraph.sources.grid import clean_name

_QUOTES = ("[]", "``", '""')


class Names(NamedTuple):
    """A part that the file doesn't give is empty."""

    schema: str
    table: str
    column: str

    @classmethod
    def of(cls, uid: str) -> "Names":
        schema, *table, column = split_uid(uid)
        return cls(schema, ".".join(table), column)

    def cleaned(self) -> "Names":
        return Names(*map(clean_name, self))

    def folded(self) -> "Names":
        return Names(*(part.casefold() for part in self.cleaned()))

    def __str__(self) -> str:
        return ".".join(filter(None, self))


class _Entry(NamedTuple):
    uid: str
    schema: str
    names: Names  # as they are spelled in the schema


class Finder:
    def __init__(self, schemas: Iterable[Schema]) -> None:
        self._entries: dict[Names, list[_Entry]] = defaultdict(list)
        self._uids: list[str] = []
        self._qualifiers: dict[str, set[str]] = {}
        for schema in schemas:
            uids, hosts = schema.column_uids(), schema.table_of_columns()
            self._uids += uids
            spaces = {table.namespace or schema.name for table in schema.tables}
            self._qualifiers[schema.name] = {
                clean_name(n).casefold() for n in (schema.name, *spaces)
            }
            for uid, host, column in zip(uids, hosts, schema.columns(), strict=True):
                table = schema.tables[host]
                owners = {(s, t) for s in ("", schema.name) for t in ("", table.name)}
                if space := table.namespace:
                    full = f"{space}.{table.name}"
                    owners |= {(space, table.name), ("", full), (schema.name, full)}
                for owner in owners:
                    names = Names(*owner, column.name)
                    self._entries[names.folded()].append(_Entry(uid, schema.name, names))

    def is_in(self, names: Names, schema: str | None) -> bool:
        """Whether the row's schema cell leaves it possible."""
        return schema is None or names.folded().schema in ("", *self._qualifiers[schema])

    def find(self, names: Names, schema: str | None, where: str) -> str:
        for reading in _readings(names):
            entries = [
                e for e in self._entries.get(reading.folded(), ()) if schema in (None, e.schema)
            ]
            # What a schema is called here outranks a namespace, and exact spelling the rest.
            entries = [e for e in entries if e.schema == reading.schema] or entries
            entries = [e for e in entries if e.names.cleaned() == reading.cleaned()] or entries
            entries = [e for e in entries if e.names == reading] or entries
            found = list(dict.fromkeys(entry.uid for entry in entries))
            if len(found) == 1:
                return found[0]
            if found:
                remedy = "Write its table in full" if schema else "Pass --source and --target"
                raise RactgraphError(f"{where}: {names} can be {found[0]} or {found[1]}. {remedy}.")
        if names.schema and not any(self.is_in(names, known) for known in self._qualifiers):
            hint = did_you_mean(names.schema, self._qualifiers) or (
                " Ingest it, or take only the rows between two schemas with --source and --target."
            )
            raise RactgraphError(f"{where}: there is no schema {names.schema}.{hint}")
        full = names._replace(schema=names.schema or schema or "")
        raise RactgraphError(
            f"{where}: there is no column {full}.{did_you_mean(str(full), self._uids)}"
        )


def _readings(names: Names) -> Iterable[Names]:
    """As written; then without SQL's quotes; then with the column's cell read as a dotted name."""
    yield names
    yield Names(*(".".join(map(_unquoted, part.split("."))) for part in names))
    *owner, column = map(_unquoted, split_uid(names.column) or [""])
    if owner and names.table in ("", ".".join(owner)):
        yield Names(names.schema, ".".join(owner), column)
        if not names.schema and len(owner) > 1:
            yield Names(owner[0], ".".join(owner[1:]), column)
    if not names.schema and "." in names.table:
        schema, _, table = names.table.partition(".")
        yield Names(schema, table, names.column)


def _unquoted(name: str) -> str:
    return name[1:-1] if name[:1] + name[-1:] in _QUOTES else name
