import pytest
from pydantic import ValidationError

from ractgraph import Decision, KeyAnswer, MapAnswer

ENDS = {"source_uid": "a.t.x", "target_uid": "a.u.y", "verdict": "accepted"}
KEY = KeyAnswer(columns=["x", "z"], ref_columns=["y", "z"])


@pytest.mark.parametrize(
    ("topic", "answer"), [("key", KEY), ("map", MapAnswer(expr="1", via=("t.x",)))]
)
def test_an_answer_is_typed_however_it_is_given(topic, answer):
    for given in (answer, answer.model_dump(), answer.model_dump_json()):
        decision = Decision(topic=topic, answer=given, **ENDS)
        assert decision.answer == answer
        assert Decision.model_validate_json(decision.model_dump_json()) == decision


@pytest.mark.parametrize(
    ("topic", "answer"), [("map", KEY), ("key", MapAnswer()), ("match", KEY), ("map", "{oops")]
)
def test_an_answer_must_fit_its_topic(topic, answer):
    with pytest.raises(ValidationError):
        Decision(topic=topic, answer=answer, **ENDS)
