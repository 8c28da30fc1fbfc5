import pytest

import ractgraph
from scripts.training.fabrication import fabricate
from scripts.training.world import written_worlds
from tests.matching.graph.test_method import CLUB, GYM

WORLDS = written_worlds()


def test_a_reason_names_the_words_the_keys_and_the_join(match):
    reasons = {pair: found.reason for pair, found in match(a=CLUB, b=GYM).matches.items()}
    start = reasons["a.booking.start_date", "b.RESERVATION.FROM_DT"]
    assert start.startswith('Both say "date", and "start" is close to "from"')
    assert "keys to member and CLIENT" in reasons["a.booking.member_id", "b.RESERVATION.CLIENT_NO"]
    assert "the join member > address" in reasons["a.address.city", "b.CLIENT.TOWN"]


@pytest.mark.parametrize("seed", range(6))
def test_reasons_differ_own_up_to_rivals_and_quote_no_value(match, seed):
    schemas = fabricate(WORLDS["hotel"], WORLDS["league"], seed).schemas
    answer = match(a=schemas["a"], b=schemas["b"])
    reasons = [found.reason for found in answer.matches.values()]
    assert len(set(reasons)) >= 0.7 * len(reasons) > 0
    columns = [column for name in "ab" for column in schemas[name].columns()]
    long_values = {value for column in columns for value in column.samples if len(value) > 12}
    assert not [value for value in long_values if value in " ".join(reasons)]
    for ends, found in answer.matches.items():
        best = max(score for pair, score in answer.scores.items() if pair[0] in ends)
        if not found.part:
            assert (" better" in found.reason) == (best > found.score)


def test_explain_lists_shared_samples_and_the_reason_only_counts_them(graph, tmp_path):
    states = ["open", "closed", "pending", "solved"]
    for name, heading in (("desk", "status"), ("crm", "state")):
        rows = [f"{n},{states[n % 4]},u{n}@example.org" for n in range(40)]
        (tmp_path / f"{name}.csv").write_text("\n".join([f"id,{heading},email", *rows]))
    ractgraph.match(graph, tmp_path / "desk.csv", tmp_path / "crm.csv")
    [status], [email] = (ractgraph.explain(graph, f"desk.desk.{c}") for c in ("status", "email"))
    assert sorted(status.shared_samples) == sorted(states) and not email.shared_samples
    assert "share 4 sampled values" in status.reason and "pending" not in status.reason
