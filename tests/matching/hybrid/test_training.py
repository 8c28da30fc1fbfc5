import csv
from random import Random

import pytest

from ractgraph.matching.encoding.runtimes import SMALL_ENCODER
from ractgraph.model.options import MatchOptions
from scripts.measure_pairs import load_pair, macro_f1, measure
from scripts.train_hybrid import KINDS, fabricate, train

HEADER = ["code", "colour", "weight", "shipped", "shelf", "remark"]


def rows(start):
    colours = ["red", "green", "blue"]
    return [
        [
            f"K{n}",
            colours[n % 3],
            f"{n}.5",
            f"2020-05-{n % 28 + 1:02}",
            str(n % 7),
            f"box {n} is ok",
        ]
        for n in range(start, start + 30)
    ]


def write_pair(folder, start):
    folder.mkdir(parents=True)
    renamed = [f"item_{name}" for name in HEADER]
    files = {
        "source": [HEADER, *rows(start)],
        "target": [renamed, *rows(start + 10)],
        "matches": [["source_column", "target_column"], *zip(HEADER, renamed, strict=True)],
    }
    for name, content in files.items():
        with (folder / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows(content)
    return folder


@pytest.mark.parametrize("kind", KINDS)
def test_fabricated_pairs_share_the_columns_and_rows_of_their_kind(kind):
    for seed in range(8):
        pair = fabricate(HEADER, rows(0), kind, {}, Random(seed))
        left, right = pair.source.columns(), pair.target.columns()
        assert len(left) + len(right) - len(pair.matches) == len(HEADER)
        assert (len(pair.matches) == len(HEADER)) == (kind == "unionable")
        for a, b in pair.matches:
            shared = set(left[a].profile.sketch) & set(right[b].profile.sketch)
            if kind == "joinable":
                assert shared
            if kind == "view-unionable" and left[a].name == "weight":
                assert left[a].profile.count + right[b].profile.count == 30


def test_a_trained_scorer_matches_a_pair_that_it_has_not_seen(tmp_path, resources):
    for start in (0, 100):
        write_pair(tmp_path / "pairs" / str(start), start)
    file = tmp_path / "scorer.json"
    file.write_text(train([tmp_path / "pairs"], SMALL_ENCODER).model_dump_json())
    unseen = load_pair(write_pair(tmp_path / "unseen", 500))
    assert measure(unseen, MatchOptions(method="hybrid", scorer=file), resources)["f1"] == 1


def test_unlabelled_pairs_count_neither_way(tmp_path):
    pair = load_pair(write_pair(tmp_path / "pair", 0))
    answer = {(0, 0), (1, 2), (2, 1)}
    assert pair.figures(answer)["precision"] == 1 / 3
    assert pair._replace(non_matches={(1, 2)}).figures(answer)["precision"] == 1 / 2


def test_macro_f1_averages_precision_and_recall_first():
    assert macro_f1([{"precision": 1, "recall": 0.2}, {"precision": 0.2, "recall": 1}]) == 0.6
