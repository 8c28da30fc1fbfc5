"""Our own exports, reviewed and imported again."""

import shutil
import subprocess

import openpyxl
import pytest

import ractgraph
from ractgraph.errors import RactgraphError
from ractgraph.export.importing import import_decisions
from ractgraph.export.lists import export_candidates, export_matches
from ractgraph.model.schema import Column
from ractgraph.review import accept, clear, no_match, reject
from tests.review.files.mappings import (
    CITY,
    EMAIL,
    NAME,
    TOTAL,
    edit,
    exported,
    match,
    set_by_cypher,
    verdicts,
)
from tests.transform.builders import shop, store


def test_only_changed_cells_are_applied(matched, tmp_path):
    accept(matched, *CITY, note="by name")
    accept(matched, *NAME)
    path = exported(matched, tmp_path)
    (choices,) = openpyxl.load_workbook(path).active.data_validations.dataValidation
    assert choices.formula1 == '"accepted,rejected"'
    reject(matched, *CITY)
    payer = "shop.orders.payer", "crm.clients.spent"
    edit(path, {EMAIL: " Accepted", TOTAL: "rejected", NAME: None, payer: "accepted"})
    edit(path, {TOTAL: "net, not gross"}, "note")
    result = import_decisions(matched, path)
    assert (len(result.recorded), result.refused) == (4, [])
    assert [d.note for d in result.recorded if d.note] == ["net, not gross"]
    assert verdicts(matched) == {
        EMAIL: "accepted", TOTAL: "rejected", CITY: "rejected", payer: "accepted"
    }  # fmt: skip
    again = import_decisions(matched, path)
    assert (again.recorded, again.refused, again.already_known) == ([], [], 4)


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda graph: reject(graph, *EMAIL),
        lambda graph: reject(graph, "shop.customers", "crm.clients"),
        lambda graph: no_match(graph, EMAIL[0], "crm"),
        lambda graph: (accept(graph, *EMAIL), clear(graph, *EMAIL)),
        lambda graph: set_by_cypher(graph, EMAIL, "rejected"),
    ],
)
def test_a_row_decided_otherwise_meanwhile_is_refused(matched, tmp_path, meanwhile):
    path = exported(matched, tmp_path)
    edit(path, {EMAIL: "accepted", TOTAL: "accepted"})
    meanwhile(matched)
    (refusal,) = import_decisions(matched, path).refused
    assert "review.xlsx, sheet matches, row" in refusal
    assert verdicts(matched).get(EMAIL) != "accepted" == verdicts(matched)[TOTAL]
    assert not import_decisions(matched, path, overwrite=True).refused
    assert verdicts(matched)[EMAIL] == "accepted"


@pytest.mark.parametrize("hidden_column_moves", [True, False])
def test_sorting_filtering_and_added_columns(matched, tmp_path, hidden_column_moves):
    accept(matched, *CITY)
    path = exported(matched, tmp_path)
    edit(path, {EMAIL: "rejected"})
    book = openpyxl.load_workbook(path)
    sheet = book.active
    rows = [row[: None if hidden_column_moves else -1] for row in list(sheet.values)[1:]]
    for number, row in enumerate(reversed(rows), 2):
        sheet.row_dimensions[number].hidden = True
        for place, value in enumerate(row, 1):
            sheet.cell(number, place).value = value
    sheet.insert_cols(2)
    sheet["B1"], sheet["B2"] = "Owner", "finance"
    sheet.insert_rows(1, 2)
    sheet["A1"] = "Review of week 3"
    book.create_sheet("notes", 0)["A1"] = "Ask about totals"
    book.save(path)
    assert len(import_decisions(matched, path).recorded) == 1
    assert verdicts(matched) == {CITY: "accepted", EMAIL: "rejected"}


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_a_workbook_saved_by_libreoffice(matched, tmp_path):
    accept(matched, *CITY, note="two\nlines,  =spaced")
    path = exported(matched, tmp_path)
    edit(path, {EMAIL: "rejected"})
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", tmp_path / "saved", path]
    subprocess.run(["soffice", profile, *convert], check=True, capture_output=True, timeout=300)
    assert len(import_decisions(matched, tmp_path / "saved" / path.name).recorded) == 1
    assert verdicts(matched) == {CITY: "accepted", EMAIL: "rejected"}


def test_a_word_that_is_no_decision_changes_nothing(matched, tmp_path):
    path = exported(matched, tmp_path)
    edit(path, {EMAIL: "accepted", TOTAL: "yes?"})
    with pytest.raises(RactgraphError, match=r"row \d+: 'yes\?' is no decision"):
        import_decisions(matched, path)
    assert not verdicts(matched)


def test_an_export_does_not_overwrite_a_review_that_was_never_imported(matched, tmp_path):
    edit(path := exported(matched, tmp_path), {EMAIL: "accepted"})
    with pytest.raises(RactgraphError, match="never imported"):
        exported(matched, tmp_path)
    import_decisions(matched, path)
    assert not import_decisions(matched, exported(matched, tmp_path)).recorded


def test_our_own_csv_accepts_no_suggestion(matched, tmp_path):
    accept(matched, *CITY)
    reject(matched, *TOTAL)
    set_by_cypher(matched, EMAIL, "done")
    export_matches(matched, tmp_path / "m.csv")
    export_candidates(matched, tmp_path / "c.csv")
    for name in ("m.csv", "c.csv"):
        assert not import_decisions(matched, tmp_path / name).recorded


def test_an_export_does_not_overwrite_decisions_added_to_a_csv_file(matched, tmp_path):
    export_matches(matched, path := tmp_path / "m.csv", "shop", "crm")
    header, first, *_ = path.read_text().splitlines()
    path.write_text(f"{header},decision\n{first},rejected\n")
    for export in (export_matches, export_candidates):
        with pytest.raises(RactgraphError, match="never imported"):
            export(matched, path)
    import_decisions(matched, path)
    assert export_matches(matched, path)


def test_no_decision_is_lost_on_the_whole_way(matched, tmp_path):
    graph, key = matched, ("shop.orders.id", "crm.sales.id")
    set_by_cypher(graph, EMAIL, "accepted")
    set_by_cypher(graph, TOTAL, "rejected")
    accept(graph, *CITY)
    reject(graph, *NAME)

    grown, shrunk = shop(), shop()
    grown.tables[0].columns.append(Column(name="phone"))
    del shrunk.tables[0].columns[2:4], shrunk.tables[2].columns[3]
    for version in (grown, shrunk, grown):
        store(graph, version)
    match(graph, "rematch")
    edit(path := exported(graph, tmp_path), {key: "accepted"})
    assert len(import_decisions(graph, path).recorded) == 1
    match(graph)

    accepted, rejected = {EMAIL, CITY, key}, {TOTAL, NAME}
    assert verdicts(graph) == dict.fromkeys(accepted, "accepted") | dict.fromkeys(
        rejected, "rejected"
    )
    listed = {(m.source_uid, m.target_uid): m.status for m in ractgraph.matches(graph, "shop")}
    assert {ends for ends, status in listed.items() if status == "accepted"} == accepted
    assert not rejected & listed.keys()
