"""Data dictionaries: grids with a row for each column."""

import json
import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, islice, pairwise
from unicodedata import normalize

from ractgraph.errors import RactgraphError
from ractgraph.model.schema import MAX_NAME_LENGTH, Column, Table
from ractgraph.model.types import listed_dialect
from ractgraph.sources.dictionary_keys import INLINE_REFERENCE, NO, NOTHING, YES, KeyMarks
from ractgraph.sources.draft import MAX_COLUMNS, Draft, ReadOptions, check_size
from ractgraph.sources.grid import Grid, clean_name
from ractgraph.sources.headings import find_fields, no_column_heading
from ractgraph.sources.locate import stem
from ractgraph.sources.references import Reference, link
from ractgraph.sources.rows import as_text

log = logging.getLogger(__name__)

_TABLE_TITLE = re.compile(r"(?i)(?:table|entity)(?: name)?(?:\s*:\s*|\s+)(.+)")
_CATALOGS = {"information_schema", "pg_catalog", "performance_schema", "mysql", "sys"}

Row = defaultdict[str, str]
Place = tuple[str | None, str, str]  # namespace, table, column


class Dictionary:
    """Collects grids first, since a key may lead to a table in another sheet or file."""

    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._drafts: dict[tuple[str | None, str], Draft] = {}
        self._listed: dict[Place, tuple[Column, str, str]] = {}  # with its key and its row
        self._positions: dict[Place, int] = {}
        self._marks: dict[tuple[str | None, str], KeyMarks] = defaultdict(KeyMarks)
        self._descriptions: dict[str, str] = {}
        self._references: list[Reference] = []

    def add(self, grid: Grid) -> None:
        fields = find_fields(grid.header)
        if "column" not in fields:
            raise no_column_heading(grid)
        before = len(self._listed)
        rows = list(islice(_rows(grid, fields), 2 * MAX_COLUMNS))
        _unify_table_names([row for _, row in rows], grid)
        for number, row in rows:
            if row["column"]:
                self._add_column(row, grid.where(number))
            elif row["type"] and not row["type"].lower().endswith(("table", "view")):
                raise RactgraphError(f"{grid.where(number)} has no column name. Fill it in.")
            elif description := row["table_description"] or row["description"]:
                self._descriptions.setdefault(row["table"], description)
        if len(self._listed) == before:
            raise RactgraphError(f"{grid.where()} lists no columns below its header.")

    def add_table_list(self, grid: Grid) -> bool:
        """Take descriptions from a sheet that lists the tables, if this is one."""
        fields = find_fields(grid.header)
        if "table" not in fields or not fields.keys() & {"description", "table_description"}:
            return False
        for _, row in _rows(grid, fields):
            self._descriptions[row["table"]] = row["table_description"] or row["description"]
        return True

    def drafts(self) -> list[Draft]:
        drafts = list(self._drafts.values())
        for draft in drafts:
            table = draft.table
            table.description = table.description or self._descriptions.get(table.name) or None
            self._put_in_order(table)
            self._marks[table.namespace, table.name].give_keys(table)
        link(self._references, [draft.table for draft in drafts])
        # An export of all of information_schema.columns describes the catalogue too.
        return [d for d in drafts if (d.table.namespace or "").lower() not in _CATALOGS] or drafts

    def _put_in_order(self, table: Table) -> None:
        place = (table.namespace, table.name)
        table.columns.sort(key=lambda c: self._positions.get((*place, c.name), MAX_COLUMNS))

    def _add_column(self, row: Row, where: str) -> None:
        namespace, table_name = clean_name(row["namespace"]) or None, row["table"]
        name = clean_name(row["column"])
        if not table_name:
            raise RactgraphError(f"{where} has no table name. Fill it in.")
        if not name or max(len(name), len(table_name)) > MAX_NAME_LENGTH:
            raise RactgraphError(f"{where}: a name must have 1 to {MAX_NAME_LENGTH} characters.")
        place = (namespace, table_name, name)
        if not (draft := self._drafts.get(place[:2])):
            draft = Draft(Table(name=table_name, namespace=namespace, columns=[]))
            self._drafts[place[:2]] = draft
        table = draft.table
        if not table.description and row["table_description"]:
            table.description = _text(row["table_description"])
        if place not in self._listed:
            column = Column(
                name=name,
                type=_declared_type(row),
                nullable=_is_nullable(row),
                has_default=bool(_text(row["default"])),
                description=_text(row["description"]),
            )
            column.dialect = listed_dialect(column.type, None)
            table.columns.append(column)
            self._listed[place] = column, row["key"] + row["key_name"], where
            check_size(len(self._listed))
        else:
            column, key, first = self._listed[place]
            # A catalogue joined with its constraints has a row for each constraint of a column.
            is_another = key and row["key"] and key != row["key"] + row["key_name"]
            if not is_another or column.type != _declared_type(row):
                raise RactgraphError(
                    f"{where} repeats the column {table_name}.{name} of {first}. "
                    "Remove or rename one."
                )
        if row["position"].isdecimal():
            self._positions[place] = int(row["position"][:9])
        if self._options.samples and row["samples"].lower() not in NOTHING:
            draft.values[name] = _samples(row["samples"])
        self._marks[place[:2]].add(name, row, where)
        if row["key"] or row["references"] or row["ref_table"]:
            self._references += [Reference(table, name, to, where) for to in _targets(row)]


def _rows(grid: Grid, fields: dict[str, int]) -> Iterator[tuple[int, Row]]:
    """Rows by field, each with its table: that of the row above, a title's or the sheet's."""
    titled = filter(None, (_TABLE_TITLE.fullmatch(" ".join(t).strip()) for t in grid.titles))
    table = stem(grid.path) if grid.has_default_name() else clean_name(grid.sheet or "")
    table = "" if "table" in fields else table
    table = next((title[1] for title in titled if "table" not in fields), table)
    title = grid.titles[-1] if grid.titles else []
    rows = grid.rows()
    if "table" not in fields:
        rows = iter(listed := list(rows))
        if sum(map(bool, title)) == 1 and any(cells == grid.header for _, cells in listed):
            table = _title(title)
    namespace = ""
    for (number, cells), (_, following) in pairwise(chain(rows, [(0, [""])])):
        if cells == grid.header:
            continue
        if following == grid.header and "table" not in fields and sum(map(bool, cells)) <= 2:
            table = _title(cells)  # several tables in one sheet, each under its own header
            continue
        row = defaultdict(str, {field: cells[i] for field, i in fields.items()})
        if row["table"]:
            table = clean_name(row["table"])
        row["table"] = table
        row["namespace"] = namespace = row["namespace"] or namespace
        yield number, row


def _unify_table_names(rows: list[Row], grid: Grid) -> None:
    """`Orders` and `orders.` are one table typed twice, unless they have a column in common."""
    spellings = defaultdict(list)
    for (namespace, name), _ in Counter((r["namespace"], r["table"]) for r in rows).most_common():
        spellings[namespace, normalize("NFKC", name).casefold().rstrip(".")].append(name)
    if all(len(names) == 1 for names in spellings.values()):
        return
    by_table = defaultdict(list)
    for row in rows:
        by_table[row["namespace"], row["table"]].append(row)
    for (namespace, _), names in spellings.items():
        own = [row for name in names for row in by_table[namespace, name] if row["column"]]
        if len(names) > 1 and len({row["column"].casefold() for row in own}) == len(own):
            log.info("%s: took %s as one table.", grid.where(), " and ".join(names))
            for row in own:
                row["table"] = names[0]


def _title(cells: list[str]) -> str:
    text = clean_name(" ".join(filter(None, cells)))
    return titled[1] if (titled := _TABLE_TITLE.fullmatch(text)) else text


def _text(cell: str) -> str | None:
    return None if not cell or cell.lower() in NOTHING else clean_name(cell)


def _is_nullable(row: Row) -> bool:
    nullable, required = row["nullable"].lower(), row["required"].lower()
    if required in YES or (nullable in NO and nullable not in NOTHING):
        return False
    said = f"{nullable} {required} {row['key'].lower()}"
    return not ("not null" in said or required in ("required", "mandatory"))


def _declared_type(row: Row) -> str:
    """The type with the size that catalogues list apart."""
    declared = _text(row["type"]) or ""
    if "(" in declared or not (row["length"] or row["precision"] or row["scale"]):
        return declared
    length, precision, scale = (row[f].removesuffix(".0") for f in ("length", "precision", "scale"))
    if re.search(r"(?i)char|^string$|binary$", declared) and length.isdecimal():
        return f"{declared}({length})"
    # With no scale, a precision says nothing of the fraction. Oracle has a scale alone.
    if declared.lower() in ("numeric", "decimal", "number") and scale.removeprefix("-").isdecimal():
        if precision.isdecimal():
            return f"{declared}({precision},{scale})"
        if declared.lower() == "number":
            return f"{declared}(*,{scale})"
    return declared


def _targets(row: Row) -> list[str]:
    if _text(row["ref_table"]):
        parts = (row["ref_namespace"], row["ref_table"], row["ref_column"])
        return [".".join(filter(_text, parts))]
    cell = row["references"]
    if cell.lower() in NO or cell.lower() in YES or cell.lower() == "fk":
        cell = ""
    inline = INLINE_REFERENCE.findall(f"{cell} {row['key']}") if cell or row["key"] else []
    return inline or list(filter(None, map(clean_name, re.split(r"[;|\n]", cell))))


def _samples(cell: str) -> list[str | None]:
    if cell[0] in "[{":
        try:
            parsed = json.loads(cell)
            return list(map(as_text, parsed)) if isinstance(parsed, list) else [cell]
        except (ValueError, RecursionError):
            cell = cell.strip("[]")
    separator = next((s for s in ("\n", "|", ";", "',", '",', ", ") if s in cell), None)
    return [part.strip(" '\"") for part in (cell.split(separator) if separator else [cell])]
