"""The few values that a column takes, where its type or a CHECK lists them."""

from functools import lru_cache
from typing import TYPE_CHECKING

from ractgraph.model.schema import Column, Table
from ractgraph.model.types import LOOSE, enum_labels

if TYPE_CHECKING:
    from sqlglot import exp


def allowed_values(table: Table, column: Column) -> list[str]:
    """In the order of their declaration, and empty if nothing lists them. NULL is not among them.

    >>> size = Column(name="size", type="enum('s','m','l')")
    >>> allowed_values(Table(name="t", columns=[size], checks=["size IN ('l', 's')"]), size)
    ['s', 'l']
    """
    has_twin = sum(other.name.casefold() == column.name.casefold() for other in table.columns) > 1
    fold = str if has_twin else str.casefold
    lists = [enum_labels(column.base_type or column.type)]
    for check in table.checks:
        names, values = _listing(check, "sqlite" if column.dialect == LOOSE else column.dialect)
        if set(map(fold, names)) == {fold(column.name)}:
            lists.append(list(values))
    first, *others = [values for values in lists if values] or [[]]
    return [value for value in first if all(value in other for other in others)]


@lru_cache(maxsize=1 << 12)
def _listing(check: str, dialect: str | None) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The columns and values of a condition that only says that a column has one of some values."""
    import sqlglot
    from sqlglot import exp

    names, values = set(), []
    try:
        condition = _bare(sqlglot.parse_one(check, dialect=dialect or "postgres"))
    except (sqlglot.errors.SqlglotError, ValueError, RecursionError):
        return (), ()
    waiting = [condition]
    while waiting:
        match part := _bare(waiting.pop()):
            case exp.Or():
                waiting += [part.expression, part.this]
                continue
            case exp.Is(expression=exp.Null()) if not part.args.get("negate"):
                listed = []
            case exp.In() if part.expressions:
                listed = part.expressions
            case exp.EQ(expression=exp.Any(this=inner)) if isinstance(_bare(inner), exp.Array):
                listed = _bare(inner).expressions
            case exp.EQ():
                listed = [part.expression]
            case _:
                return (), ()
        subject = _bare(part.this)
        names.add(subject.name if isinstance(subject, exp.Column) else "")
        values += [_literal(_bare(value)) for value in listed]
    return ((), ()) if None in values else (tuple(names), tuple(dict.fromkeys(map(str, values))))


def _bare(node: "exp.Expr") -> "exp.Expr":
    """Without the brackets and casts that PostgreSQL adds. One with a size may change a value."""
    while node.key == "paren" or (
        node.key == "cast" and all(n.key != "datatypeparam" for n in node.args["to"].walk())
    ):
        node = node.this
    return node


def _literal(node: "exp.Expr") -> str | None:
    if node.key == "neg" and _bare(node.this).is_number:
        return f"-{_bare(node.this).name}"
    return node.name if node.key in ("literal", "national") else None
