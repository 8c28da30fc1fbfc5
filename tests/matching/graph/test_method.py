import numpy as np
import pytest

from ractgraph import MatchOptions, RactgraphError
from ractgraph.matching import search
from ractgraph.matching.graph import method as graph
from ractgraph.matching.graph.scorer import KINDS, Scorer
from ractgraph.matching.hybrid import method as hybrid
from ractgraph.matching.table_model.network import sigmoid
from tests.support import decision

CLUB = {
    "member": ["id*", "first_name", "last_name", "email", "address_id>address.id"],
    "address": ["id*", "street", "city", "postal_code"],
    "booking": ["id*", "member_id>member.id", "start_date", "end_date", "fee"],
}
GYM = {
    "CLIENT": ["CLIENT_NO*", "FULL_NAME", "EMAILADDR", "TOWN", "SHOE_SIZE"],
    "RESERVATION": ["RES_NO*", "CLIENT_NO>CLIENT.CLIENT_NO", "FROM_DT", "UNTIL_DT", "PRICE"],
}
SKY = {
    "telescope": ["id*", "aperture", "focal_length", "mount"],
    "exposure": ["id*", "telescope_id>telescope.id", "wavelength", "declination", "seeing"],
}


def test_keys_and_opposites_find_their_own(match):
    found = match(a=CLUB, b=GYM).matches
    assert {
        ("a.member.id", "b.CLIENT.CLIENT_NO"),
        ("a.member.email", "b.CLIENT.EMAILADDR"),
        ("a.booking.id", "b.RESERVATION.RES_NO"),
        ("a.booking.member_id", "b.RESERVATION.CLIENT_NO"),
        ("a.booking.start_date", "b.RESERVATION.FROM_DT"),
        ("a.booking.end_date", "b.RESERVATION.UNTIL_DT"),
    } <= found.keys()
    assert ("a.booking.start_date", "b.RESERVATION.UNTIL_DT") not in found
    assert "b.CLIENT.SHOE_SIZE" not in {b for _, b in found}


def test_a_whole_matches_each_of_its_parts(match):
    found = match(a=CLUB, b=GYM).matches
    parts = [found[f"a.member.{c}", "b.CLIENT.FULL_NAME"].part for c in ("first_name", "last_name")]
    assert parts == ["source", "source"]


def test_a_contextual_match_has_its_join_path(match):
    found = match(a=CLUB, b=GYM).matches
    city = found["a.address.city", "b.CLIENT.TOWN"]
    assert (city.kind, city.path) == ("contextual", ("a", (0, 1)))
    assert found["a.member.email", "b.CLIENT.EMAILADDR"].kind == "direct"


def test_schemas_about_different_things_get_next_to_no_matches(match):
    assert len(match(a=CLUB, b=SKY).matches) <= 1


def test_scores_are_the_same_both_ways_and_follow_from_the_evidence(match):
    answer = match(a=CLUB, b=GYM)
    both = [
        (s, answer.scores[b, a]) for (a, b), s in answer.scores.items() if (b, a) in answer.scores
    ]
    assert len(both) > 50 and all(x == y for x, y in both)
    ranking = answer.outcome.rankings["a", "b"]
    scores, weights = ranking.column_scores.ravel(), ranking.evidence.sum(2).ravel()
    middle = np.abs(scores - 0.5).argmin()
    base = np.log(scores[middle] / (1 - scores[middle])) - weights[middle]
    assert sigmoid(base + weights) == pytest.approx(scores, abs=0.03)
    assert not ranking.evidence[..., KINDS.index("description")].any()


def test_single_tables_without_keys_match(match):
    found = match(a={"t": ["qty", "colour", "dob"]}, b={"u": ["birth_date", "quantity"]}).matches
    assert found.keys() == {("a.t.qty", "b.u.quantity"), ("a.t.dob", "b.u.birth_date")}


@pytest.mark.parametrize(
    ("table", "columns"),
    [
        ("Kunde", ["Vorname", "Nachname", "Stadt", "Geburtsdatum", "Telefonnummer"]),
        ("cliente", ["nombre", "apellido", "ciudad", "fecha_nacimiento", "teléfono"]),
    ],
)
def test_a_multilingual_encoder_matches_other_languages(match, table, columns):
    english = ["first_name", "last_name", "city", "birth_date", "phone"]
    options = MatchOptions(encoder=hybrid.ENCODER)
    answer = match(a={"customer": english}, b={table: columns[::-1]}, options=options)
    assert answer.outcome.rankings["a", "b"].columns[2:, 0].tolist() == [2, 1, 0]
    assert ("a.customer.city", f"b.{table}.{columns[2]}") in answer.matches
    assert not answer.outcome.calibrated


def test_decisions_are_fixed(match):
    email, odd = ("a.member.email", "b.CLIENT.EMAILADDR"), ("a.booking.fee", "b.CLIENT.SHOE_SIZE")
    made = [decision(*email, "rejected"), decision(*odd, "accepted")]
    made += [decision("a.member.id", "b", "no_match")]
    made += [decision("a.booking", "b.RESERVATION", "rejected")]
    found = match(made, a=CLUB, b=GYM).matches
    assert odd in found and email not in found
    assert not [p for p in found if p[0] == "a.member.id" or ("booking" in p[0] and "RES" in p[1])]


def test_an_accepted_pair_lifts_the_others_of_its_tables(match):
    a = {"t1": ["id*", "weight", "note"], "t2": ["id*", "weight", "note"]}
    b = {"x": ["id*", "mass", "remark"], "y": ["id*", "mass", "remark"]}
    made = [decision("a.t1.weight", "b.y.mass", "accepted")]
    before, after = (match(decided, a=a, b=b).scores for decided in ([], made))
    x, y = (("a.t1.note", f"b.{table}.remark") for table in "xy")
    assert after[y] / before[y] > 1.2 * after[x] / before[x]


def test_a_column_accepted_with_a_table_gains_there_and_keeps_its_other_candidates(match):
    a = {"t": ["id*", "weight"]}
    b = {"x": ["id*", "mass", "remark"], "y": ["id*", "size", "colour"]}
    before = match(a=a, b=b).scores
    for ends in (("a.t.weight", "b.y"), ("b.y", "a.t.weight")):
        after = match([decision(*ends, "accepted")], a=a, b=b).scores
        assert after["a.t.weight", "b.y.size"] > max(0.5, before["a.t.weight", "b.y.size"])
        assert after["a.t.weight", "b.x.mass"] == before["a.t.weight", "b.x.mass"] > 0


def test_decisions_spread_through_a_third_schema(match):
    schemas = {
        n: {"t": ["id*", *c.split()]} for n, c in zip("abc", ("p q", "u v", "x y"), strict=True)
    }
    made = [decision("a.t.p", "c.t.y", "accepted"), decision("b.t.v", "c.t.y", "accepted")]
    before, after = (match(d, **schemas).scores["a.t.p", "b.t.v"] for d in ([], made))
    assert after > 1.5 * before


def test_the_approximate_search_finds_what_the_exact_one_does(monkeypatch):
    random = np.random.default_rng(0)
    targets = random.normal(size=(6000, 32)).astype(np.float32)
    targets /= np.linalg.norm(targets, axis=1, keepdims=True)
    monkeypatch.setattr(search, "_EXACT_UP_TO_PAIRS", 0)
    found, _ = search.nearest(targets[:500] + np.float32(0.02), targets, 5, may_approximate=True)
    assert (found == np.arange(500)[:, None]).any(1).mean() > 0.95


def test_another_scorer_brings_its_threshold_and_a_bad_one_is_refused(match, tmp_path):
    scorer, file = Scorer.load(), tmp_path / "scorer.json"
    assert scorer.encoder == graph.ENCODER and Scorer.SHIPPED.stat().st_size < 200_000
    usual = match(a=CLUB, b=GYM).matches
    middle = float(np.median([m.score for m in usual.values()])) - 1e-4
    file.write_text(scorer.model_copy(update={"threshold": middle}).model_dump_json())
    found = match(a=CLUB, b=GYM, options=MatchOptions(scorer=file)).matches
    assert min(m.score for m in found.values()) >= middle and len(found) < len(usual)
    for text in ("{}", scorer.model_copy(update={"stages": {}}).model_dump_json()):
        file.write_text(text)
        with pytest.raises(RactgraphError, match="not a scorer"):
            match(a=CLUB, b=GYM, options=MatchOptions(scorer=file))
