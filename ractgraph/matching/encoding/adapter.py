"""A small file of changes to the small encoder's weights, which tunes it to the names of columns.

It holds two thin matrices for each layer that it changes, as `LAYER.down` and `LAYER.up`. Their
product is added to that layer's weights (LoRA). `scripts/train_encoder.py` makes one.
"""

from hashlib import sha256
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from ractgraph.errors import RactgraphError
from ractgraph.plumbing.files import writing

TUNED_ENCODER = "tuned-MiniLM"
SHIPPED_ADAPTER = Path(__file__).with_name("adapter.npz")


def adapter_of(encoder: str) -> Path | None:
    """The file that an encoder's name stands for, if it is an adapter."""
    if encoder == TUNED_ENCODER:
        return SHIPPED_ADAPTER
    return Path(encoder) if encoder.endswith(SHIPPED_ADAPTER.suffix) else None


def digest(adapter: Path) -> str:
    try:
        return sha256(adapter.read_bytes()).hexdigest()[:16]
    except OSError as error:
        raise RactgraphError(f"Can't read the adapter {adapter}: {error.strerror}.") from None


def merge(model_file: Path, adapter: Path, merged: Path) -> None:
    """Write the ONNX model with the changes in it, so that they cost no time when it runs."""
    import onnx
    from onnx import numpy_helper

    model = onnx.load(model_file)
    weights = {tensor.name: tensor for tensor in model.graph.initializer}
    nodes = {node.name: node for node in model.graph.node}
    try:
        with np.load(adapter) as changes:
            for layer in {name.rpartition(".")[0] for name in changes}:
                tensor = weights[nodes[_node_name(layer)].input[1]]
                down, up = (changes[f"{layer}.{end}"].astype(np.float32) for end in ("down", "up"))
                changed = numpy_helper.to_array(tensor) + down @ up
                tensor.CopyFrom(numpy_helper.from_array(changed, tensor.name))
    except (BadZipFile, EOFError, KeyError, ValueError):
        raise RactgraphError(
            f"{adapter} is not an adapter for this encoder.",
            "python -m scripts.train_encoder --help",
        ) from None
    with writing(merged) as file:
        file.write(model.SerializeToString())


def _node_name(layer: str) -> str:
    """`encoder.layer.0.output.dense` is `/encoder/layer.0/output/dense/MatMul`."""
    return f"/{layer.replace('.', '/').replace('layer/', 'layer.')}/MatMul"
