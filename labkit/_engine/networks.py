"""A chain of layers before and after training: its first weights, and running it on many rows."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from labkit._engine import Array, Weights
from labkit._engine.checks import MOST_WEIGHTS, float_type, in_precision_of
from labkit._engine.language import refusal
from labkit._engine.threads import in_blocks


def random_weights(sizes: list[int], random: np.random.RandomState) -> Weights:
    """Float32 layers from each size to the next, whose sums are about as large as their inputs."""
    if sum(inputs * units for inputs, units in pairwise(sizes)) > MOST_WEIGHTS:
        raise refusal("That is over {most:,} weights. Choose smaller layers.", most=MOST_WEIGHTS)
    return [
        (random.normal(0, n**-0.5, (n, units)).astype(np.float32), np.zeros(units, np.float32))
        for n, units in pairwise(sizes)
    ]


def weights_of(model: Any) -> Weights:
    """A fitted model's layers."""
    return list(zip(model.coefs_, model.intercepts_, strict=True))


def run_layers(work: Callable[[Array, Weights], Array], X: Array, weights: Weights) -> Array:
    """`work(X, weights)`, on every core and in little memory."""
    layers = [(W, b) for W, b in (in_precision_of(X, *each) for each in weights)]
    widest = max(max(W.shape) for W, _ in layers)
    return in_blocks(lambda rows: work(rows.astype(float_type(X)), layers), X, row_length=widest)
