import numpy as np

from ractgraph import Settings
from ractgraph.matching.encoding import runtimes
from ractgraph.matching.encoding.encoder import Encoder
from ractgraph.matching.encoding.runtimes import SMALL_ENCODER

TEXTS = ["postal code", "zip", "the weight of a parcel, in grams", "zip", "unit price"]


def test_a_vector_depends_on_neither_its_batch_nor_the_cache(tmp_path):
    together = Encoder(SMALL_ENCODER, tmp_path / "a", Settings().cache).embed(TEXTS)
    encoder = Encoder(SMALL_ENCODER, tmp_path / "b", Settings().cache)
    np.testing.assert_array_equal([encoder.embed([text])[0] for text in TEXTS], together)
    np.testing.assert_array_equal(encoder.embed(TEXTS), together)
    assert not any(b"postal" in file.read_bytes() for file in tmp_path.glob("*/*/*"))


def test_a_model_in_a_folder_agrees_with_its_onnx_export(tmp_path):
    from sentence_transformers import SentenceTransformer

    SentenceTransformer(SMALL_ENCODER).save(str(tmp_path / "model"))
    downloads = Settings().cache
    from_folder = Encoder(str(tmp_path / "model"), tmp_path, downloads).embed(TEXTS)
    assert ((from_folder * runtimes.load(SMALL_ENCODER, downloads)(TEXTS)).sum(1) > 0.995).all()
