"""Tune the small encoder to the names of columns, and write the changes as an adapter.

    python -m scripts.train_encoder [DATA] [--out FILE] [--without-measured]

It learns from scripts/training/wordings and, given DATA, from its names/ and schemas/. It sees no
labelled scenario: a scorer trained on those would trust it more than it deserves elsewhere.
"""

import argparse
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from ractgraph.matching.encoding.adapter import SHIPPED_ADAPTER
from ractgraph.matching.encoding.runtimes import SMALL_ENCODER
from ractgraph.model.words import Words
from ractgraph.plumbing.progress import track
from scripts.training import lessons
from scripts.training.domains import domain_of
from scripts.training.lessons import Pair
from scripts.training.world import written_worlds

EPOCHS = 8
_RANK = 32
_LEARNING_RATE = 1.5e-3
_KEPT = 0.7  # of the change: going all the way loses words that the lessons never used
_SHARPNESS = 20  # from cosines to logits
_TEXTS_PER_PASS = 48  # of much the same length, so that little is spent on padding
_ABBREVIATIONS = ("nameguess.csv", "columbo_edi.csv")


class _Tuned(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(SMALL_ENCODER)
        self.model = AutoModel.from_pretrained(
            SMALL_ENCODER, add_pooling_layer=False, attn_implementation="eager"
        )
        self.model.requires_grad_(False).eval()
        self.is_halved = torch.cpu._is_avx512_bf16_supported()
        self.changes: dict[str, torch.nn.Parameter] = {}
        for name, layer in self.model.named_modules():
            if isinstance(layer, torch.nn.Linear):
                down = torch.randn(layer.in_features, _RANK) / layer.in_features**0.5
                self.changes[f"{name}.down"] = torch.nn.Parameter(down / 2)
                self.changes[f"{name}.up"] = torch.nn.Parameter(
                    torch.zeros(_RANK, layer.out_features)
                )
                layer.register_forward_hook(partial(self._change, name))
                layer.to(torch.bfloat16 if self.is_halved else torch.float32)

    def _change(self, name: str, _: Any, inputs: Any, output: torch.Tensor) -> torch.Tensor:
        return output + inputs[0] @ self.changes[f"{name}.down"] @ self.changes[f"{name}.up"]

    def forward(self, texts: Sequence[Words]) -> torch.Tensor:
        tokens = self.tokenizer([" ".join(text) for text in texts])["input_ids"]
        order = np.argsort([len(ids) for ids in tokens], kind="stable")
        vectors = []
        for start in range(0, len(order), _TEXTS_PER_PASS):
            rows = [torch.tensor(tokens[i]) for i in order[start : start + _TEXTS_PER_PASS]]
            ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)
            with torch.autocast("cpu", enabled=self.is_halved):
                states = self.model(ids, attention_mask=ids > 0).last_hidden_state
            vectors.append((states.float() * (ids > 0)[..., None]).sum(1))
        return torch.nn.functional.normalize(torch.cat(vectors)[np.argsort(order)])


def _loss(model: _Tuned, batch: list[Pair]) -> torch.Tensor:
    """Each text must pick its own partner out of the batch."""
    left, right = model([pair.left for pair in batch] + [pair.right for pair in batch]).chunk(2)
    doubtful = [[a is not b and bool(a.senses & b.senses) for b in batch] for a in batch]
    logits = (_SHARPNESS * left @ right.T).masked_fill(torch.tensor(doubtful), -torch.inf)
    return -(logits.log_softmax(0).diag() + logits.log_softmax(1).diag()).mean()


def tune(batches: list[list[Pair]], out: Path) -> None:
    torch.manual_seed(0)
    model = _Tuned()
    optimizer = torch.optim.AdamW(model.changes.values(), _LEARNING_RATE, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, _LEARNING_RATE, len(batches), pct_start=0.1, anneal_strategy="linear"
    )
    for batch in track(batches, "Tuning", len(batches)):
        optimizer.zero_grad()
        _loss(model, batch).backward()
        optimizer.step()
        schedule.step()
    kept = {name: w * _KEPT if name.endswith(".up") else w for name, w in model.changes.items()}
    np.savez(out, **{name: weights.detach().half().numpy() for name, weights in kept.items()})


def train(data: Path | None, out: Path, without_measured: bool) -> None:
    def wanted(name: str) -> bool:
        return not (without_measured and domain_of(name))

    worlds = {name: world for name, world in written_worlds("wordings").items() if wanted(name)}
    published = []
    if data:
        published += lessons.read_abbreviations(data / "names" / file for file in _ABBREVIATIONS)
        published += lessons.read_descriptions(data / "schemas" / "spider2.jsonl", wanted)
    random = Random(0)
    tune([batch for _ in range(EPOCHS) for batch in lessons.epoch(worlds, published, random)], out)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--out", type=Path, default=SHIPPED_ADAPTER)
    parser.add_argument(
        "--without-measured", action="store_true", help="leave out the measured domains"
    )
    args = parser.parse_args()
    train(args.data, args.out, args.without_measured)
    print(f"Wrote {args.out}. Train the scorer again with it.")


if __name__ == "__main__":
    main()
