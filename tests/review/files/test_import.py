"""Decisions out of files: a review workbook, a mapping, a history."""

import json
import shutil
import subprocess

import openpyxl
import pytest
import sqlglot

import ractgraph
from ractgraph.errors import RactgraphError
from ractgraph.export.lists import export_candidates, export_decisions, export_matches
from ractgraph.matching.encoding.runtimes import SMALL_ENCODER
from ractgraph.model.records import standing
from ractgraph.model.schema import Column
from ractgraph.review import accept, clear, no_match, reject
from ractgraph.review.files.apply import import_decisions
from ractgraph.store import decisions
from ractgraph.transform.answers import map_column
from tests.transform.builders import crm, shop, store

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


@pytest.fixture
def stored(graph):
    store(graph, shop(), crm())
    return graph


@pytest.fixture
def matched(stored):
    match(stored)
    return stored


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


def test_the_headers_that_people_write(stored, tmp_path):
    for text in [
        f"{HEADER},kind\n{EMAIL_ROW},direct\n",
        "Mapping v3\n\nSource Table;Source Field;Target Table;Target Field\n"
        "CUSTOMERS;Email;clients;email\n;;;\ncustomers;first;;\ncustomers;last;N/A;N/A\n",
        "tgt_tbl\ttgt_col\tsrc_tbl\tsrc_col\tApproved (Y/N)\nclients\temail\tcustomers\temail\tY\n"
        "clients\tname\tcustomers\tlast\t\n",
        "from,to\nshop.customers.email,crm.clients.email\n",
        f"{HEADER},decision\n{EMAIL_ROW},ｙｅｓ\n",
        "Source,Target\n[customers].[email],`clients`.`email`\n",
        "Table (source),Column (source),Table (target),Column (target)\n"
        "shop.customers,email,crm.clients,email\n",
        f"{HEADER},score,status,decision\n{EMAIL_ROW},0.9,suggested,accept\n{TOTAL_ROW},1,suggested,\n",
    ]:
        imported(stored, tmp_path, text)
        assert verdicts(stored) == {EMAIL: "accepted"}, text
        clear(stored, *EMAIL)


def test_a_mapping_lands_whole_or_not_at_all(stored, tmp_path):
    reject(stored, *CITY)
    for text, message in {
        f"{HEADER}\n{EMAIL_ROW}\n{TOTAL_ROW}s\n": "row 3.*Did you mean crm.sales.total",
        f"{HEADER}\n{EMAIL_ROW}\nerp,a,b,crm,sales,id\n": "no schema erp",
        f"{HEADER}\n{EMAIL_ROW}\nshop,cities,name,crm,clients,city\n": "row 3.*--overwrite",
        f"{HEADER}\n{EMAIL_ROW}\nshop,orders,id,shop,cities,id\n": "both columns are in shop",
        f"{HEADER},verdict\n{EMAIL_ROW},yes\n{EMAIL_ROW},no\n": "row 3 contradicts",
        f"{HEADER},score\n{EMAIL_ROW},0.4\n": "scores but no decisions",
        f"{HEADER},outcome\n{EMAIL_ROW},rejected\n": "seems to hold decisions",
        f"{HEADER},keep?\n{EMAIL_ROW},no\n": "seems to hold decisions",
        f"{HEADER},target_column\n{EMAIL_ROW},name\n": "two columns headed",
        "source,target\nemail,email\n": "can be crm.clients.email or shop.customers.email",
        "one,two\n1,2\n": "no header of a mapping",
    }.items():
        with pytest.raises(RactgraphError, match=message):
            imported(stored, tmp_path, text)
        assert verdicts(stored) == {CITY: "rejected"}


def test_source_and_target_choose_rows_and_name_schemas(stored, tmp_path):
    text = f"{HEADER}\ncrm,sales,total,shop,orders,total\nerp,a,b,crm,sales,id\n"
    assert imported(stored, tmp_path, text, "shop", "crm").skipped == {"between other schemas": 1}
    imported(stored, tmp_path, "source,target\nemail,email\n", "shop", "crm")
    assert verdicts(stored) == {EMAIL: "accepted", TOTAL: "accepted"}


@pytest.mark.parametrize("schemas_first", [True, False])
def test_history_moves_to_an_empty_server(stored, tmp_path, schemas_first):
    reject(stored, *EMAIL)
    accept(stored, *EMAIL, note="on second thought\u2028")
    ractgraph.drop_key(stored, "shop.orders.payer")
    map_column(stored, "crm.clients.name", "shop", expr="customers.first || customers.last")
    history, before = stored.read(decisions.history), ractgraph.mapping(stored, "shop", "crm")
    assert export_decisions(stored, path := tmp_path / "history.jsonl") == 4

    stored.write(lambda tx: tx.run_text("MATCH (n) DETACH DELETE n", {}))
    if schemas_first:
        store(stored, shop(), crm())
    assert len(import_decisions(stored, path).recorded) == 4
    assert import_decisions(stored, path).already_known == 4
    if not schemas_first:
        store(stored, shop(), crm())
    assert stored.read(decisions.history) == history
    assert ractgraph.mapping(stored, "shop", "crm") == before


def test_a_damaged_history_changes_nothing(stored, tmp_path):
    good = {"id": "1", "at": "2025-01-01T00:00:00+02:00", "verdict": "accepted"}
    good |= {"source_uid": EMAIL[0], "target_uid": EMAIL[1]}
    changes = {"verdict": "rejected"}, {"id": "2", "at": None}, {"id": "2", "topic": "key"}
    changes += ({"id": "2", "target_uid": TOTAL[0]},)
    for line in ('{"id": "2", "at', "[]", *(json.dumps(good | change) for change in changes)):
        (tmp_path / "h.jsonl").write_text(f"{json.dumps(good)}\n{line}\n")
        with pytest.raises(RactgraphError, match="line 2"):
            import_decisions(stored, tmp_path / "h.jsonl")
    assert not verdicts(stored)


def set_by_cypher(graph, ends, status):
    query = "MATCH ({uid: $a})-[m:MATCHES]-({uid: $b}) SET m.status = $status RETURN m"
    values = {"a": ends[0], "b": ends[1], "status": status}
    assert graph.write(lambda tx: tx.run_text(query, values))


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


def two_rows(headings, first, second):
    return f"{HEADER},{headings}\n{EMAIL_ROW},{first}\n{TOTAL_ROW},{second}\n"


def test_no_row_is_accepted_beside_what_might_be_a_verdict(stored, tmp_path):
    for form in [
        ("Klopt", "wel", "niet"),
        ("正确", "是", "否"),
        ("Take over", "x", ""),
        ("Drop", "", "x"),
        ("is_wrong", "0", "1"),
        ("Grade", "1", "2"),
        ("", "✓", "✗"),
        ("Rejected on", "", "2026-03-01"),
        ("Signed off by", "kim", ""),
        ("Feedback", "looks fine to me", "this should be the net amount"),
        ("Type", "direct", "no match"),
        ("Comment", "", "Wrong column!"),
        ("Notes", "ok", "NO"),
        ("Remarks", "", "rejected by finance"),
        ("Comment", "", "Checked with Kim. Wrong field"),
        ("Comment", "", "I think this is wrong"),
        ("Note", "", "No - another grain"),
        ("Reviewer comment", "agree", "disagree"),
        ("Reviewer 2", "1", "0"),
        ("Match type", "exact", "none"),
        ("Kommentar", "", "falsch"),
        ("Transformation", "trim", "do not migrate"),
        ("Review", "", "x"),
        ("Status (1 = wrong)", "0", "1"),
        ("status,QA", "mapped,pass", "mapped,fail"),
        ("approved,correct", "yes,yes", "yes,no"),
        ("approved,status", "yes,mapped", "yes,rejected"),
        ("decision,Second look", "accepted,fine", "accepted,wrong"),
    ]:
        with pytest.raises(RactgraphError, match="seems to hold decisions"):
            imported(stored, tmp_path, two_rows(*form))
        assert not verdicts(stored), form


def test_a_row_with_an_empty_verdict_is_not_accepted_for_its_status(stored, tmp_path):
    imported(stored, tmp_path, two_rows("approved,status", "x,mapped", ",mapped"))
    assert verdicts(stored) == {EMAIL: "accepted"}
    imported(stored, tmp_path, two_rows("Is Correct?", "TRUE", "FALSE"))
    assert verdicts(stored) == {EMAIL: "accepted", TOTAL: "rejected"}


def test_columns_that_describe_are_named_and_stop_nothing(stored, tmp_path):
    columns = {
        "Target data type": ("text", "numeric(9,2)"),
        "Nullable (Y/N)": ("Y", "N"),
        "Sample values": ("rejected", "no"),
        "Business description": ("", "Rejected items count too"),
        "Owner": ("finance", ""),
        "#": ("1", "2"),
        "Jira": ("DW-7", "DW-12"),
        "Stand": ("01.03.2026", "02.03.2026"),
        "Typ alt": ("VARCHAR2(80)", "NUMBER"),
        "Mapped by": ("kim", "lee"),
        "Business name": ("E-mail", "Order total"),
        "Business rule": ("no nulls", ""),
        "Join condition": ("", "a.id = b.id"),
        "Last updated by": ("", "kim"),
        "Format": ("@", "0.00"),
        "Scale": ("", "0"),
        "Phase": ("0", "2"),
    }
    lines = [
        ",".join(f'"{c}"' for c in line) for line in (columns, *zip(*columns.values(), strict=True))
    ]
    result = imported(stored, tmp_path, two_rows(lines[0] + ",Spare", *lines[1:]))
    assert result.ignored == list(columns)
    assert verdicts(stored) == {EMAIL: "accepted", TOTAL: "accepted"}


def test_ignore_names_a_column_that_holds_no_decisions(cli, stored, tmp_path):
    (path := tmp_path / "m.csv").write_text(two_rows("Batch,Label", "red,E-mail", "blue,Total"))
    mistyped = cli("import", path, "--ignore", "bath", "--ignore", "label", check=False)
    assert "no column bath to ignore. Did you mean Batch?" in mistyped.stderr
    done = cli("import", path, "--ignore", "batch", "--ignore", "label")
    assert done.stdout.splitlines() == [
        "Recorded: 2 accepted.",
        "Ignored the columns: Batch, Label.",
    ]


def test_a_row_that_is_struck_through_is_not_accepted(stored, tmp_path):
    book = openpyxl.Workbook()
    for line in ("Mapping", "", HEADER, EMAIL_ROW, TOTAL_ROW):
        book.active.append([None, *line.split(",")])
    book.active["D5"].font = openpyxl.styles.Font(strike=True)
    book.save(tmp_path / "m.xlsx")
    with pytest.raises(RactgraphError, match="row 5 is struck through"):
        import_decisions(stored, tmp_path / "m.xlsx")
    assert not verdicts(stored)


def test_a_sheet_of_rejected_pairs_is_not_accepted(stored, tmp_path):
    book = openpyxl.Workbook()
    for sheet, row in [(book.active, EMAIL_ROW), (book.create_sheet("Rejected"), TOTAL_ROW)]:
        sheet.append(HEADER.split(","))
        sheet.append(row.split(","))
    book.save(tmp_path / "m.xlsx")
    with pytest.raises(RactgraphError, match=r"Rejected.* seems to list wrong pairs"):
        import_decisions(stored, tmp_path / "m.xlsx")
    assert not verdicts(stored)


def test_an_export_does_not_overwrite_decisions_added_to_a_csv_file(matched, tmp_path):
    export_matches(matched, path := tmp_path / "m.csv", "shop", "crm")
    header, first, *_ = path.read_text().splitlines()
    path.write_text(f"{header},decision\n{first},rejected\n")
    for export in (export_matches, export_candidates):
        with pytest.raises(RactgraphError, match="never imported"):
            export(matched, path)
    import_decisions(matched, path)
    assert export_matches(matched, path)


def test_a_transformation_is_a_question_until_it_is_in_the_sql(stored, tmp_path):
    imported(stored, tmp_path, two_rows("Transformation", "Straight copy", "in cents */ x 100"))
    [question] = ractgraph.coverage(stored, "shop", "crm").questions
    assert question.uid == TOTAL[1] and "in cents */ x 100" in question.text
    ractgraph.export_sql(stored, tmp_path / "out.sql", "shop", "crm")
    assert all(sqlglot.parse((tmp_path / "out.sql").read_text(), read="postgres")[:2])
    map_column(stored, TOTAL[1], "shop", expr="orders.total * 100")
    assert ractgraph.coverage(stored, "shop", "crm").questions == []
