"""No row that a file marks as wrong is accepted."""

import openpyxl
import pytest

from ractgraph.errors import RactgraphError
from ractgraph.export.importing import import_decisions
from tests.review.files.mappings import (
    EMAIL,
    EMAIL_ROW,
    HEADER,
    TOTAL,
    TOTAL_ROW,
    imported,
    two_rows,
    verdicts,
)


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
