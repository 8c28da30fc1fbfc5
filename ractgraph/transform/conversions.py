"""Ready answers: the usual ways to make a column's values fit its target."""

import math
import re
from collections.abc import Iterable, Iterator

from sqlglot import exp

from ractgraph.model.answers import DEFAULT_DIALECT
from ractgraph.model.types import NUMBERS
from ractgraph.transform.casts import portable_type
from ractgraph.transform.commands import dialect_flags, repeated
from ractgraph.transform.fills import Fill
from ractgraph.transform.filters import with_filter
from ractgraph.transform.parts import TablePlan
from ractgraph.transform.questions import name_of
from ractgraph.transform.translation import type_of
from ractgraph.transform.value_maps import UNKNOWN, constant, proposed, word_for

_LAST_SECOND = 10**11  # past it, a Unix time counts milliseconds
_NO_DATE = "0000-00-00"  # in MySQL
_STAND_INS: dict[str | None, str] = {
    "text": "''", "boolean": "FALSE", "date": "CURRENT_DATE", "timestamp": "CURRENT_TIMESTAMP",
    "json": "'{}'", **dict.fromkeys(NUMBERS, "0"),
}  # fmt: skip
_FORMS: dict[str | None, str] = {
    "integer": "^-?[0-9]+$",
    **dict.fromkeys(("decimal", "float"), "^-?[0-9]+([.][0-9]+)?$"),
    **dict.fromkeys(
        ("date", "timestamp"), "^[1-9][0-9]{3}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
    ),
}
_DAY_FIRST = re.compile(r"\d\d?([./-])\d\d?\1\d{4}\b")


class Conversions:
    """Each is a command that builds on the fill's answer so far."""

    def __init__(self, part: TablePlan, fill: Fill) -> None:
        self._part, self._fill, self._into = part, fill, fill.target.column.parsed_type
        self._given = fill.feeds.expression
        self._source = fill.matched[0][1] if fill.matched and not self._given else None
        # A value map or new keys would go with the old expression.
        self._is_plain = bool(fill.value and not fill.value.mapped and fill.numbers is not fill)
        self._own = self._given.text if self._given else self._source and name_of(self._source)
        self._is_postgres = not self._given or self._given.dialect == DEFAULT_DIALECT

    def for_type(self, values: Iterable[str] = ()) -> list[str]:
        """`values` are some of those that don't fit. No command shows them."""
        if not (self._is_postgres and self._fill.value and self._own) or self._fill.follows:
            return []
        return self._commands(self._conversions(list(values)))

    def for_size(self) -> list[str]:
        into = self._into
        if into.family == "text" and into.width < math.inf and not into.members:
            return self._commands([f"LEFT({self._text}, {into.width:.0f})"])
        own = self._fill.value and type_of(self._fill.value)
        rounds = own and into.exact and (own.family == "float" or own.scale > into.scale)
        return self.for_type() if rounds else []

    def for_range(self) -> list[str]:
        into = self._into
        if not into.exact or into.width == math.inf:
            return []
        top = 2**into.bits if into.bits else 10 ** int(into.width)
        low = f">= {-top * into.signed}" if into.bits or not into.signed else f"> {-top}"
        return self._only_where(f"{self.operand} {low} AND {self.operand} < {top}")

    def for_nulls(self) -> list[str]:
        fill = self._fill
        if fill.value and fill.value.mapped:
            return [
                self.map(
                    "--value", f"NULL={word_for(next(filter(None, fill.value.mapped.results), ''))}"
                )
            ]
        found = self._commands(f"COALESCE({self._own}, {sql})" for sql in self._stand_ins([]))
        found += self._filter(f"{self.operand} IS NOT NULL")
        return found + [self.map("--none")] * fill.target.column.has_default

    def for_unfilled(self, allowed: list[str]) -> list[str]:
        target = self._fill.target
        if target.table.is_unique([target.name]) and self._into.whole and not self._is_reference:
            return [self.map("--new-keys")]
        return [self.map("--expr", sql) for sql in self._stand_ins(allowed) or ["VALUE"]]

    def for_no_parent(self, value: str) -> list[str]:
        """Where 0 or an empty text stands for NULL."""
        is_text = self._fill.value and type_of(self._fill.value).family == "text"
        return self._commands([f"NULLIF({self._own}, {_quoted(value) if is_text else value or 0})"])

    def for_misfits(self, values: list[str] | None) -> list[str]:
        """To do without the values that can't be converted. `values` are all of them, if known."""
        if len(self._fill.reads) != 1 or not self._is_postgres:
            return []
        column = self._fill.reads[0][1]
        if column.column.parsed_type.family in NUMBERS:  # then all of its values are alike
            return []
        text = name_of(column)
        text = text if column.column.parsed_type.family == "text" else f"CAST({text} AS TEXT)"
        if values:
            return self._only_where(f"{text} NOT IN ({', '.join(map(_quoted, values))})", text)
        form = _FORMS.get("integer" if self._into.whole else self._into.family)
        return self._only_where(f"{text} ~ '{form}'", text) if form else []

    def for_values(
        self, values: list[str], choices: dict[str, str], is_whole: bool = True
    ) -> list[str]:
        """A value map for `values`. If some may not be shown, they are not whole.

        Where a person has to fill the map in, one that needs nothing more comes before it.
        """
        mapped = self._fill.value and self._fill.value.mapped
        pairs = proposed(values, choices)
        sure = [pair for pair in pairs if not pair.endswith(f"={UNKNOWN}")]
        whole = self.map(*repeated("--value", pairs + ["FROM=TO"] * (not (is_whole and pairs))))
        if is_whole and pairs and sure == pairs:
            return [whole]
        others = ["NULL"] * self._fill.target.nullable + [*map(word_for, choices.values())]
        others += map(word_for, mapped.results if mapped else ())
        if not (others and (sure or mapped)):
            return [whole]
        return [self.map(*repeated("--value", sure), "--otherwise", others[0]), whole]

    def equals(self, value: str) -> str:
        """The condition that the source has this value."""
        is_integer = self._fill.value and type_of(self._fill.value).family == "integer"
        is_number = is_integer and value.isdecimal()
        return f"{self.operand} = {value}" if is_number else f"{self._text} = {_quoted(value)}"

    def map(self, *answer: str) -> str:
        return self._part.scope.map(self._fill.target.uid, *answer)

    @property
    def operand(self) -> str:
        """The value as the source has it, to stand in a longer expression."""
        is_bare = not self._given or self._given.only_column
        return (self._own or "NULL") if is_bare else f"({self._own})"

    @property
    def _is_reference(self) -> bool:
        target = self._fill.target
        return any(target.name in key.columns for key in target.table.table.foreign_keys)

    def _stand_ins(self, allowed: list[str]) -> list[str]:
        """For a value that is missing."""
        if choices := allowed or sorted(self._into.members):
            return [constant(choices[0], self._into).sql(DEFAULT_DIALECT)]
        return [] if self._is_reference else list(filter(None, [_STAND_INS.get(self._into.family)]))

    def _only_where(self, condition: str, subject: str | None = None) -> list[str]:
        """NULL for the other rows, or else no row."""
        emptied = [f"CASE WHEN {condition} THEN {self._own} END"] * self._fill.target.nullable
        is_null = f"{subject or self.operand} IS NULL"
        return self._commands(emptied) + self._filter(f"({is_null} OR {condition})")

    def _filter(self, condition: str) -> list[str]:
        answer = self._fill.feeds.answer
        return with_filter(self._part, condition, answer.dialect, answer.via) if self._own else []

    @property
    def _text(self) -> str:
        is_text = self._fill.value and type_of(self._fill.value).family == "text"
        return str(self._own) if is_text else f"CAST({self._own} AS TEXT)"

    def _conversions(self, values: list[str]) -> Iterator[str]:
        assert self._fill.value
        own, into, operand = type_of(self._fill.value), self._into, self.operand
        is_moment, text = into.family in ("date", "timestamp"), f"NULLIF(TRIM({self._text}), '')"
        if any(value.startswith(_NO_DATE) for value in values):
            moment = f"CAST({self._own} AS {'DATE' if own.family == 'date' else 'TIMESTAMP'})"
            yield f"CASE WHEN LEFT({self._text}, 10) <> '{_NO_DATE}' THEN {moment} END"
        elif is_moment and own.exact:
            yield from self._unix_times(values)
        elif is_moment and own.family in ("text", None):
            yield from self._parsed_moments(text, values)
        elif into.family == "date" and own.family == "timestamp":
            yield f"CAST({self._own} AS DATE)"
        elif into.family == "timestamp" and own.family == "timestamp" and own.zoned != into.zoned:
            yield f"{operand} AT TIME ZONE 'UTC'"
        elif into.family == "boolean" and own.exact:
            yield f"{operand} <> 0"
        elif into.family in NUMBERS and own.family in ("text", None):
            yield f"CAST({text} AS {portable_type(into) or 'NUMERIC'})"
        elif into.exact and into.scale < (math.inf if own.family == "float" else own.scale):
            exact = f"CAST({self._own} AS DECIMAL(38, 12))" if own.family == "float" else self._own
            yield f"ROUND({exact}, {into.scale:.0f})"
        elif into.family == "text" and not into.members and own.family != "text":
            yield self._text
        elif "" in values and self._fill.target.nullable:
            yield text

    def _unix_times(self, values: list[str]) -> Iterator[str]:
        profile = self._source and self._source.column.profile
        sizes = [float(v) for v in values if v.isdecimal()] + [(profile and profile.maximum) or 0]
        unit = " / 1000.0" if max(sizes) > _LAST_SECOND else ""
        for seconds in [f"NULLIF({self._own}, 0)"] * self._fill.target.nullable + [self.operand]:
            moment = f"TO_TIMESTAMP({seconds}{unit})" + " AT TIME ZONE 'UTC'" * (
                not self._into.zoned
            )
            yield f"CAST({moment} AS DATE)" if self._into.family == "date" else moment

    def _parsed_moments(self, text: str, values: list[str]) -> Iterator[str]:
        samples = [*values, *(self._source.column.samples if self._source else ())]
        kind = "DATE" if self._into.family == "date" else "TIMESTAMP"
        found = next(filter(None, map(_DAY_FIRST.match, samples)), None)
        if not found:
            yield f"CAST({text} AS {kind})"
            return
        time = " " + ":".join(["HH24", "MI", "SS"][: found.string.count(":") + 1])
        for order in (("DD", "MM", "YYYY"), ("MM", "DD", "YYYY")):
            form = found[1].join(order) + time * (":" in found.string)
            yield f"TO_{'TIMESTAMP' if ':' in form else 'DATE'}({text}, '{form}')"

    def _commands(self, expressions: Iterable[str]) -> list[str]:
        if not (self._is_plain and self._own):
            return []
        answer = self._fill.feeds.answer
        kept = *repeated("--via", answer.via), *dialect_flags(answer.dialect)
        return [self.map("--expr", expression, *kept) for expression in expressions]


def _quoted(value: str) -> str:
    return exp.Literal.string(value).sql(DEFAULT_DIALECT)
