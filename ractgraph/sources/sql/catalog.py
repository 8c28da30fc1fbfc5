"""The tables that the statements so far have left, and how a name finds one."""

from collections import defaultdict
from dataclasses import dataclass, field

from ractgraph.errors import RactgraphError
from ractgraph.model.schema import Column
from ractgraph.sources.draft import MAX_COLUMNS
from ractgraph.sources.sql.context import Context
from ractgraph.sources.sql.sampling import Sample
from ractgraph.sources.sql.tokens import Name, Unreadable

DEFAULT_NAMESPACES = ("public", "dbo", "main")


class Missing(Exception):
    """A statement needs a table or column that has not been created, at least not yet."""

    def __init__(self, table: Name, column: str | None = None) -> None:
        super().__init__(f"column {table}.{column}" if column else f"table {table}")
        self.table = table


@dataclass(eq=False)
class Key:
    kind: str  # primary, unique or foreign
    name: str
    columns: list[str]
    context: Context
    ref_name: Name | None = None
    ref_columns: list[str] = field(default_factory=list)
    ref_table: "Definition | None" = None  # once known, the key follows it through renames
    dropped: bool = False


@dataclass(eq=False)
class Definition:
    """A table while the script is still changing it."""

    name: Name
    context: Context
    description: str | None = None
    columns: list[Column] = field(default_factory=list)
    generated: set[int] = field(default_factory=set)  # ids of columns that an INSERT may omit
    keys: list[Key] = field(default_factory=list)
    incoming: list[Key] = field(default_factory=list)
    parents: "list[Definition]" = field(default_factory=list)  # it inherits their columns
    children: "list[Definition]" = field(default_factory=list)
    partition_of: "Definition | None" = None
    sample: Sample = field(default_factory=Sample)
    dropped: bool = False
    _by_name: dict[str, list[Column]] = field(default_factory=dict)

    def column(self, name: str) -> Column | None:
        """The exact spelling wins, then the one that an unquoted name folds to."""
        alike = self._by_name.get(name.casefold())
        if not alike or len(alike) == 1:
            return alike[0] if alike else None
        return min(alike, key=lambda column: (column.name != name, not column.name.islower()))

    def require(self, name: str) -> Column:
        column = self.column(name)
        if column is None:
            raise Missing(self.name, name)
        return column

    def add(self, column: Column) -> None:
        self.columns.append(column)
        self._by_name.setdefault(column.name.casefold(), []).append(column)

    def move(self, column: Column, after: Column | None) -> None:
        if column is not after:
            self.columns = [other for other in self.columns if other is not column]
            self.columns.insert(self.columns.index(after) + 1 if after else 0, column)

    def remove(self, column: Column) -> None:
        for key, names in self._key_columns():
            key.dropped |= any(self.column(name) is column for name in names)
        self.columns.remove(column)
        self._by_name[column.name.casefold()].remove(column)

    def rename(self, column: Column, new: str) -> None:
        if any(o.name == new and o is not column for o in self._by_name.get(new.casefold(), ())):
            raise Unreadable(f"the column {new} is there already")
        for _, names in self._key_columns():
            names[:] = [new if self.column(name) is column else name for name in names]
        self._by_name[column.name.casefold()].remove(column)
        column.name = new
        self._by_name.setdefault(new.casefold(), []).append(column)

    def live_keys(self, *kinds: str) -> list[Key]:
        return [key for key in self.keys if not key.dropped and (not kinds or key.kind in kinds)]

    def keys_named(self, name: str, *kinds: str) -> list[Key]:
        keys = self.live_keys(*kinds)
        named = [key for key in keys if key.name.casefold() == name.casefold()]
        # MySQL numbers the foreign keys that were given no name.
        stem, _, number = name.rpartition("_ibfk_")
        if not named and stem and number.isdecimal() and len(number) < 5:
            unnamed = [key for key in self.keys if key.name.endswith("_fkey")]
            return unnamed[int(number) - 1 : int(number)]
        return named

    def lineage(self) -> "list[Definition]":
        """This table, and those that it is a partition of, outwards."""
        tables = [self]
        while parent := tables[-1].partition_of:
            tables.append(parent)
        return tables

    def _key_columns(self) -> list[tuple[Key, list[str]]]:
        return [(k, k.columns) for k in self.keys] + [(k, k.ref_columns) for k in self.incoming]


class Catalog:
    def __init__(self) -> None:
        self.tables: list[Definition] = []  # the dropped ones too
        self.dropped: dict[Name, Definition] = {}
        self.not_tables: set[str] = set()  # views, and tables whose warning has been given
        self.temporary: set[str] = set()
        self._indexes: dict[str, list[Key]] = defaultdict(list)
        self._by_name: dict[str, dict[str, list[Definition]]] = {}  # then by namespace
        self._unlinked: dict[str, list[tuple[Key, Name]]] = defaultdict(list)
        self._new_names: list[str] = []
        self._columns = 0

    def find(self, name: Name, context: Context, strictly: bool = False) -> Definition | None:
        """The table that a name means. Unless `strictly`, a sole near miss will do."""
        homes = self._by_name.get(name.name.casefold(), {})
        path = _path(name, context)
        # A dump of a thousand tenants has a thousand namesakes: try the likely homes first.
        near = [table for home in {*path, "", *DEFAULT_NAMESPACES} for table in homes.get(home, ())]
        if not near and not strictly:
            near = [table for tables in homes.values() for table in tables]
        ranked = [(rank, t) for t in near if (rank := _rank(t.name, name, context, strictly))]
        ranked.sort(key=lambda pair: pair[0])
        if not ranked or (len(ranked) > 1 and ranked[0][0] == ranked[1][0]):
            return None
        return ranked[0][1]

    def require(self, name: Name, context: Context) -> Definition:
        table = self.find(name, context)
        if table is None or self.is_temporary(name):
            raise Missing(name)
        return table

    def add_temporary(self, name: Name) -> None:
        self.temporary.add(name.name.casefold())
        self.not_tables.add(name.name.casefold())

    def is_temporary(self, name: Name) -> bool:
        return not name.namespace and name.name.casefold() in self.temporary

    def is_no_table(self, name: Name) -> bool:
        folded = name.name.casefold()
        return folded in self.not_tables or folded.startswith(("sqlite_", "#", "@"))

    def has_known(self, name: Name) -> bool:
        """Whether any table has ever had this name."""
        return name.name.casefold() in self._by_name

    def link(self, key: Key, name: Name) -> None:
        """Tie a foreign key to the table of this name, now or when there is one."""
        key.ref_table = self.find(name, key.context, strictly=True)
        if key.ref_table:
            key.ref_table.incoming.append(key)
        else:
            self._unlinked[name.name.casefold()].append((key, name))

    def add(self, table: Definition) -> None:
        self.tables.append(table)
        self._register(table)

    def take_new_names(self) -> list[str]:
        """The folded names that tables have taken since the last call."""
        names, self._new_names = self._new_names, []
        return names

    def name_key(self, key: Key, name: str) -> None:
        key.name = name
        if key.kind == "unique":
            self._indexes[name.casefold()].append(key)

    def indexes(self, name: str, table: Definition | None = None) -> list[Key]:
        """The unique indexes of this name, which DROP INDEX may give without their table's."""
        if table:
            return table.keys_named(name, "unique")
        keys = self._indexes.get(name.casefold(), ())
        return [key for key in keys if not key.dropped and key.name.casefold() == name.casefold()]

    def count(self, columns: int, context: Context) -> None:
        self._columns += columns
        if self._columns > MAX_COLUMNS:
            raise RactgraphError(
                f"{context.place}: the schema passes {MAX_COLUMNS:,} columns, the most that are "
                "read. Dump fewer tables."
            )

    def drop(self, table: Definition, cascade: bool = False) -> None:
        table.dropped = True
        self.dropped[table.name] = table
        self._columns -= len(table.columns)
        self._home(table.name).remove(table)
        for key in table.keys + (table.incoming if cascade else []):
            key.dropped = True
        for key in table.incoming:  # SQLite alters a table by putting a copy in its place
            if not key.dropped:
                self.link(key, table.name)

    def rename(self, table: Definition, new: Name) -> None:
        """Move the table to a name, whose missing parts stay as they were."""
        old = table.name
        new = new._replace(
            namespace=new.namespace or old.namespace, database=new.database or old.database
        )
        displaced = self.find(new, table.context, strictly=True)
        if displaced and displaced is not table:
            self.drop(displaced)
        self._home(old).remove(table)
        table.name = new
        self._register(table)

    def _register(self, table: Definition) -> None:
        folded = table.name.name.casefold()
        self._home(table.name).append(table)
        self._new_names.append(folded)
        for key, name in self._unlinked.pop(folded, ()):
            self.link(key, name)

    def _home(self, name: Name) -> list[Definition]:
        homes = self._by_name.setdefault(name.name.casefold(), {})
        return homes.setdefault((name.namespace or "").lower(), [])


def _path(name: Name, context: Context) -> list[str]:
    return [part.lower() for part in ((name.namespace,) if name.namespace else context.search_path)]


def _rank(known: Name, wanted: Name, context: Context, strictly: bool) -> tuple[int, ...] | None:
    """How far a table's name is from the one wanted, or None if it can't be meant."""
    database = wanted.database or context.database
    elsewhere = bool(database and known.database and database.lower() != known.database.lower())
    respelled = known.name != wanted.name
    if strictly and (elsewhere or (respelled and _case_matters(known, wanted, context))):
        return None
    path = _path(wanted, context)
    namespace = (known.namespace or "").lower()
    if namespace in path:
        distance = path.index(namespace)
    elif all(part in ("", *DEFAULT_NAMESPACES) for part in (namespace, *path[:1])):
        distance = len(path) + bool(namespace)
    elif strictly or (path and namespace) or (wanted.namespace and context.dialect == "postgres"):
        return None
    else:
        distance = len(path) + 2 + (namespace not in ("", *DEFAULT_NAMESPACES))
    return elsewhere, distance, respelled, not known.name.islower()


def _case_matters(known: Name, wanted: Name, context: Context) -> bool:
    if context.dialect in ("tsql", "sqlite"):
        return False
    if known.quoted and wanted.quoted:
        return True
    # An unquoted name folds to one case, so it never means a quoted one in mixed case.
    fixed = known if known.quoted else wanted
    return fixed.quoted and fixed.name not in (fixed.name.lower(), fixed.name.upper())
