"""A mapping that someone made."""

import pytest
import sqlglot

import ractgraph
from ractgraph.errors import RactgraphError
from ractgraph.review import clear, reject
from ractgraph.transform.answers import map_column
from tests.review.files.mappings import (
    CITY,
    EMAIL,
    EMAIL_ROW,
    HEADER,
    TOTAL,
    TOTAL_ROW,
    imported,
    two_rows,
    verdicts,
)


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


def test_a_transformation_is_a_question_until_it_is_in_the_sql(stored, tmp_path):
    imported(stored, tmp_path, two_rows("Transformation", "Straight copy", "in cents */ x 100"))
    [question] = ractgraph.coverage(stored, "shop", "crm").questions
    assert question.uid == TOTAL[1] and "in cents */ x 100" in question.text
    ractgraph.export_sql(stored, tmp_path / "out.sql", "shop", "crm")
    assert all(sqlglot.parse((tmp_path / "out.sql").read_text(), read="postgres")[:2])
    map_column(stored, TOTAL[1], "shop", expr="orders.total * 100")
    assert ractgraph.coverage(stored, "shop", "crm").questions == []
