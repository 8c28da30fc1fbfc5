"""Ready answers: the usual ways to make a column's values fit its target."""

import math
import re
from collections.abc import Iterable, Iterator

from ractgraph.model.answers import DEFAULT_DIALECT
from ractgraph.model.types import NUMBERS
from ractgraph.transform.casts import portable_type
from ractgraph.transform.commands import repeated
from ractgraph.transform.fills import Fill
from ractgraph.transform.parts import TablePlan
from ractgraph.transform.questions import name_of
from ractgraph.transform.translation import type_of
from ractgraph.transform.value_maps import proposed, word_for

_LAST_SECOND = 10**11  # past it, a Unix time counts milliseconds
_NO_DATE = "0000-00-00"  # in MySQL
_STAND_INS: dict[str | None, str] = {
    "text": "''",
    "boolean": "FALSE",
    **dict.fromkeys(NUMBERS, "0"),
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

    def for_nulls(self) -> list[str]:
        fill, into = self._fill, self._into
        if fill.value and fill.value.mapped:
            return [self.map("--value", "NULL=?")]
        stand_in = None if fill.follows or into.members else _STAND_INS.get(into.family)
        found = self._commands([f"COALESCE({self._own}, {stand_in})"] if stand_in else [])
        return found + self.filter(f"{self._operand} IS NOT NULL")

    def for_no_parent(self, value: str) -> list[str]:
        """Where 0 or an empty text stands for NULL."""
        return self._commands([f"NULLIF({self._own}, {value or repr('')})"])

    def for_values(self, values: list[str], choices: dict[str, str]) -> list[str]:
        """A value map. Where a value may not be shown, leave it out of `values`."""
        pairs = proposed(values, choices) or ["FROM=TO"]
        others = ["NULL"] * self._fill.target.nullable + [*map(word_for, choices.values())]
        found = [self.map(*repeated("--value", pairs))]
        if self._fill.value and self._fill.value.mapped:
            found.append(self.map("--otherwise", next(iter(others), "TO")))
        return found

    def filter(self, condition: str) -> list[str]:
        """The table's filter so far, and this condition."""
        where = self._part.where and self._part.where.value
        dialect = self._given.dialect if self._given else DEFAULT_DIALECT
        if not self._own or (where and where.dialect != dialect):
            return []
        condition = f"({where.text}) AND {condition}" if where else condition
        via = self._part.feeds.answer.via or self._fill.feeds.answer.via
        flags = "--where", condition, *repeated("--via", via), *_dialect_flags(dialect)
        return [self._part.scope.map(self._part.target.uid, *flags)]

    def map(self, *answer: str) -> str:
        return self._part.scope.map(self._fill.target.uid, *answer)

    @property
    def _operand(self) -> str:
        return f"({self._own})" if self._given and not self._given.only_column else str(self._own)

    @property
    def _text(self) -> str:
        is_text = self._fill.value and type_of(self._fill.value).family == "text"
        return str(self._own) if is_text else f"CAST({self._own} AS TEXT)"

    def _conversions(self, values: list[str]) -> Iterator[str]:
        assert self._fill.value
        own, into, operand = type_of(self._fill.value), self._into, self._operand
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
        elif into.exact and own.family in NUMBERS and into.scale < math.inf:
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
        for seconds in [f"NULLIF({self._own}, 0)"] * self._fill.target.nullable + [self._operand]:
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
        kept = *repeated("--via", answer.via), *_dialect_flags(answer.dialect)
        return [self.map("--expr", expression, *kept) for expression in expressions]


def _dialect_flags(dialect: str) -> list[str]:
    return ["--dialect", dialect] * (dialect != DEFAULT_DIALECT)
