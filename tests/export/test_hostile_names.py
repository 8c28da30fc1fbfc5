"""Names stay text in every export."""

import csv
import json
import re

import jinja2
import openpyxl
import pytest
import sqlglot
import yaml

from ractgraph.export.dbt import dbt_files
from ractgraph.export.importing import import_decisions
from ractgraph.export.lists import export_matches
from ractgraph.export.report import render
from ractgraph.model.schema import make_uid
from ractgraph.store import results
from ractgraph.transform.coverage import coverage_of
from ractgraph.transform.dialects import DIALECTS, Writer
from ractgraph.transform.plan import make_plan
from tests.browser import CHROMIUM, needs_chromium
from tests.support import record
from tests.transform.builders import (
    HOSTILE,
    database,
    decided,
    hostile_schema,
    mapping,
    pair,
    selects,
    store,
)

SOURCE, TARGET = hostile_schema("=s*/"), hostile_schema("<b>{{t}}")
PAIRS = [(make_uid(SOURCE.name, n, n), make_uid(TARGET.name, n, n)) for n in HOSTILE]


@pytest.fixture(scope="module")
def known():
    """The middle table joins all before it, and asks about all after it."""
    tables = [table.model_copy(update={"foreign_keys": []}) for table in TARGET.tables[11:13]]
    home, target = HOSTILE[11], TARGET.model_copy(update={"tables": tables})
    matches = [
        pair(make_uid(SOURCE.name, n, n), make_uid(TARGET.name, home, n), reason=n) for n in HOSTILE
    ]
    paired = decided(make_uid(SOURCE.name, home), make_uid(TARGET.name, home))
    return mapping(SOURCE, target, *matches, decisions=[paired])


def check_runs(sql):
    connection = database(SOURCE, {name: [["v"] * len(HOSTILE)] for name in HOSTILE})
    result = connection.execute(sql)
    assert [column[0] for column in result.description] == HOSTILE
    assert result.fetchall() == [("v",) * 12 + (None,) * (len(HOSTILE) - 12)]


def test_sql_runs(known):
    check_runs(selects(known)[0])


@pytest.mark.parametrize("dialect", DIALECTS)
def test_sql_is_one_select_in_every_dialect(known, dialect):
    for sql in selects(known, dialect):
        (statement,) = sqlglot.parse(sql, read=dialect)
        assert statement.named_selects == HOSTILE


def test_dbt_models_hold_no_jinja_but_their_sources(known):
    files = dbt_files(make_plan(known), Writer("duckdb"))
    assert all(re.fullmatch(r"[a-z0-9_]+\.(sql|yml)", name) for name in files)
    properties = yaml.safe_load(files["schema.yml"])
    (source,), model = properties["sources"], properties["models"][0]

    def rendered(text, **names):
        return jinja2.Template(text).render(names)

    relations = {
        (source["name"], t["name"]): ('"{}"' if t["quoting"]["identifier"] else "{}").format(
            rendered(t["identifier"])
        )
        for t in source["tables"]
    }
    check_runs(rendered(files[f"{model['name']}.sql"], source=lambda *key: relations[key]))
    assert [rendered(column["name"]) for column in model["columns"]] == HOSTILE
    assert all(
        n in rendered(c["description"])
        for n, c in zip(HOSTILE[:-2], model["columns"], strict=False)
    )


@needs_chromium
def test_the_report_shows_them_and_filters(known):
    from playwright.sync_api import sync_playwright

    plan, events = make_plan(known), []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        for kind in ("dialog", "request", "pageerror", "console"):
            page.on(kind, lambda event: events.append(event))
        page.set_content(render([plan]))
        names = page.locator("details td:first-child .name").all_text_contents()
        assert names == HOSTILE * 2
        assert page.locator("script").count() == 1
        page.get_by_role("button", name="open questions").click()
        assert page.locator("tr[data-is]:visible").count() == len(coverage_of(plan).questions) > 0
        page.get_by_role("searchbox").fill("nowhere")
        assert page.get_by_text("Nothing fits").is_visible()
    assert not events


def test_lists_and_workbooks_bring_them_back(graph, tmp_path, run_command):
    store(graph, SOURCE, TARGET)
    record(graph, [decided(*ends, note="=cmd") for ends in PAIRS])
    for suffix in ("csv", "json", "xlsx"):
        export_matches(graph, tmp_path / f"m.{suffix}", SOURCE.name)

    with (tmp_path / "m.csv").open(newline="", encoding="utf-8") as file:
        assert not [
            c for row in csv.reader(file) for c in row if c.lstrip().startswith(tuple("=+-@"))
        ]
    listed = json.loads((tmp_path / "m.json").read_text())
    assert {row["source_column"] for row in listed} == set(HOSTILE)
    screen = run_command("coverage", SOURCE.name, TARGET.name).stdout
    assert "[red]" in screen and "\x1b" not in screen and "two\\nlines" in screen

    book = openpyxl.load_workbook(tmp_path / "m.xlsx")
    assert {cell.data_type for row in book.active for cell in row} == {"s", "n"}
    assert import_decisions(graph, tmp_path / "m.xlsx").skipped == {
        "unchanged since the export": len(PAIRS)
    }
    record(graph, [decided(*ends, "cleared") for ends in PAIRS])
    import_decisions(graph, tmp_path / "m.csv")
    assert {(m.source_uid, m.target_uid) for m in results.matches(graph, SOURCE.name)} == set(PAIRS)
