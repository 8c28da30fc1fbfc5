"""What a column's name says of its values. Patterns see lower-case words, parted by spaces.

A long stem is found inside run-together names too. A short one must be a word of its own.
"""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

from ractgraph.model.schema import Masking
from ractgraph.model.words import split_name

# "name" and "role" may be people's names: the table and the values decide.
Hint = Masking | Literal["name", "role_name", "role"]

_ACCENT = re.compile("(?<=[A-Za-z])[\u0300-\u036f]+")


def stems(parts: str, words: str = "") -> re.Pattern[str]:
    """An underscore stands for an optional gap between words."""
    choices = parts.split() + ([rf"\b(?:{'|'.join(words.split())})\b"] if words else [])
    return re.compile("|".join(choices).replace("_", " ?"))


# These end like a key or a code, and are secrets all the same.
_SECRET_KEY = stems(
    r"""(?:api|access|private|secret|auth|session|encryption|signing|licen[cs]e|activation)_key$
       (?:security|access|recovery|verification|reset|backup|auth|pass)_code$ reset_key$
       (?<!inter)national_id social_sec tax_(?:payer_)?id(?:_n|$) steuer_id
       citizen_id passport_id \bid_card identity_(?:card|number|no)"""
)
_SECRET = stems(
    r"""pass_w(?:or)?d passwort kennwort pass_phrase mot_de_passe contrasena wachtwoord losenord
        salasana adgangskode passord пароль 密码 パスワード pwd pswd secret(?!ar|ion) credential
        token(?!s|i[sz]) hash(?!_tag|_?diff) security_answer (?<!re)(?<!se)(?<![ai])ssn$ \bssn
        card_(?:number|num|no|nr|nbr)\b credit_card$ \bcc_(?:number|num|no)\b kreditkarte
        kartennummer numero_(?:de_)?(?:carte|tarjeta|cartao) national_insurance passport(?!_c)
        nhs_(?:number|num|no)\b aadha personnummer sozialversicherung codice_fiscale
        securite_sociale seguridad_social driv(?:ers?|ing)_(?:s_)?licen[cs]e
        bank_acc(?:oun)?t kontonummer""",
    """pw mdp senha haslo pass$ pin$ pin_(?:code|number) salt$ digest otp totp cvv cvc iban sin$
       nin nino$ tin$ cpf dni nif bsn pesel curp""",
)
_BIRTH = stems(
    r"""birth_(?:date|day|dt|d\b|year|yr|month|time) (?:date|day|year|month)_(?:of_)?birth
        birth$ dob$ geburts_(?:datum|tag|jahr) geb_dat geboorte_dat naissance nacimiento
        nascimento nascita fodelsedat urodzenia рождения 生年月日 出生日期 生日 brth_d""",
    "dob yob b_date b_day born(?:_(?:on|at|date))?$ (?:fecha?|data|dt)_na(?:c|sc|iss)",
)
_EMAIL = stems(r"e_mail mail_addr courriel correo 邮箱 メール почта", "mail$ eml")
_PHONE = stems(
    r"""(?<!micro)(?<!head)(?<!smart)(?<!ear)(?<!\bi)phone(?!t|m) telef[oa] msisdn rufnummer
        телефон 电话 手机 電話 fax$
        (?:contact|cell|mobile?|tel|fax|ph|mob)_(?:number|num|no|nr)\b""",
    "tel phn telf tlf fax mobile$ mobil cell$ celular cellulare movil handy gsm whatsapp",
)
_ADDRESS = stems(
    r"""addr (?<!he)adres anschrift direccion indirizzo endereco domicili logradouro street strasse
        straat house_(?:number|num|no|nr) hausn адрес улица 地址 住所""",
    "rue calle rua ulica adr",
)
_PERSON = stems(
    r"""(?:fi?rst|la?st|middle|given|family|maiden|nick|birth|christian)_(?:name|nme?\b)
        user_name surname forename name_(?:first|last|middle|given|family) card_holder
        vorname nachname familienname geburtsname prenom nom_(?:de_)?famille apellido cognome
        sobrenome voornaam achternaam nazwisko fornamn efternamn fornavn etternavn
        фамилия отчество 姓名 氏名""",
    "(?:cust|emp|pat|user|contact|[cepsu])?[flm]_name imie имя фио login(?:_name)?$ ename",
)
_ROLES = """customer cust client employee emp staff person people user usr member patient contact
    author actor actress artist musician singer composer writer director manager mgr supervisor
    owner holder student pupil teacher instructor professor doctor physician nurse caregiver driver
    player athlete coach guest passenger applicant candidate beneficiary borrower buyer recipient
    sender attendee subscriber donor volunteer tenant resident visitor worker agent officer clerk
    assignee reporter reviewer approver father mother spouse guardian salesrep rep salesperson lead
    kunden? mitarbeiter benutzer ansprechpartner personne employe utilisateur salarie cliente
    empleado usuario persona paciente alumno funcionario pessoa utente dipendente klant
    medewerker"""
_ROLE = f"(?:{'|'.join(_ROLES.split())})(?:s|es|en)?"
_NAME = r"(?:(?:full|display|legal|real|primary|preferred) ?)?(?:names?|nm|nom|nombre|nome|naam)"
_ROLE_NAME = re.compile(rf"{_ROLE} ?{_NAME}$|^{_NAME} ?(?:de |del |du |of )?{_ROLE}$")
_BARE_NAME = re.compile(rf"(?:\w{{1,3}} )?{_NAME}$")
_BARE_ROLE = re.compile(rf"(?:\b{_ROLE}|\w by|^(?:\w )?(?:first|last|middle))$")
_PEOPLE_KEY = re.compile(rf"\b{_ROLE} ?(?:id|key|no|nr|num|number|ref|code|uuid)$")
_PEOPLE_TABLE = re.compile(
    rf"(?:\b|^(?:tbl?|dim)){_ROLE}(?: ?(?:data|info|details?|master|list|dim|profiles?|export))?$"
)

# The column tells about the thing without holding it: address_id, password_changed_at.
_ABOUT_ENDINGS = """fk sk at on dt ts kind category verified confirmed valid enabled required length
    format style preference promotion opt_in opt_out consent expiry expires expiration changed
    policy attempts algorithm subject body template domain provider model brand source method"""
_ABOUT = stems(
    r"""(?:id|key|type|flag|(?<!ac)count|status|(?<!candi)date|time)$
        ^(?:id|is|has|use|allow|max|min|total)\b""",
    " ".join(f"{ending}$" for ending in _ABOUT_ENDINGS.split()),
)
_PLACE_OR_HOST = stems(
    "city country state$ province region$ county district postal_code post_code zip place",
    "town ip ipv mac web url host server wallet memory ort plz ville pays lieu ciudad pais lugar"
    " weight rate order",
)
THING = stems(
    r"""product item city country state region company organi[sz]ation brand category title
        store shop street place location school team department language file table font""",
)
# Even a flag or a category of these says too much about a person.
_DELICATE = stems(
    r"""diagnos disease illness symptom medic prescri allerg therap treatment surg(?:e[or]|ic)
        vaccin disab(?:il|led_person) pregnan psych mental_h clinic morbid blood health sick
        cause_of_death snomed krankh befund maladie enfermedad doenca malatti диагноз 诊断 診断 病
        religio konfession ethnic sexual orientation politic marital criminal convict offen[cs]e
        salar(?!ie\b) payroll pay_slip income gehalt salaire sueldo stipendio зарплат
        工资 給与 compensation earning remunerat birth complaint disorder injur belief""",
    r"""icd dx diag drugs? hiv conditions? labs? race caste faith party union wages? bonus lohn
        pay$ pay_(?:grade|rate|level|band|scale)""",
)
_NEUTRAL_ENDING = re.compile(r"(?<=.) (?:label|value|source value|text|txt|str)$")


@lru_cache(maxsize=1 << 16)
def words(name: str) -> str:
    """As the patterns see a name: `Prénom2` is `prenom`."""
    if not name.isascii():
        name = _ACCENT.sub("", unicodedata.normalize("NFD", name))
        name = unicodedata.normalize("NFC", name).replace("ł", "l")
    return " ".join(word.casefold() for word in split_name(name) if not word.isdecimal())


def hint(name: str) -> Hint | None:
    return _hint_of_words(words(name))


@lru_cache(maxsize=1 << 16)
def _hint_of_words(text: str) -> Hint | None:
    text = _NEUTRAL_ENDING.sub("", text)
    if _SECRET_KEY.search(text):
        return "secret"
    if _BIRTH.search(text) and not _PLACE_OR_HOST.search(text) and not text.endswith(" id"):
        return "birth_date"
    if _ABOUT.search(text):
        return None
    if _SECRET.search(text) and not text.endswith(("name", "symbol")):
        return "secret"
    if _EMAIL.search(text):
        return "email"
    if _PHONE.search(text):
        return "phone"
    if _PERSON.search(text) and not text.startswith(("product", "font", "item")):
        return "person"
    if _ADDRESS.search(text) and not _PLACE_OR_HOST.search(text):
        return "address"
    if _ROLE_NAME.search(text):
        return "role_name"
    if _BARE_NAME.match(text):
        return "name"
    return "role" if _BARE_ROLE.search(text) else None


def is_delicate(text: str) -> bool:
    """Whether a name or a description speaks of health, beliefs, origin, crime or pay."""
    return bool(text and _DELICATE.search(words(text)))


def points_to_people(name: str) -> bool:
    return bool(_PEOPLE_KEY.search(words(name)))


def is_people_table(name: str) -> bool:
    return bool(_PEOPLE_TABLE.search(words(name)))
