"""Values for a finding to show, masked by the rules that hold for a schema's samples."""

from collections.abc import Iterable, Sequence

from ractgraph.loading.stage import literal, quoted
from ractgraph.loading.staged import Staged
from ractgraph.sources.describe import readable
from ractgraph.sources.draft import SAMPLE_ROWS, Draft, ReadOptions
from ractgraph.sources.profile import shape_of
from ractgraph.transform.fills import Fill
from ractgraph.transform.index import ColumnRef

MOST_SHOWN = 5
_EMPTY = (
    "",
    "0",
    "0000-00-00",
    "0000-00-00 00:00:00",
)  # these stand for no value, and tell nothing
_SHORT, _LONGEST = 2, 80
_ENOUGH_REPEATS = 5  # masking asks whether many rows share a value


class Masker:
    """A value is shown if it could be as a sample of each source column that it is made from."""

    def __init__(self, site: Staged, options: ReadOptions) -> None:
        self._site, self._options = site, options

    def shown(
        self, sources: Iterable[ColumnRef], values: Iterable[str | None], labels: Iterable[str] = ()
    ) -> set[str] | None:
        """None for a secret. `labels` are those of a lookup table."""
        found = {value for value in values if value is not None}
        empty = found.intersection(_EMPTY)
        # A short code or a known label names nobody, however few rows have it.
        folded = {label.casefold() for label in labels}
        usual = {value for value in found if len(value) <= _SHORT or value.casefold() in folded}
        for column in dict.fromkeys(sources):
            if (own := self._readable(column, found, usual)) is None:
                return None
            found &= own
        return found | empty

    def spelled(self, sources: Iterable[ColumnRef], values: Sequence[str | None]) -> list[str]:
        """`'active'`, or `<Aa Aa, 8 characters>`."""
        shown = self.shown(sources, values)

        def spell(value: str | None) -> str:
            if value is None:
                return "NULL"
            if shown is None:
                return "<secret>"
            if value in shown and len(value) <= _LONGEST:
                return literal(value)
            return f"<{shape_of(value)}, {len(value):,} character{'s' * (len(value) != 1)}>"

        return list(map(spell, values))

    def _readable(self, column: ColumnRef, values: set[str], usual: set[str]) -> set[str] | None:
        wanted, stage = self._site.wanted[column.table], self._site.stage
        if column.column.masked == "secret":
            return None
        texts = ", ".join(f"CAST({quoted(name)} AS VARCHAR)" for name in wanted.columns)
        rows = stage.rows(f"SELECT {texts} FROM {wanted.staged} LIMIT {SAMPLE_ROWS}")
        sample = {name: [row[n] for row in rows] for n, name in enumerate(wanted.columns)}
        counts = stage.db.execute(
            f"SELECT CAST({quoted(column.name)} AS VARCHAR) AS own, count(*) FROM {wanted.staged} "
            "WHERE own IN ? GROUP BY own",
            [[*values, ""]],
        ).fetchall()
        repeats = dict.fromkeys(values, 1) | {v: min(n, _ENOUGH_REPEATS) for v, n in counts}
        repeats |= dict.fromkeys(usual, _ENOUGH_REPEATS)
        own = sample[column.name]
        own += [value for value, times in repeats.items() for _ in range(times - own.count(value))]
        found = readable(Draft(column.table.table, sample), self._options)[column.name]
        allowed = self._options.allows(column.table.table.namespace, wanted.table.name, column.name)
        is_hidden = not self._options.samples or column.column.masked not in (None, "other")
        return found and (set() if is_hidden and not allowed else found)


def sources_of(fills: Iterable[Fill]) -> list[ColumnRef]:
    return [c for fill in fills if fill.value for c in (*fill.value.joined, *fill.value.inner)]
