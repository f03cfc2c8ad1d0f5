"""The training loop of lesson 08's networks. It is this, with Adam's steps, made quick and safe:

for each batch:
    gradients = model.back_propagate(weights, batch, targets).gradients
    for (W, b), (d_W, d_b) in zip(weights, gradients):
        W -= learning_rate * (d_W + l2 * W)
        b -= learning_rate * d_b
"""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from labkit._engine import Array, Weights
from labkit._engine.adam import Adam
from labkit._engine.batches import Batches
from labkit._engine.checks import as_between, as_strength
from labkit._engine.language import refusal
from labkit._engine.threads import map_blocks, one_blas_thread

BATCH_SIZE = 256
WIDE = 800  # a layer with more inputs takes smaller steps, because their effects add up
WORTH_TWO_CORES = 2**25  # weights × rows of a batch; below this, sharing costs more than it saves
DIVERGED = 10  # times the loss of the untrained network


class Outcome(NamedTuple):
    """What one pass forwards and backwards gives. The loss and its gradients leave out `l2`."""

    loss: float
    error: float
    gradients: Weights
    activations: list[Array]


def train(
    model: Any,
    weights: Weights,
    batches: Batches,
    every: int,
    labels: Array | None = None,
    steady_until: float = 0,
) -> Iterator[tuple[float, float]]:
    """Train `weights`, copying them to `model` and yielding `(share done, error)` now and then.

    Without `labels`, the targets are the samples. The learning rate starts to fall to zero once the
    share `steady_until` of the steps is done.
    """
    top_rate, l2 = as_between(model.learning_rate, "learning_rate", 0), as_strength(model.l2, "l2")
    adams, mean = [Adam(list(layer)) for layer in weights], batches.mean.astype(np.float32)
    n_weights = sum(W.size for W, _ in weights)
    history = np.zeros((len(batches), 2))  # each batch's loss and error

    @np.errstate(all="ignore")  # an overflow is reported below, in words
    def back_propagate(rows: Array, part: slice) -> Outcome:
        X = batches.take(rows[part])
        return model.back_propagate(weights, X, X + mean if labels is None else labels[rows[part]])

    @np.errstate(all="ignore")
    def update(parts: list[Outcome], rate: float, layers: slice) -> float:
        return sum(
            _step(adams[number], weights, number, parts, rate, l2)
            for number in range(layers.start, layers.stop)
        )

    for steps in batches.steps_by(every):
        with one_blas_thread():
            for step in steps:
                # The sharing depends on the sizes alone, so more cores never change the result.
                rows = batches.next_rows()
                cores = 2 if n_weights * len(rows) > WORTH_TWO_CORES else 1
                parts = map_blocks(partial(back_propagate, rows), len(rows), -(-len(rows) // cores))
                loss, error = np.mean([(part.loss, part.error) for part in parts], axis=0)
                if step == 0:
                    limit = DIVERGED * loss
                _refuse_divergence(loss, limit)
                rate = top_rate * _schedule(step, len(batches), steady_until)
                n = len(weights)
                penalties = map_blocks(partial(update, parts, rate), n, -(-n // cores))
                history[step] = loss + sum(penalties), error
            if steps.stop == len(batches):  # no later batch will show what the last step did
                _refuse_divergence(back_propagate(rows, slice(None)).loss, limit)
            model.coefs_, model.intercepts_ = batches.unscaled(weights)
        model.loss_curve_, model.error_curve_ = batches.by_epoch(history[: steps.stop])
        yield steps.stop / len(batches), float(history[steps, 1].mean())


def _schedule(step: int, n_steps: int, steady_until: float) -> float:
    """The share of the learning rate to use: it rises from zero, stays, and falls to zero."""
    rising = (step + 1) / max(n_steps / 20, 10)
    return min(rising, 1, (1 - step / n_steps) / (1 - steady_until))


def _step(
    adam: Adam, weights: Weights, number: int, parts: list[Outcome], rate: float, l2: float
) -> float:
    """Move one layer against the mean gradient of a batch's parts. Return its L2 penalty."""
    W, b = weights[number]
    d_W, d_b = gradients = parts[0].gradients[number]
    for part in parts[1:]:  # there is one more at most
        for gradient, other in zip(gradients, part.gradients[number], strict=True):
            gradient += other
            gradient *= 0.5
    penalty = 0.0
    if l2:
        penalty = l2 / 2 * float(np.vdot(W, W))
        d_W += l2 * W
    rate *= min(1, WIDE / len(W))
    if number == 0:
        adam.step([d_W, d_b], rate)
        return penalty
    # A layer learns sooner if its inputs are centred on zero, as the first layer's are. So step as
    # if it were (H − mean) W + c, where c = b + mean W.
    mean = parts[0].activations[number].mean(axis=0)
    d_W -= mean[:, None] * d_b
    b += mean @ W
    adam.step([d_W, d_b], rate)
    b -= mean @ W
    return penalty


def _refuse_divergence(loss: float, limit: float) -> None:
    if not loss <= limit:  # NaN too
        raise refusal("The training diverged: the loss grew. Choose a smaller learning_rate.")
