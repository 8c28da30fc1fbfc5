"""Running an encoder: the small one on ONNX Runtime, any other through sentence-transformers."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ractgraph.errors import RactgraphError
from ractgraph.matching.arrays import Floats
from ractgraph.matching.encoding import adapter

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_SMALL_ONNX_EXPORT = "Xenova/all-MiniLM-L6-v2"
_SMALL_MAX_TOKENS = 256
_TOKENS_PER_BATCH = 1024

Runtime = Callable[[Sequence[str]], Floats]
log = logging.getLogger(__name__)


def needs_torch(name: str) -> bool:
    return name != SMALL_ENCODER and not adapter.adapter_of(name)


@cache
def load(name: str, downloads: Path) -> Runtime:
    try:
        if needs_torch(name):
            return _sentence_transformer(name)
        return _onnx(downloads, adapter.adapter_of(name))
    except RactgraphError:
        raise
    except Exception as error:  # the hub, its HTTP client and each runtime have their own types
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise RactgraphError(
            f"Could not load the encoder {name} ({cause}). Its first use needs a connection to "
            "huggingface.co: check the name and the network, or give --encoder a folder."
        ) from error


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Texts of equal length need no padding, so no vector depends on the rest of its batch."""
    by_length = defaultdict(list)
    for position, length in enumerate(lengths):
        by_length[length].append(position)
    for length, positions in by_length.items():
        size = max(1, _TOKENS_PER_BATCH // length)
        for start in range(0, len(positions), size):
            yield positions[start : start + size]


def _in_batches(lengths: Sequence[int], encode: Callable[[list[int]], Floats]) -> Floats:
    batches = list(_batches(lengths))
    vectors = np.concatenate([encode(batch) for batch in batches]).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12
    return vectors[np.argsort(np.concatenate(batches))]


def _onnx(downloads: Path, changes: Path | None) -> Runtime:
    folder = downloads / "encoders" / _SMALL_ONNX_EXPORT
    files = [folder / "tokenizer.json", folder / "onnx" / "model.onnx"]
    model = files[1].with_stem(adapter.digest(changes)) if changes else files[1]

    def opened() -> Runtime:
        if changes and not model.exists():
            adapter.merge(files[1], changes, model)
        return _open_onnx(files[0], model)

    if all(file.exists() for file in files):
        try:
            return opened()
        except RactgraphError:
            raise
        except Exception:  # both libraries report a damaged file as a bare Exception
            log.warning("The stored encoder is damaged; fetching it again.")
    model.unlink(missing_ok=True)
    from huggingface_hub import hf_hub_download

    log.info("Fetching the encoder %s (90 MB, once).", SMALL_ENCODER)
    for file in files:
        name = file.relative_to(folder).as_posix()
        hf_hub_download(_SMALL_ONNX_EXPORT, name, local_dir=folder, force_download=True)
    return opened()


def _open_onnx(tokenizer_file: Path, model_file: Path) -> Runtime:
    import onnxruntime
    from tokenizers import Tokenizer

    onnxruntime.disable_telemetry_events()
    tokenizer = Tokenizer.from_file(str(tokenizer_file))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_SMALL_MAX_TOKENS)
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    # Spinning threads would take the processor from Neo4j and from numpy.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(model_file, options, ["CPUExecutionProvider"])

    def run(texts: Sequence[str]) -> Floats:
        tokens = [text.ids for text in tokenizer.encode_batch_fast(list(texts))]

        def encode(batch: list[int]) -> Any:
            ids = np.array([tokens[i] for i in batch], dtype=np.int64)
            feed = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            return session.run(None, feed)[0].mean(axis=1)

        return _in_batches([len(ids) for ids in tokens], encode)

    return run


def _sentence_transformer(name: str) -> Runtime:
    import torch
    import transformers
    from sentence_transformers import SentenceTransformer

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model = SentenceTransformer(name, local_files_only=True)
    except (OSError, ValueError):
        log.info("Fetching the encoder %s.", name)
        model = SentenceTransformer(name)
    # Several times as fast where the processor has the instructions, and as much slower elsewhere.
    if model.device.type == "cpu" and torch.cpu._is_avx512_bf16_supported():
        model.to(torch.bfloat16)

    def run(texts: Sequence[str]) -> Floats:
        tokens = model.tokenizer(list(texts), truncation=True)["input_ids"]

        def encode(batch: list[int]) -> Any:
            group = [texts[i] for i in batch]
            return model.encode(group, batch_size=len(group), show_progress_bar=False)

        return _in_batches([len(ids) for ids in tokens], encode)

    return run
