import numpy as np
import pytest

from ractgraph.errors import RactgraphError
from ractgraph.matching.encoding import tags

MODEL = "google/flan-t5-small"


def test_a_prompt_holds_no_personal_value(schema):
    values = {"email": ["ada@example.org"], "password": ["hunter2"], "colour": ["teal"] * 5}
    prompts = " ".join(map(tags.prompt, schema("a", users=values).columns()))
    assert "teal" in prompts
    assert "example" not in prompts
    assert "hunter2" not in prompts


def test_tags_change_the_scores_and_are_generated_once(match, schema, monkeypatch):
    a = schema("a", t={"c1": ["Paris", "Rome", "Oslo"], "c2": ["dog", "cat", "horse"]})
    b = schema("b", t={"city": ["Lima", "Bern", "Kyoto"], "animal": ["cow", "sheep", "goat"]})

    def scores(model):
        return match(a, b, tags=model).rankings["a", "b"].column_scores

    tagged = scores(MODEL)
    assert not np.allclose(tagged, scores(None))
    monkeypatch.delattr(tags, "_load")
    np.testing.assert_array_equal(scores(MODEL), tagged)


def test_a_folder_without_a_model_is_refused(match, schema, tmp_path):
    with pytest.raises(RactgraphError, match="text-to-text"):
        match(schema("a", t=["x"]), schema("b", t=["x"]), tags=str(tmp_path))
