"""What goes wrong with a plan's own rules on real rows, before the target has any say."""

from collections import Counter
from collections.abc import Callable, Iterator

import duckdb

from ractgraph.loading.collation import ignoring_case
from ractgraph.loading.examine.converted import QUERY_ERRORS
from ractgraph.loading.examples import MOST_SHOWN, Masker, sources_of
from ractgraph.loading.remedies import Remedies
from ractgraph.loading.report import Finding, Kind
from ractgraph.loading.stage import quoted
from ractgraph.loading.staged import Staged
from ractgraph.model.answers import DEFAULT_DIALECT
from ractgraph.transform.expressions import Expression, column_of
from ractgraph.transform.fills import Fill
from ractgraph.transform.index import ColumnRef
from ractgraph.transform.joins import Hop
from ractgraph.transform.parts import TablePlan
from ractgraph.transform.row_rules import Filter
from ractgraph.transform.select import Select
from ractgraph.transform.translation import translate

_MOST_VALUES = 50  # in a proposed value map


class Probes:
    """A value that is found here is NULL in the stage. `explained` counts those by column."""

    def __init__(self, site: Staged, masker: Masker, remedies: Remedies) -> None:
        self._site, self._masker, self._remedies = site, masker, remedies
        self.explained: Counter[ColumnRef] = Counter()
        self.notes: list[str] = []

    def findings(self) -> Iterator[Finding]:
        parts = self._site.parts
        hops = {hop: part for part in parts for path, _ in part.reads for hop in path}
        for hop, part in hops.items():
            yield from self._repeats(part, hop)
        for part in parts:
            for own in (part.where, *part.fills):
                if own and own.value and not own.value.only_column:
                    yield from self._failures(part, own, own.value)
        for part in parts:
            for fill in (fill for fill in part.fills if fill.value):
                yield from self._lacking(part, fill)
                yield from self._lost(part, fill)

    def _repeats(self, part: TablePlan, hop: Hop) -> Iterator[Finding]:
        """A key of a file, or one that a person declared, need not be unique in fact."""
        names = ", ".join(quoted(column.name) for column in hop.ends)
        given = " AND ".join(f"{quoted(column.name)} IS NOT NULL" for column in hop.ends)
        rows = f"{self._site.wanted[hop.table].staged} WHERE {given}"
        query = f"SELECT sum(n - 1) FROM (SELECT count(*) AS n FROM {rows} GROUP BY {names})"
        if count := self._site.stage.rows(query)[0][0]:
            ends = " + ".join(column.uid for column in hop.ends)
            text = f"A join takes {ends} to be unique, but it repeats. Mend the source's rows."
            yield Finding(kind="join", table=part.target.uid, count=count, text=text)

    def _failures(
        self, part: TablePlan, own: Fill | Filter, value: Expression
    ) -> Iterator[Finding]:
        site, fill = self._site, own if isinstance(own, Fill) else None
        what = f"expression for {fill.target.uid}" if fill else f"filter of {part.target.uid}"
        finding = Finding(kind="expression", table=part.target.uid, text="")
        finding.columns = [fill.target.uid] if fill else []
        translation = translate(value, "duckdb")
        try:
            if not translation.is_possible:
                raise duckdb.CatalogException("it can't express this")
            site.stage.rows(f"SELECT max(hash(value)) FROM {self._query(part, own, value)}")
        except QUERY_ERRORS as error:
            site.failing[id(value.tree)] = False
            self._explain(finding, part, own, value, error)
            finding.text = f"The {what} {finding.text}"
            if fill:
                self.explained[fill.target] += finding.count or 2**62
            yield finding
        else:
            if count := self._count_by_collation(part, own, value):
                finding.count = count
                finding.text = (
                    f"The {what} depends on whether letter case and final blanks count, which they "
                    f"mostly don't in {value.dialect}. Use LOWER(), or have them count:"
                )
                exact = value.tree.sql(DEFAULT_DIALECT)
                uid, flag = (fill.target.uid, "--expr") if fill else (part.target.uid, "--where")
                finding.commands = [part.scope.map(uid, flag, exact)]
                yield finding
            elif translation.doubt:
                self.notes.append(
                    f"DuckDB runs the {value.dialect} {what}, and may give another value: "
                    f"{translation.doubt}."
                )

    def _count_by_collation(self, part: TablePlan, own: Fill | Filter, value: Expression) -> int:
        """The rows for which the expression's own database may give something else."""
        if not (folded := ignoring_case(value)):
            return 0

        def differs(select: Select) -> str:
            a, b = (select.read(each, own.paths) for each in (value, folded))
            return f"nullif({a} IS DISTINCT FROM {b}, false)"

        return self._values(self._query(part, own, differs))[0]

    def _explain(
        self,
        finding: Finding,
        part: TablePlan,
        own: Fill | Filter,
        value: Expression,
        error: Exception,
    ) -> None:
        """Of DuckDB's messages, only those from before it reads a row are sure to hold no value."""
        site, uid = self._site, finding.columns[0] if finding.columns else finding.table
        finding.commands = [part.scope.map(uid, "--clear")]
        if isinstance(
            error, duckdb.BinderException | duckdb.CatalogException | duckdb.ParserException
        ):
            cause = str(error).partition("\n")[0].rstrip("!.")
            finding.text = f"can't run in DuckDB: {cause}. Write one with --dialect duckdb."
            return
        finding.text = f"fails in DuckDB ({type(error).__name__}). Guard it with a CASE."
        del site.failing[id(value.tree)]
        first = own.reads[:1]

        def shown(select: Select) -> str:
            source = select.read(column_of(first[0][1]), [first[0][0]]) if first else "''"
            fails = f"TRY({select.read(value, own.paths)} IS NULL) IS NULL"
            return f"CASE WHEN {fails} THEN coalesce(CAST({source} AS VARCHAR), '') END"

        try:
            finding.count, values = self._values(self._query(part, own, shown))
        except QUERY_ERRORS:  # TRY takes no subquery
            site.failing[id(value.tree)] = False
            return
        site.failing[id(value.tree)] = True
        finding.kind, finding.text = "cast", "fails on some rows."
        if first:
            finding.examples = self._masker.spelled([first[0][1]], values[:MOST_SHOWN])
        if isinstance(own, Fill):
            finding.commands[:0] = self._remedies.for_failure(part, own, values)

    def _lacking(self, part: TablePlan, fill: Fill) -> Iterator[Finding]:
        if not (value := fill.value) or not value.mapped or value.mapped.otherwise:
            return
        count, values = self._values(
            self._query(
                part,
                fill,
                lambda s: f"CASE WHEN {s.is_lacking(fill)} THEN {s.read(value, fill.paths)} END",
            )
        )
        if count:
            finding = self._finding("value", fill, count, "Values that its map lacks.", values)
            finding.commands = self._remedies.for_values(part, fill, values)
            yield finding

    def _lost(self, part: TablePlan, fill: Fill) -> Iterator[Finding]:
        """References that find no parent on their way to its new key."""
        site, queries = self._site, []
        if any(fill.target in rule.key.columns for rule in site.plan.orphans[part.target]):
            return
        if given := fill.given:
            queries.append(
                self._query(
                    part, fill, lambda s: f"CASE WHEN {s.is_lost(fill)} THEN {s.read(*given)} END"
                )
            )
        if fill.numbers and fill.numbers is not fill:
            queries.append(site.relation(f"({site.steps.lost(part, fill)})"))
        for count, values in map(self._values, queries):
            if count:
                text = "References to rows that are not loaded."
                finding = self._finding("orphan", fill, count, text, values)
                finding.commands = self._remedies.for_orphans(part, fill, values)
                yield finding

    def _finding(self, kind: Kind, fill: Fill, count: int, text: str, values: list[str]) -> Finding:
        self.explained[fill.target] += count
        return Finding(
            kind=kind,
            table=fill.target.table.uid,
            columns=[fill.target.uid],
            count=count,
            text=text,
            examples=self._masker.spelled(sources_of([fill]), values[:MOST_SHOWN]),
        )

    def _query(
        self, part: TablePlan, own: Fill | Filter, value: Expression | Callable[[Select], str]
    ) -> str:
        """One column, `value`: of the rows that pass the filter, or for the filter of all rows."""
        select = Select(part, self._site, filtered=isinstance(own, Fill))
        sql = select.read(value, own.paths) if isinstance(value, Expression) else value(select)
        return f"({select.statement([('value', sql, None)])}\n)"

    def _values(self, query: str) -> tuple[int, list[str]]:
        """How many rows have a value, and the commonest. No filter may run ahead of the query's."""
        rows = self._site.stage.rows(f"""
            SELECT CAST(value AS VARCHAR) AS text, sum(count(value)) OVER () FROM {query}
            GROUP BY text ORDER BY count(value) DESC, text LIMIT {_MOST_VALUES}""")
        return (rows[0][1] if rows else 0), [text for text, _ in rows if text is not None]
