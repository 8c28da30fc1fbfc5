"""Turns the catalog into drafts that make a valid schema, and warns of what can't be in one."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator

from ractgraph.model.schema import DEFAULT_NAMESPACES, MAX_NAME_LENGTH, Column, ForeignKey, Table
from ractgraph.model.types import enum_type
from ractgraph.sources.draft import SAMPLE_ROWS, Draft
from ractgraph.sources.guarantees import add_unique_key, enforces_keys
from ractgraph.sources.sql.catalog import Catalog, Definition, Key, UserType
from ractgraph.sources.sql.rows import RowReader
from ractgraph.sources.sql.sampling import Layout, Row, Sample
from ractgraph.sources.sql.tokens import Unreadable

log = logging.getLogger(__name__)

_BOOLEANS = {"t": "true", "f": "false"}
_MAX_CHECK_TEXT = 50_000_000  # in all: a domain repeats its checks for each of its columns
_MAX_DOMAIN_DEPTH = 20


def make_drafts(catalog: Catalog, rows: RowReader) -> list[Draft]:
    kept = [definition for definition in catalog.tables if _is_kept(definition)]
    tables: dict[Definition, Table] = {}
    taken: dict[str, Definition] = {}
    for definition, namespace in zip(kept, _namespaces(kept), strict=True):
        name = definition.name.name
        first = taken.setdefault(f"{namespace}.{name}" if namespace else name, definition)
        if first is not definition:
            definition.context.warn(f"table {name} is left out: {first.context.place} has its name")
            continue
        for column in definition.columns:
            column.dialect = definition.context.engine or None
            enums = (t.labels for t in _types(catalog, definition, column) if t.labels is not None)
            column.base_type = next(map(enum_type, enums), None) or catalog.base_type(column.type)
        tables[definition] = Table(
            name=name,
            namespace=namespace,
            description=definition.description,
            columns=definition.columns,
        )
    for kinds in (("primary",), ("unique",), ("foreign",)):  # each needs those before it
        for definition in tables:
            for key in definition.live_keys(*kinds):
                try:
                    _add_key(catalog, tables, definition, key)
                except Unreadable as reason:
                    key.context.warn(
                        f"a {key.kind} key of table {definition.name} is left out: {reason}"
                    )
    _add_checks(catalog, tables)
    drafts = {definition: Draft(table) for definition, table in tables.items()}
    _add_rows(catalog, rows, drafts)
    return list(drafts.values())


def _is_kept(table: Definition) -> bool:
    if table.dropped or table.partition_of:
        return False
    names = [table.name.name, *(column.name for column in table.columns)]
    qualifiers = len(table.name.namespace or "") + len(table.name.database or "") + 2
    if not table.columns:
        table.context.warn(f"table {table.name} is left out: it has no columns")
    elif not all(names) or max(len(names[0]) + qualifiers, *map(len, names)) > MAX_NAME_LENGTH:
        table.context.warn(f"a table is left out: a name is empty or over {MAX_NAME_LENGTH} long")
    else:
        return True
    return False


def _namespaces(tables: list[Definition]) -> list[str | None]:
    """One spelling for each namespace, with the database only where it tells tables apart."""
    spellings: dict[str, str] = {}
    for table in tables:
        if table.name.namespace:
            spellings.setdefault(table.name.namespace.lower(), table.name.namespace)
    default = next((spellings[name] for name in DEFAULT_NAMESPACES if name in spellings), None)
    if len(spellings) == 1 and any(table.context.search_path for table in tables):
        default = next(iter(spellings.values()))  # one file set it, and the others rely on that
    named = {((t.name.namespace or "").lower(), t.name.name) for t in tables}
    if default and any(
        (default.lower(), t.name.name) in named for t in tables if not t.name.namespace
    ):
        default = None
    namespaces = [spellings.get((table.name.namespace or "").lower(), default) for table in tables]
    uses = Counter(zip(namespaces, (table.name.name for table in tables), strict=True))
    if len(uses) == len(tables):
        return namespaces
    return [
        ".".join(filter(None, (table.name.database, namespace))) or None
        for table, namespace in zip(tables, namespaces, strict=True)
    ]


def _types(catalog: Catalog, table: Definition, column: Column) -> list[UserType]:
    """The column's enum or domain, and those that it is built on."""
    types = [catalog.user_type(column.type, table.name.namespace)]
    while types[-1] and len(types) < _MAX_DOMAIN_DEPTH:
        types.append(types[-1].over)
    return list(filter(None, types))


def _add_checks(catalog: Catalog, tables: dict[Definition, Table]) -> None:
    room = _MAX_CHECK_TEXT
    for definition, table in tables.items():
        for check in _checks(catalog, definition):
            if (room := room - len(check)) < 0:
                definition.context.warn("the CHECKs from here on are left out: they are too many")
                return
            table.checks.append(check)
        table.checks = sorted(set(table.checks))


def _checks(catalog: Catalog, table: Definition) -> Iterator[str]:
    dialect, columns = table.context.engine, {c.name.casefold() for c in table.columns}
    owners = [table]
    for owner in owners:
        owners += [p for p in owner.parents if owner in p.children and p not in owners]
        for key in owner.live_keys("check"):
            if key.condition and key.usable and (key.inheritable or owner is table):
                yield key.condition.text(key.included, dialect, columns)
    for column in table.columns:
        for domain in _types(catalog, table, column):
            conditions = (key.condition for key in domain.constraints.live_keys("check"))
            yield from (c.text_for(column.name, dialect) for c in conditions if c)


def _add_key(
    catalog: Catalog, tables: dict[Definition, Table], owner: Definition, key: Key
) -> None:
    table = tables[owner]
    columns = _columns(owner, key.columns)
    names = [column.name for column in columns]
    if key.kind == "foreign":
        foreign_key = _foreign_key(catalog, tables, key, names)
        if foreign_key not in table.foreign_keys:
            table.foreign_keys.append(foreign_key)
    elif key.kind == "unique":
        if _holds(key):
            add_unique_key(table, names)
    elif key.context.engine != "clickhouse":  # whose primary key only sorts the rows
        table.primary_key, table.primary_key_inferred = names, not _holds(key)
        for column in columns if key.holds and key.context.engine != "bigquery" else ():
            column.nullable = False


def _holds(key: Key) -> bool:
    """A query of a table also gives the rows of those that inherit from it, past its keys."""
    table = key.table
    engines = (key.context.engine, table.context.engine)
    is_enforced = table.hybrid or all(map(enforces_keys, engines))
    return key.holds and is_enforced and all(child.dropped for child in table.children)


def _foreign_key(
    catalog: Catalog, tables: dict[Definition, Table], key: Key, names: list[str]
) -> ForeignKey:
    assert key.ref_name
    target = key.ref_table or catalog.find(key.ref_name, key.context)
    target = target and target.lineage()[-1]
    if target is None or target not in tables:
        raise Unreadable(f"there is no table {key.ref_name}")
    ref_table = tables[target]
    ref_columns = [c.name for c in _columns(target, key.ref_columns)] or ref_table.primary_key
    if len(ref_columns) != len(names):
        raise Unreadable(f"its columns don't pair with a key of table {key.ref_name}")
    if not key.ref_table and ref_columns == names and key in target.keys:  # users to auth.users
        raise Unreadable(f"there is no table {key.ref_name}")
    return ForeignKey(
        columns=names,
        ref_table=ref_table.name,
        ref_namespace=ref_table.namespace,
        ref_columns=ref_columns,
    )


def _columns(table: Definition, names: list[str]) -> list[Column]:
    columns = []
    for name in names:
        column = table.column(name)
        if column is None:
            raise Unreadable(f"there is no column {table.name}.{name}")
        columns.append(column)
    return columns


def _add_rows(catalog: Catalog, rows: RowReader, drafts: dict[Definition, Draft]) -> None:
    samples: dict[Definition, list[Sample]] = defaultdict(list)
    for definition in catalog.tables:
        if not definition.dropped:
            samples[definition.lineage()[-1]].append(definition.sample)
    for name, (context, sample) in rows.early.items():
        if table := catalog.find(name, context):
            samples[table.lineage()[-1]].append(sample)
        elif drafts and not catalog.has_known(name) and not catalog.is_no_table(name):
            context.warn(f"the rows of table {name} are left out: no file creates it")
    # A dump without any rows says nothing about how many its tables have.
    if not rows.sampler or not any(s.count for parts in samples.values() for s in parts):
        return
    if rows.sampler.limit < SAMPLE_ROWS:
        log.info("To stay within memory, %d rows of each table are sampled", rows.sampler.limit)
    for definition, draft in drafts.items():
        parts = samples[definition]
        if all(sample.complete for sample in parts):
            draft.table.rows = sum(sample.count for sample in parts)
        draft.values = _values(definition, rows.sampler.draw(parts))


def _values(table: Definition, rows: list[Row]) -> dict[str, list[str | None]]:
    by_column: dict[int, list[str | None]] = {id(column): [] for column in table.columns}
    lists: dict[tuple[int, int], list[list[str | None]] | None] = {}
    warned = False
    for row in rows:
        values = row.layout.parse(row.content) if isinstance(row.content, str) else row.content
        shape = (id(row.layout), len(values))
        if shape not in lists:
            columns = _receivers(table, row.layout, len(values))
            lists[shape] = None if columns is None else [by_column.get(id(c), []) for c in columns]
        receivers = lists[shape]
        if receivers is not None:
            for receiver, value in zip(receivers, values, strict=True):
                if value is not ...:
                    receiver.append(value)
        elif not warned:
            warned = True
            row.layout.context.warn(
                f"rows that don't fit the columns of table {table.name} are not sampled"
            )
    return {c.name: kept for c in table.columns if (kept := _readable(c, by_column[id(c)]))}


def _receivers(table: Definition, layout: Layout, width: int) -> list[Column | None] | None:
    """The column of each value in a row, or None if that can't be told."""
    columns = layout.columns
    if columns is None:
        columns = [table.column(n) for n in layout.names or [c.name for c in table.columns]]
    if len(columns) > width and not layout.names:
        given = [column for column in columns if id(column) not in table.generated]
        if len(given) == width:
            return given
        if layout.context.dialect == "postgres":  # which fills the rest with their defaults
            return columns[:width]
    return columns if len(columns) == width else None


def _readable(column: Column, values: list[str | None]) -> list[str | None]:
    if column.parsed_type.opaque:
        return [value for value in values if value is None]
    if column.parsed_type.family == "boolean":
        return [value and _BOOLEANS.get(value, value) for value in values]
    return values
