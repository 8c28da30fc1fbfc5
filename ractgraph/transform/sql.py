"""A plan as SQL: one SELECT for each target table."""

import logging
from collections.abc import Callable, Iterator

from sqlglot import exp

from ractgraph.model.answers import DEFAULT_DIALECT
from ractgraph.plumbing.files import Out, write_text
from ractgraph.plumbing.garbage import collecting_seldom
from ractgraph.store import Graph
from ractgraph.transform.casts import portable_type
from ractgraph.transform.dialects import Writer
from ractgraph.transform.direction import plan_between
from ractgraph.transform.fills import Fill
from ractgraph.transform.functions import has_window, unknown_calls
from ractgraph.transform.index import Index, TableRef
from ractgraph.transform.joins import Path
from ractgraph.transform.plan import Plan, TablePlan
from ractgraph.transform.questions import Question
from ractgraph.transform.translation import translate
from ractgraph.transform.translation.casting import printed

log = logging.getLogger(__name__)

Relation = Callable[[TableRef], list[exp.Identifier]]  # a source table's name, part by part

_MOST_NAMED = 10
_LONGEST_ALIAS = 24  # databases cut long names short, and two could then be equal


@collecting_seldom()
def export_sql(
    graph: Graph,
    out: Out = None,
    source: str | None = None,
    target: str | None = None,
    *,
    dialect: str = DEFAULT_DIALECT,
    fold_case: bool = False,
) -> int:
    """Write one SELECT for each target table, and return how many.

    `fold_case` spells names as the database stores those that were created without quotes.
    """
    writer = Writer(dialect, fold_case)
    plan = plan_between(graph, source, target)
    write_text(
        out, ["\n".join(f"{select(table, plan.source, writer)};\n" for table in plan.tables)]
    )
    warn_of_gaps(plan, writer.name)
    return len(plan.tables)


def warn_of_gaps(plan: Plan, dialect: str) -> None:
    fills = [fill for table in plan.tables for fill in table.fills]
    conflicts = [conflict for fill in fills for conflict in fill.conflicts_in(dialect)]
    counts = {
        "open questions": len(plan.questions()),
        "unreviewed matches": sum(fill.state == "unreviewed" for fill in fills),
        "conflicts": len(conflicts),
        "tables without rows": sum(table.anchor.table is None for table in plan.tables),
    }
    if gaps := ", ".join(f"{name}: {count:,}" for name, count in counts.items() if count):
        flag = "" if dialect == DEFAULT_DIALECT else f" --dialect {dialect}"
        log.warning("Marked in the SQL: %s. `ractgraph coverage%s` lists the gaps.", gaps, flag)
    if changed := [conflict.target_uid for conflict in conflicts if conflict.kind == "dialect"]:
        named = ", ".join(changed[:_MOST_NAMED]) + " and more" * (len(changed) > _MOST_NAMED)
        log.warning("The expression for %s may give another value in %s.", named, dialect)


def select(plan: TablePlan, source: Index, writer: Writer, relation: Relation | None = None) -> str:
    """Without a semicolon. sqlglot writes every piece; only the layout of lines is ours."""
    return "\n".join(_Select(plan, source, writer, relation).lines())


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


class _Select:
    def __init__(
        self, plan: TablePlan, source: Index, writer: Writer, relation: Relation | None
    ) -> None:
        self.plan, self.source, self.writer = plan, source, writer
        self.relation = relation or (lambda table: [*map(writer.identifier, table.sql_parts)])
        self.aliases: dict[Path, str] = {}
        self.unknown: list[exp.Expr] = []  # calls of functions that may be aggregates or give sets
        # No name inside a person's subquery may hide a table that we join. In DuckDB, columns do.
        values = [fill.value for fill in plan.fills if fill.value]
        inside = [alias.name for value in values for alias in value.tree.find_all(exp.TableAlias)]
        inside += (name for value in values for c in value.inner for name in c.table.columns)
        self.taken = {name.casefold() for name in inside}

    def lines(self) -> Iterator[str]:
        plan, writer, origin = self.plan, self.writer, self.plan.anchor.table
        yield from map(writer.comment, self._heading())
        yield from self._question(plan.question, "")
        yield "SELECT"
        for fill in plan.fills:
            yield from self._question(fill.question, "  ")
            named = exp.Alias(this=self._value(fill), alias=writer.identifier(fill.target.name))
            line = f"  {writer.sql(named)}{'' if fill is plan.fills[-1] else ','}"
            said = " ".join(remarks(fill, writer.name))
            yield f"{line} {writer.comment(said)}" if said else line
        if origin is None:
            yield "FROM DUAL" if writer.name == "oracle" else "FROM (SELECT 1 AS one) AS no_source"
            yield "WHERE 1 = 0"
            return
        yield f"FROM {writer.sql(self._table(origin, self._alias(())))}"
        yield from map(self._join, filter(None, self.aliases))
        if self.unknown:
            yield writer.comment(
                "This keeps every row. It fails if a call would merge or add rows."
            )
            tests = (exp.Is(this=call.copy(), expression=exp.Null()) for call in self.unknown)
            yield f"WHERE 1 = 1 OR {' OR '.join(dict.fromkeys(map(writer.sql, tests)))}"
        if writer.name == "clickhouse" and len(self.aliases) > 1:
            yield "SETTINGS join_use_nulls = 1"  # or a row that is not found gives 0 and ''

    def _heading(self) -> Iterator[str]:
        anchor, uid = self.plan.anchor, self.plan.target.uid
        if anchor.table is None:
            yield f"{uid}: NO ROWS, as no table of {self.source.name} is known to hold them."
            return
        yield f"{uid}: one row for each row of {anchor.table.uid} ({anchor.why})."
        for rival in anchor.rivals:
            yield f"{rival.uid} is paired with this table too. ITS ROWS ARE NOT INCLUDED."

    def _question(self, question: Question | None, indent: str) -> Iterator[str]:
        if question:
            for line in (f"OPEN QUESTION: {question.text}", *question.commands):
                yield indent + self.writer.comment(line)

    def _value(self, fill: Fill) -> exp.Expr:
        if fill.value is None:
            return self.writer.cast(exp.Null(), portable_type(fill.target.column.parsed_type))
        tree = fill.value.tree.copy()
        for node in list(tree.find_all(exp.Column, exp.Table)):
            if isinstance(node, exp.Table) and "uid" in node.meta:
                named = self._table(self.source.tables[node.meta["uid"]], node.args["alias"].this)
                for part, value in named.args.items():
                    node.set(part, value)
            elif fill.value.binds(node):
                node.set("this", self.writer.identifier(fill.value.column(node).name))
                if "joined" in node.meta:
                    node.set("table", self._alias(fill.paths[node.meta["joined"]]))
                    node.set("db", None)
        if self.writer.name == "sqlite" and (places := fill.places_as_text):
            return exp.Var(this=printed(self.writer.sql(tree), places))
        tree = translate(fill.value, self.writer.name, tree).tree
        for call in unknown_calls(tree):
            if not has_window(call):
                self.unknown.append(call)
                continue
            # A window is barred from WHERE and from aggregates, as a set is from COALESCE.
            single = exp.Coalesce(this=call.copy(), expressions=[exp.Null()])
            tree = single if call is tree else call.replace(single).root()
        return self.writer.cast(tree, fill.cast)

    def _alias(self, path: Path) -> exp.Identifier:
        if path not in self.aliases:
            if path:
                self._alias(path[:-1])
            table = path[-1].table if path else self.plan.anchor.table
            assert table
            stem = table.table.name.encode()[:_LONGEST_ALIAS].decode(errors="ignore")
            alias, number = stem, 1
            while alias.casefold() in self.taken:
                alias = f"{stem}_{(number := number + 1)}"
            self.taken.add(alias.casefold())
            self.aliases[path] = alias
        return self.writer.identifier(self.aliases[path])

    def _table(self, table: TableRef, alias: exp.Identifier) -> exp.Table:
        *namespace, name = self.relation(table)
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
