"""The SELECT that reads one FROM table. sqlglot writes every piece; only the layout is ours."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sqlglot import exp

from ractgraph.model.types import ColumnType
from ractgraph.transform.dialects import Writer, free_name
from ractgraph.transform.expressions import Expression
from ractgraph.transform.fills import Fill
from ractgraph.transform.functions import has_window, unknown_calls
from ractgraph.transform.index import TableRef
from ractgraph.transform.joins import Path
from ractgraph.transform.parts import TablePlan
from ractgraph.transform.questions import Question
from ractgraph.transform.sites import Site
from ractgraph.transform.translation import translate, type_of
from ractgraph.transform.translation.casting import printed
from ractgraph.transform.translation.values import PADDED, TEXT
from ractgraph.transform.value_maps import constant

Item = tuple[str, str, Fill | None]  # a name, its SQL, and the fill to remark on


def remarks(fill: Fill, dialect: str) -> list[str]:
    """What a reader of the SQL must know of a column, apart from its open question."""
    found = []
    if fill.state == "unreviewed":
        score = max((match.score or 0 for match in fill.feeds.matches), default=0)
        found.append(f"UNREVIEWED, score {score:.2f}.")
    elif fill.state in ("unmapped", "none"):
        words = "UNMAPPED" if fill.state == "unmapped" else "Left empty by decision"
        if fill.target.column.has_default:
            words += ". It has a default: leave it out of an INSERT"
        found.append(words + (", but REQUIRED." if fill.target.required else "."))
    found += (f"CONFLICT: {conflict.text}." for conflict in fill.conflicts_in(dialect))
    return found + fill.notes


def heading(table: TableRef, site: Site) -> str:
    """The comments above a table's statement."""
    plan, writer = site.plan, site.writer
    lines = [line for part in plan.parts[table] for line in _about(part, plan.source.name, writer)]
    for rule in plan.orphans[table]:
        parent = rule.key.referenced[0].table
        action = "are dropped" if rule.action == "drop" else f"get NULL in {rule.column}"
        said = f"Rows without their row of {parent.uid} {action}."
        if not site.sees(rule.key):
            said = f"ORPHANS ARE KEPT: a SELECT can't see the rows of {parent.uid}."
        lines.append(writer.comment(said))
    return "".join(f"{line}\n" for line in lines)


def _about(part: TablePlan, source: str, writer: Writer) -> Iterator[str]:
    anchor, uid = part.anchor, part.target.uid
    if part.feeds.answer.none:
        lines = [f"{uid}: NO ROWS, by decision."]
    elif anchor.table is None:
        lines = [f"{uid}: NO ROWS, as no table of {source} is known to hold them."]
    else:
        lines = [f"{uid}: {rows_in_words(part)} ({anchor.why})."]
        lines += (
            f"{rival.uid} is paired with this table too. ITS ROWS ARE NOT INCLUDED."
            for rival in anchor.rivals
        )
    lines += (f"CONFLICT: {conflict.text}." for conflict in part.filter_conflicts(writer.name))
    yield from map(writer.comment, lines)
    for question in (part.question, part.where.question if part.where else None):
        yield from _asked(question, writer, "")


def rows_in_words(part: TablePlan) -> str:
    assert part.anchor.table
    words = f"one row for each row of {part.anchor.table.uid}"
    words += " that passes its filter" * bool(part.where)
    return words + ", without repeats" * part.distinct


def _asked(question: Question | None, writer: Writer, indent: str) -> Iterator[str]:
    if question:
        for line in (f"OPEN QUESTION: {question.text}", *question.commands):
            yield indent + writer.comment(line)


class Select:
    """Ask for the values first: each adds the joins that it needs."""

    def __init__(self, plan: TablePlan, site: Site, filtered: bool = True) -> None:
        self.plan, self.site, self.writer = plan, site, site.writer
        self._where = plan.where if filtered else None
        self.aliases: dict[Path, str] = {}
        self.unknown: list[exp.Expr] = []  # calls of functions that may be aggregates or give sets
        # No name inside a person's subquery may hide a table that we join. In DuckDB, columns do.
        values = [own.value for own in (*plan.fills, plan.where) if own and own.value]
        inside = [alias.name for value in values for alias in value.tree.find_all(exp.TableAlias)]
        inside += (name for value in values for c in value.inner for name in c.table.columns)
        self.taken = {name.casefold() for name in inside}

    def statement(
        self, items: Sequence[Item], conditions: Sequence[str] = (), distinct: bool = False
    ) -> str:
        return "\n".join(self._lines(items, conditions, distinct))

    def value(self, fill: Fill) -> str:
        """For a fill with `numbers`, the old key."""
        if fill.value is None:
            return self.writer.sql(self.site.fit(fill, exp.Null()))
        if self.writer.name == "sqlite" and (places := fill.places_as_text):
            return printed(self.read(fill.value, fill.paths), places)
        tree = self._translated(fill.value, fill.paths)
        if fill.value.mapped:
            tree = exp.Var(this=self._mapped(fill, self.writer.sql(tree)))
        return self.writer.sql(tree if fill.numbers else self.site.fit(fill, tree))

    def read(self, value: Expression, paths: Sequence[Path], tree: exp.Expr | None = None) -> str:
        """Without its value map, and fit to be an operand. `tree` stands in for its own."""
        found = self._translated(replace(value, tree=tree) if tree else value, paths)
        return self.writer.sql(found if isinstance(found, exp.Column) else exp.Paren(this=found))

    def is_lacking(self, fill: Fill) -> str:
        """The condition that the fill's value map has nothing for the row."""
        assert fill.value
        subject, choices = self._choices(fill.value, own := self.read(fill.value, fill.paths))
        others = f" AND {subject} NOT IN ({', '.join(choices)})" if choices else ""
        return f"{own} IS NOT NULL{others}"

    def is_lost(self, fill: Fill) -> str:
        """The condition that the row has a reference, for which its join finds nothing."""
        assert fill.value and fill.given
        given, found = self.read(*fill.given), self.read(fill.value, fill.paths)
        return f"({given} IS NOT NULL AND {found} IS NULL)"

    def _lines(
        self, items: Sequence[Item], conditions: Sequence[str], distinct: bool
    ) -> Iterator[str]:
        writer, origin, where = self.writer, self.plan.anchor.table, self._where
        yield "SELECT DISTINCT" if distinct else "SELECT"
        for place, (name, sql, fill) in enumerate(items, 1):
            yield from _asked(fill.question if fill else None, writer, "  ")
            line = f"  {sql} AS {writer.quoted(name)}{',' * (place < len(items))}"
            said = " ".join(remarks(fill, writer.name)) if fill else ""
            yield f"{line} {writer.comment(said)}" if said else line
        if origin is None:
            yield "FROM DUAL" if writer.name == "oracle" else "FROM (SELECT 1 AS one) AS no_source"
            yield "WHERE 1 = 0"
            return
        if where:
            own = self.read(where.value, where.paths) if where.value else "1 = 0"
            conditions = [own, *conditions]
        yield f"FROM {writer.sql(self._table(origin, self._alias(())))}"
        yield from map(self._join, filter(None, self.aliases))
        if self.unknown:
            yield writer.comment(
                "`1 = 1 OR` keeps every row. It fails if a call would merge or add rows."
            )
            tests = (exp.Is(this=call.copy(), expression=exp.Null()) for call in self.unknown)
            guard = f"1 = 1 OR {' OR '.join(dict.fromkeys(map(writer.sql, tests)))}"
            conditions = [*conditions, f"({guard})"] if conditions else [guard]
        if conditions:
            yield "WHERE " + "\n  AND ".join(conditions)
        if len(self.aliases) > 1:
            yield from writer.join_settings

    def _translated(self, value: Expression, paths: Sequence[Path]) -> exp.Expr:
        tree = value.tree.copy()
        for node in list(tree.find_all(exp.Column, exp.Table)):
            if isinstance(node, exp.Table) and "uid" in node.meta:
                table = self.site.plan.source.tables[node.meta["uid"]]
                for part, name in self._table(table, node.args["alias"].this).args.items():
                    node.set(part, name)
            elif value.binds(node):
                node.set("this", self.writer.identifier(value.column(node).name))
                if "joined" in node.meta:
                    node.set("table", self._alias(paths[node.meta["joined"]]))
                    node.set("db", None)
        tree = self.site.computed(value, translate(value, self.writer.name, tree).tree)
        for call in unknown_calls(tree):
            if not has_window(call):
                self.unknown.append(call)
                continue
            # A window is barred from WHERE and from aggregates, as a set is from COALESCE.
            single = exp.Coalesce(this=call.copy(), expressions=[exp.Null()])
            tree = single if call is tree else call.replace(single).root()
        return tree

    def _mapped(self, fill: Fill, own: str) -> str:
        """`CASE code WHEN 'A' THEN 1 ELSE CASE WHEN code IS NULL THEN NULL WHEN ... END END`."""
        assert fill.value and fill.value.mapped
        mapped = fill.value.mapped
        own = own if isinstance(fill.value.tree, exp.Column) else f"({own})"
        into = fill.target.column.parsed_type

        def result(value: str | None) -> str:
            return self.writer.sql(constant(value, into))

        for_null = next((new for old, new in mapped.pairs if old is None), None)
        rest = f"WHEN {own} IS NULL THEN {result(for_null)}"
        if mapped.otherwise is None:
            # The result is never given. It tells the database the type of this inner CASE.
            typed = next((new for new in mapped.results if new is not None), None)
            refusal = self.site.refusal(f"The value map of {fill.target.label} lacks", own)
            rest = f"CASE {rest} WHEN {refusal} THEN {result(typed)} END"
        elif for_null == mapped.otherwise[0]:
            rest = result(for_null)
        else:
            rest = f"CASE {rest} ELSE {result(mapped.otherwise[0])} END"
        subject, choices = self._choices(fill.value, own)
        cases = " ".join(f"WHEN {old} THEN {result(new)}" for old, new in choices.items())
        return f"CASE {subject} {cases} ELSE {rest} END" if cases else rest

    def _choices(self, value: Expression, own: str) -> tuple[str, dict[str, str | None]]:
        """What to compare, and the new value for each constant. Texts must be equal exactly."""
        assert value.mapped
        type_, writer = type_of(value), self.writer
        pairs = [(old, new) for old, new in value.mapped.pairs if old is not None]
        if not _compares_by_value(type_):
            if type_.family != "text" or type_.members or not type_.certain:
                own = writer.sql(writer.cast(exp.Var(this=own), "TEXT"))
            own = f"RTRIM({own})" if type_ == PADDED else own
            own = f"CAST(CONVERT({own} USING utf8mb4) AS BINARY)" if writer.name == "mysql" else own
            type_ = TEXT
        return own, {writer.sql(constant(old, type_)): new for old, new in pairs}

    def _alias(self, path: Path) -> exp.Identifier:
        if path not in self.aliases:
            if path:
                self._alias(path[:-1])
            table = path[-1].table if path else self.plan.anchor.table
            assert table
            self.aliases[path] = free_name(table.table.name, self.taken)
        return self.writer.identifier(self.aliases[path])

    def _table(self, table: TableRef, alias: exp.Identifier) -> exp.Table:
        *namespace, name = self.site.source(table)
        return exp.Table(
            this=name,
            db=namespace[0] if namespace else None,
            alias=None if alias == name else exp.TableAlias(this=alias),
        )

    def _join(self, path: Path) -> str:
        hop, writer = path[-1], self.writer
        equal = [
            exp.EQ(
                this=exp.Column(this=writer.identifier(end.name), table=self._alias(path)),
                expression=exp.Column(
                    this=writer.identifier(start.name), table=self._alias(path[:-1])
                ),
            )
            for start, end in zip(hop.starts, hop.ends, strict=True)
        ]
        # Gaps may repeat in a file's unique column, and some loaders make empty texts of them.
        for end in (end for end in hop.ends if end.column.has_gaps and end.column.unique):
            is_text = end.column.parsed_type.family == "text" and writer.name != "oracle"
            if is_text or writer.name == "sqlite":
                equal.append(equal[hop.ends.index(end)].this.neq(exp.Literal.string("")))
        join = exp.Join(
            this=self._table(hop.table, self._alias(path)), side="LEFT", on=exp.and_(*equal)
        )
        return writer.sql(join)


def _compares_by_value(type_: ColumnType) -> bool:
    """1.5 is 1.50, and 1 is true. An integer compares as its text, which never fails."""
    return type_.certain and type_.family in ("decimal", "float", "boolean")
