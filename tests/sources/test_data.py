import gzip
import json
from datetime import date

import openpyxl
import pandas
import polars
import pytest

from ractgraph.errors import RactgraphError
from ractgraph.sources import default_name, locate
from ractgraph.sources.text import open_text
from ractgraph.sources.urls import without_secrets

TEAS = """id,title,price,sold_on,active
1,Café,1234.5,2024-01-25,true
2,Mate,3.25,2024-02-03,false
3,Sencha,,2024-03-14,true
"""
COLUMNS = {
    "id": [1, 2, 3],
    "title": ["Café", "Mate", "Sencha"],
    "price": [1234.5, 3.25, None],
    "sold_on": [date(2024, 1, 25), date(2024, 2, 3), date(2024, 3, 14)],
    "active": [True, False, True],
}
GERMAN = """Teas;;;;
Exported: today;;;;

id;title;price;sold_on;active;
;;€;;;
1;Café;1.234,5;25.01.2024;TRUE;
2; Mate ;3,25;03.02.2024;FALSE;
;;;;;
3;Sencha;#N/A;14.03.2024;TRUE;
Summe;;1237,75;;;
"""


def contents(schema):
    return [(column.name, column.samples, column.profile) for column in schema.columns()]


def test_types_are_read_off_the_values(write, read):
    (table,) = read(write("teas.csv", TEAS)).tables
    assert (table.name, table.rows) == ("teas", 3)
    assert [c.type for c in table.columns] == ["integer", "text", "decimal", "date", "boolean"]
    (code,) = read(write("zip.csv", "code\n02134\n10001\n")).columns()
    assert (code.type, code.samples) == ("text", ["02134", "10001"])


def test_a_spreadsheet_export_reads_like_the_clean_file(write, read):
    assert (
        read(write("a/teas.CSV", GERMAN, "cp1252")).tables == read(write("teas.csv", TEAS)).tables
    )


@pytest.mark.parametrize("kind", ["parquet", "jsonl", "json", "xlsx", "pandas", "polars"])
def test_every_format_gives_the_same_values(tmp_path, write, read, kind):
    frame, source = polars.DataFrame(COLUMNS), tmp_path / f"teas.{kind}"
    if kind == "xlsx":
        pandas.DataFrame(COLUMNS).to_excel(source, index=False)
    elif kind in ("pandas", "polars"):
        source = {"teas": frame if kind == "polars" else pandas.DataFrame(COLUMNS).set_index("id")}
    else:
        getattr(frame, f"write_{kind.replace('jsonl', 'ndjson')}")(source)
    schema = read(source)
    assert contents(schema) == contents(read(write("teas.csv", TEAS)))
    assert (schema.table_labels(), schema.columns()[3].type) == (["teas"], "date")
    assert contents(read(source, samples=False)) == [(name, [], None) for name in COLUMNS]


@pytest.mark.parametrize("kind", ["csv", "parquet", "ndjson", "frame"])
def test_samples_span_the_file(tmp_path, read, kind):
    source = frame = polars.DataFrame({"n": range(30_000)})
    if kind != "frame":
        options = {"row_group_size": 500} if kind == "parquet" else {}
        getattr(frame, f"write_{kind}")(source := tmp_path / f"big.{kind}", **options)
    (table,) = read(source).tables
    profile, samples = table.columns[0].profile, table.columns[0].samples
    assert (table.rows, profile.count, len(samples)) == (30_000, 1000, 20)
    assert profile.minimum < 1000 and 13_000 < profile.mean < 17_000 and int(samples[-1]) > 25_000


def test_nested_values_become_columns(tmp_path, write, read):
    rows = [{"to": {"city": "Oslo", "email": "a@b.example"}, "tags": ["x"]}, {"to": None}]
    polars.DataFrame(rows).write_parquet(tmp_path / "a.parquet")
    for path in (tmp_path / "a.parquet", write("a.json", json.dumps({"rows": rows}, indent=1))):
        assert [(c.name, c.samples) for c in read(path, allow=("tags",)).columns()] == [
            ("to.city", ["Oslo"]),
            ("to.email", ["a@a.a"]),
            ("tags", ['["x"]']),
        ]


def test_what_could_be_misread_is_said(write, read, caplog):
    schema = read(write("a.csv", "day;sum;sum\n01/02/2024;1.234;1\n03/04/2024;2.500;2\n9;9;9;9\n"))
    assert [c.samples[0] for c in schema.columns()] == ["01/02/2024", "1.234", "1"]
    for said in ("day first or month first", "two ways", "read as sum_2", "more cells"):
        assert said in caplog.text


def test_a_first_row_of_data_never_becomes_names(write, read, caplog):
    schema = read(write("a.csv", "Ann,ann@example.org\nBo,bo@example.org\n"), allow=())
    assert [column.name for column in schema.columns()] == ["column1", "column2"]
    assert "ann@" not in schema.model_dump_json() + caplog.text
    assert read(write("b.csv", "1,Tea\n2,Mate\n")).tables[0].rows == 2
    assert read(write("c.csv", "land,2023\nPeru,7\n")).columns()[1].name == "2023"


def test_dictionary_or_data(write, read, caplog):
    fields = write("fields.csv", "name,type\nid,int\nsold,date\n")
    assert read(fields).column_uids() == ["fields.fields.id", "fields.fields.sold"]
    assert "--read-as data" in caplog.text
    assert read(fields, read_as="data").columns()[0].name == "name"
    pets = write("pets.csv", "name,type,description\nRex,dog,Loud\n")
    assert read(pets).columns()[0].name == "name"
    assert "--read-as dictionary" in caplog.text
    assert read(pets, read_as="dictionary").columns()[0].name == "Rex"
    audit = write("audit.csv", "table,column,old,new,at\na,b,1,2,2024-01-01\na,b,2,3,2024-01-02\n")
    assert len(read(audit).columns()) == 5


def test_a_folder_is_a_schema(tmp_path, write, read):
    write("lake/teas.csv.gz", gzip.compress(TEAS.encode()))
    write("lake/README.txt", "Read me")
    write("lake/.cache/x.csv", "a\n1\n")
    for year in (2023, 2024):
        write(f"lake/sales/year={year}/part-0.jsonl", f'{{"n": {year % 10}}}\n')
    book = openpyxl.Workbook()
    book.active.append(["About this book"])
    for name in ("farms", "ports"):
        book.create_sheet(name).append(["id", "land"])
    book.save(tmp_path / "lake/places.xlsx")
    schema = read(tmp_path / "lake")
    assert (schema.name, schema.table_labels()) == ("lake", ["farms", "ports", "sales", "teas"])
    assert [c.samples for c in schema.tables[2].columns] == [["3", "4"], ["2023", "2024"]]


def test_folders_tell_tables_of_one_name_apart(tmp_path, write, read):
    write("x/eu/teas.csv", TEAS), write("x/us/teas.csv", TEAS)
    assert read(tmp_path / "x").table_labels() == ["eu.teas", "us.teas"]


def test_several_sources_make_one_schema(write, read):
    declared = "id int PRIMARY KEY, title text, price money, sold_on date, active bool"
    folder = write("db/schema.sql", f"CREATE TABLE Teas ({declared});").parent
    write("db/LICENSE", "Free"), write("db/expected.json", "{}")
    sources = [folder, write("teas.csv", TEAS), write("farms.csv", "id\n1\n")]
    teas, farms = read(*sources).tables
    assert (teas.primary_key, teas.columns[2].type, farms.name) == (["id"], "money", "farms")
    assert teas.columns[2].samples == ["1234.5", "3.25"]
    assert read(*sources[::-1]).origin == read(*sources).origin


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "\n,,\n", "is empty"),
        ("a.csv", TEAS.encode("utf-16-le"), "isn't text"),
        ("a.csv.gz", gzip.compress(TEAS.encode(), mtime=0)[:-20], "Can't read"),
        ("a.xlsx", TEAS, "as a workbook"),
        ("a.parquet", TEAS, "as Parquet"),
        ("a.jsonl", '{"a": 1}\n{"a": hunter2}\n', "line 2 isn't valid JSON"),
        ("a.json", "[1, 2]", "holds no table"),
        ("a.db", b"SQLite format 3\0" + b"x" * 200, "Can't read"),
        ("a.duckdb", b"12345678DUCK", "Can't read"),
        ("a.png", b"\x89PNG", "no known kind"),
    ],
)
def test_a_bad_file_gets_one_line(write, read, name, content, message):
    with pytest.raises(RactgraphError, match=f"^[^\n]*{message}[^\n]*$") as raised:
        read(write(name, content))
    assert name in str(raised.value) and "hunter2" not in str(raised.value)


def test_other_bad_sources(tmp_path, write, read, monkeypatch):
    path = write("teas.csv", TEAS)
    (tmp_path / "empty").mkdir()
    for source, options, message in [
        (tmp_path / "tea.csv", {}, "Did you mean teas.csv"),
        (tmp_path / "empty", {}, "holds no SQL files"),
        ("postgresql:/ann:hunter2@db/shop", {}, "^A source is neither a file nor a URL"),
        (path, {"encoding": "klingon"}, "encoding klingon"),
        (path, {"include": ("x",)}, "no tables that --include"),
        (path, {"timeout": 0}, "timeout"),
        (write("a.json", '{"ann@example.org": 3}'), {}, "personal data for keys"),
        (7, {}, "type int"),
    ]:
        with pytest.raises(RactgraphError, match=message):
            read(source, **options)
    monkeypatch.setattr(locate, "MAX_FILE_BYTES", 10)
    with pytest.raises(RactgraphError, match="over the limit"):
        read(path)


@pytest.mark.parametrize("lead", range(4))
def test_utf8_stays_utf8_wherever_the_sample_ends(write, lead):
    for text in ("x" * lead + "abcde €€\n" * 100_000, "x" * (2**20 + lead) + "é"):
        with open_text(write("a.sql", text), None) as stream:
            assert stream.read() == text


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://db:5432/shop",
        "postgres://ann:hunter2@db:5432/shop",
        "postgresql+psycopg://ann@corp:h@un/t?e:r#2@db:5432/shop?sslmode=require",
        "jdbc:postgresql://db:5432/shop?user=ann@corp&password=hun@ter2",
        "postgresql://ann/hunter2@db:5432/shop",
        "postgresql://ann:12345@db:5432/shop?sslpassword=hunter2",
    ],
)
def test_a_url_is_known_by_its_database_alone(url):
    assert (without_secrets(url), default_name(url)) == ("postgresql://db:5432/shop", "shop")


@pytest.mark.parametrize(
    ("text", "first", "message"),
    [
        ("apple,red\npear,green\ncherry,red\n", "column1", "no header row"),
        ("Mary Smith,Leeds\nJohn Brown,York\n", "column1", "no header row"),
        ("apple,red\npear,green\n", "apple", "took the first row as the header"),
        ("name,colour\nname,green\n", "name", ""),
        ("A,Hue,Size\napple,red,3\nB,Hue,Size\nbean,green,1\n", "A", "took the first row"),
    ],
)
def test_a_first_row_of_words_is_no_header_in_silence(read, write, caplog, text, first, message):
    assert read(write("fruit.csv", text)).columns()[0].name == first
    assert message in caplog.text and bool(message) == bool(caplog.text)
