"""The tables that the statements so far have left, and how a name finds one."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count
from typing import ClassVar

from ractgraph.errors import RactgraphError
from ractgraph.model.schema import DEFAULT_NAMESPACES, Column
from ractgraph.sources.draft import MAX_COLUMNS
from ractgraph.sources.sql.conditions import Condition
from ractgraph.sources.sql.context import Context
from ractgraph.sources.sql.key_names import folded, mysql_names, postgres_names
from ractgraph.sources.sql.sampling import Sample
from ractgraph.sources.sql.tokens import Name, Unreadable


class Missing(Exception):
    """A statement needs a table or column that has not been created, at least not yet."""

    def __init__(self, table: Name, column: str | None = None) -> None:
        super().__init__(f"column {table}.{column}" if column else f"table {table}")
        self.table = table


@dataclass(eq=False)
class Key:
    """A constraint or an index. Those that make nothing unique are kept for their names."""

    INDEXES: ClassVar = ("primary", "unique", "index")

    kind: str  # primary, unique, foreign, index, not null or check
    table: "Definition"
    columns: list[str]
    context: Context
    names: list[str] = field(default_factory=list)  # its own, or what each database would call it
    named: bool = False  # by the script
    is_constraint: bool = True
    included: list[str] = field(default_factory=list)  # further columns, which it can't outlive
    ref_name: Name | None = None
    ref_columns: list[str] = field(default_factory=list)
    ref_table: "Definition | None" = None  # once known, the key follows it through renames
    dropped: bool = False
    validated: bool = True  # False: some rows may not have been checked
    usable: bool = True  # its index; of a check, whether new rows are held to it
    doubted: bool = False  # it may be what was dropped under a name that the scripts don't tell
    condition: Condition | None = None  # a check's, whose names `included` keeps up to date
    inheritable: bool = True

    @property
    def holds(self) -> bool:
        return self.validated and self.usable and not self.doubted

    def is_called(self, name: str) -> bool:
        dialect = self.context.dialect
        return any(folded(own, dialect) == folded(name, dialect) for own in self.names)

    def has_columns(self, names: list[str]) -> bool:
        return set(map(str.casefold, self.columns)) == set(map(str.casefold, names))

    def drop(self) -> None:
        self.dropped = True
        self.validate(False)

    def validate(self, validated: bool) -> None:
        self.validated = validated
        for name in self.columns if self.kind == "not null" else ():
            if column := self.table.column(name):
                column.nullable = not validated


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
    hybrid: bool = False  # Snowflake enforces the keys of these tables alone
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
        found = [key for key in self.live_keys(*kinds) if key.is_called(name)]
        # MySQL numbers the foreign keys that were given no name.
        stem, _, number = name.rpartition("_ibfk_")
        if not found and stem and number.isdecimal() and len(number) < 5:
            unnamed = [key for key in self.keys if key.kind == "foreign" and not key.named]
            return unnamed[int(number) - 1 : int(number)]
        if name.upper() == "PRIMARY" and (not kinds or "primary" in kinds):  # as MySQL calls it
            return found or self.live_keys("primary")
        return [key for key in found if key.named] or found

    def lineage(self) -> "list[Definition]":
        """This table, and those that it is a partition of, outwards."""
        tables = [self]
        while parent := tables[-1].partition_of:
            tables.append(parent)
        return tables

    def _key_columns(self) -> list[tuple[Key, list[str]]]:
        own = [(key, names) for key in self.keys for names in (key.columns, key.included)]
        return own + [(key, key.ref_columns) for key in self.incoming]


@dataclass(eq=False)
class UserType:
    """An enum or a domain."""

    constraints: Definition
    labels: list[str] | None = None
    over: "UserType | None" = None  # what a domain is built on


class Catalog:
    def __init__(self) -> None:
        self.tables: list[Definition] = []  # the dropped ones too
        self.dropped: dict[Name, Definition] = {}
        self.not_tables: set[str] = set()  # views, and tables whose warning has been given
        self.temporary: set[str] = set()
        self.base_types: dict[str, set[str]] = defaultdict(set)  # of domains and alias types
        self._types: dict[str, dict[str, UserType]] = defaultdict(dict)  # by name and namespace
        self._indexes: dict[str, dict[str, list[Key]]] = defaultdict(dict)  # by name and namespace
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

    def base_type(self, declared: str) -> str | None:
        """None for a name that has several meanings, as it may in two namespaces."""
        found = self.base_types.get(declared.rpartition(".")[2].casefold(), ())
        return next(iter(found)) if len(found) == 1 else None

    def name_type(self, name: Name, meaning: UserType) -> None:
        self._types[name.name.casefold()][_index_home(name.namespace)] = meaning

    def user_type(self, declared: str, near: str | None = None) -> UserType | None:
        """A bare name means the only such type, or else that of the namespace `near`."""
        namespace, _, name = declared.rpartition(".")
        homes = self._types.get(name.casefold(), {})
        if len(homes) == 1 and not namespace:
            return next(iter(homes.values()))
        return homes.get(_index_home(namespace or near))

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
        key.names, key.named = [name], True
        self.list_key(key)

    def default_names(self, key: Key) -> list[str]:
        """What PostgreSQL would call it and, unless the script is for another, what MySQL would."""
        table = key.table
        if key.kind == "check":
            return _check_names(key)
        if not key.columns or key.kind == "not null":
            return []

        def is_free(name: str) -> bool:
            # A table of the same name is about to be replaced, and its indexes with it.
            owners = (other.table.name for other in self.indexes_in(name, table.name.namespace))
            return not table.keys_named(name) and all(o.name == table.name.name for o in owners)

        label = {"primary": "pkey", "foreign": "fkey"}.get(key.kind, "key")
        columns = [] if key.kind == "primary" else key.columns + key.included
        tried = postgres_names(table.name.name, columns, label if key.is_constraint else "idx")
        names = [next(filter(is_free, tried))]
        if key.kind in ("unique", "index") and key.context.dialect in ("mysql", ""):
            tried = mysql_names(key.columns[0])
            names.append(next(name for name in tried if not table.keys_named(name, *Key.INDEXES)))
        return names

    def list_key(self, key: Key) -> None:
        """Under its first name, by which DROP INDEX may give it without its table's."""
        if key.kind in Key.INDEXES and key.names:
            homes = self._indexes[folded(key.names[0])]
            homes.setdefault(_index_home(key.table.name.namespace), []).append(key)

    def indexes_in(self, name: str, namespace: str | None) -> list[Key]:
        home = _index_home(namespace)
        return [
            key
            for key in dict.fromkeys(self._indexes.get(folded(name), {}).get(home, ()))
            if not key.dropped
            and key.is_called(name)
            and _index_home(key.table.name.namespace) == home
        ]

    def indexes(self, name: Name, context: Context) -> list[Key]:
        """Those of the nearest namespace that has one. Where none is near, all that it may mean."""
        homes = [name.namespace] if name.namespace else [*context.search_path, ""]
        for home in homes:
            if found := self.indexes_in(name.name, home):
                return [key for key in found if key.named] or found
        others = [""] if name.namespace else self._indexes.get(folded(name.name), ())
        if name.namespace and context.dialect in ("postgres", "tsql"):
            return []
        return [key for home in others for key in self.indexes_in(name.name, home)]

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
        for key in table.live_keys() if new.namespace != old.namespace else ():
            self.list_key(key)

    def _register(self, table: Definition) -> None:
        folded = table.name.name.casefold()
        self._home(table.name).append(table)
        self._new_names.append(folded)
        for key, name in self._unlinked.pop(folded, ()):
            self.link(key, name)

    def _home(self, name: Name) -> list[Definition]:
        homes = self._by_name.setdefault(name.name.casefold(), {})
        return homes.setdefault((name.namespace or "").lower(), [])


def _check_names(key: Key) -> list[str]:
    table, columns = key.table.name.name, sorted({name.casefold() for name in key.included})
    tried = [
        postgres_names(table, columns if len(columns) == 1 and key.table.columns else [], "check")
    ]
    if key.context.dialect in ("mysql", ""):
        tried.append(f"{table}_chk_{number}" for number in count(1))
    if key.context.dialect == "mysql" and not key.columns:  # MariaDB
        tried.append(f"CONSTRAINT_{number}" for number in count(1))
    taken = {name for other in key.table.live_keys() for name in other.names}
    return [next(name for name in names if name not in taken) for names in tried]


def _index_home(namespace: str | None) -> str:
    home = (namespace or "").lower()
    return "" if home in DEFAULT_NAMESPACES else home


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
