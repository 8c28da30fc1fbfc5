import pytest
from hypothesis import given
from hypothesis import strategies as st

from ractgraph.model.schema import MAX_SAMPLES, Column, Table
from ractgraph.sources import Draft, ReadOptions, describe

NAMES = ["Wanjiru Otieno", "Xiadani Cruz", "Oluwaseun Bello"]
WORDS = ["Okafor", "Lindqvist", "Tanaka"]
PHONES = ["5550101234", "5550105678"]
DATES = ["1980-02-29", "1975-11-03"]
CARDS = ["4111111111111111", "5500005555555559"]
MD5 = ["9e107d9d372bb6826bd81d3542a419d6", "e4d909c290d0fb1ca068ffaddf22cbd0"]
COMPANIES = ["Brightwell Ltd", "Nord GmbH", "Copperline", "Salt & Pine"]


def described(path, values, allow=(), **siblings):
    table, name = path.split(".") if "." in path else ("t", path)
    values = {name: values, **siblings}
    columns = [Column(name=name) for name in values]
    draft = Draft(Table(name=table, columns=columns), values)
    return describe(draft, b"key", ReadOptions(allow=allow)).columns[0]


def cases(*groups):
    return [(name, values, kind) for kind, names, values in groups for name in names.split()]


BY_NAME = cases(
    ("secret", "password PWD user_pw USERPASSWD Kennwort contraseña mot_de_passe", ["hunter2"]),
    ("secret", "apiKey refresh_token PasswordSalt client_secret api_keys.key", ["k3j4h5", "q"]),
    ("secret", "ssn EMPSSN NationalIDNumber card_no CreditCardNumber tax_id", ["078051120"]),
    ("secret", "pin cvv2 bank_account id_card_no passport_no cards.number security_code", ["1234"]),
    ("birth_date", "dob BIRTHDATE date_of_birth Geburtsdatum fecha_nacimiento born", DATES),
    ("birth_date", "BENE_BIRTH_DT birthday PATDOB", ["19800229"]),
    ("person", "fname CONTACTLASTNAME Vorname prénom apellido1 SURNAME c_last username", WORDS),
    ("person", "customers.name tblEmployee.Name users.display_name clientes.nombre", NAMES),
    ("person", "manager_name author CUSTOMERNAME nom_client approved_by full_name", NAMES),
    ("phone", "PHONE HomePhone tel_no Teléfono mobile FAXNUMBER phones.number", PHONES),
    ("email", "email E-Mail EMAILADDRESS courriel", ["someone at example.org"]),
    ("address", "ADDRESSLINE1 addr2 Straße dirección postal_address ShipAddress", ["Flat 4b"]),
)
BY_VALUE = cases(
    ("secret", "x", ["$2b$12$" + "a1B" * 17]),
    ("secret", "x", MD5),
    ("secret", "x order_id", CARDS),
    ("secret", "x", ["4111 1111 1111 1111"]),
    ("secret", "x", ["078-05-1120"]),
    ("secret", "x", ["DE89 3704 0044 0532 0130 00"]),
    ("secret", "x", ["eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.abc"]),
    ("secret", "dsn", ["postgresql://ann:hunter2@db/shop", "Server=db;Pwd=hunter2"]),
    ("secret", "payload", ['{"user": 1, "password": "hunter2"}']),
    ("email", "x login id", ["ann@example.org", "jörg@müller.example"]),
    ("email", "notes", ["write to <ann@example.org> first", '{"to": "bo@example.org"}']),
    ("person", "payload", ['{"lastName": "Okafor"}', "<FirstName>Wanjiru</FirstName>"]),
    ("phone", "x", ["+44 20 7946 0958", "(555) 010-1234", "555-010-1234", "030 12345678"]),
    ("phone", "x", ["+15550101234"]),
    ("address", "x", ["12 Mill Road", "Lindenstraße 4", "8, rue des Lilas", "Calle Mayor 3"]),
    ("person", "x name", ["Maria Okafor", "Lindqvist, Peter", "Xiadani Cruz", "Dr. Tanaka"]),
)
NOT_PERSONAL = cases(
    (None, "products.name product_name categories.name file_name classname", ["Green Tea", "Mug"]),
    (None, "customers.city address_city birth_place addresses.district", ["San José", "Victoria"]),
    (None, "customers.country countries.name", ["Georgia", "Jordan", "New Zealand"]),
    (None, "customers.name CUSTOMERNAME customer", COMPANIES),
    (None, "address_id email_id customer_id PhoneNumberTypeID CreditCardID tax_id", ["17", "4"]),
    (None, "order_id customer_key", MD5),
    (None, "id x", ["123e4567-e89b-12d3-a456-426614174000"]),
    (None, "order_no ean", ["4111111111111112", "4006381333931", "5500005555555550"]),
    (None, "password_changed_at created_at last_login hire_date", ["2024-01-31 10:00:00+01"]),
    (None, "email_verified has_phone EmailPromotion mobile", ["0", "1"]),
    (None, "phone_type address_type token_type CardType", ["Home", "Work"]),
    (None, "total_tokens token_count birth_weight pass_yards depressn", ["3250", "12"]),
    (None, "salt latitude", ["1.25", "-0.1234567891"]),
    (None, "secretariat hashtag token_name headrest headphones", ["Blue", "Red"]),
    (None, "zip postal_code isbn", ["02134-1234", "978-3-16-148410-0", "SW1A 1AA"]),
    (None, "web_address url", ["https://example.org/a?page=2", "https://example.org/i@2x.png"]),
    (None, "title", ["2 Fast Cars", "The 7 Year Road Trip", "Apollo 13"]),
    (None, "customer", ["ALFKI", "BONAP"]),
)


MANY = 20
HARMLESS = cases(
    (None, "c1 warehouse_code", ["W01", "W02", "W03"] * MANY),
    (None, "employees.job_title", ["Shift Lead", "Welder"] * MANY),
    (None, "users.city ship_city Ville cities.name", ["Évora", "Den Haag", "東京", "St. Gallen"]),
    (None, "patients.country billing_country_code", ["Peru", "NZ"]),
    (None, "currency locale", ["CHF", "de_CH"]),
    (None, "x users.c4 is_open", ["true", "false"]),
    (None, "users.tier order_status STATUS_CD o_orderstatus typ", ["Kestrel", "wartend"] * MANY),
    (None, "status users.status diagnoses.status", ["on hold", "SHIPPED"] * MANY),
    (None, "status statuses.name", ["pending", "NOT_STARTED"]),
    (None, "c3 users.c3", ["active", "suspended"] * MANY),
    (None, "c3 AUART", ["ZOR", "B2", "7"] * MANY),
    (None, "wing route", ["harbour", "Old Town"] * MANY),
    (None, "valid_until", ["2031-12-31", "2029-06-30"] * MANY),
    (None, "id users.id member_id", ["1", "2", "4711"]),
    (None, "unit_price qty weight_kg", ["12.5", "3"]),
    (None, "created_at order_date", DATES),
    (None, "products.name product_title", ["Green Tea", "Mug, 300 ml"]),
)
UNVOUCHED = cases(
    ("other", "c1 x 名前 sukunimi notes meta_value", ["佐藤健", "Сидоров", "Παππάς", "Korhonen"]),
    ("other", "c1 id user_id price", ["731904562", "731904563"]),
    ("other", "c1 salary amount users.cost", ["73250", "48900"] * MANY),
    ("other", "base_pay earnings", ["3250", "4890"] * MANY),
    ("other", "c1 users.joined", DATES * MANY),
    ("other", "c1 sessions.id state type", ["q8w7e6r5t4y3u2i1o0p9", "ZxQwErTyUiOpAsDf"] * MANY),
    (
        "other",
        "c1 field value sukunimi cashier coach assigned_to users.wing",
        ["Baker", "Hill"] * MANY,
    ),
    ("other", "c1 complaint finding dx_type diagnoses.category", ["gout", "fracture"] * MANY),
    ("other", "c1 category wing", ["Asthma", "Gout", "HIV"] * MANY),
    ("other", "c1 class", ["F32", "E11.9"] * MANY),
    ("other", "c1 class", ["F32", "F33", "F34"] * MANY),
    ("other", "patients.category inpatient_stays.type", ["gout", "fracture"] * MANY),
    ("other", "staff.group users.role", ["Ikenna Okonkwo", "Петрова Анна"] * MANY),
    ("other", "staff.grade", ["52,000", "61,000"] * MANY),
    ("other", "users.segment", ["Hispanic", "Asian", "White"] * MANY),
    ("other", "users.group", ["Democrats", "Independent"] * MANY),
    ("other", "religion ethnic_group salary_level is_pregnant", ["1", "0"] * MANY),
    ("other", "c1 tenant_ref settings.value", ["wintermute"] * MANY),
    ("other", "category", [f"kind {n}" for n in range(100)]),
    ("other", "city country", ["k3j4h5g6", "0770090"]),
    ("other", "c1 wing", ["active", "harbour"]),
    ("person", "created_by", ["Okafor"] * MANY),
    ("person", "group", ["Maria Okafor"] * MANY),
    ("email", "source", ["ann@example.org"] * MANY),
    ("secret", "type", MD5[:1] * MANY),
)


@pytest.mark.parametrize(("name", "values", "kind"), BY_NAME + BY_VALUE + UNVOUCHED + HARMLESS)
def test_masking(name, values, kind):
    column = described(name, values)
    assert column.masked == kind
    if kind == "secret":
        assert (column.samples, column.profile) == ([], None)
    elif kind:
        assert column.samples and set(filter(str.isalnum, "".join(column.samples))) <= set("Aa9")
        assert column.profile.sketch
        assert kind == "other" or column.profile.mean is None
    else:
        assert column.samples == list(dict.fromkeys(values))


@pytest.mark.parametrize(("name", "values", "_"), NOT_PERSONAL)
def test_what_only_resembles_personal_data_is_not_taken_for_it(name, values, _):
    assert described(name, values).masked in (None, "other")
    assert described(name, values, allow=("*",)).samples == values


def test_neighbours_tell_what_a_plain_column_holds():
    assert described("x1.name", NAMES).masked == "other"
    assert described("x1.name", NAMES, gender=["f"]).masked == "person"
    assert described("stores.name", NAMES, email=["a@b.example"]).masked == "other"
    assert described("value", ["25", "hunter2"], name=["port", "smtp_password"]).masked == "secret"
    codes = ["TB", "MS"] * MANY
    assert described("c2", codes).masked is None
    assert described("c2", codes, patient_id=["1"]).masked == "other"
    assert described("c2", codes, c3=["ann@example.org"]).masked == "other"


def test_a_category_of_a_patient_is_masked():
    kinds, keys = ["gout", "fracture"] * MANY, ["1", "2"] * MANY
    assert described("visits.category", kinds, patient_id=keys).masked == "other"
    assert described("visits.status", ["open", "closed"] * MANY, patient_id=keys).masked is None


def test_a_rare_value_is_held_back_without_masking_its_column():
    column = described("plan", [*["Solo", "Duo"] * MANY, "Okafor's deal"])
    assert (column.masked, column.samples) == (None, ["Solo", "Duo"])
    column = described("price", [*map(str, range(500)), CARDS[0]])
    assert (column.masked, column.profile.maximum) == (None, 2**52)
    assert CARDS[0] not in column.samples


def test_a_masked_range_tells_only_the_magnitude():
    def statistics(*values):
        return described("c1", values).profile.model_dump(include={"minimum", "maximum", "mean"})

    assert statistics("73250") == statistics("120000", "66000")
    assert statistics("73250") == {"minimum": 2**16, "maximum": 2**17, "mean": 1.5 * 2**16}
    assert statistics("1984-02-29") == statistics("1991-07-01")
    assert statistics("-3", "0") == {"minimum": -4, "maximum": 0, "mean": -1.5}


def test_allowed_columns_are_readable_but_secrets_never():
    assert described("Staff.Surname", WORDS, allow=("staff.sur*",)).samples == WORDS
    assert described("staff.surname", WORDS, allow=("staff", "guests.*")).masked == "person"
    assert described("password", WORDS, allow=("*",)).profile is None
    notes = [f"note {letter}" for letter in "abcdefgh"]
    assert described("notes", [*notes, f"paid with {CARDS[0]}"], allow=("notes",)).samples == notes


def test_a_declared_secret_stays_one_when_a_file_has_its_rows(write, read):
    listed = "table,column,description,samples\nt,f1,Password,\nt,f2,,Okafor; Tanaka\n"
    schema = read(write("listed.csv", listed), write("t.csv", "f1\nwinter1\nsummer2\n"), allow=())
    secret, examples = schema.columns()
    assert (secret.masked, secret.profile, examples.samples) == ("secret", None, ["Aa"])


@given(
    st.from_regex(r"(c|f|col_?|field|attr)\d{1,2}|[a-z]", fullmatch=True),
    st.lists(st.text(st.characters(categories=["L", "Nd"]), min_size=9, max_size=20), max_size=5),
    st.integers(1, 30),
)
def test_nothing_long_survives_under_a_meaningless_name(name, values, repeats):
    kept = described(name, values * repeats)
    assert set("".join(kept.samples)) <= set("Aa9*")


def test_a_name_masks_a_column_without_values():
    columns = [Column(name="email"), Column(name="email_sent", type="boolean")]
    table = describe(Draft(Table(name="t", columns=columns)), b"")
    assert [column.masked for column in table.columns] == ["email", None]
    assert columns[0].masked is None


@given(st.text(), st.lists(st.none() | st.text() | st.text("0123456789-.,:/ e+$٣²"), max_size=40))
def test_any_text_gives_short_printable_samples(name, values):
    column = described("t." + name.replace(".", ""), values)
    assert len(column.samples) <= MAX_SAMPLES
    assert all(0 < len(sample) <= 80 and "\x1b" not in sample for sample in column.samples)
    assert Column.model_validate_json(column.model_dump_json()) == column


@given(st.text("ab ,:\"'<>", max_size=100), st.text('ab ,:">', max_size=9), st.integers(0, 60))
def test_an_email_never_survives_in_any_text(before, after, others):
    values = [f"{before}ann.lee@example.org{after}", *(f"word {n}" for n in range(others))]
    assert "ann.lee" not in described("notes", values).model_dump_json()
