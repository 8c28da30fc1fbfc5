"""A multilayer perceptron under masked focal loss.

It is written against the operations that numpy and torch share, and `xp` is either module. Torch
brings a GPU to long trainings; numpy spares short ones an import that outlasts them.
"""

from collections.abc import Sequence
from itertools import pairwise
from types import ModuleType
from typing import Any

import numpy as np

from ractgraph.matching.arrays import Floats

Array = Any
_EVERY = slice(None)


def initial_weights(sizes: Sequence[int], random: np.random.Generator) -> list[Floats]:
    """Each layer's matrix, a row per output, followed by its bias."""
    return [
        ((2 * random.random(shape, dtype=np.float32) - 1) / inputs**0.5).astype(np.float32)
        for inputs, outputs in pairwise(sizes)
        for shape in ((outputs, inputs), (outputs,))
    ]


def hidden_layers(weights: Sequence[Array], x: Array, dropout: Sequence[Array] = ()) -> list[Array]:
    """The input and each hidden layer's output. `dropout` holds a scaled mask for each layer."""
    layers = [x]
    for depth in range(len(weights) // 2 - 1):
        layer = (layers[-1] @ weights[2 * depth].T + weights[2 * depth + 1]).clip(min=0)
        layers.append(layer * dropout[depth] if dropout else layer)
    return layers


def sigmoid(logits: Array, xp: ModuleType = np) -> Array:
    return 1 / (1 + xp.exp(-logits.clip(-30, 30)))


def focal_gradient(
    logits: Array, labels: Array, mask: Array, alpha: float, gamma: float, xp: ModuleType
) -> Array:
    """The derivative, by the logits, of the mean focal loss over the unmasked tables."""
    p, q = sigmoid(logits, xp), sigmoid(-logits, xp)
    positive = alpha * labels * q**gamma * (gamma * p * xp.log(p) - q)
    negative = (1 - alpha) * (1 - labels) * p**gamma * (p - gamma * q * xp.log(q))
    return (positive + negative) * (mask / mask.sum())


def backpropagate(
    weights: Sequence[Array], layers: Sequence[Array], gradient: Array, dropout: Sequence[Array]
) -> list[Array]:
    gradients: list[Array] = []
    for depth in reversed(range(len(layers))):
        gradients[:0] = gradient.T @ layers[depth], gradient.sum(0)
        if depth:
            gradient = (gradient @ weights[2 * depth]) * (layers[depth] > 0) * dropout[depth - 1]
    return gradients


class Adam:
    def __init__(self, weights: Sequence[Array], rate: float, l2: float, xp: ModuleType) -> None:
        self._state = [(w, xp.zeros_like(w), xp.zeros_like(w)) for w in weights]
        self._rate, self._l2, self._xp = rate, l2, xp
        self._steps = 0

    def step(self, gradients: Sequence[Array], outputs: Array = _EVERY) -> None:
        """The last layer's gradients are those of its rows `outputs`. All get overwritten."""
        self._steps += 1
        # The moments are kept without their (1 - beta) factors, which saves passes over memory.
        scale = (0.001 / (1 - 0.999**self._steps)) ** 0.5
        rate = self._rate * 0.1 / (1 - 0.9**self._steps) / scale
        rows = [_EVERY] * (len(gradients) - 2) + [outputs] * 2
        for (weight, mean, square), change, row in zip(self._state, gradients, rows, strict=True):
            change += self._l2 * weight[row]
            mean[row] *= 0.9
            mean[row] += change
            change *= change
            square[row] *= 0.999
            square[row] += change
            self._xp.sqrt(square[row], out=change)
            change += 1e-8 / scale
            self._xp.divide(mean[row], change, out=change)
            change *= rate
            weight[row] -= change
