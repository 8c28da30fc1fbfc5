"""The names that databases give to keys and indexes, by which later migrations drop them."""

import re
from collections.abc import Iterator
from itertools import count

_POSTGRES_BYTES = 63
_NUMBERING = re.compile(r"_?\d+$")
_EITHER = ("primary", "unique")
# Names with a part that is drawn at random, or counted across the whole database.
_DRAWN = {
    r"PK__.*[0-9A-F]{8}|SYS_PK_\d+|PRIMARY_KEY_\w{1,4}|RDB\$PRIMARY\d+": ("primary",),
    r"UQ__.*[0-9A-F]{8}": ("unique",),
    r"SYS_C\d+|SYS_(?:CT|IDX|CONSTRAINT)_.+|SQL\d{12,}|INTEG_\d+|CONSTRAINT_[0-9A-F]+": _EITHER,
}


def postgres_names(table: str, columns: list[str], label: str) -> Iterator[str]:
    """PostgreSQL takes the first of these that is free. It shortens the longer part first.

    >>> names = postgres_names("pots", ["kiln", "year"], "key")
    >>> next(names), next(names)
    ('pots_kiln_year_key', 'pots_kiln_year_key1')
    """
    parts = [part.encode(errors="replace") for part in (table, "_".join(columns)) if part]
    for number in count():
        ending = f"{label}{number or ''}"
        room = _POSTGRES_BYTES - len(ending) - len(parts)
        lengths = [min(len(part), room) for part in parts]
        while sum(lengths) > room:
            lengths[0 if lengths[0] > lengths[-1] else -1] -= 1
        cut = (part[:n].decode(errors="ignore") for part, n in zip(parts, lengths, strict=True))
        yield "_".join([*cut, ending])


def mysql_names(first_column: str) -> Iterator[str]:
    yield first_column
    yield from (f"{first_column}_{number}" for number in count(2))


def folded(name: str, dialect: str = "") -> str:
    """As names are compared. PostgreSQL cuts a long one short, where it is given and dropped."""
    if dialect in ("postgres", "") and len(name) * 4 > _POSTGRES_BYTES:
        name = name.encode(errors="replace")[:_POSTGRES_BYTES].decode(errors="ignore")
    return name.casefold()


def unnumbered(name: str) -> str:
    return _NUMBERING.sub("", name).casefold()


def kinds_behind(name: str, dialect: str) -> tuple[str, ...]:
    """The kinds of key that a database may have drawn this name for, as Oracle does SYS_C0042."""
    if dialect in ("mysql", "postgres"):  # MariaDB's CONSTRAINT_1 is a check
        return ()
    return next((kinds for drawn, kinds in _DRAWN.items() if re.fullmatch(drawn, name.upper())), ())
