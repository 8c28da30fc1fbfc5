"""Made-up values for the columns of fabricated schemas."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import cache
from random import Random

from ractgraph.model.words import english

Maker = Callable[[Random], str]

_LISTS = {
    "given": "Anna,Ben,Carla,David,Elena,Frank,Grace,Hugo,Irene,James,Karen,Luis,Maria,Nora,Omar,"
    "Paul,Rosa,Sam,Tina,Victor,Wendy,Yusuf,Zoe,Peter,Linda,Mark,Julia,Tom,Sara,Ivan",
    "family": "Abbott,Baker,Costa,Diaz,Evans,Fischer,Garcia,Hansen,Ito,Jones,Khan,Lopez,Meyer,"
    "Novak,Olsen,Patel,Quinn,Rossi,Smith,Tanaka,Ueda,Vogel,Walker,Young,Zhang,Brown,Silva,Kim",
    "city": "Austin,Bergen,Cork,Denver,Essen,Florence,Geneva,Houston,Izmir,Jaipur,Kyoto,Leeds,Lyon,"
    "Malaga,Nairobi,Osaka,Porto,Quito,Riga,Seattle,Turin,Utrecht,Vienna,Warsaw,York,Zagreb",
    "state": "Alberta,Bavaria,California,Devon,Florida,Galicia,Kent,Ohio,Ontario,"
    "Texas,Tuscany,Utah",
    "country": "Austria,Brazil,Canada,Denmark,Egypt,France,Germany,India,Italy,Japan,Kenya,Mexico,"
    "Norway,Peru,Poland,Spain,Sweden,Turkey,United Kingdom,United States",
}
_DATE_FORMATS = ("%Y-%m-%d", "%Y-%m-%d", "%Y-%m-%d", "%d.%m.%Y", "%Y-%m-%dT00:00:00")


@cache
def _vocabulary() -> list[str]:
    return [word for word in list(english())[300:3000] if len(word) > 3]


def maker(kind: str, seed: str) -> Maker:
    """The seed sets the habits of one column: its range, its format, its favourite words."""
    habits = Random(seed)
    if "," in kind or kind in ("state", "country"):
        options = _LISTS.get(kind, kind).split(",")
        options = habits.sample(options, max(2, len(options) * 3 // 4))
        return lambda r: r.choice(options)
    words = habits.sample(_vocabulary(), 60)
    scale = 10 ** habits.uniform(0.5, 3.5)
    first = datetime(habits.randint(1985, 2022), 1, 1)
    date_format, prefix = habits.choice(_DATE_FORMATS), habits.choice(words)[:2].upper()
    truths = habits.choice([("0", "1"), ("N", "Y"), ("false", "true")])

    def other(kind: str, r: Random) -> str:
        usual = r.random() < 0.15
        return r.choice(_LISTS[kind].split(",") if usual else _vocabulary()).title()

    def moment(r: Random) -> datetime:
        return first + timedelta(days=r.uniform(0, scale + 200))

    def street(r: Random) -> str:
        return f"{r.randint(1, 400)} {r.choice(words).title()} {r.choice(('Road', 'St', 'Lane'))}"

    makers: dict[str, Maker] = {
        "given": lambda r: other("given", r),
        "family": lambda r: other("family", r),
        "city": lambda r: other("city", r),
        "id": lambda r: str(r.randint(1, int(scale) + 20)),
        "count": lambda r: str(int(r.expovariate(20 / scale)) + 1),
        "real": lambda r: f"{r.gauss(scale, scale / 3) / 10:.1f}",
        "money": lambda r: f"{r.expovariate(1 / scale):.2f}",
        "percent": lambda r: f"{r.uniform(0, 0.4):.2f}",
        "flag": lambda r: r.choice(truths),
        "date": lambda r: moment(r).strftime(date_format),
        "time": lambda r: moment(r).strftime("%Y-%m-%d %H:%M:%S"),
        "unix": lambda r: str(int(moment(r).replace(tzinfo=UTC).timestamp())),
        "year": lambda r: str(moment(r).year),
        "month": lambda r: str(r.randint(1, 12)),
        "day": lambda r: str(r.randint(1, 28)),
        "code": lambda r: f"{prefix}{r.randrange(int(scale * 300))}",
        "postal": lambda r: str(r.randint(10000, 99999)),
        "phone": lambda r: f"+{int(scale) % 90} {r.randint(100, 999)} {r.randint(1000, 9999)}",
        "title": lambda r: " ".join(r.sample(words, r.randint(1, 3))).title(),
        "text": lambda r: " ".join(r.sample(words, r.randint(4, 12))).capitalize(),
        "company": lambda r: f"{other('family', r)} {r.choice(('Ltd', 'Inc', 'Group', '& Co'))}",
        "person": lambda r: f"{other('given', r)} {other('family', r)}",
        "email": lambda r: f"{other('given', r)}.{other('family', r)}@example.org".lower(),
        "url": lambda r: f"https://{words[0]}.example/{r.choice(words)}{r.randrange(999)}",
        "street": street,
        "address": lambda r: f"{street(r)}, {other('city', r)} {r.randint(10000, 99999)}",
    }
    return makers[kind]
