"""Which columns are known to hold secrets or personal data. Names suggest, and values confirm.

A column that is not recognised here is masked all the same, unless `harmless` finds a reason to
show it. Recognising one vetoes any such reason, keeps a secret from being sketched, and tells the
matcher what a masked column holds.
"""

import re
from collections import Counter
from collections.abc import Callable
from functools import cached_property

from ractgraph.model.schema import Column, Masking
from ractgraph.model.types import MOMENTS, ColumnType
from ractgraph.sources.draft import Draft
from ractgraph.sources.masking.names import THING, Hint, hint, is_people_table, words
from ractgraph.sources.masking.values import (
    find_sensitive,
    has_given_name,
    looks_like_company,
    looks_like_name,
)
from ractgraph.sources.spelling import Reading

_SENSITIVE_SHARE = 0.3  # of the values, from which they tell what their column holds
_GENERIC = {"number", "no", "num", "value", "key", "line", "text"}
_IDENTIFIER = re.compile(r"(?:id|key|\b[sfph]k|\bref)$|^id\b")
_PERSONAL_TRAIT = re.compile(r"\b(?:gender|sex|age|salary|hire ?date|job ?title|nationality)$")
_SIX_DIGITS = re.compile(r"(?:\d\D{0,3}){6}")


class TableMasker:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft

    def by_name(self, column: Column) -> Masking | None:
        """For a column without values."""
        suggested = self._hint(column)
        if suggested is None or suggested == "birth_date":
            return suggested
        if suggested == "role" or _is_too_narrow(column.parsed_type):
            return None
        if suggested == "name":
            return "person" if self._names_people(column) else None
        return "person" if suggested == "role_name" else suggested

    def recognise(self, column: Column, values: list[str], reading: Reading) -> Masking | None:
        """By its name and some of its distinct values."""
        suspects = [value for value in values if value not in reading.standard]
        if reading.kind == "integer":  # as long as a card's number
            suspects += [value for value in values if value in reading.standard and len(value) > 13]
        found = Counter(find_sensitive(suspects, digests=not self._is_identifier(column)).values())
        revealed = None
        if found.total() >= _SENSITIVE_SHARE * len(values):
            revealed = found.most_common(1)[0][0]
        named = self._confirmed(column, values, reading)
        if named == "secret" or (named and revealed not in ("secret", "email")):
            return named
        if not revealed and reading.kind == "text" and self._holds_names(column, values):
            return "person"
        return revealed

    def _hint(self, column: Column) -> Hint | None:
        if suggested := hint(column.name):
            return suggested
        name = words(column.name)
        if name.endswith("value") and self._lists_secret_settings:
            return "secret"
        if name in _GENERIC:  # phones.number, api_keys.key
            table = words(self._draft.table.name).removesuffix("s")
            suggested = hint(table if table.endswith(name) else f"{table} {name}")
        elif column.description and len(column.description) < 32:  # "Date of birth" for F07
            suggested = None if self._is_identifier(column) else hint(column.description)
        return None if suggested in ("name", "role") else suggested

    def _confirmed(self, column: Column, values: list[str], reading: Reading) -> Masking | None:
        """What the name suggests, unless the values can't be that."""
        suggested = self._hint(column)
        if suggested is None or reading.kind == "boolean" or set(values) <= {"0", "1"}:
            return None
        if suggested == "birth_date":
            return suggested if _share(_has_digit, values) else None
        if suggested == "secret":
            if "tax" in column.name.lower() and max(map(len, values)) < 8:
                return None  # a key to a tax rate, or to a taxon
            return None if reading.kind in ("date", "decimal") else suggested
        if suggested == "phone":
            return (
                suggested if reading.kind != "date" and _share(_SIX_DIGITS.search, values) else None
            )
        if reading.kind != "text":
            return None
        if suggested in ("email", "address", "person"):
            return suggested
        if suggested == "name" and not self._names_people(column):
            return None
        if _share(looks_like_company, values) >= 0.2 and not _share(has_given_name, values):
            return None
        if suggested == "role" and not words(column.name).endswith(("by", "first", "last")):
            # A column called `customer` or `owner` may as well hold codes.
            return "person" if _share(_is_full_name, values) >= _SENSITIVE_SHARE else None
        return "person" if _share(looks_like_name, values) else None

    def _holds_names(self, column: Column, values: list[str]) -> bool:
        if _share(has_given_name, values) < 0.25 or _share(looks_like_name, values) < 0.7:
            return False
        name = words(column.name)
        if hint(column.name) == "name":
            name = words(self._draft.table.name)
        # Stores, cities and films are named after people too, but hardly most of them.
        return not THING.search(name) or _share(has_given_name, values) > 0.6

    def _names_people(self, column: Column) -> bool:
        """For a column called `name`, or the like."""
        is_full = "full" in column.name.lower() and not THING.search(words(self._draft.table.name))
        return is_full or self.is_of_people

    def _is_identifier(self, column: Column) -> bool:
        """A hexadecimal key is no secret, and joins and matches depend on it."""
        return column.name in self._key_columns or bool(_IDENTIFIER.search(words(column.name)))

    @cached_property
    def _key_columns(self) -> set[str]:
        table = self._draft.table
        return {*table.primary_key, *(c for key in table.foreign_keys for c in key.columns)}

    @cached_property
    def is_of_people(self) -> bool:
        table = self._draft.table
        if is_people_table(table.name):
            return True
        if THING.search(words(table.name)):
            return False
        return any(
            hint(column.name) in ("birth_date", "email")
            or (hint(column.name) == "person" and "user" not in column.name.lower())
            or _PERSONAL_TRAIT.search(words(column.name))
            for column in table.columns
        )

    @cached_property
    def _lists_secret_settings(self) -> bool:
        """Rows such as ('smtp_password', '...'), whose value only its neighbour explains."""
        return any(
            value and len(value) < 60 and hint(value) == "secret"
            for name, values in self._draft.values.items()
            if words(name).endswith(("name", "key", "setting", "property", "parameter", "option"))
            for value in set(values)
        )


def _share(test: Callable[[str], object], values: list[str]) -> float:
    return sum(map(bool, map(test, values))) / len(values)


def _has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))


def _is_full_name(value: str) -> bool:
    return (" " in value or not value.isascii()) and looks_like_name(value)


def _is_too_narrow(type_: ColumnType) -> bool:
    """For a name, a secret or a phone number, as `password_changed timestamp` is."""
    return type_.family in ("boolean", "float", *MOMENTS) or 0 < type_.bits <= 8
