from random import Random

import pytest

from ractgraph import MatchOptions
from ractgraph.matching.graph.method import ENCODER
from ractgraph.runs.evaluation.scenario import load_scenario
from scripts import generate_pair, train_scorer
from scripts.training import corpus
from scripts.training.fabrication import fabricate
from scripts.training.world import written_worlds

WORLDS = written_worlds()


@pytest.mark.parametrize("name", WORLDS)
def test_every_world_gives_the_same_labelled_schemas_for_a_seed(name):
    first, again, other = (fabricate(WORLDS[name], WORLDS["league"], s) for s in (7, 7, 8))
    assert first == again != other


def test_a_trained_scorer_matches_a_world_that_it_has_not_seen(graph, match, tmp_path, monkeypatch):
    few = {name: WORLDS[name] for name in ("airline", "bank", "hotel", "university")}
    monkeypatch.setattr(corpus, "written_worlds", lambda: few)
    monkeypatch.setattr(corpus, "DESIGNS_PER_WORLD", 3)
    scorer = train_scorer.train(train_scorer.gather(graph, [], ENCODER), ENCODER)
    (tmp_path / "own.json").write_text(scorer.model_dump_json())

    def f1(options):
        right = given = true = 0
        for seed in Random(0).sample(range(1000), 4):
            unseen = fabricate(WORLDS["library"], WORLDS["league"], seed)
            for pair, found in match(options=options, **unseen.schemas).outcome.suggestions.items():
                right += len({match[:2] for match in found} & unseen.columns[pair])
                given, true = given + len(found), true + len(unseen.columns[pair])
        return 2 * right / (given + true)

    # The shipped scorer has seen this world, and much else.
    assert f1(MatchOptions(scorer=tmp_path / "own.json")) > 0.8 * f1(MatchOptions()) > 0.45
    assert scorer.corrections["review"].weights


def test_a_generated_pair_is_a_scenario_of_the_size_asked_for(tmp_path):
    real = fabricate(WORLDS["bank"], WORLDS["league"], 1).schemas["a"]
    generate_pair.write(generate_pair.generate([real], 300, 0), tmp_path)
    scenario = load_scenario(tmp_path)
    assert [len(schema.columns()) for schema in scenario.schemas.values()] == [300, 300]
    assert len(scenario.truth["source", "target"]) > 150
