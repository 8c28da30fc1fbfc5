"""Laying out the table alignment.

Each target table sits beside its FROM table, so those links are short and never cross, however
many tables there are. The links of tables that only lend columns may be long: past a few, the page
shows the long ones for one table at a time.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass

from ractgraph.transform.fills import State
from ractgraph.transform.index import TableRef
from ractgraph.transform.parts import TablePlan
from ractgraph.transform.plan import Plan

ROW = 30
_FEW_LINKS = 10
_LONGEST_LABEL = 36


@dataclass
class Box:
    table: TableRef
    y: float
    shares: dict[State, int]  # columns, by state
    number: int  # of a target: its place in the plan

    @property
    def caption(self) -> str:
        """Long names tend to differ at the end."""
        label = self.table.label
        return label if len(label) <= _LONGEST_LABEL else f"{label[:10]}…{label[-25:]}"


@dataclass
class Link:
    source: Box
    target: Box
    columns: int
    main: bool
    far: bool = True  # neither table has its place because of the other


@dataclass
class Picture:
    sources: list[Box]
    targets: list[Box]
    links: list[Link]
    height: int
    crowded: bool


def picture(plan: Plan) -> Picture:
    """Tables without a match are left out."""
    lenders = {table: _lenders(table) for table in plan.tables}
    beside: dict[TableRef, list[TablePlan]] = defaultdict(list)
    for table in sorted(plan.tables, key=lambda table: -lenders[table].total()):
        if main := table.anchor.table or next(iter(lenders[table]), None):
            beside[main].append(table)
    order: dict[TableRef, None] = {}
    for main, tables in beside.items():
        only_lending = [s for t in tables for s in lenders[t] if s not in beside]
        order |= dict.fromkeys([main, *only_lending])

    numbers = {table: number for number, table in enumerate(plan.tables)}
    used = {c for t in plan.tables for fill in t.fills for c in fill.feeds.sources}
    sources, targets, row = {}, [], 0
    for number, source in enumerate(order):
        tables = beside.get(source, [])
        rows = max(1, len(tables))
        matched = sum(column in used for column in source.columns.values())
        sources[source] = Box(source, (row + (rows - 1) / 2) * ROW, {"accepted": matched}, number)
        for offset, table in enumerate(tables):
            states = Counter(fill.state for fill in table.fills)
            box = Box(table.target, (row + offset) * ROW, states, numbers[table])
            targets.append((box, table))
        row += rows
    links = [
        Link(sources[source], box, lenders[table][source], source is table.anchor.table)
        for box, table in targets
        for source in dict.fromkeys([*lenders[table], *filter(None, [table.anchor.table])])
    ]
    _mark_near(links, beside, numbers)
    crowded = sum(link.far for link in links) > _FEW_LINKS
    return Picture([*sources.values()], [box for box, _ in targets], links, row * ROW, crowded)


def _mark_near(
    links: list[Link], beside: dict[TableRef, list[TablePlan]], numbers: dict[TablePlan, int]
) -> None:
    """These links are always drawn, so that no table looks as if it had no match."""
    homes = {numbers[table]: source for source, tables in beside.items() for table in tables}
    placed = set(beside)
    for link in links:
        source = link.source.table
        link.far = source in placed and source is not homes[link.target.number]
        placed.add(source)


def _lenders(table: TablePlan) -> Counter[TableRef]:
    """How many of the table's columns each source table has a match for, most first."""
    counts = Counter(
        s for f in table.fills for s in dict.fromkeys(c.table for c in f.feeds.sources)
    )
    return Counter(dict(counts.most_common()))
