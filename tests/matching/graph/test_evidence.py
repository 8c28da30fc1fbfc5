from random import Random

import pytest

from ractgraph import read_schema
from ractgraph.matching.graph.labels import with_labels
from ractgraph.model.schema import Column, Schema, Table
from scripts.training.fabrication import fabricate
from scripts.training.world import written_worlds

WORLDS = written_worlds()


def described(name, table, columns):
    own = [Column(name=column, description=text) for column, text in columns.items()]
    return Schema(name=name, tables=[Table(name=table, columns=own)])


def script(folder, name, text):
    (folder / f"{name}.sql").write_text(text)
    return read_schema(folder / f"{name}.sql")


def by_column(answer):
    return {a.split(".", 1)[1]: b.split(".", 1)[1] for a, b in answer.matches}


def test_codes_match_by_their_descriptions(match):
    coded = {"BRGEW": "Gross weight", "NTGEW": "Net weight", "LAND1": "Country of origin"}
    plain = dict.fromkeys(("origin_country", "net_weight", "gross_weight", "colour"))
    answer = match(a=described("a", "mara", coded), b=described("b", "article", plain))
    assert by_column(answer) == {
        "mara.BRGEW": "article.gross_weight",
        "mara.NTGEW": "article.net_weight",
        "mara.LAND1": "article.origin_country",
    }
    reason = answer.matches["a.mara.BRGEW", "b.article.gross_weight"].reason
    assert reason.startswith('BRGEW is described as "Gross weight"; both say "gross weight"')


def test_a_code_that_both_schemas_keep_still_matches(match):
    coded = {"XKZFL": "Special handling", "QMPRF": "Inspection profile", "VRSTN": "Shelf life"}
    kept = dict.fromkeys(("xkzfl", "inspection_profile", "shelf_life"))
    answer = match(a=described("a", "item", coded), b=described("b", "item", kept))
    assert by_column(answer)["item.XKZFL"] == "item.xkzfl"


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"ORT01": "City: where it is based"}, [("City", "where it is based")]),
        ({"city": "Where it is based", "zip": "Its code"}, None),
        ({"X1": "KUNNR: Customer number"}, [("Customer number", None)]),
        (
            {f"X{n}": f"Survey: {text}" for n, text in enumerate(("Age", "Sex", "Income"))},
            [("Age", None), ("Sex", None), ("Income", None)],
        ),
        ({"F1": None, "F2": "?"}, None),
        (
            {f"field_{n}": text for n, text in enumerate(("Colour", "Size", "Doc. No."))},
            [("Colour", None), ("Size", None), ("Doc", "No.")],
        ),
    ],
)
def test_only_a_code_gives_way_to_its_description(columns, expected):
    found = with_labels(described("a", "things", columns)).columns()
    assert [(c.name, c.description) for c in found] == (expected or list(columns.items()))


@pytest.mark.parametrize("seed", range(4))
def test_names_that_move_into_descriptions_match_as_before(match, seed):
    schemas = fabricate(WORLDS["library"], WORLDS["league"], seed).schemas
    a, b = schemas["a"].model_copy(deep=True), schemas["b"]
    for table in a.tables:
        table.primary_key, table.foreign_keys = [], []
    before = {m[:2] for m in match(a=a, b=b).matches.values()}
    numbers = Random(seed).sample(range(9999), len(a.columns()))
    for number, column in zip(numbers, a.columns(), strict=True):
        column.description = ": ".join(filter(None, (column.name, column.description)))
        column.name = f"X{number}"
    after = {m[:2] for m in match(a=a, b=b).matches.values()}
    assert before and len(before & after) >= 0.8 * len(before | after)


@pytest.mark.parametrize("unit", [1, 1000])
def test_unix_times_and_people_are_recognised(match, tmp_path, unit):
    rows = ", ".join(f"({n}, {n % 7}, {(1_400_000_000 + n * 9_876_543) * unit})" for n in range(30))
    a = script(
        tmp_path,
        "a",
        "CREATE TABLE posts (post_id int PRIMARY KEY, poster_id int, post_time bigint);"
        f"INSERT INTO posts VALUES {rows};",
    )
    b = "CREATE TABLE posts (id int PRIMARY KEY, user_id int, created_at timestamp, number int);"
    answer = match(a=a, b=script(tmp_path, "b", b), target="b")
    assert by_column(answer) == {
        "posts.post_id": "posts.id",
        "posts.poster_id": "posts.user_id",
        "posts.post_time": "posts.created_at",
    }
    assert (
        "post_time holds Unix times"
        in answer.matches["a.posts.post_time", "b.posts.created_at"].reason
    )


def test_a_table_with_rows_wins_over_its_empty_twin_in_the_source_only(match):
    def scores(target, a_rows, b_rows):
        def table(name, rows):
            columns = [Column(name=column) for column in ("subject", "body", "sent_at")]
            return Table(name=name, columns=columns, rows=rows)

        a = Schema(name="a", tables=[table("message", a_rows[0]), table("mail", a_rows[1])])
        b = Schema(name="b", tables=[table("message", b_rows)])
        found = match(a=a, b=b, target=target).scores
        return [found[f"a.{name}.subject", "b.message.subject"] for name in ("message", "mail")]

    unknown = scores("b", (None, None), None)
    assert unknown[0] > unknown[1]
    for target in ("b", None):
        empty, full = scores(target, (0, 500), 0)
        assert empty < unknown[0] and full > unknown[1]
    # A target's tables are meant to be empty, and a dump with no rows says nothing.
    assert (
        scores("a", (0, 500), 0) == scores("b", (0, 0), 0) == scores(None, (0, 5), 900) == unknown
    )


def test_like_columns_of_unlike_things_are_not_suggested(match):
    a = {
        "authors": ["id*", "last_name", "phone", "biography"],
        "publishers": ["id*", "publisher_name", "phone"],
    }
    b = {
        "writers": ["id*", "surname", "phone", "bio"],
        "suppliers": ["id*", "company_name", "phone"],
    }
    found = match(a=a, b=b).matches
    assert ("a.authors.phone", "b.writers.phone") in found
    assert ("a.authors.phone", "b.suppliers.phone") not in found
