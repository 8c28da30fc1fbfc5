"""Pairs, files and questions to the graph, for the tests of `import`."""

import openpyxl

import ractgraph
from ractgraph.export.importing import import_decisions
from ractgraph.export.lists import export_matches
from ractgraph.matching.encoding.runtimes import SMALL_ENCODER
from ractgraph.model.records import standing
from ractgraph.store import decisions

EMAIL = "shop.customers.email", "crm.clients.email"
TOTAL = "shop.orders.total", "crm.sales.total"
CITY = "shop.cities.name", "crm.clients.city"
NAME = "shop.customers.last", "crm.clients.name"
HEADER = "source_schema,source_table,source_column,target_schema,target_table,target_column"
EMAIL_ROW = "shop,customers,email,crm,clients,email"
TOTAL_ROW = "shop,orders,total,crm,sales,total"


def match(graph, method="cosine"):
    options = ractgraph.MatchOptions(method=method, encoder=SMALL_ENCODER, threshold=0.1)
    return ractgraph.match(graph, options=options)


def verdicts(graph):
    return {
        tuple(sorted((d.source_uid, d.target_uid), reverse=True)): d.verdict
        for d in standing(graph.read(decisions.history))
    }


def exported(graph, folder):
    export_matches(graph, folder / "review.xlsx", "shop", "crm")
    return folder / "review.xlsx"


def edit(path, changes, field="decision"):
    """A pair that isn't listed gets a new row."""
    book = openpyxl.load_workbook(path)
    sheet = book.active
    place = [cell.value for cell in sheet[1]].index(field) + 1
    for ends, value in changes.items():
        names = tuple(".".join(ends).split("."))
        if names not in [row[:6] for row in sheet.values]:
            sheet.append(names)
        sheet.cell([row[:6] for row in sheet.values].index(names) + 1, place).value = value
    book.save(path)


def imported(graph, folder, text, *schemas, **options):
    (folder / "mapping.csv").write_text(text, encoding="utf-8")
    return import_decisions(graph, folder / "mapping.csv", *schemas, **options)


def set_by_cypher(graph, ends, status):
    query = "MATCH ({uid: $a})-[m:MATCHES]-({uid: $b}) SET m.status = $status RETURN m"
    values = {"a": ends[0], "b": ends[1], "status": status}
    assert graph.write(lambda tx: tx.run_text(query, values))


def two_rows(headings, first, second):
    return f"{HEADER},{headings}\n{EMAIL_ROW},{first}\n{TOTAL_ROW},{second}\n"
