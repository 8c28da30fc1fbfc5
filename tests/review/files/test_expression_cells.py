"""The workbook's rows for unfilled target columns, and its column `expression`."""

import json

import openpyxl
import pytest

import ractgraph
from ractgraph import RactgraphError, import_decisions
from tests.review.files.mappings import EMAIL, exported, verdicts

NAME, CITY, SPENT = (f"crm.clients.{name}" for name in ("name", "city", "spent"))


@pytest.fixture
def book(stored, tmp_path):
    ractgraph.accept(stored, *EMAIL)
    ractgraph.map_column(stored, EMAIL[1], "shop", expr="lower(email)", values={"x": "y"})
    ractgraph.map_table(stored, "crm.sales", "shop", none=True)
    ractgraph.no_match(stored, "crm.clients.id", "shop")
    return exported(stored, tmp_path)


def fill(path, column, **cells):
    book = openpyxl.load_workbook(path)
    header = [cell.value for cell in book.active[1]]
    (row,) = (row for row in book.active if ".".join(str(c.value) for c in row[3:6]) == column)
    for name, value in cells.items():
        row[header.index(name)].value = value
        row[header.index(name)].data_type = "s"
    book.save(path)


def rules(graph):
    found = (d for d in ractgraph.list_decisions(graph) if d.target_uid != "crm.sales")
    return {d.target_uid: d.answer.model_dump(exclude_defaults=True) for d in found if d.answer}


def test_unfilled_columns_take_an_expression_or_a_source_column(stored, book):
    header, *rows = openpyxl.load_workbook(book).active.values
    assert {row[5]: row[header.index("expression")] for row in rows} == {
        "email": "LOWER(customers.email)", "name": None, "city": None, "spent": None
    }  # fmt: skip
    assert not import_decisions(stored, book).recorded
    fill(book, NAME, expression="first || ' ' || last", note="joined")
    with pytest.raises(RactgraphError, match="never imported"):
        exported(stored, book.parent)
    fill(book, CITY, source_table="cities", source_column="name")
    fill(book, EMAIL[1], expression="upper(email)")
    assert [d.note for d in import_decisions(stored, book).recorded] == [None, None, "joined"]
    assert verdicts(stored)["shop.cities.name", CITY] == "accepted"
    assert rules(stored) == {
        NAME: {"expr": '''"customers"."first" || ' ' || "customers"."last"'''},
        EMAIL[1]: {"expr": 'UPPER("customers"."email")', "values": {"x": "y"}},
    }
    again = import_decisions(stored, book)
    assert (again.recorded, again.refused, again.already_known) == ([], [], 3)
    for column in (NAME, EMAIL[1]):
        fill(book if column != NAME else exported(stored, book.parent), column, expression=None)
    import_decisions(stored, book)
    assert rules(stored) == {EMAIL[1]: {"values": {"x": "y"}}}


def test_a_mistake_names_its_row_and_changes_nothing(stored, book):
    before = ractgraph.list_decisions(stored)
    fill(book, CITY, source_table="cities", source_column="name")
    for cells, message in (
        ({"expression": "=1+1"}, "The expression is not SQL"),
        ({"expression": "totl"}, "shop has no column totl. Did you mean total"),
        ({"expression": None, "decision": "accepted"}, "names no source column"),
    ):
        fill(book, SPENT, **cells)
        with pytest.raises(RactgraphError, match=f"row 5:? {message}"):
            import_decisions(stored, book)
    assert ractgraph.list_decisions(stored) == before


def test_an_expression_answered_otherwise_meanwhile_is_refused(stored, book):
    for column in (NAME, CITY, EMAIL[1]):
        fill(book, column, expression="last")
    ractgraph.map_column(stored, NAME, "shop", none=True)
    ractgraph.map_column(stored, EMAIL[1], "shop", clear=True)
    result = import_decisions(stored, book)
    assert ([d.target_uid for d in result.recorded], len(result.refused)) == ([CITY], 2)
    assert len(import_decisions(stored, book, overwrite=True).recorded) == 2


def test_in_an_earlier_workbook_an_expression_is_a_transformation(stored, tmp_path):
    book = openpyxl.Workbook()
    sides = [f"{s}_{p}" for s in ("source", "target") for p in ("schema", "table", "column")]
    book.active.append([*sides, "decision", "expression", "ractgraph_exported"])
    was = json.dumps([*EMAIL, "cleared", None, 0])
    book.active.append([*".".join(EMAIL).split("."), "accepted", "in lower case", was])
    book.save(tmp_path / "old.xlsx")
    (decision,) = import_decisions(stored, tmp_path / "old.xlsx").recorded
    assert (decision.verdict, decision.note) == ("accepted", "Transformation: in lower case")
