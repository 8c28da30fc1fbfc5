"""A plan as SQL: one SELECT for each target table, or a script that loads them."""

import logging

from ractgraph.errors import RactgraphError
from ractgraph.model.answers import DEFAULT_DIALECT
from ractgraph.plumbing.files import Out, write_text
from ractgraph.plumbing.garbage import collecting_seldom
from ractgraph.store import Graph
from ractgraph.transform.dialects import Writer
from ractgraph.transform.direction import plan_between
from ractgraph.transform.index import TableRef
from ractgraph.transform.plan import Plan
from ractgraph.transform.script import Script
from ractgraph.transform.select import heading
from ractgraph.transform.sites import Site
from ractgraph.transform.steps import Steps

log = logging.getLogger(__name__)

_MOST_NAMED = 10


@collecting_seldom()
def export_sql(
    graph: Graph,
    out: Out = None,
    source: str | None = None,
    target: str | None = None,
    *,
    dialect: str = DEFAULT_DIALECT,
    fold_case: bool = False,
    insert: bool = False,
    accepted_only: bool = False,
    source_namespace: str | None = None,
    target_namespace: str | None = None,
) -> int:
    """Write one SELECT for each target table, and return how many.

    `insert` writes a script that loads the tables that get rows, within one database. The
    namespaces say where the tables lie there. `accepted_only` leaves suggestions out. `fold_case`
    spells names as the database stores those that were created without quotes.
    """
    if target_namespace and not insert:
        raise RactgraphError("Only a script names the target's tables. Add --insert.")
    writer = Writer(dialect, fold_case)
    plan = plan_between(graph, source, target, accepted_only)
    if insert:
        script = Script(plan, writer, source_namespace, target_namespace)
        statements, count = script.statements(), len(script.tables)
    else:
        site = Site(plan, writer, source_namespace)
        statements, count = [select(table, site) for table in plan.parts], len(plan.parts)
    write_text(out, ["\n".join(f"{statement};\n" for statement in statements)])
    warn_of_gaps(plan, writer.name)
    return count


def select(table: TableRef, site: Site) -> str:
    """Without a semicolon."""
    return heading(table, site) + "".join(Steps(site, table).query(table))


def warn_of_gaps(plan: Plan, dialect: str) -> None:
    fills = [fill for table in plan.tables for fill in table.fills]
    conflicts = [conflict for table in plan.tables for conflict in table.conflicts_in(dialect)]
    counts = {
        "open questions": len(plan.questions()),
        "unreviewed matches": sum(fill.state == "unreviewed" for fill in fills),
        "conflicts": len(conflicts),
        "tables without rows": sum(
            not (table.anchor.table or table.feeds.answer.none) for table in plan.tables
        ),
    }
    if gaps := ", ".join(f"{name}: {count:,}" for name, count in counts.items() if count):
        flag = "" if dialect == DEFAULT_DIALECT else f" --dialect {dialect}"
        log.warning("Marked in the SQL: %s. `ractgraph coverage%s` lists the gaps.", gaps, flag)
    if changed := [conflict.target_uid for conflict in conflicts if conflict.kind == "dialect"]:
        named = ", ".join(changed[:_MOST_NAMED]) + " and more" * (len(changed) > _MOST_NAMED)
        log.warning("The expression for %s may give another value in %s.", named, dialect)
