from random import Random
from shutil import copytree

import numpy as np
import pytest

from ractgraph import RactgraphError, Settings
from ractgraph.matching.encoding.adapter import SHIPPED_ADAPTER, TUNED_ENCODER
from ractgraph.matching.encoding.encoder import Encoder
from ractgraph.matching.encoding.runtimes import SMALL_ENCODER
from scripts.training import lessons
from scripts.training.lessons import Pair
from scripts.training.world import written_worlds


def cosine(encoder, home, a, b):
    x, y = Encoder(str(encoder), home, Settings().cache).embed([a, b])
    return x @ y


def test_the_shipped_adapter_is_small_and_knows_idioms(tmp_path):
    assert SHIPPED_ADAPTER.stat().st_size < 5_000_000

    def lead(encoder):
        return cosine(encoder, tmp_path, "hit", "view count") - cosine(
            encoder, tmp_path, "hit", "title"
        )

    assert lead(TUNED_ENCODER) > max(0, lead(SMALL_ENCODER) + 0.1)


def test_what_training_teaches_holds_without_torch(tmp_path):
    from scripts.train_encoder import tune

    words = [("harbour", "violin"), ("carrot", "invoice"), ("glacier", "password")]
    batch = [Pair((a,), (b,), frozenset()) for a, b in words]
    tune([batch] * 30, file := tmp_path / "own.npz")
    downloads = tmp_path / "downloads"
    (folder := downloads / "encoders").mkdir(parents=True)
    Encoder(SMALL_ENCODER, tmp_path, Settings().cache).embed(["fetched"])
    copytree(Settings().cache / "encoders", folder, dirs_exist_ok=True)
    left, right = (
        Encoder(str(file), tmp_path, downloads).embed(side) for side in zip(*words, strict=True)
    )
    assert (left @ right.T).argmax(1).tolist() == [0, 1, 2]


def test_a_file_that_is_no_adapter_is_refused(tmp_path):
    with pytest.raises(RactgraphError, match="Can't read the adapter"):
        cosine(tmp_path / "missing.npz", tmp_path, "a", "b")
    (tmp_path / "text.npz").write_text("not one")
    np.savez(tmp_path / "other.npz", weights=np.ones(3))
    for name in ("text.npz", "other.npz"):
        with pytest.raises(RactgraphError, match="is not an adapter"):
            cosine(tmp_path / name, tmp_path, "a", "b")


def test_the_encoder_and_the_scorer_learn_from_different_worlds():
    wordings = written_worlds("wordings")
    assert not wordings.keys() & written_worlds().keys()
    pairs = [pair for batch in lessons.epoch(wordings, [], Random(0)) for pair in batch]
    assert len(pairs) > 5000 and all(pair.left and pair.left != pair.right for pair in pairs)
