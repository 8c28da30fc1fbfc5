"""Enums and domains, as migrations create and change them."""

from ractgraph.sources.sql.catalog import Catalog, Definition, UserType
from ractgraph.sources.sql.columns import Clauses, read_type
from ractgraph.sources.sql.context import Context
from ractgraph.sources.sql.tokens import Cursor, Name, split


def user_type(catalog: Catalog, context: Context, cursor: Cursor) -> None:
    """CREATE or ALTER, of a TYPE or a DOMAIN, from the second word on."""
    cursor.accept("OR", "REPLACE")
    is_domain = cursor.take().word == "DOMAIN"
    cursor.condition()
    name = context.name(cursor)
    name = name._replace(namespace=name.namespace or next(iter(context.search_path), None))
    if cursor.accept("AS", "ENUM", "("):
        labels = [part.text() or "" for part in split(cursor.tokens[cursor.position - 1].items)]
        if Cursor(cursor.tokens[cursor.position - 1].items).peek().kind != "word":  # not a query
            catalog.name_type(name, UserType(Definition(name, context), labels=labels))
    elif cursor.peek().word in ("ADD", "DROP", "RENAME", "SET", "OWNER", "VALIDATE"):
        if known := catalog.user_type(str(name)):
            _alter(catalog, context, known, cursor)
    elif is_domain:
        cursor.skip("AS")
        base = read_type(cursor)
        catalog.base_types[name.name.casefold()].add(catalog.base_type(base) or base)
        domain = UserType(Definition(name, context), over=catalog.user_type(base))
        catalog.name_type(name, domain)
        Clauses(catalog, domain.constraints, context).read(cursor)


def _alter(catalog: Catalog, context: Context, known: UserType, cursor: Cursor) -> None:
    labels, constraints = known.labels, known.constraints
    if cursor.accept("RENAME", "TO"):  # the old name stays, since columns are declared with it
        catalog.name_type(Name(cursor.identifier(), constraints.name.namespace), known)
    elif labels is not None and cursor.accept("ADD", "VALUE"):
        cursor.condition()
        label, side, other = cursor.text() or "", cursor.take().word, cursor.text()
        place = labels.index(other) + (side == "AFTER") if other in labels else len(labels)
        labels[place:place] = [] if label in labels else [label]
    elif labels is not None and cursor.accept("RENAME", "VALUE"):
        old, _, new = cursor.text(), cursor.take(), cursor.text() or ""
        labels[:] = [new if label == old else label for label in labels]
    elif cursor.accept("DROP", "CONSTRAINT"):
        cursor.condition()
        for key in constraints.keys_named(cursor.identifier()):
            key.drop()
    elif cursor.accept("ADD"):
        Clauses(catalog, constraints, context).read(cursor)
