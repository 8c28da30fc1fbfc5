import json
import subprocess
import sys

import pytest

import ractgraph
from ractgraph import RactgraphError, review
from ractgraph.matching.encoding.runtimes import SMALL_ENCODER
from ractgraph.runs.demo import FOLDER
from ractgraph.store import queries
from tests.transform.builders import crm, shop, store
from tests.world import cypher, edges, load, odd, statuses, table, trade

MAIL = "shop.people.mail", "erp.client.email"
FAX = "shop.people.mail", "erp.client.fax"


def held(graph):
    return [(d.source_uid, d.target_uid, d.verdict) for d in review.list_decisions(graph)]


def test_commands_decide_list_and_clear(graph, cli):
    trade(graph)
    done = cli(
        "accept", "SHOP.People.mail", MAIL[1], "--note", " same ", env={"RACTGRAPH_USER": "kim"}
    )
    assert done.stdout == "Accepted shop.people.mail ~ erp.client.email\n"
    assert "(was accepted, by kim)" in cli("reject", *MAIL[::-1]).stdout
    assert json.loads(cli("no-match", MAIL[0], "erp", "--json").stdout)["verdict"] == "no_match"
    cli("clear", *MAIL)
    assert [line.split()[:3] for line in cli("decisions").stdout.splitlines()[2:]] == [
        ["no_match", MAIL[0], "erp"]
    ]
    first, *later = json.loads(cli("decisions", "--history", "--json").stdout)
    assert (first["by"], first["via"], first["note"]) == ("kim", "cli", "same")
    assert [d["verdict"] for d in later] == ["rejected", "no_match", "cleared"]
    refused = cli("review", check=False)
    assert refused.returncode == 1 and "needs a terminal" in refused.stderr


def test_short_commands_import_no_heavy_library(graph):
    trade(graph)
    script = f"""
import sys
from ractgraph.cli import app
a, b = {MAIL}
for arguments in (["accept", a, b], ["explain", a], ["lineage", a], ["query", "conflicts"]):
    app(arguments, standalone_mode=False)
print(sorted({{"numpy", "pandas", "torch", "textual"}} & set(sys.modules)))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert done.stdout.splitlines()[-1] == b"[]"


@pytest.mark.parametrize("verdict", [review.accept, review.reject])
@pytest.mark.parametrize(
    "pair", [MAIL, FAX, ("shop.people", "erp.client"), ("erp.client", "shop.people.mail")]
)
def test_clearing_leaves_the_edges_as_they_were(graph, verdict, pair):
    trade(graph)
    before = edges(graph)
    verdict(graph, *pair)
    assert [d[:2] for d in held(graph)] == [pair]
    review.clear(graph, *pair[::-1])
    assert (edges(graph), held(graph)) == (before, [])


def test_a_rejected_table_rules_out_suggestions_but_not_accepted_pairs(graph):
    trade(graph)
    review.accept(graph, *MAIL)
    review.reject(graph, "shop.people", "erp.client")
    found = {(m.source_uid, m.status) for m in ractgraph.matches(graph, "shop", "erp")}
    assert found == {(MAIL[0], "accepted"), ("shop.orders.total", "suggested")}


def test_accepting_ends_a_no_match_and_undo_brings_it_back(graph):
    trade(graph)
    review.no_match(graph, MAIL[0], "erp", "not kept there")
    assert frozenset(MAIL) not in statuses(graph)
    step = review.decide(graph, *FAX[::-1], "accepted")
    assert held(graph) == [(*FAX[::-1], "accepted")]
    review.undo(graph, step)
    assert [(d.verdict, d.note) for d in review.list_decisions(graph)] == [
        ("no_match", "not kept there")
    ]


def test_undo_keeps_what_was_decided_otherwise_since(graph):
    trade(graph)
    step = review.decide(graph, *MAIL, "accepted")
    review.reject(graph, *MAIL)
    assert review.undo(graph, step).recorded == []
    assert held(graph) == [(*MAIL, "rejected")]


def test_mistakes_are_named_and_record_nothing(graph):
    trade(graph)
    review.accept(graph, *MAIL)
    for mistake, words in [
        (
            lambda: review.accept(graph, "shop.people.mial", MAIL[1]),
            "Did you mean shop.people.mail",
        ),
        (lambda: review.accept(graph, MAIL[0], "shop.people.id"), "Both are in shop"),
        (lambda: review.reject(graph, MAIL[0], "erp"), "erp is a schema"),
        (lambda: review.accept(graph, "", "."), "There is no column or table"),
        (lambda: review.no_match(graph, "shop", "erp"), "name a column or table"),
        (lambda: review.no_match(graph, MAIL[1], "shop"), "Reject or clear that first"),
        (lambda: review.clear(graph, *FAX), "There is no decision"),
        (lambda: review.accept(graph, *FAX, note="x" * 10_001), "Shorten"),
        (lambda: review.list_decisions(graph, "shopp"), "Did you mean shop"),
    ]:
        with pytest.raises(RactgraphError, match=words):
            mistake()
    assert len(review.list_decisions(graph, history=True)) == 1


def test_a_decision_on_a_vanished_column_is_listed_and_can_be_cleared(graph):
    trade(graph)
    review.accept(graph, *MAIL)
    load(graph, shop=[table("people", "id name")])
    assert len(review.list_decisions(graph, "shop", "erp")) == 1
    assert review.list_decisions(graph, "mart") == []
    review.clear(graph, *MAIL)
    assert held(graph) == []


def test_odd_names_and_notes_stay_text(graph, cli):
    pairs = odd(graph)
    for pair in pairs:
        assert review.accept(graph, *pair, note=pair[0]).note == pair[0]
    assert statuses(graph) == dict.fromkeys(map(frozenset, pairs), "accepted")
    listed = cli("decisions").stdout
    assert "\x1b" not in listed
    assert all(uid.replace("\x1b", r"\x1b") in listed for pair in pairs for uid in pair)


def test_decisions_hold_through_a_real_rematch(graph):
    options = ractgraph.MatchOptions(method="cosine", encoder=SMALL_ENCODER, threshold=0.5)
    first = ractgraph.match(graph, FOLDER / "shop.csv", FOLDER / "erp.csv", options=options)
    best = first.matches[0].source_uid, first.matches[0].target_uid
    unlikely = "shop.products.weight_kg", "erp.CLIENT.TEL_NO"
    review.reject(graph, *best)
    review.accept(graph, *unlikely)
    assert not ractgraph.match(graph, options=options).reused
    assert frozenset(best) not in statuses(graph)
    assert statuses(graph)[frozenset(unlikely)] == "accepted"


def sign(graph, properties):
    pattern = "MATCH (:Ractgraph {uid: $a})-[m:MATCHES|DISMISSED]-(:Ractgraph {uid: $b})"
    cypher(graph, f"{pattern} SET m += $properties", a=MAIL[0], b=MAIL[1], properties=properties)


def said(graph):
    return [(d.verdict, d.by, d.note) for d in review.list_decisions(graph, history=True)]


def test_a_name_and_a_note_on_an_edge_count_once(graph):
    trade(graph)
    sign(graph, {"status": "accepted", "by": "kim", "note": "same values"})
    assert said(graph) == [("accepted", "kim", "same values")]
    sign(graph, {"by": "lee", "note": "agreed"})
    assert said(graph)[1:] == [("accepted", "lee", "agreed")]
    sign(graph, {"status": "rejected"})
    assert said(graph)[2:] == [("rejected", "unknown", None)]


@pytest.mark.parametrize(("status", "verdict"), [("Accepted", "accepted"), ("unsure", "cleared")])
@pytest.mark.parametrize("in_browser", [True, False])
def test_an_edit_by_hand_is_recorded_before_what_overrules_it(graph, status, verdict, in_browser):
    trade(graph)
    sign(graph, {"status": status, "by": "kim", "note": "look again"})
    if in_browser:
        cypher(graph, queries.text("library/reject"), a=MAIL[1], b=MAIL[0], by=graph.user, note="")
    else:
        review.reject(graph, *MAIL)
    assert said(graph) == [(verdict, "kim", "look again"), ("rejected", graph.user, None)]


def test_no_match_takes_tables_and_patterns_and_clear_takes_them_back(graph, cli):
    store(graph, shop(), crm())
    review.accept(graph, "shop.cities.name", "crm.clients.city")
    one = review.no_match(graph, "shop.orders.id", "crm", "kept")
    names = "shop.cit*", "shop.*.ID", "shop.customers.last"
    said = cli("no-match", *names, "crm").stdout
    assert said == "Recorded no match in crm for 3 columns. Passed over 1 with an accepted match.\n"
    assert one in review.list_decisions(graph)
    assert [d.source_uid for d in review.no_match(graph, "shop.orders", "crm")] == [
        "shop.orders.buyer", "shop.orders.payer", "shop.orders.total"
    ]  # fmt: skip
    before = held(graph)
    for wrong, message in {
        ("shop.customers", "shop.tmp_*"): "No table or column fits",
        ("shop.customers", "shop.cities.name"): "Reject or clear that first",
        ("shop.customers", "crm.sales"): "Both are in crm",
    }.items():
        with pytest.raises(RactgraphError, match=message):
            review.no_match(graph, wrong, "crm")
    assert held(graph) == before
    assert len(review.clear(graph, [*names, "shop.orders"], "crm")) == 7
    assert held(graph) == [("shop.cities.name", "crm.clients.city", "accepted")]
    with pytest.raises(RactgraphError, match="no decision on the columns"):
        review.clear(graph, "shop.orders", "crm")
