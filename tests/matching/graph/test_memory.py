import ractgraph
from ractgraph.runs.pipeline import repeat
from tests.support import decision, dictionary

TARGET = {
    "contact": ["remote_ref", "tier", "given_name", "email", "nickname"],
    "invoice": ["remote_ref", "total", "due_date"],
}
FIRST = {"person": ["id", "colour", "first_name", "mail", "alias"]}
SECOND = {
    "people": ["id", "colour", "forename", "email_address", "alias"],
    "bills": ["number", "amount", "pay_by"],
}
ACCEPTED = {"id": "remote_ref", "colour": "tier", "first_name": "given_name", "mail": "email"}
MADE = [decision(f"old.person.{a}", f"t.contact.{b}", "accepted") for a, b in ACCEPTED.items()]
ODD = "new.people.colour", "t.contact.tier"


def test_a_precedent_teaches_what_names_do_not_say(match):
    before = match(new=SECOND, t=TARGET)
    after = match(MADE, earlier={"old": FIRST}, new=SECOND, t=TARGET)
    assert ODD not in before.matches
    assert "old.person.colour was accepted" in after.matches[ODD].reason
    never_filled = "new.people.alias", "t.contact.nickname"
    assert after.scores[never_filled] < before.scores[never_filled]
    unreviewed = "new.bills.amount", "t.invoice.total"
    assert abs(after.scores[unreviewed] - before.scores[unreviewed]) < 0.1


def test_the_order_of_names_changes_nothing(match):
    scores = match(MADE, earlier={"old": FIRST}, new=SECOND, t=TARGET).scores
    turned = match(MADE, earlier={"old": FIRST}, young=SECOND, t=TARGET).scores
    assert abs(scores[ODD] - turned["young.people.colour", ODD[1]]) < 0.05


def test_only_accepted_matches_with_the_target_are_precedents(match):
    plain = match(new=SECOND, t=TARGET).scores
    rejected = [decision(made.source_uid, made.target_uid, "rejected") for made in MADE]
    assert match(rejected, earlier={"old": FIRST}, new=SECOND, t=TARGET).scores == plain
    assert match(MADE, earlier={"old": FIRST}, target="new", new=SECOND, t=TARGET).scores == plain


def test_stored_mappings_are_recalled_without_ranking_them_again(graph, tmp_path):
    schemas = {"t": TARGET, "old": FIRST, "new": SECOND}
    schemas |= {f"other{n}": {"note": ["id", "text"]} for n in range(6)}
    for name, tables in schemas.items():
        ractgraph.ingest(graph, name, dictionary(tmp_path, name, tables))

    def suggested():
        result = ractgraph.match(graph, "new", target="t")
        assert result.run.schemas == ["new", "t"]
        return result.reused, ODD in {(m.source_uid, m.target_uid) for m in result.matches}

    assert suggested() == (False, False)
    for made in MADE:
        ractgraph.decide(graph, made.source_uid, made.target_uid, "accepted")
    run = ractgraph.match(graph, "new", target="t").run
    assert suggested() == (True, True)
    [found] = ractgraph.explain(graph, *ODD)
    assert found.precedents == ["old.person.colour"] and "old.person.colour" in found.summary[0]
    assert found.evidence[0].name == "precedents"

    ractgraph.decide(graph, "old.person.colour", ODD[1], "cleared")
    assert repeat(graph, run, run.schemas).reused
    assert suggested() == (False, False)
