import pytest
from hypothesis import given
from hypothesis import strategies as st

from ractgraph.model.schema import MAX_SAMPLES, Column, Table
from ractgraph.sources import Draft, describe

NAMES = ["Wanjiru Otieno", "Xiadani Cruz", "Oluwaseun Bello"]
WORDS = ["Okafor", "Lindqvist", "Tanaka"]
PHONES = ["5550101234", "5550105678"]
DATES = ["1980-02-29", "1975-11-03"]
CARDS = ["4111111111111111", "5500005555555559"]
MD5 = ["9e107d9d372bb6826bd81d3542a419d6", "e4d909c290d0fb1ca068ffaddf22cbd0"]
COMPANIES = ["Brightwell Ltd", "Nord GmbH", "Copperline", "Salt & Pine"]


def described(path, values, **siblings):
    table, name = path.split(".") if "." in path else ("t", path)
    values = {name: values, **siblings}
    columns = [Column(name=name) for name in values]
    return describe(Draft(Table(name=table, columns=columns), values), b"key").columns[0]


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


@pytest.mark.parametrize(("name", "values", "kind"), BY_NAME + BY_VALUE + NOT_PERSONAL)
def test_masking(name, values, kind):
    column = described(name, values)
    assert column.masked == kind
    if kind == "secret":
        assert (column.samples, column.profile) == ([], None)
    elif kind:
        assert column.samples and not set("".join(column.samples)) & set("bcdeikmnorstu012345678")
        profile = column.profile
        assert profile.sketch and {profile.minimum, profile.maximum, profile.mean} == {None}
    else:
        assert column.samples == values


def test_neighbours_tell_what_a_plain_column_holds():
    assert described("x1.name", NAMES).masked is None
    assert described("x1.name", NAMES, gender=["f"]).masked == "person"
    assert described("stores.name", NAMES, email=["a@b.example"]).masked is None
    assert described("value", ["25", "hunter2"], name=["port", "smtp_password"]).masked == "secret"


def test_a_stray_value_is_held_back_without_masking_its_column():
    notes = [f"note {letter}" for letter in "abcdefgh"]
    column = described("notes", [*notes, "ask ann@example.org", f"paid with {CARDS[0]}"])
    assert (column.masked, column.samples) == (None, notes)
    column = described("amount", [*map(str, range(500)), CARDS[0]])
    assert (column.masked, column.profile.maximum) == (None, 499)


def test_notes_that_name_people_are_masked():
    notes = ["Wanjiru joined us in spring", "Ask for Okafor at the desk"]
    assert described("notes", notes).masked is None
    assert described("notes", notes, last_name=WORDS).masked == "person"
    assert described("notes", ["Called Peter Lindqvist about the bill"]).masked == "person"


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
