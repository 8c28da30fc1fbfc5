"""The database that rows are meant for: its tables as they are now, and the rows that they hold."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import cast

from ractgraph.errors import RactgraphError
from ractgraph.loading.examine.catalog import Ask, asking, complete
from ractgraph.loading.examine.converted import Converted
from ractgraph.loading.examine.definition import Definition, Field
from ractgraph.loading.examine.numbers import MACROS
from ractgraph.loading.examine.texts import Texts
from ractgraph.loading.extract import extract
from ractgraph.loading.records import Wanted
from ractgraph.loading.stage import Stage, quoted
from ractgraph.model.allowed import allowed_values
from ractgraph.model.schema import DEFAULT_NAMESPACES, Schema, Table
from ractgraph.sources import ReadOptions, read_schema

_INGEST_AGAIN = "Ingest the target again, or name the database that it was read from."


class Target:
    """Without a database, the stored schema is the truth, and its tables are taken as empty."""

    def __init__(
        self,
        stage: Stage,
        stored: Schema,
        filled: Sequence[Table],
        database: str | Path | None,
        options: ReadOptions,
    ) -> None:
        self.stage, self.stored, self.database = stage, stored, database
        self._options = ReadOptions(samples=False, infer_keys=False, timeout=options.timeout)
        self._live, self._ask = stored, cast(Ask | None, None)
        if database is not None:
            self._live = read_schema(database, name=stored.name, options=self._options)
        self.texts = Texts(stage, None if database is None else self.asking)
        self._definitions: dict[tuple[str | None, str], Definition] = {}
        self._held: dict[int, list[Wanted]] = defaultdict(list)  # by the id of a definition
        self._filled = filled
        stage.db.execute(MACROS)
        with self.connected():
            for table in filled:
                self.definition(table)

    def connected(self) -> AbstractContextManager[object]:
        """Keeps one connection for all questions meanwhile, since a login is slow."""
        return nullcontext() if self.database is None else self.asking()

    @contextmanager
    def asking(self) -> Iterator[Ask]:
        if self._ask:
            yield self._ask
            return
        assert self.database is not None
        dialect = Definition.of(self._live.tables[0]).dialect
        try:
            with asking(self.database, dialect, self._options.timeout) as self._ask:
                yield self._ask
        finally:
            self._ask = None

    def table(self, stored: Table) -> Table:
        """The definition in force."""
        found = namesakes(self._live, stored.namespace, stored.name)
        if len(found) != 1:
            problem = "several tables" if found else "no table"
            raise RactgraphError(f"The target has {problem} named {stored.name}. {_INGEST_AGAIN}")
        return found[0]

    def held(self, stored: Table, columns: Sequence[str]) -> str:
        """A relation of the stage, with these columns of the rows that are in the target."""
        fields = [self.field(stored, name) for name in columns]
        if self.database is None:
            rows, names = (
                self.held_values(self.definition(stored), fields),
                [f.slot for f in fields],
            )
        else:
            rows, names = (
                self._read(self.definition(stored), fields),
                [quoted(f.name) for f in fields],
            )
        named = ", ".join(f"{a} AS {quoted(b)}" for a, b in zip(names, columns, strict=True))
        view = self.stage.name("held")
        self.stage.db.execute(f"CREATE VIEW {view} AS SELECT {named or 'NULL'} FROM {rows}")
        return view

    def allowed(self, stored: Table, column: str) -> list[str]:
        """What an enum or a CHECK's list takes. Empty where there is no such list."""
        return allowed_values(self.table(stored), self.field(stored, column).column)

    def definition(self, stored: Table) -> Definition:
        table = self.table(stored)
        if (place := (table.namespace, table.name)) not in self._definitions:
            definition = Definition.of(table)
            if self.database is not None:
                with self.asking() as ask:
                    complete(definition, ask)
            self._definitions[place] = definition
        return self._definitions[place]

    def parent(self, namespace: str | None, name: str) -> Definition:
        """That of the table which a key in force leads to."""
        return self.definition(namesakes(self._live, namespace, name)[0])

    def field(self, stored: Table, name: str) -> Field:
        if not (found := self.definition(stored).find(name)):
            raise RactgraphError(
                f"The target's {stored.name} has no column {name}. {_INGEST_AGAIN}"
            )
        return found

    def held_values(self, definition: Definition, fields: Sequence[Field]) -> str:
        """As `held`, with each column in its slot and in the type that loaded values have."""
        given = {field: quoted(field.name) for field in fields}
        return f"({Converted(self.stage, self.texts, self._read(definition, fields), given).query})"

    def _read(self, definition: Definition, fields: Sequence[Field]) -> str:
        names = list(dict.fromkeys(field.name for field in fields))
        if self.database is None:
            nothing = ", ".join(f"CAST(NULL AS VARCHAR) AS {quoted(n)}" for n in names or ["row"])
            return f"(SELECT {nothing} LIMIT 0)"
        if not self._held:  # the keys of all filled tables will be asked for: one read is quicker
            self._extract([(own, _keys(own)) for own in map(self.definition, self._filled)])
        if not any({*names} <= {*each.columns} for each in self._held[id(definition)]):
            self._extract([(definition, names)])
        return next(w.staged for w in self._held[id(definition)] if {*names} <= {*w.columns})

    def _extract(self, columns: list[tuple[Definition, list[str]]]) -> None:
        assert self.database is not None
        wanted = [Wanted(own.table, names, self.stage.name("held")) for own, names in columns]
        extract(self.stage, [self.database], wanted, self._options)
        for (own, _), each in zip(columns, wanted, strict=True):
            self._held[id(own)].append(each)


def _keys(definition: Definition) -> list[str]:
    fields = (definition.in_key(key) + definition.read_by(key.where) for key in definition.uniques)
    return list(dict.fromkeys(field.name for own in fields for field in own))


def namesakes(schema: Schema, namespace: str | None, name: str) -> list[Table]:
    """The tables that fit best. A dump and its database may differ in namespace and letter case."""

    def distance(table: Table) -> tuple[int, bool]:
        own, wanted = table.namespace or "", namespace or ""
        steps = (own == wanted, own.casefold() == wanted.casefold(), own in DEFAULT_NAMESPACES)
        return (*steps, True).index(True), table.name != name

    known = {(table.namespace or "").casefold() for table in schema.tables}
    found = [table for table in schema.tables if table.name.casefold() == name.casefold()]
    if namespace and namespace.casefold() in known:  # then a table elsewhere is another table
        found = [table for table in found if distance(table)[0] < 2]
    return [table for table in found if distance(table) == min(map(distance, found))]
