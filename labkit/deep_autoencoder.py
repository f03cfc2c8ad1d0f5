"""The deep autoencoder (lesson 08): an encoder and a decoder that are both non-linear."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from labkit._engine import Array, Weights
from labkit._engine.batches import Batches, overall_scale
from labkit._engine.checks import as_codes, as_count, as_hidden_sizes
from labkit._engine.estimators import Network, new_rows, training_rows
from labkit._engine.networks import random_weights, run_layers, weights_of
from labkit._engine.training import BATCH_SIZE, Outcome, train
from labkit.autoencoder import sigmoid
from labkit.backpropagation import backward, forward

DEFAULT_STEPS = 700  # without `epochs`, train for the fewest whole epochs that take this many


class DeepAutoencoder(Network):
    """ReLU layers of `hidden_sizes`, a linear code, the same layers reversed, and a sigmoid.

    Without `hidden_sizes` there is one layer of 256. A code of under 8 numbers needs more depth, so
    it gets 128, 64 and 32. The loss is each pixel's cross-entropy, with the data scaled to
    [0, 1], + `l2`/2 · the squared weights.

    After `fit`: `coefs_` and `intercepts_`, each layer's W and b, the encoder's first;
    `loss_curve_` and `error_curve_`, the mean loss and reconstruction error of each epoch's
    batches, on that scale of [0, 1]. `data_min_` and `data_range_` undo the scale.
    """

    def __init__(
        self,
        code_size: int = 25,
        hidden_sizes: tuple[int, ...] | None = None,
        epochs: int | None = None,
        learning_rate: float = 0.016,
        l2: float = 0,
        random_state: Any = None,
    ) -> None:
        self.code_size = code_size
        self.hidden_sizes = hidden_sizes
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.l2 = l2
        self.random_state = random_state

    @staticmethod
    def back_propagate(weights: Weights, X: Array, targets: Array) -> Outcome:
        """One pass forwards and backwards, to rebuild `(n, features)` targets in [0, 1] from X."""
        n, code_layer = len(X), len(weights) // 2
        activations = forward(X, weights, code_layer)
        Z = activations[-1]
        X_hat = sigmoid(Z)
        residual = X_hat - targets
        error = np.vdot(residual, residual) / n
        # The cross-entropy −x log x̂ − (1 − x) log(1 − x̂), arranged so that it never takes log 0.
        loss = np.sum(np.maximum(Z, 0) - np.log(np.maximum(X_hat, 1 - X_hat))) - np.vdot(targets, Z)
        # Its gradient for Z is simply x̂ − x: the logarithms cancel the slope of the sigmoid.
        gradients = backward(activations, weights, residual / n, code_layer)
        return Outcome(float(loss / n), float(error), gradients, activations)

    def fit_in_steps(self, X: ArrayLike, every: int = 50) -> Iterator[tuple[float, float]]:
        """Train, pausing `every` few batches with a usable model to yield `(share done, error)`."""
        with self._all_or_nothing():
            X, random = training_rows(self, X), check_random_state(self.random_state)
            code = self._n_features_out = as_count(self.code_size, "code_size")
            usual = (128, 64, 32) if code < 8 else (256,)
            hidden = as_hidden_sizes(usual if self.hidden_sizes is None else self.hidden_sizes)
            weights = random_weights([X.shape[1], *hidden, code, *hidden[::-1], X.shape[1]], random)
            scale = self.data_min_, self.data_range_ = overall_scale(X)
            batches = Batches(X, self.epochs, DEFAULT_STEPS, random, scale, BATCH_SIZE)
            # The decoder starts by drawing about the mean image, whatever the code.
            weights[-1][1][:] = np.log((batches.mean + 0.01) / (1.01 - batches.mean))
            # For each batch: back_propagate, then move every weight against its gradient.
            yield from train(self, weights, batches, every, steady_until=0.6)

    def transform(self, X: ArrayLike) -> Array:
        """Encode `(n, features)` samples as `(n, code_size)` latent vectors."""
        X = new_rows(self, X)
        encoder = weights_of(self)[: len(self.coefs_) // 2]
        return run_layers(lambda rows, layers: forward(rows, layers)[-1], X, encoder)

    def inverse_transform(self, X: ArrayLike) -> Array:
        """Decode `(n, code_size)` latent vectors to `(n, features)`, in the data's own units."""
        check_is_fitted(self)
        decoder = weights_of(self)[len(self.coefs_) // 2 :]
        codes = as_codes(X, len(decoder[0][0]))
        scaled = run_layers(lambda rows, layers: sigmoid(forward(rows, layers)[-1]), codes, decoder)
        scaled *= self.data_range_
        return np.add(scaled, self.data_min_, out=scaled)
